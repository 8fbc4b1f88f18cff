//! Bad values are fenced off.

use crate::support::*;

type Spoil = fn(&mut EntityWorldMut);

const NAN: f32 = f32::NAN;
const INFINITY: f32 = f32::INFINITY;

fn pose(entity: &mut EntityWorldMut, change: fn(&mut Transform)) {
    change(&mut entity.get_mut().expect("bodies have a Transform"));
}

pub const SPOILS: [(Spoil, &str); 22] = [
    (|it| _ = it.insert(MaxSpeed(-1.0)), "MaxSpeed is -1"),
    (|it| _ = it.insert(RollingResistance(NAN)), "RollingResistance is NaN"),
    (|it| _ = it.insert(SurfaceSpeed(INFINITY)), "SurfaceSpeed is inf"),
    (|it| _ = it.insert(BoxCollider::new(-3.0, 1.0)), "BoxCollider width is -3; it must be above 0"),
    (|it| _ = it.insert(BoxCollider::new(1.0, 0.0)), "BoxCollider height is 0; it must be above 0"),
    (|it| _ = it.insert(CircleCollider::new(NAN)), "CircleCollider radius is NaN"),
    (|it| _ = it.insert(Mass(0.0)), "Mass is 0; it must be above 0"),
    (|it| _ = it.insert(Density(INFINITY)), "Density is inf; it must be finite"),
    (|it| _ = it.insert(CenterOfMass(Vec2::NAN)), "CenterOfMass x is NaN"),
    (|it| _ = it.insert(Friction(-1.0)), "Friction is -1; it must be 0 or above"),
    (|it| _ = it.insert(Restitution(NAN)), "Restitution is NaN"),
    (|it| _ = it.insert(Acceleration(Vec2::new(0.0, INFINITY))), "Acceleration y is inf"),
    (|it| _ = it.insert(Gravity::scaled(NAN)), "Gravity scale is NaN"),
    (|it| _ = it.insert(LinearDrag(-2.0)), "Drag is -2"),
    (|it| _ = it.insert(AngularDrag(NAN)), "AngularDrag is NaN"),
    (|it| _ = it.insert(PriorPosition::moving(Vec2::NAN)), "PriorPosition velocity x is NaN"),
    (|it| _ = it.insert(PriorPosition::at(Vec2::INFINITY)), "PriorPosition x is inf"),
    (|it| _ = it.insert(PriorRotation::spinning(NAN)), "PriorRotation spin is NaN"),
    (|it| pose(it, |it| it.translation.x = NAN), "Transform translation x is NaN"),
    (|it| pose(it, |it| it.translation.y = 3e38), "Transform translation y is 3e38; it must be within ±1e12"),
    (|it| pose(it, |it| it.rotation = Quat::NAN), "Transform rotation"),
    (|it| pose(it, |it| it.scale.x = 0.0), "scale is 0; it must be above 0"),
];

#[test]
fn a_bad_value_takes_its_entity_out_with_one_message_until_it_is_mended() {
    for (spoil, cause) in SPOILS {
        for frames_before in [0, 10] {
            let mut scene = TestScene::with_floor();
            let victim = scene.block(0.0, 0.5, 1.0, 1.0);
            let bystander = scene.block(0.0, 1.5, 1.0, 1.0);
            scene.entity(victim).insert(Name::new("Crate"));
            scene.run(frames_before);
            spoil(&mut scene.entity(victim));
            scene.run(60);
            let warnings = scene.warnings();
            let name = format!("\"Crate\" ({victim}): ");
            assert!(
                matches!(&warnings[..], [only] if only.starts_with(&name) && only.contains(cause)),
                "{cause}: {warnings:?}"
            );
            assert_near!(scene.position(bystander), Vec2::Y * 0.5, 0.005);

            let healthy = (
                Transform::from_xyz(5.0, 1.0, 0.0),
                PriorPosition::default(),
                PriorRotation::default(),
                Gravity::default(),
            );
            scene.entity(victim).insert((healthy, BoxCollider::new(1.0, 1.0)));
            scene.entity(victim).remove::<(CircleCollider, Mass, Density, CenterOfMass, Friction, Restitution)>();
            scene
                .entity(victim)
                .remove::<(Acceleration, LinearDrag, AngularDrag, MaxSpeed, RollingResistance, SurfaceSpeed)>();
            scene.run(60);
            assert_near!(scene.position(victim), Vec2::new(5.0, 0.5), 0.005);
            assert_eq!(scene.warnings(), [""; 0]);
        }
    }
}

#[test]
fn a_mended_body_goes_on_with_its_velocity_and_a_second_lapse_is_reported() {
    let mut scene = TestScene::new();
    let body = scene.spawn(0.0, 0.0, (PriorPosition::moving(Vec2::X), Acceleration::default()));
    for _ in 0..2 {
        scene.get_mut::<Acceleration>(body).0.x = NAN;
        scene.run(10);
        scene.get_mut::<Acceleration>(body).0.x = 0.0;
        scene.run(30);
        assert_eq!(scene.warnings().len(), 1);
    }
    assert_near!(scene.position(body), Vec2::X, 1e-5);
}

#[test]
fn a_bad_value_on_a_body_is_not_reported_again_for_its_parts() {
    let mut scene = TestScene::new();
    scene.spawn(0.0, 0.0, (RigidBody, Friction(NAN), children![BoxCollider::default(), CircleCollider::default()]));
    scene.run(5);
    assert_eq!((scene.warnings().len(), scene.stats().colliders), (1, 0));
}

#[test]
fn a_bad_ancestor_is_named_as_the_cause() {
    for (parent, cause) in [
        (Transform::from_xyz(NAN, 0.0, 0.0), "an ancestor's Transform"),
        (Transform::from_scale(Vec3::ZERO), "scale is 0"),
    ] {
        let mut scene = TestScene::new();
        scene.world().spawn((parent, children![(RigidBody, Gravity::default())]));
        scene.run(5);
        let warnings = scene.warnings();
        assert!(matches!(&warnings[..], [only] if only.contains(cause)), "{warnings:?}");
    }
}

#[test]
fn a_teleport_to_nowhere_is_refused() {
    let mut scene = TestScene::new();
    let body = scene.spawn(1.0, 2.0, RigidBody);
    scene.entity(body).teleport(Vec2::NAN);
    scene.run(1);
    assert_eq!((scene.position(body), scene.warnings().len()), (Vec2::new(1.0, 2.0), 1));
}

type BadSetting = (fn(&mut VerletSettings), &'static str);

pub const BAD_SETTINGS: [BadSetting; 8] = [
    (|it| it.gravity.y = NAN, "gravity"),
    (|it| it.units_per_meter = 0.0, "units_per_meter"),
    (|it| it.substep_hz = -1.0, "substep_hz"),
    (|it| it.max_speed = NAN, "max_speed"),
    (|it| it.push_out_speed = 0.0, "push_out_speed"),
    (|it| it.teleport_distance = Some(NAN), "teleport_distance"),
    (|it| it.bounds = Some(Rect::EMPTY), "bounds"),
    (|it| it.max_threads = 0, "max_threads"),
];

#[test]
fn a_bad_setting_gets_one_message_and_its_default() {
    for (spoil, name) in BAD_SETTINGS {
        let mut scene = TestScene::at_scale(100.0);
        scene.floor();
        let body = scene.block(0.0, 1.0, 1.0, 1.0);
        spoil(&mut scene.settings());
        scene.run(60);
        assert_near!(scene.position(body).y, 0.5, 0.005);
        let warnings = scene.warnings();
        assert!(matches!(&warnings[..], [only] if only.contains(name)), "{warnings:?}");
    }
}

#[test]
fn extreme_but_valid_values_never_spread_a_nan() {
    let extremes = [1e-30, 1e-6, 1.0, 1e6, 1e12];
    let mut random = fastrand::Rng::with_seed(5);
    let mut pick = || extremes[random.usize(..extremes.len())];
    for _ in 0..150 {
        let mut scene = TestScene::with_floor();
        let mut bodies = vec![scene.block(0.3, 0.5, 1.0, 1.0)];
        for _ in 0..3 {
            let priors = (PriorPosition::moving(Vec2::splat(-pick())), PriorRotation::spinning(pick()));
            let matter = (Mass(pick() * pick().max(1.0)), Friction(pick()), Restitution(pick()));
            let body = scene.spawn(0.0, 1.0, (priors, matter, Acceleration(Vec2::NEG_Y * pick())));
            if pick() < 1.0 {
                scene.entity(body).insert(CircleCollider::new(pick()));
            } else {
                scene.entity(body).insert(BoxCollider::new(pick(), pick()));
            }
            bodies.push(body);
        }
        scene.run(20);
        assert!(scene.bits(&bodies).into_iter().map(f32::from_bits).all(f32::is_finite));
    }
}

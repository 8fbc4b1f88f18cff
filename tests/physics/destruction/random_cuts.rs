//! Any cut of any body keeps its area and its momenta, and throws no piece.

use core::f32::consts::TAU;

use bevy::math::DVec2;
use fastrand::Rng;

use super::*;
use crate::{
    laws::{between, seeds},
    outlines::blob,
    shapes::star,
};

/// Mass, momentum, angular momentum about the origin, and energy.
#[derive(Clone, Copy, Debug, Default)]
struct Totals {
    mass: f64,
    momentum: DVec2,
    turning: f64,
    energy: f64,
}

impl Totals {
    fn add(&mut self, (mass, inertia): (f32, f32), center: Vec2, (velocity, spin): (Vec2, f32)) {
        let [mass, inertia, spin] = [mass, inertia, spin].map(f64::from);
        self.mass += mass;
        self.momentum += velocity.as_dvec2() * mass;
        self.turning += center.as_dvec2().perp_dot(velocity.as_dvec2()) * mass + inertia * spin;
        self.energy += 0.5 * (mass * velocity.as_dvec2().length_squared() + inertia * spin * spin);
    }

    fn of(scene: &mut TestScene, bodies: &[Entity], slivers: &[Sliver], origin: Vec2) -> Self {
        let mut totals = Self::default();
        for &body in bodies {
            let mass: ComputedMass = scene.get(body);
            let motion: (Vec2, f32) = (scene.get::<PriorPosition>(body).velocity(), scene.spin(body));
            totals.add((mass.mass(), mass.inertia()), scene.center_of_mass(body) - origin, motion);
        }
        for it in slivers {
            totals.add((it.mass, it.inertia), it.position - origin, (it.velocity, it.spin));
        }
        totals
    }
}

/// About a metre in radius.
fn any_body(scene: &mut TestScene, random: &mut Rng, origin: Vec2) -> Result<Entity> {
    let units: f32 = scene.units;
    let size = |random: &mut Rng| between(random, 0.3, 1.0) * units;
    let stretch =
        Vec3::new(between(random, 0.6, 1.5) * if random.bool() { 1.0 } else { -1.0 }, between(random, 0.6, 1.5), 1.0);
    let pose = Transform::from_translation(origin.extend(0.0)).with_rotation(Quat::from_rotation_z(TAU * random.f32()));
    let mut body: EntityWorldMut =
        scene.world().spawn((RigidBody, pose.with_scale(if random.bool() { stretch } else { Vec3::ONE })));
    match random.u8(..9) {
        0 => body.insert(BoxCollider::new(2.0 * size(random), size(random))),
        1 => body.insert(CircleCollider::new(size(random))),
        2 => body.insert(CapsuleCollider::new(0.5 * size(random), size(random))),
        3 => body.insert(RoundedBoxCollider::new(2.0 * size(random), 2.0 * size(random), 0.3 * size(random))),
        4 => {
            let points: u32 = random.u32(3..40);
            body.insert(PolygonCollider::new(star(random, points, units))?)
        }
        5 => body.insert(PolygonCollider::try_from(Annulus::new(0.7 * size(random), units))?),
        6 => {
            let (size, pixels) = blob(random);
            body.entry::<Transform>().and_modify(|mut it| it.scale *= units / 30.0);
            body.insert(PolygonCollider::trace(size, 1.0, |at| pixels[(at.y * size.x + at.x) as usize])?)
        }
        7 => body.insert(TileCollider::from_rows(Vec2::splat(0.5 * units), ["/#.", "###", "7.#"])?),
        _ => {
            let turned = Transform::from_xyz(0.6 * units, 0.0, 0.0).with_rotation(Quat::from_rotation_z(random.f32()));
            body.with_child((BoxCollider::new(units, size(random)), Density(5.0), turned));
            body.with_child((CircleCollider::new(0.4 * units), Mass(0.7), Transform::from_xyz(-0.7 * units, 0.0, 0.0)));
            body.insert(BoxCollider::new(units, 0.3 * units))
        }
    };
    match random.u8(..3) {
        0 => body.insert(Mass(between(random, 0.1, 100.0))),
        _ => body.insert(Density(between(random, 0.1, 10.0))),
    };
    let velocity: Vec2 = Vec2::from_angle(TAU * random.f32()) * between(random, 0.5, 10.0) * units;
    Ok(body.insert((PriorPosition::moving(velocity), PriorRotation::spinning(between(random, -4.0, 4.0)))).id())
}

#[test]
fn ten_thousand_cuts_keep_area_and_momenta_and_throw_no_piece() -> Result {
    let mut cuts: usize = 0;
    let mut faults: Vec<String> = Vec::new();
    let mut scenes: [TestScene; 3] = [1.0, 16.0, 100.0].map(TestScene::at_scale);
    // A seed cuts a body, and then a piece of it, until it has made five cuts.
    for seed in seeds(2000) {
        let mut random = Rng::with_seed(seed);
        let scene: &mut TestScene = &mut scenes[random.usize(..3)];
        let units: f32 = scene.units;
        let origin: Vec2 = Vec2::new(random.f32(), random.f32()) * 20.0 * units;
        let mut body: Entity = any_body(scene, &mut random, origin)?;
        let mut made: usize = 0;
        while made < 5 {
            scene.run(1);
            let center: Vec2 = scene.center_of_mass(body);
            let before = Totals::of(scene, &[body], &[], center);
            let mass: ComputedMass = scene.get(body);
            let (velocity, spin) = (scene.get::<PriorPosition>(body).velocity(), scene.spin(body));
            let radius: f32 = (mass.inertia() / mass.mass()).sqrt();
            let point: Vec2 = center + Vec2::from_angle(TAU * random.f32()) * radius * random.f32();
            let way: Vec2 = Vec2::from_angle(TAU * random.f32()) * 10.0 * units;
            let cut: Cut = match random.u8(..3) {
                0 => Cut::shatter(body, point, random.u32(2..20), random.u32(..)),
                _ => Cut::slice(body, point - way, point + way),
            };
            let Some(Fractured { pieces, slivers, .. }) = scene.cut(cut) else { continue };
            made += 1;
            cuts += 1;
            let context = |what: &str| format!("seed {seed}, cut {made}: {what}");
            // Straight after the cut, and after the pieces have met for a few steps.
            scene.world().sync_physics()?;
            for steps in [0, 3] {
                scene.run(steps);
                let flown = |it: &Sliver| {
                    let mut it: Sliver = *it;
                    it.position += it.velocity * STEP * steps as f32;
                    it
                };
                let after = Totals::of(
                    scene,
                    &pieces,
                    &Vec::from_iter(slivers.iter().map(flown)),
                    center + velocity * STEP * steps as f32,
                );
                let turning: f64 = before.turning.abs() + before.momentum.length() * f64::from(radius);
                let errors: [f64; 3] = [
                    (after.mass / before.mass - 1.0).abs(),
                    after.momentum.distance(before.momentum) / before.momentum.length(),
                    (after.turning - before.turning).abs() / turning,
                ];
                // Contacts keep angular momentum only to first order in a step's turn.
                let limits: [f64; 3] = [1e-3, 1e-3, if steps == 0 { 1e-3 } else { 1e-2 }];
                faults.extend(
                    errors
                        .iter()
                        .zip(limits)
                        .any(|(&error, limit)| error > limit)
                        .then(|| context(&format!("{errors:?} after {steps}"))),
                );
                faults.extend((after.energy > 1.001 * before.energy).then(|| context("energy was gained")));
            }
            for &piece in &pieces {
                // No point of the parent went faster than this, relative to its centre.
                let most: f32 = spin.abs() * 3.0 * units + 0.1 * units;
                let speed: f32 = scene.get::<PriorPosition>(piece).velocity().distance(velocity);
                faults.extend((speed > most).then(|| context(&format!("a piece was thrown at {} m/s", speed / units))));
            }
            let next: Option<Entity> = pieces.get(random.usize(..pieces.len().clamp(1, 2))).copied();
            for piece in pieces.into_iter().filter(|&it| Some(it) != next) {
                scene.world().despawn(piece);
            }
            body = match next {
                Some(next) => next,
                None => any_body(scene, &mut random, origin)?,
            };
        }
        scene.world().despawn(body);
        assert_eq!(scene.warnings(), [""; 0], "seed {seed}");
    }
    assert!(faults.is_empty(), "{} of {cuts}:\n{}", faults.len(), faults[..faults.len().min(30)].join("\n"));
    Ok(())
}

#[test]
fn a_body_that_is_cut_where_it_rests_throws_no_piece() -> Result {
    let mut faults: Vec<String> = Vec::new();
    for seed in seeds(150) {
        let mut random = Rng::with_seed(seed);
        let mut scene = TestScene::at_scale([1.0, 100.0][random.usize(..2)]);
        let units: f32 = scene.units;
        scene.floor();
        let body: Entity = any_body(&mut scene, &mut random, Vec2::Y * 2.5 * units)?;
        scene.entity(body).insert((
            PriorPosition::default(),
            PriorRotation::default(),
            Gravity::default(),
            LinearDrag(2.0),
            AngularDrag(5.0),
        ));
        scene.run(200);
        scene.entity(body).remove::<(LinearDrag, AngularDrag)>();
        let energy = |scene: &mut TestScene, bodies: &[Entity]| -> f32 {
            let each = |&body: &Entity| {
                let motion: f32 =
                    scene.get::<ComputedMass>(body).kinetic_energy(&scene.get(body), Some(&scene.get(body)));
                motion / (units * units) + scene.mass(body) * GRAVITY * scene.center_of_mass(body).y / units
            };
            bodies.iter().map(each).sum()
        };
        let most: f32 = energy(&mut scene, &[body]) + scene.mass(body) * GRAVITY * 0.05;
        let center: Vec2 = scene.center_of_mass(body);
        let Some(Fractured { pieces, .. }) = scene.cut(Cut::shatter(body, center, random.u32(2..40), 0)) else {
            continue;
        };
        for step in 1..=12 {
            scene.run(1);
            // Falling is the only way to gain speed, though a piece may be squeezed out at a few times that.
            let fastest: f32 = pieces.iter().map(|&it| scene.velocity(it).length()).fold(0.0, f32::max);
            if energy(&mut scene, &pieces) > most || fastest > 0.5 + 3.0 * GRAVITY * STEP * step as f32 {
                faults.push(format!("seed {seed}: {fastest} m/s in step {step}"));
                break;
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
    Ok(())
}

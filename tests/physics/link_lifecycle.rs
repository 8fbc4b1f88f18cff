//! How links come, wait, sleep, break and go.

use bevy::{ecs::entity_disabling::Disabled, world_serialization::DynamicWorldBuilder};

use crate::support::*;

/// A pin, a weight of 10 kg that hangs 1 m below it, and their rod.
fn hanging() -> (TestScene, Entity, Entity, Entity) {
    let mut scene = TestScene::new();
    let pin = scene.spawn(0.0, 0.0, Kinematic);
    let weight = scene.point(0.0, -1.0, 10.0);
    let link = scene.link(Link::rod(pin, weight, 1.0));
    (scene, pin, weight, link)
}

#[test]
fn a_link_goes_with_either_end_by_any_route() {
    let routes: [fn(&mut TestScene, Entity); 4] = [
        |scene, end| scene.entity(end).despawn(),
        |scene, end| _ = scene.entity(end).kill(),
        |scene, end| _ = scene.entity(end).insert(Lifetime::seconds(0.0)),
        |scene, end| _ = scene.world().spawn(Transform::default()).add_child(end).despawn_related::<Children>(),
    ];
    for (route, steps) in routes.into_iter().flat_map(|route| [(route, 0), (route, 5)]) {
        for is_body in [true, false] {
            let (mut scene, pin, weight, link) = hanging();
            if !is_body {
                scene.entity(pin).remove_physics();
            }
            scene.run(steps);
            route(&mut scene, pin);
            scene.run(1);
            assert!(!scene.exists(link));
            scene.run(30);
            assert!(scene.position(weight).y < -2.0 && scene.stats().links == 0 && scene.warnings().is_empty());
        }
    }
}

#[test]
fn a_link_waits_for_an_end_that_is_not_there_yet() {
    let mut scene = TestScene::new();
    let pin = scene.world().spawn_empty().id();
    let weight = scene.spawn(0.0, -1.0, PriorPosition::default());
    let links = [pin, Entity::PLACEHOLDER].map(|end| scene.link(Link::rod(end, weight, 1.0)));
    scene.run(5);
    assert!(links.iter().all(|&link| scene.exists(link)) && scene.stats().links == 0 && scene.warnings().is_empty());
    scene.entity(pin).insert(Transform::default());
    scene.entity(weight).insert(Gravity::default());
    scene.run(60);
    assert_near!(scene.position(weight), Vec2::NEG_Y, 1e-4);
}

#[test]
fn a_link_lets_go_while_it_or_an_end_is_disabled() {
    for side in 0..2 {
        let (mut scene, pin, weight, link) = hanging();
        scene.run(5);
        scene.entity([pin, link][side]).insert(Disabled);
        scene.run(20);
        assert!(scene.position(weight).y < -1.5);
        scene.entity([pin, link][side]).remove::<Disabled>();
        scene.run(60);
        assert_near!(scene.position(weight), Vec2::NEG_Y, 1e-3);
    }
}

#[test]
fn an_end_can_stop_being_a_body_or_be_a_child_of_one() {
    let (mut scene, pin, weight, link) = hanging();
    scene.run(5);
    scene.entity(pin).remove_physics();
    scene.run(30);
    assert_near!(scene.position(weight), Vec2::NEG_Y, 1e-3);

    let crane = scene.spawn(-2.0, 0.0, (Kinematic, PriorPosition::moving(Vec2::Y)));
    let hook = scene.spawn(2.0, 0.0, ChildOf(crane));
    scene.get_mut::<Link>(link).first = hook;
    scene.run(60);
    assert_near!(scene.position(weight), Vec2::ZERO, 2e-3);
}

#[test]
fn a_bad_link_gets_one_message_and_works_once_it_is_mended() {
    type Spoil = fn(&mut Link);
    let spoils: [(Spoil, &str); 6] = [
        (|link| link.first = link.second, "bodies that it joins is 1"),
        (|link| link.length = 0.0, "length is 0"),
        (|link| link.length = f32::NAN, "length is NaN"),
        (|link| link.anchors[1].x = f32::INFINITY, "an anchor"),
        (|link| link.thickness = -1.0, "thickness is -1"),
        (|link| link.kind = LinkKind::Spring(Spring::new(-2.0, 0.0)), "frequency is -2"),
    ];
    for (spoil, cause) in spoils {
        let (mut scene, _, weight, link) = hanging();
        let good: Link = scene.get(link);
        spoil(&mut scene.get_mut(link));
        scene.run(10);
        let warnings = scene.warnings();
        assert!(matches!(&warnings[..], [only] if only.contains(cause)), "{warnings:?}");
        assert!(scene.position(weight).y < -1.1);
        scene.entity(link).insert(good);
        scene.run(60);
        assert_near!(scene.position(weight), Vec2::NEG_Y, 1e-3);
    }
    let (mut scene, pin, weight, link) = hanging();
    scene.entity(link).insert(WeldJoint::new(pin, weight));
    scene.link(HingeJoint::new(pin, weight).with_limits(1.0, 0.0));
    scene.link(SliderJoint::new(pin, weight).along(Vec2::ZERO));
    scene.link(WheelJoint::new(pin, weight).with_motor(f32::NAN, 1.0));
    scene.link(Pressure { points: vec![], area: 1.0 });
    scene.run(5);
    assert_eq!((scene.warnings().len(), scene.stats().links), (5, 0));
}

#[test]
fn a_link_that_is_put_on_a_body_holds_and_gets_one_warning() {
    let (mut scene, pin, weight, link) = hanging();
    scene.world().despawn(link);
    scene.entity(weight).insert(Link::rod(pin, weight, 1.0));
    scene.run(30);
    assert!(matches!(&scene.warnings()[..], [only] if only.contains("an entity of its own")));
    assert_near!(scene.position(weight), Vec2::NEG_Y, 1e-3);
}

#[test]
fn a_link_breaks_once_past_its_force_torque_or_stretch() {
    #[derive(Resource, Default)]
    struct Broken(Vec<LinkBroken>);
    type Make = fn(&mut TestScene, Entity, Entity, f32) -> Entity;
    // 10 kg, 1 m to the side, on a spring that it stretches by 0.253 m.
    let cases: [(Make, f32); 3] = [
        (|scene, a, b, most| scene.link((WeldJoint::new(a, b), Breakable::at_force(most))), 100.0),
        (|scene, a, b, most| scene.link((WeldJoint::new(a, b).at(Vec2::X), Breakable::at_torque(most))), 100.0),
        (|scene, a, b, most| scene.link((Link::spring(a, b, 1.0, 1.0, 1.0), Breakable::at_stretch(most))), 0.253),
    ];
    for ((make, load), share) in cases.into_iter().flat_map(|case| [(case, 0.9), (case, 1.1)]) {
        let (mut scene, pin, weight, rod) = hanging();
        scene.entity(rod).despawn();
        scene.entity(weight).insert(PriorRotation::default());
        let link = make(&mut scene, pin, weight, load * share);
        scene.app.init_resource::<Broken>().add_systems(
            Update,
            |mut breaks: MessageReader<LinkBroken>, mut all: ResMut<Broken>| {
                all.0.extend(breaks.read());
            },
        );
        scene.run(120);
        let heard: Vec<_> = scene.world().resource::<Broken>().0.iter().map(|it| (it.link, it.state.ends)).collect();
        assert_eq!(heard, Vec::from_iter((share < 1.0).then_some((link, [pin, weight]))), "{load} × {share}");
        assert_eq!(scene.exists(link), share > 1.0);
    }
}

#[test]
fn linked_bodies_sleep_and_wake_together() {
    type Disturb = fn(&mut TestScene, Entity, Entity, Entity);
    let disturbances: [Disturb; 4] = [
        |scene, _, weight, _| scene.set_velocity(weight, 1.0, 0.0),
        |scene, pin, _, _| scene.nudge(pin, 0.01, 0.0),
        |scene, _, _, link| scene.get_mut::<Link>(link).length = 0.99,
        |scene, _, _, link| scene.entity(link).despawn(),
    ];
    for disturb in disturbances {
        let (mut scene, pin, weight, link) = hanging();
        scene.entity(pin).remove_physics();
        scene.settings().sleeping = true;
        let lower = scene.point(0.0, -2.0, 1.0);
        scene.link(Link::rope(weight, lower, 1.0));
        scene.run(60);
        assert_eq!(scene.stats().sleeping, 2);
        assert_near!(scene.state_of(link).tension, 110.0, 1.0);
        disturb(&mut scene, pin, weight, link);
        scene.run(1);
        assert_eq!(scene.stats().sleeping, 0);
    }
}

#[test]
fn a_swipe_finds_the_links_that_it_crosses_in_order() {
    let mut scene = TestScene::new();
    let weight = scene.spawn(0.0, -2.0, PriorPosition::default());
    let links = [2.0, -2.0, 0.0, 9.0].map(|x| {
        let pin = scene.spawn(x, 0.0, ());
        scene.link(Link::rope(pin, weight, 20.0))
    });
    scene.run(1);
    let swipe = |links: LinkQuery| links.crossing(Vec2::new(-3.0, -1.0), Vec2::new(3.0, -1.0));
    let crossed: Vec<Entity> = scene.world().run_system_cached(swipe).unwrap().iter().map(|it| it.link).collect();
    assert_eq!(crossed, [links[1], links[2], links[0]]);
}

#[test]
fn links_and_joints_survive_a_copy_by_reflection() {
    let (mut original, pin, weight, link) = hanging();
    let bar = original.block(1.0, 0.0, 2.0, 0.1);
    let mut copy = TestScene::new();
    let hinge = original.link(HingeJoint::new(pin, bar).at(Vec2::ZERO).with_limits(-1.0, 1.0));
    original.run(10);
    let world = original.world();
    let registry = world.resource::<AppTypeRegistry>().read();
    let saved = DynamicWorldBuilder::from_world(world, &registry)
        .extract_entities([hinge, link, pin, weight, bar].into_iter())
        .build();
    drop(registry);
    let mut copies = default();
    saved.write_to_world(copy.world(), &mut copies).expect("every type is registered");
    copy.run(120);
    assert_near!(copy.position(copies[&weight]), Vec2::NEG_Y, 1e-3);
    assert_near!(copy.position(copies[&bar]), Vec2::from_angle(-1.0), 1e-2);
}

/// Links of every kind come, change and go at random among bodies that do too. Returns their bits.
fn churn(mut scene: TestScene) -> Vec<u32> {
    let mut random = fastrand::Rng::with_seed(6);
    let mut links = Vec::new();
    scene.settings().sleeping = true;
    scene.floor();
    let mut bodies: Vec<Entity> = (0..12).map(|index| scene.block(index as f32, 1.0, 0.5, 0.5)).collect();
    for _ in 0..1500 {
        let slot = random.usize(..12);
        let a = bodies[random.usize(..12)];
        let b = bodies[random.usize(..12)];
        let link = random.choice(links.iter().copied()).filter(|&link| scene.exists(link));
        match (random.u8(..14), link) {
            (0, _) => links.push(scene.link(Link::rope(a, b, 1.0 + random.f32()).with_thickness(0.1))),
            (1, _) => links.push(scene.link((Link::spring(a, b, 1.0, 2.0, 0.5), Breakable::at_stretch(2.0)))),
            (2, _) => links.push(scene.link(HingeJoint::new(a, b).with_limits(-1.0, 1.0))),
            (3, _) => links.push(scene.link(WheelJoint::new(a, b).with_motor(3.0, 1.0))),
            (4, _) => links.push(scene.link(Pressure { points: vec![a, b, bodies[slot]], area: 1.0 })),
            (5 | 6, _) => {
                if random.bool() {
                    scene.entity(bodies[slot]).despawn()
                } else {
                    _ = scene.entity(bodies[slot]).kill()
                }
                bodies[slot] = scene.block(slot as f32, 2.0, 0.5, 0.5);
            }
            (7, _) => _ = scene.entity(a).remove::<PriorPosition>(),
            (8, _) => _ = scene.entity(a).insert(RigidBody).remove::<Disabled>(),
            (9, _) => _ = scene.entity(a).insert(Disabled),
            (10, Some(link)) => scene.entity(link).despawn(),
            (11, Some(link)) => _ = scene.entity(link).insert((Transform::default(), RigidBody, Friction(0.1))),
            (12, Some(link)) => _ = scene.entity(link).remove_physics(),
            _ => scene.settings().paused ^= true,
        }
        scene.run(random.u32(..3));
    }
    scene.settings().paused = false;
    for &body in bodies.iter() {
        scene.entity(body).insert(RigidBody).remove::<Disabled>();
    }
    scene.run(2);
    assert!(bodies.iter().all(|&body| scene.position(body).length() < 200.0));
    let bits = scene.bits(&bodies);
    for body in bodies {
        scene.entity(body).despawn();
    }
    scene.run(2);
    assert_eq!((scene.stats().links, scene.stats().colliders), (0, 1));
    bits
}

#[test]
fn random_changes_to_links_leave_the_books_straight_and_give_the_same_bits() {
    let mut shuffled = TestScene::new();
    let mut spent: Vec<Entity> = (0..1000).map(|_| shuffled.world().spawn_empty().id()).collect();
    fastrand::Rng::with_seed(4).shuffle(&mut spent);
    for entity in spent {
        shuffled.world().despawn(entity);
    }
    assert_eq!(churn(TestScene::new()), churn(shuffled));
}

#[test]
fn a_query_finds_the_links_that_hold_a_body_oldest_first() {
    let (mut scene, pin, weight, upper) = hanging();
    let tail = scene.point(0.0, -2.0, 1.0);
    let lower = scene.link(Link::rope(weight, tail, 1.0));
    let holding = |scene: &mut TestScene, body: Entity| -> Vec<Entity> {
        let find = |In(body): In<Entity>, links: LinkQuery| {
            links.holding(body).map(|state| state.link).collect::<Vec<Entity>>()
        };
        scene.world().run_system_cached_with(find, body).expect("the plugin is added")
    };
    scene.run(1);
    assert_eq!(
        [pin, weight, tail].map(|body| holding(&mut scene, body)),
        [vec![upper], vec![upper, lower], vec![lower]]
    );
    scene.entity(upper).despawn();
    assert_eq!(holding(&mut scene, weight), [lower]);
}

#[test]
fn overlapping_ends_collide_once_their_joint_is_gone_even_if_they_slept() {
    for case in 0..8 {
        let [is_round, sleeping, is_mid_step]: [bool; 3] = [1, 2, 4].map(|bit| case & bit != 0);
        let mut scene = TestScene::new();
        scene.settings().gravity = Vec2::ZERO;
        scene.settings().sleeping = sleeping;
        let [a, b]: [Entity; 2] =
            [0.0, 0.8].map(|x| if is_round { scene.ball(x, 0.0, 0.5) } else { scene.block(x, 0.0, 1.0, 1.0) });
        let hinge: Entity = scene.link(HingeJoint::new(a, b).at(Vec2::X * 0.4));
        scene.run(60);
        assert_near!(scene.position(b).x - scene.position(a).x, 0.8, 0.001);
        if is_mid_step {
            let kill = move |mut commands: Commands| _ = commands.entity(hinge).try_insert(DeathFlag);
            scene.app.add_systems(FixedPostUpdate, kill.after(VerletSystems::Collide).before(VerletSystems::Solve));
        } else {
            scene.world().despawn(hinge);
        }
        scene.run(30);
        assert_near!(scene.position(b).x - scene.position(a).x, 1.0, 0.01);
    }
}

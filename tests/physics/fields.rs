//! Fields, water and explosions.

use std::{
    f32::consts::{PI, TAU},
    time::Duration,
};

use crate::{figures::*, support::*};

impl TestScene {
    /// With its surface at y = 0.
    fn pool(&mut self, water: Water) -> Entity {
        let size = BoxCollider::new(40.0 * self.units, 20.0 * self.units);
        self.spawn(0.0, -10.0, (water, size))
    }

    fn blow_up(&mut self, explosion: Explosion) {
        explosion.apply(self.world());
        self.run(1);
    }

    fn pebble(&mut self, x: f32, y: f32, mass: f32) -> Entity {
        self.spawn(x, y, (RigidBody, CircleCollider::new(0.25 * self.units), Mass(mass)))
    }
}

#[test]
fn a_directional_field_is_an_acceleration_a_force_or_gravity() {
    let strength = Vec2::X * 4.0;
    // Light, heavy with double gravity, with gravity of its own, and with none.
    let cases = [
        (DirectionalField::acceleration(strength), [(4.0, -10.0), (4.0, -20.0), (5.0, 0.0), (4.0, 0.0)]),
        (DirectionalField::force(strength), [(4.0, -10.0), (1.0, -20.0), (5.0, 0.0), (4.0, 0.0)]),
        (DirectionalField::gravity(strength), [(4.0, 0.0), (8.0, 0.0), (1.0, 0.0), (0.0, 0.0)]),
    ];
    for (field, accelerations) in cases {
        let mut scene = TestScene::new();
        scene.spawn(0.0, 0.0, (field, BoxCollider::new(200.0, 200.0)));
        let bodies = [(0.0, 1.0), (20.0, 4.0), (40.0, 1.0), (60.0, 1.0)].map(|(x, mass)| scene.pebble(x, 0.0, mass));
        for (body, gravity) in
            bodies.into_iter().zip([Gravity::default(), Gravity::scaled(2.0), Gravity::custom(Vec2::X)])
        {
            scene.entity(body).insert(gravity);
        }
        let starts = bodies.map(|body| scene.position(body));
        scene.run(60);
        for ((body, start), acceleration) in bodies.into_iter().zip(starts).zip(accelerations) {
            assert_near!(scene.position(body) - start, 0.5 * Vec2::from(acceleration), 1e-3);
        }
    }
}

#[test]
fn a_field_turns_and_mirrors_with_its_entity_and_keeps_to_its_shape_and_layers() {
    let mut scene = TestScene::new();
    let parent = scene.spawn(0.0, 0.0, ());
    *scene.get_mut(parent) =
        Transform::from_rotation(Quat::from_rotation_z(0.5 * PI)).with_scale(Vec3::new(-2.0, 2.0, 1.0));
    scene.spawn(0.0, 0.0, (DirectionalField::acceleration(Vec2::X), CircleCollider::new(2.0), ChildOf(parent)));
    let [inside, outside, foreign] = [(3.0, 0.0), (3.5, 3.5), (-3.0, 0.0)].map(|(x, y)| scene.pebble(x, y, 1.0));
    scene.entity(foreign).insert(CollisionLayers::new(Layers::bit(1), Layers::bit(1)));
    scene.run(60);
    assert_near!(scene.velocity(inside), Vec2::NEG_Y, 1e-4);
    assert_eq!([scene.velocity(outside), scene.velocity(foreign)], [Vec2::ZERO; 2]);
}

#[test]
fn a_radial_field_weakens_as_its_falloff_says() {
    let cases = [
        (Falloff::None, [8.0, 8.0, 8.0]),
        (Falloff::Linear, [8.0, 6.0, 0.0]),
        (Falloff::InverseSquare, [0.0, 2.0, 2.0]),
    ];
    for (falloff, pulls) in cases {
        let mut scene = TestScene::new();
        let field = RadialField { strength: 8.0, radius: 4.0, falloff, effect: FieldEffect::Acceleration };
        scene.spawn(0.0, 5.0, (field, BoxCollider::new(99.0, 99.0)));
        let bodies = [1e-4, 1.0, 8.0].map(|x| scene.pebble(x, 5.0, 3.0));
        scene.run(1);
        for (body, pull) in bodies.into_iter().zip(pulls) {
            assert_near!(scene.velocity(body) / STEP, Vec2::NEG_X * pull, 1e-3);
        }
    }
}

#[test]
fn a_circular_orbit_keeps_its_radius_for_20_turns() {
    at_both_scales(|mut scene| {
        let radius = 3.0_f32;
        let units = scene.units;
        scene.spawn(0.0, 0.0, (RadialField::planet(units, 50.0 * units), CircleCollider::new(20.0 * units)));
        let moon = scene.ball(radius, 0.0, 0.1);
        let speed = (50.0 / radius).sqrt();
        scene.set_velocity(moon, 0.0, speed);
        for _ in 0..(20.0 * TAU * radius / speed / STEP) as u32 {
            scene.run(1);
            assert_near!(scene.position(moon).length(), radius, 0.01 * radius);
        }
        assert!(scene.position(moon).x > 0.95 * radius);
    });
}

#[test]
fn a_box_floats_as_deep_as_its_density_says_and_rights_itself() {
    at_both_scales(|scene| {
        for (share, hertz) in [(0.5, 60.0), (0.5, 30.0), (0.1, 144.0), (0.85, 60.0)] {
            let mut scene = TestScene::at_scale(scene.units);
            scene.set_rate(hertz);
            scene.pool(Water { density: 1000.0, ..default() });
            let block = scene.block(0.0, 2.0, 3.0, 1.0);
            scene.entity(block).insert(Density(1000.0 * share));
            scene.get_mut::<Transform>(block).rotate_z(0.4);
            scene.run(20 * hertz as u32);
            assert_near!(0.5 - scene.position(block).y, share, 0.02 * share);
            assert_near!(scene.angle(block).sin(), 0.0, 0.005);
        }
    });
}

#[test]
fn every_shape_of_half_the_density_floats_half_submerged() {
    for figure in FIGURES.into_iter().filter(|&it| it != Figure::Frame) {
        let mut scene = TestScene::new();
        scene.pool(Water::default());
        let body = scene.figure(figure, Vec2::Y, 0.5, (RigidBody, Gravity::default()));
        scene.run(1200);
        // Counted on a grid of points.
        let count = |In(body): In<Entity>, space: SpatialQuery, places: Query<&Transform>| {
            let x = places.get(body).map_or(0.0, |it| it.translation.x);
            let points = (0..40_000_u16)
                .map(|it| Vec2::new(f32::from(it % 200), f32::from(it / 200)) * 0.01 - 0.995 + Vec2::X * x);
            let inside: Vec<Vec2> = points.filter(|&it| !space.overlap_point(it, &default()).is_empty()).collect();
            inside.iter().filter(|point| point.y < 0.0).count() as f32 / inside.len() as f32
        };
        println!("{figure:?}");
        assert_near!(scene.world().run_system_cached_with(count, body).expect("the plugin is added"), 0.5, 0.01);
    }
}

#[test]
fn a_stone_sinks_at_its_terminal_speed_and_goes_with_the_current() {
    let mut scene = TestScene::new();
    scene.pool(Water { density: 1.0, drag: 8.0, current: Vec2::X * 1.5 });
    let stone = scene.ball(0.0, -1.0, 0.3);
    scene.entity(stone).insert((Density(4.0), PriorRotation::spinning(5.0)));
    scene.run(240);
    // 7.5 m/s² against a drag of 2 /s.
    assert_near!(scene.velocity(stone), Vec2::new(1.5, -3.75), 0.08);
    assert_near!(scene.spin(stone), 5.0 * (-8.0_f32).exp(), 1e-4);
}

#[test]
fn a_raft_bears_its_load_in_water_that_is_a_tile_map() {
    let mut scene = TestScene::new();
    let map = scene.map(Vec2::new(-4.0, -3.0), &["########"; 3]);
    scene.entity(map).insert(Water::default());
    let raft = scene.block(0.0, 0.5, 4.0, 1.0);
    let load = scene.block(0.0, 1.25, 0.5, 0.5);
    scene.entity(raft).insert(Mass(1.0));
    scene.entity(load).insert(Mass(3.0));
    scene.run(1500);
    assert_near!(scene.position(raft).y, 0.0, 0.01);
}

#[test]
fn a_body_far_lighter_than_the_water_comes_to_rest_on_it() {
    let mut scene = TestScene::new();
    scene.set_rate(30.0);
    scene.pool(Water { density: 1000.0, ..default() });
    let bubble = scene.block(0.0, -5.0, 0.2, 0.2);
    scene.run(600);
    assert!(scene.velocity(bubble).length() < 0.01);
    // It floats as if it were 30 times lighter than the water.
    assert_near!(scene.position(bubble).y, 0.1 - 0.2 / 30.0, 0.002);
}

#[test]
fn a_field_wakes_a_sleeper_and_one_with_a_bad_value_is_left_out_with_one_message() {
    let mut scene = TestScene::with_floor();
    scene.settings().sleeping = true;
    let block = scene.block(0.0, 0.5, 1.0, 1.0);
    scene.run(60);
    let pool = scene.spawn(0.0, 5.0, (Water { density: f32::NAN, ..default() }, BoxCollider::new(10.0, 10.0)));
    scene.run(10);
    assert!(scene.is_asleep(block));
    assert!(matches!(&scene.warnings()[..], [only] if only.contains("Water density is NaN; it must be finite")));
    scene.get_mut::<Water>(pool).density = 2.0;
    scene.run(60);
    assert!(scene.position(block).y > 1.5);
}

#[test]
fn a_field_with_no_collider_gets_one_message() {
    let mut scene = TestScene::new();
    scene.spawn(0.0, 0.0, RadialField::planet(1.0, 5.0));
    scene.run(10);
    assert!(matches!(&scene.warnings()[..], [only] if only.contains("and this has none")));
}

#[test]
fn an_observer_of_a_collision_can_spawn_debris_and_blast_it() {
    let mut scene = TestScene::with_floor();
    let shell = scene.spawn(0.0, 0.6, (RigidBody, Gravity::default(), CircleCollider::new(0.5), CollisionEvents));
    scene.entity(shell).observe(|hit: On<CollisionStarted>, mut commands: Commands| {
        commands.entity(hit.first).despawn();
        commands.spawn((
            Name::new("Debris"),
            RigidBody,
            CircleCollider::new(0.25),
            Transform::from_xyz(1.25, 1.0, 0.0),
        ));
        commands.queue(Explosion::new(Vec2::Y, 4.0, 8.0).ignoring_mass());
    });
    scene.run(20);
    let debris = scene.named("Debris");
    assert_near!(scene.velocity(debris), Vec2::X * 6.0, 1e-3);
}

#[test]
fn an_explosion_in_a_preview_throws_bodies_and_tells_nobody() -> Result {
    let mut scene = TestScene::new();
    let pebble = scene.pebble(1.25, 0.0, 1.0);
    scene.app.add_observer(|_: On<Blasted>| warn!("It was heard."));
    let seen = scene.world().preview_physics(|world| {
        Explosion::new(Vec2::ZERO, 4.0, 8.0).apply(world);
        world
            .advance_physics(Duration::from_secs(1))
            .map(|()| world.get::<Transform>(pebble).map(|it| it.translation.x))
    })??;
    assert_near!(seen.ok_or("it is gone")?, 7.25, 1e-3);
    scene.run(2);
    assert_eq!((scene.velocity(pebble), scene.warnings().len()), (Vec2::ZERO, 0));
    scene.blow_up(Explosion::new(Vec2::ZERO, 4.0, 8.0));
    assert_eq!(scene.warnings(), ["It was heard."]);
    Ok(())
}

#[test]
fn an_explosion_fades_with_distance_and_respects_mass_unless_told_not_to() {
    for (explosion, speeds) in [
        (Explosion::new(Vec2::ZERO, 4.0, 8.0), [6.0, 1.0, 0.0]),
        (Explosion::new(Vec2::ZERO, 4.0, 8.0).ignoring_mass(), [6.0, 4.0, 0.0]),
        (Explosion::new(Vec2::ZERO, 4.0, 8.0).in_layers(Layers::bit(1)), [0.0; 3]),
    ] {
        let mut scene = TestScene::new();
        let bodies =
            [(1.25, 0.0, 1.0), (0.0, -2.25, 4.0), (-4.5, 0.0, 1.0)].map(|(x, y, mass)| scene.pebble(x, y, mass));
        scene.blow_up(explosion);
        for (body, speed) in bodies.into_iter().zip(speeds) {
            assert_near!(scene.velocity(body), scene.position(body).normalize() * speed, 1e-3);
            assert_near!(scene.spin(body), 0.0, 1e-3);
        }
    }
}

#[test]
fn walls_shield_from_an_explosion_wholly_or_in_part_even_from_one_on_their_face() {
    #[derive(Resource, Default)]
    struct Damage(Vec<Blasted>);

    let mut scene = TestScene::new();
    scene.app.init_resource::<Damage>().add_observer(|it: On<Blasted>, mut damage: ResMut<Damage>| damage.0.push(*it));
    scene.wall(-0.1, 0.0, 0.2, 1.0);
    scene.map(Vec2::new(1.0, -2.0), &["#", "#"]);
    let hidden = scene.pebble(-1.0, 0.0, 1.0);
    let [peeking, open] =
        [(3.0, 0.0), (1.0, 2.0)].map(|(x, y)| scene.spawn(x, y, (RigidBody, BoxCollider::new(0.2, 2.0))));
    scene.blow_up(Explosion::new(Vec2::ZERO, 10.0, 1.0));
    let share =
        |body: Entity| scene.app.world().resource::<Damage>().0.iter().find(|it| it.entity == body).map(|it| it.share);
    assert_eq!((share(hidden), scene.velocity(hidden)), (None, Vec2::ZERO));
    assert_near!(share(open).unwrap_or(0.0), 1.0 - 0.135, 0.005);
    assert_near!(share(peeking).unwrap_or(0.0), 0.5 * 0.71, 0.08);
    assert!(scene.spin(peeking) < -0.1, "its top is struck");

    scene.blow_up(Explosion::new(Vec2::ZERO, -1.0, 1.0));
    assert_eq!(scene.warnings(), ["Explosion radius is -1; it must be above 0. It does not go off."]);
}

#[test]
fn a_field_on_a_body_with_no_collider_acts_within_its_parts() {
    let mut scene = TestScene::new();
    let fan = scene.spawn(0.0, 0.0, (PriorPosition::default(), DirectionalField::acceleration(Vec2::Y)));
    scene.spawn(5.0, 0.0, (BoxCollider::new(4.0, 4.0), ChildOf(fan)));
    let [inside, outside] =
        [5.0, 0.0].map(|x| scene.spawn(x, 0.0, (PriorPosition::default(), CircleCollider::new(0.1))));
    scene.run(60);
    assert_near!(scene.velocity(inside), Vec2::Y, 0.02);
    assert_eq!([outside, fan].map(|body| scene.velocity(body)), [Vec2::ZERO; 2]);
}

#[test]
fn wind_and_blasts_reach_cloth_and_thin_rope() {
    for (is_cloth, is_a_blast) in [(true, true), (true, false), (false, true), (false, false)] {
        let mut scene = TestScene::new();
        scene.settings().gravity = Vec2::ZERO;
        let points: Vec<Entity> = if is_cloth {
            Cloth::new(Rect::new(-0.5, -0.5, 0.5, 0.5), 5, 5).with_drag(0.0).spawn(&mut scene.world().commands()).points
        } else {
            let points: Vec<Entity> = (0..5).map(|index| scene.point(0.0, 0.25 * index as f32 - 0.5, 0.2)).collect();
            for ends in points.windows(2) {
                scene.link(Link::rope(ends[0], ends[1], 0.25));
            }
            points
        };
        scene.world().flush();
        let sheltered: [Entity; 2] = [0.0, 0.2].map(|x| scene.point(x, -30.0, 0.2));
        scene.link(Link::rope(sheltered[0], sheltered[1], 0.2));
        scene.wall(0.0, -20.0, 400.0, 1.0);
        scene.run(1);
        if is_a_blast {
            Explosion::new(Vec2::X * -50.0, 100.0, 4.0).apply(scene.world());
        } else {
            scene.spawn(0.0, 0.0, (DirectionalField::force(Vec2::X * 4.0), BoxCollider::new(20.0, 20.0)));
        }
        println!("cloth {is_cloth}, blast {is_a_blast}");
        scene.run(30);
        // Both weigh 1 kg, and are halfway to the blast's edge or have been blown for half a second.
        for &point in points.iter() {
            assert_near!(scene.velocity(point), Vec2::X * 2.0, 0.05);
        }
        assert_eq!(scene.velocity(sheltered[0]), Vec2::ZERO);
    }
}

#[test]
fn a_blast_on_a_line_throws_a_crate_as_one_on_a_slab_does() {
    let thrown = |is_a_line: bool, y: f32| {
        let mut scene = TestScene::new();
        _ = if is_a_line { scene.line([Vec2::X * -9.0, Vec2::X * 9.0]) } else { scene.floor() };
        let block: Entity = scene.block(1.0, 0.5, 1.0, 1.0);
        scene.run(5);
        Explosion::new(Vec2::Y * y, 3.0, 10.0).apply(scene.world());
        scene.run(1);
        scene.velocity(block)
    };
    for y in [-0.001, 0.0, 0.001] {
        assert_near!(thrown(true, y), thrown(false, y), 0.1);
    }
    assert!(thrown(true, -0.1).length() < 0.2 * thrown(false, 0.0).length());
}

#[test]
fn what_sinks_in_still_water_falls_asleep() {
    let mut scene = TestScene::with_floor();
    scene.settings().sleeping = true;
    scene.spawn(0.0, 5.0, (Water::default(), BoxCollider::new(40.0, 10.0)));
    for index in 0..30 {
        let block: Entity =
            scene.block(0.7 * (index % 5) as f32 + 0.1 * (index / 5) as f32, 8.0 + 0.8 * (index / 5) as f32, 0.5, 0.5);
        scene.entity(block).insert(Density(5.0));
    }
    scene.run(1200);
    assert_eq!(scene.stats().sleeping, 30);
}

#[test]
fn a_sleeper_wakes_when_its_field_changes_or_goes() {
    for is_removed in [true, false] {
        let mut scene = TestScene::new();
        scene.settings().sleeping = true;
        // So many sleepers that only those with a change are looked at.
        for index in 0..20 {
            scene.spawn(index as f32, 50.0, PriorPosition::default());
        }
        scene.wall(0.0, 1.0, 9.0, 1.0);
        let field: Entity =
            scene.spawn(0.0, 0.0, (DirectionalField::gravity(Vec2::Y * GRAVITY), BoxCollider::new(9.0, 9.0)));
        let block: Entity = scene.block(0.0, 0.0, 1.0, 1.0);
        scene.run(120);
        assert!(scene.is_asleep(block));
        if is_removed {
            scene.entity(field).despawn();
        } else {
            scene.get_mut::<DirectionalField>(field).strength.y = -GRAVITY;
        }
        scene.run(30);
        assert_near!(scene.velocity(block).y, -0.5 * GRAVITY, 0.3);
    }
}

#[test]
fn each_barrel_in_a_chain_of_explosions_goes_off_once() {
    #[derive(Resource, Default)]
    struct Blasts(usize);

    // All within each other's reach, and then a long fuse.
    for (count, radius) in [(30, 100.0), (3000, 1.5)] {
        let mut scene = TestScene::new();
        for index in 0..count {
            scene.pebble(index as f32, (index % 2) as f32 * 0.5, 1.0);
        }
        let go_off =
            move |hit: On<Blasted>, at: Query<&Transform>, mut blasts: ResMut<Blasts>, mut commands: Commands| {
                blasts.0 += 1;
                let center: Vec2 = at.get(hit.entity).expect("it is there").translation.xy();
                commands.entity(hit.entity).insert(Name::new("Spent")).despawn();
                commands.queue(Explosion::new(center, radius, 1.0));
            };
        scene.app.init_resource::<Blasts>().add_observer(go_off);
        Explosion::new(Vec2::NEG_X, radius, 1.0).apply(scene.world());
        assert_eq!(scene.world().resource::<Blasts>().0, count);
    }
}

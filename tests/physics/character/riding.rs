//! Lifts, conveyors and swings.

use super::*;

impl Hero {
    /// A lift of 4 × 0.3 m, whose top is at `path` of the time.
    fn lift(&mut self, path: fn(f32) -> Vec2) -> Entity {
        let lift = self.scene.wall(0.0, -0.15, 4.0, 0.3);
        let units = self.scene.units;
        self.scene.entity(lift).insert(Kinematic);
        let drive = move |stats: Res<VerletStats>, mut lift: Single<&mut Transform, With<Kinematic>>| {
            lift.translation = ((path(stats.steps as f32 * STEP) - Vec2::Y * 0.15) * units).extend(0.0);
        };
        self.scene.app.add_systems(FixedUpdate, drive);
        lift
    }
}

#[test]
fn it_rides_any_lift_with_no_gap_and_no_slip() {
    let paths: [fn(f32) -> Vec2; 3] = [
        |time| Vec2::Y * 2.0 * time.sin(),
        |time| Vec2::new(3.0 * (2.0 * time).sin(), (5.0 * time).cos() - 1.0),
        // It turns round at once, at 6 m/s.
        |time| Vec2::ONE * 6.0 * (1.0 - (time % 2.0 - 1.0).abs()),
    ];
    for_each_hero(|hero| {
        for path in paths {
            let mut hero = hero.twin();
            let lift = hero.lift(path);
            for _ in 0..1800 {
                hero.run_grounded(1);
                assert_near!(hero.feet() - hero.scene.position(lift), Vec2::Y * 0.15, 0.005);
            }
        }
    });
}

#[test]
fn a_jump_from_a_moving_lift_comes_down_on_the_same_spot() {
    for_each_hero(|mut hero| {
        let lift = hero.lift(|time| Vec2::new(3.0, 1.0) * time);
        hero.run(30);
        hero.input().jump();
        hero.run(30);
        assert!(!hero.state().is_grounded());
        hero.run(60);
        assert_near!(hero.feet() - hero.scene.position(lift), Vec2::Y * 0.15, 0.01);
    });
}

#[test]
fn a_conveyor_carries_it_and_it_walks_on_top_of_that() {
    for_each_hero(|mut hero| {
        let floor = hero.scene.floor();
        let units = hero.scene.units;
        hero.scene.entity(floor).insert(SurfaceSpeed(2.0 * units));
        for (direction, speed) in [(0.0, 2.0), (-1.0, -3.0), (1.0, 7.0)] {
            hero.walk(direction, 30);
            let start = hero.feet().x;
            hero.run_grounded(60);
            assert_near!(hero.feet().x - start, speed, 0.005);
        }
    });
}

#[test]
fn squeezed_by_a_lift_it_is_never_in_or_beyond_the_ceiling() {
    let paths: [fn(f32) -> Vec2; 3] =
        [|time| Vec2::Y * 0.3 * time, |time| Vec2::Y * 2.0 * time, |time| Vec2::Y * 15.0 * time];
    for_each_hero(|hero| {
        for (path, kind) in paths.into_iter().flat_map(|path| [0, 1, 2, 3].map(|kind| (path, kind))) {
            let mut hero = hero.twin();
            let lift = hero.lift(path);
            match kind {
                0 => hero.scene.wall(0.0, 2.55, 20.0, 0.1),
                1 => hero.scene.map(Vec2::new(-4.1, 2.5), &["########"]),
                2 => hero.scene.line([Vec2::new(-9.0, 2.5), Vec2::new(9.0, 2.5)]),
                _ => (hero.scene.entity(lift).insert(OneWay::default()).id(), hero.scene.wall(0.0, 3.0, 20.0, 1.0)).1,
            };
            let mut was_crushed = false;
            while hero.scene.position(lift).y < 3.0 {
                hero.run(1);
                was_crushed |= hero.state().is_crushed;
                assert!(hero.feet().y + 1.8 < 2.506, "with ceiling {kind} its feet are at {}", hero.feet());
            }
            assert!(was_crushed || kind == 3);
        }
    });
}

#[test]
fn it_stays_on_its_spot_of_a_platform_that_rocks() {
    for_each_hero(|mut hero| {
        let platform: Entity = hero.scene.wall(0.0, -0.15, 8.0, 0.3);
        hero.scene.entity(platform).insert((Kinematic, RigidBody));
        hero.scene.app.add_systems(
            FixedUpdate,
            |stats: Res<VerletStats>, mut it: Single<&mut Transform, With<Kinematic>>| {
                it.rotation = Quat::from_rotation_z(0.4 * (3.0 * stats.steps as f32 * STEP).sin());
            },
        );
        hero.put(2.0, 0.0);
        hero.run((10.0 * core::f32::consts::TAU / 3.0 / STEP) as u32 + 1);
        assert_near!(hero.feet().x, 2.0, 0.1);
    });
}

/// Only the ground's push on its feet could move the two of them, and the floor has no friction.
#[test]
fn leaning_on_its_own_vehicle_or_on_the_load_does_not_drive_it() {
    for_each_hero(|hero| {
        for is_loose in [false, true] {
            let mut hero: Hero = hero.twin();
            let units: f32 = hero.scene.units;
            let floor: Entity = hero.scene.wall(0.0, -1.0, 400.0, 1.0);
            hero.scene.entity(floor).insert((Friction(0.0), Combine::friction(CombineRule::Min)));
            let cart: Entity = hero.scene.block(0.0, -0.25, 6.0, 0.5);
            let wall =
                (BoxCollider::new(0.2 * units, 2.0 * units), Transform::from_xyz(2.0 * units, 1.25 * units, 0.0));
            hero.scene.entity(cart).with_child(wall);
            if is_loose {
                hero.scene.block(1.15, 0.75, 1.5, 1.5);
            }
            hero.run(30);
            hero.walk(1.0, 60);
            let speed: f32 = hero.scene.velocity(cart).x;
            hero.run_grounded(300);
            assert_near!(hero.scene.velocity(cart).x, if is_loose { speed } else { 0.0 }, 0.1);
        }
    });
}

#[test]
fn a_seesaw_throws_it_as_high_as_a_plain_body() {
    let apex = |mut hero: Hero, is_plain: bool| {
        if is_plain {
            hero.scene.entity(hero.entity).remove::<(Character, Friction, Combine)>();
        }
        hero.scene.wall(0.0, -1.5, 40.0, 1.0);
        let (plank, pivot): (Entity, Entity) = (hero.scene.block(3.0, -0.1, 8.0, 0.2), hero.scene.spawn(3.0, -0.1, ()));
        hero.scene.world().spawn(HingeJoint::new(pivot, plank));
        hero.run(120);
        let weight: Entity = hero.scene.block(6.0, 15.0, 1.0, 1.0);
        hero.scene.entity(weight).insert(Mass(50.0));
        hero.peak(240)
    };
    for_each_hero(|hero| {
        let expected: f32 = apex(hero.twin(), true);
        assert!(expected > 3.0, "{expected}");
        assert_near!(apex(hero, false), expected, 0.15 * expected);
    });
}

/// The seat is 3 m below its hinge, and is let go from a quarter of a radian.
#[test]
fn one_that_stands_on_a_swing_does_not_pump_it() {
    for_each_hero(|hero| {
        for mass in [0.5, 5.0] {
            let mut hero: Hero = hero.twin();
            let hinge = Vec2::new(-3.0 * 0.25f32.sin(), 3.0 * 0.25f32.cos() - 0.25);
            let beam: Entity = hero.scene.spawn(hinge.x, hinge.y, ());
            let seat: Entity = hero.scene.block(0.0, -0.25, 2.0, 0.2);
            hero.scene.get_mut::<Transform>(seat).rotate_z(0.25);
            hero.scene.entity(seat).insert(Mass(mass));
            hero.scene.entity(hero.entity).insert(Mass(1.0));
            hero.scene.link(HingeJoint::new(beam, seat).at(hinge));
            let mut peak_in = |steps: u32| {
                let height = |_: u32| {
                    hero.run(1);
                    hero.scene.position(seat).y
                };
                (0..steps).map(height).fold(f32::MIN, f32::max)
            };
            let [first, _, last]: [f32; 3] = [300, 1500, 300].map(&mut peak_in);
            assert!(last < first + 0.005, "a seat of {mass} kg rose from {first} to {last}");
            assert!(hero.state().is_grounded());
        }
    });
}

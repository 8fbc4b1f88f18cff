//! Time doesn't matter: neither the frame rate, nor a hitch, nor the phase within a step changes what happens.

use fastrand::Rng;

use super::{assert_few, between, seeds, void};
use crate::support::*;

#[derive(Component)]
struct Moved {
    velocity: Vec2,
    /// Whether the game sets its place, or adds to it.
    is_absolute: bool,
    place: Vec2,
}

fn move_by_the_frame(time: Res<Time>, mut bodies: Query<(&mut Moved, &mut Transform)>) {
    for (mut moved, mut transform) in &mut bodies {
        let way: Vec2 = moved.velocity * time.delta_secs();
        moved.place += way;
        transform.translation =
            if moved.is_absolute { moved.place } else { transform.translation.xy() + way }.extend(0.0);
    }
}

#[test]
fn what_is_moved_by_the_frame_throws_nothing_at_any_frame_rate_or_after_a_hitch() {
    let mut faults: Vec<String> = Vec::new();
    for seed in seeds(120) {
        let mut random = Rng::with_seed(seed);
        let (mut scene, rate) = void(&mut random);
        let units = scene.units;
        let speed = between(&mut random, 1.0, 5.0);
        let is_a_lift = random.bool();
        scene.settings().smoothing = random.bool();
        let heading: Vec2 = if is_a_lift { Vec2::Y } else { Vec2::X };
        let moved =
            Moved { velocity: heading * speed * units, is_absolute: is_a_lift && random.bool(), place: Vec2::ZERO };
        let (mover, load): (Entity, Entity) = if is_a_lift {
            (scene.spawn(0.0, 0.0, (Kinematic, BoxCollider::new(4.0 * units, units))), scene.block(0.0, 1.0, 1.0, 1.0))
        } else {
            let shape = BoxCollider::new(units, units);
            let ball: Entity = scene.spawn(0.0, 0.0, (Driven, CircleCollider::new(0.5 * units), Mass(50.0)));
            (ball, scene.spawn(1.0, 0.0, (PriorPosition::default(), LinearDrag(2.0), shape)))
        };
        scene.run(2);
        scene.entity(mover).insert(moved);
        match random.u32(..3) {
            0 => scene.app.add_systems(PreUpdate, move_by_the_frame),
            _ => scene.app.add_systems(Update, move_by_the_frame),
        };

        let frame_rate = between(&mut random, 30.0, 144.0);
        let mut fastest = 0.0f32;
        let mut seconds = 0.0;
        let hitch: (u32, f32) = (random.u32(5..30), between(&mut random, 0.05, 0.25));
        for frame in 0..(3.0 * frame_rate) as u32 {
            let length: f32 = if frame == hitch.0 { hitch.1 } else { between(&mut random, 0.9, 1.1) / frame_rate };
            scene.set_frame_rate(f64::from(1.0 / length));
            scene.run(1);
            fastest = fastest.max(scene.velocity(load).length());
            seconds += length;
        }
        let [mover_gone, load_gone]: [f32; 2] =
            [mover, load].map(|body| scene.position(body).dot(heading) / (speed * seconds));
        // The pusher is held back a little by the crate's drag.
        if fastest > 1.4 * speed
            || (mover_gone - 1.0).abs() > 0.01
            || (load_gone - 1.0 / (speed * seconds) - 1.0).abs() > 0.05
        {
            faults.push(format!(
                "seed {seed} at {rate} and {frame_rate} Hz: {} times as fast, {mover_gone} and {load_gone} as far",
                fastest / speed
            ));
        }
    }
    assert_few(&faults, seeds(120).count(), 0.0, "threw their loads or lost their way");
}

#[test]
fn a_bank_shot_ends_in_the_same_place_at_any_rate_and_phase() {
    let mut faults: Vec<String> = Vec::new();
    for seed in seeds(200) {
        let mut random = Rng::with_seed(seed);
        let (mut scene, rate) = void(&mut random);
        let units: f32 = scene.units;
        let radius: f32 = between(&mut random, 0.02, 0.2);
        let room: Vec2 = Vec2::new(2.0, 1.0);
        scene.line([room, room * Vec2::new(-1.0, 1.0), -room, room * Vec2::new(1.0, -1.0), room]);
        let velocity: Vec2 = Vec2::from_angle(7.0 * random.f32()) * 200f32.powf(random.f32());
        let start = Vec2::new(between(&mut random, -1.5, 1.5), between(&mut random, -0.5, 0.5));
        let parts = (PriorPosition::moving(velocity * units), Restitution(1.0), Friction(0.0));
        let ball: Entity = scene.spawn(start.x, start.y, (parts, CircleCollider::new(radius * units)));
        scene.run(rate);
        // Mirrored at each wall, its way is a straight line.
        let reach: Vec2 = room - radius;
        let expected: Vec2 = reach - ((start + velocity + reach).rem_euclid(4.0 * reach) - 2.0 * reach).abs();
        let error: f32 = scene.position(ball).distance(expected);
        faults.extend(
            (error > 0.01).then(|| format!("seed {seed} at {rate} Hz and {} m/s: {error} m off", velocity.length())),
        );
    }
    assert_few(&faults, seeds(200).count(), 0.0, "bank shots went astray");
}

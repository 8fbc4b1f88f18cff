//! What follows a restored snapshot is what followed it the first time.

use crate::{support::*, trace::assert_same};

fn pile_rope_and_sensor() -> TestScene {
    let mut scene = TestScene::traced();
    let mut all = vec![scene.floor(), scene.spawn(0.0, 1.0, (Sensor, BoxCollider::new(3.0, 2.0)))];
    for index in 0..30 {
        let (x, y) = ((index % 5) as f32 * 1.1 - 2.0 + 0.13 * (index / 5) as f32, 1.0 + (index / 5) as f32 * 5.0);
        all.push(scene.block(x, y, 1.0, 1.0));
        scene.entity(all[all.len() - 1]).insert((CollisionEvents, Restitution(0.4)));
    }
    all.push(scene.block(-20.0, 0.5, 1.0, 1.0));
    // It passes through a sensor of its own within the steps that are compared.
    let visitor = (PriorPosition::moving(Vec2::X * 2.0), CircleCollider::new(0.5), CollisionEvents);
    all.extend([scene.spawn(50.0, 10.0, (Sensor, BoxCollider::new(1.0, 1.0))), scene.spawn(45.0, 10.0, visitor)]);
    all.extend(
        scene.assemble(|commands| Rope::new(Vec2::new(-5.0, 5.0), Vec2::new(-10.0, 5.0)).pinned().spawn(commands)),
    );
    scene.tag(all, 0);
    scene
}

#[test]
fn a_pile_a_rope_and_a_sensor_replay_bit_for_bit() {
    let mut scene = pile_rope_and_sensor();
    let mut untouched = pile_rope_and_sensor();
    untouched.trace(100);
    let expected = untouched.trace(200);
    for seen in ["heard start", "read end", "asleep", "link"] {
        assert!(expected.iter().any(|line| line.starts_with(seen)), "the scene has no {seen}");
    }
    scene.trace(100);
    let snapshot = scene.capture();
    for round in 0..=10 {
        assert_same(&scene.trace(200), &expected, &format!("in round {round}"));
        assert_eq!(scene.capture().checksum(), untouched.capture().checksum());
        scene.restore(&snapshot);
        assert_eq!(scene.capture().checksum(), snapshot.checksum());
    }
}

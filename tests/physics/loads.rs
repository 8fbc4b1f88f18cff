//! Heavy on light, where contacts and joints must hold together.

use crate::{
    mechanisms::{alone_and_in_a_crowd, fastest},
    scenes,
    support::*,
};

#[test]
fn a_light_rope_holds_a_heavy_load_over_the_edge_of_a_table() {
    alone_and_in_a_crowd(|mut scene| {
        let meter: f32 = scene.units;
        scene.wall(-5.0, -5.0, 10.0, 10.0);
        let rope = Rope::new(Vec2::new(-1.8, 0.02) * meter, Vec2::new(2.2, 0.02) * meter).pinned();
        let root: Entity = scene.assemble(|commands| rope.spawn(commands))[0];
        let points: Vec<Entity> = scene.get::<Assembly>(root).points;
        scene.entity(points[20]).insert((Mass(10.0), LinearDrag(1.0)));
        scene.run(25 * 60);
        assert!(fastest(&scene, &points) < 0.01, "{}", fastest(&scene, &points));
        assert_near!(scene.position(points[20]), Vec2::new(0.0, -2.2), 0.2);
    });
}

#[test]
fn a_character_walks_over_a_bridge_of_light_planks() {
    alone_and_in_a_crowd(|mut scene| {
        let meter: f32 = scene.units;
        let mut parts: Vec<Entity> = vec![scene.wall(-5.0, -0.44, 10.0, 1.0)];
        parts.extend((0..20).map(|index| scene.block(0.25 + 0.5 * index as f32, 0.0, 0.5, 0.12)));
        for &plank in parts[1..].iter() {
            scene.entity(plank).insert(Mass(0.06));
        }
        parts.push(scene.wall(30.0, -0.44, 40.0, 1.0));
        let hinge = |at: usize| HingeJoint::new(parts[at], parts[at + 1]).at(Vec2::X * 0.5 * at as f32 * meter);
        let hinges: Vec<Entity> = (0..=20).map(|at| scene.link(hinge(at))).collect();
        let body = (CapsuleCollider::new(0.3 * meter, 1.2 * meter), Mass(70.0), Gravity::default());
        let hero: Entity = scene.spawn(-2.0, 0.96, (Character::for_units_per_meter(meter), body));
        scene.get_mut::<CharacterInput>(hero).walk(0.5);
        for _ in 0..360 {
            scene.run(1);
            let most: f32 = if (1.0..9.0).contains(&scene.position(hero).x) { 0.01 } else { 0.05 };
            for &hinge in hinges.iter() {
                assert!(scene.state_of(hinge).stretch < most * meter);
            }
        }
        assert!(scene.position(hero).x > 11.0 && scene.position(hero).y > 0.9, "{}", scene.position(hero));
    });
}

#[test]
fn a_stack_bears_a_hundred_thousand_times_its_own_mass_and_reads_the_weight() {
    at_both_scales(|mut scene| {
        scene.floor();
        let boxes: Vec<Entity> =
            (0..4).map(|level| scene.block(0.01 * level as f32, 0.5 + level as f32, 1.0, 1.0)).collect();
        for (&body, mass) in boxes.iter().zip([1.0, 1.0, 1.0, 1e5]) {
            scene.entity(body).insert(Mass(mass));
        }
        scene.run(300);
        assert_near!(scene.position(boxes[3]), Vec2::new(0.03, 3.5), 0.005);
        for pair in scene.touching() {
            assert_near!(pair.impulse / (1e5 * GRAVITY * STEP * scene.units), 1.0, 0.01);
        }
    });
}

#[test]
fn a_heavy_load_on_a_light_sledge_slides_as_friction_says() {
    for (pull, expected) in [(4.0, 0.0), (7.0, 2.0)] {
        let mut scene = TestScene::new();
        let floor = scene.floor();
        let sledge = scene.block(0.0, 0.1, 3.0, 0.2);
        let load = scene.block(0.0, 0.45, 2.0, 0.5);
        scene.entity(floor).insert((Friction(0.5), Combine::both(CombineRule::Min)));
        scene.entity(sledge).insert((Mass(1.0), Friction(1.0)));
        scene.entity(load).insert((Mass(1000.0), Friction(1.0), Acceleration(Vec2::X * pull)));
        scene.run(60);
        for body in [sledge, load] {
            assert_near!(scene.velocity(body), Vec2::X * expected, 0.02);
        }
    }
}

#[test]
fn nothing_jumps_when_a_stack_passes_from_one_solver_to_the_other() {
    let mut scene = TestScene::with_floor();
    let boxes: Vec<Entity> = (0..8).map(|level| scene.block(0.0, 0.5 + level as f32, 1.0, 1.0)).collect();
    for &body in boxes.iter() {
        scene.entity(body).insert(Mass(1.0));
    }
    scene.run(120);
    // A speck that is caught under another makes the masses uneven, and adds no load to speak of.
    let specks: [Entity; 2] = [8.05, 8.15].map(|y| scene.block(0.0, y, 0.1, 0.1));
    for speck in specks {
        scene.entity(speck).insert(Mass(0.001));
    }
    for step in 0..240 {
        if step == 90 {
            for speck in specks {
                scene.entity(speck).despawn();
            }
        }
        let before: Vec2 = scene.position(boxes[7]);
        scene.run(1);
        assert_near!(scene.position(boxes[7]), before, 0.002);
        assert!(fastest(&scene, &boxes) < 0.1, "{} in step {step}", fastest(&scene, &boxes));
    }
}

#[test]
fn loaded_scenes_give_the_same_bits_on_any_threads_and_instructions_and_after_a_restore() {
    for name in ["heavy_tops", "truck", "crane", "ragdolls"] {
        let runs =
            [(1, VectorLevel::Baseline, false), (3, VectorLevel::default(), false), (2, VectorLevel::default(), true)];
        let [first, second, third] = runs.map(|(threads, level, rewinds)| {
            let mut scene = TestScene::new();
            scene.settings().max_threads = threads;
            scene.settings().max_vector_level = level;
            let bodies: Vec<Entity> = scene.load(&scenes::named(name).expect("the scene exists"));
            scene.run(40);
            if rewinds {
                let snapshot: VerletSnapshot = scene.capture();
                scene.run(15);
                scene.restore(&snapshot);
            }
            scene.run(30);
            scene.bits(&bodies)
        });
        assert!(first == second && first == third, "{name}");
    }
}

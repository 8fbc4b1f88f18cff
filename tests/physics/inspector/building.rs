//! The palette, the clipboard, and undoing what they do.

use bevy_verlet2d::inspector::{add_to_scene, replace_scene};

use super::*;

pub fn click_at(x: f32, y: f32) -> Stroke {
    [(x, y); 2]
}

impl Panel {
    /// Two banks with their tops at y = 0, and 3 m between them.
    pub(super) fn in_a_workshop(add: impl FnOnce(&mut App)) -> Self {
        let mut panel = Self::at_a_desk(add);
        for x in [-4.5, 4.5] {
            panel.scene().wall(x, -1.0, 6.0, 2.0);
        }
        panel.run(1);
        panel
    }

    /// On the left bank. Returns the chassis and the wheels.
    pub(super) fn build_a_car(&mut self) -> [Entity; 3] {
        let chassis: Option<Entity> = self.draw("Box", &[[(-5.0, 0.3), (-3.0, 0.7)]]);
        let [rear, front] = [-4.7, -3.3].map(|x| self.draw("Circle", &[[(x, 0.3), (x + 0.3, 0.3)]]));
        self.draw("Driven wheel", &[click_at(-4.7, 0.4), click_at(-3.3, 0.4)]);
        self.click("Edit");
        [chassis, rear, front].map(|it| it.expect("it was made"))
    }

    pub(super) fn all_with<C: Component>(&mut self) -> Vec<Entity> {
        let world: &mut World = self.scene().world();
        world.query_filtered::<Entity, With<C>>().iter(world).collect()
    }

    pub(super) fn resume_for(&mut self, frames: u32) {
        self.click("Resume");
        self.run(frames);
        self.click("Pause");
    }
}

#[test]
fn a_car_that_is_built_with_the_pointer_drives_over_a_bridge_that_is() {
    let mut panel = Panel::in_a_workshop(|_| {});
    let [chassis, rear, _] = panel.build_a_car();
    assert_eq!(
        (panel.scene().get(chassis), panel.scene().get(rear)),
        (BoxCollider::new(200.0, 40.0), CircleCollider::new(30.0))
    );
    panel.draw("Bridge", &[[(-1.5, 0.0), (1.5, 0.0)]]);
    // At 1.5 m/s.
    panel.resume_for(360);
    assert_near!(panel.scene().position(chassis), Vec2::new(5.0, 0.5), 0.6);
}

#[test]
fn every_tool_makes_something_sound_that_is_undone_and_redone_as_one_edit() {
    let strokes: [(&str, &[Stroke]); 4] = [
        (
            "Box, Circle, Capsule, Tiles, Cloth, Soft body, Water, Wind, Attractor, Rope, Bridge",
            &[[(-4.0, 2.0), (-3.0, 3.0)]],
        ),
        ("Polygon, Polyline", &[click_at(2.0, 2.0), click_at(3.0, 2.0), click_at(3.0, 3.0), click_at(2.0, 2.0)]),
        (
            "Hinge, Motor, Weld, Slider, Wheel, Driven wheel, Rod, Cord, Spring, Gear, Rack, Pulley",
            &[[(-1.0, 1.0), (1.0, 1.0)]],
        ),
        ("Hinge, Motor, Weld, Slider, Wheel, Drag, Friction", &[click_at(1.0, 1.0)]),
    ];
    let mut panel = Panel::in_a_workshop(|_| {});
    for x in [-1.0, 1.0] {
        panel.scene().float(x, 1.0);
    }
    let counts = |panel: &mut Panel| {
        panel.click("Step");
        panel.run(3);
        let VerletStats { bodies, colliders, links, .. } = panel.scene().stats();
        (bodies, colliders, links, panel.all_with::<TileCollider>().len())
    };
    let before = counts(&mut panel);
    for (tool, strokes) in
        strokes.into_iter().flat_map(|(tools, strokes)| tools.split(", ").map(move |it| (it, strokes)))
    {
        assert!(panel.draw(tool, strokes).is_some(), "{tool}");
        let with_it = counts(&mut panel);
        assert_ne!(with_it, before, "{tool}");
        for (button, expected) in [("Undo", before), ("Redo", with_it), ("Undo", before)] {
            panel.click(button);
            assert_eq!(counts(&mut panel), expected, "{button} of {tool}");
        }
        assert_eq!(
            panel.scene().warnings().into_iter().find(|it| it.contains("left out") || it.contains("does nothing")),
            None,
            "{tool}"
        );
    }
}

#[test]
fn a_stroke_that_makes_no_sense_makes_nothing_and_says_why() {
    let mut panel = Panel::in_a_workshop(|_| {});
    let flat = [(0.0, 1.0), (1.0, 1.0), (2.0, 1.0), (0.0, 1.0)].map(|(x, y)| click_at(x, y));
    let count: usize = panel.all_with::<Transform>().len();
    let cases: [(&str, &[Stroke], &str); 3] = [
        ("Polygon", &flat, "no area"),
        ("Hinge", &[click_at(3.0, -1.0)], "no body there"),
        ("Rod", &[click_at(0.0, 1.0)], "drag from"),
    ];
    for (tool, strokes, reason) in cases {
        panel.clicks(["Build", tool]);
        for &[from, to] in strokes {
            panel.drag(from, to);
        }
        assert!(panel.says("Not changed") && panel.says(reason), "{tool}");
    }
    assert_eq!(panel.all_with::<Transform>().len(), count);
}

#[derive(Component, Clone)]
struct Engine(#[entities] Entity);

#[test]
fn copies_have_the_joints_among_them_and_the_games_components_and_never_lie_on_each_other() {
    let mut panel = Panel::in_a_workshop(|_| {});
    let car @ [chassis, rear, _] = panel.build_a_car();
    panel.scene().entity(chassis).insert(Engine(rear));
    panel.select(car);
    panel.clicks(["Copy", "Duplicate", "Paste", "Paste"]);
    let copy: Vec<Entity> = panel.inspector().selected.clone();
    assert_eq!((panel.all_with::<WheelJoint>().len(), panel.scene().get::<Engine>(copy[0]).0), (8, copy[1]));
    let mut heights: Vec<f32> = panel.all_with::<Engine>().into_iter().map(|it| panel.scene().position(it).y).collect();
    heights.sort_by(f32::total_cmp);
    assert!(heights.len() == 4 && heights.windows(2).all(|pair| pair[1] - pair[0] > 0.7), "{heights:?}");
    let joints = panel.all_with::<WheelJoint>().into_iter().map(|it| panel.scene().get::<WheelJoint>(it));
    assert_eq!(joints.filter(|joint| joint.first == copy[0] && copy[1..].contains(&joint.second)).count(), 2);
}

#[test]
fn what_is_deleted_takes_its_joints_along_and_comes_back_whole_under_its_own_id() {
    #[derive(Component)]
    struct NotEvenClone;
    let mut panel = Panel::in_a_workshop(|_| {});
    let [chassis, ..] = panel.build_a_car();
    panel.scene().entity(chassis).insert((NotEvenClone, children![Sprite::default()]));
    let counts = |it: &mut Panel| {
        [it.all_with::<NotEvenClone>(), it.all_with::<Sprite>(), it.all_with::<WheelJoint>()].map(|it| it.len())
    };
    panel.select([chassis]);
    panel.0.key_press(Key::Delete);
    panel.resume_for(10);
    assert_eq!((counts(&mut panel), panel.scene().stats().bodies), ([0; 3], 2));
    panel.click("Undo");
    panel.resume_for(2);
    assert_eq!((counts(&mut panel), panel.scene().stats().links), ([1, 1, 2], 2));

    // Once nothing can bring it back, it is despawned.
    let ball: Option<Entity> = panel.draw("Circle", &[click_at(0.0, 2.0)]);
    panel.click("Undo");
    panel.draw("Box", &[click_at(0.0, 2.0)]);
    assert!(ball.is_some_and(|ball| !panel.scene().exists(ball)) && panel.scene().exists(chassis));
}

#[test]
fn a_rewind_keeps_what_was_built_as_it_was_built_and_what_was_deleted_stays_so() {
    let mut panel = Panel::in_a_workshop(|_| {});
    let obstacle: Entity = panel.scene().wall(-2.5, 0.5, 0.5, 1.0);
    panel.resume_for(30);
    let [chassis, ..] = panel.build_a_car();
    panel.select([obstacle]);
    panel.click("Delete");
    for _ in 0..2 {
        panel.resume_for(60);
        assert_near!(panel.scene().position(chassis).x, -2.8, 0.3);
        panel.enter("Timeline", "-1.1");
        assert_eq!(panel.scene().position(chassis), Vec2::new(-4.0, 0.5));
    }
}

#[test]
fn a_games_restart_can_be_undone_with_all_that_was_built_and_the_settings() {
    let mut panel = Panel::in_a_workshop(|_| {});
    let car: [Entity; 3] = panel.build_a_car();
    let ball: Entity = add_to_scene(panel.scene().world(), "the ball", |world| {
        world.spawn((RigidBody, CircleCollider::new(5.0))).id()
    });
    let next: Entity = replace_scene(panel.scene().world(), "the restart", |world| {
        world.resource_mut::<VerletSettings>().gravity = Vec2::ZERO;
        world.spawn(RigidBody).id()
    });
    panel.resume_for(2);
    assert_eq!((panel.all_with::<RigidBody>(), panel.all_with::<Camera>().len()), (vec![next], 1));
    for expected in [vec![car[0], car[1], car[2], ball], car.to_vec()] {
        panel.click("Undo");
        let bodies: Vec<Entity> = panel.all_with::<RigidBody>();
        assert!(bodies.len() == expected.len() && expected.iter().all(|it| bodies.contains(it)));
    }
    assert_eq!(panel.scene().settings().gravity, VerletSettings::default().gravity);
}

#[test]
fn a_copy_from_under_a_mirrored_parent_lies_as_its_original_does() {
    let mut panel = Panel::at_a_desk(|_| {});
    let root: Entity = panel.scene().world().spawn(Transform::from_scale(Vec3::new(-2.0, 2.0, 1.0))).id();
    let plank: Entity = panel.scene().spawn(0.5, 0.0, (BoxCollider::new(100.0, 10.0), ChildOf(root)));
    panel.scene().get_mut::<Transform>(plank).rotate_z(0.5);
    panel.select([plank]);
    panel.click("Duplicate");
    panel.run(1);
    let copy: Entity = panel.inspector().selected[0];
    let [original, copy] = [plank, copy].map(|it| panel.scene().get::<GlobalTransform>(it).affine().matrix3);
    assert!(original.abs_diff_eq(copy, 1e-5), "{original} and {copy}");
}

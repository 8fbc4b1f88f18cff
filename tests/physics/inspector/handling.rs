//! The handles on the canvas, and the signs of joints.

use core::f32::consts::FRAC_PI_2;

use super::*;

fn on(bundle: impl Bundle) -> (Panel, Entity) {
    let mut panel = Panel::at_a_desk(|_| {});
    let entity: Entity = panel.scene().spawn(0.0, 0.0, bundle);
    panel.select([entity]);
    panel.run(1);
    (panel, entity)
}

/// The joint holds a bar that runs from the origin to x = 2, and is selected.
fn joined<J: Bundle>(joint: impl FnOnce(Entity, Entity) -> J) -> (Panel, Entity, Entity) {
    let (mut panel, post) = on(());
    let bar: Entity = panel.scene().spawn(1.0, 0.0, (RigidBody, BoxCollider::new(200.0, 60.0)));
    let joint: Entity = panel.scene().link(joint(post, bar));
    panel.select([joint]);
    panel.run(1);
    (panel, joint, bar)
}

#[test]
fn a_box_is_resized_from_its_far_corner_and_turned_and_moved_on_the_grid_and_each_drag_is_one_edit() {
    let (mut panel, block) = on((RigidBody, BoxCollider::new(100.0, 100.0)));
    panel.drag((0.5, 0.5), (1.53, 0.88));
    assert_eq!(
        (panel.scene().get(block), panel.scene().position(block)),
        (BoxCollider::new(200.0, 140.0), Vec2::new(0.5, 0.2))
    );
    panel.drag((0.5, 1.18), (-1.0, 0.22));
    assert_near!(panel.scene().angle(block), FRAC_PI_2, 1e-5);
    panel.drag((0.5, 0.2), (2.52, -0.77));
    assert_near!(panel.scene().position(block), Vec2::new(2.5, -0.8), 1e-5);
    panel.resume_for(5);
    assert_eq!((panel.scene().velocity(block), panel.scene().spin(block)), (Vec2::ZERO, 0.0));
    panel.clicks(["Undo"; 3]);
    assert_eq!((panel.scene().get(block), panel.scene().position(block)), (BoxCollider::new(100.0, 100.0), Vec2::ZERO));

    panel.clicks(["Build", "Snap"]);
    panel.drag((0.5, 0.0), (0.73, 0.0));
    assert_near!(panel.scene().get::<BoxCollider>(block).width, 123.0, 1e-2);
}

#[test]
fn round_shapes_are_resized_in_the_worlds_lengths_at_any_scale() {
    let (mut panel, ball) = on(CircleCollider::new(25.0));
    panel.scene().get_mut::<Transform>(ball).scale = Vec3::splat(2.0);
    panel.drag((0.5, 0.0), (1.0, 0.0));
    assert_eq!(panel.scene().get::<CircleCollider>(ball).radius, 50.0);

    let (mut panel, capsule) = on(CapsuleCollider::new(20.0, 60.0));
    panel.drag((0.0, 0.5), (0.0, 1.0));
    panel.drag((0.2, 0.0), (0.4, 0.0));
    assert_eq!(panel.scene().get::<CapsuleCollider>(capsule), CapsuleCollider::new(40.0, 160.0));
}

#[test]
fn a_corner_is_moved_added_from_a_side_and_removed_by_dropping_it_on_its_neighbour() -> Result {
    let (mut panel, polygon) =
        on(PolygonCollider::new([(-100.0, -100.0), (100.0, -100.0), (100.0, 100.0), (-100.0, 100.0)])?);
    panel.drag((1.0, 1.0), (2.0, 1.0));
    panel.drag((0.0, -1.0), (0.0, -2.0));
    panel.drag((-1.0, 1.0), (-1.0, -1.0));
    let expected: [Vec2; 4] = [(-100.0, -100.0), (0.0, -200.0), (100.0, -100.0), (200.0, 100.0)].map(Vec2::from);
    assert_eq!(panel.scene().get::<PolygonCollider>(polygon).points(), expected);
    Ok(())
}

#[test]
fn dragging_a_hinges_ring_moves_the_pivot_and_not_the_body_selected_or_not_and_paused_or_not() {
    for (is_selected, is_paused) in [(true, true), (false, true), (true, false), (false, false)] {
        let (mut panel, hinge, bar) = joined(|post, bar| HingeJoint::new(post, bar).at(Vec2::X * 20.0));
        panel.select(is_selected.then_some(hinge));
        if !is_paused {
            panel.click("Resume");
        }
        panel.drag((0.2, 0.0), (1.6, 0.2));
        let anchors: [Vec2; 2] = [Vec2::new(160.0, 20.0), Vec2::new(60.0, 20.0)];
        assert_eq!(panel.scene().get::<HingeJoint>(hinge).pivot, Pivot::Local { anchors, rest_angle: 0.0 });
        assert_eq!(panel.scene().position(bar), Vec2::X);
    }
}

#[test]
fn limits_and_axes_are_drawn_where_they_act_and_follow_their_handles() {
    let (mut panel, hinge, _) =
        joined(|post, bar| HingeJoint::new(post, bar).at(Vec2::ZERO).with_limits(0.0, FRAC_PI_2));
    assert!(panel.scene().draws_at(Vec2::splat(0.26 * 0.5_f32.sqrt())) && !panel.scene().draws_at(Vec2::NEG_Y * 0.26));
    panel.drag((0.0, 0.26), (-1.0, 1.0));
    let limits: Limits = panel.scene().get::<HingeJoint>(hinge).limits.unwrap_or_default();
    assert_near!(Vec2::new(limits.min, limits.max), Vec2::Y * 1.5 * FRAC_PI_2, 1e-5);

    let (mut panel, slider, _) = joined(|post, bar| SliderJoint::new(post, bar).with_limits(-100.0, 100.0));
    panel.drag((2.0, 0.0), (2.5, 0.3));
    panel.drag((1.56, 0.0), (1.02, 1.0));
    let joint: SliderJoint = panel.scene().get(slider);
    assert_eq!((joint.limits, joint.axis), (Some(Limits { min: -100.0, max: 150.0 }), Vec2::Y));
}

#[test]
fn a_motors_arrow_points_the_way_that_it_turns() {
    for speed in [-1.0, 1.0] {
        let (mut panel, ..) = joined(|post, bar| HingeJoint::new(post, bar).at(Vec2::ZERO).with_motor(speed, 1.0));
        // Its arc runs 2 rad to each side of straight up, and its head has more lines than its tail.
        let points: Vec<Vec2> = panel.scene().drawn_points();
        let near = |angle: f32| {
            points.iter().filter(|it| it.distance(Vec2::from_angle(FRAC_PI_2 + angle) * 0.15) < 0.005).count()
        };
        assert!(near(2.0 * speed) > near(-2.0 * speed) && near(-2.0 * speed) > 0);
    }
}

#[test]
fn a_rod_whose_anchor_is_dragged_takes_the_length_that_leaves_its_ends_at_rest() {
    let (mut panel, rod, bar) = joined(|post, bar| Link::rod(post, bar, 100.0));
    panel.drag((1.0, 0.0), (1.8, 0.0));
    let link: Link = panel.scene().get(rod);
    assert_eq!((link.anchors[1], link.length), (Vec2::X * 80.0, 180.0));
    panel.resume_for(20);
    assert_near!(panel.scene().position(bar), Vec2::X, 1e-4);
}

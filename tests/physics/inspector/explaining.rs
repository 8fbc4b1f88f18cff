//! The answers to "why", and their fixes.

use super::*;

#[derive(Component)]
struct Engine;

/// It says `cause`, and after `fix` the body falls.
#[track_caller]
fn stuck(bundle: impl Bundle, cause: &str, fix: &str) {
    let (mut panel, body) = Panel::on(bundle);
    panel.run(10);
    panel.click("Why");
    assert!(panel.says(cause), "{cause}");
    panel.click_starting_with(fix);
    panel.run(30);
    assert!(panel.scene().position(body).y < -1.0 && panel.says("It does move, at 5"), "{fix}");
}

#[test]
fn a_body_that_does_not_move_gets_the_cause_and_a_fix_that_works() {
    let falling = (RigidBody, Gravity::default());
    stuck(RigidBody, "no Gravity", "Add Gravity");
    stuck(Gravity::default(), "no PriorPosition", "Add PriorPosition");
    stuck((RigidBody, Gravity::scaled(0.0)), "Gravity is 0", "Reset Gravity");
    stuck((falling, Kinematic), "Kinematic", "Remove Kinematic");
    stuck((falling, LockedAxes::Y), "LockedAxes", "Remove LockedAxes");
    stuck((falling, MaxSpeed(0.0)), "MaxSpeed", "Remove MaxSpeed");
    stuck((falling, Friction(0.1), BoxCollider::new(-3.0, 1.0)), "BoxCollider width is -3", "Reset BoxCollider");
}

#[test]
fn a_sleeper_names_what_it_rests_on_and_can_be_woken() {
    let mut panel = Panel::new();
    panel.scene().settings().sleeping = true;
    let floor = panel.scene().floor();
    let block = panel.scene().block(0.0, 0.5, 1.0, 1.0);
    panel.scene().entity(floor).insert(Name::new("Floor"));
    panel.run(90);
    panel.select([block]);
    panel.click("Why");
    assert!(panel.says("asleep") && panel.says("rests against Floor"));
    panel.click_starting_with("Wake Box");
    panel.run(2);
    assert_eq!(panel.scene().stats().sleeping, 0);
}

#[test]
fn an_unmet_precondition_is_named_and_can_be_met() {
    let (mut panel, body) = Panel::on((RigidBody, Engine));
    panel.scene().app.add_precondition::<Engine, Acceleration>(OnFail::Skip);
    panel.click("Why");
    assert!(panel.says("has Engine, whose precondition is not met: it needs Acceleration"));
    panel.click_starting_with("Add Acceleration");
    assert!(panel.scene().entity(body).contains::<Satisfied<Engine>>());
}

/// A ball is thrown up at a ceiling. The panel says `cause`, and after `fix` the ceiling stops the ball.
#[track_caller]
fn passing(spoil: impl FnOnce(&mut TestScene, [Entity; 2]), cause: &str, fix: &str) {
    let mut panel = Panel::new();
    let ceiling = panel.scene().wall(0.0, 2.0, 4.0, 1.0);
    let ball = panel.scene().spawn(0.0, 0.0, (PriorPosition::moving(Vec2::Y * 300.0), CircleCollider::new(50.0)));
    spoil(panel.scene(), [ceiling, ball]);
    panel.run(90);
    assert!(panel.scene().position(ball).y > 4.0, "{cause}");
    panel.select([ceiling, ball]);
    panel.click("Why");
    assert!(panel.says(cause), "{cause}");
    panel.click_starting_with(fix);
    panel.click("Replay");
    panel.run(90);
    assert!(panel.scene().position(ball).y < 1.8 && !panel.says(cause), "{fix}");
}

#[test]
fn a_pair_that_does_not_collide_gets_the_cause_and_a_fix_that_works() {
    let layers = CollisionLayers::new(Layers::bit(3), Layers::bit(4));
    passing(|scene, [it, _]| _ = scene.entity(it).insert(layers), "none of the layers", "Let the layers of");
    passing(
        |scene, [_, it]| _ = scene.entity(it).insert(CollisionLayers::new(Layers::NONE, Layers::NONE)),
        "none of the layers",
        "Let the layers of",
    );
    passing(|scene, [it, _]| _ = scene.entity(it).insert(Sensor), "is a Sensor", "Remove Sensor");
    passing(|scene, [it, _]| _ = scene.entity(it).insert(OneWay::default()), "one-way", "Remove OneWay");
    passing(|scene, [a, b]| _ = scene.entity(b).insert(IgnoreCollisions::with(a)), "IgnoreCollisions", "Stop ignoring");
    passing(|scene, [a, b]| _ = scene.link(Link::rope(a, b, 1e4)), "ends of a link", "Let Box");
    passing(|scene, [_, it]| _ = scene.entity(it).insert(Kinematic), "Nothing can push either", "Remove Kinematic");
    passing(|scene, [it, _]| _ = scene.entity(it).remove::<BoxCollider>(), "has no collider", "Add BoxCollider");
    passing(|scene, [it, _]| _ = scene.entity(it).insert(Friction(-1.0)), "Friction is -1", "Reset Friction");
}

#[test]
fn the_gap_is_given_in_meters_to_a_tile_map_too() {
    let mut panel = Panel::new();
    let map = panel.scene().map(Vec2::new(-2.0, -1.0), &["####"]);
    let ball = panel.scene().spawn(0.0, 70.5, (RigidBody, CircleCollider::new(50.0)));
    panel.run(1);
    panel.select([map, ball]);
    panel.click("Why");
    assert!(panel.says("The gap between them is 70 m"));
    panel.scene().entity(ball).insert(Gravity::default());
    panel.run(300);
    assert!(panel.says("They do touch, but neither has CollisionEvents"));
}

#[test]
fn a_fix_names_what_it_changes_and_never_sets_the_floor_loose() {
    let mut panel = Panel::new();
    let floor: Entity = panel.scene().floor();
    let sign: Entity = panel.scene().spawn(5.0, 3.0, (Name::new("Sign"), BoxCollider::new(50.0, 50.0), Kinematic));
    panel.scene().block(0.0, 0.5, 1.0, 1.0);
    panel.run(30);
    panel.select([floor]);
    panel.click("Why");
    assert!(panel.says("would fall with it") && !panel.says("Add PriorPosition"));
    panel.select([floor, sign]);
    assert!(!panel.says("Add PriorPosition"));
    panel.click("Remove Kinematic from Sign");
    assert!(!panel.scene().entity(sign).contains::<Kinematic>());
}

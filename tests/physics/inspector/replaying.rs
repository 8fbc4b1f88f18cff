//! Replays with the input of the first run.

use super::*;

#[derive(Component)]
struct Player;

#[derive(Resource, Clone, Default, PartialEq, Debug)]
struct Throttle(f32);

/// The highest that the hero gets, and where it ends, in two seconds. It is steered only if it `is_played`.
fn run_and_jump(panel: &mut Panel, hero: Entity, is_played: bool) -> (f32, Vec2) {
    let mut highest: f32 = 0.0;
    for frame in 0..120 {
        let mut input: Mut<CharacterInput> = panel.scene().get_mut(hero);
        input.walk(f32::from(is_played && frame < 50)).hold_jump(is_played && (20..70).contains(&frame));
        panel.scene().run(1);
        highest = highest.max(panel.scene().position(hero).y - 0.5);
    }
    panel.0.run();
    (highest, panel.scene().position(hero))
}

#[test]
fn a_jump_is_tuned_against_the_same_presses_until_the_user_takes_over() {
    let mut panel = Panel::new();
    panel.scene().app.add_to_replays::<CharacterInput, With<Player>>();
    panel.scene().floor();
    let hero: Entity = panel.scene().spawn(0.0, 0.5, (Player, Character::default(), BoxCollider::new(50.0, 100.0)));
    panel.select([hero]);
    panel.run(1);
    let first: (f32, Vec2) = run_and_jump(&mut panel, hero, true);
    assert!(first.1.x > 2.0);
    panel.click("Replay");
    assert_eq!(run_and_jump(&mut panel, hero, false), first);

    panel.enter("Character jump height", "0.75");
    panel.click("Replay");
    assert_near!(run_and_jump(&mut panel, hero, false).0, 0.75, 0.02);

    panel.clicks(["Replay", "Take over"]);
    assert_near!(run_and_jump(&mut panel, hero, false).1, Vec2::Y * 0.5, 0.01);
}

#[test]
fn a_resource_is_replayed_to_fixed_systems_and_keeps_its_real_value_outside_them() {
    let (mut panel, cart) = Panel::on(PriorPosition::default());
    let drive = |throttle: Res<Throttle>, mut cart: Single<&mut PriorPosition>| cart.set_velocity(Vec2::X * throttle.0);
    panel.scene().app.init_resource::<Throttle>().add_resource_to_replays::<Throttle>().add_systems(FixedUpdate, drive);
    panel.run(1);
    for speed in [200.0, -100.0] {
        panel.scene().app.insert_resource(Throttle(speed));
        panel.run(30);
    }
    panel.scene().app.insert_resource(Throttle(0.0));
    panel.click("Replay");
    panel.run(30);
    assert_near!(panel.scene().position(cart).x, 1.0, 1e-4);
    assert_eq!(panel.scene().world().resource::<Throttle>(), &Throttle(0.0));
    panel.run(60);
    assert_near!(panel.scene().position(cart).x, 0.5, 1e-4);
}

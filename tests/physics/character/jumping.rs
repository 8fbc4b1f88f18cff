//! Jumps, and their presses.

use super::*;

fn standing() -> Hero {
    let mut hero = Hero::new(1.0, false);
    hero.scene.floor();
    hero.run(2);
    hero
}

#[test]
fn a_jump_is_as_high_as_it_is_set_at_any_rate_and_gravity() {
    for_each_hero(|hero| {
        for (hertz, height, gravity) in [30, 64, 144].into_iter().flat_map(|it| [(it, 0.8, 3.0), (it, 3.0, 1.0)]) {
            let mut hero = hero.twin();
            hero.scene.floor();
            hero.scene.set_rate(hertz.into());
            hero.scene.entity(hero.entity).insert(Gravity::scaled(gravity));
            hero.tune(|it, units| it.jump_height = height * units);
            hero.run(5);
            hero.input().hold_jump(true);
            assert_near!(hero.peak(2 * hertz), height, 0.02 * height);
            assert!(hero.state().is_grounded() && hero.state().jumps == 1);
            assert_near!(hero.state().landing_speed / hero.scene.units, (20.0 * gravity * height).sqrt(), 1.0);
        }
    });
}

#[test]
fn letting_go_cuts_the_jump_but_not_a_blow() {
    let mut hero = standing();
    hero.input().hold_jump(true).hold_jump(false);
    assert_near!(hero.peak(90), 0.4, 0.008);

    hero.input().hold_jump(true);
    hero.run(10);
    hero.input().hold_jump(false);
    assert_near!(hero.feet().y + 0.4, hero.peak(120), 0.008);

    hero.strike(0.0, 8.0);
    assert_near!(hero.peak(120), 3.2, 0.03);
}

#[test]
fn a_press_counts_for_the_coyote_time_after_an_edge_and_only_once() {
    for (frames_late, jumps) in [(0, 1), (4, 1), (7, 0)] {
        let mut hero = Hero::new(1.0, false);
        hero.scene.wall(0.0, -0.5, 2.0, 1.0);
        hero.walk(1.0, 3);
        while hero.state().is_grounded() {
            hero.run(1);
        }
        hero.run(frames_late);
        for _ in 0..3 {
            hero.input().jump();
            hero.run(1);
        }
        assert_eq!(hero.state().jumps, jumps, "{frames_late} frames late");
    }
}

#[test]
fn a_press_shortly_before_landing_is_kept() {
    // From 1.25 m it lands after 30 frames.
    for (pressed_at, jumps) in [(19, 0), (25, 1), (29, 1)] {
        let mut hero = standing();
        hero.put(0.0, 1.25);
        hero.run(pressed_at);
        hero.input().hold_jump(true);
        hero.run(200);
        assert_eq!(hero.state().jumps, jumps, "pressed in frame {pressed_at}");
    }
}

#[test]
fn no_press_is_lost_or_doubled_from_either_schedule() {
    #[derive(Resource, Default)]
    struct Button(bool);

    fn obey(button: Res<Button>, mut input: Single<&mut CharacterInput>) {
        input.hold_jump(button.0);
    }
    // A tap is one frame long, but one that a fixed system reads must last for a step.
    for (frame_rate, is_fixed, tap) in [(15, false, 1), (240, false, 1), (15, true, 1), (240, true, 4)] {
        let mut hero = standing();
        hero.scene.set_frame_rate(frame_rate.into());
        let app = hero.scene.app.init_resource::<Button>();
        if is_fixed {
            app.add_systems(FixedUpdate, obey)
        } else {
            app.add_systems(Update, obey)
        };
        for (is_down, frames) in [(true, tap), (false, 2 * frame_rate + 1)].repeat(8) {
            hero.scene.world().resource_mut::<Button>().0 = is_down;
            hero.run(frames);
        }
        assert_eq!(hero.state().jumps, 8, "at {frame_rate} frames a second");
    }
}

#[test]
fn a_pause_keeps_a_press_and_stops_the_timers() {
    let mut hero = standing();
    hero.scene.settings().paused = true;
    hero.input().jump();
    hero.run(60);
    assert_eq!(hero.state().jumps, 0);
    hero.scene.settings().paused = false;
    assert_near!(hero.peak(90), 1.8, 0.02);
}

#[test]
fn it_jumps_up_through_a_one_way_platform_and_drops_back_down() {
    for_each_hero(|mut hero| {
        hero.scene.floor();
        let [plank, _] = [2.45, 0.95]
            .map(|y| hero.scene.wall(0.0, y, 4.0, 0.1))
            .map(|it| hero.scene.entity(it).insert(OneWay::default()).id());
        // That is 8 m/s.
        hero.tune(|it, units| it.jump_height = 3.2 * units);
        hero.run(2);
        hero.input().jump();
        assert_near!(hero.peak(120), 3.2, 0.1);
        assert_near!(hero.feet().y, 2.5, 0.02);
        assert_eq!(hero.state().ground.map(|it| it.entity), Some(plank));
        for height in [1.0, 0.0, 0.0] {
            hero.input().drop_through();
            hero.run(60);
            assert_near!(hero.feet().y, height, 0.005);
        }
    });
}

#[test]
fn it_bounces_on_a_trampoline() {
    let mut hero = Hero::new(1.0, false);
    let floor = hero.scene.floor();
    hero.scene.entity(floor).insert(Restitution(0.9));
    hero.put(0.0, 5.0);
    hero.run(65);
    assert_near!(hero.peak(100), 5.0 * 0.81, 0.05);
}

//! Speed, slopes, steps and walls.

use super::*;

#[test]
fn it_covers_the_same_ground_at_any_frame_rate() {
    for frame_rate in [30, 60, 144] {
        let mut hero = Hero::new(1.0, false);
        hero.scene.floor();
        hero.tune(|it, _| (it.top_speed, it.seconds_to_top_speed) = (4.0, 0.0));
        hero.scene.app.add_systems(Update, |mut input: Single<&mut CharacterInput>| _ = input.walk(1.0));
        hero.scene.set_frame_rate(frame_rate.into());
        hero.run(1);
        let start = hero.feet().x;
        hero.run(5 * frame_rate);
        assert_near!(hero.feet().x - start, 20.0, 0.07);
    }
}

#[test]
fn it_takes_the_stated_times_to_speed_up_and_to_stop() {
    for_each_hero(|mut hero| {
        hero.scene.floor();
        hero.tune(|it, _| (it.seconds_to_top_speed, it.seconds_to_stop, it.air_control) = (0.5, 0.25, 0.4));
        hero.run(2);
        for (direction, frames, speed) in
            [(1.0, 15, 2.5), (1.0, 20, 5.0), (0.0, 6, 3.0), (0.0, 9, 0.0), (-0.5, 30, -2.5), (0.0, 9, 0.0)]
        {
            hero.walk(direction, frames);
            assert_near!(hero.velocity().x, speed, 1e-3);
        }
        hero.put(0.0, 50.0);
        hero.walk(1.0, 30);
        assert_near!(hero.velocity().x, 0.4 * 5.0, 1e-3);
    });
}

#[test]
fn it_lands_and_stands_still_on_slopes_up_to_its_limit() {
    for_each_hero(|hero| {
        for (degrees, stands) in [(10.0_f32, true), (-30.0, true), (45.0, true), (50.0, true), (-55.0, false)] {
            let mut hero = hero.twin();
            let slope = degrees.to_radians().tan();
            hero.hill(&[(-20.0, -20.0 * slope), (20.0, 20.0 * slope)]);
            hero.put(0.0, 3.0);
            hero.run(80);
            assert_eq!(hero.state().is_grounded(), stands, "on {degrees}°");
            if stands {
                assert_near!(hero.feet().x, 0.0, 0.01);
                let start = hero.feet();
                hero.run_grounded(600);
                assert_near!(hero.feet(), start, 0.002);
            }
        }
    });
}

#[test]
fn over_200_tiles_with_slopes_it_is_always_grounded_and_never_slowed() {
    let rows = [r"...../#\............", r"..../###\.../\/\....", r"####################"].map(|row| row.repeat(11));
    for_each_hero(|hero| {
        for (hertz, speed, direction) in [(60.0, 5.0, 1.0), (64.0, 9.0, -1.0), (30.0, 7.3, 1.0), (144.0, 12.0, -1.0)] {
            let mut hero = hero.twin();
            hero.scene.map(Vec2::new(0.0, -1.0), &rows.each_ref().map(String::as_str));
            hero.scene.set_rate(hertz.into());
            hero.tune(|it, units| it.top_speed = speed * units);
            hero.put(if direction > 0.0 { 1.0 } else { 219.0 }, 0.0);
            hero.walk(direction, (0.25 * hertz) as u32);
            for _ in 0..(200.0 / speed * hertz) as u32 {
                let before = hero.feet();
                let was_level = hero.state().ground.is_some_and(|it| it.normal.y > 0.999);
                hero.run_grounded(1);
                let moved = hero.feet() - before;
                let is_flat = was_level && before.y.max(hero.feet().y) < 0.002;
                assert_near!(hero.velocity().x * direction, speed, if is_flat { 0.002 } else { 0.02 } * speed);
                assert_near!(moved.x * direction * hertz, speed, if is_flat { 0.005 } else { 0.1 } * speed);
                let ground = hero.state().ground.expect("it is grounded");
                assert!(
                    (ground.point.y / hero.scene.units - hero.feet().y).abs() < 0.12,
                    "it hovers at {}",
                    hero.feet()
                );
            }
        }
    });
}

#[test]
fn it_follows_a_rolling_line_at_a_run() {
    for_each_hero(|mut hero| {
        hero.scene.line((-5..300_i16).map(|it| 0.2 * f32::from(it)).map(|x| Vec2::new(x, 1.0 - (0.8 * x).cos())));
        hero.put(0.0, 0.05);
        hero.run(20);
        hero.input().walk(1.0);
        hero.run_grounded(600);
        assert_near!(hero.feet().x, 49.75, 0.3);
    });
}

#[test]
fn it_cannot_walk_or_jump_its_way_up_a_slope_that_is_too_steep() {
    for_each_hero(|mut hero| {
        hero.hill(&[(-5.0, 0.0), (2.0, 0.0), (12.0, 17.0)]);
        hero.tune(|it, _| it.seconds_to_top_speed = 0.0);
        hero.run(2);
        hero.input().walk(1.0);
        hero.run_grounded(120);
        assert!(hero.feet().y < 0.01 && hero.state().wall.is_some());
        for _ in 0..5 {
            hero.input().jump();
            assert!(hero.peak(120) < 3.1 && hero.feet().y < 0.01);
        }
    });
}

#[test]
fn it_walks_up_and_down_stairs_at_any_pace_and_stops_at_a_higher_step() {
    for_each_hero(|hero| {
        for pace in [0.1, 1.0] {
            let mut hero = hero.twin();
            hero.scene.floor();
            for it in (1..=4_u8).map(f32::from) {
                hero.scene.wall(3.0 + 0.4 * it, 0.125 * it, 5.0, 0.25 * it);
            }
            hero.scene.wall(5.0, 0.64, 1.0, 1.28);
            hero.run(2);
            hero.input().walk(pace);
            hero.run_grounded((38.0 / pace) as u32);
            assert_near!(hero.feet().x, 38.0 / 60.0 * 5.0, 0.25);
            hero.run_grounded((40.0 / pace) as u32);
            assert_near!(hero.feet(), Vec2::new(4.2, 1.0), 0.01);
            hero.input().walk(-pace);
            hero.run_grounded((60.0 / pace) as u32);
            assert_near!(hero.feet().y, 0.0, 0.005);
        }
    });
}

#[test]
fn it_runs_off_a_cliff_on_a_parabola() {
    for_each_hero(|mut hero| {
        hero.scene.wall(0.0, -5.0, 4.0, 10.0);
        hero.walk(1.0, 15);
        while hero.state().is_grounded() {
            hero.run(1);
        }
        assert!(hero.feet().y > -0.02);
        hero.run(30);
        assert_near!(hero.velocity(), Vec2::new(5.0, -5.0), 0.3);
    });
}

#[test]
fn it_reports_its_ground_wall_and_ceiling_and_finds_no_ledge_in_a_wall_of_tiles() {
    for_each_hero(|mut hero| {
        let map = hero.scene.map(Vec2::new(-2.0, -1.0), &["####", "...#", "...#", "...#", "####"]);
        hero.walk(1.0, 30);
        let CharacterState { ground: Some(ground), wall: Some(wall), ceiling: None, .. } = hero.state() else {
            panic!("{:?}", hero.state());
        };
        assert_eq!((ground.entity, ground.cell.map(|it| it.y), wall.cell.map(|it| it.x)), (map, Some(0), Some(3)));
        assert_near!(ground.normal, Vec2::Y, 1e-4);
        assert_near!(wall.normal, Vec2::NEG_X, 1e-4);
        hero.input().jump();
        let mut has_bumped = false;
        for _ in 0..120 {
            hero.run(1);
            has_bumped |= hero.state().ceiling.is_some_and(|it| it.normal.y < -0.99);
            assert!(!hero.state().is_grounded() || hero.feet().y < 0.01);
        }
        assert!(has_bumped && hero.state().is_grounded());
    });
}

#[test]
fn far_from_the_origin_it_rests_against_a_wall_and_a_box_coasts() {
    for x in [0.0, 1e3, 1e4] {
        let mut hero = Hero::new(1.0, false);
        hero.scene.wall(x, -0.5, 20.0, 1.0);
        hero.scene.wall(x + 2.0, 2.0, 1.0, 4.0);
        let puck = hero.scene.block(x - 5.0, 0.5, 1.0, 1.0);
        hero.scene.entity(puck).insert((Friction(0.0), PriorPosition::moving(Vec2::X * 0.05)));
        hero.put(x, 0.0);
        hero.walk(1.0, 40);
        let blocked = hero.feet();
        assert_near!(blocked.x - x, 1.2, 0.01);
        for _ in 40..600 {
            hero.run_grounded(1);
            assert!(hero.feet().distance(blocked) < 0.002, "at {x} it is at {}", hero.feet());
        }
        assert_near!(hero.scene.position(puck).x - (x - 5.0), 0.5, 0.01);
    }
}

#[test]
fn it_can_jump_out_from_between_two_steep_slopes() {
    for_each_hero(|mut hero| {
        hero.hill(&[(-3.0, 6.0), (0.0, -2.0), (3.0, 6.0)]);
        hero.run(90);
        let stuck = hero.feet().y;
        hero.input().jump();
        assert_near!(hero.peak(60) - stuck, 1.8, 0.04);
    });
}

#[test]
fn a_step_is_drawn_as_part_of_the_move_under_a_scaled_parent() {
    let mut hero = Hero::new(1.0, false);
    let parent = hero.scene.spawn(0.0, 0.0, ());
    hero.scene.get_mut::<Transform>(parent).scale = Vec3::splat(0.5);
    hero.scene.entity(hero.entity).insert(ChildOf(parent));
    hero.hill(&[(-5.0, 0.0), (1.0, 0.0), (1.0, 0.2), (2.0, 0.2), (2.0, 0.0), (9.0, 0.0)]);
    hero.scene.set_frame_rate(240.0);
    hero.walk(1.0, 30);
    let mut highest: f32 = 0.0;
    for _ in 0..150 {
        let before = hero.scene.drawn_position(hero.entity);
        hero.run(1);
        let moved = hero.scene.drawn_position(hero.entity) - before;
        assert!((0.02..0.03).contains(&moved.x) && moved.y.abs() < 0.051, "it is drawn jumping by {moved}");
        highest = highest.max(before.y);
    }
    assert_near!(highest, 0.45 + 0.2, 0.005);
}

#[test]
fn it_stands_still_where_a_slope_meets_a_wall() {
    for_each_hero(|hero| {
        for degrees in [10.0f32, 20.0, 28.0, 30.0, 40.0] {
            let mut hero = hero.twin();
            hero.hill(&[(-5.0, 0.0), (1.0, 0.0), (9.0, 8.0 * degrees.to_radians().tan())]);
            hero.scene.wall(4.5, 0.0, 1.0, 30.0);
            hero.walk(1.0, 120);
            println!("at {degrees}°");
            let feet: Vec2 = hero.feet();
            for _ in 0..120 {
                hero.run_grounded(1);
                assert_near!(hero.feet(), feet, 0.005);
            }
            assert_near!(feet.x, 3.7, 0.01);
        }
    });
}

//! What is drawn in the world: predictions, ghosts and overlays.

use bevy_verlet2d::inspector::Inspector;

use super::desk::*;
use crate::support::*;

#[test]
fn a_paused_body_shows_where_it_will_go_as_values_change() {
    let mut scene = inspected();
    let ball = scene.spawn(0.0, 0.0, (PriorPosition::moving(Vec2::X * 100.0), Gravity::default()));
    scene.settings().paused = true;
    scene.world().resource_mut::<Inspector>().selected = vec![ball];
    for gravity in [1.0, -0.5] {
        scene.settings().gravity = Vec2::Y * 100.0 * gravity;
        scene.run(2);
        assert!(scene.draws_at(Vec2::new(0.2, 0.02 * gravity)) && !scene.draws_at(Vec2::new(0.2, -0.02 * gravity)));
    }
    assert_eq!((scene.position(ball), scene.stats().steps), (Vec2::ZERO, 2));
}

#[test]
fn a_selected_character_shows_its_jump_as_it_is_tuned() {
    let mut scene = inspected();
    let hero = scene.spawn(0.0, 0.0, (Character::default(), Gravity::custom(Vec2::NEG_Y * 1000.0)));
    scene.settings().paused = true;
    scene.world().resource_mut::<Inspector>().selected = vec![hero];
    // At 5 m/s, for the time that it takes to fall from that height.
    for (height, peak) in [(1.25, 2.5), (0.8, 2.0)] {
        scene.get_mut::<Character>(hero).jump_height = 100.0 * height;
        scene.run(2);
        assert!(scene.draws_at(Vec2::new(peak, height)) && scene.draws_at(Vec2::NEG_X * 2.0 * peak));
    }
}

#[test]
fn after_a_rewind_the_earlier_path_is_drawn_as_a_ghost() {
    let mut scene = inspected();
    let ball = scene.spawn(0.0, 0.0, PriorPosition::moving(Vec2::X * 100.0));
    scene.run(60);
    // The middle of the timeline.
    scene.click(Vec2::new(440.0, 673.0));
    assert_near!(scene.position(ball).x, 0.5, 0.1);
    scene.set_velocity(ball, 0.0, 1.0);
    scene.tap(KeyCode::F2, "");
    scene.run(20);
    assert!(scene.position(ball).y > 0.3 && scene.draws_at(Vec2::X * 0.95));
}

#[test]
fn each_overlay_works_with_no_panel_and_draws_only_what_is_in_view() {
    let switches: [fn(&mut Overlays) -> &mut bool; 7] = [
        |it| &mut it.shapes,
        |it| &mut it.links,
        |it| &mut it.sleep,
        |it| &mut it.velocities,
        |it| &mut it.contacts,
        |it| &mut it.forces,
        |it| &mut it.bounds,
    ];
    let mut scene = game(|app| _ = app.add_plugins(VerletOverlayPlugin::default()));
    for x in [0.0, 100.0] {
        let floor = scene.wall(x, -0.5, 4.0, 1.0);
        let _ = scene.block(x, 0.5, 1.0, 1.0);
        let bob = scene.point(x + 2.0, -3.0, 1.0);
        scene.entity(bob).insert(NoSleep);
        scene.link(Link::rope(floor, bob, 330.0));
    }
    scene.run(70);
    for (index, switch) in switches.into_iter().enumerate() {
        let mut overlays = scene.world().resource_mut::<Overlays>();
        for other in switches {
            *other(&mut overlays) = false;
        }
        *switch(&mut overlays) = true;
        scene.run(2);
        let points = scene.drawn_points();
        assert!(!points.is_empty() && points.iter().all(|point| point.x < 10.0), "overlay {index}");
    }
}

#[test]
fn the_hide_key_wipes_the_overlays_and_brings_them_back() {
    let mut scene = inspected();
    scene.float(0.0, 0.0);
    let corner = Vec2::splat(0.25);
    for is_drawn in [true, false, true] {
        assert_eq!(scene.draws_at(corner), is_drawn);
        scene.tap(KeyCode::F1, "");
    }
}

#[test]
fn the_selection_is_drawn_even_if_the_games_own_overlays_are_hidden() {
    let mut scene = game(|app| _ = app.add_plugins((VerletInspectorPlugin::default(), VerletOverlayPlugin::default())));
    let selected = scene.float(0.0, 0.0);
    let _ = scene.float(1.0, 0.0);
    scene.world().resource_mut::<Inspector>().selected = vec![selected];
    scene.world().resource_mut::<Overlays>().visible = false;
    scene.run(1);
    assert!(scene.draws_at(Vec2::splat(0.25)) && !scene.draws_at(Vec2::new(1.25, 0.25)));
    scene.tap(KeyCode::F1, "");
    assert_eq!(scene.drawn_points(), []);
}

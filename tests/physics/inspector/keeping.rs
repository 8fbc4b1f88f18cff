//! Saving and loading from the panel.

use std::{fs, path::Path};

use super::*;

fn game(file: &Path) -> (Panel, Entity) {
    let (mut panel, ball) = Panel::on((Name::new("Ball"), RigidBody, Gravity::default(), Friction(0.1), Mass(2.0)));
    panel.inspector().preset_path = file.display().to_string();
    (panel, ball)
}

#[test]
fn what_was_tuned_is_saved_and_comes_back_after_a_restart() -> Result {
    let file = scratch_folder("restart")?.join("new/tuning.verlet.ron");
    let (mut panel, _) = game(&file);
    panel.enter("Friction", "0.9");
    for button in ["Remove Gravity", "World"] {
        panel.click(button);
    }
    panel.enter("VerletSettings substep hz", "480");
    for button in ["Keep", "Save preset"] {
        panel.click(button);
    }
    assert!(panel.says("Saved") && !fs::read_to_string(&file)?.contains("Mass"));

    // A later save keeps what this run did not touch.
    let (mut panel, _) = game(&file);
    panel.enter("Mass", "5");
    for button in ["Keep", "Save preset"] {
        panel.click(button);
    }

    let (mut panel, ball) = game(&file);
    let state = |panel: &mut Panel| {
        let scene = panel.scene();
        (scene.get(ball), scene.get(ball), scene.entity(ball).contains::<Gravity>(), scene.settings().substep_hz)
    };
    for button in ["Keep", "Load preset"] {
        panel.click(button);
    }
    assert_eq!(state(&mut panel), (Friction(0.9), Mass(5.0), false, 480.0));
    panel.click("Undo");
    assert_eq!(state(&mut panel), (Friction(0.1), Mass(2.0), true, 240.0));
    Ok(())
}

#[test]
fn a_body_that_was_made_a_point_is_one_after_a_restart_and_partial_files_add_up() -> Result {
    let file = scratch_folder("partial")?.join("tuning.verlet.ron");
    fs::write(&file, r#"(entities: {"Ball": (BoxCollider: (width: 40))})"#)?;
    let (mut panel, _) = game(&file);
    panel.click("Remove RigidBody");
    for component in ["PriorPosition", "BoxCollider"] {
        panel.add(component);
    }
    panel.enter("BoxCollider height", "3");
    for button in ["Keep", "Load preset", "Save preset"] {
        panel.click(button);
    }

    let (mut panel, ball) = game(&file);
    for button in ["Keep", "Load preset"] {
        panel.click(button);
    }
    let ball = panel.scene().entity(ball);
    assert_eq!(ball.get(), Some(&BoxCollider::new(40.0, 300.0)));
    assert!(ball.contains::<PriorPosition>() && !ball.contains::<PriorRotation>());
    Ok(())
}

#[test]
fn the_games_own_preset_outlasts_a_replay_from_before_it_loaded() -> Result {
    let folder = scratch_folder("replayed")?;
    fs::write(folder.join("game.verlet.ron"), r#"(entities: {"Ball": (Friction: 0.25)})"#)?;
    let (mut panel, ball) = game(&folder);
    panel.run(5);
    let assets = AssetPlugin { file_path: folder.display().to_string(), ..default() };
    assets.build(&mut panel.scene().app);
    VerletPresetPlugin::new("game.verlet.ron").finish(&mut panel.scene().app);
    for _ in 0..500 {
        panel.scene().run(1);
        if panel.scene().get::<Friction>(ball).0 == 0.25 {
            break;
        }
        std::thread::sleep(std::time::Duration::from_millis(100));
    }
    panel.run(2);
    panel.click("Replay");
    assert_eq!((panel.scene().stats().steps, panel.scene().get(ball)), (1, Friction(0.25)));
    Ok(())
}

#[test]
fn a_file_that_cannot_be_read_is_neither_loaded_nor_replaced() -> Result {
    let file = scratch_folder("unreadable")?.join("tuning.verlet.ron");
    let text = "(\nentities: {\"Ball\": (Mass: 3,\nFriction: -1)})";
    fs::write(&file, text)?;
    let (mut panel, ball) = game(&file);
    panel.click("Keep");
    for button in ["Load preset", "Save preset"] {
        panel.click(button);
        assert!(panel.says("line 3: Friction is -1; it must be 0 or above"));
    }
    assert_eq!((panel.scene().get(ball), fs::read_to_string(&file)?), (Mass(2.0), text.to_owned()));
    Ok(())
}

#[test]
fn an_entity_is_copied_as_a_bundle_that_compiles() -> Result {
    let bundle = include!("../../fixtures/copied_bundle.rs");
    let (mut panel, _) = Panel::on(bundle);
    panel.0.get_by_label("Copy as Rust").click();
    let mut copied = Vec::new();
    for _ in 0..4 {
        panel.0.step();
        copied.extend(panel.0.output().platform_output.commands.clone());
    }
    let expected = include_str!("../../fixtures/copied_bundle.rs").trim_end().to_owned();
    assert_eq!(copied, [bevy_verlet2d::inspector::bevy_egui::egui::OutputCommand::CopyText(expected)]);
    Ok(())
}

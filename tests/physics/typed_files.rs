//! Scenes and presets with the slips of a person who types them.

use std::{
    fs,
    time::{Duration, Instant},
};

use bevy::world_serialization::{DynamicWorldRoot, WorldSerializationPlugin};

use crate::support::*;

/// Entities 1 and 2 are bodies, and 3 has `component`.
fn scene_with(component: &str) -> String {
    let body = |id: u8| format!(r#"{id}: (components: {{ "bevy_verlet2d::RigidBody": () }})"#);
    format!("(resources: {{}}, entities: {{ {}, {}, 3: (components: {{ {component} }}) }})", body(1), body(2))
}

#[test]
fn a_link_with_an_end_that_the_file_lacks_gets_one_message_and_ties_nothing() -> Result {
    let cases: [(&str, &[&str]); 6] = [
        (r#""bevy_verlet2d::Link": (first: 1, second: 2)"#, &[]),
        (r#""bevy_verlet2d::Link": (second: 2)"#, &["its Link lacks `first`"]),
        (r#""bevy_verlet2d::Link": (first: 2, second: 9)"#, &["has 9 in `second`, which is no entity"]),
        (r#""bevy_verlet2d::HingeJoint": ()"#, &["lacks `first`, and lacks `second`"]),
        (r#""bevy_verlet2d::DragJoint": (max_force: 1)"#, &["its DragJoint lacks `body`"]),
        (r#""bevy_verlet2d::Pressure": (points: [1, 2, 7], area: 1)"#, &["has 7 in `points`"]),
    ];
    for (component, causes) in cases {
        let mut scene = TestScene::new();
        let entities = scene.open_file(&scene_with(component))?;
        scene.run(5);
        let warnings: Vec<String> = scene.warnings();
        assert!(warnings.len() == causes.len() && causes.iter().all(|it| warnings[0].contains(it)), "{warnings:?}");
        assert_eq!(scene.stats().links, usize::from(causes.is_empty()));
        assert!(scene.exists(entities[&Entity::from_bits(3)]));
    }
    Ok(())
}

#[test]
fn a_scene_that_would_be_misread_is_refused_with_the_cause() {
    let cases: [(&str, &str); 5] = [
        (r#""bevy_verlet2d::Link": (first: 1, second: 2, length: 0,3)"#, "in Link, a number has a comma"),
        (r#""bevy_verlet2d::Friction": (0,3)"#, "decimal comma"),
        (r#""bevy_verlet2d::Link": (First: 1)"#, "First"),
        (r#""bevy_verlet2d::link": ()"#, "bevy_verlet2d::link"),
        (r#""bevy_verlet2d::Link": (first: 1, second: 2, kind: spring(()))"#, "spring"),
    ];
    for (component, cause) in cases {
        let error: String = TestScene::new().open_file(&scene_with(component)).expect_err(component).to_string();
        assert!(error.contains(cause) && !error.contains("raw identifier"), "{error}");
    }
}

#[test]
fn a_presets_decimal_comma_or_letter_case_is_named() {
    let cases: [(&str, &str); 6] = [
        (r#"(entities: {"A": (Friction: 0,3)})"#, "line 1: 0,3 has a decimal comma; write 0.3"),
        ("(entities: {\"A\": (\nMass: 0,5,\n)})", "line 2: 0,5 has a decimal comma"),
        (r#"(entities: {"A": (BoxCollider: (width: 12,5, height: 1))})"#, "write 12.5"),
        ("(settings: (gravity: (0, -9,8)))", "write -9.8"),
        (r#"(entities: {"A": (friction: 0.3)})"#, "write Friction"),
        (r#"(entities: {"A": (remove: [GRAVITY])})"#, "write Gravity"),
    ];
    let scene = TestScene::new();
    for (text, cause) in cases {
        let error: String = scene.read_preset(text).expect_err(text).to_string();
        assert!(error.contains(cause), "{error}");
    }
    assert!(scene.read_preset("(settings: (gravity: (0,3)))").is_ok());
}

#[test]
fn a_presets_name_in_another_case_than_its_entitys_gets_one_message() -> Result {
    let mut scene = TestScene::new();
    let [crates @ .., _, _] = ["Crate", "Crate", "Ball", "ball"].map(|name| scene.spawn(0.0, 0.0, Name::new(name)));
    scene.read_preset(r#"(entities: {"crate": (Friction: 0.3), "ball": (Friction: 0.3)})"#)?.apply(scene.world())?;
    let warnings: Vec<String> = scene.warnings();
    assert!(matches!(&warnings[..], [it] if it.contains(r#""crate", but the entity is "Crate""#)), "{warnings:?}");
    assert!(crates.iter().all(|&it| !scene.entity(it).contains::<Friction>()));
    Ok(())
}

#[test]
fn messages_about_assets_name_their_files() -> Result {
    let folder = scratch_folder("typed")?;
    fs::write(folder.join("swing.scn.ron"), scene_with(r#""bevy_verlet2d::Link": (second: 2)"#))?;
    fs::write(folder.join("game.verlet.ron"), r#"(entities: {"ball": (Friction: 0.5), "Here": (Friction: 0.5)})"#)?;
    let mut scene = TestScene::new();
    let file_path: String = folder.display().to_string();
    let assets = AssetPlugin { file_path, watch_for_changes_override: Some(false), ..default() };
    scene.app.add_plugins((assets, WorldSerializationPlugin, VerletPresetPlugin::new("game.verlet.ron")));
    scene.app.register_type::<DynamicWorldRoot>().finish();
    let root = DynamicWorldRoot(scene.world().resource::<AssetServer>().load("swing.scn.ron"));
    let here = scene.spawn(0.0, 0.0, (Name::new("Here"), root));
    let start = Instant::now();
    while scene.stats().bodies < 2 || !scene.entity(here).contains::<Friction>() {
        assert!(start.elapsed() < Duration::from_secs(60), "the files were not read");
        std::thread::sleep(Duration::from_millis(5));
        scene.run(1);
    }
    for _ in 0..3 {
        scene.spawn(0.0, 0.0, Name::new("Ball"));
    }
    let warnings: Vec<String> = scene.warnings();
    let [link, name] = &warnings[..] else { panic!("{warnings:?}") };
    assert!(link.contains("from swing.scn.ron") && name.starts_with("game.verlet.ron"), "{warnings:?}");
    Ok(())
}

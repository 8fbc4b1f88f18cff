//! Scenes, prefabs and drafts.

use std::{fs, path::Path};

use super::{building::click_at, *};

pub fn keeping_in(folder: &Path) -> impl FnOnce(&mut App) {
    move |app: &mut App| {
        let mut inspector: Mut<Inspector> = app.world_mut().resource_mut();
        let path = |name: &str| folder.join(name).display().to_string();
        inspector.scene_path = path("scene.scn.ron");
        inspector.prefab_path = path("prefab.scn.ron");
        inspector.preset_path = path("tuning.verlet.ron");
        inspector.drafts_folder = Some(path("drafts"));
    }
}

/// A game with no inspector, which has spawned `file` under a root at `place`.
pub(super) fn game_with(folder: &Path, file: &str, place: Transform) -> TestScene {
    let mut scene = TestScene::at_scale(100.0);
    let assets =
        AssetPlugin { file_path: folder.display().to_string(), watch_for_changes_override: Some(false), ..default() };
    scene.app.add_plugins((assets, bevy::world_serialization::WorldSerializationPlugin));
    let file: Handle<DynamicWorld> = scene.world().resource::<AssetServer>().load(file.to_owned());
    let root: Entity = scene.world().spawn((DynamicWorldRoot(file), place)).id();
    for _ in 0..500 {
        scene.run(1);
        if scene.entity(root).contains::<Children>() {
            return scene;
        }
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
    panic!("it never loaded")
}

fn chassis_in(scene: &mut TestScene) -> Entity {
    scene.world().query::<&WheelJoint>().iter(scene.app.world()).next().expect("there is a car").first
}

#[test]
fn a_saved_car_drives_the_same_after_a_restart_and_in_a_game_with_no_inspector() -> Result {
    let folder = scratch_folder("car")?;
    let mut panel = Panel::in_a_workshop(keeping_in(&folder));
    let [chassis, ..] = panel.build_a_car();
    panel.draw("Bridge", &[[(-1.5, 0.0), (1.5, 0.0)]]);
    panel.clicks(["Keep", "Save preset"]);
    assert!(panel.says("Only the tuning") && panel.says("unsaved") && !panel.says("Saved"));
    panel.click("Save scene");
    assert!(panel.says("Saved 20 entities") && !panel.says("unsaved"));
    panel.resume_for(300);
    let end: Vec2 = panel.scene().position(chassis);

    let mut panel = Panel::in_a_workshop(keeping_in(&folder));
    assert!(!panel.says("Unsaved work"));
    panel.clicks(["Keep", "Load scene"]);
    panel.resume_for(300);
    let chassis: Entity = chassis_in(panel.scene());
    assert_eq!(panel.scene().position(chassis), end);

    let mut scene: TestScene = game_with(&folder, "scene.scn.ron", default());
    scene.run(300);
    let chassis: Entity = chassis_in(&mut scene);
    assert_near!(scene.position(chassis), end, 0.05);
    assert_eq!(scene.warnings(), [""; 0]);
    Ok(())
}

#[test]
fn a_file_with_nothing_to_see_names_no_type_of_the_renderers() -> Result {
    let folder = scratch_folder("server")?;
    let (mut panel, body) = Panel::on(RigidBody);
    keeping_in(&folder)(&mut panel.scene().app);
    panel.scene().entity(body).insert((Visibility::Inherited, bevy::camera::visibility::NoFrustumCulling));
    panel.clicks(["Keep", "Save scene"]);
    let text: String = fs::read_to_string(folder.join("scene.scn.ron"))?;
    assert!(text.contains("RigidBody") && !text.contains("bevy_camera"), "{text}");
    Ok(())
}

#[test]
fn a_prefab_is_spawned_where_its_root_is_with_its_pulleys_sheaves() -> Result {
    let folder = scratch_folder("prefab")?;
    let mut panel = Panel::in_a_workshop(keeping_in(&folder));
    let weights = [2.0, 4.0].map(|x| panel.draw("Box", &[click_at(x, 2.0)]));
    panel.draw("Pulley", &[[(2.0, 2.0), (4.0, 2.0)]]);
    panel.select(weights.into_iter().flatten());
    panel.clicks(["Keep", "Save selection", "Insert"]);
    assert_eq!((panel.all_with::<RigidBody>().len(), panel.all_with::<PulleyJoint>().len()), (4, 2));

    let mut scene: TestScene = game_with(&folder, "prefab.scn.ron", Transform::from_xyz(1000.0, 500.0, 0.0));
    scene.run(60);
    let pulley: PulleyJoint = *scene.world().query::<&PulleyJoint>().single(scene.app.world())?;
    assert_eq!(pulley.sheaves, [Vec2::new(900.0, 700.0), Vec2::new(1100.0, 700.0)]);
    assert_near!(scene.drawn_position(pulley.first), Vec2::new(9.0, 5.0), 0.01);
    Ok(())
}

#[test]
fn loading_changes_the_games_own_entities_in_place_so_that_they_keep_what_no_file_holds() -> Result {
    #[derive(Component)]
    struct Coin;
    let folder = scratch_folder("in place")?;
    let game = || {
        let mut panel = Panel::in_a_workshop(keeping_in(&folder));
        let image: Handle<Image> = panel.scene().world().resource_mut::<Assets<Image>>().add(Image::default());
        let coins = [1.0, 2.0, 3.0].map(|y| {
            panel.scene().spawn(
                0.0,
                y,
                (Coin, CircleCollider::new(9.0), Sprite::from(image.clone()), children![Sprite::default()]),
            )
        });
        (panel, coins)
    };
    let (mut panel, coins) = game();
    panel.select([coins[0]]);
    panel.enter("CircleCollider radius", "0.5");
    panel.select([coins[1]]);
    panel.clicks(["Delete", "Keep", "Save scene"]);
    assert!(panel.says("Left out, since a file can't hold assets that were made in code: Sprite"));

    let (mut panel, coins) = game();
    panel.clicks(["Keep", "Load scene"]);
    assert_eq!((panel.all_with::<Coin>().len(), panel.all_with::<Sprite>().len()), (2, 4));
    assert_eq!(panel.scene().get::<CircleCollider>(coins[0]).radius, 50.0);
    panel.click("Undo");
    assert_eq!((panel.all_with::<Coin>().len(), panel.scene().get::<CircleCollider>(coins[0]).radius), (3, 9.0));
    Ok(())
}

#[test]
fn a_file_that_cannot_be_read_changes_nothing_and_is_never_replaced() -> Result {
    let folder = scratch_folder("unreadable scenes")?;
    let file = folder.join("scene.scn.ron");
    let mut panel = Panel::in_a_workshop(keeping_in(&folder));
    panel.build_a_car();
    panel.click("Keep");
    let before: Vec<Entity> = panel.all_with::<Transform>();
    let with =
        |components: &str| format!("(resources: {{}},\nentities: {{2: (components: {{{components}}})}})").into_bytes();
    let cases: [(Vec<u8>, &str); 9] = [
        (b"Dear diary".into(), "line 1"),
        (vec![0xff, 0xfe, b'(', 0], "UTF-8"),
        (with(r#""bevy_verlet2d::CircleCollider": (radius: 0,5)"#), "line 2: in CircleCollider, a number has a comma"),
        (with(r#""bevy_verlet2d::circlecollider": (radius: 5)"#), "circlecollider"),
        (with(r#""bevy_verlet2d::Link": (first: 2, second: 9)"#), "names 9, which is no entity in the file"),
        (with(r#""bevy_verlet2d::Link": (first: 2)"#), "lacks an end"),
        (with(r#""bevy_ecs::hierarchy::ChildOf": (2)"#), "go round in a circle"),
        (with(r#""bevy_verlet2d::Limits": (min: 0, max: 1)"#), "no component"),
        (b"(resources: {}, entities: {2: (components: {}), 2: (components: {})})".into(), "two entities"),
    ];
    for (bytes, cause) in cases {
        fs::write(&file, &bytes)?;
        for (button, verdict) in [("Load scene", "Not loaded"), ("Save scene", "Not saved")] {
            panel.click(button);
            assert!(panel.says(verdict) && panel.says(cause) && !panel.says("Replace it"), "{cause}");
        }
        assert_eq!((fs::read(&file)?, &panel.all_with::<Transform>()), (bytes, &before));
    }
    fs::write(
        &file,
        r#"(resources: {"bevy_verlet2d::VerletSettings": (substep_hz: -1)}, entities: {2: (components: {"bevy_verlet2d::RigidBody": ()})})"#,
    )?;
    panel.click("Load scene");
    assert!(panel.says("Not loaded") && panel.says("substep_hz"));
    assert_eq!(panel.all_with::<Transform>(), before);
    Ok(())
}

#[test]
fn other_work_in_a_file_is_replaced_only_when_the_user_says_so() -> Result {
    let folder = scratch_folder("consent")?;
    let has_a_car = || fs::read_to_string(folder.join("scene.scn.ron")).is_ok_and(|text| text.contains("WheelJoint"));
    let mut panel = Panel::in_a_workshop(keeping_in(&folder));
    panel.clicks(["Keep", "Save scene"]);
    panel.build_a_car();
    panel.clicks(["Keep", "Save scene"]);
    assert!(has_a_car());

    let mut panel = Panel::in_a_workshop(keeping_in(&folder));
    panel.clicks(["Keep", "Save scene", "Cancel"]);
    assert!(has_a_car());
    panel.clicks(["Save scene", "Replace it"]);
    assert!(!has_a_car() && panel.says("Saved"));
    Ok(())
}

#[test]
fn unsaved_work_outlasts_a_quit_and_a_restart_that_the_game_does_by_itself() -> Result {
    let folder = scratch_folder("drafts")?;
    let quit = |mut panel: Panel| {
        panel.scene().world().write_message(AppExit::Success);
        panel.scene().run(1);
    };
    let mut panel = Panel::in_a_workshop(keeping_in(&folder));
    let car: [Entity; 3] = panel.build_a_car();
    for _ in 0..70 {
        panel.scene().run(1);
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    panel.run(70);
    for part in car {
        panel.scene().entity(part).despawn();
    }
    panel.resume_for(2);
    panel.draw("Capsule", &[click_at(0.0, 2.0)]);
    quit(panel);

    let mut panel = Panel::in_a_workshop(keeping_in(&folder));
    assert!(panel.says("Unsaved work from last time"));
    panel.click("Restore");
    assert_eq!((panel.all_with::<CapsuleCollider>().len(), panel.all_with::<WheelJoint>().len()), (1, 0));
    panel.clicks(["Keep", "Save scene", "Restore"]);
    assert_eq!((panel.all_with::<CapsuleCollider>().len(), panel.all_with::<WheelJoint>().len()), (0, 2));
    panel.clicks(["Save scene", "Replace it"]);
    quit(panel);
    assert!(!Panel::in_a_workshop(keeping_in(&folder)).says("Unsaved work"));
    Ok(())
}

#[test]
fn released_and_hand_written_files_open_as_they_do_in_bevy_with_any_line_ends() -> Result {
    let folder = scratch_folder("fixtures")?;
    let files: [&str; 4] = [
        include_str!("../../fixtures/everything-0.1.scn.ron"),
        include_str!("../../fixtures/machinery-0.2.scn.ron"),
        include_str!("../../fixtures/built-0.2.scn.ron"),
        include_str!("../../../assets/scenes/wrecking_ball.scn.ron"),
    ];
    for text in files {
        let mut by_bevy = Panel::new();
        by_bevy.scene().open_file(text)?;
        by_bevy.scene().world().sync_physics()?;
        let mut panel = Panel::new();
        keeping_in(&folder)(&mut panel.scene().app);
        fs::write(folder.join("scene.scn.ron"), format!("\u{feff}\r\n{}\r\n", text.replace('\n', "\r\n")))?;
        panel.clicks(["Keep", "Load scene"]);
        assert!(panel.says("Loaded") && !panel.says("though"));
        assert_eq!(panel.description(), by_bevy.description());
    }
    Ok(())
}

#[test]
fn a_name_stays_text_in_a_file_and_in_rust() -> Result {
    const NAME: &str = "a \"b\"\n}), // c\\d/../é";
    let folder = scratch_folder("names")?;
    let (mut panel, body) = Panel::on(RigidBody);
    keeping_in(&folder)(&mut panel.scene().app);
    panel.type_into(Role::TextInput, "Name", "Bob");
    assert_eq!(panel.scene().get::<Name>(body).as_str(), "Bob");
    panel.click("Undo");
    panel.scene().entity(body).insert_if_new(Name::new(NAME));
    panel.0.get_by_label("Copy as Rust").click();
    let mut copied: Vec<String> = Vec::new();
    for _ in 0..4 {
        panel.0.step();
        copied.extend(panel.0.output().platform_output.commands.iter().filter_map(|command| match command {
            bevy_verlet2d::inspector::bevy_egui::egui::OutputCommand::CopyText(text) => Some(text.clone()),
            _ => None,
        }));
    }
    let bundle: syn::ExprTuple = syn::parse_str(&copied[0])?;
    let syn::Expr::Call(call) = &bundle.elems[0] else { panic!("the name comes first") };
    assert_eq!(syn::parse2::<syn::LitStr>(quote::ToTokens::to_token_stream(&call.args))?.value(), NAME);

    panel.clicks(["Keep", "Save scene"]);
    let mut other = TestScene::new();
    other.open_file(&fs::read_to_string(folder.join("scene.scn.ron"))?)?;
    let copy: Entity = other.named(NAME);
    assert!(other.entity(copy).contains::<RigidBody>());
    Ok(())
}

#[test]
fn a_draft_outlasts_undoing_its_restoration_and_undoing_a_restart_brings_back_unsaved_work_as_such() -> Result {
    let folder = scratch_folder("undone drafts")?;
    let mut panel = Panel::in_a_workshop(keeping_in(&folder));
    panel.build_a_car();
    bevy_verlet2d::inspector::replace_scene(panel.scene().world(), "the restart", |_| {});
    panel.run(1);
    assert!(!panel.says("unsaved"));
    panel.click("Undo");
    assert!(panel.says("unsaved"));
    panel.scene().world().write_message(AppExit::Success);
    panel.scene().run(1);

    let mut panel = Panel::in_a_workshop(keeping_in(&folder));
    panel.clicks(["Restore", "Undo"]);
    panel.draw("Box", &[click_at(0.0, 2.0)]);
    panel.clicks(["Keep", "Save scene"]);
    assert!(panel.says("Draft 2"));
    Ok(())
}

#[test]
fn after_the_game_restarts_by_itself_saving_asks_first_and_loading_still_knows_its_entities() -> Result {
    #[derive(Component)]
    struct Flipper;
    let folder = scratch_folder("own restart")?;
    let level =
        |panel: &mut Panel| [0.0, 1.0].map(|x| panel.scene().spawn(x, 2.0, (Flipper, BoxCollider::new(50.0, 10.0))));
    let mut panel = Panel::at_a_desk(keeping_in(&folder));
    let first: [Entity; 2] = level(&mut panel);
    panel.select([first[1]]);
    panel.enter("BoxCollider width", "0.8");
    panel.clicks(["Keep", "Save scene"]);
    for entity in first {
        panel.scene().entity(entity).despawn();
    }
    let second: [Entity; 2] = level(&mut panel);
    panel.clicks(["Save scene", "Cancel", "Load scene"]);
    assert_eq!((panel.all_with::<Flipper>().len(), panel.scene().get::<BoxCollider>(second[1]).width), (2, 80.0));
    Ok(())
}

#[test]
fn a_draft_that_cannot_be_written_is_reported() -> Result {
    let folder = scratch_folder("no drafts")?;
    fs::write(folder.join("drafts"), "a file is in the way")?;
    let mut panel = Panel::in_a_workshop(keeping_in(&folder));
    panel.draw("Box", &[click_at(0.0, 2.0)]);
    panel.scene().world().write_message(AppExit::Success);
    panel.run(1);
    assert!(panel.says("No draft of your unsaved work could be written"));
    Ok(())
}

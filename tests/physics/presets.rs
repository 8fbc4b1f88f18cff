//! Presets: their files, their Rust, and loading them as assets.

use std::{
    fs,
    time::{Duration, Instant},
};

use bevy::ecs::entity::EntityHashMap;

use crate::support::*;

/// As version 0.1 wrote it. It must never be written again.
const SAVED: &str = include_str!("../fixtures/tuning-1.verlet.ron");
const ODD_NAME: &str = "a \"b\" \\ }, */ \n// ü \u{202e}{x}";

include!("../fixtures/copied_system.rs");

impl TestScene {
    pub fn read_preset(&self, text: impl AsRef<[u8]>) -> Result<VerletPreset, PresetError> {
        VerletPreset::from_ron(text, &self.app.world().resource::<AppTypeRegistry>().read())
    }

    fn write_preset(&self, preset: &VerletPreset) -> Result<String, PresetError> {
        preset.to_ron(&self.app.world().resource::<AppTypeRegistry>().read())
    }

    /// All that a preset can have of this world.
    fn tuning(&self) -> Result<String, PresetError> {
        self.write_preset(&VerletPreset::capture(self.app.world(), self.app.world().iter_entities().map(|it| it.id())))
    }
}

/// The entities that the fixtures name, not yet tuned.
pub fn untuned() -> TestScene {
    let mut scene = TestScene::new();
    let [a, b, _] = ["Crate", "Level", ODD_NAME].map(|name| scene.spawn(0.0, 0.0, (Name::new(name), NoSmoothing)));
    scene.spawn(0.0, 0.0, Name::new("Hero"));
    scene.link((Name::new("Tether"), Link::rod(a, b, 1.0)));
    scene.link((Name::new("Hinge"), HingeJoint::new(a, b)));
    scene
}

fn tuned() -> Result<TestScene> {
    let mut scene = untuned();
    let [body, level, odd, tether, hinge] =
        ["Crate", "Level", ODD_NAME, "Tether", "Hinge"].map(|name| scene.named(name));
    scene.entity(body).insert((
        (RigidBody, Driven, NoSleep, IgnoreScale, CollisionEvents, ContactHook, InSnapshots, SpawnOrder(3)),
        (
            Acceleration(Vec2::X),
            Gravity::custom(Vec2::new(0.1, -2.0)),
            LinearDrag(0.5),
            AngularDrag(1e-7),
            MaxSpeed(f32::INFINITY),
        ),
        (
            BoxCollider::new(1.0, 2.0),
            CircleCollider::new(3.0),
            CapsuleCollider::new(1.0, 0.0),
            Mass(1e20),
            Density(2.0),
        ),
        (CenterOfMass(Vec2::ONE), LockedAxes::X, Dominance(-3), CollisionLayers::new(Layers::bit(2), !Layers::bit(1))),
    ));
    scene.entity(level).insert((
        TileCollider::from_rows(Vec2::ONE, ["-..", "#\\/"])?,
        (Friction(0.3), Restitution(0.25), RollingResistance(0.1), SurfaceSpeed(-1.0), OneWay::new(Vec2::X)),
        Combine::friction(CombineRule::Min),
    ));
    let points = [(0.0, 0.0), (1.0, 0.0), (0.0, 1.0)];
    scene.entity(odd).insert((PolygonCollider::new(points)?, PolylineCollider::closed(points)?, Sensor, Kinematic));
    scene
        .entity(tether)
        .insert((Link::spring(body, level, 2.0, 3.0, 0.5).with_anchors(Vec2::X, Vec2::Y), Breakable::at_force(9.0)));
    scene.entity(hinge).insert(
        HingeJoint::new(body, level)
            .with_anchors(Vec2::X, Vec2::ZERO)
            .with_limits(f32::NEG_INFINITY, 1.0)
            .with_motor(1.0, 2.0),
    );
    let hero = scene.named("Hero");
    let fields = (DirectionalField::gravity(Vec2::X), RadialField::magnet(3.0, 2.0), Water { drag: 0.5, ..default() });
    scene.entity(hero).insert((Character { swims: false, ..Character::for_units_per_meter(2.0) }, fields));
    let mut settings = scene.settings();
    settings.bounds = Some(Rect::new(-5.0, -6.0, 7.0, 8.0));
    settings.teleport_distance = None;
    settings.substep_hz = 480.0;
    settings.max_vector_level = VectorLevel::Baseline;
    Ok(scene)
}

#[test]
fn a_preset_in_format_1_opens_whole() -> Result {
    let mut scene = untuned();
    let mut expected = tuned()?;
    scene.read_preset(SAVED)?.apply(scene.world())?;
    let names = ["Crate", "Level", ODD_NAME, "Tether", "Hinge", "Hero"];
    let renames: EntityHashMap<Entity> =
        names.into_iter().map(|name| (expected.named(name), scene.named(name))).collect();
    for (&old, &new) in &renames {
        assert_eq!(scene.components(new, &default()), expected.components(old, &renames));
    }
    assert_eq!(*scene.settings(), *expected.settings());
    Ok(())
}

#[test]
fn the_rust_that_is_copied_compiles_and_does_the_same() -> Result {
    let mut scene = untuned();
    assert_eq!(scene.read_preset(SAVED)?.to_rust(), include_str!("../fixtures/copied_system.rs"));
    scene.world().run_system_cached::<Result, _, _>(apply_tuning)??;
    assert_eq!(scene.tuning()?, tuned()?.tuning()?);
    Ok(())
}

#[test]
fn an_untidy_file_loads_as_a_clean_one_does() -> Result {
    let outcome = |text: &str| -> Result<String> {
        let mut scene = untuned();
        scene.read_preset(text)?.apply(scene.world())?;
        Ok(scene.tuning()?)
    };
    let untidy = [
        SAVED.replace('\n', "\r\n"),
        format!("\u{feff}{SAVED}"),
        format!("// Mine.\n/* All\nmine. */{}// The end", SAVED.replace(",\n", ", // Note.\n")),
        SAVED.replace(".0,", ",").replace(".0)", ")"),
        SAVED
            .replace("version: 1,", "")
            .replace("smoothing: true,", "")
            .replace("y: false, rotation: false", "")
            .replace(", restitution: None", ""),
        SAVED.replace("Some(9.0)", "9"),
    ];
    for text in untidy {
        assert!(text != SAVED && outcome(&text)? == outcome(SAVED)?, "{text}");
    }
    Ok(())
}

#[test]
fn what_a_preset_leaves_out_stays_as_the_game_has_it() -> Result {
    let mut scene = TestScene::new();
    let twins =
        [1.0, 2.0].map(|height| scene.spawn(0.0, 0.0, (Name::new("Twin"), BoxCollider::new(1.0, height), Sensor)));
    let text = r#"(settings: (sleeping: true), entities: {"Twin": (BoxCollider: (width: 5), Link: (length: 2), remove: [Sensor]), "Nobody": ()})"#;
    scene.read_preset(text)?.apply(scene.world())?;
    assert_eq!(twins.map(|it| scene.get::<BoxCollider>(it)), [BoxCollider::new(5.0, 1.0), BoxCollider::new(5.0, 2.0)]);
    assert!(!scene.entity(twins[1]).contains::<Sensor>() && !scene.entity(twins[1]).contains::<Link>());
    assert_eq!((scene.settings().sleeping, scene.settings().units_per_meter), (true, 1.0));
    Ok(())
}

#[test]
fn a_motor_that_is_given_in_part_keeps_the_rest_through_a_save_too() -> Result {
    let mut scene = tuned()?;
    let preset = scene.read_preset(r#"(entities: {"Hinge": (HingeJoint: (motor: (speed: 5), limits: None))})"#)?;
    scene.read_preset(scene.write_preset(&preset)?)?.apply(scene.world())?;
    let hinge = scene.named("Hinge");
    let HingeJoint { motor, limits, .. } = scene.get(hinge);
    assert_eq!((motor.map(|motor| (motor.speed, motor.strength)), limits), (Some((5.0, 2.0)), None));
    Ok(())
}

#[test]
fn a_bad_file_is_refused_with_the_cause_and_its_line() {
    let in_an_entity = |line: &str| format!("(\nentities: {{\n\"A\": (\n{line},\nSensor: (),\n),\n}},\n)\n");
    let cases = [
        (String::new(), "line 1: the file is empty"),
        ("(\nversion: 2,\nshape: Unknown(of: [things])\n)".into(), "line 2: its version is 2"),
        ("(\nnews: {1: 2},\nversion: 7)".into(), "line 3: its version is 7"),
        ("(\nsettings: (\nsubstep_hz: -1,\nsleeping: true,\n))".into(), "line 3: substep_hz is -1; it must be above 0"),
        ("(\nsettings: (\ngravty: (0, 1),\n))".into(), "line 3: VerletSettings has no field gravty"),
        ("(\nsettings: (\nsleeping: true,\n".into(), "line 3: "),
        ("(entities: {\"A\": (),\n\"A\": ()})".into(), "line 2: \"A\" is given twice"),
        (in_an_entity("Frition: 1"), "line 4: there is no component named Frition"),
        (in_an_entity("LinearDrag: -1"), "line 4: Drag is -1"),
        (in_an_entity("Friction: NaN"), "line 4: NaN is no value"),
        (in_an_entity("Mass: \"heavy\""), "line 4: Expected float"),
        (in_an_entity("BoxCollider: (width: 0)"), "line 4: BoxCollider width is 0; it must be above 0"),
        (in_an_entity("PolygonCollider: (points: [(0, 0), (1, 1), (2, 2), (3, 3)])"), "line 4: in its PolygonCollider"),
        (in_an_entity("HingeJoint: (limits: (min: 2, max: 1))"), "line 4: the joint's max limit less its min is -1"),
        (in_an_entity("Character: (air_control: 2)"), "line 4: Character air_control is 2; it must be from 0 to 1"),
        (in_an_entity("Link: (first: 5)"), "line 4: Link has no field first"),
        (in_an_entity("DeathFlag: ()"), "line 4: DeathFlag belongs to a moment"),
        (in_an_entity("remove: [Sensor]"), "line 5: Sensor is given twice"),
        (format!("(news: {}", "[".repeat(100_000)), "line 1: "),
        (format!("(){}", " ".repeat(VerletPreset::MAX_BYTES)), "it is over 4 MiB"),
    ];
    let scene = TestScene::new();
    let refusal = |contents: &[u8]| scene.read_preset(contents).expect_err("it is bad").to_string();
    for (text, expected) in cases {
        assert!(refusal(text.as_bytes()).starts_with(expected), "{}, not {expected}", refusal(text.as_bytes()));
    }
    assert!(refusal(b"(\n\xff\xfe").starts_with("line 2: this is not UTF-8"));
}

#[test]
fn a_preset_that_one_entity_cannot_take_changes_none() -> Result {
    let mut scene = untuned();
    let level = scene.named("Level");
    scene.get_mut::<Transform>(level).scale.x = 1e9;
    let before = scene.tuning()?;
    let text = r#"(settings: (sleeping: true), entities: {"Crate": (RigidBody: (), remove: [NoSmoothing]), "Level": (BoxCollider: (width: 1e9))})"#;
    let error = scene.read_preset(text)?.apply(scene.world()).expect_err("it is too wide");
    assert!(error.to_string().contains("\"Level\""));
    assert_eq!(scene.tuning()?, before);
    Ok(())
}

#[test]
fn saving_replaces_the_file_and_never_writes_into_it() -> Result {
    let scene = TestScene::new();
    let folder = scratch_folder("atomic")?;
    let registry = scene.app.world().resource::<AppTypeRegistry>().read();
    fs::write(folder.join("file"), "old")?;
    fs::hard_link(folder.join("file"), folder.join("witness"))?;
    scene.read_preset(SAVED)?.save(folder.join("file"), &registry)?;
    assert_eq!([fs::read_to_string(folder.join("witness"))?, fs::read_to_string(folder.join("file"))?], ["old", SAVED]);
    assert!(VerletPreset::default().save(folder.join("file/within"), &registry).is_err());
    assert_eq!(fs::read_dir(&folder)?.count(), 2);
    Ok(())
}

#[test]
fn a_game_loads_one_as_an_asset_and_again_when_it_changes() -> Result {
    let folder = scratch_folder("assets")?;
    let write = |friction: &str| {
        fs::write(folder.join("game.verlet.ron"), format!("(entities: {{\"Ball\": (Friction: {friction})}})"))
    };
    write("0.25")?;
    let mut scene = TestScene::new();
    let assets =
        AssetPlugin { file_path: folder.display().to_string(), watch_for_changes_override: Some(true), ..default() };
    scene.app.add_plugins((VerletPresetPlugin::new("game.verlet.ron"), assets)).finish();
    let ball = scene.spawn(0.0, 0.0, (Name::new("Ball"), Friction(1.0)));
    let (sender, applied) = std::sync::mpsc::channel();
    scene
        .app
        .add_observer(move |_: On<PresetApplied>, all: Query<&Friction>| _ = sender.send(all.get(ball).ok().copied()));
    let wait = |scene: &mut TestScene, is_done: &dyn Fn(&TestScene) -> bool| {
        let start = Instant::now();
        while !is_done(scene) {
            assert!(start.elapsed() < Duration::from_secs(60), "the file was not read");
            std::thread::sleep(Duration::from_millis(5));
            scene.run(1);
        }
    };
    wait(&mut scene, &|scene| scene.get::<Friction>(ball).0 == 0.25);
    assert_eq!(applied.try_recv()?, Some(Friction(0.25)));
    let later = scene.spawn(0.0, 0.0, (Name::new("Ball"), Friction(1.0)));
    scene.world().step_physics(Duration::from_millis(10))?;
    assert_eq!(scene.get::<Friction>(later).0, 0.25);

    let unstepped = scene.spawn(0.0, 0.0, (Name::new("Ball"), Friction(1.0)));
    scene.world().preview_physics(|world| world.step_physics(Duration::from_millis(10)))??;
    scene.run(1);
    assert_eq!(scene.get::<Friction>(unstepped).0, 0.25, "no restore takes the preset from a newcomer");

    write("-1")?;
    wait(&mut scene, &|scene| {
        !scene.app.world().resource::<Messages<bevy::asset::UntypedAssetLoadFailedEvent>>().is_empty()
    });
    assert_eq!(scene.get::<Friction>(ball).0, 0.25);
    write("0.5")?;
    wait(&mut scene, &|scene| [ball, later].map(|it| scene.get::<Friction>(it).0) == [0.5; 2]);
    Ok(())
}

#[test]
fn a_component_that_reflection_cannot_clone_is_refused_with_the_cure() -> Result {
    #[derive(Component, Reflect, Default)]
    #[reflect(Component, Default, @Tunable)]
    struct Jump {
        height: f32,
        #[reflect(ignore)]
        _cache: f32,
    }

    let mut scene = untuned();
    scene.app.register_type::<Jump>();
    let preset: VerletPreset = scene.read_preset(r#"(entities: {"Hero": (Jump: (height: 2))})"#)?;
    let error: String = preset.apply(scene.world()).expect_err("it can't be set").to_string();
    assert!(error.contains("Jump") && error.contains("add Clone"), "{error}");
    Ok(())
}

//! The level of the `platformer` example, played with no window.

#[allow(dead_code, reason = "nothing is drawn here")]
#[path = "../../../examples/platformer/level.rs"]
mod level;
#[allow(dead_code, reason = "nothing is drawn here")]
#[path = "../../../examples/platformer/rules.rs"]
mod rules;

use std::{
    fs,
    path::{Path, PathBuf},
};

use super::*;
use rules::Score;

const TILE: f32 = 16.0 * level::SCALE;

fn load(folder: &Path) -> TestScene {
    let mut scene: TestScene = TestScene::with_assets(100.0, folder);
    *scene.settings() = default();
    scene.set_rate(64.0);
    scene.app.init_resource::<ButtonInput<KeyCode>>().add_plugins((level::plugin, rules::plugin));
    scene.app.remove_sub_app(bevy::render::RenderApp);
    scene.app.finish();
    scene.app.world_mut().run_schedule(Startup);
    scene.run_until("the level loads", |world| world.contains_resource::<level::Extent>());
    scene
}

fn game() -> Hero {
    let mut scene: TestScene = load(Path::new("assets"));
    let entity: Entity = scene.named("Hero");
    Hero { scene, entity, is_round: false }
}

/// A copy of the game's files.
fn copied(name: &str) -> Result<PathBuf> {
    let folder: PathBuf = scratch_folder(name)?;
    fs::create_dir(folder.join("platformer"))?;
    for file in ["level.tmx", "tiles.png", "tuning.verlet.ron"].map(|file| Path::new("platformer").join(file)) {
        fs::copy(Path::new("assets").join(&file), folder.join(file))?;
    }
    Ok(folder)
}

fn is_met(condition: &str, hero: &mut Hero, steps: u16) -> Result<bool> {
    let lift = hero.scene.named("Lift");
    let [place, lift] = [hero.entity, lift].map(|it| hero.scene.position(it) * hero.scene.units / TILE);
    let (name, limit) = condition.split_once(['<', '>']).unwrap_or((condition, "0"));
    let value = match name {
        "ground" => return Ok(hero.state().is_grounded()),
        "x" => place.x,
        "y" => place.y,
        "lift" => lift.y,
        "steps" => steps.into(),
        _ => return Err(format!("{name} is nothing to wait for").into()),
    };
    Ok((value > limit.parse::<f32>()?) == condition.contains('>'))
}

#[test]
fn a_script_of_key_presses_finishes_the_level() -> Result {
    use KeyCode::*;
    let mut hero = game();
    for line in fs::read_to_string("tests/fixtures/platformer_run.txt")?.lines().filter(|it| !it.starts_with('#')) {
        let (held, condition) = line.split_once(' ').ok_or("a line has keys and a condition")?;
        for steps in 1.. {
            let mut keys = hero.scene.world().resource_mut::<ButtonInput<KeyCode>>();
            keys.clear();
            for (letter, key) in "AWDSE".chars().zip([KeyA, KeyW, KeyD, KeyS, KeyE]) {
                if held.contains(letter) { keys.press(key) } else { keys.release(key) }
            }
            hero.run(1);
            let place = hero.scene.position(hero.entity) * hero.scene.units / TILE;
            assert!(steps < 900, "it is stuck at {place} with {line}");
            if is_met(condition.trim(), &mut hero, steps)? {
                println!("{line}: {place:.1} after {steps}");
                break;
            }
        }
    }
    let score = hero.scene.world().resource::<Score>().clone();
    assert!(score.has_won && score.falls == 0 && score.coins >= 8, "{} coins, {} falls", score.coins, score.falls);
    assert_eq!(hero.scene.warnings(), [""; 0]);
    Ok(())
}

#[test]
fn a_map_that_is_wrong_gets_its_cause() -> Result {
    let folder: PathBuf = copied("maps")?;
    let text = fs::read_to_string("assets/platformer/level.tmx")?;
    for (old, new, cause) in
        [("\"Hook\"", "\"Hok\"", "has the class \"Hok\""), ("\"mass\"", "\"mas\"", "needs a float property named mass")]
    {
        fs::write(folder.join("platformer/level.tmx"), text.replacen(old, new, 1))?;
        let warnings: Vec<String> = load(&folder).warnings();
        assert!(matches!(&warnings[..], [only] if only.contains(cause)), "{warnings:?}");
    }
    Ok(())
}

#[test]
fn the_saved_preset_is_loaded_at_the_start() -> Result {
    let folder: PathBuf = copied("tuned platformer")?;
    let preset: &str = r#"(version: 1, entities: {"Hero": (Mass: 7.5)})"#;
    fs::write(folder.join("platformer/tuning.verlet.ron"), preset)?;
    let mut scene: TestScene = load(&folder);
    let hero: Entity = scene.named("Hero");
    scene.run_until("the hero is tuned", |world| world.get(hero) == Some(&Mass(7.5)));
    Ok(())
}

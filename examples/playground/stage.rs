//! Loads scenes.

use bevy::prelude::*;
use bevy_verlet2d::{inspector::replace_scene, prelude::*};

use crate::{
    METER,
    gallery::EXHIBITS,
    scenes::{self, Scene},
};

/// Bodies that stray this many metres from the scene are despawned.
const OUT_OF_BOUNDS: f32 = 300.0;

#[derive(Resource)]
pub struct Stage {
    /// The last that was opened.
    pub scene: String,
    /// Set it to have a scene built afresh.
    pub next: Option<String>,
}

impl Stage {
    pub fn opening(scene: String) -> Self {
        Self { next: Some(scene.clone()), scene }
    }
}

/// It is an entity of its scene, so that it comes back when a change of scene is undone. A loaded file has none.
#[derive(Component)]
#[require(InSnapshots)]
pub struct Backdrop {
    pub name: String,
    pub hint: &'static str,
    /// Where the action is.
    pub view: Rect,
}

pub fn names() -> impl Iterator<Item = &'static str> {
    EXHIBITS.iter().map(|exhibit| exhibit.name).chain(scenes::all().map(|(name, _)| name))
}

pub fn plugin(app: &mut App) {
    app.add_systems(PreUpdate, (load.run_if(|stage: Res<Stage>| stage.next.is_some()), follow_undo).chain());
}

fn follow_undo(backdrop: Single<&Backdrop>, mut stage: ResMut<Stage>) {
    stage.scene.clone_from(&backdrop.name);
}

fn load(world: &mut World, mut has_begun: Local<bool>) {
    let mut stage = world.resource_mut::<Stage>();
    let Some(name) = stage.next.take() else { return };
    // A restart keeps the settings, so that a change can be tried from the start.
    if !std::mem::replace(&mut *has_begun, true) {
        spawn(world, &name, true);
    } else if name == stage.scene {
        replace_scene(world, "the restart", |world| spawn(world, &name, false));
    } else {
        replace_scene(world, &format!("opening {name}"), |world| spawn(world, &name, true));
    }
}

fn spawn(world: &mut World, name: &str, takes_its_settings: bool) {
    let (mut settings, hint, view) = if let Some(exhibit) = EXHIBITS.iter().find(|exhibit| exhibit.name == name) {
        (exhibit.spawn)(&mut world.commands());
        ((exhibit.settings)(), exhibit.hint, exhibit.view)
    } else if let Some(scene) = scenes::named(name) {
        let mut settings = VerletSettings::default();
        settings.gravity = scene.gravity * METER;
        (settings, "", spawn_pieces(world, &scene))
    } else {
        return;
    };
    world.spawn(Backdrop { name: name.to_owned(), hint, view });
    if takes_its_settings {
        settings.bounds = Some(view.inflate(OUT_OF_BOUNDS * settings.units_per_meter));
        settings.paused = world.resource::<VerletSettings>().paused;
        world.insert_resource(settings);
    }
}

/// Returns the view.
fn spawn_pieces(world: &mut World, scene: &Scene) -> Rect {
    let pieces: Vec<Entity> = scene.pieces.iter().map(|piece| piece.spawn(world, METER).id()).collect();
    world.spawn_batch(scene.rods.iter().map(|rod| rod.link(&pieces, METER)));
    for joint in &scene.joints {
        joint.spawn(&pieces, world, METER);
    }
    // Tall tanks are mostly empty.
    let highest: f32 = scene.bodies().map(|body| body.position.y + 2.0).fold(0.3 * scene.arena.width(), f32::max);
    Rect { min: scene.arena.min * METER, max: scene.arena.max.min(Vec2::new(f32::MAX, highest)) * METER }
}

//! Loads scenes.

use bevy::prelude::*;
use bevy_verlet2d::{inspector::Timeline, prelude::*};

use crate::{
    METER,
    scenes::{self, Piece, Shape},
};

/// Bodies that stray this many metres from the scene are despawned.
const OUT_OF_BOUNDS: f32 = 300.0;

#[derive(Resource)]
pub struct Stage {
    pub scene: String,
    /// Set to build `scene` afresh.
    pub reload: bool,
    /// Where the action is.
    pub arena: Rect,
    loaded: Option<String>,
}

impl Stage {
    pub fn opening(scene: String) -> Self {
        Self { scene, reload: true, arena: Rect::default(), loaded: None }
    }
}

/// Marks what goes when another scene is loaded.
#[derive(Component, Clone)]
pub struct OnStage;

pub fn plugin(app: &mut App) {
    app.add_to_snapshots::<OnStage>().add_systems(PreUpdate, load.run_if(|stage: Res<Stage>| stage.reload));
}

fn load(world: &mut World, cast: &mut QueryState<Entity, With<OnStage>>) {
    let mut stage = world.resource_mut::<Stage>();
    stage.reload = false;
    let name = stage.scene.clone();
    let Some(scene) = scenes::named(&name) else { return };
    // A reset keeps the view and the settings, so that a change can be tried from the start.
    if stage.loaded.replace(name.clone()) != Some(name) {
        let in_units = |area: Rect| Rect { min: area.min * METER, max: area.max * METER };
        // Tall tanks are mostly empty.
        let highest = scene.bodies().map(|body| body.position.y + 2.0).fold(0.3 * scene.arena.width(), f32::max);
        stage.arena = in_units(Rect { max: scene.arena.max.min(Vec2::new(f32::MAX, highest)), ..scene.arena });
        // Only the overlays draw points, capsules and polygons.
        let is_unseen = |piece: &Piece| {
            matches!(
                piece.shape,
                Shape::Capsule { .. } | Shape::Polygon { .. } | Shape::Tee { .. } | Shape::Ring { .. }
            )
        };
        world.resource_mut::<Overlays>().shapes = !scene.rods.is_empty() || scene.pieces.iter().any(is_unseen);
        let mut settings = world.resource_mut::<VerletSettings>();
        settings.gravity = scene.gravity * METER;
        settings.bounds = Some(in_units(scene.arena.inflate(OUT_OF_BOUNDS)));
    }
    world.resource_mut::<Timeline>().clear();
    for entity in cast.iter(world).collect::<Vec<Entity>>() {
        world.despawn(entity);
    }
    let pieces: Vec<Entity> = scene.pieces.iter().map(|piece| piece.spawn(world, METER).insert(OnStage).id()).collect();
    world.spawn_batch(scene.rods.iter().map(|rod| (rod.link(&pieces, METER), OnStage)));
    for joint in &scene.joints {
        joint.spawn(&pieces, world, METER).insert(OnStage);
    }
}

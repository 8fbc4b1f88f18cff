//! The Bevy app that every Bevy engine runs in: one fixed step in each update.

use std::time::Duration;

use bevy::{
    ecs::system::SystemState,
    prelude::*,
    tasks::{ComputeTaskPool, TaskPoolBuilder},
    time::TimeUpdateStrategy,
};

use bevy_verlet2d::SpatialQuery;

use super::Simulation;
use crate::{
    quality::{Final, HERTZ},
    scenes::{Piece, Rod, Scene},
};

pub struct Headless {
    app: App,
    pieces: Vec<Entity>,
    pub bodies: Vec<Entity>,
    velocity: fn(EntityRef) -> Option<Vec2>,
}

impl Headless {
    pub fn app(threads: usize) -> App {
        ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(threads).build());
        let step = Duration::from_secs_f64(1.0 / HERTZ);
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, TransformPlugin))
            .insert_resource(Time::<Fixed>::from_duration(step))
            .insert_resource(TimeUpdateStrategy::ManualDuration(step));
        app
    }

    pub fn new(
        mut app: App,
        scene: &Scene,
        spawn: fn(&Piece, &mut World) -> Entity,
        velocity: fn(EntityRef) -> Option<Vec2>,
    ) -> Self {
        app.finish();
        app.cleanup();
        // The clock starts in the first update, which therefore takes no step.
        app.update();
        let pieces: Vec<Entity> = scene.pieces.iter().map(|piece| spawn(piece, app.world_mut())).collect();
        let bodies =
            scene.pieces.iter().zip(&pieces).filter_map(|(piece, &entity)| piece.mass.map(|_| entity)).collect();
        Self { app, pieces, bodies, velocity }
    }

    pub fn with_rods(mut self, scene: &Scene, spawn: fn(&Rod, &[Entity], &mut World)) -> Self {
        for rod in scene.rods.iter() {
            spawn(rod, &self.pieces, self.app.world_mut());
        }
        self
    }

    pub fn with_joints(mut self, scene: &Scene) -> Self {
        for joint in &scene.joints {
            joint.spawn(&self.pieces, self.app.world_mut(), 1.0);
        }
        self
    }

    pub fn world_mut(&mut self) -> &mut World {
        self.app.world_mut()
    }
}

impl Simulation for Headless {
    fn step(&mut self) {
        self.app.update();
    }

    fn bodies(&self) -> Option<Vec<Final>> {
        let read = |&entity: &Entity| {
            let entity = self.app.world().entity(entity);
            let Transform { translation, rotation, .. } = *entity.get()?;
            let angle: f32 = (rotation * Vec3::X).xy().to_angle();
            Some(Final { position: translation.xy(), angle, velocity: (self.velocity)(entity)? })
        };
        self.bodies.iter().map(read).collect()
    }

    /// Only bevy_verlet2d's world has anything to hit.
    fn cast_rays(&mut self, rays: &[(Vec2, Vec2)]) -> Vec<Option<f32>> {
        let mut state = SystemState::<SpatialQuery>::new(self.world_mut());
        let Ok(space) = state.get(self.app.world()) else { return Vec::new() };
        let filter = default();
        rays.iter().map(|&(origin, run)| Some(space.cast_ray(origin, run, run.length(), &filter)?.distance)).collect()
    }
}

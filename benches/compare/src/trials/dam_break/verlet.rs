use bevy::prelude::*;
use bevy_verlet2d::prelude::*;

use super::{Dam, Liquid};
use crate::engines::Headless;

pub struct Water(App, Entity);

pub fn build(dam: &Dam, threads: usize) -> Water {
    let mut app: App = Headless::app(threads);
    app.add_plugins(VerletPlugin::default().with_units_per_meter(1.0).with_settings(|settings| {
        (settings.gravity, settings.sleeping, settings.max_threads) = (Vec2::NEG_Y * 10.0, false, threads);
    }));
    // The clock starts in the first update, which therefore takes no step.
    app.update();
    let world: &mut World = app.world_mut();
    let filling = |min: Vec2, size: Vec2| {
        (BoxCollider::new(size.x, size.y), Transform::from_translation((min + 0.5 * size).extend(0.0)))
    };
    world.spawn(filling(Vec2::NEG_ONE, Vec2::new(dam.tank.x + 2.0, 1.0)));
    for x in [-1.0, dam.tank.x] {
        world.spawn(filling(Vec2::X * x, Vec2::new(1.0, dam.tank.y)));
    }
    let water: Entity = world.spawn((Fluid::water(), filling(Vec2::ZERO, dam.block))).id();
    Water(app, water)
}

impl Liquid for Water {
    fn step(&mut self) {
        self.0.update();
    }

    fn positions(&self) -> Vec<Vec2> {
        self.0
            .world()
            .get(self.1)
            .into_iter()
            .flat_map(FluidParticles::iter)
            .map(|particle| particle.position)
            .collect()
    }
}

//! Particle fluids. Particles are 0.1 m in size, and water weighs 2 kg/m².

mod bodies;
mod drawing;
mod flowing;
mod laws;
mod links;
mod settling;
mod sleeping;
mod sources;
mod state;

use core::time::Duration;

use crate::support::*;

const SIZE: f32 = 0.1;

impl TestScene {
    /// Fills the rectangle whose lower left corner is at `x` and `y`.
    fn fill(&mut self, fluid: Fluid, [x, y]: [f32; 2], width: f32, height: f32) -> Entity {
        self.spawn(
            x + 0.5 * width,
            y + 0.5 * height,
            (fluid, BoxCollider::new(width * self.units, height * self.units)),
        )
    }

    /// Its floor runs from the origin along x. Returns its floor and its two walls.
    fn tank(&mut self, width: f32) -> [Entity; 3] {
        [
            self.wall(0.5 * width, -0.5, width + 2.0, 1.0),
            self.wall(-0.5, 10.0, 1.0, 20.0),
            self.wall(width + 0.5, 10.0, 1.0, 20.0),
        ]
    }

    /// A tank of water.
    fn basin(&mut self, width: f32, depth: f32) -> Entity {
        self.tank(width);
        self.fill(Fluid::water(), [0.0; 2], width, depth)
    }

    fn pass(&mut self, seconds: f32) {
        self.world().advance_physics(Duration::from_secs_f32(seconds)).expect("the plugin is added");
    }

    fn places(&self, fluid: Entity) -> Vec<Vec2> {
        self.get::<FluidParticles>(fluid).iter().map(|particle| particle.position / self.units).collect()
    }

    fn count(&self, fluid: Entity) -> usize {
        self.get::<FluidParticles>(fluid).len()
    }

    fn middle_of(&self, fluid: Entity) -> Vec2 {
        self.places(fluid).iter().sum::<Vec2>() / self.count(fluid) as f32
    }

    fn mean_velocity(&self, fluid: Entity) -> Vec2 {
        let sum: Vec2 = self.get::<FluidParticles>(fluid).iter().map(|particle| particle.velocity).sum();
        sum / (self.units * self.count(fluid) as f32)
    }

    /// In kg.
    fn mass_of_fluid(&self, fluid: Entity) -> f32 {
        self.get::<Fluid>(fluid).density * SIZE * SIZE * self.count(fluid) as f32
    }

    /// Half a size above the mean of the highest particles between those x, one for each size of the way.
    fn level(&self, fluid: Entity, from: f32, to: f32) -> f32 {
        let mut heights: Vec<f32> =
            self.places(fluid).iter().filter(|it| (from..to).contains(&it.x)).map(|it| it.y).collect();
        heights.sort_by(|a, b| b.total_cmp(a));
        let count: usize = ((to - from) / SIZE) as usize;
        heights[..count].iter().sum::<f32>() / count as f32 + 0.5 * SIZE
    }

    fn sleeps(&self, fluid: Entity) -> bool {
        self.get::<FluidParticles>(fluid).sleeping() == self.count(fluid)
    }

    /// Turns sleeping on, and runs until `fluid` sleeps. If it doesn't, returns the speed of its fastest particle.
    fn speed_if_awake_after(&mut self, fluid: Entity, seconds: u32) -> Option<f32> {
        self.settings().sleeping = true;
        for second in 1..=seconds {
            self.pass(1.0);
            if self.sleeps(fluid) {
                println!("asleep after {second} s");
                return None;
            }
        }
        Some(self.get::<FluidParticles>(fluid).iter().map(|it| it.velocity.length()).fold(0.0, f32::max) / self.units)
    }

    fn settle(&mut self, fluid: Entity, seconds: u32) {
        assert_eq!(self.speed_if_awake_after(fluid, seconds), None, "it is awake after {seconds} s");
    }

    /// The lines round a rectangle about the origin. An open one has no lid.
    fn vessel(&self, width: f32, height: f32, is_closed: bool) -> PolylineCollider {
        let corners = [(-0.5, 0.5), (-0.5, -0.5), (0.5, -0.5), (0.5, 0.5)]
            .map(|(x, y)| Vec2::new(x * width, y * height) * self.units);
        if is_closed { PolylineCollider::closed(corners) } else { PolylineCollider::open(corners) }
            .expect("it has corners")
    }
}

//! Slices, craters and shards.

mod bodies;
mod ground;
mod pictures;
mod random_cuts;
mod shattering;

use crate::support::*;

impl TestScene {
    /// Returns the message, if there was one.
    pub fn cut(&mut self, cut: Cut) -> Option<Fractured> {
        cut.apply(self.world());
        self.fractures().pop()
    }

    fn fractures(&mut self) -> Vec<Fractured> {
        self.world().resource_mut::<Messages<Fractured>>().drain().collect()
    }

    fn pieces_of(&mut self, cut: Cut) -> Vec<Entity> {
        let pieces: Vec<Entity> = self.cut(cut).expect("it is cut").pieces;
        self.world().sync_physics().expect("no step is under way");
        pieces
    }

    fn mass(&self, body: Entity) -> f32 {
        self.get::<ComputedMass>(body).mass()
    }

    /// In units.
    fn center_of_mass(&mut self, body: Entity) -> Vec2 {
        let find = |In(body): In<Entity>, motion: MotionQuery| motion.center_of_mass(body);
        self.world().run_system_cached_with(find, body).expect("the plugin is added").expect("it is a body")
    }
}

/// An upright line at `x`.
fn at_x(target: Entity, x: f32) -> Cut {
    Cut::slice(target, Vec2::new(x, -1e3), Vec2::new(x, 1e3))
}

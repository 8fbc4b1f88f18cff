//! The maps of level editors, loaded from files by their own crates.

mod chunks;
mod ldtk;
mod tiled;

use crate::support::*;

impl TestScene {
    /// Slides a box along the floor at `y`, from one x to the other, in units. Nothing may slow it.
    fn assert_smooth(&mut self, y: f32, [start, end]: [f32; 2]) {
        let speed: f32 = 2.0 * self.units;
        let body = (
            RigidBody,
            PriorPosition::moving(Vec2::X * speed),
            Gravity::default(),
            Friction(0.0),
            BoxCollider::new(6.0, 6.0),
        );
        let block: Entity = self.world().spawn((body, Transform::from_xyz(start, y + 3.0, 0.0))).id();
        self.run(((end - start) / speed / STEP) as u32);
        assert_near!(self.velocity(block), Vec2::X * 2.0, 0.01);
        assert_near!(self.position(block).y * self.units, y + 3.0, 0.1);
        self.world().despawn(block);
    }

    /// The one collider at a point.
    fn collider_at(&mut self, x: f32, y: f32) -> EntityWorldMut<'_> {
        let found: Vec<Entity> = self.colliders_at(Vec2::new(x, y));
        let [only] = found[..] else { panic!("({x}, {y}) has {found:?}") };
        self.entity(only)
    }
}

//! What fields, characters and explosions read of the world.

use bevy::{
    ecs::{query::QueryData, system::SystemParam},
    prelude::*,
};

use crate::prelude::*;

/// A point with no collider is pushed as if it weighed at least this, in kg, which a whole cloth does by default.
const POINT_MASS: f32 = 1.0;

#[derive(QueryData)]
pub(super) struct Body {
    pub prior: &'static PriorPosition,
    pub rotation: Option<&'static PriorRotation>,
    pub mass: &'static ComputedMass,
    pub acceleration: Option<&'static Acceleration>,
    gravity: Option<&'static Gravity>,
}

impl BodyItem<'_, '_> {
    pub fn gravity_in(&self, ambient: Vec2) -> Vec2 {
        self.gravity.map_or(Vec2::ZERO, |gravity| gravity.acceleration(ambient))
    }
}

#[derive(SystemParam)]
pub(crate) struct PhysicsView<'w, 's> {
    pub(super) space: SpatialQuery<'w, 's>,
    pub(super) motion: MotionQuery<'w, 's>,
    pub(super) links: LinkQuery<'w, 's>,
    #[cfg(feature = "fluids")]
    pub(super) fluids: FluidQuery<'w, 's>,
    /// Those that can be pushed.
    pub(super) bodies: Query<'w, 's, Body, Without<Kinematic>>,
}

impl PhysicsView<'_, '_> {
    pub(super) fn is_immovable(&self, entity: Entity) -> bool {
        !self.bodies.contains(entity)
    }

    /// The mass that a field's force or a blast's impulse moves. The points of a cloth weigh a few grams each, and
    /// would be shot off if each got all of it.
    pub(super) fn pushed_mass(&self, entity: Entity, body: &BodyItem) -> f32 {
        let is_light: bool = body.mass.mass() < POINT_MASS;
        if is_light && self.space.is_a_bare_point(entity) { POINT_MASS } else { body.mass.mass() }
    }

    pub(super) fn is_lighter(&self, entity: Entity, than: Entity) -> bool {
        self.bodies.get_many([entity, than]).is_ok_and(|[body, other]| body.mass.mass() < other.mass.mass())
    }
}

//! What a spatial query may find.

use std::sync::Arc;

use bevy::prelude::*;
use smallvec::SmallVec;

use crate::{
    components::Layers,
    engine::{ColliderLabel, Placed},
};

/// Narrows down a [`SpatialQuery`](crate::SpatialQuery). The default finds all but sensors. One that
/// borrows nothing can be kept in a component or a resource.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// # #[derive(Component)] struct Glass;
/// # const WALLS: Layers = Layers::bit(1);
/// fn look(In(guard): In<Entity>, space: SpatialQuery, glass: Query<&Glass>) -> Option<Hit> {
///     let opaque = SpatialFilter::default().in_layers(WALLS).excluding(guard).matching(|_, it| !glass.contains(it));
///     space.cast_ray(Vec2::ZERO, Vec2::X, 500.0, &opaque)
/// }
/// # bevy::ecs::system::assert_is_system(look);
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct SpatialFilter<'a> {
    layers: Option<Layers>,
    excluded: SmallVec<[Entity; 2]>,
    sensors: bool,
    pub(super) only: Option<Entity>,
    pub(super) is_for_immovables: bool,
    pub(super) rider: Option<Entity>,
    pub(super) graze: Option<f32>,
    tests: Vec<Arc<dyn Fn(Entity, Entity) -> bool + Send + Sync + 'a>>,
}

impl<'a> SpatialFilter<'a> {
    /// Finds only the colliders that are members of one of `layers`.
    pub fn in_layers(self, layers: impl Into<Layers>) -> Self {
        Self { layers: Some(layers.into()), ..self }
    }

    /// Leaves out a collider, or all of a body's. Call it again to leave out more.
    pub fn excluding(mut self, entity: Entity) -> Self {
        self.excluded.push(entity);
        self
    }

    /// Finds only one collider, or those of one body. A ray then costs nothing for the other bodies on its way.
    pub fn only(self, entity: Entity) -> Self {
        Self { only: Some(entity), ..self }
    }

    /// Finds only static colliders, and those of [`Kinematic`](crate::Kinematic) bodies. A ray then costs nothing for the
    /// other bodies on its way.
    pub fn immovable(self) -> Self {
        Self { is_for_immovables: true, ..self }
    }

    /// Finds [`Sensor`](crate::Sensor)s too.
    pub fn with_sensors(self) -> Self {
        Self { sensors: true, ..self }
    }

    /// Finds only what would stop `body`, by all the rules that its contacts go by: layers, `IgnoreCollisions`, links,
    /// [`drop_through`](crate::VerletCommands::drop_through), and what contact hooks said in the last step.
    pub fn solid_to(self, body: Entity) -> Self {
        Self { rider: Some(body), ..self }
    }

    /// Has a shape cast miss what it would go no deeper into than `depth`. The least, and the default, is 1 mm.
    pub fn grazing(self, depth: f32) -> Self {
        Self { graze: Some(depth), ..self }
    }

    /// Finds only what `test` accepts. It is given a [`Hit`](crate::Hit)'s `entity` and `collider`.
    pub fn matching(mut self, test: impl Fn(Entity, Entity) -> bool + Send + Sync + 'a) -> Self {
        self.tests.push(Arc::new(test));
        self
    }

    #[inline]
    pub(super) fn accepts(&self, placed: &Placed) -> bool {
        let ColliderLabel { body, collider, .. } = placed.label;
        (self.sensors || !placed.spec.roles.sensor)
            && self.layers.is_none_or(|layers| layers.0 & placed.spec.filter.layers != 0)
            && self.only.is_none_or(|entity| entity == body || entity == collider)
            && !self.excluded.iter().any(|&entity| entity == body || entity == collider)
            && self.tests.iter().all(|test| test(body, collider))
    }
}

impl core::fmt::Debug for SpatialFilter<'_> {
    fn fmt(&self, formatter: &mut core::fmt::Formatter) -> core::fmt::Result {
        let mut fields = formatter.debug_struct("SpatialFilter");
        fields.field("layers", &self.layers).field("excluded", &self.excluded).field("sensors", &self.sensors);
        fields.field("only", &self.only).field("immovable", &self.is_for_immovables);
        fields.field("solid_to", &self.rider).field("grazing", &self.graze).finish_non_exhaustive()
    }
}

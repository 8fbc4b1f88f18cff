//! The `SpatialQuery` system parameter.

mod bodies;
mod filter;
mod hits;
mod shape;

use core::sync::atomic::{AtomicBool, Ordering};

use bevy::{ecs::system::SystemParam, prelude::*};

pub use bodies::BodyWithin;
pub use filter::SpatialFilter;
pub use hits::Hit;
use hits::{Find, nearest_of_each};
pub use shape::QueryShape;

use crate::{
    bridge::{schedule::ActiveSettings, store::Store},
    components::{DeathFlag, VerletSettings},
    engine::{ColliderLabel, Engine, FARTHEST, Placed, QueryHit, Wanted},
    geometry::math::{max, min},
    validation::{Fault, finite_vector, positive},
};

/// A cast that would go no deeper than this into a collider, in metres, misses it. So a shape that
/// rests on a floor can be cast along it.
const GRAZE: f32 = 0.001;

/// The search for a nearest point starts within this many metres, and widens by this factor.
const FIRST_SEARCH: f32 = 0.5;
const WIDENING: f32 = 4.0;

/// Casts rays and shapes, and finds what overlaps or is near. It works in any schedule, and while
/// the physics is paused.
///
/// It sees colliders where the last step, or a [`teleport`](crate::VerletCommands::teleport), left
/// them. It sees a new or changed one after the next
/// [`VerletSystems::Prepare`](crate::VerletSystems::Prepare) or
/// [`sync_physics`](crate::VerletWorld::sync_physics) or, while paused, from the next frame.
/// One that is despawned, disabled or has a [`DeathFlag`] is gone at once.
///
/// A `direction` may have any length, and a `max_distance` may be infinite. Casts hit a
/// [`OneWay`](crate::OneWay) collider only on its solid side. A cast that starts within any other
/// hits it at distance 0. A query with a bad value finds nothing, and each system is warned once.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// # #[derive(Component)] struct Player;
/// fn check_the_ground(space: SpatialQuery, player: Single<(Entity, &Transform), With<Player>>) {
///     let (entity, transform) = *player;
///     let others = SpatialFilter::default().excluding(entity);
///     if let Some(ground) = space.cast_ray(transform.translation.xy(), Vec2::NEG_Y, 50.0, &others) {
///         println!("{} is {} below", ground.entity, ground.distance);
///     }
/// }
/// # bevy::ecs::system::assert_is_system(check_the_ground);
/// ```
#[derive(SystemParam)]
pub struct SpatialQuery<'w, 's> {
    store: Res<'w, Store>,
    settings: Res<'w, ActiveSettings>,
    alive: Query<'w, 's, (), Without<DeathFlag>>,
    was_warned: Local<'s, AtomicBool>,
}

impl SpatialQuery<'_, '_> {
    /// The first collider that a ray hits.
    pub fn cast_ray(&self, origin: Vec2, direction: Vec2, max_distance: f32, filter: &SpatialFilter) -> Option<Hit> {
        let mut best = None;
        self.trace(origin, direction, max_distance, filter, |find, limit| find.keep_if_nearer(&mut best, limit));
        best.map(Find::hit)
    }

    /// Every collider, or cell, that a ray enters. The nearest is first.
    pub fn cast_ray_all(&self, origin: Vec2, direction: Vec2, max_distance: f32, filter: &SpatialFilter) -> Vec<Hit> {
        let mut finds = Vec::new();
        self.trace(origin, direction, max_distance, filter, |find, _| finds.push(find));
        nearest_of_each(finds)
    }

    /// The first collider that `shape` hits as it slides from `start`, a `Vec2` or an `Isometry2d`.
    /// A path that would go under 1 mm into a collider misses it.
    pub fn cast_shape(
        &self,
        shape: impl Into<QueryShape>,
        start: impl Into<Isometry2d>,
        direction: Vec2,
        max_distance: f32,
        filter: &SpatialFilter,
    ) -> Option<Hit> {
        let mut best = None;
        let keep = |find: Find, limit: &mut f32| find.keep_if_nearer(&mut best, limit);
        self.slide(shape.into(), start.into(), direction, max_distance, filter, keep);
        best.map(Find::hit)
    }

    /// Like [`cast_shape`](Self::cast_shape), with every collider or cell on the way. The nearest is first.
    pub fn cast_shape_all(
        &self,
        shape: impl Into<QueryShape>,
        start: impl Into<Isometry2d>,
        direction: Vec2,
        max_distance: f32,
        filter: &SpatialFilter,
    ) -> Vec<Hit> {
        let mut finds = Vec::new();
        self.slide(shape.into(), start.into(), direction, max_distance, filter, |find, _| finds.push(find));
        nearest_of_each(finds)
    }

    /// Every collider, or cell, that has `point` in it. The deepest is first.
    pub fn overlap_point(&self, point: Vec2, filter: &SpatialFilter) -> Vec<Hit> {
        self.overlap_shape(QueryShape::point(), point, filter)
    }

    /// Every collider, or cell, that `shape` overlaps at `pose`, a `Vec2` or an `Isometry2d`. The
    /// deepest is first.
    pub fn overlap_shape(
        &self,
        shape: impl Into<QueryShape>,
        pose: impl Into<Isometry2d>,
        filter: &SpatialFilter,
    ) -> Vec<Hit> {
        let mut finds = Vec::new();
        self.surround(shape.into(), pose.into(), 0.0, filter, |find| finds.push(find));
        nearest_of_each(finds)
    }

    /// The nearest point of any collider. A point that is within one is its own nearest, at distance 0.
    pub fn nearest_point(&self, point: Vec2, max_distance: f32, filter: &SpatialFilter) -> Option<Hit> {
        let limit = self.checked(finite_vector("the point", point).and(reach(max_distance)))?;
        let mut best = None;
        let mut radius = min(FIRST_SEARCH * self.settings().units_per_meter, limit);
        loop {
            self.surround(QueryShape::point(), point.into(), radius, filter, |find| {
                find.keep_if_nearer(&mut best, &mut 0.0)
            });
            if let Some(hit) = best.map(Find::hit) {
                return Some(if hit.distance < 0.0 { Hit { point, distance: 0.0, ..hit } } else { hit });
            }
            if radius == limit {
                return None;
            }
            radius = min(WIDENING * radius, limit);
        }
    }

    /// The settings as of the last step, with defaults in place of bad values.
    pub fn settings(&self) -> &VerletSettings {
        &self.settings.values
    }

    #[inline]
    fn trace(
        &self,
        origin: Vec2,
        direction: Vec2,
        max_distance: f32,
        filter: &SpatialFilter,
        mut found: impl FnMut(Find, &mut f32),
    ) {
        let checked = finite_vector("the origin", origin).and(course(direction, max_distance));
        let Some((direction, mut limit)) = self.checked(checked) else { return };
        let mut report = |other: &Placed, query_hit: QueryHit, limit: &mut f32| {
            if self.accepts(other, filter) {
                found(Find::new(other, query_hit), limit);
            }
        };
        let engine: &Engine = &self.store.engine;
        if let Some(body) = filter.only.and_then(|entity| self.store.body_of(entity)) {
            for other in engine.placed_on(body) {
                if let Some(query_hit) = QueryHit::of_ray(&other, [origin, direction], limit) {
                    report(&other, query_hit, &mut limit);
                }
            }
        } else {
            let wanted: Wanted = if filter.is_for_immovables { Wanted::Immovable } else { Wanted::All };
            engine.cast_ray(wanted, [origin, direction], &mut limit, report);
        }
    }

    fn slide(
        &self,
        shape: QueryShape,
        start: Isometry2d,
        direction: Vec2,
        max_distance: f32,
        filter: &SpatialFilter,
        mut found: impl FnMut(Find, &mut f32),
    ) {
        let checked = shape.at(start).and_then(|pieces| Ok((pieces, course(direction, max_distance)?)));
        let Some((pieces, (direction, mut limit))) = self.checked(checked) else { return };
        let graze = max(filter.graze.unwrap_or(0.0), GRAZE * self.settings().units_per_meter);
        for piece in pieces {
            let placed = ((&piece.shape, piece.axis), piece.center);
            self.store.engine.cast_shape(placed, direction, graze, &mut limit, |other, query_hit, limit| {
                if self.accepts(other, filter) {
                    found(Find::new(other, query_hit), limit);
                }
            });
        }
    }

    fn surround(
        &self,
        shape: QueryShape,
        pose: Isometry2d,
        distance: f32,
        filter: &SpatialFilter,
        mut found: impl FnMut(Find),
    ) {
        for piece in self.checked(shape.at(pose)).into_iter().flatten() {
            let report = |other: &Placed, query_hit: QueryHit| found(Find::new(other, query_hit));
            let placed = ((&piece.shape, piece.axis), piece.center);
            self.store.engine.around(placed, distance, |other| self.accepts(other, filter), report);
        }
    }

    #[inline]
    fn accepts(&self, placed: &Placed, filter: &SpatialFilter) -> bool {
        let stops = |id| self.store.engine.is_solid_to(id, placed, self.settings().units_per_meter);
        self.is_alive(placed.label)
            && filter.accepts(placed)
            && (!filter.is_for_immovables || self.store.engine.is_immovable(placed.spec.body))
            && filter.rider.is_none_or(|rider| self.store.colliders_of(rider).any(stops))
    }

    #[inline]
    fn is_alive(&self, ColliderLabel { body, collider, .. }: ColliderLabel) -> bool {
        self.alive.contains(collider) && (body == collider || self.alive.contains(body))
    }

    #[inline]
    fn checked<T>(&self, value: Result<T, Fault>) -> Option<T> {
        let complain = |fault: &Fault| {
            if !self.was_warned.swap(true, Ordering::Relaxed) {
                warn!("SpatialQuery: {fault}. The query finds nothing.");
            }
        };
        value.inspect_err(complain).ok()
    }
}

/// A unit direction, and a finite distance. A cast of no length needs no direction.
#[inline]
fn course(direction: Vec2, max_distance: f32) -> Result<(Vec2, f32), Fault> {
    let direction = finite_vector("the direction", direction)?;
    let limit = reach(max_distance)?;
    if direction == Vec2::ZERO && limit == 0.0 {
        return Ok((Vec2::X, limit));
    }
    // Scaled first, so that the square of a tiny one is not 0.
    let direction = direction / positive("the direction's length", max(direction.x.abs(), direction.y.abs()))?;
    Ok((direction / direction.length(), limit))
}

#[inline]
fn reach(max_distance: f32) -> Result<f32, Fault> {
    if max_distance >= 0.0 {
        Ok(min(max_distance, FARTHEST))
    } else {
        Err(Fault::new("max_distance", max_distance, "0 or above"))
    }
}

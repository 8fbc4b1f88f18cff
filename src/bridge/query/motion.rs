//! The `MotionQuery` system parameter.

use bevy::{ecs::system::SystemParam, math::Affine2, prelude::*};
use smallvec::SmallVec;

use super::spatial::Hit;
use crate::{
    bridge::{read::own_frame, schedule::StepClock, store::Store},
    components::{PriorPosition, PriorRotation},
    engine::{Body, BodyId, BodyKind},
    geometry::{Frame, Rotor},
    hierarchy::MAX_DEPTH,
};

/// Tells where things are and how they move, with the same bits on every platform. It is for controllers of your
/// own, which run between [`VerletSystems::Prepare`](crate::VerletSystems::Prepare) and
/// [`Integrate`](crate::VerletSystems::Integrate). It reads `Transform` and the two priors, so a system that also
/// writes those must hold both in a `ParamSet`.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// fn speed_of_the_ground(In(feet): In<Vec2>, space: SpatialQuery, motion: MotionQuery) -> Option<Vec2> {
///     space.cast_ray(feet, Vec2::NEG_Y, 5.0, &default()).map(|ground| motion.next_surface_velocity(&ground))
/// }
/// # bevy::ecs::system::assert_is_system(speed_of_the_ground);
/// ```
#[derive(SystemParam)]
pub struct MotionQuery<'w, 's> {
    store: Res<'w, Store>,
    clock: Res<'w, StepClock>,
    places: Query<'w, 's, (Option<&'static Transform>, Option<&'static ChildOf>)>,
    priors: Query<'w, 's, (&'static Transform, &'static PriorPosition, Option<&'static PriorRotation>)>,
}

impl MotionQuery<'_, '_> {
    /// The length of the step that is under way, or else of the last. `None` if that was paused.
    pub fn step_seconds(&self) -> Option<f32> {
        self.clock.step.map(|step| step.seconds)
    }

    /// From `entity`'s own frame to the world, by the `Transform`s as they are. A `GlobalTransform` is stale in a
    /// fixed step.
    pub fn frame_of(&self, entity: Entity) -> Option<Affine2> {
        let parent = |(_, child): &(Option<&Transform>, Option<&ChildOf>)| self.places.get((*child)?.parent()).ok();
        let lineage = core::iter::successors(Some(self.places.get(entity).ok()?), parent).take(MAX_DEPTH);
        let transforms: SmallVec<[&Transform; 8]> = lineage.filter_map(|(transform, _)| transform).collect();
        let inner = |frame: Frame, transform: &Transform| Some(frame.then(own_frame(transform).ok()?));
        let frame = transforms.into_iter().rev().try_fold(Frame::IDENTITY, inner)?;
        Some(Affine2::from_cols(frame.vector(Vec2::X), frame.vector(Vec2::Y), frame.position))
    }

    /// In the world, where the last step left it.
    pub fn center_of_mass(&self, body: Entity) -> Option<Vec2> {
        self.body(body).map(Body::center_of_mass)
    }

    /// Whether `body` sleeps, and no command or change to its colliders or links has asked to wake it since. A controller
    /// has nothing to do for such a body until it wants to move it.
    pub fn is_undisturbed(&self, body: Entity) -> bool {
        let is_still = |id: BodyId, (transform, prior, _): (&Transform, &PriorPosition, Option<&PriorRotation>)| {
            prior.velocity() == Vec2::ZERO && self.store.bodies.poses[id.0 as usize].matches(transform)
        };
        let id: Option<BodyId> = self.store.body_of(body).filter(|&id| self.store.engine.stays_asleep(id));
        id.is_some_and(|id| self.priors.get(body).is_ok_and(|parts| is_still(id, parts)))
    }

    /// How fast the surface moved at the hit's point in the last step. That includes the sweep of a
    /// [`Kinematic`](crate::Kinematic) or [`Driven`](crate::Driven) body, and [`SurfaceSpeed`](crate::SurfaceSpeed).
    pub fn surface_velocity(&self, hit: &Hit) -> Vec2 {
        self.velocity_at(hit, 0.0, |body| body.velocity + body.last_steer())
    }

    /// Likewise for the coming step, with the velocity and the kinematic sweep that it has yet to take. If the body
    /// turns, this leads straight to where the point will be.
    pub fn next_surface_velocity(&self, hit: &Hit) -> Vec2 {
        self.velocity_at(hit, self.step_seconds().unwrap_or(0.0), |body| {
            let Ok((transform, prior, rotation)) = self.priors.get(hit.entity) else { return Vec3::ZERO };
            let steer = if body.kind() == BodyKind::Kinematic { self.sweep(hit.entity, transform) } else { None };
            let rates = prior.velocity().extend(rotation.map_or(0.0, PriorRotation::spin));
            Some(rates + steer.unwrap_or(body.last_steer())).filter(|it| it.is_finite()).unwrap_or_default()
        })
    }

    fn sweep(&self, entity: Entity, transform: &Transform) -> Option<Vec3> {
        let id = self.store.body_of(entity)?;
        let seconds = self.step_seconds()?;
        let body = self.store.engine.body(id);
        let edit = self.store.bodies.poses[id.0 as usize].edit(transform, body);
        let turned = if edit.teleports_rotation(body) { 0.0 } else { edit.turned };
        let is_teleport = self.clock.was_paused || body.is_new();
        Some(if is_teleport { Vec3::ZERO } else { edit.moved.extend(turned) * body.mobility() / seconds })
    }

    /// The mean over the next `seconds`.
    fn velocity_at(&self, hit: &Hit, seconds: f32, rates_of: impl FnOnce(&Body) -> Vec3) -> Vec2 {
        let engine = &self.store.engine;
        let record = self.store.records.get(hit.collider);
        let of_a_map = record.and_then(|it| it.map).map(|map| &engine.map(map.id).0.common);
        let spec = record.and_then(|it| it.colliders.first()).map(|&(_, id)| engine.placed(id).spec).or(of_a_map);
        let belt = -hit.normal.perp() * spec.map_or(0.0, |spec| spec.material.surface_speed);
        self.body(hit.entity).map_or(belt, |body| {
            let rates = rates_of(body);
            let arm: Vec2 = hit.point - body.center_of_mass();
            let turn: f32 = rates.z * seconds;
            // A chord is half of the turn ahead of the tangent.
            let half: Vec2 = Rotor::from_angle(turn).0;
            belt + rates.xy() + half.rotate(arm.perp()) * if turn == 0.0 { rates.z } else { 2.0 * half.y / seconds }
        })
    }

    fn body(&self, entity: Entity) -> Option<&Body> {
        self.store.body_of(entity).map(|id| self.store.engine.body(id))
    }
}

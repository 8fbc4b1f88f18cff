//! Spawns pieces, and gives them their share of the parent's motion.

use bevy::{
    ecs::{component::ComponentId, entity::EntityCloner},
    math::{DAffine2, DVec2},
    prelude::*,
};

use super::solid::{Target, affine_of};
use crate::{
    bridge::parent_frame,
    components::*,
    geometry::{Frame, outline::Measure},
    validation::{Fault, finite, finite_vector},
};

/// Adds `add_to_pieces` to `App`.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// #[derive(Component, Clone)]
/// struct Fruit;
///
/// App::new().add_to_pieces::<Fruit>();
/// ```
pub trait AddToPieces: Sealed {
    /// Has the pieces of a [`Cut`](crate::Cut) get a clone of their parent's `C`, as they do of its materials.
    fn add_to_pieces<C: Component + Clone>(&mut self) -> &mut Self;
}

#[derive(Resource, Default)]
struct Inherited(Vec<ComponentId>);

impl AddToPieces for App {
    fn add_to_pieces<C: Component + Clone>(&mut self) -> &mut Self {
        let id: ComponentId = self.world_mut().register_component::<C>();
        self.world_mut().get_resource_or_init::<Inherited>().0.push(id);
        self
    }
}

/// Copies what a piece keeps of its parent.
pub(super) fn heritage(world: &mut World) -> EntityCloner {
    let mut ids: Vec<ComponentId> = world.get_resource::<Inherited>().map(|it| it.0.clone()).unwrap_or_default();
    for_each_component!(markers, C => ids.push(world.register_component::<C>()));
    for_each_component!(properties, C => ids.push(world.register_component::<C>()));
    for_each_component!([RigidBody, NoSmoothing, Acceleration, Gravity, Drag, AngularDrag, Lifetime, Shatters] C => {
        ids.push(world.register_component::<C>());
    });
    #[cfg(feature = "mesh")]
    ids.extend([
        world.register_component::<Visibility>(),
        world.register_component::<bevy::camera::visibility::RenderLayers>(),
    ]);
    let mut builder = EntityCloner::build_opt_in(world);
    builder.without_required_components(|builder| _ = builder.allow_by_ids(ids));
    builder.finish()
}

/// How much there is of something, and where, in the target's plane.
#[derive(Clone, Copy, Default)]
pub(super) struct Weight {
    pub area: f64,
    pub mass: f64,
    pub center: DVec2,
    pub inertia: f64,
}

impl Weight {
    pub fn of(measure: Measure, density: f64) -> Self {
        Self {
            area: measure.area,
            mass: measure.area * density,
            center: measure.centroid,
            inertia: measure.inertia * density,
        }
    }

    /// By the parallel axis theorem.
    pub fn joined(self, other: Self) -> Self {
        let mass: f64 = self.mass + other.mass;
        let share: f64 = if mass > 0.0 { other.mass / mass } else { 0.0 };
        let inertia: f64 =
            self.inertia + other.inertia + self.mass * share * self.center.distance_squared(other.center);
        Self { area: self.area + other.area, mass, center: self.center + (other.center - self.center) * share, inertia }
    }

    pub fn times(self, factor: f64) -> Self {
        Self { mass: self.mass * factor, inertia: self.inertia * factor, ..self }
    }
}

/// How the parent moves, and what it has yet to be pushed with. Each is a vector at its centre of mass, and a turn.
#[derive(Default)]
pub(super) struct Motion {
    /// In the world.
    center: DVec2,
    velocity: (DVec2, f64),
    /// The changes of velocity from its impulses, and the accelerations from its forces.
    pending: [(DVec2, f64); 2],
    turns: bool,
}

impl Motion {
    pub fn of(world: &World, target: &Target, weight: Weight) -> Result<Self, Fault> {
        let entity: EntityRef = world.entity(target.entity);
        let Some(prior) = entity.get::<PriorPosition>() else { return Ok(Self { turns: true, ..default() }) };
        let set_center: Option<Vec2> =
            entity.get().map(|it: &CenterOfMass| finite_vector("CenterOfMass", it.0)).transpose()?;
        let set_center: Option<DVec2> = set_center.map(|it| target.scaling().transform_point2(it.as_dvec2()));
        let is_kinematic: bool = entity.contains::<Kinematic>();
        let center: DVec2 = if is_kinematic { DVec2::ZERO } else { set_center.unwrap_or(weight.center) };
        let center: DVec2 = target.pose.transform_point2(center);
        let rotation: Option<&PriorRotation> = entity.get();
        let turns: bool = rotation.is_some() && !entity.get::<LockedAxes>().is_some_and(|locked| locked.rotation);
        let mut pending: [(DVec2, f64); 2] = default();
        for push in entity.get::<Forces>().into_iter().flat_map(|forces| &forces.pushes) {
            let arm: DVec2 = push.point.map_or(DVec2::ZERO, |point| point.as_dvec2() - center);
            let torque: f64 = f64::from(push.torque) + arm.perp_dot(push.vector.as_dvec2());
            let sum: &mut (DVec2, f64) = &mut pending[usize::from(!push.is_impulse)];
            sum.0 += push.vector.as_dvec2() / weight.mass;
            sum.1 += if turns { torque / weight.inertia } else { 0.0 };
        }
        let spin: f32 = finite("PriorRotation spin", rotation.map_or(0.0, PriorRotation::spin))?;
        let velocity: Vec2 = finite_vector("PriorPosition velocity", prior.velocity())?;
        Ok(Self { center, velocity: (velocity.as_dvec2(), spin.into()), pending, turns: rotation.is_some() })
    }

    fn at(&self, target: &Target, weight: Weight, (vector, turn): (DVec2, f64)) -> DVec2 {
        vector + (target.pose.transform_point2(weight.center) - self.center).perp() * turn
    }

    pub fn sliver(&self, target: &Target, weight: Weight) -> Sliver {
        Sliver {
            position: target.pose.transform_point2(weight.center).as_vec2(),
            area: weight.area as f32,
            mass: weight.mass as f32,
            inertia: weight.inertia as f32,
            velocity: self.at(target, weight, self.velocity).as_vec2(),
            spin: self.velocity.1 as f32,
        }
    }

    /// What a new piece of that weight starts with.
    pub fn priors(&self, target: &Target, weight: Weight) -> (PriorPosition, Option<PriorRotation>, Forces) {
        let velocity: Vec2 = self.at(target, weight, self.velocity).as_vec2();
        let mut forces = Forces::default();
        let [impulse, force] = self
            .pending
            .map(|rates| ((self.at(target, weight, rates) * weight.mass).as_vec2(), (rates.1 * weight.inertia) as f32));
        if impulse != (Vec2::ZERO, 0.0) {
            forces.apply_impulse(impulse.0).apply_angular_impulse(impulse.1);
        }
        if force != (Vec2::ZERO, 0.0) {
            forces.apply(force.0).apply_torque(force.1);
        }
        (PriorPosition::moving(velocity), self.turns.then(|| PriorRotation::spinning(self.velocity.1 as f32)), forces)
    }
}

/// A body beside the target and turned as it is, with its origin at its centre of mass. It has no collider yet.
pub(super) fn spawn(
    world: &mut World,
    target: &Target,
    motion: &Motion,
    weight: Weight,
    heritage: &mut EntityCloner,
) -> Entity {
    let mut transform: Transform = world.get(target.entity).copied().unwrap_or_default();
    let to_parent: DAffine2 = affine_of(parent_frame(world, target.entity).unwrap_or(Frame::IDENTITY)).inverse();
    transform.translation += (to_parent * target.pose).transform_vector2(weight.center).as_vec2().extend(0.0);
    let parent: Option<ChildOf> = world.get(target.entity).cloned();
    let (position, rotation, forces) = motion.priors(target, weight);
    let mut piece: EntityWorldMut = match rotation {
        Some(rotation) => world.spawn((transform, position, forces, rotation)),
        None => world.spawn((transform, position, forces)),
    };
    if let Some(parent) = parent {
        piece.insert(parent);
    }
    let piece: Entity = piece.id();
    heritage.clone_entity(world, target.entity, piece);
    piece
}

/// Makes a body of what was static.
pub(super) fn set_free(entity: &mut EntityWorldMut) {
    entity.insert_if_new((RigidBody, Gravity::default())).remove::<Crumbles>();
}

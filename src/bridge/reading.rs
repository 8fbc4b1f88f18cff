//! Reads an entity's components, and checks every value on its way into the engine.

use bevy::prelude::*;
use smallvec::SmallVec;

use super::{
    fault::{Fault, finite, finite_vector, not_negative, positive, weighty},
    frame::Frame,
    link::{Build, Mount},
    simulation::{SHAPE_KINDS, Simulation},
    traits::{Heritage, read_control},
};
use crate::{
    components::{Drag, *},
    engine::{BodyId, ColliderSpec},
    geometry::{
        MassProperties, Shape,
        math::{clamp, max},
    },
};

/// Far deeper than any real hierarchy. It stops the walk up one that loops.
const MAX_DEPTH: usize = 1024;

/// Masses are kept within these, in kg, so that they and their inverses can be multiplied.
pub(super) const LIGHTEST: f32 = 1e-12;
pub(super) const HEAVIEST: f32 = 1e31;

/// The components that are read before every step.
#[derive(Clone, Copy)]
pub(super) struct Motion<'a> {
    pub prior: &'a PriorPosition,
    pub rotation: Option<&'a PriorRotation>,
    pub gravity: Option<&'a Gravity>,
    pub acceleration: Option<&'a Acceleration>,
    pub drag: Option<&'a Drag>,
    pub angular_drag: Option<&'a AngularDrag>,
}

impl Motion<'_> {
    #[inline]
    pub fn check(&self) -> Result<(), Fault> {
        match self.prior.request {
            Request::Point => finite_vector("PriorPosition", self.prior.point)?,
            _ => finite_vector("PriorPosition velocity", self.prior.velocity)?,
        };
        self.rotation.map(|rotation| finite("PriorRotation spin", rotation.spin)).transpose()?;
        match self.gravity {
            Some(&Gravity::Scaled(scale)) => drop(finite("Gravity scale", scale)?),
            Some(&Gravity::Custom(gravity)) => drop(finite_vector("Gravity", gravity)?),
            None => {}
        }
        self.acceleration.map(|acceleration| finite_vector("Acceleration", acceleration.0)).transpose()?;
        self.drag.map(|drag| not_negative("Drag", drag.0)).transpose()?;
        self.angular_drag.map(|drag| not_negative("AngularDrag", drag.0)).transpose()?;
        Ok(())
    }
}

/// What messages call a translation, a rotation and a scale.
type PoseNames = [&'static str; 3];
const OWN: PoseNames = ["Transform translation", "Transform rotation's length", "Transform scale"];
const ANCESTORS: PoseNames = [
    "an ancestor's Transform translation",
    "an ancestor's Transform rotation's length",
    "an ancestor's Transform scale",
];

pub(super) fn own_frame(transform: &Transform) -> Result<Frame, Fault> {
    checked_frame(transform, OWN)
}

fn checked_frame(transform: &Transform, [translation, rotation, scale]: PoseNames) -> Result<Frame, Fault> {
    finite_vector(translation, transform.translation.xy())?;
    let [x, y, z, w] = transform.rotation.to_array();
    positive(rotation, (x * x + y * y + z * z + w * w).sqrt())?;
    finite_vector(scale, transform.scale.xy())?;
    Ok(Frame::of(transform))
}

/// From the parent up.
pub(super) fn ancestors<'w>(world: &'w World, entity: EntityRef<'w>) -> impl Iterator<Item = EntityRef<'w>> {
    let parent = |child: &EntityRef<'w>| world.get_entity(child.get::<ChildOf>()?.parent()).ok();
    core::iter::successors(parent(&entity), parent).take(MAX_DEPTH)
}

/// The frame of the first of `ancestors`, where the last is given in `base`.
pub(super) fn compose<'w>(base: Frame, ancestors: impl Iterator<Item = EntityRef<'w>>) -> Result<Frame, Fault> {
    let transforms: SmallVec<[&Transform; 8]> = ancestors.filter_map(|ancestor| ancestor.get()).collect();
    transforms.into_iter().rev().try_fold(base, |frame, transform| Ok(frame.then(checked_frame(transform, ANCESTORS)?)))
}

/// A frame with no size can't be inverted, so nothing within it can be placed in the world.
pub(super) fn invertible(parent: Frame) -> Result<Frame, Fault> {
    positive("its ancestors' combined scale", parent.scale.abs().min_element())?;
    Ok(parent)
}

pub(super) struct BodyReading {
    pub transform: Transform,
    pub mount: Option<Mount>,
    /// The parent's frame in the world, with edits to the bodies above that are not taken yet.
    pub edited_parent: Frame,
    pub build: Build,
}

pub(super) fn read_body(
    world: &World,
    simulation: &Simulation,
    entity: EntityRef,
) -> Result<Option<BodyReading>, Fault> {
    let (Some(prior), Some(&transform)) = (entity.get(), entity.get::<Transform>()) else { return Ok(None) };
    let local = own_frame(&transform)?;
    Motion {
        prior,
        rotation: entity.get(),
        gravity: entity.get(),
        acceleration: entity.get(),
        drag: entity.get(),
        angular_drag: entity.get(),
    }
    .check()?;
    // Its colliders inherit these, and the one message belongs to the entity that has them.
    let heritage = Heritage { collider: entity, body: entity };
    heritage.material().and(heritage.density())?;

    let mount = read_mount(world, simulation, entity)?;
    let frame = mount.map_or(local, |mount| mount.world.then_turning(local));
    finite_vector("its position in the world", frame.position)?;
    let scale = finite_vector("its scale in the world", frame.scale)?;
    let center =
        entity.get::<CenterOfMass>().map(|center| finite_vector("CenterOfMass", center.0 * shape_scale(entity, scale)));
    let build = Build { scale, mass: read_mass(entity)?, center: center.transpose()?, control: read_control(entity)? };
    let edited_parent = compose(Frame::IDENTITY, ancestors(world, entity))?;
    Ok(Some(BodyReading { transform, mount, edited_parent, build }))
}

fn read_mount(world: &World, simulation: &Simulation, entity: EntityRef) -> Result<Option<Mount>, Fault> {
    let Some(parent) = entity.get::<ChildOf>().map(ChildOf::parent) else { return Ok(None) };
    let anchor = ancestors(world, entity).find_map(|above| Some((above.id(), simulation.body_of(above.id())?)));
    let below_anchor =
        ancestors(world, entity).take_while(|above| anchor.is_none_or(|(anchor, _)| above.id() != anchor));
    let between = compose(Frame::IDENTITY, below_anchor)?;
    let world = invertible(anchor.map_or(between, |(_, body)| simulation.frame_of(body).then(between)))?;
    Ok(Some(Mount { parent, anchor, between, world }))
}

pub(super) struct CollidersReading {
    /// `body` and `label` are left for the caller to fill in.
    pub specs: [Option<ColliderSpec>; SHAPE_KINDS],
    /// The entity whose body they are on.
    pub owner: Option<Entity>,
    pub mass: MassProperties,
    pub radius: f32,
}

/// `body` is the entity's own, if it has one. Colliders whose body is left out are too.
pub(super) fn read_colliders(
    world: &World,
    simulation: &Simulation,
    entity: EntityRef,
    body: Option<&BodyReading>,
) -> Result<Option<CollidersReading>, Fault> {
    let (rectangle, circle) = (entity.get::<BoxCollider>(), entity.get::<CircleCollider>());
    let Some(transform) = entity.get::<Transform>().filter(|_| rectangle.is_some() || circle.is_some()) else {
        return Ok(None);
    };
    let is_body = |entity: &EntityRef| entity.contains::<PriorPosition>();
    let owner = if body.is_some() { Some(entity) } else { ancestors(world, entity).find(is_body) };
    let frame = if let Some(body) = body {
        Frame { scale: body.build.scale, ..Frame::IDENTITY }
    } else {
        let Some(body) = owner.map_or(Some(BodyId::WORLD), |owner| simulation.body_of(owner.id())) else {
            return Ok(None);
        };
        let base = Frame { scale: simulation.scale_of(body), ..Frame::IDENTITY };
        compose(base, ancestors(world, entity).take_while(|above| !is_body(above)))?.then(own_frame(transform)?)
    };
    let position = finite_vector("its position in the world", frame.position)?;
    let scale = shape_scale(entity, frame.scale).abs();
    let shapes = [
        rectangle.map(|rectangle| read_box(rectangle, scale)).transpose()?,
        circle.map(|circle| read_circle(circle, scale)).transpose()?,
    ];
    let heritage = Heritage { collider: entity, body: owner.unwrap_or(entity) };
    let (material, density, filter, roles) =
        (heritage.material()?, heritage.density()?, heritage.filter(), heritage.roles());

    let area: f32 = shapes.iter().flatten().map(|shape| shape.area()).sum();
    let units = simulation.settings.units_per_meter;
    // A body's own `Mass` is its total, which is shared out once all its parts are known.
    let density = match read_mass(entity)?.filter(|_| body.is_none()) {
        Some(mass) => mass / max(area, f32::MIN_POSITIVE),
        None => density / (units * units),
    };
    let weigh = |shape: &Shape| MassProperties {
        mass: clamp(density * shape.area(), LIGHTEST, HEAVIEST),
        center: position,
        unit_inertia: shape.unit_inertia(),
    };
    let axis = frame.rotor.axis();
    let spec = |shape: Shape| ColliderSpec { shape, position, axis, material, filter, roles, ..default() };
    Ok(shapes.iter().flatten().map(weigh).reduce(MassProperties::joined).map(|mass| CollidersReading {
        specs: shapes.map(|shape| shape.map(spec)),
        owner: owner.map(|owner| owner.id()),
        mass,
        radius: shapes.iter().flatten().map(|shape| shape.outer_radius()).fold(0.0, max),
    }))
}

fn shape_scale(entity: EntityRef, scale: Vec2) -> Vec2 {
    if entity.contains::<IgnoreScale>() { Vec2::ONE } else { scale }
}

fn read_box(collider: &BoxCollider, scale: Vec2) -> Result<Shape, Fault> {
    let width = positive("BoxCollider width", collider.width)? * scale.x;
    let height = positive("BoxCollider height", collider.height)? * scale.y;
    let size = Vec2::new(
        positive("BoxCollider width times the Transform's scale", width)?,
        positive("BoxCollider height times the Transform's scale", height)?,
    );
    Ok(Shape::Box { half_size: 0.5 * size })
}

fn read_circle(collider: &CircleCollider, scale: Vec2) -> Result<Shape, Fault> {
    let radius = positive("CircleCollider radius", collider.radius)? * scale.max_element();
    Ok(Shape::Circle { radius: positive("CircleCollider radius times the Transform's scale", radius)? })
}

fn read_mass(entity: EntityRef) -> Result<Option<f32>, Fault> {
    entity.get::<Mass>().map(|mass| weighty("Mass", mass.0)).transpose()
}

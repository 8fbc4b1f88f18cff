//! Reads a body's components, and checks every value on its way into the engine.

use bevy::prelude::*;
use smallvec::SmallVec;

use super::{
    colliders::read_up,
    properties::{InheritedProperties, read_control},
};
use crate::{
    bridge::store::{BodyProperties, ParentFrame, Store},
    components::{Drag, *},
    geometry::{Frame, frame::is_flipped},
    hierarchy::ancestors,
    validation::{Fault, finite, finite_vector, not_negative, positive, weighty},
};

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

pub(crate) fn own_frame(transform: &Transform) -> Result<Frame, Fault> {
    checked_frame(transform, OWN)
}

fn checked_frame(transform: &Transform, [translation, rotation, scale]: PoseNames) -> Result<Frame, Fault> {
    finite_vector(translation, transform.translation.xy())?;
    let [x, y, z, w] = transform.rotation.to_array();
    positive(rotation, (x * x + y * y + z * z + w * w).sqrt())?;
    finite_vector(scale, transform.scale.xy())?;
    Ok(Frame::of(transform))
}

/// The frame of the first of `ancestors`, where the last is given in `base`.
pub(crate) fn compose<'w>(base: Frame, ancestors: impl Iterator<Item = EntityRef<'w>>) -> Result<Frame, Fault> {
    let transforms: SmallVec<[&Transform; 8]> = ancestors.filter_map(|ancestor| ancestor.get()).collect();
    transforms.into_iter().rev().try_fold(base, |frame, transform| Ok(frame.then(checked_frame(transform, ANCESTORS)?)))
}

/// A frame with no size can't be inverted, so nothing within it can be placed in the world.
pub(crate) fn invertible(parent: Frame) -> Result<Frame, Fault> {
    positive("its ancestors' combined scale", parent.scale.abs().min_element())?;
    Ok(parent)
}

pub(super) struct BodyReading {
    pub transform: Transform,
    pub parent_frame: Option<ParentFrame>,
    /// The parent's frame in the world, with edits to the bodies above that are not taken yet.
    pub edited_parent: Frame,
    pub properties: BodyProperties,
}

pub(super) fn read_body(world: &World, store: &Store, entity: EntityRef) -> Result<Option<BodyReading>, Fault> {
    let (Some(prior), Some(&transform)) = (entity.get(), entity.get::<Transform>()) else { return Ok(None) };
    if entity.contains::<AwaitsShape>() && !has_collider(entity) {
        return Ok(None);
    }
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
    let inherited = InheritedProperties { collider: entity, body: entity };
    inherited.material().and(inherited.density())?;
    entity.get().map(read_up).transpose()?;

    let parent_frame = read_parent_frame(world, store, entity)?;
    let frame = parent_frame.map_or(local, |parent_frame| parent_frame.world.then_turning(local));
    finite_vector("its position in the world", frame.position)?;
    let scale = finite_vector("its scale in the world", frame.scale)?;
    let center = entity
        .get::<CenterOfMass>()
        .map(|center| finite_vector("CenterOfMass", center.0 * shape_scale(world, entity, scale)));
    let properties =
        BodyProperties { scale, mass: read_mass(entity)?, center: center.transpose()?, control: read_control(entity)? };
    let edited_parent = compose(Frame::IDENTITY, ancestors(world, entity))?;
    Ok(Some(BodyReading { transform, parent_frame, edited_parent, properties }))
}

fn read_parent_frame(world: &World, store: &Store, entity: EntityRef) -> Result<Option<ParentFrame>, Fault> {
    let Some(parent) = entity.get::<ChildOf>().map(ChildOf::parent) else { return Ok(None) };
    let anchor = ancestors(world, entity).find_map(|above| Some((above.id(), store.body_of(above.id())?)));
    let below_anchor =
        ancestors(world, entity).take_while(|above| anchor.is_none_or(|(anchor, _)| above.id() != anchor));
    let between = compose(Frame::IDENTITY, below_anchor)?;
    let world = invertible(anchor.map_or(between, |(_, body)| store.frame_of(body).then(between)))?;
    Ok(Some(ParentFrame { parent, anchor, between, world, anchor_turn: 0.0 }))
}

/// With `IgnoreScale`, all that is left of `scale` is a flip by rotation.
pub(super) fn shape_scale(world: &World, entity: EntityRef, scale: Vec2) -> Vec2 {
    if !entity.contains::<IgnoreScale>() {
        return scale;
    }
    let transforms = ancestors(world, entity).chain([entity]).filter_map(|entity| entity.get::<Transform>());
    let flips = transforms.filter(|transform| is_flipped(transform.rotation)).count();
    Vec2::new(1.0, if flips % 2 == 0 { 1.0 } else { -1.0 })
}

pub(super) fn read_mass(entity: EntityRef) -> Result<Option<f32>, Fault> {
    entity.get::<Mass>().map(|mass| weighty("Mass", mass.0)).transpose()
}

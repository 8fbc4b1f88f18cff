//! Adds up a body's parts.

use bevy::prelude::*;

use super::bodies::{HEAVIEST, LIGHTEST};
use crate::{
    bridge::{
        schedule::ActiveSettings,
        store::{BodyMeta, MassKind, Store},
    },
    components::ComputedMass,
    engine::{BodyId, BodyKind, Extents},
    geometry::{
        MassProperties, Shape,
        math::{clamp, max, min},
    },
};

/// A body with no collider turns like a disc of this radius, in metres.
const BARE_RADIUS: f32 = 0.5;

pub(super) fn update_mass(world: &mut World, store: &mut Store, id: BodyId) {
    let disc = Shape::Circle { radius: BARE_RADIUS * ActiveSettings::of(world).units_per_meter };
    let Some((entity, BodyMeta { properties, parts, .. })) = store.bodies.entity(id).zip(store.bodies.meta(id)) else {
        return;
    };
    let bare = MassProperties { mass: 1.0, center: Vec2::ZERO, unit_inertia: disc.unit_inertia() };
    let joined = |weight: MassKind| {
        parts.iter().filter(|part| part.weight == weight).map(|part| part.mass).reduce(MassProperties::joined)
    };
    let natural = joined(MassKind::Real)
        .unwrap_or_else(|| MassProperties { mass: 1.0, ..joined(MassKind::OfLines).unwrap_or(bare) });
    let mass = properties.mass.unwrap_or(natural.mass);
    let center = properties.center.unwrap_or(natural.center);
    // A kinematic body must end up where its `Transform` says, so it turns about its origin.
    let center = if properties.control.kind == BodyKind::Kinematic { Vec2::ZERO } else { center };
    let unit_inertia = natural.unit_inertia + center.distance_squared(natural.center);
    let solids = || parts.iter().filter(|part| part.weight != MassKind::None);
    let bulk = Extents {
        max_extent: parts.iter().map(|part| part.mass.center.distance(center) + part.radius).fold(0.0, max),
        min_extent: solids().map(|part| part.min_extent).fold(f32::INFINITY, min),
        is_compound: solids().map(|part| part.pieces).sum::<usize>() > 1,
    };

    if let Some(mut computed) = world.get_mut::<ComputedMass>(entity) {
        computed.set_if_neq(ComputedMass { mass, inertia: mass * unit_inertia, center });
    }
    let control = properties.control;
    let usable =
        MassProperties { mass: clamp(mass, LIGHTEST, HEAVIEST), center, unit_inertia: max(unit_inertia, LIGHTEST) };
    store.engine.configure_body(id, usable, bulk, control);
}

//! Adds up a body's parts.

use bevy::prelude::*;

use super::bodies::{HEAVIEST, LIGHTEST};
use crate::{
    bridge::{
        schedule::ActiveSettings,
        store::{Rig, Store, Weight},
    },
    components::ComputedMass,
    engine::{BodyId, Bulk, Kind},
    geometry::{
        MassProperties, Shape,
        math::{clamp, max, min},
    },
};

/// A body with no collider turns like a disc of this radius, in metres.
const BARE_RADIUS: f32 = 0.5;

pub(super) fn weigh(world: &mut World, store: &mut Store, id: BodyId) {
    let disc = Shape::Circle { radius: BARE_RADIUS * ActiveSettings::of(world).units_per_meter };
    let Some((entity, Rig { build, parts, .. })) = store.bodies.entity(id).zip(store.bodies.rig(id)) else { return };
    let bare = MassProperties { mass: 1.0, center: Vec2::ZERO, unit_inertia: disc.unit_inertia() };
    let joined = |weight: Weight| {
        parts.iter().filter(|part| part.weight == weight).map(|part| part.mass).reduce(MassProperties::joined)
    };
    let natural =
        joined(Weight::Real).unwrap_or_else(|| MassProperties { mass: 1.0, ..joined(Weight::OfLines).unwrap_or(bare) });
    let (mass, center) = (build.mass.unwrap_or(natural.mass), build.center.unwrap_or(natural.center));
    // A kinematic body must end up where its `Transform` says, so it turns about its origin.
    let center = if build.control.kind == Kind::Kinematic { Vec2::ZERO } else { center };
    let unit_inertia = natural.unit_inertia + center.distance_squared(natural.center);
    let solids = || parts.iter().filter(|part| part.weight != Weight::None);
    let bulk = Bulk {
        reach: parts.iter().map(|part| part.mass.center.distance(center) + part.radius).fold(0.0, max),
        girth: solids().map(|part| part.girth).fold(f32::INFINITY, min),
        is_compound: solids().map(|part| part.pieces).sum::<usize>() > 1,
    };

    if let Some(mut computed) = world.get_mut::<ComputedMass>(entity) {
        computed.set_if_neq(ComputedMass { mass, inertia: mass * unit_inertia, center });
    }
    let control = build.control;
    let usable =
        MassProperties { mass: clamp(mass, LIGHTEST, HEAVIEST), center, unit_inertia: max(unit_inertia, LIGHTEST) };
    store.engine.configure_body(id, usable, bulk, control);
}

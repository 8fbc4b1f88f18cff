//! What particle fluids do to a character, besides pushing it.

use bevy::prelude::*;

use super::{
    caster::{ShapeCaster, greater, lesser},
    steering::SWIMMING,
};
use crate::gameplay::{fields::Surroundings, push::Push};

/// Fluid is felt for this many particles from its sides, which takes in two layers of them.
const REACH: f32 = 2.2;

/// Adds the fluid to what is `around` the character.
///
/// Its strong gravity is for the feel of its jumps, and would sink it in fluid that falls with the world's. So it loses the
/// excess as it wades in, and has none once it can swim.
pub(super) fn wade(caster: &ShapeCaster, mut around: Surroundings, pushes: &mut Vec<Push>) -> Surroundings {
    let &ShapeCaster { view, entity, up, .. } = caster;
    let Some((share, body)) = share_in_fluid(caster).zip(view.bodies.get(entity).ok()) else { return around };
    around.submerged = greater(around.submerged, share);
    let ambient: f32 = -around.local_gravity.unwrap_or(view.space.settings().gravity).dot(up);
    let excess: f32 = around.gravity.length() - ambient;
    if ambient > 0.0 && excess > 0.0 {
        let relief: Vec2 = up * (excess * lesser(share / SWIMMING, 1.0));
        around.pull += relief;
        pushes.push(Push::force(entity, relief * body.mass.mass(), None).quiet());
    }
    around
}

/// Of its height, on the wetter side. `None` if it is dry.
fn share_in_fluid(caster: &ShapeCaster) -> Option<f32> {
    let &ShapeCaster { view, ref shape, position, up, right, .. } = caster;
    if view.fluids.count() == 0 {
        return None;
    }
    let reach: f32 = REACH * view.fluids.particle_size();
    let area_at = |side: f32| view.fluids.amount_in(shape.clone(), position + right * (side * reach)).area;
    // Fluid that passes through it is within it too, and so does not count.
    let beside: f32 = greater(area_at(-1.0), area_at(1.0)) - area_at(0.0);
    (beside > 0.0).then(|| lesser(beside / (reach * (shape.extent(up) + shape.extent(-up))), 1.0))
}

//! Emitters, and the particles of fluids that nothing else draws.

use bevy::prelude::*;

use super::{MARKER, OverlayGizmos, View};
use crate::prelude::*;

/// An emitter's arrow shows how far its fluid goes in this many seconds.
const ARROW_SECONDS: f32 = 0.2;

pub(super) fn draw(
    view: View,
    query: FluidQuery,
    fluids: Query<(&Fluid, &FluidParticles, &GlobalTransform, Option<&FluidEmitter>)>,
    mut gizmos: Gizmos<OverlayGizmos>,
) {
    let Some(sight) = view.sight() else { return };
    let half: f32 = 0.4 * query.particle_size();
    for (fluid, particles, transform, emitter) in &fluids {
        let color: Color = fluid.color.with_alpha(1.0);
        if let Some(emitter) = emitter {
            let mouth: Vec2 = transform.translation().xy();
            let axes: [Vec2; 2] =
                [Vec3::X, Vec3::Y].map(|axis| transform.affine().transform_vector3(axis).xy().normalize_or_zero());
            let velocity: Vec2 = axes[0] * emitter.velocity.x + axes[1] * emitter.velocity.y;
            let across: Vec2 = velocity.normalize_or(Vec2::Y).perp() * 0.5 * emitter.width;
            gizmos.line_2d(mouth - across, mouth + across, color);
            gizmos.arrow_2d(mouth, mouth + velocity * ARROW_SECONDS, color).with_tip_length(MARKER * sight.pixel);
        }
        if cfg!(not(feature = "mesh")) {
            for at in particles.iter().map(|particle| particle.position).filter(|&at| sight.region.contains(at)) {
                gizmos.cross_2d(at, half, color);
            }
        }
    }
}

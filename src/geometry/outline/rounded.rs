//! Round shapes as polygons of the same area.

use core::f64::consts::FRAC_PI_2;

use bevy::math::DVec2;

use super::Ring;

const SIDES_TO_A_CORNER: u32 = 8;

/// A quarter circle's ends lie on it, and the points between them `b` radii out. Its triangles then have the area
/// `(2b + 6b²) · sin(π / 16) / 2`, and this `b` makes that π / 4.
const BULGE: f64 = 1.003_682;

/// A box of half the size `core`, grown by `radius`. With no core it is a circle, and with a flat one a capsule.
pub(crate) fn rounded_outline(core: DVec2, radius: f64) -> Ring {
    let mut ring: Ring = Vec::new();
    for quarter in [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y] {
        let center: DVec2 = core * (quarter + quarter.perp());
        ring.push(center + quarter * radius);
        for side in 1..SIDES_TO_A_CORNER {
            let (sin, cos) = libm::sincos(FRAC_PI_2 * f64::from(side) / f64::from(SIDES_TO_A_CORNER));
            ring.push(center + quarter.rotate(DVec2::new(cos, sin)) * radius * BULGE);
        }
        ring.push(center + quarter.perp() * radius);
    }
    ring.dedup();
    ring
}

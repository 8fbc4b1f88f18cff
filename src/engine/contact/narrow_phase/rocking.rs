//! Finds the contacts on which a body rocks back to its balance: a plank on a log, a roly-poly, a hook on a peg.
//!
//! As such a body turns by `θ`, the contact rolls along it by `R·θ`, where `1 / R` is the sum of the two curvatures. Its centre
//! of mass, `h` above the contact, moves by `h·θ`. So a force `f` turns it back with the stiffness `f·(R − h)`, and `R − h` is that
//! body's *rocking arm*. Its root is the *rocking lever*, by which the body's spin enters the contact's damper.

use fearless_simd::{Simd, prelude::*};

use crate::{
    engine::{
        collider::Collider,
        simd::{Mask, Real, Wide, only},
    },
    geometry::{Manifold, math},
};

/// An arm of under this share of the smaller one's min extent is rounding.
const LEAST_ARM: f32 = 0.01;

/// Where both bodies can turn, each rolls the contact along the other too, so `R` counts this many times.
pub(super) const BOTH_TURNING: f32 = 2.0;

/// A stale lever would keep a body rocking, so such a contact is renewed after this share of the usual drift.
pub(super) const ROCKING_DRIFT_SHARE: f32 = 1.0 / 32.0;

/// `R`, from the radius of each outline at the contact. That of a face is infinite, and two faces do not roll.
#[inline(always)]
pub(super) fn rolling_radius<T: Real>([first, second]: [T; 2]) -> T {
    let (less, more): (T, T) = (first.at_most(second), first.at_least(second));
    let endless: T = less.constant(f32::INFINITY);
    more.if_below(endless, less * more * (less + more).inverse(), less.if_below(endless, less, less.zero()))
}

/// A contact with two points rolls nowhere, but a body may still hang from one of them.
#[inline]
pub(super) fn rocking_levers(sides: [&Collider; 2], manifold: &Manifold, friction_levers: [f32; 2]) -> [f32; 2] {
    let height = |side: &Collider, height: f32| if side.is_round | side.immovable { f32::INFINITY } else { height };
    let heights: [f32; 2] = [height(sides[0], friction_levers[0]), height(sides[1], -friction_levers[1])];
    let [first, second] = sides.map(|side| &side.spec.shape);
    let roundest: f32 =
        if manifold.count == 1 { math::max(first.rolling_radius(), second.rolling_radius()) } else { 0.0 };
    let times: f32 = if sides[0].immovable | sides[1].immovable { 1.0 } else { BOTH_TURNING };
    if times * roundest <= math::min(heights[0], heights[1]) {
        return [0.0; 2];
    }
    let radii: [f32; 2] =
        [first.curve_radius(sides[0].axis, manifold.normal), second.curve_radius(sides[1].axis, -manifold.normal)];
    let radius: f32 = times * math::min(rolling_radius(radii.map(f64::from)) as f32, roundest);
    let least: f32 = LEAST_ARM * math::min(sides[0].min_extent, sides[1].min_extent);
    heights.map(|height| if radius - height > least { (radius - height).sqrt() } else { 0.0 })
}

/// The arms of contacts between two movable bodies, as they are renewed in lanes.
#[inline(always)]
pub(super) fn rocking_arms<S: Simd>(
    turns: [Mask<S>; 2],
    min_extent: Wide<S>,
    rolling_radius: Wide<S>,
    friction_levers: [Wide<S>; 2],
) -> [Wide<S>; 2] {
    let radius: Wide<S> = rolling_radius * BOTH_TURNING;
    let arms: [Wide<S>; 2] = [radius - friction_levers[0], radius + friction_levers[1]];
    let least: Wide<S> = min_extent * LEAST_ARM;
    [only(turns[0] & arms[0].simd_gt(least), arms[0]), only(turns[1] & arms[1].simd_gt(least), arms[1])]
}

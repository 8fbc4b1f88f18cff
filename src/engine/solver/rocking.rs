//! Damps the turning of bodies that rock on a contact.
//!
//! A contact keeps its levers through a step of length `H`, so the torque that turns such a body back comes late, and feeds
//! the rocking. Under a heavy load the body shakes from step to step. As for joints, a damper of `H` times the geometric
//! stiffness makes up for that (Andrews, Teichmann and Kry, 2017).

use fearless_simd::Simd;

use crate::engine::{
    contact::{Batch, BodyColumns},
    simd::{Real, Wide, load_both},
};

/// The impulse for each unit of speed along the rocking levers. Only a load that was there as the step began counts, so a
/// blow is not damped.
#[inline(always)]
pub(super) fn rocking_damper<T: Real>(first_load: T, load: T, step_seconds: f32) -> T {
    first_load.at_most(load).times(step_seconds)
}

/// `load` is the impulse along the normal.
#[cfg_attr(not(unoptimized), inline(always))]
pub(super) fn damp_rocking<S: Simd, const POINTS: usize, const LEVERS: bool>(
    simd: S,
    batch: &mut Batch<POINTS, LEVERS>,
    (load, step_seconds): (Wide<S>, f32),
    BodyColumns([first, second]): &mut BodyColumns<S>,
) {
    if !LEVERS || !batch.core.flags.rocks.any() {
        return;
    }
    let rare = &mut *batch.rare;
    let levers: [Wide<S>; 2] = load_both(simd, &rare.rocking_levers);
    let inverse_inertias: [Wide<S>; 2] = load_both(simd, &batch.spin.inverse_mass);
    let turns: [Wide<S>; 2] = [levers[0] * inverse_inertias[0], levers[1] * inverse_inertias[1]];
    let response: Wide<S> = levers[0] * turns[0] + levers[1] * turns[1];
    let speed: Wide<S> = levers[1] * second[2] - levers[0] * first[2];

    let damper: Wide<S> = rocking_damper(rare.first_load.load(simd), load, step_seconds);
    let old: Wide<S> = rare.rocking_impulse.load(simd);
    let impulse: Wide<S> = damper * (old * response - speed) / (damper * response + 1.0);
    rare.rocking_impulse = impulse.into();
    first[2] -= (impulse - old) * turns[0];
    second[2] += (impulse - old) * turns[1];
}

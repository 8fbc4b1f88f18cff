//! Solves two contacts of a particle at once, where it is in a wedge or a shallow corner.
//!
//! One by one, they would share a load so slowly that their forces lag behind it, and drive the fluid.

use bevy::math::Vec2;

use super::coupling::Contact;
use crate::engine::contact::solve_two_points;

/// That goes for two whose normals are in line within this cosine.
const IN_LINE: f32 = 0.5;

/// One of the two.
#[derive(Clone, Copy)]
pub(super) struct Jaw {
    /// The impulse that it has given.
    pub held: f32,
    /// By how much they part faster than they must, and what an impulse of 1 adds to that.
    pub speed: f32,
    pub inverse_mass: f32,
}

/// No one pair will do: a particle under a chain touches two of its parts, and is wedged between either and the floor.
#[inline]
pub(super) fn for_each_pair_in_line(contacts: &mut [Contact], mut visit: impl FnMut([&mut Contact; 2])) {
    let mut rest: &mut [Contact] = contacts;
    while let Some((first, later)) = rest.split_first_mut() {
        let normal: Vec2 = first.normal;
        for second in later.iter_mut().filter(|second| second.normal.dot(normal).abs() > IN_LINE) {
            visit([first, second]);
        }
        rest = later;
    }
}

/// The impulses that meet both, with neither pulling. `coupling` is the speed that an impulse of 1 on one adds to the other.
pub(super) fn solve_jaws(jaws: [Jaw; 2], coupling: f32) -> [f32; 2] {
    solve_two_points([0, 1].map(|side| {
        let Jaw { held, speed, inverse_mass } = jaws[side];
        (held + (coupling * jaws[1 - side].held - speed) / inverse_mass, coupling / inverse_mass)
    }))
}

//! `Transform`s as poses in the plane. All in scalar arithmetic, since `Quat`'s differs by platform.

use bevy::prelude::*;

use super::{Rotor, math::sign};

/// A position, a rotation and a scale. A flip about x or y shows as a negative scale.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Frame {
    pub position: Vec2,
    pub rotor: Rotor,
    pub scale: Vec2,
}

impl Frame {
    pub const IDENTITY: Self = Self { position: Vec2::ZERO, rotor: Rotor::IDENTITY, scale: Vec2::ONE };

    pub fn of(transform: &Transform) -> Self {
        let flip = if is_flipped(transform.rotation) { -1.0 } else { 1.0 };
        let scale = transform.scale.xy() * Vec2::new(1.0, flip);
        Self { position: transform.translation.xy(), rotor: rotor_of(transform.rotation), scale }
    }

    /// `child`, which is given in this frame, in the frame that this one is given in.
    ///
    /// A child that is turned within an unevenly scaled frame is sheared, which no shape can be.
    /// Its axes keep their right angle and take their stretched lengths.
    pub fn then(self, child: Self) -> Self {
        let mut frame = self.then_turning(child);
        if self.scale.x.abs() != self.scale.y.abs() {
            let axis = child.rotor.axis();
            let stretch = Vec2::new((self.scale * axis).length(), (self.scale * axis.perp()).length());
            frame.scale = child.scale * stretch * Vec2::new(sign(self.scale.x), sign(self.scale.y));
        }
        frame
    }

    /// Like [`Self::then`], with a scale that stays the same as the child turns.
    pub fn then_turning(self, child: Self) -> Self {
        Self {
            position: self.point(child.position),
            rotor: self.outer_rotor(child.rotor),
            scale: self.scale * child.scale,
        }
    }

    pub fn vector(self, local: Vec2) -> Vec2 {
        self.rotor.rotate(self.scale * local)
    }

    pub fn point(self, local: Vec2) -> Vec2 {
        self.position + self.vector(local)
    }

    pub fn local_point(self, point: Vec2) -> Vec2 {
        self.rotor.inverse().rotate(point - self.position) / self.scale
    }

    pub fn outer_rotor(self, local: Rotor) -> Rotor {
        self.rotor * self.mirrored(local)
    }

    pub fn local_rotor(self, rotor: Rotor) -> Rotor {
        self.mirrored(self.rotor.inverse() * rotor)
    }

    /// -1 if turns within this frame go the other way, and otherwise 1.
    pub fn handedness(self) -> f32 {
        sign(self.scale.x) * sign(self.scale.y)
    }

    fn mirrored(self, rotor: Rotor) -> Rotor {
        if self.handedness() < 0.0 { rotor.inverse() } else { rotor }
    }
}

/// The parts of a quaternion that a turn about z acts on: for a face-up entity, and a flipped one.
fn halves(rotation: Quat) -> (Vec2, Vec2) {
    (Vec2::new(rotation.w, rotation.z), Vec2::new(rotation.x, rotation.y))
}

pub(crate) fn is_flipped(rotation: Quat) -> bool {
    let (upright, flipped) = halves(rotation);
    flipped.length_squared() > upright.length_squared()
}

pub(crate) fn rotor_of(rotation: Quat) -> Rotor {
    let (upright, flipped) = halves(rotation);
    Rotor(if is_flipped(rotation) { flipped } else { upright }).normalized()
}

/// `rotation`, turned about z until its rotor is `rotor`. A flip or a tilt is kept.
#[inline]
pub(crate) fn with_rotor(rotation: Quat, rotor: Rotor) -> Quat {
    if rotation.x == 0.0 && rotation.y == 0.0 {
        return Quat::from_xyzw(0.0, 0.0, rotor.0.y, rotor.0.x);
    }
    turned(rotation, rotor * rotor_of(rotation).inverse())
}

/// `rotation`, and then `turn` about z.
pub(crate) fn turned(rotation: Quat, turn: Rotor) -> Quat {
    let (upright, flipped) = halves(rotation);
    let length = (upright.length_squared() + flipped.length_squared()).sqrt();
    let upright = turn.0.rotate(upright) / length;
    let flipped = turn.0.rotate(flipped) / length;
    Quat::from_xyzw(flipped.x, flipped.y, upright.y, upright.x)
}

/// `direction` in a frame that `scale` may mirror. It is not stretched.
pub(crate) fn mirrored(direction: Vec2, scale: Vec2) -> Vec2 {
    direction * Vec2::new(sign(scale.x), sign(scale.y))
}

//! A contact, in the terms that the solver works in.

use bevy::math::{Vec2, Vec3, Vec3Swizzles};

use crate::geometry::math::{clamp, min};

/// What a user may change about a contact.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Tweak {
    pub friction: f32,
    pub restitution: f32,
    pub surface_speed: f32,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Point {
    /// How far a turn of one radian by each body moves the point along the normal.
    pub levers: [f32; 2],
    /// The gap along the normal, not counting the pair's `overlap`.
    pub separation: f32,
    /// What the point pushed with in the last substep.
    pub impulse: f32,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Contact {
    pub normal: Vec2,
    pub friction: f32,
    pub restitution: f32,
    /// Like [`Point::levers`], along the surface. The points lie in line, so they share friction.
    pub friction_levers: [f32; 2],
    pub friction_impulse: f32,
    /// The depth that came from a spawn or an edit, and not from motion. The springs of the contact
    /// ignore it, and it is removed without adding velocity.
    pub overlap: f32,
    pub points: [Point; 2],
    /// Of the two surfaces together.
    pub surface_speed: f32,
    /// The sliding that comes from steering, which friction leaves alone.
    pub steered_slip: f32,
    /// The most angular impulse against rolling, for each unit of impulse along the normal.
    pub rolling_limit: f32,
    pub rolling_impulse: f32,
}

impl Contact {
    #[inline]
    pub fn gap(&self, point_count: u8) -> f32 {
        min(self.points[0].separation, self.points[usize::from(point_count == 2)].separation)
    }

    /// Gives up as much of `overlap` as the shapes have moved apart.
    #[inline]
    pub fn release_overlap(&mut self, point_count: u8) {
        let released = clamp(self.gap(point_count), 0.0, self.overlap);
        self.overlap -= released;
        self.points.iter_mut().for_each(|point| point.separation -= released);
    }

    pub fn tweak(&self) -> Tweak {
        Tweak { friction: self.friction, restitution: self.restitution, surface_speed: self.surface_speed }
    }

    pub fn apply_tweak(&mut self, tweak: Tweak) {
        Tweak { friction: self.friction, restitution: self.restitution, surface_speed: self.surface_speed } = tweak;
    }

    /// How far `motions` of the two bodies part them at `point`.
    #[inline]
    pub fn parting(&self, point: usize, [first, second]: [Vec3; 2]) -> f32 {
        let levers = self.points[point].levers;
        self.normal.dot((second - first).xy()) + (second.z * levers[1] - first.z * levers[0])
    }
}

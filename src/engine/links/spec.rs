//! What the engine is told about a link or a joint.

use core::f32::consts::{FRAC_PI_4, TAU};

use bevy::math::Vec2;
use smallvec::SmallVec;

use crate::{
    engine::{BodyId, ColliderSpec},
    geometry::{
        Rotor,
        math::{max, min},
    },
};

/// A frame on a body. On the static world it is a fixed anchor, which may be moved between steps.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct End {
    pub body: BodyId,
    pub position: Vec2,
    pub rotor: Rotor,
    /// What its colliders' labels have as `body`.
    pub owner: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct LinkSpec {
    /// Links are solved in the order of this, which is unique.
    pub key: u64,
    /// Two, except for an area.
    pub ends: SmallVec<[End; 2]>,
    pub rule: Rule,
    pub ends_collide: bool,
    /// A capsule, of which all but the radius follows the link.
    pub sheath: Option<Box<ColliderSpec>>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Rule {
    Distance {
        length: f32,
        kind: DistanceKind,
    },
    Joint(Box<JointRule>),
    /// The ends are the corners of a polygon that keeps this area.
    Area(f32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum DistanceKind {
    Rod,
    Rope,
    Spring(Spring),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct JointRule {
    /// In the first end's frame.
    pub axis: Vec2,
    /// The second end's rotation in the first's frame, at an angle of 0.
    pub rest: Rotor,
    /// Along the axis, across it, and turning. `None` is locked.
    pub freedoms: [Option<Freedom>; 3],
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Freedom {
    pub limits: Option<[f32; 2]>,
    /// The speed, and the most force or torque.
    pub motor: Option<[f32; 2]>,
    /// It pulls towards 0.
    pub spring: Option<Spring>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Spring {
    pub frequency: f32,
    pub damping_ratio: f32,
}

impl Spring {
    /// A spring whose phase moves by under the root of this in a substep follows Verlet's rule, and
    /// keeps its energy. A stiffer one looks ahead, which damps it but keeps it stable.
    const EXPLICIT_LIMIT: f32 = 0.1;

    /// Looking ahead would also slow the swing, so such a spring is stiffened to keep its period, up
    /// to this phase in a substep.
    const TUNED_PHASE: f32 = FRAC_PI_4;

    /// The impulse in `seconds` for each unit of mass: per unit of stretch, and per unit of speed.
    pub fn gains(self, seconds: f32) -> [f32; 2] {
        let phase = min(TAU * self.frequency * seconds, 1e3);
        let mut stiffness = phase * phase;
        if stiffness > Self::EXPLICIT_LIMIT {
            // The stiffness at which the roots of the substep's recurrence turn by `tuned`.
            let (tuned, kept) = (min(phase, Self::TUNED_PHASE), 1.0 - 0.5 * Self::EXPLICIT_LIMIT);
            let decay = kept / Rotor::from_angle(tuned).axis().x;
            stiffness *= (decay * decay + 1.0 - 2.0 * kept) / (tuned * tuned);
        }
        [stiffness / seconds, max(stiffness - Self::EXPLICIT_LIMIT, 0.0) + 2.0 * self.damping_ratio * phase]
    }
}

/// What a link bore in the last step that solved it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Load {
    /// On the second end.
    pub force: Vec2,
    pub torque: f32,
    /// The part of the force that pulls the ends together. It is 0 for a joint.
    pub tension: f32,
}

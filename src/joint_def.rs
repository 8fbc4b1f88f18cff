//! A joint as plain numbers. Each has up to three axes. An axis is locked, or is free with limits, a motor and a spring.
//!
//! Components describe themselves in these terms, and the engine solves them.

use core::f32::consts::TAU;

use bevy::math::Vec2;

use crate::geometry::Rotor;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum JointKind {
    /// Along x, along y, and turning.
    #[default]
    Hinge,
    Weld,
    /// Across the joint's axis, turning, and along the axis.
    Slider,
    Wheel,
    /// Along x and along y, which share their strength.
    Drag,
    /// Along the second end's x and y, which share their strength, and turning.
    Friction,
    /// The slip of the teeth.
    Gear,
    Rack,
    /// The length of the rope.
    Pulley,
}

impl JointKind {
    #[inline(always)]
    pub const fn axes(self) -> usize {
        match self {
            Self::Hinge | Self::Weld | Self::Slider | Self::Wheel | Self::Friction => 3,
            Self::Drag => 2,
            Self::Gear | Self::Rack | Self::Pulley => 1,
        }
    }

    /// How many axes are locked. Those are the first.
    #[inline(always)]
    pub const fn locks(self) -> usize {
        match self {
            Self::Weld => 3,
            Self::Hinge | Self::Slider => 2,
            Self::Wheel | Self::Gear | Self::Rack => 1,
            Self::Drag | Self::Friction | Self::Pulley => 0,
        }
    }

    /// The axis that is measured in radians.
    #[inline(always)]
    pub const fn angular_axis(self) -> Option<usize> {
        match self {
            Self::Hinge | Self::Weld | Self::Friction => Some(2),
            Self::Slider | Self::Wheel => Some(1),
            Self::Gear => Some(0),
            Self::Drag | Self::Rack | Self::Pulley => None,
        }
    }

    /// How many of those keep two points together, and are the first.
    #[inline(always)]
    pub const fn point_locks(self) -> usize {
        match self {
            Self::Hinge | Self::Weld => 2,
            Self::Slider | Self::Wheel => 1,
            _ => 0,
        }
    }

    /// Whether it holds one body to the world, with no entity for its first end.
    #[inline(always)]
    pub const fn has_one_end(self) -> bool {
        matches!(self, Self::Drag | Self::Friction)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct JointDef {
    pub kind: JointKind,
    /// In the first end's frame. Friction's is in the second's.
    pub axis: Vec2,
    /// The second end's rotation in the first's frame, at an angle of 0.
    pub rest: Rotor,
    /// A gear's or a pulley's ratio, or a pinion's radius.
    pub ratio: f32,
    /// Where a pulley's rope goes over, in the world.
    pub sheaves: [Vec2; 2],
    /// -1 if it is mirrored, and so reports its angle the other way round.
    pub handedness: f32,
    /// For each axis. Those of a lock are empty.
    pub freedoms: [AxisDef; 3],
}

impl JointDef {
    pub fn new(kind: JointKind) -> Self {
        Self {
            kind,
            axis: Vec2::X,
            rest: Rotor::IDENTITY,
            ratio: 1.0,
            sheaves: [Vec2::ZERO; 2],
            handedness: 1.0,
            freedoms: Default::default(),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct AxisDef {
    pub limits: Option<[f32; 2]>,
    pub motor: Option<MotorDef>,
    /// It pulls towards 0.
    pub spring: Option<SpringDef>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct MotorDef {
    /// With a target, this is the most speed either way.
    pub speed: f32,
    /// The most force or torque.
    pub strength: f32,
    /// Where a servo goes.
    pub target: Option<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct SpringDef {
    /// The force for each unit of stretch, and for each unit of speed.
    pub stiffness: f32,
    pub damping: f32,
    /// Whether those are for each unit of the mass that it moves.
    pub is_per_mass: bool,
}

impl SpringDef {
    pub fn of_frequency(frequency: f32, damping_ratio: f32) -> Self {
        let pace: f32 = TAU * crate::geometry::math::min(frequency, 1e6);
        Self { stiffness: pace * pace, damping: 2.0 * damping_ratio * pace, is_per_mass: true }
    }
}

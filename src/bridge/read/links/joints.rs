//! Reads each kind of joint, and checks its values.

use bevy::prelude::*;
use smallvec::{SmallVec, smallvec};

use super::rules::{read_spring, read_spring_rate};
use crate::{
    bridge::read::shapes::mirrored,
    components::{Spring, *},
    engine::{self, Freedom, JointKind, JointRule},
    geometry::{Frame, Rotor},
    validation::{Fault, finite, finite_vector, positive, unbounded},
};

/// No gear or pulley may multiply a motion by more, or by less than its inverse.
const MAX_RATIO: f32 = 1e4;

#[derive(Clone, Copy)]
pub(super) enum Joint {
    Hinge(HingeJoint),
    Weld(WeldJoint),
    Slider(SliderJoint),
    Wheel(WheelJoint),
    Gear(GearJoint),
    Rack(RackJoint),
    Pulley(PulleyJoint),
    Drag(DragJoint),
    Friction(FrictionJoint),
}

/// A joint in the engine's terms.
pub(super) struct Reading {
    pub rule: JointRule,
    /// In the ends' frames. The first of a joint with one end is in the world.
    pub anchors: [Vec2; 2],
    pub ends_collide: bool,
    /// The joint with what it leaves to the ends' poses filled in, if it leaves anything.
    pub settled: Option<Joint>,
}

/// What a component says of one way to move.
#[derive(Clone, Copy, Default)]
struct Way {
    limits: Option<Limits>,
    motor: Option<Motor>,
    servo: Option<Servo>,
    spring: Option<Spring>,
    rate: Option<SpringRate>,
}

macro_rules! kinds {
    ($($kind:ident),*) => {
        pub fn of(entity: EntityRef) -> Option<Self> {
            None$(.or_else(|| entity.get().copied().map(Self::$kind)))*
        }

        pub fn write_to(self, mut entity: EntityWorldMut) {
            match self {
                $(Self::$kind(joint) => entity.get_mut().into_iter().for_each(|mut it| *it = joint),)*
            }
        }
    };
}

impl Joint {
    kinds!(Hinge, Weld, Slider, Wheel, Gear, Rack, Pulley, Drag, Friction);

    pub fn ends(&self) -> SmallVec<[Entity; 2]> {
        match *self {
            Self::Hinge(HingeJoint { first, second, .. })
            | Self::Weld(WeldJoint { first, second, .. })
            | Self::Slider(SliderJoint { first, second, .. })
            | Self::Wheel(WheelJoint { first, second, .. })
            | Self::Gear(GearJoint { first, second, .. })
            | Self::Rack(RackJoint { first, second, .. })
            | Self::Pulley(PulleyJoint { first, second, .. }) => smallvec![first, second],
            Self::Drag(DragJoint { body, .. }) | Self::Friction(FrictionJoint { body, .. }) => smallvec![body],
        }
    }

    /// `frames` are those of the ends, in the world. A joint with one end has it twice.
    pub fn read(mut self, frames: [Frame; 2]) -> Result<Reading, Fault> {
        // Under a mirrored root both ends are mirrored. One that is flipped to face the other way changes no angle.
        let handedness: f32 = if frames.iter().all(|frame| frame.handedness() < 0.0) { -1.0 } else { 1.0 };
        let mut rule = JointRule { handedness, ..JointRule::new(JointKind::Hinge) };
        let (mut anchors, mut is_settled) = ([Vec2::ZERO; 2], false);
        let mut place = |pivot: &mut Pivot| {
            is_settled = !matches!(pivot, Pivot::Local { .. });
            let rest_angle: f32;
            (anchors, rest_angle) = localized(*pivot, frames, handedness)?;
            *pivot = Pivot::Local { anchors, rest_angle };
            Ok(Rotor::from_angle(rest_angle * handedness))
        };
        let ends_collide: bool = match &mut self {
            Self::Hinge(it) => {
                let way = Way {
                    limits: it.limits,
                    motor: it.motor,
                    servo: it.servo,
                    spring: it.spring,
                    rate: it.spring_rate,
                };
                (rule.rest, rule.freedoms[2]) = (place(&mut it.pivot)?, way.read(handedness)?);
                it.ends_collide
            }
            Self::Weld(it) => {
                let way = Way { spring: it.spring, rate: it.spring_rate, ..default() };
                (rule.rest, rule.freedoms[2]) = (place(&mut it.pivot)?, way.read(handedness)?);
                rule.kind = if rule.freedoms[2].spring.is_some() { JointKind::Hinge } else { JointKind::Weld };
                it.ends_collide
            }
            Self::Slider(it) => {
                let way = Way {
                    limits: it.limits,
                    motor: it.motor,
                    servo: it.servo,
                    spring: it.spring,
                    rate: it.spring_rate,
                };
                (rule.kind, rule.axis) = (JointKind::Slider, read_axis(it.axis, frames[0])?);
                (rule.rest, rule.freedoms[2]) = (place(&mut it.pivot)?, way.read(1.0)?);
                it.ends_collide
            }
            Self::Wheel(it) => {
                let slide = Way { limits: it.limits, spring: it.spring, rate: it.spring_rate, ..default() };
                (rule.kind, rule.axis, rule.rest) =
                    (JointKind::Wheel, read_axis(it.axis, frames[0])?, place(&mut it.pivot)?);
                (rule.freedoms[1], rule.freedoms[2]) =
                    (Way { motor: it.motor, ..default() }.read(handedness)?, slide.read(1.0)?);
                it.ends_collide
            }
            Self::Gear(it) => {
                (rule.kind, rule.ratio) =
                    (JointKind::Gear, read_ratio("the size of the gear's ratio", it.ratio.abs()).map(|_| it.ratio)?);
                it.ends_collide
            }
            Self::Rack(it) => {
                (rule.kind, rule.axis) = (JointKind::Rack, read_axis(it.axis, frames[0])?);
                rule.ratio = positive("the pinion's radius", it.radius)?;
                it.ends_collide
            }
            Self::Pulley(it) => {
                (anchors, is_settled) = (it.anchors, it.length.is_none());
                read_pulley(it, frames, &mut rule)?;
                it.ends_collide
            }
            Self::Drag(it) => {
                let strength: f32 = unbounded("DragJoint max_force", it.max_force)?;
                let pull = Freedom {
                    motor: Some(engine::Motor { speed: f32::MAX, strength, target: Some(0.0) }),
                    ..default()
                };
                (rule.kind, rule.freedoms) = (JointKind::Drag, [pull, pull, default()]);
                anchors = [finite_vector("DragJoint target", it.target)?, it.anchor];
                true
            }
            Self::Friction(it) => {
                let brake =
                    |strength: f32| Freedom { motor: Some(engine::Motor { strength, ..default() }), ..default() };
                let force: f32 = unbounded("FrictionJoint force", it.force)?;
                let sideways: f32 = unbounded("FrictionJoint sideways_force", it.sideways_force.unwrap_or(force))?;
                rule.freedoms = [force, sideways, unbounded("FrictionJoint torque", it.torque)?].map(brake);
                (rule.kind, rule.axis, anchors[1]) = (JointKind::Friction, read_axis(it.axis, frames[1])?, it.anchor);
                true
            }
        };
        anchors.into_iter().try_for_each(|anchor| finite_vector("an anchor", anchor).map(drop))?;
        Ok(Reading { rule, anchors, ends_collide, settled: is_settled.then_some(self) })
    }
}

fn localized(pivot: Pivot, [first, second]: [Frame; 2], handedness: f32) -> Result<([Vec2; 2], f32), Fault> {
    let point: Vec2 = match pivot {
        Pivot::Local { anchors, rest_angle } => return Ok((anchors, finite("the pivot's rest_angle", rest_angle)?)),
        Pivot::World(point) => finite_vector("the pivot", point)?,
        Pivot::Second => second.position,
    };
    let rest_angle: f32 = (second.rotor * first.rotor.inverse()).angle() * handedness;
    Ok(([first.local_point(point), second.local_point(point)], rest_angle))
}

fn read_axis(axis: Vec2, frame: Frame) -> Result<Vec2, Fault> {
    let axis: Vec2 = finite_vector("the joint's axis", axis)?;
    Ok(mirrored(axis / positive("the length of the joint's axis", axis.length())?, frame.scale))
}

fn read_ratio(subject: &'static str, ratio: f32) -> Result<f32, Fault> {
    let is_sane: bool = (1.0 / MAX_RATIO..=MAX_RATIO).contains(&ratio);
    if is_sane { Ok(ratio) } else { Err(Fault::new(subject, ratio, "from 0.0001 to 10000")) }
}

fn read_pulley(pulley: &mut PulleyJoint, frames: [Frame; 2], rule: &mut JointRule) -> Result<(), Fault> {
    (rule.kind, rule.ratio) = (JointKind::Pulley, read_ratio("the pulley's ratio", pulley.ratio)?);
    let mut falls: [f32; 2] = [0.0; 2];
    for side in 0..2 {
        rule.sheaves[side] = finite_vector("a sheave", pulley.sheaves[side])?;
        falls[side] =
            frames[side].point(finite_vector("an anchor", pulley.anchors[side])?).distance(rule.sheaves[side]);
    }
    let length: f32 = match pulley.length {
        Some(length) => positive("the pulley's length", length)?,
        None => *pulley.length.insert((falls[0] + rule.ratio * falls[1]).max(f32::MIN_POSITIVE)),
    };
    rule.freedoms[0].limits = Some([f32::NEG_INFINITY, length]);
    Ok(())
}

impl Way {
    /// With a `sign` of -1 it runs the other way.
    fn read(self, sign: f32) -> Result<Freedom, Fault> {
        let mut freedom = Freedom::default();
        if let Some(Limits { min, max }) = self.limits {
            unbounded("the joint's max limit less its min", max - min)?;
            freedom.limits = Some(if sign < 0.0 { [-max, -min] } else { [min, max] });
        }
        if let Some(Motor { speed, strength }) = self.motor {
            let (speed, strength) =
                (finite("the motor's speed", speed)? * sign, unbounded("the motor's strength", strength)?);
            freedom.motor = Some(engine::Motor { speed, strength, target: None });
        }
        if let Some(Servo { target, strength, max_speed }) = self.servo {
            freedom.motor = Some(engine::Motor {
                target: Some(finite("the servo's target", target)? * sign),
                strength: unbounded("the servo's strength", strength)?,
                speed: unbounded("the servo's max_speed", max_speed)?,
            });
        }
        let spring: Option<engine::Spring> = self.spring.map(read_spring).transpose()?;
        freedom.spring = self.rate.map(read_spring_rate).transpose()?.or(spring);
        Ok(freedom)
    }
}

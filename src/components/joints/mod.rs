//! Joints, one to a file. Each is an entity of its own, and its ends are as for a `Link`.

mod axis;
mod drag;
mod friction;
mod gear;
mod hinge;
mod pivoted;
mod pulley;
mod rack;
mod slider;
mod weld;
mod wheel;

use bevy::{
    ecs::{
        VariantDefaults,
        component::Mutable,
        template::{EntityTemplate, TemplateContext},
    },
    prelude::*,
};
use smallvec::{SmallVec, smallvec};

use axis::*;
pub use axis::{Limits, Motor, Servo};
pub use drag::DragJoint;
pub use friction::FrictionJoint;
pub use gear::GearJoint;
pub use hinge::HingeJoint;
use pivoted::joint;
pub use pulley::PulleyJoint;
pub use rack::RackJoint;
pub use slider::SliderJoint;
pub use weld::WeldJoint;
pub use wheel::WheelJoint;

use super::{
    BodyTemplate, EndsTemplate, Quantity, Spring, SpringRate, Tracked,
    links::{ANGULAR_RATE, LINEAR_RATE},
    templates::{constructors, template},
};
use crate::{
    geometry::{Frame, Rotor, frame::mirrored},
    joint_def::{AxisDef, JointDef, JointKind, MotorDef, SpringDef},
    validation::{Fault, finite, finite_vector, positive, unbounded},
};

/// No gear or pulley may multiply a motion by more, or by less than its inverse.
const MAX_RATIO: f32 = 1e4;

/// Where a joint holds its ends. Once both are there, the engine turns it into [`Self::Local`], with
/// the ends' poses at that moment as the joint's zero.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, VariantDefaults)]
#[reflect(Clone, Debug, PartialEq)]
#[type_path = "bevy_verlet2d"]
#[non_exhaustive]
pub enum Pivot {
    /// At the second end's origin.
    #[default]
    Second,
    /// At this point in the world.
    World(#[reflect(@Quantity::LENGTH)] Vec2),
    /// At a point in each end's own frame.
    Local {
        /// On the first end, and on the second.
        #[reflect(@Quantity::LENGTH)]
        anchors: [Vec2; 2],
        /// How far the second end is turned from the first when the joint's angle is 0.
        #[reflect(@Quantity::ANGLE)]
        rest_angle: f32,
    },
}

/// How a joint's component reaches the engine.
pub(crate) trait JointComponent: Component<Mutability = Mutable> + Copy + PartialEq {
    /// One, for a joint between a body and the world.
    fn ends(&self) -> SmallVec<[Entity; 2]>;

    /// The same, with their anchors. It must have been defined.
    fn grips(&mut self) -> Grips<'_>;

    /// Checks its values. It fills in whatever it leaves to the ends' poses, and that is written back to the component.
    fn define(&mut self, ends: &JointEnds) -> Result<DefinedJoint, Fault>;

    /// Takes the points that it keeps in the world to be in `frame`, and puts them in the world again.
    fn carry(&mut self, _frame: Frame) {}
}

/// Each end of a link or a joint, and the point in that end's frame that it holds, if it has one.
pub(crate) type Grips<'a> = SmallVec<[(&'a mut Entity, Option<&'a mut Vec2>); 2]>;

impl Pivot {
    fn grips<'a>(&'a mut self, first: &'a mut Entity, second: &'a mut Entity) -> Grips<'a> {
        match self {
            Self::Local { anchors: [on_first, on_second], .. } => {
                smallvec![(first, Some(on_first)), (second, Some(on_second))]
            }
            _ => smallvec![(first, None), (second, None)],
        }
    }
}

pub(crate) struct JointEnds {
    /// In the world. A joint with one end has it twice.
    pub frames: [Frame; 2],
}

pub(crate) struct DefinedJoint {
    pub def: JointDef,
    /// In the ends' frames. The first of a joint with one end is in the world.
    pub anchors: [Vec2; 2],
    pub ends_collide: bool,
}

impl JointEnds {
    /// Under a mirrored root both ends are mirrored, and this is -1. One that is flipped to face the other way changes no angle.
    fn handedness(&self) -> f32 {
        if self.frames.iter().all(|frame| frame.handedness() < 0.0) { -1.0 } else { 1.0 }
    }

    /// A joint between their origins, with nothing along its free axes.
    fn joint(&self, kind: JointKind, ends_collide: bool) -> DefinedJoint {
        let def = JointDef { handedness: self.handedness(), ..JointDef::new(kind) };
        DefinedJoint { def, anchors: [Vec2::ZERO; 2], ends_collide }
    }

    /// A unit vector in the frame of the end on that side.
    fn axis(&self, side: usize, axis: Vec2) -> Result<Vec2, Fault> {
        let axis: Vec2 = finite_vector("the joint's axis", axis)?;
        Ok(mirrored(axis / positive("the length of the joint's axis", axis.length())?, self.frames[side].scale))
    }
}

impl DefinedJoint {
    /// Places it at `pivot`, which becomes local.
    fn pivoted(mut self, pivot: &mut Pivot, ends: &JointEnds) -> Result<Self, Fault> {
        let (anchors, rest_angle) = localized(*pivot, ends.frames, ends.handedness())?;
        *pivot = Pivot::Local { anchors, rest_angle };
        self.anchors = anchors;
        self.def.rest = Rotor::from_angle(rest_angle * ends.handedness());
        Ok(self)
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

fn checked_ratio(subject: &'static str, ratio: f32) -> Result<f32, Fault> {
    let is_sane: bool = (1.0 / MAX_RATIO..=MAX_RATIO).contains(&ratio);
    if is_sane { Ok(ratio) } else { Err(Fault::new(subject, ratio, "from 0.0001 to 10000")) }
}

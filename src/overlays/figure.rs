//! Where a link or a joint is. It comes from components, so it follows edits during a pause.

use bevy::prelude::*;

use crate::{
    components::{JointComponent, JointEnds, for_each_component},
    geometry::{Frame, Rotor},
    hierarchy::is_disabled,
    joint_def::{JointDef, JointKind},
    prelude::*,
};

macro_rules! link_filter {
    ($($joint:ident),*) => {
        pub(crate) type HasFigure = Or<(With<Link>, $(With<$joint>,)*)>;
    };
}

for_each_component!(joints, all link_filter!);

/// Gives an entity's frame, true or as it is drawn.
pub(crate) type FrameOf = fn(&World, Entity) -> Option<Frame>;

#[derive(Clone, Copy)]
pub(crate) struct LinkFigure {
    /// Of its ends. A joint with one end has it twice.
    pub frames: [Frame; 2],
    /// Where it is tied to each, in the world.
    pub points: [Vec2; 2],
    pub form: Form,
}

#[derive(Clone, Copy)]
pub(crate) enum Form {
    Distance(LinkKind),
    Joint(JointDef),
}

impl LinkFigure {
    /// `None` if it is no link, lacks an end or has a bad value.
    pub fn of(world: &World, entity: Entity, frame_of: FrameOf) -> Option<Self> {
        let entity: EntityRef = world.get_entity(entity).ok()?;
        if let Some(link) = entity.get::<Link>() {
            let frames: [Frame; 2] = [frame_of(world, link.first)?, frame_of(world, link.second)?];
            let points: [Vec2; 2] = [0, 1].map(|side| frames[side].point(link.anchors[side]));
            return Some(Self { frames, points, form: Form::Distance(link.kind) });
        }
        for_each_component!(joints, J => if let Some(&joint) = entity.get::<J>() {
            return Self::of_joint(world, &mut { joint }, frame_of);
        });
        None
    }

    /// It fills in whatever the joint leaves to the poses of its ends, as a step would.
    pub fn of_joint(world: &World, joint: &mut impl JointComponent, frame_of: FrameOf) -> Option<Self> {
        let ends = joint.ends();
        let frames: [Frame; 2] = [frame_of(world, *ends.first()?)?, frame_of(world, *ends.last()?)?];
        let defined = joint.define(&JointEnds { frames }).ok()?;
        let second: Vec2 = frames[1].point(defined.anchors[1]);
        let first: Vec2 = match defined.def.kind {
            JointKind::Drag => defined.anchors[0],
            JointKind::Friction => second,
            _ => frames[0].point(defined.anchors[0]),
        };
        Some(Self { frames, points: [first, second], form: Form::Joint(defined.def) })
    }

    /// The corners of its line, which for a pulley goes over the sheaves.
    pub fn path(&self) -> impl Iterator<Item = Vec2> + Clone + use<> {
        let sheaves: Option<[Vec2; 2]> = match self.form {
            Form::Joint(JointDef { kind: JointKind::Pulley, sheaves, .. }) => Some(sheaves),
            _ => None,
        };
        [self.points[0]].into_iter().chain(sheaves.into_iter().flatten()).chain([self.points[1]])
    }

    /// In the world.
    pub fn axis(&self, joint: &JointDef) -> Vec2 {
        self.frames[0].rotor.rotate(joint.axis)
    }

    /// The way from a hinge to its second end: now, and at an angle of 0.
    pub fn arms(&self, joint: &JointDef) -> [Vec2; 2] {
        let [first, second] = self.frames;
        let offset: Vec2 = second.position - self.points[1];
        // A wheel's centre is on the hinge, but for rounding.
        let is_centred: bool = offset.length() <= 1e-4 * second.position.abs().max_element();
        let arm: Vec2 = offset.try_normalize().filter(|_| !is_centred).unwrap_or(second.rotor.axis());
        let turn: Rotor = second.rotor * (first.rotor * joint.rest).inverse();
        [arm, turn.inverse().rotate(arm)]
    }
}

/// As it is drawn, between two steps.
pub(crate) fn drawn_frame(world: &World, entity: Entity) -> Option<Frame> {
    let scale: Vec2 = crate::bridge::frame_of(world, entity)?.scale;
    let drawn: &GlobalTransform = world.get(entity).filter(|_| !is_disabled(world, world.entity(entity)))?;
    let x_axis: Vec2 = drawn.affine().x_axis.xy() * scale.x.signum();
    Some(Frame { position: drawn.translation().xy(), rotor: Rotor::from_angle(x_axis.to_angle()), scale })
}

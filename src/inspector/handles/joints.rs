//! The handles of links and joints. They go by the names of fields, so a new joint that has such fields gets them too.

use bevy::{prelude::*, reflect::Typed};

use super::handle::{CanvasHandle, Look};
use crate::{
    bridge::frame_of,
    components::for_each_component,
    geometry::frame::mirrored,
    inspector::{history::Changes, scene::prefab::settle, snapping::Snap},
    joint_def::{JointDef, JointKind},
    overlays::{
        figure::{Form, LinkFigure},
        joints::{ARC, RAIL},
    },
    prelude::*,
    tuning::{Change, Field, Patch, Target, TunableType, copy_of, fields_of},
};

/// A link or a joint as it is now, with all that it leaves to its ends filled in.
pub(in crate::inspector) struct Joint {
    entity: Entity,
    kind: TunableType,
    value: Box<dyn Reflect>,
    figure: LinkFigure,
}

impl Joint {
    pub fn of(world: &World, entity: Entity) -> Option<Self> {
        let mut kind: Option<TunableType> = None;
        for_each_component!(links, L => if world.get::<L>(entity).is_some() {
            kind = Some(TunableType::of::<L>());
        });
        let kind: TunableType = kind?;
        let mut value: Box<dyn Reflect> = copy_of(kind.read(world, entity)?.as_partial_reflect())?;
        settle(world, &mut *value);
        Some(Self { entity, kind, value, figure: LinkFigure::of(world, entity, frame_of)? })
    }

    fn field(&self, name: &str) -> Option<Field> {
        fields_of(self.kind.info)?.into_iter().find(|field| field.name == name)
    }

    fn get<T: Reflect + Typed + Copy>(&self, name: &str) -> Option<T> {
        self.field(name)?.read(self.value.as_partial_reflect())?.try_downcast_ref().copied()
    }

    fn set(&self, name: &str, value: impl Reflect) -> Option<Changes> {
        let patch = Patch::Fields(vec![(self.field(name)?, Patch::whole(value))]);
        Some(vec![(Target::Entity(self.entity), self.kind.clone(), Change::Edit(patch))])
    }

    /// A pivot of the same variant as `wanted` that leaves it where it is. `None` if it has that variant already.
    pub fn pivot_in_place(&self, wanted: Pivot, world: &World) -> Option<Pivot> {
        let given: &Pivot =
            self.field("pivot")?.read(self.kind.read(world, self.entity)?.as_partial_reflect())?.try_downcast_ref()?;
        match wanted {
            _ if core::mem::discriminant(given) == core::mem::discriminant(&wanted) => None,
            Pivot::World(_) => Some(Pivot::World(self.figure.points[1])),
            Pivot::Local { .. } => self.get("pivot"),
            Pivot::Second => None,
        }
    }

    /// `pull` gets the joint as it is in each frame of the drag, since its ends may move.
    fn handle(
        &self,
        at: Vec2,
        look: Look,
        label: &'static str,
        pull: impl Fn(&Self, Vec2, Snap) -> Option<Changes> + Send + Sync + 'static,
    ) -> CanvasHandle {
        let entity: Entity = self.entity;
        CanvasHandle::new(at, look, label, move |world, to, snap| pull(&Self::of(world, entity)?, to, snap))
    }

    /// Snapped to the origin of either end.
    fn spot(&self, point: Vec2, snap: Snap) -> Vec2 {
        snap.point_or(point, [1, 0].map(|side| self.figure.frames[side].position))
    }

    /// The pivot's comes first.
    pub fn handles(&self, pixel: f32) -> Vec<CanvasHandle> {
        let mut handles: Vec<CanvasHandle> = self.pivot_handle().into_iter().collect();
        handles.extend((0..2).filter_map(|side| self.anchor_handle(side)));
        if let Form::Joint(joint) = self.figure.form {
            handles.extend((0..2).filter_map(|side| self.sheave_handle(side)));
            handles.extend((0..2).filter_map(|side| self.limit_handle(&joint, side, pixel)));
            handles.extend([self.one_body_handles(), self.axis_handle(&joint, pixel).into_iter().collect()].concat());
        }
        handles
    }

    fn pivot_handle(&self) -> Option<CanvasHandle> {
        let Pivot::Local { rest_angle, .. } = self.get("pivot")? else { return None };
        Some(self.handle(self.figure.points[1], Look::Round, "moving the pivot", move |joint, to, snap| {
            let anchors: [Vec2; 2] = joint.figure.frames.map(|frame| frame.local_point(joint.spot(to, snap)));
            joint.set("pivot", Pivot::Local { anchors, rest_angle })
        }))
    }

    fn anchor_handle(&self, side: usize) -> Option<CanvasHandle> {
        self.field("anchors")?;
        Some(self.handle(self.figure.points[side], Look::Round, "moving the anchor", move |joint, to, snap| {
            let mut anchors: [Vec2; 2] = joint.get("anchors")?;
            let mut moved: LinkFigure = joint.figure;
            moved.points[side] = joint.spot(to, snap);
            anchors[side] = moved.frames[side].local_point(moved.points[side]);
            Some([joint.set("anchors", anchors)?, joint.paid_out_for(&moved)?].concat())
        }))
    }

    fn sheave_handle(&self, side: usize) -> Option<CanvasHandle> {
        let at: Vec2 = self.get::<[Vec2; 2]>("sheaves")?[side];
        Some(self.handle(at, Look::Round, "moving the sheave", move |joint, to, snap| {
            let Form::Joint(mut def) = joint.figure.form else { return None };
            def.sheaves[side] = snap.point(to);
            let moved = LinkFigure { form: Form::Joint(def), ..joint.figure };
            Some([joint.set("sheaves", def.sheaves)?, joint.paid_out_for(&moved)?].concat())
        }))
    }

    /// The length that leaves it as slack or as taut as it is.
    fn paid_out_for(&self, moved: &LinkFigure) -> Option<Changes> {
        let span = |&LinkFigure { points: [first, second], form, .. }: &LinkFigure| match form {
            Form::Distance(_) => first.distance(second),
            Form::Joint(JointDef { sheaves, ratio, .. }) => {
                first.distance(sheaves[0]) + ratio * second.distance(sheaves[1])
            }
        };
        let more: f32 = span(moved) - span(&self.figure);
        match self.get::<f32>("length") {
            Some(length) => self.set("length", (length + more).max(0.0)),
            None => self.set("length", self.get::<Option<f32>>("length")?.map(|length| length + more)),
        }
    }

    fn one_body_handles(&self) -> Vec<CanvasHandle> {
        let [target, anchor] = self.figure.points;
        let target = self.field("target").map(|_| {
            self.handle(target, Look::Cross, "moving the target", |joint, to, snap| joint.set("target", snap.point(to)))
        });
        let anchor = self.field("anchor").map(|_| {
            self.handle(anchor, Look::Round, "moving the anchor", |joint, to, snap| {
                joint.set("anchor", joint.figure.frames[1].local_point(joint.spot(to, snap)))
            })
        });
        target.into_iter().chain(anchor).collect()
    }

    fn axis_handle(&self, joint: &JointDef, pixel: f32) -> Option<CanvasHandle> {
        self.field("axis")?;
        let at: Vec2 = self.figure.points[0] + self.figure.axis(joint) * 1.4 * RAIL * pixel;
        Some(self.handle(at, Look::Round, "turning the axis", |joint, to, snap| {
            let LinkFigure { frames: [frame, _], points: [from, _], .. } = joint.figure;
            joint.set("axis", mirrored(frame.rotor.inverse().rotate(snap.direction(to - from)), frame.scale))
        }))
    }

    /// Side 0 is the least.
    fn limit_handle(&self, joint: &JointDef, side: usize, pixel: f32) -> Option<CanvasHandle> {
        let limits = |joint: &Self| joint.get::<Option<Limits>>("limits")?.map(|it| [it.min, it.max]);
        let limit: f32 = Some(limits(self)?[side]).filter(|it| it.is_finite())?;
        let def: JointDef = *joint;
        let way =
            move |joint: &Self, angle: f32| Vec2::from_angle(angle * def.handedness).rotate(joint.figure.arms(&def)[1]);
        let turns: bool = def.kind == JointKind::Hinge;
        let offset: Vec2 = if turns { way(self, limit) * ARC * pixel } else { self.figure.axis(&def) * limit };
        Some(self.handle(self.figure.points[0] + offset, Look::Square, "the new limit", move |joint, to, snap| {
            let [min, max] = limits(joint)?;
            let old: f32 = [min, max][side];
            let reach: Vec2 = to - joint.figure.points[0];
            // From where it is, so that it can be wound past half a turn.
            let new: f32 = if turns {
                snap.angle(old + way(joint, old).angle_to(reach.try_normalize()?) * def.handedness)
            } else {
                snap.length(reach.dot(joint.figure.axis(&def)))
            };
            let limits = if side == 0 { Limits { min: new.min(max), max } } else { Limits { min, max: new.max(min) } };
            joint.set("limits", Some(limits))
        }))
    }
}

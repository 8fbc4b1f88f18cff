//! What ties a body in the engine to its entity's `Transform`.

use core::f32::consts::{FRAC_PI_2, FRAC_PI_4};
use std::sync::Arc;

use bevy::prelude::*;
use macro_rules_attribute::macro_rules_derive;

use super::bodies::BodyMeta;
use crate::{
    engine::{Body, BodyId, BodyKind},
    geometry::{Frame, Rotor, frame},
    state::{EntityMap, State, Value, impl_value},
};

/// A turn longer than this in one step, in radians, adds no spin.
const LONGEST_TURN: f32 = FRAC_PI_4;

/// A kinematic body sweeps through a turn of up to this in one step. The margin is for rounding.
pub(crate) const LONGEST_SWEEP: f32 = FRAC_PI_2 + 1e-3;

/// Where a body with a parent hangs in the hierarchy.
#[derive(Clone, Copy, Debug, PartialEq)]
#[macro_rules_derive(impl_value!)]
pub(crate) struct ParentFrame {
    pub parent: Entity,
    /// The nearest body above, if any.
    pub anchor: Option<(Entity, BodyId)>,
    /// The parent's frame within the anchor's, or within the world if there is none.
    pub between: Frame,
    /// The parent's frame in the world, as of the last written pose.
    pub world: Frame,
    /// How far the last step turned the anchor.
    pub anchor_turn: f32,
}

/// An edit is the difference between a `Transform` and the pose here, which was last written to it.
#[derive(Clone, Debug, Default)]
#[repr(align(64))]
pub(crate) struct WrittenPose {
    pub rotation: Quat,
    pub translation: Vec2,
    pub scale: Vec2,
    /// From the written pose back to the one before, for smoothing.
    pub lag: Vec2,
    pub turn_lag: f32,
    /// The translation as last drawn or written, where the next lag starts. An edit that was drawn
    /// at once must not be smoothed in again.
    pub seen: Vec2,
    /// How much of a kinematic body's coming turn has been drawn.
    pub seen_turn: f32,
    pub parent_frame: Option<Arc<ParentFrame>>,
}

/// A change to a body's pose, in the world.
#[derive(Clone, Copy, Default)]
pub(crate) struct Edit {
    pub moved: Vec2,
    pub turned: f32,
}

impl Edit {
    pub fn is_teleport(&self, teleport_distance: Option<f32>) -> bool {
        teleport_distance.is_some_and(|longest| self.moved.length_squared() > longest * longest)
    }

    pub fn teleports_rotation(&self, body: &Body) -> bool {
        self.turned.abs() > if body.kind() == BodyKind::Kinematic { LONGEST_SWEEP } else { LONGEST_TURN }
    }
}

impl WrittenPose {
    pub fn parent_frame(&self) -> Frame {
        self.parent_frame.as_ref().map_or(Frame::IDENTITY, |parent_frame| parent_frame.world)
    }

    /// Whether `transform` is neither edited nor resized.
    #[inline(always)]
    pub fn matches(&self, transform: &Transform) -> bool {
        let own = (self.translation, self.scale);
        let other = (transform.translation.xy(), transform.scale.xy());
        (Vec4::from(own) == Vec4::from(other)) & (transform.rotation == self.rotation)
    }

    #[inline]
    pub fn is_edited(&self, transform: &Transform) -> bool {
        transform.translation.xy() != self.translation || transform.rotation != self.rotation
    }

    /// Whether `transform` gives the colliders other sizes than they have.
    #[inline]
    pub fn is_resized(&self, transform: &Transform, meta: &Option<BodyMeta>) -> bool {
        transform.scale.xy() != self.scale
            || (transform.rotation != self.rotation
                && meta.as_ref().is_some_and(|meta| meta.flipped != frame::is_flipped(transform.rotation)))
    }

    /// The edit that `transform` holds for `body`.
    pub fn edit(&self, transform: &Transform, body: &Body) -> Edit {
        let parent = self.parent_frame();
        let rotor = || parent.outer_rotor(frame::rotor_of(transform.rotation));
        let is_no_turn = transform.rotation == self.rotation
            || frame::is_flipped(transform.rotation) != frame::is_flipped(self.rotation);
        Edit {
            moved: parent.vector(transform.translation.xy() - self.translation),
            turned: if is_no_turn { 0.0 } else { (rotor() * body.rotor.inverse()).angle() },
        }
    }

    /// Moves `body` by the edit that `transform` holds, and returns that.
    pub fn take_edit(&mut self, transform: &Transform, body: &mut Body) -> Edit {
        let edit = self.edit(transform, body);
        let translation = transform.translation.xy();
        if translation != self.translation {
            body.place(if self.parent_frame.is_some() { body.position + edit.moved } else { translation });
        }
        if transform.rotation != self.rotation {
            body.orient(self.parent_frame().outer_rotor(frame::rotor_of(transform.rotation)));
        }
        self.translation = translation;
        self.rotation = transform.rotation;
        edit
    }

    /// Returns the edit that `transform` holds, for `body` to travel. Only a kinematic body travels
    /// a turn; any other is taken at once.
    pub fn take_edit_as_steering(&mut self, transform: &Transform, body: &mut Body) -> Edit {
        let mut edit = self.edit(transform, body);
        let sweeps = body.kind() == BodyKind::Kinematic
            && body.mobility().z > 0.0
            && edit.turned != 0.0
            && !edit.teleports_rotation(body);
        if transform.rotation != self.rotation && !sweeps {
            body.orient(self.parent_frame().outer_rotor(frame::rotor_of(transform.rotation)));
            edit.turned = 0.0;
        }
        self.translation = transform.translation.xy();
        self.rotation = transform.rotation;
        edit
    }

    /// Puts `body` where the written pose is within `parent`.
    pub fn place_in(&mut self, body: &mut Body, parent: Frame) {
        body.place(parent.point(self.translation));
        body.orient(parent.outer_rotor(frame::rotor_of(self.rotation)));
        self.forget_lag();
    }

    pub fn forget_lag(&mut self) {
        self.lag = Vec2::ZERO;
        self.turn_lag = 0.0;
        self.seen = self.translation;
        self.seen_turn = 0.0;
    }

    pub fn take_lag_of(&mut self, other: &Self) {
        self.lag = other.lag;
        self.turn_lag = other.turn_lag;
        self.seen = other.seen;
        self.seen_turn = other.seen_turn;
    }

    /// Writes `body`'s position and, if `turned`, its rotation. An edit that has not been taken yet
    /// is carried over on top. Returns whether there was anything to write.
    #[inline(always)]
    pub fn write(&mut self, body: &Body, turned: bool, transform: &mut Transform) -> bool {
        let (translation, rotor) = match &self.parent_frame {
            None => (body.position, body.rotor),
            Some(parent_frame) => {
                (parent_frame.world.local_point(body.position), parent_frame.world.local_rotor(body.rotor))
            }
        };
        let moved = translation != self.translation;
        if moved {
            let edit = transform.translation.xy() - self.translation;
            (transform.translation.x, transform.translation.y) = (translation + edit).into();
            self.translation = translation;
        }
        if turned {
            self.write_rotor(rotor, transform);
        }
        moved | turned
    }

    #[inline(always)]
    fn write_rotor(&mut self, rotor: Rotor, transform: &mut Transform) {
        let rotation = frame::with_rotor(self.rotation, rotor);
        transform.rotation = if transform.rotation == self.rotation {
            rotation
        } else {
            frame::turned(transform.rotation, rotor * frame::rotor_of(self.rotation).inverse())
        };
        self.rotation = rotation;
    }
}

/// How bodies were being drawn is left out.
pub(crate) struct SavedPoses {
    /// Without `Quat`'s alignment.
    poses: Vec<([f32; 4], Vec2, Vec2)>,
    parent_frames: Vec<(usize, Arc<ParentFrame>)>,
}

impl State for Vec<WrittenPose> {
    type Saved = SavedPoses;

    fn save(&mut self) -> SavedPoses {
        let mut parent_frames = Vec::new();
        let pose = |(slot, pose): (usize, &WrittenPose)| {
            parent_frames.extend(pose.parent_frame.clone().map(|parent_frame| (slot, parent_frame)));
            (pose.rotation.to_array(), pose.translation, pose.scale)
        };
        SavedPoses { poses: self.iter().enumerate().map(pose).collect(), parent_frames }
    }

    fn load(&mut self, saved: &SavedPoses) {
        let pose = |&(rotation, translation, scale): &([f32; 4], Vec2, Vec2)| WrittenPose {
            rotation: Quat::from_array(rotation),
            translation,
            scale,
            seen: translation,
            ..default()
        };
        self.clear();
        self.extend(saved.poses.iter().map(pose));
        for (slot, parent_frame) in saved.parent_frames.iter() {
            self[*slot].parent_frame = Some(Arc::clone(parent_frame));
        }
    }

    fn remap(&mut self, map: &EntityMap) {
        for pose in self {
            pose.parent_frame.remap(map);
        }
    }

    fn saved_size(saved: &SavedPoses, beside: Option<&SavedPoses>) -> usize {
        size_of_val(&saved.poses[..]) + saved.parent_frames.heap_size(beside.map(|it| &it.parent_frames))
    }
}

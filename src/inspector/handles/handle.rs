//! A point on the canvas that edits something when it is dragged.

use std::sync::Arc;

use bevy::{prelude::*, reflect::Typed};

use crate::{
    inspector::{history::Changes, snapping::Snap},
    tuning::{Change, Patch, Target, TunableType},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::inspector) enum Look {
    /// For a size or a corner.
    Square,
    /// For an angle or a pivot.
    Round,
    /// For moving.
    Cross,
    /// For a corner that is yet to be.
    Dot,
}

type Pull = Arc<dyn Fn(&World, Vec2, Snap) -> Option<Changes> + Send + Sync>;

#[derive(Clone)]
pub(in crate::inspector) struct CanvasHandle {
    /// In the world.
    pub at: Vec2,
    pub look: Look,
    /// What undo calls it.
    pub label: &'static str,
    /// Gives the edits that take it to a point.
    pub pull: Pull,
}

impl CanvasHandle {
    pub(super) fn new(
        at: Vec2,
        look: Look,
        label: &'static str,
        pull: impl Fn(&World, Vec2, Snap) -> Option<Changes> + Send + Sync + 'static,
    ) -> Self {
        Self { at, look, label, pull: Arc::new(pull) }
    }
}

pub(super) fn set<T: Component + FromReflect + Typed + Default>(
    entity: Entity,
    value: T,
) -> (Target, TunableType, Change) {
    (Target::Entity(entity), TunableType::of::<T>(), Change::Edit(Patch::whole(value)))
}

//! Keeps the bodies that have a body above them in line with it.

use std::{collections::BTreeSet, sync::Arc};

use bevy::prelude::*;

use super::Store;
use crate::{engine::BodyId, geometry::Rotor};

/// Rewrites nested bodies' `Transform`s, so that they stay put while the bodies above are edited.
pub(crate) fn follow_anchors(world: &mut World, store: &mut Store) {
    let nested = core::mem::take(&mut store.bodies.nested);
    for &id in &nested {
        let before = store.bodies.poses[id.0 as usize].parent_frame();
        update_parent_frame(store, id);
        let entity = store.bodies.entity(id);
        let (pose, body) = store.pose_and_body(id);
        let after = pose.parent_frame();
        let mirrored = after.handedness() != before.handedness();
        // A flip about y is held as a flip about x and a half turn. The body must get both.
        if mirrored && (after.rotor * before.rotor.inverse()).axis().x < 0.0 {
            body.orient(body.rotor * Rotor::HALF_TURN);
        }
        if let Some(mut transform) = entity.filter(|_| after != before).and_then(|it| world.get_mut::<Transform>(it)) {
            pose.write(body, after.rotor != before.rotor || mirrored, &mut transform);
            pose.seen = pose.translation;
        }
        if mirrored {
            store.engine.wake(id);
        }
    }
    store.bodies.nested = nested;
}

/// Updates the parent frames of them all.
pub(crate) fn update_parent_frames(store: &mut Store) {
    let nested: BTreeSet<BodyId> = core::mem::take(&mut store.bodies.nested);
    for &id in &nested {
        update_parent_frame(store, id);
    }
    store.bodies.nested = nested;
}

/// Updates a nested body's parent frame.
fn update_parent_frame(store: &mut Store, id: BodyId) {
    let Some((_, anchor)) =
        store.bodies.poses[id.0 as usize].parent_frame.as_ref().and_then(|parent_frame| parent_frame.anchor)
    else {
        return;
    };
    let frame = store.frame_of(anchor);
    let turn = store.engine.body(anchor).turn;
    if let Some(parent_frame) = store.bodies.poses[id.0 as usize].parent_frame.as_mut().map(Arc::make_mut) {
        parent_frame.world = frame.then(parent_frame.between);
        parent_frame.anchor_turn = turn;
    }
}

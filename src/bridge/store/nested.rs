//! Keeps the bodies that have a body above them in line with it.

use std::{collections::BTreeSet, sync::Arc};

use bevy::prelude::*;

use super::Store;
use crate::{engine::BodyId, geometry::Rotor};

/// Rewrites nested bodies' `Transform`s, so that they stay put while the bodies above are edited.
pub(crate) fn follow_anchors(world: &mut World, store: &mut Store) {
    let nested = core::mem::take(&mut store.bodies.nested);
    for &id in &nested {
        let before = store.bodies.bindings[id.0 as usize].parent_frame();
        remount(store, id);
        let entity = store.bodies.entity(id);
        let (binding, body) = store.bound_body(id);
        let after = binding.parent_frame();
        let mirrored = after.handedness() != before.handedness();
        // A flip about y is held as a flip about x and a half turn. The body must get both.
        if mirrored && (after.rotor * before.rotor.inverse()).axis().x < 0.0 {
            body.orient(body.rotor * Rotor::HALF_TURN);
        }
        if let Some(mut transform) = entity.filter(|_| after != before).and_then(|it| world.get_mut::<Transform>(it)) {
            binding.write(body, after.rotor != before.rotor || mirrored, &mut transform);
            binding.seen = binding.translation;
        }
        if mirrored {
            store.engine.rouse(id);
        }
    }
    store.bodies.nested = nested;
}

/// Updates the parent frames of them all.
pub(crate) fn remount_all(store: &mut Store) {
    let nested: BTreeSet<BodyId> = core::mem::take(&mut store.bodies.nested);
    for &id in &nested {
        remount(store, id);
    }
    store.bodies.nested = nested;
}

/// Updates a nested body's parent frame.
fn remount(store: &mut Store, id: BodyId) {
    let Some((_, anchor)) = store.bodies.bindings[id.0 as usize].mount.as_ref().and_then(|mount| mount.anchor) else {
        return;
    };
    let (frame, turn) = (store.frame_of(anchor), store.engine.body(anchor).turn);
    if let Some(mount) = store.bodies.bindings[id.0 as usize].mount.as_mut().map(Arc::make_mut) {
        (mount.world, mount.anchor_turn) = (frame.then(mount.between), turn);
    }
}

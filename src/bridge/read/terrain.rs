//! Carries an edit of static terrain into the engine, patch by patch.

use core::ops::Range;

use bevy::prelude::*;

use crate::{
    bridge::store::{EntityRecord, TerrainCopy},
    components::{Piece, TerrainCollider},
    engine::{ColliderSpec, Engine, PieceId},
    validation::Fault,
};

pub(super) struct TerrainEdit {
    /// The indices of the pieces that are gone.
    pub removed: Vec<Range<u32>>,
    pub added: Vec<Piece>,
}

/// `None` if more than the ground has changed since `known`, so that every piece must be read.
pub(super) fn read_edit(
    collider: &TerrainCollider,
    known: &TerrainCopy,
    now: &TerrainCopy,
) -> Result<Option<TerrainEdit>, Fault> {
    if known.common != now.common || known.scale != now.scale {
        return Ok(None);
    }
    let [removed, added] = known.terrain.changes_to(&now.terrain);
    let added: Vec<Piece> = collider.define_patches(added.into_iter().map(|patch| &**patch), now.scale)?.into_vec();
    Ok(Some(TerrainEdit { removed: removed.into_iter().map(|patch| patch.ids.clone()).collect(), added }))
}

/// `added` are in order.
pub(super) fn apply_edit(
    engine: &mut Engine,
    record: &mut EntityRecord,
    removed: &[Range<PieceId>],
    added: impl Iterator<Item = ColliderSpec>,
) {
    for range in removed {
        let [start, end] = [range.start, range.end].map(|id| record.colliders.partition_point(|it| it.0 < id));
        for (_, id) in record.colliders.drain(start..end) {
            engine.remove_collider(id);
        }
    }
    let kept: usize = record.colliders.len();
    record.colliders.extend(added.map(|spec| (spec.label.order.piece, engine.add_collider(spec))));
    // New patches have the highest ids, unless the game has put back an earlier version.
    if !record.colliders[kept.saturating_sub(1)..].is_sorted_by_key(|it| it.0) {
        record.colliders.sort_unstable_by_key(|it| it.0);
    }
}

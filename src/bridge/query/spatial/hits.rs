//! What spatial queries find.

use bevy::prelude::*;

use crate::engine::{ColliderLabel, Placed, QueryHit, SortKey};

/// A collider that a [`SpatialQuery`](crate::SpatialQuery) found.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The body, or the static collider.
    pub entity: Entity,
    /// The entity that has the shape: `entity` or a descendant.
    pub collider: Entity,
    /// The cell, if the shape is a [`TileCollider`](crate::TileCollider).
    pub cell: Option<IVec2>,
    /// On the collider, in the world.
    pub point: Vec2,
    /// Out of the collider.
    pub normal: Vec2,
    /// How far a cast went, or how far away the nearest point is. For an overlap it is minus the depth.
    pub distance: f32,
    /// Whether the collider, or the cell, is solid from one side only.
    pub is_one_way: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Find {
    pub label: ColliderLabel,
    pub query_hit: QueryHit,
    is_one_way: bool,
}

impl Find {
    #[inline]
    pub fn new(placed: &Placed, query_hit: QueryHit) -> Self {
        Self { label: placed.label, query_hit, is_one_way: placed.up.is_some() }
    }

    /// Ties go to the older entity, so the answer does not depend on the order of the search.
    pub fn cmp(&self, other: &Self) -> core::cmp::Ordering {
        self.query_hit.distance.total_cmp(&other.query_hit.distance).then(self.label.order.cmp(&other.label.order))
    }

    #[inline]
    pub fn keep_if_nearer(self, best: &mut Option<Self>, limit: &mut f32) {
        if best.is_none_or(|best| self.cmp(&best).is_lt()) {
            *best = Some(self);
            *limit = self.query_hit.distance;
        }
    }

    #[inline]
    pub fn hit(self) -> Hit {
        let side = self.label;
        let QueryHit { point, normal, distance } = self.query_hit;
        Hit {
            entity: side.body,
            collider: side.collider,
            cell: side.cell(),
            point,
            normal,
            distance,
            is_one_way: self.is_one_way,
        }
    }
}

/// The nearest for each entity or cell, nearest first.
pub(super) fn nearest_of_each(mut finds: Vec<Find>) -> Vec<Hit> {
    let key = |find: &Find| {
        let SortKey { key, piece } = find.label.order;
        (key, piece.as_cell().map(|_| piece))
    };
    finds.sort_by(|a, b| key(a).cmp(&key(b)).then(a.cmp(b)));
    finds.dedup_by_key(|find| key(find));
    finds.sort_unstable_by(Find::cmp);
    finds.into_iter().map(Find::hit).collect()
}

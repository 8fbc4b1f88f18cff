//! Static tile maps. A cell is one byte, until a moving collider comes near. Then the map lends it
//! to the static colliders, and takes it back once it is in no pair.

use std::{collections::BTreeMap, sync::Arc};

use bevy::math::{UVec2, Vec2};
use fearless_simd::Level;
use macro_rules_attribute::macro_rules_derive;

use super::{bvh::Bvh, categories::Wanted, index::SpatialIndex};
use crate::{
    engine::{
        collider::{ColliderId, ColliderLabel, ColliderSpec, Colliders, PieceId, Placed, SortKey},
        parallel::Workers,
        time_step::Step,
    },
    geometry::{
        Aabb, Grid, Shape,
        math::{blur, unrotate},
    },
    state::{Slab, impl_plain_value, impl_state, impl_value},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct MapId(pub u32);

/// What fills the cells that have `symbol`. Lengths are along the map's axes.
#[derive(Clone, Debug, PartialEq)]
#[macro_rules_derive(impl_value!)]
pub(crate) struct CellKind {
    pub symbol: u8,
    pub shape: Shape,
    /// From the middle of the cell to the shape's origin.
    pub offset: Vec2,
    pub up: Option<Vec2>,
}

#[derive(Clone, Debug, PartialEq)]
#[macro_rules_derive(impl_value!)]
pub(crate) struct MapSpec {
    /// The map's pose, and all that its cells share.
    pub common: ColliderSpec,
    pub grid: Grid,
    /// A cell with none of their symbols is empty.
    pub kinds: Vec<CellKind>,
}

impl MapSpec {
    pub fn bounds(&self) -> Aabb {
        let bounds = Shape::Box { half_size: self.grid.half_size() }.bounds(self.common.axis);
        bounds.shifted(self.common.position)
    }

    /// `None` if it is empty.
    #[inline]
    pub fn placed(&self, cell: UVec2, symbol: u8) -> Option<Placed<'_>> {
        let kind = self.kinds.iter().find(|kind| kind.symbol == symbol)?;
        let spec = &self.common;
        Some(Placed {
            spec,
            label: ColliderLabel { order: SortKey { piece: PieceId::cell(cell), ..spec.label.order }, ..spec.label },
            shape: &kind.shape,
            center: spec.position + spec.axis.rotate(self.grid.center_of(cell) + kind.offset),
            axis: spec.axis,
            up: kind.up.map(|up| spec.axis.rotate(up)),
        })
    }

    /// The cell as a collider of its own, unless it is empty.
    pub fn collider(&self, index: usize, symbol: u8) -> Option<ColliderSpec> {
        let Placed { label, shape, center, axis, up, .. } = self.placed(self.grid.cell_of(index), symbol)?;
        let up = up.map(|up| unrotate(axis, up));
        Some(ColliderSpec { shape: shape.clone(), position: center, up, label, ..self.common.clone() })
    }
}

#[derive(Clone)]
#[macro_rules_derive(impl_value!)]
pub(crate) struct TileMap {
    pub spec: MapSpec,
    pub cells: Arc<Vec<u8>>,
    /// By the cell's index.
    pub lent: BTreeMap<usize, ColliderId>,
}

#[derive(Default)]
#[macro_rules_derive(impl_state!)]
pub(crate) struct TileMaps {
    pub maps: Slab<Option<TileMap>>,
    pub tree: Bvh,
    /// Where cells have appeared since the last step, which sleepers must look at too.
    fresh: Option<Aabb>,
    pub lent: usize,
    pub lent_after_recall: usize,
}

impl TileMaps {
    pub fn count(&self) -> usize {
        self.maps.len()
    }

    pub fn refresh(&mut self) {
        self.tree.refresh(&[], &Workers::ALONE);
    }

    /// Visits the filled cells that `bounds` crosses, with their maps and indices.
    #[inline]
    pub fn cast<'a>(
        &'a self,
        level: Level,
        bounds: Aabb,
        motion: Vec2,
        limit: &mut f32,
        mut visit: impl FnMut(MapId, usize, Placed<'a>, &mut f32),
    ) {
        self.tree.cast(level, Wanted::All, bounds, motion, limit, &mut |id, limit| {
            let Some(TileMap { spec, cells, .. }) = &self.maps[id] else { return };
            let ColliderSpec { position, axis, .. } = spec.common;
            let half_size = Shape::Box { half_size: bounds.half_size() }.bounds(unrotate(axis, Vec2::X)).max;
            let local = Aabb::around(unrotate(axis, bounds.center() - position), half_size);
            let rounding = blur(position.abs() + spec.grid.half_size());
            spec.grid.march(local.grown(rounding), unrotate(axis, motion), limit, |cell, limit| {
                let index = spec.grid.index_of(cell);
                if let Some(placed) = spec.placed(cell, cells[index]) {
                    visit(MapId(id), index, placed, limit);
                }
            });
        });
    }

    /// Lends the cells that moving colliders may touch in this step.
    pub fn lend(&mut self, colliders: &mut Colliders, moving: &SpatialIndex, step: &Step, workers: &Workers) {
        let fresh = self.fresh.take();
        if self.count() == 0 {
            return;
        }
        let mut seekers: Vec<u32> = colliders.moving.active.slots().map(|index| index as u32).collect();
        if let Some(fresh) = fresh {
            moving.cast(
                step.settings.level,
                Wanted::All,
                fresh.grown(step.skin()),
                Vec2::ZERO,
                &mut 1.0,
                |index, _| seekers.push(index),
            );
        }
        let mut wanted = workers.collect(&mut seekers, 256, |_, seekers, found| {
            for seeker in seekers.iter().map(|&index| &colliders.moving[index]) {
                let bounds = seeker.bounds().grown(seeker.motion_margin + step.skin());
                self.cast(step.settings.level, bounds, seeker.motion, &mut 1.0, |id, index, cell, _| {
                    if cell.spec.filter.meets(seeker.spec.filter) && !self.map(id).lent.contains_key(&index) {
                        found.push((id.0, index, fresh.is_some_and(|fresh| fresh.overlaps(cell.bounds()))));
                    }
                });
            }
        });
        wanted.sort_unstable();
        wanted.dedup();
        self.lent += wanted.len();
        for (id, index, is_fresh) in wanted {
            let map = self.map_mut(MapId(id));
            let spec = map.spec.collider(index, map.cells[index]).expect("only filled cells are visited");
            map.lent.insert(index, colliders.insert(spec, is_fresh));
        }
    }

    pub fn map(&self, id: MapId) -> &TileMap {
        self.maps[id.0].as_ref().expect("the map exists")
    }

    pub fn map_mut(&mut self, id: MapId) -> &mut TileMap {
        self.maps[id.0].as_mut().expect("the map exists")
    }

    pub fn freshen(&mut self, region: Aabb) {
        self.fresh = Some(self.fresh.map_or(region, |fresh| fresh.union(region)));
    }

    pub fn index(&mut self, id: MapId) {
        let bounds = self.map(id).spec.bounds();
        self.tree.set(id.0, bounds);
        self.freshen(bounds);
    }
}

impl_plain_value!(MapId);

//! Keeps fluid out of soft bodies.
//!
//! A ring with a `Pressure` is already full. Fluid that it was spawned over would be crushed between the skin and that
//! pressure, and never come to rest.

use bevy::math::{DVec2, Vec2};

use super::{Fluids, grid, particle::FluidSpec};
use crate::{
    engine::{
        broad_phase::QueryView,
        constraint::{End, Links},
    },
    geometry::{
        Aabb,
        outline::{edges, encloses},
    },
};

impl Fluids {
    /// Removes the awake particles within each ring that has a skin of solid links which they meet.
    pub(super) fn empty_rings(&mut self, links: &Links, view: QueryView) {
        let mut doomed: Vec<usize> = Vec::new();
        for ring in links.areas.iter().flat_map(|&slot| &links.slab[slot]) {
            let ends: &[End] = &ring.spec.ends;
            if !ends.iter().any(|end| view.bodies.is_awake(end.body)) {
                continue;
            }
            let corners: Vec<DVec2> = ends.iter().map(|end| end.in_world(view.bodies).0.as_dvec2()).collect();
            let bounds: Aabb =
                corners.iter().map(|it| Aabb::around(it.as_vec2(), Vec2::ZERO)).fold(Aabb::EMPTY, Aabb::union);
            // A ring with gaps would be a drain.
            let is_sealed = |end: &End, fluid: &FluidSpec| {
                let specs = view.colliders.of_body(end.body).iter().map(|&id| &view.colliders[id].spec);
                let halves = specs.filter(|spec| spec.label.is_a_link_half());
                halves.filter(|spec| !spec.roles.sensor && fluid.meets(spec)).count() >= 2
            };
            let mut within: Vec<usize> = grid::within(&self.awake[..self.sorted], bounds, self.scale.range())
                .filter(|&index| encloses(edges(&corners), self.awake[index].position))
                .collect();
            within.sort_unstable_by_key(|&index| self.awake[index].fluid.0);
            for indices in within.chunk_by(|&a, &b| self.awake[a].fluid == self.awake[b].fluid) {
                if ends.iter().all(|end| is_sealed(end, self.spec(self.awake[indices[0]].fluid))) {
                    doomed.extend_from_slice(indices);
                }
            }
        }
        if !doomed.is_empty() {
            doomed.sort_unstable();
            self.retain(|index, _| doomed.binary_search(&index).is_err());
        }
    }
}

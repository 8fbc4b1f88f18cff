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
    /// Removes the awake particles within each ring whose skin they meet.
    pub(in crate::engine) fn empty_rings(&mut self, links: &Links, view: QueryView) {
        if self.awake.is_empty() {
            return;
        }
        let mut doomed: Vec<usize> = Vec::new();
        for ring in links.areas.iter().flat_map(|&slot| &links.slab[slot]) {
            let ends: &[End] = &ring.spec.ends;
            if !ends.iter().any(|end| view.bodies.is_awake(end.body)) {
                continue;
            }
            let corners: Vec<DVec2> = ends.iter().map(|end| end.in_world(view.bodies).0.as_dvec2()).collect();
            let bounds: Aabb =
                corners.iter().map(|it| Aabb::around(it.as_vec2(), Vec2::ZERO)).fold(Aabb::EMPTY, Aabb::union);
            let is_skin = |end: &End, fluid: &FluidSpec| {
                let specs = view.colliders.of_body(end.body).iter().map(|&id| &view.colliders[id].spec);
                specs.filter(|spec| !spec.roles.sensor).any(|spec| fluid.meets(spec))
            };
            doomed.extend(grid::within(&self.awake[..self.sorted], bounds, self.scale.range()).filter(|&index| {
                encloses(edges(&corners), self.awake[index].position)
                    && ends.iter().all(|end| is_skin(end, self.spec(self.awake[index].fluid)))
            }));
        }
        if !doomed.is_empty() {
            doomed.sort_unstable();
            self.retain(|index, _| doomed.binary_search(&index).is_err());
        }
    }
}

//! How much of each body lies within a collider.

use bevy::math::Vec2;

use crate::{
    engine::{
        Engine,
        body::BodyId,
        broad_phase::{MapId, Wanted},
        collider::{ColliderId, ColliderLabel, ColliderSpec, Placed},
        contact::can_meet,
    },
    geometry::{self, Aabb, math::unrotate},
};

/// The part of a body's solid collider that lies within another collider.
#[derive(Clone, Copy, Debug)]
pub(crate) struct OverlapArea {
    /// The body's collider, and the other.
    pub labels: [ColliderLabel; 2],
    pub area: f32,
    /// In the world.
    pub centroid: Vec2,
}

impl Engine {
    pub fn placed(&self, id: ColliderId) -> Placed<'_> {
        self.view().placed(id)
    }

    pub fn placed_on(&self, body: BodyId) -> impl Iterator<Item = Placed<'_>> {
        self.colliders.of_body(body).iter().map(|&id| self.placed(id))
    }

    /// In no fixed order.
    pub fn overlap_areas_in(&self, id: ColliderId, found: &mut Vec<OverlapArea>) {
        let own = self.placed(id);
        self.visit_guests(own.spec, own.bounds(), |guest| found.extend(OverlapArea::of(&guest, &own)));
    }

    /// Likewise for the cells of a static map.
    pub fn overlap_areas_in_map(&self, id: MapId, found: &mut Vec<OverlapArea>) {
        let (map, _) = self.map(id);
        self.visit_guests(&map.common, map.bounds(), |guest| {
            self.tile_maps.cast(self.level(), guest.bounds(), Vec2::ZERO, &mut 1.0, |owner, _, cell, _| {
                found.extend((owner == id).then(|| OverlapArea::of(&guest, &cell)).flatten());
            });
        });
    }

    /// Whether links hold it, and it has no solid collider.
    #[inline]
    pub fn is_a_bare_point(&self, id: BodyId) -> bool {
        self.bodies
            .slots()
            .get(id.0 as usize)
            .is_some_and(|it| it.links > 0 && it.min_extent == f32::INFINITY && !it.is_pinned())
    }

    /// The [bare points](Self::is_a_bare_point) in `region`, with their centres of mass. One may come twice.
    pub fn bare_points(&self, region: Aabb) -> impl Iterator<Item = (BodyId, Vec2)> {
        let points = self
            .links
            .possible_bare_points()
            .filter(|&id| self.is_a_bare_point(id))
            .map(|id| (id, self.bodies[id].center_of_mass()));
        points.filter(move |&(_, point)| region.overlaps(Aabb::around(point, Vec2::ZERO)))
    }

    /// Adds the bare points within a collider, with its spec.
    pub fn bare_points_in(&self, id: ColliderId, mut visit: impl FnMut(BodyId, Vec2, &ColliderSpec)) {
        let host: Placed = self.placed(id);
        for (body, at) in self.bare_points(host.bounds()).filter(|&(_, at)| holds(&host, at)) {
            visit(body, at, host.spec);
        }
    }

    /// Likewise for the cells of a static map.
    pub fn bare_points_in_map(&self, id: MapId, mut visit: impl FnMut(BodyId, Vec2, &ColliderSpec)) {
        for (body, point) in self.bare_points(self.map(id).0.bounds()) {
            self.tile_maps.cast(
                self.level(),
                Aabb::around(point, Vec2::ZERO),
                Vec2::ZERO,
                &mut 1.0,
                |owner, _, cell, _| {
                    if owner == id && holds(&cell, point) {
                        visit(body, point, cell.spec);
                    }
                },
            );
        }
    }

    fn visit_guests<'a>(&'a self, host: &ColliderSpec, region: Aabb, mut visit: impl FnMut(Placed<'a>)) {
        self.broad_phase.moving.visit_among(self.level(), Wanted::Meeting(host.filter), region, |index| {
            let guest = self.placed(ColliderId::moving(index));
            if !guest.spec.roles.sensor
                && host.label.body != guest.label.body
                && can_meet(host, guest.spec, Some(&self.links))
            {
                visit(guest);
            }
        });
    }
}

fn holds(host: &Placed, point: Vec2) -> bool {
    geometry::nearest(host.turned(), (&geometry::Shape::POINT, Vec2::X), point - host.center).distance <= 0.0
}

impl OverlapArea {
    fn of(guest: &Placed, host: &Placed) -> Option<Self> {
        let offset = host.center - guest.center;
        let radius: f32 = guest.shape.outer_radius();
        let is_within: bool = match *host.shape {
            geometry::Shape::Circle { radius: room } => offset.length() + radius < room,
            geometry::Shape::Box { half_size } => (unrotate(host.axis, offset).abs() + radius).cmplt(half_size).all(),
            _ => false,
        };
        let (area, arm): (f32, Vec2) = if is_within {
            (guest.shape.area(), Vec2::ZERO)
        } else if geometry::nearest(guest.turned(), host.turned(), offset).distance > 0.0 {
            return None;
        } else {
            geometry::common_part(guest.turned(), host.turned(), offset)
        };
        Some(Self { labels: [guest.label, host.label], area, centroid: guest.center + arm })
    }
}

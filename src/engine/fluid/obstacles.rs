//! Finds the solids near a place, and where their stand-ins are taking them.

use bevy::math::{DVec2, Vec2, Vec3, Vec3Swizzles};
use smallvec::SmallVec;

use super::{
    confine::Confinement,
    coupling::{StandIn, move_of_point},
    particle::FluidSpec,
    solid_links::LinkHalf,
};
use crate::{
    engine::{
        body::{Body, BodyId},
        broad_phase::Wanted,
        collider::Placed,
    },
    geometry::{
        Aabb, Rotor, Surface,
        math::{blur, max, min, unrotate},
    },
};

/// A collider before and after a move.
pub(super) struct Obstacle<'a> {
    pub placed: Placed<'a>,
    pub centers: [DVec2; 2],
    pub axes: [Vec2; 2],
    /// Its body's centre of mass or, for a half of a link, its end.
    pub pivot: DVec2,
    /// As in [`StandIn`], about the pivot, if the fluid can move it.
    pub correction: Option<Vec3>,
    pub link_half: Option<&'a LinkHalf>,
    /// Along its own axes.
    pub bounds: Aabb,
}

pub(super) type Surfaces = SmallVec<[(BodyId, Surface); 8]>;

pub(super) fn distance_among(surfaces: &Surfaces, is_wanted: impl Fn(BodyId) -> bool) -> f32 {
    surfaces.iter().filter(|it| is_wanted(it.0)).map(|it| it.1.distance).fold(f32::INFINITY, min)
}

impl<'a> Confinement<'a> {
    /// The solids that may come within reach of `region`, in a fixed order.
    pub fn gather(&self, region: Aabb, obstacles: &mut Vec<Obstacle<'a>>) {
        let region: Aabb = region.grown(self.scale.reach() + blur(region.min.abs().max(region.max.abs())));
        obstacles.clear();
        self.view.visit_regions(Wanted::All, region.grown(self.stand_ins.stray), region, |placed: Placed<'a>| {
            if placed.spec.roles.sensor {
                return;
            }
            let obstacle: Obstacle = match self.stand_ins.link_half(placed.label.order) {
                Some(half) => self.obstacle_on_link(placed, half),
                None => self.obstacle_on_body(placed),
            };
            let [before, after]: [Aabb; 2] =
                [0, 1].map(|end| placed.shape.bounds(obstacle.axes[end]).shifted(obstacle.centers[end].as_vec2()));
            if before.union(after).overlaps(region) {
                obstacles.push(obstacle);
            }
        });
        obstacles.sort_unstable_by_key(|obstacle| obstacle.placed.label.order);
    }

    fn obstacle_on_body(&self, placed: Placed<'a>) -> Obstacle<'a> {
        let body: &Body = &self.view.bodies[placed.spec.body];
        let arm: Vec2 = placed.center - body.center_of_mass();
        let StandIn { travels, correction, .. } = self.stand_ins.of(placed.spec.body, self.view.bodies);
        Obstacle {
            placed,
            centers: travels.map(|travel| placed.center.as_dvec2() + move_of_point(arm, travel).as_dvec2()),
            axes: travels.map(|travel| Rotor::from_angle(travel.z).rotate(placed.axis)),
            pivot: body.center_of_mass().as_dvec2() + travels[1].xy().as_dvec2(),
            correction: (!body.is_pinned()).then_some(correction),
            link_half: None,
            bounds: placed.shape.bounds(Vec2::X).grown(self.scale.reach()),
        }
    }

    fn obstacle_on_link(&self, placed: Placed<'a>, half: &'a LinkHalf) -> Obstacle<'a> {
        let ends: [StandIn; 2] = half.ends.map(|end| self.stand_ins.of(end.body, self.view.bodies));
        let moves: [[Vec2; 2]; 2] = [0, 1].map(|time| half.moves(ends.map(|end| end.travels[time])));
        let ways: [Vec2; 2] = moves.map(|[own, other]| half.way + (other - own));
        let share: f32 = half.ends[1].share;
        let centers: [DVec2; 2] =
            moves.map(|[own, other]| placed.center.as_dvec2() + own.lerp(other, share).as_dvec2());
        let [own, other]: [Vec2; 2] = half.moves(ends.map(|end| end.correction));
        let turn: f32 = ways[1].perp_dot(other - own) / max(ways[1].length_squared(), f32::MIN_POSITIVE);
        let is_pinned: bool = half.ends.iter().all(|end| self.view.bodies[end.body].is_pinned());
        Obstacle {
            placed,
            centers,
            axes: ways.map(|way| way.normalize_or(placed.axis)),
            pivot: centers[1] - (ways[1] * share).as_dvec2(),
            correction: (!is_pinned).then_some(own.extend(turn)),
            link_half: Some(half),
            bounds: placed.shape.bounds(Vec2::X).grown(self.scale.reach()),
        }
    }

    /// The solids that `spec` meets within `reach` sizes of `point`, where they are about to be. The nearest is first.
    pub fn surfaces(&self, point: Vec2, reach: f32, spec: &FluidSpec) -> Surfaces {
        let reach: f32 = reach * self.scale.size;
        let mut obstacles: Vec<Obstacle> = Vec::new();
        self.gather(Aabb::around(point, Vec2::splat(max(reach - self.scale.reach(), 0.0))), &mut obstacles);
        let surface = |Obstacle { placed, centers, axes, .. }: &Obstacle| {
            let near: Surface = placed.shape.surface_near(unrotate(axes[1], (point.as_dvec2() - centers[1]).as_vec2()));
            let normal: Vec2 = axes[1].rotate(near.normal);
            (near.distance < reach && spec.meets(placed.spec)).then_some((placed.spec.body, Surface { normal, ..near }))
        };
        let mut found: Surfaces = obstacles.iter().filter_map(surface).collect();
        found.sort_by(|a, b| a.1.distance.total_cmp(&b.1.distance));
        found
    }
}

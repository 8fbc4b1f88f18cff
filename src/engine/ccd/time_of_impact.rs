//! Works out whether two colliders' trajectories take one too deep into the other, and when to stop that.

use bevy::math::Vec2;

use super::{
    bodies::SweptBodies,
    depths::{DEPTH_IN_BODIES, Depths},
};
use crate::{
    engine::{
        body::BodyId,
        broad_phase::QueryView,
        collider::{Collider, ColliderId, Placed, Trajectory},
    },
    geometry::{
        self, Nearest, Sweep,
        math::{max, min},
    },
};

/// A pair that begins the step deeper than is allowed may go further in by this share of it.
const ALLOWANCE: f32 = 0.25;

/// One that begins past this share of the crossing depth may go in by only the second share on the way, and may not
/// end deeper at all. Otherwise it would creep through.
const CRITICAL: f32 = 0.6;
const CRITICAL_ALLOWANCE: f32 = 0.02;

/// A pair is passed over if it can't come nearer by this share of the depth that it may have.
const IDLE_SHARE: f32 = 0.2;

/// A pair is jammed once impacts have left it only this share of its allowance.
const JAMMED_SHARE: f32 = 0.1;

/// Impacts are found within this share of the allowance from the surface.
const PRECISION: f32 = 0.005;

/// The first touch is the cause of the depth if its speed would give this share of it. Against a wall, its normal must
/// also be within this cosine of the deep one, or it is that of a seam.
const EXPLAINED_SHARE: f32 = 0.3;
const SAME_FACE: f32 = 0.7;

/// A collider, or a cell of a tile map, as the step begins.
#[derive(Clone, Copy)]
pub(super) struct SweptCollider<'a> {
    pub placed: Placed<'a>,
    /// A static one has none.
    pub collider: Option<&'a Collider>,
}

impl<'a> SweptCollider<'a> {
    pub fn moving(id: ColliderId, view: &QueryView<'a>) -> Self {
        let collider: &Collider = &view.colliders[id];
        let spec = &collider.spec;
        let axis = collider.axis;
        let center = collider.base + collider.offset;
        let up = spec.up.map(|up| axis.rotate(up));
        Self {
            placed: Placed { spec, label: spec.label, shape: &spec.shape, center, axis, up },
            collider: Some(collider),
        }
    }

    pub fn fixed(placed: Placed<'a>) -> Self {
        Self { placed, collider: None }
    }

    #[inline]
    pub fn body(&self) -> BodyId {
        self.placed.spec.body
    }

    fn is_immovable(&self) -> bool {
        self.collider.is_none_or(|collider| collider.immovable)
    }
}

#[derive(Clone, Copy)]
pub(super) struct TimeOfImpact<'a> {
    pub time: f32,
    /// Only the first can be static.
    pub sides: [SweptCollider<'a>; 2],
    /// Of the two trajectories.
    pub versions: [u32; 2],
    /// How much of their overlap the shapes are to make up by the end of the step.
    pub recovery: f32,
    pub is_jammed: bool,
}

impl<'a> SweptBodies<'a> {
    /// From `time` on, measured from the second collider's base.
    #[inline]
    pub fn sweeps(&self, sides: &[SweptCollider<'a>; 2], time: f32) -> [Sweep<'a>; 2] {
        sweeps_on(sides, |body| self.trajectory(body, time))
    }

    #[inline]
    pub fn forecast_moving(&self, ids: [ColliderId; 2], time: f32) -> Option<TimeOfImpact<'a>> {
        self.forecast(ids.map(|id| SweptCollider::moving(id, &self.filter.view)), time)
    }

    /// For a contact that the substeps left `depth` deep, however slowly it got there.
    pub fn forecast_pressed(&self, ids: [ColliderId; 2], depth: f32) -> Option<TimeOfImpact<'a>> {
        let view: &QueryView = &self.filter.view;
        let min_extents: [f32; 2] = ids.map(|id| view.colliders.summary(id).min_extent());
        if ids[0].is_static() || depth < DEPTH_IN_BODIES * min(min_extents[0], min_extents[1]) || self.is_rubble(ids) {
            return None;
        }
        let sides: [SweptCollider; 2] = ids.map(|id| SweptCollider::moving(id, view));
        let depths = Depths::of(&sides, self.filter);
        (depth > depths.allowed).then(|| self.follow(sides, &self.sweeps(&sides, 0.0), depths, 0.0)).flatten()
    }

    #[inline]
    pub fn forecast(&self, sides: [SweptCollider<'a>; 2], time: f32) -> Option<TimeOfImpact<'a>> {
        let sweeps = self.sweeps(&sides, time);
        let depths = Depths::of(&sides, self.filter);
        let travel: f32 = geometry::relative_travel(&sweeps, 1.0 - time);
        let reach: f32 = sweeps[0].shape.outer_radius() + sweeps[1].shape.outer_radius() - depths.allowed;
        if travel <= IDLE_SHARE * depths.allowed || sweeps[0].center().distance(sweeps[1].center()) - travel > reach {
            return None;
        }
        self.follow(sides, &sweeps, depths, time)
    }

    fn follow(
        &self,
        sides: [SweptCollider<'a>; 2],
        sweeps: &[Sweep; 2],
        Depths { allowed, crossing, buried }: Depths,
        now: f32,
    ) -> Option<TimeOfImpact<'a>> {
        let near: Nearest = geometry::nearest_now(sweeps);
        let left: f32 = 1.0 - now;
        // Most pairs end here, since the depth that a pair may reach is never less than `allowed`.
        geometry::time_of_approach(sweeps, near, (-allowed, PRECISION * allowed), left)?;
        let start: Nearest =
            if now == 0.0 { near } else { geometry::nearest_now(&sweeps_on(&sides, |_| Trajectory::default())) };
        let start_depth: f32 = max(-start.distance, 0.0);
        let depth: f32 = max(-near.distance, 0.0);
        if max(start_depth, depth) >= buried || !self.can_collide(&sides) {
            return None;
        }
        let is_wall: bool = sides.iter().any(SweptCollider::is_immovable);
        let is_critical: bool = start_depth > CRITICAL * crossing;
        let allowance: f32 =
            if is_critical { min(CRITICAL_ALLOWANCE * crossing, ALLOWANCE * allowed) } else { ALLOWANCE * allowed };
        let deepest: f32 = max(allowed, start_depth + allowance);
        let least_room: f32 = JAMMED_SHARE * (deepest - start_depth);
        let room: f32 = max(deepest - depth, least_room);
        let too_deep = geometry::time_of_approach(sweeps, near, (-depth - room, 0.1 * room), left);
        let sinking: f32 = match too_deep {
            Some((time, _)) => room * left / time,
            None if is_critical => -geometry::nearest_now(&sweeps.map(|it| it.after(left))).distance - start_depth,
            None => return None,
        };
        if sinking <= 0.0 {
            return None;
        }
        let (time, met): (f32, Nearest) = match too_deep.filter(|_| !is_critical) {
            Some(too_deep) => moment_of_impact(sweeps, near, too_deep, room, is_wall),
            None => (0.0, near),
        };

        let is_solid_side = |side: usize, normal: Vec2| {
            let up: Option<Vec2> = sides[side].placed.up.map(|up| {
                let turn: Vec2 = geometry::math::unrotate(sides[side].placed.axis, sweeps[side].after(time).axis);
                turn.rotate(up)
            });
            up.is_none_or(|up| geometry::faces_up(normal, up))
        };
        (is_solid_side(0, met.normal) && is_solid_side(1, -met.normal)).then(|| TimeOfImpact {
            time: min(now + time, 1.0),
            sides,
            versions: sides.map(|side| self.version(side.body())),
            // A load that sinks slowly is lifted as slowly.
            recovery: max(min(-met.distance - min(start_depth, 0.5 * allowed), 2.0 * sinking), 0.0),
            is_jammed: room == least_room,
        })
    }

    /// A body that has sunk a little into one tile meets the corner of the next, which is not on the level's surface.
    /// This gives the hit to the static collider that the body is deepest in and still moves into.
    pub fn on_the_surface(&self, hit: &TimeOfImpact<'a>) -> TimeOfImpact<'a> {
        let mut best: TimeOfImpact = *hit;
        let rider: SweptCollider = hit.sides[1];
        if hit.sides[0].collider.is_some() {
            return best;
        }
        let sweeps: [Sweep; 2] = self.sweeps(&hit.sides, hit.time);
        let measure = |sweeps: &[Sweep; 2]| {
            let near: Nearest = geometry::nearest_now(sweeps);
            (near, -near.normal.dot(sweeps[1].velocity_at(sweeps[1].center() + near.on_second)))
        };
        let (own, own_closing) = measure(&sweeps);
        let origin = origin_of(&hit.sides);
        let mut deepest: f32 = own.distance;
        self.filter.view.visit_statics(sweeps[1].bounds(0.0).shifted(origin), Vec2::ZERO, &mut 1.0, |wall, _| {
            let sides: [SweptCollider; 2] = [SweptCollider::fixed(wall), rider];
            let (near, closing) =
                measure(&[Sweep::straight(wall.turned(), wall.center - origin, Vec2::ZERO), sweeps[1]]);
            let is_first: bool = (near.distance, wall.label.order) < (deepest, best.sides[0].placed.label.order);
            let is_solid = || wall.up.is_none_or(|up| geometry::faces_up(near.normal, up)) && self.can_collide(&sides);
            let is_near: bool = near.distance > -rider.placed.shape.min_extent();
            if is_first && is_near && closing > IDLE_SHARE * own_closing.abs() && is_solid() {
                deepest = near.distance;
                best.sides = sides;
            }
        });
        best
    }

    fn can_collide(&self, [first, second]: &[SweptCollider; 2]) -> bool {
        let stops = |rider: &SweptCollider, other: &SweptCollider| {
            rider.collider.is_none_or(|it| self.filter.is_solid_to(it, &other.placed))
        };
        stops(second, first) && stops(first, second) && !self.are_settled([first.body(), second.body()])
    }
}

/// For shapes that are `near` now, and have used up their `room` at `too_deep`.
fn moment_of_impact(
    sweeps: &[Sweep; 2],
    near: Nearest,
    too_deep: (f32, Nearest),
    room: f32,
    is_wall: bool,
) -> (f32, Nearest) {
    let (deep_time, deep): (f32, Nearest) = too_deep;
    let time_of = |distance: f32| geometry::time_of_approach(sweeps, near, (distance, PRECISION * room), deep_time);
    let is_cause = |&(time, touch): &(f32, Nearest)| {
        let [first, second]: [Sweep; 2] = sweeps.map(|sweep| sweep.after(time));
        let point: Vec2 = second.center() + touch.on_second;
        let closing: f32 = touch.normal.dot(first.velocity_at(point) - second.velocity_at(point));
        closing * (deep_time - time) > EXPLAINED_SHARE * room && (!is_wall || touch.normal.dot(deep.normal) > SAME_FACE)
    };
    // A turn can also lead in from a touch that has no speed. The impact then comes part of the way in.
    time_of(0.0).filter(is_cause).or_else(|| time_of(min(near.distance, 0.0) - room / 3.0)).unwrap_or(too_deep)
}

#[inline]
pub(super) fn origin_of(sides: &[SweptCollider; 2]) -> Vec2 {
    sides[1].collider.map_or(Vec2::ZERO, |collider| collider.base)
}

#[inline]
fn sweeps_on<'a>(sides: &[SweptCollider<'a>; 2], trajectory_of: impl Fn(BodyId) -> Trajectory) -> [Sweep<'a>; 2] {
    let origin: Vec2 = origin_of(sides);
    sides.map(|SweptCollider { placed, collider }| match collider {
        Some(collider) => trajectory_of(placed.spec.body).sweep(collider, origin),
        None => Sweep::straight(placed.turned(), placed.center - origin, Vec2::ZERO),
    })
}

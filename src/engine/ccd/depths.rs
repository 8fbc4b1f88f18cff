//! How deep two colliders may go into each other.

use super::time_of_impact::SweptCollider;
use crate::{
    engine::{collider::Collider, contact::ContactFilter},
    geometry::math::min,
};

/// A body may end a step this deep in something immovable, as a share of its min extent, and no deeper than the skin. That
/// lets it slide over seams and roll.
const DEPTH_IN_WALLS: f32 = 0.25;

/// A ball catches on no seam. It gets this share of that against a static collider, and so skips no corner of a lane.
const BALL_SHARE: f32 = 0.1;

/// Two movable bodies may overlap by this share of the depth at which they would come out on the far side. The next
/// step's contact does the rest, and a heap that is struck needs few impacts.
pub(super) const DEPTH_IN_BODIES: f32 = 0.5;

/// Two parts of one mechanism that begin past this share of that depth are left to the solver.
const TANGLED: f32 = 0.25;

#[derive(Clone, Copy)]
pub(super) struct Depths {
    /// How deep a pair may overlap.
    pub allowed: f32,
    /// The depth at which one gets through the other, or through a seam between the other and its neighbour.
    pub crossing: f32,
    /// Past this one it was put there, and is left alone.
    pub buried: f32,
}

impl Depths {
    #[inline]
    pub fn of(sides: &[SweptCollider; 2], filter: &ContactFilter) -> Self {
        let step = filter.step;
        let shapes = sides.map(|side| side.placed.shape);
        let both: f32 = shapes[0].inner_radius() + shapes[1].inner_radius();
        let [Some(first), Some(second)] = sides.map(|side| side.collider) else {
            let rider: Option<&Collider> = sides[1].collider;
            let min_extent: f32 = shapes[1].min_extent();
            let allowed: f32 = match rider {
                Some(rider) if rider.is_ball() => BALL_SHARE * min(DEPTH_IN_WALLS * min_extent, step.skin()),
                // Steering presses on with no end, and would get a body through a gap that is narrower by two skins.
                Some(rider) if rider.steer.is_some() => min(DEPTH_IN_WALLS * min_extent, 0.5 * step.seam()),
                _ => min(DEPTH_IN_WALLS * min_extent, step.skin()),
            };
            return Self { allowed, crossing: min_extent, buried: min_extent };
        };
        if first.immovable || second.immovable {
            let min_extent: f32 = if first.immovable { second.min_extent } else { first.min_extent };
            return Self { allowed: min(DEPTH_IN_WALLS * min_extent, step.skin()), crossing: min_extent, buried: both };
        }
        let crossing: f32 = if first.is_piece || second.is_piece {
            let reach = |collider: &Collider| filter.view.bodies[collider.spec.body].max_extent;
            let (small, large) = if reach(first) < reach(second) { (first, second) } else { (second, first) };
            if large.is_piece { small.min_extent } else { both }
        } else {
            both
        };
        // Joints can hold two parts of one mechanism in each other, and to part those would only open the joints.
        let is_tangled: bool =
            first.is_linked && filter.links.mechanisms.holds_both([first.spec.body, second.spec.body]);
        Self { allowed: DEPTH_IN_BODIES * crossing, crossing, buried: if is_tangled { TANGLED * both } else { both } }
    }
}

//! Takes back the depth that soft contacts with immovable colliders have given: under a heavy load, or in a wedge.

use bevy::math::{Vec2, Vec3, Vec3Swizzles};

use crate::{
    engine::{
        body::{BodyId, BodyRows},
        broad_phase::QueryView,
        contact::{ContactFilter, ContactGraph, ContactId, ContactLane, ContactPair},
        time_step::{OPPOSED, SQUEEZED_DEPTH},
    },
    geometry::math::{max, min},
};

/// No load presses a collider deeper into a static one than this share of its min extent.
const DEEPEST: f32 = 0.5;

/// Enough for the walls of a corner to agree.
const LIFTING_PASSES: usize = 4;

/// A wedged body may keep this share of the depth that it began the step with.
const RECOVERY: f32 = 0.5;

/// A wedge magnifies a push so much that its contacts would let a body through a gap that it does not fit. This takes
/// such a body back along the wedge, and adds it to `changed`.
pub(super) fn free_the_wedged(
    deep: &[ContactId],
    rows: &mut BodyRows,
    graph: &ContactGraph,
    filter: &ContactFilter,
    changed: &mut Vec<BodyId>,
) {
    let view: &QueryView = &filter.view;
    // The body, the way out of its wall, and its depth at the start and at the end of the step.
    let mut walls: Vec<(BodyId, Vec2, [f32; 2])> = Vec::new();
    let wall_of = |contact: &ContactLane| contact.bodies().into_iter().position(|body| view.is_immovable(body));
    let deep =
        || deep.iter().map(|&contact| graph.contact(contact)).filter_map(|contact| Some((wall_of(&contact)?, contact)));
    let mut squeezed: Vec<BodyId> = deep().map(|(wall, contact)| contact.bodies()[1 - wall]).collect();
    squeezed.retain(|&body| graph.degree(body) > 1);
    if squeezed.is_empty() {
        return;
    }
    squeezed.sort_unstable();
    // A body may lean on one side of a wedge, and be clear of the other.
    let statics = graph.grounded().filter(|contact| squeezed.binary_search(&contact.bodies()[1]).is_ok());
    for (wall, contact) in
        deep().filter(|(_, contact)| contact.bodies()[0] != BodyId::WORLD).chain(statics.map(|it| (0, it)))
    {
        let pairs: [ContactPair; 2] = [contact.starting_pair(), contact.pair()];
        let normal: Vec2 = if wall == 0 { pairs[0].contact.normal } else { -pairs[0].contact.normal };
        walls.push((
            contact.bodies()[1 - wall],
            normal,
            pairs.map(|pair| pair.contact.overlap - pair.contact.gap(pair.point_count)),
        ));
    }
    walls.sort_by_key(|&(body, ..)| body);
    let allowed: f32 = 2.0 * filter.step.meters(SQUEEZED_DEPTH);
    for walls in walls.chunk_by(|a, b| a.0 == b.0) {
        let id: BodyId = walls[0].0;
        let mut worst: Option<(Vec2, f32)> = None;
        for (place, (_, normal, [start, end])) in walls.iter().enumerate() {
            for (_, other, depths) in walls[..place].iter().filter(|other| other.1.dot(*normal) < OPPOSED) {
                let way: Vec2 = (normal + other) * view.bodies[id].mobility().xy();
                let Some(out) = way.try_normalize() else { continue };
                let excess: f32 = end + depths[1] - max(RECOVERY * (start + depths[0]), allowed);
                // It goes back at most twice as far as it came, since walls that close in leave no way out.
                let distance: f32 = min(excess / way.length(), -2.0 * out.dot(rows.travel_of(id).xy()));
                if distance > worst.map_or(0.0, |(_, most)| most) {
                    worst = Some((out, distance));
                }
            }
        }
        if let Some((out, distance)) = worst {
            rows.shift_by(id, out * distance);
            // What steering gave it ends with the step.
            if view.bodies[id].extra().steer == Vec3::ZERO {
                rows.stop_against(id, out);
            }
            changed.push(id);
        }
    }
}

/// Lifts those that `is_due` picks, and adds them to `lifted`.
pub(super) fn lift_out_of_statics(
    is_due: impl Fn(BodyId) -> bool,
    rows: &mut BodyRows,
    graph: &ContactGraph,
    filter: &ContactFilter,
    lifted: &mut Vec<BodyId>,
) {
    let view: &QueryView = &filter.view;
    let may_be_sunk = |contact: &ContactLane| {
        let shift: f32 = rows.shift_of(contact.bodies()[1]).abs().element_sum();
        contact.depth() + shift > DEEPEST * view.colliders.summary(contact.colliders()[1]).min_extent()
    };
    let mut sunk: Vec<BodyId> = graph.grounded().filter(may_be_sunk).map(|contact| contact.bodies()[1]).collect();
    sunk.retain(|&body| is_due(body));
    if sunk.is_empty() {
        return;
    }
    sunk.sort_unstable();
    let due = graph.grounded().filter(|contact| sunk.binary_search(&contact.bodies()[1]).is_ok());
    let pairs: Vec<ContactPair> = due.map(|contact| contact.starting_pair()).collect();
    for _ in 0..LIFTING_PASSES {
        let before: usize = lifted.len();
        lifted.extend(pairs.iter().filter(|pair| lift(rows, pair, view)).map(|pair| pair.bodies[1]));
        if lifted.len() == before {
            break;
        }
    }
}

/// Returns whether the pair's body had sunk too deep.
fn lift(rows: &mut BodyRows, pair: &ContactPair, view: &QueryView) -> bool {
    let contact = &pair.contact;
    let body = pair.bodies[1];
    let deepest = DEEPEST * view.colliders[pair.colliders[1]].min_extent;
    let excess = |point: usize| {
        let start = contact.points[point].separation - contact.overlap;
        min(start, -deepest) - (start + contact.parting(point, [Vec3::ZERO, rows.travel_of(body)]))
    };
    let excess = max(excess(0), excess(usize::from(pair.point_count) - 1));
    // The margin keeps rounding from lifting it again and again.
    if excess <= 0.001 * deepest {
        return false;
    }
    let way = contact.normal * view.bodies[body].mobility().xy();
    // A body that is locked against the normal would have to go far to gain a little.
    let can_rise = way.length_squared() > 0.1;
    if can_rise {
        rows.shift_by(body, way * (excess / way.length_squared()));
        rows.stop_against(body, way.normalize());
    }
    can_rise
}

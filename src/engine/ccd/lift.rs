//! Takes back the depth that soft contacts with immovable colliders have given: under a heavy load, or in a wedge.

use bevy::math::{Vec2, Vec3, Vec3Swizzles};

use crate::{
    engine::{
        body::{BodyId, Rows},
        broad_phase::Scenery,
        contact::{Graph, Pair, Screen, Seat, SeatId},
        time_step::{OPPOSED, SQUEEZED_DEPTH},
    },
    geometry::math::{max, min},
};

/// No load presses a collider deeper into a static one than this share of its girth.
const DEEPEST: f32 = 0.5;

/// Enough for the walls of a corner to agree.
const LIFTING_PASSES: usize = 4;

/// A wedged body may keep this share of the depth that it began the step with.
const RECOVERY: f32 = 0.5;

/// A wedge magnifies a push so much that its contacts would let a body through a gap that it does not fit. This takes
/// such a body back along the wedge, and adds it to `changed`.
pub(super) fn free_the_wedged(
    deep: &[SeatId],
    rows: &mut Rows,
    graph: &Graph,
    screen: &Screen,
    changed: &mut Vec<BodyId>,
) {
    let scenery: &Scenery = &screen.scenery;
    // The body, the way out of its wall, and its depth at the start and at the end of the step.
    let mut walls: Vec<(BodyId, Vec2, [f32; 2])> = Vec::new();
    let wall_of = |seat: &Seat| seat.bodies().into_iter().position(|body| scenery.is_immovable(body));
    let deep = || deep.iter().map(|&seat| graph.seat(seat)).filter_map(|seat| Some((wall_of(&seat)?, seat)));
    let mut squeezed: Vec<BodyId> = deep().map(|(wall, seat)| seat.bodies()[1 - wall]).collect();
    squeezed.retain(|&body| graph.degree(body) > 1);
    if squeezed.is_empty() {
        return;
    }
    squeezed.sort_unstable();
    // A body may lean on one side of a wedge, and be clear of the other.
    let statics = graph.grounded().filter(|seat| squeezed.binary_search(&seat.bodies()[1]).is_ok());
    for (wall, seat) in deep().filter(|(_, seat)| seat.bodies()[0] != BodyId::WORLD).chain(statics.map(|it| (0, it))) {
        let pairs: [Pair; 2] = [seat.starting_pair(), seat.pair()];
        let normal: Vec2 = if wall == 0 { pairs[0].contact.normal } else { -pairs[0].contact.normal };
        walls.push((
            seat.bodies()[1 - wall],
            normal,
            pairs.map(|pair| pair.contact.overlap - pair.contact.gap(pair.point_count)),
        ));
    }
    walls.sort_by_key(|&(body, ..)| body);
    let allowed: f32 = 2.0 * screen.step.meters(SQUEEZED_DEPTH);
    for walls in walls.chunk_by(|a, b| a.0 == b.0) {
        let (id, mut worst): (BodyId, Option<(Vec2, f32)>) = (walls[0].0, None);
        for (place, (_, normal, [start, end])) in walls.iter().enumerate() {
            for (_, other, depths) in walls[..place].iter().filter(|other| other.1.dot(*normal) < OPPOSED) {
                let way: Vec2 = (normal + other) * scenery.bodies[id].mobility().xy();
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
            if scenery.bodies[id].extra().steer == Vec3::ZERO {
                rows.stop_against(id, out);
            }
            changed.push(id);
        }
    }
}

/// Lifts those that `is_due` picks, and adds them to `lifted`.
pub(super) fn lift_out_of_statics(
    is_due: impl Fn(BodyId) -> bool,
    rows: &mut Rows,
    graph: &Graph,
    screen: &Screen,
    lifted: &mut Vec<BodyId>,
) {
    let scenery: &Scenery = &screen.scenery;
    let may_be_sunk = |seat: &Seat| {
        let shift: f32 = rows.shift_of(seat.bodies()[1]).abs().element_sum();
        seat.depth() + shift > DEEPEST * scenery.colliders.probe(seat.colliders()[1]).girth()
    };
    let mut sunk: Vec<BodyId> = graph.grounded().filter(may_be_sunk).map(|seat| seat.bodies()[1]).collect();
    sunk.retain(|&body| is_due(body));
    if sunk.is_empty() {
        return;
    }
    sunk.sort_unstable();
    let due = graph.grounded().filter(|seat| sunk.binary_search(&seat.bodies()[1]).is_ok());
    let pairs: Vec<Pair> = due.map(|seat| seat.starting_pair()).collect();
    for _ in 0..LIFTING_PASSES {
        let before: usize = lifted.len();
        lifted.extend(pairs.iter().filter(|pair| lift(rows, pair, scenery)).map(|pair| pair.bodies[1]));
        if lifted.len() == before {
            break;
        }
    }
}

/// Returns whether the pair's body had sunk too deep.
fn lift(rows: &mut Rows, pair: &Pair, scenery: &Scenery) -> bool {
    let (contact, body) = (&pair.contact, pair.bodies[1]);
    let deepest = DEEPEST * scenery.colliders[pair.colliders[1]].girth;
    let excess = |point: usize| {
        let start = contact.points[point].separation - contact.overlap;
        min(start, -deepest) - (start + contact.parting(point, [Vec3::ZERO, rows.travel_of(body)]))
    };
    let excess = max(excess(0), excess(usize::from(pair.point_count) - 1));
    // The margin keeps rounding from lifting it again and again.
    if excess <= 0.001 * deepest {
        return false;
    }
    let way = contact.normal * scenery.bodies[body].mobility().xy();
    // A body that is locked against the normal would have to go far to gain a little.
    let can_rise = way.length_squared() > 0.1;
    if can_rise {
        rows.shift_by(body, way * (excess / way.length_squared()));
        rows.stop_against(body, way.normalize());
    }
    can_rise
}

//! Gives static colliders the last word, after the substeps.
//!
//! Contacts are soft, and are found along the moves that bodies intended. So a heavy load can press
//! a body through a floor, and a ricochet, a blow or a fast spin can carry it to a wall that it has
//! no contact with.

use bevy::math::{Vec2, Vec3, Vec3Swizzles};

use super::{
    BodyId,
    collider::Collider,
    graph::{Graph, Seat},
    pairs::{Pair, Screen},
    scenery::{Placed, Scenery},
    shared::Team,
    solver::{BODY_GRAIN, Rows},
};
use crate::geometry::{
    self, Path,
    math::{max, min},
};

// These are shares of a collider's girth.
/// No load presses it deeper into a static one.
const DEEPEST: f32 = 0.5;
/// It is swept if it travels farther in a step.
const SAFE_TRAVEL: f32 = 0.5;
/// A sweep lets it in this deep, and no deeper than the skin, so that it can slide and roll.
const SWEPT_DEPTH: f32 = 0.25;

/// Enough for the walls of a corner to agree.
const LIFTING_PASSES: usize = 4;

/// Returns the bodies whose moves were changed.
pub(super) fn keep_out_of_statics(rows: &mut Rows, graph: &Graph, screen: &Screen, team: &Team) -> Vec<BodyId> {
    let mut changed = lift_the_sunken(rows, graph, &screen.scenery);
    let (Scenery { bodies, colliders, .. }, mut stopped) = (screen.scenery, Vec::new());
    team.share(team.ranges(bodies.slot_count(), BODY_GRAIN), &mut stopped, |range, stopped| {
        let awake = bodies.awake_spans().within(range).flatten().map(|slot| BodyId(slot as u32));
        for body in awake.filter(|&body| rows.has_traveled(body, SAFE_TRAVEL)) {
            let mut time = 1.0;
            for &id in colliders.of_body(body) {
                // A scope holds the intended move.
                if screen.scenery.may_have_statics(colliders.probe(id).scope().grown(rows.detour_of(body))) {
                    sweep(&colliders[id], rows.travel_of(body), &mut time, screen);
                }
            }
            stopped.extend((time < 1.0).then_some((body, time)));
        }
    });
    for (body, time) in stopped {
        rows.cut_short(body, time);
        changed.push(body);
    }
    changed
}

fn lift_the_sunken(rows: &mut Rows, graph: &Graph, scenery: &Scenery) -> Vec<BodyId> {
    let may_be_sunk = |seat: Seat| {
        let shift = rows.shift_of(seat.bodies()[1]).abs().element_sum();
        seat.depth() + shift > DEEPEST * scenery.colliders.probe(seat.colliders()[1]).girth()
    };
    let mut lifted = Vec::new();
    if graph.grounded().any(may_be_sunk) {
        let pairs: Vec<Pair> = graph.grounded().map(|seat| seat.starting_pair()).collect();
        for _ in 0..LIFTING_PASSES {
            let before = lifted.len();
            lifted.extend(pairs.iter().filter(|pair| lift(rows, pair, scenery)).map(|pair| pair.bodies[1]));
            if lifted.len() == before {
                break;
            }
        }
    }
    lifted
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
        rows.lift(body, way.normalize(), excess / way.length());
    }
    can_rise
}

/// Lowers `time` to when `collider`, on its body's `travel`, enters a static one.
fn sweep(collider: &Collider, travel: Vec3, time: &mut f32, screen: &Screen) {
    let radius = collider.arm.length() + collider.spec.shape.swing_radius();
    if collider.spec.roles.sensor || travel.xy().length() + radius * travel.z.abs() <= SAFE_TRAVEL * collider.girth {
        return;
    }
    let bounds = collider.bounds().grown(radius * min(travel.z.abs(), 2.0));
    screen.scenery.visit_statics(bounds, travel.xy(), time, |wall, time| {
        if screen.is_solid_to(collider, &wall) {
            *time = time_of_entry(collider, travel, &wall, screen).map_or(*time, |entry| min(entry, *time));
        }
    });
}

fn time_of_entry(collider: &Collider, travel: Vec3, wall: &Placed, screen: &Screen) -> Option<f32> {
    let offset = collider.offset_from(wall.center);
    let start = geometry::nearest(wall.turned(), collider.turned(), offset);
    let is_buried = start.distance < -collider.girth;
    let is_leaving = travel.z == 0.0 && start.normal.dot(travel.xy()) >= 0.0;
    if is_buried || is_leaving {
        return None;
    }
    let depth = min(SWEPT_DEPTH * collider.girth, screen.step.skin());
    let target = (min(-depth, start.distance - 0.25 * depth), 0.1 * depth);
    let path = Path { pivot: offset - collider.arm, arm: collider.arm, motion: travel.xy(), turn: travel.z };
    let (time, near) = geometry::time_of_distance(wall.turned(), collider.turned(), &path, target, 1.0)?;
    wall.up.is_none_or(|up: Vec2| geometry::faces_up(near.normal, up)).then_some(time)
}

//! Finds the islands whose contacts sweeps can't hold.
//!
//! A swept contact is a spring whose stiffness goes by the lighter body's mass. So a heavy load crushes it, and a
//! slender structure buckles on it.

use bevy::math::{Vec2, Vec3, Vec4Swizzles};

use super::{
    SolverInputs,
    requests::Need,
    select::{GroupSize, MAX_GROUP_WORK, SPARE_WORK, SURVEYED_PER_STEP},
};
use crate::{
    engine::{
        body::{BodyId, DisjointSets},
        contact::{ContactId, ContactLane, ContactPair, MANY_CONTACTS},
        solver::contacts::contact_compliance,
    },
    geometry::math::{max, min},
};

/// A body that is caught between something and this many times its own mass shakes in the sweeps.
const CRUSHING_RATIO: f32 = 16.0;

/// One that is struck by this many times its own mass, and has something behind it, springs back.
const HAMMERING_RATIO: f32 = 4.0;

/// In a busy scene it takes this many to crush a loose one, since rubble of mixed sizes has such pairs everywhere.
const RUBBLE_RATIO: f32 = 48.0;

/// In a pile, that counts only if the heavy body has this share of the pile's mass. Pebbles among rocks are not worth it.
const DOMINANT_SHARE: f32 = 0.1;

/// Bodies that close faster than this, in m/s, meet in a blow.
const BLOW_SPEED: f32 = 2.0;

/// An island is thin if it has at most this many contacts between its bodies for each body. A pile has two or three.
const THIN: f32 = 1.5;

/// Past this much work in thin islands, none is taken. They are then columns of rubble that is still falling.
const THIN_WORK: usize = 12_000;

/// A body weighs on another if their normal is within this cosine of gravity.
const OVERHEAD: f32 = 0.5;

/// A contact is level if its normal is within this cosine of gravity.
const UPRIGHT: f32 = 0.995;

/// A contact of a thin island may sink this far, in metres.
pub(super) const MAX_SINK: f32 = 0.01;

/// A column of `n` blocks of height `H`, whose lowest sinks by `δ` on a base `s` wide, buckles under its own weight
/// once `δ·n²·H / s²` passes 2 (Greenhill, 1881). Well before that, it magnifies any lean.
const MAX_SLENDERNESS: f32 = 1.5;

/// An island that is let go drops onto springs, which bear up to this many times its weight. So one that is held is judged by that
/// load. Otherwise it would be taken again at the bottom of each drop, and hop for good.
const DROP_LOAD: f32 = 2.0;

#[derive(Default)]
pub(super) struct Findings {
    /// A body of each.
    pub islands: Vec<(Need, BodyId)>,
    /// Whether a body is being crushed in an island that is not taken.
    pub is_any_refused: bool,
}

/// `held` has the roots of the islands that are already wanted for their loads, in order.
pub(super) fn find_loaded(
    contacts: &[(ContactId, [BodyId; 2])],
    held: &[BodyId],
    sets: &mut DisjointSets,
    set_sizes: &[GroupSize],
    has_crushing: bool,
    inputs: &SolverInputs,
) -> Findings {
    let mut findings = Findings::default();
    let is_busy: bool = inputs.graph.is_busy(inputs.bodies);
    let is_sparse: bool = contacts.len() < SURVEYED_PER_STEP;
    let is_thin = |stats: &GroupSize| stats.bodies > 1 && stats.edges as f32 <= THIN * stats.bodies as f32;

    let thin = inputs.awake().map(|slot| &set_sizes[slot]).filter(|stats| is_thin(stats));
    let thin_work: usize = thin.map(GroupSize::work).filter(|&work| work <= MAX_GROUP_WORK).sum();
    for &(contact, bodies) in contacts {
        let Some(body) = bodies.into_iter().find(|&body| inputs.is_movable(body)) else { continue };
        let root: BodyId = sets.root(body);
        let stats: &GroupSize = &set_sizes[root.0 as usize];
        if has_crushing && is_hammering(&inputs.graph.contact(contact), inputs) && stats.work() <= MAX_GROUP_WORK {
            findings.islands.push((Need::Blow, root));
        }
        if findings.islands.last() == Some(&(Need::Load, root)) {
            continue;
        }
        let is_crushed: bool = has_crushing
            && is_crushing(bodies, CRUSHING_RATIO, inputs)
            && bears_on(&inputs.graph.contact(contact), inputs);
        let matters =
            |&body: &BodyId| inputs.bodies[body].links > 0 || inputs.bodies[body].mass() > DOMINANT_SHARE * stats.mass;
        let is_rubble = || {
            let [first, second] = bodies.map(|body| &inputs.bodies[body]);
            let lighter = if first.mass() < second.mass() { first } else { second };
            is_busy && lighter.links == 0 && !is_crushing(bodies, RUBBLE_RATIO, inputs)
        };
        let is_taken: bool = is_crushed && (is_thin(stats) || bodies.iter().any(matters)) && !is_rubble();
        let work: usize = stats.work();
        findings.is_any_refused |= is_crushed && (!is_taken || work > MAX_GROUP_WORK);
        if work > MAX_GROUP_WORK {
            continue;
        }
        if is_taken
            || (is_sparse
                && (!is_busy || inputs.bodies[body].links > 0)
                && work <= SPARE_WORK
                && is_blow(contact, inputs))
        {
            findings.islands.push((Need::Load, root));
        } else if is_thin(stats) && thin_work <= THIN_WORK && !stats.is_tumbling(inputs) {
            let load_scale: f32 = if held.binary_search(&root).is_ok() { DROP_LOAD } else { 1.0 };
            // A blow is no load that lasts, so none counts for more than its island's weight.
            if gives_way(&inputs.graph.contact(contact).pair(), load_scale, stats.mass, inputs) {
                findings.islands.push((Need::Load, root));
            }
        }
    }
    findings.islands.sort_unstable();
    findings.islands.dedup();
    findings
}

/// The ratio of masses from which a contact is marked as uneven.
pub(crate) fn mass_ratio_limit(contacts: usize) -> f32 {
    if contacts > MANY_CONTACTS { CRUSHING_RATIO } else { HAMMERING_RATIO }
}

pub(super) fn is_any_crushing(inputs: &SolverInputs) -> bool {
    inputs.graph.contacts(|flags| flags.high_mass_ratio).any(|contact| {
        (is_crushing(contact.bodies(), CRUSHING_RATIO, inputs) && bears_on(&contact, inputs))
            || is_hammering(&contact, inputs)
    })
}

/// Whether the heavier body may press on the lighter. In a busy scene, much light rubble only lies on heavy bodies.
fn bears_on(contact: &ContactLane, inputs: &SolverInputs) -> bool {
    if !inputs.graph.is_busy(inputs.bodies) {
        return true;
    }
    let pair: ContactPair = contact.pair();
    let masses: [f32; 2] = pair.bodies.map(|body| inputs.bodies[body].mass());
    let light = usize::from(masses[1] < masses[0]);
    let toward_light: Vec2 = if light == 1 { pair.contact.normal } else { -pair.contact.normal };
    let pull: Vec2 = inputs.rows.accelerations[pair.bodies[1 - light].0 as usize].xy();
    let impulse: f32 = pair.contact.points[..pair.point_count.into()].iter().map(|point| point.impulse).sum();
    inputs.bodies[pair.bodies[light]].links > 0
        || toward_light.dot(pull) > OVERHEAD * pull.length()
        || impulse * contact_compliance(inputs.step) > masses[light] * inputs.step.meters(MAX_SINK)
}

/// Whether a heavy body strikes a light one within this step. A busy scene has too many such blows.
fn is_hammering(contact: &ContactLane, inputs: &SolverInputs) -> bool {
    let strikes = |pair: ContactPair| {
        let speed: f32 = pair.closing_speed(inputs.bodies, inputs.step);
        speed > inputs.step.meters(BLOW_SPEED) && speed * inputs.step.seconds > pair.contact.gap(pair.point_count)
    };
    !inputs.graph.is_busy(inputs.bodies)
        && is_crushing(contact.bodies(), HAMMERING_RATIO, inputs)
        && strikes(contact.pair())
}

/// Whether one body is over `ratio` times as heavy, and the other has something behind it.
fn is_crushing(bodies: [BodyId; 2], ratio: f32, inputs: &SolverInputs) -> bool {
    let masses: [f32; 2] = bodies.map(|body| inputs.bodies[body].mass());
    let light = usize::from(masses[1] < masses[0]);
    masses[light] > 0.0
        && masses[1 - light] > ratio * masses[light]
        && (inputs.graph.degree(bodies[light]) > 1 || inputs.bodies[bodies[light]].links > 0)
}

/// Whether the contact is about to take a hard blow that turns a body or pinches one. Sweeps give a little of such a
/// blow back, which shows where few bodies touch. Restitution has a pass of its own.
fn is_blow(contact: ContactId, inputs: &SolverInputs) -> bool {
    let pair: ContactPair = inputs.graph.contact(contact).pair();
    let turns: bool = pair.contact.friction > 0.0
        && pair.contact.points[0].levers != [0.0; 2]
        && pair.bodies.iter().any(|&body| inputs.bodies[body].inverse_mass.z > 0.0);
    let pinches: bool = pair.bodies.iter().all(|&body| inputs.is_movable(body))
        && pair.bodies.iter().any(|&body| inputs.graph.degree(body) > 1);
    (turns || pinches)
        && pair.contact.restitution == 0.0
        && pair.closing_speed(inputs.bodies, inputs.step) > inputs.step.meters(BLOW_SPEED)
}

/// Whether the contact would sink or buckle under `load_scale` times its load, if that is at most the weight of `most_mass`.
fn gives_way(pair: &ContactPair, load_scale: f32, most_mass: f32, inputs: &SolverInputs) -> bool {
    let contact = &pair.contact;
    let step = inputs.step;
    let inverse_masses: [Vec3; 2] = pair.bodies.map(|body| inputs.rows.inverse_mass(body.0));
    let light = usize::from(inverse_masses[1].y > inverse_masses[0].y);
    let pull: Vec2 = inputs.rows.accelerations[pair.bodies[light].0 as usize].xy();
    let kick = pull.length() * step.substep_seconds;
    let points = &contact.points[..pair.point_count.into()];
    // Only what is stacked counts. A heap of sticks or of ragdolls is thin too, but it leans on itself.
    if contact.normal.dot(pull).abs() <= UPRIGHT * pull.length() || inputs.bodies[pair.bodies[light]].links > 0 {
        return false;
    }
    let impulse: f32 = min(load_scale * points.iter().map(|point| point.impulse).sum::<f32>(), most_mass * kick);
    let response =
        |side: usize| inverse_masses[side].dot(contact.normal.extend(points[0].levers[side]).map(|it| it * it));
    let sink: f32 = impulse / points.len() as f32 * (response(0) + response(1)) * contact_compliance(step);
    let is_slender = |width: f32| {
        let count = impulse * inverse_masses[light].y / kick;
        let height = 2.0 * contact.friction_levers[light].abs();
        inverse_masses[light].z > 0.0
            && sink * count * count * height > MAX_SLENDERNESS * max(width * width, step.skin() * step.skin())
    };
    sink > step.meters(MAX_SINK) || matches!(points, [low, high] if is_slender(low.levers[light] - high.levers[light]))
}

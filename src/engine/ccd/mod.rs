//! Continuous collision: keeps solids from passing through each other, after the substeps.
//!
//! Contacts are found along the moves that bodies intended, are linear in those moves, and give under a load. So a
//! ricochet, a blow, a motor or a fast turn can take a body into something that no contact held it from. This follows
//! such bodies along the trajectories that they really took, and gives them those impacts in the order of their times.

mod bodies;
mod budget;
mod crush;
mod depths;
mod impacts;
mod lift;
mod replay;
mod search;
mod time_of_impact;

use std::{cmp::Reverse, collections::BinaryHeap};

use bodies::{CorrectedMotion, SweptBodies};
use budget::Workload;
pub(crate) use crush::Crush;
use search::{FastBody, SAFE_SHARE, SweptBounds};
use time_of_impact::{SweptCollider, TimeOfImpact};

use super::{
    body::{BODY_GRAIN, BodyId, BodyRows},
    broad_phase::QueryView,
    collider::SortKey,
    constraint::Links,
    contact::{ContactFilter, ContactGraph, ContactId, DisabledContacts, SweptTouch},
    parallel::Workers,
    solver::Solver,
    time_step::Step,
};

/// The fewest searches worth handing to another thread.
const SEARCH_GRAIN: usize = 16;

/// Closing a mechanism's links and parting its solids take turns, at most this many times. Parting comes last.
const REJOINING_ROUNDS: usize = 4;

/// What continuous collision did in a step.
#[derive(Default)]
pub(super) struct Corrections {
    /// The bodies whose moves were changed. Some may have been asleep.
    pub bodies: Vec<BodyId>,
    /// The impacts that it gave them.
    pub swept_touches: Vec<SweptTouch>,
    pub crushes: Vec<Crush>,
    /// Those among the bodies that their joints may take back, in order.
    yielding: Vec<BodyId>,
}

/// What continuous collision reads, and does not change.
pub(super) struct SweptWorld<'a> {
    pub view: QueryView<'a>,
    pub disabled_contacts: &'a DisabledContacts,
    pub graph: &'a ContactGraph,
    /// The contacts that the substeps left deep.
    pub deep: &'a [ContactId],
}

impl SweptWorld<'_> {
    pub fn keep_solids_apart(
        self,
        solver: &mut Solver,
        links: &mut Links,
        step: &Step,
        workers: &Workers,
    ) -> Corrections {
        let Self { view, disabled_contacts, graph, deep } = self;
        let mut corrections = Corrections::default();
        let filter = ContactFilter { view, disabled_contacts, links, step };
        lift::free_the_wedged(deep, &mut solver.rows, graph, &filter, &mut corrections.bodies);
        lift::lift_out_of_statics(|_| true, &mut solver.rows, graph, &filter, &mut corrections.bodies);
        let fast_bodies: Vec<FastBody> = find_fast_bodies(&solver.rows, &filter, workers);
        resolve(&fast_bodies, deep, (&mut *solver.rows, graph), &filter, workers, &mut corrections);
        self.close_joints(solver, links, step, workers, &mut corrections);
        corrections.bodies.sort_unstable();
        corrections.bodies.dedup();
        corrections.crushes = crush::find(deep, graph, &view, step);
        corrections
    }

    /// Joints take a moved body's neighbours along, which may take those into something in turn.
    fn close_joints(
        &self,
        solver: &mut Solver,
        links: &mut Links,
        step: &Step,
        workers: &Workers,
        corrections: &mut Corrections,
    ) {
        let Self { view, disabled_contacts, graph, .. } = *self;
        let is_linked = |body: BodyId| view.bodies[body].links > 0;
        let mut placed: Vec<BodyId> = Vec::new();
        let mut seen: usize = 0;
        for round in 0..REJOINING_ROUNDS {
            let linked: Vec<BodyId> = corrections.bodies[seen..].iter().copied().filter(|&it| is_linked(it)).collect();
            if linked.is_empty() {
                break;
            }
            placed.extend(&linked);
            placed.sort_unstable();
            let mut rejoined: Vec<BodyId> = solver.rejoin_groups(&placed, step);
            rejoined.sort_unstable();
            // Sweeps get one turn, since a heap of figures would take them all.
            let is_swept_along: bool = round == 0 && {
                let (moved, stopped): (Vec<BodyId>, Vec<BodyId>) =
                    linked.iter().partition(|body| corrections.yielding.binary_search(body).is_ok());
                solver.rejoin(links, (&moved, &stopped), step, workers)
            };
            if rejoined.is_empty() && !is_swept_along {
                break;
            }
            corrections.bodies.extend(&rejoined);
            seen = corrections.bodies.len();
            let filter = ContactFilter { view, disabled_contacts, links, step };
            // A group pushes the loose bodies that touch it along too.
            let may_have_moved = |body: BodyId| is_linked(body) || rejoined.binary_search(&body).is_ok();
            lift::lift_out_of_statics(may_have_moved, &mut solver.rows, graph, &filter, &mut corrections.bodies);
            let mut fast_bodies: Vec<FastBody> = find_fast_bodies(&solver.rows, &filter, workers);
            fast_bodies.retain(|fast_body| may_have_moved(fast_body.body));
            resolve(&fast_bodies, &[], (&mut *solver.rows, graph), &filter, workers, corrections);
        }
    }
}

fn find_fast_bodies(rows: &BodyRows, filter: &ContactFilter, workers: &Workers) -> Vec<FastBody> {
    let bodies = filter.view.bodies;
    let mut fast_bodies = Vec::new();
    workers.share(workers.ranges(bodies.slot_count(), BODY_GRAIN), &mut fast_bodies, |range, fast_bodies| {
        for span in bodies.awake_spans().within(range) {
            rows.visit_travelers(span, SAFE_SHARE, |body| fast_bodies.extend(FastBody::of(body, rows, filter)));
        }
    });
    fast_bodies
}

fn resolve(
    fast_bodies: &[FastBody],
    deep: &[ContactId],
    (rows, graph): (&mut BodyRows, &ContactGraph),
    filter: &ContactFilter,
    workers: &Workers,
    corrections: &mut Corrections,
) {
    if fast_bodies.is_empty() && deep.is_empty() {
        return;
    }
    let movers = SweptBodies::new(rows, filter, Workload::new(fast_bodies, deep.len(), graph, filter.view.bodies));
    let mut impacts =
        ImpactQueue { movers, swept_bounds: SweptBounds::default(), hits: Vec::new(), queue: BinaryHeap::new() };
    impacts.find_first_hits(fast_bodies, deep, graph, workers);
    while let Some(hit) = impacts.next_hit() {
        impacts.take(&hit, &mut corrections.swept_touches);
    }

    let outcomes: Vec<CorrectedMotion> = impacts.movers.outcomes();
    for outcome in &outcomes {
        rows.redirect(outcome.body, outcome.travel, outcome.velocity, outcome.is_free);
        corrections.bodies.push(outcome.body);
        corrections.yielding.extend((!outcome.is_stopped).then_some(outcome.body));
    }
    // Static colliders have the last word on a body that is pressed against them. Its contacts still hold if it is slow.
    let slow: Vec<BodyId> = outcomes
        .iter()
        .map(|it| it.body)
        .filter(|&it| filter.view.bodies.is_awake(it) && rows.distance_of(it) < rows.min_extent_of(it))
        .collect();
    if !slow.is_empty() {
        let is_struck = |body: BodyId| slow.binary_search(&body).is_ok();
        lift::lift_out_of_statics(is_struck, rows, graph, filter, &mut corrections.bodies);
    }
}

/// The impacts that are still to come in this step.
struct ImpactQueue<'a> {
    movers: SweptBodies<'a>,
    swept_bounds: SweptBounds,
    hits: Vec<TimeOfImpact<'a>>,
    /// By the bits of the time, which sort as it does, and then by an order that no tree's shape changes.
    queue: BinaryHeap<Reverse<(u32, [SortKey; 2], usize)>>,
}

impl<'a> ImpactQueue<'a> {
    fn find_first_hits(
        &mut self,
        fast_bodies: &[FastBody],
        deep: &[ContactId],
        graph: &ContactGraph,
        workers: &Workers,
    ) {
        let movers = &self.movers;
        let swept_bounds = &mut self.swept_bounds;
        let mut hits = Vec::new();
        for it in fast_bodies.iter().filter(|it| it.seeks_bodies) {
            swept_bounds.add(it.body, 0.0, movers);
        }
        swept_bounds.index_all(workers);
        workers.share(workers.ranges(fast_bodies.len(), SEARCH_GRAIN), &mut hits, |range, hits| {
            for fast_body in &fast_bodies[range] {
                // Of two that both search, the one in the lower slot looks at the pair.
                let is_mine = |other: BodyId| {
                    let found = fast_bodies.binary_search_by_key(&other, |it| it.body);
                    other > fast_body.body || !found.is_ok_and(|index| fast_bodies[index].seeks_bodies)
                };
                search::find_hits(fast_body, 0.0, is_mine, (movers, swept_bounds), hits);
            }
        });
        workers.share(workers.ranges(deep.len(), 8 * SEARCH_GRAIN), &mut hits, |range, hits| {
            for contact in deep[range].iter().map(|&contact| graph.contact(contact)) {
                hits.extend(movers.forecast_pressed(contact.colliders(), contact.depth()));
            }
        });
        let balls: Vec<BodyId> = self.movers.replay_balls(&hits, graph);
        hits.retain(|hit| self.movers.is_current(hit));
        for hit in hits {
            self.add(hit);
        }
        self.search_again(&balls, 0.0);
    }

    fn add(&mut self, hit: TimeOfImpact<'a>) {
        self.queue.push(Reverse((hit.time.to_bits(), hit.sides.map(|it| it.placed.label.order), self.hits.len())));
        self.hits.push(hit);
    }

    /// Those that were found on trajectories which have changed since are worked out again.
    fn next_hit(&mut self) -> Option<TimeOfImpact<'a>> {
        loop {
            let Reverse((.., index)) = self.queue.pop()?;
            let hit: TimeOfImpact = self.hits[index];
            if self.movers.is_current(&hit) {
                return Some(hit);
            }
            if !self.movers.has_searched_since(&hit) {
                self.forecast_again(hit.sides, self.movers.now);
            }
        }
    }

    fn forecast_again(&mut self, sides: [SweptCollider<'a>; 2], time: f32) {
        if let Some(hit) = self.movers.forecast(sides, time) {
            self.add(hit);
        }
    }

    fn take(&mut self, hit: &TimeOfImpact<'a>, swept_touches: &mut Vec<SweptTouch>) {
        self.movers.now = hit.time;
        swept_touches.extend(self.movers.collide(&self.movers.on_the_surface(hit)));
        let mut redirected: Vec<BodyId> =
            hit.sides.iter().map(SweptCollider::body).filter(|&body| self.movers.starts_search(body)).collect();
        redirected.sort_unstable();
        if redirected.is_empty() {
            return self.forecast_again(hit.sides, hit.time);
        }
        self.search_again(&redirected, hit.time);
    }

    /// `redirected` must be in order.
    fn search_again(&mut self, redirected: &[BodyId], time: f32) {
        let mut hits: Vec<TimeOfImpact> = Vec::new();
        for &body in redirected.iter() {
            self.swept_bounds.add(body, time, &self.movers);
        }
        self.swept_bounds.index_if_many();
        for &body in redirected {
            let fast_body = FastBody { body, seeks_statics: true, seeks_bodies: true };
            let is_mine = |other: BodyId| other > body || redirected.binary_search(&other).is_err();
            search::find_hits(&fast_body, time, is_mine, (&self.movers, &self.swept_bounds), &mut hits);
        }
        for hit in hits {
            self.add(hit);
        }
    }
}

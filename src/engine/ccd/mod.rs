//! Continuous collision: keeps solids from passing through each other, after the substeps.
//!
//! Contacts are found along the moves that bodies intended, are linear in those moves, and give under a load. So a
//! ricochet, a blow, a motor or a fast turn can take a body into something that no contact held it from. This follows
//! such bodies along the courses that they really took, and gives them those impacts in the order of their times.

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

use bodies::{Movers, Outcome};
use budget::Load;
pub(crate) use crush::Crush;
use search::{Roamers, SAFE_SHARE, Suspect};
use time_of_impact::{Hit, Party};

use super::{
    body::{BODY_GRAIN, BodyId, Rows},
    broad_phase::Scenery,
    collider::Order,
    constraint::Links,
    contact::{Brush, Graph, Screen, SeatId, Waivers},
    parallel::Team,
    solver::Solver,
    time_step::Step,
};

/// The fewest searches worth handing to another thread.
const SEARCH_GRAIN: usize = 16;

/// What continuous collision did in a step.
#[derive(Default)]
pub(super) struct Corrections {
    /// The bodies whose moves were changed. Some may have been asleep.
    pub bodies: Vec<BodyId>,
    /// The impacts that it gave them.
    pub brushes: Vec<Brush>,
    pub crushes: Vec<Crush>,
    /// Those among the bodies that their joints may take back, in order.
    yielding: Vec<BodyId>,
}

/// What continuous collision reads, and does not change.
pub(super) struct SweptWorld<'a> {
    pub scenery: Scenery<'a>,
    pub waivers: &'a Waivers,
    pub graph: &'a Graph,
    /// The contacts that the substeps left deep.
    pub deep: &'a [SeatId],
}

impl SweptWorld<'_> {
    pub fn keep_solids_apart(self, solver: &mut Solver, links: &mut Links, step: &Step, team: &Team) -> Corrections {
        let Self { scenery, waivers, graph, deep } = self;
        let mut corrections = Corrections::default();
        let screen = Screen { scenery, waivers, links, step };
        lift::free_the_wedged(deep, &mut solver.rows, graph, &screen, &mut corrections.bodies);
        lift::lift_out_of_statics(|_| true, &mut solver.rows, graph, &screen, &mut corrections.bodies);
        let suspects: Vec<Suspect> = find_suspects(&solver.rows, &screen, team);
        resolve(&suspects, deep, (&mut *solver.rows, graph), &screen, team, &mut corrections);

        // Joints take a moved body's neighbours along, which may take those into something in turn.
        let is_linked = |body: BodyId| scenery.bodies[body].links > 0;
        let linked = corrections.bodies.iter().filter(|&&body| is_linked(body));
        let (moved, stopped): (Vec<BodyId>, Vec<BodyId>) =
            linked.partition(|body| corrections.yielding.binary_search(body).is_ok());
        if moved.len() + stopped.len() > 0 && solver.rejoin(links, (&moved, &stopped), step, team) {
            let screen = Screen { scenery, waivers, links, step };
            lift::lift_out_of_statics(is_linked, &mut solver.rows, graph, &screen, &mut corrections.bodies);
            let mut suspects: Vec<Suspect> = find_suspects(&solver.rows, &screen, team);
            suspects.retain(|suspect| is_linked(suspect.body));
            resolve(&suspects, &[], (&mut *solver.rows, graph), &screen, team, &mut corrections);
        }
        corrections.bodies.sort_unstable();
        corrections.bodies.dedup();
        corrections.crushes = crush::find(deep, graph, &scenery, step);
        corrections
    }
}

fn find_suspects(rows: &Rows, screen: &Screen, team: &Team) -> Vec<Suspect> {
    let (bodies, mut suspects) = (screen.scenery.bodies, Vec::new());
    team.share(team.ranges(bodies.slot_count(), BODY_GRAIN), &mut suspects, |range, suspects| {
        for span in bodies.awake_spans().within(range) {
            rows.visit_travelers(span, SAFE_SHARE, |body| suspects.extend(Suspect::of(body, rows, screen)));
        }
    });
    suspects
}

fn resolve(
    suspects: &[Suspect],
    deep: &[SeatId],
    (rows, graph): (&mut Rows, &Graph),
    screen: &Screen,
    team: &Team,
    corrections: &mut Corrections,
) {
    if suspects.is_empty() && deep.is_empty() {
        return;
    }
    let movers = Movers::new(rows, screen, Load::new(suspects, deep.len(), graph, screen.scenery.bodies));
    let mut timeline = Timeline { movers, roamers: Roamers::default(), hits: Vec::new(), queue: BinaryHeap::new() };
    timeline.find_first_hits(suspects, deep, graph, team);
    while let Some(hit) = timeline.next_hit() {
        timeline.take(&hit, &mut corrections.brushes);
    }

    let outcomes: Vec<Outcome> = timeline.movers.outcomes();
    for outcome in &outcomes {
        rows.redirect(outcome.body, outcome.travel, outcome.velocity, outcome.is_free);
        corrections.bodies.push(outcome.body);
        corrections.yielding.extend((!outcome.is_stopped).then_some(outcome.body));
    }
    // Static colliders have the last word on a body that is pressed against them. Its contacts still hold if it is slow.
    let slow: Vec<BodyId> = outcomes
        .iter()
        .map(|it| it.body)
        .filter(|&it| screen.scenery.bodies.is_awake(it) && rows.distance_of(it) < rows.girth_of(it))
        .collect();
    if !slow.is_empty() {
        let is_struck = |body: BodyId| slow.binary_search(&body).is_ok();
        lift::lift_out_of_statics(is_struck, rows, graph, screen, &mut corrections.bodies);
    }
}

/// The impacts that are still to come in this step.
struct Timeline<'a> {
    movers: Movers<'a>,
    roamers: Roamers,
    hits: Vec<Hit<'a>>,
    /// By the bits of the time, which sort as it does, and then by an order that no tree's shape changes.
    queue: BinaryHeap<Reverse<(u32, [Order; 2], usize)>>,
}

impl<'a> Timeline<'a> {
    fn find_first_hits(&mut self, suspects: &[Suspect], deep: &[SeatId], graph: &Graph, team: &Team) {
        let (movers, roamers, mut hits) = (&self.movers, &mut self.roamers, Vec::new());
        suspects.iter().filter(|it| it.seeks_bodies).for_each(|it| roamers.add(it.body, 0.0, movers));
        roamers.index_all(team);
        team.share(team.ranges(suspects.len(), SEARCH_GRAIN), &mut hits, |range, hits| {
            for suspect in &suspects[range] {
                // Of two that both search, the one in the lower slot looks at the pair.
                let is_mine = |other: BodyId| {
                    let found = suspects.binary_search_by_key(&other, |it| it.body);
                    other > suspect.body || !found.is_ok_and(|index| suspects[index].seeks_bodies)
                };
                search::find_hits(suspect, 0.0, is_mine, (movers, roamers), hits);
            }
        });
        team.share(team.ranges(deep.len(), 8 * SEARCH_GRAIN), &mut hits, |range, hits| {
            for seat in deep[range].iter().map(|&seat| graph.seat(seat)) {
                hits.extend(movers.forecast_pressed(seat.colliders(), seat.depth()));
            }
        });
        let balls: Vec<BodyId> = self.movers.replay_balls(&hits, graph);
        hits.retain(|hit| self.movers.is_current(hit));
        hits.into_iter().for_each(|hit| self.add(hit));
        self.search_again(&balls, 0.0);
    }

    fn add(&mut self, hit: Hit<'a>) {
        self.queue.push(Reverse((hit.time.to_bits(), hit.parties.map(|it| it.placed.label.order), self.hits.len())));
        self.hits.push(hit);
    }

    /// Those that were found on courses which have changed since are worked out again.
    fn next_hit(&mut self) -> Option<Hit<'a>> {
        loop {
            let Reverse((.., index)) = self.queue.pop()?;
            let hit: Hit = self.hits[index];
            if self.movers.is_current(&hit) {
                return Some(hit);
            }
            if !self.movers.has_searched_since(&hit) {
                self.forecast_again(hit.parties, self.movers.now);
            }
        }
    }

    fn forecast_again(&mut self, parties: [Party<'a>; 2], time: f32) {
        self.movers.forecast(parties, time).into_iter().for_each(|hit| self.add(hit));
    }

    fn take(&mut self, hit: &Hit<'a>, brushes: &mut Vec<Brush>) {
        self.movers.now = hit.time;
        brushes.extend(self.movers.collide(&self.movers.on_the_surface(hit)));
        let mut redirected: Vec<BodyId> =
            hit.parties.iter().map(Party::body).filter(|&body| self.movers.starts_search(body)).collect();
        redirected.sort_unstable();
        if redirected.is_empty() {
            return self.forecast_again(hit.parties, hit.time);
        }
        self.search_again(&redirected, hit.time);
    }

    /// `redirected` must be in order.
    fn search_again(&mut self, redirected: &[BodyId], time: f32) {
        let mut hits: Vec<Hit> = Vec::new();
        redirected.iter().for_each(|&body| self.roamers.add(body, time, &self.movers));
        self.roamers.index_if_many();
        for &body in redirected {
            let suspect = Suspect { body, seeks_statics: true, seeks_bodies: true };
            let is_mine = |other: BodyId| other > body || redirected.binary_search(&other).is_err();
            search::find_hits(&suspect, time, is_mine, (&self.movers, &self.roamers), &mut hits);
        }
        hits.into_iter().for_each(|hit| self.add(hit));
    }
}

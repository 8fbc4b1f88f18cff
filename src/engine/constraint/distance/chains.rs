//! Splits links into chains, whose equations are tridiagonal and can be solved directly.

use bevy::math::Vec2;

use crate::engine::{
    body::{Bodies, BodyId},
    constraint::link::Link,
};

/// Where links branch, a chain goes on only if it bends by less than this cosine. So a cloth comes
/// apart into rows and columns.
const STRAIGHT: f32 = 0.5;

/// A distance link's slot, and whether the chain runs through it from its second end to its first.
pub(crate) type ChainLink = (u32, bool);

/// `links` are distance links with their slots, in order. In each chain, only neighbours share a body.
pub(crate) fn find_chains(links: &[(u32, &Link)], bodies: &Bodies) -> Vec<Vec<ChainLink>> {
    let mut graph = LinkGraph::new(links, bodies);
    let mut chains = Vec::new();
    for start in 0..links.len() {
        if core::mem::replace(&mut graph.used[start], true) {
            continue;
        }
        for body in graph.ends[start] {
            graph.visited_by[body.0 as usize] = start;
        }
        let backwards = graph.follow(start, (start, true));
        let forwards = graph.follow(start, (start, false));
        let reversed = backwards.into_iter().rev().map(|(link, flipped)| (link, !flipped));
        let whole = reversed.chain([(start, false)]).chain(forwards);
        chains.push(whole.map(|(link, flipped)| (links[link].0, flipped)).collect());
    }
    chains
}

struct LinkGraph<'a> {
    bodies: &'a Bodies,
    ends: Vec<[BodyId; 2]>,
    directions: Vec<Vec2>,
    /// Each end's body, link and side, sorted.
    meetings: Vec<(BodyId, usize, usize)>,
    used: Vec<bool>,
    /// By body, the last chain that reached it.
    visited_by: Vec<usize>,
}

impl<'a> LinkGraph<'a> {
    fn new(links: &[(u32, &Link)], bodies: &'a Bodies) -> Self {
        let ends: Vec<[BodyId; 2]> =
            links.iter().map(|(_, link)| [0, 1].map(|side| link.spec.ends[side].body)).collect();
        let direction = |(_, link): &(u32, &Link)| {
            let [first, second] = [0, 1].map(|side| link.spec.ends[side].in_world(bodies).0);
            (second - first).normalize_or_zero()
        };
        let mut meetings: Vec<(BodyId, usize, usize)> =
            ends.iter().enumerate().flat_map(|(link, ends)| [0, 1].map(|side| (ends[side], link, side))).collect();
        meetings.sort_unstable();
        let used = vec![false; links.len()];
        let visited_by = vec![usize::MAX; bodies.slot_count()];
        Self { bodies, ends, directions: links.iter().map(direction).collect(), meetings, used, visited_by }
    }

    /// The links that go on from the far end of `last`.
    fn follow(&mut self, chain: usize, mut last: (usize, bool)) -> Vec<(usize, bool)> {
        let mut path = Vec::new();
        while let Some(next) = self.next_after(chain, last) {
            self.used[next.0] = true;
            let reached = self.far_end(next);
            self.visited_by[reached.0 as usize] = chain;
            path.push(next);
            last = next;
        }
        path
    }

    fn far_end(&self, (link, flipped): (usize, bool)) -> BodyId {
        self.ends[link][usize::from(!flipped)]
    }

    fn next_after(&self, chain: usize, last: (usize, bool)) -> Option<(usize, bool)> {
        // A pin passes nothing on.
        let body = Some(self.far_end(last)).filter(|&body| !self.bodies[body].is_pinned())?;
        let here = &self.meetings[self.meetings.partition_point(|it| it.0 < body)..];
        let here = &here[..here.partition_point(|it| it.0 == body)];
        let heading =
            |(link, flipped): (usize, bool)| if flipped { -self.directions[link] } else { self.directions[link] };
        let is_open = |&next: &(usize, bool)| {
            let far = self.far_end(next);
            !self.used[next.0] && (far == BodyId::WORLD || self.visited_by[far.0 as usize] != chain)
        };
        let open = here.iter().map(|&(_, link, side)| (link, side == 1)).filter(is_open);
        let (straightness, best) =
            open.map(|next| (heading(next).dot(heading(last)), next)).max_by(|a, b| a.0.total_cmp(&b.0))?;
        (here.len() <= 3 || straightness > STRAIGHT).then_some(best)
    }
}

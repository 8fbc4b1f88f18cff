//! Reports the impacts that continuous collision finds. They have no contact, and so count as touches of one step.

use bevy::platform::collections::{HashMap, HashSet};
use macro_rules_attribute::macro_rules_derive;

use super::{
    pair::Report,
    pairs::Pairs,
    touches::{TouchChange, TouchLog},
};
use crate::{
    engine::{
        body::BodyId,
        collider::{ColliderLabel, Colliders, Order, Placed},
        time_step::Step,
    },
    state::impl_value,
};

/// A touch that has no pair.
#[derive(Clone, Copy)]
#[macro_rules_derive(impl_value!)]
pub(crate) struct Brush {
    pub bodies: [BodyId; 2],
    pub start: TouchChange,
}

impl Brush {
    /// `time` is a share of the step.
    pub fn new(sides: [Placed; 2], report: Report, time: f32, step: &Step) -> Self {
        let start = TouchChange {
            labels: sides.map(|side| side.label),
            report,
            touching: true,
            seconds: time * step.seconds,
            is_news: true,
            announce: sides.iter().any(|side| side.spec.roles.announced),
        };
        Self { bodies: sides.map(|side| side.spec.body), start }
    }
}

fn key([first, second]: [ColliderLabel; 2]) -> [Order; 2] {
    Order::of_pair(first.order, second.order)
}

impl TouchLog {
    /// Follows the review of the pairs, which logged the changes from `first_change` on.
    pub(super) fn review_brushes(
        &mut self,
        new: Vec<Brush>,
        first_change: usize,
        pairs: &Pairs,
        colliders: &Colliders,
    ) {
        let log_all: bool = *self.log_all;
        let (mut brushes, mut places) = (Vec::<Brush>::new(), HashMap::<[Order; 2], usize>::default());
        for brush in new.into_iter().filter(|brush| log_all || brush.start.announce) {
            match *places.entry(key(brush.start.labels)).or_insert(brushes.len()) {
                place if place == brushes.len() => brushes.push(brush),
                place => brushes[place].start.report.impulse += brush.start.report.impulse,
            }
        }
        if !brushes.is_empty() {
            let bodies: HashSet<BodyId> = brushes.iter().map(|brush| brush.bodies[1]).collect();
            let touching = pairs.touching(|body| bodies.contains(&body));
            let touching: HashSet<[Order; 2]> =
                touching.map(|(ids, _)| key(ids.map(|id| colliders[id].spec.label))).collect();
            brushes.retain(|brush| !touching.contains(&key(brush.start.labels)));
        }
        if brushes.is_empty() && self.brushes.is_empty() {
            return;
        }

        // A touch that goes on, as a brush or as a pair, neither ends nor starts again.
        let mut changes: Vec<TouchChange> = self.changes.split_off(first_change);
        changes.extend(self.brushes.iter().map(|brush| TouchChange { touching: false, seconds: 0.0, ..brush.start }));
        changes.extend(brushes.iter().map(|brush| brush.start));
        let kind = |change: &TouchChange| (key(change.labels), change.announce, change.is_news);
        let seen: HashSet<_> = changes.iter().map(|change| (kind(change), change.touching)).collect();
        changes.retain(|change| !seen.contains(&(kind(change), !change.touching)));
        self.changes.append(&mut changes);
        self.brushes = brushes;
    }
}

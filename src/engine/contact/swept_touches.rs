//! Reports the impacts that continuous collision finds. They have no contact, and so count as touches of one step.

use bevy::platform::collections::{HashMap, HashSet};
use macro_rules_attribute::macro_rules_derive;

use super::{
    pair::ContactReport,
    pairs::ContactPairs,
    touches::{TouchChange, TouchLog},
};
use crate::{
    engine::{
        body::BodyId,
        collider::{ColliderLabel, Colliders, Placed, SortKey},
        time_step::Step,
    },
    state::impl_value,
};

/// A touch that has no pair.
#[derive(Clone, Copy)]
#[macro_rules_derive(impl_value!)]
pub(crate) struct SweptTouch {
    pub bodies: [BodyId; 2],
    pub start: TouchChange,
}

impl SweptTouch {
    /// `time` is a share of the step.
    pub fn new(sides: [Placed; 2], report: ContactReport, time: f32, step: &Step) -> Self {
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

fn key([first, second]: [ColliderLabel; 2]) -> [SortKey; 2] {
    SortKey::of_pair(first.order, second.order)
}

impl TouchLog {
    /// Follows the review of the pairs, which logged the changes from `first_change` on.
    pub(super) fn review_swept_touches(
        &mut self,
        new: Vec<SweptTouch>,
        first_change: usize,
        pairs: &ContactPairs,
        colliders: &Colliders,
    ) {
        let log_all: bool = *self.log_all;
        let mut swept_touches = Vec::<SweptTouch>::new();
        let mut places = HashMap::<[SortKey; 2], usize>::default();
        for swept_touch in new.into_iter().filter(|swept_touch| log_all || swept_touch.start.announce) {
            match *places.entry(key(swept_touch.start.labels)).or_insert(swept_touches.len()) {
                place if place == swept_touches.len() => swept_touches.push(swept_touch),
                place => swept_touches[place].start.report.impulse += swept_touch.start.report.impulse,
            }
        }
        if !swept_touches.is_empty() {
            let bodies: HashSet<BodyId> = swept_touches.iter().map(|swept_touch| swept_touch.bodies[1]).collect();
            let touching = pairs.touching(|body| bodies.contains(&body));
            let touching: HashSet<[SortKey; 2]> =
                touching.map(|(ids, _)| key(ids.map(|id| colliders[id].spec.label))).collect();
            swept_touches.retain(|swept_touch| !touching.contains(&key(swept_touch.start.labels)));
        }
        if swept_touches.is_empty() && self.swept_touches.is_empty() {
            return;
        }

        // A touch that goes on, as a swept touch or as a pair, neither ends nor starts again.
        let mut changes: Vec<TouchChange> = self.changes.split_off(first_change);
        changes.extend(self.swept_touches.iter().map(|swept_touch| TouchChange {
            touching: false,
            seconds: 0.0,
            ..swept_touch.start
        }));
        changes.extend(swept_touches.iter().map(|swept_touch| swept_touch.start));
        let kind = |change: &TouchChange| (key(change.labels), change.announce, change.is_news);
        let seen: HashSet<_> = changes.iter().map(|change| (kind(change), change.touching)).collect();
        changes.retain(|change| !seen.contains(&(kind(change), !change.touching)));
        self.changes.append(&mut changes);
        self.swept_touches = swept_touches;
    }
}

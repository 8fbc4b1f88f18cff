//! Decides after each step which pairs touch, and reports the changes to whoever listens.

use bevy::math::{Vec2, Vec3Swizzles};

use super::{
    Bodies, BodyId, Engine, Label, Step,
    collider::Colliders,
    driven::Block,
    pair::Pair,
    shared::{Harvest, Team},
    solver::Solver,
};
use crate::geometry::math::{clamp, max};

/// Solids touch within this gap, in metres, and part again beyond the second. The difference keeps
/// a resting pair from starting and ending on alternate steps.
const TOUCHING_GAP: f32 = 0.001;
const PARTED_GAP: f32 = 0.005;

/// Solids that close faster than this, in m/s, touch only once they hit, so that the start of the
/// touch has the impulse.
const GENTLE_APPROACH: f32 = 0.1;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Touch {
    pub touching: bool,
    /// Whether a collider wants the touch announced.
    pub wanted: bool,
    /// Whether its start was, so that its end must be.
    announced: bool,
    /// When the touch began.
    approach_speed: f32,
    /// In the last step that solved it.
    impulse: f32,
}

/// A contact as users see it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Report {
    pub point: Vec2,
    pub normal: Vec2,
    pub distance: f32,
    pub approach_speed: f32,
    pub impulse: f32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct TouchChange {
    pub labels: [Label; 2],
    pub report: Report,
    pub touching: bool,
    /// How far into the step a touch began.
    seconds: f32,
    /// False if all that changed is that the touch is now wanted.
    pub is_news: bool,
    pub announce: bool,
}

#[derive(Clone, Default)]
pub(crate) struct TouchLog {
    /// Whether to log every pair's changes, and not only those to announce.
    pub log_all: bool,
    changes: Vec<TouchChange>,
}

impl TouchLog {
    /// Ends come first, since a collider that moves to another body ends a touch and starts it anew.
    /// Starts are in the order of their impacts.
    pub fn take(&mut self) -> Vec<TouchChange> {
        // The bits of floats that are not negative sort as the floats do.
        self.changes.sort_by_key(|it| (it.touching, it.seconds.to_bits(), it.labels.map(|label| label.order)));
        core::mem::take(&mut self.changes)
    }

    /// Ends the touch of a pair that is being removed.
    pub(super) fn end(&mut self, pair: &mut Pair, bodies: &Bodies, colliders: &Colliders) {
        let change = pair.set_touching(false, 0.0, self.log_all, bodies, colliders);
        self.changes.extend(change);
    }

    /// Runs after the substeps, while the bodies are still as they began the step. Returns the
    /// pushes against steered bodies.
    pub(super) fn review(
        &mut self,
        pairs: &mut [Pair],
        solver: &Solver,
        bodies: &Bodies,
        colliders: &Colliders,
        step: &Step,
        team: &Team,
    ) -> Vec<Block> {
        let (changes, blocks) = (Harvest::default(), Harvest::default());
        team.for_each(pairs, 512, |first, pairs| {
            let (mut changed, mut found) = (Vec::new(), Vec::new());
            for (index, pair) in (first as u32..).zip(pairs) {
                if (pair.point_count == 0) & !pair.touch.touching {
                    continue;
                }
                let start_gap = pair.contact.gap(pair.point_count);
                let touching = pair.is_touching_after(solver, bodies, step);
                if pair.volatile && pair.seated && pair.touch.impulse > 0.0 {
                    found.extend(Block::in_pair(pair, index, pair.touch.impulse, bodies));
                }
                if (touching == pair.touch.touching) & (pair.touch.announced | !pair.touch.wanted) {
                    continue;
                }
                if touching && !pair.touch.touching {
                    pair.touch.approach_speed = max(pair.closing_speed(bodies, step), 0.0);
                }
                let seconds = start_gap / max(pair.touch.approach_speed, f32::MIN_POSITIVE);
                let seconds = if touching { clamp(seconds, 0.0, step.seconds) } else { 0.0 };
                let change = pair.set_touching(touching, seconds, self.log_all, bodies, colliders);
                changed.extend(change.map(|change| (index, change)));
            }
            changes.add(changed);
            blocks.add(found);
        });
        self.changes.extend(changes.sorted_by_key(|&(index, _)| index).into_iter().map(|(_, change)| change));
        blocks.sorted_by_key(Block::order)
    }
}

impl Pair {
    #[inline]
    fn is_touching_after(&mut self, solver: &Solver, bodies: &Bodies, step: &Step) -> bool {
        if self.point_count == 0 {
            self.touch.impulse = 0.0;
            return false;
        }
        if let Some(impulse) = solver.graph.keep_impulses(self) {
            self.touch.impulse = impulse;
        } else if self.color.is_none() {
            let motions = self.bodies.map(|body| solver.motion_of(body));
            for point in 0..usize::from(self.point_count) {
                self.contact.points[point].separation += self.contact.parting(point, motions);
            }
            self.touch.impulse = 0.0;
        }
        let gap = self.contact.gap(self.point_count) - self.contact.overlap;
        if (self.touch.impulse > 0.0) | (gap < 0.0) {
            true
        } else if self.touch.touching {
            gap < step.meters(PARTED_GAP)
        } else {
            self.solid
                && gap < step.meters(TOUCHING_GAP)
                && self.closing_speed(bodies, step) < step.meters(GENTLE_APPROACH)
        }
    }

    #[inline]
    fn set_touching(
        &mut self,
        touching: bool,
        seconds: f32,
        log_all: bool,
        bodies: &Bodies,
        colliders: &Colliders,
    ) -> Option<TouchChange> {
        let is_news = core::mem::replace(&mut self.touch.touching, touching) != touching;
        let announced = touching & (self.touch.announced | self.touch.wanted);
        let announce = core::mem::replace(&mut self.touch.announced, announced) != announced;
        (announce | (is_news & log_all)).then(|| TouchChange {
            labels: self.labels(colliders),
            report: self.report(bodies, seconds),
            touching,
            seconds,
            is_news,
            announce,
        })
    }

    fn labels(&self, colliders: &Colliders) -> [Label; 2] {
        self.colliders.map(|id| colliders[id].spec.label)
    }

    fn nearest_point(&self) -> usize {
        usize::from(self.point_count == 2 && self.contact.points[1].separation < self.contact.points[0].separation)
    }

    /// By the bodies' intended moves, so only between the start of a step and its end.
    pub(super) fn closing_speed(&self, bodies: &Bodies, step: &Step) -> f32 {
        let motions = self.bodies.map(|body| bodies[body].intended_motion(step));
        -self.contact.parting(self.nearest_point(), motions) / step.seconds
    }

    /// The point is where the second body would have it after `seconds` more of its velocity.
    pub(super) fn report(&self, bodies: &Bodies, seconds: f32) -> Report {
        let (contact, body) = (&self.contact, &bodies[self.bodies[1]]);
        let [low, high] = contact.points;
        let lies_flat = self.point_count == 2
            && (low.separation - high.separation).abs() < 0.02 * (low.levers[1] - high.levers[1]).abs();
        let lever = if lies_flat {
            0.5 * (low.levers[1] + high.levers[1])
        } else {
            contact.points[self.nearest_point()].levers[1]
        };
        let arm = contact.normal * contact.friction_levers[1] - contact.normal.perp() * lever;
        Report {
            point: body.center_of_mass() + arm + (body.velocity + body.steer).xy() * seconds,
            normal: contact.normal,
            distance: contact.gap(self.point_count) - contact.overlap,
            approach_speed: self.touch.approach_speed,
            impulse: self.touch.impulse,
        }
    }
}

impl Engine {
    /// Every pair that touched after the last step and has an `involved` body, with a way to get its contact.
    pub fn touching(
        &self,
        involved: impl Fn(BodyId) -> bool,
    ) -> impl Iterator<Item = ([Label; 2], impl Fn() -> Report)> {
        let touching = self
            .pairs
            .iter()
            .chain(&self.sleep.shelved)
            .filter(move |pair| pair.touch.touching && pair.bodies.into_iter().any(&involved));
        touching.map(|pair| (pair.labels(&self.colliders), || pair.report(&self.bodies, 0.0)))
    }
}

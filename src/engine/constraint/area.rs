//! Keeps the area within a ring of points, as a liquid would.

use bevy::math::{Vec2, Vec3Swizzles};

use super::link::Link;
use crate::{
    engine::{
        body::{Bodies, BodyRows},
        time_step::Step,
    },
    geometry::math::{clamp, sign},
};

/// The share of its error that an area corrects in a substep.
const CORRECTION: f32 = 0.5;

#[derive(Clone)]
pub(super) struct Area {
    pub slot: u32,
    /// Each point's row, and where it starts the step, from the first.
    points: Vec<(u32, Vec2)>,
    /// It is negative for a ring that runs clockwise.
    wanted: f32,
    /// The rest are as of the bodies' last move.
    area: f32,
    /// How the area grows as each point moves.
    gradients: Vec<Vec2>,
    /// The rate of growth that an impulse of 1 along them gives.
    inverse_mass: f32,
}

impl Area {
    pub fn new(slot: u32, link: &Link, wanted: f32, bodies: &Bodies, rows: &mut BodyRows, step: &Step) -> Self {
        let end_poses: Vec<_> = (0..link.spec.ends.len()).map(|side| rows.end_pose(link, side, bodies, step)).collect();
        let points = end_poses.iter().map(|end_pose| (end_pose.row, end_pose.offset_from(&end_poses[0]))).collect();
        let mut area = Self { slot, points, wanted, area: 0.0, gradients: Vec::new(), inverse_mass: 0.0 };
        area.linearize(rows);
        area.wanted *= sign(area.area);
        area
    }

    fn point(&self, index: usize, rows: &BodyRows, ahead: f32) -> Vec2 {
        let (row, start) = self.points[index % self.points.len()];
        start + rows.moved(row, ahead).xy()
    }

    fn measure(&self, rows: &BodyRows, ahead: f32) -> f32 {
        let doubled = |index: usize| self.point(index, rows, ahead).perp_dot(self.point(index + 1, rows, ahead));
        0.5 * (0..self.points.len()).map(doubled).sum::<f32>()
    }

    fn linearize(&mut self, rows: &BodyRows) {
        let count = self.points.len();
        let mut gradients = core::mem::take(&mut self.gradients);
        gradients.clear();
        gradients.extend(
            (0..count).map(|at| 0.5 * (self.point(at + count - 1, rows, 0.0) - self.point(at + 1, rows, 0.0)).perp()),
        );
        let each =
            self.points.iter().zip(&gradients).map(|(&(row, _), &way)| (way * rows.inverse_mass(row).xy()).dot(way));
        (self.inverse_mass, self.area) = (each.sum(), self.measure(rows, 0.0));
        self.gradients = gradients;
    }

    fn grow(&self, rate: f32, rows: &mut BodyRows) {
        let impulse = rate / self.inverse_mass;
        if impulse.is_finite() {
            for (&(row, _), &way) in self.points.iter().zip(&self.gradients) {
                rows.push(row, (way * impulse).extend(0.0));
            }
        }
    }

    pub fn solve(&mut self, rows: &mut BodyRows, step: &Step) {
        let seconds = step.substep_seconds;
        let perimeter = self.gradients.iter().map(|way| way.length()).sum::<f32>();
        let most = perimeter * step.settings.push_out_speed * seconds;
        let target = self.area + clamp(CORRECTION * (self.wanted - self.area), -most, most);
        self.grow((target - self.measure(rows, seconds)) / seconds, rows);
    }

    pub fn relax(&mut self, rows: &mut BodyRows) {
        self.linearize(rows);
        let each = self.points.iter().zip(&self.gradients).map(|(&(row, _), way)| way.dot(rows.velocity(row).xy()));
        self.grow(-each.sum::<f32>(), rows);
    }

    pub fn store(&self, rows: &mut BodyRows) {
        for &(row, _) in self.points.iter() {
            rows.mark_held(row);
        }
    }
}

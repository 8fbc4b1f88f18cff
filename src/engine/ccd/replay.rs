//! Starts a ball's step over, if it has met only static colliders and the substeps have not seen them all.
//!
//! The line between where it began and where the substeps left it cuts a bend short, and meets the wall further on at a
//! steeper angle than the ball did. Following it from the start gives each corner of a lane in turn.

use bevy::math::{Vec2, Vec3};

use super::{bodies::SweptBodies, time_of_impact::TimeOfImpact};
use crate::engine::{body::BodyId, collider::Trajectory, contact::ContactGraph};

impl SweptBodies<'_> {
    /// Returns the bodies, in order. Each must search again.
    pub fn replay_balls(&mut self, hits: &[TimeOfImpact], graph: &ContactGraph) -> Vec<BodyId> {
        let ball_of = |hit: &TimeOfImpact| {
            let ball = hit.sides[1].collider.filter(|_| hit.sides[0].collider.is_none())?;
            let is_plain: bool = ball.is_ball() && !ball.is_linked && !ball.spec.roles.hooked && ball.steer.is_none();
            is_plain.then_some((ball.spec.body, graph.degree(ball.spec.body)))
        };
        // Each with the number of its contacts that are not yet known to be plain ones with statics.
        let mut balls: Vec<(BodyId, u32)> = hits.iter().filter_map(ball_of).collect();
        balls.sort_unstable();
        balls.dedup();
        if balls.iter().any(|&(_, contacts)| contacts > 0) {
            for contact in graph.grounded() {
                if let Ok(place) = balls.binary_search_by_key(&contact.bodies()[1], |&(body, _)| body) {
                    balls[place].1 -= u32::from(!contact.pair().prevents_sleep);
                }
            }
        }
        let balls: Vec<BodyId> = balls.into_iter().filter(|&(_, left)| left == 0).map(|(body, _)| body).collect();
        for &id in &balls {
            let body = self.body(id);
            let step = self.filter.step;
            let mut mover = self.get(id);
            let velocity: Vec3 = body.velocity;
            let fall: Vec3 = body.acceleration;
            let shift: Vec3 = self.rows.shift_of(id).extend(0.0);
            let trajectory =
                Trajectory::new(Vec2::ZERO, (velocity + fall * (0.5 * step.seconds)) * step.seconds + shift);
            mover.change_trajectory(trajectory, 0.0);
            // A free body's velocity runs half a substep behind.
            mover.velocity = velocity + fall * (step.seconds - 0.5 * step.substep_seconds);
            mover.is_free = true;
            self.set(id, mover);
        }
        balls
    }
}

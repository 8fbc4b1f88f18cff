//! What fields and characters do to a body in one step.

use bevy::prelude::*;

use crate::Forces;

/// What is to be given to a body's `Forces`.
pub(super) struct Push {
    pub body: Entity,
    pub force: Vec2,
    /// Where the force acts, if not at the centre of mass.
    pub point: Option<Vec2>,
    pub torque: f32,
    pub impulse: Vec2,
    pub angular_impulse: f32,
    /// Whether the body may sleep under it.
    pub is_quiet: bool,
}

impl Push {
    pub fn force(body: Entity, force: Vec2, point: Option<Vec2>) -> Self {
        Self { body, force, point, torque: 0.0, impulse: Vec2::ZERO, angular_impulse: 0.0, is_quiet: false }
    }

    pub fn quiet(self) -> Self {
        Self { is_quiet: true, ..self }
    }

    /// A sum depends on its order, and that of a query differs from run to run.
    pub fn order(&self) -> [u32; 5] {
        let point = self.point.unwrap_or(Vec2::MAX);
        [self.force.x, self.force.y, point.x, point.y, self.torque].map(f32::to_bits)
    }

    /// Nothing is given that would only keep the body awake.
    pub fn give(self, forces: &mut Forces) -> &mut Forces {
        match self.point {
            Some(point) => _ = forces.apply_at(self.force, point),
            None if self.force != Vec2::ZERO || self.torque != 0.0 => {
                _ = forces.apply(self.force).apply_torque(self.torque)
            }
            None => {}
        }
        if self.impulse != Vec2::ZERO || self.angular_impulse != 0.0 {
            forces.apply_impulse(self.impulse).apply_angular_impulse(self.angular_impulse);
        }
        forces
    }
}

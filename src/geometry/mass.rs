//! How weight is spread.

use bevy::math::Vec2;

/// A mass, its centre, and its moment of inertia about that centre for each unit of mass.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct MassProperties {
    pub mass: f32,
    pub center: Vec2,
    pub unit_inertia: f32,
}

impl MassProperties {
    /// The two masses as one rigid piece, by the parallel axis theorem.
    pub fn joined(self, other: Self) -> Self {
        let mass = self.mass + other.mass;
        let share = other.mass / mass;
        let apart = other.center - self.center;
        Self {
            mass,
            center: self.center + apart * share,
            unit_inertia: (1.0 - share) * self.unit_inertia
                + share * other.unit_inertia
                + share * (1.0 - share) * apart.length_squared(),
        }
    }
}

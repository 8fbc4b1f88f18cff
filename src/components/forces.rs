//! Forces, impulses and torques, and the record of them.

use std::collections::VecDeque;

use bevy::prelude::*;

use super::{Quantity, Tunability};

/// A force in kg·units/s², or an impulse in kg·units/s, to give to [`Forces`]. A `Vec2` converts
/// into one.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// assert_eq!(Force::from_degrees(270.0, 50.0), Force::new(Vec2::new(0.0, -50.0)));
/// ```
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut)]
#[reflect(Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
pub struct Force(pub Vec2);

impl Force {
    /// A force by its x and y, in the world.
    pub const fn new(vector: Vec2) -> Self {
        Self(vector)
    }

    /// A force of size `power`. 0° is right, 90° is up and 270° is down.
    pub fn from_degrees(angle: f32, power: f32) -> Self {
        // Whole quarter turns are taken apart from the rest, so that they are exact.
        let quarters = libm::roundf(angle / 90.0);
        let (sin, cos) = libm::sincosf((angle - 90.0 * quarters).to_radians());
        let quarter = [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y][(quarters as i64).rem_euclid(4) as usize];
        Self(quarter.rotate(Vec2::new(cos, sin)) * power)
    }
}

impl From<Vec2> for Force {
    fn from(vector: Vec2) -> Self {
        Self(vector)
    }
}

/// Takes forces, impulses and torques for a body's next step. Every body has one.
///
/// A force acts for that one step, so apply a lasting one in `FixedUpdate`. An impulse changes the
/// velocity as that step starts, and can come from any schedule. Both respect mass, and wake the body.
/// Vectors and points are in world space. While the physics is paused forces are dropped, and impulses wait.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// fn thrust(mut rocket: Single<&mut Forces>) {
///     rocket.apply(Force::from_degrees(90.0, 1500.0)).apply_torque(200.0);
/// }
/// # App::new().add_systems(FixedUpdate, thrust);
/// ```
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
#[reflect(@Tunability::ReadOnly)]
pub struct Forces {
    pub(crate) pushes: Vec<Push>,
    /// Whether all of them were given [`Self::without_waking`].
    #[reflect(ignore)]
    pub(crate) is_quiet: bool,
}

/// A sum of forces, or of impulses, that act at one point.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
pub(crate) struct Push {
    pub is_impulse: bool,
    /// `None` is the centre of mass.
    pub point: Option<Vec2>,
    pub vector: Vec2,
    pub torque: f32,
}

impl Forces {
    /// Pushes on the centre of mass for the next step.
    pub fn apply(&mut self, force: impl Into<Force>) -> &mut Self {
        self.add(Push { vector: force.into().0, ..default() })
    }

    /// Pushes on `point` for the next step, which may turn the body too.
    pub fn apply_at(&mut self, force: impl Into<Force>, point: Vec2) -> &mut Self {
        self.add(Push { vector: force.into().0, point: Some(point), ..default() })
    }

    /// Twists anticlockwise for the next step, in kg·units²/s².
    pub fn apply_torque(&mut self, torque: f32) -> &mut Self {
        self.add(Push { torque, ..default() })
    }

    /// Adds `impulse / mass` to the velocity.
    pub fn apply_impulse(&mut self, impulse: impl Into<Force>) -> &mut Self {
        self.add(Push { is_impulse: true, vector: impulse.into().0, ..default() })
    }

    /// Strikes `point`, which may add spin too.
    pub fn apply_impulse_at(&mut self, impulse: impl Into<Force>, point: Vec2) -> &mut Self {
        self.add(Push { is_impulse: true, vector: impulse.into().0, point: Some(point), torque: 0.0 })
    }

    /// Adds `impulse / inertia` to the spin.
    pub fn apply_angular_impulse(&mut self, impulse: f32) -> &mut Self {
        self.add(Push { is_impulse: true, torque: impulse, ..default() })
    }

    /// Lets the body fall asleep under what `apply` gives it, as it does under gravity. This is for a lasting force such
    /// as wind or buoyancy. A sleeper ignores such impulses, and wakes when the force changes or stops.
    ///
    /// ```
    /// # use bevy::prelude::*;
    /// # use bevy_verlet2d::prelude::*;
    /// fn blow(mut crates: Query<&mut Forces>) {
    ///     for mut forces in &mut crates {
    ///         forces.without_waking(|forces| forces.apply(Vec2::X * 50.0));
    ///     }
    /// }
    /// # App::new().add_systems(FixedUpdate, blow);
    /// ```
    pub fn without_waking(&mut self, apply: impl FnOnce(&mut Self) -> &mut Self) -> &mut Self {
        let is_quiet: bool = self.is_quiet || self.pushes.is_empty();
        apply(self);
        self.is_quiet = is_quiet && !self.pushes.is_empty();
        self
    }

    /// Takes back all that was applied since the last step.
    pub fn clear(&mut self) {
        *self = Self::default();
    }

    /// Pushes of one kind are summed, so the list stays short. A bad one is kept apart from the good.
    fn add(&mut self, push: Push) -> &mut Self {
        self.is_quiet = false;
        let kind = |push: &Push| (push.is_impulse, push.point.is_some(), push.is_finite());
        let Some(sum) = self.pushes.iter_mut().find(|sum| kind(sum) == kind(&push)) else {
            self.pushes.push(push);
            return self;
        };
        sum.vector += push.vector;
        sum.torque +=
            push.torque + (push.point.unwrap_or_default() - sum.point.unwrap_or_default()).perp_dot(push.vector);
        self
    }
}

impl Push {
    fn is_finite(&self) -> bool {
        self.vector.is_finite() && self.torque.is_finite() && self.point.is_none_or(Vec2::is_finite)
    }
}

/// Keeps the forces that acted on a body in its last steps, contacts included.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// fn is_being_crushed(history: &ForceHistory) -> bool {
///     history.latest().is_some_and(|step| step.contacts.length() > 10.0 * step.gravity.length())
/// }
/// # let mut world = World::new();
/// world.spawn((RigidBody, Gravity::default(), ForceHistory::new(120)));
/// ```
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
#[reflect(@Tunability::Momentary)]
pub struct ForceHistory {
    #[reflect(@Quantity::new("steps", 0).within(0.0, 1e5))]
    capacity: usize,
    #[reflect(@Tunability::Hidden)]
    records: VecDeque<ForceRecord>,
}

/// Keeps 64 steps.
impl Default for ForceHistory {
    fn default() -> Self {
        Self::new(64)
    }
}

impl ForceHistory {
    /// Keeps the last `steps` steps.
    pub fn new(steps: usize) -> Self {
        Self { capacity: steps, records: VecDeque::new() }
    }

    /// The last step's forces.
    pub fn latest(&self) -> Option<&ForceRecord> {
        self.records.back()
    }

    /// Oldest first.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &ForceRecord> + ExactSizeIterator {
        self.records.iter()
    }

    pub(crate) fn record(&mut self, record: ForceRecord) {
        self.records.push_back(record);
        self.records.drain(..self.records.len().saturating_sub(self.capacity));
    }
}

/// The mean forces on a body over one step, in kg·units/s².
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
#[non_exhaustive]
pub struct ForceRecord {
    /// Its weight, as it would be with no field.
    pub gravity: Vec2,
    /// Its [`Acceleration`](crate::Acceleration) times its mass.
    pub acceleration: Vec2,
    /// All that was given to [`Forces`], by fields and water too. An impulse counts as spread over the step.
    pub applied: Vec2,
    /// From [`Drag`](crate::Drag).
    pub drag: Vec2,
    /// From all that it touched, friction included, and from its links and joints.
    pub contacts: Vec2,
}

impl ForceRecord {
    /// The sum, which is zero for a body at rest.
    pub fn net(&self) -> Vec2 {
        self.gravity + self.acceleration + self.applied + self.drag + self.contacts
    }
}

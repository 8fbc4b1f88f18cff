//! Friction between a body and the ground of a top-down game.

use super::*;

/// Friction between a body and the ground of a top-down game. Unlike drag, it stops sliding and turning in a finite
/// time, and holds against a push that is too weak.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// # let mut world = World::new();
/// let barrel = world.spawn((RigidBody, CircleCollider::new(30.0), Mass(20.0))).id();
/// let grip = 0.5 * 20.0 * 983.0;
/// world.spawn(FrictionJoint::new(barrel, grip, grip * 20.0));
///
/// // A tyre rolls along x, and grips across.
/// let car = world.spawn((RigidBody, BoxCollider::new(400.0, 180.0), Mass(1000.0))).id();
/// world.spawn(FrictionJoint::new(car, 1e4, 0.0).with_sideways_force(5e5).with_anchor(Vec2::X * -130.0));
/// ```
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
#[require(Tracked)]
#[non_exhaustive]
pub struct FrictionJoint {
    /// A body, or anything below one.
    #[entities]
    pub body: Entity,
    /// The point that is on the ground, in that entity's own frame.
    #[reflect(@Quantity::LENGTH)]
    pub anchor: Vec2,
    /// Forwards, in that frame; x by default. Turn it to steer.
    pub axis: Vec2,
    /// The most force against sliding, in kg·units/s²: the coefficient of friction times the weight.
    #[reflect(@FORCE.starting_at(5.0))]
    pub force: f32,
    /// The most across `axis`, if that differs. In between, the grip follows an ellipse.
    #[reflect(@FORCE.starting_at(50.0))]
    pub sideways_force: Option<f32>,
    /// The most torque against turning. For a disc it is two thirds of the radius times the force.
    #[reflect(@Quantity::TORQUE.within(0.0, f32::INFINITY).starting_at(1.0))]
    pub torque: f32,
}

/// It has no grip, and waits for its body.
impl Default for FrictionJoint {
    fn default() -> Self {
        Self::new(Entity::PLACEHOLDER, 0.0, 0.0)
    }
}

impl FrictionJoint {
    /// At the body's origin, and alike in all directions.
    pub const fn new(body: Entity, force: f32, torque: f32) -> Self {
        Self { body, anchor: Vec2::ZERO, axis: Vec2::X, force, sideways_force: None, torque }
    }

    /// Sets the [`sideways_force`](Self::sideways_force).
    #[must_use]
    pub const fn with_sideways_force(self, force: f32) -> Self {
        Self { sideways_force: Some(force), ..self }
    }

    /// Sets the [`anchor`](Self::anchor).
    #[must_use]
    pub const fn with_anchor(self, anchor: Vec2) -> Self {
        Self { anchor, ..self }
    }

    /// Sets the [`axis`](Self::axis).
    #[must_use]
    pub const fn along(self, axis: Vec2) -> Self {
        Self { axis, ..self }
    }
}

template!(BodyTemplate [body]: FrictionJoint);

impl BodyTemplate<FrictionJoint> {
    /// As [`FrictionJoint::new`].
    pub fn new(body: impl Into<EntityTemplate>, force: f32, torque: f32) -> Self {
        Self { body: body.into(), rest: FrictionJoint::new(Entity::PLACEHOLDER, force, torque) }
    }
}

impl JointComponent for FrictionJoint {
    fn ends(&self) -> SmallVec<[Entity; 2]> {
        smallvec![self.body]
    }

    fn grips(&mut self) -> Grips<'_> {
        smallvec![(&mut self.body, Some(&mut self.anchor))]
    }

    fn define(&mut self, ends: &JointEnds) -> Result<DefinedJoint, Fault> {
        let mut joint: DefinedJoint = ends.joint(JointKind::Friction, true);
        let brake = |strength: f32| AxisDef { motor: Some(MotorDef { strength, ..default() }), ..default() };
        let force: f32 = unbounded("FrictionJoint force", self.force)?;
        let sideways: f32 = unbounded("FrictionJoint sideways_force", self.sideways_force.unwrap_or(force))?;
        joint.def.freedoms = [force, sideways, unbounded("FrictionJoint torque", self.torque)?].map(brake);
        joint.def.axis = ends.axis(1, self.axis)?;
        joint.anchors[1] = self.anchor;
        Ok(joint)
    }
}

//! Pulls a point of a body to a target in the world.

use super::*;

/// Pulls a point of a body to a target, with at most a given force. It is what a mouse or a tractor beam needs.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// # #[derive(Resource)]
/// # struct Cursor(Vec2);
/// fn grab(commands: &mut Commands, body: Entity, cursor: Vec2) {
///     // It lifts 100 kg.
///     commands.spawn(DragJoint::new(body, cursor, 100.0 * 983.0));
/// }
///
/// fn follow(cursor: Res<Cursor>, mut drag: Single<&mut DragJoint>) {
///     drag.target = cursor.0;
/// }
/// # bevy::ecs::system::assert_is_system(follow);
/// ```
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
#[require(Tracked)]
#[non_exhaustive]
pub struct DragJoint {
    /// A body, or anything below one.
    #[entities]
    pub body: Entity,
    /// The point that is pulled, in that entity's own frame.
    #[reflect(@Quantity::LENGTH)]
    pub anchor: Vec2,
    /// Where it is pulled to, in the world.
    #[reflect(@Quantity::LENGTH)]
    pub target: Vec2,
    /// In kg·units/s². It may be infinite.
    #[reflect(@FORCE.starting_at(1000.0))]
    pub max_force: f32,
}

/// It has no force, and waits for its body.
impl Default for DragJoint {
    fn default() -> Self {
        Self::new(Entity::PLACEHOLDER, Vec2::ZERO, 0.0)
    }
}

impl DragJoint {
    /// Pulls the body's origin.
    pub const fn new(body: Entity, target: Vec2, max_force: f32) -> Self {
        Self { body, anchor: Vec2::ZERO, target, max_force }
    }

    /// Sets the [`anchor`](Self::anchor).
    #[must_use]
    pub const fn with_anchor(self, anchor: Vec2) -> Self {
        Self { anchor, ..self }
    }
}

template!(BodyTemplate [body]: DragJoint);

impl BodyTemplate<DragJoint> {
    /// As [`DragJoint::new`].
    pub fn new(body: impl Into<EntityTemplate>, target: Vec2, max_force: f32) -> Self {
        Self { body: body.into(), rest: DragJoint::new(Entity::PLACEHOLDER, target, max_force) }
    }
}

impl JointComponent for DragJoint {
    fn ends(&self) -> SmallVec<[Entity; 2]> {
        smallvec![self.body]
    }

    fn carry(&mut self, frame: Frame) {
        self.target = frame.point(self.target);
    }

    fn grips(&mut self) -> Grips<'_> {
        smallvec![(&mut self.body, Some(&mut self.anchor))]
    }

    fn define(&mut self, ends: &JointEnds) -> Result<DefinedJoint, Fault> {
        let mut joint: DefinedJoint = ends.joint(JointKind::Drag, true);
        let strength: f32 = unbounded("DragJoint max_force", self.max_force)?;
        let pull = AxisDef { motor: Some(MotorDef { speed: f32::MAX, strength, target: Some(0.0) }), ..default() };
        joint.def.freedoms = [pull, pull, default()];
        joint.anchors = [finite_vector("DragJoint target", self.target)?, self.anchor];
        Ok(joint)
    }
}

//! What a character reports, and what it remembers.

use bevy::{ecs::entity::MapEntities, prelude::*};

use crate::{Hit, Quantity, Tunability};

/// What a [`Character`](crate::Character) touched and did in the last step.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component, Clone, Debug, Default, PartialEq, @Tunability::ReadOnly)]
#[type_path = "bevy_verlet2d"]
#[non_exhaustive]
pub struct CharacterState {
    /// What it stands on.
    #[entities]
    pub ground: Option<CharacterContact>,
    /// What is beside it and too steep to stand on. Of two, it is the one that it walks toward.
    #[entities]
    pub wall: Option<CharacterContact>,
    /// What is against its head.
    #[entities]
    pub ceiling: Option<CharacterContact>,
    /// Against its gravity. With none, it stays as it was.
    pub up: Vec2,
    /// What fields have put in place of the settings' gravity.
    #[reflect(@Quantity::ACCELERATION)]
    pub local_gravity: Option<Vec2>,
    /// The share of it that is in [`Water`](crate::Water), or about the share of its height that a fluid reaches.
    pub submerged: f32,
    /// Whether it is in the air, with a link bearing it. Walking then swings it.
    pub is_hanging: bool,
    /// Whether a body presses it against a static collider, by over 5 cm.
    pub is_crushed: bool,
    /// How many jumps it has made. Compare it with an earlier count to play a sound, from any schedule.
    pub jumps: u32,
    /// How fast it was falling when it last landed.
    #[reflect(@Quantity::SPEED)]
    pub landing_speed: f32,
    #[reflect(@Tunability::Hidden)]
    pub(super) memory: Memory,
}

impl Default for CharacterState {
    fn default() -> Self {
        Self {
            ground: None,
            wall: None,
            ceiling: None,
            up: Vec2::Y,
            local_gravity: None,
            submerged: 0.0,
            is_hanging: false,
            is_crushed: false,
            jumps: 0,
            landing_speed: 0.0,
            memory: default(),
        }
    }
}

impl CharacterState {
    /// Whether it has a [`ground`](Self::ground).
    pub fn is_grounded(&self) -> bool {
        self.ground.is_some()
    }

    /// Whether it has set out on a step that has yet to be reviewed.
    pub(in crate::gameplay) fn is_steered(&self) -> bool {
        self.memory.intent.is_some()
    }
}

/// Where a character touches a collider.
#[derive(Reflect, MapEntities, Clone, Copy, Debug, PartialEq)]
#[reflect(Clone, Debug, PartialEq)]
#[type_path = "bevy_verlet2d"]
#[non_exhaustive]
pub struct CharacterContact {
    /// The body, or the static collider.
    #[entities]
    pub entity: Entity,
    /// The entity that has the shape: `entity` or a descendant.
    #[entities]
    pub collider: Entity,
    /// The cell, if the shape is a [`TileCollider`](crate::TileCollider).
    pub cell: Option<IVec2>,
    /// In the world.
    #[reflect(@Quantity::LENGTH)]
    pub point: Vec2,
    /// Out of the collider.
    pub normal: Vec2,
    /// How fast it moves there, as a lift or a conveyor does.
    #[reflect(@Quantity::SPEED)]
    pub velocity: Vec2,
}

impl CharacterContact {
    pub(super) fn new(Hit { entity, collider, cell, point, normal, .. }: Hit, velocity: Vec2) -> Self {
        Self { entity, collider, cell, point, normal, velocity }
    }
}

#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Clone, Default)]
#[type_path = "bevy_verlet2d"]
pub(super) struct Memory {
    /// The part of its sideways speed that is its own doing, and so its own to brake.
    pub run: f32,
    /// Likewise the part of its upward speed, which letting go of the button can cut.
    pub rise: f32,
    /// The sideways speed of the ground that it left, which its control in the air is relative to.
    pub carried: f32,
    /// The seconds that are left.
    pub coyote: f32,
    pub buffer: Option<f32>,
    /// From before a step until its review.
    pub intent: Option<Intent>,
}

/// How a character set out on a step.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Clone, Default)]
#[type_path = "bevy_verlet2d"]
pub(super) struct Intent {
    pub position: Vec2,
    pub velocity: Vec2,
    /// The acceleration from all that is known to act on it.
    pub pull: Vec2,
    /// If it keeps to the ground, that ground's normal and velocity.
    pub ground: Option<[Vec2; 2]>,
}

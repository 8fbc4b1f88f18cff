//! What the player wants.

use bevy::prelude::*;

use crate::{
    Quantity, Tunability,
    gameplay::checked::Checked,
    validation::{Check, Requirement},
};

/// Steers a [`Character`](crate::Character), from any schedule. A press waits for the next step, which takes it once.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Component, Clone, Debug, Default, PartialEq, @Tunability::Momentary)]
#[type_path = "bevy_verlet2d"]
pub struct CharacterInput {
    /// From -1, which is top speed to its left, to 1.
    #[reflect(@Quantity::NUMBER.within(-1.0, 1.0).usually(-1.0, 1.0))]
    direction: f32,
    /// Whether a press of the jump button is waiting.
    pub(super) jumps: bool,
    /// Whether it is about to drop through a one-way platform.
    pub(super) drops: bool,
    #[reflect(@Tunability::Hidden)]
    is_held: bool,
    /// Whether the button was let go since the last press.
    #[reflect(@Tunability::Hidden)]
    pub(super) is_let_go: bool,
}

impl CharacterInput {
    /// Has it walk until further notice: -1 is top speed to its left, 0 stands, and 1 is to its right.
    pub fn walk(&mut self, direction: f32) -> &mut Self {
        self.direction = direction;
        self
    }

    /// As last given to [`walk`](Self::walk), within ±1.
    pub fn direction(&self) -> f32 {
        self.direction.clamp(-1.0, 1.0)
    }

    /// Tells it whether the jump button is down, as often as you like. Going down is a press, and coming up cuts the
    /// jump short.
    pub fn hold_jump(&mut self, is_held: bool) -> &mut Self {
        match (core::mem::replace(&mut self.is_held, is_held), is_held) {
            (false, true) => _ = self.jump(),
            (true, false) => self.is_let_go = true,
            _ => {}
        }
        self
    }

    /// One press for a full jump, for a character that no button steers.
    pub fn jump(&mut self) -> &mut Self {
        self.jumps = true;
        self.is_let_go = false;
        self
    }

    /// Has it fall through the one-way platform that it stands on.
    pub fn drop_through(&mut self) -> &mut Self {
        self.drops = true;
        self
    }
}

impl Checked for CharacterInput {
    fn checks(&self) -> impl IntoIterator<Item = Check> {
        [("direction", self.direction, Requirement::Finite)]
    }
}

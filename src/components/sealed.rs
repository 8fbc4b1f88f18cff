//! Keeps the extension traits free to gain methods.

use bevy::prelude::{App, EntityCommands, EntityWorldMut, World};

/// No other crate can name this, so none can implement a trait that needs it.
pub trait Sealed {}

impl Sealed for App {}
impl Sealed for World {}
impl Sealed for EntityWorldMut<'_> {}
impl Sealed for EntityCommands<'_> {}

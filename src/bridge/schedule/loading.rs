//! Holds the physics while ground is loading, since whatever stands on it would fall through.

use bevy::prelude::*;

use super::mode::Mode;

/// The kinds of ground that are on their way, each by a name of its own.
#[derive(Resource, Default)]
pub(crate) struct LoadingGround(Vec<&'static str>);

impl LoadingGround {
    #[cfg_attr(not(any(feature = "ldtk", feature = "mesh", feature = "sprite", feature = "tiled")), expect(dead_code))]
    pub fn set(&mut self, kind: &'static str, is_loading: bool) {
        self.0.retain(|&other| other != kind);
        self.0.extend(is_loading.then_some(kind));
    }
}

/// A step by hand is asked for, and in a rollback session the wait would be one peer's own.
pub(crate) fn waits_for_ground(world: &World) -> bool {
    let mode: Mode = Mode::of(world);
    world.get_resource::<LoadingGround>().is_some_and(|it| !it.0.is_empty()) && !mode.by_hand && !mode.holds_messages
}

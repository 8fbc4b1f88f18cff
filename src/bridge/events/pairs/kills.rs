//! Lets a loop over `Pairs` see a `kill` whose command has not been applied yet.
//!
//! `EntityCommands` can't reach the world, but it is called on the same thread as the loop.

use core::cell::RefCell;

use bevy::{ecs::entity::EntityHashSet, prelude::*};

#[derive(Default)]
struct Kills {
    watchers: usize,
    entities: EntityHashSet,
}

thread_local! {
    static KILLS: RefCell<Kills> = RefCell::default();
}

/// Kills on this thread are remembered for as long as one of these lives.
pub(super) struct Watch(());

impl Watch {
    pub fn begin() -> Self {
        KILLS.with_borrow_mut(|kills| kills.watchers += 1);
        Self(())
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        KILLS.with_borrow_mut(|kills| {
            kills.watchers = kills.watchers.saturating_sub(1);
            if kills.watchers == 0 {
                kills.entities.clear();
            }
        });
    }
}

pub(crate) fn note_kill(entity: Entity) {
    KILLS.with_borrow_mut(|kills| kills.watchers > 0 && kills.entities.insert(entity));
}

pub(super) fn was_killed(entity: Entity) -> bool {
    KILLS.with_borrow(|kills| kills.entities.contains(&entity))
}

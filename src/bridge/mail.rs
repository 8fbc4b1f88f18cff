//! Sends the step's messages.

use bevy::prelude::*;

use super::{mode::Mode, simulation::Simulation};
use crate::{
    components::{CollisionEnded, CollisionStarted, Crushed, LinkBroken},
    engine::{Rename, Renames, rename_fields},
};

#[derive(Clone, Copy)]
pub(super) enum Letter {
    Started(CollisionStarted),
    Ended(CollisionEnded),
    Broken(LinkBroken),
    Crushed(Crushed),
}

impl Letter {
    pub fn post(self, world: &mut World) {
        if Mode::of(world).holds_messages {
            world.resource_mut::<Simulation>().held_letters.push(self);
        } else {
            self.deliver(world);
        }
    }

    pub fn deliver(self, world: &mut World) {
        match self {
            Self::Started(started) => _ = world.write_message(started),
            Self::Ended(ended) => _ = world.write_message(ended),
            Self::Broken(broken) => _ = world.write_message(broken),
            Self::Crushed(crushed) => _ = world.write_message(crushed),
        }
    }
}

/// Takes back the messages that some reader has yet to read.
pub(super) fn recall(world: &mut World) {
    fn clear<M: Message>(world: &mut World) {
        world.get_resource_mut::<Messages<M>>().into_iter().for_each(|mut messages| messages.clear());
    }
    clear::<CollisionStarted>(world);
    clear::<CollisionEnded>(world);
    clear::<LinkBroken>(world);
    clear::<Crushed>(world);
}

impl Rename for Letter {
    fn rename(&mut self, renames: &Renames) -> bool {
        match self {
            Self::Started(started) => started.rename(renames),
            Self::Ended(ended) => ended.rename(renames),
            Self::Broken(broken) => broken.rename(renames),
            Self::Crushed(crushed) => crushed.rename(renames),
        }
    }
}

rename_fields!(CollisionStarted: first, second, first_collider, second_collider);
rename_fields!(CollisionEnded: first, second, first_collider, second_collider);
rename_fields!(Crushed: entity, by, against);
rename_fields!(LinkBroken: link, state.link, state.ends);

//! Sends the step's messages.

use bevy::prelude::*;
use macro_rules_attribute::macro_rules_derive;

use crate::{
    bridge::schedule::Mode,
    components::{CollisionEnded, CollisionStarted, Crushed, Fractured, LinkBroken},
    state::{EntityMap, Value, impl_value},
};

#[derive(Clone)]
pub(crate) enum PendingMessage {
    Started(CollisionStarted),
    Ended(CollisionEnded),
    Broken(LinkBroken),
    Crushed(Crushed),
    Fractured(Fractured),
}

impl Value for PendingMessage {
    const HAS_ENTITIES: bool = true;

    fn remap_entities(&mut self, map: &EntityMap) -> bool {
        match self {
            Self::Started(started) => started.remap_entities(map),
            Self::Ended(ended) => ended.remap_entities(map),
            Self::Broken(broken) => broken.remap_entities(map),
            Self::Crushed(crushed) => crushed.remap_entities(map),
            Self::Fractured(fractured) => fractured.remap_entities(map),
        }
    }
}

/// Those that wait for the next frame of a rollback session.
#[derive(Resource, Clone, Default)]
#[macro_rules_derive(impl_value!)]
pub(crate) struct HeldMessages {
    pub messages: Vec<PendingMessage>,
}

impl PendingMessage {
    pub fn post(self, world: &mut World) {
        if Mode::of(world).holds_messages {
            world.resource_mut::<HeldMessages>().messages.push(self);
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
            Self::Fractured(fractured) => _ = world.write_message(fractured),
        }
    }
}

pub(crate) fn announce_fracture(world: &mut World, fractured: Fractured) {
    if !Mode::of(world).preview {
        PendingMessage::Fractured(fractured.clone()).post(world);
        world.trigger(fractured);
        world.flush();
    }
}

/// Takes back the messages that some reader has yet to read.
pub(crate) fn recall(world: &mut World) {
    fn clear<M: Message>(world: &mut World) {
        if let Some(mut messages) = world.get_resource_mut::<Messages<M>>() {
            messages.clear();
        }
    }
    clear::<CollisionStarted>(world);
    clear::<CollisionEnded>(world);
    clear::<LinkBroken>(world);
    clear::<Crushed>(world);
    clear::<Fractured>(world);
}

//! Breaks the links that bore too much.

use bevy::prelude::*;

use super::despawn;
use crate::{
    bridge::{
        events::PendingMessage,
        schedule::{Mode, is_alive},
        store::Store,
    },
    components::{Breakable, LinkBroken, Tracked},
};

pub(crate) type Breakables = (Entity, &'static Tracked, &'static Breakable);

pub(crate) fn break_overloaded(world: &mut World, breakables: &mut QueryState<Breakables>) {
    let store = world.resource::<Store>();
    let check = |(link, tracked, limits): (Entity, &Tracked, &Breakable)| {
        let state = store.state_of(link)?;
        let loads = [
            (limits.force, state.force.length()),
            (limits.torque, state.torque.abs()),
            (limits.stretch, state.stretch),
        ];
        let is_broken = loads.into_iter().any(|(limit, load)| limit.is_some_and(|limit| load > limit));
        is_broken.then_some((tracked.key, LinkBroken { link, state }))
    };
    let mut broken: Vec<(u64, LinkBroken)> = breakables.iter(world).filter_map(check).collect();
    broken.sort_unstable_by_key(|&(key, _)| key);
    for (_, broken) in broken {
        // An observer of an earlier break may have done away with it.
        if is_alive(world, broken.link) && !Mode::of(world).preview {
            PendingMessage::Broken(broken).post(world);
            world.trigger(broken);
            world.flush();
        }
        despawn::flag(world, broken.link);
    }
}

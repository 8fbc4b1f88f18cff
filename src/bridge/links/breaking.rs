//! Breaks the links that bore too much.

use bevy::prelude::*;

use crate::{
    bridge::simulation::Simulation,
    components::{Breakable, DeathFlag, LinkBroken, Tracked},
};

pub(in crate::bridge) type Breakables = (Entity, &'static Tracked, &'static Breakable);

pub(in crate::bridge) fn break_overloaded(world: &mut World, breakables: &mut QueryState<Breakables>) {
    let simulation = world.resource::<Simulation>();
    let check = |(link, tracked, limits): (Entity, &Tracked, &Breakable)| {
        let state = simulation.state_of(link)?;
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
        if world.get_entity(broken.link).is_ok_and(|link| !link.contains::<DeathFlag>()) {
            world.write_message(broken);
            world.trigger(broken);
            world.flush();
            world.get_entity_mut(broken.link).into_iter().for_each(|mut link| _ = link.insert_if_new(DeathFlag));
        }
    }
}

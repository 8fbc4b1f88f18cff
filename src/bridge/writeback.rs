//! Writes the step's results to components.

use bevy::prelude::*;

use super::{
    announce::announce, death::Reaper, for_listed_or_all, forces, links, simulation::Simulation, with_simulation,
};
use crate::{
    components::{PriorPosition, PriorRotation, Request, Sleeping, Tracked, VerletStats},
    engine::{BodyId, Step},
    geometry::Rotor,
};

type Outputs =
    (Entity, &'static Tracked, &'static mut Transform, &'static mut PriorPosition, Option<&'static mut PriorRotation>);

/// A body that has fallen asleep or woken: its key, its entity, and whether it sleeps now.
type Toggle = (u64, Entity, bool);

pub(crate) fn write_back(
    world: &mut World,
    bodies: &mut QueryState<Outputs>,
    histories: &mut QueryState<forces::Histories>,
    breakables: &mut QueryState<links::Breakables>,
    mut reaper: Local<Reaper>,
) {
    let mut toggles = Vec::new();
    let (stepped, announcements) = with_simulation(world, |world, simulation| {
        if let Some(step) = simulation.step {
            write_bodies(world, simulation, bodies, &step, &mut reaper, &mut toggles);
            forces::record(world, simulation, histories, &step);
        }
        count(world, simulation);
        let mut changes = simulation.engine.touches.take();
        let announcements = simulation.announced.sift(changes.iter().filter(|change| change.announce).copied());
        changes.retain(|change| change.is_news);
        if simulation.engine.touches.log_all && (simulation.step.is_some() || !changes.is_empty()) {
            simulation.history.record(changes);
        }
        (simulation.step.is_some(), announcements)
    });

    toggles.sort_unstable();
    for (_, entity, asleep) in toggles {
        match world.get_entity_mut(entity) {
            Ok(mut body) if asleep => _ = body.insert(Sleeping),
            Ok(mut body) => _ = body.remove::<Sleeping>(),
            Err(_) => {}
        }
    }
    announce(world, announcements);
    if stepped {
        links::break_overloaded(world, breakables);
        reaper.flag_the_expired(world);
    }
}

fn write_bodies(
    world: &mut World,
    simulation: &mut Simulation,
    bodies: &mut QueryState<Outputs>,
    step: &Step,
    reaper: &mut Reaper,
    toggles: &mut Vec<Toggle>,
) {
    let bounds = simulation.settings.bounds;
    for_listed_or_all(
        world,
        bodies,
        simulation.few_stirring(),
        |(entity, tracked, mut transform, mut prior, rotation)| {
            let Some(id) = tracked.body.map(BodyId) else { return };
            let asleep = simulation.engine.is_asleep(id);
            if asleep != tracked.marked_asleep {
                toggles.push((tracked.key, entity, asleep));
            } else if asleep && !simulation.nested.contains(&id) {
                return;
            }
            let anchor_turn = remount(simulation, id);
            let (binding, body) = simulation.bound_body(id);
            let turn = body.turn - anchor_turn.unwrap_or(0.0);
            binding.write(body, turn != 0.0, &mut transform);
            binding.lag = core::mem::replace(&mut binding.seen, binding.translation) - binding.translation;
            let turn_lag = core::mem::take(&mut binding.seen_turn) - turn;
            binding.turn_lag = binding.mount.as_ref().map_or(turn_lag, |mount| turn_lag * mount.world.handedness());

            // What a system set during the step stands, for the next one.
            if prior.request == Request::None {
                let (point, velocity) = (body.position - body.stride(), body.velocity.xy());
                prior.set_if_neq(PriorPosition { point, velocity, step: step.seconds, request: Request::None });
            }
            if let Some(mut rotation) =
                rotation.filter(|rotation| !rotation.requested && rotation.spin != body.velocity.z)
            {
                rotation.spin = body.velocity.z;
            }
            if bounds.is_some_and(|bounds| !bounds.contains(body.position)) {
                reaper.doom(tracked, entity);
            }
        },
    );
}

/// Rewrites nested bodies' `Transform`s, so that they stay put while the bodies above are edited.
pub(super) fn follow_anchors(world: &mut World, simulation: &mut Simulation) {
    let nested = core::mem::take(&mut simulation.nested);
    for &id in &nested {
        let before = simulation.bindings[id.0 as usize].parent_frame();
        remount(simulation, id);
        let entity = simulation.rig(id).map(|rig| rig.entity);
        let (binding, body) = simulation.bound_body(id);
        let after = binding.parent_frame();
        let mirrored = after.handedness() != before.handedness();
        // A flip about y is held as a flip about x and a half turn. The body must get both.
        if mirrored && (after.rotor * before.rotor.inverse()).axis().x < 0.0 {
            body.orient(body.rotor * Rotor::HALF_TURN);
        }
        if let Some(mut transform) = entity.filter(|_| after != before).and_then(|entity| world.get_mut(entity)) {
            binding.write(body, after.rotor != before.rotor || mirrored, &mut transform);
            binding.seen = binding.translation;
        }
        if mirrored {
            simulation.engine.rouse(id);
        }
    }
    simulation.nested = nested;
}

/// Updates a nested body's parent frame, and returns how far the last step turned its anchor.
#[inline]
fn remount(simulation: &mut Simulation, id: BodyId) -> Option<f32> {
    let (_, anchor) = simulation.bindings[id.0 as usize].mount.as_ref()?.anchor?;
    let frame = simulation.frame_of(anchor);
    let mount = simulation.bindings[id.0 as usize].mount.as_mut()?;
    mount.world = frame.then(mount.between);
    Some(simulation.engine.body(anchor).turn)
}

fn count(world: &mut World, simulation: &Simulation) {
    let Some(mut stats) = world.get_resource_mut::<VerletStats>() else { return };
    let engine = &simulation.engine;
    let counted = VerletStats {
        steps: stats.steps + u64::from(simulation.step.is_some()),
        bodies: engine.body_count(),
        sleeping: engine.sleeping_count(),
        colliders: engine.collider_count(),
        links: engine.link_count(),
        pairs: engine.pair_count(),
        contacts: engine.contact_count(),
    };
    stats.set_if_neq(counted);
}

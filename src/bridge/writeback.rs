//! Writes the step's results to components.

use bevy::prelude::*;

use super::{death::Reaper, simulation::Simulation, with_simulation};
use crate::{
    components::{PriorPosition, PriorRotation, Request, Tracked, VerletStats},
    engine::{BodyId, Step},
    geometry::Rotor,
};

type Outputs =
    (Entity, &'static Tracked, &'static mut Transform, &'static mut PriorPosition, Option<&'static mut PriorRotation>);

pub(crate) fn write_back(world: &mut World, bodies: &mut QueryState<Outputs>, mut reaper: Local<Reaper>) {
    let stepped = with_simulation(world, |world, simulation| {
        if let Some(step) = simulation.step {
            write_bodies(world, simulation, bodies, &step, &mut reaper);
        }
        count(world, simulation);
        simulation.step.is_some()
    });
    if stepped {
        reaper.flag_the_expired(world);
    }
}

fn write_bodies(
    world: &mut World,
    simulation: &mut Simulation,
    bodies: &mut QueryState<Outputs>,
    step: &Step,
    reaper: &mut Reaper,
) {
    let bounds = simulation.settings.bounds;
    bodies.iter_mut(world).for_each(|(entity, tracked, mut transform, mut prior, rotation)| {
        let Some(id) = tracked.body.map(BodyId) else { return };
        let anchor_turn = remount(simulation, id);
        let (link, body) = simulation.linked_body(id);
        let before = link.translation;
        let turn = body.turn - anchor_turn.unwrap_or(0.0);
        link.write(body, turn != 0.0, &mut transform);
        link.lag = before - link.translation;
        link.turn_lag = link.mount.as_ref().map_or(-turn, |mount| -turn * mount.world.handedness());

        // What a system set during the step stands, for the next one.
        if prior.request == Request::None {
            let (point, velocity) = (body.position - body.stride(), body.velocity);
            prior.set_if_neq(PriorPosition { point, velocity, step: step.seconds, request: Request::None });
        }
        if let Some(mut rotation) = rotation.filter(|rotation| !rotation.requested && rotation.spin != body.spin) {
            rotation.spin = body.spin;
        }
        if bounds.is_some_and(|bounds| !bounds.contains(body.position)) {
            reaper.doom(tracked, entity);
        }
    });
}

/// Rewrites nested bodies' `Transform`s, so that they stay put while the bodies above are edited.
pub(super) fn follow_anchors(world: &mut World, simulation: &mut Simulation) {
    let nested = core::mem::take(&mut simulation.nested);
    for &id in &nested {
        let before = simulation.links[id.0 as usize].parent_frame();
        remount(simulation, id);
        let entity = simulation.rig(id).map(|rig| rig.entity);
        let (link, body) = simulation.linked_body(id);
        let after = link.parent_frame();
        let mirrored = after.handedness() != before.handedness();
        // A flip about y is held as a flip about x and a half turn. The body must get both.
        if mirrored && (after.rotor * before.rotor.inverse()).axis().x < 0.0 {
            body.orient(body.rotor * Rotor::HALF_TURN);
        }
        if let Some(mut transform) = entity.filter(|_| after != before).and_then(|entity| world.get_mut(entity)) {
            link.write(body, after.rotor != before.rotor || mirrored, &mut transform);
        }
    }
    simulation.nested = nested;
}

/// Updates a nested body's parent frame, and returns how far the last step turned its anchor.
#[inline]
fn remount(simulation: &mut Simulation, id: BodyId) -> Option<f32> {
    let (_, anchor) = simulation.links[id.0 as usize].mount.as_ref()?.anchor?;
    let frame = simulation.frame_of(anchor);
    let mount = simulation.links[id.0 as usize].mount.as_mut()?;
    mount.world = frame.then(mount.between);
    Some(simulation.engine.body(anchor).turn)
}

fn count(world: &mut World, simulation: &Simulation) {
    let Some(mut stats) = world.get_resource_mut::<VerletStats>() else { return };
    let engine = &simulation.engine;
    let counted = VerletStats {
        steps: stats.steps + u64::from(simulation.step.is_some()),
        bodies: engine.body_count(),
        colliders: engine.collider_count(),
        pairs: engine.pair_count(),
        contacts: engine.contact_count(),
    };
    stats.set_if_neq(counted);
}

//! Turns edits, accelerations and drag into each body's intended move.

use bevy::{ecs::query::QueryData, prelude::*};

use super::{
    changes::Changes,
    fault::describe,
    link::Edit,
    reading::{Motion, own_frame},
    settings::is_paused,
    simulation::Simulation,
    sync::sync,
    with_simulation,
    writeback::follow_anchors,
};
use crate::{
    components::{Drag, *},
    engine::{BodyId, Drive, Step},
};

/// A body that edits take to the top speed in this many steps running is being walked by hand.
const CAPPED_EDITS_BEFORE_WARNING: u8 = 3;

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct Inputs {
    entity: Entity,
    tracked: &'static Tracked,
    transform: &'static Transform,
    prior: &'static mut PriorPosition,
    rotation: Option<&'static mut PriorRotation>,
    gravity: Option<&'static Gravity>,
    acceleration: Option<&'static Acceleration>,
    drag: Option<&'static Drag>,
    angular_drag: Option<&'static AngularDrag>,
}

pub(crate) fn integrate(world: &mut World, bodies: &mut QueryState<Inputs>) {
    with_simulation(world, |world, simulation| {
        // A step of no length leaves edits for the next one.
        if simulation.step.is_some() || simulation.was_paused {
            take_inputs(world, simulation, bodies, simulation.step);
        }
    });
}

/// Runs as each frame and each fixed tick begins, so that what systems do in the first step after a pause is motion again.
pub(crate) fn absorb_paused_edits(world: &mut World, bodies: &mut QueryState<Inputs>) {
    if world.resource::<Simulation>().was_paused {
        let changes = Changes::take(world);
        with_simulation(world, |world, simulation| {
            changes.apply(world, simulation);
            take_inputs(world, simulation, bodies, None);
        });
    }
}

fn take_inputs(world: &mut World, simulation: &mut Simulation, bodies: &mut QueryState<Inputs>, step: Option<Step>) {
    let mut suspects = Vec::new();
    let mut runaways = Vec::new();
    bodies.iter_mut(world).for_each(|inputs| {
        let Some(id) = inputs.tracked.body.map(BodyId) else { return };
        if needs_reading(simulation, id, &inputs) {
            suspects.push(inputs.entity);
        } else {
            take(simulation, id, inputs, step.as_ref(), &mut runaways);
        }
    });
    if !suspects.is_empty() {
        sync(world, simulation, suspects.clone());
        for entity in suspects {
            if let (Some(id), Ok(inputs)) = (simulation.body_of(entity), bodies.get_mut(world, entity)) {
                take(simulation, id, inputs, step.as_ref(), &mut runaways);
            }
        }
    }
    follow_anchors(world, simulation);
    simulation.was_paused = is_paused(world);

    for entity in runaways {
        warn!(
            "{}: edits to its Transform keep taking it to max_speed, since every edit adds velocity. To walk a body \
             by its Transform, make it Driven; or set its velocity on PriorPosition.",
            describe(world, entity)
        );
    }
}

/// Whether the body has a bad value, or colliders of another size.
#[inline]
fn needs_reading(simulation: &Simulation, id: BodyId, inputs: &InputsItem) -> bool {
    let link = &simulation.links[id.0 as usize];
    let &InputsItem { transform, gravity, acceleration, drag, angular_drag, .. } = inputs;
    let motion = Motion {
        prior: &inputs.prior,
        rotation: inputs.rotation.as_deref(),
        gravity,
        acceleration,
        drag,
        angular_drag,
    };
    link.is_resized(transform)
        || motion.check().is_err()
        || (link.is_edited(transform) && own_frame(transform).is_err())
}

#[inline]
fn take(
    simulation: &mut Simulation,
    id: BodyId,
    mut inputs: InputsItem,
    step: Option<&Step>,
    runaways: &mut Vec<Entity>,
) {
    let (ambient, teleport_distance) = (simulation.settings.gravity, simulation.settings.teleport_distance);
    let was_paused = simulation.was_paused;
    let (link, body) = simulation.linked_body(id);
    let prior = inputs.prior.bypass_change_detection();

    let mut edit = Edit::default();
    if link.is_edited(inputs.transform) {
        edit = link.take_edit(inputs.transform, body);
        if was_paused || body.is_new() || edit.is_teleport(teleport_distance) {
            if prior.request != Request::Point {
                prior.point += edit.moved;
            }
            edit = Edit::default();
        }
    }
    let Some(step) = step else { return link.forget_lag() };

    let request = core::mem::replace(&mut prior.request, Request::None);
    let velocity = match request {
        Request::None => prior.velocity + edit.moved / step.seconds,
        Request::Point => body.velocity_of_stride(body.position - prior.point, step),
        Request::Velocity => prior.velocity,
    };
    let spin = inputs.rotation.as_mut().map_or(0.0, |rotation| {
        let requested = core::mem::take(&mut rotation.bypass_change_detection().requested);
        rotation.spin + if requested || edit.teleports_rotation() { 0.0 } else { edit.turned / step.seconds }
    });
    let drive = Drive {
        velocity,
        spin,
        sources: [inputs.gravity.map(|gravity| gravity.acceleration(ambient)), inputs.acceleration.map(|own| own.0)],
        drag: inputs.drag.map_or(0.0, |drag| drag.0),
        angular_drag: inputs.angular_drag.map_or(0.0, |drag| drag.0),
    };
    body.begin_step(drive, step);

    if edit.moved != Vec2::ZERO
        && request == Request::None
        && let Some(rig) = simulation.rig(id).filter(|rig| rig.capped_edits < CAPPED_EDITS_BEFORE_WARNING)
    {
        rig.capped_edits = if velocity.length() > step.settings.max_speed { rig.capped_edits + 1 } else { 0 };
        if rig.capped_edits == CAPPED_EDITS_BEFORE_WARNING {
            runaways.push(inputs.entity);
        }
    }
}

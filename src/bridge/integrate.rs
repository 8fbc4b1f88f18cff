//! Turns edits, forces and drag into each body's intended move.

use bevy::{ecs::query::QueryData, prelude::*};

use super::{
    binding::Edit,
    changes::{Changes, Scan},
    fault::{Fault, describe},
    for_listed_or_all,
    forces::{self, Effect},
    links,
    reading::{Motion, own_frame},
    settings::is_paused,
    simulation::Simulation,
    sync::sync,
    ticks::{BoxedScan, boxed_scan},
    with_simulation,
    writeback::follow_anchors,
};
use crate::{
    components::{Drag, *},
    engine::{BodyId, Drive, Kind, Step},
};

/// A body that edits take to the top speed in this many steps running is being walked by hand.
const CAPPED_EDITS_BEFORE_WARNING: u8 = 3;

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct Inputs {
    entity: Entity,
    tracked: Ref<'static, Tracked>,
    transform: Ref<'static, Transform>,
    prior: &'static mut PriorPosition,
    rotation: Option<&'static mut PriorRotation>,
    forces: Option<&'static mut Forces>,
    gravity: Option<Ref<'static, Gravity>>,
    acceleration: Option<Ref<'static, Acceleration>>,
    drag: Option<Ref<'static, Drag>>,
    angular_drag: Option<Ref<'static, AngularDrag>>,
}

impl InputsItem<'_, '_> {
    #[inline(always)]
    fn any_changed(&self) -> bool {
        fn changed(input: &Option<impl DetectChanges>) -> bool {
            input.as_ref().is_some_and(DetectChanges::is_changed)
        }
        (self.tracked.is_changed() | self.transform.is_changed() | self.prior.is_changed())
            | (changed(&self.rotation) | changed(&self.forces) | changed(&self.gravity))
            | (changed(&self.acceleration) | changed(&self.drag) | changed(&self.angular_drag))
    }
}

/// Finds the bodies whose inputs must be taken.
pub(crate) struct Intake {
    bodies: QueryState<Inputs>,
    /// One for each of the inputs.
    scans: [BoxedScan; 9],
}

impl FromWorld for Intake {
    fn from_world(world: &mut World) -> Self {
        type Bodies = With<PriorPosition>;
        let scans = [
            boxed_scan::<Tracked, Bodies>,
            boxed_scan::<Transform, Bodies>,
            boxed_scan::<PriorPosition, Bodies>,
            boxed_scan::<PriorRotation, Bodies>,
            boxed_scan::<Forces, Bodies>,
            boxed_scan::<Gravity, Bodies>,
            boxed_scan::<Acceleration, Bodies>,
            boxed_scan::<Drag, Bodies>,
            boxed_scan::<AngularDrag, Bodies>,
        ];
        Self { bodies: world.query(), scans: scans.map(|scan| scan(world)) }
    }
}

impl Intake {
    /// Those that are awake or have changed, if that is quicker than going through all.
    fn shortlist(&mut self, world: &World, simulation: &Simulation) -> Option<Vec<Entity>> {
        let mut entities = simulation.few_stirring().filter(|_| simulation.sleepers_are_read)?;
        self.scans.iter_mut().for_each(|scan| scan(world, &mut entities));
        entities.sort_unstable();
        entities.dedup();
        Some(entities)
    }
}

/// What is wrong with a body that goes on nonetheless.
enum Complaint {
    Runaway,
    BadPush(Fault),
}

type Complaints = Vec<(Entity, Complaint)>;

pub(crate) fn integrate(world: &mut World, mut intake: Local<Intake>) {
    with_simulation(world, |world, simulation| {
        // A step of no length leaves edits for the next one.
        if simulation.step.is_some() || simulation.was_paused {
            take_inputs(world, simulation, &mut intake, simulation.step);
        }
        simulation.sleepers_are_read = simulation.step.is_some();
    });
}

/// Runs as each frame and each fixed tick begins, so that what systems do in the first step after a
/// pause is motion again.
pub(crate) fn absorb_paused_edits(world: &mut World, mut intake: Local<Intake>, mut scan: Local<Scan>) {
    if world.resource::<Simulation>().was_paused {
        scan.run(world);
        let changes = Changes::take(world);
        with_simulation(world, |world, simulation| {
            changes.apply(world, simulation);
            take_inputs(world, simulation, &mut intake, None);
            links::sync(world, simulation);
        });
    }
}

fn take_inputs(world: &mut World, simulation: &mut Simulation, intake: &mut Intake, step: Option<Step>) {
    let (shortlist, bodies) = (intake.shortlist(world, simulation), &mut intake.bodies);
    let (mut suspects, mut complaints) = (Vec::new(), Complaints::new());
    for_listed_or_all(world, bodies, shortlist, |inputs| {
        let Some(id) = inputs.tracked.body.map(BodyId) else { return };
        if simulation.engine.is_asleep(id) && simulation.sleepers_are_read && !inputs.any_changed() {
            return;
        }
        if needs_reading(simulation, id, &inputs) {
            suspects.push(inputs.entity);
        } else {
            take(simulation, id, inputs, step.as_ref(), &mut complaints);
        }
    });
    if !suspects.is_empty() {
        sync(world, simulation, suspects.clone());
        for entity in suspects {
            if let (Some(id), Ok(inputs)) = (simulation.body_of(entity), bodies.get_mut(world, entity)) {
                take(simulation, id, inputs, step.as_ref(), &mut complaints);
            }
        }
    }
    follow_anchors(world, simulation);
    simulation.engine.refresh_index();
    simulation.was_paused = is_paused(world);

    for (entity, complaint) in complaints {
        let name = describe(world, entity);
        match complaint {
            Complaint::Runaway => warn!(
                "{name}: edits to its Transform keep taking it to max_speed, since every edit adds velocity. To walk \
                 a body by its Transform, make it Driven; or set its velocity on PriorPosition."
            ),
            Complaint::BadPush(fault) => warn!("{name}: {fault}. It is dropped."),
        }
    }
}

/// Whether the body has a bad value, or colliders of another size.
#[inline(always)]
fn needs_reading(simulation: &Simulation, id: BodyId, inputs: &InputsItem) -> bool {
    let binding = &simulation.bindings[id.0 as usize];
    let transform: &Transform = &inputs.transform;
    let motion = Motion {
        prior: &inputs.prior,
        rotation: inputs.rotation.as_deref(),
        gravity: inputs.gravity.as_deref(),
        acceleration: inputs.acceleration.as_deref(),
        drag: inputs.drag.as_deref(),
        angular_drag: inputs.angular_drag.as_deref(),
    };
    binding.is_resized(transform)
        || motion.check().is_err()
        || (binding.is_edited(transform) && own_frame(transform).is_err())
}

#[inline(always)]
fn take(
    simulation: &mut Simulation,
    id: BodyId,
    mut inputs: InputsItem,
    step: Option<&Step>,
    complaints: &mut Complaints,
) {
    let is_edited = simulation.bindings[id.0 as usize].is_edited(&inputs.transform);
    let edit = if is_edited { take_edit(simulation, id, &mut inputs) } else { Edit::default() };
    let pushes = inputs
        .forces
        .as_mut()
        .map(DetectChangesMut::bypass_change_detection)
        .filter(|forces| !forces.pushes.is_empty());
    let Some(step) = step else {
        pushes.into_iter().for_each(|forces| forces.pushes.retain(|push| push.is_impulse));
        if is_edited {
            simulation.engine.index_body(id);
        }
        return simulation.bindings[id.0 as usize].forget_lag();
    };
    let effect =
        pushes.map(|forces| take_pushes(simulation, id, inputs.entity, forces, complaints)).unwrap_or_default();

    let body = simulation.engine.body(id);
    let rate = if is_edited { edit.moved.extend(edit.turned) / step.seconds } else { Vec3::ZERO };
    let (added, steer) = if body.kind() == Kind::Plain { (rate, Vec3::ZERO) } else { (Vec3::ZERO, rate) };
    let prior = inputs.prior.bypass_change_detection();
    let request = core::mem::replace(&mut prior.request, Request::None);
    let velocity = match request {
        Request::None => prior.velocity + added.xy(),
        Request::Point => body.velocity_of_stride(body.position - prior.point, step),
        Request::Velocity => prior.velocity,
    };
    let spin = inputs.rotation.as_mut().map_or(0.0, |rotation| {
        let requested = core::mem::take(&mut rotation.bypass_change_detection().requested);
        rotation.spin + if requested { 0.0 } else { added.z }
    });
    let drive = Drive {
        velocity: velocity.extend(spin) + effect.kick,
        steer,
        sources: [
            inputs.gravity.map(|gravity| gravity.acceleration(simulation.settings.gravity).extend(0.0)),
            inputs.acceleration.map(|own| own.extend(0.0)),
            effect.acceleration,
        ],
        drags: [inputs.drag.map_or(0.0, |drag| drag.0), inputs.angular_drag.map_or(0.0, |drag| drag.0)],
    };
    if simulation.engine.is_asleep(id) {
        if inputs.tracked.marked_asleep && body.is_undisturbed_by(&drive) {
            return;
        }
        simulation.engine.rouse(id);
    }
    simulation.engine.body_mut(id).begin_step(drive, step);

    if added.xy() != Vec2::ZERO
        && request == Request::None
        && let Some(rig) = simulation.rig(id).filter(|rig| rig.capped_edits < CAPPED_EDITS_BEFORE_WARNING)
    {
        rig.capped_edits = if velocity.length() > step.settings.max_speed { rig.capped_edits + 1 } else { 0 };
        if rig.capped_edits == CAPPED_EDITS_BEFORE_WARNING {
            complaints.push((inputs.entity, Complaint::Runaway));
        }
    }
}

/// Returns the part of the edit that is motion, and not a teleport.
fn take_edit(simulation: &mut Simulation, id: BodyId, inputs: &mut InputsItem) -> Edit {
    let (was_paused, teleport_distance) = (simulation.was_paused, simulation.settings.teleport_distance);
    let (binding, body) = simulation.bound_body(id);
    let is_teleport = was_paused || body.is_new();
    if body.kind() != Kind::Plain && !is_teleport {
        return binding.take_edit_as_steering(&inputs.transform, body);
    }
    let edit = binding.take_edit(&inputs.transform, body);
    if !is_teleport && !edit.is_teleport(teleport_distance) {
        return Edit { turned: if edit.teleports_rotation() { 0.0 } else { edit.turned }, ..edit };
    }
    binding.forget_lag();
    if inputs.prior.request != Request::Point {
        inputs.prior.bypass_change_detection().point += edit.moved;
    }
    Edit::default()
}

fn take_pushes(
    simulation: &mut Simulation,
    id: BodyId,
    entity: Entity,
    pushes: &mut Forces,
    complaints: &mut Complaints,
) -> Effect {
    let (effect, clock) = (forces::drain(pushes, simulation.engine.body(id)), simulation.clock);
    if let Some(rig) = simulation.rig(id) {
        rig.last_kick = (clock, effect.kick.xy());
        if !core::mem::replace(&mut rig.had_bad_push, effect.fault.is_some()) {
            complaints.extend(effect.fault.map(|fault| (entity, Complaint::BadPush(fault))));
        }
    }
    effect
}

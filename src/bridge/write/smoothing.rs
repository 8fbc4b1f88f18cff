//! Draws bodies between their last two steps.
//!
//! The pose to draw is swapped into `Transform` just before Bevy propagates transforms, and out
//! again just after. So children and cameras follow it, and game logic never sees it.

use bevy::{ecs::entity_disabling::Disabled, prelude::*};

use crate::{
    bridge::{
        schedule::{ActiveSettings, Mode, StepClock, is_paused},
        store::with_store,
    },
    components::{NoSmoothing, Tracked, VerletSettings},
    engine::{BodyId, BodyKind},
    geometry::{Rotor, frame},
};

#[derive(Resource, Default)]
pub(crate) struct Smoothing {
    swaps: Vec<Swap>,
}

#[derive(Clone)]
struct Swap {
    entity: Entity,
    true_pose: (Vec2, Quat),
    drawn_pose: (Vec2, Quat),
}

impl Swap {
    /// Whatever a system added to the drawn pose is kept.
    fn undo(&self, transform: &mut Transform) {
        let translation = self.true_pose.0 + (transform.translation.xy() - self.drawn_pose.0);
        (transform.translation.x, transform.translation.y) = translation.into();
        if transform.rotation == self.drawn_pose.1 {
            transform.rotation = self.true_pose.1;
        } else {
            let back = frame::rotor_of(self.true_pose.1) * frame::rotor_of(self.drawn_pose.1).inverse();
            transform.rotation = frame::turned(transform.rotation, back);
        }
    }
}

type Smoothed = (Entity, &'static Tracked, &'static mut Transform);

/// How much of the last step is yet to be drawn, if poses are smoothed.
fn share_behind(world: &World) -> Option<f32> {
    let wanted: bool = world.get_resource::<VerletSettings>().is_some_and(|settings| settings.smoothing);
    let time: &Time<Fixed> = world.get_resource()?;
    // A run condition may have held the step back, and then there is nothing to be between.
    let is_between: bool = Mode::of(world).fixed_rate && time.elapsed() == world.resource::<StepClock>().elapsed;
    (wanted && is_between).then(|| 1.0 - time.overstep_fraction().min(1.0))
}

#[cfg(all(feature = "fluids", feature = "mesh"))]
pub(crate) fn seconds_drawn_behind(world: &World) -> Option<f32> {
    Some(share_behind(world).filter(|_| !is_paused(world))? * world.resource::<StepClock>().step?.seconds)
}

pub(crate) fn draw_between_steps(world: &mut World, bodies: &mut QueryState<Smoothed, Without<NoSmoothing>>) {
    if is_paused(world) {
        world.resource_mut::<StepClock>().was_paused = true;
        return;
    }
    let Some(behind) = share_behind(world) else { return };
    let mut swaps = core::mem::take(&mut world.resource_mut::<Smoothing>().swaps);
    with_store(world, |world, store| {
        let teleport_distance = ActiveSettings::of(world).teleport_distance;
        bodies.iter_mut(world).for_each(|(entity, tracked, mut transform)| {
            let Some(id) = tracked.body.map(BodyId) else { return };
            if store.engine.is_asleep(id) && !transform.is_changed() {
                return;
            }
            let (pose, body) = store.pose_and_body(id);
            let edit = if pose.is_edited(&transform) { pose.edit(&transform, body) } else { default() };
            pose.seen = transform.translation.xy();
            pose.seen_turn =
                if body.kind() == BodyKind::Kinematic && !edit.teleports_rotation(body) { edit.turned } else { 0.0 };
            if (pose.lag == Vec2::ZERO && pose.turn_lag == 0.0) || edit.is_teleport(teleport_distance) {
                return;
            }
            let true_pose = (transform.translation.xy(), transform.rotation);
            (transform.translation.x, transform.translation.y) = (true_pose.0 + pose.lag * behind).into();
            if pose.turn_lag != 0.0 && !edit.teleports_rotation(body) {
                transform.rotation = frame::turned(true_pose.1, Rotor::from_angle(pose.turn_lag * behind));
            }
            swaps.push(Swap { entity, true_pose, drawn_pose: (transform.translation.xy(), transform.rotation) });
        });
    });
    world.resource_mut::<Smoothing>().swaps = swaps;
}

/// The restored `Transform` counts as changed, so a body that stops being smoothed is propagated
/// once more, at its true pose.
pub(crate) fn restore_true_poses(
    mut smoothing: ResMut<Smoothing>,
    mut transforms: Query<&mut Transform, Allow<Disabled>>,
) {
    for swap in smoothing.swaps.drain(..) {
        if let Ok(mut transform) = transforms.get_mut(swap.entity) {
            swap.undo(&mut transform);
        }
    }
}

/// Restores all ahead of time.
pub(crate) fn restore_all_now(world: &mut World) {
    for swap in core::mem::take(&mut world.resource_mut::<Smoothing>().swaps) {
        if let Some(mut transform) = world.get_mut(swap.entity) {
            swap.undo(&mut transform);
        }
    }
}

/// Runs `work`, which must leave each `Transform` as it finds it, with none swapped.
pub(crate) fn with_true_poses<R>(world: &mut World, work: impl FnOnce(&mut World) -> R) -> R {
    let swaps = world.resource::<Smoothing>().swaps.clone();
    let drawn: Vec<Option<Transform>> = swaps.iter().map(|swap| world.get(swap.entity).copied()).collect();
    restore_all_now(world);
    let result = work(world);
    for (swap, drawn) in swaps.iter().zip(drawn) {
        for (mut transform, drawn) in world.get_mut(swap.entity).into_iter().zip(drawn) {
            *transform = drawn;
        }
    }
    world.resource_mut::<Smoothing>().swaps = swaps;
    result
}

/// Restores one entity ahead of the rest, if it is swapped.
pub(crate) fn restore_now(world: &mut World, entity: Entity) {
    let Some(mut smoothing) = world.get_resource_mut::<Smoothing>() else { return };
    let Some(index) = smoothing.swaps.iter().position(|swap| swap.entity == entity) else { return };
    let swap = smoothing.swaps.swap_remove(index);
    if let Some(mut transform) = world.get_mut::<Transform>(entity) {
        swap.undo(&mut transform);
    }
}

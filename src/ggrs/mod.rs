//! Rollback over a network, with `bevy_ggrs`.

mod deaths;
mod disabled;

use bevy::{
    ecs::{entity::EntityHashMap, schedule::ScheduleLabel},
    prelude::*,
};
use bevy_ggrs::{
    AdvanceWorld, AdvanceWorldSystems, ChecksumFlag, ChecksumPart, GgrsComponentSnapshots, GgrsSchedule, GgrsSnapshots,
    LoadWorld, MaxPredictionWindow, RollbackFrameCount, RollbackId, SaveWorld, prelude::*,
};

use crate::{
    bridge::{self, DespawnPolicy},
    gameplay, plugin,
    prelude::*,
};
use deaths::defer_despawn;
use disabled::Unseen;

/// Steps the physics in `GgrsSchedule`, and has `bevy_ggrs` save, check and roll back all that a
/// [`VerletSnapshot`] has. It goes beside [`VerletPlugin`], before or after it, and adds a default one if there is none.
///
/// Bodies need no `Rollback` of their own, and none of this crate's components needs registering. Order
/// your systems in `GgrsSchedule` against [`VerletSystems`], since it allows no ambiguity.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_ggrs::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// # fn steer() {}
/// # fn score() {}
/// App::new()
///     .add_plugins((MinimalPlugins, GgrsPlugin::<GgrsConfig<u8>>::default()))
///     .add_plugins((VerletPlugin::default(), VerletGgrsPlugin::default()))
///     .add_systems(GgrsSchedule, (steer.before(VerletSystems::Prepare), score.after(VerletSystems::Despawn)));
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct VerletGgrsPlugin;

type Snapshots = GgrsSnapshots<VerletSnapshot, (VerletSnapshot, Unseen)>;

impl Plugin for VerletGgrsPlugin {
    fn build(&self, app: &mut App) {
        let grave = DespawnPolicy {
            marker: app.world_mut().register_component::<RollbackDespawned>(),
            despawn: defer_despawn,
            takes_newcomers: false,
        };
        bridge::join_netcode(app.world_mut(), grave);
        plugin::move_steps_to(app, GgrsSchedule.intern());
        app.world_mut().spawn((ChecksumPart::default(), ChecksumFlag::<VerletSnapshot>::default()));
        app.init_resource::<Snapshots>().add_observer(gameplay::cut_skin::<RollbackDespawned>);

        let at_frame = |frame: i32| resource_exists_and_equals(RollbackFrameCount(frame));
        let afresh_at = |frame: i32| (deaths::despawn_all, bridge::start_afresh).chain().run_if(at_frame(frame));
        let saving = (Snapshots::sync_depth, keep_one_more_frame, Snapshots::discard_old_snapshots, afresh_at(0), save);
        app.add_systems(SaveWorld, saving.chain().in_set(SaveWorldSystems::Checksum));
        app.add_systems(SaveWorld, give_the_window_back.after(SaveWorldSystems::Snapshot));
        let readying = (deaths::revive_those_of_later_frames, disabled::show_as_then, free_older_children);
        app.add_systems(LoadWorld, readying.chain().before(LoadWorldSystems::EntityResurrect));
        app.add_systems(LoadWorld, load.after(LoadWorldSystems::Mapping));
        // A spectator saves no frame.
        let beginning = (afresh_at(1), deaths::despawn_the_confirmed, bridge::begin_frame);
        app.add_systems(AdvanceWorld, beginning.chain().in_set(AdvanceWorldSystems::First));
        app.add_systems(AdvanceWorld, bridge::end_frame.in_set(AdvanceWorldSystems::Last));
        app.add_systems(PreUpdate, deaths::despawn_all.run_if(at_frame(0)).after(bevy_ggrs::RunGgrsSystems));
        deaths::watch(app);
    }

    fn finish(&self, app: &mut App) {
        if !app.is_plugin_added::<VerletPlugin>() {
            app.add_plugins(VerletPlugin::default());
        }
    }
}

#[derive(Resource)]
struct HiddenWindow(MaxPredictionWindow);

/// A peer that is a whole prediction window ahead can roll back to the frame before it. `bevy_ggrs` 0.22 has
/// dropped that frame, and panics. With no window to go by, it keeps each frame until it is confirmed.
fn keep_one_more_frame(world: &mut World) {
    let depth = world.resource::<Snapshots>().depth();
    let without_a_window = Snapshots::default().depth();
    world.resource_mut::<Snapshots>().set_depth(depth.max(without_a_window));
    if depth < without_a_window
        && let Some(window) = world.remove_resource()
    {
        world.insert_resource(HiddenWindow(window));
    }
}

fn give_the_window_back(world: &mut World) {
    if let Some(HiddenWindow(window)) = world.remove_resource() {
        world.insert_resource(window);
    }
}

fn save(
    world: &mut World,
    parts: &mut QueryState<&mut ChecksumPart, With<ChecksumFlag<VerletSnapshot>>>,
    members: &mut disabled::Members,
) -> Result {
    let snapshot = VerletSnapshot::capture(world)?;
    let frame = world.resource::<RollbackFrameCount>().0;
    for mut part in parts.iter_mut(world) {
        part.0 = snapshot.checksum().into();
    }
    let unseen = Unseen::find(world, members);
    world.resource_mut::<Snapshots>().push(frame, (snapshot, unseen));
    Ok(())
}

/// `bevy_ggrs` is about to despawn the entities that are newer than the frame, with all that has been put on them since.
fn free_older_children(world: &mut World, parents: &mut QueryState<(Entity, &RollbackId), With<Children>>) {
    let frame: i32 = world.resource::<RollbackFrameCount>().0;
    let known = world.resource::<GgrsComponentSnapshots<Entity>>().peek(frame);
    let Some((known, (snapshot, _))) = known.zip(world.resource::<Snapshots>().peek(frame)) else { return };
    let doomed: Vec<Entity> = parents.iter(world).filter(|(_, id)| known.get(id).is_none()).map(|it| it.0).collect();
    let snapshot: VerletSnapshot = snapshot.clone();
    for root in doomed {
        crate::hierarchy::detach_descendants(world, root, |world, child| !snapshot.precedes(world, child));
    }
}

fn load(world: &mut World, living: &mut QueryState<(Entity, &RollbackId)>) -> Result {
    let frame = world.resource::<RollbackFrameCount>().0;
    let (snapshot, unseen) = world.resource_mut::<Snapshots>().rollback(frame).get().clone();
    // `RollbackEntityMap` has only those that this very load brought back.
    let then = world.resource::<GgrsComponentSnapshots<Entity>>().get();
    let ids = living.iter(world).filter_map(|(now, id)| Some((*then.get(id)?, now)));
    let reborn: EntityHashMap<Entity> = ids.filter(|(then, now)| then != now).collect();
    // Here a pause is part of the game.
    if let Some((then, mut now)) = snapshot.settings().zip(world.get_resource_mut::<VerletSettings>()) {
        let paused = VerletSettings { paused: then.paused, single_step: then.single_step, ..now.clone() };
        now.set_if_neq(paused);
    }
    let reborn: EntityHashMap<Entity> = snapshot.restore_mapped(world, reborn)?;
    unseen.enroll(world, &reborn);
    Ok(())
}

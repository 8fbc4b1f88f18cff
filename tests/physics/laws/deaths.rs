//! What is alive in a frame is the same in every replay of it, in one rollback session and in the next.

use std::{collections::BTreeMap, time::Duration};

use bevy::{ecs::entity_disabling::Disabled, time::TimeUpdateStrategy};
use bevy_ggrs::{AdvanceWorld, AdvanceWorldSystems, LocalInputs, LocalPlayers, RollbackFrameCount, prelude::*};
use fastrand::Rng;

use super::seeds;
use crate::support::*;

type Config = GgrsConfig<u8>;

/// No two that live have the same.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Tag(u32);

/// No snapshot has it.
#[derive(Component)]
struct Unregistered;

#[derive(Clone, Copy, Debug)]
enum Deed {
    Spawn { has_rollback: bool },
    Kill,
    DespawnRollback,
    Despawn,
    Disable,
    Enable,
    Adopt(u32),
    Orphan,
}

/// By session and frame, what is done to which tag.
type Script = Vec<((u32, i32), u32, Deed)>;

/// Each tag that lives, whether it is disabled, and its parent's.
type Census = Vec<(Tag, bool, Option<Tag>)>;

#[derive(Resource, Default)]
struct Play {
    script: Script,
    session: u32,
    censuses: BTreeMap<(u32, i32), Census>,
}

fn living(world: &mut World) -> BTreeMap<Tag, Entity> {
    let all: Vec<(Entity, Tag)> =
        world.query_filtered::<(Entity, &Tag), Allow<Disabled>>().iter(world).map(|(it, &tag)| (it, tag)).collect();
    let living: BTreeMap<Tag, Entity> = all.iter().map(|&(entity, tag)| (tag, entity)).collect();
    assert_eq!(living.len(), all.len(), "an entity has a twin");
    living
}

fn now(world: &World) -> (u32, i32) {
    (world.resource::<Play>().session, world.resource::<RollbackFrameCount>().0)
}

fn act(world: &mut World) {
    let due: Script = world.resource::<Play>().script.iter().filter(|it| it.0 == now(world)).copied().collect();
    for (_, tag, deed) in due {
        let living: BTreeMap<Tag, Entity> = living(world);
        let Some(&entity) = living.get(&Tag(tag)) else {
            if let Deed::Spawn { has_rollback } = deed {
                let body = (RigidBody, CircleCollider::new(10.0), Transform::from_xyz(15.0 * tag as f32, 0.0, 0.0));
                let mut body: EntityWorldMut = world.spawn((Tag(tag), Unregistered, body));
                has_rollback.then(|| body.insert(Rollback));
            }
            continue;
        };
        // `bevy_ggrs` itself rolls back the parent of an entity with `Rollback`, and needs that to have one too.
        let may_adopt = |&parent: &Entity| {
            let mut lineage = core::iter::successors(Some(parent), |&it| world.get(it).map(ChildOf::parent));
            world.get::<Rollback>(entity).is_none() && lineage.all(|ancestor| ancestor != entity)
        };
        let parent: Option<Entity> =
            if let Deed::Adopt(parent) = deed { living.get(&Tag(parent)).copied().filter(may_adopt) } else { None };
        let mut commands = world.commands();
        let mut target: EntityCommands = commands.entity(entity);
        match deed {
            Deed::Spawn { .. } => {}
            Deed::Kill => _ = target.kill(),
            Deed::DespawnRollback => target.despawn_rollback(),
            Deed::Despawn => target.despawn(),
            Deed::Disable => _ = target.insert(Disabled),
            Deed::Enable => _ = target.remove::<Disabled>(),
            Deed::Adopt(_) => parent.into_iter().for_each(|parent| _ = target.insert(ChildOf(parent))),
            Deed::Orphan => _ = target.remove::<ChildOf>(),
        }
        world.flush();
    }
}

fn take_census(world: &mut World) {
    let living: BTreeMap<Tag, Entity> = living(world);
    let entry = |(tag, entity): (Tag, Entity)| {
        let parent: Option<Tag> = world.get::<ChildOf>(entity).and_then(|it| world.get(it.parent()).copied());
        (tag, world.get::<Disabled>(entity).is_some(), parent)
    };
    let census: Census = living.into_iter().map(entry).collect();
    let now: (u32, i32) = now(world);
    let mut play: Mut<Play> = world.resource_mut();
    assert_eq!(play.censuses.entry(now).or_insert(census.clone()), &census, "in a replay of {now:?}");
}

/// Plays sessions of those `lengths`, which replay `depth` frames in every frame.
fn play(script: &Script, lengths: &[i32], depth: usize) -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, GgrsPlugin::<Config>::default(), VerletGgrsPlugin::default()))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_nanos(1_000_000_000 / 60)))
        .insert_resource(Play { script: script.clone(), ..default() })
        .add_to_snapshots::<Tag>()
        .add_systems(GgrsSchedule, act.before(VerletSystems::Prepare))
        .add_systems(AdvanceWorld, take_census.after(AdvanceWorldSystems::Last))
        .add_observer(|mismatch: On<SyncTestMismatch>| assert_eq!(mismatch.mismatched_frames, [0; 0]));
    app.add_systems(ReadInputs, |mut commands: Commands, local: Res<LocalPlayers>| {
        commands.insert_resource(LocalInputs::<Config>(local.0.iter().map(|&handle| (handle, 0)).collect()));
    });
    app.finish();
    app.update();
    for &length in lengths {
        let session = SessionBuilder::<Config>::new().with_check_distance(depth).start_synctest_session();
        app.insert_resource(Session::SyncTest(session.expect("the depth is allowed")));
        for _ in 0..length {
            app.update();
        }
        app.world_mut().remove_resource::<Session<Config>>();
        app.update();
        app.world_mut().resource_mut::<Play>().session += 1;
    }
    app
}

/// Returns what is left at the end.
fn assert_replays_agree(script: &Script, lengths: &[i32], depth: usize) -> Vec<u32> {
    let [mut replayed, plain]: [App; 2] = [depth, 0].map(|depth| play(script, lengths, depth));
    let [censuses, expected] = [&replayed, &plain].map(|app| &app.world().resource::<Play>().censuses);
    assert_eq!(expected.len(), lengths.iter().sum::<i32>() as usize);
    for (frame, census) in expected.iter() {
        assert_eq!(&censuses[frame], census, "in {frame:?}");
    }
    let left: Vec<u32> = living(replayed.world_mut()).keys().map(|tag| tag.0).collect();
    let is_ours = |entity: &EntityRef| entity.contains::<Tag>() || entity.contains::<Rollback>();
    assert_eq!(replayed.world().iter_entities().filter(is_ours).count(), left.len(), "the dead are despawned");
    left
}

const SPAWN: Deed = Deed::Spawn { has_rollback: false };

#[test]
fn a_death_just_before_a_session_ends_lasts_through_the_next() {
    let script: Script = vec![((0, 1), 0, SPAWN), ((0, 1), 1, SPAWN), ((0, 50), 0, Deed::Kill)];
    assert_eq!(assert_replays_agree(&script, &[51, 20], 5), [1]);
}

#[test]
fn a_child_that_dies_before_its_parent_stays_dead_in_between() {
    let deeds = [(1, 0, SPAWN), (1, 1, SPAWN), (2, 1, Deed::Adopt(0)), (20, 1, Deed::Kill), (22, 0, Deed::Kill)];
    let script: Script = deeds.map(|(frame, tag, deed)| ((0, frame), tag, deed)).into();
    assert_eq!(assert_replays_agree(&script, &[40], 5), [0; 0]);
}

#[test]
fn a_disabled_entity_dies_as_any_other_does() {
    for has_rollback in [false, true] {
        let deeds = [(1, Deed::Spawn { has_rollback }), (10, Deed::Disable), (20, Deed::Kill)];
        assert_eq!(assert_replays_agree(&deeds.map(|(frame, deed)| ((0, frame), 0, deed)).into(), &[40], 5), [0; 0]);
    }
}

#[test]
fn a_new_parent_that_is_rolled_back_leaves_its_older_child_whole() {
    let deeds = [(1, 0, SPAWN), (10, 1, Deed::Spawn { has_rollback: true }), (11, 0, Deed::Adopt(1))];
    let script: Script = deeds.map(|(frame, tag, deed)| ((0, frame), tag, deed)).into();
    let mut app: App = play(&script, &[20], 5);
    let child: Entity = living(app.world_mut())[&Tag(0)];
    assert!(app.world().get::<Unregistered>(child).is_some() && app.world().get::<ChildOf>(child).is_some());
}

#[test]
fn generated_deaths_and_adoptions_replay_as_they_first_ran() {
    const TAGS: u32 = 8;
    for seed in seeds(12) {
        println!("seed {seed}");
        let mut random = Rng::with_seed(seed);
        let lengths: [i32; 2] = [random.i32(20..50), random.i32(10..30)];
        let deed = |_: u32| {
            let deed: Deed = match random.u8(..14) {
                0..4 => Deed::Spawn { has_rollback: random.u8(..3) == 0 },
                4 | 5 => Deed::Kill,
                6 => Deed::DespawnRollback,
                7 => Deed::Despawn,
                8 => Deed::Disable,
                9 => Deed::Enable,
                10 => Deed::Orphan,
                _ => Deed::Adopt(random.u32(..TAGS)),
            };
            let session: u32 = random.u32(..2);
            ((session, random.i32(1..=lengths[session as usize])), random.u32(..TAGS), deed)
        };
        let script: Script = (0..150).map(deed).collect();
        assert_replays_agree(&script, &lengths, random.usize(2..8));
    }
}

//! Adds to the scene, deletes from it and replaces it, each as one edit.

use bevy::{
    ecs::{change_detection::Tick, entity::EntityHashMap},
    prelude::*,
};

use super::{
    drafts, matching,
    members::{self, Members},
    prefab::{self, Prefab},
};
use crate::{
    inspector::{
        history::{self, Changes, History},
        presence::{Built, Turnover},
        widgets::title,
    },
    overlays::View,
    prelude::*,
    tuning::{Change, Patch, Target, TunableType, flaw_in, settings_of},
};

/// A copy is put this many metres clear of what is there. After this many places it takes the last.
const CLEARANCE: f32 = 0.1;
const MAX_PLACES: u8 = 32;

/// Runs `spawn`, and makes the physics entities that it spawns an edit in the inspector. They can then be undone, outlast a
/// rewind, and count as unsaved work. `label` follows the word "Undo".
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::{inspector::add_to_scene, prelude::*};
/// fn drop_a_ball(world: &mut World) {
///     add_to_scene(world, "the new ball", |world| world.spawn((RigidBody, CircleCollider::new(20.0))).id());
/// }
/// # bevy::ecs::system::assert_is_system(drop_a_ball);
/// ```
pub fn add_to_scene<R>(world: &mut World, label: &str, spawn: impl FnOnce(&mut World) -> R) -> R {
    let (added, outcome) = spawned_by(world, spawn);
    if world.contains_resource::<History>() {
        adopt(world, label, &added);
    }
    outcome
}

/// Takes away all physics entities with their ancestors and descendants, cameras aside, and runs `spawn` to make the next
/// scene. In the inspector that is one edit, with any change that `spawn` makes to the settings. So a restart or a change of
/// level can be undone, and it empties the timeline. With no inspector in the app, the old entities are despawned.
pub fn replace_scene<R>(world: &mut World, label: &str, spawn: impl FnOnce(&mut World) -> R) -> R {
    let old: Vec<Entity> = members::of_the_scene(world).list;
    if !world.contains_resource::<History>() {
        for entity in old {
            crate::hierarchy::detach_descendants(world, entity, |world, it| world.get::<Camera>(it).is_some());
            _ = world.try_despawn(entity);
        }
        return spawn(world);
    }
    drafts::keep_up(world);
    let old_settings: VerletSettings = settings_of(world);
    let leaving = Turnover::new(world, &[], &old);
    // `spawn` must not find the old scene in its queries.
    leaving.apply(world);
    let (added, outcome) = spawned_by(world, spawn);
    let new_settings: VerletSettings = settings_of(world);
    world.insert_resource(old_settings);
    let turnover: Turnover = leaving.adding(world, &added);
    if !history::commit_scene(world, label, turnover.clone(), &change_to(world, &new_settings)) {
        // Bad settings are the app's to hear of, from the next step.
        world.insert_resource(new_settings);
        history::commit_scene(world, label, turnover, &Changes::new());
    }
    outcome
}

/// The entities of the scene that `spawn` spawns.
fn spawned_by<R>(world: &mut World, spawn: impl FnOnce(&mut World) -> R) -> (Vec<Entity>, R) {
    world.flush();
    let start: Tick = world.increment_change_tick();
    let outcome: R = spawn(world);
    world.flush();
    let mut added: Vec<Entity> = members::of_the_scene(world).list;
    let now: Tick = world.change_tick();
    added.retain(|&entity| world.entity(entity).spawn_tick().is_newer_than(start, now));
    (added, outcome)
}

fn adopt(world: &mut World, label: &str, added: &[Entity]) {
    mark_as_built(world, added);
    history::commit_turnover(world, label, Turnover::new(world, added, &[]));
}

fn mark_as_built(world: &mut World, added: &[Entity]) {
    for &entity in added {
        _ = world.get_entity_mut(entity).map(|mut it| _ = it.insert(Built));
    }
}

fn discard(world: &mut World, entities: &[Entity]) {
    for &entity in entities {
        _ = world.try_despawn(entity);
    }
}

/// As [`add_to_scene`], unless `spawn` fails or the engine would refuse what it spawns. Returns what `spawn` does.
pub(in crate::inspector) fn create(
    world: &mut World,
    label: &str,
    spawn: impl FnOnce(&mut World) -> Result<Vec<Entity>, String>,
) -> Option<Vec<Entity>> {
    let (added, outcome) = spawned_by(world, spawn);
    match outcome.and_then(|made| added.iter().find_map(|&it| flaw_in(world, it)).map_or(Ok(made), Err)) {
        Ok(made) => {
            adopt(world, label, &added);
            Some(made)
        }
        Err(cause) => {
            discard(world, &added);
            history::refuse(world, cause);
            None
        }
    }
}

pub(in crate::inspector) fn delete(world: &mut World, selection: &[Entity]) {
    let doomed: Vec<Entity> = members::to_delete(world, selection);
    let subject: String =
        if let &[only] = selection { title(world, only) } else { format!("{} entities", selection.len()) };
    history::commit_turnover(world, format!("deleting {subject}"), Turnover::new(world, &[], &doomed));
}

/// The selected bodies with the joints among them, where they are.
pub(in crate::inspector) fn copy(world: &mut World, selection: &[Entity]) -> Result<Prefab, String> {
    let entities: Vec<Entity> = members::to_copy(world, selection);
    if entities.is_empty() {
        return Err("a link or a joint is copied with its ends, so select those".into());
    }
    Ok(Prefab::capture(world, &entities))
}

/// Adds a copy in the first free place, starting from its own or, if that is out of view, from the middle of the view.
/// Returns what to select.
pub(in crate::inspector) fn paste(world: &mut World, label: &str, prefab: &mut Prefab) -> Vec<Entity> {
    prefab.shift(free_offset(world, prefab));

    let mut ids = EntityHashMap::<Entity>::new();
    let mut added: Vec<Entity> = prefab.spawn(world, &mut ids, |_| true);
    prefab::clone_the_unreflected(world, &ids);
    adopt(world, label, &added);
    // A rope is held by its points, and not by its root.
    let is_a_handhold = |entity: Entity| match world.get::<ChildOf>(entity) {
        _ if world.get::<Transform>(entity).is_none() || world.get::<Assembly>(entity).is_some() => false,
        Some(child) => world.get::<Assembly>(child.parent()).is_some(),
        None => true,
    };
    added.retain(|&entity| is_a_handhold(entity));
    added
}

fn free_offset(world: &mut World, prefab: &Prefab) -> Vec2 {
    _ = world.sync_physics();
    let find = |In((bounds, moves)): In<(Rect, bool)>,
                view: View,
                space: SpatialQuery,
                bodies: Query<(), With<PriorPosition>>| {
        let clearance: f32 = CLEARANCE * space.settings().units_per_meter;
        let unseen: Option<Rect> = view.sight().map(|it| it.region).filter(|it| !it.contains(bounds.center()));
        let start: Vec2 = unseen.map_or(Vec2::ZERO, |region| region.center() - bounds.center());
        let size: Vec2 = bounds.size() + clearance;
        let step: Vec2 = size * if size.x > 2.0 * size.y { Vec2::Y } else { Vec2::X };
        // A body may rest on the floor, and a wall may stand beside a body.
        let is_free = |&offset: &Vec2| {
            let hits =
                space.overlap_shape(Rectangle::from_size(size - 0.5 * clearance), bounds.center() + offset, &default());
            !hits.iter().any(|hit| bodies.contains(hit.entity) == moves)
        };
        let places = (0..MAX_PLACES).map(|place| start + step * f32::from(place));
        places.clone().find(is_free).unwrap_or(start + step * f32::from(MAX_PLACES))
    };
    world.run_system_cached_with(find, (prefab.bounds(), prefab.has_bodies())).unwrap_or_default()
}

/// Makes the scene like `prefab`, or leaves it as it was. Returns the first bad value that it has.
pub(super) fn open(world: &mut World, label: &str, prefab: &Prefab) -> Result<Option<String>, String> {
    let physical: Members = members::of_the_physics(world);
    let pairs: EntityHashMap<Entity> = matching::pair(world, prefab, &physical.list);
    let mut staying = Members::default();
    staying.add(world, pairs.values().copied());
    let mut leaving = Members::default();
    leaving.add(world, physical.list.iter().copied().filter(|&entity| !staying.contains(entity)));
    leaving.add_descendants_that(world, |entity| !physical.contains(entity));

    drafts::keep_up(world);
    let spare = matching::spare_looks(prefab, &pairs);
    let mut ids: EntityHashMap<Entity> = pairs.clone();
    let added: Vec<Entity> = prefab.spawn(world, &mut ids, |part| !spare.contains(&part.id));
    let mut changes: Changes = prefab.settings.as_ref().map_or_else(Vec::new, |settings| change_to(world, settings));
    for part in &prefab.parts {
        if let Some(&entity) = pairs.get(&part.id) {
            changes.extend(matching::changes(world, part, entity, &ids));
        }
    }
    if !history::commit_scene(world, label, Turnover::new(world, &added, &leaving.list), &changes) {
        discard(world, &added);
        return Err(world.resource_mut::<History>().refusal.take().unwrap_or_default());
    }
    mark_as_built(world, &added);
    Ok(added.iter().find_map(|&it| {
        flaw_in(world, it).map(|flaw| format!("{} is left out of the physics: {flaw}", title(world, it)))
    }))
}

/// It leaves the pause as it is.
fn change_to(world: &World, settings: &VerletSettings) -> Changes {
    let now: VerletSettings = settings_of(world);
    let wanted = VerletSettings { paused: now.paused, single_step: now.single_step, ..*settings };
    let edit = |patch: Patch| (Target::Settings, TunableType::of::<VerletSettings>(), Change::Edit(patch));
    Patch::between(&now, &wanted).map(edit).into_iter().collect()
}

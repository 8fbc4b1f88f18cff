//! Makes the ghost from the timeline.

use bevy::{ecs::entity::EntityHashMap, prelude::*};

use super::Timeline;
use crate::inspector::{
    Inspector,
    picking::selected_bodies,
    timeline::{Ghost, Path},
};

/// The selected bodies come first, and then the oldest.
const MAX_BODIES: usize = 500;

/// Makes the ghost of all that the timeline has.
pub(super) fn build(world: &mut World) {
    let timeline = world.resource::<Timeline>();
    let selected = selected_bodies(world, world.resource::<Inspector>());
    let mut paths: EntityHashMap<Path> = selected.into_iter().take(MAX_BODIES).map(|body| (body, default())).collect();
    for (index, frame) in timeline.frames.iter().enumerate() {
        for (entity, sighting) in frame.snapshot.all_body_states() {
            let entity = timeline.current_id(entity);
            let has_room = paths.len() < MAX_BODIES;
            let Some(path) = (if has_room { Some(paths.entry(entity).or_default()) } else { paths.get_mut(&entity) })
            else {
                continue;
            };
            if path.poses.is_empty() {
                path.start = index;
            }
            // One that was out of the physics for a while waits where it comes back.
            path.poses.resize(index + 1 - path.start, sighting.pose);
        }
    }
    let times = timeline.frames.iter().map(|frame| frame.time).collect();
    world.resource_mut::<Timeline>().ghost = Ghost { times, paths };
}

/// A body that is selected after the rewind may not be in it yet.
pub(in crate::inspector) fn cover(world: &mut World, body: Entity) {
    let timeline = world.resource::<Timeline>();
    if timeline.cursor.is_some()
        && timeline.ghost.paths.len() == MAX_BODIES
        && !timeline.ghost.paths.contains_key(&body)
    {
        build(world);
    }
}

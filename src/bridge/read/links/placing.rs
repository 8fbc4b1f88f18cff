//! Takes the points that a file's joint has in the world, such as a pulley's sheaves, to where its scene is spawned.

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};

use crate::{
    bridge::read::bodies::compose,
    components::{JointComponent, Tunability, for_each_component},
    geometry::Frame,
    hierarchy::ancestors,
};

/// On a joint whose points in the world are given in the frame of its scene's root. The next step converts them, and removes it.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, Clone, Debug, Default, @Tunability::Hidden)]
#[type_path = "bevy_verlet2d"]
#[component(on_add = note)]
pub(crate) struct RelativeToRoot {
    /// How many of its ancestors are within the scene.
    pub depth: u32,
}

/// A scene's entities get their root after their components.
#[derive(Resource, Default)]
struct Unplaced(Vec<Entity>);

fn note(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    world.commands().queue(move |world: &mut World| world.get_resource_or_init::<Unplaced>().0.push(entity));
}

pub(crate) fn place_in_roots(world: &mut World) {
    if !world.contains_resource::<Unplaced>() {
        return;
    }
    for link in world.remove_resource::<Unplaced>().into_iter().flat_map(|it| it.0) {
        let Some(RelativeToRoot { depth }) = world.get_entity_mut(link).ok().and_then(|mut it| it.take()) else {
            continue;
        };
        if let Ok(root) = compose(Frame::IDENTITY, ancestors(world, world.entity(link)).skip(depth as usize)) {
            for_each_component!(joints, J => if let Some(mut joint) = world.get_mut::<J>(link) {
                joint.carry(root);
            });
        }
    }
}

//! Which entities make up the scene, and which go along with a selection.

use bevy::{ecs::entity::EntityHashSet, prelude::*};

use crate::{
    bridge::is_gone,
    components::{Tracked, ends_of, is_a_link},
    gameplay::SkinOf,
    hierarchy::{ancestors, unfiltered},
    inspector::{
        carrying::Grip,
        picking::{body_above, is_a_bare_anchor},
        presence::{Deleted, is_a_viewer},
    },
    prelude::*,
};

/// In the order of insertion.
#[derive(Default)]
pub(super) struct Members {
    pub list: Vec<Entity>,
    set: EntityHashSet,
}

impl Members {
    pub fn contains(&self, entity: Entity) -> bool {
        self.set.contains(&entity)
    }

    pub fn add(&mut self, world: &World, entities: impl IntoIterator<Item = Entity>) {
        let present = entities.into_iter().filter(|&entity| is_present(world, entity));
        self.list.extend(present.filter(|&entity| self.set.insert(entity)));
    }

    pub fn add_descendants(&mut self, world: &World) {
        self.add_descendants_that(world, |_| true);
    }

    pub fn add_descendants_that(&mut self, world: &World, is_wanted: impl Fn(Entity) -> bool) {
        let mut next: usize = 0;
        while let Some(&entity) = self.list.get(next) {
            let children = world.get::<Children>(entity).into_iter().flatten().copied();
            self.add(world, children.filter(|&child| is_wanted(child)));
            next += 1;
        }
    }

    /// The root of each rope, cloth or soft body whose points are all here.
    fn add_assemblies(&mut self, world: &World) {
        let parents: EntityHashSet = self.list.iter().filter_map(|&it| world.get(it).map(ChildOf::parent)).collect();
        let is_whole =
            |assembly: &Assembly| assembly.points.iter().all(|&it| self.contains(it) || !is_present(world, it));
        let roots: Vec<Entity> = parents.into_iter().filter(|&it| world.get(it).is_some_and(is_whole)).collect();
        self.add(world, roots);
        self.add_descendants(world);
    }
}

fn is_present(world: &World, entity: Entity) -> bool {
    let belongs = |it: EntityRef| {
        !it.contains::<Deleted>() && !it.contains::<Grip>() && (it.contains::<Tracked>() || !is_a_viewer(it))
    };
    world.get_entity(entity).is_ok_and(belongs) && !is_gone(world, entity)
}

fn tracked(world: &mut World) -> Vec<Entity> {
    let mut all = unfiltered::<(&Tracked, Entity), Without<Deleted>>(world);
    let mut keyed: Vec<(u64, Entity)> = all.iter(world).map(|(tracked, entity)| (tracked.key, entity)).collect();
    keyed.sort_unstable();
    keyed.into_iter().map(|(_, entity)| entity).collect()
}

fn links(world: &mut World) -> Vec<Entity> {
    tracked(world).into_iter().filter(|&entity| is_a_link(world.entity(entity))).collect()
}

/// All that has physics, the ends of links, and the ancestors of both.
pub(super) fn of_the_physics(world: &mut World) -> Members {
    let mut members = Members::default();
    let tracked: Vec<Entity> = tracked(world);
    members.add(world, tracked);
    let ends: Vec<Entity> = members.list.iter().flat_map(|&it| ends_of(world.entity(it))).collect();
    members.add(world, ends);
    let above = members.list.iter().flat_map(|&it| ancestors(world, world.entity(it)));
    let above: Vec<Entity> = above.map(|it| it.id()).collect();
    members.add(world, above);
    members
}

/// Those of the physics, and what is below them, such as sprites.
pub(super) fn of_the_scene(world: &mut World) -> Members {
    let mut members: Members = of_the_physics(world);
    members.add_descendants(world);
    members
}

/// Whole bodies, and the links among them. A link to a fixed point brings that along.
pub(super) fn to_copy(world: &mut World, selection: &[Entity]) -> Vec<Entity> {
    let links: Vec<Entity> = links(world);
    let mut members = Members::default();
    members.add(world, selection.iter().map(|&entity| body_above(world, entity).unwrap_or(entity)));
    members.add_descendants(world);
    members.add_assemblies(world);
    let mut cut = EntityHashSet::new();
    for link in links {
        let ends = ends_of(world.entity(link));
        let is_here = |end: &Entity| members.contains(*end);
        if ends.iter().any(is_here) && ends.iter().all(|end| is_here(end) || is_a_bare_anchor(world, *end)) {
            members.add(world, ends.into_iter().chain([link]));
        } else {
            cut.insert(link);
        }
    }
    members.list.into_iter().filter(|entity| !cut.contains(entity)).collect()
}

/// With all that despawning them would take along.
pub(super) fn to_delete(world: &mut World, selection: &[Entity]) -> Vec<Entity> {
    let links: Vec<Entity> = links(world);
    let mut members = Members::default();
    members.add(world, selection.iter().copied());
    members.add_descendants(world);
    members.add_assemblies(world);
    let is_loose = |&link: &Entity| ends_of(world.entity(link)).into_iter().any(|end| members.contains(end));
    let loose: Vec<Entity> = links.into_iter().filter(is_loose).collect();
    members.add(world, loose);
    let pressures: Vec<Entity> = members.list.iter().filter_map(|&it| world.get::<SkinOf>(it)).map(|it| it.0).collect();
    members.add(world, pressures);
    members.add_descendants(world);
    members.list
}

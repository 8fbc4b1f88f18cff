//! Captures the members and their components, and brings a world back into line with them.

use std::sync::Arc;

use bevy::{
    ecs::{component::ComponentId, entity::EntityHashMap, storage::TableId},
    prelude::*,
};

use super::{
    dense::{SavedDense, items},
    dependencies::Dependencies,
    kinds::{Requests, SavedColumn, SavedComponent, SavedResourceFns, SizeFn, remove_all},
    members::{ByTable, MemberTables, MovedMembers, TableRow, tables_of_members},
    moment::{Moment, Since},
    newcomers,
};
use crate::{
    bridge::schedule::Mode,
    components::{PriorPosition, PriorRotation, Tracked},
    hierarchy::{disablers, unfiltered},
    state::{Checksum, PAGE},
};

/// Hooks and observers can answer each change with another. The world is checked this many times at most.
const ROUNDS: usize = 12;

/// The id that an entity had before it was first brought back.
#[derive(Component, Clone, Copy)]
#[component(storage = "SparseSet", clone_behavior = Ignore)]
struct FirstId(Entity);

/// Whether a restore brought it back.
#[cfg(feature = "presets")]
pub(crate) fn is_reborn(world: &World, entity: Entity) -> bool {
    world.get::<FirstId>(entity).is_some()
}

/// Whether snapshots have that type of component.
#[cfg(feature = "inspector")]
pub(crate) fn is_in_snapshots(world: &World, component: core::any::TypeId) -> bool {
    world
        .get_resource::<SnapshotRegistry>()
        .zip(world.components().get_id(component))
        .is_some_and(|(registry, id)| registry.has(id))
}

#[derive(Default)]
pub(super) struct EcsSnapshot {
    pub moment: Moment,
    members: MemberTables,
    /// By kind.
    columns: Vec<Option<SavedColumn>>,
    scales: Vec<SizeFn>,
    resources: Vec<Option<SavedColumn>>,
    first_ids: Vec<(Entity, Entity)>,
    /// The members that a component which is not in snapshots had disabled.
    strangely_disabled: Vec<Entity>,
}

impl EcsSnapshot {
    /// Its bytes, less those that it shares with `beside`.
    pub fn size(&self, beside: Option<&Self>) -> usize {
        let column = |(index, (saved, scale)): (usize, (&Option<SavedColumn>, &SizeFn))| {
            Some(scale(saved.as_ref()?, beside.and_then(|other| other.columns.get(index)?.as_ref())))
        };
        let columns = self.columns.iter().zip(&self.scales).enumerate().filter_map(column);
        let lists = [size_of_val(&self.columns[..]), size_of_val(&self.scales[..]), size_of_val(&self.first_ids[..])];
        self.members.size(beside.map(|it| &it.members)) + columns.chain(lists).sum::<usize>()
    }

    pub fn add_to(&self, checksum: &mut Checksum) {
        let tracked: Vec<TableId> = self.values::<Tracked>().map(|(table, _)| table).collect();
        for (_, transforms) in self.values::<Transform>().filter(|(table, _)| tracked.contains(table)) {
            for Transform { translation, rotation, scale } in transforms {
                let [x, y, z, w] = rotation.to_array();
                checksum.add([], [translation.x, translation.y, x, y, z, w, scale.x, scale.y]);
            }
        }
        for prior in self.values::<PriorPosition>().flat_map(|(_, priors)| priors) {
            checksum.add([], prior.velocity().to_array());
        }
        for prior in self.values::<PriorRotation>().flat_map(|(_, priors)| priors) {
            checksum.add([], [prior.spin()]);
        }
    }

    /// Those of each table that has the component.
    fn values<C: Component>(&self) -> impl Iterator<Item = (TableId, impl Iterator<Item = &C>)> {
        let columns = self.columns.iter().flatten().filter_map(|saved| saved.downcast_ref::<SavedDense>());
        let tables = columns.flat_map(ByTable::iter).filter(|(_, pages)| !items::<C>(&pages[0]).is_empty());
        tables.map(|(table, pages)| (table, pages.iter().flat_map(items::<C>)))
    }
}

/// What columns need to know of a capture.
pub(super) struct Capture<'a> {
    members: &'a MemberTables,
    last_members: &'a MemberTables,
    pub since_last: Since,
}

impl Capture<'_> {
    pub fn tables(&self) -> impl Iterator<Item = TableId> {
        self.members.iter().map(|(table, _)| table)
    }

    /// Tells whether a row's page has the entities that it had last time.
    pub fn same_entities(&self, table: TableId) -> impl Fn(usize) -> bool {
        let both = self.members.get(table).zip(self.last_members.get(table));
        move |row: usize| both.is_some_and(|(now, then)| then.shares(now, row / PAGE))
    }
}

/// How the world differs from a snapshot. Entities have the ids that they have now.
pub(super) struct Differences<'a> {
    ecs: &'a EcsSnapshot,
    pub reborn: &'a EntityHashMap<Entity>,
    moved_members: EntityHashMap<TableRow>,
    /// The strays that are in another table.
    pub reshaped: Vec<(Entity, TableRow)>,
    /// Those that have members now, despawned ones too.
    pub tables: Vec<TableId>,
    /// The members that the snapshot lacks.
    pub newcomers: Vec<Entity>,
}

impl Differences<'_> {
    pub fn since(&self, world: &World) -> Since {
        self.ecs.moment.until_now(world)
    }

    /// Whether `entities`, which lie on one page from `row` on, were there in the snapshot too.
    pub fn are_in_place(&self, table: TableId, row: usize, entities: &[Entity]) -> bool {
        let page = self.ecs.members.get(table).and_then(|pages| pages.get(row / PAGE));
        page.and_then(|page| page.get(row % PAGE..)).is_some_and(|then| then.starts_with(entities))
    }

    /// For an entity that is now in that table and row.
    pub fn place_of(&self, entity: Entity, table: TableId, row: usize) -> Option<TableRow> {
        if self.are_in_place(table, row, &[entity]) {
            Some(TableRow { table, row })
        } else {
            self.moved_members.get(&entity).copied()
        }
    }
}

/// What a world keeps for taking snapshots.
#[derive(Resource)]
pub(super) struct SnapshotRegistry {
    kinds: Vec<SavedComponent>,
    resources: Vec<SavedResourceFns>,
    dependencies: Dependencies,
    first_ids: QueryState<(Entity, &'static FirstId)>,
    /// The last that was captured, which the next shares with.
    last: Arc<EcsSnapshot>,
}

impl FromWorld for SnapshotRegistry {
    fn from_world(world: &mut World) -> Self {
        let dependencies = Dependencies::from_world(world);
        let first_ids = unfiltered(world);
        let mut registry = Self { kinds: Vec::new(), resources: Vec::new(), dependencies, first_ids, last: default() };
        for kind in SavedComponent::built_in(world) {
            registry.add(kind);
        }
        registry
    }
}

impl SnapshotRegistry {
    pub fn capture(world: &mut World) -> Arc<EcsSnapshot> {
        world.init_resource::<Self>();
        world.resource_scope(|world, mut registry: Mut<Self>| {
            registry.last = Arc::new(registry.capture_entities(world));
            Arc::clone(&registry.last)
        })
    }

    /// Adds to `reborn`. Returns the entities that may differ from the snapshot in a way that the engine must read.
    pub fn restore(world: &mut World, ecs: &EcsSnapshot, reborn: &mut EntityHashMap<Entity>) -> Vec<Entity> {
        world.resource_scope(|world, mut registry: Mut<Self>| {
            registry.dependencies.mark(world);
            registry.put_back(world, ecs, reborn);
            for (kind, saved) in registry.resources.iter().zip(&ecs.resources) {
                (kind.load)(world, saved.as_ref(), reborn);
            }
            [registry.strangely_disabled(world), ecs.strangely_disabled.clone()].concat()
        })
    }

    fn add(&mut self, kind: SavedComponent) {
        if !self.has(kind.id) {
            self.kinds.push(kind);
        }
    }

    fn has(&self, id: ComponentId) -> bool {
        self.kinds.iter().any(|kind| kind.id == id)
    }

    fn capture_entities(&mut self, world: &mut World) -> EcsSnapshot {
        if let Some(requests) = world.remove_resource::<Requests>() {
            for kind in requests.components {
                self.add(kind(world));
            }
            self.resources.extend(requests.resources);
        }
        self.dependencies.mark(world);
        let last = &*self.last;
        let members = self.last.members.renewed(world);
        let capture =
            Capture { members: &members, last_members: &last.members, since_last: last.moment.until_now(world) };
        let save = |(index, kind): (usize, &mut SavedComponent)| {
            kind.column.save(world, &capture, last.columns.get(index).and_then(Option::as_ref))
        };
        EcsSnapshot {
            columns: self.kinds.iter_mut().enumerate().map(save).collect(),
            scales: self.kinds.iter().map(|kind| kind.column.scale()).collect(),
            members,
            resources: self.resources.iter().map(|kind| (kind.save)(world)).collect(),
            first_ids: self.first_ids.iter(world).map(|(entity, first)| (entity, first.0)).collect(),
            strangely_disabled: self.strangely_disabled(world),
            moment: Moment::mark(world),
        }
    }

    fn put_back(&mut self, world: &mut World, ecs: &EcsSnapshot, reborn: &mut EntityHashMap<Entity>) {
        let mut are_reinserted = false;
        for round in 1..=ROUNDS {
            let differences = self.survey(world, ecs, reborn);
            // Members must have left their new parents before those are despawned.
            let has_changed = round < ROUNDS
                && (self.reshape(world, &differences)
                    || (!core::mem::replace(&mut are_reinserted, true) && self.rewrite(world, &differences, false))
                    || self.dismiss_newcomers(world, &differences));
            if !has_changed {
                self.rewrite(world, &differences, true);
                return;
            }
            world.flush();
        }
    }

    /// It brings back those that are gone, as empty entities.
    fn survey<'a>(
        &mut self,
        world: &mut World,
        ecs: &'a EcsSnapshot,
        reborn: &'a mut EntityHashMap<Entity>,
    ) -> Differences<'a> {
        let MovedMembers { moved_members, mut newcomers } = ecs.members.compare(world);
        let is_gone = |entity: &Entity| world.get_entity(*reborn.get(entity).unwrap_or(entity)).is_err();
        let gone: Vec<Entity> = moved_members.keys().copied().filter(is_gone).collect();
        if !gone.is_empty() {
            let first_ids: EntityHashMap<Entity> = ecs.first_ids.iter().copied().collect();
            let living: EntityHashMap<Entity> = self.first_ids.iter(world).map(|(entity, it)| (it.0, entity)).collect();
            for entity in gone {
                let first = *first_ids.get(&entity).unwrap_or(&entity);
                reborn.insert(entity, living.get(&first).copied().unwrap_or_else(|| world.spawn(FirstId(first)).id()));
            }
        }
        let moved_members: EntityHashMap<TableRow> =
            moved_members.into_iter().map(|(entity, place)| (*reborn.get(&entity).unwrap_or(&entity), place)).collect();
        newcomers.retain(|entity| !moved_members.contains_key(entity));
        let moved =
            moved_members.iter().filter(|&(&entity, place)| world.entity(entity).location().table_id != place.table);
        let reshaped = moved.map(|(&entity, &place)| (entity, place)).collect();
        let tables: Vec<TableId> = tables_of_members(world, None).map(|(table, _)| table).collect();
        Differences { ecs, reborn, moved_members, reshaped, tables, newcomers }
    }

    fn reshape(&mut self, world: &mut World, differences: &Differences) -> bool {
        let mode = Mode::of(world);
        let buried =
            differences.reshaped.iter().map(|it| it.0).filter(|&entity| mode.has_despawned(world.entity(entity)));
        let buried: Vec<Entity> = buried.collect();
        let mut has_changed =
            mode.despawn_policy.is_some_and(|despawn_policy| remove_all(world, despawn_policy.marker, buried));
        for (kind, saved) in self.kinds.iter_mut().zip(&differences.ecs.columns) {
            has_changed |= kind.column.reshape(world, differences, saved.as_ref());
        }
        has_changed
    }

    /// Those kinds that are `quiet`, or the rest. Returns whether anything was inserted.
    fn rewrite(&mut self, world: &mut World, differences: &Differences, quiet: bool) -> bool {
        let mut has_changed = false;
        for (kind, saved) in self.kinds.iter_mut().zip(&differences.ecs.columns).filter(|it| it.0.is_quiet == quiet) {
            has_changed |= saved.as_ref().is_some_and(|saved| kind.column.rewrite(world, differences, saved));
        }
        has_changed
    }

    fn dismiss_newcomers(&self, world: &mut World, differences: &Differences) -> bool {
        let physics: Vec<ComponentId> = self.kinds.iter().filter(|kind| kind.is_physics).map(|kind| kind.id).collect();
        newcomers::dismiss(world, &differences.newcomers, differences.ecs.moment, &physics);
        !differences.newcomers.is_empty()
    }

    fn strangely_disabled(&self, world: &World) -> Vec<Entity> {
        let despawn_policy = Mode::of(world).despawn_policy.map(|despawn_policy| despawn_policy.marker);
        let tracked = world.component_id::<Tracked>();
        let strange = disablers(world).filter(|&id| !self.has(id) && Some(id) != despawn_policy);
        let archetypes = strange.flat_map(|id| world.archetypes().iter().filter(move |it| it.contains(id)));
        let archetypes = archetypes.filter(|archetype| tracked.is_some_and(|id| archetype.contains(id)));
        archetypes.flat_map(|archetype| archetype.entities()).map(|entity| entity.id()).collect()
    }
}

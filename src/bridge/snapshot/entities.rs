//! Captures the members and their components, and brings a world back into line with them.

use std::sync::Arc;

use bevy::{
    ecs::{component::ComponentId, entity::EntityHashMap, storage::TableId},
    prelude::*,
};

use super::{
    dense::{SavedDense, items},
    dependencies::Props,
    kinds::{Kind, Requests, ResourceKind, SavedColumn, Scale, remove_all},
    members::{ByTable, Roster, Seat, Shuffle, tables_of_members},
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
    world.get_resource::<Stage>().zip(world.components().get_id(component)).is_some_and(|(stage, id)| stage.has(id))
}

#[derive(Default)]
pub(super) struct Cast {
    pub moment: Moment,
    roster: Roster,
    /// By kind.
    columns: Vec<Option<SavedColumn>>,
    scales: Vec<Scale>,
    resources: Vec<Option<SavedColumn>>,
    first_ids: Vec<(Entity, Entity)>,
    /// The members that a component which is not in snapshots had disabled.
    strangely_disabled: Vec<Entity>,
}

impl Cast {
    /// Its bytes, less those that it shares with `beside`.
    pub fn size(&self, beside: Option<&Self>) -> usize {
        let column = |(index, (saved, scale)): (usize, (&Option<SavedColumn>, &Scale))| {
            Some(scale(saved.as_ref()?, beside.and_then(|other| other.columns.get(index)?.as_ref())))
        };
        let columns = self.columns.iter().zip(&self.scales).enumerate().filter_map(column);
        let lists = [size_of_val(&self.columns[..]), size_of_val(&self.scales[..]), size_of_val(&self.first_ids[..])];
        self.roster.size(beside.map(|it| &it.roster)) + columns.chain(lists).sum::<usize>()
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
    roster: &'a Roster,
    last_roster: &'a Roster,
    pub since_last: Since,
}

impl Capture<'_> {
    pub fn tables(&self) -> impl Iterator<Item = TableId> {
        self.roster.iter().map(|(table, _)| table)
    }

    /// Tells whether a row's page has the entities that it had last time.
    pub fn same_entities(&self, table: TableId) -> impl Fn(usize) -> bool {
        let both = self.roster.get(table).zip(self.last_roster.get(table));
        move |row: usize| both.is_some_and(|(now, then)| then.shares(now, row / PAGE))
    }
}

/// How the world differs from a cast. Entities have the ids that they have now.
pub(super) struct Restoral<'a> {
    cast: &'a Cast,
    pub reborn: &'a EntityHashMap<Entity>,
    strays: EntityHashMap<Seat>,
    /// The strays that are in another table.
    pub reshaped: Vec<(Entity, Seat)>,
    /// Those that have members now, buried ones too.
    pub tables: Vec<TableId>,
    /// The members that the cast lacks.
    pub newcomers: Vec<Entity>,
}

impl Restoral<'_> {
    pub fn since(&self, world: &World) -> Since {
        self.cast.moment.until_now(world)
    }

    /// Whether `entities`, which lie on one page from `row` on, were there in the cast too.
    pub fn are_seated(&self, table: TableId, row: usize, entities: &[Entity]) -> bool {
        let page = self.cast.roster.get(table).and_then(|pages| pages.get(row / PAGE));
        page.and_then(|page| page.get(row % PAGE..)).is_some_and(|then| then.starts_with(entities))
    }

    /// For an entity that is now in that table and row.
    pub fn seat_of(&self, entity: Entity, table: TableId, row: usize) -> Option<Seat> {
        if self.are_seated(table, row, &[entity]) {
            Some(Seat { table, row })
        } else {
            self.strays.get(&entity).copied()
        }
    }
}

/// What a world keeps for taking casts.
#[derive(Resource)]
pub(super) struct Stage {
    kinds: Vec<Kind>,
    resources: Vec<ResourceKind>,
    props: Props,
    first_ids: QueryState<(Entity, &'static FirstId)>,
    /// The last that was captured, which the next shares with.
    last: Arc<Cast>,
}

impl FromWorld for Stage {
    fn from_world(world: &mut World) -> Self {
        let (props, first_ids) = (Props::from_world(world), unfiltered(world));
        let mut stage = Self { kinds: Vec::new(), resources: Vec::new(), props, first_ids, last: default() };
        Kind::built_in(world).into_iter().for_each(|kind| stage.add(kind));
        stage
    }
}

impl Stage {
    pub fn capture(world: &mut World) -> Arc<Cast> {
        world.init_resource::<Self>();
        world.resource_scope(|world, mut stage: Mut<Self>| {
            stage.last = Arc::new(stage.take_cast(world));
            Arc::clone(&stage.last)
        })
    }

    /// Adds to `reborn`. Returns the entities that may differ from the cast in a way that the engine must read.
    pub fn restore(world: &mut World, cast: &Cast, reborn: &mut EntityHashMap<Entity>) -> Vec<Entity> {
        world.resource_scope(|world, mut stage: Mut<Self>| {
            stage.props.mark(world);
            stage.put_back(world, cast, reborn);
            for (kind, saved) in stage.resources.iter().zip(&cast.resources) {
                (kind.load)(world, saved.as_ref(), reborn);
            }
            [stage.strangely_disabled(world), cast.strangely_disabled.clone()].concat()
        })
    }

    fn add(&mut self, kind: Kind) {
        if !self.has(kind.id) {
            self.kinds.push(kind);
        }
    }

    fn has(&self, id: ComponentId) -> bool {
        self.kinds.iter().any(|kind| kind.id == id)
    }

    fn take_cast(&mut self, world: &mut World) -> Cast {
        if let Some(requests) = world.remove_resource::<Requests>() {
            requests.components.into_iter().for_each(|kind| self.add(kind(world)));
            self.resources.extend(requests.resources);
        }
        self.props.mark(world);
        let (last, roster) = (&*self.last, self.last.roster.renewed(world));
        let capture = Capture { roster: &roster, last_roster: &last.roster, since_last: last.moment.until_now(world) };
        let save = |(index, kind): (usize, &mut Kind)| {
            kind.column.save(world, &capture, last.columns.get(index).and_then(Option::as_ref))
        };
        Cast {
            columns: self.kinds.iter_mut().enumerate().map(save).collect(),
            scales: self.kinds.iter().map(|kind| kind.column.scale()).collect(),
            roster,
            resources: self.resources.iter().map(|kind| (kind.save)(world)).collect(),
            first_ids: self.first_ids.iter(world).map(|(entity, first)| (entity, first.0)).collect(),
            strangely_disabled: self.strangely_disabled(world),
            moment: Moment::mark(world),
        }
    }

    fn put_back(&mut self, world: &mut World, cast: &Cast, reborn: &mut EntityHashMap<Entity>) {
        let mut are_reinserted = false;
        for round in 1..=ROUNDS {
            let restoral = self.survey(world, cast, reborn);
            // Members must have left their new parents before those are despawned.
            let has_changed = round < ROUNDS
                && (self.reshape(world, &restoral)
                    || (!core::mem::replace(&mut are_reinserted, true) && self.rewrite(world, &restoral, false))
                    || self.dismiss_newcomers(world, &restoral));
            if !has_changed {
                self.rewrite(world, &restoral, true);
                return;
            }
            world.flush();
        }
    }

    /// It brings back those that are gone, as empty entities.
    fn survey<'a>(&mut self, world: &mut World, cast: &'a Cast, reborn: &'a mut EntityHashMap<Entity>) -> Restoral<'a> {
        let Shuffle { strays, mut newcomers } = cast.roster.compare(world);
        let is_gone = |entity: &Entity| world.get_entity(*reborn.get(entity).unwrap_or(entity)).is_err();
        let gone: Vec<Entity> = strays.keys().copied().filter(is_gone).collect();
        if !gone.is_empty() {
            let first_ids: EntityHashMap<Entity> = cast.first_ids.iter().copied().collect();
            let living: EntityHashMap<Entity> = self.first_ids.iter(world).map(|(entity, it)| (it.0, entity)).collect();
            for entity in gone {
                let first = *first_ids.get(&entity).unwrap_or(&entity);
                reborn.insert(entity, living.get(&first).copied().unwrap_or_else(|| world.spawn(FirstId(first)).id()));
            }
        }
        let strays: EntityHashMap<Seat> =
            strays.into_iter().map(|(entity, seat)| (*reborn.get(&entity).unwrap_or(&entity), seat)).collect();
        newcomers.retain(|entity| !strays.contains_key(entity));
        let moved = strays.iter().filter(|&(&entity, seat)| world.entity(entity).location().table_id != seat.table);
        let reshaped = moved.map(|(&entity, &seat)| (entity, seat)).collect();
        let tables: Vec<TableId> = tables_of_members(world, None).map(|(table, _)| table).collect();
        Restoral { cast, reborn, strays, reshaped, tables, newcomers }
    }

    fn reshape(&mut self, world: &mut World, restoral: &Restoral) -> bool {
        let mode = Mode::of(world);
        let buried = restoral.reshaped.iter().map(|it| it.0).filter(|&entity| mode.has_buried(world.entity(entity)));
        let buried: Vec<Entity> = buried.collect();
        let mut has_changed = mode.grave.is_some_and(|grave| remove_all(world, grave.marker, buried));
        for (kind, saved) in self.kinds.iter_mut().zip(&restoral.cast.columns) {
            has_changed |= kind.column.reshape(world, restoral, saved.as_ref());
        }
        has_changed
    }

    /// Those kinds that are `quiet`, or the rest. Returns whether anything was inserted.
    fn rewrite(&mut self, world: &mut World, restoral: &Restoral, quiet: bool) -> bool {
        let mut has_changed = false;
        for (kind, saved) in self.kinds.iter_mut().zip(&restoral.cast.columns).filter(|it| it.0.is_quiet == quiet) {
            has_changed |= saved.as_ref().is_some_and(|saved| kind.column.rewrite(world, restoral, saved));
        }
        has_changed
    }

    fn dismiss_newcomers(&self, world: &mut World, restoral: &Restoral) -> bool {
        let physics: Vec<ComponentId> = self.kinds.iter().filter(|kind| kind.is_physics).map(|kind| kind.id).collect();
        newcomers::dismiss(world, &restoral.newcomers, restoral.cast.moment, &physics);
        !restoral.newcomers.is_empty()
    }

    fn strangely_disabled(&self, world: &World) -> Vec<Entity> {
        let (grave, tracked) = (Mode::of(world).grave.map(|grave| grave.marker), world.component_id::<Tracked>());
        let strange = disablers(world).filter(|&id| !self.has(id) && Some(id) != grave);
        let archetypes = strange.flat_map(|id| world.archetypes().iter().filter(move |it| it.contains(id)));
        let archetypes = archetypes.filter(|archetype| tracked.is_some_and(|id| archetype.contains(id)));
        archetypes.flat_map(|archetype| archetype.entities()).map(|entity| entity.id()).collect()
    }
}

//! Which entity is which body, collider and link.

mod bodies;
mod columns;
#[cfg(feature = "fluids")]
mod fluids;
mod links;
mod nested;
#[cfg(feature = "fluids")]
mod particles;
mod pose;
mod tables;

use bevy::prelude::*;
use macro_rules_attribute::macro_rules_derive;
use smallvec::SmallVec;

pub(crate) use bodies::{BodyMeta, BodyProperties, BodyTable, ColliderMass, MassKind};
pub(crate) use columns::{changed_ticks, insert, values, values_mut};
#[cfg(feature = "fluids")]
pub(crate) use fluids::{FluidRecord, FluidRecords, SeenField, entities_with, report_too_many};
pub(crate) use links::{LinkRecord, LinkRecords};
pub(crate) use nested::{follow_anchors, update_parent_frames};
#[cfg(feature = "fluids")]
pub(crate) use particles::{as_seen, count_drained, publish_fluids};
pub(crate) use pose::{Edit, LONGEST_SWEEP, ParentFrame, WrittenPose};
pub(crate) use tables::{BodyAccess, SharedBodies, TrackedColumn, for_listed_or_all, share_tables};

use crate::{
    components::Tracked,
    engine::{Body, BodyId, ColliderId, ColliderSpec, Engine, MapId, PieceId, WorkerPool},
    geometry::{Frame, outline::Terrain},
    state::{EntitySlab, Scratch, impl_plain_value, impl_state, impl_value},
};

/// The engine's copy of a static map.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MapCopy {
    pub id: MapId,
    /// What the component's journal calls it.
    pub name: u64,
}

/// The version of a static terrain that the engine has, and how its pieces were made.
#[derive(Clone, Debug)]
#[macro_rules_derive(impl_value!)]
pub(crate) struct TerrainCopy {
    pub terrain: Terrain,
    pub common: ColliderSpec,
    pub scale: Vec2,
}

/// Looking a body up takes as long as passing over this many.
const LOOKUP_COST: usize = 4;

/// What an entity has in the engine.
#[derive(Clone, Debug, Default)]
#[macro_rules_derive(impl_value!)]
pub(crate) struct EntityRecord {
    pub key: u64,
    /// Only [`Store::add_body`] and [`Store::release_body`] change it. They keep two copies in step: the way back in the
    /// [`BodyTable`], and `Tracked::body`, which saves passes over all bodies a lookup.
    body: Option<BodyId>,
    /// The body that `colliders` are on.
    pub owner: BodyId,
    /// In order.
    pub colliders: SmallVec<[(PieceId, ColliderId); 1]>,
    pub map: Option<MapCopy>,
    pub terrain: Option<Box<TerrainCopy>>,
}

impl EntityRecord {
    pub fn new(key: u64) -> Self {
        Self { key, ..default() }
    }

    /// Its own body or, failing that, the one that its colliders are on.
    pub fn nearest_body(&self) -> BodyId {
        self.body.unwrap_or(self.owner)
    }
}

/// The engine, and the entities that its contents stand for. No result depends on the order of its maps.
#[derive(Resource, Default)]
#[macro_rules_derive(impl_state!)]
pub(crate) struct Store {
    pub engine: Box<Engine>,
    pub records: EntitySlab<EntityRecord>,
    pub bodies: BodyTable,
    pub links: LinkRecords,
    pub worker_pool: Scratch<WorkerPool>,
}

/// `work` must not add or remove components, since observers would find the store gone.
pub(crate) fn with_store<T>(world: &mut World, work: impl FnOnce(&mut World, &mut Store) -> T) -> T {
    // A queued command would run as soon as `work` changed an entity, and would find it gone too.
    world.flush();
    world.resource_scope(|world, mut store: Mut<Store>| work(world, &mut store))
}

impl Store {
    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        self.records.iter().map(|(entity, _)| entity)
    }

    pub fn knows(&self, entity: Entity) -> bool {
        self.records.contains(entity) || self.links.knows(entity)
    }

    pub fn body_of(&self, entity: Entity) -> Option<BodyId> {
        self.records.get(entity)?.body
    }

    /// The bodies that are awake, have just fallen asleep or are nested, unless they are too many to
    /// look up one by one.
    pub fn few_recently_awake(&self) -> Option<Vec<Entity>> {
        let recently_awake = self.engine.body_count() - self.engine.sleeping_count() + self.bodies.nested.len();
        (recently_awake * LOOKUP_COST < self.engine.body_count()).then(|| {
            let unnested = self.engine.recently_awake().filter(|id| !self.bodies.nested.contains(id));
            unnested.chain(self.bodies.nested.iter().copied()).filter_map(|id| self.bodies.entity(id)).collect()
        })
    }

    /// The colliders on `entity`'s body or, if it has none, its own. A static tile map has none.
    pub fn colliders_of(&self, entity: Entity) -> impl Iterator<Item = ColliderId> {
        let meta = self.body_of(entity).and_then(|id| self.bodies.meta(id));
        let holders = meta
            .into_iter()
            .flat_map(|meta| &meta.parts)
            .map(|part| part.entity)
            .chain(meta.is_none().then_some(entity));
        holders.filter_map(|holder| self.records.get(holder)).flat_map(|record| &record.colliders).map(|&(_, id)| id)
    }

    #[inline]
    pub fn pose_and_body(&mut self, id: BodyId) -> (&mut WrittenPose, &mut Body) {
        (&mut self.bodies.poses[id.0 as usize], self.engine.body_mut(id))
    }

    pub fn frame_of(&self, id: BodyId) -> Frame {
        let body = self.engine.body(id);
        Frame { position: body.position, rotor: body.rotor, scale: self.bodies.scale_of(id) }
    }

    pub fn add_body(&mut self, world: &mut World, entity: Entity) -> BodyId {
        let id: BodyId = self.engine.add_body();
        self.bodies.insert(id, entity);
        self.records.get_or_insert_with(entity, default).body = Some(id);
        if let Some(mut tracked) = world.get_mut::<Tracked>(entity) {
            tracked.body = Some(id.0);
        }
        id
    }

    /// Takes `entity` out of the engine.
    pub fn release(&mut self, world: &mut World, entity: Entity) {
        self.release_links(entity);
        self.release_record(world, entity);
    }

    /// Removes `entity`'s body and colliders.
    pub fn release_record(&mut self, world: &mut World, entity: Entity) {
        self.release_body(world, entity);
        self.release_colliders(entity);
        self.records.remove(entity);
    }

    /// Removes `entity`'s body, and every collider on it.
    pub fn release_body(&mut self, world: &mut World, entity: Entity) {
        let Some(id) = self.records.get_mut(entity).and_then(|record| record.body.take()) else { return };
        for part in self.bodies.remove(id).into_iter().flat_map(|meta| meta.parts) {
            self.release_colliders(part.entity);
        }
        self.release_links(entity);

        self.engine.remove_body(id);
        if let Some(mut tracked) = world.get_mut::<Tracked>(entity) {
            tracked.body = None;
        }
    }

    pub fn release_colliders(&mut self, entity: Entity) {
        let Some(record) = self.records.get_mut(entity) else { return };
        for (_, id) in core::mem::take(&mut record.colliders) {
            self.engine.remove_collider(id);
        }
        record.terrain = None;
        if let Some(copy) = record.map.take() {
            self.engine.remove_map(copy.id);
        }
        let owner = core::mem::take(&mut record.owner);
        if let Some(meta) = self.bodies.meta_mut(owner) {
            meta.parts.retain(|part| part.entity != entity);
            self.bodies.stale_masses.push(owner);
        }
    }
}

impl_plain_value!(MapCopy);

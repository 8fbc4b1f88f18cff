//! The engine, and the books that tie it to entities.

use std::{collections::BTreeSet, time::Duration};

use bevy::{ecs::entity::EntityHashMap, prelude::*};
use smallvec::SmallVec;

use super::{
    announce::Announced,
    binding::{Binding, Rig},
    fault::Fault,
    frame::Frame,
    ledger::Ledger,
    links::Ties,
    mail::Letter,
    pairs::History,
    spreading::Backlogs,
    tables::Lender,
    tiles::MapCopy,
};
use crate::{
    components::{Tracked, VerletSettings},
    engine::{Body, BodyId, ColliderId, Crew, Engine, Paged, PieceId, SharedSlots, Step, Team},
};

/// Looking a body up takes as long as passing over this many.
const LOOKUP_COST: usize = 4;

/// What an entity has in the engine.
#[derive(Clone, Debug, Default)]
pub(super) struct Record {
    pub key: u64,
    pub body: Option<BodyId>,
    /// The body that `colliders` are on.
    pub owner: BodyId,
    /// In order.
    pub colliders: SmallVec<[(PieceId, ColliderId); 1]>,
    pub map: Option<MapCopy>,
}

/// How far a step has got.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Progress {
    #[default]
    BetweenSteps,
    Moving,
    /// The engine is done, and observers are being told.
    Announcing,
}

/// All state that lasts from one step to the next. No result depends on the order of its maps.
#[derive(Resource, Default)]
pub(super) struct Simulation {
    /// Boxed, since Bevy moves a resource whenever it is lent beside the world.
    pub engine: Box<Engine>,
    pub crew: Crew,
    pub records: Ledger<Record>,
    pub ties: Ties,
    /// By body.
    pub bindings: Vec<Binding>,
    pub rigs: Paged<Option<Rig>>,
    /// The bits of each one's entity.
    pub owners: Paged<u64>,
    /// The bodies that have a body above them.
    pub nested: BTreeSet<BodyId>,
    /// The bodies whose parts have changed since they were weighed.
    pub unweighed: Vec<BodyId>,
    /// The highest key that has been put in order.
    pub newest_sorted: u64,
    pub announced: Announced,
    pub held_letters: Vec<Letter>,
    pub history: History,
    pub backlogs: Backlogs,
    pub hook_faulted: bool,
    /// The entities that are left out, and what was said about each.
    pub faults: EntityHashMap<Fault>,

    /// The user's settings as of this step, with defaults in place of bad values.
    pub settings: VerletSettings,
    pub settings_faults: Vec<Fault>,
    /// Whether it has been said that a step wanted too many substeps.
    pub was_capped: bool,
    /// The step under way or last taken. `None` while paused, and for a step of no length.
    pub step: Option<Step>,
    /// The schedule's time at that step.
    pub clock: Duration,
    /// Tells that step from all others, replays included.
    pub serial: u64,
    pub progress: Progress,
    /// Whether edits that have not been taken yet were made during a pause.
    pub was_paused: bool,
    /// Whether change ticks are enough to tell which sleepers have new inputs.
    pub sleepers_are_read: bool,
    /// Those that were given a force in the last step. No tick tells when that stops.
    pub forced_sleepers: Vec<Entity>,
}

impl Simulation {
    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        self.records.iter().map(|(entity, _)| entity)
    }

    pub fn knows(&self, entity: Entity) -> bool {
        self.records.contains(entity) || self.ties.knows(entity)
    }

    pub fn body_of(&self, entity: Entity) -> Option<BodyId> {
        self.records.get(entity)?.body
    }

    /// The bodies that are awake, have just fallen asleep or are nested, unless they are too many to
    /// look up one by one.
    pub fn few_stirring(&self) -> Option<Vec<Entity>> {
        let stirring = self.engine.body_count() - self.engine.sleeping_count() + self.nested.len();
        (stirring * LOOKUP_COST < self.engine.body_count()).then(|| {
            let unnested = self.engine.stirring().filter(|id| !self.nested.contains(id));
            let rigs = unnested.chain(self.nested.iter().copied()).flat_map(|id| &self.rigs[id.0 as usize]);
            rigs.map(|rig| rig.entity).collect()
        })
    }

    /// The colliders on `entity`'s body or, if it has none, its own. A static tile map has none.
    pub fn colliders_of(&self, entity: Entity) -> impl Iterator<Item = ColliderId> {
        let rig = self.body_of(entity).and_then(|id| self.rig(id));
        let holders =
            rig.into_iter().flat_map(|rig| &rig.parts).map(|part| part.entity).chain(rig.is_none().then_some(entity));
        holders.filter_map(|holder| self.records.get(holder)).flat_map(|record| &record.colliders).map(|&(_, id)| id)
    }

    /// Lets `work` change the bodies of a query, with helpers if it is `shared`.
    pub fn lend_bodies<R>(&mut self, shared: bool, work: impl FnOnce(&Lender, &Team) -> R) -> R {
        let threads = self.step.filter(|_| shared).map_or(1, |step| self.engine.threads(&step));
        let (bodies, slumber) = self.engine.bodies_mut();
        let lender = Lender {
            slots: SharedSlots::new((bodies, &mut self.bindings, self.rigs.edit_unnoticed()), &self.owners),
            slumber,
        };
        self.crew.assemble(threads, |team| work(&lender, team))
    }

    #[inline]
    pub fn bound_body(&mut self, id: BodyId) -> (&mut Binding, &mut Body) {
        (&mut self.bindings[id.0 as usize], self.engine.body_mut(id))
    }

    /// `None` for the static world.
    pub fn rig(&self, id: BodyId) -> Option<&Rig> {
        self.rigs.get(id.0 as usize)?.as_ref()
    }

    pub fn rig_mut(&mut self, id: BodyId) -> Option<&mut Rig> {
        self.rig(id)?;
        self.rigs.edit(id.0 as usize).as_mut()
    }

    pub fn scale_of(&self, id: BodyId) -> Vec2 {
        self.rig(id).map_or(Vec2::ONE, |rig| rig.build.scale)
    }

    pub fn frame_of(&self, id: BodyId) -> Frame {
        let body = self.engine.body(id);
        Frame { position: body.position, rotor: body.rotor, scale: self.scale_of(id) }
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
        for part in self.rigs.edit(id.0 as usize).take().into_iter().flat_map(|rig| rig.parts) {
            self.release_colliders(part.entity);
        }
        self.release_links(entity);
        self.nested.remove(&id);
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
        if let Some(copy) = record.map.take() {
            self.engine.remove_map(copy.id);
        }
        let owner = core::mem::take(&mut record.owner);
        if let Some(rig) = self.rig_mut(owner) {
            rig.parts.retain(|part| part.entity != entity);
            self.unweighed.push(owner);
        }
    }
}

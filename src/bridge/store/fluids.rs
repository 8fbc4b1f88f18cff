//! Which entity is which fluid.

use bevy::prelude::*;
use macro_rules_attribute::macro_rules_derive;

use super::Store;
use crate::{
    components::{DeathFlag, ParticleList, Tracked},
    engine::{FieldKind, FluidId, MAX_PARTICLES, Region, TooMany},
    geometry::Aabb,
    hierarchy::is_disabled,
    state::{Value, impl_plain_value, impl_value},
    validation::{Fault, describe},
};

#[derive(Clone)]
#[macro_rules_derive(impl_value!)]
pub(crate) struct FluidRecord {
    pub entity: Entity,
    /// What its `FluidParticles` was last given. Any other list there is an edit.
    pub published: ParticleList,
    /// Whether any particle of that which sleeps has a lifetime.
    pub has_mortal_sleepers: bool,
    /// As in `Fluids::emit`.
    pub rows: f32,
}

/// The component has the same lists, and counts them.
impl Value for ParticleList {}

/// A field as it last acted on the fluids.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct SeenField {
    pub kind: FieldKind,
    pub values: [f32; 6],
    pub bounds: Aabb,
}

#[derive(Resource, Clone, Default)]
#[macro_rules_derive(impl_value!)]
pub(crate) struct FluidRecords {
    /// By id.
    pub slots: Vec<Option<FluidRecord>>,
    pub faults: Vec<(Entity, Fault)>,
    pub fields: Vec<SeenField>,
    /// The engine's, when the sleeping particles were last published.
    pub sleep_epoch: Option<u64>,
    pub sleep_clock: f64,
    /// Whether it has been said that the emitters are held up.
    pub is_full: bool,
}

impl FluidRecords {
    pub fn id_of(&self, entity: Entity) -> Option<FluidId> {
        let slot: usize = self.slots.iter().position(|slot| slot.as_ref().is_some_and(|it| it.entity == entity))?;
        Some(FluidId(slot as u16))
    }
}

impl Store {
    /// The shapes of `entity` or, if it has none of its own, of its parts.
    pub fn region_of(&self, entity: Entity) -> Region {
        let Some(record) = self.records.get(entity) else { return Region::default() };
        let of_its_parts = self.colliders_of(entity).take_while(|_| record.colliders.is_empty());
        self.engine
            .region_of(record.colliders.iter().map(|&(_, id)| id).chain(of_its_parts), record.map.map(|it| it.id))
    }
}

/// Those that are alive and enabled, oldest first.
pub(crate) fn entities_with<C: Component>(world: &World) -> Vec<Entity> {
    let archetypes = world.archetypes();
    let holders = world.component_id::<C>().and_then(|id| archetypes.component_index().get(&id));
    let entities = holders.into_iter().flat_map(|it| it.keys()).flat_map(|&id| archetypes[id].entities());
    let keyed = |entity: EntityRef| {
        let is_active: bool = !entity.contains::<DeathFlag>() && !is_disabled(world, entity);
        Some((entity.get::<Tracked>().filter(|_| is_active)?.key, entity.id()))
    };
    let mut keyed: Vec<(u64, Entity)> = entities.filter_map(|it| keyed(world.entity(it.id()))).collect();
    keyed.sort_unstable();
    keyed.into_iter().map(|(_, entity)| entity).collect()
}

/// `outcome` is a sentence.
pub(crate) fn report_too_many(world: &World, entity: Entity, TooMany(count): TooMany, outcome: &str) {
    warn!(
        "{}: {count:.0} more particles of fluid would make over {MAX_PARTICLES} in all. {outcome} Use less fluid, or a larger \
         particle_size in VerletSettings.",
        describe(world, entity)
    );
}

impl_plain_value!(SeenField);

//! The kinds of component and resource that snapshots have.

use core::any::Any;

use bevy::{
    ecs::{
        component::{ComponentId, ComponentMutability, StorageType},
        entity::{EntityHashMap, EntityMapper},
        entity_disabling::Disabled,
    },
    prelude::*,
};

use super::{
    dense::Dense,
    dependencies::SnapshotDependency,
    entities::{Capture, Differences},
    sparse::Sparse,
};
use crate::{bridge::store::insert, components::*};

/// Adds `add_to_snapshots` and `add_resource_to_snapshots` to `App`.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// #[derive(Component, Clone)]
/// struct Homing(#[entities] Entity);
///
/// #[derive(Resource, Clone)]
/// struct Score(u32);
///
/// App::new().add_to_snapshots::<Homing>().add_resource_to_snapshots::<Score>();
/// ```
pub trait AddToSnapshots: Sealed {
    /// Has each later [`VerletSnapshot`](crate::VerletSnapshot) keep `C` on its members, mutable or not.
    /// A change counts only if Bevy's change detection sees it.
    fn add_to_snapshots<C: Component + Clone>(&mut self) -> &mut Self;

    /// Has each later snapshot keep a clone of `R`, or the lack of one.
    fn add_resource_to_snapshots<R: Resource + Clone>(&mut self) -> &mut Self;
}

impl AddToSnapshots for App {
    fn add_to_snapshots<C: Component + Clone>(&mut self) -> &mut Self {
        self.world_mut().get_resource_or_init::<Requests>().components.push(SavedComponent::of::<C>);
        self
    }

    fn add_resource_to_snapshots<R: Resource + Clone>(&mut self) -> &mut Self {
        let kind = SavedResourceFns {
            save: |world| Some(Box::new(world.get_resource::<R>()?.clone())),
            load: |world, saved, reborn| match saved.and_then(|saved| saved.downcast_ref::<R>()) {
                Some(saved) => world.insert_resource(mapped(saved, reborn)),
                None => drop(world.remove_resource::<R>()),
            },
        };
        self.world_mut().get_resource_or_init::<Requests>().resources.push(kind);
        self
    }
}

/// Kinds are set up by the next capture, so that an app with no snapshots pays nothing.
#[derive(Resource, Default)]
pub(super) struct Requests {
    pub components: Vec<fn(&mut World) -> SavedComponent>,
    pub resources: Vec<SavedResourceFns>,
}

pub(super) type SavedColumn = Box<dyn Any + Send + Sync>;

/// Gives a saved column's bytes, less those that it shares with another of its kind.
pub(super) type SizeFn = fn(&SavedColumn, Option<&SavedColumn>) -> usize;

/// Of this crate's components that can have a large one.
pub(super) fn heap_of(component: &dyn Any) -> usize {
    #[cfg(feature = "fluids")]
    if let Some(particles) = component.downcast_ref::<FluidParticles>() {
        return (particles.len() - particles.sleeping()) * size_of::<FluidParticle>();
    }
    let line = component.downcast_ref().map(PolylineCollider::points);
    let polygon = component.downcast_ref().map(|it: &PolygonCollider| it.point_count() * size_of::<Vec2>());
    let points = line.map(size_of_val).or(polygon);
    let cells = component.downcast_ref::<TileCollider>().map(|map| map.size().as_u64vec2().element_product() as usize);
    let records = component.downcast_ref::<ForceHistory>().map(|it| it.iter().len() * size_of::<ForceRecord>());
    points.or(cells).or(records).or(component.downcast_ref::<Name>().map(|name| name.len())).unwrap_or(0)
}

pub(super) struct SavedResourceFns {
    pub save: fn(&World) -> Option<SavedColumn>,
    pub load: fn(&mut World, Option<&SavedColumn>, &EntityHashMap<Entity>),
}

/// Saves and restores one type of component. `saved` is `None` if no member had it.
pub(super) trait Column: Send + Sync {
    fn scale(&self) -> SizeFn;

    fn save(&mut self, world: &World, capture: &Capture, last: Option<&SavedColumn>) -> Option<SavedColumn>;

    /// Adds it and removes it. Returns whether it did.
    fn reshape(&mut self, world: &mut World, differences: &Differences, saved: Option<&SavedColumn>) -> bool;

    /// Gives it its old values. Returns whether it inserted any.
    fn rewrite(&mut self, world: &mut World, differences: &Differences, saved: &SavedColumn) -> bool;
}

pub(super) struct SavedComponent {
    pub id: ComponentId,
    /// Whether it is this crate's.
    pub is_physics: bool,
    /// Whether rewriting it runs no hooks or observers.
    pub is_quiet: bool,
    pub column: Box<dyn Column>,
}

impl SavedComponent {
    fn of<C: Component + Clone>(world: &mut World) -> Self {
        // As a constant, this keeps the other branch from being compiled.
        let column: Box<dyn Column> = if const { matches!(C::STORAGE_TYPE, StorageType::Table) } {
            Box::new(Dense::new::<C>(world, None))
        } else {
            Box::new(Sparse::<C>::new(world))
        };
        let is_quiet = C::Mutability::MUTABLE && C::STORAGE_TYPE == StorageType::Table;
        Self { id: world.register_component::<C>(), is_physics: false, is_quiet, column }
    }

    fn of_physics<C: Component + Clone>(world: &mut World) -> Self {
        Self { is_physics: true, ..Self::of::<C>(world) }
    }

    /// For one that the physics takes in with no change to Bevy's ticks.
    fn compared<C: Component + Clone + PartialEq>(world: &mut World) -> Self {
        Self { column: Box::new(Dense::new::<C>(world, Some(<[C]>::eq))), ..Self::of_physics::<C>(world) }
    }

    /// Of two for one type, the first counts.
    pub fn built_in(world: &mut World) -> Vec<Self> {
        let tile_maps: Dense = Dense::new::<TileCollider>(world, None).one_to_a_page();
        let mut kinds: Vec<Self> = vec![
            Self::of_physics::<Arrival>(world),
            Self::of_physics::<Tracked>(world),
            Self::of_physics::<AwaitsShape>(world),
            Self::of_physics::<SnapshotDependency>(world),
            Self::of::<Transform>(world),
            Self::of::<ChildOf>(world),
            Self::of::<Disabled>(world),
            Self::of::<Name>(world),
            Self::compared::<PriorPosition>(world),
            Self::compared::<PriorRotation>(world),
            Self::compared::<Forces>(world),
            Self { column: Box::new(tile_maps), ..Self::of_physics::<TileCollider>(world) },
        ];
        for_each_component!(physics, C => kinds.push(Self::of_physics::<C>(world)));
        for_each_component!(lifecycle, C => kinds.push(Self::of_physics::<C>(world)));
        kinds
    }
}

/// Returns whether `component` named any of the `reborn`.
pub(super) fn map_entities<C: Component>(component: &mut C, reborn: &EntityHashMap<Entity>) -> bool {
    struct Mapper<'a>(&'a EntityHashMap<Entity>, bool);

    impl EntityMapper for Mapper<'_> {
        fn get_mapped(&mut self, old: Entity) -> Entity {
            self.0.get(&old).inspect(|_| self.1 = true).copied().unwrap_or(old)
        }

        fn set_mapped(&mut self, _: Entity, _: Entity) {}
    }

    let mut mapper = Mapper(reborn, false);
    C::map_entities(component, &mut mapper);
    mapper.1
}

pub(super) fn mapped<C: Component + Clone>(component: &C, reborn: &EntityHashMap<Entity>) -> C {
    let mut copy = component.clone();
    map_entities(&mut copy, reborn);
    copy
}

/// Inserts each, and returns whether there were any.
pub(super) fn insert_all<C: Component>(world: &mut World, components: Vec<(Entity, C)>) -> bool {
    let any = !components.is_empty();
    for (entity, component) in components {
        // An observer of an earlier one may have despawned it.
        insert(world, entity, component);
    }
    any
}

/// Removes it from each, and returns whether there were any.
pub(super) fn remove_all(world: &mut World, id: ComponentId, entities: Vec<Entity>) -> bool {
    for &entity in &entities {
        _ = world.get_entity_mut(entity).map(|mut entity| _ = entity.remove_by_id(id));
    }
    !entities.is_empty()
}

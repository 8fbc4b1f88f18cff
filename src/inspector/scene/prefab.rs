//! Entities as plain values, for the clipboard and for files.

use bevy::{
    ecs::{
        archetype::ArchetypeId,
        component::ComponentId,
        entity::{EntityCloner, EntityHashMap, EntityHashSet},
    },
    platform::collections::HashMap,
    prelude::*,
    reflect::TypeRegistry,
};

use crate::{
    bridge::{frame_of, parent_frame},
    components::{Arrival, JointComponent, for_each_component},
    gameplay::SkinOf,
    geometry::{Frame, frame::with_rotor},
    hierarchy::{MAX_DEPTH, ancestors},
    inspector::{extent, presence::is_a_viewer},
    overlays::figure::LinkFigure,
    prelude::*,
    tuning::{TunableType, copy_of, is_portable, settings_of},
};

#[derive(Default)]
pub(in crate::inspector) struct Prefab {
    /// In the order in which the physics takes them.
    pub(super) parts: Vec<Part>,
    /// A whole scene has them.
    pub(super) settings: Option<VerletSettings>,
}

pub(super) struct Part {
    pub id: Entity,
    /// It is one of the parts.
    pub parent: Option<Entity>,
    pub components: Vec<(TunableType, Box<dyn Reflect>)>,
}

struct Mapper<F>(F);

impl<F: FnMut(Entity) -> Entity> EntityMapper for Mapper<F> {
    fn get_mapped(&mut self, entity: Entity) -> Entity {
        self.0(entity)
    }

    fn set_mapped(&mut self, _: Entity, _: Entity) {}
}

impl Part {
    pub fn get<T: Reflect>(&self) -> Option<&T> {
        self.components.iter().find_map(|(_, value)| value.downcast_ref())
    }

    /// Copies of its components, with the entities in them mapped.
    pub fn mapped(&self, map: impl FnMut(Entity) -> Entity) -> Vec<(TunableType, Box<dyn Reflect>)> {
        let mut mapper = Mapper(map);
        let copy = |(kind, value): &(TunableType, Box<dyn Reflect>)| {
            let mut value: Box<dyn Reflect> = copy_of(value.as_partial_reflect())?;
            kind.reflect.map_entities(&mut *value, &mut mapper);
            Some((kind.clone(), value))
        };
        self.components.iter().filter_map(copy).collect()
    }

    /// What its link or joint holds, in order.
    pub fn ends(&self) -> Vec<Entity> {
        for_each_component!(joints, J => if let Some(joint) = self.get::<J>() {
            return joint.ends().to_vec();
        });
        let of_a_link = self.get::<Link>().map(|link| vec![link.first, link.second]);
        of_a_link.or_else(|| self.get::<Pressure>().map(|it| it.points.clone())).unwrap_or_default()
    }
}

impl Prefab {
    /// One whose parent is not among them is kept as it lies in the world.
    pub fn capture(world: &World, entities: &[Entity]) -> Self {
        let registry = world.resource::<AppTypeRegistry>().read();
        let among: EntityHashSet = entities.iter().copied().collect();
        let mut kinds: HashMap<ArchetypeId, Vec<TunableType>> = HashMap::new();
        let part = |entity: EntityRef| {
            let kinds = kinds.entry(entity.archetype().id()).or_insert_with(|| kinds_to_keep(world, entity, &registry));
            let parent: Option<Entity> = entity.get().map(ChildOf::parent).filter(|it| among.contains(it));
            let copy = |kind: &TunableType| {
                let mut value: Box<dyn Reflect> = copy_of(kind.read(world, entity.id())?.as_partial_reflect())?;
                if let Some(transform) = value.downcast_mut::<Transform>().filter(|_| parent.is_none()) {
                    *transform = in_the_world(world, entity, *transform);
                }
                settle(world, &mut *value);
                // A piece of a skin must not burst the body that it was copied from.
                let is_idle: bool = value.downcast_ref::<SkinOf>().is_some_and(|it| !among.contains(&it.0))
                    || value.downcast_ref() == Some(&Forces::default());
                (!is_idle).then(|| (kind.clone(), value))
            };
            Part { id: entity.id(), parent, components: kinds.iter().filter_map(copy).collect() }
        };
        Self::of_parts(entities.iter().filter_map(|&it| world.get_entity(it).ok()).map(part).collect())
    }

    /// With the settings.
    pub(super) fn capture_scene(world: &World, entities: &[Entity]) -> Self {
        Self { settings: Some(settings_of(world)), ..Self::capture(world, entities) }
    }

    pub(super) fn of_parts(mut parts: Vec<Part>) -> Self {
        parts.sort_by_key(|part| part.get::<Arrival>().map(|arrival| arrival.0));
        for part in &mut parts {
            // The hooks of other components read it.
            part.components.sort_by_key(|(kind, _)| !kind.info.is::<Transform>());
        }
        Self { parts, settings: None }
    }

    /// With ids from 2 up. An entity that is no part of it becomes `Entity::PLACEHOLDER`, which a file has as 1.
    pub(super) fn renumbered(&self) -> Self {
        let ids: EntityHashMap<Entity> =
            self.parts.iter().map(|part| part.id).zip((2..).map(Entity::from_bits)).collect();
        let map = |entity: Entity| ids.get(&entity).copied().unwrap_or(Entity::PLACEHOLDER);
        let part = |part: &Part| Part { id: map(part.id), parent: part.parent.map(map), components: part.mapped(map) };
        Self { parts: self.parts.iter().map(part).collect(), settings: self.settings.clone() }
    }

    pub(super) fn has_bodies(&self) -> bool {
        self.parts.iter().any(|part| part.get::<PriorPosition>().is_some() || part.get::<RigidBody>().is_some())
    }

    /// Of its colliders and its points.
    pub fn bounds(&self) -> Rect {
        let by_id: EntityHashMap<&Part> = self.parts.iter().map(|part| (part.id, part)).collect();
        let parents: EntityHashSet = self.parts.iter().filter_map(|part| part.parent).collect();
        let of_part = |part: &Part| {
            let colliders = part.components.iter().filter_map(|(_, value)| extent::of_collider(value.as_any()));
            let is_a_point: bool = part.get::<Transform>().is_some() && !parents.contains(&part.id);
            let own: Rect = colliders.reduce(|a, b| a.union(b)).or(is_a_point.then(Rect::default))?;
            let lineage = core::iter::successors(Some(part), |it| by_id.get(&it.parent?).copied()).take(MAX_DEPTH);
            Some(lineage.filter_map(Part::get).fold(own, |area, transform| extent::placed(area, Frame::of(transform))))
        };
        self.parts.iter().filter_map(of_part).reduce(|a, b| a.union(b)).unwrap_or_default()
    }

    pub fn shift(&mut self, offset: Vec2) {
        for part in &mut self.parts {
            for (_, value) in &mut part.components {
                if let Some(transform) = value.downcast_mut::<Transform>().filter(|_| part.parent.is_none()) {
                    transform.translation += offset.extend(0.0);
                } else if let Some(prior) = value.downcast_mut::<PriorPosition>() {
                    *prior = PriorPosition::moving(prior.velocity());
                }
                for_each_component!(joints, J => if let Some(joint) = value.downcast_mut::<J>() {
                    joint.carry(Frame { position: offset, ..Frame::IDENTITY });
                });
            }
        }
    }

    /// Spawns the parts that `is_wanted` and that `ids` lacks, and adds them to it. Returns the new entities.
    pub(super) fn spawn(
        &self,
        world: &mut World,
        ids: &mut EntityHashMap<Entity>,
        is_wanted: impl Fn(&Part) -> bool,
    ) -> Vec<Entity> {
        let registry: AppTypeRegistry = world.resource::<AppTypeRegistry>().clone();
        let parts: Vec<&Part> =
            self.parts.iter().filter(|part| !ids.contains_key(&part.id) && is_wanted(part)).collect();
        for part in &parts {
            ids.insert(part.id, world.spawn_empty().id());
        }
        for part in &parts {
            // They arrive now, and in this order.
            let components = part.mapped(|it| ids.get(&it).copied().unwrap_or(it));
            for (kind, value) in components.iter().filter(|(kind, _)| !kind.info.is::<Arrival>()) {
                let Ok(mut entity) = world.get_entity_mut(ids[&part.id]) else { break };
                kind.reflect.insert(&mut entity, value.as_partial_reflect(), &registry.read());
            }
        }
        for part in &parts {
            let parent: Option<Entity> = part.parent.and_then(|it| ids.get(&it).copied());
            if let (Some(parent), Ok(mut child)) = (parent, world.get_entity_mut(ids[&part.id])) {
                child.insert(ChildOf(parent));
            }
        }
        world.flush();
        parts.iter().map(|part| ids[&part.id]).collect()
    }
}

/// Gives each copy the components of its original that have `Clone` but no reflection. `ids` goes from the one to the other.
pub(super) fn clone_the_unreflected(world: &mut World, ids: &EntityHashMap<Entity>) {
    let registry: AppTypeRegistry = world.resource::<AppTypeRegistry>().clone();
    let mut mapper: EntityHashMap<Entity> = ids.clone();
    for (&original, &copy) in ids {
        let is_plain = |entity: Entity| world.get_entity(entity).is_ok_and(|it| !is_a_viewer(it));
        let Some(components) = world.inspect_entity(original).ok().filter(|_| is_plain(original) && is_plain(copy))
        else {
            continue;
        };
        let unreflected =
            components.filter(|it| is_portable(it) && it.type_id().is_some_and(|id| !registry.read().contains(id)));
        let unreflected: Vec<ComponentId> =
            unreflected.map(|it| it.id()).filter(|&id| !world.entity(copy).contains_id(id)).collect();
        if !unreflected.is_empty() {
            let mut cloner = EntityCloner::build_opt_in(world);
            cloner.without_required_components(|cloner| _ = cloner.allow_by_ids(unreflected));
            mapper.insert(original, copy);
            cloner.finish().clone_entity_mapped(world, original, &mut mapper);
        }
    }
}

/// Has a joint hold its ends as they lie now, wherever they are taken later.
pub(in crate::inspector) fn settle(world: &World, component: &mut dyn Reflect) {
    for_each_component!(joints, J => if let Some(joint) = component.downcast_mut::<J>() {
        LinkFigure::of_joint(world, joint, frame_of);
    });
}

/// Bevy's product of two `Transform`s turns the wrong way under a mirror.
fn in_the_world(world: &World, entity: EntityRef, own: Transform) -> Transform {
    let depth: f32 = ancestors(world, entity).filter_map(|it| it.get::<Transform>()).map(|it| it.translation.z).sum();
    let Some(parent) = parent_frame(world, entity.id()).filter(|&it| it != Frame::IDENTITY) else {
        return own.with_translation(own.translation + Vec3::Z * depth);
    };
    let Frame { position, rotor, scale } = parent.then(Frame::of(&own));
    Transform {
        translation: position.extend(own.translation.z + depth),
        rotation: with_rotor(Quat::IDENTITY, rotor),
        scale: scale.extend(own.scale.z),
    }
}

fn kinds_to_keep(world: &World, entity: EntityRef, registry: &TypeRegistry) -> Vec<TunableType> {
    let is_kept = |kind: &TunableType| {
        let is_derived: bool =
            kind.info.is::<GlobalTransform>() || kind.info.is::<ComputedMass>() || kind.info.is::<Sleeping>();
        !is_derived
            && (!is_a_viewer(entity) || kind.is_built_in() || kind.info.is::<Transform>() || kind.info.is::<Name>())
    };
    TunableType::portable_on(world, entity.id(), registry).into_iter().flatten().filter(is_kept).collect()
}

//! `teleport`, `shift`, `drop_through`, `kill` and `remove_physics`.

use bevy::{ecs::component::ComponentId, prelude::*};

use super::{
    events::note_kill,
    read::{compose, inputs::spreading, invertible, own_frame},
    schedule::{Progress, progress_in},
    store::Store,
    write::smoothing,
};
use crate::{
    components::{Arrival, DeathFlag, InSnapshots, Lifetime, PriorPosition, Tracked, physics_component_ids},
    geometry::Frame,
    hierarchy::{ancestors, with_descendants},
    validation::{Fault, describe, finite_vector},
};

/// Physics commands, on `EntityCommands` and `EntityWorldMut`. On an entity that is gone by the
/// time they run, they do nothing.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// fn wrap_around(mut commands: Commands, bodies: Query<(Entity, &Transform), With<PriorPosition>>) {
///     for (entity, transform) in &bodies {
///         if transform.translation.y < -400.0 {
///             commands.entity(entity).teleport(Vec2::new(transform.translation.x, 400.0));
///         }
///     }
/// }
/// # bevy::ecs::system::assert_is_system(wrap_around);
/// ```
pub trait VerletCommands: crate::components::Sealed {
    /// Puts the entity at `position` in the world. It keeps its velocity, and is not drawn sliding
    /// there. If it lands in something, the two part gently.
    fn teleport(&mut self, position: Vec2) -> &mut Self;

    /// Moves a body by `offset` in the world. Like a teleport it adds no velocity, but within a step or just after one
    /// it is drawn as a part of that step's move. It does nothing to an entity that no step has taken in as a body.
    fn shift(&mut self, offset: Vec2) -> &mut Self;

    /// Lets a body fall through the [`OneWay`](crate::OneWay) colliders and cells that it stands on.
    /// Those further down still catch it.
    fn drop_through(&mut self) -> &mut Self;

    /// Sets the entity's [`DeathFlag`]. A second call does nothing.
    fn kill(&mut self) -> &mut Self;

    /// Removes all of this crate's components but [`DeathFlag`], [`Lifetime`], [`InSnapshots`],
    /// [`SpawnOrder`](crate::SpawnOrder), [`Assembly`](crate::Assembly) and [`Skin`](crate::Skin).
    fn remove_physics(&mut self) -> &mut Self;
}

/// [`remove_physics`](VerletCommands::remove_physics) is about to strip an entity. Observe it to remove components
/// of your own too.
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PhysicsRemoved {
    /// The one that is stripped.
    pub entity: Entity,
}

impl VerletCommands for EntityWorldMut<'_> {
    fn shift(&mut self, offset: Vec2) -> &mut Self {
        relocate(self, "shifted", |world, entity| shift(world, entity, offset))
    }

    fn teleport(&mut self, position: Vec2) -> &mut Self {
        relocate(self, "teleported", |world, entity| teleport(world, entity, position))
    }

    fn drop_through(&mut self) -> &mut Self {
        let entity = self.id();
        if !self.is_despawned()
            && let Some(mut store) = self.get_resource_mut::<Store>()
            && let Some(id) = store.body_of(entity)
        {
            store.engine.body_mut(id).drop_through();
            store.engine.wake(id);
        }
        self
    }

    fn kill(&mut self) -> &mut Self {
        if self.is_despawned() { self } else { self.insert_if_new(DeathFlag) }
    }

    fn remove_physics(&mut self) -> &mut Self {
        if !self.is_despawned() {
            let entity = self.id();
            self.world_scope(|world| {
                world.trigger(PhysicsRemoved { entity });
                world.flush();
            });
        }
        if self.is_despawned() {
            return self;
        }
        let is_still_tracked: bool =
            self.contains::<DeathFlag>() || self.contains::<Lifetime>() || self.contains::<InSnapshots>();
        let ids: Vec<ComponentId> = self.world_scope(|world| {
            let mut ids: Vec<ComponentId> = physics_component_ids(world);
            if !is_still_tracked {
                ids.extend([world.register_component::<Tracked>(), world.register_component::<Arrival>()]);
            }
            ids
        });
        self.remove_by_ids(&ids)
    }
}

impl VerletCommands for EntityCommands<'_> {
    fn shift(&mut self, offset: Vec2) -> &mut Self {
        self.queue_silenced(move |mut entity: EntityWorldMut| {
            entity.shift(offset);
        })
    }

    fn teleport(&mut self, position: Vec2) -> &mut Self {
        self.queue_silenced(move |mut entity: EntityWorldMut| {
            entity.teleport(position);
        })
    }

    fn drop_through(&mut self) -> &mut Self {
        self.queue_silenced(|mut entity: EntityWorldMut| {
            entity.drop_through();
        })
    }

    fn kill(&mut self) -> &mut Self {
        note_kill(self.id());
        self.try_insert_if_new(DeathFlag)
    }

    fn remove_physics(&mut self) -> &mut Self {
        self.queue_silenced(|mut entity: EntityWorldMut| {
            entity.remove_physics();
        })
    }
}

fn relocate<'a, 'w>(
    holder: &'a mut EntityWorldMut<'w>,
    verb: &str,
    work: impl FnOnce(&mut World, Entity) -> Result<(), Fault>,
) -> &'a mut EntityWorldMut<'w> {
    if !holder.is_despawned() {
        let entity = holder.id();
        holder.world_scope(|world| {
            if let Err(fault) = work(world, entity) {
                warn!("{}: {fault}. It was not {verb}.", describe(world, entity));
            }
        });
    }
    holder
}

fn shift(world: &mut World, entity: Entity, offset: Vec2) -> Result<(), Fault> {
    finite_vector("the shift", offset)?;
    smoothing::restore_now(world, entity);
    let id = world.get_resource::<Store>().and_then(|store| store.body_of(entity));
    let (Some(id), Some(&(mut transform))) = (id, world.get::<Transform>(entity)) else { return Ok(()) };
    let is_mid_step: bool = progress_in(world) == Ok(Progress::Moving);
    let store = world.resource_mut::<Store>().into_inner();
    let (pose, body) = store.pose_and_body(id);
    let from = pose.translation;
    body.place(body.position + offset);
    pose.write(body, false, &mut transform);
    // Otherwise the step's own writing measures the lag, shift and all.
    if !is_mid_step {
        pose.lag -= pose.translation - from;
        pose.seen += pose.translation - from;
    }
    store.engine.index_body(id);
    store.engine.refresh_index();
    if let Some(mut old) = world.get_mut::<Transform>(entity) {
        *old = transform;
    }
    if let Some(mut prior) = world.get_mut::<PriorPosition>(entity) {
        prior.point += offset;
    }
    Ok(())
}

fn teleport(world: &mut World, entity: Entity, position: Vec2) -> Result<(), Fault> {
    finite_vector("the teleport's position", position)?;
    let parent = invertible(compose(Frame::IDENTITY, ancestors(world, world.entity(entity)))?)?;
    smoothing::restore_now(world, entity);
    spreading::forget(world, entity);
    let Some(mut transform) = world.get_mut::<Transform>(entity) else {
        world.entity_mut(entity).insert(Transform::from_translation(parent.local_point(position).extend(0.0)));
        return Ok(());
    };
    let mut from = parent.point(transform.translation.xy());
    (transform.translation.x, transform.translation.y) = parent.local_point(position).into();
    let transform = *transform;

    if let Some(store) = world.get_resource_mut::<Store>().map(Mut::into_inner)
        && let Some(id) = store.body_of(entity)
        && own_frame(&transform).is_ok()
    {
        let (pose, body) = store.pose_and_body(id);
        from = body.position;
        pose.take_edit(&transform, body);
        pose.forget_lag();
        body.place(position);
        store.engine.index_body(id);
        store.engine.refresh_index();
    }
    if let Some(mut prior) = world.get_mut::<PriorPosition>(entity).filter(|_| from.is_finite()) {
        prior.point += position - from;
    }
    if world.get::<PriorPosition>(entity).is_none() {
        teleport_anchors(world, entity);
    }
    Ok(())
}

/// A fixed end of a link that is merely moved takes the link's bodies along at its speed.
fn teleport_anchors(world: &mut World, root: Entity) {
    let ends: Vec<Entity> = with_descendants(world, vec![root]);
    let Some(Store { engine, links, .. }) = world.get_resource_mut::<Store>().map(Mut::into_inner) else { return };
    for &link in ends.into_iter().filter_map(|end| links.by_owner.get(end)).flatten() {
        if let Some(id) = links.by_link.get(link).and_then(|record| record.id) {
            engine.teleport_anchors(id);
        }
    }
}

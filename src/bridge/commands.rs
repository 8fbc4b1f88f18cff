//! `teleport`, `drop_through`, `kill` and `remove_physics`.

use bevy::prelude::*;

use super::{
    fault::{Fault, describe, finite_vector},
    frame::Frame,
    pairs::note_kill,
    reading::{ancestors, compose, invertible, own_frame},
    simulation::Simulation,
    smoothing,
};
use crate::components::{Arrival, DeathFlag, InSnapshots, Lifetime, PhysicsComponents, PriorPosition, Tracked};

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
pub trait VerletCommands {
    /// Puts the entity at `position` in the world. It keeps its velocity, and is not drawn sliding
    /// there. If it lands in something, the two part gently.
    fn teleport(&mut self, position: Vec2) -> &mut Self;

    /// Lets a body fall through the [`OneWay`](crate::OneWay) colliders and cells that it stands on.
    /// Those further down still catch it.
    fn drop_through(&mut self) -> &mut Self;

    /// Sets the entity's [`DeathFlag`]. A second call does nothing.
    fn kill(&mut self) -> &mut Self;

    /// Removes all of this crate's components but [`DeathFlag`], [`Lifetime`], [`InSnapshots`] and
    /// [`SpawnOrder`](crate::SpawnOrder).
    fn remove_physics(&mut self) -> &mut Self;
}

impl VerletCommands for EntityWorldMut<'_> {
    fn teleport(&mut self, position: Vec2) -> &mut Self {
        if !self.is_despawned() {
            let entity = self.id();
            self.world_scope(|world| {
                if let Err(fault) = teleport(world, entity, position) {
                    warn!("{}: {fault}. It was not teleported.", describe(world, entity));
                }
            });
        }
        self
    }

    fn drop_through(&mut self) -> &mut Self {
        let entity = self.id();
        if !self.is_despawned()
            && let Some(mut simulation) = self.get_resource_mut::<Simulation>()
            && let Some(id) = simulation.body_of(entity)
        {
            simulation.engine.body_mut(id).drop_through();
            simulation.engine.rouse(id);
        }
        self
    }

    fn kill(&mut self) -> &mut Self {
        if self.is_despawned() { self } else { self.insert_if_new(DeathFlag) }
    }

    fn remove_physics(&mut self) -> &mut Self {
        if self.is_despawned() {
            self
        } else if self.contains::<DeathFlag>() || self.contains::<Lifetime>() || self.contains::<InSnapshots>() {
            self.remove::<PhysicsComponents>()
        } else {
            self.remove::<(PhysicsComponents, Tracked, Arrival)>()
        }
    }
}

impl VerletCommands for EntityCommands<'_> {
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

fn teleport(world: &mut World, entity: Entity, position: Vec2) -> Result<(), Fault> {
    finite_vector("the teleport's position", position)?;
    let parent = invertible(compose(Frame::IDENTITY, ancestors(world, world.entity(entity)))?)?;
    smoothing::restore_now(world, entity);
    let Some(mut transform) = world.get_mut::<Transform>(entity) else {
        world.entity_mut(entity).insert(Transform::from_translation(parent.local_point(position).extend(0.0)));
        return Ok(());
    };
    let mut from = parent.point(transform.translation.xy());
    (transform.translation.x, transform.translation.y) = parent.local_point(position).into();
    let transform = *transform;

    if let Some(simulation) = world.get_resource_mut::<Simulation>().map(Mut::into_inner)
        && let Some(id) = simulation.body_of(entity)
        && own_frame(&transform).is_ok()
    {
        let (binding, body) = simulation.bound_body(id);
        from = body.position;
        binding.take_edit(&transform, body);
        binding.forget_lag();
        body.place(position);
        simulation.engine.index_body(id);
        simulation.engine.refresh_index();
    }
    if let Some(mut prior) = world.get_mut::<PriorPosition>(entity).filter(|_| from.is_finite()) {
        prior.point += position - from;
    }
    Ok(())
}

//! The bridge's own resources that outlast a step.

use core::any::Any;

use bevy::{ecs::component::Mutable, prelude::*};

use crate::{
    bridge::store::Store,
    state::{EntityMap, Saved, State},
};

struct ResourceFns {
    save: fn(&mut World) -> Box<dyn SavedResource>,
    #[cfg(feature = "ggrs")]
    reset: fn(&mut World),
}

#[derive(Resource, Default)]
struct Registered(Vec<ResourceFns>);

/// Adds the resource, and has every snapshot keep it.
pub(crate) fn init_saved<R: Resource<Mutability = Mutable> + State<Saved: Send + Sync> + Default>(world: &mut World) {
    world.init_resource::<R>();
    world.get_resource_or_init::<Registered>().0.push(ResourceFns {
        save: |world| Box::new(Kept::<R>(world.resource_mut::<R>().save())),
        #[cfg(feature = "ggrs")]
        reset: |world| *world.resource_mut() = R::default(),
    });
}

#[cfg(feature = "ggrs")]
pub(super) fn reset_saved(world: &mut World) {
    for index in 0..world.resource::<Registered>().0.len() {
        (world.resource::<Registered>().0[index].reset)(world);
    }
}

trait SavedResource: Any + Send + Sync {
    fn restore(&self, world: &mut World, map: &EntityMap);

    fn size(&self, beside: Option<&dyn Any>) -> usize;
}

struct Kept<R: State>(R::Saved);

impl<R: Resource<Mutability = Mutable> + State<Saved: Send + Sync>> SavedResource for Kept<R> {
    fn restore(&self, world: &mut World, map: &EntityMap) {
        let resource: &mut R = world.resource_mut::<R>().into_inner();
        resource.load(&self.0);
        if !map.is_empty() {
            resource.remap(map);
        }
    }

    fn size(&self, beside: Option<&dyn Any>) -> usize {
        size_of::<Self>() + R::saved_size(&self.0, beside.and_then(|it| it.downcast_ref::<Self>()).map(|it| &it.0))
    }
}

pub(super) struct SavedResources {
    store: Kept<Store>,
    others: Vec<Box<dyn SavedResource>>,
}

impl SavedResources {
    pub fn capture(world: &mut World) -> Self {
        let count: usize = world.resource::<Registered>().0.len();
        Self {
            store: Kept(world.resource_mut::<Store>().save()),
            others: (0..count).map(|index| (world.resource::<Registered>().0[index].save)(world)).collect(),
        }
    }

    pub fn restore(&self, world: &mut World, map: &EntityMap) {
        self.store.restore(world, map);
        for other in &self.others {
            other.restore(world, map);
        }
    }

    pub fn store(&self) -> &Saved<Store> {
        &self.store.0
    }

    /// As [`Value::heap_size`](crate::state::Value::heap_size).
    pub fn size(&self, beside: Option<&Self>) -> usize {
        let size_of_other =
            |index: usize| self.others[index].size(beside.and_then(|it| Some(&**it.others.get(index)? as &dyn Any)));
        self.store.size(beside.map(|it| &it.store as &dyn Any))
            + (0..self.others.len()).map(size_of_other).sum::<usize>()
    }
}

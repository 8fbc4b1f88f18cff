//! "This component needs that one", for users' own components.

use core::{
    any::{TypeId, type_name},
    fmt,
    marker::PhantomData,
};

use bevy::{
    ecs::{component::ComponentId, error::ErrorContext, world::DeferredWorld},
    platform::collections::HashSet,
    prelude::*,
};

use crate::hierarchy::unfiltered;

/// What happens while an entity has a component but not one that it needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OnFail {
    /// Nothing: the entity goes without [`Satisfied`], so systems that filter on it pass it by.
    Skip,
    /// As `Skip`, and Bevy's error handler gets an [`UnmetPrecondition`], once for each lapse. It is
    /// checked in [`VerletSystems::Prepare`](crate::VerletSystems::Prepare), so components that
    /// arrive one at a time before a step don't trip it. Bevy's default handler panics.
    Throw,
}

/// Adds `add_precondition` to `App`.
pub trait AddPrecondition: crate::components::Sealed {
    /// Says that `A` needs `B` on the same entity. An entity has [`Satisfied<A>`] for as long as it
    /// has `A` and all that `A` needs.
    ///
    /// ```
    /// # use bevy::prelude::*;
    /// # use bevy_verlet2d::prelude::*;
    /// #[derive(Component)]
    /// struct Thruster;
    /// #[derive(Component)]
    /// struct Fuel;
    ///
    /// let mut app = App::new();
    /// app.add_precondition::<Thruster, Fuel>(OnFail::Skip);
    /// let ship = app.world_mut().spawn(Thruster).id();
    /// assert!(app.world().get::<Satisfied<Thruster>>(ship).is_none());
    /// app.world_mut().entity_mut(ship).insert(Fuel);
    /// assert!(app.world().get::<Satisfied<Thruster>>(ship).is_some());
    /// ```
    fn add_precondition<A: Component, B: Component>(&mut self, on_fail: OnFail) -> &mut Self;
}

/// On an entity while it has `A` and all that [`A` needs](AddPrecondition). Filter queries on it, or
/// observe `On<Add, Satisfied<A>>` and `On<Remove, Satisfied<A>>` to hear it come and go.
///
/// It follows from the other components, so it is neither saved nor cloned with an entity.
#[derive(Component)]
#[component(clone_behavior = Ignore)]
pub struct Satisfied<A: Component>(PhantomData<A>);

impl<A: Component> Clone for Satisfied<A> {
    fn clone(&self) -> Self {
        Self(PhantomData)
    }
}

impl<A: Component> fmt::Debug for Satisfied<A> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "Satisfied<{}>", ShortName::of::<A>())
    }
}

/// The error of [`OnFail::Throw`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UnmetPrecondition {
    /// The entity that lacks something.
    pub entity: Entity,
    /// Its `Name`, if it has one.
    pub name: Option<Name>,
    /// The type of the component that it has.
    pub component: &'static str,
    /// The type of the component that it lacks.
    pub needs: &'static str,
}

impl fmt::Display for UnmetPrecondition {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let entity = self.entity;
        let component = ShortName(self.component);
        let needs = ShortName(self.needs);
        match &self.name {
            Some(name) => write!(formatter, "\"{name}\" ({entity})")?,
            None => write!(formatter, "Entity {entity}")?,
        }
        write!(formatter, ": {component} needs {needs}, which is missing. Add {needs} or remove {component}.")
    }
}

impl core::error::Error for UnmetPrecondition {}

#[derive(Clone, Copy)]
struct PreconditionEntry {
    owner: TypeId,
    component: (ComponentId, &'static str),
    needs: (ComponentId, &'static str),
    on_fail: OnFail,
}

impl PreconditionEntry {
    fn is_broken_by(&self, entity: EntityRef) -> bool {
        entity.contains_id(self.component.0) && !entity.contains_id(self.needs.0)
    }
}

#[derive(Resource, Default)]
struct Preconditions {
    rules: Vec<PreconditionEntry>,
    /// The entities that break a rule that throws, with the rule's index.
    lapses: HashSet<(Entity, usize)>,
    /// The lapses that began since the last check, in order.
    unchecked: Vec<(Entity, usize)>,
}

impl AddPrecondition for App {
    fn add_precondition<A: Component, B: Component>(&mut self, on_fail: OnFail) -> &mut Self {
        let world = self.world_mut();
        let component = (world.register_component::<A>(), type_name::<A>());
        let needs = (world.register_component::<B>(), type_name::<B>());
        let rules = &mut world.get_resource_or_init::<Preconditions>().into_inner().rules;
        match rules.iter_mut().find(|rule| (rule.component, rule.needs) == (component, needs)) {
            Some(rule) => rule.on_fail = on_fail,
            None => {
                rules.push(PreconditionEntry { owner: TypeId::of::<A>(), component, needs, on_fail });
                world.add_observer(review_later::<Add, A, B>);
                world.add_observer(review_later::<Remove, A, B>);
            }
        }
        let holders: Vec<Entity> = unfiltered::<Entity, With<A>>(world).iter(world).collect();
        for entity in holders {
            review::<A>(world, entity);
        }
        self
    }
}

/// A component that is being removed is still there, so the review waits until it has gone.
fn review_later<E: EntityEvent, A: Component, B: Component>(event: On<E, (A, B)>, mut world: DeferredWorld) {
    let entity = event.event_target();
    if world.get::<A>(entity).is_some() {
        world.commands().queue(move |world: &mut World| review::<A>(world, entity));
    }
}

fn review<A: Component>(world: &mut World, entity: Entity) {
    let rules = &world.resource::<Preconditions>().rules;
    let holder = world.get_entity(entity).ok();
    let of_a = rules.iter().enumerate().filter(|(_, rule)| rule.owner == TypeId::of::<A>());
    let verdicts: Vec<(usize, bool)> =
        of_a.map(|(index, rule)| (index, holder.is_some_and(|it| rule.is_broken_by(it)))).collect();
    let satisfied = holder.is_some_and(|it| it.contains::<A>()) && verdicts.iter().all(|&(_, broken)| !broken);

    let preconditions = world.resource_mut::<Preconditions>().into_inner();
    for (index, broken) in verdicts {
        if !broken {
            preconditions.lapses.remove(&(entity, index));
        } else if preconditions.rules[index].on_fail == OnFail::Throw && preconditions.lapses.insert((entity, index)) {
            preconditions.unchecked.push((entity, index));
        }
    }
    match world.get_entity_mut(entity) {
        Ok(mut holder) if satisfied => _ = holder.insert_if_new(Satisfied::<A>(PhantomData)),
        Ok(mut holder) => _ = holder.remove::<Satisfied<A>>(),
        Err(_) => {}
    }
}

/// For each rule that `entity` breaks: the component, what it needs, and the type of that.
#[cfg(feature = "inspector")]
pub(crate) fn unmet_needs(
    world: &World,
    entity: Entity,
) -> Vec<(ShortName<'static>, ShortName<'static>, Option<TypeId>)> {
    let rules = world.get_resource::<Preconditions>().into_iter().flat_map(|it| &it.rules);
    let broken = rules.filter(|rule| world.get_entity(entity).is_ok_and(|it| rule.is_broken_by(it)));
    let type_of = |id: ComponentId| world.components().get_info(id)?.type_id();
    broken.map(|rule| (ShortName(rule.component.1), ShortName(rule.needs.1), type_of(rule.needs.0))).collect()
}

pub(crate) fn throw_unmet_preconditions(world: &mut World) {
    let Some(mut preconditions) = world.get_resource_mut::<Preconditions>().filter(|it| !it.unchecked.is_empty())
    else {
        return;
    };
    let mut unchecked = core::mem::take(&mut preconditions.unchecked);
    let mut seen = HashSet::new();
    unchecked.retain(|lapse| preconditions.lapses.contains(lapse) && seen.insert(*lapse));
    for (entity, index) in unchecked {
        let rule = world.resource::<Preconditions>().rules[index];
        let name = world.get::<Name>(entity).cloned();
        let error = UnmetPrecondition { entity, name, component: rule.component.1, needs: rule.needs.1 };
        let context = ErrorContext::System { name: "add_precondition".into(), last_run: world.last_change_tick() };
        world.fallback_error_handler()(error.into(), context);
    }
}

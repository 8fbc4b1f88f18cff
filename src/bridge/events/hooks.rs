//! Lets users drop or change contacts before they are solved.

use bevy::{
    ecs::{
        schedule::{ScheduleLabel, SingleThreadedExecutor},
        system::ScheduleSystem,
    },
    prelude::*,
};
use macro_rules_attribute::macro_rules_derive;

use super::sides::oriented;
use crate::{
    bridge::store::Store,
    engine::{ContactMaterial, Step},
    state::impl_value,
    validation::{Fault, describe, finite, not_negative},
};

#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct Hooks;

/// Adds `add_contact_hook` to `App`.
pub trait AddContactHook: crate::components::Sealed {
    /// Runs `hook` within [`VerletSystems::Collide`](crate::VerletSystems::Collide), in each step
    /// in which an entity with [`ContactHook`](crate::ContactHook) has a contact. It is an ordinary
    /// system, so it can read any of your components. It edits [`HookedContacts`].
    ///
    /// ```
    /// # use bevy::prelude::*;
    /// # use bevy_verlet2d::prelude::*;
    /// #[derive(Component)]
    /// #[require(ContactHook)]
    /// struct Door { key: u8 }
    ///
    /// #[derive(Component)]
    /// struct Key(u8);
    ///
    /// fn let_key_holders_through(mut contacts: ResMut<HookedContacts>, doors: Query<&Door>, keys: Query<&Key>) {
    ///     for contact in contacts.iter_mut() {
    ///         if let (Ok(door), Ok(key)) = (doors.get(contact.first), keys.get(contact.second)) {
    ///             contact.enabled = door.key != key.0;
    ///         }
    ///     }
    /// }
    ///
    /// App::new().add_contact_hook(let_key_holders_through);
    /// ```
    fn add_contact_hook<M>(&mut self, hook: impl IntoScheduleConfigs<ScheduleSystem, M>) -> &mut Self;
}

impl AddContactHook for App {
    fn add_contact_hook<M>(&mut self, hook: impl IntoScheduleConfigs<ScheduleSystem, M>) -> &mut Self {
        // On one thread, hooks run in the same order every time.
        self.add_systems(Hooks, hook)
            .edit_schedule(Hooks, |schedule| _ = schedule.set_executor(SingleThreadedExecutor::new()))
    }
}

/// This step's contacts of entities with [`ContactHook`](crate::ContactHook), for
/// [hooks](AddContactHook) to edit. It is empty at all other times.
#[derive(Resource, Debug, Default)]
pub struct HookedContacts(Vec<HookedContact>);

impl HookedContacts {
    /// Each contact once, in the same order in every run.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut HookedContact> {
        self.0.iter_mut()
    }
}

/// A contact that is about to be solved. The shapes touch, or may within this step. A change to
/// `enabled`, `friction`, `restitution` or `surface_speed` lasts for this step; others do nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct HookedContact {
    /// The body, or static collider, that has the `ContactHook`. If both have, it is either.
    pub first: Entity,
    /// The other.
    pub second: Entity,
    /// The entity that has `first`'s shape.
    pub first_collider: Entity,
    /// The entity that has `second`'s shape.
    pub second_collider: Entity,
    /// The cell of `first`'s shape, if that is a [`TileCollider`](crate::TileCollider).
    pub first_cell: Option<IVec2>,
    /// The cell of `second`'s shape, likewise.
    pub second_cell: Option<IVec2>,
    /// In the world.
    pub point: Vec2,
    /// From `first` to `second`.
    pub normal: Vec2,
    /// The gap between the shapes, which is negative if they overlap.
    pub distance: f32,
    /// How fast they are closing along the normal.
    pub approach_speed: f32,
    /// Clear this to let them pass through each other, unreported.
    pub enabled: bool,
    /// The pair's, already combined.
    pub friction: f32,
    /// The pair's, already combined.
    pub restitution: f32,
    /// The sum of both sides' [`SurfaceSpeed`](crate::SurfaceSpeed).
    pub surface_speed: f32,
}

impl HookedContact {
    fn material(&self) -> Result<ContactMaterial, Fault> {
        Ok(ContactMaterial {
            friction: not_negative("the friction that a contact hook set", self.friction)?,
            restitution: not_negative("the restitution that a contact hook set", self.restitution)?,
            surface_speed: finite("the surface speed that a contact hook set", self.surface_speed)?,
        })
    }
}

#[derive(Resource, Clone, Default)]
#[macro_rules_derive(impl_value!)]
pub(crate) struct HookFault {
    /// Whether a bad value that hooks keep setting has been reported.
    is_known: bool,
}

pub(crate) fn run_hooks(world: &mut World, step: &Step) {
    let engine = &world.resource::<Store>().engine;
    let mut hooked_contacts = Vec::new();
    let mut contacts = Vec::new();
    for (index, specs, report, ContactMaterial { friction, restitution, surface_speed }) in engine.hooked_contacts() {
        let ([first, second], report) = oriented(specs.map(|spec| spec.label), report, !specs[0].roles.hooked);
        hooked_contacts.push((index, first.body));
        contacts.push(HookedContact {
            first: first.body,
            second: second.body,
            first_collider: first.collider,
            second_collider: second.collider,
            first_cell: first.cell(),
            second_cell: second.cell(),
            point: report.point,
            normal: report.normal,
            distance: report.distance,
            approach_speed: engine.approach_speed(index, step),
            enabled: true,
            friction,
            restitution,
            surface_speed,
        });
    }
    let hooks_ran = !contacts.is_empty();
    if hooks_ran {
        world.resource_mut::<HookedContacts>().0 = contacts;
        // An app may have the marker and no hooks.
        let _ = world.try_run_schedule(Hooks);
        contacts = core::mem::take(&mut world.resource_mut::<HookedContacts>().0);
    }

    let store = world.resource_mut::<Store>().into_inner();
    let mut fault = None;
    for ((index, entity), contact) in hooked_contacts.into_iter().zip(contacts) {
        match contact.enabled.then(|| contact.material()).transpose() {
            Ok(material) => store.engine.apply_hook(index, material),
            Err(error) => fault = Some((entity, error)),
        }
    }
    store.engine.finish_hooks(step);
    let mut last: Mut<HookFault> = world.resource_mut();
    let was_known: bool = last.is_known;
    last.is_known = fault.is_some() || (was_known && !hooks_ran);
    if let Some((entity, fault)) = fault.filter(|_| !was_known) {
        warn!("{}: {fault}. The contact keeps its own values until it is.", describe(world, entity));
    }
}

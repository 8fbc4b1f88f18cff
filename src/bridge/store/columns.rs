//! Bevy's table columns, by the component's id.
//!
//! A query or an `insert` is compiled anew for each type. For the crate's sixty components that took a third of its build.

#![expect(unsafe_code)]

use core::{cell::UnsafeCell, slice};

use bevy::{
    ecs::{
        change_detection::Tick,
        component::{ComponentId, ComponentMutability},
        ptr::OwningPtr,
        storage::{Table, TableId},
    },
    prelude::*,
};

/// When each row's component last changed. It is empty if the table lacks it.
pub(crate) fn changed_ticks(world: &World, table: TableId, id: ComponentId) -> &[Tick] {
    let cells: &[UnsafeCell<Tick>] = world.storages().tables[table].get_changed_ticks_slice_for(id).unwrap_or_default();
    // SAFETY: An `UnsafeCell` is laid out as its contents, and nothing writes to a world while it is shared.
    unsafe { slice::from_raw_parts(cells.as_ptr().cast(), cells.len()) }
}

fn cells<C: Component>(world: &World, table: TableId) -> &[UnsafeCell<C>] {
    let table: &Table = &world.storages().tables[table];
    // SAFETY: The id is that of `C` in this world.
    world.component_id::<C>().and_then(|id| unsafe { table.get_data_slice_for(id) }).unwrap_or_default()
}

/// It is empty if the table lacks the component.
pub(crate) fn values<C: Component>(world: &World, table: TableId) -> &[C] {
    let cells: &[UnsafeCell<C>] = cells(world, table);
    // SAFETY: As in `changed_ticks`.
    unsafe { slice::from_raw_parts(cells.as_ptr().cast(), cells.len()) }
}

/// With their ticks, which the caller must set. Both are empty for a component that is immutable.
pub(crate) fn values_mut<C: Component>(world: &mut World, table: TableId) -> (&mut [C], &mut [Tick]) {
    let Some(id) = world.component_id::<C>().filter(|_| C::Mutability::MUTABLE) else { return (&mut [], &mut []) };
    let values: &[UnsafeCell<C>] = cells(world, table);
    let ticks: &[UnsafeCell<Tick>] = world.storages().tables[table].get_changed_ticks_slice_for(id).unwrap_or_default();
    // SAFETY: The cells may be written through, and the world stays borrowed mutably for as long as the slices live.
    unsafe {
        (
            slice::from_raw_parts_mut(UnsafeCell::raw_get(values.as_ptr()), values.len()),
            slice::from_raw_parts_mut(UnsafeCell::raw_get(ticks.as_ptr()), ticks.len()),
        )
    }
}

/// As `EntityWorldMut::insert`. It does nothing if the entity is gone.
pub(crate) fn insert<C: Component>(world: &mut World, entity: Entity, component: C) {
    let id: ComponentId = world.register_component::<C>();
    if let Ok(mut entity) = world.get_entity_mut(entity) {
        // SAFETY: The id is that of `C` in this world, and the pointer owns a `C`.
        OwningPtr::make(component, |component| _ = unsafe { entity.insert_by_id(id, component) });
    }
}

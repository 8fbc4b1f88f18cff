//! A particle, and what the particles of one fluid share.

use bevy::{
    ecs::entity::Entity,
    math::{DVec2, Vec2},
};
use macro_rules_attribute::macro_rules_derive;

use super::scale::Scale;
use crate::{
    engine::collider::{ColliderSpec, LayerFilter},
    state::{impl_plain_value, impl_value},
};

#[derive(Clone, Debug, PartialEq)]
#[macro_rules_derive(impl_value!)]
pub(crate) struct FluidSpec {
    pub entity: Entity,
    /// In kg for each unit².
    pub density: f32,
    pub viscosity: f32,
    pub surface_tension: f32,
    /// Its acceleration is `own_gravity`, plus `gravity_scale` times the gravity around it.
    pub own_gravity: Vec2,
    pub gravity_scale: f32,
    pub filter: LayerFilter,
    /// The colliders and bodies that it passes through.
    pub ignored: Vec<Entity>,
}

impl FluidSpec {
    #[inline]
    pub fn gravity_in(&self, ambient: Vec2) -> Vec2 {
        self.own_gravity + ambient * self.gravity_scale
    }

    #[inline]
    pub fn meets(&self, collider: &ColliderSpec) -> bool {
        self.filter.meets(collider.filter)
            && !self.ignored.iter().any(|&it| it == collider.label.collider || it == collider.label.body)
            && !collider.ignored.as_ref().is_some_and(|list| list.contains(&self.entity))
    }

    /// Whether their particles cling to each other as to their own.
    pub(super) fn mixes_with(&self, other: &Self) -> bool {
        (self.density, self.viscosity, self.surface_tension) == (other.density, other.viscosity, other.surface_tension)
    }
}

/// An index into the specs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct FluidId(pub u16);

/// It fills one cache line.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Particle {
    /// In `f32`, the rounding of a position far from the origin would be a pressure.
    pub position: DVec2,
    pub velocity: Vec2,
    /// From gravity and fields.
    pub(super) acceleration: Vec2,
    /// By the fluid's clock, in seconds.
    pub expires: f64,
    /// The compression that came from an edit or a crush. It gives no pressure, and is let out slowly.
    pub(super) slack: f32,
    pub(super) still_seconds: f32,
    /// How long its centre has been within static colliders.
    pub(super) buried_millis: u16,
    /// How much larger than the rest it is to solids, as a share of the most.
    pub(super) roughness: i16,
    /// As of the last sort.
    pub(super) row: i32,
    /// Its place among the contacts, if it has any.
    pub(super) first_contact: u32,
    pub(super) contact_count: u8,
    /// Whether its neighbours have yet to make room for it.
    pub(super) is_new: bool,
    pub fluid: FluidId,
}

const _: () = assert!(size_of::<Particle>() == 64);

/// Radii differ by up to this share. A layer of equal ones on a flat floor would never buckle, however hard it was packed.
const ROUGHNESS: f32 = 0.14;

impl Particle {
    /// How far its centre stays from a solid.
    #[inline]
    pub(super) fn radius(&self, scale: &Scale) -> f32 {
        scale.radius() * (1.0 + f32::from(self.roughness) * (ROUGHNESS / f32::from(i16::MAX)))
    }

    /// Puts it among others, which then make room for it.
    pub(super) fn move_to(&mut self, place: Vec2) {
        self.position += (place - self.position.as_vec2()).as_dvec2();
        (self.contact_count, self.is_new, self.still_seconds) = (0, true, 0.0);
    }

    #[inline]
    pub(super) fn contacts(&self) -> core::ops::Range<usize> {
        let first: usize = if self.contact_count == 0 { 0 } else { self.first_contact as usize };
        first..first + usize::from(self.contact_count)
    }
}

impl_plain_value!(Particle, FluidId, f64);

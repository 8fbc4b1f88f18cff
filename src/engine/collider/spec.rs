//! What the engine is told about a collider.

use std::sync::Arc;

use bevy::{ecs::entity::Entity, math::Vec2};
use macro_rules_attribute::macro_rules_derive;

use super::label::ColliderLabel;
use crate::{
    engine::body::BodyId,
    geometry::{
        Shape,
        math::{max, min},
    },
    state::{impl_plain_value, impl_value},
};

/// A shape, its place on a body, and how it meets others.
#[derive(Clone, Debug, PartialEq)]
#[macro_rules_derive(impl_value!)]
pub(crate) struct ColliderSpec {
    pub body: BodyId,
    pub shape: Shape,
    pub position: Vec2,
    /// The direction of the shape's x axis.
    pub axis: Vec2,
    pub material: Material,
    pub filter: LayerFilter,
    pub roles: Roles,
    /// The solid side of a one-way collider, as a unit vector along the shape's axes.
    pub up: Option<Vec2>,
    /// The colliders and bodies that it passes through.
    pub ignored: Option<Arc<Vec<Entity>>>,
    pub label: ColliderLabel,
}

impl Default for ColliderSpec {
    fn default() -> Self {
        Self {
            body: BodyId::WORLD,
            shape: Shape::POINT,
            position: Vec2::ZERO,
            axis: Vec2::X,
            material: Material::default(),
            filter: LayerFilter::default(),
            roles: Roles::default(),
            up: None,
            ignored: None,
            label: ColliderLabel::NONE,
        }
    }
}

impl ColliderSpec {
    /// Whether either names the other as one to pass through.
    #[inline]
    pub fn ignores(&self, other: &Self) -> bool {
        let names = |own: &Self, other: &Self| {
            own.ignored
                .as_ref()
                .is_some_and(|list| list.contains(&other.label.collider) || list.contains(&other.label.body))
        };
        names(self, other) || names(other, self)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Roles {
    /// It overlaps, and pushes nothing.
    pub sensor: bool,
    /// Its touches are announced.
    pub announced: bool,
    /// Its contacts are put up as questions before they are solved. The answers may change at any
    /// time, so what it touches must not sleep.
    pub hooked: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct LayerFilter {
    pub layers: u32,
    pub mask: u32,
}

impl LayerFilter {
    #[inline]
    pub fn meets(self, other: Self) -> bool {
        (self.layers & other.mask != 0) & (other.layers & self.mask != 0)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Material {
    pub friction: f32,
    pub restitution: f32,
    pub rolling_resistance: f32,
    /// Clockwise around the shape.
    pub surface_speed: f32,
    /// For friction and for restitution.
    pub blends: [Option<MixRule>; 2],
}

/// How two colliders' values make one. Where they disagree, the later one here wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum MixRule {
    GeometricMean,
    Average,
    Max,
    Multiply,
    Min,
}

impl MixRule {
    #[inline]
    fn of(self, a: f32, b: f32) -> f32 {
        match self {
            Self::GeometricMean => (a * b).sqrt(),
            Self::Average => 0.5 * (a + b),
            Self::Max => max(a, b),
            Self::Multiply => a * b,
            Self::Min => min(a, b),
        }
    }
}

impl Material {
    /// The friction and the restitution of a pair.
    #[inline]
    pub fn blended(&self, other: &Self) -> (f32, f32) {
        let blend = |index: usize, usual: MixRule| self.blends[index].max(other.blends[index]).unwrap_or(usual);
        (
            blend(0, MixRule::GeometricMean).of(self.friction, other.friction),
            blend(1, MixRule::Max).of(self.restitution, other.restitution),
        )
    }
}

impl_plain_value!(Roles, LayerFilter, Material);

//! Shapes and their contacts, as pure functions that give the same bits on every platform.

mod aabb;
mod boxes;
mod circles;
mod distance;
mod manifold;
pub(crate) mod math;
mod rotor;
mod shape;

pub(crate) use aabb::Aabb;
pub(crate) use distance::nearest;
pub(crate) use manifold::{Approach, Manifold, manifold};
pub(crate) use rotor::Rotor;
pub(crate) use shape::{MassProperties, Shape};

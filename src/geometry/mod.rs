//! Shapes and their contacts, as pure functions that give the same bits on every platform.

mod aabb;
mod boxes;
mod cast;
mod circles;
mod clip;
mod distance;
mod facet;
pub(crate) mod frame;
mod grid;
mod hull;
mod hulls;
mod manifold;
mod mass;
pub(crate) mod math;
mod one_way;
pub(crate) mod outline;
#[cfg(feature = "fluids")]
mod point;
mod polygon;
mod ray;
mod rotor;
mod seams;
mod shape;
mod sweep;

pub(crate) use aabb::Aabb;
pub(crate) use boxes::{ACROSS, FIRST_FACE_BIAS};
pub(crate) use cast::cast_shape;
pub(crate) use clip::common_part;
pub(crate) use distance::{Nearest, nearest};
pub(crate) use facet::Facet;
pub(crate) use frame::Frame;
pub(crate) use grid::Grid;
pub(crate) use hulls::{FLAT, ON_END, ON_FACE};
pub(crate) use manifold::{Approach, Manifold, ManifoldPoint, manifold, resting_manifold};
pub(crate) use mass::MassProperties;
pub(crate) use one_way::{faces_up, height_above};
#[cfg(feature = "fluids")]
pub(crate) use point::Surface;
pub(crate) use polygon::Polygon;
pub(crate) use ray::cast_ray;
pub(crate) use rotor::Rotor;
pub(crate) use seams::{CRACK, Junction, NEAR_END, Neighbor, Verdict, lies_on_face};
pub(crate) use shape::{Shape, Turned};
pub(crate) use sweep::{Sweep, nearest_now, relative_travel, time_of_approach};

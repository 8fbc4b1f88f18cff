//! The engines, behind one interface.

#[cfg(feature = "peer-engines")]
mod avian;
#[cfg(feature = "peer-engines")]
mod box2d;
mod empty;
mod headless;
#[cfg(feature = "peer-engines")]
mod rapier;
pub mod verlet;

use bevy::math::Vec2;
use clap::ValueEnum;

pub use headless::Headless;

use crate::{
    quality::Final,
    scenes::{Piece, Scene, Shape},
};

pub trait Simulation {
    fn step(&mut self);

    /// In the order of `Scene::bodies`. `None` if nothing was simulated.
    fn bodies(&self) -> Option<Vec<Final>>;

    /// How far each ray, given by its origin and its whole run, goes before its first hit.
    fn cast_rays(&mut self, rays: &[(Vec2, Vec2)]) -> Vec<Option<f32>>;

    /// The bytes that it holds outside Rust's heap.
    fn foreign_bytes(&self) -> usize {
        0
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Engine {
    Verlet,
    /// A Bevy frame with no physics, in which the same transforms change
    Empty,
    Box2d,
    Rapier,
    Avian,
}

impl Engine {
    pub const ALL: [Self; 5] = [Self::Verlet, Self::Empty, Self::Box2d, Self::Rapier, Self::Avian];

    pub fn name(self) -> &'static str {
        match self {
            Self::Verlet => "verlet",
            Self::Empty => "empty",
            Self::Box2d => "box2d",
            Self::Rapier => "rapier",
            Self::Avian => "avian",
        }
    }

    pub fn is_peer(self) -> bool {
        !matches!(self, Self::Verlet | Self::Empty)
    }

    /// Only this crate and Box2D are given joints, compounds, sensors and sleep.
    pub fn can_run(self, scene: &Scene) -> bool {
        let is_plain =
            |piece: &Piece| !(piece.is_sensor || matches!(piece.shape, Shape::Tee { .. } | Shape::Ring { .. }));
        (scene.joints.is_empty() && !scene.sleeps && scene.pieces.iter().all(is_plain))
            || !matches!(self, Self::Rapier | Self::Avian)
    }

    pub fn build(self, scene: &Scene, threads: usize) -> Result<Box<dyn Simulation>, String> {
        Ok(match self {
            Self::Verlet => Box::new(verlet::build(scene, threads)),
            Self::Empty => Box::new(empty::build(scene, threads)),
            #[cfg(feature = "peer-engines")]
            Self::Box2d => Box::new(box2d::build(scene, threads)),
            #[cfg(feature = "peer-engines")]
            Self::Rapier => Box::new(rapier::build(scene, threads)),
            #[cfg(feature = "peer-engines")]
            Self::Avian => Box::new(avian::build(scene, threads)),
            #[cfg(not(feature = "peer-engines"))]
            peer => return Err(format!("{} is not in this build; run it without --once", peer.name())),
        })
    }
}

//! The `Cut` command.

use core::fmt::Display;

use bevy::{
    math::{DAffine2, DVec2},
    prelude::*,
};

use super::{blade::Blade, body, ground, solid::Target};
use crate::{
    bridge::{announce_fracture, is_alive, units_per_meter},
    components::{PolygonCollider, PriorPosition},
    geometry::outline::Region,
    hierarchy::{ancestors, is_disabled},
    validation::{Fault, Requirement, check_all, describe, finite_vector, not_negative, positive},
};

/// The default size of a sliver, in metres.
const SLIVER: f32 = 0.005;

/// Slices, digs into, builds on or shatters one body or static collider. Points are in the world.
///
/// The entity goes on as its largest piece, and the others are new bodies. Each has the parent's density, materials and layers,
/// the velocity of its place in the parent, and the joints and children that lie in it. [`Fractured`](crate::Fractured) names them.
/// A collider that is part of a body stands for that body.
///
/// A static collider becomes a [`TerrainCollider`](crate::TerrainCollider). What is cut free of it falls only if it
/// [`Crumbles`](crate::Crumbles), but its shards always do.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// fn blast(In(at): In<Vec2>, space: SpatialQuery, mut commands: Commands) {
///     let crater = Circle::new(40.0);
///     for hit in space.overlap_shape(crater, at, &default()) {
///         commands.queue(Cut::subtract(hit.entity, crater, at));
///     }
/// }
/// # bevy::ecs::system::assert_is_system(blast);
/// ```
#[derive(Clone, Debug)]
#[must_use = "queue it on `Commands`"]
pub struct Cut {
    target: Entity,
    /// Or what is wrong with it.
    blade: Result<Blade, String>,
    sliver: Option<f32>,
}

impl Cut {
    /// The most pieces that a shattering can be asked for.
    pub const MAX_PIECES: u32 = 4096;

    /// Parts `target` wherever the line from `start` to `end` goes right through it.
    pub fn slice(target: Entity, start: Vec2, end: Vec2) -> Self {
        let blade = || Ok(Blade::Slice([checked("start", start)?, checked("end", end)?]));
        Self::new(target, blade())
    }

    /// Takes `shape` out of `target`. It is a [`PolygonCollider`] or any of Bevy's 2D primitives with an area.
    /// `pose` is a position, or an `Isometry2d`.
    pub fn subtract(
        target: Entity,
        shape: impl TryInto<PolygonCollider, Error: Display>,
        pose: impl Into<Isometry2d>,
    ) -> Self {
        Self::new(target, placed(shape, pose.into()).map(|(shape, place)| Blade::Subtract(shape, place)))
    }

    /// Makes `shape` a part of `target`, whether they touch or not. It is given as for [`subtract`](Self::subtract).
    pub fn add(
        target: Entity,
        shape: impl TryInto<PolygonCollider, Error: Display>,
        pose: impl Into<Isometry2d>,
    ) -> Self {
        Self::new(target, placed(shape, pose.into()).map(|(shape, place)| Blade::Add(shape, place)))
    }

    /// Breaks `target` into `pieces` shards, which are smaller near `point`. A concave one may give a few more. The same `seed`
    /// gives the same cracks.
    pub fn shatter(target: Entity, point: Vec2, pieces: u32, seed: u32) -> Self {
        let blade = || {
            let count = ("number of pieces", pieces as f32, Requirement::Within(1.0, Self::MAX_PIECES as f32));
            check_all([count]).map_err(|fault| fault.to_string())?;
            Ok(Blade::Shatter { blow: checked("point", point)?, pieces, seed })
        };
        Self::new(target, blade())
    }

    /// Drops the pieces that are thinner than `size`, in place of 5 mm. Thickness is twice the area over the perimeter: the
    /// width of a strip, or the radius of a disc.
    pub fn dropping_under(self, size: f32) -> Self {
        Self { sliver: Some(size), ..self }
    }

    fn new(target: Entity, blade: Result<Blade, String>) -> Self {
        Self { target, blade, sliver: None }
    }

    fn carry_out(self, world: &mut World, root: Entity) -> Result<(), String> {
        let units: f32 = units_per_meter(world).ok_or("there is no physics; add VerletPlugin")?;
        let blade: Blade = self.blade.map_err(|flaw| format!("the Cut's {flaw}"))?;
        let sliver: f32 = not_negative("the Cut's size of a sliver", self.sliver.unwrap_or(SLIVER * units))?;
        let target: Target = Target::of(world, root, units, sliver)?;
        let blade: Blade = blade.moved(target.pose.inverse());
        let is_ground: bool = !target.is_a_body && !matches!(blade, Blade::Shatter { .. });
        let outcome = if is_ground { ground::cut(world, &target, &blade)? } else { body::cut(world, &target, &blade)? };
        if let Some(fractured) = outcome {
            announce_fracture(world, fractured);
        }
        Ok(())
    }
}

impl From<Fault> for String {
    fn from(fault: Fault) -> Self {
        fault.to_string()
    }
}

fn checked(subject: &'static str, point: Vec2) -> Result<DVec2, String> {
    Ok(finite_vector(subject, point)?.as_dvec2())
}

fn placed(
    shape: impl TryInto<PolygonCollider, Error: Display>,
    pose: Isometry2d,
) -> Result<(Region, DAffine2), String> {
    let no_good = |error: &dyn Display| format!("shape is no good: {error}");
    let polygon: PolygonCollider = shape.try_into().map_err(|error| no_good(&error))?;
    let axis = Vec2::new(pose.rotation.cos, pose.rotation.sin);
    let axis: DVec2 = (axis / positive("rotation's length", axis.length())?).as_dvec2();
    let place = DAffine2::from_cols(axis, axis.perp(), checked("position", pose.translation)?);
    Ok((polygon.region().map_err(|error| no_good(&error))?, place))
}

/// On an entity that is gone, dying or disabled by then, it does nothing.
impl Command for Cut {
    type Out = ();

    fn apply(self, world: &mut World) {
        let Ok(entity) = world.get_entity(self.target) else { return };
        let root: EntityRef = [entity]
            .into_iter()
            .chain(ancestors(world, entity))
            .find(EntityRef::contains::<PriorPosition>)
            .unwrap_or(entity);
        let is_there: bool = is_alive(world, root.id()) && !is_disabled(world, root);
        let root: Entity = root.id();
        if is_there && let Err(flaw) = self.carry_out(world, root) {
            warn!("{}: {flaw}. It was not cut.", describe(world, root));
        }
    }
}

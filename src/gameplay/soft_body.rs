//! The soft body builder.

use core::f32::consts::TAU;

use bevy::prelude::*;

use super::assembly::{AssemblyBuilder, at_least};
use crate::prelude::*;
use crate::validation::Requirement::*;

/// The skin's thickness, as a share of the distance between its points.
const THICKNESS: f32 = 0.6;

/// Builds a round bag of liquid: a ring of points, a solid skin of springs, and a [`Pressure`] that
/// keeps its area. The `Pressure` is on a child of the root, and goes when the skin is cut.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// fn drop_a_jelly(mut commands: Commands) {
///     SoftBody::new(Vec2::Y * 200.0, 60.0).with_firmness(2.0).spawn(&mut commands);
/// }
/// # bevy::ecs::system::assert_is_system(drop_a_jelly);
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
pub struct SoftBody {
    /// In the world.
    pub center: Vec2,
    /// Of the ring of points. The skin reaches a little farther.
    pub radius: f32,
    /// How many links the ring has, and as many points; 20 by default, and 3 or more.
    pub segments: u32,
    /// The higher it is, the rounder the body stays; 1 by default.
    pub firmness: f32,
    /// Of the whole body, in kg; 1 by default.
    pub mass: f32,
    /// Of each point; 0.8 by default.
    pub drag: f32,
}

/// On a link of a skin: the entity with the pressure that it holds in.
#[derive(Component, Reflect, Clone, Copy, Debug)]
#[reflect(Component, Clone, Debug)]
#[type_path = "bevy_verlet2d"]
#[reflect(@crate::components::Tunability::Hidden)]
pub(crate) struct SkinOf(#[entities] pub Entity);

pub(super) fn burst(cut: On<Remove, SkinOf>, skins: Query<&SkinOf>, mut commands: Commands) {
    if let Ok(mut pressure) =
        skins.get(cut.entity).map_err(drop).and_then(|skin| commands.get_entity(skin.0).map_err(drop))
    {
        pressure.try_insert(DeathFlag);
    }
}

/// For a marker that stands in for despawning.
#[cfg(feature = "ggrs")]
pub(crate) fn cut_skin<Gone: Component>(gone: On<Add, Gone>, mut commands: Commands) {
    commands.entity(gone.entity).try_remove::<SkinOf>();
}

impl SoftBody {
    /// A soft disc.
    pub fn new(center: Vec2, radius: f32) -> Self {
        Self { center, radius, segments: 20, firmness: 1.0, mass: 1.0, drag: 0.8 }
    }

    /// Sets how many links the ring has.
    pub fn with_segments(self, segments: u32) -> Self {
        Self { segments, ..self }
    }

    /// Sets how round it stays.
    pub fn with_firmness(self, firmness: f32) -> Self {
        Self { firmness, ..self }
    }

    /// Sets the whole body's mass.
    pub fn with_mass(self, mass: f32) -> Self {
        Self { mass, ..self }
    }

    /// Sets each point's drag.
    pub fn with_drag(self, drag: f32) -> Self {
        Self { drag, ..self }
    }

    /// With a bad value it warns, and spawns only the root.
    pub fn spawn(self, commands: &mut Commands) -> Assembly {
        let count = self.segments;
        let radius = self.radius;
        let checks = [
            ("number of segments", count as f32, at_least(3)),
            ("radius", radius, Positive),
            ("centre's distance from the origin", self.center.length(), NotNegative),
            ("firmness", self.firmness, Positive),
        ];
        let mut builder = match AssemblyBuilder::new(commands, "SoftBody", (count.into(), self.mass, self.drag), checks)
        {
            Ok(builder) => builder,
            Err(empty) => return empty,
        };
        let way = |index: u32| Vec2::from(libm::sincosf(TAU * index as f32 / count as f32)).yx();
        let points: Vec<Entity> = (0..count).map(|index| builder.point(self.center + way(index) * radius)).collect();
        let side = radius * way(0).distance(way(1));
        let area = 0.5 * count as f32 * radius * radius * way(1).y;
        let root = builder.assembly.root;
        let pressure = builder.commands.spawn((Pressure { points: points.clone(), area }, ChildOf(root))).id();

        // The skin is stretched from the start, which is what makes the body round.
        let frequency = 0.5 * count as f32 * self.firmness.sqrt();
        let mut skin = Skin::default();
        for (index, next) in (0..count).map(|index| (index, (index + 1) % count)) {
            let link = Link::spring(points[index as usize], points[next as usize], 0.5 * side, frequency, 2.0);
            builder.link(link.with_thickness(THICKNESS * side));
            builder.commands.entity(builder.assembly.links[index as usize]).insert(SkinOf(pressure));
            skin.uvs.push(0.5 + way(index) * Vec2::new(0.5, -0.5));
            skin.triangles.push([count, index, next]);
            skin.edges.push([index; 2]);
        }
        skin.uvs.push(Vec2::splat(0.5));
        builder.commands.entity(root).insert(skin);
        builder.finish()
    }
}

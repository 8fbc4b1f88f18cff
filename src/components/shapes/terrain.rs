//! Ground that can be dug away and built on.

use bevy::math::DAffine2;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{super::Tunability, *};
use crate::geometry::outline::{Patch, ShapeError, Terrain, enclosed};

/// A polygon that is kept in small patches, so that a [`Cut`](crate::Cut) costs the same in one of any size.
///
/// The first cut turns any static collider into one, which takes about as long as making the polygon did. Spawn it like
/// this to pay for that while the level loads. The default is empty.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// # let mut world = World::new();
/// let hills = (-400..=400).map(|step| Vec2::new(2.0 * step as f32, 30.0 * (0.03 * step as f32).sin()));
/// let outline = PolygonCollider::new(hills.chain([Vec2::new(800.0, -300.0), Vec2::new(-800.0, -300.0)]))?;
/// let ground = world.spawn(TerrainCollider::try_from(&outline)?).id();
/// # Ok::<(), ShapeError>(())
/// ```
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
#[require(Transform, Tracked)]
pub struct TerrainCollider {
    #[reflect(@Tunability::Hidden)]
    ground: Ground,
}

/// Scene files have it as outlines and holes.
#[derive(Reflect, Clone, Debug, Default, PartialEq)]
#[reflect(opaque, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[type_path = "bevy_verlet2d"]
struct Ground(Terrain);

#[derive(Serialize, Deserialize, Default)]
#[serde(rename = "Ground", default, deny_unknown_fields)]
struct Drawing {
    outlines: Vec<Vec<[f32; 2]>>,
    holes: Vec<Vec<[f32; 2]>>,
}

impl TerrainCollider {
    /// All of it as one polygon. That takes time in proportion to its size.
    ///
    /// # Errors
    ///
    /// If nothing is left of it, or it has more points than a polygon can.
    pub fn to_polygon(&self) -> Result<PolygonCollider, ShapeError> {
        let region = Some(self.terrain().region()).filter(|it| !it.is_empty()).ok_or(ShapeError::NoArea)?;
        PolygonCollider::of_region(&region, DAffine2::IDENTITY)
    }

    /// In the entity's own frame. `None` if nothing is left of it.
    pub fn bounds(&self) -> Option<Rect> {
        self.terrain().bounds().map(|[low, high]| Rect { min: low.as_vec2(), max: high.as_vec2() })
    }

    pub(crate) fn of(terrain: Terrain) -> Self {
        Self { ground: Ground(terrain) }
    }

    pub(crate) fn terrain(&self) -> &Terrain {
        &self.ground.0
    }

    /// The pieces of `patches`, which are some of its own.
    pub(crate) fn define_patches<'a>(
        &self,
        patches: impl Iterator<Item = &'a Patch>,
        scale: Vec2,
    ) -> Result<Pieces, Fault> {
        let corners = self.bounds().into_iter().flat_map(|bounds| [bounds.min, bounds.max]);
        check_scaled("TerrainCollider's size times the Transform's scale", corners, scale)?;
        positive("TerrainCollider's scale", scale.abs().min_element())?;
        let pieces = patches.flat_map(|patch| patch.ids.clone().zip(&patch.pieces));
        Ok(pieces.filter_map(|(index, outline)| Piece::convex(index, outline, scale)).collect())
    }
}

/// It fails only for a polygon that reflection has spoiled.
impl TryFrom<&PolygonCollider> for TerrainCollider {
    type Error = ShapeError;

    fn try_from(polygon: &PolygonCollider) -> Result<Self, ShapeError> {
        Ok(Self::of(Terrain::new(polygon.region()?)))
    }
}

impl ShapeComponent for TerrainCollider {
    const NAME: &str = "Terrain";

    fn figure(&self) -> Figure<'_> {
        Figure::Terrain(self.terrain())
    }

    fn define(&self, scale: Vec2, _: f32) -> Result<Pieces, Fault> {
        self.define_patches(self.terrain().patches().into_iter().map(|patch| &**patch), scale)
    }
}

impl Serialize for Ground {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let rings = self.0.region().rings(DAffine2::IDENTITY);
        let [outlines, holes] =
            rings.map(|rings| rings.iter().map(|ring| ring.iter().map(|it| it.as_vec2().into()).collect()).collect());
        Drawing { outlines, holes }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Ground {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Drawing { outlines, holes } = Drawing::deserialize(deserializer)?;
        let rings: [Vec<Vec<Vec2>>; 2] = [outlines, holes]
            .map(|rings| rings.iter().map(|ring| ring.iter().map(|&it| it.into()).collect()).collect());
        let [outlines, holes] = rings.each_ref().map(|rings| Vec::from_iter(rings.iter().map(Vec::as_slice)));
        // Digging adds points without limit, and whatever was saved must open.
        Ok(Self(Terrain::new(enclosed(&outlines, &holes, usize::MAX).map_err(de::Error::custom)?)))
    }
}

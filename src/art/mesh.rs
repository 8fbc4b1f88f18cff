//! A collider from a mesh's triangles, and a mesh from a polygon.

use bevy::{
    asset::RenderAssetUsages,
    math::{DAffine2, DVec2},
    mesh::PrimitiveTopology,
    platform::collections::{HashMap, HashSet},
    prelude::*,
};

use super::fitting::{Fitted, Fitter, Outcome, failure, fit, renewed, stop_following};
use crate::{
    components::{AwaitsShape, PolygonCollider},
    geometry::outline::{ShapeError, enclosed},
};

/// Gives the entity a [`PolygonCollider`] in the shape of its `Mesh2d`, or fills its
/// [`TerrainCollider`](crate::TerrainCollider) if it has one.
///
/// It follows changes to the mesh. A body stays where it is, out of the physics, until that has loaded.
/// `PolygonCollider::try_from(&mesh)` does the same once.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// fn spawn_a_ring(mut commands: Commands, mut meshes: ResMut<Assets<Mesh>>) {
///     commands.spawn((Mesh2d(meshes.add(Annulus::new(30.0, 40.0))), MeshCollider, RigidBody));
/// }
/// # bevy::ecs::system::assert_is_system(spawn_a_ring);
/// ```
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
#[require(Transform, AwaitsShape)]
#[component(on_remove = stop_following::<Self>)]
pub struct MeshCollider;

impl Fitter for MeshCollider {
    type Picture = Mesh2d;
    /// With whether it has loaded.
    type Key = (AssetId<Mesh>, bool);
}

/// Each corner's index and place. `None` if they can't be read.
pub(crate) fn triangles_of(mesh: &Mesh) -> Option<Vec<[(usize, Vec2); 3]>> {
    let positions: &[[f32; 3]] = mesh.try_attribute(Mesh::ATTRIBUTE_POSITION).ok()?.as_float3()?;
    let indices: Vec<usize> = match mesh.try_indices_option().ok()? {
        Some(indices) => indices.iter().collect(),
        None => (0..positions.len()).collect(),
    };
    let triples: Vec<&[usize]> = match mesh.primitive_topology() {
        PrimitiveTopology::TriangleList => indices.chunks_exact(3).collect(),
        PrimitiveTopology::TriangleStrip => indices.windows(3).collect(),
        _ => return None,
    };
    let corner = |index: usize| positions.get(index).map(|&[x, y, _]| (index, Vec2::new(x, y)));
    Some(triples.into_iter().filter_map(|it| Some([corner(it[0])?, corner(it[1])?, corner(it[2])?])).collect())
}

/// All that its triangles cover, seen along z.
impl TryFrom<&Mesh> for PolygonCollider {
    type Error = ShapeError;

    fn try_from(mesh: &Mesh) -> Result<Self, ShapeError> {
        let triangles = triangles_of(mesh).filter(|it| !it.is_empty()).ok_or(ShapeError::NoTriangles)?;
        let triangles: Vec<[Vec2; 3]> = triangles.into_iter().map(|corners| corners.map(|(_, point)| point)).collect();
        let outlines: Vec<&[Vec2]> = triangles.iter().map(|corners| &corners[..]).collect();
        let region = Some(enclosed(&outlines, &[], Self::MAX_POINTS)?).filter(|it| !it.is_empty());
        Self::of_region(&region.ok_or(ShapeError::NoArea)?, DAffine2::IDENTITY)
    }
}

/// To draw it. The texture spans its bounds, as on Bevy's own meshes.
impl From<&PolygonCollider> for Mesh {
    fn from(polygon: &PolygonCollider) -> Self {
        let triangles: Vec<[DVec2; 3]> = polygon.region().map(|region| region.triangles()).unwrap_or_default();
        let mut corners: Vec<Vec2> = triangles.into_iter().flatten().map(|corner| corner.as_vec2()).collect();
        // The renderer can't take a mesh with no vertices.
        corners.resize(corners.len().max(3), Vec2::ZERO);
        let bounds: Rect = corners.iter().fold(Rect::EMPTY, |bounds, &corner| bounds.union_point(corner));
        let uv = |&corner: &Vec2| Vec2::new(corner.x - bounds.min.x, bounds.max.y - corner.y) / bounds.size();
        Self::new(PrimitiveTopology::TriangleList, RenderAssetUsages::all())
            .with_inserted_attribute(Self::ATTRIBUTE_POSITION, Vec::from_iter(corners.iter().map(|it| it.extend(0.0))))
            .with_inserted_attribute(Self::ATTRIBUTE_NORMAL, vec![Vec3::Z; corners.len()])
            .with_inserted_attribute(Self::ATTRIBUTE_UV_0, Vec::from_iter(corners.iter().map(uv)))
    }
}

type Follower = (Entity, &'static Mesh2d, Option<&'static Fitted<MeshCollider>>);

pub(super) fn follow_meshes(
    followers: Query<Follower, With<MeshCollider>>,
    (server, meshes): (Option<Res<AssetServer>>, Option<Res<Assets<Mesh>>>),
    events: Option<MessageReader<AssetEvent<Mesh>>>,
    mut outlines: Local<HashMap<AssetId<Mesh>, Result<PolygonCollider, ShapeError>>>,
    mut commands: Commands,
) {
    let reshaped: HashSet<AssetId<Mesh>> = renewed(events);
    for id in &reshaped {
        outlines.remove(id);
    }
    for (entity, Mesh2d(handle), fitted) in &followers {
        let id: AssetId<Mesh> = handle.id();
        let mesh: Option<&Mesh> = meshes.as_ref().and_then(|meshes| meshes.get(id));
        let key: (AssetId<Mesh>, bool) = (id, mesh.is_some());
        if !reshaped.contains(&id) && fitted.is_some_and(|known| known.0 == key) {
            continue;
        }
        let outcome: Option<Outcome> = match mesh {
            Some(mesh) => Some(outlines.entry(id).or_insert_with(|| mesh.try_into()).clone().into()),
            None => failure(server.as_deref(), id).map(Outcome::Fault),
        };
        if let Some(outcome) = outcome {
            commands.entity(entity).queue_silenced(fit::<MeshCollider>(key, outcome));
        }
    }
}

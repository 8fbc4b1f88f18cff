//! Keeps the meshes of cloths and soft bodies up to date.

use bevy::{
    asset::RenderAssetUsages,
    camera::visibility::NoFrustumCulling,
    mesh::{Indices, PrimitiveTopology},
    platform::collections::HashSet,
    prelude::*,
};

use crate::prelude::*;

pub(super) fn follow_skins(
    mut commands: Commands,
    skins: Query<(Entity, &Assembly, &Skin, &GlobalTransform, Option<&Mesh2d>)>,
    points: Query<&GlobalTransform>,
    links: Query<(), With<Link>>,
    meshes: Option<ResMut<Assets<Mesh>>>,
) {
    let Some(mut meshes) = meshes else { return };
    let mut written: HashSet<AssetId<Mesh>> = HashSet::new();
    for (root, assembly, skin, frame, handle) in &skins {
        let to_local = frame.affine().inverse();
        let place = |&point: &Entity| Some(to_local.transform_point3(points.get(point).ok()?.translation()));
        let mut places: Vec<Option<Vec3>> = assembly.points.iter().map(place).collect();
        let mean = places.iter().flatten().sum::<Vec3>() / places.iter().flatten().count().max(1) as f32;
        places.resize(skin.uvs.len(), Some(mean));

        let is_whole = |&(corners, edges): &(&[u32; 3], &[u32; 2])| {
            corners.iter().all(|&corner| places.get(corner as usize).is_some_and(Option::is_some))
                && edges.iter().all(|&edge| assembly.links.get(edge as usize).is_some_and(|&link| links.contains(link)))
        };
        let mut indices: Vec<u32> =
            skin.triangles.iter().zip(&skin.edges).filter(is_whole).flat_map(|it| *it.0).collect();
        // The renderer can't take a mesh with no triangles, or no vertices.
        if places.is_empty() {
            continue;
        } else if indices.is_empty() {
            indices = vec![0; 3];
        }
        let mesh = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::all())
            .with_inserted_attribute(
                Mesh::ATTRIBUTE_POSITION,
                places.iter().map(|it| it.unwrap_or(mean)).collect::<Vec<Vec3>>(),
            )
            .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, skin.uvs.clone())
            .with_inserted_indices(Indices::U32(indices));
        // A clone starts with the handle of its original.
        match handle.filter(|handle| meshes.contains(*handle) && written.insert(handle.id())) {
            Some(handle) if meshes.get(handle) == Some(&mesh) => {}
            Some(handle) => _ = meshes.insert(handle, mesh),
            None => _ = commands.entity(root).try_insert((Mesh2d(meshes.add(mesh)), NoFrustumCulling)),
        }
    }
}

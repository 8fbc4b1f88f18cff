//! Meshes in the shapes of colliders.

use bevy::{
    asset::RenderAssetUsages,
    mesh::{Indices, PrimitiveTopology},
    platform::collections::HashMap,
    prelude::*,
};
use bevy_verlet2d::prelude::*;

pub type Shape<'a> = (
    Option<&'a CapsuleCollider>,
    Option<&'a PolygonCollider>,
    Option<&'a PolylineCollider>,
    Option<&'a TerrainCollider>,
    Option<&'a RoundedBoxCollider>,
    Option<&'a TileCollider>,
    Option<&'a CircleCollider>,
);

/// Entities that have the same mesh and material are drawn together. A mesh goes with the last entity that has it.
#[derive(Default)]
pub struct Shared {
    capsules: HashMap<[u32; 2], AssetId<Mesh>>,
    /// By their colours, roughly.
    materials: HashMap<[u8; 4], Handle<ColorMaterial>>,
}

impl Shared {
    pub fn mesh(&mut self, shape: Shape, line_width: f32, meshes: &mut Assets<Mesh>) -> Option<Mesh2d> {
        let corners: Vec<Vec2> = match shape {
            (Some(&CapsuleCollider { radius, length }), ..) => {
                let key: [u32; 2] = [radius, length].map(f32::to_bits);
                let known: Option<Handle<Mesh>> = self.capsules.get(&key).and_then(|&id| meshes.get_strong_handle(id));
                let mesh: Handle<Mesh> = known.unwrap_or_else(|| meshes.add(Capsule2d::new(radius, length)));
                self.capsules.insert(key, mesh.id());
                return Some(Mesh2d(mesh));
            }
            (_, Some(polygon), ..) => return Some(Mesh2d(meshes.add(polygon))),
            (_, _, _, Some(terrain), ..) => return Some(Mesh2d(meshes.add(&terrain.to_polygon().ok()?))),
            (.., Some(shape), _, _) => return Some(Mesh2d(meshes.add(&rounded(shape)?))),
            (_, _, Some(line), ..) => ribbon(line, line_width),
            (.., Some(map), _) => cells(map),
            (.., circle) => return Some(Mesh2d(meshes.add(Circle::new(circle?.radius)))),
        };
        // The renderer can't take a mesh with no triangles.
        let corners: Vec<Vec3> = corners.into_iter().chain([Vec2::ZERO; 3]).map(|corner| corner.extend(0.0)).collect();
        let indices = Indices::U32((0..corners.len() as u32).collect());
        let mesh: Mesh =
            Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::all()).with_inserted_indices(indices);
        Some(Mesh2d(meshes.add(mesh.with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, corners))))
    }

    pub fn material(&mut self, color: Color, materials: &mut Assets<ColorMaterial>) -> MeshMaterial2d<ColorMaterial> {
        let key: [u8; 4] = color.to_srgba().to_u8_array().map(|it| it / 16);
        MeshMaterial2d(self.materials.entry(key).or_insert_with(|| materials.add(color)).clone())
    }
}

fn rounded(shape: &RoundedBoxCollider) -> Option<PolygonCollider> {
    let radius: f32 = shape.radius.min(0.5 * shape.width.min(shape.height));
    let core: Vec2 = 0.5 * Vec2::new(shape.width, shape.height) - radius;
    let rim = (0..48_u8).map(|step| Vec2::from_angle((f32::from(step) + 0.5) * std::f32::consts::TAU / 48.0));
    PolygonCollider::new(rim.map(|way| core * way.signum() + way * radius)).ok()
}

fn ribbon(line: &PolylineCollider, width: f32) -> Vec<Vec2> {
    let points: &[Vec2] = line.points();
    let ends = points.iter().skip(1).chain(points.first().filter(|_| line.is_closed()));
    let side = |(&from, &to): (&Vec2, &Vec2)| {
        let along: Vec2 = (to - from).normalize_or_zero() * 0.5 * width;
        let [from, to] = [from - along, to + along];
        [
            from - along.perp(),
            to - along.perp(),
            to + along.perp(),
            from - along.perp(),
            to + along.perp(),
            from + along.perp(),
        ]
    };
    points.iter().zip(ends).flat_map(side).collect()
}

fn cells(map: &TileCollider) -> Vec<Vec2> {
    let size: IVec2 = map.size().as_ivec2();
    let cell = |cell: IVec2| {
        let corners: &[Vec2] = map.get(cell).unwrap_or_default().corners();
        let fan = (2..corners.len()).flat_map(|last| [corners[0], corners[last - 1], corners[last]]);
        fan.map(move |corner| map.center_of(cell) + corner * map.cell_size)
    };
    (0..size.y).flat_map(|y| (0..size.x).map(move |x| IVec2::new(x, y))).flat_map(cell).collect()
}

//! Cuts a picture's triangles down to a region.

use bevy::{
    asset::RenderAssetUsages,
    math::{DAffine2, DVec2},
    mesh::PrimitiveTopology,
    prelude::*,
};

use crate::geometry::outline::{Region, Ring};

#[derive(Clone, Copy, Default)]
pub(super) struct Vertex {
    pub position: Vec2,
    pub uv: Vec2,
    pub color: Vec4,
}

pub(super) struct Canvas {
    triangles: Vec<[Vertex; 3]>,
    /// The triangle whose texture and colour go on past the picture's edges, if they do.
    beyond: Option<[Vertex; 3]>,
    pub has_colors: bool,
}

impl Canvas {
    pub fn new(mut triangles: Vec<[Vertex; 3]>, is_extended: bool) -> Self {
        let area = |[a, b, c]: &[Vertex; 3]| (b.position - a.position).perp_dot(c.position - a.position).abs();
        triangles.retain(|triangle| area(triangle).is_normal());
        let beyond = triangles.iter().copied().filter(|_| is_extended).max_by(|a, b| area(a).total_cmp(&area(b)));
        Self { has_colors: triangles.iter().flatten().any(|it| it.color != Vec4::ONE), triangles, beyond }
    }

    /// Adds the corners of the triangles that show `region`, which `place` puts in the picture's frame.
    pub fn clip(&self, region: &Region, place: DAffine2, vertices: &mut Vec<Vertex>) {
        let back: DAffine2 = place.inverse();
        let (low, high) =
            region.edges().fold((DVec2::MAX, DVec2::MIN), |(low, high), [it, _]| (low.min(it), high.max(it)));
        let mut covers: Vec<Region> = Vec::new();
        for &triangle in &self.triangles {
            let [a, b, c]: [DVec2; 3] = triangle.map(|vertex| back.transform_point2(vertex.position.as_dvec2()));
            if a.min(b).min(c).cmplt(high).all() && a.max(b).max(c).cmpgt(low).all() {
                let cover: Region = Region::fill(region.lattice, &[Ring::from([a, b, c])], &[]);
                vertices.extend(painted(&region.intersection(&cover), place, triangle));
                covers.push(cover);
            }
        }
        if let Some(triangle) = self.beyond {
            vertices.extend(painted(&region.difference(&Region::merged(region.lattice, &covers)), place, triangle));
        }
    }
}

/// The corners of the triangles of `region`, with the texture and colour that `source` has there.
fn painted(region: &Region, place: DAffine2, source: [Vertex; 3]) -> impl Iterator<Item = Vertex> {
    let [a, b, c]: [DVec2; 3] = source.map(|vertex| vertex.position.as_dvec2());
    let to_shares: DAffine2 = DAffine2::from_cols(b - a, c - a, a).inverse();
    let [first, second, third] = source;
    region.triangles().into_iter().flatten().map(move |corner| {
        let point: DVec2 = place.transform_point2(corner);
        let Vec2 { x, y } = to_shares.transform_point2(point).as_vec2();
        Vertex {
            position: point.as_vec2(),
            uv: first.uv + (second.uv - first.uv) * x + (third.uv - first.uv) * y,
            color: first.color + (second.color - first.color) * x + (third.color - first.color) * y,
        }
    })
}

/// About `origin`.
pub(super) fn mesh_of(mut vertices: Vec<Vertex>, origin: Vec2, has_colors: bool) -> Mesh {
    // The renderer can't take a mesh with no vertices.
    vertices.resize(vertices.len().max(3), Vertex::default());
    let positions: Vec<Vec3> = vertices.iter().map(|vertex| (vertex.position - origin).extend(0.0)).collect();
    let mut mesh: Mesh = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::all())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, vec![Vec3::Z; vertices.len()])
        .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, Vec::from_iter(vertices.iter().map(|vertex| vertex.uv)));
    if has_colors {
        mesh.insert_attribute(Mesh::ATTRIBUTE_COLOR, Vec::from_iter(vertices.iter().map(|vertex| vertex.color)));
    }
    mesh
}

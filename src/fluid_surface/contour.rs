//! Turns particles into triangles: each adds a bump to a field, and marching squares cuts out where that is high.

use bevy::{
    asset::RenderAssetUsages,
    mesh::{Indices, PrimitiveTopology},
    prelude::*,
};

/// Between the field's nodes, and the radius of a bump, in sizes of a particle.
const PITCH: f32 = 0.45;
const BUMP: f32 = 1.5;

/// The field at the surface. A lone drop is then a little wider than its size, and a pool just reaches its walls.
const LEVEL: f32 = 0.7;

/// The field at which the rim, with its gloss and foam, has faded out. Within a pool it is about 2.4.
const DEEP: f32 = 1.9;

/// How much white there is in the rim: all round, where it faces up, and where it is as fast as `FOAM_SPEED`.
const RIM: f32 = 0.04;
const GLOSS: f32 = 0.4;
const FOAM: f32 = 0.3;

/// In sizes of a particle a second.
const FOAM_SPEED: f32 = 70.0;

/// The field is worked out in tiles of this many cells a side, so that spray far apart costs no more than spray nearby.
const TILE: i32 = 16;
const NODES: usize = TILE as usize + 1;

/// Cells whose colours differ by less than this are drawn as one.
const SAME_COLOR: f32 = 0.004;

#[derive(Clone, Copy)]
pub(super) struct Blob {
    pub position: Vec2,
    pub speed: f32,
    /// Linear, with alpha.
    pub color: Vec4,
}

/// Sums over the bumps at a node, each weighted by its height there.
#[derive(Clone, Copy, Default)]
struct Sums {
    color: Vec4,
    /// The height itself, how far the node is above the particle, and the foam.
    shape: Vec3A,
}

#[derive(Clone, Copy)]
struct Vertex {
    position: Vec2,
    sums: Sums,
}

impl Sums {
    fn color(&self) -> Vec4 {
        let mean: Vec4 = self.color / self.shape.x;
        let rim: f32 = ((DEEP - self.shape.x) / (DEEP - LEVEL)).max(0.0);
        let facing_up: f32 = (self.shape.y / self.shape.x * PITCH).clamp(0.0, 1.0);
        mean.lerp(Vec4::ONE, rim * rim * (RIM + GLOSS * facing_up) + rim * FOAM * self.shape.z / self.shape.x)
    }
}

#[derive(Default)]
struct Triangles {
    positions: Vec<[f32; 3]>,
    colors: Vec<[f32; 4]>,
    indices: Vec<u32>,
}

impl Triangles {
    fn add_fan(&mut self, corners: &[Vertex], pitch: f32) {
        let first: u32 = self.positions.len() as u32;
        self.positions.extend(corners.iter().map(|corner| (corner.position * pitch).extend(0.0).to_array()));
        self.colors.extend(corners.iter().map(|corner| corner.sums.color().to_array()));
        self.indices.extend((2..corners.len() as u32).flat_map(|last| [first, first + last - 1, first + last]));
    }
}

/// `size` is that of a particle.
pub(super) fn surface_of(blobs: &[Blob], size: f32) -> Mesh {
    let pitch: f32 = PITCH * size;
    let mut members: Vec<([i32; 2], u32)> = Vec::with_capacity(2 * blobs.len());
    for (index, blob) in (0..).zip(blobs) {
        let tile_of = |offset: f32| ((blob.position / pitch + offset) / TILE as f32).floor().as_ivec2();
        let (low, high): (IVec2, IVec2) = (tile_of(-BUMP / PITCH), tile_of(BUMP / PITCH));
        members.extend((low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| ([y, x], index))));
    }
    // Two tiles must sum their shared nodes in one order, or a crack would show.
    members.sort_unstable();
    let mut triangles = Triangles::default();
    for tile in members.chunk_by(|a, b| a.0 == b.0) {
        let origin: Vec2 = Vec2::new(tile[0].0[1] as f32, tile[0].0[0] as f32) * TILE as f32;
        let mut field: [[Sums; NODES]; NODES] = [[Sums::default(); NODES]; NODES];
        for blob in tile.iter().map(|&(_, index)| &blobs[index as usize]) {
            add_bump(&mut field, blob.position / pitch - origin, blob, size);
        }
        for (row, rows) in field.array_windows().enumerate() {
            march(rows, origin + Vec2::Y * row as f32, &mut |corners| triangles.add_fan(corners, pitch));
        }
    }
    // The renderer can't take a mesh with no triangles.
    if triangles.indices.is_empty() {
        triangles = Triangles { positions: vec![[0.0; 3]], colors: vec![[0.0; 4]], indices: vec![0; 3] };
    }
    let Triangles { positions, colors, indices } = triangles;
    Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::all())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
        .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, colors)
        .with_inserted_indices(Indices::U32(indices))
}

/// `center` is in cells from the field's first node.
fn add_bump(field: &mut [[Sums; NODES]; NODES], center: Vec2, blob: &Blob, size: f32) {
    const RADIUS: f32 = BUMP / PITCH;
    let nodes = |at: f32| ((at - RADIUS + 1.0) as usize).min(NODES)..((at + RADIUS + 1.0) as usize).min(NODES);
    let foam: f32 = (blob.speed / (FOAM_SPEED * size)).min(1.0);
    for y in nodes(center.y) {
        for x in nodes(center.x) {
            let offset: Vec2 = Vec2::new(x as f32, y as f32) - center;
            let root: f32 = (1.0 - offset.length_squared() / (RADIUS * RADIUS)).max(0.0);
            field[y][x].color += blob.color * (root * root);
            field[y][x].shape += Vec3A::new(1.0, offset.y, foam * foam) * (root * root);
        }
    }
}

/// Draws the cells between two rows of nodes.
fn march([lower, upper]: &[[Sums; NODES]; 2], origin: Vec2, draw: &mut impl FnMut(&[Vertex])) {
    let vertex =
        |row: &[Sums; NODES], x: usize, y: f32| Vertex { position: origin + Vec2::new(x as f32, y), sums: row[x] };
    let is_like = |a: &Sums, b: &Sums| {
        a.shape.x >= DEEP
            && b.shape.x >= DEEP
            && (a.color * b.shape.x).abs_diff_eq(b.color * a.shape.x, SAME_COLOR * DEEP * DEEP)
    };
    let mut left: usize = 0;
    while left < NODES - 1 {
        let plain: usize =
            (left..NODES).take_while(|&x| is_like(&lower[left], &lower[x]) && is_like(&lower[left], &upper[x])).count();
        let right: usize = left + plain.saturating_sub(1).max(1);
        let cell: [Vertex; 4] =
            [vertex(lower, left, 0.0), vertex(lower, right, 0.0), vertex(upper, right, 1.0), vertex(upper, left, 1.0)];
        left = right;
        if cell.iter().all(|corner| corner.sums.shape.x < LEVEL) {
            continue;
        }
        let mut corners: smallvec::SmallVec<[Vertex; 6]> = smallvec::SmallVec::new();
        for (from, to) in cell.iter().zip(cell.iter().cycle().skip(1)) {
            let (start, end): (f32, f32) = (from.sums.shape.x, to.sums.shape.x);
            corners.extend((start >= LEVEL).then_some(*from));
            if (start >= LEVEL) != (end >= LEVEL) {
                let share: f32 = (LEVEL - start) / (end - start);
                let sums = Sums {
                    color: from.sums.color.lerp(to.sums.color, share),
                    shape: from.sums.shape.lerp(to.sums.shape, share),
                };
                corners.push(Vertex { position: from.position.lerp(to.position, share), sums });
            }
        }
        draw(&corners);
    }
}

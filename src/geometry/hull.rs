//! Any shape as a convex core, grown by a radius.

use core::hint::select_unpredictable;

use bevy::math::{Mat4, Vec2, Vec4};
use smallvec::SmallVec;

use super::{Shape, Turned, math::max};

const INLINE_CORNERS: usize = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub(super) struct Corner {
    pub point: Vec2,
    /// Of the face from here to the next corner.
    pub normal: Vec2,
}

impl Corner {
    #[inline(always)]
    fn row(&self) -> Vec4 {
        Vec4::from((self.point, self.normal))
    }

    #[inline(always)]
    fn turned(&self, axis: Vec2) -> Self {
        Self { point: axis.rotate(self.point), normal: axis.rotate(self.normal) }
    }
}

/// A side of a core, which runs from `start` along `normal.perp()`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Face {
    pub start: Vec2,
    pub end: Vec2,
    pub normal: Vec2,
}

impl Face {
    /// The ends of a capsule, and all sides of a circle, have none.
    pub fn has_length(&self) -> bool {
        self.start != self.end
    }

    /// Where it starts and ends along `normal.perp()`.
    pub fn span(&self) -> (f32, f32) {
        (self.normal.perp_dot(self.start), self.normal.perp_dot(self.end))
    }
}

/// Along the world's axes, from the shape's origin. Circles and capsules are flattened boxes.
pub(super) struct Hull {
    corners: SmallVec<[Corner; INLINE_CORNERS]>,
    /// The corners after this many repeat earlier ones.
    distinct: usize,
    pub radius: f32,
}

impl Hull {
    #[inline(always)]
    pub fn of((shape, axis): Turned) -> Self {
        let mut corners = [Corner::default(); INLINE_CORNERS];
        let (half_size, distinct) = match *shape {
            Shape::Circle { .. } => (Vec2::ZERO, 1),
            Shape::Capsule { half_length, .. } => (Vec2::new(half_length, 0.0), 2),
            Shape::Box { half_size } | Shape::RoundedBox { core: half_size, .. } => (half_size, 4),
            Shape::Polygon(ref polygon) => {
                let turned = polygon.corners.iter().map(|it| it.turned(axis));
                let distinct = polygon.corners.len();
                if distinct > INLINE_CORNERS {
                    return Self { corners: turned.collect(), distinct, radius: 0.0 };
                }
                for (slot, corner) in corners.iter_mut().zip(turned) {
                    *slot = corner;
                }
                return Self { corners: SmallVec::from_buf_and_len(corners, distinct), distinct, radius: 0.0 };
            }
        };
        let across = axis.perp();
        let up = axis.perp() * half_size.y;
        let right = axis * half_size.x;
        corners[0] = Corner { point: right + up, normal: across };
        corners[1] = Corner { point: up - right, normal: -axis };
        corners[2] = Corner { point: -right - up, normal: -across };
        corners[3] = Corner { point: right - up, normal: axis };
        Self { corners: SmallVec::from_buf_and_len(corners, 4), distinct, radius: shape.rolling_radius() }
    }

    /// The direction and the half length of a core that is a line.
    #[inline(always)]
    pub fn as_line(&self) -> Option<(Vec2, f32)> {
        (self.distinct == 2).then(|| (self.corners[3].normal, self.corners[3].normal.dot(self.corners[0].point)))
    }

    #[inline]
    fn face(corners: &[Corner], index: usize) -> Face {
        let (start, end) = (corners[index], corners.get(index + 1).unwrap_or(&corners[0]));
        Face { start: start.point, end: end.point, normal: start.normal }
    }

    #[inline]
    pub fn faces(&self) -> impl Iterator<Item = Face> {
        let corners = &self.corners[..];
        (0..corners.len()).map(move |index| Self::face(corners, index))
    }

    /// The corner of the core that is farthest along `direction`.
    #[inline]
    pub fn farthest(&self, direction: Vec2) -> Vec2 {
        let corners = &self.corners[..self.distinct];
        corners[highest(corners.iter().map(|corner| corner.point.dot(direction)))].point
    }

    /// The face that looks most nearly along `direction`. A circle has none.
    #[inline]
    pub fn face_toward(&self, direction: Vec2) -> Option<Face> {
        let corners = &self.corners[..];
        let index = match self.distinct {
            1 => return None,
            2 => 2 * usize::from(corners[0].normal.dot(direction) < 0.0),
            _ => highest(corners.iter().map(|corner| corner.normal.dot(direction))),
        };
        Some(Self::face(corners, index)).filter(|face| self.distinct > 2 || face.has_length())
    }

    /// The face that the core of `other`, at `offset`, is farthest out from. Four are tried at once.
    #[inline]
    pub fn clearest_face(&self, other: &Self, offset: Vec2) -> Face {
        let corners = &self.corners[..];
        let points = &other.corners[..other.distinct];
        let mut best = 0;
        let mut widest = f32::NEG_INFINITY;
        for start in (0..corners.len()).step_by(4) {
            let row = |lane: usize| corners[(start + lane).min(corners.len() - 1)].row();
            let faces = Mat4::from_cols(row(0), row(1), row(2), row(3)).transpose();
            let (x, y) = (faces.z_axis, faces.w_axis);
            let nearest = points.iter().fold(Vec4::INFINITY, |least, it| least.min(x * it.point.x + y * it.point.y));
            let gaps = nearest + (x * (offset.x - faces.x_axis) + y * (offset.y - faces.y_axis));
            let gap = gaps.max_element();
            let index = start + gaps.cmpeq(Vec4::splat(gap)).bitmask().trailing_zeros() as usize;
            (best, widest) = select_unpredictable(gap > widest, (index, gap), (best, widest));
        }
        Self::face(corners, best.min(corners.len() - 1))
    }
}

/// The index of the first of the highest.
#[inline(always)]
pub(super) fn highest(values: impl Iterator<Item = f32>) -> usize {
    let mut best = 0;
    let mut most = f32::NEG_INFINITY;
    for (index, value) in values.enumerate() {
        best = select_unpredictable(value > most, index, best);
        most = max(value, most);
    }
    best
}

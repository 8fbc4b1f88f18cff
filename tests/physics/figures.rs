//! A body of every kind of shape, for tests that must hold for all of them.

use crate::support::*;

/// Each reaches `size` below and above its origin, and no farther to the sides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Figure {
    Box,
    Ball,
    Capsule,
    Hexagon,
    Wedge,
    /// It stands on its tip.
    Diamond,
    /// A concave polygon.
    Cup,
    /// Two boxes on children.
    Compound,
    /// A closed polyline.
    Frame,
    /// A tile map.
    Raft,
    RoundedBox,
}

pub const FIGURES: [Figure; 11] = {
    use Figure::*;
    [Box, Ball, Capsule, Hexagon, Wedge, Diamond, Cup, Compound, Frame, Raft, RoundedBox]
};

impl Figure {
    /// Whether it stays as it is on a floor, though it is free to turn.
    pub fn is_steady(self) -> bool {
        !matches!(self, Self::Capsule | Self::Diamond)
    }
}

impl TestScene {
    /// With no body: the caller gives one in `bundle`.
    pub fn figure(&mut self, figure: Figure, at: Vec2, size: f32, bundle: impl Bundle) -> Entity {
        let entity = self.spawn(at.x, at.y, bundle);
        let size = size * self.units;
        let polygon = |points: &[(f32, f32)]| {
            PolygonCollider::new(points.iter().map(|&point| Vec2::from(point) * size)).expect("it is a polygon")
        };
        let half = |x: f32| (BoxCollider::new(size, 2.0 * size), Transform::from_xyz(x * size, 0.0, 0.0));
        // A line on a body is 5 mm thick.
        let inset = size - 0.0025 * self.units;
        let corners = Tile::Solid.corners().iter().map(|&corner| corner * 2.0 * inset);
        let mut body = self.entity(entity);
        match figure {
            Figure::Box => body.insert(BoxCollider::new(2.0 * size, 2.0 * size)),
            Figure::RoundedBox => body.insert(RoundedBoxCollider::new(2.0 * size, 2.0 * size, 0.3 * size)),
            Figure::Ball => body.insert(CircleCollider::new(size)),
            Figure::Capsule => body.insert(CapsuleCollider::new(0.6 * size, 0.8 * size)),
            Figure::Hexagon => {
                body.insert(polygon(&[(-0.6, -1.0), (0.6, -1.0), (1.0, 0.0), (0.6, 1.0), (-0.6, 1.0), (-1.0, 0.0)]))
            }
            Figure::Wedge => body.insert(polygon(&[(-1.0, -1.0), (0.0, 1.0), (1.0, -1.0)])),
            Figure::Diamond => body.insert(polygon(&[(0.0, -1.0), (1.0, 0.0), (0.0, 1.0), (-1.0, 0.0)])),
            Figure::Cup => {
                body.insert(polygon(&[(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (0.4, -0.2), (-0.4, -0.2), (-1.0, 1.0)]))
            }
            Figure::Compound => body.with_child(half(-0.5)).with_child(half(0.5)),
            Figure::Frame => body.insert(PolylineCollider::closed(corners).expect("it is a square")),
            Figure::Raft => body.insert(TileCollider::from_rows(Vec2::splat(size), ["##", "##"]).expect("it is a map")),
        };
        entity
    }

    /// A map of 1 m cells, with its bottom left corner at `corner`.
    pub fn map(&mut self, corner: Vec2, rows: &[&str]) -> Entity {
        let map = TileCollider::from_rows(Vec2::splat(self.units), rows).expect("it is a map");
        let center = corner + 0.5 * map.size().as_vec2();
        self.spawn(center.x, center.y, map)
    }

    pub fn line(&mut self, points: impl IntoIterator<Item = Vec2>) -> Entity {
        let points: Vec<Vec2> = points.into_iter().map(|point| point * self.units).collect();
        self.spawn(0.0, 0.0, PolylineCollider::open(points).expect("it is a line"))
    }
}

/// A falling body that does not turn, and slides freely.
pub fn slider() -> impl Bundle {
    (PriorPosition::default(), Gravity::default(), Friction(0.0))
}

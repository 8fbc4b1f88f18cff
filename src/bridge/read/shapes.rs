//! Turns collider components into the engine's convex shapes.

use bevy::{math::DVec2, prelude::*};
use smallvec::SmallVec;

use crate::{
    components::*,
    engine::PieceId,
    geometry::{
        Polygon, Shape,
        math::{max, sign},
    },
    validation::{Fault, finite, not_negative, positive},
};

/// An entity can have one collider of each kind.
#[derive(Clone, Copy)]
enum Kind {
    Box,
    Circle,
    Capsule,
    Polygon,
    Polyline,
}

/// A convex shape in its entity's frame, with the scale applied.
#[derive(Clone, Debug)]
pub(crate) struct Piece {
    pub id: PieceId,
    pub shape: Shape,
    pub center: Vec2,
    pub axis: Vec2,
}

pub(crate) type Pieces = SmallVec<[Piece; 1]>;

impl Piece {
    fn centered(kind: Kind, shape: Shape) -> Self {
        Self { id: PieceId::new(kind as u8, 0), shape, center: Vec2::ZERO, axis: Vec2::X }
    }
}

pub(super) fn is_line(id: PieceId) -> bool {
    (PieceId::new(Kind::Polyline as u8, 0)..=PieceId::new(Kind::Polyline as u8, u32::MAX)).contains(&id)
}

/// All but a tile map's, in the order of their ids. A negative `scale` mirrors them.
pub(super) fn read_pieces(entity: EntityRef, scale: Vec2, line_radius: f32) -> Result<Pieces, Fault> {
    let mut pieces = Pieces::new();
    pieces.extend(entity.get().map(|collider| of_box(collider, scale)).transpose()?);
    pieces.extend(entity.get().map(|collider| of_circle(collider, scale)).transpose()?);
    pieces.extend(entity.get().map(|collider| of_capsule(collider, scale)).transpose()?);
    if let Some(collider) = entity.get() {
        pieces.extend(of_polygon(collider, scale)?);
    }
    if let Some(collider) = entity.get() {
        pieces.extend(of_polyline(collider, scale, line_radius)?);
    }
    Ok(pieces)
}

pub(crate) fn of_box(collider: &BoxCollider, scale: Vec2) -> Result<Piece, Fault> {
    let width = positive("BoxCollider width", collider.width)? * scale.x.abs();
    let height = positive("BoxCollider height", collider.height)? * scale.y.abs();
    let size = Vec2::new(
        positive("BoxCollider width times the Transform's scale", width)?,
        positive("BoxCollider height times the Transform's scale", height)?,
    );
    Ok(Piece::centered(Kind::Box, Shape::Box { half_size: 0.5 * size }))
}

pub(crate) fn of_circle(collider: &CircleCollider, scale: Vec2) -> Result<Piece, Fault> {
    let radius = positive("CircleCollider radius", collider.radius)? * round_scale(scale);
    let radius = positive("CircleCollider radius times the Transform's scale", radius)?;
    Ok(Piece::centered(Kind::Circle, Shape::Circle { radius }))
}

pub(crate) fn of_capsule(collider: &CapsuleCollider, scale: Vec2) -> Result<Piece, Fault> {
    let radius = positive("CapsuleCollider radius", collider.radius)? * round_scale(scale);
    let length = not_negative("CapsuleCollider length", collider.length)? * round_scale(scale);
    let radius = positive("CapsuleCollider radius times the Transform's scale", radius)?;
    let half_length = 0.5 * finite("CapsuleCollider length times the Transform's scale", length)?;
    let shape = if half_length > 0.0 { Shape::Capsule { half_length, radius } } else { Shape::Circle { radius } };
    Ok(Piece { axis: Vec2::Y, ..Piece::centered(Kind::Capsule, shape) })
}

pub(crate) fn of_polygon(collider: &PolygonCollider, scale: Vec2) -> Result<Pieces, Fault> {
    let outlines = collider.pieces().map_err(|error| Fault::in_shape("PolygonCollider", error))?;
    check_scaled("PolygonCollider's size times the Transform's scale", collider.points(), scale)?;
    let piece = |(index, outline): (u32, &Vec<DVec2>)| {
        let (shape, center) = Polygon::shape(outline.iter().map(|&point| point * scale.as_dvec2()))?;
        Some(Piece { id: PieceId::new(Kind::Polygon as u8, index), shape, center, axis: Vec2::X })
    };
    let pieces: Pieces = (0..).zip(outlines.iter()).filter_map(piece).collect();
    positive("PolygonCollider's area times the Transform's scale", pieces.len() as f32)?;
    Ok(pieces)
}

pub(crate) fn of_polyline(collider: &PolylineCollider, scale: Vec2, radius: f32) -> Result<Pieces, Fault> {
    let outline = collider.outline().map_err(|error| Fault::in_shape("PolylineCollider", error))?;
    check_scaled("PolylineCollider's size times the Transform's scale", collider.points(), scale)?;
    let piece = |(index, edge): (u32, [DVec2; 2])| {
        let [start, end] = edge.map(|point| point * scale.as_dvec2());
        let length = (end - start).length();
        let half_length = 0.5 * length as f32;
        (half_length > 0.0).then(|| Piece {
            id: PieceId::new(Kind::Polyline as u8, index),
            shape: Shape::Capsule { half_length, radius },
            center: (0.5 * (start + end)).as_vec2(),
            axis: ((end - start) / length).as_vec2(),
        })
    };
    let pieces: Pieces = (0..).zip(outline.edges()).filter_map(piece).collect();
    positive("PolylineCollider's length times the Transform's scale", pieces.len() as f32)?;
    Ok(pieces)
}

fn check_scaled(subject: &'static str, points: &[Vec2], scale: Vec2) -> Result<f32, Fault> {
    finite(subject, points.iter().map(|&point| (point * scale).abs().max_element()).fold(0.0, max))
}

fn round_scale(scale: Vec2) -> f32 {
    max(scale.x.abs(), scale.y.abs())
}

/// `direction` in a frame that `scale` may mirror. It is not stretched.
pub(super) fn mirrored(direction: Vec2, scale: Vec2) -> Vec2 {
    direction * Vec2::new(sign(scale.x), sign(scale.y))
}

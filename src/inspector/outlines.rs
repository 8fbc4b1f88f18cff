//! Colliders as they are drawn. They come from components, so they follow edits during a pause.

use bevy::{ecs::query::QueryData, math::Affine2, prelude::*};

use super::{Inspector, picking::View, tile_edges};
use crate::prelude::*;

const BODY: Color = Color::srgb(0.45, 0.9, 0.55);
const STATIC: Color = Color::srgb(0.4, 0.65, 1.0);
pub(super) const SELECTED: Color = Color::srgb(1.0, 0.95, 0.6);

/// The size of the cross that marks a body with no collider, in pixels.
pub(super) const MARKER: f32 = 6.0;

/// Bounds the walk up a hierarchy that loops.
const MAX_DEPTH: usize = 1024;

#[derive(Default, Reflect, GizmoConfigGroup)]
pub(super) struct OutlineGizmos;

pub(super) type InPhysics = Or<(
    With<BoxCollider>,
    With<CircleCollider>,
    With<CapsuleCollider>,
    With<PolygonCollider>,
    With<PolylineCollider>,
    With<TileCollider>,
    With<PriorPosition>,
)>;

#[derive(QueryData)]
pub(super) struct Shapes {
    pub entity: Entity,
    transform: &'static GlobalTransform,
    rectangle: Option<&'static BoxCollider>,
    circle: Option<&'static CircleCollider>,
    capsule: Option<&'static CapsuleCollider>,
    polygon: Option<&'static PolygonCollider>,
    polyline: Option<&'static PolylineCollider>,
    map: Option<&'static TileCollider>,
    one_way: Option<&'static OneWay>,
    ignores_scale: Has<IgnoreScale>,
}

impl ShapesItem<'_, '_> {
    pub fn position(&self) -> Vec2 {
        self.transform.translation().xy()
    }

    /// The pose in the world, and a scale that is negative in y if it is mirrored.
    fn placement(&self) -> (Isometry2d, Vec2) {
        let axes = self.transform.affine().matrix3;
        let (x, y) = (axes.x_axis.xy(), axes.y_axis.xy());
        let handedness = if x.perp_dot(y) < 0.0 { -1.0 } else { 1.0 };
        let scale = if self.ignores_scale { Vec2::ONE } else { Vec2::new(x.length(), y.length()) };
        let axis = x.normalize_or(Vec2::X);
        (Isometry2d::new(self.position(), Rot2 { cos: axis.x, sin: axis.y }), scale * Vec2::new(1.0, handedness))
    }

    /// From the entity's own frame to the world.
    pub fn frame(&self) -> Affine2 {
        let (pose, scale) = self.placement();
        Affine2::from(pose) * Affine2::from_scale(scale)
    }

    /// The radius of a circle around all its colliders. It is 0 if it has none.
    pub fn reach(&self) -> f32 {
        let points = self.polygon.map(PolygonCollider::points).into_iter().chain(self.polyline.map(|it| it.points()));
        let reaches = [
            self.rectangle.map(|rectangle| 0.5 * rectangle.size().length()),
            self.circle.map(|circle| circle.radius),
            self.capsule.map(|capsule| capsule.radius + 0.5 * capsule.length),
            self.map.map(|map| 0.5 * (map.size().as_vec2() * map.cell_size).length()),
        ];
        let farthest = points.flatten().map(|point| point.length()).chain(reaches.into_iter().flatten());
        farthest.fold(0.0, f32::max) * self.placement().1.abs().max_element()
    }

    fn trace(&self, gizmos: &mut Gizmos<OutlineGizmos>, color: Color, region: Rect, pixel: f32) {
        let reach = self.reach();
        if !region.inflate(reach + MARKER * pixel).contains(self.position()) {
            return;
        }
        let ((pose, scale), frame) = (self.placement(), self.frame());
        let (round_scale, place) = (scale.abs().max_element(), |&point: &Vec2| frame.transform_point2(point));
        if let Some(rectangle) = self.rectangle {
            gizmos.rect_2d(pose, rectangle.size() * scale.abs(), color);
        }
        if let Some(radius) = self.circle.map(|circle| circle.radius * round_scale) {
            gizmos.circle_2d(pose, radius, color).resolution((radius / pixel).clamp(8.0, 48.0) as u32);
            // The spoke shows the turn.
            gizmos.line_2d(pose.translation, pose * Vec2::new(radius, 0.0), color);
        }
        if let Some(capsule) = self.capsule {
            gizmos.primitive_2d(
                &Capsule2d::new(capsule.radius * round_scale, capsule.length * round_scale),
                pose,
                color,
            );
        }
        let lines = [self.polygon.map(|it| (it.points(), true)), self.polyline.map(|it| (it.points(), it.is_closed()))];
        for (points, closed) in lines.into_iter().flatten() {
            gizmos.linestrip_2d(points.iter().chain(points.first().filter(|_| closed)).map(place), color);
        }
        if let Some(map) = self.map {
            tile_edges::visit(map, frame, region, |start, end| gizmos.line_2d(start, end, color));
        }
        if let Some(one_way) = self.one_way {
            let up = (pose.rotation * (one_way.up * scale.signum())).normalize_or_zero();
            gizmos.arrow_2d(pose.translation, pose.translation + up * 4.0 * MARKER * pixel, color);
        }
        if reach == 0.0 {
            gizmos.cross_2d(pose, 0.5 * MARKER * pixel, color);
        }
    }
}

/// The nearest body at or above `entity`.
pub(super) fn body_of<'a>(
    entity: Entity,
    is_body: impl Fn(Entity) -> bool,
    parent: impl Fn(Entity) -> Option<&'a ChildOf>,
) -> Option<Entity> {
    core::iter::successors(Some(entity), |&entity| parent(entity).map(ChildOf::parent))
        .take(MAX_DEPTH)
        .find(|&entity| is_body(entity))
}

pub(super) fn draw(
    inspector: Res<Inspector>,
    view: View,
    shapes: Query<Shapes, InPhysics>,
    bodies: Query<(), With<PriorPosition>>,
    parents: Query<&ChildOf>,
    mut gizmos: Gizmos<OutlineGizmos>,
) {
    let Some((region, pixel)) = view.region() else { return };
    if inspector.outlines {
        for shapes in shapes.iter().filter(|shapes| Some(shapes.entity) != inspector.selected) {
            let moves =
                body_of(shapes.entity, |entity| bodies.contains(entity), |entity| parents.get(entity).ok()).is_some();
            shapes.trace(&mut gizmos, if moves { BODY } else { STATIC }, region, pixel);
        }
    }
    if let Some(shapes) = inspector.selected.and_then(|selected| shapes.get(selected).ok()) {
        shapes.trace(&mut gizmos, SELECTED, region, pixel);
        if let (Some(map), Some(cell)) = (shapes.map, inspector.selected_cell) {
            let corners = Tile::Solid.corners().iter().cycle().take(5);
            let place = |&corner: &Vec2| shapes.frame().transform_point2(map.center_of(cell) + corner * map.cell_size);
            gizmos.linestrip_2d(corners.map(place), Color::WHITE);
        }
    }
}

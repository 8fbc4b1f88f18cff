//! Colliders as they are drawn. They come from components, so they follow edits during a pause.

use bevy::{ecs::query::QueryData, prelude::*};

use super::{Inspector, picking::View};
use crate::prelude::*;

const BODY: Color = Color::srgb(0.45, 0.9, 0.55);
const STATIC: Color = Color::srgb(0.4, 0.65, 1.0);
const SELECTED: Color = Color::srgb(1.0, 0.95, 0.6);

/// Half the size of the cross that marks a body with no collider, in pixels.
pub(super) const MARKER: f32 = 6.0;

/// Bounds the walk up a hierarchy that loops.
const MAX_DEPTH: usize = 1024;

#[derive(Default, Reflect, GizmoConfigGroup)]
pub(super) struct OutlineGizmos;

pub(super) type InPhysics = Or<(With<BoxCollider>, With<CircleCollider>, With<PriorPosition>)>;

#[derive(QueryData)]
pub(super) struct Shapes {
    pub entity: Entity,
    transform: &'static GlobalTransform,
    rectangle: Option<&'static BoxCollider>,
    circle: Option<&'static CircleCollider>,
    ignores_scale: Has<IgnoreScale>,
}

/// An entity's colliders, in the world.
pub(super) struct Outline {
    pub pose: Isometry2d,
    pub size: Option<Vec2>,
    pub radius: Option<f32>,
}

impl ShapesItem<'_, '_> {
    pub fn outline(&self) -> Outline {
        let axes = self.transform.affine().matrix3;
        let (x, y) = (axes.x_axis.xy(), axes.y_axis.xy());
        let scale = if self.ignores_scale { Vec2::ONE } else { Vec2::new(x.length(), y.length()) };
        let axis = x.normalize_or(Vec2::X);
        Outline {
            pose: Isometry2d::new(self.transform.translation().xy(), Rot2 { cos: axis.x, sin: axis.y }),
            size: self.rectangle.map(|rectangle| rectangle.size() * scale),
            radius: self.circle.map(|circle| circle.radius * scale.max_element()),
        }
    }
}

impl Outline {
    /// The radius of a circle around it.
    pub fn reach(&self) -> f32 {
        self.size.map_or(0.0, |size| 0.5 * size.length()).max(self.radius.unwrap_or(0.0))
    }

    /// Zero or less for a point inside.
    pub fn distance(&self, point: Vec2) -> f32 {
        let local = self.pose.inverse_transform_point(point);
        let to_box = self.size.map_or(f32::INFINITY, |size| (local.abs() - 0.5 * size).max_element());
        to_box.min(local.length() - self.radius.unwrap_or(0.0))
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
    let mut trace = |shapes: ShapesItem, color: Color, margin: f32| {
        let outline = shapes.outline();
        if !region.inflate(outline.reach() + MARKER * pixel).contains(outline.pose.translation) {
            return;
        }
        if let Some(size) = outline.size {
            gizmos.rect_2d(outline.pose, size + 2.0 * margin, color);
        }
        if let Some(radius) = outline.radius {
            let sides = (radius / pixel).clamp(8.0, 48.0) as u32;
            gizmos.circle_2d(outline.pose, radius + margin, color).resolution(sides);
            // The spoke shows the turn.
            gizmos.line_2d(outline.pose.translation, outline.pose * Vec2::new(radius, 0.0), color);
        }
        if outline.size.is_none() && outline.radius.is_none() {
            gizmos.cross_2d(outline.pose, MARKER * pixel, color);
        }
    };
    if inspector.outlines {
        for shapes in &shapes {
            let moves =
                body_of(shapes.entity, |entity| bodies.contains(entity), |entity| parents.get(entity).ok()).is_some();
            trace(shapes, if moves { BODY } else { STATIC }, 0.0);
        }
    }
    if let Some(shapes) = inspector.selected.and_then(|selected| shapes.get(selected).ok()) {
        trace(shapes, SELECTED, 2.0 * pixel);
    }
}

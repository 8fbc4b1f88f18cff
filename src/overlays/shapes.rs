//! Colliders as they are drawn. They come from components, so they follow edits during a pause.

use bevy::{ecs::query::QueryData, math::Affine2, prelude::*};

use super::{MARKER, OverlayGizmos, Sight, View, tile_edges};
use crate::{
    components::{Figure, ShapeComponent, core_and_radius, for_each_component},
    hierarchy::MAX_DEPTH,
    prelude::*,
};

const BODY: Color = Color::srgb(0.45, 0.9, 0.55);
const STATIC: Color = Color::srgb(0.4, 0.65, 1.0);
const SENSOR: Color = Color::srgb(0.8, 0.55, 1.0);
const ASLEEP: Color = Color::srgb(0.5, 0.53, 0.6);

macro_rules! shape_queries {
    ($($shape:ident),*) => {
        pub(crate) type InPhysics = Or<($(With<$shape>,)* With<TileCollider>, With<PriorPosition>)>;

        type AnyShapes = ($(Option<&'static $shape>,)*);

        #[expect(non_snake_case, reason = "each is bound to the name of its type")]
        fn figures<'a>(($($shape,)*): ($(Option<&'a $shape>,)*)) -> impl Iterator<Item = Figure<'a>> {
            [$($shape.map(ShapeComponent::figure)),*].into_iter().flatten()
        }
    };
}

for_each_component!(shapes, all shape_queries!);

#[derive(QueryData)]
pub(crate) struct Shapes {
    pub entity: Entity,
    transform: &'static GlobalTransform,
    shapes: AnyShapes,
    pub map: Option<&'static TileCollider>,
    one_way: Option<&'static OneWay>,
    ignores_scale: Has<IgnoreScale>,
}

impl ShapesItem<'_, '_> {
    pub fn position(&self) -> Vec2 {
        self.transform.translation().xy()
    }

    /// The pose in the world, and a scale that is negative in y if it is mirrored.
    pub fn placement(&self) -> (Isometry2d, Vec2) {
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
        let reaches = figures(self.shapes).map(|figure| match figure {
            Figure::Round { radius, length } => radius + 0.5 * length,
            _ => figure.bounds().min.abs().max(figure.bounds().max.abs()).length(),
        });
        let of_the_map: Option<f32> = self.map.map(|map| 0.5 * (map.size().as_vec2() * map.cell_size).length());
        reaches.chain(of_the_map).fold(0.0, f32::max) * self.placement().1.abs().max_element()
    }

    pub fn is_in(&self, Sight { region, pixel }: Sight) -> bool {
        region.contains(self.position()) || region.inflate(self.reach() + MARKER * pixel).contains(self.position())
    }

    pub fn trace(&self, gizmos: &mut Gizmos<OverlayGizmos>, color: Color, sight: Sight) {
        self.trace_moved(Isometry2d::IDENTITY, gizmos, color, sight);
    }

    /// As it would be after a move `by` in the world.
    pub fn trace_moved(&self, by: Isometry2d, gizmos: &mut Gizmos<OverlayGizmos>, color: Color, sight: Sight) {
        let Sight { region, pixel } = sight;
        let (pose, scale) = self.placement();
        let pose = by * pose;
        let frame = Affine2::from(by) * self.frame();
        let round_scale = scale.abs().max_element();
        let place = |&point: &Vec2| frame.transform_point2(point);
        for figure in figures(self.shapes) {
            match figure {
                Figure::Rectangle { size, radius: 0.0 } => gizmos.rect_2d(pose, size * scale.abs(), color),
                Figure::Rectangle { size, radius } => {
                    let (core, radius) = core_and_radius(size, radius, scale);
                    gizmos.rounded_rect_2d(pose, 2.0 * (core + radius), color).corner_radius(radius);
                }
                Figure::Polygon { first, islands, holes } => {
                    for ring in [first].into_iter().chain(islands.iter().chain(holes).map(Vec::as_slice)) {
                        gizmos.linestrip_2d(ring.iter().chain(ring.first()).map(place), color);
                    }
                }
                Figure::Terrain(terrain) => {
                    for edge in terrain.patches().into_iter().flat_map(|patch| patch.surface()) {
                        let [start, end] = edge.map(|point| place(&point.as_vec2()));
                        if !Rect::from_corners(start, end).inflate(pixel).intersect(region).is_empty() {
                            gizmos.line_2d(start, end, color);
                        }
                    }
                }
                Figure::Round { radius, length: 0.0 } => {
                    let radius: f32 = radius * round_scale;
                    gizmos.circle_2d(pose, radius, color).resolution((radius / pixel).clamp(8.0, 48.0) as u32);
                    // The spoke shows the turn.
                    gizmos.line_2d(pose.translation, pose * Vec2::new(radius, 0.0), color);
                }
                Figure::Round { radius, length } => {
                    gizmos.primitive_2d(&Capsule2d::new(radius * round_scale, length * round_scale), pose, color);
                }
                Figure::Line { points, is_closed } => {
                    gizmos.linestrip_2d(points.iter().chain(points.first().filter(|_| is_closed)).map(place), color);
                }
            }
        }
        if let Some(map) = self.map {
            tile_edges::visit(map, frame, region, |start, end| gizmos.line_2d(start, end, color));
        }
        if let Some(one_way) = self.one_way {
            let up = (pose.rotation * (one_way.up * scale.signum())).normalize_or_zero();
            gizmos.arrow_2d(pose.translation, pose.translation + up * 4.0 * MARKER * pixel, color);
        }
        if self.reach() == 0.0 {
            gizmos.cross_2d(pose, 0.5 * MARKER * pixel, color);
        }
    }
}

/// The nearest body at or above `entity`.
pub(crate) fn body_of<'a>(
    entity: Entity,
    is_body: impl Fn(Entity) -> bool,
    parent: impl Fn(Entity) -> Option<&'a ChildOf>,
) -> Option<Entity> {
    core::iter::successors(Some(entity), |&entity| parent(entity).map(ChildOf::parent))
        .take(MAX_DEPTH)
        .find(|&entity| is_body(entity))
}

pub(crate) fn draw(
    overlays: Res<Overlays>,
    view: View,
    shapes: Query<(Shapes, Has<Sensor>), InPhysics>,
    bodies: Query<Has<Sleeping>, With<PriorPosition>>,
    parents: Query<&ChildOf>,
    mut gizmos: Gizmos<OverlayGizmos>,
) {
    let Some(sight) = view.sight() else { return };
    for (shapes, is_sensor) in shapes.iter().filter(|(shapes, _)| shapes.is_in(sight)) {
        let body = body_of(shapes.entity, |entity| bodies.contains(entity), |entity| parents.get(entity).ok());
        let color = match body.and_then(|body| bodies.get(body).ok()) {
            Some(true) if overlays.sleep => ASLEEP,
            _ if !overlays.shapes => continue,
            _ if is_sensor => SENSOR,
            Some(_) => BODY,
            None => STATIC,
        };
        shapes.trace(&mut gizmos, color, sight);
    }
}

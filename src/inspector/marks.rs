//! What the inspector itself draws in the world.

use bevy::prelude::*;

use super::{
    Inspector, Timeline,
    build::{Palette, sketch::Stroke},
    handles::{self, Look},
    picking::is_a_bare_anchor,
    pointer::Hand,
    time::forecast::Forecast,
};
use crate::{
    overlays::{
        MARKER, OverlayGizmos, View, links,
        shapes::{InPhysics, Shapes},
    },
    prelude::*,
};

const SELECTED: Color = Color::srgb(1.0, 0.92, 0.45);
const HANDLE: Color = Color::WHITE;
const FORECAST: Color = Color::srgb(1.0, 0.75, 0.25);
const JUMP: Color = Color::srgb(1.0, 0.55, 0.8);
const GHOST: Color = Color::srgba(0.85, 0.88, 1.0, 0.22);
const GHOST_PATH: Color = Color::srgba(0.85, 0.88, 1.0, 0.55);

/// A forecast has a dot for this many steps.
const STEPS_PER_DOT: usize = 8;
const JUMP_PIECES: u8 = 32;
/// With nothing selected, the paths of all are drawn if they are this few.
const FEW: usize = 8;

pub(super) fn draw_selection(
    (inspector, hand, forecast): (Res<Inspector>, Res<Hand>, Res<Forecast>),
    view: View,
    shapes: Query<Shapes, InPhysics>,
    world: &World,
    mut gizmos: Gizmos<OverlayGizmos>,
) {
    let Some(sight) = view.sight() else { return };
    for shapes in shapes.iter_many(&inspector.selected).filter(|shapes| shapes.is_in(sight)) {
        shapes.trace(&mut gizmos, SELECTED, sight);
        if let Some((map, cell)) = shapes.map.zip(inspector.selected_cell) {
            let corners = Tile::Solid.corners().iter().cycle().take(5);
            let place = |&corner: &Vec2| shapes.frame().transform_point2(map.center_of(cell) + corner * map.cell_size);
            gizmos.linestrip_2d(corners.map(place), Color::WHITE);
        }
    }
    links::trace(world, inspector.selected.iter().map(|&entity| (entity, SELECTED)), &mut gizmos, sight, true);
    let anchors = inspector.selected.iter().filter(|&&entity| is_a_bare_anchor(world, entity));
    for anchor in anchors.filter_map(|&entity| world.get::<GlobalTransform>(entity)) {
        gizmos.cross_2d(anchor.translation().xy(), MARKER * sight.pixel, SELECTED);
    }
    if let Some(area) = hand.selection_box() {
        gizmos.rect_2d(area.center(), area.size(), SELECTED);
    }
    for path in &forecast.paths {
        gizmos.linestrip_2d(path.iter().copied(), FORECAST);
        for &point in path.iter().step_by(STEPS_PER_DOT) {
            gizmos.circle_2d(point, 0.3 * MARKER * sight.pixel, FORECAST).resolution(6);
        }
    }
}

pub(super) fn draw_handles(world: &World, view: View, mut gizmos: Gizmos<OverlayGizmos>) {
    let Some(sight) = view.sight() else { return };
    for handle in handles::of_the_selection(world, sight) {
        // Outlines within each other make it look solid.
        for size in [0.25, 0.5, 0.75].map(|share| share * MARKER * sight.pixel) {
            match handle.look {
                Look::Square => gizmos.rect_2d(handle.at, Vec2::splat(1.8 * size), HANDLE),
                Look::Round => _ = gizmos.circle_2d(handle.at, size, HANDLE).resolution(12),
                Look::Dot => _ = gizmos.circle_2d(handle.at, 0.5 * size, HANDLE).resolution(8),
                Look::Cross => {}
            }
        }
        for way in [Vec2::X, Vec2::Y]
            .map(|way| way * 1.6 * MARKER * sight.pixel)
            .into_iter()
            .filter(|_| handle.look == Look::Cross)
        {
            gizmos
                .arrow_2d(handle.at - way, handle.at + way, HANDLE)
                .with_double_end()
                .with_tip_length(0.4 * way.length());
        }
    }
}

/// The stroke that is under way.
pub(super) fn draw_sketch(palette: Res<Palette>, mut gizmos: Gizmos<OverlayGizmos>) {
    let Palette { tool: Some(tool), sketch, .. } = &*palette else { return };
    match tool.stroke() {
        _ if sketch.points.is_empty() => {}
        Stroke::Area => gizmos.rect_2d(sketch.area(Vec2::ZERO).center(), sketch.area(Vec2::ZERO).size(), HANDLE),
        Stroke::Disc => _ = gizmos.circle_2d(sketch.disc(0.0).0, sketch.disc(0.0).1, HANDLE),
        #[cfg(feature = "fluids")]
        Stroke::Brush => {
            for &point in &sketch.points {
                gizmos.circle_2d(point, super::build::fluids::BRUSH * sketch.snap.pixel, HANDLE);
            }
        }
        Stroke::Line | Stroke::Corners => {
            gizmos.linestrip_2d(sketch.snapped(), HANDLE);
            for corner in sketch.snapped() {
                gizmos.circle_2d(corner, 0.7 * MARKER * sketch.snap.pixel, HANDLE).resolution(12);
            }
        }
    }
}

/// A full jump and a short one, at top speed to either side, from each selected character's middle.
pub(super) fn draw_jumps(
    (inspector, settings): (Res<Inspector>, Option<Res<VerletSettings>>),
    characters: Query<(&Character, &CharacterState, &Gravity, &GlobalTransform)>,
    mut gizmos: Gizmos<OverlayGizmos>,
) {
    let Some(settings) = settings else { return };
    for (tuning, state, gravity, transform) in characters.iter_many(&inspector.selected).take(FEW) {
        let gravity = gravity.acceleration(state.local_gravity.unwrap_or(settings.gravity));
        let Some(up) = (-gravity).try_normalize() else { continue };
        for (speed, color) in tuning.jump_speeds(gravity.length()).into_iter().zip([JUMP, JUMP.with_alpha(0.35)]) {
            for sideways in [-tuning.top_speed, tuning.top_speed] {
                let point = |piece: u8| {
                    let time = 2.0 * speed / gravity.length() * f32::from(piece) / f32::from(JUMP_PIECES);
                    transform.translation().xy() + (up * speed + up.perp() * sideways + 0.5 * gravity * time) * time
                };
                gizmos.linestrip_2d((0..=JUMP_PIECES).map(point), color);
            }
        }
    }
}

pub(super) fn draw_ghost(
    (inspector, timeline): (Res<Inspector>, Res<Timeline>),
    view: View,
    shapes: Query<Shapes, InPhysics>,
    (children, parents, bodies): (Query<&Children>, Query<&ChildOf>, Query<&PriorPosition>),
    mut gizmos: Gizmos<OverlayGizmos>,
) {
    let (Some(sight), ghost) = (view.sight(), &timeline.ghost) else { return };
    let body_of =
        |entity: Entity| crate::overlays::shapes::body_of(entity, |it| bodies.contains(it), |it| parents.get(it).ok());
    let selected: Vec<Entity> = inspector.selected.iter().take(FEW).filter_map(|&entity| body_of(entity)).collect();
    for (&entity, path) in &ghost.paths {
        let body = timeline.current_id(entity);
        if selected.contains(&body) || (selected.is_empty() && ghost.paths.len() <= FEW) {
            gizmos.linestrip_2d(path.poses.iter().map(|pose| pose.translation), GHOST_PATH);
        }
        let Some((then, own)) = ghost.pose_at(path, timeline.now()).zip(shapes.get(body).ok()) else { continue };
        // A body is drawn up to a step behind.
        let lag = bodies.get(body).map_or(0.0, |prior| prior.velocity().length() * prior.step);
        let now = own.placement().0;
        if then.translation.distance(now.translation) > lag + 2.0 * sight.pixel
            && sight.region.inflate(own.reach()).contains(then.translation)
        {
            let parts = children.iter_descendants(body).filter(|&part| body_of(part) == Some(body));
            for part in shapes.iter_many(parts).chain([own]) {
                part.trace_moved(then * now.inverse(), &mut gizmos, GHOST, sight);
            }
        }
    }
}

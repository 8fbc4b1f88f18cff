//! Links and joints as they are drawn.

use bevy::prelude::*;

use super::{
    Inspector,
    outlines::{MARKER, OutlineGizmos, SELECTED},
    picking::View,
};
use crate::prelude::*;

const IDLE: Color = Color::srgb(0.55, 0.75, 0.85);
const LOADED: Color = Color::srgb(1.0, 0.2, 0.15);

/// How near a link is to breaking or, if it can't break, to the `heaviest` force on any.
fn strain(state: &LinkState, breakable: Option<&Breakable>, heaviest: f32) -> f32 {
    let limits = breakable.copied().unwrap_or_default();
    let loads =
        [(state.force.length(), limits.force), (state.torque.abs(), limits.torque), (state.stretch, limits.stretch)];
    let shares = loads.into_iter().filter_map(|(load, limit)| Some(load / limit?));
    let share = shares.reduce(f32::max).unwrap_or(state.force.length() / heaviest);
    if share.is_nan() { 0.0 } else { share.clamp(0.0, 1.0) }
}

pub(super) fn draw(
    inspector: Res<Inspector>,
    view: View,
    links: LinkQuery,
    kinds: Query<(Option<&Link>, Option<&Breakable>)>,
    transforms: Query<&GlobalTransform>,
    mut gizmos: Gizmos<OutlineGizmos>,
) {
    let Some((_, pixel)) = view.region() else { return };
    let states: Vec<LinkState> = if inspector.outlines {
        links.iter().collect()
    } else {
        inspector.selected.and_then(|it| links.get(it)).into_iter().collect()
    };
    let heaviest = states.iter().map(|state| state.force.length()).fold(0.0, f32::max);
    for state in states {
        let (link, breakable) = kinds.get(state.link).unwrap_or_default();
        let color = if inspector.selected == Some(state.link) {
            SELECTED
        } else {
            IDLE.mix(&LOADED, strain(&state, breakable, heaviest))
        };
        // The drawn poses are smoothed, and a link must stay on them.
        let drawn = |link: &Link, side: usize| {
            Some(transforms.get(state.ends[side]).ok()?.transform_point(link.anchors[side].extend(0.0)).xy())
        };
        let [first, second] = [0, 1].map(|side| link.and_then(|link| drawn(link, side)).unwrap_or(state.points[side]));
        gizmos.line_2d(first, second, color);
        if link.is_none() {
            gizmos.circle_2d(second, MARKER * pixel, color).resolution(12);
        }
    }
}

/// The link that is nearest to `point`, if one is within `reach`.
pub(super) fn nearest(links: &LinkQuery, point: Vec2, reach: f32) -> Option<Entity> {
    let distance = |[first, second]: [Vec2; 2]| {
        let along = (point - first).dot(second - first) / first.distance_squared(second).max(f32::MIN_POSITIVE);
        point.distance(first.lerp(second, along.clamp(0.0, 1.0)))
    };
    let near =
        links.iter().map(|state| (distance(state.points), state.link)).filter(|&(distance, _)| distance <= reach);
    near.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, link)| link)
}

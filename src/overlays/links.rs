//! Links and joints as they are drawn.

use bevy::{ecs::system::SystemParam, prelude::*};

use super::{MARKER, OverlayGizmos, Sight, View};
use crate::prelude::*;

const IDLE: Color = Color::srgb(0.55, 0.75, 0.85);
const LOADED: Color = Color::srgb(1.0, 0.2, 0.15);

#[derive(SystemParam)]
pub(crate) struct Links<'w, 's> {
    pub states: LinkQuery<'w, 's>,
    distances: Query<'w, 's, &'static Link>,
    pulleys: Query<'w, 's, &'static PulleyJoint>,
    transforms: Query<'w, 's, &'static GlobalTransform>,
}

impl Links<'_, '_> {
    pub fn trace(&self, state: &LinkState, gizmos: &mut Gizmos<OverlayGizmos>, color: Color, sight: Sight) {
        let link = self.distances.get(state.link).ok();
        let margin = MARKER * sight.pixel;
        // The drawn poses are smoothed, and a link must stay on them.
        let drawn = |link: &Link, side: usize| {
            Some(self.transforms.get(state.ends[side]).ok()?.transform_point(link.anchors[side].extend(0.0)).xy())
        };
        let [first, second] = [0, 1].map(|side| link.and_then(|link| drawn(link, side)).unwrap_or(state.points[side]));
        // A pulley has rings at its sheaves, and any other joint one at its second point.
        let sheaves: Option<[Vec2; 2]> = self.pulleys.get(state.link).ok().map(|pulley| pulley.sheaves);
        let path = [first].into_iter().chain(sheaves.into_iter().flatten()).chain([second]);
        let bounds: Rect = path.clone().fold(Rect::EMPTY, |bounds, point| bounds.union_point(point));
        if !bounds.inflate(margin).intersect(sight.region).is_empty() {
            for (from, to) in path.clone().zip(path.skip(1)) {
                gizmos.line_2d(from, to, color);
            }
            for ring in sheaves.into_iter().flatten().chain((link.is_none() && sheaves.is_none()).then_some(second)) {
                gizmos.circle_2d(ring, margin, color).resolution(12);
            }
        }
    }
}

/// How near a link is to breaking or, if it can't break, to the `heaviest` force on any.
fn strain(state: &LinkState, breakable: Option<&Breakable>, heaviest: f32) -> f32 {
    let limits = breakable.copied().unwrap_or_default();
    let loads =
        [(state.force.length(), limits.force), (state.torque.abs(), limits.torque), (state.stretch, limits.stretch)];
    let shares = loads.into_iter().filter_map(|(load, limit)| Some(load / limit?));
    let share = shares.reduce(f32::max).unwrap_or(state.force.length() / heaviest);
    if share.is_nan() { 0.0 } else { share.clamp(0.0, 1.0) }
}

pub(crate) fn draw(view: View, links: Links, limits: Query<&Breakable>, mut gizmos: Gizmos<OverlayGizmos>) {
    let Some(sight) = view.sight() else { return };
    let states: Vec<LinkState> = links.states.iter().collect();
    let heaviest = states.iter().map(|state| state.force.length()).fold(0.0, f32::max);
    for state in states {
        let color = IDLE.mix(&LOADED, strain(&state, limits.get(state.link).ok(), heaviest));
        links.trace(&state, &mut gizmos, color, sight);
    }
}

//! Links and joints as they are drawn.

use bevy::prelude::*;

use super::{
    OverlayGizmos, Sight, View,
    figure::{Form, HasFigure, LinkFigure, drawn_frame},
    joints::{Pen, RAIL},
};
use crate::prelude::*;

const IDLE: Color = Color::srgb(0.55, 0.75, 0.85);
const LOADED: Color = Color::srgb(1.0, 0.2, 0.15);

/// With more joints and springs than this in view, their limits, motors and coils would only be clutter.
const MAX_DETAILED: usize = 150;

/// Draws those of `links` that are in view. Unless they `are_selected`, signs that would hide a small mechanism are left out.
pub(crate) fn trace(
    world: &World,
    links: impl Iterator<Item = (Entity, Color)>,
    gizmos: &mut Gizmos<OverlayGizmos>,
    sight: Sight,
    are_selected: bool,
) {
    let region: Rect = sight.region.inflate(RAIL * sight.pixel);
    let in_view = |(link, color): (Entity, Color)| {
        let figure: LinkFigure = LinkFigure::of(world, link, drawn_frame)?;
        let bounds: Rect = figure.path().fold(Rect::EMPTY, |bounds, point| bounds.union_point(point));
        (bounds.min.cmple(region.max).all() && region.min.cmple(bounds.max).all()).then_some((figure, color))
    };
    let figures: Vec<(LinkFigure, Color)> = links.filter_map(in_view).collect();
    let has_signs =
        |(figure, _): &&(LinkFigure, Color)| !matches!(figure.form, Form::Distance(LinkKind::Rod | LinkKind::Rope));
    let is_detailed: bool = figures.iter().filter(has_signs).count() <= MAX_DETAILED;
    for (figure, color) in &figures {
        let mut pen = Pen { gizmos, color: *color, pixel: sight.pixel };
        if is_detailed && (are_selected || pen.has_room_for_signs(figure)) {
            pen.detailed(figure)
        } else {
            pen.plain(figure)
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

pub(crate) fn draw(
    world: &World,
    view: View,
    (links, states): (Query<(Entity, Option<&Breakable>), HasFigure>, LinkQuery),
    mut gizmos: Gizmos<OverlayGizmos>,
) {
    let Some(sight) = view.sight() else { return };
    let links: Vec<(Entity, Option<&Breakable>, Option<LinkState>)> =
        links.iter().map(|(link, breakable)| (link, breakable, states.get(link))).collect();
    let heaviest: f32 = links.iter().filter_map(|(.., state)| *state).map(|it| it.force.length()).fold(0.0, f32::max);
    let colored = links.iter().map(|&(link, breakable, state)| {
        (link, IDLE.mix(&LOADED, state.map_or(0.0, |state| strain(&state, breakable, heaviest))))
    });
    trace(world, colored, &mut gizmos, sight, false);
}

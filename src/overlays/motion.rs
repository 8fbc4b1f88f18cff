//! Velocities, contacts, forces and bounds as they are drawn.

use bevy::prelude::*;

use super::{MARKER, OverlayGizmos, Sight, View};
use crate::{bridge::DebugView, prelude::*};

const VELOCITY: Color = Color::srgb(0.3, 0.9, 0.95);
const CONTACT: Color = Color::srgb(1.0, 0.55, 0.2);
const PULLS: [Color; 3] = [Color::srgb(0.45, 0.6, 1.0), Color::srgb(0.95, 0.85, 0.3), Color::srgb(1.0, 0.45, 0.75)];
const BOUNDS: Color = Color::srgba(0.8, 0.8, 0.85, 0.3);
const WORLD_BOUNDS: Color = Color::srgb(1.0, 0.35, 0.3);

const VELOCITY_SECONDS: f32 = 0.1;
/// The arrow for 10 m/s², in pixels. Larger ones grow by the square root, and so do contacts' lines.
const ONE_G: f32 = 36.0;
/// The line for the hardest contact in view, in pixels.
const HARDEST: f32 = 40.0;

fn arrow(gizmos: &mut Gizmos<OverlayGizmos>, start: Vec2, run: Vec2, color: Color, Sight { region, pixel }: Sight) {
    if run.length() > 2.0 * pixel && !Rect::from_corners(start, start + run).inflate(pixel).intersect(region).is_empty()
    {
        gizmos.arrow_2d(start, start + run, color).with_tip_length((MARKER * pixel).min(0.5 * run.length()));
    }
}

pub(super) fn draw_velocities(
    view: View,
    bodies: Query<(&GlobalTransform, &PriorPosition), Without<Sleeping>>,
    mut gizmos: Gizmos<OverlayGizmos>,
) {
    let Some(sight) = view.sight() else { return };
    for (transform, prior) in &bodies {
        if sight.region.contains(prior.get()) {
            gizmos.circle_2d(prior.get(), 0.4 * MARKER * sight.pixel, VELOCITY).resolution(6);
        }
        arrow(&mut gizmos, transform.translation().xy(), prior.velocity() * VELOCITY_SECONDS, VELOCITY, sight);
    }
}

pub(super) fn draw_contacts(view: View, debug_view: DebugView, mut gizmos: Gizmos<OverlayGizmos>) {
    let Some(Sight { region, pixel }) = view.sight() else { return };
    let contacts: Vec<(Vec2, Vec2, f32)> =
        debug_view.contacts(region).map(|it| (it.point, it.normal, it.impulse)).collect();
    let hardest = contacts.iter().map(|&(.., impulse)| impulse).fold(f32::MIN_POSITIVE, f32::max);
    for (point, normal, impulse) in contacts {
        let half = normal * 0.5 * HARDEST * pixel * (impulse.max(0.0) / hardest).sqrt();
        gizmos.circle_2d(point, 0.4 * MARKER * pixel, CONTACT).resolution(4);
        gizmos.line_2d(point - half, point + half, CONTACT);
    }
}

pub(super) fn draw_forces(
    view: View,
    debug_view: DebugView,
    settings: Res<VerletSettings>,
    bodies: Query<(Entity, &GlobalTransform), With<PriorPosition>>,
    mut gizmos: Gizmos<OverlayGizmos>,
) {
    let Some(sight) = view.sight() else { return };
    let seen =
        bodies.iter().map(|(body, it)| (body, it.translation().xy())).filter(|&(_, at)| sight.region.contains(at));
    for (origin, (center, pulls)) in seen.filter_map(|(body, origin)| Some((origin, debug_view.pulls(body)?))) {
        for (pull, color) in pulls.into_iter().zip(PULLS) {
            let length = ONE_G * sight.pixel * (pull.length() / (10.0 * settings.units_per_meter)).sqrt();
            arrow(&mut gizmos, origin + center, pull.normalize_or_zero() * length, color, sight);
        }
    }
}

pub(super) fn draw_bounds(
    view: View,
    debug_view: DebugView,
    settings: Res<VerletSettings>,
    mut gizmos: Gizmos<OverlayGizmos>,
) {
    let Some(Sight { region, .. }) = view.sight() else { return };
    debug_view.bounds(region, |bounds| gizmos.rect_2d(bounds.center(), bounds.size(), BOUNDS));
    if let Some(bounds) = settings.bounds {
        gizmos.rect_2d(bounds.center(), bounds.size(), WORLD_BOUNDS);
    }
}

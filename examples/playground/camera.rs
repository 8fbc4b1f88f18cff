//! Frames each scene between the panels. The wheel zooms, and the middle button pans.

use bevy::{
    input::mouse::{AccumulatedMouseScroll, MouseScrollUnit},
    prelude::*,
};
use bevy_verlet2d::prelude::*;

use crate::stage::Backdrop;

/// The pixels that the menu and the inspector take at the left and right.
const PANELS: Vec2 = Vec2::new(180.0, 340.0);
/// And the time bar, at the bottom.
const BAR: f32 = 66.0;
pub const NARROW: f32 = 860.0;

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, |mut commands: Commands| _ = commands.spawn(Camera2d));
    app.add_systems(Update, (frame_the_scene, pan_and_zoom));
}

type Solids<'w, 's> =
    Query<'w, 's, (&'static Transform, Option<&'static BoxCollider>), (Without<Camera>, Without<ChildOf>)>;

fn frame_the_scene(
    (backdrop, solids): (Option<Single<&Backdrop>>, Solids),
    window: Single<&Window>,
    mut camera: Single<&mut Transform, With<Camera>>,
    mut framed: Local<(Option<Rect>, Vec2)>,
) {
    let view: Option<Rect> = backdrop.map(|backdrop| backdrop.view);
    if std::mem::replace(&mut *framed, (view, window.size())) == *framed {
        return;
    }
    let bounds_of = |(transform, shape): (&Transform, Option<&BoxCollider>)| {
        Rect::from_center_size(transform.translation.xy(), shape.map_or(Vec2::splat(100.0), BoxCollider::size))
    };
    let Some(view) = view.or_else(|| solids.iter().map(bounds_of).reduce(|a, b| a.union(b))) else { return };
    // In a narrow window the menu is folded.
    let panels: Vec2 = if window.width() < NARROW { PANELS.with_x(0.0) } else { PANELS };
    let room = (window.size() - Vec2::new(panels.element_sum(), BAR)).max(Vec2::splat(200.0));
    let scale = 1.08 * (view.size() / room).max_element();
    let center = view.center() + 0.5 * Vec2::new(panels.y - panels.x, -BAR) * scale;
    **camera = Transform::from_translation(center.extend(0.0)).with_scale(Vec3::new(scale, scale, 1.0));
}

fn pan_and_zoom(
    scroll: Res<AccumulatedMouseScroll>,
    buttons: Res<ButtonInput<MouseButton>>,
    window: Single<&Window>,
    mut camera: Single<&mut Transform, With<Camera>>,
    mut last_cursor: Local<Vec2>,
) {
    let Some(cursor) = window.cursor_position() else { return };
    let cursor = (cursor - 0.5 * window.size()) * Vec2::new(1.0, -1.0);
    let notches = scroll.delta.y / if scroll.unit == MouseScrollUnit::Line { 1.0 } else { 50.0 };
    let old_scale = camera.scale.x;
    let held = if buttons.pressed(MouseButton::Middle) { *last_cursor } else { cursor };
    let scale = (old_scale * 0.88_f32.powf(notches)).clamp(0.05, 500.0);
    // The point that was under the cursor stays under it.
    camera.translation += (held * old_scale - cursor * scale).extend(0.0);
    camera.scale = Vec3::new(scale, scale, 1.0);
    *last_cursor = cursor;
}

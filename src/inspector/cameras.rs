//! Keeps egui on the camera that draws last to the window, as a game's cameras come and go.
//!
//! `bevy_egui` attaches to the first camera that it sees, once. A camera of the inspector's own would show up in the
//! game's queries, so the context is moved between the game's. One that the app has placed itself is left alone.

use bevy::{camera::CameraOutputMode, ecs::system::SystemState, prelude::*};
use bevy_egui::{
    EguiContext, EguiContextSettings, EguiGlobalSettings, EguiInput, EguiManagedTextures, EguiOutput, EguiZoomFactor,
    PrimaryEguiContext, egui,
    input::{EguiContextPointerPosition, WindowToEguiContextMap},
    render::{EguiCameraView, EguiViewTarget},
};

use super::{Timeline, screens::Screens, time::stand_in};
use crate::hierarchy::unfiltered;

/// A context that `bevy_egui` or the inspector has attached.
#[derive(Component, Clone)]
#[component(clone_behavior = Ignore)]
struct Roaming;

/// What moves along with a context.
type Belongings = (EguiContextSettings, EguiInput, EguiOutput, EguiZoomFactor, EguiContextPointerPosition);

type Cameras<'w, 's> = (Screens<'w, 's>, Query<'w, 's, (Entity, Ref<'static, Camera>)>);

pub(super) struct Host {
    /// Disabled ones too, since two that are enabled at once make `bevy_egui` panic.
    holders: QueryState<Entity, With<PrimaryEguiContext>>,
    /// It outlives its camera, with the app's fonts and textures.
    last: Option<(Entity, EguiContext)>,
}

impl FromWorld for Host {
    fn from_world(world: &mut World) -> Self {
        Self { holders: unfiltered(world), last: None }
    }
}

/// Runs just before egui's pass.
pub(super) fn keep_egui_on_top(
    world: &mut World,
    mut host: Local<Host>,
    cameras: &mut SystemState<Cameras<'static, 'static>>,
) {
    let is_automatic: bool = world.resource::<EguiGlobalSettings>().auto_create_primary_context;
    let (mut roaming, placed): (Vec<Entity>, Vec<Entity>) =
        host.holders.iter(world).partition(|&holder| is_roaming(world.entity(holder), is_automatic));
    let Ok(cameras) = cameras.get(world) else { return };
    let best: Option<(Entity, Entity)> = best_camera(world, &cameras, &roaming);
    let cursor: Option<Vec2> = best.and_then(|(_, window)| world.get::<Window>(window)?.cursor_position());
    if best.is_some_and(|(camera, _)| !stand_in::is_on_one(world, camera)) {
        stand_in::dismiss_all(world);
    }

    // The one that has been in use comes first.
    roaming.sort_by_key(|&holder| host.last.as_ref().is_none_or(|(last, _)| *last != holder));
    let wanted: Option<Entity> = best.map(|(camera, _)| camera).or(roaming.first().copied());
    let wanted: Option<Entity> = wanted.filter(|_| placed.is_empty() && (is_automatic || !roaming.is_empty()));
    let mut belongings: Option<Belongings> = None;
    for &holder in roaming.iter().filter(|&&holder| Some(holder) != wanted) {
        let Ok(mut holder) = world.get_entity_mut(holder) else { continue };
        if belongings.is_none() {
            host.last = holder.get::<EguiContext>().map(|context| (holder.id(), context.clone()));
            belongings = holder.take();
        }
        holder.remove_with_requires::<(PrimaryEguiContext, Roaming)>();
    }
    let Some(mut camera) = wanted.and_then(|camera| world.get_entity_mut(camera).ok()) else { return };
    let id: Entity = camera.id();
    let mut heir_of: Option<Entity> = None;
    if !camera.contains::<PrimaryEguiContext>() {
        if let Some((old, context)) = host.last.clone() {
            camera.insert(context);
            heir_of = Some(old);
        }
        if let Some(belongings) = belongings {
            camera.insert(belongings);
        } else if let Some(cursor) = cursor {
            // `bevy_egui` puts a click where it last saw the pointer move.
            let zoom: f32 = host.last.as_mut().map_or(1.0, |(_, context)| context.get_mut().zoom_factor());
            camera.insert(EguiContextPointerPosition { position: egui::pos2(cursor.x, cursor.y) / zoom });
        }
    }
    if !camera.contains::<Roaming>() {
        camera.insert_if_new((PrimaryEguiContext, Roaming));
        host.last = camera.get::<EguiContext>().map(|context| (id, context.clone()));
        hand_on_textures(world, heir_of, id);
    }
    if let Some((_, window)) = best {
        route_input(world, id, window);
    }
}

/// The app gives a camera its context as it spawns it, or turns off `bevy_egui`'s own choice.
fn is_roaming(holder: EntityRef, is_automatic: bool) -> bool {
    let added = [holder.get_change_ticks::<Camera>(), holder.get_change_ticks::<PrimaryEguiContext>()];
    let came_later: bool = matches!(added, [Some(camera), Some(context)] if camera.added != context.added);
    holder.contains::<Roaming>() || (is_automatic && came_later)
}

/// Returns it with its window.
fn best_camera(world: &World, (screens, cameras): &Cameras, holders: &[Entity]) -> Option<(Entity, Entity)> {
    // During a rewind the game's cameras are not as it wants them, so the panel stays where it is.
    let stays: bool = world.resource::<Timeline>().cursor.is_some();
    let ranked = cameras.iter().filter_map(|(entity, camera)| {
        let window: Entity = screens.window_of(entity)?;
        let is_holder: bool = holders.contains(&entity);
        let draws: bool = camera.is_active && !matches!(camera.output_mode, CameraOutputMode::Skip);
        // `bevy_egui` may yet attach to one that has only just come, and the context of another is the app's.
        let is_free: bool = is_holder || !(camera.is_added() || world.get::<EguiContext>(entity).is_some());
        let is_whole: bool = camera.viewport.is_none();
        let standing = (is_holder && stays, !stand_in::is_on_one(world, entity), screens.is_primary(window));
        (draws && is_free).then_some(((standing, is_whole, camera.order, is_holder, entity), window))
    });
    ranked.max().map(|((.., camera), window)| (camera, window))
}

/// `bevy_egui` keeps a context's textures under its entity, and never frees those of one that is gone.
fn hand_on_textures(world: &mut World, old: Option<Entity>, new: Entity) {
    let textures = core::mem::take(&mut world.resource_mut::<EguiManagedTextures>().0);
    let renamed =
        textures.into_iter().map(|((owner, id), it)| ((if Some(owner) == old { new } else { owner }, id), it));
    let kept = renamed.filter(|&((owner, _), _)| world.get::<EguiContext>(owner).is_some()).collect();
    world.resource_mut::<EguiManagedTextures>().0 = kept;
}

/// `bevy_egui` looks for a context's window only as it is added.
fn route_input(world: &mut World, camera: Entity, window: Entity) {
    if world.resource::<WindowToEguiContextMap>().context_to_window.get(&camera) != Some(&window) {
        let routes = world.resource_mut::<WindowToEguiContextMap>().into_inner();
        for contexts in routes.window_to_contexts.values_mut() {
            contexts.remove(&camera);
        }
        routes.window_to_contexts.entry(window).or_default().insert(camera);
        routes.context_to_window.insert(camera, window);
    }
}

/// Runs in the render world. `bevy_egui` leaves a camera that has lost its context pointing at the last frame's view, and
/// then panics on that.
pub(super) fn forget_old_views(
    cameras: Query<(Entity, &EguiCameraView)>,
    views: Query<(), With<EguiViewTarget>>,
    mut commands: Commands,
) {
    for (camera, _) in cameras.iter().filter(|(_, view)| !views.contains(view.0)) {
        commands.entity(camera).remove::<EguiCameraView>();
    }
}

//! The physics, drawn with gizmos.

pub(crate) mod figure;
#[cfg(feature = "fluids")]
mod fluids;
pub(crate) mod joints;
pub(crate) mod links;
mod motion;
pub(crate) mod shapes;
mod tile_edges;
mod view;

use bevy::{ecs::schedule::ScheduleLabel, gizmos::GizmoPlugin, prelude::*};

#[cfg(feature = "inspector")]
pub(crate) use view::Eye;
pub(crate) use view::{Sight, View};

use crate::{VerletPlugin, plugin::set_aside};

/// Draws the [`Overlays`], with no panel. It needs the feature `overlays`. The inspector adds it.
///
/// ```no_run
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// fn show_contacts(mut overlays: ResMut<Overlays>) {
///     overlays.contacts = true;
/// }
///
/// App::new()
///     .add_plugins((DefaultPlugins, VerletPlugin::default(), VerletOverlayPlugin::default()))
///     .add_systems(Startup, show_contacts)
///     .run();
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct VerletOverlayPlugin {}

/// What [`VerletOverlayPlugin`] draws. Only what is in view is drawn. Shapes, links and sleep are on by default.
#[derive(Resource, Reflect, Clone, Debug, PartialEq)]
#[reflect(Resource, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
#[non_exhaustive]
pub struct Overlays {
    /// Whether any of them is drawn.
    #[reflect(@crate::components::Tunability::Hidden)]
    pub visible: bool,
    /// Bodies are green, static colliders blue and sensors violet. A cross is a body with no collider.
    pub shapes: bool,
    /// Links and joints, redder as they near breaking or, if they can't break, the heaviest load. Limits are yellow, and
    /// the way that a motor drives is orange.
    pub links: bool,
    /// Sleeping bodies are grey.
    pub sleep: bool,
    /// A ring at each body's prior position, and an arrow to where it will be in a tenth of a second.
    pub velocities: bool,
    /// A dot at each contact, and a line along its normal that grows with its impulse.
    pub contacts: bool,
    /// Arrows for gravity (blue), `Acceleration` (yellow) and `Forces` (pink), by the acceleration that each gives.
    pub forces: bool,
    /// The padded box around each collider that pairs are found by, and the settings' `bounds`.
    pub bounds: bool,
}

impl Default for Overlays {
    fn default() -> Self {
        let off = false;
        Self {
            visible: true,
            shapes: true,
            links: true,
            sleep: true,
            velocities: off,
            contacts: off,
            forces: off,
            bounds: off,
        }
    }
}

#[derive(Default, Reflect, GizmoConfigGroup)]
pub(crate) struct OverlayGizmos;

/// The size of a marker, in pixels.
pub(crate) const MARKER: f32 = 6.0;

impl Plugin for VerletOverlayPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<Overlays>().register_type::<Overlays>();
    }

    // Only now is it known which plugins the app has.
    fn finish(&self, app: &mut App) {
        if !app.is_plugin_added::<VerletPlugin>() || !app.is_plugin_added::<GizmoPlugin>() {
            return warn!(
                "VerletOverlayPlugin has nothing to draw, or nothing to draw with. Add VerletPlugin and DefaultPlugins."
            );
        }
        install(app);
    }
}

pub(crate) fn install(app: &mut App) {
    let when = |is_on: fn(&Overlays) -> bool| move |overlays: Res<Overlays>| is_on(&overlays);
    let systems = (
        view::draw_on_the_physics_layers,
        shapes::draw.run_if(when(|it| it.shapes || it.sleep)),
        #[cfg(feature = "fluids")]
        fluids::draw.run_if(when(|it| it.shapes)),
        links::draw.run_if(when(|it| it.links)),
        motion::draw_velocities.run_if(when(|it| it.velocities)),
        motion::draw_contacts.run_if(when(|it| it.contacts)),
        motion::draw_forces.run_if(when(|it| it.forces)),
        motion::draw_bounds.run_if(when(|it| it.bounds)),
    );
    // A sync point after each would take time even while they are hidden.
    let systems = systems.chain_ignore_deferred().after(TransformSystems::Propagate);
    // Nothing is drawn from a fixed step, so the group's systems there would be idle.
    let fixed = [RunFixedMainLoop.intern(), FixedFirst.intern(), FixedLast.intern()];
    drop(set_aside(app, fixed, |app| _ = app.init_gizmo_group::<OverlayGizmos>()));
    app.add_systems(PostUpdate, systems.run_if(when(|it| it.visible)));
    app.world_mut().resource_mut::<GizmoConfigStore>().config_mut::<OverlayGizmos>().0.line.width = 1.5;
}

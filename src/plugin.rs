//! The plugin, and the order of a step.

use bevy::{
    ecs::schedule::{InternedScheduleLabel, ScheduleLabel},
    prelude::*,
};

use crate::{
    bridge::{self, VerletStep, VerletSystems},
    components::{self, VerletSettings},
    destruction, gameplay, scene_files,
};

/// Runs the physics. It needs nothing beyond `MinimalPlugins`.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// let mut app = App::new();
/// let plugin = VerletPlugin::default().with_units_per_meter(16.0).with_settings(|s| s.substep_hz = 480.0);
/// app.add_plugins((MinimalPlugins, plugin));
/// assert_eq!(app.world().resource::<VerletSettings>().gravity.y, -9.83 * 16.0);
/// ```
#[derive(Clone, Debug)]
pub struct VerletPlugin {
    /// `None` leaves alone any settings that the app already has.
    settings: Option<VerletSettings>,
    schedule: InternedScheduleLabel,
}

impl Plugin for VerletPlugin {
    fn build(&self, app: &mut App) {
        use VerletSystems::{Despawn, Smooth};

        match &self.settings {
            Some(settings) => app.insert_resource(settings.clone()),
            None => app.init_resource::<VerletSettings>(),
        };
        components::register_types(app);
        gameplay::install(app);
        destruction::install(app);
        #[cfg(any(feature = "mesh", feature = "sprite"))]
        crate::art::install(app);
        #[cfg(feature = "tilemap_chunk")]
        crate::levels::install_chunks(app);
        #[cfg(all(feature = "fluids", feature = "mesh"))]
        crate::fluid_surface::install(app);
        scene_files::install(app);
        bridge::install(app.world_mut());
        add_steps(app, VerletStep.intern());
        // Another plugin may have chosen already.
        if !app.world().contains_resource::<StepsIn>() {
            move_steps_to(app, self.schedule);
        }

        app.configure_sets(PostUpdate, Smooth.after(Despawn).before(TransformSystems::Propagate));
        app.add_systems(PostUpdate, bridge::draw_between_steps.in_set(Smooth));
        app.add_systems(PostUpdate, bridge::restore_true_poses.after(Smooth).after(TransformSystems::Propagate));
        bridge::follow_frames(app);
    }
}

fn add_steps(app: &mut App, schedule: InternedScheduleLabel) {
    use VerletSystems::*;

    app.configure_sets(schedule, (Prepare, Integrate, Collide, Solve, Writeback, Despawn).chain());
    let steps = (
        (bridge::prepare, gameplay::throw_unmet_preconditions).chain().in_set(Prepare),
        (gameplay::before_step, bridge::integrate).chain().in_set(Integrate),
        bridge::collide.in_set(Collide),
        bridge::solve.in_set(Solve),
        (bridge::write_back, gameplay::after_step).chain().in_set(Writeback),
        bridge::despawn_flagged.in_set(Despawn),
    );
    app.add_systems(schedule, steps.in_set(Steps));
    #[cfg(feature = "fluids")]
    app.add_systems(schedule, gameplay::stir_fluids.after(bridge::integrate).in_set(Integrate).in_set(Steps));
}

/// The crate's own systems in a step.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
struct Steps;

#[derive(Resource)]
struct StepsIn(InternedScheduleLabel);

#[cfg(feature = "presets")]
pub(crate) fn stepping_schedules(world: &World) -> Vec<InternedScheduleLabel> {
    let own = world.get_resource::<StepsIn>().map(|it| it.0).filter(|&own| own != VerletStep.intern());
    own.into_iter().chain([VerletStep.intern()]).collect()
}

/// Has the physics step by itself in `schedule`, and in no other.
pub(crate) fn move_steps_to(app: &mut App, schedule: InternedScheduleLabel) {
    let old = app.world().get_resource::<StepsIn>().map(|old| old.0);
    let by_hand = VerletStep.intern();
    if let Some(old) = old.filter(|&old| old != schedule && old != by_hand) {
        app.configure_sets(old, Steps.run_if(|| false));
    }
    if old != Some(schedule) && schedule != by_hand {
        add_steps(app, schedule);
    }
    let fixed = [
        FixedFirst.intern(),
        FixedPreUpdate.intern(),
        FixedUpdate.intern(),
        FixedPostUpdate.intern(),
        FixedLast.intern(),
    ];
    bridge::set_fixed_rate(app.world_mut(), fixed.contains(&schedule));
    app.insert_resource(StepsIn(schedule));
}

/// Returns what `add` puts in those schedules, which the app then does not run.
#[cfg(feature = "overlays")]
pub(crate) fn set_aside<const N: usize>(
    app: &mut App,
    labels: [InternedScheduleLabel; N],
    add: impl FnOnce(&mut App),
) -> [Schedule; N] {
    let take =
        |app: &mut App| labels.map(|label| app.world_mut().resource_mut::<Schedules>().remove(label).ok_or(label));
    let the_apps_own = take(app);
    add(app);
    let added = take(app);
    for schedule in the_apps_own.into_iter().flatten() {
        app.add_schedule(schedule);
    }
    added.map(|schedule| schedule.unwrap_or_else(Schedule::new))
}

impl Default for VerletPlugin {
    fn default() -> Self {
        Self { settings: None, schedule: FixedPostUpdate.intern() }
    }
}

impl VerletPlugin {
    /// Sets how many `Transform` units make a metre; the default is 100. Every setting that is
    /// still at its default is scaled to match.
    #[must_use]
    pub fn with_units_per_meter(self, units_per_meter: f32) -> Self {
        self.with_settings(|settings| settings.units_per_meter = units_per_meter)
    }

    /// Changes the settings that the app starts with.
    #[must_use]
    pub fn with_settings(mut self, change: impl FnOnce(&mut VerletSettings)) -> Self {
        let settings = self.settings.get_or_insert_default();
        let old_units_per_meter = settings.units_per_meter;
        change(settings);
        settings.rescale_defaults(old_units_per_meter);
        self
    }

    /// Steps in `schedule`, by its `Time`, in place of `FixedPostUpdate`. The length of a step may
    /// vary. Poses are smoothed only when `schedule` is one of Bevy's fixed schedules.
    #[must_use]
    pub fn in_schedule(mut self, schedule: impl ScheduleLabel) -> Self {
        self.schedule = schedule.intern();
        self
    }
}

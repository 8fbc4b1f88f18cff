//! The step's timers and counts as Bevy diagnostics.

use bevy::{
    diagnostic::{Diagnostic, DiagnosticPath, Diagnostics, RegisterDiagnostic},
    prelude::*,
};

use crate::{VerletStats, bridge::Stopwatch};

/// Publishes the time of each part of a step, and the [`VerletStats`], as Bevy diagnostics. The
/// inspector adds it, for as long as that is visible or recording. A frame's measurement is the
/// mean of its steps, and a frame with no step has none.
///
/// ```
/// # use bevy::{diagnostic::DiagnosticsStore, prelude::*};
/// # use bevy_verlet2d::prelude::*;
/// fn report(store: Res<DiagnosticsStore>) {
///     if let Some(milliseconds) = store.get(&VerletDiagnosticsPlugin::STEP).and_then(|step| step.smoothed()) {
///         println!("a step takes {milliseconds:.2} ms");
///     }
/// }
/// App::new().add_plugins((VerletPlugin::default(), VerletDiagnosticsPlugin::default())).add_systems(Update, report);
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct VerletDiagnosticsPlugin {}

impl VerletDiagnosticsPlugin {
    /// The milliseconds of a whole step.
    pub const STEP: DiagnosticPath = DiagnosticPath::const_new("verlet/step");
    /// The milliseconds of this crate's own work in each of a step's [`VerletSystems`](crate::VerletSystems), in order.
    pub const PHASES: &[DiagnosticPath] = &[
        DiagnosticPath::const_new("verlet/prepare"),
        DiagnosticPath::const_new("verlet/integrate"),
        DiagnosticPath::const_new("verlet/collide"),
        DiagnosticPath::const_new("verlet/solve"),
        DiagnosticPath::const_new("verlet/writeback"),
        DiagnosticPath::const_new("verlet/despawn"),
    ];
    /// [`VerletStats::bodies`].
    pub const BODIES: DiagnosticPath = DiagnosticPath::const_new("verlet/bodies");
    /// [`VerletStats::sleeping`].
    pub const SLEEPING: DiagnosticPath = DiagnosticPath::const_new("verlet/sleeping");
    /// [`VerletStats::colliders`].
    pub const COLLIDERS: DiagnosticPath = DiagnosticPath::const_new("verlet/colliders");
    /// [`VerletStats::links`].
    pub const LINKS: DiagnosticPath = DiagnosticPath::const_new("verlet/links");
    /// [`VerletStats::pairs`].
    pub const PAIRS: DiagnosticPath = DiagnosticPath::const_new("verlet/pairs");
    /// [`VerletStats::contacts`].
    pub const CONTACTS: DiagnosticPath = DiagnosticPath::const_new("verlet/contacts");

    const COUNTS: [DiagnosticPath; 6] =
        [Self::BODIES, Self::SLEEPING, Self::COLLIDERS, Self::LINKS, Self::PAIRS, Self::CONTACTS];
}

impl Plugin for VerletDiagnosticsPlugin {
    fn build(&self, app: &mut App) {
        for timer in Self::PHASES.iter().cloned().chain([Self::STEP]) {
            app.register_diagnostic(Diagnostic::new(timer).with_suffix("ms"));
        }
        for count in Self::COUNTS {
            app.register_diagnostic(Diagnostic::new(count).with_smoothing_factor(0.0));
        }
        app.init_resource::<Stopwatch>().add_systems(Last, publish.in_set(Publishing));
    }
}

#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Publishing;

fn publish(mut diagnostics: Diagnostics, mut stopwatch: ResMut<Stopwatch>, stats: If<Res<VerletStats>>) {
    let (laps, steps) = core::mem::take(&mut stopwatch.total);
    if steps == 0 {
        return;
    }
    let times = laps.map(|lap| 1e3 * lap.as_secs_f64() / f64::from(steps));
    let VerletStats { bodies, sleeping, colliders, links, pairs, contacts, .. } = **stats;
    let counts = [bodies, sleeping, colliders, links, pairs, contacts].map(|count| count as f64);
    let paths = VerletDiagnosticsPlugin::PHASES.iter().cloned().chain(VerletDiagnosticsPlugin::COUNTS);
    for (path, value) in paths.zip(times.into_iter().chain(counts)) {
        diagnostics.add_measurement(&path, || value);
    }
    diagnostics.add_measurement(&VerletDiagnosticsPlugin::STEP, || times.iter().sum());
}

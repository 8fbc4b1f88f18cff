//! The length, limits and tolerances of one step.

use fearless_simd::Level;

use crate::state::impl_plain_value;

/// Beyond every collider. An infinite path would reach the trees' empty lanes too.
pub(crate) const FARTHEST: f32 = 1e18;

/// Two contacts make a wedge if the cosine between their normals is below this.
pub(crate) const OPPOSED: f32 = -0.5;

/// A contact that is deeper than this, in metres, bears more than a body's own weight.
pub(crate) const SQUEEZED_DEPTH: f32 = 0.0025;

/// Depenetration runs while any overlap is deeper than this, in metres.
pub(crate) const DEEP_OVERLAP: f32 = 0.005;

/// In a busy scene, two colliders are rubble if neither is over this many times as long as it is thick, or as the other.
/// Nobody can follow their impacts, which are left to their contacts.
pub(super) const RUBBLE_RATIO: f32 = 3.0;

/// The gap within which shapes at rest keep their contact, in metres.
pub(super) const SKIN: f32 = 0.02;

/// Corners that overlap by less than this, in metres, slide past each other. It is deeper than a
/// resting body sinks, so the next tile of a floor is no obstacle.
pub(super) const SEAM: f32 = 0.01;

/// A step longer than this many substeps takes longer substeps, so that it still ends soon.
pub(crate) const MAX_SUBSTEPS: f32 = 1024.0;

/// The bodies and pairs that repay waking one more thread.
const WORK_PER_THREAD: usize = 1000;

/// What the user chooses.
#[derive(Clone, Copy, Debug)]
pub(crate) struct StepSettings {
    pub substep_hz: f32,
    pub units_per_meter: f32,
    pub max_speed: f32,
    pub push_out_speed: f32,
    pub sleeping: bool,
    pub max_threads: usize,
    pub level: Level,
}

/// A place among the substeps, at which something else may act on the bodies.
#[derive(Clone, Copy)]
pub(super) enum Moment {
    BeforeAll,
    BeforeOne,
    AfterOne,
    AfterAll,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Step {
    /// Above zero.
    pub seconds: f32,
    pub substeps: u32,
    pub substep_seconds: f32,
    pub settings: StepSettings,
}

impl Step {
    pub fn new(seconds: f32, settings: StepSettings) -> Self {
        // The allowance keeps a rounded 1/60 s from taking a fifth substep at 240 Hz.
        let substeps = libm::ceilf(settings.substep_hz * seconds - 0.01).clamp(1.0, MAX_SUBSTEPS);
        Self { seconds, substeps: substeps as u32, substep_seconds: seconds / substeps, settings }
    }

    /// A length in metres, in `Transform` units.
    #[inline]
    pub fn meters(&self, length: f32) -> f32 {
        length * self.settings.units_per_meter
    }

    #[inline]
    pub(super) fn skin(&self) -> f32 {
        self.meters(SKIN)
    }

    #[inline]
    pub(super) fn seam(&self) -> f32 {
        self.meters(SEAM)
    }

    pub fn threads_for(&self, work: usize) -> usize {
        self.settings.max_threads.min(work / WORK_PER_THREAD).max(1)
    }
}

impl_plain_value!(Step);

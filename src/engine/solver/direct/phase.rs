//! What all the rows of a group share: its bodies, and how firmly it is held in each phase of a substep.

use bevy::math::DVec3;

use super::system::Equation;
use crate::engine::{
    constraint::{
        DRAG_SPEED, NEAR,
        row::{Row, Sides, Softness},
    },
    simd::Real,
    time_step::Step,
};

/// A lock's stiffness, in masses of the whole group. Under the group's weight it gives by a micrometre. A rigid one
/// would turn the rounding errors in a closed loop into forces.
const LOCK_STIFFNESS: f64 = 1000.0;

/// In a pile, friction reaches its bound within one solve at this much sliding, in m/s. It builds on its impulse, so nothing creeps.
const SLIP_SPEED: f64 = 0.02;

/// Where rows contradict each other, a motor or friction gives first, then a contact, and a lock last.
const CONTACT_SHARE: f64 = 0.2;
const DRIVE_SHARE: f64 = 0.1;

/// No motor pushes harder than a row of its stiffness does at this error in speed, in m/s. That is a thousand times
/// the group's weight, and the joints and contacts that a stalled one pushes against can still bear it.
const STALL_SPEED: f64 = 0.4;

/// An overlap that would pull a joint apart stays, since its rows are this much softer while it is corrected.
const OVERLAP_SHARE: f64 = 0.01;

/// The share of its error that a row corrects in a substep.
const CORRECTION: f32 = 0.2;

/// That holds up to an error of this, in metres. A larger one is left to [`SolvePhase::Correct`], which adds no speed.
pub(super) const SMALL_ERROR: f64 = 0.002;

/// The rows that hold angles are as stiff as those that hold a point this far away: the group's size, within these
/// bounds in metres.
const LEVERS: [f64; 2] = [0.05, 10.0];

/// A body under a force `f` at an arm `r` swings with the stiffness `f·r`. A substep `h` can't follow that once
/// `h²·f·r` passes the inertia, so this share of it becomes damping (Andrews, Teichmann and Kry, 2017).
pub(super) const DAMPED_SHARE: f64 = 1.0;

/// The curve of an arm is followed through a turn of up to this in a substep, in radians.
const LONGEST_TURN: f64 = 0.5;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum SolvePhase {
    /// Before the bodies move.
    Solve,
    /// After it.
    Relax,
    /// Solves for moves and not for velocities. They close a `share` of each error, and `closed` of the worst.
    Correct { share: f32, closed: f64 },
}

#[derive(Clone, Copy, Default)]
pub(super) struct Tuning {
    /// Of a substep.
    pub seconds: f32,
    pub step_seconds: f32,
    pub meter: f64,
    pub near: f32,
    pub lever: f64,
    pub stiffness: f64,
    pub drag_speed: f32,
    /// Whether the group has no links.
    pub is_pile: bool,
}

impl Tuning {
    pub fn new(mass: f64, size: f64, step: &Step) -> Self {
        let meter = f64::from(step.meters(1.0));
        Self {
            seconds: step.substep_seconds,
            step_seconds: step.seconds,
            meter,
            near: step.meters(NEAR),
            lever: size.within(LEVERS[0] * meter, LEVERS[1] * meter),
            stiffness: LOCK_STIFFNESS * mass,
            drag_speed: step.meters(DRAG_SPEED),
            is_pile: false,
        }
    }

    pub fn mass(&self) -> f64 {
        self.stiffness / LOCK_STIFFNESS
    }

    #[inline]
    pub fn softness(&self, phase: SolvePhase, is_angular: bool) -> Softness<f64> {
        let lever: f64 = if is_angular { self.lever } else { 1.0 };
        let stiffness: f64 = self.stiffness * lever * lever;
        let (seconds, correction_rate, max_error) = match phase {
            SolvePhase::Correct { share, .. } => (1.0, share, f64::MAX),
            _ => (self.seconds, CORRECTION / self.seconds, SMALL_ERROR * self.meter / lever),
        };
        let max_correction = max_error.times(correction_rate);
        let is_relaxing = phase == SolvePhase::Relax;
        Softness { correcting: stiffness, rigid: stiffness, correction_rate, max_correction, seconds, is_relaxing }
    }

    pub fn contact_softness(&self, phase: SolvePhase) -> Softness<f64> {
        let stiffness: f64 =
            self.stiffness * if matches!(phase, SolvePhase::Correct { .. }) { OVERLAP_SHARE } else { CONTACT_SHARE };
        Softness { correcting: stiffness, rigid: stiffness, ..self.softness(phase, false) }
    }

    /// As [`Row::drive`].
    #[inline]
    pub fn drive(&self, wanted: f64, most: f64, impulse: f64, is_angular: bool) -> Row<f64> {
        let lever: f64 = if is_angular { self.lever } else { 1.0 };
        let stall: f64 = DRIVE_SHARE * self.stiffness * lever * STALL_SPEED * self.meter;
        let softness: Softness<f64> = self.softness(SolvePhase::Relax, is_angular);
        Row::drive(wanted, most.at_most(stall), impulse, &Softness { rigid: softness.rigid * DRIVE_SHARE, ..softness })
    }

    /// Friction with an impulse of at most `most`. In a pile its stiffness goes by that, so a lightly loaded contact
    /// does not flip between sticking and slipping at every rounding error (Castro, Permenter and Han, 2022).
    #[inline]
    pub fn friction(&self, wanted: f64, most: f64, impulse: f64, is_angular: bool) -> Row<f64> {
        if !self.is_pile {
            return self.drive(wanted, most, impulse, is_angular);
        }
        let slip: f64 = SLIP_SPEED * self.meter / if is_angular { self.lever } else { 1.0 };
        let softness: Softness<f64> = self.softness(SolvePhase::Relax, is_angular);
        let rigid: f64 = (most / slip).at_most(softness.rigid * DRIVE_SHARE);
        Row::drive(wanted, most, impulse, &Softness { rigid, ..softness })
    }

    /// Damps a way to move, across which an `impulse` at an `arm` is too stiff. `mass` is what it moves.
    pub fn damper(&self, phase: SolvePhase, [impulse, arm, mass]: [f64; 3], equation: &Equation) -> Row<f64> {
        let stiffness: f64 = match phase {
            SolvePhase::Solve => (DAMPED_SHARE * impulse.abs() / arm).times(self.seconds) - 0.5 * mass,
            SolvePhase::Relax => return Row::fixed(equation.impulse),
            SolvePhase::Correct { closed, .. } => (self.stiffness * closed).at_least(impulse.abs()) / arm,
        };
        if stiffness > 0.0 && mass > 0.0 { Row::damper(stiffness) } else { Row::fixed(0.0) }
    }

    /// The velocities of two nodes, less any spin whose curve is not followed.
    pub fn followed(&self, pair: [u32; 2], velocities: &[DVec3]) -> [DVec3; 2] {
        let fastest: f64 = LONGEST_TURN / f64::from(self.seconds);
        pair.map(|node| velocities[node as usize]).map(|velocity| velocity.with_z(velocity.z.within(-fastest, fastest)))
    }
}

/// A group's bodies, and after them the fixed ones that its rows name.
#[derive(Default)]
pub(super) struct Nodes {
    /// Each one's place in the solver's lists.
    pub rows: Vec<u32>,
    pub inverse_masses: Vec<DVec3>,
    /// The move and the turn so far in this step.
    pub moves: Vec<DVec3>,
}

impl Nodes {
    pub fn moves_of(&self, pair: [u32; 2]) -> Sides<f64> {
        pair.map(|node| self.moves[node as usize].to_array())
    }

    pub fn inverse_masses_of(&self, pair: [u32; 2]) -> Sides<f64> {
        pair.map(|node| self.inverse_masses[node as usize].to_array())
    }

    /// The moves after one more substep.
    pub fn ahead(&self, pair: [u32; 2], velocities: &[DVec3], tuning: &Tuning) -> Sides<f64> {
        let rates: [DVec3; 2] = tuning.followed(pair, velocities);
        [0, 1].map(|side| (self.moves[pair[side] as usize] + rates[side] * f64::from(tuning.seconds)).to_array())
    }
}

pub(super) fn to_jacobian(sides: &Sides<f64>) -> [DVec3; 2] {
    sides.map(DVec3::from)
}

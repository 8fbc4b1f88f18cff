//! Closes a group's large errors by moving its bodies, which leaves them no speed: those of a teleport, of a joint
//! that was made open, of an overlap, or of a limb that continuous collision has stopped.

use bevy::math::DVec3;

use super::{
    group::{Group, INERTIA_GROWTH},
    phase::{SMALL_ERROR, SolvePhase},
    system::Equation,
};
use crate::engine::{
    body::BodyId,
    constraint::{BodyCells, LEVER},
    simd::Real,
    time_step::Step,
};

/// A large error shrinks at least by this many times its own size in a second.
const LEAST_RATE: f64 = 4.0;

/// No body is turned further in one step, in radians, since the rows are linear in the turns.
const LONGEST_TURN: f64 = 0.3;

/// A move that does less than this share of what is asked is not made. The rows contradict each other, as in a rope
/// that is pinned too far apart, and the bodies would never come to rest.
const LEAST_PROGRESS: f64 = 0.01;

/// A move that widens the widest gap by over this, in metres, and past [`REJOINED_ERROR`], is halved up to this many
/// times, and then not made.
const SLACK: f64 = 1e-4;
const HALVINGS: usize = 3;

/// Links that continuous collision has opened by over this, in metres, are closed in up to this many moves. Each is
/// solved at most this many times, as the inertias grow.
const REJOINED_ERROR: f64 = 0.01;
const REJOINING_MOVES: usize = 8;
const REJOINING_SOLVES: usize = 6;

/// Those moves end once one leaves this share of the gap.
const STALLED: f64 = 0.95;

/// A body that continuous collision has placed counts as this many times the group's mass, so that the rest go to it.
const PLACED_MASS: f64 = 10.0;

impl Group {
    pub fn correct(&mut self, rows: &BodyCells, step: &Step) {
        self.linearize(rows);
        let overlap: f64 = self.contacts.iter().map(|contact| contact.error(&self.tuning)).fold(0.0, f64::at_least);
        if self.widest_gap(self.tuning.lever).at_least(overlap) <= SMALL_ERROR * self.tuning.meter {
            return;
        }
        let error: f64 = self.widest_gap(step.meters(LEVER).into()).at_least(overlap);
        let closed: f64 =
            f64::from(step.settings.push_out_speed).at_least(LEAST_RATE * error).times(step.seconds).at_most(error);

        self.begin_correction();
        self.resist_turning(closed);
        self.prepare_rows(SolvePhase::Correct { share: (closed / error) as f32, closed });
        self.system.equations.iter_mut().for_each(Equation::guess_bound);
        self.system.solve();
        self.end_correction(rows, step);
    }

    /// Takes the other bodies along with those that continuous collision has `placed`, which are in order. Returns
    /// whether it moved any.
    pub fn rejoin(&mut self, placed: &[BodyId], rows: &BodyCells, step: &Step) -> bool {
        let is_placed = |row: u32| placed.binary_search(&BodyId(row)).is_ok();
        self.linearize(rows);
        let phase = SolvePhase::Correct { share: 1.0, closed: 0.0 };
        let mut last_gap: f64 = f64::INFINITY;
        let closes = |_: &usize| {
            let gap: f64 = self.widest_gap(step.meters(LEVER).into());
            if gap <= REJOINED_ERROR * self.tuning.meter || gap > STALLED * core::mem::replace(&mut last_gap, gap) {
                return false;
            }
            self.begin_correction();
            for node in (0..self.system.movable).filter(|&node| is_placed(self.nodes.rows[node])) {
                self.system.masses[node] += DVec3::new(1.0, 1.0, 0.0) * (PLACED_MASS * self.tuning.mass());
            }
            self.prepare_rows(phase);
            self.system.equations.iter_mut().for_each(Equation::guess_bound);
            self.system.solve();
            for count in 1..REJOINING_SOLVES {
                if !self.raise_inertias(1.0, INERTIA_GROWTH) && count > 1 {
                    break;
                }
                self.prepare_links(phase);
                self.system.solve();
            }
            self.end_correction(rows, step)
        };
        (0..REJOINING_MOVES).take_while(closes).count() > 0
    }

    /// Of its joints and links. An angle counts as the gap that it makes at `lever`.
    fn widest_gap(&self, lever: f64) -> f64 {
        let joints = self.joints.iter().flat_map(|joint| joint.errors());
        let gaps = joints.map(|(error, is_angle)| if is_angle { error * lever } else { error });
        gaps.chain(self.distances.iter().map(|link| link.error())).fold(0.0, f64::at_least)
    }

    /// From here on the system's velocities are moves.
    fn begin_correction(&mut self) {
        self.set_aside.clone_from(&self.system.equations);
        for equation in self.system.equations.iter_mut() {
            equation.impulse = 0.0;
        }
        self.system.velocities.fill(DVec3::ZERO);
        self.system.is_stale = true;
    }

    /// Makes as much of the solved move as is safe, and returns whether that is any.
    fn end_correction(&mut self, rows: &BodyCells, step: &Step) -> bool {
        let moves: &[DVec3] = &self.system.velocities;
        let turn: f64 = moves.iter().map(|moved| moved.z.abs()).fold(LONGEST_TURN, f64::at_least);
        let demands =
            self.system.equations.iter().filter(|it| it.impulse != 0.0).map(|it| (it.row.wanted, it.along(moves)));
        let (met, asked) =
            demands.fold((0.0, 0.0), |(met, asked), (wanted, moved)| (met + wanted * moved, asked + wanted * wanted));
        core::mem::swap(&mut self.system.equations, &mut self.set_aside);
        self.restore_masses();
        self.system.is_stale = true;
        met > LEAST_PROGRESS * asked && self.search_move(LONGEST_TURN / turn, rows, step)
    }

    /// Near a dead centre a small gap asks for a long move, whose curve opens the links by more than it closes them.
    fn search_move(&mut self, mut share: f64, rows: &BodyCells, step: &Step) -> bool {
        let lever: f64 = step.meters(LEVER).into();
        let allowed: f64 = self.widest_gap(lever).at_least(REJOINED_ERROR * self.tuning.meter);
        let mut made: f64 = 0.0;
        for count in 0..=HALVINGS + 1 {
            self.shift(self.system.velocities.iter().map(|moved| moved * (share - made)), rows);
            self.linearize(rows);
            made = share;
            if self.widest_gap(lever) <= allowed + SLACK * self.tuning.meter {
                break;
            }
            share *= if count < HALVINGS { 0.5 } else { 0.0 };
        }
        made > 0.0
    }

    /// Light parts would otherwise be turned by many radians to close a gap of `closed`, which they can't do.
    /// This is the geometric stiffness of the most that the rows pull with.
    fn resist_turning(&mut self, closed: f64) {
        let joints = self.joints.iter().map(|joint| (joint.nodes, joint.arms(&self.tuning)));
        let links = self.distances.iter().map(|link| (link.nodes, link.arms()));
        let contacts = self.contacts.iter().map(|contact| (contact.nodes, contact.arms(&self.system.equations)));
        for (nodes, arms) in joints.chain(links).chain(contacts) {
            for (node, arm) in nodes.into_iter().zip(arms) {
                self.system.masses[node as usize].z += self.tuning.stiffness * closed * arm;
            }
        }
    }
}

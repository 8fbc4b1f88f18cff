//! Joints. Each has three ways to move: along its axis, across it, and turning. A way is locked, or
//! is free with limits, a motor and a spring.

use bevy::math::{Vec2, Vec3, Vec3Swizzles};

use super::ends::{Tether, Thrust};
use crate::{
    engine::{
        Bodies, Step,
        links::{Freedom, JointRule, Link, Load, Memory},
        solver::Rows,
    },
    geometry::{
        Rotor,
        math::{clamp, max, min, unrotate},
    },
};

/// The share of its error that a joint corrects in a substep.
const CORRECTION: f32 = 0.2;

/// A large error shrinks at least by this many times its own size in a second.
const LEAST_CORRECTION_RATE: f32 = 4.0;

/// The share of its impulse that a lock lets go, or a loaded chain of joints would gain energy.
const GIVE: f32 = 0.025;

/// A way that the locks leave less than this share of is locked too.
const MIN_INDEPENDENCE: f32 = 1e-5;

/// Past this turn in a substep, in radians, following the curve of an arm would feed the spin.
const LONGEST_TURN: f32 = 0.2;

// The rows of `impulses`.
const LOCK: usize = 0;
const SPRING: usize = 1;
const MOTOR: usize = 2;
const LIMITS: [usize; 2] = [3, 4];

#[derive(Clone)]
pub(super) struct Joint {
    pub slot: u32,
    tether: Tether,
    /// In the world, as the step starts.
    axis: Vec2,
    angle: f32,
    freedoms: [Option<Freedom>; 3],
    /// In this substep, for each way.
    impulses: [Vec3; 5],
    total: Vec3,
    /// The rest are as of the bodies' last move.
    position: Vec3,
    thrusts: [Thrust; 3],
    /// For each way: the impulses that drive it and leave the earlier locks as they are, and the
    /// speeds that those give.
    drives: [(Vec3, Vec3); 3],
}

impl Joint {
    pub fn new(slot: u32, link: &Link, rule: &JointRule, bodies: &Bodies, rows: &mut Rows, step: &Step) -> Self {
        let grips = [0, 1].map(|side| rows.grip(link, side, bodies, step));
        let expected = grips[0].rotor * rule.rest * Rotor::from_angle(link.memory().angle);
        let is_weld_like = rule.freedoms[2].is_none();
        let angle = link.memory().angle + (grips[1].rotor * expected.inverse()).angle();
        let mut joint = Self {
            slot,
            tether: Tether::new(grips),
            axis: grips[0].rotor.rotate(rule.axis),
            angle: if is_weld_like { Rotor::from_angle(angle).angle() } else { angle },
            freedoms: rule.freedoms,
            impulses: link.memory().forces.map(|force| force * step.substep_seconds),
            total: Vec3::ZERO,
            position: Vec3::ZERO,
            thrusts: [Thrust::TURN; 3],
            drives: Default::default(),
        };
        for (way, freedom) in rule.freedoms.iter().enumerate() {
            let has = freedom.map_or([true, false, false, false, false], |it| {
                [false, it.spring.is_some(), it.motor.is_some(), it.limits.is_some(), it.limits.is_some()]
            });
            for (impulses, has) in joint.impulses.iter_mut().zip(has) {
                impulses[way] = if has && impulses[way].is_finite() { impulses[way] } else { 0.0 };
            }
        }
        joint.linearize(rows);
        joint
    }

    /// The position in each way, the axis and the arms, after `ahead` more seconds.
    fn measure(&self, rows: &Rows, ahead: f32) -> (Vec3, Vec2, [Vec2; 2]) {
        let (reach, turns) = (self.tether.reach(rows, ahead), self.tether.rows.map(|row| rows.moved(row, ahead).z));
        // Only a joint that slides has an axis to turn.
        let (axis, first_arm) = match self.freedoms[0] {
            Some(_) => (Rotor::from_angle(turns[0]).rotate(self.axis), reach.arms[0] + reach.gap),
            None => (Vec2::X, reach.arms[0]),
        };
        // The angle leaves out that of the step's start, beside which a small turn would be lost.
        (unrotate(axis, reach.gap).extend(turns[1] - turns[0]), axis, [first_arm, reach.arms[1]])
    }

    fn locks(&self) -> impl Iterator<Item = usize> + use<> {
        let freedoms = self.freedoms;
        (0..3).filter(move |&way| freedoms[way].is_none())
    }

    /// Gram and Schmidt's process, with the locks first, makes one pass exact for one joint.
    fn linearize(&mut self, rows: &Rows) {
        let (position, axis, arms) = self.measure(rows, 0.0);
        (self.position, self.thrusts) =
            (position, [Thrust::along(axis, arms), Thrust::along(axis.perp(), arms), Thrust::TURN]);
        self.drives = Default::default();
        for way in self.locks().chain((0..3).filter(|&way| self.freedoms[way].is_some())) {
            let direct = Vec3::from(self.thrusts.map(|other| self.thrusts[way].coupling(&other, &self.tether, rows)));
            let (mut impulses, mut speeds) = (Vec3::AXES[way], direct);
            for lock in self.locks() {
                let (lock_impulses, lock_speeds) = self.drives[lock];
                if lock_speeds[lock] > 0.0 {
                    let share = speeds[lock] / lock_speeds[lock];
                    (impulses, speeds) = (impulses - lock_impulses * share, speeds - lock_speeds * share);
                }
            }
            if speeds[way] > MIN_INDEPENDENCE * direct[way] {
                self.drives[way] = (impulses, speeds);
            }
        }
    }

    fn apply(&self, impulses: Vec3, rows: &mut Rows) {
        for side in 0..2 {
            let [along, across, turn] = self.thrusts.map(|thrust| thrust.0[side]);
            rows.push(self.tether.rows[side], along * impulses.x + across * impulses.y + turn * impulses.z);
        }
    }

    fn sum(&self) -> Vec3 {
        self.impulses.iter().sum()
    }

    pub fn warm_start(&self, rows: &mut Rows) {
        self.apply(self.sum(), rows);
    }

    pub fn hold(&mut self, rows: &mut Rows, step: &Step) {
        let seconds = step.substep_seconds;
        let is_slow = self.tether.rows.iter().all(|&row| rows.velocity(row).z.abs() * seconds < LONGEST_TURN);
        let speeds =
            if is_slow { (self.measure(rows, seconds).0 - self.position) / seconds } else { self.speeds(rows) };
        self.solve(speeds, true, rows, step);
    }

    fn speeds(&self, rows: &Rows) -> Vec3 {
        self.thrusts.map(|thrust| thrust.speed(&self.tether, rows)).into()
    }

    pub fn relax(&mut self, rows: &mut Rows, step: &Step) {
        self.linearize(rows);
        self.solve(self.speeds(rows), false, rows, step);
        let sum = self.sum();
        self.total += (self.thrusts[0].0[1].xy() * sum.x + self.thrusts[1].0[1].xy() * sum.y).extend(sum.z);
    }

    /// Errors are corrected, and springs act, only `before_moving`.
    fn solve(&mut self, mut speeds: Vec3, before_moving: bool, rows: &mut Rows, step: &Step) {
        let (seconds, before) = (step.substep_seconds, self.sum());
        let position = self.position + Vec3::Z * self.angle;
        let correction = |way: usize, error: f32| {
            let gentle = step.settings.push_out_speed / if way == 2 { step.meters(0.25) } else { 1.0 };
            let fastest = max(gentle, LEAST_CORRECTION_RATE * error.abs());
            if before_moving { clamp(-CORRECTION * error / seconds, -fastest, fastest) } else { 0.0 }
        };
        let (locks, drives, impulses) = (self.locks(), self.drives, &mut self.impulses);
        // Sets a row's impulse to what `wanted` makes of the old one, the speed and the mass.
        let mut set = |row: usize, way: usize, wanted: &dyn Fn(f32, f32, f32) -> f32| {
            let (drive, effect) = drives[way];
            if effect[way] > 0.0 {
                let change = wanted(impulses[row][way], speeds[way], 1.0 / effect[way]) - impulses[row][way];
                impulses[row][way] += change;
                impulses[LOCK] += (drive - Vec3::AXES[way]) * change;
                speeds += effect * change;
            }
        };
        for way in locks {
            let (target, kept) = (correction(way, position[way]), if before_moving { 1.0 - GIVE } else { 1.0 });
            set(LOCK, way, &|old, speed, mass| (old + (target - speed) * mass) * kept);
        }
        for (way, freedom) in self.freedoms.iter().enumerate().filter_map(|(way, it)| Some((way, (*it)?))) {
            if let Some([stiffness, resistance]) = freedom.spring.filter(|_| before_moving).map(|it| it.gains(seconds))
            {
                set(SPRING, way, &|old, speed, mass| {
                    old - (mass * (stiffness * position[way] + resistance * speed) + old) / (1.0 + resistance)
                });
            }
            if let Some([target, most]) = freedom.motor {
                set(MOTOR, way, &|old, speed, mass| {
                    clamp(old + (target - speed) * mass, -most * seconds, most * seconds)
                });
            }
            if let Some([low, high]) = freedom.limits {
                let allowed = |room: f32| if room > 0.0 { room / seconds } else { -correction(way, room) };
                let [down, up] = [allowed(position[way] - low), allowed(high - position[way])];
                set(LIMITS[0], way, &|old, speed, mass| max(old - (speed + down) * mass, 0.0));
                set(LIMITS[1], way, &|old, speed, mass| min(old - (speed - up) * mass, 0.0));
            }
        }
        self.apply(self.sum() - before, rows);
    }

    pub fn store(&self, memory: &mut Memory, rows: &mut Rows, step: &Step) {
        let total = self.total / step.seconds;
        memory.load = Load { force: total.xy(), torque: total.z, tension: 0.0 };
        memory.forces = self.impulses.map(|impulse| impulse / step.substep_seconds);
        memory.angle = Some(self.angle + self.position.z).filter(|angle| angle.is_finite()).unwrap_or(0.0);
        self.tether.rows.into_iter().for_each(|row| rows.mark_held(row));
    }
}

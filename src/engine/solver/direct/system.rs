//! Finds the velocities that meet all of a group's rows at once.
//!
//! They minimize a convex function that is quadratic in pieces: the kinetic energy of the change, plus a penalty
//! for each row. Newton's method solves `(M + Jᵀ K J) Δv = Jᵀ r` over the bodies, where `K` holds the stiffness of the
//! rows that are within their bounds. Redundant rows cost nothing in this form. MuJoCo (Todorov, 2014) and SAP
//! (Castro, Permenter and Han, 2022) solve contacts in the same way.

use bevy::math::DVec3;

use super::factor::{Factor, Pattern, add_outer};
use crate::engine::{constraint::row::Row, simd::Real};

/// Newton's method takes this many whole steps, which usually ends it but may cycle. Then it searches along each step.
const WHOLE_STEPS: usize = 4;

/// A solve takes as many steps as fit in this many products of blocks, within these bounds.
const WORK_PER_SOLVE: usize = 60_000;
const STEPS: [usize; 2] = [8, 40];

/// One that runs out of steps ends with this many sweeps.
const CLOSING_SWEEPS: usize = 16;

const NO_BLOCK: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Bound {
    Low,
    #[default]
    Within,
    High,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Equation {
    pub nodes: [u32; 2],
    pub jacobian: [DVec3; 2],
    pub row: Row<f64>,
    /// What it has applied. The velocities always match this, so a solve that stops early still keeps momentum.
    pub impulse: f64,
    pub bound: Bound,
    /// The speed at which a motor or a belt drives it.
    pub driven_speed: f64,
    /// As in [`Pattern::block_of`].
    block: u32,
    later: u8,
    /// Its impulse as the solve began.
    initial: f64,
    /// The stiffness that it has in the factor.
    factored: f64,
    /// Its impulse if it had no bounds, and how much a whole step changes that.
    unbounded: f64,
    slope: f64,
}

impl Equation {
    #[inline(always)]
    pub fn along(&self, values: &[DVec3]) -> f64 {
        self.jacobian[0].dot(values[self.nodes[0] as usize]) + self.jacobian[1].dot(values[self.nodes[1] as usize])
    }

    /// The speed that an impulse of 1 gives, if nothing else holds the bodies.
    pub fn inverse_mass(&self, masses: &[DVec3]) -> f64 {
        (0..2).map(|side| (self.jacobian[side] / masses[self.nodes[side] as usize]).dot(self.jacobian[side])).sum()
    }

    /// Makes `impulse` its own. `velocities` are those of the nodes that can move.
    fn apply(&mut self, impulse: f64, velocities: &mut [DVec3], masses: &[DVec3]) {
        for (node, jacobian) in self.nodes.into_iter().zip(self.jacobian) {
            if let Some(velocity) = velocities.get_mut(node as usize) {
                *velocity += jacobian * (impulse - self.impulse) / masses[node as usize];
            }
        }
        self.impulse = impulse;
    }

    /// Guesses from the impulse whether it is at a bound.
    pub fn guess_bound(&mut self) {
        let margin: f64 = 1e-3 * self.impulse.abs();
        self.bound =
            if self.impulse <= self.row.low + margin { Bound::Low } else { self.bound_of(self.impulse + margin) };
    }

    #[inline(always)]
    fn bound_of(&self, impulse: f64) -> Bound {
        if impulse <= self.row.low {
            Bound::Low
        } else if impulse >= self.row.high {
            Bound::High
        } else {
            Bound::Within
        }
    }

    /// Its impulse, on the assumption that it stays as it is bound.
    #[inline(always)]
    fn assumed(&self, unbounded: f64) -> f64 {
        match self.bound {
            Bound::Low => self.row.low,
            Bound::Within => unbounded,
            Bound::High => self.row.high,
        }
    }

    #[inline(always)]
    fn active_stiffness(&self) -> f64 {
        if self.bound == Bound::Within { self.row.stiffness } else { 0.0 }
    }
}

/// A mass that no impulse moves.
pub(super) const IMMOVABLE: f64 = 1e60;

#[derive(Default)]
pub(super) struct System {
    /// The nodes that can move are first.
    pub movable: usize,
    /// Along x, along y and about z.
    pub masses: Vec<DVec3>,
    pub velocities: Vec<DVec3>,
    pub equations: Vec<Equation>,
    /// Whether a Jacobian or a mass has changed since the last solve.
    pub is_stale: bool,
    /// Twice the energy of an error that is too small to matter: in an impulse, and in a speed.
    pub tolerances: [f64; 2],
    pub pattern: Pattern,
    factor: Factor,
    step: Vec<DVec3>,
    /// The shares of a step at which rows reach or leave a bound, and the change in curvature at each.
    kinks: Vec<(f64, f64)>,
}

impl System {
    /// Returns its index.
    pub fn add_equation(&mut self, nodes: [u32; 2], impulse: f64) -> usize {
        self.equations.push(Equation { impulse, ..Equation::default() });
        self.connect(self.equations.len() - 1, nodes);
        self.equations.len() - 1
    }

    /// Sets the nodes of an equation. If both can move, they must be an edge of the pattern.
    pub fn connect(&mut self, index: usize, nodes: [u32; 2]) {
        let is_edge: bool = nodes.iter().all(|&node| (node as usize) < self.movable);
        let (block, later) = if is_edge { self.pattern.block_of(nodes) } else { (NO_BLOCK, 0) };
        self.equations[index] = Equation { nodes, block, later: later as u8, ..self.equations[index] };
    }

    /// Applies each equation's impulse.
    pub fn warm_start(&mut self) {
        self.push(|equation, _| equation.impulse);
        for node in 0..self.movable {
            self.velocities[node] += self.step[node] / self.masses[node];
        }
    }

    /// Sums `Jᵀ · impulse` in `step`.
    #[inline(always)]
    fn push(&mut self, mut impulse_of: impl FnMut(&mut Equation, &[DVec3]) -> f64) {
        self.step.clear();
        self.step.resize(self.masses.len(), DVec3::ZERO);
        for equation in &mut self.equations {
            let impulse: f64 = impulse_of(equation, &self.velocities);
            self.step[equation.nodes[0] as usize] += equation.jacobian[0] * impulse;
            self.step[equation.nodes[1] as usize] += equation.jacobian[1] * impulse;
        }
        self.step[self.movable..].fill(DVec3::ZERO);
    }

    pub fn solve(&mut self) {
        let steps: usize = (WORK_PER_SOLVE / (self.pattern.work() + self.equations.len())).clamp(STEPS[0], STEPS[1]);
        for equation in self.equations.iter_mut() {
            equation.initial = equation.impulse;
        }
        for count in 0..steps {
            let is_searching: bool = count >= WHOLE_STEPS;
            let mut is_changed: bool = self.is_stale;
            self.push(|equation, velocities| {
                equation.unbounded = equation.row.unbounded_impulse(equation.along(velocities));
                // A row with no stiffness, or no range, has no bound to be wrong about.
                if is_searching || equation.row.stiffness == 0.0 || equation.assumed(0.0).abs() >= f32::MAX.into() {
                    equation.bound = equation.bound_of(equation.unbounded);
                } else if equation.row.low >= equation.row.high {
                    equation.bound = Bound::Low;
                }
                is_changed |= equation.active_stiffness() != equation.factored;
                equation.assumed(equation.unbounded) - equation.impulse
            });
            if is_changed {
                self.factorize();
            }
            self.factor.solve(&self.pattern, &mut self.step);
            let is_settled: bool = self.follow_step();
            let share: f64 = if is_searching && !is_settled { self.search() } else { 1.0 };
            self.take_step(share, !is_settled);
            if is_settled {
                return;
            }
        }
        self.finish_by_sweeps();
        self.give_up_excess();
    }

    /// Between Newton's steps the impulses may be far outside their bounds, with contacts that pull. This goes back to
    /// the best valid ones on the way from those that the solve began with, and sweeps from there. Neither raises the
    /// dual of the function, so the result is no worse than that of sweeps alone.
    fn finish_by_sweeps(&mut self) {
        for equation in &mut self.equations {
            let [initial, reached] =
                [equation.initial, equation.impulse].map(|it| it.within(equation.row.low, equation.row.high));
            equation.apply(initial, &mut self.velocities[..self.movable], &self.masses);
            equation.slope = if equation.row.stiffness > 0.0 { reached - initial } else { 0.0 };
        }
        let mut descent: f64 = 0.0;
        let mut curvature: f64 = 0.0;
        self.push(|equation, velocities| {
            let compliance: f64 = equation.slope * equation.row.stiffness.inverse();
            descent += compliance * (equation.row.unbounded_impulse(equation.along(velocities)) - equation.impulse);
            curvature += compliance * equation.slope;
            equation.slope
        });
        let share: f64 = (descent * (curvature + self.square_of_push()).inverse()).within(0.0, 1.0);
        for equation in &mut self.equations {
            let impulse: f64 = equation.impulse + share * equation.slope;
            equation.apply(impulse, &mut self.velocities[..self.movable], &self.masses);
            equation.slope = equation.inverse_mass(&self.masses);
        }
        for _ in 0..CLOSING_SWEEPS {
            for equation in &mut self.equations {
                let impulse: f64 =
                    equation.row.solve(equation.along(&self.velocities), equation.impulse, equation.slope);
                equation.apply(impulse, &mut self.velocities[..self.movable], &self.masses);
            }
        }
        self.equations.iter_mut().for_each(Equation::guess_bound);
    }

    /// Twice the kinetic energy that the impulses in `step` give to bodies at rest.
    fn square_of_push(&self) -> f64 {
        (0..self.movable).map(|node| (self.step[node] / self.masses[node]).dot(self.step[node])).sum()
    }

    /// Rows that are not met may be doing work on the bodies. This scales all impulses down to where the kinetic
    /// energy is least, so that a solve which runs out of steps can't add any.
    fn give_up_excess(&mut self) {
        let mut work: f64 = 0.0;
        self.push(|equation, velocities| {
            work += equation.impulse * (equation.along(velocities) - equation.row.wanted);
            equation.impulse
        });
        let share: f64 = (work * self.square_of_push().inverse()).within(0.0, 1.0);
        for node in 0..self.movable {
            self.velocities[node] -= self.step[node] / self.masses[node] * share;
        }
        for equation in self.equations.iter_mut() {
            equation.impulse *= 1.0 - share;
        }
    }

    fn factorize(&mut self) {
        self.is_stale = false;
        self.factor.reset(&self.pattern, &self.masses);
        for equation in &mut self.equations {
            equation.factored = equation.active_stiffness();
            if equation.factored == 0.0 {
                continue;
            }
            let scaled: [DVec3; 2] = equation.jacobian.map(|side| side * equation.factored);
            for side in (0..2).filter(|&side| (equation.nodes[side] as usize) < self.movable) {
                add_outer(
                    &mut self.factor.diagonal[equation.nodes[side] as usize],
                    scaled[side],
                    equation.jacobian[side],
                );
            }
            if let Some(block) = self.factor.blocks.get_mut(equation.block as usize) {
                let later = usize::from(equation.later);
                add_outer(block, scaled[later], equation.jacobian[1 - later]);
            }
        }
        self.factor.factorize(&self.pattern, &self.masses);
    }

    /// Works out what the step does to each row. Returns whether all end up bound as they were assumed to be.
    fn follow_step(&mut self) -> bool {
        let mut is_settled: bool = true;
        for equation in &mut self.equations {
            equation.slope = -equation.row.stiffness * equation.along(&self.step);
            let end: f64 = equation.unbounded + equation.slope;
            let excess: f64 = end.within(equation.row.low, equation.row.high) - equation.assumed(end);
            if excess != 0.0 && is_settled {
                let inside: f64 = end - equation.assumed(end);
                is_settled = match equation.bound {
                    Bound::Within => excess * excess * equation.inverse_mass(&self.masses) < self.tolerances[0],
                    _ => inside * inside < self.tolerances[1] * equation.row.stiffness,
                };
            }
        }
        is_settled
    }

    /// The share of the step at which the function is least. Its derivative is linear between the kinks.
    fn search(&mut self) -> f64 {
        let mut curvature: f64 =
            (0..self.movable).map(|node| (self.step[node] * self.masses[node]).dot(self.step[node])).sum();
        self.kinks.clear();
        for equation in self.equations.iter().filter(|it| it.slope != 0.0 && it.row.low < it.row.high) {
            let own: f64 = equation.slope * equation.slope / equation.row.stiffness;
            let [low, high] =
                [equation.row.low, equation.row.high].map(|it| (it - equation.unbounded) / equation.slope);
            let enters = low.at_most(high);
            let leaves = low.at_least(high);
            if equation.bound == Bound::Within {
                curvature += own;
            } else if (0.0..1.0).contains(&enters) {
                self.kinks.push((enters, own));
            } else {
                continue;
            }
            self.kinks.extend((leaves < 1.0).then_some((leaves, -own)));
        }
        self.kinks.sort_by(|a, b| a.0.total_cmp(&b.0));
        // Newton's step ends where the derivative would be 0 if there were no kinks.
        let mut share = 0.0;
        let mut derivative = -curvature;
        for &(kink, change) in &self.kinks {
            let at_kink: f64 = derivative + curvature * (kink - share);
            if at_kink >= 0.0 {
                break;
            }
            share = kink;
            derivative = at_kink;
            curvature += change;
        }
        if curvature > 0.0 { (share - derivative / curvature).within(0.0, 1.0) } else { 1.0 }
    }

    fn take_step(&mut self, share: f64, rebinds: bool) {
        for (velocity, step) in self.velocities.iter_mut().zip(&self.step) {
            *velocity += step * share;
        }
        for equation in &mut self.equations {
            let end: f64 = equation.unbounded + equation.slope;
            equation.impulse += (equation.assumed(end) - equation.impulse) * share;
            if rebinds {
                // Friction that would slip the other way most likely sticks.
                equation.bound = match (equation.bound, equation.bound_of(end)) {
                    (Bound::Low, Bound::High) | (Bound::High, Bound::Low) => Bound::Within,
                    (_, bound) => bound,
                };
            }
        }
    }
}

//! Restitution in a group. It is timed as in the sweeps, but a body that is struck answers with all that holds it.

use bevy::math::{DVec3, Vec4, Vec4Swizzles};

use super::{
    contact::ContactRows,
    group::Group,
    phase::SolvePhase,
    system::{Bound, Equation},
};
use crate::engine::{
    constraint::{BodyCells, row::Row},
    simd::Real,
    solver::restitution::{SIMULTANEOUS, least_bounce},
    time_step::Step,
};

/// Rows are this much stiffer in a bounce, so that a restitution of 1 loses nothing that would add up.
const STIFFENING: f64 = 1000.0;

/// In m/s.
const PARTING_SPEED: f64 = 0.1;

/// A contact that closes within this substep.
struct GroupLanding {
    contact: usize,
    /// Within the substep, and by how much it may be later than another and still count as at the same moment.
    seconds: f64,
    leeway: f64,
    /// For each point that lands, the speed at which it parts afterwards.
    speeds: [Option<f64>; 2],
}

impl Group {
    /// Returns whether anything bounced.
    pub fn bounce(&mut self, rows: &BodyCells, step: &Step) -> bool {
        if !self.contacts.iter().any(|contact| contact.restitution > 0.0) {
            return false;
        }
        self.read_velocities(rows);
        let mut landings: Vec<GroupLanding> =
            (0..self.contacts.len()).filter_map(|index| self.landing(index, rows, step)).collect();
        if landings.is_empty() {
            return false;
        }
        // The others have their turns in later passes.
        let seconds: f64 = landings.iter().map(|landing| landing.seconds).fold(f64::MAX, f64::at_most);
        landings.retain(|landing| landing.seconds - landing.leeway <= seconds);
        let before: Vec<DVec3> = self.system.velocities.clone();
        self.set_aside.clone_from(&self.system.equations);
        self.keep_what_holds();
        let stiffness: f64 = self.tuning.contact_softness(SolvePhase::Relax).rigid * STIFFENING;
        for landing in &landings {
            for (index, wanted) in self.contacts[landing.contact].points.clone().zip(landing.speeds) {
                let Some(wanted) = wanted else { continue };
                let equation: &mut Equation = &mut self.system.equations[index];
                equation.row = Row { stiffness, wanted, high: f32::MAX.into(), ..Row::fixed(0.0) };
                equation.bound = Bound::Within;
            }
        }
        self.system.solve();
        for landing in &landings {
            let contact: &ContactRows = &self.contacts[landing.contact];
            contact.prepare_friction(&self.tuning, &mut self.system.equations);
            for (_, index) in contact.friction_rows() {
                // Friction that helped the sliding which it came in with would add energy (Kane's paradox).
                let equation: &mut Equation = &mut self.system.equations[index];
                if equation.along(&before) > equation.row.wanted {
                    equation.row.high = 0.0
                } else {
                    equation.row.low = 0.0
                }
                equation.row.stiffness *= STIFFENING;
                equation.bound = Bound::Within;
            }
        }
        self.system.solve();

        for contact in self.contacts.iter_mut() {
            contact.total += contact.pressure(&self.system.equations);
        }
        self.write_velocities(rows, step);
        // The whole substep will run at the new velocities, so take back the part before the impact.
        self.shift(before.iter().zip(&self.system.velocities).map(|(before, after)| (before - after) * seconds), rows);
        core::mem::swap(&mut self.system.equations, &mut self.set_aside);
        self.system.is_stale = true;
        self.linearize(rows);
        true
    }

    fn landing(&self, index: usize, rows: &BodyCells, step: &Step) -> Option<GroupLanding> {
        let contact: &ContactRows = Some(&self.contacts[index]).filter(|contact| contact.restitution > 0.0)?;
        let equations = &self.system.equations;
        let substep = f64::from(step.substep_seconds);
        let [first, second]: [Vec4; 2] =
            contact.nodes.map(|node| rows.accelerations.get(self.nodes.rows[node as usize]));
        let fall: f64 = (second * second.w - first * first.w).xyz().as_dvec3().dot(contact.normal(equations));
        let threshold: f64 = least_bounce(f64::from(first.xy().length()).at_least(second.xy().length().into()), step);
        let mut landing = GroupLanding { contact: index, seconds: substep, leeway: 0.0, speeds: [None; 2] };
        for (point, equation) in equations[contact.points.clone()].iter().enumerate() {
            let speed = equation.along(&self.system.velocities);
            let separation = contact.separations[point];
            let closing: f64 = -(speed + fall * substep);
            if separation < closing * substep && closing > threshold {
                landing.seconds = landing.seconds.at_most((separation / closing).at_least(0.0));
                landing.leeway = f64::from(step.meters(SIMULTANEOUS)) / closing;
                landing.speeds[point] = Some(speed);
            }
        }
        for speed in landing.speeds.iter_mut().flatten() {
            *speed -= (1.0 + contact.restitution) * (*speed + fall * (0.5 * substep + landing.seconds));
        }
        landing.speeds.iter().any(Option::is_some).then_some(landing)
    }

    /// Has the rows that hold at this moment keep their speeds, and the others sit out. So do bouncy contacts, which
    /// pass a blow on in the next pass, as in Newton's cradle.
    fn keep_what_holds(&mut self) {
        self.prepare_rows(SolvePhase::Relax);
        for equation in &mut self.system.equations {
            equation.guess_bound();
            let stiffness = equation.row.stiffness * STIFFENING;
            let wanted = equation.along(&self.system.velocities);
            let holds: bool = equation.bound == Bound::Within;
            equation.row =
                if holds { Row { preload: 0.0, stiffness, wanted, ..equation.row } } else { Row::fixed(0.0) };
            equation.impulse = 0.0;
        }
        // A contact that is parting does not hold, and to keep it parting would take work.
        let parting: f64 = PARTING_SPEED * self.tuning.meter;
        for index in self.contacts.iter().flat_map(|contact| contact.points.clone()) {
            let row: &mut Row<f64> = &mut self.system.equations[index].row;
            *row = if row.wanted > parting { Row::fixed(0.0) } else { *row };
        }
        for contact in self.contacts.iter().filter(|contact| contact.restitution > 0.0) {
            for index in contact.points.clone().chain(contact.friction_rows().map(|(_, index)| index)) {
                self.system.equations[index].row = Row::fixed(0.0);
            }
        }
    }
}

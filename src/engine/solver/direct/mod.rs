//! Solves joints, links and contacts together and exactly, where sweeps can't hold them: heavy on light, long
//! chains, and slender structures.
//!
//! Each step, [`select`] picks groups of bodies, and each group borrows its rows from the sweeps. The impulses are
//! given back afterwards, so either solver goes on from where the other left off. A group is solved in `f64` and in
//! a fixed order by one thread, so neither threads nor vector instructions change a bit.

mod build;
mod contact;
mod correct;
mod distance;
mod energy;
mod factor;
mod group;
mod joint;
mod phase;
mod requests;
mod restitution;
mod select;
mod survey;
mod system;

use core::sync::atomic::{AtomicBool, Ordering};

use bevy::math::DVec2;
use macro_rules_attribute::macro_rules_derive;

use build::Builder;
use group::Group;
use requests::{Need, Requests};
use select::Selector;
pub(crate) use survey::mass_ratio_limit;

use crate::{
    engine::{
        body::{Bodies, BodyId, BodyRows},
        constraint::{BodyCells, LinkSolver, Links, MAX_STIFFENING, STRAINS, Strain, joint_compliance},
        contact::ContactGraph,
        parallel::{Disjoint, RowUse, Workers, are_disjoint},
        time_step::Step,
    },
    state::{Scratch, impl_state},
};

/// What groups are picked from and borrow from.
pub(super) struct SolverInputs<'a> {
    pub bodies: &'a Bodies,
    pub graph: &'a mut ContactGraph,
    pub links: &'a Links,
    pub sweeps: &'a mut LinkSolver,
    pub rows: &'a mut BodyRows,
    pub step: &'a Step,
}

#[derive(Default)]
#[macro_rules_derive(impl_state!)]
pub(super) struct DirectSolver {
    requests: Requests,
    selector: Scratch<Selector>,
    builder: Scratch<Builder>,
    /// The first `count` are in use. The rest keep their memory for later.
    groups: Scratch<Vec<Group>>,
    count: Scratch<usize>,
}

impl DirectSolver {
    /// Follows the loading of links and contacts. `has_uneven` is whether any contact is between very unlike masses.
    /// `strained` has a body of each joint that the sweeps have failed to hold.
    pub fn load(&mut self, mut inputs: SolverInputs, has_uneven: bool, strained: Vec<Strain>) {
        for strain in strained {
            self.requests.add_strain(strain);
        }
        *self.count = 0;
        for members in self.selector.select(&mut self.requests, &inputs, has_uneven) {
            if self.groups.len() == *self.count {
                self.groups.push(Group::default());
            }
            *self.count += usize::from(self.builder.build(&mut self.groups[*self.count], members, &mut inputs));
        }
        debug_assert!(are_disjoint(self.groups[..*self.count].iter().enumerate().flat_map(|(part, group)| {
            (0..).zip(&group.nodes.rows).map(move |(node, &row)| RowUse {
                part,
                row,
                writes: node < group.system.movable,
            })
        })));
    }

    fn for_each(&mut self, rows: &mut BodyRows, workers: &Workers, job: impl Fn(&mut Group, &BodyCells) + Sync) {
        if *self.count > 0 {
            // SAFETY: A group writes only to its movable nodes, and no other group has those among its nodes.
            #[expect(unsafe_code)]
            let rows: Disjoint<BodyCells> = unsafe { Disjoint::new(BodyCells::new(rows)) };
            workers.for_each(&mut self.groups[..*self.count], 1, |_, groups| {
                groups.iter_mut().for_each(|it| job(it, rows.get()))
            });
        }
    }

    /// Returns whether anything bounced.
    pub fn bounce(&mut self, rows: &mut BodyRows, step: &Step, workers: &Workers) -> bool {
        let fired = AtomicBool::new(false);
        self.for_each(rows, workers, |group, rows| {
            if group.is_open {
                group.linearize_if_moved(rows);
            }
            fired.fetch_or(group.bounce(rows, step), Ordering::Relaxed);
        });
        fired.into_inner()
    }

    pub fn solve(&mut self, rows: &mut BodyRows, step: &Step, workers: &Workers) {
        self.for_each(rows, workers, |group, rows| group.solve(rows, step));
    }

    pub fn refine(&mut self, rows: &mut BodyRows, step: &Step, workers: &Workers) {
        self.for_each(rows, workers, |group, rows| group.refine(rows, step));
    }

    pub fn correct(&mut self, rows: &mut BodyRows, step: &Step, workers: &Workers) {
        self.for_each(rows, workers, |group, rows| group.correct(rows, step));
    }

    /// As [`Group::rejoin`]. Returns the bodies of the groups that it moved.
    pub fn rejoin(&mut self, placed: &[BodyId], rows: &mut BodyRows, step: &Step) -> Vec<BodyId> {
        let mut moved: Vec<BodyId> = Vec::new();
        for group in self.groups[..*self.count].iter_mut().filter(|group| group.has_links()) {
            if group.bodies().any(|body| placed.binary_search(&body).is_ok()) {
                // A group's rows measure the moves alone.
                group.bodies().for_each(|body| rows.count_shift_as_move(body));
                if group.rejoin(placed, &BodyCells::new(rows), step) {
                    moved.extend(group.bodies());
                }
            }
        }
        moved
    }

    pub fn relax(&mut self, rows: &mut BodyRows, is_last: bool, step: &Step, workers: &Workers) {
        self.for_each(rows, workers, |group, rows| group.relax(rows, is_last, step));
    }

    /// The bodies of mechanisms, and those that touch them. A contact that is kept while its shapes move by a few
    /// millimetres would keep such a body rocking by that much.
    pub fn sensitive_bodies(&self) -> impl Iterator<Item = BodyId> {
        let groups = self.groups[..*self.count].iter().filter(|group| group.has_links() && !group.contacts.is_empty());
        groups.flat_map(Group::bodies)
    }

    /// Gives the impulses back. `strained` has a body of each link that the sweeps failed to hold.
    pub fn store(
        &mut self,
        bodies: &Bodies,
        graph: &mut ContactGraph,
        links: &mut Links,
        strained: Vec<Strain>,
        step: &Step,
    ) {
        for strain in strained {
            self.requests.add_strain(strain);
        }
        for group in &self.groups[..*self.count] {
            let nodes = &group.nodes;
            let tuning = &group.tuning;
            let equations = &group.system.equations;
            for joint in &group.joints {
                joint.store(&mut links.joints.states[joint.place.batch as usize], nodes, tuning, equations);
            }
            for link in group.distances.iter() {
                link.store(&mut links.chain_batches, tuning, equations);
            }
            for contact in group.contacts.iter() {
                contact.store(graph, equations);
            }
            if !(group.is_open || graph.is_busy(bodies))
                && let Some(body) = group.pressed_body(step)
            {
                self.requests.add(body, Need::Blow);
            }

            let joints = group.joints.iter().map(|joint| (joint.strain(tuning, equations), joint.nodes));
            let strains =
                joints.chain(group.distances.iter().map(|link| (DVec2::X * link.strain(equations), link.nodes)));
            let gap = |strain: f64| strain as f32 * joint_compliance(step);
            // The group stays while the sweeps would let it open: all its joints together, or one severely.
            if gap(strains.clone().map(|(strain, _)| strain.element_sum()).sum()) > step.meters(STRAINS[0])
                && let Some((worst, [first, second])) = strains
                    .map(|(strain, nodes)| (strain.x / f64::from(MAX_STIFFENING) + strain.y, nodes))
                    .max_by(|a, b| a.0.total_cmp(&b.0))
            {
                let body = BodyId(nodes.rows[first.min(second) as usize]);
                self.requests.add_strain(Strain { body, is_severe: gap(worst) > step.meters(STRAINS[1]) });
            }
        }
    }
}

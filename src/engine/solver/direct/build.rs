//! Makes a group out of the bodies that were picked for it, and borrows their rows from the sweeps.

use bevy::math::{DVec2, DVec3, Vec4Swizzles};

use super::{
    SolverInputs,
    contact::ContactRows,
    distance::DistanceRows,
    group::Group,
    joint::JointRows,
    phase::{SolvePhase, Tuning},
    select::{MAX_GROUP_WORK, Members},
    system::Equation,
};
use crate::engine::{
    body::BodyId,
    collider::ColliderId,
    constraint::{BodyCells, End, Link, Place},
    contact::ContactGraph,
    simd::Real,
};

/// A solve ends once no row is off by more than would give the lightest body this speed, or by this speed itself,
/// both in m/s. A pile has no light part that must follow a heavy one, and so needs less.
const TOLERANCES: [f64; 2] = [1e-4, 1e-5];
const PILE_TOLERANCES: [f64; 2] = [3e-3, 3e-4];

/// A pile's stiffness goes by the mass of this many of its bodies, on average. With that of all of them, contacts that
/// barely touch would come and go through dozens of Newton's steps.
const PILE_BODIES: f64 = 3.0;

/// A graph that is not planar can fill in far beyond its estimate. Past this many times the most, it is refused.
const FILL_ALLOWANCE: usize = 2;

#[derive(Default)]
pub(super) struct Builder {
    /// By slot. It means something only for the bodies of the group that is being built.
    node_of: Vec<u32>,
    edges: Vec<[u32; 2]>,
    /// The halves of solid links between centres of mass, each with the node at the far end and the way there.
    halves: Vec<(ColliderId, u32, DVec2)>,
}

impl Builder {
    /// Returns whether the group can be solved within the bound on work.
    pub fn build(&mut self, group: &mut Group, members: &Members, inputs: &mut SolverInputs) -> bool {
        let mechanisms = &inputs.links.mechanisms;
        let slab = &inputs.links.slab;
        let slots = members.mechanisms.iter().flat_map(|&index| mechanisms.links_of(index));
        let links = slots.flat_map(|&slot| &slab[slot]);
        self.node_of.resize(inputs.bodies.slot_count(), 0);
        group.nodes.rows.clear();
        for (node, body) in (0..).zip(&members.bodies) {
            self.node_of[body.0 as usize] = node;
            group.nodes.rows.push(body.0);
        }
        group.system.movable = members.bodies.len();
        let linked = links.clone().map(|link| [link.spec.ends[0].body, link.spec.ends[1].body]);
        if !self.analyze(group, linked.chain(members.contacts.iter().map(|&(_, bodies)| bodies))) {
            return false;
        }

        group.system.equations.clear();
        self.halves.clear();
        group.joints.clear();
        group.distances.clear();
        group.contacts.clear();
        let mut link_ends: usize = 0;
        for link in links {
            link_ends += link.bodies().filter(|body| self.movable_node(group, body.0).is_some()).count();
            self.borrow_link(group, link, inputs);
        }
        let first_contact: usize = group.system.equations.len();
        let mut contact_ends: usize = 0;
        for &(contact, bodies) in &members.contacts {
            contact_ends += bodies.iter().filter(|body| self.movable_node(group, body.0).is_some()).count();
            let nodes: [u32; 2] = bodies.map(|body| self.node(group, body.0));
            group.contacts.push(ContactRows::new(
                contact,
                &inputs.graph.lend(contact),
                nodes,
                &mut group.system,
                inputs.step,
            ));
        }
        let ends = members.bodies.iter().map(|&body| (inputs.graph.degree(body) + inputs.bodies[body].links) as usize);
        group.is_open = ends.sum::<usize>() > link_ends + contact_ends;

        set_inverse_masses(group, members, inputs);
        let rows = BodyCells::new(inputs.rows);
        undo_warm_start(group, first_contact, &rows);
        self.spread_contacts(group, members, inputs.graph);
        group.elapsed = 0.0;
        group.linearize(&rows);
        group.read_velocities(&rows);
        group.prepare_rows(SolvePhase::Solve);
        group.system.equations.iter_mut().for_each(Equation::guess_bound);
        true
    }

    fn spread_contacts(&mut self, group: &mut Group, members: &Members, graph: &ContactGraph) {
        self.halves.sort_unstable_by_key(|&(collider, ..)| collider.to_bits());
        for (contact, &(id, bodies)) in group.contacts.iter_mut().zip(&members.contacts) {
            if self.halves.is_empty() || bodies[0] != BodyId::WORLD {
                continue;
            }
            let collider: ColliderId = graph.contact(id).colliders()[1];
            if let Ok(index) =
                self.halves.binary_search_by_key(&collider.to_bits(), |&(collider, ..)| collider.to_bits())
            {
                let (_, far, span) = self.halves[index];
                contact.spread_along(far, span, &mut group.system);
            }
        }
    }

    fn analyze(&mut self, group: &mut Group, pairs: impl Iterator<Item = [BodyId; 2]>) -> bool {
        self.edges.clear();
        for [first, second] in pairs {
            if let (Some(first), Some(second)) = (self.movable_node(group, first.0), self.movable_node(group, second.0))
            {
                self.edges.push([first.min(second), first.max(second)]);
            }
        }
        self.edges.sort_unstable();
        self.edges.dedup();
        group.system.pattern.analyze(group.system.movable, &self.edges, FILL_ALLOWANCE * MAX_GROUP_WORK)
    }

    fn movable_node(&self, group: &Group, row: u32) -> Option<u32> {
        let node: u32 = *self.node_of.get(row as usize)?;
        (group.nodes.rows[..group.system.movable].get(node as usize) == Some(&row)).then_some(node)
    }

    /// Adds a node for a row that is not the group's to move.
    fn node(&self, group: &mut Group, row: u32) -> u32 {
        self.movable_node(group, row).unwrap_or_else(|| {
            if group.nodes.rows.last() != Some(&row) {
                group.nodes.rows.push(row);
            }
            group.nodes.rows.len() as u32 - 1
        })
    }

    fn borrow_link(&mut self, group: &mut Group, link: &Link, inputs: &mut SolverInputs) {
        match link.place {
            Place::Joint(place) => {
                let batch = place.batch as usize;
                let lane = usize::from(place.lane);
                let work = inputs.sweeps.joints.lend(batch, lane);
                let nodes: [u32; 2] = [0, 1].map(|side| self.node(group, work.rows[side].0[lane]));
                group.joints.push(JointRows::new(
                    place,
                    &inputs.links.joints.batches[batch],
                    work,
                    nodes,
                    &mut group.system,
                ));
            }
            Place::Chain(place) => {
                let lent = inputs.sweeps.chains.lend(&inputs.links.chain_batches, place);
                let nodes: [u32; 2] = lent.rows.map(|row| self.node(group, row));
                let own_node = |end: &End| self.movable_node(group, end.body.0);
                let gap = lent.layout.gap;
                if link.halves != [None; 2] && !link.has_arms(inputs.bodies) {
                    let owners: [Option<u32>; 2] = [0, 1].map(|side| own_node(&link.spec.ends[side]));
                    for (half, owner) in link.halves.into_iter().zip(owners).filter_map(|(half, owner)| half.zip(owner))
                    {
                        let (far, sign) = if owner == nodes[0] { (nodes[1], 1.0) } else { (nodes[0], -1.0) };
                        self.halves.push((half, far, DVec2::new(gap.x, gap.y) * sign));
                    }
                }
                group.distances.push(DistanceRows::new(place, lent, nodes, &mut group.system));
            }
            Place::Nowhere => {}
        }
    }
}

/// Gives the nodes their masses, and the group the stiffness that suits them.
fn set_inverse_masses(group: &mut Group, members: &Members, inputs: &SolverInputs) {
    let nodes = &mut group.nodes;
    let system = &mut group.system;
    nodes.inverse_masses.clear();
    nodes.inverse_masses.extend(members.bodies.iter().map(|&body| inputs.bodies[body].inverse_mass.as_dvec3()));
    nodes.inverse_masses.resize(nodes.rows.len(), DVec3::ZERO);

    let origin: DVec2 = inputs.bodies[members.bodies[0]].position.as_dvec2();
    let reach = |&body: &BodyId| {
        inputs.bodies[body].position.as_dvec2().distance(origin) + f64::from(inputs.bodies[body].max_extent)
    };
    let extents = members.mechanisms.iter().map(|&index| f64::from(inputs.links.mechanisms.all[index].extent));
    let size: f64 = members.bodies.iter().map(reach).chain(extents).fold(0.0, f64::at_least);
    // A body that only turns counts with the mass that has its inertia at the group's lever.
    let lever: f64 = Tuning::new(1.0, size, inputs.step).lever;
    let mass_of =
        |inverse: &DVec3| inverse.x.at_least(inverse.y).inverse().at_least(inverse.z.inverse() / (lever * lever));
    let masses = nodes.inverse_masses[..system.movable].iter().map(mass_of);
    let is_pile: bool = members.mechanisms.is_empty();
    let (share, tolerances) =
        if is_pile { ((PILE_BODIES / system.movable as f64).at_most(1.0), PILE_TOLERANCES) } else { (1.0, TOLERANCES) };
    group.tuning = Tuning { is_pile, ..Tuning::new(share * masses.clone().sum::<f64>(), size, inputs.step) };
    let [impulse, speed] = tolerances.map(|tolerance| tolerance * group.tuning.meter);
    system.tolerances =
        [masses.fold(f64::MAX, f64::at_most) * impulse * impulse, group.tuning.stiffness * speed * speed];
    system.masses.resize(nodes.rows.len(), DVec3::ZERO);
    system.is_stale = true;
    group.restore_masses();
}

/// The sweeps have readied the contacts' last impulses for the first kick, which the group applies itself.
fn undo_warm_start(group: &Group, first_contact: usize, rows: &BodyCells) {
    for equation in &group.system.equations[first_contact..] {
        for side in (0..2).filter(|&side| (equation.nodes[side] as usize) < group.system.movable) {
            let row: u32 = group.nodes.rows[equation.nodes[side] as usize];
            let change = (equation.jacobian[side] * equation.impulse).as_vec3() * rows.inverse_masses.get(row).xyz();
            rows.without_contacts.set(row, rows.without_contacts.get(row) + change.extend(0.0));
        }
    }
}

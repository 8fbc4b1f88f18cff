//! Links and joints, and what they remember from step to step.

mod area;
mod coloring;
mod distance;
mod ends;
mod joint;
mod link;
mod mechanisms;
mod readings;
pub(crate) mod row;
mod solver;
mod spec;
mod spring;
mod suspension;
mod sweep;

use std::{collections::BTreeMap, sync::Arc};

use bevy::{ecs::entity::Entity, math::Vec2};
use macro_rules_attribute::macro_rules_derive;

pub(crate) use distance::{ChainBatches, LentLink, aim_half};
use distance::{aim_halves, find_chains};
pub(crate) use ends::top_speeds;
use joint::Joints;
pub(crate) use joint::{
    Axis, Coupling, HOLD, JointBatch, JointState, Layout, MAX_STIFFENING, MOTOR, Measure, SLOTS, Workspace,
    joint_compliance, load_of, share_strength,
};
pub(crate) use link::{ChainPlace, JointPlace, Link, LinkId, Place};
pub(crate) use mechanisms::Mechanism;
use mechanisms::Mechanisms;
pub(crate) use solver::LinkSolver;
pub(crate) use spec::{DistanceKind, End, LinkLoad, LinkSpec, LinkType};
pub(crate) use spring::Gains;
pub(crate) use sweep::{BENT_SHARES, BodyCells, ContactCounts, DRAG_SPEED, LEVER, NEAR, STRAINS, Strain};

use super::{
    body::{BlockingImpulse, Bodies, BodyId},
    collider::{ColliderId, Colliders},
    time_step::Step,
};
use crate::{
    joint_def::MotorDef,
    state::{Checksum, Saved, Slab, UnorderedPair, impl_state},
};

#[derive(Default)]
#[macro_rules_derive(impl_state!)]
pub(super) struct Links {
    pub slab: Slab<Option<Link>>,
    pub chain_batches: ChainBatches,
    pub joints: Joints,
    /// Their slots, in order.
    pub areas: Vec<u32>,
    pub mechanisms: Arc<Mechanisms>,
    /// Whether those four must be made anew.
    pub stale: bool,
    /// How many links keep each two owners from colliding.
    pub apart: Arc<BTreeMap<UnorderedPair<Entity>, u32>>,
    pub solid_count: usize,
}

impl Links {
    pub fn iter(&self) -> impl Iterator<Item = &Link> {
        self.slab.slots().iter().flatten()
    }

    #[inline]
    pub fn keep_apart(&self, a: Entity, b: Entity) -> bool {
        self.apart.contains_key(&UnorderedPair::new([a, b]))
    }

    /// Where on `body` a hinge pins it to the world, and its motor, as of the last [`Self::arrange`]. The motor's
    /// speed is that of the body.
    #[inline]
    pub fn hinge_of(&self, body: BodyId) -> Option<(Vec2, Option<MotorDef>)> {
        let hinges: &[(BodyId, u32)] = &self.mechanisms.hinges;
        let slot: u32 = hinges[hinges.binary_search_by_key(&body, |&(body, _)| body).ok()?].1;
        let LinkSpec { ends, rule: LinkType::Joint(rule), .. } = &self.slab.slots().get(slot as usize)?.as_ref()?.spec
        else {
            return None;
        };
        let side: usize = ends.iter().position(|end| end.body == body)?;
        let own = |motor: MotorDef| MotorDef { speed: if side == 0 { -motor.speed } else { motor.speed }, ..motor };
        Some((ends[side].position, rule.freedoms[2].motor.map(own)))
    }

    /// Finds the chains, the colours and the mechanisms anew, if they may have changed.
    pub fn arrange(&mut self, bodies: &Bodies) {
        if !core::mem::take(&mut self.stale) {
            return;
        }
        let mut links: Vec<(u32, &Link)> =
            (0..).zip(self.slab.slots()).filter_map(|(slot, it)| Some((slot, it.as_ref()?))).collect();
        links.sort_by_cached_key(|(_, link)| link.spec.key);
        let slots_of = |(slot, _): (u32, &Link)| slot;
        self.areas =
            links.extract_if(.., |(_, link)| matches!(link.spec.rule, LinkType::Area(_))).map(slots_of).collect();
        let all: Vec<u32> = links.iter().copied().map(slots_of).collect();
        let joints: Vec<u32> =
            links.extract_if(.., |(_, link)| matches!(link.spec.rule, LinkType::Joint(_))).map(slots_of).collect();

        self.chain_batches = self.chain_batches.rearranged(find_chains(&links, bodies), &mut self.slab, bodies);
        self.mechanisms = Arc::new(Mechanisms::find(&all, &self.slab, bodies));
        suspension::set_sprung_masses(&joints, &mut self.slab, bodies);
        self.joints = self.joints.rearranged(&joints, &mut self.slab, bodies);
        self.joints.take_extents(&self.mechanisms, &self.slab);
    }

    /// Turns the colliders of solid links along them, and returns those that moved.
    pub fn aim_colliders(&self, bodies: &mut Bodies, colliders: &mut Colliders) -> Vec<ColliderId> {
        aim_halves(self.iter().take_while(|_| self.solid_count > 0), bodies, colliders)
    }

    pub fn pulls_on_steered(&self, bodies: &Bodies, step: &Step) -> Vec<BlockingImpulse> {
        let ends = self.iter().flat_map(|link| link.spec.ends.iter().zip([-1.0, 1.0]).map(move |end| (link, end)));
        let steered = ends.filter(|(_, (end, _))| bodies[end.body].extra().steer.truncate() != Vec2::ZERO);
        let block = |(link, (end, sign)): (&Link, (&End, f32))| {
            let impulse = link.load(&self.chain_batches, &self.joints).force * (sign * step.seconds);
            BlockingImpulse::new(end.body, impulse * bodies[end.body].inverse_mass.truncate(), false)
        };
        steered.filter_map(block).collect()
    }

    pub fn add_to_checksum(saved: &Saved<Self>, checksum: &mut Checksum) {
        for (slot, link) in (0..).zip(saved.slab.slots()) {
            if let Some(LinkLoad { force, torque, .. }) =
                link.as_ref().map(|link| link.load(&saved.chain_batches, &saved.joints))
            {
                checksum.add([slot], [force.x, force.y, torque]);
            }
        }
    }

    pub fn get(&self, id: LinkId) -> &Link {
        self.slab[id.0].as_ref().expect("the link exists")
    }
}

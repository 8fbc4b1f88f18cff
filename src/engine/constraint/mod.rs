//! Links and joints, and what they remember from step to step.

mod area;
mod arrange;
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

use std::sync::Arc;

use bevy::{ecs::entity::Entity, math::Vec2, platform::collections::HashMap};
use macro_rules_attribute::macro_rules_derive;

use arrange::LinkEdits;
use distance::aim_halves;
pub(crate) use distance::{ChainBatches, LentLink, aim_half};
pub(crate) use ends::top_speeds;
use joint::Joints;
pub(crate) use joint::{
    Axis, Coupling, HOLD, JointBatch, JointState, Layout, MAX_STIFFENING, MOTOR, Measure, SLOTS, Workspace,
    joint_compliance, load_of, share_strength,
};
pub(crate) use link::{ChainPlace, JointPlace, Link, LinkId, Place};
pub(crate) use mechanisms::{Mechanism, Mechanisms};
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
    /// What those four have yet to follow.
    pub edits: LinkEdits,
    /// How many batches there were when all were last arranged.
    least_batches: usize,
    /// How many links keep each two owners from colliding.
    pub apart: Arc<HashMap<UnorderedPair<Entity>, u32>>,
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
        let slot: u32 = self.mechanisms.role_of(body).hinge?;
        let LinkSpec { ends, rule: LinkType::Joint(rule), .. } = &self.slab.slots().get(slot as usize)?.as_ref()?.spec
        else {
            return None;
        };
        let side: usize = ends.iter().position(|end| end.body == body)?;
        let own = |motor: MotorDef| MotorDef { speed: if side == 0 { -motor.speed } else { motor.speed }, ..motor };
        Some((ends[side].position, rule.freedoms[2].motor.map(own)))
    }

    /// Those with a body that is awake, as of the last [`Self::arrange`].
    pub fn awake<'a>(&'a self, bodies: &Bodies) -> impl Iterator<Item = &'a Link> {
        let all = self.mechanisms.all.iter().enumerate();
        let awake = all.filter(|(_, mechanism)| bodies.is_awake(mechanism.first_body));
        let others = self.areas.iter().chain(&self.mechanisms.idle_links).flat_map(|&slot| &self.slab[slot]);
        awake
            .flat_map(|(index, _)| self.mechanisms.links_of(index))
            .flat_map(|&slot| &self.slab[slot])
            .chain(others.filter(|link| link.bodies().any(|body| bodies.is_awake(body))))
    }

    /// Among these are all the linked bodies that have no solid collider. One may come twice.
    pub fn possible_bare_points(&self) -> impl Iterator<Item = BodyId> {
        let is_edited: bool = self.edits.any();
        let known = self.mechanisms.all.iter().filter(move |mechanism| !is_edited && mechanism.has_bare_points);
        let known = known.flat_map(|mechanism| &self.mechanisms.bodies[mechanism.bodies.clone()]).copied();
        self.iter().take_while(move |_| is_edited).flat_map(Link::bodies).chain(known)
    }

    /// Those of the awake ones that have colliders.
    pub fn solid(&self, bodies: &Bodies) -> Vec<&Link> {
        if self.solid_count == 0 {
            return Vec::new();
        }
        self.awake(bodies).filter(|link| link.halves != [None; 2]).collect()
    }

    /// Turns the colliders of solid links along them, and returns those that moved.
    pub fn aim_colliders(&self, bodies: &mut Bodies, colliders: &mut Colliders) -> Vec<ColliderId> {
        aim_halves(self.solid(bodies).into_iter(), bodies, colliders)
    }

    pub fn pulls_on_steered(&self, bodies: &Bodies, step: &Step) -> Vec<BlockingImpulse> {
        let ends =
            self.awake(bodies).flat_map(|link| link.spec.ends.iter().zip([-1.0, 1.0]).map(move |end| (link, end)));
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

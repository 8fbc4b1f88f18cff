//! Reads links and joints as the last step left them.

use bevy::math::Vec2;

use super::{
    Links,
    distance::{ChainBatches, DistanceState},
    joint::Joints,
    link::{Link, Place},
    spec::{LinkLoad, LinkType},
};
use crate::{
    engine::{
        body::{Bodies, BodyId},
        time_step::Step,
    },
    geometry::math::clamp,
    joint_def::{AxisDef, JointDef, JointKind, MotorDef},
};

/// A servo that is nearer to its target than this, in radians or metres, lets its bodies sleep.
const ON_TARGET: f32 = 0.002;

impl Link {
    pub fn tension(&self, chain_batches: &ChainBatches) -> DistanceState {
        let Place::Chain(place) = self.place else { return DistanceState::default() };
        chain_batches.segment(place).tension(place.lane.into())
    }

    pub fn load(&self, chain_batches: &ChainBatches, joints: &Joints) -> LinkLoad {
        match self.place {
            Place::Joint(place) => joints.states[place.batch as usize].load(place.lane.into()),
            _ => self.tension(chain_batches).load(),
        }
    }

    /// In the world.
    pub fn points(&self, bodies: &Bodies) -> [Vec2; 2] {
        let [first, second] = [0, 1].map(|side| self.spec.ends[side].in_world(bodies).0);
        let is_underfoot: bool = matches!(&self.spec.rule, LinkType::Joint(rule) if rule.kind == JointKind::Friction);
        [if is_underfoot { second } else { first }, second]
    }

    /// From the first point to the second: along the joint's axis, and across it.
    pub fn offset(&self, rule: &JointDef, bodies: &Bodies) -> Vec2 {
        let [first, second] = self.points(bodies);
        let axis = self.spec.ends[0].in_world(bodies).1.rotate(rule.axis);
        Vec2::new(axis.dot(second - first), axis.perp_dot(second - first))
    }

    /// A joint's angle, and the slip of its teeth.
    pub fn turn(&self, joints: &Joints) -> [f32; 2] {
        let Place::Joint(place) = self.place else { return [0.0; 2] };
        let state = &joints.states[place.batch as usize];
        [state.angle, state.slip].map(|lanes| lanes.0[usize::from(place.lane)])
    }

    /// Whether a motor runs, or a servo has yet to arrive.
    fn is_driven(&self, joints: &Joints, bodies: &Bodies, step: &Step) -> bool {
        let LinkType::Joint(rule) = &self.spec.rule else { return false };
        let is_driven = |(axis, freedom): (usize, &AxisDef)| {
            let Some(MotorDef { speed, strength, target }) = freedom.motor else { return false };
            let [low, high] = freedom.limits.unwrap_or([f32::MIN, f32::MAX]);
            let error = |target: f32| match (rule.kind.angular_axis() == Some(axis), rule.kind) {
                (true, _) => self.turn(joints)[0] - target,
                (false, JointKind::Drag) => self.offset(rule, bodies).length() / step.meters(1.0),
                (false, _) => (self.offset(rule, bodies).x - target) / step.meters(1.0),
            };
            speed != 0.0 && strength > 0.0 && target.is_none_or(|it| error(clamp(it, low, high)).abs() > ON_TARGET)
        };
        rule.freedoms.iter().enumerate().any(is_driven)
    }
}

impl Links {
    /// The bodies that links may move however still they are.
    pub fn restless_bodies(&self, bodies: &Bodies, step: &Step) -> impl Iterator<Item = BodyId> {
        self.awake(bodies)
            .filter(move |link| {
                link.tension(&self.chain_batches).excess != 0.0 || link.is_driven(&self.joints, bodies, step)
            })
            .flat_map(Link::bodies)
    }
}

//! Reads links and joints as the last step left them.

use bevy::math::Vec2;

use super::{
    Link, LinkId, Links, Place,
    distance::{Bundles, Tension},
    joint::{Freedom, JointKind, JointRule, Joints, Motor},
    spec::{Load, Rule},
};
use crate::{
    engine::{
        Engine,
        bodies::{Bodies, BodyId},
        step::Step,
    },
    geometry::math::{clamp, max},
};

/// A servo that is nearer to its target than this, in radians or metres, lets its bodies sleep.
const ON_TARGET: f32 = 0.002;

impl Link {
    fn tension(&self, bundles: &Bundles) -> Tension {
        let Place::Chain(place) = self.place else { return Tension::default() };
        bundles.segment(place).tension(place.lane.into())
    }

    pub(super) fn load(&self, bundles: &Bundles, joints: &Joints) -> Load {
        match self.place {
            Place::Joint(place) => joints.states[place.batch as usize].load(place.lane.into()),
            _ => self.tension(bundles).load(),
        }
    }

    /// In the world.
    fn points(&self, bodies: &Bodies) -> [Vec2; 2] {
        let [first, second] = [0, 1].map(|side| self.spec.ends[side].in_world(bodies).0);
        let is_underfoot: bool = matches!(&self.spec.rule, Rule::Joint(rule) if rule.kind == JointKind::Friction);
        [if is_underfoot { second } else { first }, second]
    }

    /// From the first point to the second: along the joint's axis, and across it.
    fn offset(&self, rule: &JointRule, bodies: &Bodies) -> Vec2 {
        let ([first, second], axis) = (self.points(bodies), self.spec.ends[0].in_world(bodies).1.rotate(rule.axis));
        Vec2::new(axis.dot(second - first), axis.perp_dot(second - first))
    }

    /// A joint's angle, and the slip of its teeth.
    fn turn(&self, joints: &Joints) -> [f32; 2] {
        let Place::Joint(place) = self.place else { return [0.0; 2] };
        let state = &joints.states[place.batch as usize];
        [state.angle, state.slip].map(|lanes| lanes.0[usize::from(place.lane)])
    }

    /// Whether a motor runs, or a servo has yet to arrive.
    fn is_driven(&self, joints: &Joints, bodies: &Bodies, step: &Step) -> bool {
        let Rule::Joint(rule) = &self.spec.rule else { return false };
        let is_driven = |(axis, freedom): (usize, &Freedom)| {
            let Some(Motor { speed, strength, target }) = freedom.motor else { return false };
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
        self.iter()
            .filter(move |link| link.tension(&self.bundles).excess != 0.0 || link.is_driven(&self.joints, bodies, step))
            .flat_map(Link::bodies)
    }
}

impl Engine {
    pub fn load_of(&self, id: LinkId) -> Load {
        self.links.get(id).load(&self.links.bundles, &self.links.joints)
    }

    /// In the world.
    pub fn ends_of(&self, id: LinkId) -> [Vec2; 2] {
        self.links.get(id).points(&self.bodies)
    }

    /// How far a joint has slid, and how far it has turned.
    pub fn travel_of(&self, id: LinkId) -> (f32, f32) {
        let link: &Link = self.links.get(id);
        let Rule::Joint(rule) = &link.spec.rule else { return (0.0, 0.0) };
        (link.offset(rule, &self.bodies).x, link.turn(&self.links.joints)[0] * rule.handedness)
    }

    /// How much farther apart the ends are than they should be.
    pub fn stretch_of(&self, id: LinkId) -> f32 {
        let ([first, second], link) = (self.ends_of(id), self.links.get(id));
        let rule: &JointRule = match &link.spec.rule {
            Rule::Distance { length, .. } => {
                return first.distance(second) - length - link.tension(&self.links.bundles).excess;
            }
            Rule::Area(_) => return 0.0,
            Rule::Joint(rule) => rule,
        };
        let slip: f32 = link.turn(&self.links.joints)[1].abs();
        match rule.kind {
            JointKind::Hinge | JointKind::Weld | JointKind::Drag | JointKind::Friction => first.distance(second),
            JointKind::Slider | JointKind::Wheel => link.offset(rule, &self.bodies).y.abs(),
            // At the rim of the second gear, whose share of the distance between the axles this is.
            JointKind::Gear => slip * first.distance(second) / max((1.0 - rule.ratio).abs(), 1.0),
            JointKind::Rack => slip,
            JointKind::Pulley => {
                let used: f32 = first.distance(rule.sheaves[0]) + rule.ratio * second.distance(rule.sheaves[1]);
                used - rule.freedoms[0].limits.map_or(used, |[_, length]| length)
            }
        }
    }
}

//! Where links and joints are, and what they bear.

use bevy::math::Vec2;

use crate::{
    engine::{
        Engine,
        constraint::{Link, LinkId, LinkLoad, LinkType},
    },
    geometry::math::max,
    joint_def::{JointDef, JointKind},
};

impl Engine {
    pub fn load_of(&self, id: LinkId) -> LinkLoad {
        self.links.get(id).load(&self.links.chain_batches, &self.links.joints)
    }

    /// In the world.
    pub fn ends_of(&self, id: LinkId) -> [Vec2; 2] {
        self.links.get(id).points(&self.bodies)
    }

    /// How far a joint has slid, and how far it has turned.
    pub fn travel_of(&self, id: LinkId) -> (f32, f32) {
        let link: &Link = self.links.get(id);
        let LinkType::Joint(rule) = &link.spec.rule else { return (0.0, 0.0) };
        (link.offset(rule, &self.bodies).x, link.turn(&self.links.joints)[0] * rule.handedness)
    }

    /// How much farther apart the ends are than they should be.
    pub fn stretch_of(&self, id: LinkId) -> f32 {
        let [first, second] = self.ends_of(id);
        let link = self.links.get(id);
        let rule: &JointDef = match &link.spec.rule {
            LinkType::Distance { length, .. } => {
                return first.distance(second) - length - link.tension(&self.links.chain_batches).excess;
            }
            LinkType::Area(_) => return 0.0,
            LinkType::Joint(rule) => rule,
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

//! What the engine is told about a link or a joint.

use bevy::{ecs::entity::Entity, math::Vec2};
use macro_rules_attribute::macro_rules_derive;
use smallvec::SmallVec;

use crate::{
    engine::{body::BodyId, collider::ColliderSpec},
    geometry::Rotor,
    joint_def::{JointDef, SpringDef},
    state::{Value, impl_value},
};

/// A frame on a body. On the static world it is a fixed anchor, which may be moved between steps.
#[derive(Clone, Copy, Debug, PartialEq)]
#[macro_rules_derive(impl_value!)]
pub(crate) struct End {
    pub body: BodyId,
    pub position: Vec2,
    pub rotor: Rotor,
    /// What its colliders' labels have as `body`.
    pub owner: Entity,
}

#[derive(Clone, Debug, PartialEq)]
#[macro_rules_derive(impl_value!)]
pub(crate) struct LinkSpec {
    /// Links are solved in the order of this, which is unique.
    pub key: u64,
    /// Two, except for an area.
    pub ends: SmallVec<[End; 2]>,
    pub rule: LinkType,
    pub ends_collide: bool,
    /// A capsule, of which all but the radius follows the link.
    pub link_collider: Option<Box<ColliderSpec>>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum LinkType {
    Distance {
        length: f32,
        kind: DistanceKind,
    },
    Joint(Box<JointDef>),
    /// The ends are the corners of a polygon that keeps this area.
    Area(f32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum DistanceKind {
    Rod,
    Rope,
    Spring(SpringDef),
}

/// What a link bore in the last step that solved it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct LinkLoad {
    /// On the second end.
    pub force: Vec2,
    pub torque: f32,
    /// The part of the force that pulls the ends together. It is 0 for a joint other than a pulley.
    pub tension: f32,
}

impl Value for LinkType {
    const HAS_HEAP: bool = true;

    fn heap_size(&self, _: Option<&Self>) -> usize {
        match self {
            Self::Joint(rule) => size_of_val::<JointDef>(rule),
            Self::Distance { .. } | Self::Area(_) => 0,
        }
    }
}

//! Links, and what they share with joints.

use bevy::{ecs::VariantDefaults, prelude::*};
use macro_rules_attribute::macro_rules_derive;

use super::*;
use crate::{
    joint_def::SpringDef,
    state::impl_value,
    validation::{Fault, not_negative, positive, unbounded},
};

/// Holds two entities at a distance. Spawn it as an entity of its own.
///
/// An end is a body, or anything below one. Any other entity with a `Transform` is a fixed anchor,
/// which you may move. The link waits for an end that is not there yet, and is despawned with either.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// # let mut world = World::new();
/// let hook = world.spawn(Transform::from_xyz(0.0, 300.0, 0.0)).id();
/// let sign = world.spawn((RigidBody, Gravity::default(), BoxCollider::new(120.0, 40.0))).id();
/// for corner in [Vec2::new(-60.0, 20.0), Vec2::new(60.0, 20.0)] {
///     world.spawn(Link::rope(hook, sign, 290.0).with_anchors(Vec2::ZERO, corner));
/// }
/// ```
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
#[require(Tracked)]
#[non_exhaustive]
pub struct Link {
    /// One end.
    #[entities]
    pub first: Entity,
    /// The other.
    #[entities]
    pub second: Entity,
    /// Where it is tied, in each end's own frame.
    #[reflect(@Quantity::LENGTH)]
    pub anchors: [Vec2; 2],
    /// It must be above 0, except that a spring's may be 0. Change it to reel in or pay out.
    #[reflect(@Quantity::LENGTH.within(0.0, 1e6).usually(0.05, 20.0).starting_at(1.0))]
    pub length: f32,
    /// How it keeps to that length.
    pub kind: LinkKind,
    /// Whether the two ends' colliders meet. By default they don't.
    pub ends_collide: bool,
    /// Above 0, the link itself is solid, and this thick. It weighs nothing, and takes its materials
    /// and layers from its own entity.
    #[reflect(@Quantity::LENGTH.within(0.0, 1e6).usually(0.0, 0.5))]
    pub thickness: f32,
}

/// How a [`Link`] keeps to its length.
#[derive(Reflect, Clone, Copy, Debug, PartialEq, VariantDefaults)]
#[type_path = "bevy_verlet2d"]
#[non_exhaustive]
pub enum LinkKind {
    /// It pulls and pushes, and does not give.
    Rod,
    /// It only pulls, and goes slack.
    Rope,
    /// It pulls and pushes, and gives.
    Spring(Spring),
    /// The same, with a stiffness that does not depend on the masses.
    RatedSpring(#[reflect(@LINEAR_RATE)] SpringRate),
}

/// A rod 1 long, which waits for its ends.
impl Default for Link {
    fn default() -> Self {
        Self::rod(Entity::PLACEHOLDER, Entity::PLACEHOLDER, 1.0)
    }
}

impl Link {
    /// Keeps the ends exactly `length` apart.
    pub const fn rod(first: Entity, second: Entity, length: f32) -> Self {
        Self {
            first,
            second,
            anchors: [Vec2::ZERO; 2],
            length,
            kind: LinkKind::Rod,
            ends_collide: false,
            thickness: 0.0,
        }
    }

    /// Keeps the ends at most `length` apart.
    pub const fn rope(first: Entity, second: Entity, length: f32) -> Self {
        Self { kind: LinkKind::Rope, ..Self::rod(first, second, length) }
    }

    /// A [`Spring`] that is at rest at `length`.
    pub const fn spring(first: Entity, second: Entity, length: f32, frequency: f32, damping_ratio: f32) -> Self {
        Self { kind: LinkKind::Spring(Spring::new(frequency, damping_ratio)), ..Self::rod(first, second, length) }
    }

    /// A spring with a [`SpringRate`], which is at rest at `length`.
    pub const fn spring_with_stiffness(
        first: Entity,
        second: Entity,
        length: f32,
        stiffness: f32,
        damping: f32,
    ) -> Self {
        Self { kind: LinkKind::RatedSpring(SpringRate { stiffness, damping }), ..Self::rod(first, second, length) }
    }

    /// Ties it at these points of the first and the second end, and not at their origins.
    #[must_use]
    pub const fn with_anchors(self, first: Vec2, second: Vec2) -> Self {
        Self { anchors: [first, second], ..self }
    }

    /// Lets the two ends' colliders meet.
    #[must_use]
    pub const fn with_ends_colliding(self) -> Self {
        Self { ends_collide: true, ..self }
    }

    /// Makes the link itself solid.
    #[must_use]
    pub const fn with_thickness(self, thickness: f32) -> Self {
        Self { thickness, ..self }
    }
}

/// A stiffness that suits any mass: the two ends alone would swing on it at `frequency`.
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Default)]
#[type_path = "bevy_verlet2d"]
pub struct Spring {
    /// In Hz. It must be above 0.
    #[reflect(@Quantity::new("Hz", 0).within(0.001, 1e4).usually(0.1, 60.0))]
    pub frequency: f32,
    /// At 0 it swings for ever, and from 1 on it does not swing.
    #[reflect(@Quantity::NUMBER.within(0.0, 1e3).usually(0.0, 2.0))]
    pub damping_ratio: f32,
}

/// 5 Hz, with a damping ratio of 0.7.
impl Default for Spring {
    fn default() -> Self {
        Self::new(5.0, 0.7)
    }
}

impl Spring {
    /// A spring of that frequency, in Hz, and damping ratio.
    pub const fn new(frequency: f32, damping_ratio: f32) -> Self {
        Self { frequency, damping_ratio }
    }

    pub(crate) fn define(self) -> Result<SpringDef, Fault> {
        let frequency: f32 = positive("the spring's frequency", self.frequency)?;
        Ok(SpringDef::of_frequency(frequency, not_negative("the spring's damping_ratio", self.damping_ratio)?))
    }
}

/// A spring by Hooke's law: a weight `m·g` stretches it by `m·g / stiffness`.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Default)]
#[type_path = "bevy_verlet2d"]
pub struct SpringRate {
    /// The force for each unit of stretch, which is the same number as in N/m. For a turn, the torque for each radian.
    pub stiffness: f32,
    /// The force or torque for each unit of speed.
    pub damping: f32,
}

/// Its stiffness and its damping.
impl SpringRate {
    pub(crate) fn define(self) -> Result<SpringDef, Fault> {
        Ok(SpringDef {
            stiffness: unbounded("the spring's stiffness", self.stiffness)?,
            damping: unbounded("the spring's damping", self.damping)?,
            is_per_mass: false,
        })
    }
}

pub(super) const LINEAR_RATE: [Quantity; 2] = [
    Quantity::new("N/m", 0).within(0.0, 1e12).starting_at(1000.0),
    Quantity::new("N·s/m", 0).within(0.0, 1e12).starting_at(20.0),
];
pub(super) const ANGULAR_RATE: [Quantity; 2] = [
    Quantity::new("N·m/rad", 2).within(0.0, 1e12).starting_at(100.0),
    Quantity::new("N·m·s/rad", 2).within(0.0, 1e12).starting_at(2.0),
];

/// Keeps the area within a ring of bodies, as a liquid would. Like a [`Link`], it is an entity of its
/// own, and is despawned with any of them. [`SoftBody`](crate::SoftBody) builds one with a skin.
#[derive(Component, Reflect, FromTemplate, Clone, Debug, Default, PartialEq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
#[require(Tracked)]
pub struct Pressure {
    /// Three or more, in order around the ring.
    #[entities]
    #[template(EntitiesTemplate)]
    pub points: Vec<Entity>,
    /// It must be above 0. Change it to inflate or deflate.
    #[reflect(@Quantity::new("m²", 2).within(1e-6, 1e6).usually(0.01, 100.0).starting_at(1.0))]
    pub area: f32,
}

/// Lets the link or joint on this entity break. It then sends [`LinkBroken`] and is despawned. On any
/// other entity, a [`Pressure`] too, it does nothing.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// # let mut world = World::new();
/// # let [hook, lamp] = [(); 2].map(|()| world.spawn(RigidBody).id());
/// // It bears 50 kg.
/// world.spawn((Link::rope(hook, lamp, 200.0), Breakable::at_force(50.0 * 983.0)));
/// ```
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
pub struct Breakable {
    /// The most force that it bears over a step, in kg·units/s².
    #[reflect(@Quantity::FORCE.within(0.0, 1e8).starting_at(1000.0))]
    pub force: Option<f32>,
    /// The most torque.
    #[reflect(@Quantity::TORQUE.within(0.0, 1e8).starting_at(1000.0))]
    pub torque: Option<f32>,
    /// How far it can be stretched, in units.
    #[reflect(@Quantity::LENGTH.within(0.0, 1e6).starting_at(0.5))]
    pub stretch: Option<f32>,
}

impl Breakable {
    /// Breaks past this force.
    pub const fn at_force(force: f32) -> Self {
        Self { force: Some(force), torque: None, stretch: None }
    }

    /// Breaks past this torque.
    pub const fn at_torque(torque: f32) -> Self {
        Self { force: None, torque: Some(torque), stretch: None }
    }

    /// Breaks past this stretch.
    pub const fn at_stretch(stretch: f32) -> Self {
        Self { force: None, torque: None, stretch: Some(stretch) }
    }
}

/// A link or a joint as the last step left it. [`LinkQuery`](crate::LinkQuery) gives these.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[macro_rules_derive(impl_value!)]
pub struct LinkState {
    /// The link's own entity.
    pub link: Entity,
    /// Its first end and its second. A joint that holds one body to the world is its own first end.
    pub ends: [Entity; 2],
    /// Where it is tied to each, in the world.
    pub points: [Vec2; 2],
    /// Its mean force on the second end, in kg·units/s². The first gets the opposite, except on a pulley.
    pub force: Vec2,
    /// Likewise, a joint's torque.
    pub torque: f32,
    /// How hard a [`Link`] pulls its ends together. It is negative if it pushes. Among joints only a pulley has one.
    pub tension: f32,
    /// How much farther apart its points are than they should be.
    pub stretch: f32,
    /// How far a joint's second end has slid along the axis.
    pub slide: f32,
    /// How far it has turned against the first, counted on past a whole turn.
    pub angle: f32,
}

/// A [`Breakable`] link or joint has broken. It is a message, and can be observed on the link's
/// entity, which is still there until [`VerletSystems::Despawn`](crate::VerletSystems::Despawn).
#[derive(Message, EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[macro_rules_derive(impl_value!)]
pub struct LinkBroken {
    /// The link's own entity.
    #[event_target]
    pub link: Entity,
    /// Its ends, and the load that broke it.
    pub state: LinkState,
}

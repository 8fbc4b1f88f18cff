//! A body. A `Vec3` here is a rate along x, along y and about z.

mod disjoint_sets;
mod rows;
mod spans;
mod steering;
mod stepping;
mod stillness;
mod store;

use bevy::math::{Vec2, Vec3, Vec3Swizzles};
use macro_rules_attribute::macro_rules_derive;

pub(crate) use disjoint_sets::DisjointSets;
pub(crate) use rows::{BODY_GRAIN, BodyRows};
pub(crate) use spans::Spans;
pub(crate) use steering::{BlockingImpulse, cancel_blocked_steering};
pub(crate) use stepping::{Accelerations, SolvedMotion, StepInput};
pub(crate) use store::{Bodies, BodyId, SleepStates};

use super::time_step::Step;
use crate::{
    geometry::{
        MassProperties, Rotor,
        math::{max, min},
    },
    state::{impl_plain_value, impl_value},
};

/// How long a body that drops through one-way platforms has to get clear of their tops, in seconds.
const DROP_SECONDS: f32 = 0.5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Dropping {
    No,
    Starting,
    Yes,
}

/// What a body's colliders come to.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Extents {
    /// The distance from the centre of mass to the farthest point.
    pub max_extent: f32,
    /// The least among the solid colliders.
    pub min_extent: f32,
    /// Whether more than one is solid.
    pub is_compound: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum BodyKind {
    #[default]
    Plain,
    Driven,
    Kinematic,
}

/// The limits that a user puts on a body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct BodyLimits {
    pub kind: BodyKind,
    /// 1 for each way that the body can move, and 0 for each that is locked.
    pub mobility: Vec3,
    pub max_speed: f32,
    pub dominance: i8,
    pub may_sleep: bool,
}

impl Default for BodyLimits {
    fn default() -> Self {
        Self { kind: BodyKind::Plain, mobility: Vec3::ONE, max_speed: f32::INFINITY, dominance: 0, may_sleep: true }
    }
}

/// What most bodies have no use for.
#[derive(Clone, Debug)]
#[macro_rules_derive(impl_value!)]
pub(super) struct RareFields {
    /// The centre of mass, in the body's frame.
    pub center: Vec2,
    pub steer: Vec3,
    /// How much of it got through in the last step.
    last_steer: Vec3,
    /// The part of `steer` that contacts took back.
    pub blocked: Vec2,
    /// How much of `steer` is likely to get through, judging by the last step.
    pub likely_steer: Vec2,
    /// The least min extent of the link colliders that it has carried.
    link_collider_min_extent: f32,
    max_speed: f32,
    /// The velocity that contacts added in the last step.
    contact_kick: Vec2,
    forced: Option<Vec3>,
    drags: [f32; 2],
    /// The share of velocity, and of spin, that drag leaves in half a step.
    kept: [f32; 2],
    /// The length of that step.
    kept_seconds: f32,
    drop_seconds: f32,
}

impl RareFields {
    const NONE: Self = Self {
        center: Vec2::ZERO,
        steer: Vec3::ZERO,
        last_steer: Vec3::ZERO,
        blocked: Vec2::ZERO,
        likely_steer: Vec2::ZERO,
        link_collider_min_extent: f32::INFINITY,
        max_speed: f32::INFINITY,
        contact_kick: Vec2::ZERO,
        forced: None,
        drags: [0.0; 2],
        kept: [1.0; 2],
        kept_seconds: 0.0,
        drop_seconds: 0.0,
    };
}

/// From the inverse mass for each way to move. It is 0 if nothing can move the body along x or y.
#[inline]
pub(super) fn mass_of(inverse_masses: Vec3) -> f32 {
    let inverse_mass: f32 = max(inverse_masses.x, inverse_masses.y);
    if inverse_mass > 0.0 { 1.0 / inverse_mass } else { 0.0 }
}

/// It fills two cache lines. In a large scene, a step's time goes by the bytes that it reads.
#[derive(Clone, Debug)]
#[repr(align(64))]
#[macro_rules_derive(impl_value!)]
pub(crate) struct Body {
    /// Where the origin is, which need not be the centre of mass.
    pub position: Vec2,
    /// What rounding has left out of `position`. Far from the world's origin that is the whole of
    /// a slow move.
    pub(super) carry: Vec2,
    pub rotor: Rotor,
    /// Of the centre of mass.
    pub velocity: Vec3,
    pub(super) acceleration: Vec3,
    /// How far the last step turned the body.
    pub turn: f32,
    /// How far it moved the body out of overlaps.
    pub(super) shift: Vec2,

    kind: BodyKind,
    /// A bit for each way that it can move.
    freedoms: u8,
    pub(super) dominance: i8,
    pub(super) may_sleep: bool,
    /// The inverse mass for each way to move.
    pub inverse_mass: Vec3,
    /// As in [`Extents`], with its link colliders.
    pub(super) max_extent: f32,
    pub(super) min_extent: f32,
    pub(super) is_compound: bool,
    /// How many links and joints hold it.
    pub(super) links: u32,

    /// As in [`Accelerations`].
    pulls: [f32; 4],
    has_pulls: [bool; 2],
    /// Whether its last step began with no steering, forces or speed limit to reckon with.
    is_steady: bool,
    last_seconds: f32,
    pub(super) still_seconds: f32,
    /// Whether the last step ended with no contact or link pressing on the body.
    pub(super) free: bool,
    /// Whether an edit has moved the body since the last step.
    pub(super) displaced: bool,
    /// Whether its contacts must be worked out again, however little it has moved.
    pub(super) needs_new_contacts: bool,
    extra: Option<Box<RareFields>>,
}

const _: () = assert!(size_of::<Body>() == 128);

impl Default for Body {
    fn default() -> Self {
        Self {
            position: Vec2::ZERO,
            carry: Vec2::ZERO,
            rotor: Rotor::IDENTITY,
            velocity: Vec3::ZERO,
            acceleration: Vec3::ZERO,
            turn: 0.0,
            shift: Vec2::ZERO,
            kind: BodyKind::Plain,
            freedoms: 0b111,
            dominance: 0,
            may_sleep: true,
            inverse_mass: Vec3::ZERO,
            max_extent: 0.0,
            min_extent: 0.0,
            is_compound: false,
            links: 0,
            pulls: [0.0; 4],
            has_pulls: [false; 2],
            is_steady: false,
            last_seconds: 0.0,
            still_seconds: 0.0,
            free: true,
            displaced: false,
            needs_new_contacts: false,
            extra: None,
        }
    }
}

impl Body {
    #[inline(always)]
    pub(super) fn extra(&self) -> &RareFields {
        self.extra.as_deref().unwrap_or(&RareFields::NONE)
    }

    #[inline]
    pub(super) fn extra_mut(&mut self) -> &mut RareFields {
        self.extra.get_or_insert_with(|| Box::new(RareFields::NONE))
    }

    /// Returns whether anything changed.
    pub(super) fn configure(&mut self, mass: MassProperties, bulk: Extents, control: BodyLimits) -> bool {
        let pushable = if control.kind == BodyKind::Kinematic { Vec3::ZERO } else { control.mobility };
        let inverse_mass = pushable / mass.mass / Vec3::new(1.0, 1.0, mass.unit_inertia);
        let build = (
            inverse_mass,
            bulk.max_extent,
            min(bulk.min_extent, self.extra().link_collider_min_extent),
            bulk.is_compound,
        );
        let limits =
            (control.kind, control.mobility.cmpgt(Vec3::ZERO).bitmask() as u8, control.dominance, control.may_sleep);
        let extra_changed = (mass.center, control.max_speed) != (self.extra().center, self.extra().max_speed);
        let changed = extra_changed
            || build != (self.inverse_mass, self.max_extent, self.min_extent, self.is_compound)
            || limits != (self.kind, self.freedoms, self.dominance, self.may_sleep);
        (self.inverse_mass, self.max_extent, self.min_extent, self.is_compound) = build;
        (self.kind, self.freedoms, self.dominance, self.may_sleep) = limits;
        if extra_changed {
            self.extra_mut().center = mass.center;
            self.extra_mut().max_speed = control.max_speed;
        }
        self.is_steady &= !changed;
        changed
    }

    pub(super) fn carry_link_collider(&mut self, min_extent: f32) {
        self.extra_mut().link_collider_min_extent = min(self.extra().link_collider_min_extent, min_extent);
        self.min_extent = min(self.min_extent, min_extent);
    }

    /// As in [`BodyLimits`].
    #[inline]
    pub fn mobility(&self) -> Vec3 {
        let along = |way: u8| f32::from(self.freedoms >> way & 1);
        Vec3::new(along(0), along(1), along(2))
    }

    /// Has it keep its [`Self::contact_kick`] from now on.
    pub fn watch_contacts(&mut self) {
        self.extra_mut();
    }

    /// The velocity that contacts added in the last step.
    pub fn contact_kick(&self) -> Vec2 {
        self.extra().contact_kick
    }

    pub fn last_steer(&self) -> Vec3 {
        self.extra().last_steer
    }

    pub fn place(&mut self, position: Vec2) {
        self.position = position;
        self.carry = Vec2::ZERO;
        self.displaced = true;
    }

    pub fn orient(&mut self, rotor: Rotor) {
        self.rotor = rotor;
        self.displaced = true;
    }

    pub fn drop_through(&mut self) {
        self.extra_mut().drop_seconds = DROP_SECONDS;
        self.displaced = true;
    }

    #[inline]
    pub(super) fn dropping(&self) -> Dropping {
        match self.extra().drop_seconds {
            0.0 => Dropping::No,
            DROP_SECONDS => Dropping::Starting,
            _ => Dropping::Yes,
        }
    }

    #[inline]
    pub fn kind(&self) -> BodyKind {
        self.kind
    }

    /// Whether nothing can move or turn it.
    pub(super) fn is_pinned(&self) -> bool {
        self.inverse_mass == Vec3::ZERO
    }

    /// 0 if nothing can move it along x or y.
    pub(super) fn mass(&self) -> f32 {
        mass_of(self.inverse_mass)
    }

    #[inline]
    pub fn is_new(&self) -> bool {
        self.last_seconds == 0.0
    }

    pub fn center_of_mass(&self) -> Vec2 {
        self.position + self.rotor.rotate(self.extra().center)
    }

    /// The acceleration from each source in the last step.
    pub fn pulls(&self) -> [Vec2; 3] {
        [
            Vec2::from_slice(&self.pulls),
            Vec2::from_slice(&self.pulls[2..]),
            self.extra().forced.unwrap_or_default().xy(),
        ]
    }

    /// From the prior point to the position.
    #[inline]
    pub fn stride(&self) -> Vec2 {
        (self.velocity - self.half_kick(self.last_seconds)).xy() * self.last_seconds
    }

    /// The velocity of a body whose [`stride`](Self::stride) is given.
    pub fn velocity_of_stride(&self, stride: Vec2, step: &Step) -> Vec2 {
        if self.is_new() {
            stride / step.seconds
        } else {
            stride / self.last_seconds + self.half_kick(self.last_seconds).xy()
        }
    }

    /// The velocity that acceleration adds in half of `seconds`. Contacts cancel it on a body that
    /// is not free.
    #[inline]
    pub(super) fn half_kick(&self, seconds: f32) -> Vec3 {
        if self.free { self.acceleration * (0.5 * seconds) } else { Vec3::ZERO }
    }

    /// Where the body would go in this step if nothing new were in its way.
    #[inline]
    pub(super) fn intended_motion(&self, step: &Step) -> Vec3 {
        (self.velocity + self.extra().steer + self.half_kick(step.seconds)) * step.seconds
    }

    pub(super) fn come_to_rest(&mut self) {
        self.velocity = Vec3::ZERO;
        self.turn = 0.0;
        self.shift = Vec2::ZERO;
        self.free = false;
    }
}

impl_plain_value!(BodyKind, Dropping, BodyLimits);

//! A collider, and keeping its pose and bounds in step with its body.

mod label;
mod placed;
mod saved;
mod spec;
mod store;
mod summary;
mod trajectory;

use core::mem::replace;

use bevy::math::{Vec2, Vec3Swizzles, Vec4, Vec4Swizzles};
use macro_rules_attribute::macro_rules_derive;

pub(crate) use label::{ColliderLabel, PieceId, SortKey};
pub(crate) use placed::Placed;
pub(crate) use spec::{ColliderSpec, LayerFilter, Material, MixRule, Roles};
pub(crate) use store::Colliders;
pub(crate) use summary::CoreBox;
pub(crate) use trajectory::Trajectory;

use super::{
    body::{Body, BodyId, BodyKind, Dropping},
    time_step::{RUBBLE_RATIO, Step},
};
use crate::{
    geometry::{Aabb, Shape, Turned, math::min},
    state::{impl_plain_value, impl_value},
};

/// Bounds are padded by this much, in metres, so that small moves need no search for new pairs.
const PADDING: f32 = 0.05;

/// Small shapes are padded by at most this share of their inner radius, or each would pair with a
/// crowd.
const PADDING_SHARE: f32 = 0.25;

/// Padded bounds reach this many steps ahead of a moving collider, but no more than this many outer radii past the first. A
/// fast one in a crowd would otherwise pair with all that lies on a way which it is not going to take.
const STEPS_AHEAD: f32 = 4.0;
const RADII_AHEAD: f32 = 1.5;

/// An index into the moving colliders or, with the top bit set, the static ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ColliderId(u32);

impl ColliderId {
    const STATIC: u32 = 1 << 31;

    pub(super) fn moving(index: u32) -> Self {
        Self(index)
    }

    pub(super) fn fixed(index: u32) -> Self {
        Self(index | Self::STATIC)
    }

    pub(super) fn to_bits(self) -> u32 {
        self.0
    }

    #[inline]
    pub(super) fn is_static(self) -> bool {
        self.0 & Self::STATIC != 0
    }

    #[inline]
    pub(super) fn index(self) -> u32 {
        self.0 & !Self::STATIC
    }
}

/// Where a collider looks for pairs, and with what.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Proxy {
    pub bounds: Aabb,
    pub filter: LayerFilter,
}

impl Proxy {
    pub const NONE: Self = Self { bounds: Aabb::EMPTY, filter: LayerFilter { layers: 0, mask: 0 } };

    #[inline]
    pub fn meets(&self, other: &Self) -> bool {
        self.bounds.overlaps(other.bounds) & self.may_meet(other)
    }

    /// Whether they would if they overlapped.
    #[inline]
    pub fn may_meet(&self, other: &Self) -> bool {
        self.filter.meets(other.filter)
    }
}

/// A collider's change of proxy.
#[derive(Clone, Copy)]
pub(super) struct ProxyMove {
    pub id: ColliderId,
    pub body: BodyId,
    pub old: Proxy,
    pub new: Proxy,
}

#[derive(Clone, Debug)]
#[macro_rules_derive(impl_value!)]
pub(crate) struct Collider {
    pub spec: ColliderSpec,
    /// The shape is centred on `base + offset`. Apart, the two keep their precision far from the
    /// world's origin.
    pub base: Vec2,
    pub offset: Vec2,
    pub axis: Vec2,
    /// From the body's centre of mass to the shape's centre.
    pub arm: Vec2,
    pub min_extent: f32,
    pub swing_radius: f32,
    pub outer_radius: f32,
    /// Of a box about its origin, along its own axes.
    half_extents: Vec2,
    pub motion: Vec2,
    /// How far the last step moved the body out of overlaps.
    pub shift: Vec2,
    /// How far the outline may stray from `motion`.
    pub motion_margin: f32,
    /// How far the last step's turn moved the outline.
    pub rotation_drift: f32,
    /// The speed that a driven body is steering with, if it is.
    pub steer: Option<Vec2>,
    pub proxy: Proxy,
    /// Whether it lies on its body's origin, along the same axes.
    is_aligned: bool,
    /// Whether it is a circle about its body's centre of mass.
    pub is_round: bool,
    /// Whether no contact can move it.
    pub immovable: bool,
    /// Whether it is one of several solid ones on its body.
    pub is_piece: bool,
    pub is_linked: bool,
    pub dropping: Dropping,
    /// Whether any new overlap comes from an edit, and not from motion.
    pub displaced: bool,
    pub edited: bool,
}

impl Default for Collider {
    fn default() -> Self {
        Self {
            spec: ColliderSpec::default(),
            base: Vec2::ZERO,
            offset: Vec2::ZERO,
            axis: Vec2::X,
            arm: Vec2::ZERO,
            min_extent: 0.0,
            swing_radius: 0.0,
            outer_radius: 0.0,
            half_extents: Vec2::ZERO,
            motion: Vec2::ZERO,
            shift: Vec2::ZERO,
            motion_margin: 0.0,
            rotation_drift: 0.0,
            steer: None,
            proxy: Proxy::NONE,
            is_aligned: false,
            is_round: false,
            immovable: true,
            is_piece: false,
            is_linked: false,
            dropping: Dropping::No,
            displaced: false,
            edited: false,
        }
    }
}

impl Collider {
    /// Must follow a change to the shape or its place.
    pub fn measure(&mut self) {
        let shape = &self.spec.shape;
        self.is_aligned = self.spec.position == Vec2::ZERO && self.spec.axis == Vec2::X;
        self.min_extent = shape.min_extent();
        self.swing_radius = shape.swing_radius();
        self.outer_radius = shape.outer_radius();
        let Aabb { min, max } = shape.bounds(Vec2::X);
        self.half_extents = max.max(-min);
    }

    pub fn may_pair_with(&self, other: &Self) -> bool {
        self.proxy.meets(&other.proxy) && self.spec.body != other.spec.body
    }

    /// Whether it is at most [`RUBBLE_RATIO`] times as long as it is thick.
    #[inline]
    pub fn is_compact(&self) -> bool {
        self.outer_radius <= RUBBLE_RATIO * self.min_extent
    }

    /// Whether it is compact, and nothing holds its body. Among many such, those of like size are rubble to each other.
    #[inline]
    pub fn is_loose(&self) -> bool {
        self.is_compact() & !self.immovable & !self.is_linked
    }

    /// Whether it is round, and needs no filtering.
    #[inline]
    pub fn is_ball(&self) -> bool {
        self.is_round & !self.needs_filtering()
    }

    /// Bounds that hold both its proxy and its shape where `body` is now, if the proxy does not.
    #[inline]
    pub fn outgrown(&self, body: &Body) -> Option<Aabb> {
        let body_axis = body.rotor.axis();
        let center = body.position + body_axis.rotate(self.spec.position);
        let bounds = self.spec.shape.bounds(body_axis.rotate(self.spec.axis)).shifted(center);
        (!self.proxy.bounds.contains(bounds)).then(|| self.proxy.bounds.union(bounds))
    }

    #[inline]
    pub fn turned(&self) -> Turned<'_> {
        (&self.spec.shape, self.axis)
    }

    #[inline]
    pub fn bounds(&self) -> Aabb {
        self.spec.shape.bounds(self.axis).shifted(self.base + self.offset)
    }

    #[inline]
    pub fn offset_from(&self, point: Vec2) -> Vec2 {
        (self.base - point) + self.offset
    }

    /// Whether the contact filter must look at its contacts, for seams and for one-way platforms.
    #[inline]
    pub fn needs_filtering(&self) -> bool {
        self.immovable | self.is_piece | self.spec.up.is_some()
    }

    #[inline(always)]
    fn follow(&mut self, body: &Body, step: &Step) {
        let body_axis = body.rotor.axis();
        self.base = body.position;
        self.offset = body.carry;
        self.axis = body_axis;
        self.arm = Vec2::ZERO;
        let mut swing = self.swing_radius;
        if !self.is_aligned || body.extra().center != Vec2::ZERO {
            self.offset += body_axis.rotate(self.spec.position);
            self.axis = body_axis.rotate(self.spec.axis);
            self.arm = body_axis.rotate(self.spec.position - body.extra().center);
            swing += self.arm.x.abs() + self.arm.y.abs();
        }
        let motion = body.intended_motion(step);
        self.motion = motion.xy();
        self.steer = (body.kind() == BodyKind::Driven && body.extra().steer.xy() != Vec2::ZERO)
            .then_some(body.extra().likely_steer);
        self.immovable = body.kind() == BodyKind::Kinematic;
        self.shift = body.shift;
        self.is_piece = body.is_compound;
        self.dropping = body.dropping();
        self.is_linked = body.links > 0;
        self.displaced = body.displaced | core::mem::take(&mut self.edited);

        self.is_round = (swing == 0.0) & matches!(self.spec.shape, Shape::Circle { .. });
        self.rotation_drift = if body.needs_new_contacts { f32::INFINITY } else { swing * body.turn.abs() };
        let fall = body.acceleration.x.abs() + body.acceleration.y.abs();
        self.motion_margin = swing * min(motion.z.abs(), 2.0) + 0.5 * step.seconds * step.seconds * fall;
    }

    /// Returns the proxy that it had, if that no longer fits.
    #[inline(always)]
    fn keep_in_proxy(&mut self, step: &Step) -> Option<Proxy> {
        // With its upper corner negated, a box holds another if all four of its numbers are lower.
        let outward = |low: Vec2, high: Vec2| Vec4::from((low, high)) * Vec4::new(1.0, 1.0, -1.0, -1.0);
        let own = self.spec.shape.bounds(self.axis);
        let center = self.base + self.offset;
        let now = outward(own.min, own.max) + outward(center, center) - (self.motion_margin + 0.5 * step.skin());
        let proxy = outward(self.proxy.bounds.min, self.proxy.bounds.max);
        let motion = outward(self.motion, self.motion);
        let forward = Vec4::select(motion.cmplt(Vec4::ZERO), motion, Vec4::ZERO);
        let padding = min(step.meters(PADDING), PADDING_SHARE * self.min_extent);
        let travel: f32 = self.motion.x.abs() + self.motion.y.abs();
        let steps_ahead: f32 = min(1.0 + RADII_AHEAD * self.outer_radius / travel, STEPS_AHEAD);
        // Bounds left over from a faster move would hold pairs that can no longer touch.
        let widest = now - (3.0 * padding + 2.0 * steps_ahead * travel);
        let still_fits = (proxy.cmple(now + forward) & widest.cmple(proxy)).all();
        (!still_fits | (self.proxy.filter != self.spec.filter)).then(|| {
            let new = now + forward * steps_ahead - padding;
            replace(&mut self.proxy, Proxy { bounds: Aabb { min: new.xy(), max: -new.zw() }, filter: self.spec.filter })
        })
    }

    /// Returns the proxy that it had.
    fn stand(&mut self, step: &Step) -> Proxy {
        self.base = self.spec.position;
        self.axis = self.spec.axis;
        self.displaced |= core::mem::take(&mut self.edited);
        let proxy = Proxy { bounds: self.bounds().grown(0.5 * step.skin()), filter: self.spec.filter };
        replace(&mut self.proxy, proxy)
    }
}

impl_plain_value!(ColliderId, Proxy);

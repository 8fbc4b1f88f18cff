//! Colliders, and keeping their poses and bounds in step with their bodies.

use core::ops::Index;

use bevy::math::Vec2;

use super::{Body, BodyId, Slab, Step, shared::Team};
use crate::geometry::{Aabb, Shape, math::min};

/// Bounds are padded by this much, in metres, so that small moves need no search for new pairs.
const PADDING: f32 = 0.05;

/// Small shapes are padded by at most this share of their inner radius, or each would pair with a
/// crowd.
const PADDING_SHARE: f32 = 0.25;

/// Padded bounds reach this many steps ahead of a moving collider.
const STEPS_AHEAD: f32 = 3.0;

/// An index into the moving colliders or, with the top bit set, the static ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ColliderId(u32);

impl ColliderId {
    const STATIC: u32 = 1 << 31;

    pub(super) fn moving(index: u32) -> Self {
        Self(index)
    }

    pub(super) fn fixed(index: u32) -> Self {
        Self(index | Self::STATIC)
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

/// A shape, its material, and its place on a body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ColliderSpec {
    pub body: BodyId,
    pub shape: Shape,
    pub position: Vec2,
    /// The direction of the shape's x axis.
    pub axis: Vec2,
    pub friction: f32,
    pub restitution: f32,
}

#[derive(Clone, Debug)]
pub(super) struct Collider {
    pub spec: ColliderSpec,
    /// The shape is centred on `base + offset`. Apart, the two keep their precision far from the
    /// world's origin.
    pub base: Vec2,
    pub offset: Vec2,
    pub axis: Vec2,
    /// From the body's centre of mass to the shape's centre.
    pub arm: Vec2,
    pub motion: Vec2,
    /// How far the last step moved the body out of overlaps.
    pub shift: Vec2,
    /// How far the outline may stray from `motion`.
    pub slack: f32,
    /// How far the last step's turn moved the outline.
    pub swung: f32,
    pub bounds: Aabb,
    /// The bounds at the last search for pairs.
    pub old_bounds: Aabb,
    /// Whether any new overlap comes from an edit, and not from motion.
    pub displaced: bool,
    edited: bool,
    live: bool,
}

impl Default for Collider {
    fn default() -> Self {
        let shape = Shape::Circle { radius: 0.0 };
        let spec = ColliderSpec {
            body: BodyId::WORLD,
            shape,
            position: Vec2::ZERO,
            axis: Vec2::X,
            friction: 0.0,
            restitution: 0.0,
        };
        Self {
            spec,
            base: Vec2::ZERO,
            offset: Vec2::ZERO,
            axis: Vec2::X,
            arm: Vec2::ZERO,
            motion: Vec2::ZERO,
            shift: Vec2::ZERO,
            slack: 0.0,
            swung: 0.0,
            bounds: Aabb::EMPTY,
            old_bounds: Aabb::EMPTY,
            displaced: false,
            edited: false,
            live: false,
        }
    }
}

impl Collider {
    pub fn is_retired(&self) -> bool {
        !self.live
    }

    #[inline]
    pub fn has_new_bounds(&self) -> bool {
        self.bounds != self.old_bounds
    }

    #[inline]
    fn follow(&mut self, body: &Body, step: &Step) {
        let shape = self.spec.shape;
        let body_axis = body.rotor.axis();
        self.base = body.position;
        self.offset = body.carry + body_axis.rotate(self.spec.position);
        self.axis = body_axis.rotate(self.spec.axis);
        self.arm = body_axis.rotate(self.spec.position - body.center);
        self.motion = body.intended_motion(step);
        self.shift = body.shift;
        self.displaced = body.displaced | core::mem::take(&mut self.edited);

        let swing = self.arm.x.abs() + self.arm.y.abs() + shape.swing_radius();
        self.swung = swing * body.turn.abs();
        let fall = body.acceleration.x.abs() + body.acceleration.y.abs();
        self.slack = swing * min(body.spin.abs() * step.seconds, 2.0) + 0.5 * fall * step.seconds * step.seconds;

        let now =
            Aabb::around(self.base + self.offset, shape.half_bounds(self.axis)).grown(self.slack + 0.5 * step.skin());
        let padding = min(step.meters(PADDING), PADDING_SHARE * shape.inner_radius());
        let ahead = self.motion * STEPS_AHEAD;
        // Bounds left over from a faster move would hold pairs that can no longer touch.
        let widest = now.grown(3.0 * padding + 2.0 * (ahead.x.abs() + ahead.y.abs()));
        self.old_bounds = self.bounds;
        if !self.bounds.contains(now.swept(self.motion)) || !widest.contains(self.bounds) {
            self.bounds = now.swept(ahead).grown(padding);
        }
    }

    fn stand(&mut self, step: &Step) {
        (self.base, self.axis) = (self.spec.position, self.spec.axis);
        self.displaced |= core::mem::take(&mut self.edited);
        self.bounds = Aabb::around(self.base, self.spec.shape.half_bounds(self.axis)).grown(0.5 * step.skin());
    }
}

/// Static colliders are kept apart, so that a step spends nothing on those that have not changed.
#[derive(Clone, Default)]
pub(super) struct Colliders {
    pub moving: Slab<Collider>,
    pub statics: Slab<Collider>,
    pub edited_statics: Vec<u32>,
}

impl Colliders {
    pub fn insert(&mut self, spec: ColliderSpec) -> ColliderId {
        let collider = Collider { spec, edited: true, live: true, ..Collider::default() };
        if spec.body != BodyId::WORLD {
            return ColliderId::moving(self.moving.insert(collider));
        }
        let index = self.statics.insert(collider);
        self.edited_statics.push(index);
        ColliderId::fixed(index)
    }

    pub fn change(&mut self, id: ColliderId, spec: ColliderSpec) {
        let collider = &mut self.slab_mut(id)[id.index()];
        let old = core::mem::replace(&mut collider.spec, spec);
        if old != spec && !core::mem::replace(&mut collider.edited, true) && id.is_static() {
            self.edited_statics.push(id.index());
        }
    }

    pub fn retire(&mut self, id: ColliderId) {
        self.slab_mut(id)[id.index()] = Collider::default();
    }

    pub fn free(&mut self, id: ColliderId) {
        self.slab_mut(id).remove(id.index());
    }

    pub fn follow_bodies(&mut self, bodies: &Slab<Body>, step: &Step, team: &Team) {
        team.for_each(self.moving.slots_mut(), 256, |_, colliders| {
            for collider in colliders.iter_mut().filter(|collider| collider.live) {
                collider.follow(&bodies[collider.spec.body.0], step);
            }
        });
        self.edited_statics.sort_unstable();
        self.edited_statics.dedup();
        self.edited_statics.retain(|&index| self.statics[index].live);
        for &index in &self.edited_statics {
            self.statics[index].stand(step);
        }
    }

    /// Ends the step's edits to static colliders, once their contacts are up to date.
    pub fn settle_statics(&mut self) {
        for index in self.edited_statics.drain(..) {
            let collider = &mut self.statics[index];
            collider.old_bounds = collider.bounds;
            collider.displaced = false;
        }
    }

    fn slab_mut(&mut self, id: ColliderId) -> &mut Slab<Collider> {
        if id.is_static() { &mut self.statics } else { &mut self.moving }
    }
}

impl Index<ColliderId> for Colliders {
    type Output = Collider;

    #[inline]
    fn index(&self, id: ColliderId) -> &Collider {
        &(if id.is_static() { &self.statics } else { &self.moving })[id.index()]
    }
}

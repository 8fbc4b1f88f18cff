//! Eight contacts side by side, where they stay from step to step.
//!
//! A batch is in four parts, each in a list of its own, and its flags say which of them matter. So a
//! pass over balls or frictionless bodies reads a third of the memory that one over boxes does.

use bevy::math::Vec2;

use crate::{
    engine::{
        body::BodyId,
        collider::ColliderId,
        contact::pair::{Contact, ContactPair, ContactPoint, TouchState},
        parallel::RowIndices,
        simd::{LANES, LaneSet, Lanes},
    },
    geometry::math::min,
};

#[derive(Clone, Copy, Default)]
pub(crate) struct LaneFlags {
    /// The other lanes join the static world to itself, and so do nothing.
    pub filled: LaneSet,
    /// A push along the normal turns a body.
    pub has_lever: LaneSet,
    /// It has friction, or resists rolling.
    pub has_friction: LaneSet,
    /// Its surfaces run, or it resists rolling.
    pub rolls_or_runs: LaneSet,
    /// It has a rocking lever.
    pub rocks: LaneSet,
    pub bouncy: LaneSet,
    pub overlapped: LaneSet,
    pub grounded: LaneSet,
    pub volatile: LaneSet,
    pub prevents_sleep: LaneSet,
    pub touching: LaneSet,
    pub wanted: LaneSet,
    pub announced: LaneSet,
    /// One body is far heavier than the other.
    pub high_mass_ratio: LaneSet,
    /// The direct solver has it for this step.
    pub lent: LaneSet,
    /// Whether the masses must be worked out again.
    pub has_stale_masses: bool,
    /// Whether a body is locked along one axis, and so not as light along the other.
    pub axis_locked: bool,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct CorePoint {
    /// The impulse that changes the speed along the normal by 1.
    pub mass: Lanes,
    pub impulse: Lanes,
    /// As of the bodies' last move.
    pub separation: Lanes,
    pub start_separation: Lanes,
}

/// What every contact needs.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(crate) struct Core<const POINTS: usize> {
    pub flags: LaneFlags,
    pub bodies: [RowIndices; 2],
    pub normal: [Lanes; 2],
    /// Each body's inverse mass along x.
    pub inverse_mass: [Lanes; 2],
    pub points: [CorePoint; POINTS],
    /// The impulses along the normal, summed over the step.
    pub total_impulse: Lanes,
}

/// What turning and friction need.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(crate) struct Angular<const POINTS: usize> {
    pub levers: [[Lanes; 2]; POINTS],
    /// The speed that an impulse of 1 at one point gives the other.
    pub coupling: Lanes,
    /// Each body's inverse inertia.
    pub inverse_mass: [Lanes; 2],
    pub friction_levers: [Lanes; 2],
    pub friction_mass: Lanes,
    pub friction_impulse: Lanes,
    pub friction: Lanes,
}

/// What few contacts need.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub(crate) struct Rare {
    pub restitution: Lanes,
    /// The acceleration that parts free bodies, and the least speed that bounces.
    pub normal_acceleration: Lanes,
    pub least_bounce: Lanes,
    pub overlap: Lanes,
    /// Each body's inverse mass along y.
    pub inverse_mass: [Lanes; 2],
    pub surface_speed: Lanes,
    pub steered_slip: Lanes,
    pub rolling_limit: Lanes,
    pub rolling_impulse: Lanes,
    pub rocking_levers: [Lanes; 2],
    /// These two last for one step: the damper's impulse, and that along the normal as the step began.
    pub rocking_impulse: Lanes,
    pub first_load: Lanes,
}

/// What the solver has no use for.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub(crate) struct Tracking {
    pub colliders: [[ColliderId; LANES]; 2],
    pub found_at: [Lanes; 2],
    pub rotation_drift: Lanes,
    pub approach_speed: Lanes,
}

impl<const POINTS: usize> Default for Core<POINTS> {
    fn default() -> Self {
        let zero = Lanes::default();
        Self {
            flags: LaneFlags::default(),
            bodies: Default::default(),
            normal: [zero; 2],
            inverse_mass: [zero; 2],
            points: [CorePoint::default(); POINTS],
            total_impulse: zero,
        }
    }
}

impl<const POINTS: usize> Default for Angular<POINTS> {
    fn default() -> Self {
        let zero = Lanes::default();
        Self {
            levers: [[zero; 2]; POINTS],
            coupling: zero,
            inverse_mass: [zero; 2],
            friction_levers: [zero; 2],
            friction_mass: zero,
            friction_impulse: zero,
            friction: zero,
        }
    }
}

/// With `LEVERS` false, it is known to have no lever and no locked axis.
pub(crate) struct Batch<'a, const POINTS: usize, const LEVERS: bool = true> {
    pub core: &'a mut Core<POINTS>,
    pub spin: &'a mut Angular<POINTS>,
    pub rare: &'a mut Rare,
    pub tracking: &'a mut Tracking,
    pub color: u8,
    pub index: u32,
}

/// A [`Batch`] to read.
#[derive(Clone, Copy)]
pub(crate) struct BatchView<'a, const POINTS: usize> {
    pub core: &'a Core<POINTS>,
    pub spin: &'a Angular<POINTS>,
    pub rare: &'a Rare,
    pub tracking: &'a Tracking,
    pub color: u8,
}

impl<const POINTS: usize> BatchView<'_, POINTS> {
    #[inline]
    pub fn bodies(&self, lane: usize) -> [BodyId; 2] {
        [0, 1].map(|side| BodyId(self.core.bodies[side].0[lane]))
    }

    #[inline]
    pub fn colliders(&self, lane: usize) -> [ColliderId; 2] {
        [0, 1].map(|side| self.tracking.colliders[side][lane])
    }

    /// How far the shapes overlap after the bodies' last move.
    #[inline]
    pub fn depth(&self, lane: usize) -> f32 {
        let [first, last] = [0, POINTS - 1].map(|point| self.core.points[point].separation.0[lane]);
        (if self.core.flags.overlapped.has(lane) { self.rare.overlap.0[lane] } else { 0.0 }) - min(first, last)
    }

    #[inline(always)]
    pub fn pair(&self, lane: usize) -> ContactPair {
        let Self { core, spin, rare, tracking, color } = *self;
        let flags = &self.core.flags;
        let both = |lanes: &[Lanes; 2]| [lanes[0].0[lane], lanes[1].0[lane]];
        let flagged = |set: LaneSet, lanes: &Lanes| if set.has(lane) { lanes.0[lane] } else { 0.0 };
        let point = |index: usize| ContactPoint {
            levers: if flags.has_lever.has(lane) { both(&spin.levers[index]) } else { [0.0; 2] },
            separation: core.points[index].separation.0[lane],
            impulse: core.points[index].impulse.0[lane],
        };
        let contact = Contact {
            normal: both(&core.normal).into(),
            friction: spin.friction.0[lane],
            restitution: flagged(flags.bouncy, &rare.restitution),
            friction_levers: both(&spin.friction_levers),
            friction_impulse: spin.friction_impulse.0[lane],
            overlap: flagged(flags.overlapped, &rare.overlap),
            points: [point(0), point(POINTS - 1)],
            surface_speed: flagged(flags.rolls_or_runs, &rare.surface_speed),
            steered_slip: flagged(flags.rolls_or_runs, &rare.steered_slip),
            rolling_limit: flagged(flags.rolls_or_runs, &rare.rolling_limit),
            rolling_impulse: flagged(flags.rolls_or_runs, &rare.rolling_impulse),
            rocking_levers: rare.rocking_levers.each_ref().map(|lever| flagged(flags.rocks, lever)),
        };
        let touch = TouchState {
            touching: flags.touching.has(lane),
            wanted: flags.wanted.has(lane),
            announced: flags.announced.has(lane),
            approach_speed: tracking.approach_speed.0[lane],
            impulse: core.total_impulse.0[lane],
        };
        ContactPair {
            colliders: self.colliders(lane),
            bodies: self.bodies(lane),
            contact,
            point_count: POINTS as u8,
            solid: true,
            volatile: flags.volatile.has(lane),
            prevents_sleep: flags.prevents_sleep.has(lane),
            touch,
            color: Some(color),
            found_at: Vec2::from(both(&tracking.found_at)),
            rotation_drift: tracking.rotation_drift.0[lane],
            ..ContactPair::default()
        }
    }

    /// Like [`Self::pair`], with the separations that the step began with.
    pub fn starting_pair(&self, lane: usize) -> ContactPair {
        let mut pair = self.pair(lane);
        for (point, solved) in pair.contact.points.iter_mut().zip(&self.core.points) {
            point.separation = solved.start_separation.0[lane];
        }
        pair
    }
}

impl<const POINTS: usize> Batch<'_, POINTS> {
    #[inline(always)]
    pub fn view(&self) -> BatchView<'_, POINTS> {
        BatchView { core: self.core, spin: self.spin, rare: self.rare, tracking: self.tracking, color: self.color }
    }

    /// The batch in the form that is quicker to solve, if it can take that.
    #[inline(always)]
    pub fn without_levers(&mut self) -> Option<Batch<'_, POINTS, false>> {
        if POINTS > 1 || self.core.flags.has_lever.any() || self.core.flags.axis_locked {
            return None;
        }
        let Self { core, spin, rare, tracking, color, index } = self;
        Some(Batch { core, spin, rare, tracking, color: *color, index: *index })
    }

    #[inline(always)]
    pub fn put(&mut self, lane: usize, pair: &ContactPair) {
        let Self { core, spin, rare, tracking, .. } = self;
        let contact = &pair.contact;
        let set_both = |lanes: &mut [Lanes; 2], values: [f32; 2]| [lanes[0].0[lane], lanes[1].0[lane]] = values;
        for side in 0..2 {
            core.bodies[side].0[lane] = pair.bodies[side].0;
            tracking.colliders[side][lane] = pair.colliders[side];
        }
        set_both(&mut core.normal, contact.normal.into());
        for (solved, point) in core.points.iter_mut().zip(&contact.points) {
            solved.separation.0[lane] = point.separation;
            solved.impulse.0[lane] = point.impulse;
        }
        core.total_impulse.0[lane] = pair.touch.impulse;
        set_both(&mut spin.friction_levers, contact.friction_levers);
        spin.friction.0[lane] = contact.friction;
        spin.friction_impulse.0[lane] = contact.friction_impulse;
        set_both(&mut tracking.found_at, pair.found_at.into());
        tracking.rotation_drift.0[lane] = pair.rotation_drift;
        tracking.approach_speed.0[lane] = pair.touch.approach_speed;

        // A lane whose flag is clear holds zeros, which need not be written again.
        let flags = &mut core.flags;
        let reflag = |set: &mut LaneSet, value: bool| (set.has(lane) | value, set.set(lane, value)).0;
        let is_levered = POINTS > 1 || contact.points[0].levers != [0.0; 2];
        if reflag(&mut flags.has_lever, is_levered) {
            let points = spin.levers.iter_mut().zip(&contact.points);
            for (levers, point) in points {
                set_both(levers, if is_levered { point.levers } else { [0.0; 2] });
            }
        }
        if reflag(&mut flags.bouncy, contact.restitution > 0.0) {
            rare.restitution.0[lane] = contact.restitution;
        }
        if reflag(&mut flags.overlapped, contact.overlap > 0.0) {
            rare.overlap.0[lane] = contact.overlap;
        }
        if reflag(&mut flags.rocks, contact.rocks()) {
            set_both(&mut rare.rocking_levers, contact.rocking_levers);
        }
        let rolls = (contact.rolling_limit > 0.0) | (contact.rolling_impulse != 0.0);
        if reflag(&mut flags.rolls_or_runs, rolls | (contact.surface_speed != 0.0) | (contact.steered_slip != 0.0)) {
            rare.surface_speed.0[lane] = contact.surface_speed;
            rare.steered_slip.0[lane] = contact.steered_slip;
            rare.rolling_limit.0[lane] = contact.rolling_limit;
            rare.rolling_impulse.0[lane] = contact.rolling_impulse;
        }
        flags.has_friction.set(lane, rolls | (contact.friction > 0.0) | (contact.friction_impulse != 0.0));
        flags.filled.set(lane, pair.point_count > 0);
        flags.grounded.set(lane, (pair.point_count > 0) & (pair.bodies[0] == BodyId::WORLD));
        flags.volatile.set(lane, pair.volatile);
        flags.prevents_sleep.set(lane, pair.prevents_sleep);
        flags.touching.set(lane, pair.touch.touching);
        flags.wanted.set(lane, pair.touch.wanted);
        flags.announced.set(lane, pair.touch.announced);
        flags.has_stale_masses = true;
    }

    /// Leaves a hole, which [`ContactGraph::note_removed`](super::ContactGraph::note_removed) must be told of.
    #[inline]
    pub fn remove(&mut self, lane: usize, pair: ContactPair) -> RemovedContact {
        self.core.flags.filled.set(lane, false);
        RemovedContact { pair, color: self.color, points: POINTS as u8, place: self.index * LANES as u32 + lane as u32 }
    }
}

/// A pair, and the place that it has left.
pub(crate) struct RemovedContact {
    pub pair: ContactPair,
    pub color: u8,
    pub points: u8,
    pub place: u32,
}

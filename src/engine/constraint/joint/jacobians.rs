//! Where each kind of joint is along its axes, and their Jacobians.

use crate::{
    engine::{
        constraint::row::{Sides, add_scaled, along, dot, product, turning},
        simd::{Lanes, Real, Vector},
    },
    joint_def::JointKind,
};

/// An axis that the locks leave less than this share of is locked too.
const MIN_INDEPENDENCE: f32 = 1e-6;

/// A body, or a fixed anchor, as a step starts.
#[derive(Clone, Copy)]
pub(crate) struct BodyPose<T> {
    /// The origin is at `position + carry`. Apart, the two keep their precision.
    pub position: Vector<T>,
    pub carry: Vector<T>,
    /// The cosine and the sine of half its angle.
    pub rotor: Vector<T>,
    /// The centre of mass, in its own frame.
    pub center: Vector<T>,
}

/// A joint in the world, as a step starts.
#[derive(Clone, Copy, Default)]
pub(crate) struct Layout<T> {
    /// From each centre of mass to its anchor.
    pub arms: [Vector<T>; 2],
    /// From the first anchor to the second.
    pub gap: Vector<T>,
    /// What the joint's position is measured from: its angle, or the slip of its teeth.
    pub offset: T,
    pub axis: Vector<T>,
    pub ratio: T,
    /// From each sheave of a pulley to its anchor.
    pub falls: [Vector<T>; 2],
}

impl Layout<Lanes> {
    #[inline(always)]
    pub fn read<T: Real>(&self, lane: T::Lane) -> Layout<T> {
        Layout {
            arms: [self.arms[0].read(lane), self.arms[1].read(lane)],
            gap: self.gap.read(lane),
            offset: T::read(lane, &self.offset),
            axis: self.axis.read(lane),
            ratio: T::read(lane, &self.ratio),
            falls: [self.falls[0].read(lane), self.falls[1].read(lane)],
        }
    }
}

/// A joint at some moment of a step.
#[derive(Clone, Copy, Default)]
pub(crate) struct Measure<T> {
    /// Along each axis. It leaves out the layout's offset, beside which a small turn would be lost.
    pub travel: [T; 3],
    pub jacobians: [Sides<T>; 3],
    pub arms: [Vector<T>; 2],
    pub gap: Vector<T>,
}

impl<T: Real> Measure<T> {
    /// From the first centre of mass to where the joint pushes that body.
    #[inline(always)]
    pub fn first_arm(&self, kind: JointKind) -> Vector<T> {
        if matches!(kind, JointKind::Slider | JointKind::Wheel | JointKind::Rack) {
            self.arms[0] + self.gap
        } else {
            self.arms[0]
        }
    }
}

impl<T: Real> Layout<T> {
    /// The arms and the gap after the bodies' `moves`.
    #[inline(always)]
    pub fn reach(&self, moves: &Sides<T>) -> ([Vector<T>; 2], Vector<T>) {
        let [first, second] = moves;
        let arms =
            [Vector::from_angle(first[2]).rotate(self.arms[0]), Vector::from_angle(second[2]).rotate(self.arms[1])];
        let parted = Vector { x: second[0] - first[0], y: second[1] - first[1] };
        (arms, self.gap + (parted + ((arms[1] - self.arms[1]) - (arms[0] - self.arms[0]))))
    }

    /// Anchors within `near` of each other, or of a sheave, have no direction between them.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn measure(&self, kind: JointKind, moves: &Sides<T>, near: f32) -> Measure<T> {
        let (arms, gap) = self.reach(moves);
        let turn = moves[1][2] - moves[0][2];
        let (zero, one) = (turn.zero(), turn.constant(1.0));
        let mut travel: [T; 3] = [zero; 3];
        let mut jacobians: [Sides<T>; 3] = [turning(zero); 3];
        match kind {
            JointKind::Hinge | JointKind::Weld | JointKind::Drag => {
                travel = [gap.x, gap.y, turn];
                jacobians[0] = [[-one, zero, arms[0].y], [one, zero, -arms[1].y]];
                jacobians[1] = [[zero, -one, -arms[0].x], [zero, one, arms[1].x]];
            }
            JointKind::Slider | JointKind::Wheel | JointKind::Rack => {
                // The line turns with the first body, so that body is pushed where the second's anchor is.
                let axis = Vector::from_angle(moves[0][2]).rotate(self.axis);
                let levers = [arms[0] + gap, arms[1]];
                travel = [axis.cross(gap), turn, axis.dot(gap)];
                jacobians[0] = along(axis.perp(), levers);
                jacobians[2] = along(axis, levers);
                if kind == JointKind::Rack {
                    let radius: T = self.pinion_radius();
                    travel[0] = (travel[2] - self.axis.dot(self.gap)) + turn * radius;
                    jacobians[0] = add_scaled(&jacobians[2], &jacobians[1], radius);
                }
            }
            JointKind::Friction => {
                let forward: Vector<T> = Vector::from_angle(moves[1][2]).rotate(self.axis);
                jacobians[0] = along(forward, arms);
                jacobians[1] = along(forward.perp(), arms);
            }
            JointKind::Gear => {
                // Willis's equation: each gear's turn counts from the line between the axles, which may itself turn.
                let square = gap.dot(gap);
                let least = one.constant(near * near);
                let carried: T = least.if_below(self.gap.dot(self.gap).at_most(square), one - self.ratio, zero);
                let swing: Vector<T> = self.gap.unrotate(gap);
                let swing = Vector { x: swing.x.magnitude(), y: swing.y } * swing.length().inverse();
                travel[0] = moves[1][2] - self.ratio * moves[0][2] - carried * swing.acute_angle();
                let spin: Sides<T> = [[zero, zero, -self.ratio], [zero, zero, one]];
                jacobians[0] = add_scaled(&spin, &along(gap.perp(), arms), -carried * square.inverse());
            }
            JointKind::Pulley => {
                for (side, weight) in [(0, one), (1, self.ratio)] {
                    let (fall, length) = self.fall(side, moves, &arms, near);
                    let pull: Vector<T> = fall * (weight / length);
                    travel[0] = travel[0] + weight * length;
                    jacobians[0][side] = [pull.x, pull.y, arms[side].cross(pull)];
                }
            }
        }
        Measure { travel, jacobians, arms, gap }
    }

    /// One side of a pulley's rope. Its length is rounded off at the sheave, where a load comes to a stop.
    #[inline(always)]
    pub fn fall(&self, side: usize, moves: &Sides<T>, arms: &[Vector<T>; 2], near: f32) -> (Vector<T>, T) {
        let moved = Vector { x: moves[side][0], y: moves[side][1] };
        let fall: Vector<T> = self.falls[side] + (moved + (arms[side] - self.arms[side]));
        (fall, (fall.dot(fall) + fall.x.constant(near * near)).root())
    }

    /// It is negative for a pinion on the right of its rack's axis.
    #[inline(always)]
    fn pinion_radius(&self) -> T {
        self.axis.cross(self.gap).if_below(self.ratio.zero(), -self.ratio, self.ratio)
    }

    /// How far a gear or a rack is out of mesh. Teeth that are forced past a radian skip.
    #[inline(always)]
    pub fn slip(&self, kind: JointKind, travel: &[T; 3]) -> T {
        let most: T = if kind == JointKind::Rack { self.ratio } else { self.ratio.constant(1.0) };
        self.position(kind, 0, travel).within(-most, most)
    }

    /// Where the joint is along `axis`.
    #[inline(always)]
    pub fn position(&self, kind: JointKind, axis: usize, travel: &[T; 3]) -> T {
        if axis == kind.angular_axis().unwrap_or(0) { travel[axis] + self.offset } else { travel[axis] }
    }
}

/// What `impulses` along the axes come to for the second end: along x and y, about its anchor, and in a pulley's rope.
#[cfg_attr(not(unoptimized), inline(always))]
pub(crate) fn load_of<T: Real>(
    kind: JointKind,
    layout: &Layout<T>,
    jacobians: &[Sides<T>; 3],
    impulses: &[T; 3],
) -> [T; 4] {
    let mut load: [T; 4] = [impulses[0].zero(); 4];
    for axis in 0..kind.axes() {
        load[0] = load[0] + jacobians[axis][1][0] * impulses[axis];
        load[1] = load[1] + jacobians[axis][1][1] * impulses[axis];
    }
    match (kind, kind.angular_axis()) {
        (_, Some(axis)) => load[2] = impulses[axis],
        (JointKind::Rack, _) => load[2] = impulses[0] * layout.pinion_radius(),
        (JointKind::Pulley, _) => load[3] = -impulses[0],
        _ => {}
    }
    load
}

/// How a joint's axes act on each other: `J M⁻¹ Jᵀ`, with its locks eliminated as in an LDLᵀ factorization.
#[derive(Clone, Copy, Default)]
pub(crate) struct Coupling<T> {
    /// The speed along one axis from an impulse along another, while the locks before both hold.
    pub response: [[T; 3]; 3],
    /// What each axis moves while the locks before it hold, or 0 if it can move nothing.
    pub masses: [T; 3],
}

impl<T: Real> Coupling<T> {
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn new(kind: JointKind, jacobians: &[Sides<T>; 3], inverse_masses: &Sides<T>) -> Self {
        let zero: T = inverse_masses[0][0].zero();
        let mut response: [[T; 3]; 3] = Self::unlocked(kind, jacobians, inverse_masses);
        let mut masses: [T; 3] = [zero; 3];
        for axis in 0..kind.axes() {
            let least: T = response[axis][axis].times(MIN_INDEPENDENCE).at_least(zero.constant(f32::MIN_POSITIVE));
            for other in axis..kind.axes() {
                let mut speed: T = response[axis][other];
                for lock in 0..kind.locks().min(axis) {
                    speed = speed - response[lock][axis] * masses[lock] * response[lock][other];
                }
                response[axis][other] = speed;
                response[other][axis] = speed;
            }
            masses[axis] = least.if_below(response[axis][axis], zero.constant(1.0) / response[axis][axis], zero);
        }
        Self { response, masses }
    }

    /// The upper triangle of `J M⁻¹ Jᵀ`. Most of a hinge's Jacobians are 0 or 1, which the compiler may not leave out of a sum.
    #[inline(always)]
    fn unlocked(kind: JointKind, jacobians: &[Sides<T>; 3], inverse_masses: &Sides<T>) -> [[T; 3]; 3] {
        let [first, second] = inverse_masses;
        let mut response: [[T; 3]; 3] = [[first[0].zero(); 3]; 3];
        for axis in 0..kind.axes() {
            let pushed: Sides<T> = product(&jacobians[axis], inverse_masses);
            for other in axis..kind.axes() {
                let turning: T = pushed[0][2] * jacobians[other][0][2] + pushed[1][2] * jacobians[other][1][2];
                response[axis][other] = match kind {
                    JointKind::Hinge if axis == other && axis < 2 => (first[axis] + second[axis]) + turning,
                    JointKind::Hinge => turning,
                    _ => dot(&pushed, &jacobians[other]),
                };
            }
        }
        response
    }
}

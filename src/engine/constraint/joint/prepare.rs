//! Joints within a step: how they start it, and what they leave for the next.

use bevy::math::Vec4;
use fearless_simd::{Simd, prelude::*};

use super::{
    axis::{HOLD, SLOTS},
    impulses::{Columns, read},
    jacobians::BodyPose,
    solver::JointPass,
};
use crate::{
    engine::{
        body::{Bodies, BodyId},
        constraint::{
            spring::Gains,
            sweep::{BENT_SHARES, ContactCounts, Strain, strained_lanes},
        },
        simd::{Lanes, Real, Vector, Wide, columns, only, splat},
    },
    joint_def::JointKind,
};

impl<S: Simd, const HINGES: bool> JointPass<'_, S, HINGES> {
    #[cfg_attr(not(unoptimized), inline(always))]
    fn pose(&self, side: usize, bodies: &Bodies) -> BodyPose<Wide<S>> {
        let indices = &self.batch.bodies[side].0;
        let anchors = &self.work.anchors[side];
        let [x, y, cos, sin] = columns(self.simd, |lane| {
            let body = &bodies[BodyId(indices[lane])];
            if indices[lane] == BodyId::WORLD.0 { anchors[lane] } else { Vec4::from((body.position, body.rotor.0)) }
        });
        let [carry_x, carry_y, center_x, center_y] = columns(self.simd, |lane| {
            let body = &bodies[BodyId(indices[lane])];
            Vec4::from((body.carry, body.extra().center))
        });
        BodyPose {
            position: Vector { x, y },
            carry: Vector { x: carry_x, y: carry_y },
            rotor: Vector { x: cos, y: sin },
            center: Vector { x: center_x, y: center_y },
        }
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn load(&mut self, bodies: &Bodies, contacts: &ContactCounts) {
        self.lay_out([self.pose(0, bodies), self.pose(1, bodies)]);
        let simd = self.simd;
        let kind = self.kind();
        let seconds = self.step.substep_seconds;
        let batch = self.batch;
        let work = &mut *self.work;
        work.movers = batch.movers;
        for lane in (batch.filled & !work.awake).lanes() {
            for movers in work.movers.iter_mut() {
                movers.0[lane] = BodyId::WORLD.0;
            }
        }
        let mut movers = work.movers.iter().flat_map(|movers| movers.0);
        work.is_touching = contacts.total > 0 && movers.any(|body| contacts.of(BodyId(body)) > 0);
        for side in 0..2 {
            let [x, y, turn, _] = self.rows.inverse_masses.gather(simd, &work.rows[side]);
            work.inverse_masses[side] = [x.into(), y.into(), turn.into()];
        }
        (work.total, work.dampers) = Default::default();
        for axis in 0..kind.axes() {
            for slot in 0..SLOTS {
                if batch.slots[axis][slot] {
                    // An impulse that overflowed is dropped, or it would spoil every later step.
                    let force: Wide<S> = self.state.forces[axis][slot].load(simd);
                    work.impulses[axis][slot] = only(force.abs().simd_lt(f32::INFINITY), force * seconds).into();
                }
            }
            if axis >= kind.locks() && batch.slots[axis][HOLD] {
                let gains: Gains<Wide<S>> = batch.axes[axis].read::<Wide<S>>(simd).gains(seconds);
                work.gains[axis] = Gains { stiffness: gains.stiffness.into(), damping: gains.damping.into() };
            }
        }
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    fn lay_out(&mut self, poses: [BodyPose<Wide<S>>; 2]) {
        let simd = self.simd;
        let kind = self.kind();
        let batch = self.batch;
        let layout = &mut self.work.layout;
        let turns = [poses[0].rotor.rotate(poses[0].rotor), poses[1].rotor.rotate(poses[1].rotor)];
        let mut offsets = [poses[0].carry, poses[1].carry];
        for side in 0..2 {
            let anchor: Vector<Wide<S>> = batch.anchors[side].read(simd);
            offsets[side] = offsets[side] + turns[side].rotate(anchor);
            layout.arms[side] = turns[side].rotate(anchor - poses[side].center).into();
            if kind == JointKind::Pulley {
                layout.falls[side] = (poses[side].position - batch.sheaves[side].read(simd) + offsets[side]).into();
            }
        }
        layout.gap = ((poses[1].position - poses[0].position) + (offsets[1] - offsets[0])).into();
        if !HINGES {
            layout.axis = turns[usize::from(kind == JointKind::Friction)].rotate(batch.axis.read(simd)).into();
            layout.ratio = batch.ratio;
        }

        let rotor: Vector<Wide<S>> = poses[0].rotor.rotate(batch.rest.read(simd)).unrotate(poses[1].rotor);
        let rotor = Vector { x: rotor.x.abs(), y: rotor.x.if_below(splat(simd, 0.0), -rotor.y, rotor.y) };
        let mut angle: Wide<S> = rotor.acute_angle() * 2.0;
        if !matches!(kind, JointKind::Weld | JointKind::Slider) {
            let last: Wide<S> = self.state.angle.load(simd);
            angle = last + (angle - last).wrapped();
        }
        self.work.angle = angle.into();
        layout.offset = match kind {
            JointKind::Gear | JointKind::Rack => self.state.slip,
            JointKind::Pulley | JointKind::Drag => Lanes::default(),
            _ => angle.into(),
        };
    }

    /// Also marks the bodies as not being in free flight.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn store(&mut self, velocities: &mut Columns<S>) {
        let simd = self.simd;
        let kind = self.kind();
        let step = self.step;
        let swept = self.work.swept.mask(self.simd);
        let moves = self.gather(self.rows.moves);
        let layout = self.work.layout.read::<Wide<S>>(simd);
        let batch = self.batch;
        let work = &*self.work;
        let state = &mut *self.state;
        let travel = read(simd, &work.travel);
        let angle: Wide<S> = work.angle.load(simd) + (moves[1][2] - moves[0][2]);
        state.angle.update(swept, only(angle.abs().simd_lt(f32::INFINITY), angle));
        if matches!(kind, JointKind::Gear | JointKind::Rack) {
            state.slip.update(swept, layout.slip(kind, &travel));
        }
        for (load, total) in state.load.iter_mut().zip(&work.total) {
            load.update(swept, total.load(simd) / step.seconds);
        }

        for axis in 0..kind.axes() {
            for slot in 0..SLOTS {
                if batch.slots[axis][slot] {
                    state.forces[axis][slot].update(swept, work.impulses[axis][slot].load(simd) / step.substep_seconds);
                }
            }
        }
        velocities[0][3] = splat(simd, 1.0);
        velocities[1][3] = splat(simd, 1.0);
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub(super) fn find_strained(&self, velocities: &Columns<S>, strained: &mut Vec<Strain>) {
        let simd = self.simd;
        let kind = self.kind();
        let step = self.step;
        let batch = self.batch;
        let work = &*self.work;
        let layout = work.layout.read::<Wide<S>>(simd);
        let travel = read(simd, &work.travel);
        let mut worst: Wide<S> = splat(simd, 0.0);
        for axis in 0..kind.axes() {
            let position: Wide<S> = layout.position(kind, axis, &travel);
            let error = if axis < kind.locks() { position } else { batch.axes[axis].read(simd).overrun(position) };
            let is_angular: bool = kind.angular_axis() == Some(axis);
            worst = worst.at_least(
                if is_angular {
                    error * batch.extent.load(simd) * BENT_SHARES[usize::from(axis >= kind.locks())]
                } else {
                    error
                }
                .abs(),
            );
        }
        let speed: Wide<S> = velocities[1][0].abs() + velocities[1][1].abs();
        let [all, severe] = strained_lanes(worst, speed, step);
        for lane in (all & work.swept).lanes() {
            let body = BodyId(work.movers[0].0[lane].max(work.movers[1].0[lane]));
            strained.push(Strain { body, is_severe: severe.has(lane) });
        }
    }
}

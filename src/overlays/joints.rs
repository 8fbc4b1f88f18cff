//! The signs that tell what a link or a joint does: its limits, its motor and its spring.

use core::f32::consts::{PI, TAU};

use bevy::prelude::*;

use super::{
    MARKER, OverlayGizmos,
    figure::{Form, LinkFigure},
};
use crate::{
    joint_def::{AxisDef, JointDef, JointKind, MotorDef},
    prelude::*,
};

/// The radius of a limit's arc, and of a motor's arrow, in pixels.
pub(crate) const ARC: f32 = 26.0;
const MOTOR_ARC: f32 = 15.0;
/// How far an axis with no limits is drawn to each side, in pixels.
pub(crate) const RAIL: f32 = 40.0;
const COILS: u8 = 10;

const LIMIT: Color = Color::srgb(0.95, 0.8, 0.35);
const MOTOR: Color = Color::srgb(1.0, 0.5, 0.2);

pub(super) struct Pen<'a, 'w, 's> {
    pub gizmos: &'a mut Gizmos<'w, 's, OverlayGizmos>,
    pub color: Color,
    pub pixel: f32,
}

impl Pen<'_, '_, '_> {
    /// Its line, and a ring at each pivot.
    pub fn plain(&mut self, figure: &LinkFigure) {
        for (from, to) in figure.path().zip(figure.path().skip(1)) {
            self.gizmos.line_2d(from, to, self.color);
        }
        match figure.form {
            Form::Distance(_) => {}
            Form::Joint(JointDef { kind: JointKind::Pulley, sheaves, .. }) => {
                for sheave in sheaves {
                    self.ring(sheave, MARKER * self.pixel);
                }
            }
            Form::Joint(JointDef { kind: JointKind::Weld, .. }) => {
                self.gizmos.rect_2d(figure.points[1], Vec2::splat(1.6 * MARKER * self.pixel), self.color);
            }
            Form::Joint(_) => self.ring(figure.points[1], MARKER * self.pixel),
        }
    }

    /// Whether a spring is longer than its coils, and a limb than the arc of its hinge.
    pub fn has_room_for_signs(&self, figure: &LinkFigure) -> bool {
        match figure.form {
            Form::Distance(_) => figure.points[0].distance(figure.points[1]) > RAIL * self.pixel,
            Form::Joint(joint) => {
                let arm: f32 = figure.points[1].distance(figure.frames[1].position) / self.pixel;
                joint.kind != JointKind::Hinge || !(1.0..0.9 * ARC).contains(&arm)
            }
        }
    }

    pub fn detailed(&mut self, figure: &LinkFigure) {
        let [first, second] = figure.points;
        let joint: JointDef = match figure.form {
            Form::Distance(LinkKind::Spring(_) | LinkKind::RatedSpring(_)) => return self.coil(first, second),
            Form::Distance(_) => return self.plain(figure),
            Form::Joint(joint) => joint,
        };
        self.plain(figure);
        match joint.kind {
            JointKind::Hinge => self.turning(second, figure.arms(&joint), &joint.freedoms[2]),
            JointKind::Slider => self.sliding(figure.points, figure.axis(&joint), &joint.freedoms[2]),
            JointKind::Wheel => {
                self.sliding(figure.points, figure.axis(&joint), &joint.freedoms[2]);
                self.turning(second, figure.arms(&joint), &joint.freedoms[1]);
            }
            // The pitch circles of teeth that mesh.
            JointKind::Gear if joint.ratio < 0.0 => {
                let radius: f32 = first.distance(second) / (1.0 - joint.ratio);
                self.ring(first, -joint.ratio * radius);
                self.ring(second, radius);
            }
            JointKind::Rack => self.ring(second, joint.ratio),
            JointKind::Drag => self.gizmos.cross_2d(first, MARKER * self.pixel, self.color),
            JointKind::Friction => {
                _ = self.gizmos.arrow_2d(second, second + figure.axis(&joint) * ARC * self.pixel, self.color)
            }
            JointKind::Weld | JointKind::Gear | JointKind::Pulley => {}
        }
    }

    fn ring(&mut self, center: Vec2, radius: f32) {
        self.gizmos.circle_2d(center, radius, self.color).resolution((radius / self.pixel).clamp(12.0, 48.0) as u32);
    }

    fn coil(&mut self, from: Vec2, to: Vec2) {
        let side: Vec2 = (to - from).perp().normalize_or_zero() * 0.7 * MARKER * self.pixel;
        let bend = |index: u8| {
            let along: f32 = 0.15 + 0.7 * f32::from(index) / f32::from(COILS);
            let swing: f32 = if index.is_multiple_of(COILS) { 0.0 } else { [1.0, -1.0][usize::from(index % 2)] };
            from.lerp(to, along) + side * swing
        };
        self.gizmos.linestrip_2d([from].into_iter().chain((0..=COILS).map(bend)).chain([to]), self.color);
    }

    fn turning(&mut self, center: Vec2, [arm, zero]: [Vec2; 2], axis: &AxisDef) {
        let pixel: f32 = self.pixel;
        let at = |angle: f32, radius: f32| center + Vec2::from_angle(angle).rotate(zero) * radius * pixel;
        let curve = |[from, to]: [f32; 2], [inner, outer]: [f32; 2]| {
            (0..=24_u8)
                .map(move |piece| f32::from(piece) / 24.0)
                .map(move |it| at(from.lerp(to, it), inner.lerp(outer, it)))
        };
        if let Some([min, max]) = axis.limits {
            // With no limit on one side, the arc runs on for half a turn.
            let min: f32 = if min.is_finite() { min } else { max.min(PI) - PI };
            let max: f32 = if max.is_finite() { max.min(min + TAU) } else { min + PI };
            self.gizmos.linestrip_2d([center].into_iter().chain(curve([min, max], [ARC; 2])).chain([center]), LIMIT);
            self.gizmos.line_2d(center, center + arm * 1.2 * ARC * pixel, self.color);
        }
        if axis.spring.is_some() {
            self.gizmos.linestrip_2d(curve([0.0, 2.0 * TAU], [MARKER, 2.0 * MARKER]), self.color);
        }
        match axis.motor {
            Some(MotorDef { target: Some(target), .. }) => self.arrow(center, at(target, ARC)),
            Some(MotorDef { speed, .. }) if speed != 0.0 => {
                // It stays upright, so that it can be read on a wheel that spins.
                let top: f32 = zero.angle_to(Vec2::Y);
                let [from, to] = [-2.0, 2.0].map(|angle: f32| top + angle * speed.signum());
                self.gizmos.linestrip_2d(curve([from, to], [MOTOR_ARC; 2]), MOTOR);
                self.arrow(at(to - 0.3 * speed.signum(), MOTOR_ARC), at(to, MOTOR_ARC));
            }
            _ => {}
        }
    }

    fn sliding(&mut self, [zero, slider]: [Vec2; 2], way: Vec2, axis: &AxisDef) {
        let rail: f32 = RAIL * self.pixel;
        let side: Vec2 = way.perp() * MARKER * self.pixel;
        let limits: [f32; 2] = axis.limits.unwrap_or([f32::NEG_INFINITY, f32::INFINITY]);
        let [from, to] = limits.map(|limit| zero + way * if limit.is_finite() { limit } else { rail.copysign(limit) });
        if axis.limits.is_some() || axis.spring.is_none() {
            self.gizmos.line_2d(from, to, self.color.with_alpha(0.5));
        }
        for stop in limits.into_iter().filter(|limit| limit.is_finite()) {
            self.gizmos.line_2d(zero + way * stop - side, zero + way * stop + side, LIMIT);
        }
        if axis.spring.is_some() {
            self.coil(zero + way * ARC * self.pixel, slider);
        }
        match axis.motor {
            Some(MotorDef { target: Some(target), .. }) => {
                self.arrow(zero + way * target + 3.0 * side, zero + way * target)
            }
            Some(MotorDef { speed, .. }) if speed != 0.0 => {
                self.arrow(slider + 2.0 * side, slider + 2.0 * side + way * 0.6 * rail.copysign(speed));
            }
            _ => {}
        }
    }

    fn arrow(&mut self, from: Vec2, to: Vec2) {
        self.gizmos.arrow_2d(from, to, MOTOR).with_tip_length(MARKER * self.pixel);
    }
}

//! Random unpowered mechanisms: trees and closed loops of every joint and link, over a floor.

use core::f32::consts::PI;

use fastrand::Rng;

use super::{between, stage};
use crate::support::*;

/// A point that is fixed in an entity.
#[derive(Clone, Copy)]
struct Anchor {
    entity: Entity,
    local: Vec2,
}

/// What a joint or a link promises about its two anchors.
#[derive(Clone, Copy)]
enum Promise {
    Distance(f32),
    AtMost(f32),
    /// The second stays on a line through the first, along this direction in the first's frame.
    OnLine(Vec2),
    /// A rope of this length over two sheaves, with this many falls on the second.
    Pulley([Vec2; 2], f32, f32),
}

#[derive(Clone, Copy)]
struct Part {
    entity: Entity,
    center: Vec2,
    /// It fits in a circle of this radius.
    radius: f32,
}

pub struct Mechanism {
    pub scene: TestScene,
    pub rate: u32,
    pub bodies: Vec<Entity>,
    /// Springs hold energy that the bodies don't show.
    pub has_springs: bool,
    /// All parts are below it, and it may be mirrored. Places are in its frame.
    root: Entity,
    mirror: Vec2,
    parts: Vec<Part>,
    promises: Vec<([Anchor; 2], Promise)>,
    random: Rng,
}

impl Mechanism {
    pub fn new(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let (mut scene, rate) = stage(&mut random);
        let mirror = Vec2::new(if random.u8(..4) == 0 { -1.0 } else { 1.0 }, 1.0);
        let root: Entity = scene.world().spawn(Transform::from_scale(mirror.extend(1.0))).id();
        let bodies = Vec::new();
        let parts = Vec::new();
        let promises = Vec::new();
        let mut mechanism = Self { scene, rate, bodies, has_springs: false, root, mirror, parts, promises, random };
        mechanism.build();
        mechanism
    }

    fn between(&mut self, low: f32, high: f32) -> f32 {
        between(&mut self.random, low, high)
    }

    fn build(&mut self) {
        let mass_ratio: f32 = [1.0, 10.0, 100.0, 1000.0, 1000.0][self.random.usize(..5)];
        let count = self.random.usize(2..=14);
        let is_chain = self.random.bool();
        let start = Vec2::Y * self.between(1.0, 6.0);
        self.add_part(start, mass_ratio);
        for index in 1..count {
            let parent: Part = self.parts[if is_chain { index - 1 } else { self.random.usize(..index) }];
            let child: Part = self.add_part(parent.center, mass_ratio);
            self.join(parent, child);
        }
        for _ in 0..[0, 0, 1, 3][self.random.usize(..4)] {
            let [first, second] = [(); 2].map(|()| self.parts[self.random.usize(..count)]);
            if first.entity != second.entity {
                if self.random.u8(..3) == 0 { self.add_transmission(first, second) } else { self.join(first, second) }
            }
        }
        for pin in 0..[0, 1, 1, 2][self.random.usize(..4)] {
            let held: Part = self.parts[pin * (count - 1)];
            let center: Vec2 = held.center + Vec2::from_angle(self.between(0.0, PI)) * self.between(0.3, 1.5);
            let entity: Entity = self.scene.spawn(center.x, center.y, ChildOf(self.root));
            self.join(Part { entity, center, radius: 0.0 }, held);
        }
        if self.random.u8(..8) == 0 {
            self.add_friction();
        }
        for _ in 0..self.random.usize(..3) {
            let above: Vec2 = self.parts[self.random.usize(..count)].center + Vec2::Y * 2.0;
            self.add_part(above, mass_ratio);
        }
    }

    /// Somewhere around `near`, clear of the floor and of the other parts.
    fn add_part(&mut self, near: Vec2, mass_ratio: f32) -> Part {
        let radius = self.between(0.1, 0.6);
        let mut distance = self.between(0.3, 1.5);
        let center: Vec2 = loop {
            let center: Vec2 = near + Vec2::from_angle(self.between(-PI, PI)) * distance;
            if center.y > radius && self.parts.iter().all(|it| it.center.distance(center) > it.radius + radius) {
                break center;
            }
            distance += 0.05;
        };
        let mass = Mass(mass_ratio.powf([0.0, 1.0, self.random.f32(), self.random.f32()][self.random.usize(..4)]));
        let size = 2.0 * radius * self.scene.units;
        let aspect = self.between(0.2, 0.75);
        let angle = self.between(-PI, PI);
        let shape = self.random.u8(..3);
        let entity: Entity =
            self.scene.spawn(center.x, center.y, (RigidBody, Gravity::default(), mass, ChildOf(self.root)));
        self.scene.get_mut::<Transform>(entity).rotate_z(angle);
        let mut body: EntityWorldMut = self.scene.entity(entity);
        match shape {
            0 => body.insert(CircleCollider::new(0.5 * size)),
            1 => body.insert(CapsuleCollider::new(0.5 * aspect * size, (1.0 - aspect) * size)),
            _ => body.insert(BoxCollider::new(size * aspect.cos(), size * aspect.sin())),
        };
        let part = Part { entity, center, radius };
        self.bodies.push(entity);
        self.parts.push(part);
        part
    }

    fn anchor(&self, part: Part, point: Vec2) -> Anchor {
        Anchor {
            entity: part.entity,
            local: Vec2::from_angle(-self.scene.angle(part.entity)).rotate(point - part.center),
        }
    }

    fn join(&mut self, first: Part, second: Part) {
        if self.random.u8(..4) == 0 { self.add_link(first, second) } else { self.add_joint(first, second) }
    }

    fn add_link(&mut self, first: Part, second: Part) {
        let points: [Vec2; 2] = [first, second].map(|part| {
            let off_center: f32 = part.radius * self.between(-0.7, 0.7).max(0.0);
            part.center + Vec2::from_angle(self.between(-PI, PI)) * off_center
        });
        let anchors: [Anchor; 2] = [self.anchor(first, points[0]), self.anchor(second, points[1])];
        let a = first.entity;
        let b = second.entity;
        let length = points[0].distance(points[1]);
        let units = self.scene.units;
        let slack: f32 = self.between(0.5, 1.5).max(1.0);
        let (link, promise) = match self.random.u8(..5) {
            0 | 1 => (Link::rod(a, b, length * units), Some(Promise::Distance(length))),
            2 | 3 => (Link::rope(a, b, slack * length * units), Some(Promise::AtMost(slack * length))),
            _ if self.random.bool() => {
                self.has_springs = true;
                let stiffness = 10f32.powf(self.between(1.0, 6.0));
                let damping = self.between(-20.0, 50.0).max(0.0);
                (Link::spring_with_stiffness(a, b, length * units, stiffness, damping), None)
            }
            _ => {
                let spring: Spring = self.spring();
                (Link::spring(a, b, length * units, spring.frequency, spring.damping_ratio), None)
            }
        };
        self.scene.link(link.with_anchors(anchors[0].local * units, anchors[1].local * units));
        self.promises.extend(promise.map(|promise| (anchors, promise)));
    }

    fn add_transmission(&mut self, first: Part, second: Part) {
        let a = first.entity;
        let b = second.entity;
        let units = self.scene.units;
        let ratio = 3f32.powf(self.between(-1.0, 1.0));
        match self.random.u8(..3) {
            0 => _ = self.scene.link(GearJoint::new(a, b, if self.random.bool() { ratio } else { -ratio })),
            1 => {
                let axis = Vec2::from_angle(self.between(-PI, PI));
                self.scene.link(RackJoint::new(a, b, second.radius * units).along(axis));
            }
            _ => {
                let sheaves: [Vec2; 2] = [first, second]
                    .map(|part| part.center + Vec2::from_angle(self.between(0.5, 2.6)) * self.between(1.0, 4.0));
                let [left, right] = sheaves.map(|sheave| sheave * units * self.mirror);
                self.scene.link(PulleyJoint::new(a, b, left, right).with_ratio(ratio));
                let length: f32 = first.center.distance(sheaves[0]) + ratio * second.center.distance(sheaves[1]);
                let anchors: [Anchor; 2] = [first, second].map(|part| self.anchor(part, part.center));
                self.promises.push((anchors, Promise::Pulley(sheaves, ratio, length)));
            }
        }
    }

    fn add_friction(&mut self) {
        let part = self.parts[self.random.usize(..self.parts.len())];
        let units = self.scene.units;
        let [force, sideways, torque] = [(); 3].map(|()| 10f32.powf(self.between(0.0, 4.0)) * units);
        let joint = FrictionJoint::new(part.entity, force, 0.1 * torque * units).with_sideways_force(sideways);
        self.scene.link(joint.with_anchor(Vec2::X * 0.5 * part.radius * units));
    }

    fn spring(&mut self) -> Spring {
        self.has_springs = true;
        Spring::new(0.5 * 60f32.powf(self.random.f32()), self.between(-0.3, 1.0).max(0.0))
    }

    fn add_joint(&mut self, first: Part, second: Part) {
        let point: Vec2 = first.center.lerp(second.center, self.between(-0.2, 1.2).clamp(0.0, 1.0));
        let a = first.entity;
        let b = second.entity;
        let units = self.scene.units;
        let pivot = point * units * self.mirror;
        let axis = Vec2::from_angle(self.between(-PI, PI));
        let range = Limits { min: self.between(-1.0, 0.2).min(0.0), max: self.between(-0.2, 1.0).max(0.0) };
        let travel = Some(Limits { min: 0.5 * range.min * units, max: 0.5 * range.max * units });
        let spring: Option<Spring> = (self.random.u8(..6) == 0).then(|| self.spring());
        let brake: Option<f32> = (self.random.u8(..5) == 0).then(|| 10f32.powf(self.between(-1.0, 4.0)) * units);
        let turning_brake: Option<Motor> = brake.map(|strength| Motor { speed: 0.0, strength: strength * units });
        let promise: Promise = match self.random.u8(..7) {
            0..=3 => {
                let mut hinge = HingeJoint::new(a, b).at(pivot);
                hinge.limits = self.random.bool().then_some(range);
                hinge.motor = turning_brake;
                hinge.spring = spring;
                self.scene.link(hinge);
                Promise::Distance(0.0)
            }
            4 => {
                let mut weld = WeldJoint::new(a, b).at(pivot);
                weld.spring = spring;
                self.scene.link(weld);
                Promise::Distance(0.0)
            }
            5 => {
                let mut slider = SliderJoint::new(a, b).at(pivot).along(axis);
                slider.motor = brake.map(|strength| Motor { speed: 0.0, strength });
                slider.limits = travel;
                slider.spring = spring;
                self.scene.link(slider);
                Promise::OnLine(axis)
            }
            _ => {
                let mut wheel = WheelJoint::new(a, b).at(pivot).along(axis);
                wheel.limits = travel;
                wheel.motor = turning_brake;
                wheel.spring = Some(self.spring());
                self.scene.link(wheel);
                Promise::OnLine(axis)
            }
        };
        self.promises.push(([self.anchor(first, point), self.anchor(second, point)], promise));
    }

    /// How far its worst joint or link has opened, from the bodies' poses alone.
    pub fn widest_gap(&self) -> f32 {
        let heading = |anchor: Anchor| Vec2::from_angle(self.scene.angle(anchor.entity));
        let place = |anchor: Anchor| self.scene.position(anchor.entity) + heading(anchor).rotate(anchor.local);
        let gap = |&([first, second], promise): &([Anchor; 2], Promise)| {
            let apart: Vec2 = place(second) - place(first);
            match promise {
                Promise::Distance(length) => (apart.length() - length).abs(),
                Promise::AtMost(length) => apart.length() - length,
                Promise::OnLine(axis) => heading(first).rotate(axis).perp_dot(apart).abs(),
                Promise::Pulley([left, right], ratio, length) => {
                    place(first).distance(left) + ratio * place(second).distance(right) - length
                }
            }
        };
        self.promises.iter().map(gap).fold(0.0, f32::max)
    }
}

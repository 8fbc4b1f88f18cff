//! Box2D's bare step, with no Bevy around it.

use std::f32::consts::PI;

use bevy::math::Vec2;
use boxdd_sys::ffi::*;

use super::Simulation;
use crate::{
    quality::{Final, HERTZ},
    scenes::{Joint, Piece, Scene, Shape, corners, ring_sides, tee_parts},
};

const SUBSTEPS: i32 = 4;

/// The world lives until the process ends, so its ids stay valid.
pub struct Box2d {
    world: b2WorldId,
    bodies: Vec<b2BodyId>,
}

pub fn build(scene: &Scene, threads: usize) -> Box2d {
    // SAFETY: The definition starts from Box2D's default, and outlives the call.
    let world = unsafe {
        let gravity = to_box2d(scene.gravity);
        b2CreateWorld(&b2WorldDef {
            gravity,
            enableSleep: scene.sleeps,
            workerCount: threads as i32,
            ..b2DefaultWorldDef()
        })
    };
    let created: Vec<b2BodyId> = scene.pieces.iter().map(|piece| create(world, piece)).collect();
    for rod in &scene.rods {
        // SAFETY: The world and the bodies are valid, and the definition starts from Box2D's default.
        unsafe {
            let mut joint = b2DistanceJointDef { length: rod.length, ..b2DefaultDistanceJointDef() };
            [joint.base.bodyIdA, joint.base.bodyIdB] = rod.ends.map(|end| created[end]);
            b2CreateDistanceJoint(world, &joint);
        }
    }
    for joint in &scene.joints {
        join(world, joint, &scene.pieces, &created);
    }
    Box2d {
        world,
        bodies: scene.pieces.iter().zip(created).filter_map(|(piece, body)| piece.mass.map(|_| body)).collect(),
    }
}

fn join(world: b2WorldId, joint: &Joint, pieces: &[Piece], bodies: &[b2BodyId]) {
    let anchors: [Vec2; 2] = joint.anchors(pieces);
    let place = |base: &mut b2JointDef| {
        [base.bodyIdA, base.bodyIdB] = joint.ends.map(|end| bodies[end]);
        [base.localFrameA, base.localFrameB] = [0, 1].map(|side| {
            let (s, c) = (-pieces[joint.ends[side]].angle).sin_cos();
            b2Transform { p: to_box2d(anchors[side]), q: b2Rot { c, s } }
        });
    };
    // SAFETY: The world and the bodies are valid, and each definition starts from Box2D's default.
    unsafe {
        if joint.is_weld {
            let mut weld: b2WeldJointDef = b2DefaultWeldJointDef();
            place(&mut weld.base);
            b2CreateWeldJoint(world, &weld);
            return;
        }
        let mut hinge: b2RevoluteJointDef = b2DefaultRevoluteJointDef();
        place(&mut hinge.base);
        if let Some(limit) = joint.limit {
            hinge.enableLimit = true;
            hinge.lowerAngle = -limit;
            hinge.upperAngle = limit;
        }
        if let Some(spring) = joint.spring {
            hinge.enableSpring = true;
            hinge.hertz = spring.frequency;
            hinge.dampingRatio = spring.damping_ratio;
        }
        hinge.enableMotor = joint.torque > 0.0;
        hinge.motorSpeed = joint.speed;
        hinge.maxMotorTorque = joint.torque;
        b2CreateRevoluteJoint(world, &hinge);
    }
}

fn create(world: b2WorldId, piece: &Piece) -> b2BodyId {
    // SAFETY: `world` is valid, and each definition starts from Box2D's default and outlives its call.
    unsafe {
        let mut body = b2DefaultBodyDef();
        body.type_ = if piece.mass.is_some() { b2BodyType_b2_dynamicBody } else { b2BodyType_b2_staticBody };
        body.position = to_box2d(piece.position);
        body.rotation = b2Rot { c: piece.angle.cos(), s: piece.angle.sin() };
        body.linearVelocity = to_box2d(piece.velocity);
        body.motionLocks.angularZ = !piece.turns;
        let body = b2CreateBody(world, &body);

        let mut shape = b2DefaultShapeDef();
        shape.material.friction = piece.friction;
        shape.material.restitution = piece.restitution;
        shape.isSensor = piece.is_sensor;
        // Without this a sensor notices nothing.
        shape.enableSensorEvents = true;
        if !piece.collides {
            shape.filter.maskBits = 0;
        }
        let mass = piece.mass.unwrap_or(1.0);
        match piece.shape {
            Shape::Point => {
                // Given a mass, a static body would soften its joints.
                if piece.mass.is_some() {
                    b2Body_SetMassData(body, b2MassData { mass, center: to_box2d(Vec2::ZERO), rotationalInertia: 0.0 });
                }
                return body;
            }
            Shape::Box { size } => {
                shape.density = mass / size.element_product();
                b2CreatePolygonShape(body, &shape, &b2MakeBox(0.5 * size.x, 0.5 * size.y))
            }
            Shape::Ball { radius } => {
                shape.density = mass / (PI * radius * radius);
                b2CreateCircleShape(body, &shape, &b2Circle { center: to_box2d(Vec2::ZERO), radius })
            }
            Shape::Capsule { radius, length } => {
                shape.density = mass / (radius * (PI * radius + 2.0 * length));
                let [center1, center2] = [-0.5, 0.5].map(|end| to_box2d(Vec2::Y * end * length));
                b2CreateCapsuleShape(body, &shape, &b2Capsule { center1, center2, radius })
            }
            Shape::Polygon { sides, radius } => {
                let points: Vec<b2Vec2> = corners(sides, radius).into_iter().map(to_box2d).collect();
                let polygon = b2MakePolygon(&b2ComputeHull(points.as_ptr(), sides as i32), 0.0);
                shape.density = mass / b2ComputePolygonMass(&polygon, 1.0).mass;
                b2CreatePolygonShape(body, &shape, &polygon)
            }
            Shape::Tee { size } => {
                let parts: [(Vec2, Vec2); 2] = tee_parts(size);
                shape.density = mass / parts.iter().map(|(_, size)| size.element_product()).sum::<f32>();
                for (center, size) in parts {
                    let part = b2MakeOffsetBox(0.5 * size.x, 0.5 * size.y, to_box2d(center), b2Rot { c: 1.0, s: 0.0 });
                    b2CreatePolygonShape(body, &shape, &part);
                }
                return body;
            }
            Shape::Ring { sides, apothem, thickness } => {
                for [from, to] in ring_sides(sides, apothem) {
                    let (way, length): (Vec2, f32) = (to - from).normalize_and_length();
                    if thickness == 0.0 {
                        b2CreateSegmentShape(body, &shape, &b2Segment { point1: to_box2d(from), point2: to_box2d(to) });
                        continue;
                    }
                    shape.density = mass / (sides as f32 * length * thickness);
                    let center = to_box2d(from.midpoint(to));
                    let turn = b2Rot { c: way.x, s: way.y };
                    b2CreatePolygonShape(body, &shape, &b2MakeOffsetBox(0.5 * length, 0.5 * thickness, center, turn));
                }
                return body;
            }
        };
        body
    }
}

impl Simulation for Box2d {
    fn step(&mut self) {
        // SAFETY: The world is valid, and only this thread calls into it.
        unsafe { b2World_Step(self.world, (1.0 / HERTZ) as f32, SUBSTEPS) }
    }

    fn bodies(&self) -> Option<Vec<Final>> {
        let read = |&body: &b2BodyId| {
            // SAFETY: The body is valid, and no step is running.
            let (b2Transform { p, q }, velocity) =
                unsafe { (b2Body_GetTransform(body), b2Body_GetLinearVelocity(body)) };
            Final { position: Vec2::new(p.x, p.y), angle: q.s.atan2(q.c), velocity: Vec2::new(velocity.x, velocity.y) }
        };
        Some(self.bodies.iter().map(read).collect())
    }

    fn cast_rays(&mut self, rays: &[(Vec2, Vec2)]) -> Vec<Option<f32>> {
        // SAFETY: It only builds a value.
        let filter = unsafe { b2DefaultQueryFilter() };
        let cast = |&(origin, run): &(Vec2, Vec2)| {
            // SAFETY: The world is valid, and no step is running.
            let result = unsafe { b2World_CastRayClosest(self.world, to_box2d(origin), to_box2d(run), filter) };
            result.hit.then(|| result.fraction * run.length())
        };
        rays.iter().map(cast).collect()
    }

    fn foreign_bytes(&self) -> usize {
        // SAFETY: It only reads a counter.
        unsafe { b2GetByteCount() as usize }
    }
}

fn to_box2d(vector: Vec2) -> b2Vec2 {
    b2Vec2 { x: vector.x, y: vector.y }
}

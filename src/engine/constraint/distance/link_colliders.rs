//! Makes links solid along their length. Each end carries a capsule that reaches to the middle, and
//! is aimed anew in every step.

use bevy::math::Vec2;

use crate::{
    engine::{
        body::{Bodies, BodyId},
        collider::{Collider, ColliderId, ColliderSpec, Colliders},
        constraint::{
            link::Link,
            spec::{End, LinkSpec},
        },
    },
    geometry::Shape,
};

impl End {
    /// How much of the way to this end lies the centre of the other's half. A fixed anchor has none, so that one reaches all the way.
    pub fn share_of_the_far_half(&self) -> f32 {
        if self.body == BodyId::WORLD { 0.5 } else { 0.25 }
    }
}

/// The half on `side`.
pub(crate) fn aim_half(half: &mut ColliderSpec, spec: &LinkSpec, side: usize, bodies: &Bodies) {
    let own = &spec.ends[side];
    let other = &spec.ends[1 - side];
    let way = bodies[own.body].rotor.inverse().rotate(other.in_world(bodies).0 - own.in_world(bodies).0);
    let to_center = way * other.share_of_the_far_half();
    half.shape = Shape::Capsule { half_length: to_center.length(), radius: half.shape.rolling_radius() };
    half.position = own.position + to_center;
    half.axis = way.normalize_or(Vec2::X);
}

/// Returns the halves that moved.
pub(crate) fn aim_halves<'a>(
    links: impl Iterator<Item = &'a Link>,
    bodies: &mut Bodies,
    colliders: &mut Colliders,
) -> Vec<ColliderId> {
    let mut aimed: Vec<ColliderId> = Vec::new();
    for link in links {
        for (side, &half) in link.halves.iter().enumerate() {
            let body: BodyId = link.spec.ends[side].body;
            let Some(half) = half.filter(|_| bodies.is_awake(body)) else { continue };
            let collider: &mut Collider = &mut colliders.moving[half.index()];
            aim_half(&mut collider.spec, &link.spec, side, bodies);
            collider.measure();
            bodies[body].needs_new_contacts = true;
            aimed.push(half);
        }
    }
    aimed
}

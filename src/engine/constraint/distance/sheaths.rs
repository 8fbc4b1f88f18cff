//! Makes links solid along their length. Each end carries a capsule that reaches to the middle, and
//! is aimed anew in every step.

use bevy::math::Vec2;

use crate::{
    engine::{
        Engine,
        bodies::{Bodies, BodyId},
        collider::ColliderId,
        constraint::spec::LinkSpec,
        label::{Label, Order, PieceId},
        spec::ColliderSpec,
    },
    geometry::Shape,
};

/// The half on `side`. A fixed anchor has none, so the other end's reaches all the way.
fn aim(half: &mut ColliderSpec, spec: &LinkSpec, side: usize, bodies: &Bodies) {
    let (own, other) = (&spec.ends[side], &spec.ends[1 - side]);
    let way = bodies[own.body].rotor.inverse().rotate(other.in_world(bodies).0 - own.in_world(bodies).0);
    let to_center = way * if other.body == BodyId::WORLD { 0.5 } else { 0.25 };
    half.shape = Shape::Capsule { half_length: to_center.length(), radius: half.shape.rolling_radius() };
    (half.position, half.axis) = (own.position + to_center, way.normalize_or(Vec2::X));
}

impl Engine {
    pub(in crate::engine) fn add_sheath(&mut self, spec: &LinkSpec) -> [Option<ColliderId>; 2] {
        [0, 1].map(|side| {
            let (sheath, end) = (spec.sheath.as_deref()?, &spec.ends[side]);
            let order = Order { piece: PieceId::new(u8::MAX, side as u32), ..sheath.label.order };
            let label = Label { order, body: end.owner, ..sheath.label };
            let mut half =
                (end.body != BodyId::WORLD).then(|| ColliderSpec { body: end.body, label, ..sheath.clone() })?;
            aim(&mut half, spec, side, &self.bodies);
            self.bodies[end.body].carry_sheath(half.shape.girth());
            Some(self.add_collider(half))
        })
    }

    /// Returns the halves that moved.
    pub(in crate::engine) fn aim_sheaths(&mut self) -> Vec<ColliderId> {
        let mut aimed = Vec::new();
        for link in self.links.iter().take_while(|_| self.links.sheathed > 0) {
            for (side, &half) in link.halves.iter().enumerate() {
                let body = link.spec.ends[side].body;
                if let Some(half) = half.filter(|_| self.bodies.is_awake(body)) {
                    let collider = &mut self.colliders.moving[half.index()];
                    aim(&mut collider.spec, &link.spec, side, &self.bodies);
                    collider.measure();
                    self.bodies[body].jolted = true;
                    aimed.push(half);
                }
            }
        }
        aimed
    }
}

//! Contacts in which at least one shape is a circle. They have one point.

use bevy::math::Vec2;

use super::{
    Shape, Turned,
    manifold::{Gap, Manifold, Pairing},
    math::{sign, unrotate},
};

/// Two circles, by their radii.
pub(super) struct CircleCircle {
    pub first: f32,
    pub second: f32,
}

impl Pairing for CircleCircle {
    #[inline]
    fn gap(&self, offset: Vec2) -> Gap {
        let length = offset.length();
        let normal = if length > 0.0 { offset / length } else { Vec2::Y };
        Gap { normal, distance: length - self.first - self.second }
    }

    #[inline]
    fn contact(&self, offset: Vec2, gap: Gap, _motion: Vec2) -> Option<Manifold> {
        Some(Manifold::single(offset, gap, gap.normal * -self.second))
    }
}

/// A capsule is a flat box, grown by `rounding`.
pub(super) struct BoxCircle {
    pub half_size: Vec2,
    pub rounding: f32,
    pub axis: Vec2,
    pub radius: f32,
}

impl BoxCircle {
    /// `None` unless the shapes are a box or a capsule, and a circle.
    #[inline(always)]
    pub fn of((shape, axis): Turned, circle: &Shape) -> Option<Self> {
        let &Shape::Circle { radius } = circle else { return None };
        match *shape {
            Shape::Box { half_size } => Some(Self { half_size, rounding: 0.0, axis, radius }),
            Shape::RoundedBox { core, radius: rounding } => Some(Self { half_size: core, rounding, axis, radius }),
            Shape::Capsule { half_length, radius: rounding } => {
                Some(Self { half_size: Vec2::new(half_length, 0.0), rounding, axis, radius })
            }
            _ => None,
        }
    }
}

impl Pairing for BoxCircle {
    #[inline]
    fn gap(&self, offset: Vec2) -> Gap {
        let center = unrotate(self.axis, offset);
        let beyond = center.abs() - self.half_size;
        let (outward, distance) = if beyond.min_element() > 0.0 && beyond.length_squared() > 0.0 {
            let length = beyond.length();
            (beyond / length, length)
        } else if beyond.x > beyond.y {
            (Vec2::X, beyond.x)
        } else {
            (Vec2::Y, beyond.y)
        };
        let normal = self.axis.rotate(outward * Vec2::new(sign(center.x), sign(center.y)));
        Gap { normal, distance: distance - self.rounding - self.radius }
    }

    #[inline]
    fn contact(&self, offset: Vec2, gap: Gap, _motion: Vec2) -> Option<Manifold> {
        Some(Manifold::single(offset, gap, gap.normal * -self.radius))
    }
}

/// A [`BoxCircle`] with the circle first.
pub(super) struct CircleBox(pub BoxCircle);

impl Pairing for CircleBox {
    #[inline]
    fn gap(&self, offset: Vec2) -> Gap {
        let gap = self.0.gap(-offset);
        Gap { normal: -gap.normal, ..gap }
    }

    #[inline]
    fn contact(&self, offset: Vec2, gap: Gap, _motion: Vec2) -> Option<Manifold> {
        Some(Manifold::single(offset, gap, gap.normal * (self.0.radius + gap.distance) - offset))
    }
}

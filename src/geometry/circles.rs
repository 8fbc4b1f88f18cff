//! Contacts in which at least one shape is a circle. They have one point.

use bevy::math::Vec2;

use super::{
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

pub(super) struct BoxCircle {
    pub half_size: Vec2,
    pub axis: Vec2,
    pub radius: f32,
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
        Gap { normal, distance: distance - self.radius }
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

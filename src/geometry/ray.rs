//! Where a ray meets a shape.

use bevy::math::Vec2;

use super::{
    Shape, Turned,
    hull::Corner,
    math::{max, min, sign, unrotate},
};

/// How far along the unit vector `direction` a ray from `origin` enters the shape, and the normal
/// there. From inside, that is 0 and against the ray. A ray that misses a flat-sided shape by less
/// than `slack` hits it, so that rounding opens no crack between flush ones.
#[inline]
pub(crate) fn cast_ray((shape, axis): Turned, origin: Vec2, direction: Vec2, slack: f32) -> Option<(f32, Vec2)> {
    let ray = Ray { origin: unrotate(axis, origin), direction: unrotate(axis, direction) };
    let (distance, normal) = match *shape {
        Shape::Circle { radius } => ray.enter_circle(Vec2::ZERO, radius),
        Shape::Box { half_size } => ray.enter_box(half_size, slack),
        Shape::Capsule { half_length, radius } => {
            let caps = [half_length, -half_length].map(|x| ray.enter_circle(Vec2::new(x, 0.0), radius));
            let parts = [ray.enter_box(Vec2::new(half_length, radius), slack)].into_iter().chain(caps);
            let (distance, normal) = parts.flatten().reduce(|best, part| if part.0 < best.0 { part } else { best })?;
            let is_tip = radius == 0.0 && ray.direction.y.abs() > 0.0;
            Some((distance, if is_tip { Vec2::new(0.0, -sign(ray.direction.y)) } else { normal }))
        }
        Shape::RoundedBox { core, radius } => {
            let cross = [Vec2::X, Vec2::Y].map(|way| ray.enter_box(core + way * radius, slack));
            let corners =
                [core, -core, core.with_x(-core.x), core.with_y(-core.y)].map(|it| ray.enter_circle(it, radius));
            cross.into_iter().chain(corners).flatten().reduce(|best, part| if part.0 < best.0 { part } else { best })
        }
        Shape::Polygon(ref polygon) => ray.enter_faces(polygon.corners.iter().copied(), slack),
    }?;
    Some(if distance < 0.0 { (0.0, -direction) } else { (distance, axis.rotate(normal)) })
}

/// Its methods give a negative distance if it starts inside.
struct Ray {
    origin: Vec2,
    direction: Vec2,
}

impl Ray {
    #[inline]
    fn enter_circle(&self, center: Vec2, radius: f32) -> Option<(f32, Vec2)> {
        let Vec2 { x: ahead, y: aside } = unrotate(self.direction, center - self.origin);
        if aside.abs() >= radius {
            return None;
        }
        let half_chord = (radius * radius - aside * aside).sqrt();
        let normal = self.direction.rotate(Vec2::new(-half_chord, -aside) / radius);
        (ahead + half_chord > 0.0).then_some((ahead - half_chord, normal))
    }

    #[inline]
    fn enter_box(&self, half_size: Vec2, slack: f32) -> Option<(f32, Vec2)> {
        let faces = [Vec2::Y, Vec2::NEG_Y, Vec2::X, Vec2::NEG_X];
        self.enter_faces(faces.into_iter().map(|normal| Corner { point: normal * half_size, normal }), slack)
    }

    #[inline]
    fn enter_faces(&self, faces: impl Iterator<Item = Corner>, slack: f32) -> Option<(f32, Vec2)> {
        let mut entry = f32::MIN;
        let mut exit = f32::MAX;
        let mut hit = (f32::MIN, Vec2::ZERO);
        let mut inside_until = f32::MAX;
        for Corner { point, normal } in faces {
            let height = normal.dot(self.origin - point);
            let closing = -normal.dot(self.direction);
            if closing > 0.0 {
                let time = (height - slack) / closing;
                if time > entry {
                    entry = time;
                    hit = (height / closing, normal);
                }
            } else if closing < 0.0 {
                exit = min(exit, (height - slack) / closing);
                inside_until = min(inside_until, height / closing);
            } else if height > slack {
                return None;
            }
        }
        // A ray that starts on the surface and leaves it does not hit.
        (max(entry, 0.0) <= exit && (inside_until > 0.0 || entry > 0.0)).then_some((min(hit.0, exit), hit.1))
    }
}

//! Contacts between any two shapes. Boxes and circles have quicker ways among themselves.

use bevy::math::Vec2;

use super::{
    Turned,
    hull::{Face, Hull},
    manifold::{Gap, Manifold, ManifoldPoint, Pairing},
    math::{blur, clamp, max, min, unrotate},
};

/// A contact whose normal is within this sine of a face's lies on that face, with two points.
pub(crate) const FLAT: f32 = 0.01;

/// A normal within this sine of a face's is that face's.
pub(crate) const ON_FACE: f32 = 1e-4;

/// An edge that runs less than this share of its length along a face stands on end.
pub(crate) const ON_END: f32 = 1e-3;

pub(super) struct HullPair {
    pub hulls: [Hull; 2],
    /// The second's face is taken only when it is better by this much.
    bias: f32,
    flat: f32,
}

/// A face of one core, and the corner of the other that is least far out from it.
struct Separation {
    face: Face,
    corner: Vec2,
    distance: f32,
}

impl HullPair {
    #[inline(always)]
    pub fn exact(first: Turned, second: Turned) -> Self {
        Self { hulls: [Hull::of(first), Hull::of(second)], bias: 0.0, flat: ON_FACE }
    }

    /// For contacts that must not flicker from one step to the next.
    #[inline(always)]
    pub fn steady(first: Turned, second: Turned, bias: f32) -> Self {
        Self { hulls: [Hull::of(first), Hull::of(second)], bias, flat: FLAT }
    }

    /// `offset` is from the hull on `side` to the other.
    #[inline(always)]
    fn best_separation(&self, side: usize, offset: Vec2) -> Separation {
        let other = &self.hulls[1 - side];
        let face = self.hulls[side].clearest_face(other, offset);
        let corner = other.farthest(-face.normal) + offset;
        Separation { face, corner, distance: face.normal.dot(corner - face.start) }
    }

    /// Cores that are apart are nearest at an end of the `best` face, or of the face across from it.
    /// `offset` and the normal are from the hull on `side` to the other.
    #[inline]
    fn gap_by_corners(&self, side: usize, best: Face, offset: Vec2, rounding: f32) -> Gap {
        let lone_point = Face { start: Vec2::ZERO, end: Vec2::ZERO, normal: -best.normal };
        let across = self.hulls[1 - side].face_toward(-best.normal).unwrap_or(lone_point);
        // A gap in front of a face is along its normal. Any other has its length taken last.
        let mut way = Vec2::Y;
        let mut least = f32::INFINITY;
        let mut in_front = None;
        for (face, other, sign) in [(best, across, 1.0), (across, best, -1.0)] {
            let (low, high) = face.span();
            for corner in [other.start + offset * sign, other.end + offset * sign] {
                let along = face.normal.perp_dot(corner);
                let apart = corner - if along > high { face.end } else { face.start };
                let height = face.normal.dot(apart);
                let is_in_front = (low <= along) & (along <= high) & (height >= -rounding);
                let square = if is_in_front { height * height.abs() } else { apart.length_squared() };
                if square < least {
                    way = if is_in_front { face.normal } else { apart } * sign;
                    least = square;
                    in_front = is_in_front.then_some(height);
                }
            }
        }
        let distance = in_front.unwrap_or_else(|| least.sqrt());
        Gap { normal: if in_front.is_some() || distance == 0.0 { way } else { way / distance }, distance }
    }

    /// The gap of two cores that are lines. Unless they cross, they are nearest at one of the four ends.
    #[inline(always)]
    fn gap_between_lines(&self, offset: Vec2) -> Option<Gap> {
        let lines: [(Vec2, f32); 2] = [self.hulls[0].as_line()?, self.hulls[1].as_line()?];
        // From a line to the nearer end of the other, along it and out from it, and whether the other's ends straddle it.
        let measure = |(axis, half_length): (Vec2, f32), (other_axis, other_half): (Vec2, f32), offset: Vec2| {
            let [low, high]: [Vec2; 2] = [-other_half, other_half].map(|along| {
                let end: Vec2 = unrotate(axis, offset + other_axis * along);
                Vec2::new(end.x - clamp(end.x, -half_length, half_length), end.y)
            });
            (if low.length_squared() < high.length_squared() { low } else { high }, low.y * high.y <= 0.0)
        };
        let (first, straddles_first) = measure(lines[0], lines[1], offset);
        let (second, straddles_second) = measure(lines[1], lines[0], -offset);
        let distances: [f32; 2] = [first.length(), second.length()];
        let bias: f32 = if first.x == 0.0 { self.bias } else { 0.0 };
        let (way, axis, distance): (Vec2, Vec2, f32) = if distances[1] < distances[0] - bias {
            (second, -lines[1].0, distances[1])
        } else {
            (first, lines[0].0, distances[0])
        };
        // Between cores that all but touch, the direction is noise.
        let is_clear: bool =
            !(straddles_first && straddles_second) && distance > 8.0 * blur(offset.abs() + lines[0].1 + lines[1].1);
        is_clear.then(|| Gap { normal: axis.rotate(way / distance), distance })
    }

    /// The contact on `face` of the hull on `side`: the other's nearest edge, clipped to that face.
    /// All is measured from the second shape, so that a vast floor costs no precision.
    pub fn clip(&self, side: usize, face: Face, offset: Vec2) -> Manifold {
        let (face_origin, edge_origin) = if side == 0 { (-offset, Vec2::ZERO) } else { (Vec2::ZERO, -offset) };
        let normal = if side == 0 { face.normal } else { -face.normal };
        // x is along the contact, and y out from the face.
        let measured = |point: Vec2| Vec2::new(normal.perp_dot(point), face.normal.dot(point));
        let ordered = |origin: Vec2, [a, b]: [Vec2; 2]| {
            let [a, b] = [measured(origin + a), measured(origin + b)];
            if a.x <= b.x { [a, b] } else { [b, a] }
        };
        let [face_low, face_high] = ordered(face_origin, [face.start, face.end]);
        let face_height = 0.5 * (face_low.y + face_high.y);
        let edge = self.hulls[1 - side].face_toward(-face.normal).map(|edge| [edge.start, edge.end]);
        let [low, high] = ordered(edge_origin, edge.unwrap_or_default());

        let radii = [self.hulls[0].radius, self.hulls[1].radius];
        let point_at = |on_edge: Vec2| {
            let height = if side == 0 { on_edge.y - radii[1] } else { face_height + radii[1] };
            ManifoldPoint {
                on_second: normal.perp() * on_edge.x + face.normal * height,
                separation: on_edge.y - face_height - radii[0] - radii[1],
            }
        };
        let run = high - low;
        let from = max(face_low.x, low.x);
        let to = min(face_high.x, high.x);
        let end = if run.x <= ON_END * run.y.abs() {
            if low.y < high.y { low } else { high }
        } else if to > from {
            let point_along = |along: f32| {
                let nearer = if along - low.x < high.x - along { low } else { high };
                point_at(Vec2::new(along, nearer.y + (along - nearer.x) * (run.y / run.x)))
            };
            return Manifold { normal, offset, lead: 0.0, points: [point_along(from), point_along(to)], count: 2 };
        } else if high.x <= face_low.x {
            high
        } else {
            low
        };
        Manifold { normal, offset, lead: 0.0, points: [point_at(end); 2], count: 1 }
    }
}

impl Pairing for HullPair {
    /// It is the true distance.
    fn gap(&self, offset: Vec2) -> Gap {
        if let Some(cores) = self.gap_between_lines(offset) {
            return Gap { distance: cores.distance - self.hulls[0].radius - self.hulls[1].radius, ..cores };
        }
        let (first, second) = (self.best_separation(0, offset), self.best_separation(1, -offset));
        let (best, rival, side, sign) = if second.distance > first.distance + self.bias {
            (second, first, 1, -1.0)
        } else {
            (first, second, 0, 1.0)
        };
        let (low, high) = best.face.span();
        let mut cores = Gap { normal: best.face.normal * sign, distance: best.distance };
        if best.distance > 0.0 && !(low..=high).contains(&best.face.normal.perp_dot(best.corner)) {
            let rounding = 8.0 * blur(offset.abs() + best.face.start.abs());
            let mut by_corners = self.gap_by_corners(side, best.face, offset * sign, rounding);
            // A face that won only by the bias, or by rounding, may be across from the wrong one.
            if rival.distance > best.distance - rounding {
                let other = self.gap_by_corners(1 - side, rival.face, offset * -sign, rounding);
                if other.distance < by_corners.distance {
                    by_corners = Gap { normal: -other.normal, ..other };
                }
            }
            // Between corners that all but touch, the direction is noise.
            if by_corners.distance > rounding {
                cores = Gap { normal: by_corners.normal * sign, ..by_corners };
            }
        }
        Gap { distance: cores.distance - self.hulls[0].radius - self.hulls[1].radius, ..cores }
    }

    fn contact(&self, offset: Vec2, gap: Gap, _motion: Vec2) -> Option<Manifold> {
        let [first, second] = &self.hulls;
        let faces = [first.face_toward(gap.normal), second.face_toward(-gap.normal)];
        let on_second = match faces {
            [Some(a), Some(b)] => {
                let [tilt_a, tilt_b] = [a.normal.perp_dot(gap.normal).abs(), b.normal.perp_dot(gap.normal).abs()];
                let (side, face) = if tilt_b < tilt_a { (1, b) } else { (0, a) };
                if min(tilt_a, tilt_b) < self.flat {
                    return Some(self.clip(side, face, offset));
                }
                second.farthest(-gap.normal) - gap.normal * second.radius
            }
            [_, None] => gap.normal * -second.radius,
            [None, _] => gap.normal * (first.radius + gap.distance) - offset,
        };
        Some(Manifold::single(offset, gap, on_second))
    }
}

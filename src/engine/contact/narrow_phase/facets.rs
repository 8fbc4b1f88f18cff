//! Eight contacts at once between shapes of any kind, found from the side that each turned to the other in the last step.
//!
//! It gives what [`geometry::manifold`](crate::geometry::manifold) does, in the two cases that those sides settle: a contact
//! well within a face, and one between two corners of which one is round.

use bevy::math::{Vec2, Vec4};
use fearless_simd::{Simd, prelude::*};

use super::{
    boxes::{LaneContact, Vector, choose, dot, minus, negated_if, perp, plus, scaled},
    rocking::rolling_radius,
};
use crate::{
    engine::simd::{LANES, Mask, Wide, columns, max, min, only, splat},
    geometry::{CRACK, FIRST_FACE_BIAS, FLAT, Facet, ON_END, Turned, math::unrotate},
};

/// Any deeper than this share of the smaller one's min extent, a shape may have a shorter way out by another side.
const SHALLOW: f32 = 0.25;

/// One shape of a pair, as it is put into a lane.
#[derive(Clone, Copy, Default)]
pub(super) struct FacetRows([Vec4; 4]);

impl FacetRows {
    /// `direction` leads towards the other shape, and `arm` from the centre of mass to this one's origin.
    #[inline(always)]
    pub fn new((shape, axis): Turned, direction: Vec2, arm: Vec2) -> Self {
        let Facet { corners: [before, start, end, after], normal } = shape.facet_toward(unrotate(axis, direction));
        let rest: Vec2 = Vec2::new(shape.rolling_radius(), 0.0);
        Self([(before, start).into(), (end, after).into(), (normal, axis).into(), (arm, rest).into()])
    }
}

/// Along the world's axes, and measured from the second shape's origin, so that a vast first one costs little precision.
#[derive(Clone, Copy)]
struct Side<S: Simd> {
    /// As in [`Facet`], but in order along the perpendicular of the contact's normal.
    corners: [Vector<S>; 4],
    normal: Vector<S>,
    radius: Wide<S>,
}

#[inline(always)]
fn rotated<S: Simd>(axis: Vector<S>, x: Wide<S>, y: Wide<S>) -> Vector<S> {
    plus(scaled(axis, x), scaled(perp(axis), y))
}

impl<S: Simd> Side<S> {
    /// With its arm.
    #[inline(always)]
    fn gather(simd: S, rows: &[FacetRows; LANES], origin: Vector<S>) -> (Self, Vector<S>) {
        let (low, high) = (columns(simd, |lane| rows[lane].0[0]), columns(simd, |lane| rows[lane].0[1]));
        let [normal_x, normal_y, cos, sin] = columns(simd, |lane| rows[lane].0[2]);
        let [arm_x, arm_y, radius, _] = columns(simd, |lane| rows[lane].0[3]);
        let axis: Vector<S> = [cos, sin];
        let corners: [Vector<S>; 4] = [
            plus(origin, rotated(axis, low[0], low[1])),
            plus(origin, rotated(axis, low[2], low[3])),
            plus(origin, rotated(axis, high[0], high[1])),
            plus(origin, rotated(axis, high[2], high[3])),
        ];
        (Self { corners, normal: rotated(axis, normal_x, normal_y), radius }, [arm_x, arm_y])
    }

    #[inline(always)]
    fn choose(mask: Mask<S>, if_set: &Self, otherwise: &Self) -> Self {
        let mut chosen: Self = *otherwise;
        for index in 0..4 {
            chosen.corners[index] = choose(mask, if_set.corners[index], otherwise.corners[index]);
        }
        chosen.normal = choose(mask, if_set.normal, otherwise.normal);
        chosen.radius = mask.select(if_set.radius, otherwise.radius);
        chosen
    }

    #[inline(always)]
    fn is_a_point(&self) -> Mask<S> {
        let run: Vector<S> = minus(self.corners[2], self.corners[1]);
        dot(run, run).simd_eq(0.0)
    }

    /// How far the nearer end of `other` is out from it.
    #[inline(always)]
    fn separation(&self, other: &Self) -> Wide<S> {
        let ends: [Wide<S>; 2] = [dot(self.normal, other.corners[1]), dot(self.normal, other.corners[2])];
        min(ends[0], ends[1]) - dot(self.normal, self.corners[1])
    }

    #[inline(always)]
    fn end(&self, is_high: Mask<S>) -> Apex<S> {
        let [before, low, high, after] = self.corners;
        let point: Vector<S> = choose(is_high, high, low);
        Apex {
            point,
            along: minus(choose(is_high, low, high), point),
            away: minus(choose(is_high, after, before), point),
        }
    }
}

/// An end of a side, with the ways from it to the other end and to the corner beyond.
#[derive(Clone, Copy)]
struct Apex<S: Simd> {
    point: Vector<S>,
    along: Vector<S>,
    away: Vector<S>,
}

impl<S: Simd> Apex<S> {
    /// Whether its side lies flatter across the unit vector `up` than the next one, which rises along that.
    #[inline(always)]
    fn has_the_flatter_side(&self, up: Vector<S>) -> Mask<S> {
        let (own, next): (Wide<S>, Wide<S>) = (dot(self.along, up), dot(self.away, up));
        (next * next.abs() * dot(self.along, self.along)).simd_ge(own * own * dot(self.away, self.away))
    }

    /// Whether both its sides rise along the unit vector `up`, and neither is [`FLAT`].
    #[inline(always)]
    fn is_lowest(&self, up: Vector<S>) -> Mask<S> {
        let (own, next): (Wide<S>, Wide<S>) = (dot(self.along, up), dot(self.away, up));
        (own * own.abs()).simd_ge(dot(self.along, self.along) * (FLAT * FLAT))
            & (next * next.abs()).simd_ge(dot(self.away, self.away) * (FLAT * FLAT))
    }
}

pub(super) struct FacetPairs<S: Simd> {
    sides: [Side<S>; 2],
    pub arms: [Vector<S>; 2],
}

pub(super) struct FacetContact<S: Simd> {
    pub contact: LaneContact<S>,
    pub has_two_points: Mask<S>,
    /// Whether it lies on a face of the first shape, and of the second. If on neither, it is between corners.
    pub is_on: [Mask<S>; 2],
    /// How far it is from the nearer end of that face.
    pub inset: Wide<S>,
}

impl<S: Simd> FacetPairs<S> {
    /// `offset` is from the first shape to the second.
    #[inline(always)]
    pub fn new(simd: S, rows: &[[FacetRows; LANES]; 2], offset: Vector<S>) -> Self {
        let (first, first_arm) = Side::gather(simd, &rows[0], [-offset[0], -offset[1]]);
        let (mut second, second_arm) = Side::gather(simd, &rows[1], [splat(simd, 0.0); 2]);
        let [before, start, end, after] = second.corners;
        second.corners = [after, end, start, before];
        Self { sides: [first, second], arms: [first_arm, second_arm] }
    }

    #[inline(always)]
    pub fn radius_sum(&self) -> Wide<S> {
        self.sides[0].radius + self.sides[1].radius
    }

    /// `min_extent` is the smaller one's. Sharp corners that overlap by less than `seam` have no contact.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn contact(&self, min_extent: Wide<S>, seam: Wide<S>) -> FacetContact<S> {
        let [first, second] = &self.sides;
        let zero: Wide<S> = splat(seam.simd, 0.0);
        let radii: Wide<S> = self.radius_sum();
        let is_clearer: Mask<S> = second.separation(first).simd_gt(first.separation(second) + seam * FIRST_FACE_BIAS);
        let on_second: Mask<S> = first.is_a_point() | (is_clearer & !second.is_a_point());
        let (face, edge): (Side<S>, Side<S>) =
            (Side::choose(on_second, second, first), Side::choose(on_second, first, second));
        let outward: Vector<S> = face.normal;
        let normal: Vector<S> = [negated_if(on_second, outward[0]), negated_if(on_second, outward[1])];

        // The edge is clipped to the face. Places are along the face, and heights out from it.
        let tangent: Vector<S> = perp(normal);
        let span: [Wide<S>; 2] = [dot(tangent, face.corners[1]), dot(tangent, face.corners[2])];
        let face_height: Wide<S> = (dot(outward, face.corners[1]) + dot(outward, face.corners[2])) * 0.5;
        let places: [Wide<S>; 2] = [dot(tangent, edge.corners[1]), dot(tangent, edge.corners[2])];
        let ends: [Wide<S>; 2] = [dot(outward, edge.corners[1]), dot(outward, edge.corners[2])];
        let (run, rise): (Wide<S>, Wide<S>) = (places[1] - places[0], ends[1] - ends[0]);
        let has_two_points: Mask<S> = run.simd_gt(rise.abs() * ON_END);
        let slope: Wide<S> = only(has_two_points, rise / run);
        let alongs: [Wide<S>; 2] = [max(span[0], places[0]), min(span[1], places[1])];
        let heights: [Wide<S>; 2] =
            [ends[0] + (alongs[0] - places[0]) * slope, ends[1] + (alongs[1] - places[1]) * slope];
        let gaps: [Wide<S>; 2] = [heights[0] - face_height, heights[1] - face_height];

        let is_high_deeper: Mask<S> = rise.simd_lt(zero);
        // The gaps of a steep edge are alike too, if the face holds only a sliver of it.
        let is_level: Mask<S> = (gaps[1] - gaps[0]).abs().simd_le(seam * CRACK) & slope.abs().simd_le(FLAT);
        let [low, high] = choose(is_level, alongs, [is_high_deeper.select(alongs[1], alongs[0]); 2]);
        let inset: Wide<S> = min(high - span[0], span[1] - low);
        let gap: Wide<S> = min(gaps[0], gaps[1]);
        let tip: Apex<S> = edge.end(is_high_deeper);
        let is_on_a_face: Mask<S> = (has_two_points | edge.is_a_point())
            & tip.has_the_flatter_side(outward)
            & inset.simd_gt(max(-gap, only(radii.simd_eq(zero), seam)));
        let mut contact = LaneContact {
            is_found: is_on_a_face,
            normal,
            distance: gap - radii,
            separations: [gaps[0] - radii, gaps[1] - radii],
            alongs,
            heights: choose(on_second, [-face_height; 2], heights),
            rolling_radius: edge.radius,
        };

        let may_be_between_corners: Mask<S> = !is_on_a_face & radii.simd_gt(zero);
        if may_be_between_corners.any_true() {
            let corner: Apex<S> = face.end((dot(tangent, tip.point) * 2.0).simd_gt(span[0] + span[1]));
            let corners: [Apex<S>; 2] = [corner, tip];
            self.between_corners(corners, on_second, may_be_between_corners, &mut contact);
        }
        contact.heights = [contact.heights[0] - second.radius, contact.heights[1] - second.radius];
        contact.is_found &= contact.distance.simd_gt(min_extent * -SHALLOW);
        let is_on: [Mask<S>; 2] = [is_on_a_face & !on_second, is_on_a_face & on_second];
        FacetContact { contact, has_two_points: has_two_points & is_on_a_face, is_on, inset }
    }

    /// Changes those of the `wanted` lanes in which the cores are nearest at a corner of the face and the tip of the edge.
    #[inline(always)]
    fn between_corners(
        &self,
        [corner, tip]: [Apex<S>; 2],
        on_second: Mask<S>,
        wanted: Mask<S>,
        contact: &mut LaneContact<S>,
    ) {
        let way: Vector<S> = minus(tip.point, corner.point);
        let apart: Wide<S> = dot(way, way).sqrt();
        let outward: Vector<S> = scaled(way, splat(apart.simd, 1.0) / apart);
        let is_found: Mask<S> = wanted & tip.is_lowest(outward) & corner.is_lowest([-outward[0], -outward[1]]);
        let normal: Vector<S> = [negated_if(on_second, outward[0]), negated_if(on_second, outward[1])];
        let point: Vector<S> = choose(on_second, corner.point, tip.point);
        let distance: Wide<S> = apart - self.radius_sum();
        let radius: Wide<S> = rolling_radius([self.sides[0].radius, self.sides[1].radius]);
        *contact = LaneContact {
            is_found: contact.is_found | is_found,
            normal: choose(is_found, normal, contact.normal),
            distance: is_found.select(distance, contact.distance),
            separations: choose(is_found, [distance; 2], contact.separations),
            alongs: choose(is_found, [dot(point, perp(normal)); 2], contact.alongs),
            heights: choose(is_found, [dot(point, normal); 2], contact.heights),
            rolling_radius: is_found.select(radius, contact.rolling_radius),
        };
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;
    use fearless_simd::{Level, dispatch};

    use super::*;
    use crate::geometry::{self, Approach, Manifold, Polygon, Shape};

    const SEAM: f32 = 0.01;

    fn any_shape(random: &mut Rng) -> Shape {
        let size: Vec2 = Vec2::new(random.f32(), 0.5 * random.f32()) + 0.1;
        match random.u8(..6) {
            0 => Shape::Circle { radius: size.y },
            1 => Shape::Box { half_size: size },
            2 => Shape::Capsule { half_length: size.x, radius: size.y },
            3 => Shape::RoundedBox { core: size, radius: 0.05 },
            _ => {
                let count: u32 = random.u32(3..20);
                let pitch: f32 = core::f32::consts::TAU / count as f32;
                let corner = |index: u32| Vec2::from_angle((index as f32 + 0.5 * random.f32()) * pitch) * size;
                Polygon::shape((0..count).map(corner).map(Vec2::as_dvec2)).expect("it has area").0
            }
        }
    }

    /// Returns how many points the lanes found, starting from the normal `guess`.
    fn compare<S: Simd>(simd: S, shapes: [Turned; 2], offset: Vec2, guess: Vec2) -> usize {
        let rows = [(0, guess), (1, -guess)].map(|(side, way)| [FacetRows::new(shapes[side], way, Vec2::ZERO); LANES]);
        let pairs: FacetPairs<S> = FacetPairs::new(simd, &rows, [splat(simd, offset.x), splat(simd, offset.y)]);
        let min_extent: f32 = shapes[0].0.min_extent().min(shapes[1].0.min_extent());
        let FacetContact { contact, has_two_points, inset, .. } =
            pairs.contact(splat(simd, min_extent), splat(simd, SEAM));
        if !contact.is_found.any_true() {
            return 0;
        }
        let approach = Approach { offset, motions: [Vec2::ZERO; 2], motion_margin: 100.0, skin: 0.02, seam: SEAM };
        let Ok(expected): Result<Manifold, f32> = geometry::manifold(shapes[0], shapes[1], &approach) else {
            // Boxes measure a seam along the axes of both, so a tilted one may count as passing a little further in.
            assert!(inset[0] < 2.0 * SEAM, "{shapes:?} at {offset}");
            return 0;
        };
        let normal = Vec2::new(contact.normal[0][0], contact.normal[1][0]);
        assert!((contact.distance[0] - expected.deepest().separation).abs() < 2e-3, "{shapes:?} at {offset}");
        let count: usize = 1 + usize::from(has_two_points.any_true());
        // Where two faces are as good as each other, either will do.
        if normal.distance(expected.normal) > 1e-3 {
            return 0;
        }
        assert_eq!(expected.count, count, "{shapes:?} at {offset}");
        for (index, point) in expected.points.iter().enumerate() {
            let on_second: Vec2 = normal.perp() * contact.alongs[index][0] + normal * contact.heights[index][0];
            assert!(on_second.distance(point.on_second) < 2e-3, "{shapes:?} at {offset}");
            assert!((contact.separations[index][0] - point.separation).abs() < 2e-3, "{shapes:?} at {offset}");
        }
        count
    }

    #[test]
    fn lanes_find_the_contact_that_the_scalar_code_finds_however_stale_the_last_normal_is() {
        let mut random = Rng::with_seed(11);
        let mut counts: [usize; 3] = [0; 3];
        for round in 0..20_000 {
            let shapes: [Shape; 2] = [(); 2].map(|()| any_shape(&mut random));
            let [first, second]: [Turned; 2] = shapes.each_ref().map(|it| (it, Vec2::from_angle(7.0 * random.f32())));
            let far: Vec2 = Vec2::from_angle(7.0 * random.f32()) * 2.5;
            let nearest = geometry::nearest(first, second, far);
            // They are brought to within 2 cm either way of touching, and slid by up to as much.
            let nudge: Vec2 = 0.04 * (Vec2::new(random.f32(), random.f32()) - 0.5);
            let slide: Vec2 = if round % 4 < 2 { nearest.normal.perp() * 0.3 * random.f32() } else { Vec2::ZERO };
            let near: Vec2 = far - nearest.normal * (nearest.distance - 0.05) + slide;
            let nearest = geometry::nearest(first, second, near);
            let offset: Vec2 = near - nearest.normal * nearest.distance + nudge;
            let is_stale: bool = round % 2 == 0;
            let error: f32 = if is_stale { 1.6 } else { 0.04 } * (random.f32() - 0.5);
            let guess: Vec2 = Vec2::from_angle(error).rotate(geometry::nearest(first, second, offset).normal);
            let count: usize = dispatch!(Level::new(), simd => compare(simd, [first, second], offset, guess));
            counts[count] += usize::from(!is_stale);
        }
        assert!(counts[1] > 2000 && counts[2] > 2000, "{counts:?}");
    }
}

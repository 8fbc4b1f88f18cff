//! Where two shapes touch, or will touch within a step.

use bevy::math::Vec2;

use super::{
    Shape, Turned,
    boxes::{BoxBox, FIRST_FACE_BIAS},
    circles::{BoxCircle, CircleBox, CircleCircle},
    hulls::HullPair,
    math::{max, min, sign},
};

/// How a second shape lies and moves beside a first.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Approach {
    /// From the first shape's origin to the second's.
    pub offset: Vec2,
    /// Each shape's intended move in this step.
    pub motions: [Vec2; 2],
    /// How much nearer the shapes may come by means that `motions` leaves out, such as turning.
    pub motion_margin: f32,
    /// The gap within which shapes count as touching.
    pub skin: f32,
    /// Corners that overlap by less than this slide past each other.
    pub seam: f32,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ManifoldPoint {
    /// On the second shape's outline, measured from its origin.
    pub on_second: Vec2,
    /// The gap along the normal now. It is negative where the shapes overlap.
    pub separation: f32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Manifold {
    /// From the first shape to the second.
    pub normal: Vec2,
    /// The shapes' offset when they meet.
    pub offset: Vec2,
    /// How much of each point's separation they close before then.
    pub lead: f32,
    /// In order along `normal.perp()`. If `count` is 1, both are the same.
    pub points: [ManifoldPoint; 2],
    pub count: usize,
}

/// The direction that best parts two shapes, and a lower bound on their distance.
#[derive(Clone, Copy, Debug)]
pub(super) struct Gap {
    pub normal: Vec2,
    pub distance: f32,
}

/// Two shapes of known kinds at fixed rotations, which can be tried at any offset.
pub(super) trait Pairing {
    fn gap(&self, offset: Vec2) -> Gap;

    /// The contact at `offset`, whose gap is `gap`, for shapes that have `motion` still to go.
    fn contact(&self, offset: Vec2, gap: Gap, motion: Vec2) -> Option<Manifold>;
}

/// Where there is no contact, it gives a distance that the shapes are at least apart.
#[inline(always)]
pub(crate) fn manifold(
    (first, first_axis): Turned,
    (second, second_axis): Turned,
    approach: &Approach,
) -> Result<Manifold, f32> {
    let shapes: [Turned; 2] = [(first, first_axis), (second, second_axis)];
    match (first, second) {
        (&Shape::Circle { radius: first }, &Shape::Circle { radius: second }) => {
            predict(&CircleCircle { first, second }, shapes, approach)
        }
        _ if let Some(pairing) = BoxCircle::of(shapes[0], second) => predict(&pairing, shapes, approach),
        _ if let Some(pairing) = BoxCircle::of(shapes[1], first) => predict(&CircleBox(pairing), shapes, approach),
        (&Shape::Box { half_size: first }, &Shape::Box { half_size: second }) => {
            predict(&BoxBox::new((first, first_axis), (second, second_axis), approach.seam), shapes, approach)
        }
        _ => between_hulls(shapes[0], shapes[1], approach),
    }
}

/// The contact of two shapes that are at most `distance` apart, as they lie.
#[inline(never)]
pub(crate) fn resting_manifold(shapes: [Turned; 2], offset: Vec2, distance: f32, skin: f32) -> Option<Manifold> {
    let approach = Approach { offset, motions: [Vec2::ZERO; 2], motion_margin: distance, skin, seam: 0.0 };
    manifold(shapes[0], shapes[1], &approach).ok()
}

#[inline(never)]
fn between_hulls(first: Turned, second: Turned, approach: &Approach) -> Result<Manifold, f32> {
    let bias = FIRST_FACE_BIAS * min(approach.seam, 0.25 * min(first.0.min_extent(), second.0.min_extent()));
    predict(&HullPair::steady(first, second, bias), [first, second], approach)
}

#[inline(always)]
fn predict(pairing: &impl Pairing, shapes: [Turned; 2], approach: &Approach) -> Result<Manifold, f32> {
    let gap = pairing.gap(approach.offset);
    let [first_motion, second_motion] = approach.motions;
    // Each shape's own move counts: of two that fall together, the lower may be stopped.
    let margin = approach.skin
        + approach.motion_margin
        + max(first_motion.dot(gap.normal), 0.0)
        + max(-second_motion.dot(gap.normal), 0.0);
    if gap.distance > margin {
        return Err(gap.distance);
    }
    let motion = second_motion - first_motion;
    let is_round: bool = shapes.iter().any(|(shape, _)| is_round(shape, approach));
    // A round shape's normal turns on the way, however short that is.
    let is_ahead: bool = gap.distance > if is_round { 0.0 } else { approach.skin };
    let mut manifold = if !(is_ahead && gap.distance + gap.normal.dot(motion) < 0.0) {
        pairing.contact(approach.offset, gap, motion).ok_or(gap.distance)?
    } else if is_round && passes_by(shapes, approach, gap.normal, motion) {
        return Err(gap.distance);
    } else {
        contact_at_impact(pairing, approach, gap, motion).ok_or(gap.distance)?
    };
    let [low, high] = manifold.points;
    if manifold.count == 2 && max(low.separation, high.separation) > margin {
        manifold.points = [if low.separation < high.separation { low } else { high }; 2];
        manifold.count = 1;
    }
    Ok(manifold)
}

/// The ends of a line are corners, though they have a radius.
#[inline]
fn is_round(shape: &Shape, approach: &Approach) -> bool {
    matches!(shape, Shape::Circle { .. }) || shape.rolling_radius() > approach.seam
}

/// A path that goes no deeper into a shape than this share of the seam only grazes it.
const GRAZE: f32 = 0.05;

/// Whether the line of `motion` at most grazes the first shape. Otherwise the mouth of a gap that a ball just fits
/// would be a wedge to it. `side` leads from the first shape towards the second.
#[inline]
fn passes_by([first, second]: [Turned; 2], approach: &Approach, side: Vec2, motion: Vec2) -> bool {
    let across: Vec2 = motion.perp() * (sign(motion.perp_dot(side)) / motion.length());
    let clearance: f32 =
        across.dot(approach.offset) - first.0.extent(first.1, across) - second.0.extent(second.1, -across);
    clearance > -GRAZE * min(approach.seam, min(first.0.min_extent(), second.0.min_extent()))
}

/// Enough for a grazing circle, the slowest case to converge.
const MAX_ADVANCES: usize = 12;

/// Advances the shapes conservatively (Brian Mirtich's method) to where they meet. The normal from
/// afar would turn aside a shape that is going to miss.
#[inline(never)]
fn contact_at_impact(pairing: &impl Pairing, approach: &Approach, mut gap: Gap, motion: Vec2) -> Option<Manifold> {
    let mut time = 0.0;
    for _ in 0..MAX_ADVANCES {
        let closing = -gap.normal.dot(motion);
        if closing <= 0.0 {
            return None;
        }
        time += gap.distance / closing;
        if time >= 1.0 {
            time = 1.0;
        }
        gap = pairing.gap(approach.offset + motion * time);
        if gap.distance < 0.001 * approach.skin || time == 1.0 {
            break;
        }
    }
    if gap.distance > approach.skin + approach.motion_margin {
        return None;
    }
    Some(pairing.contact(approach.offset + motion * time, gap, motion * (1.0 - time))?.seen_from(approach.offset))
}

impl Manifold {
    #[inline]
    pub(super) fn single(offset: Vec2, gap: Gap, on_second: Vec2) -> Self {
        let point = ManifoldPoint { on_second, separation: gap.distance };
        Self { normal: gap.normal, offset, lead: 0.0, points: [point; 2], count: 1 }
    }

    /// The contact as a forecast, made while the shapes' offset is still `now`.
    #[inline]
    pub(super) fn seen_from(mut self, now: Vec2) -> Self {
        self.lead = self.normal.dot(now - self.offset);
        for point in self.points.iter_mut() {
            point.separation += self.lead;
        }
        self
    }

    #[inline]
    pub fn deepest(&self) -> ManifoldPoint {
        self.points[usize::from(self.points[1].separation < self.points[0].separation)]
    }

    /// Out of the first shape for side 0, and out of the second for side 1.
    #[inline]
    pub fn normal_from(&self, side: usize) -> Vec2 {
        if side == 0 { self.normal } else { -self.normal }
    }

    /// The points on that side's outline, measured from its origin.
    #[inline]
    pub(super) fn points_on(&self, side: usize) -> [Vec2; 2] {
        let on_first =
            |point: ManifoldPoint| self.offset + point.on_second - self.normal * (point.separation - self.lead);
        let [low, high] = self.points;
        if side == 0 { [on_first(low), on_first(high)] } else { [low.on_second, high.on_second] }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::geometry::{Polygon, nearest};

    /// A shape, its x axis, and points on its outline.
    fn shapes() -> impl Strategy<Value = (Shape, Vec2, Vec<Vec2>)> {
        let ring = |center: Vec2, radius: f32| {
            (0..120).map(move |step| center + Vec2::from_angle((3.0 * step as f32).to_radians()) * radius)
        };
        let circle =
            (0.2f32..2.0).prop_map(move |radius| (Shape::Circle { radius }, ring(Vec2::ZERO, radius).collect()));
        let rectangle = (0.2f32..2.0, 0.2f32..2.0).prop_map(|(x, y)| {
            (Shape::Box { half_size: Vec2::new(x, y) }, [(x, y), (-x, y), (-x, -y), (x, -y)].map(Vec2::from).into())
        });
        let capsule = (0.2f32..2.0, prop_oneof![Just(0.0f32), 0.2f32..1.0]).prop_map(move |(half_length, radius)| {
            let ends = [half_length, -half_length].into_iter().flat_map(|x| ring(Vec2::X * x, radius));
            (Shape::Capsule { half_length, radius }, ends.collect())
        });
        let polygon = prop::collection::vec(0.0f32..0.8, 3..9).prop_map(|jitters| {
            let pitch = core::f32::consts::TAU / jitters.len() as f32;
            let corner = |(index, jitter): (usize, &f32)| {
                Vec2::from_angle((index as f32 + jitter) * pitch) * Vec2::new(2.0, 1.0)
            };
            let points: Vec<Vec2> = jitters.iter().enumerate().map(corner).collect();
            let (shape, centroid) = Polygon::shape(points.iter().copied().map(Vec2::as_dvec2)).expect("it has area");
            (shape, points.into_iter().map(|point| point - centroid).collect::<Vec<Vec2>>())
        });
        (prop_oneof![circle, rectangle, capsule, polygon], (-3.2f32..3.2).prop_map(Vec2::from_angle))
            .prop_map(|((shape, points), axis)| (shape, axis, points.into_iter().map(|it| axis.rotate(it)).collect()))
    }

    fn support(points: &[Vec2], direction: Vec2) -> f32 {
        points.iter().map(|point| point.dot(direction)).fold(f32::MIN, f32::max)
    }

    fn still(offset: Vec2) -> Approach {
        Approach { offset, motions: [Vec2::ZERO; 2], motion_margin: 0.0, skin: 0.02, seam: 0.0 }
    }

    proptest! {
        #![proptest_config(ProptestConfig { failure_persistence: None, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::with_cases(2000) })]

        #[test]
        fn a_contact_takes_the_shortest_way_out(first in shapes(), second in shapes(), x in -3.0f32..3.0, y in -3.0f32..3.0) {
            let offset = Vec2::new(x, y);
            let along = |direction: Vec2| direction.dot(offset) - support(&first.2, direction) - support(&second.2, -direction);
            let searched = (0..3600)
                .map(|tenth| along(Vec2::from_angle((tenth as f32 * 0.1).to_radians())))
                .fold(f32::MIN, f32::max);
            let (first, second) = ((&first.0, first.1), (&second.0, second.1));
            prop_assert!((nearest(first, second, offset).distance - searched).abs() < 0.01);
            match manifold(first, second, &still(offset)) {
                Err(apart) => prop_assert!(searched > -0.005 && apart < searched + 0.01),
                Ok(found) if searched < 0.0 => prop_assert!((along(found.normal) - searched).abs() < 0.01),
                Ok(_) => prop_assert!(searched < 0.04),
            }
        }
    }

    #[test]
    fn a_box_just_over_either_half_of_a_barely_bent_top_has_a_contact() {
        let outline = [(-2.0, -0.2), (2.0, -0.2), (2.0, -1e-4), (0.0, 0.0), (-2.0, -1e-4)];
        let (bent, centroid) = Polygon::shape(outline.map(Into::into)).expect("it has area");
        let block = (&Shape::Box { half_size: Vec2::splat(0.1) }, Vec2::X);
        let bent = (&bent, Vec2::X);
        for x in [-1.0, 1.0] {
            let offset = Vec2::new(x, 0.11) - centroid;
            for (first, second, offset) in [(block, bent, -offset), (bent, block, offset)] {
                let found = manifold(first, second, &Approach { seam: 0.01, ..still(offset) });
                assert!(found.is_ok_and(|it| (it.deepest().separation - 0.01).abs() < 1e-3), "{x}: {found:?}");
            }
        }
    }

    #[test]
    fn a_fast_circle_that_will_miss_has_no_contact() {
        let circle = (&Shape::Circle { radius: 0.5 }, Vec2::X);
        let pass = |y: f32| {
            let motions = [Vec2::ZERO, Vec2::new(6.0, 0.0)];
            manifold(circle, circle, &Approach { motions, ..still(Vec2::new(-3.0, y)) })
        };
        assert!(pass(1.05).is_err());
        // Centres 1 apart and 0.6 across meet at a 3-4-5 triangle.
        assert!(pass(0.6).is_ok_and(|hit| hit.normal.distance(Vec2::new(-0.8, 0.6)) < 1e-3));
    }
}

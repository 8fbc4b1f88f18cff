//! Areas of the plane, with holes and islands. `i_overlay` combines them in integers, so every platform gets the same bits.

use bevy::math::{DAffine2, DVec2};
use i_overlay::{
    core::{fill_rule::FillRule, overlay::Overlay, overlay_rule::OverlayRule, simplify::Simplify},
    i_float::int::{point::IntPoint, rect::IntRect},
    string::slice::IntSlice,
};
use i_triangle::int::triangulatable::IntTriangulatable;

/// A closed outline.
pub(crate) type Ring = Vec<DVec2>;

pub(super) type Point = IntPoint<i64>;
pub(super) type Bounds = IntRect<i64>;

/// An anticlockwise outline, and then its clockwise holes.
pub(super) type Island = Vec<Vec<Point>>;

pub(crate) fn edges<T: Copy>(ring: &[T]) -> impl Iterator<Item = [T; 2]> {
    ring.iter().zip(ring.iter().cycle().skip(1)).map(|(&start, &end)| [start, end])
}

/// The grid that points are rounded to. Its step is a power of two.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Lattice {
    pub(super) step: f64,
}

impl Lattice {
    /// From the origin to the farthest point there are about two to this power of steps, far more than an `f32` has.
    const BITS: i32 = 36;

    /// Points are kept within this many steps, which leaves room for what is added or cut from far away.
    pub(super) const LIMIT: i64 = 1 << 59;

    pub fn around(points: impl Iterator<Item = DVec2>) -> Self {
        let reach: f64 = points.map(|point| point.abs().max_element()).fold(0.0, f64::max);
        Self { step: libm::ldexp(1.0, libm::frexp(reach).1 - Self::BITS) }
    }

    pub(super) fn snap(self, point: DVec2) -> Point {
        let whole = |value: f64| (libm::round(value / self.step) as i64).clamp(-Self::LIMIT, Self::LIMIT);
        Point::new(whole(point.x), whole(point.y))
    }

    pub(super) fn place(self, point: Point) -> DVec2 {
        DVec2::new(point.x as f64, point.y as f64) * self.step
    }

    pub(super) fn place_all(self, ring: &[Point]) -> Ring {
        ring.iter().map(|&point| self.place(point)).collect()
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Measure {
    pub area: f64,
    pub centroid: DVec2,
    /// The polar moment of the area about its centroid.
    pub inertia: f64,
    pub perimeter: f64,
}

impl Measure {
    /// The width of a long strip, or the radius of a disc.
    pub fn thickness(&self) -> f64 {
        2.0 * self.area / self.perimeter
    }
}

/// Two that are combined must have the same lattice.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Region {
    pub lattice: Lattice,
    pub(super) islands: Vec<Island>,
}

impl Region {
    pub fn empty(lattice: Lattice) -> Self {
        Self { lattice, islands: Vec::new() }
    }

    /// Whatever lies within more `outlines` than `holes`. A ring encloses all that it winds around, either way.
    pub fn fill(lattice: Lattice, outlines: &[Ring], holes: &[Ring]) -> Self {
        let untangled = |ring: &Ring| -> Vec<Island> {
            let points: Vec<Point> = ring.iter().map(|&point| lattice.snap(point)).collect();
            points.simplify(FillRule::NonZero, Default::default())
        };
        if let ([only], []) = (outlines, holes) {
            return Self { lattice, islands: untangled(only) };
        }
        let reversed = |ring: Vec<Point>| ring.into_iter().rev().collect::<Vec<Point>>();
        let mut rings: Vec<Vec<Point>> = outlines.iter().flat_map(untangled).flatten().collect();
        rings.extend(holes.iter().flat_map(untangled).flatten().map(reversed));
        Self { lattice, islands: rings.simplify(FillRule::Positive, Default::default()) }
    }

    /// The union of any number.
    pub fn merged<'a>(lattice: Lattice, regions: impl IntoIterator<Item = &'a Self>) -> Self {
        let rings: Vec<&[Point]> =
            regions.into_iter().flat_map(|it| &it.islands).flatten().map(Vec::as_slice).collect();
        Self { lattice, islands: rings[..].simplify(FillRule::Positive, Default::default()) }
    }

    pub fn is_empty(&self) -> bool {
        self.islands.is_empty()
    }

    pub fn corner_count(&self) -> usize {
        self.islands.iter().flatten().map(Vec::len).sum()
    }

    /// Its outlines and its holes, moved by `map`.
    pub fn rings(&self, map: DAffine2) -> [Vec<Ring>; 2] {
        let moved = |ring: &Vec<Point>| ring.iter().map(|&it| map.transform_point2(self.lattice.place(it))).collect();
        let outlines = self.islands.iter().flat_map(|island| island.first());
        let holes = self.islands.iter().flat_map(|island| island.iter().skip(1));
        [outlines.map(moved).collect(), holes.map(moved).collect()]
    }

    pub fn transformed(&self, map: DAffine2, lattice: Lattice) -> Self {
        let [outlines, holes] = self.rings(map);
        Self::fill(lattice, &outlines, &holes)
    }

    pub fn into_islands(self) -> impl Iterator<Item = Self> {
        self.islands.into_iter().map(move |island| Self { lattice: self.lattice, islands: vec![island] })
    }

    pub fn union(&self, other: &Self) -> Self {
        self.combined(other, OverlayRule::Union)
    }

    pub fn intersection(&self, other: &Self) -> Self {
        if self.is_near(other) { self.combined(other, OverlayRule::Intersect) } else { Self::empty(self.lattice) }
    }

    pub fn difference(&self, other: &Self) -> Self {
        if self.is_near(other) { self.combined(other, OverlayRule::Difference) } else { self.clone() }
    }

    fn is_near(&self, other: &Self) -> bool {
        self.bounds().zip(other.bounds()).is_some_and(|(own, other)| own.is_intersect_border_exclude(&other))
    }

    fn combined(&self, other: &Self, rule: OverlayRule) -> Self {
        let islands = Overlay::from_subj_and_clip(&self.islands, &other.islands).overlay(rule, FillRule::NonZero);
        Self { lattice: self.lattice, islands }
    }

    /// Its islands are parted along the `lines`. A line that ends within one leaves no mark.
    pub fn sliced(&self, lines: &[[DVec2; 2]]) -> Self {
        let lines: Vec<[Point; 2]> = lines.iter().map(|line| line.map(|end| self.lattice.snap(end))).collect();
        Self { lattice: self.lattice, islands: self.islands.slice_by_lines(&lines, FillRule::NonZero) }
    }

    /// Each is anticlockwise.
    pub fn triangles(&self) -> Vec<[DVec2; 3]> {
        let mesh = self.islands.triangulate().into_triangulation::<usize>();
        mesh.triangles().map(|corners| corners.map(|corner| self.lattice.place(corner))).collect()
    }

    pub(super) fn bounds(&self) -> Option<Bounds> {
        Bounds::with_iter(self.islands.iter().flat_map(|island| island.first()).flatten())
    }

    /// Solid is on the left of each.
    pub fn edges(&self) -> impl Iterator<Item = [DVec2; 2]> {
        self.islands.iter().flatten().flat_map(|ring| edges(ring)).map(|edge| edge.map(|end| self.lattice.place(end)))
    }

    /// By Green's theorem, as a sum over the triangles from one of its corners to each edge.
    pub fn measure(&self) -> Measure {
        let Some([origin, _]) = self.edges().next() else { return Measure::default() };
        let mut sum = Measure::default();
        for [a, b] in self.edges().map(|edge| edge.map(|end| end - origin)) {
            let area: f64 = 0.5 * a.perp_dot(b);
            sum.area += area;
            sum.centroid += (a + b) * (area / 3.0);
            sum.inertia += (a.dot(a) + a.dot(b) + b.dot(b)) * (area / 6.0);
            sum.perimeter += a.distance(b);
        }
        let offset: DVec2 = if sum.area > 0.0 { sum.centroid / sum.area } else { DVec2::ZERO };
        Measure { centroid: origin + offset, inertia: sum.inertia - sum.area * offset.length_squared(), ..sum }
    }

    /// It is 0 within, and infinite if there is nothing.
    pub fn distance_to(&self, point: DVec2) -> f64 {
        let distances = self.edges().map(|edge| distance_to_edge(point, edge));
        if encloses(self.edges(), point) { 0.0 } else { distances.fold(f64::INFINITY, f64::min) }
    }
}

/// By whether a ray from `point` crosses an odd number of them.
pub(crate) fn encloses(edges: impl Iterator<Item = [DVec2; 2]>, point: DVec2) -> bool {
    let crosses =
        |&[a, b]: &[DVec2; 2]| (a.y > point.y) != (b.y > point.y) && ((b - a).perp_dot(point - a) > 0.0) == (b.y > a.y);
    edges.filter(crosses).count() % 2 == 1
}

pub(super) fn distance_to_edge(point: DVec2, [a, b]: [DVec2; 2]) -> f64 {
    let share: f64 = (point - a).dot(b - a) / a.distance_squared(b).max(f64::MIN_POSITIVE);
    point.distance(a + (b - a) * share.clamp(0.0, 1.0))
}

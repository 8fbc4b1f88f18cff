//! Follows the edges of solid pixels, and simplifies them by Ramer, Douglas and Peucker's method.

use bevy::math::{DVec2, IVec2, UVec2, Vec2};

use super::{ShapeError, edges, region::distance_to_edge};

const MAX_PIXELS: u64 = 1 << 26;

/// A larger tolerance, in pixels, counts as this.
const MAX_TOLERANCE: f32 = 64.0;

/// An edge strays by no more than this share of the solid behind it or the gap before it, so that a thin limb or slit
/// stays. Measured along an axis, a diagonal one seems √2 times as thick as it is, and each of its sides may take half.
const SHARE_OF_ROOM: f32 = 0.35;

/// At least every this many corners one is kept, since simplifying can take the square of a stretch's length.
const LONGEST_STRETCH: usize = 1024;

#[derive(Clone, Copy, PartialEq)]
enum Pixel {
    Empty,
    Solid,
    /// Solid, and its top edge has been followed.
    Followed,
}

struct Mask {
    size: IVec2,
    pixels: Vec<Pixel>,
    tolerance: f32,
}

#[derive(Clone, Copy)]
struct Corner {
    point: DVec2,
    tolerance: f32,
}

/// The outlines and the holes, centred, with y up and a unit to the pixel. Pixel (0, 0) is at the top left.
pub(crate) fn trace(
    size: UVec2,
    tolerance: f32,
    most_points: usize,
    is_solid: impl FnMut(UVec2) -> bool,
) -> Result<[Vec<Vec<Vec2>>; 2], ShapeError> {
    let found: u64 = size.as_u64vec2().element_product();
    if found > MAX_PIXELS {
        return Err(ShapeError::TooManyPixels { found, most: MAX_PIXELS });
    }
    let places = (0..if found == 0 { 0 } else { size.y }).flat_map(|y| (0..size.x).map(move |x| UVec2::new(x, y)));
    let pixels: Vec<Pixel> = places.map(is_solid).map(|it| if it { Pixel::Solid } else { Pixel::Empty }).collect();
    let tolerance: f32 = if tolerance > 0.0 { tolerance.min(MAX_TOLERANCE) } else { 0.0 };
    let mut mask = Mask { size: size.as_ivec2(), pixels, tolerance };

    let width: usize = size.x as usize;
    let mut rings: [Vec<Vec<Vec2>>; 2] = Default::default();
    let mut points: usize = 0;
    for index in 0..mask.pixels.len() {
        if mask.pixels[index] != Pixel::Solid || (index >= width && mask.pixels[index - width] != Pixel::Empty) {
            continue;
        }
        let corners: Vec<Corner> = mask.follow(IVec2::new((index % width) as i32, (index / width) as i32));
        let is_hole: bool = edges(&corners).map(|[a, b]| a.point.perp_dot(b.point)).sum::<f64>() < 0.0;
        let centered = |point: DVec2| (point.as_vec2() - 0.5 * size.as_vec2()) * Vec2::new(1.0, -1.0);
        let ring: Vec<Vec2> = simplified(&corners).map(centered).collect();
        points += ring.len();
        if points > most_points {
            return Err(ShapeError::TooManyPoints { found: points, most: most_points });
        }
        rings[usize::from(is_hole)].push(ring);
    }
    if points == 0 { Err(ShapeError::NoPixels) } else { Ok(rings) }
}

impl Mask {
    fn index_of(&self, pixel: IVec2) -> Option<usize> {
        let is_inside: bool = pixel.cmpge(IVec2::ZERO).all() && pixel.cmplt(self.size).all();
        is_inside.then(|| pixel.y as usize * self.size.x as usize + pixel.x as usize)
    }

    fn is_solid(&self, pixel: IVec2) -> bool {
        self.index_of(pixel).is_some_and(|index| self.pixels[index] != Pixel::Empty)
    }

    /// Walks round from the top edge of the pixel at `start`, with the solid on the side of `way.perp()`.
    fn follow(&mut self, start: IVec2) -> Vec<Corner> {
        let beside = |at: IVec2, way: IVec2, side: IVec2| -> IVec2 { (2 * at + way + side) >> 1 };
        let mut corners: Vec<Corner> = Vec::new();
        let mut at: IVec2 = start;
        let mut way: IVec2 = IVec2::X;
        // That of the straight run that is being followed.
        let mut tolerance: f32 = self.tolerance;
        loop {
            let inward: IVec2 = way.perp();
            let pixel: IVec2 = beside(at, way, inward);
            if let Some(index) = self.index_of(pixel).filter(|_| way == IVec2::X) {
                self.pixels[index] = Pixel::Followed;
            }
            tolerance = self.narrowed(tolerance, pixel, inward);
            at += way;
            let next: IVec2 = match [-inward, inward].map(|side| self.is_solid(beside(at, way, side))) {
                [true, _] => -inward,
                [false, true] => way,
                [false, false] => inward,
            };
            if next != way {
                corners.push(Corner { point: at.as_dvec2(), tolerance });
                tolerance = self.tolerance;
            }
            way = next;
            if at == start && way == IVec2::X {
                break;
            }
        }
        // So far each has the tolerance of the run that ends in it. The walk may have begun in the middle of the first.
        corners[0].tolerance = corners[0].tolerance.min(tolerance);
        let of_both_runs = |[own, next]: [Corner; 2]| Corner { tolerance: own.tolerance.min(next.tolerance), ..own };
        edges(&corners).map(of_both_runs).collect()
    }

    /// `tolerance`, or less if there is little room at the edge of `pixel` that faces away from `inward`.
    fn narrowed(&self, tolerance: f32, pixel: IVec2, inward: IVec2) -> f32 {
        let depths = (1..).take_while(|&depth| depth as f32 * SHARE_OF_ROOM < tolerance);
        let ends = |&depth: &i32| !self.is_solid(pixel + inward * depth) || self.is_solid(pixel - inward * (depth + 1));
        depths.into_iter().find(ends).map_or(tolerance, |depth| depth as f32 * SHARE_OF_ROOM)
    }
}

fn simplified(corners: &[Corner]) -> impl Iterator<Item = DVec2> {
    let count: usize = corners.len();
    // The top left corner is a true one, which another need not be.
    let is_higher = |&a: &usize, &b: &usize| corners[a].point.element_sum().total_cmp(&corners[b].point.element_sum());
    let first: usize = (0..count).min_by(is_higher).unwrap_or(0);
    let corner = move |place: usize| corners[(first + place) % count];

    let mut is_kept: Vec<bool> = (0..count).map(|place| place % LONGEST_STRETCH == 0).collect();
    let starts = (0..count).step_by(LONGEST_STRETCH);
    let mut stretches: Vec<[usize; 2]> = starts.map(|start| [start, count.min(start + LONGEST_STRETCH)]).collect();
    while let Some([start, end]) = stretches.pop() {
        let chord: [DVec2; 2] = [corner(start).point, corner(end).point];
        let excess = |place: usize| distance_to_edge(corner(place).point, chord) - f64::from(corner(place).tolerance);
        let worst = (start + 1..end).map(|place| (excess(place), place)).max_by(|a, b| a.0.total_cmp(&b.0));
        if let Some((_, place)) = worst.filter(|&(excess, _)| excess > 0.0) {
            is_kept[place] = true;
            stretches.extend([[start, place], [place, end]]);
        }
    }
    (0..count).filter(move |&place| is_kept[place]).map(move |place| corner(place).point)
}

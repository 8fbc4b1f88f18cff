//! Makes shapes that lie flush act as one surface.
//!
//! Taken alone, each tile of a floor has corners and sides to catch on. A contact on one of those is
//! *hidden* if a neighbour reaches past it. It then moves to an open face nearby, or is dropped.

use bevy::math::Vec2;

use super::{
    Aabb, Approach, Manifold, Shape, Turned,
    hull::{Face, Hull},
    hulls::{HullPair, ON_FACE},
    math::{clamp, max, min},
    nearest,
};

/// A surface that falls away from a face by less than this slope is level with it.
const LEVEL: f32 = 0.02;

// These are shares of the seam tolerance.
/// A contact with a face is suspect if it is all this near to one end, or may slide so near.
pub(crate) const NEAR_END: f32 = 5.0;
/// Shapes with a gap this small between them are flush.
pub(crate) const CRACK: f32 = 0.2;
/// A neighbour that reaches past a corner by less than this hides nothing.
const ROUNDING: f32 = 0.01;
/// A face is covered even if this much sticks out at its ends.
const LIP: f32 = 0.5;

/// A shape that is part of the same surface as the ground of a [`Junction`].
pub(crate) struct Neighbor<'a> {
    pub shape: Turned<'a>,
    /// From the ground's origin.
    pub offset: Vec2,
}

impl Neighbor<'_> {
    fn distance_to(&self, point: Vec2) -> f32 {
        nearest(self.shape, (&Shape::POINT, Vec2::X), point - self.offset).distance
    }

    /// Whether it is a polygon with a side that lies against `face`, at `point` of that face.
    fn lies_against(&self, face: Face, point: Vec2, crack: f32) -> bool {
        let point: Vec2 = point - self.offset;
        let lies_there = |side: Face| {
            let (low, high) = side.span();
            (side.normal + face.normal).length() < ON_FACE
                && side.normal.dot(point - side.start).abs() <= crack
                && (low..=high).contains(&side.normal.perp_dot(point))
        };
        matches!(self.shape.0, Shape::Polygon(_)) && Hull::of(self.shape).faces().any(lies_there)
    }

    fn reach_past(&self, point: Vec2, direction: Vec2) -> f32 {
        direction.dot(self.offset - point) + self.shape.0.extent(self.shape.1, direction)
    }
}

pub(crate) enum Verdict {
    Keep,
    Move(Manifold),
    Drop,
}

impl Verdict {
    pub fn keeps(&self) -> bool {
        matches!(self, Self::Keep)
    }
}

/// A contact that may be at a seam. One of its shapes is the ground, and the other the rider.
/// Points are measured from the ground's origin.
pub(crate) struct Junction<'a> {
    shapes: [Turned<'a>; 2],
    side: usize,
    manifold: &'a Manifold,
    approach: &'a Approach,
    /// Out of the ground.
    normal: Vec2,
    /// Where the rider is when they meet.
    rider: Vec2,
    points: [Vec2; 2],
    /// The face that the contact lies on, if any.
    face: Option<Face>,
    /// The corner that it is on or near, if any.
    corner: Option<Vec2>,
    is_deep: bool,
    seam: f32,
    /// How far rounding may have moved a shape.
    blur: f32,
}

/// Whether the contact is on a face of the shape on `side`, and not just at one end of it.
pub(crate) fn lies_on_face(shape: Turned, side: usize, manifold: &Manifold, margin: f32) -> bool {
    let face = face_along(&Hull::of(shape), manifold.normal_from(side));
    face.is_some_and(|face| near_end(face, manifold.points_on(side), margin).is_none())
}

fn face_along(hull: &Hull, normal: Vec2) -> Option<Face> {
    hull.face_toward(normal).filter(|face| face.normal.perp_dot(normal).abs() < ON_FACE)
}

fn near_end(face: Face, points: [Vec2; 2], margin: f32) -> Option<Vec2> {
    let (low, high) = face.span();
    let [a, b] = points.map(|point| face.normal.perp_dot(point));
    let from_start = max(a, b) - low;
    let from_end = high - min(a, b);
    (min(from_start, from_end) < margin).then_some(if from_start < from_end { face.start } else { face.end })
}

impl<'a> Junction<'a> {
    /// `None` if no neighbour of the shape on `side` could hide the contact. `blur` is how far
    /// rounding may have moved a shape.
    pub fn new(
        shapes: [Turned<'a>; 2],
        side: usize,
        manifold: &'a Manifold,
        approach: &'a Approach,
        blur: f32,
    ) -> Option<Self> {
        if matches!(shapes[side].0, Shape::Circle { .. }) {
            return None;
        }
        let hull = Hull::of(shapes[side]);
        let seam = min(approach.seam, 0.25 * shapes[1 - side].0.min_extent());
        let normal = manifold.normal_from(side);
        let mut points = manifold.points_on(side);
        // A flat rider lies along a polygon's inner side that rises to the surface, but can only strike it with its nearer point.
        let tilt: f32 = manifold.points[1].separation - manifold.points[0].separation;
        if matches!(shapes[side].0, Shape::Polygon(_)) && tilt.abs() > CRACK * seam {
            points = [points[usize::from(tilt < 0.0)]; 2];
        }
        let face = face_along(&hull, normal);
        let sliding = normal.perp_dot(approach.motions[1] - approach.motions[0]).abs();
        let corner = match face {
            Some(face) => near_end(face, points, NEAR_END * seam + sliding),
            None => Some(hull.farthest(normal)),
        };
        let is_deep = manifold.deepest().separation - manifold.lead < -seam;
        let rider = if side == 0 { manifold.offset } else { -manifold.offset };
        (corner.is_some() || is_deep).then_some(Self {
            shapes,
            side,
            manifold,
            approach,
            normal,
            rider,
            points,
            face,
            corner,
            is_deep,
            seam,
            blur,
        })
    }

    /// Where the neighbours are that may hide the contact.
    pub fn region(&self) -> Aabb {
        let spots = self.points.into_iter().chain(self.corner).map(|point| Aabb::around(point, Vec2::ZERO));
        self.widened(spots.fold(Aabb::EMPTY, Aabb::union))
    }

    /// Where the neighbours are that [`Self::judge`] needs, if it needs more than those.
    pub fn whole_region(&self) -> Option<Aabb> {
        let (ground, axis) = self.shapes[self.side];
        self.is_deep.then(|| self.widened(ground.bounds(axis)).union(self.region()))
    }

    fn widened(&self, region: Aabb) -> Aabb {
        region.grown(2.0 * self.seam + self.shapes[self.side].0.rolling_radius() + self.blur)
    }

    pub fn is_hidden(&self, neighbors: &[Neighbor]) -> bool {
        let radius = self.shapes[self.side].0.rolling_radius();
        !neighbors.is_empty()
            && (self.corner.is_some_and(|corner| self.is_passed(corner, radius, self.normal, neighbors))
                || self.face.is_some_and(|face| self.is_covered(face, self.points, neighbors)))
    }

    /// What becomes of a hidden contact.
    /// `held` is the normal of the pair's last contact, which is kept to however deep it has sunk.
    pub fn judge(&self, neighbors: &[Neighbor], held: Option<Vec2>) -> Verdict {
        let pair = HullPair::exact(self.shapes[0], self.shapes[1]);
        let faces = || pair.hulls[self.side].faces().filter(Face::has_length);
        let clipped = |face: Face| (face, pair.clip(self.side, face, self.manifold.offset));
        // A tip that is driven into a seam has no other contact than the hidden ones.
        let is_inside = self.manifold.deepest().separation < -self.blur;
        let is_plausible = |(_, contact): &(Face, Manifold)| {
            let is_known = |normal: Vec2| normal.dot(contact.normal) > 1.0 - ON_FACE;
            contact.deepest().separation > -self.seam
                || is_inside
                || is_known(self.manifold.normal)
                || held.is_some_and(is_known)
        };
        // From afar, another face's plane may cut across the rider's way.
        let is_near = self.manifold.deepest().separation - self.manifold.lead < self.approach.skin;
        let is_at_hand = |face: &Face| {
            (is_near || self.face.is_some_and(|own| own.normal == face.normal))
                && self.corner.is_none_or(|corner| corner == face.start || corner == face.end)
                && face.normal.dot(self.rider - face.start) > -self.seam
        };
        let open = faces()
            .filter(is_at_hand)
            .map(clipped)
            .filter(is_plausible)
            .filter(|(face, it)| self.takes_over(*face, it, neighbors));
        let moved = shallowest(open).or_else(|| {
            // A buried rider leaves by an open face, or else rises until it finds one.
            self.is_buried().then_some(())?;
            let open = faces().filter(|&face| !self.is_covered(face, [self.rider; 2], neighbors));
            shallowest(open.map(clipped)).or_else(|| Some(clipped(pair.hulls[self.side].face_toward(Vec2::Y)?).1))
        });
        moved.map_or(Verdict::Drop, |contact| Verdict::Move(contact.seen_from(self.approach.offset)))
    }

    /// Whether `contact`, on `face`, can stand in for the hidden one.
    fn takes_over(&self, face: Face, contact: &Manifold, neighbors: &[Neighbor]) -> bool {
        let tangent = face.normal.perp();
        let (low, high) = face.span();
        let crack = self.crack();
        let (rider, axis) = self.shapes[1 - self.side];
        let middle = tangent.dot(self.rider);
        let shared = min(high, middle + rider.extent(axis, tangent)) - max(low, middle - rider.extent(axis, -tangent));
        let is_over = shared > min(self.seam, 0.5 * (high - low));
        let has_footing = contact
            .points_on(self.side)
            .iter()
            .any(|&point| (low - crack..=high + crack).contains(&tangent.dot(point)));

        let spot = self.corner.unwrap_or(self.points[0]);
        let (end, onward) =
            if tangent.dot(spot) < 0.5 * (low + high) { (face.start, -tangent) } else { (face.end, tangent) };
        let radius = self.shapes[self.side].0.rolling_radius();
        // Past a crest, the face's plane is in open air.
        let is_level = || self.is_passed(end, radius, (face.normal + onward * LEVEL).normalize(), neighbors);
        let goes_on = || self.at(end, neighbors).any(|it| it.reach_past(end, onward) > radius + crack);
        let fits = if is_over { has_footing || is_level() } else { is_level() && goes_on() };
        fits && !self.is_covered(face, self.points, neighbors)
    }

    fn crack(&self) -> f32 {
        CRACK * self.seam + self.blur
    }

    fn at<'n>(&self, corner: Vec2, neighbors: &'n [Neighbor]) -> impl Iterator<Item = &'n Neighbor<'n>> {
        neighbors.iter().filter(move |neighbor| neighbor.distance_to(corner) <= self.crack())
    }

    /// Whether a neighbour at `corner` reaches farther along `direction` than the ground does.
    fn is_passed(&self, corner: Vec2, radius: f32, direction: Vec2, neighbors: &[Neighbor]) -> bool {
        self.at(corner, neighbors).any(|it| it.reach_past(corner, direction) > radius + ROUNDING * self.seam)
    }

    /// Whether neighbours lie against `face` on both sides of `points`.
    fn is_covered(&self, face: Face, points: [Vec2; 2], neighbors: &[Neighbor]) -> bool {
        let (low, high) = face.span();
        let [a, b] = points.map(|point| face.normal.perp_dot(point));
        let lip = min(LIP * self.seam + self.blur, 0.25 * (high - low));
        let height = face.normal.dot(face.start) + self.shapes[self.side].0.rolling_radius() + self.crack();
        [min(a, b) - self.seam, max(a, b) + self.seam].into_iter().all(|along| {
            let probe = face.normal * height + face.normal.perp() * clamp(along, low + lip, high - lip);
            // Towards its tip, a wedge is thinner than the probe is high.
            let on_face: Vec2 = probe - face.normal * self.crack();
            neighbors.iter().any(|it| it.distance_to(probe) <= 0.0 || it.lies_against(face, on_face, self.crack()))
        })
    }

    fn is_buried(&self) -> bool {
        let ground = Neighbor { shape: self.shapes[self.side], offset: Vec2::ZERO };
        self.is_deep
            && self.shapes.iter().all(|shape| shape.0.inner_radius() > 0.0)
            && ground.distance_to(self.rider) <= self.crack()
    }
}

fn shallowest(contacts: impl Iterator<Item = (Face, Manifold)>) -> Option<Manifold> {
    let gap = |contact: &Manifold| contact.deepest().separation;
    contacts.map(|(_, contact)| contact).reduce(|best, next| if gap(&next) > gap(&best) { next } else { best })
}

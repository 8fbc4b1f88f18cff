//! Works out what a blade leaves of a body's parts, and which of it hangs together.

use bevy::math::{DAffine2, DVec2};

use super::{
    blade::Blade,
    pieces::Weight,
    solid::{Part, Target},
};
use crate::geometry::outline::{Lattice, Measure, Region, cracks};

/// Parts are grown by this share of their size before they are joined, since rounding leaves hairlines between flush ones.
const WELD: f64 = 1e-4;

/// Areas that differ by less than this share are the same.
const ROUNDING: f64 = 1e-8;

/// What is to be one body.
pub(super) struct Fragment {
    pub region: Region,
    shares: Vec<Share>,
    pub weight: Weight,
    pub is_a_sliver: bool,
}

/// What a fragment has of one part.
pub(super) struct Share {
    part: usize,
    pub region: Region,
    pub weight: Weight,
    /// Whether that is the part as it was.
    pub is_whole: bool,
}

impl Fragment {
    pub fn share_of(&self, part: usize) -> Option<&Share> {
        self.shares.iter().find(|share| share.part == part)
    }

    fn new(region: Region, shares: impl Iterator<Item = (usize, Region)>, parts: &[Part], is_a_sliver: bool) -> Self {
        let share = |(part, region): (usize, Region)| {
            let measure: Measure = region.measure();
            let is_whole: bool = is_same_area(measure, parts[part].region.measure());
            Share { part, region, weight: Weight::of(measure, parts[part].density), is_whole }
        };
        let shares: Vec<Share> = shares.filter(|(_, region)| !region.is_empty()).map(share).collect();
        let weight: Weight = shares.iter().map(|share| share.weight).fold(Weight::default(), Weight::joined);
        Self { region, shares, weight, is_a_sliver }
    }
}

fn is_same_area(a: Measure, b: Measure) -> bool {
    (a.area - b.area).abs() <= ROUNDING * a.area
}

/// `None` if the blade changes nothing.
pub(super) fn fragments_of(target: &Target, parts: &[Part], blade: &Blade) -> Option<Vec<Fragment>> {
    let whole: Region = if let [only] = parts { only.region.clone() } else { welded(parts) };
    let shape: Region = blade.shape(whole.lattice);
    let lines: Vec<[DVec2; 2]> = match *blade {
        Blade::Add(..) => return grown(&whole, parts, &shape).map(|fragment| vec![fragment]),
        Blade::Subtract(..) => Vec::new(),
        Blade::Slice(line) => vec![line],
        Blade::Shatter { blow, pieces, seed } => cracks(&whole, blow, pieces as usize, seed.into()),
    };
    // Where the blade divides nothing, the body stays as thin as it was made.
    let is_a_sliver = |region: &Region| region.measure().thickness() < target.sliver;
    let mut divided: Vec<Region> = Vec::new();
    let mut undivided: Vec<Region> = Vec::new();
    let mut slivers: Vec<Region> = Vec::new();
    let mut has_changed: bool = false;
    for island in whole.into_islands() {
        let rest: Region = if lines.is_empty() { island.difference(&shape) } else { island.sliced(&lines) };
        let is_as_large: bool = is_same_area(island.measure(), rest.measure());
        let rests: Vec<Region> = rest.into_islands().collect();
        if rests.len() == 1 && is_as_large {
            undivided.push(island);
            continue;
        }
        has_changed = true;
        let (thin, thick): (Vec<Region>, Vec<Region>) = rests.into_iter().partition(is_a_sliver);
        slivers.extend(thin);
        if thick.len() == 1 { &mut undivided } else { &mut divided }.extend(thick);
    }
    let fragment = |(region, is_a_sliver): (Region, bool)| {
        let share = |part: &Part| if parts.len() == 1 { region.clone() } else { part.region.intersection(&region) };
        Fragment::new(region.clone(), parts.iter().map(share).enumerate(), parts, is_a_sliver)
    };
    let kept = gathered(divided, undivided).into_iter().map(|region| (region, false));
    let all = kept.chain(slivers.into_iter().map(|region| (region, true))).map(fragment);
    has_changed.then(|| all.filter(|fragment| fragment.weight.area > 0.0).collect())
}

/// An island that the blade has not divided was held by the body, and goes with the nearest that it has.
fn gathered(divided: Vec<Region>, undivided: Vec<Region>) -> Vec<Region> {
    let mut groups: Vec<Vec<Region>> = divided.into_iter().map(|region| vec![region]).collect();
    let divided: usize = groups.len();
    for island in undivided {
        let center: DVec2 = island.measure().centroid;
        let distances = groups[..divided].iter().map(|group| group[0].distance_to(center)).zip(0..);
        let nearest: usize = distances.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |(_, index)| index);
        match groups.get_mut(nearest) {
            Some(group) => group.push(island),
            None => groups.push(vec![island]),
        }
    }
    let joined = |mut group: Vec<Region>| {
        if group.len() == 1 { group.remove(0) } else { Region::merged(group[0].lattice, &group) }
    };
    groups.into_iter().map(joined).collect()
}

fn welded(parts: &[Part]) -> Region {
    let lattice: Lattice = parts[0].region.lattice;
    let swollen = |part: &Part| {
        let to_center = DAffine2::from_translation(part.region.measure().centroid);
        part.region
            .transformed(to_center * DAffine2::from_scale(DVec2::splat(1.0 + WELD)) * to_center.inverse(), lattice)
    };
    let swollen: Vec<Region> = parts.iter().map(swollen).collect();
    Region::merged(lattice, parts.iter().map(|part| &part.region).chain(&swollen))
}

/// The first part gets whatever of `shape` is new.
fn grown(whole: &Region, parts: &[Part], shape: &Region) -> Option<Fragment> {
    let region: Region = whole.union(shape);
    let others: Region = Region::merged(whole.lattice, parts[1..].iter().map(|part| &part.region));
    let first: Region = parts[0].region.union(&shape.difference(&others));
    let shares = [first].into_iter().chain(parts[1..].iter().map(|part| part.region.clone())).enumerate();
    (!is_same_area(whole.measure(), region.measure())).then(|| Fragment::new(region, shares, parts, false))
}

//! Which bodies want the direct solver, and why.

use macro_rules_attribute::macro_rules_derive;

use super::{
    SolverInputs,
    select::{GroupSize, MAX_GROUP_WORK, SPARE_WORK, STRAIN_WORK},
};
use crate::{
    engine::{body::BodyId, constraint::Strain},
    state::{impl_plain_value, impl_value},
};

/// A mechanism needs the direct solver past this [`mass_ratio`](crate::engine::constraint::Mechanism::mass_ratio).
const HEAVY_RATIO: f32 = 16.0;

/// A request lasts this long, in seconds, and that of a blow as long as the second.
const REQUEST_SECONDS: f32 = 0.5;
const BLOW_SECONDS: f32 = 0.05;

/// The most pressing is first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Need {
    /// Something heavy strikes its island, or is wedged in it. Sweeps would give much of that load back.
    Blow,
    /// Its island has masses or a shape that sweeps can't hold.
    Load,
    /// Its joints or links have opened severely, or would.
    Failure,
    /// They have opened a little.
    Strain,
    /// Sweeps would probably hold it.
    Spare,
}

/// What the choice of groups carries from step to step.
#[derive(Clone, Default)]
#[macro_rules_derive(impl_value!)]
pub(super) struct Requests {
    /// With the seconds that each has left.
    all: Vec<(BodyId, Need, f32)>,
    pub seconds_to_survey: f32,
    /// Whether the last survey found a body being crushed in an island that it did not take.
    pub was_fruitless: bool,
    /// Whether any group that was last picked is a whole island with more in it than one mechanism.
    pub has_islands: bool,
}

impl Requests {
    pub fn add(&mut self, body: BodyId, need: Need) {
        self.all.push((body, need, if need == Need::Blow { BLOW_SECONDS } else { REQUEST_SECONDS }));
    }

    pub fn add_strain(&mut self, strain: Strain) {
        self.add(strain.body, if strain.is_severe { Need::Failure } else { Need::Strain });
    }

    /// Lists what is `wanted` in this step, and the `mechanisms` that are awake.
    pub fn list(&mut self, inputs: &SolverInputs, wanted: &mut Vec<(Need, BodyId)>, mechanisms: &mut Vec<usize>) {
        self.age(inputs);
        wanted.clear();
        mechanisms.clear();
        let mechanism_of = |&(body, need, _): &(BodyId, Need, f32)| {
            Some((inputs.links.mechanisms.role_of(body).mechanism? as usize, need))
        };
        let mut strains: Vec<(usize, Need)> =
            self.all.iter().filter(|it| it.1 > Need::Load).filter_map(mechanism_of).collect();
        strains.sort_unstable();
        let mut strain_work: usize = 0;
        let mut spare_work: usize = 0;
        for (index, mechanism) in inputs.links.mechanisms.all.iter().enumerate() {
            if !inputs.bodies.is_awake(mechanism.first_body) {
                continue;
            }
            let bodies: &[BodyId] = inputs.bodies_of(index);
            let work: usize = GroupSize::of(mechanism).work();

            mechanisms.push(index);
            if work > MAX_GROUP_WORK || mechanism.is_soft {
                continue;
            }
            let is_exact: bool = mechanism.is_plain_chain && bodies.iter().all(|&body| inputs.graph.degree(body) == 0);
            let need: Need = match strains.get(strains.partition_point(|it| it.0 < index)).filter(|it| it.0 == index) {
                _ if mechanism.has_pulley || (!is_exact && mechanism.mass_ratio > HEAVY_RATIO) => Need::Load,
                Some(&(_, need)) => need,
                None if is_exact => continue,
                None => Need::Spare,
            };
            wanted.push((need, bodies[0]));
            // One long chain does not use up what is meant for the rest.
            strain_work += if need == Need::Strain { work.min(STRAIN_WORK / 4) } else { 0 };
            spare_work += if need >= Need::Strain { work } else { 0 };
        }
        // All or none, so that like things behave alike.
        wanted.retain(|&(need, _)| match need {
            Need::Strain => strain_work <= STRAIN_WORK,
            Need::Spare => spare_work <= SPARE_WORK,
            Need::Blow | Need::Load | Need::Failure => true,
        });
        wanted.extend(self.all.iter().filter(|it| it.1 <= Need::Load).map(|&(body, need, _)| (need, body)));
    }

    fn age(&mut self, inputs: &SolverInputs) {
        self.seconds_to_survey -= inputs.step.seconds;
        self.all.sort_by(|a, b| (a.0, a.1).cmp(&(b.0, b.1)).then(b.2.total_cmp(&a.2)));
        self.all.dedup_by_key(|&mut (body, need, _)| (body, need));
        self.all.retain_mut(|(body, _, seconds)| {
            let is_due: bool =
                *seconds > 0.0 && (body.0 as usize) < inputs.bodies.slot_count() && inputs.is_movable(*body);
            *seconds -= inputs.step.seconds;
            is_due
        });
    }
}

impl_plain_value!((BodyId, Need, f32));

//! Lets contact hooks change or drop contacts, between the two halves of a step.

use crate::engine::{
    Engine,
    collider::ColliderSpec,
    contact::{Report, Tweak},
    time_step::Step,
};

impl Engine {
    /// The contacts that wait for [`Self::answer`], between [`Self::collide`] and [`Self::solve`].
    pub fn questions(&self) -> impl Iterator<Item = (u32, [&ColliderSpec; 2], Report, Tweak)> {
        (0..).zip(&self.pairs.loose).filter(|(_, pair)| pair.questioned).map(|(index, pair)| {
            let specs = pair.colliders.map(|id| &self.colliders[id].spec);
            (index, specs, pair.report(&self.bodies, 0.0), pair.contact.tweak())
        })
    }

    /// How fast the bodies of a question's contact are closing.
    pub fn approach_speed(&self, question: u32, step: &Step) -> f32 {
        self.pairs.loose[question as usize].closing_speed(&self.bodies, step)
    }

    /// `None` drops the contact for this step.
    pub fn answer(&mut self, question: u32, tweak: Option<Tweak>) {
        let pair = &mut self.pairs.loose[question as usize];
        match tweak {
            Some(tweak) => pair.contact.apply_tweak(tweak),
            None => {
                pair.point_count = 0;
                self.waivers.add(pair.colliders.map(|id| &self.colliders[id].spec));
            }
        }
    }

    /// Follows the last [`Self::answer`] of a step.
    pub fn close_questions(&mut self, step: &Step) {
        self.waivers.sort();
        self.pairs.drop_shadowed(&self.colliders, step);
    }
}

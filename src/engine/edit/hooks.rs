//! Lets contact hooks change or drop contacts, between the two halves of a step.

use crate::engine::{
    Engine,
    collider::ColliderSpec,
    contact::{ContactMaterial, ContactReport},
    time_step::Step,
};

impl Engine {
    /// The contacts that wait for [`Self::apply_hook`], between [`Self::collide`] and [`Self::solve`].
    pub fn hooked_contacts(&self) -> impl Iterator<Item = (u32, [&ColliderSpec; 2], ContactReport, ContactMaterial)> {
        (0..).zip(&self.pairs.unbatched).filter(|(_, pair)| pair.hooked).map(|(index, pair)| {
            let specs = pair.colliders.map(|id| &self.colliders[id].spec);
            (index, specs, pair.report(&self.bodies, 0.0), pair.contact.material())
        })
    }

    /// How fast the bodies of a question's contact are closing.
    pub fn approach_speed(&self, index: u32, step: &Step) -> f32 {
        self.pairs.unbatched[index as usize].closing_speed(&self.bodies, step)
    }

    /// `None` drops the contact for this step.
    pub fn apply_hook(&mut self, index: u32, material: Option<ContactMaterial>) {
        let pair = &mut self.pairs.unbatched[index as usize];
        match material {
            Some(material) => pair.contact.set_material(material),
            None => {
                pair.point_count = 0;
                self.disabled_contacts.add(pair.colliders.map(|id| &self.colliders[id].spec));
            }
        }
    }

    /// Follows the last [`Self::apply_hook`] of a step.
    pub fn finish_hooks(&mut self, step: &Step) {
        self.disabled_contacts.sort();
        self.pairs.drop_occluded(&self.colliders, step);
    }
}

//! Fences off bad values in the components of characters and fields.

use bevy::{ecs::entity::EntityHashSet, prelude::*};

use super::{Character, CharacterInput, checked::Checked, for_each_tunable};
use crate::{
    components::{Kinematic, PriorPosition, has_collider},
    validation::describe,
};

/// Why `entity` would be no character, or no field.
pub(crate) fn flaw_in(entity: EntityRef) -> Option<String> {
    for_each_tunable!(C => if let Some(flaw) = entity.get::<C>().and_then(Checked::flaw) {
        return Some(flaw);
    });
    entity.get::<CharacterInput>()?.flaw()
}

/// It is no bad value, since the inspector must be able to add components one at a time.
fn misfit(entity: EntityRef) -> Option<&'static str> {
    let may_have_parts: bool = entity.contains::<PriorPosition>() && entity.contains::<Children>();
    match (entity.contains::<Character>(), may_have_parts || has_collider(entity)) {
        (false, false) => {
            Some("a field acts within its entity's collider, and this has none. Add one, such as a CircleCollider.")
        }
        (true, false) => Some("a Character stands on its collider, and this has none. Add one, such as a BoxCollider."),
        (true, true) if entity.contains::<Kinematic>() => {
            Some("a Character is steered by forces, which a Kinematic body ignores. Remove Kinematic.")
        }
        _ => None,
    }
}

/// The entities that had a bad value, or a misfit, in the last step.
#[derive(Resource, Default)]
pub(super) struct Flawed(pub EntityHashSet);

impl Flawed {
    /// `entities` are characters and fields.
    pub fn renew(world: &mut World, entities: impl IntoIterator<Item = Entity>) {
        let known = world.resource::<Self>();
        let mut flawed = EntityHashSet::new();
        for entity in entities {
            let bad_value = flaw_in(world.entity(entity)).map(|flaw| format!("{flaw}. It does nothing until it is."));
            let Some(flaw) = bad_value.or_else(|| misfit(world.entity(entity)).map(String::from)) else { continue };
            if flawed.insert(entity) && !known.0.contains(&entity) {
                warn!("{}: {flaw}", describe(world, entity));
            }
        }
        world.resource_mut::<Self>().0 = flawed;
    }
}

//! Fences off bad values in the components of characters and fields.

use bevy::{ecs::entity::EntityHashSet, prelude::*};

use super::{Character, CharacterInput, DirectionalField, RadialField, Water};
use crate::{
    components::{Kinematic, PriorPosition, has_collider},
    validation::describe,
};

/// As in the engine, so that the product of two values is still finite.
const HUGE: f32 = 1e12;

/// A field's name, its value, and what that must be.
pub(super) type Check = (&'static str, f32, Rule);

#[derive(Clone, Copy)]
pub(super) enum Rule {
    Finite,
    NotNegative,
    Positive,
    Within(f32, f32),
}

pub(super) trait Checked: Component + TypePath {
    fn checks(&self) -> impl IntoIterator<Item = Check>;

    fn flaw(&self) -> Option<String> {
        first_flaw(Self::short_type_path(), self.checks())
    }
}

pub(super) fn first_flaw(owner: &str, checks: impl IntoIterator<Item = Check>) -> Option<String> {
    checks.into_iter().find_map(|(name, value, rule)| {
        let requirement = match rule {
            _ if !value.is_finite() => "finite".to_owned(),
            _ if value.abs() > HUGE => "within ±1e12".to_owned(),
            Rule::NotNegative if value < 0.0 => "0 or above".to_owned(),
            Rule::Positive if value <= 0.0 => "above 0".to_owned(),
            Rule::Within(least, most) if !(least..=most).contains(&value) => format!("from {least} to {most}"),
            _ => return None,
        };
        Some(format!("{owner} {name} is {value}; it must be {requirement}"))
    })
}

/// Why `entity` would be no character, or no field.
pub(crate) fn flaw_in(entity: EntityRef) -> Option<String> {
    fn of<C: Checked>(entity: EntityRef) -> Option<String> {
        entity.get::<C>()?.flaw()
    }
    [of::<Character>, of::<CharacterInput>, of::<DirectionalField>, of::<RadialField>, of::<Water>]
        .into_iter()
        .find_map(|check| check(entity))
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
        let (known, mut flawed) = (world.resource::<Self>(), EntityHashSet::new());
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

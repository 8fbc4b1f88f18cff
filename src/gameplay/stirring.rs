//! Lets fields act on fluids.

use bevy::{math::Affine2, prelude::*};

use super::{
    fields::{DirectionalField, RadialField, turned},
    flaws::Flawed,
};
use crate::bridge::{FieldOnFluids, MotionQuery, entities_with, feed_fluids};

/// Follows the check of the fields' values.
pub(crate) fn stir_fluids(world: &mut World) {
    feed_fluids(world, |world| {
        let mut entities: [Vec<Entity>; 2] =
            [entities_with::<DirectionalField>(world), entities_with::<RadialField>(world)];
        for list in &mut entities {
            list.retain(|entity| !world.resource::<Flawed>().0.contains(entity));
        }
        if entities.iter().all(Vec::is_empty) {
            return Vec::new();
        }
        world.run_system_cached_with(describe, entities).unwrap_or_default()
    });
}

fn describe(
    In([directional, radial]): In<[Vec<Entity>; 2]>,
    motion: MotionQuery,
    fields: Query<(Option<&DirectionalField>, Option<&RadialField>)>,
) -> Vec<FieldOnFluids> {
    let uniform = |entity: Entity| {
        let field: &DirectionalField = fields.get(entity).ok()?.0?;
        let strength: Vec2 = turned(motion.frame_of(entity)?, field.strength);
        let values: [f32; 6] = [strength.x, strength.y, 0.0, 0.0, 0.0, 0.0];
        Some(FieldOnFluids { entity, effect: field.effect, values, strength_at: Box::new(move |_| strength) })
    };
    let inward = |entity: Entity| {
        let field: RadialField = *fields.get(entity).ok()?.1?;
        let Affine2 { translation: center, .. } = motion.frame_of(entity)?;
        let values: [f32; 6] = [center.x, center.y, field.strength, field.radius, f32::from(field.falloff as u8), 1.0];
        let strength_at = Box::new(move |point: Vec2| field.strength_at(point - center));
        Some(FieldOnFluids { entity, effect: field.effect, values, strength_at })
    };
    directional.into_iter().filter_map(uniform).chain(radial.into_iter().filter_map(inward)).collect()
}

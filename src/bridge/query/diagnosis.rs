//! What stands between two entities, as the engine has them.

use bevy::prelude::*;

use crate::{
    bridge::store::Store,
    engine::{ColliderLabel, PairDiagnosis},
};

/// The two nearest colliders, of `entities` or on their bodies. `None` if one has none in the engine, or
/// both are static tile maps.
pub(crate) fn diagnose_pair(world: &World, entities: [Entity; 2]) -> Option<([Entity; 2], PairDiagnosis)> {
    let store = world.get_resource::<Store>()?;
    let nearest = |[own, other]: [Entity; 2]| {
        let is_other = move |&label: &ColliderLabel| [label.body, label.collider].contains(&other);
        let all = store.colliders_of(own).filter_map(move |id| store.engine.diagnose_pair(id, is_other));
        all.min_by(|a, b| a.gap.total_cmp(&b.gap))
    };
    // A static tile map has no colliders to search from.
    let met = nearest(entities).or_else(|| nearest([entities[1], entities[0]]).map(PairDiagnosis::reversed))?;
    Some((met.labels.map(|label| label.collider), met))
}

/// The bodies and static colliders that touch `body`, and are solid to it.
pub(crate) fn supports_of(world: &World, body: Entity) -> Vec<Entity> {
    let Some((store, id)) = world.get_resource::<Store>().and_then(|it| Some((it, it.body_of(body)?))) else {
        return Vec::new();
    };
    let pushing = store.engine.touching(|other| other == id).filter(|(_, report)| report().impulse > 0.0);
    let mut others: Vec<ColliderLabel> = pushing.flat_map(|(labels, _)| labels).filter(|it| it.body != body).collect();
    others.sort_unstable_by_key(|side| side.order);
    others.dedup_by_key(|side| side.body);
    others.into_iter().map(|side| side.body).collect()
}

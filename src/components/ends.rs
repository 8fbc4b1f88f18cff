//! The entities that a link, a joint or a `Pressure` holds.

use bevy::prelude::*;
use smallvec::{SmallVec, smallvec};

use super::{JointComponent, Link, Pressure, for_each_component};

/// Any other entity has none.
pub(crate) fn ends_of(entity: EntityRef) -> SmallVec<[Entity; 2]> {
    if let Some(link) = entity.get::<Link>() {
        return smallvec![link.first, link.second];
    }
    for_each_component!(joints, J => if let Some(joint) = entity.get::<J>() {
        return joint.ends();
    });
    entity.get::<Pressure>().into_iter().flat_map(|it| &it.points).copied().collect()
}

//! What an editor says about a collider, beside its shape.

use bevy::prelude::*;

use crate::components::{Friction, OneWay, Restitution, Sensor, Tile};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Surface {
    pub is_one_way: bool,
    pub is_a_sensor: bool,
    pub friction: Option<f32>,
    pub restitution: Option<f32>,
}

impl Surface {
    pub fn put_on(self, entity: &mut EntityWorldMut) {
        if self.is_one_way {
            entity.insert(OneWay::default());
        }
        if self.is_a_sensor {
            entity.insert(Sensor);
        }
        if let Some(friction) = self.friction {
            entity.insert(Friction(friction));
        }
        if let Some(restitution) = self.restitution {
            entity.insert(Restitution(restitution));
        }
    }
}

/// In lower case and with only its letters and digits, so that `One-way`, `one_way` and `OneWay` are the same.
pub(super) fn folded(name: &str) -> String {
    name.chars().filter(|it| it.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Each kind of tile, with its [`folded`] name.
pub(super) fn tile_names() -> impl Iterator<Item = (Tile, String)> {
    Tile::ALL.iter().map(|&tile| (tile, folded(&format!("{tile:?}"))))
}

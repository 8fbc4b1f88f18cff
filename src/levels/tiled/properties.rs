//! Reads the custom properties that say how something collides.

use bevy::{platform::collections::HashSet, prelude::*};
use bevy_ecs_tiled::prelude::tiled::{self, Layer, LayerType, Map, Properties, PropertyValue};

use crate::{
    components::Tile,
    levels::surface::{Surface, folded, tile_names},
};

#[derive(Clone, Copy, Default)]
pub(super) struct Settings {
    pub is_solid: Option<bool>,
    pub surface: Surface,
}

/// What has been said about bad values, so that a tile's is not said for each layer.
#[derive(Default)]
pub(super) struct Complaints(HashSet<String>);

impl Settings {
    /// Those of the map, changed by each group down to the layer, and then by the layer.
    pub fn of_layer(map: &Map, layer_id: u32, complaints: &mut Complaints) -> Self {
        let lineage: Vec<Layer> = lineage(map.layers().collect(), layer_id).unwrap_or_default();
        let own: Self = Self::default().refined(&map.properties, (map, "the map"), complaints);
        let refine = |settings: Self, layer: &Layer| {
            settings.refined(&layer.properties, (map, &format!("the layer {:?}", layer.name)), complaints)
        };
        lineage.iter().rev().fold(own, refine)
    }

    /// `holder` is what messages call the thing that has the `properties`.
    pub fn refined(
        mut self,
        properties: &Properties,
        (map, holder): (&Map, &str),
        complaints: &mut Complaints,
    ) -> Self {
        let mut properties: Vec<(&String, &PropertyValue)> = properties.iter().collect();
        properties.sort_unstable_by_key(|&(name, _)| name);
        for (name, value) in properties {
            let surface: &mut Surface = &mut self.surface;
            let outcome: Result<(), &str> = match folded(name).as_str() {
                "solid" => flag(value).map(|it| self.is_solid = Some(it)),
                "oneway" => flag(value).map(|it| surface.is_one_way = it),
                "sensor" => flag(value).map(|it| surface.is_a_sensor = it),
                "friction" => number(value).map(|it| surface.friction = Some(it)),
                "restitution" => number(value).map(|it| surface.restitution = Some(it)),
                _ => Ok(()),
            };
            if let Err(wanted) = outcome {
                let file = map.source.display();
                complaints.say(format!(
                    "{file}: the property {name:?} of {holder} is {value:?}; it must be {wanted}. It is ignored."
                ));
            }
        }
        self
    }
}

impl Complaints {
    pub fn say(&mut self, complaint: String) {
        if self.0.insert(complaint.clone()) {
            warn!("{complaint}");
        }
    }
}

/// The kind that its class names.
pub(super) fn named_tile(tile: &tiled::Tile) -> Option<Tile> {
    let class: String = folded(&tile.user_type);
    tile_names().find(|(_, name)| *name == class).map(|(tile, _)| tile)
}

/// From the layer up.
fn lineage(layers: Vec<Layer>, id: u32) -> Option<Vec<Layer>> {
    layers.into_iter().find_map(|layer| {
        let mut below: Vec<Layer> = match layer.layer_type() {
            _ if layer.id() == id => Vec::new(),
            LayerType::Group(group) => lineage(group.layers().collect(), id)?,
            _ => return None,
        };
        below.push(layer);
        Some(below)
    })
}

/// A new property is a string until its type is chosen, so text counts too.
fn flag(value: &PropertyValue) -> Result<bool, &'static str> {
    match value {
        &PropertyValue::BoolValue(flag) => Ok(flag),
        PropertyValue::StringValue(text) => text.trim().to_lowercase().parse().map_err(|_| "true or false"),
        _ => Err("true or false"),
    }
}

fn number(value: &PropertyValue) -> Result<f32, &'static str> {
    let number: Option<f32> = match value {
        &PropertyValue::FloatValue(number) => Some(number),
        &PropertyValue::IntValue(number) => Some(number as f32),
        PropertyValue::StringValue(text) => text.trim().parse().ok(),
        _ => None,
    };
    number.filter(|it| (0.0..=1e12).contains(it)).ok_or("a number of 0 or above, such as 0.3")
}

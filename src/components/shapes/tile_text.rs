//! A tile map as scene files have it: rows of text, as they look.

use bevy::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use super::TileCollider;

#[derive(Serialize, Deserialize)]
#[serde(rename = "TileCollider", deny_unknown_fields)]
struct Drawing {
    cell_size: [f32; 2],
    /// From the top.
    rows: Vec<String>,
}

impl Serialize for TileCollider {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let symbols = self.symbols(Self::MAX_CELLS).map_err(ser::Error::custom)?;
        let rows = symbols.rchunks(self.size().x.max(1) as usize).map(|row| String::from_utf8_lossy(row).into_owned());
        Drawing { cell_size: self.cell_size.into(), rows: rows.collect() }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for TileCollider {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Drawing { cell_size, rows } = Drawing::deserialize(deserializer)?;
        Self::from_rows(cell_size.into(), rows)
            .map_err(|error| de::Error::custom(format!("in a TileCollider, {error}")))
    }
}

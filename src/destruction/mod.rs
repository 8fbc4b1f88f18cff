//! Slices, digs and shatters. A cut only edits components, so snapshots take it back as they do any edit.

mod anchors;
mod blade;
mod body;
mod cut;
mod fragments;
mod ground;
#[cfg(feature = "mesh")]
mod picture;
mod pieces;
mod shatters;
mod solid;

use bevy::prelude::*;

pub use cut::Cut;
pub use pieces::AddToPieces;

pub(crate) fn install(app: &mut App) {
    app.add_observer(shatters::on_impact);
    #[cfg(feature = "mesh")]
    picture::install(app);
}

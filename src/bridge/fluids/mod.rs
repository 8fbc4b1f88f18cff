//! What games do to fluids: emitters, drains, fields, commands and queries.

mod commands;
mod query;
mod sources;

pub use commands::FluidCommands;
pub(crate) use commands::blast_fluids;
pub use query::{FluidAmount, FluidQuery};
pub(crate) use sources::{FieldOnFluids, feed_fluids};

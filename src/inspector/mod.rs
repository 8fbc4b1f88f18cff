//! x
pub struct VerletInspectorPlugin;

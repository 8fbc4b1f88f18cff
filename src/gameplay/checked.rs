//! The bounds of a component's values.

use bevy::prelude::*;

use crate::validation::{Check, check_all};

pub(super) trait Checked: Component + TypePath {
    fn checks(&self) -> impl IntoIterator<Item = Check>;

    fn flaw(&self) -> Option<String> {
        check_all(self.checks()).err().map(|fault| format!("{} {fault}", Self::short_type_path()))
    }
}

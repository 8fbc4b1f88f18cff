//! Tells games what touched what, and lets their hooks change contacts.

mod collisions;
mod hooks;
pub(crate) mod messages;
mod pairs;
mod sides;

pub(crate) use collisions::{Announced, announce, announce_crushes};
pub use hooks::{AddContactHook, HookedContact, HookedContacts};
pub(crate) use hooks::{HookFault, run_hooks};
pub(crate) use messages::announce_fracture;
pub(crate) use messages::{HeldMessages, PendingMessage};
pub use pairs::{Pair, Pairs};
pub(crate) use pairs::{TouchHistory, note_kill};

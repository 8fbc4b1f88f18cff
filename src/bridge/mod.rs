//! Carries components into the engine, and its results back out. [`step`] has the systems of a step.

mod around_ticks;
mod by_hand;
mod commands;
mod events;
#[cfg(feature = "fluids")]
mod fluids;
mod query;
mod read;
mod schedule;
mod snapshot;
mod step;
mod store;
#[cfg(test)]
mod thread_tests;
mod write;

use bevy::prelude::*;

pub(crate) use around_ticks::follow_frames;
pub use by_hand::VerletWorld;
pub use commands::{PhysicsRemoved, VerletCommands};
pub(crate) use events::announce_fracture;
pub use events::{AddContactHook, HookedContact, HookedContacts, Pair, Pairs};
use events::{Announced, HeldMessages, HookFault, TouchHistory};
#[cfg(feature = "fluids")]
pub(crate) use fluids::{FieldOnFluids, blast_fluids, feed_fluids};
#[cfg(feature = "fluids")]
pub use fluids::{FluidAmount, FluidCommands, FluidQuery};
#[cfg(feature = "overlays")]
pub(crate) use query::DebugView;
#[cfg(feature = "inspector")]
pub(crate) use query::{BodyState, EnergyData, body_state, diagnose_pair, step_seconds, supports_of, total_energies};
pub use query::{BodyWithin, Hit, LinkQuery, MotionQuery, QueryShape, SpatialFilter, SpatialQuery};
pub(crate) use read::{OMITTED_END, SolidFrames, frame_of, links_on, note_link_edit, parent_frame, solid_frames};
pub(crate) use schedule::{LoadingGround, is_alive, units_per_meter};
#[cfg(feature = "fluids")]
pub(crate) use store::entities_with;

use read::{Backlogs, Changes, LeftOut, SleeperInputs, SortedKeys, check_ends_in_files, watch_changes};
#[cfg(feature = "inspector")]
pub(crate) use read::{RelativeToRoot, local_point};
#[cfg(feature = "presets")]
pub(crate) use read::{dry_run_world, flaw_in, flaw_in_settings, position_of};
#[cfg(feature = "ggrs")]
pub(crate) use schedule::DespawnPolicy;
use schedule::{ActiveSettings, Mode, StepClock, StepProgress};
#[cfg(feature = "inspector")]
pub(crate) use schedule::{Laps, is_gone, is_stopped, waits_for_ground};
pub(crate) use schedule::{Stopwatch, set_fixed_rate};
pub use schedule::{VerletError, VerletStep, VerletSystems};
pub use snapshot::{AddToSnapshots, VerletSnapshot};
#[cfg(feature = "presets")]
pub(crate) use snapshot::{BeforeCapture, is_reborn};
#[cfg(feature = "inspector")]
pub(crate) use snapshot::{
    SnapshotDependency, Spared, cancel_deferred_despawn, defer_despawns, finish_deferred_despawns, is_in_snapshots,
    is_netcode_in_charge,
};
#[cfg(feature = "ggrs")]
pub(crate) use snapshot::{begin_frame, end_frame, join_netcode, start_afresh};
use snapshot::{init_saved, outlast_ticks};
pub(crate) use step::{collide, despawn_flagged, integrate, prepare, solve, write_back};
use store::Store;
use write::Smoothing;
#[cfg(all(feature = "fluids", feature = "mesh"))]
pub(crate) use write::smoothing::seconds_drawn_behind;
pub(crate) use write::{draw_between_steps, flag as flag_dead, restore_true_poses};

use crate::components::VerletStats;

pub(crate) fn install(world: &mut World) {
    world.init_resource::<Store>();
    init_saved::<StepClock>(world);
    init_saved::<ActiveSettings>(world);
    init_saved::<Changes>(world);
    init_saved::<SortedKeys>(world);
    init_saved::<LeftOut>(world);
    init_saved::<Backlogs>(world);
    init_saved::<Announced>(world);
    init_saved::<HeldMessages>(world);
    init_saved::<HookFault>(world);
    init_saved::<TouchHistory>(world);
    #[cfg(feature = "fluids")]
    init_saved::<store::FluidRecords>(world);

    // No result depends on these.
    world.init_resource::<Mode>();
    world.init_resource::<LoadingGround>();
    world.init_resource::<StepProgress>();
    world.init_resource::<SleeperInputs>();
    world.init_resource::<Smoothing>();
    world.init_resource::<HookedContacts>();
    world.init_resource::<VerletStats>();

    outlast_ticks(world);
    check_ends_in_files(&mut world.resource::<AppTypeRegistry>().write());
    watch_changes(world);
}

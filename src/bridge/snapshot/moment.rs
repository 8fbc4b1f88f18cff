//! Tells what has changed since a capture, however long ago that was.

use bevy::{
    ecs::change_detection::{CheckChangeTicks, Tick},
    prelude::*,
};

use crate::bridge::changes::Scan;

/// Ticks wrap around, and can be compared across this many of Bevy's checks on them.
const COMPARABLE_ERAS: u32 = 4;

#[derive(Resource, Default)]
struct Era(u32);

pub(in crate::bridge) fn keep_ticks_young(world: &mut World) {
    world.init_resource::<Era>();
    world.add_observer(|check: On<CheckChangeTicks>, mut era: ResMut<Era>, scan: Option<ResMut<Scan>>| {
        era.0 += 1;
        scan.into_iter().for_each(|mut scan| _ = scan.read_at.check_tick(*check));
    });
}

#[derive(Clone, Copy, Default)]
pub(super) struct Moment {
    tick: Tick,
    era: u32,
}

impl Moment {
    /// Any later change has a later tick.
    pub fn mark(world: &mut World) -> Self {
        Self { tick: world.increment_change_tick(), era: world.resource::<Era>().0 }
    }

    pub fn until_now(self, world: &World) -> Since {
        let (now, is_ancient) =
            (world.read_change_tick().get(), world.resource::<Era>().0 - self.era > COMPARABLE_ERAS);
        Since { now, length: if is_ancient { u32::MAX } else { now.wrapping_sub(self.tick.get()) } }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Since {
    now: u32,
    length: u32,
}

impl Since {
    #[inline]
    pub fn covers(self, tick: Tick) -> bool {
        self.now.wrapping_sub(tick.get()) < self.length
    }

    /// With no early exit, this runs in vector lanes.
    pub fn covers_any(self, ticks: &[Tick]) -> bool {
        ticks.iter().map(|&tick| u32::from(self.covers(tick))).sum::<u32>() > 0
    }
}

//! Hands out all that a step has led to: poses, sleep, events, broken links and expired lifetimes.

use bevy::prelude::*;

use super::{
    breaking::{Breakables, break_overloaded},
    despawn::Expiry,
    force_history::{Histories, record_forces},
    poses::{News, Outputs, StatusChange, write_bodies},
};
use crate::{
    bridge::{
        events::{Announced, TouchHistory, announce, announce_crushes},
        schedule::{Mode, Progress, StepProgress, current_step},
        store::{Store, with_store},
    },
    components::{Sleeping, VerletStats},
    engine::{Step, TouchChange},
};

/// The queries that writing needs.
#[derive(FromWorld)]
pub(crate) struct ResultWriter {
    bodies: QueryState<Outputs>,
    histories: QueryState<Histories>,
    breakables: QueryState<Breakables>,
    expiry: Expiry,
}

impl ResultWriter {
    pub fn write(&mut self, world: &mut World) {
        let step: Option<Step> = current_step(world);
        let mut news: Vec<News> = Vec::new();
        let (touches, crushes) = with_store(world, |world, store| {
            if let Some(step) = &step {
                news = write_bodies(world, store, &mut self.bodies, step);
                store.worker_pool.dismiss();
                record_forces(world, store, &mut self.histories, step);
            }
            #[cfg(feature = "fluids")]
            {
                crate::bridge::store::count_drained(world, store);
                crate::bridge::store::publish_fluids(world, store);
                crate::bridge::read::note_origins(world);
            }
            count(world, store, step.is_some());
            (take_touches(world, store, step.is_some()), core::mem::take(&mut store.engine.crushes))
        });
        world.resource_mut::<StepProgress>().stage = Progress::Announcing;
        news.sort_unstable();
        for (key, entity, change) in news {
            let Ok(mut body) = world.get_entity_mut(entity) else { continue };
            match change {
                StatusChange::FellAsleep => _ = body.insert(Sleeping),
                StatusChange::Woke => _ = body.remove::<Sleeping>(),
                StatusChange::LeftBounds => self.expiry.doom(key, entity),
            }
        }
        if !Mode::of(world).preview {
            announce(world, touches);
            announce_crushes(world, crushes);
        }
        if step.is_some() {
            break_overloaded(world, &mut self.breakables);
            self.expiry.flag_the_expired(world);
        }
        world.resource_mut::<StepProgress>().stage = Progress::BetweenSteps;
    }
}

/// Records the step's touches for `Pairs`, and returns those to announce.
fn take_touches(world: &mut World, store: &mut Store, stepped: bool) -> Vec<TouchChange> {
    let mut changes: Vec<TouchChange> = store.engine.touches.take();
    let announced: Vec<TouchChange> =
        world.resource_mut::<Announced>().sift(changes.iter().filter(|change| change.announce).copied());
    changes.retain(|change| change.is_news);
    if *store.engine.touches.log_all && (stepped || !changes.is_empty()) {
        world.resource_mut::<TouchHistory>().record(changes);
    }
    announced
}

fn count(world: &mut World, store: &Store, stepped: bool) {
    let Some(mut stats) = world.get_resource_mut::<VerletStats>() else { return };
    let engine = &store.engine;
    let counted = VerletStats {
        steps: stats.steps + u64::from(stepped),
        bodies: engine.body_count(),
        sleeping: engine.sleeping_count(),
        colliders: engine.collider_count(),
        links: engine.link_count(),
        pairs: engine.pair_count(),
        contacts: engine.contact_count(),
    };
    stats.set_if_neq(counted);
}

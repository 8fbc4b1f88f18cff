//! Writes the step's results to components.

use std::sync::Arc;

use bevy::{ecs::change_detection::ContiguousMut, prelude::*};

use super::{
    announce::{announce, announce_crushes},
    death::Reaper,
    for_listed_or_all, forces, links,
    mode::Mode,
    simulation::{Progress, Simulation},
    stopwatch::{Lap, Phase},
    tables::{Lender, Loan, Noticed, share_tables},
    with_simulation,
};
use crate::{
    components::{PriorPosition, PriorRotation, Request, Sleeping, Tracked, VerletStats},
    engine::{BodyId, Step, Team},
    geometry::Rotor,
};

type Outputs =
    (Entity, &'static Tracked, &'static mut Transform, &'static mut PriorPosition, Option<&'static mut PriorRotation>);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Change {
    FellAsleep,
    Woke,
    LeftBounds,
}

/// A body's key, its entity, and what has become of it.
type News = (u64, Entity, Change);

pub(crate) fn write_back(
    world: &mut World,
    bodies: &mut QueryState<Outputs>,
    histories: &mut QueryState<forces::Histories>,
    breakables: &mut QueryState<links::Breakables>,
    mut reaper: Local<Reaper>,
) {
    let lap = Lap::start(world, Phase::Writeback);
    let mut news = Vec::new();
    let (stepped, announcements, crushes) = with_simulation(world, |world, simulation| {
        if let Some(step) = simulation.step {
            news = write_bodies(world, simulation, bodies, &step);
            simulation.crew.dismiss();
            forces::record(world, simulation, histories, &step);
        }
        simulation.progress = Progress::Announcing;
        count(world, simulation);
        let mut changes = simulation.engine.touches.take();
        let announcements = simulation.announced.sift(changes.iter().filter(|change| change.announce).copied());
        changes.retain(|change| change.is_news);
        if simulation.engine.touches.log_all && (simulation.step.is_some() || !changes.is_empty()) {
            simulation.history.record(changes);
        }
        (simulation.step.is_some(), announcements, core::mem::take(&mut simulation.engine.crushes))
    });

    news.sort_unstable();
    for (key, entity, change) in news {
        let Ok(mut body) = world.get_entity_mut(entity) else { continue };
        match change {
            Change::FellAsleep => _ = body.insert(Sleeping),
            Change::Woke => _ = body.remove::<Sleeping>(),
            Change::LeftBounds => reaper.doom(key, entity),
        }
    }
    if !Mode::of(world).preview {
        announce(world, announcements);
        announce_crushes(world, crushes);
    }
    if stepped {
        links::break_overloaded(world, breakables);
        reaper.flag_the_expired(world);
    }
    world.resource_mut::<Simulation>().progress = Progress::BetweenSteps;
    lap.finish(world);
}

fn write_bodies(
    world: &mut World,
    simulation: &mut Simulation,
    bodies: &mut QueryState<Outputs>,
    step: &Step,
) -> Vec<News> {
    let nested = core::mem::take(&mut simulation.nested);
    nested.iter().for_each(|&id| remount(simulation, id));
    simulation.nested = nested;
    let (writer, listed) =
        (Writer { seconds: step.seconds, bounds: simulation.settings.bounds }, simulation.few_stirring());
    simulation.lend_bodies(listed.is_none(), |lender, team| {
        let shared = listed.is_none().then(|| writer.write_by_table(world, bodies, lender, team)).flatten();
        shared.unwrap_or_else(|| writer.write_singly(world, bodies, lender, listed))
    })
}

#[derive(Clone, Copy)]
struct Writer {
    seconds: f32,
    bounds: Option<Rect>,
}

impl Writer {
    /// `None` if there are no tables to go through, as when an app's own disabling component is sparse.
    fn write_by_table(
        self,
        world: &mut World,
        bodies: &mut QueryState<Outputs>,
        lender: &Lender,
        team: &Team,
    ) -> Option<Vec<News>> {
        let tables =
            bodies.contiguous_iter_mut(world).ok()?.map(|(entities, tracked, transforms, priors, rotations)| {
                let transforms = ContiguousMut::bypass_change_detection_split(transforms);
                let priors = ContiguousMut::bypass_change_detection_split(priors);
                (entities, tracked, transforms, priors, rotations.map(ContiguousMut::bypass_change_detection_split))
            });
        let mut tables: Vec<_> = tables.collect();
        let tables = tables.iter_mut().map(|(entities, tracked, transforms, priors, rotations)| {
            (
                *entities,
                (*tracked, Noticed::new(transforms), Noticed::new(priors), rotations.as_mut().map(Noticed::new)),
            )
        });
        Some(share_tables(
            team,
            tables.collect(),
            |entities, (tracked, mut transforms, mut priors, mut rotations), news| {
                for (row, &entity) in entities.iter().enumerate() {
                    let Some(loan) = lender.lend_row(entity, tracked, row) else { continue };
                    let tracked = &tracked[row];
                    let rotation = rotations.as_mut().map(|column| &mut column.values[row]);
                    let changed = self.write(
                        loan,
                        tracked,
                        (&mut transforms.values[row], &mut priors.values[row], rotation),
                        news,
                    );
                    transforms.mark(row, changed[0]);
                    priors.mark(row, changed[1]);
                    rotations.iter_mut().for_each(|column| column.mark(row, changed[2]));
                }
            },
        ))
    }

    fn write_singly(
        self,
        world: &mut World,
        bodies: &mut QueryState<Outputs>,
        lender: &Lender,
        listed: Option<Vec<Entity>>,
    ) -> Vec<News> {
        let mut news = Vec::new();
        for_listed_or_all(world, bodies, listed, |(entity, tracked, mut transform, mut prior, mut rotation)| {
            let Some(loan) = lender.lend(entity, tracked) else { return };
            let spin = rotation.as_mut().map(Mut::bypass_change_detection);
            let targets = (transform.bypass_change_detection(), prior.bypass_change_detection(), spin);
            let changed = self.write(loan, tracked, targets, &mut news);
            changed[0].then(|| transform.set_changed());
            changed[1].then(|| prior.set_changed());
            rotation.iter_mut().filter(|_| changed[2]).for_each(Mut::set_changed);
        });
        news
    }

    /// Returns which of the three components it changed.
    #[inline(always)]
    fn write(
        &self,
        Loan { entity, asleep, body, binding, .. }: Loan,
        tracked: &Tracked,
        (transform, prior, rotation): (&mut Transform, &mut PriorPosition, Option<&mut PriorRotation>),
        news: &mut Vec<News>,
    ) -> [bool; 3] {
        if asleep != tracked.marked_asleep {
            news.push((tracked.key, entity, if asleep { Change::FellAsleep } else { Change::Woke }));
        } else if asleep && binding.mount.as_ref().is_none_or(|mount| mount.anchor.is_none()) {
            return [false; 3];
        }
        if self.bounds.is_some_and(|bounds| !bounds.contains(body.position)) {
            news.push((tracked.key, entity, Change::LeftBounds));
        }
        let turn = body.turn - binding.mount.as_ref().map_or(0.0, |mount| mount.anchor_turn);
        let moved = binding.write(body, turn != 0.0, transform);
        binding.lag = core::mem::replace(&mut binding.seen, binding.translation) - binding.translation;
        let turn_lag = core::mem::take(&mut binding.seen_turn) - turn;
        binding.turn_lag = binding.mount.as_ref().map_or(turn_lag, |mount| turn_lag * mount.world.handedness());

        // What a system set during the step stands, for the next one.
        let (point, velocity) = (body.position - body.stride(), body.velocity.xy());
        let new = PriorPosition { point, velocity, step: self.seconds, request: Request::None };
        let sped = prior.request == Request::None && core::mem::replace(prior, new) != new;
        let rotation = rotation.filter(|rotation| !rotation.requested);
        let spun = rotation.is_some_and(|it| core::mem::replace(&mut it.spin, body.velocity.z) != body.velocity.z);
        [moved, sped, spun]
    }
}

/// Rewrites nested bodies' `Transform`s, so that they stay put while the bodies above are edited.
pub(super) fn follow_anchors(world: &mut World, simulation: &mut Simulation) {
    let nested = core::mem::take(&mut simulation.nested);
    for &id in &nested {
        let before = simulation.bindings[id.0 as usize].parent_frame();
        remount(simulation, id);
        let entity = simulation.rig(id).map(|rig| rig.entity);
        let (binding, body) = simulation.bound_body(id);
        let after = binding.parent_frame();
        let mirrored = after.handedness() != before.handedness();
        // A flip about y is held as a flip about x and a half turn. The body must get both.
        if mirrored && (after.rotor * before.rotor.inverse()).axis().x < 0.0 {
            body.orient(body.rotor * Rotor::HALF_TURN);
        }
        if let Some(mut transform) = entity.filter(|_| after != before).and_then(|it| world.get_mut::<Transform>(it)) {
            binding.write(body, after.rotor != before.rotor || mirrored, &mut transform);
            binding.seen = binding.translation;
        }
        if mirrored {
            simulation.engine.rouse(id);
        }
    }
    simulation.nested = nested;
}

/// Updates a nested body's parent frame.
fn remount(simulation: &mut Simulation, id: BodyId) {
    let Some((_, anchor)) = simulation.bindings[id.0 as usize].mount.as_ref().and_then(|mount| mount.anchor) else {
        return;
    };
    let (frame, turn) = (simulation.frame_of(anchor), simulation.engine.body(anchor).turn);
    if let Some(mount) = simulation.bindings[id.0 as usize].mount.as_mut().map(Arc::make_mut) {
        (mount.world, mount.anchor_turn) = (frame.then(mount.between), turn);
    }
}

fn count(world: &mut World, simulation: &Simulation) {
    let Some(mut stats) = world.get_resource_mut::<VerletStats>() else { return };
    let engine = &simulation.engine;
    let counted = VerletStats {
        steps: stats.steps + u64::from(simulation.step.is_some()),
        bodies: engine.body_count(),
        sleeping: engine.sleeping_count(),
        colliders: engine.collider_count(),
        links: engine.link_count(),
        pairs: engine.pair_count(),
        contacts: engine.contact_count(),
    };
    stats.set_if_neq(counted);
}

//! Writes poses and velocities to components.

use bevy::{ecs::change_detection::ContiguousMut, prelude::*};

use crate::{
    bridge::{
        schedule::ActiveSettings,
        store::{
            BodyAccess, SharedBodies, Store, TrackedColumn, for_listed_or_all, share_tables, update_parent_frames,
        },
    },
    components::{PriorPosition, PriorRotation, Request, Tracked},
    engine::{Step, Workers},
};

pub(super) type Outputs =
    (Entity, &'static Tracked, &'static mut Transform, &'static mut PriorPosition, Option<&'static mut PriorRotation>);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum StatusChange {
    FellAsleep,
    Woke,
    LeftBounds,
}

/// A body's key, its entity, and what has become of it.
pub(super) type News = (u64, Entity, StatusChange);

pub(super) fn write_bodies(
    world: &mut World,
    store: &mut Store,
    bodies: &mut QueryState<Outputs>,
    step: &Step,
) -> Vec<News> {
    update_parent_frames(store);
    let writer = PoseWriter { seconds: step.seconds, bounds: ActiveSettings::of(world).bounds };
    let listed = store.few_recently_awake();
    store.lend_bodies(listed.as_deref(), Some(*step), |shared_bodies, workers| {
        let shared = listed.is_none().then(|| writer.write_by_table(world, bodies, shared_bodies, workers)).flatten();
        shared.unwrap_or_else(|| writer.write_singly(world, bodies, shared_bodies, listed.as_deref()))
    })
}

#[derive(Clone, Copy)]
struct PoseWriter {
    seconds: f32,
    bounds: Option<Rect>,
}

impl PoseWriter {
    /// `None` if there are no tables to go through, as when an app's own disabling component is sparse.
    fn write_by_table(
        self,
        world: &mut World,
        bodies: &mut QueryState<Outputs>,
        shared_bodies: &mut SharedBodies,
        workers: &Workers,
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
                (
                    *tracked,
                    TrackedColumn::new(transforms),
                    TrackedColumn::new(priors),
                    rotations.as_mut().map(TrackedColumn::new),
                ),
            )
        });
        Some(share_tables(
            workers,
            tables.collect(),
            |entities, (tracked, mut transforms, mut priors, mut rotations), news| {
                for (row, &entity) in entities.iter().enumerate() {
                    // SAFETY: An entity is in one row of one table, and this is the only pass over these slots.
                    #[expect(unsafe_code)]
                    let Some(access) = (unsafe { shared_bodies.lend_row(entity, tracked, row) }) else { continue };
                    let tracked = &tracked[row];
                    let rotation = rotations.as_mut().map(|column| &mut column.values[row]);
                    let changed = self.write(
                        access,
                        tracked,
                        (&mut transforms.values[row], &mut priors.values[row], rotation),
                        news,
                    );
                    transforms.mark(row, changed[0]);
                    priors.mark(row, changed[1]);
                    for column in rotations.iter_mut() {
                        column.mark(row, changed[2]);
                    }
                }
            },
        ))
    }

    fn write_singly(
        self,
        world: &mut World,
        bodies: &mut QueryState<Outputs>,
        shared_bodies: &mut SharedBodies,
        listed: Option<&[Entity]>,
    ) -> Vec<News> {
        let mut news = Vec::new();
        for_listed_or_all(world, bodies, listed, |(entity, tracked, mut transform, mut prior, mut rotation)| {
            let Some(access) = shared_bodies.lend(entity, tracked) else { return };
            let spin = rotation.as_mut().map(Mut::bypass_change_detection);
            let targets = (transform.bypass_change_detection(), prior.bypass_change_detection(), spin);
            let changed = self.write(access, tracked, targets, &mut news);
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
        BodyAccess { entity, asleep, body, pose, .. }: BodyAccess,
        tracked: &Tracked,
        (transform, prior, rotation): (&mut Transform, &mut PriorPosition, Option<&mut PriorRotation>),
        news: &mut Vec<News>,
    ) -> [bool; 3] {
        if asleep != tracked.marked_asleep {
            news.push((tracked.key, entity, if asleep { StatusChange::FellAsleep } else { StatusChange::Woke }));
        } else if asleep && pose.parent_frame.as_ref().is_none_or(|parent_frame| parent_frame.anchor.is_none()) {
            return [false; 3];
        }
        if self.bounds.is_some_and(|bounds| !bounds.contains(body.position)) {
            news.push((tracked.key, entity, StatusChange::LeftBounds));
        }
        let turn = body.turn - pose.parent_frame.as_ref().map_or(0.0, |parent_frame| parent_frame.anchor_turn);
        let moved = pose.write(body, turn != 0.0, transform);
        pose.lag = core::mem::replace(&mut pose.seen, pose.translation) - pose.translation;
        let turn_lag = core::mem::take(&mut pose.seen_turn) - turn;
        pose.turn_lag =
            pose.parent_frame.as_ref().map_or(turn_lag, |parent_frame| turn_lag * parent_frame.world.handedness());

        // What a system set during the step stands, for the next one.
        let point = body.position - body.stride();
        let velocity = body.velocity.xy();
        let new = PriorPosition { point, velocity, step: self.seconds, request: Request::None };
        let sped = prior.request == Request::None && core::mem::replace(prior, new) != new;
        let rotation = rotation.filter(|rotation| !rotation.requested);
        let spun = rotation.is_some_and(|it| core::mem::replace(&mut it.spin, body.velocity.z) != body.velocity.z);
        [moved, sped, spun]
    }
}

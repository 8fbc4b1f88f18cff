//! What the left button does in the world: click, box-select, drag and throw.

use bevy::{
    ecs::{entity::EntityHashSet, system::SystemState},
    prelude::*,
};
use bevy_egui::{EguiContexts, egui};

use super::{
    Inspector,
    aim::Aim,
    carrying::{self, Grip},
    guard, history,
    picking::{Pick, Picker, body_above},
    time::clock,
};
use crate::{
    bridge::{local_point, position_of},
    overlays::MARKER,
    prelude::*,
    tuning::{Change, Patch, Target, TunableType},
};

/// A press that moves this many pixels is a drag.
const DRAG: f32 = 4.0;

#[derive(Resource, Clone, Default)]
pub(super) struct Hand {
    /// In the world.
    cursor: Vec2,
    task: Task,
    presses: u64,
    /// Whether what it holds has a velocity from it.
    has_carried: bool,
}

#[derive(Clone, Default)]
enum Task {
    #[default]
    Idle,
    Pressing {
        pixel: Vec2,
        point: Vec2,
        shape: Option<Pick>,
        /// A click prefers it to the shape. A drag can't hold it.
        link: Option<Pick>,
    },
    Boxing {
        corner: Vec2,
    },
    /// Each with the way from the cursor to it.
    Holding(Vec<(Entity, Vec2)>),
}

impl Hand {
    pub fn selection_box(&self) -> Option<Rect> {
        if let Task::Boxing { corner } = self.task { Some(Rect::from_corners(corner, self.cursor)) } else { None }
    }
}

/// What the pointer does in this frame.
#[derive(Clone, Copy)]
pub(super) struct Touch {
    pixel: Option<Vec2>,
    point: Option<Vec2>,
    /// The size of a pixel in the world, if the button was pressed there and not on a panel.
    press: Option<f32>,
    is_down: bool,
    adds: bool,
}

/// A drag goes on through the `camera` that it began in.
pub(super) fn sense(mut contexts: EguiContexts, aim: Aim, mut camera: Local<Option<Entity>>) -> Option<Touch> {
    let context = contexts.ctx_mut().ok()?;
    let finger: Option<egui::Pos2> = context.input(|input| {
        let is_touched: bool =
            input.any_touches() || input.events.iter().any(|it| matches!(it, egui::Event::Touch { .. }));
        input.pointer.interact_pos().filter(|_| is_touched)
    });
    let pixel: Option<Vec2> = finger.map(|it| Vec2::new(it.x, it.y) * context.zoom_factor()).or(aim.screens.cursor());
    let (is_pressed, is_down, adds) =
        context.input(|it| (it.pointer.primary_pressed(), it.pointer.primary_down(), it.modifiers.shift));
    let is_free = |&pixel: &Vec2| {
        !guard::is_on_a_panel(context, pixel) && !context.is_pointer_over_egui() && !context.any_popup_open()
    };
    if is_pressed {
        *camera = pixel.filter(is_free).and_then(|pixel| aim.camera_at(pixel));
    }
    let (point, size) = camera.zip(pixel).and_then(|(camera, pixel)| aim.point_under(camera, pixel)).unzip();
    *camera = camera.filter(|_| is_down);
    Some(Touch { pixel, point, press: size.filter(|_| is_pressed), is_down, adds })
}

pub(super) fn follow(
    In(touch): In<Option<Touch>>,
    world: &mut World,
    picker: &mut SystemState<Picker<'static, 'static>>,
) {
    let (Some(touch), Ok(picker)) = (touch, picker.get(world)) else { return };
    let mut inspector = world.resource::<Inspector>().clone();
    let mut hand = world.resource::<Hand>().clone();
    hand.cursor = touch.point.unwrap_or(hand.cursor);
    if let Some((pixel, size)) = touch.pixel.zip(touch.press).filter(|_| inspector.picking) {
        let shape: Option<Pick> = picker.shape_at(hand.cursor, MARKER * size, inspector.selected.first().copied());
        let link: Option<Pick> = picker.link_at(hand.cursor, MARKER * size);
        hand.task = Task::Pressing { pixel, point: hand.cursor, shape, link };
        hand.presses += 1;
    }
    if let Task::Pressing { pixel, point, shape, .. } = hand.task
        && touch.pixel.is_some_and(|now| now.distance(pixel) > DRAG)
    {
        let grips = shape.filter(|_| !touch.adds).and_then(|pick| grab(world, &mut inspector, pick, point));
        hand.task = grips.map_or(Task::Boxing { corner: point }, Task::Holding);
    }
    match &hand.task {
        Task::Pressing { shape, link, .. } if !touch.is_down => inspector.choose(link.or(*shape), touch.adds),
        Task::Boxing { corner } if !touch.is_down => {
            inspector.selected.retain(|_| touch.adds);
            let mut seen: EntityHashSet = inspector.selected.iter().copied().collect();
            let boxed = picker.within(Rect::from_corners(*corner, hand.cursor));
            inspector.selected.extend(boxed.into_iter().filter(|&entity| seen.insert(entity)));
        }
        Task::Holding(grips) if clock::is_paused(world) => {
            // Outside the history, or undo would give back the hand's velocity as if it were the body's own.
            for &(body, _) in grips.iter().filter(|_| hand.has_carried) {
                stop(world, body);
            }
            place(world, grips, &hand);
            hand.has_carried = false;
        }
        Task::Holding(grips) if !touch.is_down => grips.iter().for_each(|&(body, _)| let_go(world, body)),
        _ => {}
    }
    if !touch.is_down {
        hand.task = Task::Idle;
        hand.has_carried = false;
    }
    if world.resource::<Hand>().has_carried && !hand.has_carried {
        carrying::release(world);
    }
    world.resource_mut::<Inspector>().set_if_neq(inspector);
    *world.resource_mut() = hand;
}

/// All that are selected go along. A static collider can be dragged only during a pause, and once it is selected.
fn grab(world: &World, inspector: &mut Inspector, pick: Pick, point: Vec2) -> Option<Vec<(Entity, Vec2)>> {
    let movable = |entity: Entity| body_above(world, entity).or(clock::is_paused(world).then_some(entity));
    let grabbed = movable(pick.0).filter(|&it| body_above(world, it).is_some() || inspector.selected.contains(&it))?;
    if !inspector.selected.iter().any(|&entity| movable(entity) == Some(grabbed)) {
        inspector.choose(Some(pick), false);
    }
    let mut seen = EntityHashSet::new();
    let held = inspector.selected.iter().filter_map(|&entity| movable(entity)).filter(|&entity| seen.insert(entity));
    Some(held.filter_map(|entity| Some((entity, position_of(world, entity)? - point))).collect())
        .filter(|it: &Vec<_>| !it.is_empty())
}

/// Sets them down at rest. Undo gives back both the place and the motion.
fn place(world: &mut World, grips: &[(Entity, Vec2)], hand: &Hand) {
    let change = |&(entity, offset): &(Entity, Vec2)| {
        let old = world.get::<Transform>(entity)?;
        let new = old.with_translation(local_point(world, entity, hand.cursor + offset)?.extend(old.translation.z));
        Some((Target::Entity(entity), TunableType::of::<Transform>(), Change::Edit(Patch::between(old, &new)?)))
    };
    // The moves come last, where the history merges them with those of the next frame.
    let halts = grips.iter().flat_map(|&(entity, _)| halting_edits(world, entity));
    let changes: history::Changes = halts.chain(grips.iter().filter_map(change)).collect();
    if !changes.is_empty() {
        history::commit(world, "the move", Some(hand.presses), &changes);
    }
}

/// The edits that take away its velocity and its spin.
fn halting_edits(world: &World, entity: Entity) -> impl Iterator<Item = (Target, TunableType, Change)> {
    let moves: bool = world.get::<PriorPosition>(entity).is_some_and(|prior| prior.velocity() != Vec2::ZERO);
    let spins: bool = world.get::<PriorRotation>(entity).is_some_and(|prior| prior.spin() != 0.0);
    let edits: [Option<(TunableType, Patch)>; 2] = [
        moves.then(|| (TunableType::of::<PriorPosition>(), Patch::whole(PriorPosition::default()))),
        spins.then(|| (TunableType::of::<PriorRotation>(), Patch::whole(PriorRotation::default()))),
    ];
    edits.into_iter().flatten().map(move |(kind, patch)| (Target::Entity(entity), kind, Change::Edit(patch)))
}

/// A plain body flies on. A lift would coast for ever.
fn let_go(world: &mut World, body: Entity) {
    if world.get::<Kinematic>(body).is_some() {
        stop(world, body);
    }
}

fn stop(world: &mut World, body: Entity) {
    if let Some(mut prior) = world.get_mut::<PriorPosition>(body) {
        prior.set_velocity(Vec2::ZERO);
    }
}

/// A rewind may have brought back the joints of a drag that is over.
pub(super) fn has_work(hand: Res<Hand>, grips: Query<(), With<Grip>>) -> bool {
    matches!(hand.task, Task::Holding(_)) || !grips.is_empty()
}

pub(super) fn carry(world: &mut World) {
    let (Hand { cursor, task: Task::Holding(grips), presses, .. }, false) =
        (world.resource::<Hand>().clone(), clock::is_paused(world))
    else {
        return carrying::release(world);
    };
    if world.resource::<Inspector>().visible {
        world.resource_mut::<Hand>().has_carried = true;
        carrying::carry(world, &grips, cursor);
    } else {
        for (body, _) in grips {
            let_go(world, body);
        }
        carrying::release(world);
        world.insert_resource(Hand { presses, ..default() });
    }
}

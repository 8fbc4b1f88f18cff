//! What the left button does in the world: click, box-select, drag, throw, pull a handle, or draw with a tool.

use bevy::{
    ecs::{entity::EntityHashSet, system::SystemState},
    prelude::*,
};
use bevy_egui::{EguiContexts, egui};

use super::{
    Inspector,
    aim::Aim,
    build::{self, Palette},
    carrying::{self, Grip},
    guard,
    handles::{self, CanvasHandle, Joint},
    history,
    picking::{Pick, Picker, body_above},
    snapping::Snap,
    time::clock,
};
use crate::{
    bridge::position_of,
    overlays::{MARKER, Sight},
    prelude::*,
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
        /// A drag prefers it to both, and selects the entity with it, if any.
        handle: Option<(CanvasHandle, Option<Entity>)>,
    },
    /// With the way from the cursor to it.
    Pulling(CanvasHandle, Vec2),
    Boxing {
        corner: Vec2,
    },
    /// Each with the way from the cursor to it.
    Holding {
        grips: Vec<(Entity, Vec2)>,
        start: Vec2,
    },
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
    /// In the world, with the size of a pixel there. There is none over a panel, unless a drag began in the world.
    point: Option<(Vec2, f32)>,
    region: Rect,
    is_pressed: bool,
    is_down: bool,
    adds: bool,
    /// Whether it snaps if the palette does not, and the other way round.
    toggles_snapping: bool,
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
    let (is_pressed, is_down, keys) =
        context.input(|it| (it.pointer.primary_pressed(), it.pointer.primary_down(), it.modifiers));
    let is_free = |&pixel: &Vec2| {
        !guard::is_on_a_panel(context, pixel) && !context.is_pointer_over_egui() && !context.any_popup_open()
    };
    if is_pressed || (camera.is_none() && !is_down) {
        *camera = pixel.filter(is_free).and_then(|pixel| aim.camera_at(pixel));
    }
    let point: Option<(Vec2, f32)> = camera.zip(pixel).and_then(|(camera, pixel)| aim.point_under(camera, pixel));
    *camera = camera.filter(|_| is_down);
    let region: Rect = aim.view.sight().map_or(Rect::EMPTY, |sight| sight.region);
    Some(Touch { pixel, point, region, is_pressed, is_down, adds: keys.shift, toggles_snapping: keys.command })
}

pub(super) fn follow(
    In(touch): In<Option<Touch>>,
    world: &mut World,
    picker: &mut SystemState<Picker<'static, 'static>>,
) {
    let Some(touch) = touch else { return };
    let &Palette { tool, snaps, .. } = world.resource();
    let snap = |world: &World| touch.point.map(|(_, size)| Snap::new(world, size, snaps != touch.toggles_snapping));
    if let Some(tool) = tool {
        if let Some(((point, _), snap)) = touch.point.zip(snap(world)) {
            build::follow(
                world,
                tool,
                build::Input { point, snap, is_pressed: touch.is_pressed, is_down: touch.is_down },
            );
        }
        return;
    }
    // No step has taken in the edits of a pause.
    if touch.is_pressed && touch.point.is_some() && clock::is_paused(world) {
        _ = world.sync_physics();
    }
    let Ok(picker) = picker.get(world) else { return };
    let mut inspector = world.resource::<Inspector>().clone();
    let mut hand = world.resource::<Hand>().clone();
    let last_cursor: Vec2 = hand.cursor;
    hand.cursor = touch.point.map_or(hand.cursor, |(point, _)| point);
    if let Some((pixel, (_, size))) = touch.pixel.zip(touch.point).filter(|_| touch.is_pressed && inspector.picking) {
        hand.task = press(world, &picker, pixel, hand.cursor, Sight { region: touch.region, pixel: size });
        hand.presses += 1;
    }
    if let Task::Pressing { pixel, point, shape, ref handle, .. } = hand.task
        && touch.pixel.is_some_and(|now| now.distance(pixel) > DRAG)
    {
        hand.task = if let Some((handle, owner)) = handle.clone().filter(|_| !touch.adds) {
            inspector.selected = owner.map_or(inspector.selected, |owner| vec![owner]);
            Task::Pulling(handle.clone(), handle.at - point)
        } else {
            let grips = shape.filter(|_| !touch.adds).and_then(|pick| grab(world, &mut inspector, pick, point));
            grips.map_or(Task::Boxing { corner: point }, |grips| Task::Holding { grips, start: point })
        };
    }
    match &hand.task {
        Task::Pressing { shape, link, .. } if !touch.is_down => inspector.choose(link.or(*shape), touch.adds),
        Task::Boxing { corner } if !touch.is_down => {
            inspector.selected.retain(|_| touch.adds);
            let mut seen: EntityHashSet = inspector.selected.iter().copied().collect();
            let boxed = picker.within(Rect::from_corners(*corner, hand.cursor));
            inspector.selected.extend(boxed.into_iter().filter(|&entity| seen.insert(entity)));
        }
        Task::Pulling(handle, offset) if hand.cursor != last_cursor => {
            if let Some(changes) = snap(world).and_then(|snap| (handle.pull)(world, hand.cursor + offset, snap)) {
                history::commit(world, handle.label, Some(hand.presses), &changes);
            }
        }
        Task::Holding { grips, start } if clock::is_paused(world) => {
            // Outside the history, or undo would give back the hand's velocity as if it were the body's own.
            for &(body, _) in grips.iter().filter(|_| hand.has_carried) {
                stop(world, body);
            }
            let cursor: Vec2 = start + snap(world).unwrap_or_default().point(hand.cursor - start);
            place(world, grips, cursor, hand.presses);
            hand.has_carried = false;
        }
        Task::Holding { grips, .. } if !touch.is_down => grips.iter().for_each(|&(body, _)| let_go(world, body)),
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

fn press(world: &World, picker: &Picker, pixel: Vec2, point: Vec2, sight: Sight) -> Task {
    let selected: &[Entity] = &world.resource::<Inspector>().selected;
    let reach: f32 = MARKER * sight.pixel;
    let shape: Option<Pick> = picker.shape_at(point, reach, selected.first().copied());
    let near = handles::of_the_selection(world, sight).into_iter().filter(|it| it.at.distance(point) <= 1.3 * reach);
    let of_the_selection =
        near.min_by(|a, b| a.at.distance(point).total_cmp(&b.at.distance(point))).map(|it| (it, None));
    // A body that is selected, or is hardly larger than the ring, is what the user is after.
    let wants_the_body: bool = shape.is_some_and(|(it, _)| selected.contains(&it) || picker.reach_of(it) < 3.0 * reach);
    let of_a_ring = || {
        let joint: Entity = picker.ring_at(point, 1.3 * reach).filter(|_| !wants_the_body)?;
        Some((Joint::of(world, joint)?.handles(sight.pixel).into_iter().next()?, Some(joint)))
    };
    Task::Pressing {
        pixel,
        point,
        shape,
        link: picker.link_at(point, reach),
        handle: of_the_selection.or_else(of_a_ring),
    }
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

fn place(world: &mut World, grips: &[(Entity, Vec2)], cursor: Vec2, gesture: u64) {
    let pose = |&(entity, offset): &(Entity, Vec2)| Some((entity, handles::put_at(world, entity, cursor + offset)?));
    let changes: history::Changes = handles::set_down(world, grips.iter().filter_map(pose).collect());
    if !changes.is_empty() {
        history::commit(world, "the move", Some(gesture), &changes);
    }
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
    matches!(hand.task, Task::Holding { .. }) || !grips.is_empty()
}

pub(super) fn carry(world: &mut World) {
    let (Hand { cursor, task: Task::Holding { grips, .. }, presses, .. }, false) =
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

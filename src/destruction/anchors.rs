//! Hands the parent's joints and children to the pieces that they lie in.

use bevy::{
    math::{DAffine2, DVec2},
    prelude::*,
};
use smallvec::smallvec;

use super::solid::Target;
use crate::{
    bridge::{flag_dead, frame_of, links_on, note_link_edit},
    components::*,
    geometry::{Frame, frame::with_rotor},
    hierarchy::ancestors,
};

/// Who gets what lies at a point.
#[derive(Clone, Copy)]
pub(super) enum Heir {
    Parent,
    /// With its origin there in the target's plane.
    Piece(Entity, DVec2),
    /// It was cut away.
    Nobody,
}

/// `end` is the target, or a part of it whose frame is `place`. `heir_of` takes points in the target's plane, and gives the entities
/// that stand for `end`. Those of a part keep its frame.
pub(super) fn hand_on_links(world: &mut World, end: Entity, place: DAffine2, heir_of: impl Fn(DVec2) -> Heir) {
    for link in links_on(world, end) {
        let mut is_lost: bool = false;
        let mut has_moved: bool = false;
        let mut hand_on = |grips: Grips| {
            for (held, anchor) in grips.into_iter().filter(|(held, _)| **held == end) {
                match heir_of(place.transform_point2(anchor.as_deref().map_or(DVec2::ZERO, |it| it.as_dvec2()))) {
                    Heir::Parent => {}
                    Heir::Nobody => is_lost |= anchor.is_some(),
                    Heir::Piece(piece, origin) => {
                        *held = piece;
                        if let Some(anchor) = anchor {
                            *anchor -= place.inverse().transform_vector2(origin).as_vec2();
                        }
                    }
                }
            }
        };
        if let Some(mut link) = world.get_mut::<Link>(link) {
            let mut new: Link = *link;
            let [first, second] = &mut new.anchors;
            hand_on(smallvec![(&mut new.first, Some(first)), (&mut new.second, Some(second))]);
            has_moved |= link.set_if_neq(new);
        }
        for_each_component!(joints, J => if let Some(mut new) = defined::<J>(world, link) {
            hand_on(new.grips());
            has_moved |= world.get_mut::<J>(link).is_some_and(|mut joint| joint.set_if_neq(new));
        });
        if has_moved {
            note_link_edit(world, link);
        }
        if is_lost {
            flag_dead(world, link);
        }
    }
}

/// With its pivot in its ends' frames, as the next step would have put it.
fn defined<J: JointComponent>(world: &World, link: Entity) -> Option<J> {
    let mut joint: J = *world.get(link)?;
    let ends = joint.ends();
    let frames: [Frame; 2] = [frame_of(world, *ends.first()?)?, frame_of(world, *ends.last()?)?];
    joint.define(&JointEnds { frames }).ok().map(|_| joint)
}

/// Gives each child that has a place, and is none of the `parts`, to the piece that it lies in.
pub(super) fn hand_on_children(world: &mut World, target: &Target, parts: &[Entity], heir_of: impl Fn(DVec2) -> Heir) {
    let children: Vec<Entity> = world.get::<Children>(target.entity).map(|it| it.to_vec()).unwrap_or_default();
    for child in children.into_iter().filter(|child| !parts.contains(child)) {
        let Some(transform) = world.get::<Transform>(child) else { continue };
        if let Heir::Piece(piece, origin) = heir_of((transform.translation.xy() * target.frames.own.scale).as_dvec2()) {
            move_child(world, target, child, piece, origin);
        }
    }
}

/// It stays where it is in the world.
pub(super) fn move_child(world: &mut World, target: &Target, child: Entity, piece: Entity, origin: DVec2) {
    let Ok(mut child) = world.get_entity_mut(child) else { return };
    if let Some(mut transform) = child.get_mut::<Transform>() {
        transform.translation -= (origin.as_vec2() / target.frames.own.scale).extend(0.0);
    }
    child.insert(ChildOf(piece));
}

/// Makes `descendant` a child of its ancestor `root`, or of nothing, and leaves it where it is.
pub(super) fn lift_to(world: &mut World, root: Option<Entity>, descendant: Entity) {
    let entity: EntityRef = world.entity(descendant);
    let between = ancestors(world, entity).take_while(|above| Some(above.id()) != root);
    let between: Vec<Transform> = between.map(|above| above.get().copied().unwrap_or_default()).collect();
    let Some(&own) = entity.get::<Transform>().filter(|_| !between.is_empty()) else { return };
    let frame: Frame = between.iter().rev().chain([&own]).map(Frame::of).fold(Frame::IDENTITY, Frame::then);
    let transform = Transform {
        translation: frame.position.extend(between.iter().chain([&own]).map(|it| it.translation.z).sum()),
        rotation: with_rotor(Quat::IDENTITY, frame.rotor),
        scale: frame.scale.extend(own.scale.z),
    };
    match root {
        Some(root) => world.entity_mut(descendant).insert((transform, ChildOf(root))),
        None => world.entity_mut(descendant).insert(transform).remove::<ChildOf>(),
    };
}

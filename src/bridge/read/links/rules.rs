//! Reads links and joints, and checks their values.

use bevy::prelude::*;
use smallvec::{SmallVec, smallvec};

use super::ends::EndFrame;
use crate::{
    bridge::{read::properties::InheritedProperties, store::Store},
    components::*,
    engine::{ColliderLabel, ColliderSpec, DistanceKind, End, LinkSpec, LinkType},
    geometry::{Frame, Shape},
    validation::{Fault, finite_vector, not_negative, positive, unbounded},
};

/// The link, and whether all changes to its ends are announced. `None` while it waits for an end.
pub(super) fn read(
    world: &mut World,
    store: &Store,
    (link, key): (Entity, u64),
    ends: &[Entity],
) -> Result<Option<(LinkSpec, bool)>, Fault> {
    check_entity(world.entity(link))?;
    let found = ends.iter().map(|&end| EndFrame::find(world, store, end));
    let Some(holders) = found.collect::<Result<Option<SmallVec<[EndFrame; 2]>>, Fault>>()? else { return Ok(None) };
    let tied = |anchors: &[Vec2]| -> Result<SmallVec<[End; 2]>, Fault> {
        holders.iter().zip(anchors.iter().cycle()).map(|(holder, &anchor)| holder.end(anchor)).collect()
    };
    let entity = world.entity(link);
    let spec = if let Some(it) = entity.get::<Link>() {
        let link_collider = read_link_collider(entity, key, it.thickness)?;
        LinkSpec {
            key,
            ends: tied(&it.anchors)?,
            rule: read_distance(it)?,
            ends_collide: it.ends_collide,
            link_collider,
        }
    } else if let Some(joint) =
        define_joint(entity, || [0, holders.len() - 1].map(|side| holders[side].in_world(store)))
    {
        let (DefinedJoint { def: rule, anchors, ends_collide }, write_back) = joint?;
        let ends: SmallVec<[End; 2]> = match holders[..] {
            [holder] if holder.is_fixed() => return Err(Fault::new("the number of bodies that it holds", 0.0, "1")),
            [holder] => smallvec![End::fixed(anchors[0], link), holder.end(anchors[1])?],
            _ => tied(&anchors)?,
        };
        if let Some(write_back) = write_back {
            write_back(world.entity_mut(link));
        }
        LinkSpec { key, ends, rule: LinkType::Joint(Box::new(rule)), ends_collide, link_collider: None }
    } else {
        let area = check_pressure(entity.get::<Pressure>().map_or(0.0, |it| it.area), holders.len())?;
        LinkSpec {
            key,
            ends: tied(&[Vec2::ZERO])?,
            rule: LinkType::Area(area),
            ends_collide: true,
            link_collider: None,
        }
    };
    if ends.len() > 1 && spec.ends[0].owner == spec.ends[1].owner {
        return Err(one_body());
    }
    Ok(Some((spec, holders.iter().all(|holder| holder.is_body))))
}

/// All that can be checked with no ends.
#[cfg(feature = "presets")]
pub(crate) fn check_values(entity: EntityRef) -> Result<(), Fault> {
    check_entity(entity)?;
    if let Some(link) = entity.get::<Link>() {
        read_distance(link).and(read_link_collider(entity, 0, link.thickness))?;
        link.anchors.into_iter().try_for_each(|anchor| finite_vector("an anchor", anchor).map(drop))?;
    }
    define_joint(entity, || [Frame::IDENTITY; 2]).transpose()?;
    entity.get::<Pressure>().map(|pressure| check_pressure(pressure.area, pressure.points.len())).transpose()?;
    match ends_of(entity)[..] {
        [first, second, ..] if first == second && first != Entity::PLACEHOLDER => Err(one_body()),
        _ => Ok(()),
    }
}

/// Gives a joint's component what it has left to the poses of its ends.
type WriteBack = Option<Box<dyn FnOnce(EntityWorldMut)>>;

/// `None` if the entity has no joint.
fn define_joint(
    entity: EntityRef,
    frames: impl Fn() -> [Frame; 2],
) -> Option<Result<(DefinedJoint, WriteBack), Fault>> {
    fn define<J: JointComponent>(given: J, frames: [Frame; 2]) -> Result<(DefinedJoint, WriteBack), Fault> {
        let mut filled_in: J = given;
        let joint: DefinedJoint = filled_in.define(&JointEnds { frames })?;
        for anchor in joint.anchors {
            finite_vector("an anchor", anchor)?;
        }
        let write_back = move |mut entity: EntityWorldMut| {
            if let Some(mut component) = entity.get_mut() {
                *component = filled_in;
            }
        };
        Ok((joint, if filled_in == given { None } else { Some(Box::new(write_back)) }))
    }
    for_each_component!(joints, J => if let Some(&joint) = entity.get::<J>() {
        return Some(define(joint, frames()));
    });
    None
}

fn check_pressure(area: f32, points: usize) -> Result<f32, Fault> {
    let area = positive("Pressure area", area)?;
    if points < 3 { Err(Fault::new("the number of Pressure points", points as f32, "3 or above")) } else { Ok(area) }
}

fn one_body() -> Fault {
    Fault::new("the number of bodies that it joins", 1.0, "2")
}

fn check_entity(entity: EntityRef) -> Result<(), Fault> {
    let count: usize = count_links(entity);
    if count > 1 {
        return Err(Fault::new("the number of links and joints on this one entity", count as f32, "1"));
    }
    let Breakable { force, torque, stretch } = entity.get().copied().unwrap_or_default();
    for (subject, limit) in [("Breakable force", force), ("Breakable torque", torque), ("Breakable stretch", stretch)] {
        limit.map(|limit| unbounded(subject, limit)).transpose()?;
    }
    Ok(())
}

fn read_distance(link: &Link) -> Result<LinkType, Fault> {
    let (kind, length) = match link.kind {
        LinkKind::Rod => (DistanceKind::Rod, positive("Link length", link.length)?),
        LinkKind::Rope => (DistanceKind::Rope, positive("Link length", link.length)?),
        LinkKind::Spring(spring) => (DistanceKind::Spring(spring.define()?), not_negative("Link length", link.length)?),
        LinkKind::RatedSpring(rate) => {
            (DistanceKind::Spring(rate.define()?), not_negative("Link length", link.length)?)
        }
    };
    Ok(LinkType::Distance { length, kind })
}

fn read_link_collider(entity: EntityRef, key: u64, thickness: f32) -> Result<Option<Box<ColliderSpec>>, Fault> {
    if not_negative("Link thickness", thickness)? == 0.0 {
        return Ok(None);
    }
    let inherited = InheritedProperties { collider: entity, body: entity };
    Ok(Some(Box::new(ColliderSpec {
        shape: Shape::Circle { radius: 0.5 * thickness },
        label: ColliderLabel::new(key, entity.id(), entity.id()),
        material: inherited.material()?,
        filter: inherited.filter(),
        roles: inherited.roles(),
        ignored: inherited.ignored(),
        ..default()
    })))
}

//! Reads links and joints, and checks their values.

use bevy::prelude::*;
use smallvec::{SmallVec, smallvec};

use super::ends::Holder;
use crate::{
    bridge::{
        fault::{Fault, finite, finite_vector, not_negative, positive},
        frame::Frame,
        shapes::mirrored,
        sides::Side,
        simulation::Simulation,
        traits::Heritage,
    },
    components::{Spring, *},
    engine::{self, ColliderSpec, DistanceKind, End, Freedom, JointRule, LinkSpec, Order, Rule},
    geometry::{Rotor, Shape, math::min},
};

/// What all four joints come to.
struct Joint {
    ends: [Entity; 2],
    pivot: Pivot,
    ends_collide: bool,
    axis: Vec2,
    /// Sliding and turning. `None` is locked.
    ways: [Option<Way>; 2],
}

type Way = (Option<Limits>, Option<Motor>, Option<Spring>);

fn joint_of(entity: EntityRef) -> Option<Joint> {
    macro_rules! read {
        ($kind:ty, |$it:ident| $axis:expr, $ways:expr) => {
            entity.get::<$kind>().map(|$it| Joint {
                ends: [$it.first, $it.second],
                pivot: $it.pivot,
                ends_collide: $it.ends_collide,
                axis: $axis,
                ways: $ways,
            })
        };
    }
    read!(HingeJoint, |it| Vec2::X, [None, Some((it.limits, it.motor, it.spring))])
        .or_else(|| read!(WeldJoint, |it| Vec2::X, [None, it.spring.map(|spring| (None, None, Some(spring)))]))
        .or_else(|| read!(SliderJoint, |it| it.axis, [Some((it.limits, it.motor, it.spring)), None]))
        .or_else(|| read!(WheelJoint, |it| it.axis, [Some((it.limits, None, it.spring)), Some((None, it.motor, None))]))
}

fn set_pivot(mut entity: EntityWorldMut, pivot: Pivot) {
    macro_rules! set {
        ($($kind:ty),*) => {$(
            if let Some(mut joint) = entity.get_mut::<$kind>() {
                joint.pivot = pivot;
            }
        )*};
    }
    set!(HingeJoint, WeldJoint, SliderJoint, WheelJoint);
}

pub(super) fn ends_of(entity: EntityRef) -> SmallVec<[Entity; 2]> {
    match (entity.get::<Link>(), joint_of(entity), entity.get::<Pressure>()) {
        (Some(link), ..) => smallvec![link.first, link.second],
        (_, Some(joint), _) => joint.ends.into(),
        (.., pressure) => pressure.into_iter().flat_map(|it| &it.points).copied().collect(),
    }
}

/// The link, and whether all changes to its ends are announced. `None` while it waits for an end.
pub(super) fn read(
    world: &mut World,
    simulation: &Simulation,
    (link, key): (Entity, u64),
    ends: &[Entity],
) -> Result<Option<(LinkSpec, bool)>, Fault> {
    check_entity(world.entity(link))?;
    let found = ends.iter().map(|&end| Holder::find(world, simulation, end));
    let Some(holders) = found.collect::<Result<Option<SmallVec<[Holder; 2]>>, Fault>>()? else { return Ok(None) };
    let tied = |anchors: &[Vec2]| -> Result<SmallVec<[End; 2]>, Fault> {
        holders.iter().zip(anchors.iter().cycle()).map(|(holder, &anchor)| holder.end(anchor)).collect()
    };
    let entity = world.entity(link);
    let spec = if let Some(it) = entity.get::<Link>() {
        let sheath = read_sheath(entity, key, it.thickness)?;
        LinkSpec { key, ends: tied(&it.anchors)?, rule: read_distance(it)?, ends_collide: it.ends_collide, sheath }
    } else if let Some(joint) = joint_of(entity) {
        let (anchors, rest_angle) = localized(joint.pivot, [0, 1].map(|side| holders[side].in_world(simulation)))?;
        let ends = tied(&anchors)?;
        let rule = read_joint(&joint, holders[0].scale(), rest_angle)?;
        if !matches!(joint.pivot, Pivot::Local { .. }) {
            set_pivot(world.entity_mut(link), Pivot::Local { anchors, rest_angle });
        }
        LinkSpec { key, ends, rule, ends_collide: joint.ends_collide, sheath: None }
    } else {
        let area = check_pressure(entity.get::<Pressure>().map_or(0.0, |it| it.area), holders.len())?;
        LinkSpec { key, ends: tied(&[Vec2::ZERO])?, rule: Rule::Area(area), ends_collide: true, sheath: None }
    };
    if spec.ends[0].owner == spec.ends[1].owner {
        return Err(one_body());
    }
    Ok(Some((spec, holders.iter().all(|holder| holder.is_body))))
}

/// All that can be checked with no ends.
#[cfg(feature = "presets")]
pub(in crate::bridge) fn check_values(entity: EntityRef) -> Result<(), Fault> {
    check_entity(entity)?;
    if let Some(link) = entity.get::<Link>() {
        read_distance(link).and(read_sheath(entity, 0, link.thickness))?;
        link.anchors.into_iter().try_for_each(|anchor| finite_vector("an anchor", anchor).map(drop))?;
    }
    if let Some(joint) = joint_of(entity) {
        let (anchors, rest_angle) = localized(joint.pivot, [Frame::IDENTITY; 2])?;
        anchors.into_iter().try_for_each(|anchor| finite_vector("an anchor", anchor).map(drop))?;
        read_joint(&joint, Vec2::ONE, rest_angle)?;
    }
    entity.get::<Pressure>().map(|pressure| check_pressure(pressure.area, pressure.points.len())).transpose()?;
    match ends_of(entity)[..] {
        [first, second, ..] if first == second && first != Entity::PLACEHOLDER => Err(one_body()),
        _ => Ok(()),
    }
}

fn check_pressure(area: f32, points: usize) -> Result<f32, Fault> {
    let area = positive("Pressure area", area)?;
    if points < 3 { Err(Fault::new("the number of Pressure points", points as f32, "3 or above")) } else { Ok(area) }
}

fn one_body() -> Fault {
    Fault::new("the number of bodies that it joins", 1.0, "2")
}

fn check_entity(entity: EntityRef) -> Result<(), Fault> {
    let kinds = [
        entity.contains::<Link>(),
        entity.contains::<HingeJoint>(),
        entity.contains::<WeldJoint>(),
        entity.contains::<SliderJoint>(),
        entity.contains::<WheelJoint>(),
        entity.contains::<Pressure>(),
    ];
    let count = kinds.into_iter().filter(|&has| has).count();
    if count > 1 {
        return Err(Fault::new("the number of links and joints on this one entity", count as f32, "1"));
    }
    let Breakable { force, torque, stretch } = entity.get().copied().unwrap_or_default();
    for (subject, limit) in [("Breakable force", force), ("Breakable torque", torque), ("Breakable stretch", stretch)] {
        limit.map(|limit| unbounded(subject, limit)).transpose()?;
    }
    Ok(())
}

/// 0 or above, with infinity for no limit.
fn unbounded(subject: &'static str, value: f32) -> Result<f32, Fault> {
    if value >= 0.0 { Ok(min(value, f32::MAX)) } else { Err(Fault::new(subject, value, "0 or above")) }
}

fn localized(pivot: Pivot, [first, second]: [Frame; 2]) -> Result<([Vec2; 2], f32), Fault> {
    let point = match pivot {
        Pivot::Local { anchors, rest_angle } => return Ok((anchors, finite("the pivot's rest_angle", rest_angle)?)),
        Pivot::World(point) => finite_vector("the pivot", point)?,
        Pivot::Second => second.position,
    };
    Ok(([first.local_point(point), second.local_point(point)], (second.rotor * first.rotor.inverse()).angle()))
}

fn read_distance(link: &Link) -> Result<Rule, Fault> {
    let (kind, length) = match link.kind {
        LinkKind::Rod => (DistanceKind::Rod, positive("Link length", link.length)?),
        LinkKind::Rope => (DistanceKind::Rope, positive("Link length", link.length)?),
        LinkKind::Spring(spring) => {
            (DistanceKind::Spring(read_spring(spring)?), not_negative("Link length", link.length)?)
        }
    };
    Ok(Rule::Distance { length, kind })
}

fn read_spring(spring: Spring) -> Result<engine::Spring, Fault> {
    Ok(engine::Spring {
        frequency: positive("the spring's frequency", spring.frequency)?,
        damping_ratio: not_negative("the spring's damping_ratio", spring.damping_ratio)?,
    })
}

fn read_sheath(entity: EntityRef, key: u64, thickness: f32) -> Result<Option<Box<ColliderSpec>>, Fault> {
    if not_negative("Link thickness", thickness)? == 0.0 {
        return Ok(None);
    }
    let heritage = Heritage { collider: entity, body: entity };
    Ok(Some(Box::new(ColliderSpec {
        shape: Shape::Circle { radius: 0.5 * thickness },
        label: Side { body: entity.id(), collider: entity.id(), order: Order { key, ..default() } }.into(),
        material: heritage.material()?,
        filter: heritage.filter(),
        roles: heritage.roles(),
        ignored: heritage.ignored(),
        ..default()
    })))
}

fn read_joint(joint: &Joint, scale: Vec2, rest_angle: f32) -> Result<Rule, Fault> {
    let axis = finite_vector("the joint's axis", joint.axis)?;
    let axis = mirrored(axis / positive("the length of the joint's axis", axis.length())?, scale);
    let [slide, turn] = joint.ways.map(|way| way.map(read_way).transpose());
    Ok(Rule::Joint(Box::new(JointRule { axis, rest: Rotor::from_angle(rest_angle), freedoms: [slide?, None, turn?] })))
}

fn read_way((limits, motor, spring): Way) -> Result<Freedom, Fault> {
    let limits = limits
        .map(|Limits { min, max }| unbounded("the joint's max limit less its min", max - min).map(|_| [min, max]));
    let motor =
        motor.map(|it| Ok([finite("the motor's speed", it.speed)?, unbounded("the motor's strength", it.strength)?]));
    Ok(Freedom { limits: limits.transpose()?, motor: motor.transpose()?, spring: spring.map(read_spring).transpose()? })
}

//! Works out the mass that rides on each wheel joint, which is what its spring's frequency is meant for.

use bevy::math::Vec2;

use super::{link::Link, mechanisms::connect, spec::LinkType};
use crate::{
    engine::body::{Bodies, BodyId, DisjointSets},
    geometry::math::{clamp, max},
    joint_def::JointKind,
    state::Slab,
};

/// A wheel takes at least this share of an even load, so that one under a tail that hangs in the air is still sprung.
const LEAST_SHARE: f32 = 0.2;

fn is_wheel(link: &Link) -> bool {
    matches!(&link.spec.rule, LinkType::Joint(rule) if rule.kind == JointKind::Wheel)
}

/// Joints that carry their ends' weight. A rope to a trailer or the player's hand adds none.
fn is_structural(link: &Link) -> bool {
    matches!(&link.spec.rule, LinkType::Joint(rule) if matches!(rule.kind, JointKind::Hinge | JointKind::Weld | JointKind::Slider))
}

/// A wheel, and where it is across its chassis's suspension.
struct Wheel {
    chassis: BodyId,
    slot: u32,
    point: Vec2,
    across: Vec2,
}

/// Sets [`Link::sprung_mass`] for the wheel joints among `slots`. A chassis is a wheel joint's first end, and all
/// that is joined to it.
pub(super) fn set_sprung_masses(slots: &[u32], links: &mut Slab<Option<Link>>, bodies: &Bodies) {
    let each = slots.iter().filter_map(|&slot| Some((slot, links[slot].as_ref()?)));
    if !each.clone().any(|(_, link)| is_wheel(link)) {
        return;
    }
    let mut sets: DisjointSets = connect(each.clone().map(|(_, link)| link), is_structural, bodies);
    // For each chassis: its mass, and the moment of that about its root body.
    let mut totals: Vec<(f32, Vec2)> = vec![(0.0, Vec2::ZERO); bodies.slot_count()];
    let mut members: Vec<BodyId> = each.clone().flat_map(|(_, link)| link.bodies()).collect();
    members.sort_unstable();
    members.dedup();
    for id in members {
        let body = &bodies[id];
        let root: BodyId = sets.root(id);
        let total = &mut totals[root.0 as usize];
        *total = (total.0 + body.mass(), total.1 + (body.center_of_mass() - bodies[root].position) * body.mass());
    }
    let mut wheels: Vec<Wheel> = Vec::new();
    for (slot, link) in each.filter(|(_, link)| is_wheel(link)) {
        let LinkType::Joint(rule) = &link.spec.rule else { continue };
        let chassis = sets.root(link.spec.ends[0].body);
        let (point, rotor) = link.spec.ends[0].in_world(bodies);
        wheels.push(Wheel {
            chassis,
            slot,
            point: point - bodies[chassis].position,
            across: rotor.rotate(rule.axis).perp(),
        });
    }
    wheels.sort_by_key(|wheel| wheel.chassis);

    for wheels in wheels.chunk_by(|a, b| a.chassis == b.chassis) {
        let (mass, moment) = totals[wheels[0].chassis.0 as usize];
        let count = wheels.len() as f32;
        let middle: Vec2 = wheels.iter().map(|wheel| wheel.point).sum::<Vec2>() / count;
        let facing =
            |wheel: &Wheel| if wheel.across.dot(wheels[0].across) < 0.0 { -wheel.across } else { wheel.across };
        let across: Vec2 = wheels.iter().map(facing).sum::<Vec2>().normalize_or_zero();
        let place = |point: Vec2| across.dot(point - middle);
        let spread: f32 = wheels.iter().map(|wheel| place(wheel.point) * place(wheel.point)).sum();
        // The lever rule: shares that are linear in the wheels' places, and balance about the centre of mass.
        let slope: f32 = if mass > 0.0 && spread > 0.0 { place(moment / mass) / spread } else { 0.0 };
        let share = |wheel: &Wheel| clamp(1.0 / count + slope * place(wheel.point), LEAST_SHARE / count, 1.0);
        let sum: f32 = max(wheels.iter().map(share).sum(), 1.0);
        for wheel in wheels {
            if let Some(link) = &mut links[wheel.slot] {
                // Against a fixed chassis it is the wheel that bounces.
                link.sprung_mass =
                    if mass > 0.0 { mass * share(wheel) / sum } else { bodies[link.spec.ends[1].body].mass() };
            }
        }
    }
}

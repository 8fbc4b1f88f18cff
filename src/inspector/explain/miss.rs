//! Why two entities do not collide.

use bevy::prelude::*;

use super::{Case, Finding, links_of};
use crate::{
    bridge::diagnose_pair,
    components::has_collider,
    inspector::{extent, history::Changes, picking::body_above, widgets::figure},
    prelude::*,
    tuning::{Change, Patch, Target, TunableType, fields_of},
};

pub(in crate::inspector) fn miss(world: &mut World, pair: [Entity; 2]) -> Vec<Finding> {
    let links = links_of(world, pair[0]);
    let mut case = Case::open(world, &pair);
    if case.check_shapes(pair) {
        case.check_meeting(pair, &links);
    }
    case.findings
}

impl Case<'_> {
    /// Returns whether the two are of use to compare.
    fn check_shapes(&mut self, pair: [Entity; 2]) -> bool {
        let world = self.world;
        let is_out = pair.map(|entity| self.check_presence(entity)).contains(&true);
        let bodies = pair.map(|entity| body_above(world, entity));
        let noted = self.findings.len();
        if let [Some(first), Some(second)] = bodies
            && first == second
        {
            self.say(format!("Both are parts of {}, and a body's parts never collide.", self.title(first)), None);
        }
        for entity in pair.into_iter().filter(|&entity| !has_shapes(world, entity, 0)) {
            self.say(format!("{} has no collider.", self.title(entity)), self.add::<BoxCollider>(entity));
        }
        !is_out && self.findings.len() == noted
    }

    fn check_meeting(&mut self, pair: [Entity; 2], links: &[LinkState]) {
        let world = self.world;
        let titles = pair.map(|entity| self.title(entity));
        let Some((colliders, met)) = diagnose_pair(world, pair) else {
            return self.say("Neither has a shape that moves, or the next step has yet to take it in.", None);
        };
        if met.are_both_immovable && !met.are_touching {
            // Of two static ones, the larger is likely to be the floor.
            let size = |it: Entity| extent::of_entities(world, &[it]).map_or(0.0, |bounds| bounds.size().length());
            let smaller: Entity = pair[usize::from(size(pair[1]) < size(pair[0]))];
            let fix = [smaller]
                .into_iter()
                .chain(pair.into_iter().filter(|&it| body_above(world, it).is_some()))
                .find_map(|it| self.set_loose(it));
            self.say("Nothing can push either: each is Kinematic, or has no PriorPosition.", fix);
        }
        let barring = || (0..2).filter(|&side| !met.admits[side]);
        for side in barring() {
            let sentence =
                format!("{} is in none of the layers that {} collides with.", titles[1 - side], titles[side]);
            let changes = barring().flat_map(|side| self.admit(colliders[side], colliders[1 - side])).collect();
            self.say(sentence, Some((format!("Let the layers of {} and {} meet", titles[0], titles[1]), changes)));
        }
        if met.are_ignored {
            let involved: Vec<Entity> =
                colliders.into_iter().flat_map(|it| [Some(it), body_above(world, it)]).flatten().collect();
            let pardon = |&entity: &Entity| {
                let kept = world.get::<IgnoreCollisions>(entity)?.iter().copied().filter(|it| !involved.contains(it));
                let change = Change::Edit(Patch::whole(IgnoreCollisions(kept.collect())));
                Some((Target::Entity(entity), TunableType::of::<IgnoreCollisions>(), change))
            };
            self.say(
                "One names the other in IgnoreCollisions.",
                Some((
                    format!("Stop ignoring between {} and {}", titles[0], titles[1]),
                    involved.iter().filter_map(pardon).collect(),
                )),
            );
        }
        if met.are_linked {
            let other = body_above(world, pair[1]).unwrap_or(pair[1]);
            let joining =
                links.iter().filter(|it| it.ends.iter().any(|&end| body_above(world, end).unwrap_or(end) == other));
            let changes = joining.filter_map(|state| self.let_ends_collide(state.link)).collect();
            self.say(
                "They are the ends of a link or a joint, and those don't collide.",
                Some((format!("Let {} and {} collide", titles[0], titles[1]), changes)),
            );
        }
        for (side, title) in titles.iter().enumerate() {
            if met.sensors[side] {
                self.say(
                    format!("{title} is a Sensor, which overlaps and pushes nothing."),
                    self.remove::<Sensor>(colliders[side]),
                );
            }
            if met.one_ways[side] && !met.are_touching {
                let sentence =
                    format!("{title} is one-way: it stops only what comes from wholly beyond its solid side.");
                self.say(sentence, self.remove::<OneWay>(colliders[side]));
            }
            if met.hooked[side] && !met.are_touching {
                self.say(
                    format!("{title} has a ContactHook, which may drop the contact."),
                    self.remove::<ContactHook>(colliders[side]),
                );
            }
        }
        let is_heard =
            met.sensors.contains(&true) || colliders.iter().any(|&it| self.holder_of::<CollisionEvents>(it).is_some());
        match (met.are_touching, is_heard) {
            (true, true) => self.say("They do touch.", None),
            (true, false) => self.say(
                "They do touch, but neither has CollisionEvents, so no event is sent.",
                self.add::<CollisionEvents>(pair[0]),
            ),
            _ if met.gap > 0.0 => self
                .say(format!("The gap between them is {} m.", figure(met.gap / self.settings.units_per_meter)), None),
            _ => self.say(format!("They overlap by {} m.", figure(-met.gap / self.settings.units_per_meter)), None),
        }
    }

    /// Has `own` collide with the lowest of `other`'s layers.
    fn admit(&self, own: Entity, other: Entity) -> Changes {
        let layers_of = |entity: Entity| {
            let holder = self.holder_of::<CollisionLayers>(entity).unwrap_or(entity);
            (holder, self.world.get::<CollisionLayers>(holder).copied().unwrap_or_default())
        };
        let (own, own_layers) = layers_of(own);
        let (other, other_layers) = layers_of(other);
        let layer = Layers::bit(other_layers.member_of.0.trailing_zeros() % u32::BITS);
        let wanted = [
            (own, own_layers, CollisionLayers { collides_with: own_layers.collides_with | layer, ..own_layers }),
            (other, other_layers, CollisionLayers { member_of: other_layers.member_of | layer, ..other_layers }),
        ];
        let change = |(entity, old, new): (Entity, CollisionLayers, CollisionLayers)| {
            Some((
                Target::Entity(entity),
                TunableType::of::<CollisionLayers>(),
                Change::Ensure(Patch::between(&old, &new)?),
            ))
        };
        wanted.into_iter().filter_map(change).collect()
    }

    fn let_ends_collide(&self, link: Entity) -> Option<(Target, TunableType, Change)> {
        let kinds = TunableType::all(&self.world.resource::<AppTypeRegistry>().read());
        kinds.into_iter().filter(|kind| kind.read(self.world, link).is_some()).find_map(|kind| {
            let field = fields_of(kind.info)?.into_iter().find(|field| field.name == "ends_collide")?;
            Some((Target::Entity(link), kind, Change::Edit(Patch::Fields(vec![(field, Patch::whole(true))]))))
        })
    }
}

fn has_shapes(world: &World, entity: Entity, depth: usize) -> bool {
    /// It stops the walk down a hierarchy that loops.
    const MAX_DEPTH: usize = 64;
    let mut children = world.get::<Children>(entity).filter(|_| depth < MAX_DEPTH).into_iter().flatten();
    world.get_entity(entity).is_ok_and(has_collider) || children.any(|&child| has_shapes(world, child, depth + 1))
}

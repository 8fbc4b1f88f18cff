//! Answers "Why isn't this moving?" and "Why didn't these two collide?".

mod miss;
mod stillness;

use bevy::{prelude::*, reflect::Typed};

pub(super) use miss::miss;
pub(super) use stillness::stillness;

use super::{editors::fresh_component, history::Changes, picking::body_above, widgets::title};
use crate::{
    gameplay::unmet_needs,
    hierarchy::is_disabled,
    prelude::*,
    tuning::{Change, Target, TunableType, flaw_in, settings_of},
};

pub(super) struct Finding {
    pub sentence: String,
    /// The button's label, and what it does.
    pub fix: Option<(String, Changes)>,
}

struct Case<'w> {
    world: &'w World,
    settings: VerletSettings,
    findings: Vec<Finding>,
    /// Those that were asked about, and that a body touches or hangs from. No fix sets one of them loose.
    supports: Vec<Entity>,
}

trait Typical: Component + FromReflect + Typed + Default + Clone {}

impl<T: Component + FromReflect + Typed + Default + Clone> Typical for T {}

impl<'w> Case<'w> {
    fn open(world: &'w mut World, subjects: &[Entity]) -> Self {
        let bears = |In(it): In<Entity>, pairs: Pairs, links: LinkQuery, sensors: Query<(), With<Sensor>>| {
            let is_solid =
                |pair: &Pair| !sensors.contains(pair.first_collider) && !sensors.contains(pair.second_collider);
            links.holding(it).next().is_some()
                || pairs.touching().filter(is_solid).any(|pair| pair.first == it || pair.second == it)
        };
        let mut supports: Vec<Entity> = subjects.iter().map(|&it| body_above(world, it).unwrap_or(it)).collect();
        supports.retain(|&entity| world.run_system_cached_with(bears, entity).unwrap_or(false));
        Self { world, settings: settings_of(world), findings: Vec::new(), supports }
    }

    /// The fix that lets other bodies push it.
    fn set_loose(&self, entity: Entity) -> Option<(String, Changes)> {
        let is_a_level: bool =
            self.world.get::<TileCollider>(entity).is_some() || self.world.get::<PolylineCollider>(entity).is_some();
        match body_above(self.world, entity) {
            body if is_a_level || self.supports.contains(&body.unwrap_or(entity)) => None,
            Some(body) => self.remove::<Kinematic>(body),
            None => self.add::<PriorPosition>(entity),
        }
    }

    fn say(&mut self, sentence: impl Into<String>, fix: Option<(String, Changes)>) {
        self.findings.push(Finding { sentence: sentence.into(), fix });
    }

    fn title(&self, entity: Entity) -> String {
        title(self.world, entity)
    }

    fn set(&self, verb: &str, entity: Entity, kind: TunableType) -> Option<(String, Changes)> {
        let change = Change::Ensure(fresh_component(self.world, &kind)?);
        let preposition: &str = if verb == "Add" { "to" } else { "of" };
        Some((
            format!("{verb} {} {preposition} {}", kind.name(), self.title(entity)),
            vec![(Target::Entity(entity), kind, change)],
        ))
    }

    fn add<T: Typical>(&self, entity: Entity) -> Option<(String, Changes)> {
        self.set("Add", entity, TunableType::of::<T>())
    }

    fn remove<T: Typical>(&self, entity: Entity) -> Option<(String, Changes)> {
        let kind = TunableType::of::<T>();
        let holder = self.holder_of::<T>(entity)?;
        Some((
            format!("Remove {} from {}", kind.name(), self.title(holder)),
            vec![(Target::Entity(holder), kind, Change::Remove)],
        ))
    }

    /// A collider inherits from its body.
    fn holder_of<T: Component>(&self, entity: Entity) -> Option<Entity> {
        [entity].into_iter().chain(body_above(self.world, entity)).find(|&it| self.world.get::<T>(it).is_some())
    }

    /// Returns whether it is out of the physics altogether.
    fn check_presence(&mut self, entity: Entity) -> bool {
        let world = self.world;
        let title = self.title(entity);
        let count = self.findings.len();
        if let Some(flaw) = flaw_in(world, entity) {
            let kinds = TunableType::all(&world.resource::<AppTypeRegistry>().read())
                .into_iter()
                .chain([TunableType::of::<Transform>()]);
            let named = kinds.filter(|kind| {
                kind.read(world, entity).is_some() && (flaw.contains(kind.name()) || kind.names_entities())
            });
            let fix = named
                .min_by_key(|kind| flaw.find(kind.name()).unwrap_or(usize::MAX))
                .and_then(|kind| self.set("Reset", entity, kind));
            self.say(format!("{title} has a bad value, so it is left out: {flaw}."), fix);
        }
        if world.get_entity(entity).is_ok_and(|it| is_disabled(world, it)) {
            self.say(format!("{title} is disabled, or was not there at this time."), None);
        }
        if world.get::<DeathFlag>(entity).is_some() {
            self.say(format!("{title} has a DeathFlag, and goes in the next step."), self.remove::<DeathFlag>(entity));
        }
        let is_out = self.findings.len() > count;
        for (component, needs, id) in unmet_needs(world, entity) {
            let kind = id.and_then(|id| TunableType::new(world.resource::<AppTypeRegistry>().read().get(id)?));
            let fix = kind.and_then(|kind| self.set("Add", entity, kind));
            self.say(format!("{title} has {component}, whose precondition is not met: it needs {needs}."), fix);
        }
        is_out
    }
}

/// Those that hold `entity`'s body, or `entity` itself if it is a link.
fn links_of(world: &mut World, entity: Entity) -> Vec<LinkState> {
    let holder = body_above(world, entity).unwrap_or(entity);
    let find = |In([holder, link]): In<[Entity; 2]>, links: LinkQuery| -> Vec<LinkState> {
        links.holding(holder).chain(links.get(link)).collect()
    };
    world.run_system_cached_with(find, [holder, entity]).unwrap_or_default()
}

//! Runs fields and characters within a step. Each pass reads all that it needs before it writes anything.

use bevy::{
    ecs::{
        query::QueryData,
        system::{SystemParam, SystemState},
    },
    prelude::*,
};

use super::{
    character::{self, Orders},
    checks::Flawed,
    fields::{self, Influence},
};
use crate::prelude::*;

/// A point with no collider is pushed as if it weighed at least this, in kg, which a whole cloth does by default.
const POINT_MASS: f32 = 1.0;

type Field = Or<(With<DirectionalField>, With<RadialField>, With<Water>)>;
type Fields = AnyOf<(&'static DirectionalField, &'static RadialField, &'static Water)>;

#[derive(QueryData)]
pub(super) struct Body {
    pub prior: &'static PriorPosition,
    pub rotation: Option<&'static PriorRotation>,
    pub mass: &'static ComputedMass,
    pub acceleration: Option<&'static Acceleration>,
    gravity: Option<&'static Gravity>,
}

impl BodyItem<'_, '_> {
    pub fn gravity_in(&self, ambient: Vec2) -> Vec2 {
        self.gravity.map_or(Vec2::ZERO, |gravity| gravity.acceleration(ambient))
    }
}

#[derive(SystemParam)]
pub(crate) struct Senses<'w, 's> {
    pub(super) space: SpatialQuery<'w, 's>,
    pub(super) motion: MotionQuery<'w, 's>,
    pub(super) links: LinkQuery<'w, 's>,
    /// Those that can be pushed.
    pub(super) bodies: Query<'w, 's, Body, Without<Kinematic>>,
    pub(super) characters: Query<'w, 's, (&'static Character, &'static CharacterInput, &'static CharacterState)>,
    pub(super) fields: Query<'w, 's, Fields>,
}

impl Senses<'_, '_> {
    pub(super) fn is_immovable(&self, entity: Entity) -> bool {
        !self.bodies.contains(entity)
    }

    /// The mass that a field's force or a blast's impulse moves. The points of a cloth weigh a few grams each, and
    /// would be shot off if each got all of it.
    pub(super) fn pushed_mass(&self, entity: Entity, body: &BodyItem) -> f32 {
        let is_light: bool = body.mass.mass() < POINT_MASS;
        if is_light && self.space.is_a_bare_point(entity) { POINT_MASS } else { body.mass.mass() }
    }

    pub(super) fn is_lighter(&self, entity: Entity, than: Entity) -> bool {
        self.bodies.get_many([entity, than]).is_ok_and(|[body, other]| body.mass.mass() < other.mass.mass())
    }
}

/// What is to be given to a body's `Forces`.
pub(super) struct Push {
    pub body: Entity,
    pub force: Vec2,
    /// Where the force acts, if not at the centre of mass.
    pub point: Option<Vec2>,
    pub torque: f32,
    pub impulse: Vec2,
    pub angular_impulse: f32,
    /// Whether the body may sleep under it.
    pub is_quiet: bool,
}

impl Push {
    pub fn force(body: Entity, force: Vec2, point: Option<Vec2>) -> Self {
        Self { body, force, point, torque: 0.0, impulse: Vec2::ZERO, angular_impulse: 0.0, is_quiet: false }
    }

    /// A sum depends on its order, and that of a query differs from run to run.
    fn order(&self) -> (Entity, [u32; 5]) {
        let point = self.point.unwrap_or(Vec2::MAX);
        (self.body, [self.force.x, self.force.y, point.x, point.y, self.torque].map(f32::to_bits))
    }

    /// Nothing is given that would only keep the body awake.
    fn give(self, forces: &mut Forces) -> &mut Forces {
        match self.point {
            Some(point) => _ = forces.apply_at(self.force, point),
            None if self.force != Vec2::ZERO || self.torque != 0.0 => {
                _ = forces.apply(self.force).apply_torque(self.torque)
            }
            None => {}
        }
        if self.impulse != Vec2::ZERO || self.angular_impulse != 0.0 {
            forces.apply_impulse(self.impulse).apply_angular_impulse(self.angular_impulse);
        }
        forces
    }
}

pub(crate) fn before_step(
    world: &mut World,
    senses: &mut SystemState<Senses<'static, 'static>>,
    characters: &mut QueryState<Entity, With<Character>>,
    fields: &mut QueryState<Entity, Field>,
) {
    let mut characters: Vec<Entity> = characters.iter(world).collect();
    let mut fields: Vec<Entity> = fields.iter(world).collect();
    if characters.is_empty() && fields.is_empty() {
        return;
    }
    Flawed::renew(world, characters.iter().chain(&fields).copied());
    for list in [&mut characters, &mut fields] {
        list.retain(|entity| !world.resource::<Flawed>().0.contains(entity));
    }
    let Some((mut pushes, orders)) = senses.get(world).ok().and_then(|senses| plan(&senses, &characters, &fields))
    else {
        return;
    };
    for orders in orders {
        orders.carry_out(world);
    }
    pushes.sort_unstable_by_key(Push::order);
    for push in pushes {
        if let Some(mut forces) = world.get_mut::<Forces>(push.body) {
            if push.is_quiet {
                forces.without_waking(|forces| push.give(forces))
            } else {
                push.give(&mut forces)
            };
        }
    }
}

/// `None` during a pause.
fn plan(senses: &Senses, characters: &[Entity], fields: &[Entity]) -> Option<(Vec<Push>, Vec<Orders>)> {
    let seconds = senses.motion.step_seconds()?;
    let ambient = senses.space.settings().gravity;
    let influences = fields::gather(senses, fields);
    let push = |(&entity, influence): (&Entity, &Influence)| {
        Some(influence.push(entity, &senses.bodies.get(entity).ok()?, ambient, seconds))
    };
    let mut pushes: Vec<Push> = influences.iter().filter_map(push).collect();
    let steer = |&entity: &Entity| {
        let influence = influences.get(&entity).copied().unwrap_or_default();
        let around = influence.surroundings(&senses.bodies.get(entity).ok()?, ambient);
        character::steer(senses, entity, &around, seconds, &mut pushes)
    };
    let orders = characters.iter().filter_map(steer).collect();
    pushes.retain(|push| !senses.is_immovable(push.body));
    Some((pushes, orders))
}

pub(crate) fn after_step(
    world: &mut World,
    senses: &mut SystemState<Senses<'static, 'static>>,
    characters: &mut QueryState<Entity, With<Character>>,
) {
    let characters: Vec<Entity> = characters.iter(world).collect();
    let Some(senses) = (!characters.is_empty()).then(|| senses.get(world).ok()).flatten() else { return };
    let review = |entity: Entity| character::review(&senses, entity, senses.motion.step_seconds()?);
    let orders: Vec<Orders> = characters.into_iter().filter_map(review).collect();
    for orders in orders {
        orders.carry_out(world);
    }
}

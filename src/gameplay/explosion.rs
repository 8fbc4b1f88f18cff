//! Explosions.

use std::collections::VecDeque;

use bevy::{
    ecs::entity::{EntityHashMap, EntityHashSet},
    prelude::*,
};

use super::view::PhysicsView;
use crate::{
    prelude::*,
    validation::{Requirement, check_all},
};

/// A body's exposure is felt with this many rays to each side of its middle.
const RAYS_TO_A_SIDE: i8 = 4;
/// One that goes off on a wall is moved this far out of it, in metres.
const CLEARANCE: f32 = 0.01;
/// It is on a line if it is within this share of that.
const ON_A_LINE: f32 = 0.5;

/// Throws the bodies around a point outward, once. Static and kinematic colliders shield what is behind them.
///
/// The push fades to nothing at `radius`, measured to the nearest point of a body, and goes by the share of the body
/// that is exposed. It acts on that part, so it can add spin. Each body that it reaches gets a [`Blasted`].
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// fn boom(mut commands: Commands) {
///     commands.queue(Explosion::new(Vec2::ZERO, 300.0, 200.0));
/// }
/// # App::new().add_plugins((MinimalPlugins, VerletPlugin::default())).add_systems(Update, boom).update();
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[must_use = "queue it on `Commands`"]
pub struct Explosion {
    /// In the world.
    pub center: Vec2,
    /// How far it reaches.
    pub radius: f32,
    /// The impulse at the centre, in kg·units/s. A negative one pulls in.
    pub strength: f32,
    /// Whether the strength is a speed, the same for light bodies and heavy ones.
    pub ignores_mass: bool,
    /// The layers that it pushes, and that shield from it.
    pub layers: Layers,
}

/// An [`Explosion`] has reached a body. Observe it to deal damage. A preview has none.
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Blasted {
    /// The body.
    pub entity: Entity,
    /// What is left of the strength after distance and shielding, from 0 to 1.
    pub share: f32,
    /// What the body was given.
    pub impulse: Vec2,
    /// Where, in the world.
    pub point: Vec2,
}

impl Explosion {
    /// `strength` is the impulse at the centre.
    pub const fn new(center: Vec2, radius: f32, strength: f32) -> Self {
        Self { center, radius, strength, ignores_mass: false, layers: Layers::ALL }
    }

    /// Makes the strength a speed.
    pub const fn ignoring_mass(self) -> Self {
        Self { ignores_mass: true, ..self }
    }

    /// Has it meet only the members of `layers`.
    pub fn in_layers(self, layers: impl Into<Layers>) -> Self {
        Self { layers: layers.into(), ..self }
    }

    fn reach(In(explosion): In<Self>, view: PhysicsView) -> Vec<Blasted> {
        let mut blasts = Vec::<Blasted>::new();
        let mut places = EntityHashMap::<usize>::new();
        for blast in explosion.sides(&view).flat_map(|center| Self { center, ..explosion }.blasts(&view)) {
            match *places.entry(blast.entity).or_insert(blasts.len()) {
                place if place == blasts.len() => blasts.push(blast),
                place if blast.share > blasts[place].share => blasts[place] = blast,
                _ => {}
            }
        }
        blasts
    }

    /// For particles of fluid, each a position and a density. An impulse moves a square metre of it.
    #[cfg(feature = "fluids")]
    fn kicks(In((explosion, particles)): In<(Self, Vec<(Vec2, f32)>)>, view: PhysicsView) -> Vec<Vec2> {
        let meter: f32 = view.space.settings().units_per_meter;
        let sides: Vec<Vec2> = explosion.sides(&view).collect();
        let kick = |(point, density): (Vec2, f32)| {
            let (way, share) = sides.iter().find_map(|&center| Self { center, ..explosion }.exposure(&view, point))?;
            Some(way * explosion.strength * share / if explosion.ignores_mass { 1.0 } else { density * meter * meter })
        };
        particles.into_iter().map(|particle| kick(particle).unwrap_or_default()).collect()
    }

    /// The way to `point`, and the share of the strength that is left there, unless it is out of reach or shielded.
    fn exposure(&self, view: &PhysicsView, point: Vec2) -> Option<(Vec2, f32)> {
        let distance: f32 = point.distance(self.center);
        let way: Vec2 = (point - self.center).normalize_or(Vec2::Y);
        let share: f32 = 1.0 - distance / self.radius;
        (share > 0.0 && view.space.cast_ray(self.center, way, distance, &self.walls()).is_none())
            .then_some((way, share))
    }

    fn walls(&self) -> SpatialFilter<'static> {
        SpatialFilter::default().in_layers(self.layers).immovable()
    }

    /// Where it goes off, clear of walls. On a line, rounding would choose the side, so it goes off on both.
    fn sides(&self, view: &PhysicsView) -> impl Iterator<Item = Vec2> + use<> {
        let space = &view.space;
        let walls = self.walls();
        let spark = Circle::new(CLEARANCE * space.settings().units_per_meter);
        let near: Vec2 = space.move_and_slide(spark, self.center, Vec2::ZERO, &walls).position;
        let wall: Option<Hit> = space.overlap_shape(spark, self.center, &walls).first().copied();
        let is_in_doubt = |wall: &Hit| wall.point.distance(self.center) < ON_A_LINE * spark.radius;
        let far: Option<Vec2> = wall.filter(is_in_doubt).map(|wall| 2.0 * wall.point - near);
        [near].into_iter().chain(far.filter(|&far| space.overlap_shape(spark, far, &walls).is_empty()))
    }

    fn blasts(&self, view: &PhysicsView) -> Vec<Blasted> {
        let bodies = SpatialFilter::default().in_layers(self.layers).matching(|it, _| !view.is_immovable(it));
        let nearest = view.space.overlap_shape(Circle::new(self.radius), self.center, &bodies).into_iter();
        let mut seen = EntityHashSet::with_capacity(nearest.len());
        let mut blasts: Vec<Blasted> =
            nearest.filter(|hit| seen.insert(hit.entity)).filter_map(|hit| self.blast(view, &hit)).collect();
        if self.layers.0 & Layers::DEFAULT.0 != 0 {
            let points = view.space.bare_points_near(self.center, self.radius).into_iter();
            blasts.extend(points.filter_map(|(entity, point)| self.blast_point(view, entity, point)));
        }
        blasts
    }

    fn blast_point(&self, view: &PhysicsView, entity: Entity, point: Vec2) -> Option<Blasted> {
        let body = view.bodies.get(entity).ok()?;
        let (way, share): (Vec2, f32) = self.exposure(view, point)?;
        let speed: f32 = self.strength * share / if self.ignores_mass { 1.0 } else { view.pushed_mass(entity, &body) };
        Some(Blasted { entity, share, impulse: way * speed * body.mass.mass(), point })
    }

    fn blast(&self, view: &PhysicsView, nearest: &Hit) -> Option<Blasted> {
        let entity = nearest.entity;
        let space = &view.space;
        let mass = view.bodies.get(entity).ok()?.mass;
        let middle = view.motion.center_of_mass(entity)?;
        let toward = (middle - self.center).normalize_or(Vec2::Y);
        // That is half the length of a rod with its inertia.
        let across = toward.perp() * (3.0 * mass.inertia() / mass.mass()).sqrt() / f32::from(RAYS_TO_A_SIDE);
        let aims =
            (-RAYS_TO_A_SIDE..=RAYS_TO_A_SIDE).map(|ray| middle + across * f32::from(ray)).chain([nearest.point]);

        let itself = SpatialFilter::default().in_layers(self.layers).only(entity);
        let walls = self.walls();
        let mut rays = 0.0;
        let mut exposed = 0.0;
        let mut sum = Vec2::ZERO;
        for way in aims.map(|aim| (aim - self.center).normalize_or(toward)) {
            let Some(hit) = space.cast_ray(self.center, way, f32::INFINITY, &itself) else { continue };
            rays += 1.0;
            // It aims a little way in, since a body that rests on a line pokes through it.
            let inward: Vec2 =
                way * hit.distance - hit.normal * (ON_A_LINE * CLEARANCE * space.settings().units_per_meter);
            if hit.distance == 0.0
                || space.cast_ray(self.center, inward.normalize_or(way), inward.length(), &walls).is_none()
            {
                exposed += 1.0;
                sum += way * hit.distance;
            }
        }
        let share = (-nearest.distance / self.radius).clamp(0.0, 1.0) * exposed / rays;
        let strength = self.strength * share * if self.ignores_mass { mass.mass() } else { 1.0 };
        let impulse = sum.normalize_or(toward) * strength;
        let point = self.center + sum / exposed;
        (share > 0.0).then_some(Blasted { entity, share, impulse, point })
    }
}

/// The explosions that observers of [`Blasted`] have set off. Each waits for the one before, so a chain of any length
/// needs no deep stack, and no barrel goes off twice.
#[derive(Resource, Default)]
struct ChainReaction(VecDeque<Explosion>);

impl Command for Explosion {
    type Out = ();

    fn apply(self, world: &mut World) {
        if let Some(mut chain) = world.get_resource_mut::<ChainReaction>() {
            return chain.0.push_back(self);
        }
        world.insert_resource(ChainReaction(VecDeque::from([self])));
        while let Some(next) = world.resource_mut::<ChainReaction>().0.pop_front() {
            next.go_off(world);
        }
        world.remove_resource::<ChainReaction>();
    }
}

impl Explosion {
    fn go_off(self, world: &mut World) {
        let checks = [
            ("center x", self.center.x, Requirement::Finite),
            ("center y", self.center.y, Requirement::Finite),
            ("radius", self.radius, Requirement::Positive),
            ("strength", self.strength, Requirement::Finite),
        ];
        if let Err(fault) = check_all(checks) {
            return warn!("Explosion {fault}. It does not go off.");
        }
        // Debris that has just been spawned is thrown too. Early in a step this fails, and the step has taken in all that it can.
        _ = world.sync_physics();
        let Ok(blasts) = world.run_system_cached_with(Self::reach, self) else {
            return warn!("An Explosion has no physics to go off in. Add VerletPlugin.");
        };
        for blast in &blasts {
            if let Some(mut forces) = world.get_mut::<Forces>(blast.entity) {
                forces.apply_impulse_at(blast.impulse, blast.point);
            }
        }
        #[cfg(feature = "fluids")]
        crate::bridge::blast_fluids(world, (self.center, self.radius, self.layers), |world, particles| {
            world.run_system_cached_with(Self::kicks, (self, particles)).unwrap_or_default()
        });
        if world.is_previewing_physics() {
            return;
        }
        for blast in blasts {
            // An observer of an earlier one may have done away with it.
            if world.get_entity(blast.entity).is_ok_and(|body| !body.contains::<DeathFlag>()) {
                world.trigger(blast);
                world.flush();
            }
        }
    }
}

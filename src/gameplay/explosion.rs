//! Explosions.

use bevy::prelude::*;

use super::{
    checks::{Rule, first_flaw},
    stepping::Senses,
};
use crate::prelude::*;

/// A body's exposure is felt with this many rays to each side of its middle.
const RAYS_TO_A_SIDE: i8 = 4;
/// One that goes off on a wall is moved this far out of it, in metres.
const CLEARANCE: f32 = 0.01;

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

    fn reach(In(explosion): In<Self>, senses: Senses) -> Vec<Blasted> {
        let (space, solids) = (&senses.space, || SpatialFilter::default().in_layers(explosion.layers));
        let (spark, walls) = (
            Circle::new(CLEARANCE * space.settings().units_per_meter),
            solids().matching(|it, _| senses.is_immovable(it)),
        );
        let center = space.move_and_slide(spark, explosion.center, Vec2::ZERO, &walls).position;
        let bodies = solids().matching(|it, _| !senses.is_immovable(it));
        let mut seen = bevy::ecs::entity::EntityHashSet::new();
        let nearest = space.overlap_shape(Circle::new(explosion.radius), center, &bodies);
        let blast = |hit: Hit| Self { center, ..explosion }.blast(&senses, &hit);
        nearest.into_iter().filter(|hit| seen.insert(hit.entity)).filter_map(blast).collect()
    }

    fn blast(&self, senses: &Senses, nearest: &Hit) -> Option<Blasted> {
        let (entity, space) = (nearest.entity, &senses.space);
        let (mass, middle) = (senses.bodies.get(entity).ok()?.mass, senses.motion.center_of_mass(entity)?);
        let toward = (middle - self.center).normalize_or(Vec2::Y);
        // That is half the length of a rod with its inertia.
        let across = toward.perp() * (3.0 * mass.inertia() / mass.mass()).sqrt() / f32::from(RAYS_TO_A_SIDE);
        let aims =
            (-RAYS_TO_A_SIDE..=RAYS_TO_A_SIDE).map(|ray| middle + across * f32::from(ray)).chain([nearest.point]);

        let solids = || SpatialFilter::default().in_layers(self.layers);
        let (itself, walls) =
            (solids().matching(|it, _| it == entity), solids().matching(|it, _| senses.is_immovable(it)));
        let (mut rays, mut exposed, mut sum) = (0.0, 0.0, Vec2::ZERO);
        for way in aims.map(|aim| (aim - self.center).normalize_or(toward)) {
            let Some(hit) = space.cast_ray(self.center, way, f32::INFINITY, &itself) else { continue };
            rays += 1.0;
            if space.cast_ray(self.center, way, hit.distance, &walls).is_none_or(|wall| wall.distance == hit.distance) {
                (exposed, sum) = (exposed + 1.0, sum + way * hit.distance);
            }
        }
        let share = (-nearest.distance / self.radius).clamp(0.0, 1.0) * exposed / rays;
        let strength = self.strength * share * if self.ignores_mass { mass.mass() } else { 1.0 };
        let (impulse, point) = (sum.normalize_or(toward) * strength, self.center + sum / exposed);
        (share > 0.0).then_some(Blasted { entity, share, impulse, point })
    }
}

impl Command for Explosion {
    type Out = ();

    fn apply(self, world: &mut World) {
        let checks = [
            ("center x", self.center.x, Rule::Finite),
            ("center y", self.center.y, Rule::Finite),
            ("radius", self.radius, Rule::Positive),
            ("strength", self.strength, Rule::Finite),
        ];
        if let Some(flaw) = first_flaw("Explosion", checks) {
            return warn!("{flaw}. It does not go off.");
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
        if !world.is_previewing_physics() {
            blasts.into_iter().for_each(|blast| world.trigger(blast));
        }
    }
}

//! What can be tuned for the whole simulation.

use bevy::prelude::*;

use super::{Quantity, Tunability, VectorLevel};

/// The settings of the simulation, which can be changed at any time. Lengths are in `Transform`
/// units. A bad value gets one warning, and its default is used until it is mended.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// fn low_gravity(mut settings: ResMut<VerletSettings>) {
///     settings.gravity = Vec2::NEG_Y * 1.62 * settings.units_per_meter;
/// }
/// # bevy::ecs::system::assert_is_system(low_gravity);
/// ```
#[derive(Resource, Reflect, Clone, Debug, PartialEq)]
#[reflect(Resource, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
#[non_exhaustive]
pub struct VerletSettings {
    /// What [`Gravity`](crate::Gravity) pulls with. The default is 9.83 m/s² down.
    #[reflect(@Quantity::ACCELERATION)]
    pub gravity: Vec2,
    /// How many `Transform` units make a metre; 100 by default. It scales densities and the
    /// engine's tolerances. Set through the plugin, it also scales the other settings' defaults.
    #[reflect(@Quantity::NUMBER.within(1e-3, 1e5))]
    pub units_per_meter: f32,
    /// Substeps in a second of simulated time; 240 by default. More make stacks stiffer, at a
    /// cost in time.
    #[reflect(@Quantity::new("Hz", 0).within(1.0, 1e4).usually(30.0, 2000.0))]
    pub substep_hz: f32,
    /// Whether bodies at rest may sleep. See [`Sleeping`](crate::Sleeping).
    pub sleeping: bool,
    /// Whether bodies are drawn between their last two fixed steps. See
    /// [`NoSmoothing`](crate::NoSmoothing).
    pub smoothing: bool,
    /// Stops the simulation. Edits made meanwhile are teleports.
    #[reflect(@Tunability::Hidden)]
    pub paused: bool,
    /// Takes one step although `paused` is set. The step clears it.
    #[reflect(@Tunability::Hidden)]
    pub single_step: bool,
    /// An edit longer than this is a teleport, so that a respawn does not launch the player. The
    /// default is 1 m. With `None`, every edit is motion.
    #[reflect(@Quantity::LENGTH.within(0.0, 1e6).starting_at(1.0))]
    pub teleport_distance: Option<f32>,
    /// No body goes faster, and no point of a body spins faster. The default is 400 m/s.
    #[reflect(@Quantity::SPEED.within(0.001, 1e6).usually(1.0, 1000.0))]
    pub max_speed: f32,
    /// How fast overlapping bodies part. The default is 3 m/s.
    #[reflect(@Quantity::SPEED.within(0.001, 1e6).usually(0.1, 30.0))]
    pub push_out_speed: f32,
    /// A body whose origin leaves this gets a [`DeathFlag`](crate::DeathFlag).
    #[reflect(@Quantity::LENGTH.starting_at(1000.0))]
    pub bounds: Option<Rect>,
    /// The side of the square that a particle of `Fluid` fills, from 0.01 m to 10 m. With `None`, the default, it is 0.1 m.
    #[reflect(@Quantity::LENGTH.within(0.01, 10.0).starting_at(0.1))]
    #[cfg_attr(not(feature = "fluids"), reflect(@Tunability::Hidden))]
    pub particle_size: Option<f32>,
    /// The most threads that a step uses, counting the one that runs it; 8 by default, and over 32 add nothing. The others
    /// come from Bevy's `ComputeTaskPool`. The result is the same for any number.
    #[reflect(@Quantity::NUMBER.within(1.0, 1024.0).usually(1.0, 16.0))]
    pub max_threads: usize,
    /// The widest vector instructions that a step uses.
    pub max_vector_level: VectorLevel,
}

impl Default for VerletSettings {
    fn default() -> Self {
        Self::for_units_per_meter(100.0)
    }
}

impl VerletSettings {
    /// The defaults for a world in which `units_per_meter` units make a metre.
    pub fn for_units_per_meter(units_per_meter: f32) -> Self {
        Self {
            gravity: Vec2::new(0.0, -9.83 * units_per_meter),
            units_per_meter,
            substep_hz: 240.0,
            sleeping: true,
            smoothing: true,
            paused: false,
            single_step: false,
            teleport_distance: Some(units_per_meter),
            max_speed: 400.0 * units_per_meter,
            push_out_speed: 3.0 * units_per_meter,
            bounds: None,
            particle_size: None,
            max_threads: 8,
            max_vector_level: VectorLevel::Best,
        }
    }

    /// Moves each length that is at its default for the old scale to its default for the new one.
    pub(crate) fn rescale_defaults(&mut self, old_units_per_meter: f32) {
        fn follow<T: PartialEq>(value: &mut T, old_default: T, new_default: T) {
            if *value == old_default {
                *value = new_default;
            }
        }
        let [old, new] = [old_units_per_meter, self.units_per_meter].map(|units| {
            if Self::SCALES.contains(&units) { Self::for_units_per_meter(units) } else { Self::default() }
        });
        follow(&mut self.gravity, old.gravity, new.gravity);
        follow(&mut self.teleport_distance, old.teleport_distance, new.teleport_distance);
        follow(&mut self.max_speed, old.max_speed, new.max_speed);
        follow(&mut self.push_out_speed, old.push_out_speed, new.push_out_speed);
    }

    /// The values of `units_per_meter` whose squares leave room to compute with.
    pub(crate) const SCALES: core::ops::RangeInclusive<f32> = 1e-6..=1e6;
}

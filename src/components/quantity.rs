//! Attributes that tell editors and presets what a reflected value is.

use core::f32::consts::PI;

use bevy::prelude::*;

/// Puts a reflected component of your own into the inspector and presets. It needs `Default`, too.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// /// This comment is its tooltip.
/// #[derive(Component, Reflect, Default)]
/// #[reflect(Component, Default, @Tunable)]
/// struct Jump {
///     #[reflect(@Quantity::SPEED.within(0.0, 50.0).usually(0.0, 15.0))]
///     speed: f32,
/// }
/// # App::new().register_type::<Jump>();
/// ```
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[type_path = "bevy_verlet2d"]
pub struct Tunable;

/// An attribute for a [`Tunable`] component, or a field of one, that can't be tuned fully.
#[derive(Reflect, Clone, Copy, Debug, PartialEq, Eq)]
#[type_path = "bevy_verlet2d"]
#[non_exhaustive]
pub enum Tunability {
    /// The inspector does not show it, and presets leave it out.
    Hidden,
    /// It is shown, but can't be edited.
    ReadOnly,
    /// Its values belong to a moment. They can be edited, but presets leave them out and a rewind undoes them.
    Momentary,
}

/// The unit and range of a reflected number, or of all the numbers within a field. See [`Tunable`].
///
/// The inspector shows lengths in metres, and ranges are given as shown.
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(opaque)]
#[type_path = "bevy_verlet2d"]
#[must_use]
pub struct Quantity {
    pub(crate) unit: &'static str,
    /// The power of length in it.
    lengths: i32,
    /// What is stored for each 1 that is shown, lengths aside.
    factor: f32,
    pub(crate) range: [f32; 2],
    pub(crate) usual: Option<[f32; 2]>,
    pub(crate) start: Option<f32>,
}

impl Quantity {
    /// With no unit.
    pub const NUMBER: Self = Self::new("", 0);
    /// In `Transform` units.
    pub const LENGTH: Self = Self::new("m", 1);
    /// In units per second.
    pub const SPEED: Self = Self::new("m/s", 1);
    /// In units per second squared.
    pub const ACCELERATION: Self = Self::new("m/s²", 1);
    /// In kg·units/s².
    pub const FORCE: Self = Self::new("N", 1).within(-1e8, 1e8);
    /// In kg·units²/s².
    pub const TORQUE: Self = Self::new("N·m", 2).within(-1e8, 1e8);
    /// In radians, shown as degrees.
    pub const ANGLE: Self = Self { factor: PI / 180.0, ..Self::new("°", 0) };

    pub(crate) const SIZE: Self = Self::LENGTH.within(0.001, 1e6).starting_at(0.5);
    pub(crate) const SPIN: Self = Self::new("rad/s", 0);
    pub(crate) const RATE: Self = Self::new("/s", 0).within(0.0, 1e4).usually(0.0, 10.0);

    /// Shown with `unit`, which has metres to the power of `lengths` in it.
    pub const fn new(unit: &'static str, lengths: i32) -> Self {
        Self { unit, lengths, factor: 1.0, range: [-1e6, 1e6], usual: None, start: None }
    }

    /// Nothing outside of this can be entered.
    pub const fn within(self, least: f32, most: f32) -> Self {
        Self { range: [least, most], ..self }
    }

    /// Gives it a slider over this range, which is logarithmic if it starts above 0.
    pub const fn usually(self, least: f32, most: f32) -> Self {
        Self { usual: Some([least, most]), ..self }
    }

    /// What the inspector starts it at, in place of a default that can't know the world's scale.
    pub const fn starting_at(self, start: f32) -> Self {
        Self { start: Some(start), ..self }
    }

    /// What is stored for each 1 that is shown.
    pub fn scale(&self, units_per_meter: f32) -> f32 {
        self.factor * units_per_meter.powi(self.lengths)
    }
}

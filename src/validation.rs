//! Bad values, and what to say about them.

use core::fmt;

use bevy::prelude::*;

use crate::{geometry::outline::ShapeError, state::impl_plain_value};

/// No length, speed or acceleration may be larger, so that the product of two is still finite.
const HUGE: f32 = 1e12;

/// A value that the engine can't use.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fault {
    subject: &'static str,
    /// Which part of a vector, if it is one.
    part: &'static str,
    flaw: Flaw,
}

#[derive(Clone, Copy, Debug)]
enum Flaw {
    Number { value: f32, requirement: &'static str },
    OutOfRange { value: f32, least: f32, most: f32 },
    Shape(ShapeError),
}

impl Fault {
    pub fn new(subject: &'static str, value: f32, requirement: &'static str) -> Self {
        Self { subject, part: "", flaw: Flaw::Number { value, requirement } }
    }

    pub fn in_shape(subject: &'static str, error: ShapeError) -> Self {
        Self { subject, part: "", flaw: Flaw::Shape(error) }
    }

    /// The same flaw, in something with another name.
    pub fn about(self, subject: &'static str) -> Self {
        Self { subject, ..self }
    }

    pub fn has_same_cause(&self, other: &Self) -> bool {
        self.subject == other.subject
    }

    /// What follows "until" in a message.
    pub fn cure(&self) -> &'static str {
        if matches!(self.flaw, Flaw::Shape(_)) { "that is mended" } else { "it is" }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { subject, part, flaw } = self;
        match flaw {
            Flaw::Number { value, requirement } if value.is_finite() && value.abs() >= 1e9 => {
                write!(formatter, "{subject}{part} is {value:e}; it must be {requirement}")
            }
            Flaw::Number { value, requirement } => {
                write!(formatter, "{subject}{part} is {value}; it must be {requirement}")
            }
            Flaw::OutOfRange { value, least, most } => {
                write!(formatter, "{subject}{part} is {value}; it must be from {least} to {most}")
            }
            Flaw::Shape(error) => write!(formatter, "in its {subject}, {error}"),
        }
    }
}

#[inline]
pub(crate) fn finite(subject: &'static str, value: f32) -> Result<f32, Fault> {
    if value.abs() <= HUGE {
        return Ok(value);
    }
    Err(Fault::new(subject, value, if value.is_finite() { "within ±1e12" } else { "finite" }))
}

#[inline]
pub(crate) fn finite_vector(subject: &'static str, value: Vec2) -> Result<Vec2, Fault> {
    finite(subject, value.x).map_err(|fault| Fault { part: " x", ..fault })?;
    finite(subject, value.y).map_err(|fault| Fault { part: " y", ..fault })?;
    Ok(value)
}

#[inline]
pub(crate) fn not_negative(subject: &'static str, value: f32) -> Result<f32, Fault> {
    if value < 0.0 { Err(Fault::new(subject, value, "0 or above")) } else { finite(subject, value) }
}

pub(crate) fn positive(subject: &'static str, value: f32) -> Result<f32, Fault> {
    if value > 0.0 { finite(subject, value) } else { Err(Fault::new(subject, value, "above 0")) }
}

/// Like [`positive`], with room for the mass of a star.
pub(crate) fn weighty(subject: &'static str, value: f32) -> Result<f32, Fault> {
    if value > HUGE && value.is_finite() { Ok(value) } else { positive(subject, value) }
}

/// A value's name, the value, and what that must be.
pub(crate) type Check = (&'static str, f32, Requirement);

#[derive(Clone, Copy)]
pub(crate) enum Requirement {
    Finite,
    NotNegative,
    Positive,
    Within(f32, f32),
}

/// Fails with the first that is not met.
pub(crate) fn check_all(checks: impl IntoIterator<Item = Check>) -> Result<(), Fault> {
    for (subject, value, requirement) in checks {
        finite(subject, value)?;
        match requirement {
            Requirement::NotNegative => _ = not_negative(subject, value)?,
            Requirement::Positive => _ = positive(subject, value)?,
            Requirement::Within(least, most) if !(least..=most).contains(&value) => {
                return Err(Fault { subject, part: "", flaw: Flaw::OutOfRange { value, least, most } });
            }
            Requirement::Finite | Requirement::Within(..) => {}
        }
    }
    Ok(())
}

/// An entity as messages name it: `"Crate" (12v0)`, or `Entity 12v0`.
pub(crate) fn describe(world: &World, entity: Entity) -> String {
    match world.get::<Name>(entity) {
        Some(name) => format!("\"{name}\" ({entity})"),
        None => format!("Entity {entity}"),
    }
}

/// 0 or above, with infinity for no limit.
pub(crate) fn unbounded(subject: &'static str, value: f32) -> Result<f32, Fault> {
    if value >= 0.0 { Ok(value.min(f32::MAX)) } else { Err(Fault::new(subject, value, "0 or above")) }
}

impl_plain_value!(Fault);

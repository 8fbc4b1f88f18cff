//! The rope builder.

use bevy::prelude::*;

use super::assembly::{AssemblyBuilder, at_least};
use crate::prelude::*;
use crate::validation::Requirement::*;

/// Builds a rope that is solid along its length, from points and [`Link`]s. The points run from its
/// start to its end.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// fn hang_a_lamp(mut commands: Commands) {
///     let lamp = commands.spawn((RigidBody, Gravity::default(), CircleCollider::new(20.0), Mass(5.0))).id();
///     Rope::new(Vec2::new(200.0, 200.0), Vec2::Y * 20.0).pinned().tied_to(lamp, Vec2::Y * 20.0).spawn(&mut commands);
/// }
/// # bevy::ecs::system::assert_is_system(hang_a_lamp);
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
pub struct Rope {
    /// In the world.
    pub start: Vec2,
    /// In the world. The rope is as long as the way here.
    pub end: Vec2,
    /// How many links it has; 20 by default.
    pub segments: u32,
    /// By default a fifth of a segment's length. Keep it under that length. At 0 it collides with nothing.
    pub thickness: Option<f32>,
    /// Of the whole rope, in kg; 1 by default.
    pub mass: f32,
    /// Of each point; 0.5 by default, so that the rope comes to rest.
    pub drag: f32,
    /// For the start and the end: an entity to use in place of a point there, and where on it.
    pub ties: [Option<(Entity, Vec2)>; 2],
    /// For the start and the end: whether a point there is [`Kinematic`].
    pub pins: [bool; 2],
}

impl Rope {
    /// A straight, loose rope.
    pub fn new(start: Vec2, end: Vec2) -> Self {
        Self { start, end, segments: 20, thickness: None, mass: 1.0, drag: 0.5, ties: [None; 2], pins: [false; 2] }
    }

    /// Sets the number of links.
    pub fn with_segments(self, segments: u32) -> Self {
        Self { segments, ..self }
    }

    /// Sets the thickness.
    pub fn with_thickness(self, thickness: f32) -> Self {
        Self { thickness: Some(thickness), ..self }
    }

    /// Sets the whole rope's mass.
    pub fn with_mass(self, mass: f32) -> Self {
        Self { mass, ..self }
    }

    /// Sets each point's drag.
    pub fn with_drag(self, drag: f32) -> Self {
        Self { drag, ..self }
    }

    /// Pins its start.
    pub fn pinned(self) -> Self {
        Self { pins: [true, self.pins[1]], ..self }
    }

    /// Pins its start and its end.
    pub fn pinned_at_both_ends(self) -> Self {
        Self { pins: [true; 2], ..self }
    }

    /// Ties its start to `anchor`, in `entity`'s own frame.
    pub fn tied_from(self, entity: Entity, anchor: Vec2) -> Self {
        Self { ties: [Some((entity, anchor)), self.ties[1]], ..self }
    }

    /// Ties its end to `anchor`, in `entity`'s own frame.
    pub fn tied_to(self, entity: Entity, anchor: Vec2) -> Self {
        Self { ties: [self.ties[0], Some((entity, anchor))], ..self }
    }

    /// With a bad value it warns, and spawns only the root.
    pub fn spawn(self, commands: &mut Commands) -> Assembly {
        let length = self.start.distance(self.end) / self.segments.max(1) as f32;
        let thickness = self.thickness.unwrap_or(0.2 * length);
        let count = (u64::from(self.segments) + 1).saturating_sub(self.ties.iter().flatten().count() as u64);
        let checks = [
            ("number of segments", self.segments as f32, at_least(1)),
            ("length", length, Positive),
            ("thickness", thickness, NotNegative),
        ];
        let mut builder = match AssemblyBuilder::new(commands, "Rope", (count, self.mass, self.drag), checks) {
            Ok(builder) => builder,
            Err(empty) => return empty,
        };
        let mut last = None;
        for index in 0..=self.segments {
            let end = [0, self.segments].iter().position(|&end| end == index);
            let (entity, anchor) = end.and_then(|end| self.ties[end]).unwrap_or_else(|| {
                let point = builder.point(self.start.lerp(self.end, index as f32 / self.segments as f32));
                builder.commands.entity(point).insert_if(Kinematic, || end.is_some_and(|end| self.pins[end]));
                (point, Vec2::ZERO)
            });
            if let Some((before, its_anchor)) = last.replace((entity, anchor)) {
                builder
                    .link(Link::rod(before, entity, length).with_anchors(its_anchor, anchor).with_thickness(thickness));
            }
        }
        builder.finish()
    }
}

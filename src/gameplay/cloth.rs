//! The cloth builder.

use bevy::prelude::*;

use super::assembly::{AssemblyBuilder, at_least};
use crate::prelude::*;
use crate::validation::Requirement::*;

/// Builds a sheet of points, with [`Link`]s along its rows and columns and a [`Skin`] over them. The
/// points run row by row from the top left. It collides with nothing unless they get colliders.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// fn hang_a_curtain(mut commands: Commands) {
///     let curtain = Cloth::new(Rect::new(-150.0, 0.0, 150.0, 200.0), 31, 21).pinned_every(5).spawn(&mut commands);
///     curtain.insert_on_all(&mut commands, Breakable::at_force(3000.0));
/// }
/// # bevy::ecs::system::assert_is_system(hang_a_curtain);
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
pub struct Cloth {
    /// In the world.
    pub rect: Rect,
    /// How many points it has across; 2 or more.
    pub columns: u32,
    /// How many it has from top to bottom; 2 or more.
    pub rows: u32,
    /// Of the whole cloth, in kg; 1 by default.
    pub mass: f32,
    /// Of each point; 0.5 by default.
    pub drag: f32,
    /// Above 0, the top corners and every so many points between them are [`Kinematic`].
    pub pin_interval: u32,
}

impl Cloth {
    /// A loose sheet that covers `rect`.
    pub fn new(rect: Rect, columns: u32, rows: u32) -> Self {
        Self { rect, columns, rows, mass: 1.0, drag: 0.5, pin_interval: 0 }
    }

    /// Sets the whole cloth's mass.
    pub fn with_mass(self, mass: f32) -> Self {
        Self { mass, ..self }
    }

    /// Sets each point's drag.
    pub fn with_drag(self, drag: f32) -> Self {
        Self { drag, ..self }
    }

    /// Pins the top corners, and every `interval`th point between them.
    pub fn pinned_every(self, interval: u32) -> Self {
        Self { pin_interval: interval, ..self }
    }

    /// With a bad value it warns, and spawns only the root.
    pub fn spawn(self, commands: &mut Commands) -> Assembly {
        let Self { rect, columns, rows, pin_interval, .. } = self;
        let checks = [
            ("number of columns", columns as f32, at_least(2)),
            ("number of rows", rows as f32, at_least(2)),
            ("width", rect.width(), Positive),
            ("height", rect.height(), Positive),
        ];
        let count = u64::from(columns) * u64::from(rows);
        let mut builder = match AssemblyBuilder::new(commands, "Cloth", (count, self.mass, self.drag), checks) {
            Ok(builder) => builder,
            Err(empty) => return empty,
        };
        let cells = UVec2::new(columns - 1, rows - 1);
        let mut skin = Skin::default();
        for index in 0..columns * rows {
            let uv = UVec2::new(index % columns, index / columns).as_vec2() / cells.as_vec2();
            let point = builder.point(rect.min + Vec2::new(uv.x, 1.0 - uv.y) * rect.size());
            let is_pinned = pin_interval > 0 && (index == cells.x || (index < columns && index % pin_interval == 0));
            builder.commands.entity(point).insert_if(Kinematic, || is_pinned);
            skin.uvs.push(uv);
        }
        // Columns come last, so that they have the last word on how far the cloth hangs.
        let pitch = rect.size() / cells.as_vec2();
        let points = builder.assembly.points.clone();
        let mut tie =
            |a: u32, b: u32, length: f32| builder.link(Link::rope(points[a as usize], points[b as usize], length));
        for index in (0..columns * rows).filter(|index| index % columns < cells.x) {
            tie(index, index + 1, pitch.x);
        }
        for index in 0..columns * cells.y {
            tie(index, index + columns, pitch.y);
        }

        for across in 0..cells.element_product() {
            let corner = across / cells.x * columns + across % cells.x;
            let below = corner + columns;
            let down = cells.x * rows + corner;
            skin.triangles.extend([[corner, below, corner + 1], [corner + 1, below, below + 1]]);
            skin.edges.extend([[across, down], [across + cells.x, down + 1]]);
        }
        builder.commands.entity(builder.assembly.root).insert(skin);
        builder.finish()
    }
}

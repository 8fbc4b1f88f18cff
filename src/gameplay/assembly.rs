//! What the builders make.

use bevy::prelude::*;

use crate::validation::{Check, Requirement, check_all};

use crate::{EntitiesTemplate, prelude::*};

/// The most points that a builder makes.
const MAX_POINTS: u64 = 1 << 20;

/// The entities of a [`Rope`], a [`Cloth`] or a [`SoftBody`]. The builder returns it, and puts a copy
/// on the root.
///
/// The points and links are plain entities, and children of the root. Pin a point by making it
/// [`Kinematic`], cut a link by despawning it, and despawn the root to remove them all. The lists
/// keep what has been despawned since, so that an index always means the same one.
#[derive(Component, Reflect, FromTemplate, Clone, Debug, PartialEq)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[type_path = "bevy_verlet2d"]
#[non_exhaustive]
#[reflect(@Tunability::ReadOnly)]
pub struct Assembly {
    /// The parent of all the rest.
    #[entities]
    pub root: Entity,
    /// The bodies.
    #[entities]
    #[template(EntitiesTemplate)]
    pub points: Vec<Entity>,
    /// The [`Link`]s between them.
    #[entities]
    #[template(EntitiesTemplate)]
    pub links: Vec<Entity>,
}

impl Assembly {
    /// Gives every point and every link a copy of `bundle`, such as layers, materials or `Breakable`.
    pub fn insert_on_all(&self, commands: &mut Commands, bundle: impl Bundle + Clone) {
        for &entity in self.points.iter().chain(&self.links) {
            commands.entity(entity).try_insert(bundle.clone());
        }
    }
}

/// The triangles that cover a [`Cloth`] or a [`SoftBody`]. It is on the root.
///
/// With the feature `mesh`, the root gets a `Mesh2d` that follows the points, so all that it needs to
/// be drawn is a material. A triangle is left out once one of its links or points is gone.
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
#[non_exhaustive]
#[reflect(@Tunability::ReadOnly)]
pub struct Skin {
    /// One for each of the [`Assembly`]'s points. Any more are for a vertex at the mean of those.
    pub uvs: Vec<Vec2>,
    /// Indices into `uvs`.
    pub triangles: Vec<[u32; 3]>,
    /// For each triangle, the two that it needs among the assembly's links.
    pub edges: Vec<[u32; 2]>,
}

/// For a builder's count of points, or of links.
pub(super) const fn at_least(least: u32) -> Requirement {
    Requirement::Within(least as f32, MAX_POINTS as f32)
}

/// An assembly that is being spawned.
pub(super) struct AssemblyBuilder<'a, 'w, 's> {
    pub commands: &'a mut Commands<'w, 's>,
    pub assembly: Assembly,
    /// Of each point.
    mass: f32,
    drag: f32,
}

impl<'a, 'w, 's> AssemblyBuilder<'a, 'w, 's> {
    /// With a bad value it warns, and gives an assembly that is only a root.
    pub fn new(
        commands: &'a mut Commands<'w, 's>,
        name: &str,
        (count, mass, drag): (u64, f32, f32),
        checks: impl IntoIterator<Item = Check>,
    ) -> Result<Self, Assembly> {
        let root = commands.spawn(Transform::default()).id();
        #[cfg(any(feature = "mesh", feature = "inspector"))]
        commands.entity(root).insert(Visibility::default());
        let assembly = Assembly { root, points: Vec::new(), links: Vec::new() };
        let builder = Self { commands, assembly, mass: mass / count as f32, drag };
        let common = [("mass", mass, Requirement::Positive), ("drag", drag, Requirement::NotNegative)];
        let count = [("number of points", count as f32, Requirement::Within(1.0, MAX_POINTS as f32))];
        if let Err(fault) = check_all(checks.into_iter().chain(common).chain(count)) {
            warn!("{name}: its {fault}. Only its root is spawned.");
            return Err(builder.finish());
        }
        Ok(builder)
    }

    pub fn point(&mut self, at: Vec2) -> Entity {
        let body = (PriorPosition::default(), Gravity::default(), Mass(self.mass), LinearDrag(self.drag));
        let point =
            self.commands.spawn((body, Transform::from_translation(at.extend(0.0)), ChildOf(self.assembly.root))).id();
        self.assembly.points.push(point);
        point
    }

    /// Returns its index.
    pub fn link(&mut self, link: Link) -> u32 {
        self.assembly.links.push(self.commands.spawn((link, ChildOf(self.assembly.root))).id());
        self.assembly.links.len() as u32 - 1
    }

    pub fn finish(self) -> Assembly {
        self.commands.entity(self.assembly.root).insert(self.assembly.clone());
        self.assembly
    }
}

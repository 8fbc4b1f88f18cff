//! The tiles of a layer that no `Tile` can stand for. They are merged, a square of cells at a time.

use std::collections::{BTreeMap, BTreeSet};

use bevy::prelude::*;

use super::outlines::Outline;
use crate::{
    components::{PolygonCollider, PolylineCollider, TerrainCollider},
    geometry::outline::ShapeError,
    levels::surface::Surface,
    validation::describe,
};

/// An edit makes this many cells each way anew.
const SIDE: u32 = 16;

#[derive(Default)]
pub(super) struct Patches {
    squares: BTreeMap<[u32; 2], Square>,
    stale: BTreeSet<[u32; 2]>,
}

#[derive(Default)]
struct Square {
    /// In the layer's frame.
    cells: BTreeMap<[u32; 2], Vec<(Surface, Outline)>>,
    /// They last through edits, along with whatever the game has put on them.
    solids: Vec<(Surface, Entity)>,
    lines: Vec<(Surface, Outline, Entity)>,
}

impl Patches {
    pub fn set(&mut self, cell: UVec2, outlines: Vec<(Surface, Outline)>) {
        let square: [u32; 2] = (cell / SIDE).into();
        let old: Option<&Vec<(Surface, Outline)>> =
            self.squares.get(&square).and_then(|it| it.cells.get(&cell.to_array()));
        if old.map_or(&[][..], Vec::as_slice) != outlines {
            self.squares.entry(square).or_default().cells.insert(cell.into(), outlines);
            self.stale.insert(square);
        }
    }

    /// Returns the colliders that it had to spawn.
    pub fn renew(&mut self, world: &mut World, layer: Entity) -> Vec<Entity> {
        let mut spawned: Vec<Entity> = Vec::new();
        for square in core::mem::take(&mut self.stale) {
            let square: &mut Square = self.squares.entry(square).or_default();
            let mut spawn = |world: &mut World, surface: Surface| {
                let mut entity: EntityWorldMut = world.spawn((Transform::default(), ChildOf(layer)));
                surface.put_on(&mut entity);
                spawned.push(entity.id());
                entity.id()
            };
            square.renew_solids(world, &mut spawn);
            square.renew_lines(world, &mut spawn);
        }
        spawned
    }
}

impl Square {
    fn renew_solids(&mut self, world: &mut World, spawn: &mut impl FnMut(&mut World, Surface) -> Entity) {
        // A restore despawns the colliders that are newer than its snapshot.
        self.solids.retain(|&(_, entity)| world.get_entity(entity).is_ok());
        let solids = || self.cells.values().flatten().filter(|(_, outline)| outline.is_solid);
        for &(surface, _) in solids() {
            if self.solids.iter().all(|&(known, _)| known != surface) {
                self.solids.push((surface, spawn(world, surface)));
            }
        }
        for &(surface, entity) in &self.solids {
            let Ok(mut entity) = world.get_entity_mut(entity) else { continue };
            // The tiles are drawn whole, whatever a `Cut` has done to it.
            entity.remove::<TerrainCollider>();
            match PolygonCollider::with_islands(solids().filter(|it| it.0 == surface).map(|it| it.1.points.clone())) {
                Ok(polygon) => _ = entity.insert(polygon),
                Err(ShapeError::NoArea | ShapeError::TooFewPoints { .. }) => _ = entity.remove::<PolygonCollider>(),
                Err(error) => warn!("{}: in the shapes of its tiles, {error}.", describe(entity.world(), entity.id())),
            }
        }
    }

    fn renew_lines(&mut self, world: &mut World, spawn: &mut impl FnMut(&mut World, Surface) -> Entity) {
        let mut old: Vec<(Surface, Outline, Entity)> = core::mem::take(&mut self.lines);
        old.retain(|&(.., entity)| world.get_entity(entity).is_ok());
        for (surface, outline) in self.cells.values().flatten().filter(|(_, outline)| !outline.is_solid) {
            if let Some(place) = old.iter().position(|known| (&known.0, &known.1) == (surface, outline)) {
                self.lines.push(old.remove(place));
            } else if let Ok(line) = PolylineCollider::open(outline.points.clone()) {
                let entity: Entity = spawn(world, *surface);
                world.entity_mut(entity).insert(line);
                self.lines.push((*surface, outline.clone(), entity));
            }
        }
        for (.., entity) in old {
            _ = world.try_despawn(entity);
        }
    }
}

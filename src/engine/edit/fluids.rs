//! What the bridge asks of the fluids that needs the solids too.

use bevy::{ecs::entity::Entity, math::Vec2};

use crate::engine::{
    Engine, Step,
    broad_phase::MapId,
    collider::{ColliderId, PieceId},
    fluid::{FluidField, FluidId, Nozzle, Particle, Region, TooMany},
};

impl Engine {
    pub fn fill_with_fluid(&mut self, fluid: FluidId, region: &Region) -> Result<(), TooMany> {
        self.fluids.fill(fluid, region, view!(self))
    }

    /// As `Fluids::emit`.
    pub fn emit_fluid(&mut self, fluid: FluidId, nozzle: &Nozzle, rows: &mut f32, seconds: f32) -> Result<(), TooMany> {
        self.fluids.emit(fluid, nozzle, (rows, seconds), view!(self))
    }

    pub fn remove_fluid_in(&mut self, region: &Region) {
        self.fluids.remove_in(region, self.level());
    }

    /// As `Fluids::open_drain`.
    pub fn open_drain(&mut self, entity: Entity, region: Region) {
        self.fluids.open_drain(entity, region, self.level());
    }

    /// As `Fluids::wake_in`.
    pub fn wake_fluid_in(&mut self, region: &Region) -> Vec<usize> {
        self.fluids.wake_in(region, self.level())
    }

    pub fn visit_fluid_in(&self, region: &Region, visit: impl FnMut(&Particle)) {
        self.fluids.visit(region, self.level(), visit);
    }

    /// Follows all of a step's edits to the fluids.
    pub fn accelerate_fluids(&mut self, fields: &[FluidField], step: &Step) {
        self.fluids.age(step.seconds, self.level());
        self.fluids.accelerate(fields, step.meters(1.0) * step.meters(1.0));
    }

    pub fn region_of(&self, colliders: impl Iterator<Item = ColliderId>, map: Option<MapId>) -> Region {
        let mut region = Region::default();
        for id in colliders {
            region.add(&self.placed(id));
        }
        if let Some((spec, cells)) = map.map(|id| self.map(id)) {
            for cell in cells.iter().enumerate().filter_map(|(index, &it)| spec.placed(spec.grid.cell_of(index), it)) {
                region.add(&cell);
            }
        }
        region
    }

    /// Wakes the fluid near a solid that comes or goes. The cells that maps lend were there all along.
    pub(super) fn disturb_fluid_near(&mut self, id: ColliderId) {
        let placed = view!(self).placed(id);
        if !placed.spec.roles.sensor && PieceId::as_cell(placed.label.order.piece).is_none() {
            self.fluids.disturb(|| placed.bounds());
        }
    }

    /// Likewise for one cell of a map, or for all of it.
    pub(super) fn disturb_fluid_in_map(&mut self, id: MapId, cell: Option<usize>) {
        let spec = &self.tile_maps.map(id).spec;
        let around = |index: usize| {
            let center: Vec2 =
                spec.common.position + spec.common.axis.rotate(spec.grid.center_of(spec.grid.cell_of(index)));
            crate::geometry::Aabb::around(center, Vec2::splat(0.5 * spec.grid.pitch.length()))
        };
        self.fluids.disturb(|| cell.map_or(spec.bounds(), around));
    }
}

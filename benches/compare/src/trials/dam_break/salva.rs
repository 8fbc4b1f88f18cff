//! salva2d's bare step, with its DFSPH solver at its defaults. Its threads are Rayon's.

use bevy::math::{UVec2, Vec2};
use salva2d::{
    LiquidWorld,
    kernel::CubicSplineKernel,
    math::Vector,
    object::{Boundary, Fluid, FluidHandle},
    solver::{ArtificialViscosity, DFSPHSolver},
};

use super::{Dam, Liquid, SIZE};
use crate::quality::HERTZ;

pub struct Water {
    world: LiquidWorld,
    fluid: FluidHandle,
    substeps: u32,
}

pub fn build(dam: &Dam, substeps: u32) -> Water {
    // It gives a particle 0.8 of the square around it.
    let radius: f32 = 0.5 * SIZE / 0.8_f32.sqrt();
    let mut world = LiquidWorld::new(DFSPHSolver::<CubicSplineKernel, CubicSplineKernel>::new(), radius, 2.0, 1.0);
    let cells: UVec2 = (dam.block / SIZE).round().as_uvec2();
    let place = |x: f32, y: f32| Vector::new(x * SIZE, y * SIZE);
    let block = (0..cells.y).flat_map(|y| (0..cells.x).map(move |x| place(x as f32 + 0.5, y as f32 + 0.5)));
    let mut fluid = Fluid::new(block.collect(), radius, 1.0, Default::default());
    fluid.nonpressure_forces.push(Box::new(ArtificialViscosity::new(0.01, 0.0)));
    let fluid: FluidHandle = world.add_fluid(fluid);
    // The walls are two particles thick.
    let UVec2 { x: columns, y: rows } = (dam.tank / SIZE).round().as_uvec2();
    let mut walls: Vec<Vector<f32>> = Vec::new();
    for out in [0.5, 1.5] {
        walls.extend((0..columns + 4).map(|x| place(x as f32 - 1.5, -out)));
        walls.extend((0..rows).flat_map(|y| [-out, columns as f32 + out].map(|x| place(x, y as f32 + 0.5))));
    }
    world.add_boundary(Boundary::new(walls, Default::default()));
    Water { world, fluid, substeps }
}

impl Liquid for Water {
    fn step(&mut self) {
        for _ in 0..self.substeps {
            self.world.step(1.0 / (HERTZ as f32 * self.substeps as f32), &Vector::new(0.0, -10.0));
        }
    }

    fn positions(&self) -> Vec<Vec2> {
        self.world.fluids()[self.fluid].positions.iter().map(|it| Vec2::new(it.x, it.y)).collect()
    }
}

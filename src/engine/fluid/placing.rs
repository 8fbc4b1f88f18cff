//! Adds particles: as they were saved, to fill a region, or from a nozzle.

use bevy::math::{DVec2, IVec2, Vec2};

use super::{
    Fluids, Region,
    density::compression_of,
    grid,
    particle::{FluidId, Particle},
    scale::LATTICE,
};
use crate::{
    engine::{
        broad_phase::{QueryView, Wanted},
        parallel::Workers,
    },
    geometry::{
        Aabb, Shape,
        math::{clamp, max, min, unrotate},
        nearest,
    },
};

pub(crate) const MAX_PARTICLES: usize = 1_000_000;

/// There would be more than [`MAX_PARTICLES`]. It has how many were to be added.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TooMany(pub f32);

/// Saved particles start with up to this much compression, since a deep pool has it by its weight.
const SAVED_COMPRESSION: f32 = 0.05;

/// No particle is put within this many sizes of a solid.
const FROM_SOLIDS: f32 = 0.2;

/// Nor within this many of another: by a fill, and by a nozzle, which must work under water too.
const FILL_SPACING: f32 = 0.8;
const NOZZLE_SPACING: f32 = 0.25;

/// A nozzle drives the particles within this many sizes before it.
const MOUTH: f32 = 2.0;

/// A nozzle stops while most particles within this many sizes are compressed by over this share, as they are at the foot
/// of a pool about 300 deep.
const GAUGE: f32 = 3.0;
const STALLING_COMPRESSION: f32 = 0.08;

/// A lattice is stretched by up to this share, to fit a whole number of columns.
const STRETCH: f32 = 0.08;

/// A mouth that rows of particles leave.
pub(crate) struct Nozzle {
    pub center: Vec2,
    pub width: f32,
    /// Of the fluid against the mouth, and of the mouth itself.
    pub velocity: Vec2,
    pub carried: Vec2,
    pub lifetime: f32,
}

impl Fluids {
    fn check_room(&self, count: f32) -> Result<(), TooMany> {
        if count <= MAX_PARTICLES.saturating_sub(self.count()) as f32 { Ok(()) } else { Err(TooMany(count)) }
    }

    fn particle(&mut self, fluid: FluidId, position: DVec2, velocity: Vec2, lifetime: f32) -> Particle {
        let acceleration: Vec2 = self.specs[usize::from(fluid.0)].gravity_in(self.gravity);
        let expires: f64 = self.clock + f64::from(lifetime);
        self.made = self.made.wrapping_add(1);
        // Multiples of the golden ratio are spread evenly.
        let roughness: i16 = (self.made.wrapping_mul(0x9E37_79B9) >> 16) as i16;
        Particle { position, velocity, acceleration, expires, fluid, roughness, is_new: true, ..Particle::default() }
    }

    /// Each is a position, a velocity and a lifetime. They are taken wherever they are.
    pub fn add(&mut self, fluid: FluidId, saved: impl Iterator<Item = (Vec2, Vec2, f32)>) {
        for (position, velocity, lifetime) in saved {
            let particle: Particle = self.particle(fluid, position.as_dvec2(), velocity, lifetime);
            self.awake.push(Particle { slack: -SAVED_COMPRESSION, ..particle });
        }
    }

    /// Fills what is free of `region` with a hexagonal lattice, from the bottom up.
    pub(in crate::engine) fn fill(&mut self, fluid: FluidId, region: &Region, view: QueryView) -> Result<(), TooMany> {
        let size: f32 = self.scale.size;
        let pieces = || region.pieces.iter().filter(|(shape, ..)| shape.area() > 0.0);
        let bounds: Aabb = region.bounds();
        let sides: Vec2 = (bounds.max - bounds.min) / size;
        if pieces().next().is_none() {
            return Ok(());
        }
        self.check_room(max(pieces().map(|(shape, ..)| shape.area() / size / size).sum(), sides.max_element()))?;
        let columns: f32 = max(libm::roundf(sides.x / LATTICE[0]), 1.0);
        let across: f32 = LATTICE[0] * clamp(sides.x / (columns * LATTICE[0]), 1.0 - STRETCH, 1.0 + STRETCH);
        let pitch: DVec2 = (Vec2::new(across, 1.0 / across) * size).as_dvec2();
        let origin: DVec2 =
            DVec2::new(f64::from(bounds.center().x) - 0.5 * f64::from(columns) * pitch.x, bounds.min.y.into());
        let place_of =
            |cell: IVec2| origin + (cell.as_dvec2() + DVec2::new(0.25 + 0.5 * f64::from(cell.y & 1), 0.5)) * pitch;

        let mut cells: Vec<[i32; 2]> = Vec::new();
        for (shape, center, axis) in pieces() {
            let own: Aabb = shape.bounds(*axis).shifted(*center);
            let [low, high]: [IVec2; 2] = [own.min, own.max].map(|it| ((it.as_dvec2() - origin) / pitch).as_ivec2());
            for row in low.y..=high.y {
                let mut column: i32 = low.x - 1;
                while column <= high.x {
                    let offset: Vec2 = (place_of(IVec2::new(column, row)) - center.as_dvec2()).as_vec2();
                    let distance: f32 = shape.surface_near(unrotate(*axis, offset)).distance;
                    cells.extend((distance <= 0.0).then_some([row, column]));
                    column += ((f64::from(distance) / pitch.x) as i32).max(1);
                }
            }
        }
        cells.sort_unstable();
        cells.dedup();
        self.sort(&Workers::ALONE);
        let places = cells.into_iter().map(|[row, column]| place_of(IVec2::new(column, row)));
        let free: Vec<DVec2> =
            places.filter(|&it| self.is_free(fluid, [it.as_vec2(); 2], FILL_SPACING, view)).collect();
        self.check_room(free.len() as f32)?;
        for position in free {
            let particle: Particle = self.particle(fluid, position, Vec2::ZERO, f32::INFINITY);
            self.awake.push(particle);
        }
        Ok(())
    }

    /// Lets out what passes the nozzle in `seconds`. `rows` counts the rows that have passed, less pairs of them.
    pub(in crate::engine) fn emit(
        &mut self,
        fluid: FluidId,
        nozzle: &Nozzle,
        (rows, seconds): (&mut f32, f32),
        view: QueryView,
    ) -> Result<(), TooMany> {
        let size: f32 = self.scale.size;
        let Some(ahead) = nozzle.velocity.try_normalize() else { return Ok(()) };
        let columns: f32 = max(libm::roundf(nozzle.width / (LATTICE[0] * size)), 1.0);
        let across: f32 = nozzle.width / columns;
        // So the flow is the width times the speed, whatever the rounding.
        let between_rows: f32 = size * size / across;
        let passed: f32 = *rows + nozzle.velocity.length() * seconds / between_rows;
        let due: core::ops::Range<u32> = *rows as u32..passed as u32;
        self.check_room(max(libm::floorf(passed) - libm::floorf(*rows), 0.0) * columns)?;
        *rows = passed - 2.0 * libm::floorf(0.5 * passed);
        if self.stalls(nozzle, view) {
            return Ok(());
        }
        self.clear_mouth(nozzle, ahead, view);
        let mut new: Vec<Particle> = Vec::new();
        for (row, column) in due.flat_map(|row| (0..columns as u32).map(move |column| (row, column))) {
            let stagger: f32 = if columns > 1.0 { 0.25 + 0.5 * (row & 1) as f32 } else { 0.5 };
            let mouth: Vec2 = nozzle.center + ahead.perp() * ((column as f32 + stagger) * across - 0.5 * nozzle.width);
            let lead: Vec2 = ahead * ((passed - (row + 1) as f32) * between_rows);
            if self.is_free(fluid, [mouth, mouth + lead], min(NOZZLE_SPACING, 0.5 * between_rows / size), view) {
                let position: DVec2 = mouth.as_dvec2() + lead.as_dvec2();
                new.push(self.particle(fluid, position, nozzle.velocity + nozzle.carried, nozzle.lifetime));
            }
        }
        self.awake.append(&mut new);
        Ok(())
    }

    /// Whether the fluid around a nozzle presses back harder than it can pump, as in a room that is full.
    fn stalls(&self, nozzle: &Nozzle, view: QueryView) -> bool {
        let range: f32 = self.scale.range();
        let around: Aabb = Aabb::around(nozzle.center, Vec2::splat(GAUGE * self.scale.size));
        let (mut count, mut pressed): (usize, usize) = (0, 0);
        for particles in self.sorted_near(around, view) {
            for index in grid::within(particles, around, range) {
                count += 1;
                pressed += usize::from(compression_of(&particles[index], particles, range) > STALLING_COMPRESSION);
            }
        }
        2 * pressed > count
    }

    /// The sorted lists that may have particles in `region`.
    fn sorted_near(&self, region: Aabb, view: QueryView) -> impl Iterator<Item = &[Particle]> {
        let pools = self.pools.near(region, view.level).map(|(_, pool)| &pool.particles[..]);
        [&self.awake[..self.sorted]].into_iter().chain(pools)
    }

    /// Brings the particles before a nozzle up to its speed, or it would be choked under water.
    fn clear_mouth(&mut self, nozzle: &Nozzle, ahead: Vec2, view: QueryView) {
        let half_size = Vec2::new(0.5 * MOUTH * self.scale.size, 0.5 * max(nozzle.width, self.scale.size));
        let mouth =
            Region { pieces: vec![(Shape::Box { half_size }, nozzle.center + ahead * half_size.x, ahead)], host: None };
        for index in self.wake_in(&mouth, view.level) {
            let Particle { position, velocity, fluid, .. } = self.awake[index];
            let lag: f32 = ahead.dot(nozzle.velocity + nozzle.carried - velocity);
            if lag > 0.0 && self.is_clear(fluid, [nozzle.center, position.as_vec2()], view) {
                self.kick(index, ahead * lag);
            }
        }
    }

    /// Whether no solid is on the way to `to`, and no sorted particle within `spacing` sizes of it.
    fn is_free(&self, fluid: FluidId, [from, to]: [Vec2; 2], spacing: f32, view: QueryView) -> bool {
        let spacing: f32 = spacing * self.scale.size;
        let around: Aabb = Aabb::around(to, Vec2::splat(spacing));
        let is_taken: bool = self.sorted_near(around, view).any(|particles| {
            grid::within(particles, around, self.scale.range())
                .any(|it| particles[it].position.as_vec2().distance(to) < spacing)
        });
        !is_taken && grid::is_in_reach(to.as_dvec2(), self.scale.range()) && self.is_clear(fluid, [from, to], view)
    }

    fn is_clear(&self, fluid: FluidId, [from, to]: [Vec2; 2], view: QueryView) -> bool {
        let clearance: f32 = FROM_SOLIDS * self.scale.size;
        let path: Shape = Shape::Capsule { half_length: 0.5 * from.distance(to), radius: 0.0 };
        let mut is_clear: bool = true;
        view.visit_region(Wanted::All, Aabb { min: from.min(to), max: from.max(to) }.grown(clearance), |solid| {
            if !solid.spec.roles.sensor && solid.up.is_none() && self.specs[usize::from(fluid.0)].meets(solid.spec) {
                let offset: Vec2 = from.midpoint(to) - solid.center;
                let distance: f32 = match (to - from).try_normalize() {
                    Some(way) => nearest(solid.turned(), (&path, way), offset).distance,
                    None => solid.shape.surface_near(unrotate(solid.axis, offset)).distance,
                };
                is_clear &= distance >= clearance;
            }
        });
        is_clear
    }
}

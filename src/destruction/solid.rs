//! Reads what is to be cut: where it is, and the outline and density of each of its colliders.

use bevy::{
    math::{DAffine2, DVec2},
    prelude::*,
};

use crate::{
    bridge::{SolidFrames, is_alive, solid_frames},
    components::*,
    geometry::{
        Frame,
        outline::{Lattice, Region, Ring, rounded_outline},
    },
    hierarchy::{MAX_DEPTH, is_disabled},
    validation::{Fault, finite_vector, weighty},
};

/// A body or a static collider. Cuts are worked out in its *plane*: its own frame, with the scale already applied.
pub(super) struct Target {
    pub entity: Entity,
    pub is_a_body: bool,
    /// From its plane to the world.
    pub pose: DAffine2,
    pub frames: SolidFrames,
    units_per_meter: f64,
    /// A piece that is thinner is dropped.
    pub sliver: f64,
}

/// The colliders of one entity.
pub(super) struct Part {
    pub entity: Entity,
    /// From its own frame to the target's plane.
    pub place: DAffine2,
    /// The same for its picture, which no `IgnoreScale` shrinks.
    #[cfg_attr(not(feature = "mesh"), expect(dead_code))]
    pub drawn_place: DAffine2,
    /// In the target's plane.
    pub region: Region,
    /// In kg per square unit. It leaves out the body's own `Mass`.
    pub density: f64,
}

/// The outlines and the holes of one collider.
type Drawing = [Vec<Ring>; 2];

pub(super) fn affine_of(frame: Frame) -> DAffine2 {
    let axis: DVec2 = frame.rotor.axis().as_dvec2().normalize();
    DAffine2::from_cols(
        axis * f64::from(frame.scale.x),
        axis.perp() * f64::from(frame.scale.y),
        frame.position.as_dvec2(),
    )
}

impl Target {
    pub fn of(world: &World, entity: Entity, units_per_meter: f32, sliver: f32) -> Result<Self, Fault> {
        let frames: SolidFrames = solid_frames(world, world.entity(entity))?;
        Ok(Self {
            entity,
            is_a_body: world.get::<PriorPosition>(entity).is_some(),
            pose: affine_of(Frame { scale: Vec2::ONE, ..frames.own }),
            frames,
            units_per_meter: units_per_meter.into(),
            sliver: sliver.into(),
        })
    }

    /// From the frame of its own colliders and anchors to its plane.
    pub fn scaling(&self) -> DAffine2 {
        DAffine2::from_scale(self.frames.shape_scale.as_dvec2())
    }

    /// Likewise for its picture.
    #[cfg(feature = "mesh")]
    pub fn drawn_scaling(&self) -> DAffine2 {
        DAffine2::from_scale(self.frames.own.scale.as_dvec2())
    }

    /// In kg per square unit.
    pub fn density_of(&self, world: &World, part: Entity) -> Result<f64, Fault> {
        let density: Density = world.get(part).or_else(|| world.get(self.entity)).copied().unwrap_or_default();
        Ok(f64::from(weighty("Density", density.0)?) / (self.units_per_meter * self.units_per_meter))
    }

    /// Its own colliders first, and then those of its descendants in order. There is at least one, and all have one lattice.
    /// Lines are no parts, and nor are sensors on a solid body.
    pub fn parts(&self, world: &World) -> Result<Vec<Part>, String> {
        let mut drawn: Vec<(Entity, [DAffine2; 2], Vec<Drawing>)> = Vec::new();
        for entity in self.members(world) {
            let SolidFrames { own, shape_scale } = self.frames.of_part(world, self.entity, entity)?;
            let frame = Frame { scale: shape_scale, ..own };
            let shapes: Vec<Drawing> = shapes_of(entity, frame, self.is_a_body)?;
            drawn.extend((!shapes.is_empty()).then(|| (entity.id(), [frame, own].map(affine_of), shapes)));
        }
        let lattice =
            Lattice::around(drawn.iter().flat_map(|it| &it.2).flat_map(|[outlines, _]| outlines).flatten().copied());
        let mut parts: Vec<Part> = Vec::new();
        for (entity, [place, drawn_place], shapes) in drawn {
            let regions = shapes.iter().map(|[outlines, holes]| Region::fill(lattice, outlines, holes));
            let Some(region) = regions.reduce(|a, b| a.union(&b)).filter(|it| !it.is_empty()) else { continue };
            let density: f64 = match world.get::<Mass>(entity).filter(|_| entity != self.entity) {
                Some(mass) => f64::from(weighty("Mass", mass.0)?) / region.measure().area,
                None => self.density_of(world, entity)?,
            };
            parts.push(Part { entity, place, drawn_place, region, density });
        }
        if parts.is_empty() {
            return Err(
                "it has no collider to cut. Lines have no area, and a static TileCollider is edited with `set`".into(),
            );
        }
        Ok(parts)
    }

    fn members<'w>(&self, world: &'w World) -> Vec<EntityRef<'w>> {
        let mut members: Vec<EntityRef> = Vec::new();
        let mut due: Vec<(EntityRef, usize)> = vec![(world.entity(self.entity), 0)];
        while let Some((entity, depth)) = due.pop() {
            let is_there = |child: &EntityRef| is_alive(world, child.id()) && !is_disabled(world, *child);
            if depth == 0 || (is_there(&entity) && !entity.contains::<Sensor>()) {
                members.push(entity);
            }
            let children =
                entity.get::<Children>().filter(|_| self.is_a_body && depth < MAX_DEPTH).into_iter().flatten();
            let children = children.rev().filter_map(|&child| world.get_entity(child).ok());
            due.extend(children.filter(|child| !child.contains::<PriorPosition>()).map(|child| (child, depth + 1)));
        }
        members
    }
}

/// Each of the entity's solid colliders, in the frame that `frame` is given in.
fn shapes_of(entity: EntityRef, frame: Frame, is_on_a_body: bool) -> Result<Vec<Drawing>, Fault> {
    let scaled: DAffine2 = affine_of(frame);
    let unscaled: DAffine2 = affine_of(Frame { scale: Vec2::ONE, ..frame });
    let ring = |points: &[Vec2]| points.iter().map(|it| scaled.transform_point2(it.as_dvec2())).collect::<Ring>();
    let rounded = |core: Vec2, radius: f32| {
        let outline: Ring = rounded_outline(core.as_dvec2(), radius.into());
        [vec![outline.into_iter().map(|point| unscaled.transform_point2(point)).collect()], Vec::new()]
    };
    let mut shapes: Vec<Drawing> = Vec::new();
    for_each_component!(shapes, S => if let Some(shape) = entity.get::<S>() {
        shape.define(frame.scale, 0.0)?;
        shapes.extend(match shape.figure() {
            Figure::Rectangle { size, radius } => {
                let (core, radius) = core_and_radius(size, radius, frame.scale);
                Some(rounded(core, radius))
            }
            Figure::Round { radius, length } => {
                let scale: f32 = round_scale(frame.scale);
                Some(rounded(Vec2::Y * 0.5 * length * scale, radius * scale))
            }
            Figure::Polygon { first, islands, holes } => {
                let outlines = [first].into_iter().chain(islands.iter().map(Vec::as_slice));
                Some([outlines.map(ring).collect(), holes.iter().map(|hole| ring(hole)).collect()])
            }
            Figure::Terrain(terrain) => Some(terrain.region().rings(scaled)),
            Figure::Line { .. } => None,
        });
    });
    if let Some(map) = entity.get::<TileCollider>().filter(|_| is_on_a_body) {
        let cells =
            map.symbols(TileCollider::MAX_CELLS_ON_A_BODY).map_err(|error| Fault::in_shape("TileCollider", error))?;
        finite_vector("TileCollider cell size", map.cell_size)?;
        // Each corner comes from whole numbers, so neighbours share it to the bit.
        let outline = |index: usize| {
            let cell: Vec2 = UVec2::new(index as u32 % map.size().x, index as u32 / map.size().x).as_vec2();
            let corners = map.get(cell.as_ivec2()).unwrap_or_default().corners().iter();
            ring(&Vec::from_iter(corners.map(|&it| (cell + 0.5 + it - 0.5 * map.size().as_vec2()) * map.cell_size)))
        };
        shapes.push([(0..cells.len()).map(outline).collect(), Vec::new()]);
    }
    Ok(shapes)
}

/// Takes off whatever would give the entity the shape of its picture again.
pub(super) fn stop_following_art(_entity: &mut EntityWorldMut) {
    #[cfg(feature = "sprite")]
    _entity.remove::<crate::art::SpriteCollider>();
    #[cfg(feature = "mesh")]
    _entity.remove::<crate::art::MeshCollider>();
}

/// Takes off the colliders that [`Target::parts`] reads.
pub(super) fn strip(entity: &mut EntityWorldMut, is_on_a_body: bool) {
    stop_following_art(entity);
    for_each_component!(shapes, S => if !S::IS_LINE && entity.contains::<S>() {
        entity.remove::<S>();
    });
    if is_on_a_body {
        entity.remove::<TileCollider>();
    }
}

//! Reads an entity's colliders: where they are, what they are made of, and what they weigh.

use core::{any::TypeId, ops::Range};

use bevy::prelude::*;
use smallvec::SmallVec;

use super::{
    bodies::{BodyReading, HEAVIEST, LIGHTEST, compose, own_frame, read_mass, shape_scale},
    properties::InheritedProperties,
    terrain, tiles,
};
use crate::{
    bridge::{
        schedule::ActiveSettings,
        store::{ColliderMass, MassKind, Store, TerrainCopy},
    },
    components::{Piece, *},
    engine::{BodyId, ColliderLabel, ColliderSpec, MapSpec, PieceId, SortKey},
    geometry::{
        Frame, MassProperties, Shape,
        frame::mirrored,
        math::{clamp, max, min, unrotate},
    },
    hierarchy::ancestors,
    validation::{Fault, finite_vector, positive},
};

/// Half the thickness of a polyline on a body, in metres. Two lines with none could not hold each other.
const LINE_RADIUS: f32 = 0.0025;

pub(super) struct CollidersReading {
    /// In the order of their labels. `body` is left for the caller to fill in.
    pub specs: SmallVec<[ColliderSpec; 1]>,
    /// A tile map that is on no body.
    pub map: Option<MapSpec>,
    /// Terrain that is on no body, and is the entity's only collider.
    pub terrain: Option<Box<TerrainCopy>>,
    /// The pieces that are gone, if `specs` has only the new ones of that terrain.
    pub removed: Option<Vec<Range<PieceId>>>,
    /// The entity whose body they are on.
    pub owner: Option<Entity>,
    pub part: Option<ColliderMass>,
}

/// `body` is the entity's own, if it has one. Colliders whose body is left out are too.
pub(super) fn read_colliders(
    world: &World,
    store: &Store,
    (entity, key): (EntityRef, u64),
    body: Option<&BodyReading>,
) -> Result<Option<CollidersReading>, Fault> {
    let Some(transform) = entity.get::<Transform>().filter(|_| has_collider(entity)) else { return Ok(None) };
    let is_body = |entity: &EntityRef| entity.contains::<PriorPosition>();
    let owner = if body.is_some() { Some(entity) } else { ancestors(world, entity).find(is_body) };
    let (body_scale, frame) = if let Some(body) = body {
        (body.properties.scale, Frame { scale: body.properties.scale, ..Frame::IDENTITY })
    } else {
        let Some(body) = owner.map_or(Some(BodyId::WORLD), |owner| store.body_of(owner.id())) else {
            return Ok(None);
        };
        let base = Frame { scale: store.bodies.scale_of(body), ..Frame::IDENTITY };
        let above = ancestors(world, entity).take_while(|above| !is_body(above));
        (base.scale, compose(base, above)?.then(own_frame(transform)?))
    };
    let position = finite_vector("its position in the world", frame.position)?;
    let axis = frame.rotor.axis();
    let scale = shape_scale(world, entity, frame.scale);
    let units = ActiveSettings::of(world).units_per_meter;

    let inherited = InheritedProperties { collider: entity, body: owner.unwrap_or(entity) };
    let up = match (entity.get::<OneWay>(), inherited.body.get::<OneWay>()) {
        (Some(own), _) => Some(mirrored(read_up(own)?, scale)),
        (None, Some(inherited)) => Some(unrotate(axis, mirrored(read_up(inherited)?, body_scale))),
        (None, None) => None,
    };

    let common = ColliderSpec {
        position,
        axis,
        up,
        label: ColliderLabel::new(key, entity.id(), inherited.body.id()),
        material: inherited.material()?,
        filter: inherited.filter(),
        roles: inherited.roles(),
        ignored: inherited.ignored(),
        ..default()
    };
    let ground = entity.get::<TerrainCollider>().filter(|_| owner.is_none() && count_colliders(entity) == 1);
    let terrain =
        ground.map(|it| Box::new(TerrainCopy { terrain: it.terrain().clone(), common: common.clone(), scale }));
    let known = store.records.get(entity.id()).and_then(|record| record.terrain.as_deref());
    if let (Some(ground), Some(known), Some(now)) = (ground, known, terrain.as_deref())
        && let Some(edit) = terrain::read_edit(ground, known, now)?
    {
        let id = |index: u32| PieceId::new(kind_of::<TerrainCollider>(), index);
        let specs = edit.added.into_iter().map(|piece| placed(id(piece.index), piece, &common)).collect();
        let removed = Some(edit.removed.into_iter().map(|range| id(range.start)..id(range.end)).collect());
        return Ok(Some(CollidersReading { specs, map: None, terrain, removed, owner: None, part: None }));
    }
    let pieces = read_pieces(entity, scale, if owner.is_some() { LINE_RADIUS * units } else { 0.0 })?;
    let mut specs: SmallVec<[ColliderSpec; 1]> =
        pieces.into_iter().map(|(id, piece)| placed(id, piece, &common)).collect();
    let mut map = None;
    if let Some(collider) = entity.get::<TileCollider>() {
        let spec = tiles::read_map(collider, scale, common)?;
        match owner {
            Some(_) => specs.extend(tiles::expand(collider, &spec)?),
            None => map = Some(spec),
        }
    }

    // A body's own `Mass` is its total, which is shared out once all its parts are known.
    let mass = read_mass(entity)?.filter(|_| body.is_none());
    let density = inherited.density()? / (units * units);
    let part = owner.and_then(|_| part_mass(&specs, (entity.id(), key), mass, density));
    Ok(Some(CollidersReading { specs, map, terrain, removed: None, owner: owner.map(|owner| owner.id()), part }))
}

pub(super) fn read_up(one_way: &OneWay) -> Result<Vec2, Fault> {
    let up = finite_vector("OneWay up", one_way.up)?;
    Ok(up / positive("the length of OneWay up", up.length())?)
}

/// All but a tile map's, in the order of their ids.
fn read_pieces(entity: EntityRef, scale: Vec2, line_radius: f32) -> Result<SmallVec<[(PieceId, Piece); 1]>, Fault> {
    let mut pieces: SmallVec<[(PieceId, Piece); 1]> = SmallVec::new();
    let mut kinds = 0..;
    for_each_component!(shapes, S => if let (Some(kind), Some(shape)) = (kinds.next(), entity.get::<S>()) {
        pieces.extend(shape.define(scale, line_radius)?.into_iter().map(|it| (PieceId::new(kind, it.index), it)));
    });
    Ok(pieces)
}

fn kind_of<T: 'static>() -> u8 {
    let mut kinds = 0..;
    for_each_component!(shapes, S => if let Some(kind) = kinds.next().filter(|_| TypeId::of::<S>() == TypeId::of::<T>()) {
        return kind;
    });
    u8::MAX
}

fn is_line(id: PieceId) -> bool {
    let mut kinds = 0..;
    for_each_component!(shapes, S => if kinds.next() == id.kind() {
        return S::IS_LINE;
    });
    false
}

fn placed(id: PieceId, piece: Piece, common: &ColliderSpec) -> ColliderSpec {
    ColliderSpec {
        shape: piece.shape,
        position: common.position + common.axis.rotate(piece.center),
        axis: common.axis.rotate(piece.axis),
        up: common.up.map(|up| unrotate(piece.axis, up)),
        label: ColliderLabel { order: SortKey { piece: id, ..common.label.order }, ..common.label },
        ..common.clone()
    }
}

/// `None` if there are no `specs`, as for an empty tile map.
fn part_mass(
    specs: &[ColliderSpec],
    (entity, key): (Entity, u64),
    mass: Option<f32>,
    density: f32,
) -> Option<ColliderMass> {
    let are_all_lines = specs.iter().all(|spec| is_line(spec.label.order.piece));
    let weighty = || specs.iter().filter(|spec| are_all_lines || !is_line(spec.label.order.piece));
    let measure = |shape: &Shape| if are_all_lines { shape.swing_radius() } else { shape.area() };
    let density = match mass {
        Some(mass) => mass / max(weighty().map(|spec| measure(&spec.shape)).sum(), f32::MIN_POSITIVE),
        None if are_all_lines => 1.0,
        None => density,
    };
    let piece = |spec: &ColliderSpec| MassProperties {
        mass: clamp(density * measure(&spec.shape), LIGHTEST, HEAVIEST),
        center: spec.position,
        unit_inertia: spec.shape.unit_inertia(),
    };
    let joined = weighty().map(piece).reduce(MassProperties::joined)?;
    let weight = match (specs[0].roles.sensor, are_all_lines && mass.is_none()) {
        (true, _) => MassKind::None,
        (false, true) => MassKind::OfLines,
        (false, false) => MassKind::Real,
    };
    let reach = |spec: &ColliderSpec| spec.position.distance(joined.center) + spec.shape.outer_radius();
    let radius = specs.iter().map(reach).fold(0.0, max);
    let min_extent = specs.iter().map(|spec| spec.shape.min_extent()).fold(f32::INFINITY, min);
    Some(ColliderMass { entity, key, mass: joined, weight, radius, min_extent, pieces: specs.len() })
}

//! The shapes, fields and assemblies on the palette.

use core::f32::consts::FRAC_PI_2;

use bevy::prelude::*;

use super::sketch::{Sketch, Stroke, Tie};
use crate::{bridge::frame_of, inspector::scene::prefab::settle, prelude::*};

/// Sizes in metres: of a tile, between a cloth's points and a rope's, and of a bridge's plank.
const TILE: f32 = 0.5;
const PITCH: f32 = 0.2;
const PLANK: Vec2 = Vec2::new(0.5, 0.1);
/// A rope or a bridge has at most this many pieces, and a cloth this many along a side, however far the view is zoomed out.
const MAX_PIECES: f32 = 60.0;
/// A bridge is laid with this share of its span as sag. A straight one would need an endless tension.
const SAG: f32 = 0.02;

/// What to select, or why nothing was made.
pub(super) type Made = Result<Vec<Entity>, String>;

pub(in crate::inspector) struct Thing {
    pub name: &'static str,
    pub hint: &'static str,
    pub stroke: Stroke,
    pub(super) make: fn(&mut World, &Sketch) -> Made,
}

pub(super) const DRAG_AREA: &str = "Drag from corner to corner, or click.";
const DRAG_DISC: &str = "Drag from the centre to the rim, or click.";

pub(in crate::inspector) static SHAPES: [Thing; 6] = [
    Thing { name: "Box", hint: DRAG_AREA, stroke: Stroke::Area, make: rectangle },
    Thing { name: "Circle", hint: DRAG_DISC, stroke: Stroke::Disc, make: circle },
    Thing { name: "Capsule", hint: "Drag from end to end, or click.", stroke: Stroke::Line, make: capsule },
    Thing {
        name: "Polygon",
        hint: "Click each corner, and then the first again.",
        stroke: Stroke::Corners,
        make: polygon,
    },
    Thing {
        name: "Polyline",
        hint: "Click each corner. Click the last again to end it, or the first to close it. It is always fixed.",
        stroke: Stroke::Corners,
        make: polyline,
    },
    Thing {
        name: "Tiles",
        hint: "Drag from corner to corner. Set its cells in Edit.",
        stroke: Stroke::Area,
        make: tiles,
    },
];

pub(in crate::inspector) static OTHERS: [Thing; 7] = [
    Thing {
        name: "Rope",
        hint: "Drag from where it hangs. It is tied to what is under either end.",
        stroke: Stroke::Line,
        make: rope,
    },
    Thing { name: "Bridge", hint: "Drag from one bank to the other.", stroke: Stroke::Line, make: bridge },
    Thing { name: "Cloth", hint: DRAG_AREA, stroke: Stroke::Area, make: cloth },
    Thing { name: "Soft body", hint: DRAG_DISC, stroke: Stroke::Disc, make: soft_body },
    Thing { name: "Water", hint: DRAG_AREA, stroke: Stroke::Area, make: water },
    Thing {
        name: "Wind",
        hint: "Drag from corner to corner. It blows up, until you turn it.",
        stroke: Stroke::Area,
        make: wind,
    },
    Thing { name: "Attractor", hint: DRAG_DISC, stroke: Stroke::Disc, make: attractor },
];

pub(super) fn at(point: Vec2) -> Transform {
    Transform::from_translation(point.extend(0.0))
}

fn shape(world: &mut World, sketch: &Sketch, pose: Transform, collider: impl Bundle) -> Made {
    let mut entity: EntityWorldMut = world.spawn((pose, collider));
    if !sketch.is_fixed {
        entity.insert((RigidBody, Gravity::default()));
    }
    Ok(vec![entity.id()])
}

pub(super) fn filling(area: Rect) -> (Transform, BoxCollider) {
    (at(area.center()), BoxCollider::new(area.width(), area.height()))
}

fn rectangle(world: &mut World, sketch: &Sketch) -> Made {
    let (pose, collider) = filling(sketch.area(Vec2::splat(0.6)));
    shape(world, sketch, pose, collider)
}

fn circle(world: &mut World, sketch: &Sketch) -> Made {
    let (center, radius) = sketch.disc(0.3);
    shape(world, sketch, at(center), CircleCollider::new(radius))
}

fn capsule(world: &mut World, sketch: &Sketch) -> Made {
    let [from, to] = sketch.line();
    if sketch.is_a_click() {
        return shape(world, sketch, at(from), CapsuleCollider::new(0.2 * sketch.meter, 0.6 * sketch.meter));
    }
    let pose: Transform =
        at(from.midpoint(to)).with_rotation(Quat::from_rotation_z((to - from).to_angle() - FRAC_PI_2));
    shape(world, sketch, pose, CapsuleCollider::new(sketch.snap.radius(0.1 * from.distance(to)), from.distance(to)))
}

/// The middle of its corners, and those as seen from there.
fn centered(sketch: &Sketch) -> (Transform, Vec<Vec2>) {
    let center: Vec2 = sketch.snap.point(sketch.snapped().sum::<Vec2>() / sketch.points.len() as f32);
    (at(center), sketch.snapped().map(|point| point - center).collect())
}

fn polygon(world: &mut World, sketch: &Sketch) -> Made {
    let (pose, points) = centered(sketch);
    shape(world, sketch, pose, PolygonCollider::new(points).map_err(|error| format!("in the polygon, {error}"))?)
}

fn polyline(world: &mut World, sketch: &Sketch) -> Made {
    let (pose, points) = centered(sketch);
    let line = if sketch.is_closed { PolylineCollider::closed(points) } else { PolylineCollider::open(points) };
    Ok(vec![world.spawn((pose, line.map_err(|error| format!("in the polyline, {error}"))?)).id()])
}

fn tiles(world: &mut World, sketch: &Sketch) -> Made {
    let area: Rect = sketch.area(Vec2::new(8.0, 4.0) * TILE);
    let cells: UVec2 = (area.size() / (TILE * sketch.meter)).round().max(Vec2::ONE).as_uvec2();
    let floor = |cell: IVec2| if cell.y == 0 { Tile::Solid } else { Tile::Empty };
    let map = TileCollider::from_fn(Vec2::splat(TILE * sketch.meter), cells, floor);
    Ok(vec![world.spawn((at(area.center()), map.map_err(|error| format!("in the tile map, {error}"))?)).id()])
}

fn pieces(length: f32, each: f32) -> u32 {
    (length / each).round().clamp(2.0, MAX_PIECES) as u32
}

fn named(world: &mut World, name: &'static str, assembly: Assembly) -> Made {
    world.commands().entity(assembly.root).insert(Name::new(name));
    Ok(assembly.points)
}

fn rope(world: &mut World, sketch: &Sketch) -> Made {
    let ties: [Tie; 2] = sketch.ties(world)?;
    let [from, to] = ties.map(|tie| tie.point);
    let mut rope: Rope = Rope::new(from, to).with_segments(pieces(from.distance(to), PITCH * sketch.meter)).pinned();
    rope.ties = ties.map(|tie| Some((tie.holder?, frame_of(world, tie.holder?)?.local_point(tie.point))));
    let assembly: Assembly = rope.spawn(&mut world.commands());
    named(world, "Rope", assembly)
}

/// The top of its planks runs from one end of the stroke to the other.
fn bridge(world: &mut World, sketch: &Sketch) -> Made {
    let ties: [Tie; 2] = sketch.ties(world)?;
    let plank: Vec2 = PLANK * sketch.meter;
    let [from, to] = ties.map(|tie| tie.point - Vec2::Y * 0.5 * plank.y);
    let count: u32 = pieces(from.distance(to), plank.x);
    let hinge = |index: u32| {
        let along: f32 = index as f32 / count as f32;
        from.lerp(to, along) - Vec2::Y * 4.0 * SAG * from.distance(to) * along * (1.0 - along)
    };
    let mut parts: Vec<Entity> = vec![ties[0].end(world)];
    for [start, end] in (0..count).map(|index| [hinge(index), hinge(index + 1)]) {
        let pose: Transform = at(start.midpoint(end)).with_rotation(Quat::from_rotation_z((end - start).to_angle()));
        let body = (RigidBody, Gravity::default(), Density(5.0), LinearDrag(0.5));
        parts.push(world.spawn((pose, BoxCollider::new(start.distance(end), plank.y), body)).id());
    }
    parts.push(ties[1].end(world));
    for (pair, index) in parts.windows(2).zip(0..) {
        let mut joint: HingeJoint = HingeJoint::new(pair[0], pair[1]).at(hinge(index));
        settle(world, &mut joint);
        world.spawn(joint);
    }
    Ok(parts[1..parts.len() - 1].to_vec())
}

fn cloth(world: &mut World, sketch: &Sketch) -> Made {
    let area: Rect = sketch.area(Vec2::splat(2.0));
    let [columns, rows] = area.size().to_array().map(|side| 1 + pieces(side, PITCH * sketch.meter));
    let assembly: Assembly = Cloth::new(area, columns, rows).pinned_every(5).spawn(&mut world.commands());
    named(world, "Cloth", assembly)
}

fn soft_body(world: &mut World, sketch: &Sketch) -> Made {
    let (center, radius) = sketch.disc(0.5);
    let assembly: Assembly = SoftBody::new(center, radius).spawn(&mut world.commands());
    named(world, "Soft body", assembly)
}

fn water(world: &mut World, sketch: &Sketch) -> Made {
    Ok(vec![world.spawn((Name::new("Water"), filling(sketch.area(Vec2::new(4.0, 2.0))), Water::default())).id()])
}

fn wind(world: &mut World, sketch: &Sketch) -> Made {
    let field = DirectionalField::acceleration(Vec2::Y * 15.0 * sketch.meter);
    Ok(vec![world.spawn((Name::new("Wind"), filling(sketch.area(Vec2::new(2.0, 3.0))), field)).id()])
}

fn attractor(world: &mut World, sketch: &Sketch) -> Made {
    let (center, radius) = sketch.disc(2.0);
    let field = RadialField { effect: FieldEffect::Acceleration, ..RadialField::magnet(radius, 40.0 * sketch.meter) };
    Ok(vec![world.spawn((Name::new("Attractor"), at(center), CircleCollider::new(radius), field)).id()])
}

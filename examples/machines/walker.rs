//! A walker on six of Theo Jansen's linkages, all driven by one crank.

use std::f32::consts::TAU;

use bevy::{color::palettes::tailwind, prelude::*};
use bevy_verlet2d::prelude::*;

use super::{GROUND, NEWTON_METER, block, weighing};

const START: Vec2 = Vec2::new(-250.0, GROUND + 97.0);
/// It walks to and fro between these.
const RANGE: [f32; 2] = [-330.0, -30.0];

/// The crank's radius, and where a leg on the left hangs from the hull.
const CRANK: f32 = 15.0;
const HIP: Vec2 = Vec2::new(-38.0, -7.8);

/// Each point of a leg is at Jansen's lengths from two earlier ones. The crank's pin is 0, the hip is 1, and the foot is last.
const POINTS: [[(usize, f32); 2]; 5] = [
    [(1, 41.5), (0, 50.0)],
    [(0, 61.9), (1, 39.3)],
    [(1, 40.1), (2, 55.8)],
    [(3, 36.7), (4, 39.4)],
    [(3, 49.0), (5, 65.7)],
];

#[derive(Component)]
pub struct Walker;

pub fn spawn(mut commands: Commands) {
    // Its parts pass each other, as if side by side.
    let layers = CollisionLayers::new(Layers::bit(1), !Layers::bit(1));
    let hull: Entity =
        commands.spawn((block(START, Vec2::new(90.0, 22.0), tailwind::VIOLET_700), weighing(20.0), layers)).id();
    let crank: Entity = commands
        .spawn((Transform::from_translation(START.extend(0.0)), CircleCollider::new(CRANK), weighing(2.0), layers))
        .id();
    commands.spawn((HingeJoint::new(hull, crank).with_motor(3.0, 500.0 * NEWTON_METER), Walker));

    for (phase, side) in (0..3).flat_map(|phase| [(phase, 1.0), (phase, -1.0)]) {
        let pin = Vec2::from_angle(TAU * phase as f32 / 3.0) * CRANK;
        let mirror = Vec2::new(side, 1.0);
        let mut ends: Vec<(Entity, Vec2)> = vec![(crank, pin), (hull, HIP * mirror)];
        let mut places: Vec<Vec2> = vec![pin * mirror, HIP];
        for (index, rods) in POINTS.into_iter().enumerate() {
            let place: Vec2 = meeting(rods.map(|(from, length)| (places[from], length)));
            let at = Transform::from_translation((START + place * mirror).extend(0.0));
            let mut point = commands.spawn((at, PriorPosition::default(), Gravity::default(), Mass(0.3)));
            let point: Entity = point.insert_if((CircleCollider::new(4.0), Friction(1.0), layers), || index == 4).id();
            for (from, length) in rods {
                commands.spawn(Link::rod(ends[from].0, point, length).with_anchors(ends[from].1, Vec2::ZERO));
            }
            ends.push((point, Vec2::ZERO));
            places.push(place);
        }
    }
}

/// Where two circles meet, on the left of the way from the first centre to the second.
fn meeting([(first, near), (second, far)]: [(Vec2, f32); 2]) -> Vec2 {
    let (way, apart) = (second - first).normalize_and_length();
    let along: f32 = (near * near - far * far + apart * apart) / (2.0 * apart);
    first + way * along + way.perp() * (near * near - along * along).sqrt()
}

pub fn turn_back(mut hinge: Single<&mut HingeJoint, With<Walker>>, transforms: Query<&Transform>) {
    let (Ok(hull), Some(motor)) = (transforms.get(hinge.first), hinge.motor) else { return };
    let is_past: bool = if motor.speed > 0.0 { hull.translation.x < RANGE[0] } else { hull.translation.x > RANGE[1] };
    if is_past {
        hinge.motor = Some(Motor { speed: -motor.speed, ..motor });
    }
}

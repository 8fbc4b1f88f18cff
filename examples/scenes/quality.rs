//! How well a benchmark scene was simulated, judged from positions and velocities alone. The tests
//! and the benchmark include this beside the scenes.

use std::collections::HashMap;

use bevy::prelude::*;

use crate::scenes::{
    Joint, Piece, Scene,
    drums::{SPINNER_RADIUS, TUMBLER_APOTHEM},
};

/// Every scene is run at this rate.
pub const HERTZ: f64 = 60.0;

/// Whether a scene has a figure that is judged by its worst step, and not by its last.
pub fn is_watched_throughout(name: &str) -> bool {
    ["rope", "ragdolls", "joint_grid", "crane", "truck", "cart", "generated"].contains(&without_seed(name))
}

fn without_seed(name: &str) -> &str {
    name.split_once(':').map_or(name, |(name, _)| name)
}

/// A body after the last step, in metres.
#[derive(Clone, Copy, Debug)]
pub struct Final {
    pub position: Vec2,
    pub angle: f32,
    pub velocity: Vec2,
}

#[derive(Clone, Copy, Debug)]
pub struct Figure {
    pub label: &'static str,
    pub value: f32,
    /// The least and the most that pass.
    pub limits: (f32, f32),
    /// Whether only its value after the last step counts.
    pub is_final: bool,
}

impl Figure {
    /// What counts of this one, and of the same figure at an earlier step.
    #[allow(dead_code, reason = "the tests check each step by itself")]
    pub fn after(self, earlier: &Self) -> Self {
        Self { value: if self.is_final { self.value } else { self.value.max(earlier.value) }, ..self }
    }

    pub fn passes(&self) -> bool {
        (self.limits.0..=self.limits.1).contains(&self.value)
    }
}

/// `bodies` are in the order of `scene.bodies()`.
pub fn judge(name: &str, scene: &Scene, bodies: &[Final]) -> Vec<Figure> {
    let name: &str = without_seed(name);
    let at_most =
        |label: &'static str, value: f32, limit: f32| Figure { label, value, limits: (0.0, limit), is_final: false };
    let moves: Vec<Vec2> = scene.bodies().zip(bodies).map(|(start, end)| end.position - start.position).collect();
    let energy: f64 = bodies.iter().map(|body| f64::from(body.velocity.length_squared())).sum();
    let top_moved = |limit: f32| at_most("top box moved, m", moves[moves.len() - 1].length(), limit);
    let speed = |limit: f32| at_most("rms speed, m/s", (energy / bodies.len() as f64).sqrt() as f32, limit);
    let overlap = |limit: f32| at_most("worst overlap, m", worst_overlap(bodies, scene.arena), limit);

    let mut ends = bodies.iter().map(|body| (body.position, body.angle));
    let pose = |piece: &Piece| piece.mass.and_then(|_| ends.next()).unwrap_or((piece.position, piece.angle));
    let (places, angles): (Vec<Vec2>, Vec<f32>) = scene.pieces.iter().map(pose).unzip();
    let stretches =
        scene.rods.iter().map(|rod| 100.0 * (places[rod.ends[0]].distance(places[rod.ends[1]]) / rod.length - 1.0));
    let opening = |joint: &Joint| {
        let anchors: [Vec2; 2] = joint.anchors(&scene.pieces);
        let point =
            |side: usize| places[joint.ends[side]] + Vec2::from_angle(angles[joint.ends[side]]).rotate(anchors[side]);
        point(0).distance(point(1))
    };
    let gap = |limit: f32| at_most("worst gap, m", scene.joints.iter().map(opening).fold(0.0, f32::max), limit);

    let mut figures = match name {
        "pyramid" => vec![top_moved(0.5), speed(0.05)],
        "box_pile" | "stacks" => vec![speed(0.05)],
        "ball_pile" => vec![overlap(0.04), speed(0.03)],
        "grains" => vec![overlap(0.05), speed(0.15)],
        "swarm" => {
            let start: f64 = scene.bodies().map(|piece| f64::from(piece.velocity.length_squared())).sum();
            vec![Figure { limits: (98.0, 102.0), ..at_most("energy kept, %", (100.0 * energy / start) as f32, 102.0) }]
        }
        "tiles" => {
            let arrived = moves.iter().filter(|moved| (moved.x - 50.0).abs() <= 0.5).count();
            vec![at_most("boxes not 50 m along", (moves.len() - arrived) as f32, 0.0)]
        }
        "cloth" => vec![at_most("worst rod's stretch, %", stretches.fold(0.0, f32::max), 5.0)],
        "rope" => {
            vec![at_most("worst total stretch, %", (stretches.sum::<f32>() / scene.rods.len() as f32).abs(), 0.5)]
        }
        "tower" => vec![top_moved(0.06)],
        "heavy" => vec![top_moved(0.05)],
        "plank_tower" => vec![top_moved(0.05)],
        "anvil" => vec![top_moved(0.03)],
        "heavy_tops" => {
            let misses = moves.iter().rev().take(3).map(|moved| moved.distance(Vec2::NEG_Y * 2.0));
            vec![at_most("top box off its place, m", misses.fold(0.0, f32::max), 0.1)]
        }
        "welds" => vec![at_most("sag, m", moves[moves.len() - 1].length(), 0.24), speed(0.01)],
        "ragdolls" | "crane" | "generated" => vec![gap(0.05)],
        "joint_grid" => vec![gap(0.3)],
        "truck" => vec![gap(0.02)],
        "cart" => vec![gap(0.05), Figure { label: "gap at rest, m", is_final: true, ..gap(0.01) }],
        _ => Vec::new(),
    };
    let is_inside = |position: Vec2| match name {
        "tumbler" => Vec2::from_angle(-bodies[0].angle).rotate(position).abs().max_element() < TUMBLER_APOTHEM,
        "spinner" => position.length() < SPINNER_RADIUS,
        _ => scene.arena.contains(position),
    };
    let escaped = bodies.iter().filter(|body| !is_inside(body.position)).count();
    figures.push(at_most("bodies that left", escaped as f32, 0.0));
    figures
}

/// Among balls 1 across, and between them and the tank.
fn worst_overlap(balls: &[Final], tank: Rect) -> f32 {
    let mut cells: HashMap<IVec2, Vec<Vec2>> = HashMap::new();
    let mut worst: f32 = 0.0;
    for &Final { position, .. } in balls {
        let cell = position.floor().as_ivec2();
        let around = (0..9).filter_map(|index| cells.get(&(cell + IVec2::new(index % 3 - 1, index / 3 - 1))));
        worst = around.flatten().map(|other| 1.0 - other.distance(position)).fold(worst, f32::max);
        worst = worst.max(0.5 - (position - tank.min).min(tank.max - position).min_element());
        cells.entry(cell).or_default().push(position);
    }
    worst
}

//! What can stand, stands: random structures that statics says are stable, with sleeping off.

use fastrand::Rng;

use super::{advance, assert_few, between, seeds, stage};
use crate::support::*;

struct Site {
    scene: TestScene,
    random: Rng,
    mass_ratio: f32,
    /// With where each was put.
    blocks: Vec<(Entity, Vec2)>,
}

impl Site {
    fn between(&mut self, low: f32, high: f32) -> f32 {
        between(&mut self.random, low, high)
    }

    fn any_mass(&mut self) -> f32 {
        self.mass_ratio.powf([0.0, 0.0, 1.0, self.random.f32()][self.random.usize(..4)])
    }

    fn block(&mut self, x: f32, bottom: f32, size: Vec2, mass: f32) -> Entity {
        let center = Vec2::new(x, bottom + 0.5 * size.y);
        let block: Entity = self.scene.block(center.x, center.y, size.x, size.y);
        self.blocks.push((block, center));
        self.scene.entity(block).insert(Mass(mass)).id()
    }

    /// Every centre is over every face below it, so it stands whatever the masses.
    fn stack(&mut self) {
        let width = self.between(0.3, 2.0);
        let mut top = 0.0;
        for _ in 0..self.random.u32(2..=30) {
            let size = Vec2::new(self.between(1.0, 1.5), self.between(0.2, 1.2)) * width;
            let x = self.between(-0.1, 0.1) * width;
            let mass = self.any_mass();
            self.block(x, top, size, mass);
            top += size.y;
        }
    }

    fn posts_and_lintels(&mut self) {
        let thickness = self.between(0.1, 0.3);
        let height = self.between(0.5, 1.5);
        let span = self.between(0.8, 2.0);
        for floor in 0..self.random.u32(1..=12) {
            let bottom: f32 = floor as f32 * (height + thickness);
            for side in [-0.5, 0.5] {
                self.block(side * span, bottom, Vec2::new(thickness, height), 1.0);
            }
            let mass: f32 = self.any_mass();
            self.block(0.0, bottom + height, Vec2::new(span + 2.0 * thickness, thickness), mass);
        }
    }

    fn pyramid(&mut self) {
        let base = self.random.u32(2..=10);
        let size = self.between(0.3, 2.0);
        let pitch = self.between(0.9, 1.2).max(1.0);
        for row in 0..base {
            for column in 0..base - row {
                let mass: f32 = if row + 1 == base { self.mass_ratio } else { 1.0 };
                self.block(
                    (column as f32 + 0.5 * row as f32) * size * pitch,
                    row as f32 * size,
                    Vec2::splat(size),
                    mass,
                );
            }
        }
    }

    fn cantilever(&mut self) {
        let size = Vec2::new(self.between(0.3, 1.0), self.between(0.1, 0.5));
        let mut last: Entity = self.scene.spawn(0.0, 3.0, ());
        for index in 0..self.random.u32(2..=20) {
            let left = index as f32 * size.x;
            let mass = self.any_mass();
            let next: Entity = self.block(left + 0.5 * size.x, 3.0 - 0.5 * size.y, size, mass);
            self.scene.link(WeldJoint::new(last, next).at(Vec2::new(left, 3.0) * self.scene.units));
            last = next;
        }
    }

    /// Triangles of rods between two pins.
    fn truss(&mut self) {
        let last = 2 * self.random.usize(1..=10);
        let bay = Vec2::new(self.between(0.4, 1.0), self.between(0.5, 1.5));
        let place = |index: usize| Vec2::new(index as f32, (index % 2) as f32) * bay + Vec2::Y * 2.0;
        let mut nodes: Vec<Entity> = Vec::new();
        for index in 0..=last {
            let at = place(index);
            let mass = self.any_mass();
            let is_pin: bool = index % last == 0;
            nodes.push(if is_pin { self.scene.spawn(at.x, at.y, ()) } else { self.scene.point(at.x, at.y, mass) });
            self.blocks.push((nodes[index], at));
            for earlier in (index.saturating_sub(2)..index).filter(|&earlier| index - earlier < last) {
                self.scene.link(Link::rod(
                    nodes[earlier],
                    nodes[index],
                    place(earlier).distance(at) * self.scene.units,
                ));
            }
        }
    }
}

#[test]
fn stable_structures_stand() {
    type Build = fn(&mut Site);
    let kinds: [(&str, Build); 5] = [
        ("stack", Site::stack),
        ("posts and lintels", Site::posts_and_lintels),
        ("pyramid", Site::pyramid),
        ("cantilever", Site::cantilever),
        ("truss", Site::truss),
    ];
    let mut fallen: Vec<String> = Vec::new();
    for seed in seeds(300) {
        let mut random = Rng::with_seed(seed);
        let (scene, rate) = stage(&mut random);
        let mass_ratio: f32 = [1.0, 5.0, 20.0, 100.0, 1000.0][random.usize(..5)];
        let (name, build) = kinds[seed as usize % kinds.len()];
        let mut site = Site { scene, random, mass_ratio, blocks: Vec::new() };
        build(&mut site);
        advance(&mut site.scene, rate, 13 * rate);
        // A structure that hops now and then is at rest in most steps.
        let mut speed: f32 = 0.0;
        for _ in 0..2 * rate {
            advance(&mut site.scene, rate, 1);
            speed = speed.max(site.scene.velocity(site.blocks[site.blocks.len() - 2].0).length());
        }
        let moves = site.blocks.iter().map(|&(block, start)| site.scene.position(block).distance(start));
        let moved: f32 = moves.fold(0.0, f32::max);
        let count: usize = site.blocks.len();
        fallen.extend((moved > 0.1 || speed > 0.05).then(|| {
            format!("seed {seed}: a {name} of {count} at {mass_ratio}:1 moved {moved} m, and moves at {speed} m/s")
        }));
    }
    assert_few(&fallen, seeds(300).count(), 0.0, "did not stand");
}

//! Edits among many sleepers reach what they should, and nothing else.

use fastrand::Rng;

use super::{advance, seeds, stage, void};
use crate::support::*;

const LINKS: usize = 5;
const PITCH: f32 = 0.5;

/// Bodies that hang in a line from a pin, each by a rod or a hinge.
struct Pendant {
    /// The pin is first.
    bodies: Vec<Entity>,
    links: Vec<Entity>,
    is_hinged: bool,
    x: f32,
}

impl Pendant {
    fn new(scene: &mut TestScene, x: f32, is_hinged: bool) -> Self {
        let mut pendant = Self { bodies: vec![scene.spawn(x, 0.0, ())], links: Vec::new(), is_hinged, x };
        for index in 0..LINKS {
            let body: Entity = scene.ball(x, -PITCH * (index + 1) as f32, 0.1);
            scene.entity(body).insert(Mass(1.0));
            pendant.bodies.push(body);
            let link: Entity = pendant.tie(scene, index);
            pendant.links.push(link);
        }
        pendant
    }

    fn tie(&self, scene: &mut TestScene, index: usize) -> Entity {
        let [upper, lower]: [Entity; 2] = [self.bodies[index], self.bodies[index + 1]];
        let pivot: Vec2 = Vec2::new(self.x, -PITCH * (index as f32 + 0.5)) * scene.units;
        if self.is_hinged {
            scene.link(HingeJoint::new(upper, lower).at(pivot))
        } else {
            scene.link(Link::rod(upper, lower, PITCH * scene.units))
        }
    }

    /// Makes one random edit, which leaves it hanging as before.
    fn edit(&mut self, scene: &mut TestScene, random: &mut Rng) {
        let index: usize = random.usize(..self.links.len());
        match random.u8(..4) {
            0 if self.links.len() > 1 => {
                for entity in [self.links.pop(), self.bodies.pop()].into_iter().flatten() {
                    scene.world().despawn(entity);
                }
            }
            1 => {
                for &entity in self.links.iter().chain(&self.bodies) {
                    scene.world().despawn(entity);
                }
                *self = Self::new(scene, self.x, random.bool());
            }
            2 => _ = scene.entity(self.bodies[index + 1]).insert(Mass(1.0 + random.f32())),
            _ => {
                scene.world().despawn(self.links[index]);
                self.links[index] = self.tie(scene, index);
            }
        }
    }
}

#[test]
fn links_that_come_and_go_among_many_bear_what_hangs_from_them_and_wake_no_others() {
    for seed in seeds(6) {
        let mut random = Rng::with_seed(seed);
        let (mut scene, rate) = void(&mut random);
        scene.settings().sleeping = true;
        let mut all: Vec<Pendant> = (0..80).map(|x| Pendant::new(&mut scene, x as f32, random.bool())).collect();
        advance(&mut scene, rate, 2 * rate);
        for _ in 0..150 {
            for _ in 0..random.usize(..3) {
                all[2 * random.usize(..40)].edit(&mut scene, &mut random);
            }
            advance(&mut scene, rate, 1);
            assert!(all.iter().skip(1).step_by(2).all(|it| scene.is_asleep(it.bodies[1])), "seed {seed}");
        }
        advance(&mut scene, rate, 3 * rate);
        for pendant in &all {
            let mut mass: f32 = 0.0;
            for (index, &link) in pendant.links.iter().enumerate().rev() {
                let body: Entity = pendant.bodies[index + 1];
                mass += scene.get::<Mass>(body).0;
                assert_near!(scene.position(body), Vec2::new(pendant.x, -PITCH * (index + 1) as f32), 0.02);
                assert_near!(scene.state_of(link).force.length() / scene.units, mass * GRAVITY, 0.05 * mass * GRAVITY);
            }
        }

        // What is cut loose falls freely, and does so again after a restore.
        let before = VerletSnapshot::capture(scene.world()).expect("the plugin is added");
        let cut: &Pendant = &all[random.usize(..all.len())];
        let falls = [0, 1].map(|_| {
            before.restore(scene.world()).expect("the plugin is added");
            scene.entity(cut.links[0]).remove::<(Link, HingeJoint)>();
            advance(&mut scene, rate, rate);
            assert_near!(scene.velocity(cut.bodies[1]).y, -GRAVITY, 0.1);
            scene.bits(&cut.bodies[1..])
        });
        assert_eq!(falls[0], falls[1], "seed {seed}");
    }
}

#[test]
fn a_stack_that_loses_a_box_or_its_shelf_closes_up_and_wakes_no_other() {
    for seed in seeds(6) {
        let mut random = Rng::with_seed(seed);
        let (mut scene, rate) = stage(&mut random);
        scene.settings().sleeping = true;
        let stack = |index: u32| -> Vec<Entity> {
            let x: f32 = 3.0 * index as f32;
            let shelf: Entity = scene.wall(x, 0.25, 1.0, 0.5);
            [shelf].into_iter().chain((1..5).map(|level| scene.block(x, 0.25 + 0.5 * level as f32, 1.0, 0.5))).collect()
        };
        let mut stacks: Vec<Vec<Entity>> = (0..60).map(stack).collect();
        advance(&mut scene, rate, 2 * rate);
        for _ in 0..60 {
            let stack: &mut Vec<Entity> = &mut stacks[2 * random.usize(..30)];
            if stack.len() > 1 {
                scene.world().despawn(stack.remove(random.usize(..stack.len())));
            }
            advance(&mut scene, rate, random.u32(..rate / 4));
            assert!(stacks.iter().skip(1).step_by(2).all(|it| scene.is_asleep(it[1])), "seed {seed}");
        }
        advance(&mut scene, rate, 3 * rate);
        for (level, &entity) in stacks.iter().flat_map(|stack| stack.iter().enumerate()) {
            assert_near!(scene.position(entity).y, 0.25 + 0.5 * level as f32, 0.01);
        }
        // Each box touches what is under it.
        assert_eq!(scene.stats().sleeping, scene.stats().bodies, "seed {seed}");
        assert_eq!(scene.touching().len(), scene.stats().bodies, "seed {seed}");
        for entity in stacks.concat() {
            scene.world().despawn(entity);
        }
        advance(&mut scene, rate, 1);
        assert_eq!(scene.stats().pairs, 0, "seed {seed}");
    }
}

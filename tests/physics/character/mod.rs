//! The character, as a box and as a capsule of 0.6 × 1.8 m.

mod jumping;
mod meeting;
mod platformer;
mod resting;
mod riding;
mod walking;

use crate::support::*;

const HALF_HEIGHT: f32 = 0.9;

struct Hero {
    scene: TestScene,
    entity: Entity,
    is_round: bool,
}

/// Each has its feet at the origin of an empty world, and the world's gravity.
fn for_each_hero(test: impl Fn(Hero)) {
    for (units, is_round) in [(1.0, false), (100.0, true), (100.0, false)] {
        println!("at {units} units per metre, {}", if is_round { "a capsule" } else { "a box" });
        test(Hero::new(units, is_round));
    }
}

impl Hero {
    fn new(units: f32, is_round: bool) -> Self {
        let mut scene = TestScene::at_scale(units);
        let entity = scene.spawn(0.0, HALF_HEIGHT, (Character::for_units_per_meter(units), Gravity::default()));
        if is_round {
            scene.entity(entity).insert(CapsuleCollider::new(0.3 * units, 1.2 * units));
        } else {
            scene.entity(entity).insert(BoxCollider::new(0.6 * units, 1.8 * units));
        }
        Self { scene, entity, is_round }
    }

    /// A new one of the same kind.
    fn twin(&self) -> Self {
        Self::new(self.scene.units, self.is_round)
    }

    /// `change` is given the units in a metre.
    fn tune(&mut self, change: impl FnOnce(&mut Character, f32)) {
        let units = self.scene.units;
        change(&mut self.scene.get_mut(self.entity), units);
    }

    fn input(&mut self) -> Mut<'_, CharacterInput> {
        self.scene.get_mut(self.entity)
    }

    fn state(&self) -> CharacterState {
        self.scene.get(self.entity)
    }

    fn feet(&self) -> Vec2 {
        self.scene.position(self.entity) - Vec2::Y * HALF_HEIGHT
    }

    fn velocity(&self) -> Vec2 {
        self.scene.velocity(self.entity)
    }

    fn put(&mut self, x: f32, y: f32) {
        let position = Vec2::new(x, y + HALF_HEIGHT) * self.scene.units;
        self.scene.entity(self.entity).teleport(position);
    }

    fn run(&mut self, frames: u32) {
        self.scene.run(frames);
    }

    fn walk(&mut self, direction: f32, frames: u32) {
        self.input().walk(direction);
        self.run(frames);
    }

    #[track_caller]
    fn run_grounded(&mut self, frames: u32) {
        for frame in 0..frames {
            self.run(1);
            assert!(self.state().is_grounded(), "it is in the air in frame {frame}, at {}", self.feet());
        }
    }

    /// The highest that its feet get.
    fn peak(&mut self, frames: u32) -> f32 {
        (0..frames).map(|_| (self.run(1), self.feet().y).1).fold(f32::MIN, f32::max)
    }

    fn strike(&mut self, x: f32, y: f32) {
        let impulse = Vec2::new(x, y) * self.scene.units * self.scene.get::<ComputedMass>(self.entity).mass();
        self.scene.get_mut::<Forces>(self.entity).apply_impulse(impulse);
    }

    /// Ground through `points`, and solid down to y = -50.
    fn hill(&mut self, points: &[(f32, f32)]) {
        let base = [(points[points.len() - 1].0, -50.0), (points[0].0, -50.0)];
        let outline = points.iter().copied().chain(base).map(|point| Vec2::from(point) * self.scene.units);
        let polygon = PolygonCollider::new(outline).expect("it is a polygon");
        self.scene.spawn(0.0, 0.0, polygon);
    }
}

#[test]
fn a_bad_value_gets_one_message_and_the_character_works_again_once_it_is_mended() {
    let mut hero = Hero::new(1.0, false);
    hero.scene.floor();
    hero.scene.entity(hero.entity).insert(Name::new("Hero"));
    hero.tune(|it, _| it.jump_height = -2.0);
    hero.walk(1.0, 10);
    assert!(
        matches!(&hero.scene.warnings()[..], [only] if only.starts_with("\"Hero\"") && only.contains("Character jump_height is -2; it must be 0 or above"))
    );
    assert_eq!(hero.feet().x, 0.0);
    hero.tune(|it, _| it.jump_height = 2.0);
    hero.run(30);
    assert_near!(hero.velocity().x, 5.0, 1e-3);
    hero.walk(f32::NAN, 10);
    assert!(hero.scene.warnings().len() == 1 && hero.feet().is_finite());
}

#[test]
fn extreme_tuning_and_no_gravity_leave_it_finite() {
    let changes: [fn(&mut Character, f32); 4] = [
        |it, _| (it.top_speed, it.jump_height, it.grip, it.step_height, it.max_slope_degrees) = default(),
        |it, _| (it.seconds_to_top_speed, it.seconds_to_stop, it.air_control, it.coyote_seconds) = default(),
        |it, _| (it.top_speed, it.jump_height, it.step_height, it.max_slope_degrees) = (1e12, 1e12, 1e12, 85.0),
        |it, _| (it.seconds_to_top_speed, it.short_jump_height, it.jump_buffer_seconds) = (1e12, 1e12, 1e12),
    ];
    for (change, gravity) in changes.into_iter().flat_map(|change| [(change, 0.0), (change, 1.0)]) {
        let mut hero = Hero::new(1.0, false);
        hero.scene.map(Vec2::new(-3.0, -1.0), &["#...../#", "########"]);
        hero.scene.entity(hero.entity).insert(Gravity::scaled(gravity));
        hero.tune(change);
        hero.walk(1.0, 20);
        hero.input().jump();
        hero.walk(-1.0, 20);
        assert!(hero.feet().is_finite() && hero.scene.warnings().is_empty());
    }
}

#[test]
fn remove_physics_takes_its_components_too() {
    let mut hero = Hero::new(1.0, false);
    hero.run(2);
    let mut entity = hero.scene.entity(hero.entity);
    entity.insert(Water::default()).remove_physics();
    assert!(!entity.contains::<Character>() && !entity.contains::<CharacterState>() && !entity.contains::<Water>());
}

#[test]
fn a_rewind_into_coyote_time_or_a_buffered_press_replays_the_same_bits() {
    let mut hero = Hero::new(1.0, false);
    hero.scene.map(Vec2::new(-2.0, -2.0), &["###.........../#", "################"]);
    hero.scene.spawn(9.0, -0.5, (Water::default(), BoxCollider::new(3.0, 1.0)));
    let play = |hero: &mut Hero, frames: std::ops::Range<u32>| -> Vec<_> {
        let frame = |frame: u32| {
            hero.input().walk(1.0).hold_jump([22..30, 76..95, 150..152].iter().any(|it| it.contains(&frame)));
            hero.run(1);
            (hero.scene.bits(&[hero.entity]), hero.state())
        };
        frames.map(frame).collect()
    };
    let mut snapshots = Vec::new();
    let first_time: Vec<_> =
        (0..200).flat_map(|it| (snapshots.push(hero.scene.capture()), play(&mut hero, it..it + 1)).1).collect();
    assert!(!first_time[21].1.is_grounded() && first_time[22].1.jumps == 1, "the first jump is in coyote time");
    for from in (15..30).chain(74..84) {
        hero.scene.restore(&snapshots[from as usize]);
        assert!(play(&mut hero, from..200) == first_time[from as usize..], "from frame {from}");
    }
}

#[test]
fn characters_on_one_raft_give_the_same_bits_in_any_order_of_their_tables() {
    #[derive(Component)]
    struct Other;

    let run = |marked: usize| {
        let mut scene = TestScene::new();
        let pools = [-2.0, 2.0].map(|x| scene.spawn(x, -2.0, (Water::default(), BoxCollider::new(4.0, 4.0))));
        let raft = scene.spawn(0.0, 0.0, (RigidBody, Gravity::default(), BoxCollider::new(6.0, 1.0), Density(0.3)));
        let crew = [-1.5, 0.1, 1.0, 2.0]
            .map(|x| scene.spawn(x, 1.0, (Character::for_units_per_meter(1.0), BoxCollider::new(0.3, 0.5))));
        for it in [crew[marked], pools[marked]] {
            scene.entity(it).insert(Other);
        }
        scene.run(200);
        assert!(crew.iter().all(|&it| scene.get::<CharacterState>(it).ground.is_some_and(|it| it.entity == raft)));
        scene.bits(&[&crew[..], &[raft]].concat())
    };
    assert_eq!(run(0), run(1));
}

#[test]
fn a_character_that_is_kinematic_or_has_no_collider_gets_one_warning() {
    let mut scene = TestScene::at_scale(100.0);
    scene.spawn(0.0, 0.0, Character::default());
    scene.run(5);
    assert!(matches!(&scene.warnings()[..], [only] if only.contains("stands on its collider")));
    scene.spawn(5.0, 0.0, (Character::default(), BoxCollider::new(40.0, 80.0), Kinematic));
    scene.run(5);
    assert!(matches!(&scene.warnings()[..], [only] if only.contains("Remove Kinematic")));
}

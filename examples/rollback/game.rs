//! The rules: knock the ball into the other player's goal. They need no window.

use bevy::{ecs::bundle::NoBundleEffect, prelude::*};
use bevy_ggrs::prelude::*;
use bevy_verlet2d::prelude::*;

/// A player's input is a set of the bits below.
pub type Config = GgrsConfig<u8>;

pub const LEFT: u8 = 1;
pub const RIGHT: u8 = 2;
pub const JUMP: u8 = 4;
pub const THROW: u8 = 8;

const FLOOR: f32 = -280.0;
const RUNNING_SPEED: f32 = 420.0;
const JUMP_SPEED: f32 = 620.0;
const FRAMES_TO_RELOAD: u8 = 20;

#[derive(Component, Clone, Hash)]
pub struct Player {
    pub handle: usize,
    frames_until_loaded: u8,
}

#[derive(Component, Clone)]
pub struct Ball;

/// With the player who scores in it.
#[derive(Component, Clone)]
pub struct Goal(pub usize);

#[derive(Resource, Clone, Default, Hash)]
pub struct Score(pub [u32; 2]);

pub fn plugin(app: &mut App) {
    app.add_plugins((GgrsPlugin::<Config>::default(), VerletPlugin::default(), VerletGgrsPlugin::default()))
        .init_resource::<Score>()
        .add_to_snapshots::<Player>()
        .add_to_snapshots::<Ball>()
        .rollback_resource_with_clone::<Score>()
        .checksum_resource_with_hash::<Score>()
        .add_systems(Startup, build_pitch)
        .add_systems(GgrsSchedule, (steer.before(VerletSystems::Prepare), score.after(VerletSystems::Despawn)));
}

/// Each peer may call this in its own order.
pub fn player(handle: usize) -> impl Bundle<Effect: NoBundleEffect> {
    let body = (PriorPosition::default(), Gravity::default(), CircleCollider::new(26.0), Mass(4.0), Friction(0.1));
    let start = Transform::from_xyz(-220.0 * forward(handle), FLOOR + 26.0, 0.0);
    (Player { handle, frames_until_loaded: 0 }, body, start, SpawnOrder(handle as u64))
}

/// The way along x in which a player attacks.
fn forward(handle: usize) -> f32 {
    if handle == 0 { 1.0 } else { -1.0 }
}

fn ball() -> impl Bundle {
    let surface = (CircleCollider::new(30.0), Restitution(0.7), Mass(0.4), LinearDrag(0.2));
    (Ball, RigidBody, Gravity::default(), surface, Transform::from_xyz(0.0, -120.0, 0.0))
}

fn build_pitch(mut commands: Commands) {
    let walls = [(0.0, FLOOR - 40.0, 1280.0, 80.0), (0.0, 340.0, 1280.0, 80.0)];
    for (x, y, width, height) in walls {
        commands.spawn((BoxCollider::new(width, height), Transform::from_xyz(x, y, 0.0)));
    }
    for handle in 0..2 {
        let at = |x: f32, y: f32| Transform::from_xyz(x * forward(handle), FLOOR + y, 0.0);
        commands.spawn((BoxCollider::new(40.0, 580.0), at(620.0, 290.0)));
        commands.spawn((BoxCollider::new(130.0, 14.0), at(535.0, 207.0)));
        commands.spawn((Goal(handle), Sensor, BoxCollider::new(70.0, 200.0), at(565.0, 100.0)));
        for (left, bottom, base) in [(360.0, 0.0, 3), (505.0, 214.0, 3)] {
            for (row, column) in (0..base).flat_map(|row| (row..base).map(move |column| (row as f32, column as f32))) {
                let place = at(left + 30.0 * column - 15.0 * row, bottom + 14.0 + 28.0 * row);
                commands.spawn((RigidBody, Gravity::default(), BoxCollider::new(28.0, 28.0), Mass(0.2), place));
            }
        }
    }
    let end = Vec2::new(200.0, 160.0);
    let weight = (RigidBody, Gravity::default(), CircleCollider::new(22.0), Mass(3.0));
    let weight = commands.spawn((weight, Transform::from_translation(end.extend(0.0)))).id();
    Rope::new(Vec2::new(0.0, 290.0), end).with_segments(10).pinned().tied_to(weight, Vec2::ZERO).spawn(&mut commands);
    commands.spawn(ball());
}

fn steer(
    mut commands: Commands,
    inputs: Res<PlayerInputs<Config>>,
    mut players: Query<(Entity, &mut Player, &Transform, &mut PriorPosition)>,
    contacts: Pairs<With<Player>, Without<Sensor>>,
) {
    for (entity, mut player, transform, mut motion) in &mut players {
        let holds = |bit: u8| inputs[player.handle].0 & bit != 0;
        let is_standing = contacts.touching().any(|contact| contact.first == entity && contact.normal.y < -0.5);
        let wanted = (f32::from(holds(RIGHT)) - f32::from(holds(LEFT))) * RUNNING_SPEED;
        let throws = holds(THROW);
        let old = motion.velocity();
        let rise = if holds(JUMP) && is_standing { JUMP_SPEED } else { old.y };
        motion.set_velocity(Vec2::new(old.x + (wanted - old.x).clamp(-30.0, 30.0), rise));

        player.frames_until_loaded = player.frames_until_loaded.saturating_sub(1);
        if throws && player.frames_until_loaded == 0 {
            player.frames_until_loaded = FRAMES_TO_RELOAD;
            let flight = PriorPosition::moving(Vec2::new(900.0 * forward(player.handle), 260.0));
            let stone = (flight, Gravity::default(), CircleCollider::new(7.0), Mass(0.3), Lifetime::seconds(1.5));
            // The order of this loop can differ between peers.
            commands.spawn((stone, *transform, IgnoreCollisions::with(entity), SpawnOrder(player.handle as u64)));
        }
    }
}

fn score(
    mut commands: Commands,
    entries: Pairs<With<Ball>, With<Goal>>,
    goals: Query<&Goal>,
    mut score: ResMut<Score>,
) {
    for entry in entries.started() {
        if let Ok(goal) = goals.get(entry.second) {
            score.0[goal.0] += 1;
        }
        commands.entity(entry.first).kill();
        commands.spawn(ball());
    }
}

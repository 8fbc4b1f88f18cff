//! The game, with no input or drawing. The benchmark runs it too.

use std::f32::consts::TAU;

use bevy::prelude::*;
use bevy_verlet2d::prelude::*;

pub const ENEMIES: usize = 10_000;
pub const PLAYER_SPEED: f32 = 300.0;
const BULLET_SPEED: f32 = 900.0;
const MAGNET_REACH: f32 = 120.0;

const CROWD: Layers = Layers::bit(1);
const SHOTS: Layers = Layers::bit(2);

/// It outranks the crowd, which would otherwise pin it down.
#[derive(Component)]
#[require(Driven, Dominance(1), CircleCollider::new(18.0))]
pub struct Player;

#[derive(Component)]
#[require(PriorPosition, Acceleration, LinearDrag(2.0), CircleCollider::new(10.0), Mass(1.0), Friction(0.0))]
#[require(CollisionLayers::new(CROWD, Layers::ALL))]
pub struct Enemy;

#[derive(Component)]
#[require(Sensor, CircleCollider::new(5.0), CollisionLayers::new(SHOTS, CROWD), Lifetime::seconds(1.5))]
pub struct Bullet;

/// It collides with nothing, but `Pairs::within` still finds it.
#[derive(Component)]
#[require(CircleCollider::new(5.0), CollisionLayers::new(Layers::NONE, CROWD), Lifetime::seconds(15.0))]
pub struct Loot;

#[derive(Resource, Default)]
pub struct Score {
    pub kills: u32,
    pub loot: u32,
}

pub fn plugin(app: &mut App) {
    app.init_resource::<Score>()
        .add_systems(Startup, setup)
        .add_systems(FixedUpdate, (chase, shoot, hit, collect).chain())
        .add_observer(drop_loot_and_come_back);
}

/// The crowd starts on a sunflower's spiral, which spaces it evenly.
fn setup(mut commands: Commands) {
    commands.spawn(Player);
    let enemy =
        |index: usize| (Enemy, at(Vec2::from_angle(2.399_963 * index as f32) * 16.0 * (index as f32 + 600.0).sqrt()));
    commands.spawn_batch((0..ENEMIES).map(enemy));
}

fn at(position: Vec2) -> Transform {
    Transform::from_translation(position.extend(0.0))
}

fn chase(player: Single<&Transform, With<Player>>, mut enemies: Query<(&Transform, &mut Acceleration), With<Enemy>>) {
    for (transform, mut acceleration) in &mut enemies {
        acceleration.0 = 140.0 * (player.translation - transform.translation).xy().normalize_or_zero();
    }
}

fn shoot(mut commands: Commands, time: Res<Time>, player: Single<&Transform, With<Player>>) {
    for arm in 0..3 {
        let direction = Vec2::from_angle(5.0 * time.elapsed_secs() + TAU * arm as f32 / 3.0);
        commands.spawn((Bullet, at(player.translation.xy()), PriorPosition::moving(direction * BULLET_SPEED)));
    }
}

fn hit(mut commands: Commands, hits: Pairs<With<Bullet>, With<Enemy>>, mut score: ResMut<Score>) {
    for hit in hits.started() {
        commands.entity(hit.first).kill();
        commands.entity(hit.second).kill();
        score.kills += 1;
    }
}

fn drop_loot_and_come_back(
    death: On<Add, DeathFlag>,
    mut commands: Commands,
    enemies: Query<&Transform, With<Enemy>>,
    score: Res<Score>,
) {
    let Ok(transform) = enemies.get(death.entity) else { return };
    let position = transform.translation.xy();
    if score.kills.is_multiple_of(4) {
        commands.spawn((Loot, at(position)));
    }
    commands.spawn((Enemy, at(position + Vec2::from_angle(position.element_sum()) * 1800.0)));
}

fn collect(mut commands: Commands, near: Pairs<With<Player>, With<Loot>>, mut score: ResMut<Score>) {
    for pair in near.within(MAGNET_REACH) {
        commands.entity(pair.second).kill();
        score.loot += 1;
    }
}

//! The rules. They need no window.

use std::f32::consts::TAU;

use bevy::prelude::*;
use bevy_verlet2d::prelude::*;

const COINS: Layers = Layers::bit(1);
const MAGNET: Layers = Layers::bit(2);

const ROPE_REACH: f32 = 520.0;
const SLIME_SPEED: f32 = 110.0;
/// It turns round at this distance from where it began.
const SLIME_BEAT: f32 = 110.0;
const KNOCK_BACK: Vec2 = Vec2::new(650.0, 550.0);
const BOMB_TRIGGER: f32 = 90.0;

#[derive(Component, Clone)]
pub struct Hero {
    respawn: Vec2,
}

#[derive(Component, Clone)]
pub struct Coin;

#[derive(Component, Clone)]
#[require(InSnapshots)]
pub struct Bomb;

#[derive(Component)]
pub struct Hook;

#[derive(Component, Clone)]
struct Grapple;

#[derive(Component)]
pub struct Spikes;

#[derive(Component)]
#[require(Sensor)]
pub struct Checkpoint;

#[derive(Component)]
#[require(Sensor)]
pub struct Goal;

#[derive(Component, Clone)]
#[require(Kinematic)]
pub struct Lift {
    bottom: f32,
    rise: f32,
    period: f32,
    elapsed: f32,
}

impl Lift {
    pub fn new(bottom: f32, rise: f32, period: f32) -> Self {
        Self { bottom, rise, period, elapsed: 0.0 }
    }
}

#[derive(Component, Clone, Default)]
#[require(Kinematic, Sensor)]
pub struct Slime {
    pub goes_left: bool,
    strayed: f32,
}

/// Where a bomb has gone off.
#[derive(Event)]
pub struct Boom(pub Vec2);

#[derive(Resource, Clone, Default)]
pub struct Score {
    pub coins: u32,
    pub falls: u32,
    pub seconds: f32,
    pub has_won: bool,
}

pub fn plugin(app: &mut App) {
    let rules = (move_lifts, move_slimes, grapple, knock_back, set_off_bombs, collect_coins, reach_places);
    app.init_resource::<Score>().add_systems(Update, steer).add_systems(FixedUpdate, rules.chain());
    // So that the inspector rewinds the game too.
    app.add_resource_to_snapshots::<Score>().add_to_snapshots::<Hero>().add_to_snapshots::<Coin>();
    app.add_to_snapshots::<Lift>().add_to_snapshots::<Slime>().add_to_snapshots::<Bomb>().add_to_snapshots::<Grapple>();
}

pub fn hero(at: Vec2) -> impl Bundle {
    let pull = RadialField { effect: FieldEffect::Acceleration, ..RadialField::magnet(130.0, 16_000.0) };
    let magnet = (Name::new("Coin magnet"), pull, CircleCollider::new(100.0), CollisionLayers::new(MAGNET, COINS));
    (Hero { respawn: at }, Character::default(), BoxCollider::new(42.0, 78.0), children![magnet])
}

pub fn coin() -> impl Bundle {
    (Coin, PriorPosition::default(), LinearDrag(6.0), CircleCollider::new(12.0), CollisionLayers::new(COINS, MAGNET))
}

fn steer(keys: Res<ButtonInput<KeyCode>>, mut input: Single<&mut CharacterInput>) {
    use KeyCode::*;
    input.walk(f32::from(keys.any_pressed([KeyD, ArrowRight])) - f32::from(keys.any_pressed([KeyA, ArrowLeft])));
    input.hold_jump(keys.any_pressed([Space, KeyW, ArrowUp]));
    if keys.any_just_pressed([KeyS, ArrowDown]) {
        input.drop_through();
    }
}

fn move_lifts(time: Res<Time>, mut lifts: Query<(&mut Lift, &mut Transform)>) {
    for (mut lift, mut transform) in &mut lifts {
        lift.elapsed += time.delta_secs();
        transform.translation.y = lift.bottom + lift.rise * 0.5 * (1.0 - ops::cos(TAU * lift.elapsed / lift.period));
    }
}

/// A controller of the game's own, in three lines.
fn move_slimes(
    time: Res<Time>,
    space: SpatialQuery,
    maps: Query<(), With<TileCollider>>,
    mut slimes: Query<(&mut Slime, &BoxCollider, &mut Transform)>,
) {
    let level = SpatialFilter::default().matching(|entity, _| maps.contains(entity));
    for (mut slime, shape, mut transform) in &mut slimes {
        let stride = if slime.goes_left { -SLIME_SPEED } else { SLIME_SPEED } * time.delta_secs();
        let walked = space.move_and_slide(shape, transform.translation.xy(), Vec2::X * stride, &level).position;
        let ground = space.cast_shape(shape, walked, Vec2::NEG_Y, 20.0, &level);
        transform.translation = (walked - Vec2::Y * ground.map_or(0.0, |hit| hit.distance)).extend(1.0);
        slime.strayed += stride;
        slime.goes_left = if slime.strayed.abs() > SLIME_BEAT { slime.strayed > 0.0 } else { slime.goes_left };
    }
}

fn grapple(
    mut commands: Commands,
    (keys, space): (Res<ButtonInput<KeyCode>>, SpatialQuery),
    hero: Single<(Entity, &Transform), With<Hero>>,
    hooks: Query<(Entity, &Transform), With<Hook>>,
    rope: Option<Single<Entity, With<Grapple>>>,
) {
    let (hero, from) = (hero.0, hero.1.translation.xy());
    let solids = SpatialFilter::default().solid_to(hero);
    let is_in_sight =
        |way: Vec2| way.length() < ROPE_REACH && space.cast_ray(from, way, way.length(), &solids).is_none();
    let mut hooks = hooks.iter().map(|(hook, transform)| (hook, transform.translation.xy() - from));
    match (keys.pressed(KeyCode::KeyE), rope) {
        (true, None) => {
            let found = hooks.find(|&(_, way)| way.y > 0.0 && is_in_sight(way));
            if let Some((hook, way)) = found {
                commands.spawn((Grapple, Link::rope(hook, hero, way.length())));
            }
        }
        (false, Some(rope)) => commands.entity(*rope).despawn(),
        _ => {}
    }
}

fn knock_back(
    bites: Pairs<With<Hero>, With<Slime>>,
    places: Query<&Transform>,
    mut bodies: Query<&mut PriorPosition>,
) -> Result {
    for bite in bites.started() {
        let [hero, slime] = places.get_many([bite.first, bite.second])?.map(|it| it.translation.x);
        bodies.get_mut(bite.first)?.set_velocity(KNOCK_BACK * Vec2::new((hero - slime).signum(), 1.0));
    }
    Ok(())
}

fn set_off_bombs(
    mut commands: Commands,
    hero: Single<&Transform, With<Hero>>,
    bombs: Query<(Entity, &Transform), With<Bomb>>,
) {
    for (bomb, at) in bombs.iter().map(|(bomb, transform)| (bomb, transform.translation.xy())) {
        if at.distance(hero.translation.xy()) < BOMB_TRIGGER {
            commands.queue(Explosion::new(at, 320.0, 1100.0).ignoring_mass().in_layers(Layers::DEFAULT));
            commands.entity(bomb).despawn();
            commands.trigger(Boom(at));
        }
    }
}

fn collect_coins(mut commands: Commands, near: Pairs<With<Hero>, With<Coin>>, mut score: ResMut<Score>) {
    for pair in near.touching().filter(|pair| pair.distance < -70.0) {
        commands.entity(pair.second).kill();
        score.coins += 1;
    }
}

type Place = (&'static Transform, Has<Checkpoint>, Has<Spikes>, Has<Goal>);

fn reach_places(
    mut commands: Commands,
    (time, mut score): (Res<Time>, ResMut<Score>),
    touches: Pairs<With<Hero>, With<Sensor>>,
    places: Query<Place>,
    hero: Single<(Entity, &mut Hero, &CharacterState, &mut PriorPosition)>,
) -> Result {
    let (entity, mut hero, state, mut motion) = hero.into_inner();
    let mut is_hurt = state.is_crushed;
    for touch in touches.started() {
        let (transform, is_checkpoint, is_spikes, is_goal) = places.get(touch.second)?;
        hero.respawn = if is_checkpoint { transform.translation.xy() } else { hero.respawn };
        is_hurt = is_hurt || is_spikes;
        score.has_won = score.has_won || is_goal;
    }
    if is_hurt {
        commands.entity(entity).teleport(hero.respawn);
        motion.set_velocity(Vec2::ZERO);
        score.falls += 1;
    }
    score.seconds += if score.has_won { 0.0 } else { time.delta_secs() };
    Ok(())
}

//! Ten thousand enemies chase you. Walk with WASD or the arrows, and pick up what they drop.

mod rules;

use std::time::Duration;

use bevy::{color::palettes::tailwind, prelude::*};
use bevy_verlet2d::prelude::*;

use rules::{Bullet, Enemy, Loot, PLAYER_SPEED, Player, Score};

/// `Transform` units to a pixel.
const ZOOM: f32 = 1.8;

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, VerletPlugin::default(), rules::plugin))
        .insert_resource(ClearColor(tailwind::SLATE_900.into()))
        // On a slow machine the game slows down, and does not freeze the window.
        .insert_resource(Time::<Virtual>::from_max_delta(Duration::from_millis(50)))
        .add_observer(dress::<Player>(tailwind::SKY_300, 3.0))
        .add_observer(dress::<Enemy>(tailwind::ROSE_400, 1.0))
        .add_observer(dress::<Bullet>(tailwind::SLATE_50, 2.0))
        .add_observer(dress::<Loot>(tailwind::YELLOW_300, 0.0))
        .add_systems(PreStartup, setup)
        .add_systems(Update, (walk, show_score))
        .add_systems(PostUpdate, follow.after(VerletSystems::Smooth).before(TransformSystems::Propagate))
        .run();
}

#[derive(Resource)]
struct Slime(Handle<Image>);

fn setup(mut commands: Commands, assets: Res<AssetServer>) {
    commands.insert_resource(Slime(assets.load("slime.png")));
    let banner =
        (Sprite::from_color(tailwind::SLATE_950, Vec2::new(4000.0, 44.0)), Transform::from_xyz(0.0, 338.0, 8.0));
    let text = (Text2d::default(), Transform::from_xyz(0.0, 338.0, 9.0));
    commands.spawn((Camera2d, Transform::from_scale(Vec3::new(ZOOM, ZOOM, 1.0)), children![banner, text]));
}

type Shapes<'w, 's> = Query<'w, 's, (&'static CircleCollider, &'static mut Transform)>;

/// An observer that gives each new `T` a sprite of its collider's size.
fn dress<T: Component>(color: Srgba, depth: f32) -> impl Fn(On<Add, T>, Commands, Shapes, Res<Slime>) {
    move |added, mut commands, mut shapes, slime| {
        let Ok((circle, mut transform)) = shapes.get_mut(added.entity) else { return };
        transform.translation.z = depth;
        let plain = Sprite::from_color(color, Vec2::splat(2.0 * circle.radius));
        let face = Sprite { image: slime.0.clone(), rect: Some(Rect::new(0.0, 0.0, 16.0, 16.0)), ..plain.clone() };
        commands.entity(added.entity).insert(if circle.radius > 8.0 { face } else { plain });
    }
}

fn walk(keys: Res<ButtonInput<KeyCode>>, time: Res<Time>, mut player: Single<&mut Transform, With<Player>>) {
    use KeyCode::*;
    let held = |either: [KeyCode; 2]| f32::from(keys.any_pressed(either));
    let direction =
        Vec2::new(held([KeyD, ArrowRight]) - held([KeyA, ArrowLeft]), held([KeyW, ArrowUp]) - held([KeyS, ArrowDown]));
    player.translation += (direction.normalize_or_zero() * PLAYER_SPEED * time.delta_secs()).extend(0.0);
}

fn follow(
    player: Single<&Transform, With<Player>>,
    mut camera: Single<&mut Transform, (With<Camera>, Without<Player>)>,
) {
    camera.translation = player.translation.with_z(0.0);
}

fn show_score(score: Res<Score>, crowd: Pairs<With<Player>, With<Enemy>>, mut text: Single<&mut Text2d>) {
    let kills = score.kills;
    let loot = score.loot;
    let biting = crowd.touching().count();
    text.0 = format!("WASD to walk    {} enemies    {kills} shot    {loot} loot    {biting} biting", rules::ENEMIES);
}

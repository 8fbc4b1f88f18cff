//! Draws the level, and follows the hero.

use bevy::{camera::ScalingMode, color::palettes::tailwind, prelude::*, sprite::Anchor};
use bevy_verlet2d::prelude::*;

use crate::{
    level::{Extent, Sign},
    rules::{Bomb, Boom, Checkpoint, Coin, Goal, Hero, Hook, Lift, Score, Slime},
};

const VIEW_HEIGHT: f32 = 840.0;
/// How fast the camera closes on the hero, per second, and how far it looks ahead, in seconds.
const CAMERA_RATE: f32 = 5.0;
const LOOK_AHEAD: f32 = 0.35;
const FLASH_SECONDS: f32 = 0.25;

pub fn plugin(app: &mut App) {
    app.insert_resource(ClearColor(Color::srgb_u8(30, 41, 72))).add_observer(flash);
    app.add_systems(Startup, set_up_camera);
    app.add_systems(Update, (dress_things, dress_round_things).run_if(resource_exists_and_changed::<Extent>));
    app.add_systems(Update, (turn_faces, show_score));
    app.add_systems(PostUpdate, follow.after(VerletSystems::Smooth).before(TransformSystems::Propagate));
    app.add_systems(PostUpdate, (draw_ropes, draw_motion).after(TransformSystems::Propagate));
}

#[derive(Component)]
struct Scoreboard;

#[derive(Component)]
struct Eyes;

#[derive(Component)]
struct Flash;

fn set_up_camera(mut commands: Commands) {
    let scaling_mode = ScalingMode::FixedVertical { viewport_height: VIEW_HEIGHT };
    let projection =
        Projection::Orthographic(OrthographicProjection { scaling_mode, ..OrthographicProjection::default_2d() });
    let board = (Scoreboard, Text2d::default(), Anchor::TOP_CENTER, Transform::from_xyz(0.0, 0.48 * VIEW_HEIGHT, 9.0));
    // With multisampling, lines would show between the tiles.
    commands.spawn((Camera2d, Msaa::Off, projection, children![board]));
}

type Square = Or<(With<BoxCollider>, With<Sign>)>;

fn dress_things(mut commands: Commands, assets: Res<AssetServer>, things: Query<EntityRef, Square>) {
    let block = |color: Srgba, size: Vec2, at: Vec2| {
        (Sprite::from_color(color, size), Transform::from_translation(at.extend(0.1)))
    };
    for thing in &things {
        let mut entity = commands.entity(thing.id());
        let size = thing.get().map_or(Vec2::ZERO, BoxCollider::size);
        let framed =
            |edge: Srgba, fill: Srgba| (Sprite::from_color(edge, size), children![block(fill, size - 7.0, Vec2::ZERO)]);
        let flag = |color: Srgba| {
            let pole = block(tailwind::SLATE_400, Vec2::new(5.0, size.y), Vec2::ZERO);
            (
                Visibility::default(),
                children![pole, block(color, Vec2::new(42.0, 27.0), Vec2::new(23.0, 0.5 * size.y - 16.0))],
            )
        };
        if let Some(Sign(text)) = thing.get() {
            entity.insert((Text2d::new(text), TextColor(tailwind::INDIGO_200.into())));
        } else if thing.contains::<Hero>() {
            let eye = |x: f32| block(tailwind::SLATE_900, Vec2::new(6.0, 13.0), Vec2::new(x, 18.0));
            let eyes = (Eyes, Transform::default(), Visibility::default(), children![eye(0.0), eye(12.0)]);
            entity.insert(Sprite::from_color(tailwind::ROSE_300, size)).with_child(eyes);
            entity.entry::<Transform>().and_modify(|mut transform| transform.translation.z = 3.0);
        } else if thing.contains::<Slime>() {
            let image = assets.load("slime.png");
            let rect = Some(Rect::new(0.0, 0.0, 16.0, 16.0));
            entity.insert(Sprite { image, rect, ..Sprite::from_color(tailwind::FUCHSIA_400, Vec2::splat(size.x)) });
        } else if thing.contains::<Checkpoint>() {
            entity.insert(flag(tailwind::SKY_400));
        } else if thing.contains::<Goal>() {
            entity.insert(flag(tailwind::YELLOW_300));
        } else if thing.contains::<DirectionalField>() {
            entity.insert(Sprite::from_color(tailwind::SKY_200.with_alpha(0.04), size));
        } else if thing.contains::<RigidBody>() {
            entity.insert(framed(tailwind::AMBER_800, tailwind::AMBER_600));
        } else if thing.contains::<Lift>() {
            entity.insert(framed(tailwind::TEAL_700, tailwind::TEAL_400));
        } else {
            entity.insert(framed(tailwind::SLATE_600, tailwind::SLATE_500));
        }
    }
}

type Round = Or<(With<Coin>, With<Bomb>, With<Hook>)>;

fn dress_round_things(
    mut commands: Commands,
    things: Query<(Entity, Has<Coin>, Has<Bomb>), Round>,
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<ColorMaterial>>),
) {
    for (entity, is_coin, is_bomb) in &things {
        let (mesh, color) = match (is_coin, is_bomb) {
            (true, _) => (meshes.add(Circle::new(12.0)), tailwind::YELLOW_300),
            (_, true) => (meshes.add(Circle::new(19.0)), tailwind::RED_600),
            _ => (meshes.add(Annulus::new(11.0, 18.0)), tailwind::SLATE_100),
        };
        commands.entity(entity).insert((Mesh2d(mesh), MeshMaterial2d(materials.add(Color::from(color)))));
    }
}

fn flash(boom: On<Boom>, mut commands: Commands) {
    commands.spawn((Flash, Lifetime::seconds(FLASH_SECONDS), Transform::from_translation(boom.0.extend(6.0))));
}

fn turn_faces(
    input: Single<&CharacterInput>,
    mut eyes: Single<&mut Transform, With<Eyes>>,
    mut slimes: Query<(&Slime, &mut Sprite)>,
) {
    if input.direction() != 0.0 {
        eyes.scale.x = input.direction().signum();
    }
    for (slime, mut sprite) in slimes.iter_mut() {
        sprite.flip_x = slime.goes_left;
    }
}

fn show_score(score: Res<Score>, coins: Query<(), With<Coin>>, mut board: Single<&mut Text2d, With<Scoreboard>>) {
    let Score { coins: found, falls, seconds, has_won } = *score;
    let all = found as usize + coins.count();
    let news = if has_won { "You made it!" } else { "F1 tunes" };
    board.0 = format!("{found} of {all} coins     {falls} falls     {seconds:.1} s     {news}");
}

/// It runs after smoothing, so it follows the hero as drawn.
fn follow(
    time: Res<Time>,
    extent: If<Res<Extent>>,
    hero: Single<(&Transform, &PriorPosition), With<Hero>>,
    camera: Single<(&mut Transform, &Projection), Without<Hero>>,
) {
    let (mut camera, Projection::Orthographic(view)) = camera.into_inner() else { return };
    let wanted = hero.0.translation.xy() + Vec2::X * hero.1.velocity().x * LOOK_AHEAD;
    let margin = view.area.half_size();
    let mut center = camera.translation.xy();
    center.smooth_nudge(&wanted, CAMERA_RATE, time.delta_secs());
    camera.translation = center.min(extent.0.0 - margin).max(margin).extend(0.0);
}

fn draw_ropes(links: Query<&Link>, places: Query<&GlobalTransform>, mut gizmos: Gizmos) {
    for [hook, hero] in links.iter().filter_map(|link| places.get_many([link.first, link.second]).ok()) {
        gizmos.line_2d(hook.translation().xy(), hero.translation().xy(), tailwind::AMBER_200);
    }
}

type Mover = AnyOf<(&'static SurfaceSpeed, &'static DirectionalField)>;

/// Streaks for the wind and the conveyor, and a ring for a blast.
fn draw_motion(
    time: Res<Time>,
    movers: Query<(&Transform, &BoxCollider, Mover)>,
    flashes: Query<(&Transform, &Lifetime), With<Flash>>,
    mut gizmos: Gizmos,
) {
    for (transform, shape, (belt, _)) in &movers {
        let velocity = belt.map_or(Vec2::Y * 500.0, |belt| Vec2::X * belt.0);
        let streak = velocity.normalize_or_zero() * 9.0;
        let room = shape.size() - velocity.normalize_or_zero().abs() * 24.0;
        for index in 0..14_u8 {
            let spread =
                Vec2::new(f32::from(index) / 14.0, if belt.is_some() { 0.5 } else { 0.382 * f32::from(index) });
            let point = transform.translation.xy() + (spread * room + velocity * time.elapsed_secs()).rem_euclid(room)
                - 0.5 * room;
            gizmos.arrow_2d(point - streak, point + streak, tailwind::SKY_100.with_alpha(0.5)).with_tip_length(6.0);
        }
    }
    for (transform, left) in flashes.iter().map(|(transform, life)| (transform, life.0.as_secs_f32() / FLASH_SECONDS)) {
        gizmos.circle_2d(
            transform.translation.xy(),
            320.0 * (1.0 - left * left),
            tailwind::ORANGE_300.with_alpha(left),
        );
    }
}

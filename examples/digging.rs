//! Destructible tiles. A and D walk, W jumps, S drops through planks, and the left button fires
//! shots at 150 m/s.

use bevy::{
    asset::RenderAssetUsages,
    color::palettes::tailwind,
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};
use bevy_verlet2d::prelude::*;

const CELL: u32 = 16;
const CELLS: UVec2 = UVec2::new(80, 45);
const SHOT_SPEED: f32 = 15_000.0;
const RUBBLE: Layers = Layers::bit(1);

#[derive(Component)]
struct Player;

#[derive(Component)]
struct Shot {
    muzzle: Vec2,
}

#[derive(Component)]
struct Tracer([Vec2; 2]);

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, VerletPlugin::default()))
        .insert_resource(ClearColor(tailwind::SKY_950.into()))
        .add_systems(Startup, setup)
        .add_systems(Update, (walk, fire, dig, draw_tracers))
        .run();
}

fn setup(mut commands: Commands, mut images: ResMut<Assets<Image>>) -> Result {
    commands.spawn(Camera2d);
    commands.spawn((Text2d::new("A, D: walk.  W: jump.  S: drop.  Mouse: dig."), Transform::from_xyz(0.0, 330.0, 1.0)));

    let height = |x: i32| (21.0 + 4.0 * (0.13 * x as f32).sin()) as i32;
    let map = TileCollider::from_fn(Vec2::splat(CELL as f32), CELLS, |IVec2 { x, y }| match y - height(x) {
        ..0 => Tile::Solid,
        0 if height(x + 1) > height(x) => Tile::SlopeUp,
        0 if height(x - 1) > height(x) => Tile::SlopeDown,
        _ if [(34..46, 24), (24..32, 28), (48..56, 30)].iter().any(|(xs, row)| xs.contains(&x) && y == *row) => {
            Tile::OneWay
        }
        _ => Tile::Empty,
    })?;
    let extent = Extent3d { width: CELLS.x * CELL, height: CELLS.y * CELL, depth_or_array_layers: 1 };
    let mut image =
        Image::new_fill(extent, TextureDimension::D2, &[0; 4], TextureFormat::Rgba8UnormSrgb, RenderAssetUsages::all());
    for index in 0..CELLS.element_product() {
        paint(&mut image, &map, UVec2::new(index % CELLS.x, index / CELLS.x).as_ivec2());
    }
    commands.spawn((map, Sprite::from_image(images.add(image))));
    commands.spawn(PolylineCollider::closed([(-640.0, -360.0), (640.0, -360.0), (640.0, 360.0), (-640.0, 360.0)])?);
    commands.spawn((
        (Player, Driven, Gravity::default(), CapsuleCollider::new(10.0, 16.0), Transform::from_xyz(0.0, 90.0, 1.0)),
        Sprite::from_color(tailwind::SLATE_100, Vec2::new(18.0, 36.0)),
    ));
    Ok(())
}

fn paint(image: &mut Image, map: &TileCollider, cell: IVec2) {
    let Some(tile) = map.get(cell) else { return };
    let shade = tailwind::AMBER_700.darker(0.002 * (CELLS.y as i32 - cell.y) as f32 + 0.015 * fastrand::f32());
    for (x, y) in (0..CELL * CELL).map(|index| (index % CELL, index / CELL)) {
        let color = match tile {
            Tile::Solid => shade,
            Tile::SlopeUp if y <= x => shade,
            Tile::SlopeDown if x + y < CELL => shade,
            Tile::OneWay if y >= CELL - 4 => tailwind::ORANGE_200,
            _ => Srgba::NONE,
        };
        _ = image.set_color_at(cell.x as u32 * CELL + x, (CELLS.y - cell.y as u32) * CELL - 1 - y, color.into());
    }
}

fn walk(
    mut commands: Commands,
    keys: Res<ButtonInput<KeyCode>>,
    time: Res<Time>,
    contacts: Pairs<With<Player>>,
    player: Single<(Entity, &mut Transform, &mut PriorPosition), With<Player>>,
) {
    let (entity, mut transform, mut prior) = player.into_inner();
    let direction = f32::from(keys.pressed(KeyCode::KeyD)) - f32::from(keys.pressed(KeyCode::KeyA));
    transform.translation.x += direction * 220.0 * time.delta_secs();
    if keys.just_pressed(KeyCode::KeyW) && contacts.touching().any(|contact| contact.normal.y < -0.5) {
        prior.set_velocity(Vec2::Y * 480.0);
    }
    if keys.just_pressed(KeyCode::KeyS) {
        commands.entity(entity).drop_through();
    }
}

fn fire(
    mut commands: Commands,
    buttons: Res<ButtonInput<MouseButton>>,
    window: Single<&Window>,
    camera: Single<(&Camera, &GlobalTransform)>,
    player: Single<(Entity, &Transform), With<Player>>,
    time: Res<Time>,
    mut next_shot: Local<f32>,
) {
    let cursor = window.cursor_position().and_then(|cursor| camera.0.viewport_to_world_2d(camera.1, cursor).ok());
    let Some(target) = cursor.filter(|_| buttons.pressed(MouseButton::Left) && time.elapsed_secs() >= *next_shot)
    else {
        return;
    };
    *next_shot = time.elapsed_secs() + 0.08;
    let muzzle = player.1.translation.xy();
    commands.spawn((
        (
            Shot { muzzle },
            CircleCollider::new(2.0),
            IgnoreCollisions::with(player.0),
            Lifetime::seconds(0.3),
            *player.1,
        ),
        CollisionLayers::new(Layers::DEFAULT, !RUBBLE),
        PriorPosition::moving((target - muzzle).normalize_or(Vec2::X) * SHOT_SPEED),
    ));
}

fn dig(
    mut commands: Commands,
    hits: Pairs<With<Shot>, With<TileCollider>>,
    shots: Query<&Shot>,
    level: Single<(&mut TileCollider, &Sprite)>,
    mut images: ResMut<Assets<Image>>,
) -> Result {
    let (mut map, sprite) = level.into_inner();
    for hit in hits.started() {
        commands.entity(hit.first).kill();
        commands.spawn((Tracer([shots.get(hit.first)?.muzzle, hit.point]), Lifetime::seconds(0.08)));
        let (Some(struck), Some(mut image)) = (hit.second_cell, images.get_mut(&sprite.image)) else { continue };
        for cell in (0..9).map(|index| struck + IVec2::new(index % 3 - 1, index / 3 - 1)) {
            if map.set(cell, Tile::Empty).is_some_and(|old| old != Tile::Empty) {
                paint(&mut image, &map, cell);
                let toss = PriorPosition::moving(Vec2::new(fastrand::f32() - 0.5, fastrand::f32()) * 400.0);
                commands.spawn((
                    (toss, Gravity::default(), CircleCollider::new(3.0), Restitution(0.4), Lifetime::seconds(1.5)),
                    CollisionLayers::new(RUBBLE, Layers::DEFAULT),
                    Sprite::from_color(tailwind::AMBER_500, Vec2::splat(6.0)),
                    Transform::from_translation(map.center_of(cell).extend(1.0)),
                ));
            }
        }
    }
    Ok(())
}

fn draw_tracers(tracers: Query<&Tracer>, mut gizmos: Gizmos) {
    for &Tracer([muzzle, impact]) in &tracers {
        gizmos.line_2d(muzzle, impact, tailwind::YELLOW_200);
    }
}

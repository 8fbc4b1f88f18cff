//! Slimes from a sprite sheet. Click to hurl one. A hard hit tints a slime, and a third pops it.

use bevy::{color::palettes::tailwind, prelude::*};
use bevy_verlet2d::prelude::*;

const SIZE: f32 = 64.0;
const HARD_HIT: f32 = 650.0;
const HEALTHY: Srgba = tailwind::EMERALD_300;
const HURT: Srgba = tailwind::RED_500;

/// The sheet is one row: four frames of a wobble, then four of a pop.
const FRAMES: usize = 4;
const FRAMES_PER_SECOND: f32 = 9.0;

#[derive(Resource)]
struct Sheet(Sprite);

#[derive(Component)]
struct Slime {
    hits: u8,
}

#[derive(Component)]
struct Animation {
    first_frame: usize,
    age: f32,
}

fn main() {
    App::new()
        .add_plugins((DefaultPlugins.set(ImagePlugin::default_nearest()), VerletPlugin::default()))
        .add_systems(Startup, setup)
        .add_systems(Update, (hurl, take_hits, animate))
        .add_observer(pop)
        .run();
}

fn setup(mut commands: Commands, assets: Res<AssetServer>, mut layouts: ResMut<Assets<TextureAtlasLayout>>) {
    commands.spawn(Camera2d);
    commands
        .spawn((Text2d::new("Click to hurl a slime. Three hard hits pop one."), Transform::from_xyz(0.0, -330.0, 1.0)));
    for (x, y, width, height) in
        [(0.0, -350.0, 1280.0, 100.0), (-660.0, 600.0, 100.0, 2000.0), (660.0, 600.0, 100.0, 2000.0)]
    {
        let wall = BoxCollider::new(width, height);
        commands.spawn((Transform::from_xyz(x, y, 0.0), wall, Sprite::from_color(tailwind::SLATE_700, wall.size())));
    }
    let layout = layouts.add(TextureAtlasLayout::from_grid(UVec2::splat(16), 2 * FRAMES as u32, 1, None, None));
    let sprite = Sprite::from_atlas_image(assets.load("slime.png"), layout.into());
    let sheet = Sheet(Sprite { custom_size: Some(Vec2::splat(SIZE)), color: HEALTHY.into(), ..sprite });
    for index in 0..30 {
        commands.spawn(slime(
            &sheet,
            Vec2::new((index * 370 % 1000 - 500) as f32, (index * 50 - 200) as f32),
            Vec2::ZERO,
        ));
    }
    commands.insert_resource(sheet);
}

fn slime(sheet: &Sheet, position: Vec2, velocity: Vec2) -> impl Bundle {
    (
        (Slime { hits: 0 }, sheet.0.clone(), Animation { first_frame: 0, age: position.x.abs() }),
        (Transform::from_translation(position.extend(0.0)), PriorPosition::moving(velocity), Gravity::default()),
        (CircleCollider::new(0.5 * SIZE), Restitution(0.4), CollisionEvents),
    )
}

fn hurl(mut commands: Commands, buttons: Res<ButtonInput<MouseButton>>, window: Single<&Window>, sheet: Res<Sheet>) {
    if let Some(cursor) = window.cursor_position().filter(|_| buttons.just_pressed(MouseButton::Left)) {
        let hand = Vec2::new(0.0, 330.0);
        let target = (cursor - 0.5 * window.size()) * Vec2::new(1.0, -1.0);
        commands.spawn(slime(&sheet, hand, 1600.0 * (target - hand).normalize_or_zero()));
    }
}

fn take_hits(
    mut commands: Commands,
    mut hits: MessageReader<CollisionStarted>,
    mut slimes: Query<(&mut Slime, &mut Sprite)>,
) {
    for entity in hits.read().filter(|hit| hit.approach_speed > HARD_HIT).flat_map(|hit| [hit.first, hit.second]) {
        let Ok((mut slime, mut sprite)) = slimes.get_mut(entity) else { continue };
        sprite.color = HURT.into();
        slime.hits += 1;
        if slime.hits >= 3 {
            commands.entity(entity).kill();
        }
    }
}

/// A flagged slime can still be read, so the pop starts where it was.
fn pop(death: On<Add, DeathFlag>, mut commands: Commands, slimes: Query<(&Transform, &Sprite), With<Slime>>) {
    if let Ok((&transform, sprite)) = slimes.get(death.entity) {
        let animation = Animation { first_frame: FRAMES, age: 0.0 };
        commands.spawn((
            transform,
            sprite.clone(),
            animation,
            Lifetime::seconds((FRAMES as f32 - 0.5) / FRAMES_PER_SECOND),
        ));
    }
}

fn animate(time: Res<Time>, mut sprites: Query<(&mut Animation, &mut Sprite)>) {
    for (mut animation, mut sprite) in &mut sprites {
        animation.age += time.delta_secs();
        sprite.color = sprite.color.mix(&HEALTHY.into(), (1.5 * time.delta_secs()).min(1.0));
        if let Some(atlas) = &mut sprite.texture_atlas {
            atlas.index = animation.first_frame + (animation.age * FRAMES_PER_SECOND) as usize % FRAMES;
        }
    }
}

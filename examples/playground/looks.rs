//! Gives every collider a sprite of its size.

use bevy::{
    asset::RenderAssetUsages,
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};
use bevy_verlet2d::prelude::*;

use crate::stage::Stage;

const BACKGROUND: Color = Color::srgb_u8(19, 22, 32);
const WALL: Color = Color::srgb_u8(62, 70, 94);
const TEXTURE_SIZE: u32 = 64;

#[derive(Resource)]
struct Textures {
    block: Handle<Image>,
    ball: Handle<Image>,
}

pub fn plugin(app: &mut App) {
    let mut images = app.world_mut().resource_mut::<Assets<Image>>();
    let textures = Textures { block: images.add(tile(0.14, false)), ball: images.add(tile(1.0, true)) };
    app.insert_resource(textures).insert_resource(ClearColor(BACKGROUND)).add_systems(Update, dress);
}

/// A white square with a bright rim, to be tinted. `rounding` is 1 for a disc.
fn tile(rounding: f32, spot: bool) -> Image {
    let size = TEXTURE_SIZE as f32;
    let texel = |index: u32| {
        let point = (UVec2::new(index % TEXTURE_SIZE, index / TEXTURE_SIZE).as_vec2() + 0.5) * 2.0 / size - 1.0;
        let corner = point.abs() - (1.0 - rounding);
        let depth = rounding - corner.max(Vec2::ZERO).length() - corner.max_element().min(0.0);
        let within = |depth: f32| (depth * 0.25 * size).clamp(0.0, 1.0);
        let mark = if spot { within(0.22 - point.distance(Vec2::new(0.42, 0.0))) } else { 0.0 };
        let shade = (255.0 * (1.0 - 0.2 * (within(depth - 0.14) - mark))) as u8;
        [shade, shade, shade, (255.0 * within(depth)) as u8]
    };
    let extent = Extent3d { width: TEXTURE_SIZE, height: TEXTURE_SIZE, depth_or_array_layers: 1 };
    let texels = (0..TEXTURE_SIZE * TEXTURE_SIZE).flat_map(texel).collect();
    Image::new(extent, TextureDimension::D2, texels, TextureFormat::Rgba8UnormSrgb, RenderAssetUsages::RENDER_WORLD)
}

type Figure<'a> =
    (Entity, &'a Transform, AnyOf<(&'a BoxCollider, &'a CircleCollider)>, Has<PriorPosition>, Option<&'a Sprite>);
type Resized = Or<(Changed<BoxCollider>, Changed<CircleCollider>)>;

fn dress(mut commands: Commands, figures: Query<Figure, Resized>, textures: Res<Textures>, stage: Res<Stage>) {
    for (entity, transform, shape, moves, sprite) in &figures {
        let (image, size) = match shape {
            (Some(rectangle), _) => (if moves { textures.block.clone() } else { default() }, rectangle.size()),
            (_, circle) => (textures.ball.clone(), Vec2::splat(circle.map_or(0.0, |circle| 2.0 * circle.radius))),
        };
        let place = (transform.translation.xy() - stage.arena.min) / stage.arena.size();
        let fresh = if moves {
            Color::oklch(0.78, 0.14, (150.0 + 230.0 * place.x + 110.0 * place.y).rem_euclid(360.0))
        } else {
            WALL
        };
        let color = sprite.map_or(fresh, |sprite| sprite.color);
        commands.entity(entity).try_insert(Sprite { image, color, custom_size: Some(size), ..default() });
    }
}

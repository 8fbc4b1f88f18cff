//! Where a sprite draws which pixels, by the rules of Bevy's renderer.

use bevy::{
    math::{DAffine2, DVec2},
    prelude::*,
};
use bevy_sprite::{Anchor, Sprite, SpriteImageMode, SpriteScalingMode, TextureSlice};

/// A tiled sprite with more tiles than this is taken for one.
const MAX_TILES: f32 = 16_384.0;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Quad {
    /// Of the image, from its top left.
    pub pixels: Rect,
    /// From those to the entity's frame.
    pub place: DAffine2,
}

impl Quad {
    /// The pixels from `corners[0]` to `corners[1]` are drawn from `low` to `low + size`.
    fn new([start, end]: [Vec2; 2], low: Vec2, size: Vec2) -> Self {
        let scale: DVec2 = size.as_dvec2() / (end - start).as_dvec2();
        let place = DAffine2::from_translation(low.as_dvec2() - start.as_dvec2() * scale) * DAffine2::from_scale(scale);
        Self { pixels: Rect::from_corners(start, end), place }
    }
}

/// The pixels at the bottom left and at the top right.
fn corners(sprite: &Sprite, Rect { min, max }: Rect) -> [Vec2; 2] {
    let is_reversed = BVec2::new(sprite.flip_x, !sprite.flip_y);
    [Vec2::select(is_reversed, max, min), Vec2::select(is_reversed, min, max)]
}

/// `None` until its atlas has loaded. A quad with no area is left out.
pub(crate) fn quads_of(
    sprite: &Sprite,
    anchor: Anchor,
    image_size: UVec2,
    layouts: Option<&Assets<TextureAtlasLayout>>,
) -> Option<Vec<Quad>> {
    let frame: Option<Rect> = match &sprite.texture_atlas {
        Some(atlas) => layouts?.get(&atlas.layout)?.textures.get(atlas.index).map(URect::as_rect),
        None => None,
    };
    let pixels: Rect = match (frame, sprite.rect) {
        (Some(frame), Some(rect)) => Rect { min: rect.min + frame.min, max: rect.max + frame.min },
        _ => frame.or(sprite.rect).unwrap_or(Rect { min: Vec2::ZERO, max: image_size.as_vec2() }),
    };
    let size: Vec2 = sprite.custom_size.unwrap_or(pixels.size());
    let whole = TextureSlice { texture_rect: pixels, draw_size: size, offset: Vec2::ZERO };
    let has_few_tiles = |stretch: f32| (size / (pixels.size() * stretch)).abs().ceil().element_product() <= MAX_TILES;
    let slices: Vec<TextureSlice> = match sprite.image_mode {
        SpriteImageMode::Scale(mode) => return Some(with_area(vec![scaled(sprite, anchor, pixels, size, mode)])),
        SpriteImageMode::Sliced(ref slicer) if has_few_tiles(1.0) => slicer.compute_slices(pixels, sprite.custom_size),
        SpriteImageMode::Tiled { tile_x, tile_y, stretch_value } if has_few_tiles(stretch_value) => {
            whole.tiled(stretch_value, (tile_x, tile_y))
        }
        _ => vec![whole],
    };
    let flip: Vec2 = Vec2::select(BVec2::new(sprite.flip_x, sprite.flip_y), Vec2::NEG_ONE, Vec2::ONE);
    let quad = |slice: TextureSlice| {
        let low: Vec2 = slice.offset * flip - anchor.0 * size - 0.5 * slice.draw_size;
        Quad::new(corners(sprite, slice.texture_rect), low, slice.draw_size)
    };
    Some(with_area(slices.into_iter().map(quad).collect()))
}

fn with_area(mut quads: Vec<Quad>) -> Vec<Quad> {
    quads.retain(|quad| quad.place.is_finite() && quad.place.matrix2.determinant() != 0.0);
    quads
}

/// A filled sprite is cropped along the side that is too long, and a fitted one is narrower along the other.
fn scaled(sprite: &Sprite, anchor: Anchor, pixels: Rect, size: Vec2, mode: SpriteScalingMode) -> Quad {
    use SpriteScalingMode::*;
    let [start, end] = corners(sprite, pixels);
    let zoom: Vec2 = size / pixels.size();
    let low = |size: Vec2| size * (-anchor.0 - 0.5);
    let cropped = |alignment: Vec2| {
        let kept: Vec2 = zoom / zoom.max_element();
        let from: Vec2 = start + (end - start) * (1.0 - kept) * alignment;
        Quad::new([from, from + (end - start) * kept], low(size), size)
    };
    let fitted = |alignment: Vec2| {
        let drawn: Vec2 = pixels.size() * zoom.min_element();
        Quad::new([start, end], low(drawn + (size - drawn) * alignment), drawn)
    };
    match mode {
        FillCenter => cropped(Vec2::splat(0.5)),
        FillStart => cropped(Vec2::Y),
        FillEnd => cropped(Vec2::X),
        FitCenter => fitted(Vec2::ZERO),
        FitStart => fitted(Vec2::new(1.0, -1.0)),
        FitEnd => fitted(Vec2::new(-1.0, 1.0)),
    }
}

//! Pictures that are painted in code.

use bevy::{
    asset::RenderAssetUsages,
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};

/// `color_at` is given each pixel's place from the middle, with y up.
pub fn paint(size: UVec2, color_at: impl Fn(Vec2) -> Srgba) -> Image {
    let place =
        |index: u32| UVec2::new(index % size.x, size.y - 1 - index / size.x).as_vec2() + 0.5 - 0.5 * size.as_vec2();
    let data: Vec<u8> = (0..size.element_product()).flat_map(|index| color_at(place(index)).to_u8_array()).collect();
    let extent = Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 };
    Image::new(extent, TextureDimension::D2, data, TextureFormat::Rgba8UnormSrgb, RenderAssetUsages::all())
}

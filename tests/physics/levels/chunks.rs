//! Bevy's `TilemapChunk`.

use std::path::Path;

use bevy::sprite_render::{
    TileData, TileOrientation, TilemapChunk, TilemapChunkMaterial, TilemapChunkMeshCache, TilemapChunkTileData,
};

use super::*;

#[test]
fn a_chunk_collides_where_its_tiles_are_drawn_and_follows_their_edits() {
    let mut scene = TestScene::with_assets(16.0, Path::new("assets"));
    scene.app.init_asset::<TilemapChunkMaterial>().init_resource::<TilemapChunkMeshCache>();
    let chunk = TilemapChunk { chunk_size: UVec2::new(8, 2), tile_display_size: UVec2::splat(16), ..default() };
    let mut tiles: Vec<Option<TileData>> = vec![Some(TileData::from_tileset_index(0)); 8];
    tiles.resize(16, None);
    let kinds: ChunkCollider = ChunkCollider::default().with(1, Tile::SlopeUp).with(2, Tile::Empty);
    let map: Entity = scene.spawn(0.0, 0.0, (TilemapChunkTileData(tiles), chunk.clone(), kinds));
    scene.run(1);
    scene.assert_smooth(0.0, [-58.0, 58.0]);

    let center: Vec2 = chunk.calculate_tile_transform(UVec2::new(3, 1)).translation.xy();
    use TileOrientation::*;
    for orientation in
        [Default, Rotate90, Rotate180, Rotate270, MirrorH, MirrorHRotate90, MirrorHRotate180, MirrorHRotate270]
    {
        scene.get_mut::<TilemapChunkTileData>(map)[11] = Some(TileData { tileset_index: 1, orientation, ..default() });
        scene.run(1);
        let thick_corner: Vec2 = orientation.apply_to_ivec2(&IVec2::new(5, -5)).as_vec2();
        assert!(scene.is_solid_at(center + thick_corner) && !scene.is_solid_at(center - thick_corner), "{orientation}");
    }
    scene.get_mut::<TilemapChunkTileData>(map)[0] = Some(TileData::from_tileset_index(2));
    scene.run(1);
    assert!(!scene.is_solid_at(Vec2::new(-56.0, -8.0)) && scene.is_solid_at(Vec2::new(-40.0, -8.0)));
}

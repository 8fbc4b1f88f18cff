//! The maps of `bevy_ecs_tiled`. Places are worked out by Tiled's rules, from the top left of the map.

use std::{fs, path::PathBuf};

use bevy_ecs_tiled::prelude::{TileFlip, TilePos, TileTextureIndex, TiledLayer, TiledMap, TiledPlugin, TilemapAnchor};

use super::*;

/// Tile 1 has no shape, 2 is solid by its class, 3 a slope by its class, 4 has a box in its top left quarter, 5 is ice,
/// 6 has a line along its top, and 7 a one-way bar over a sensor. The sheet has a margin and spacing.
const TILESET: &str = r#"<tileset firstgid="1" name="t" tilewidth="16" tileheight="16" margin="1" spacing="2" tilecount="9" columns="9">
  <image source="tiles.png" width="176" height="18"/>
  <tile id="1" type="solid"/>
  <tile id="2" type="SlopeUp"/>
  <tile id="3"><objectgroup><object id="1" x="0" y="0" width="8" height="4"/></objectgroup></tile>
  <tile id="4"><properties><property name="Friction" type="float" value="0.05"/></properties>
    <objectgroup><object id="1" x="0" y="0" width="16" height="16"/></objectgroup></tile>
  <tile id="5"><objectgroup><object id="1" x="0" y="0"><polyline points="0,0 16,0"/></object></objectgroup></tile>
  <tile id="6"><objectgroup>
    <object id="1" x="0" y="0" width="16" height="4"><properties><property name="one-way" value="True"/></properties></object>
    <object id="2" x="4" y="8" width="8" height="8"><properties><property name="sensor" type="bool" value="true"/></properties><ellipse/></object>
  </objectgroup></tile>
</tileset>"#;

const FLIPS: [u32; 3] = [1 << 31, 1 << 30, 1 << 29];

fn map_text(is_infinite: bool, layers: &str) -> String {
    let size: &str = r#"width="40" height="4" tilewidth="16" tileheight="16""#;
    format!(
        r#"<map version="1.10" orientation="orthogonal" {size} infinite="{}">{TILESET}{layers}</map>"#,
        u8::from(is_infinite)
    )
}

/// With each `(column, row, tile)`.
fn layer(id: u32, attributes: &str, inner: &str, tiles: &[(u32, u32, u32)]) -> String {
    let at = |index: u32| tiles.iter().find(|it| it.1 * 40 + it.0 == index).map_or(0, |it| it.2).to_string();
    let data: String = (0..160).map(at).collect::<Vec<String>>().join(",");
    format!(
        r#"<layer id="{id}" name="L{id}" width="40" height="4" {attributes}>{inner}<data encoding="csv">{data}</data></layer>"#
    )
}

fn open(name: &str, text: &str) -> Result<(TestScene, PathBuf)> {
    let folder: PathBuf = scratch_folder(name)?;
    fs::copy("assets/platformer/tiles.png", folder.join("tiles.png"))?;
    fs::write(folder.join("map.tmx"), text)?;
    let mut scene = TestScene::with_assets(16.0, &folder);
    scene.app.add_plugins((TiledPlugin::default(), VerletTiledPlugin::default()));
    let map = TiledMap(scene.load_asset("map.tmx"));
    scene.world().spawn((map, TilemapAnchor::TopLeft));
    scene.run_until("the map loads", |world| world.query::<&TiledLayer>().iter(world).next().is_some());
    assert_eq!(scene.stats().steps, 1, "the physics waits for the map");
    Ok((scene, folder))
}

fn at(x: f32, y: f32) -> Vec2 {
    Vec2::new(x, -y)
}

#[test]
fn flipped_and_turned_tiles_collide_as_they_are_drawn_in_groups_with_offsets() -> Result {
    let flipped =
        |bits: u32, tile: u32| (0..3).filter(|bit| bits >> bit & 1 == 1).fold(tile, |it, bit| it | FLIPS[bit]);
    let tiles: Vec<(u32, u32, u32)> =
        (0..8).flat_map(|bits| [(2 * bits, 0, flipped(bits, 4)), (2 * bits, 2, flipped(bits, 3))]).collect();
    let inner: String = layer(3, r#"offsetx="3" offsety="1""#, "", &tiles);
    let groups = format!(
        r#"<group id="1" offsetx="100" offsety="20"><group id="2" offsetx="-3" offsety="-1">{inner}</group></group>"#
    );
    let (mut scene, _) = open("tiled flips", &map_text(false, &groups))?;
    for bits in 0..8 {
        for (x, y) in (0..64).map(|it| (f32::from(it % 8_u8) * 2.0 + 0.7, f32::from(it / 8) * 2.0 + 0.9)) {
            // Drawing swaps the axes first, so finding the source of a drawn point swaps them last.
            let source = Vec2::new(if bits & 1 == 0 { x } else { 16.0 - x }, if bits & 2 == 0 { y } else { 16.0 - y });
            let source: Vec2 = if bits & 4 == 0 { source } else { source.yx() };
            let drawn: Vec2 = at(100.0 + 32.0 * bits as f32 + x, 20.0 + y);
            assert_eq!(scene.is_solid_at(drawn), source.x < 8.0 && source.y < 4.0, "flips {bits}, at {x}, {y}");
            assert_eq!(
                scene.is_solid_at(drawn - Vec2::Y * 32.0),
                source.x + source.y > 16.0,
                "flips {bits}, at {x}, {y}"
            );
        }
    }
    assert_eq!(scene.warnings(), [""; 0]);
    Ok(())
}

#[test]
fn a_floor_of_every_kind_of_tile_has_no_seams_and_properties_come_from_the_nearest_holder() -> Result {
    let mut tiles: Vec<(u32, u32, u32)> =
        (0..40).map(|x| (x, 2, if (14..19).contains(&x) { 7 } else { [2, 5, 2, 6][x as usize % 4] })).collect();
    tiles.extend([(0, 0, 1), (1, 0, 5)]);
    let property =
        |name: &str, value: &str| format!(r#"<properties><property name="{name}" value="{value}"/></properties>"#);
    let layers: [String; 4] = [
        format!(r#"<group id="1">{}{}</group>"#, property("friction", "0.9"), layer(2, "", "", &tiles)),
        layer(3, "", &property("solid", "true"), &[(3, 0, 1)]),
        layer(4, "", &property("Solid", "false"), &[(5, 0, 2), (6, 0, 5)]),
        layer(5, "", &property("restitution", "0,5"), &[(8, 0, 2)]),
    ];
    let (mut scene, _) = open("tiled floor", &map_text(false, &layers.concat()))?;
    scene.assert_smooth(-32.0, [4.0, 630.0]);
    assert_eq!(
        [0.0, 3.0, 5.0, 6.0, 8.0].map(|x| scene.is_solid_at(at(16.0 * x + 8.0, 8.0))),
        [false, true, false, false, true]
    );
    assert_eq!(scene.collider_at(8.0, -40.0).get(), Some(&Friction(0.9)));
    assert_eq!(scene.collider_at(24.0, -8.0).get(), Some(&Friction(0.05)));
    assert!(
        scene.collider_at(232.0, -34.0).contains::<OneWay>() && scene.collider_at(232.0, -44.0).contains::<Sensor>()
    );
    let warnings: Vec<String> = scene.warnings();
    assert!(
        matches!(&warnings[..], [only] if only.contains(r#"map.tmx: the property "restitution" of the layer "L5""#)),
        "{warnings:?}"
    );
    Ok(())
}

#[test]
fn objects_collide_in_their_own_shapes_and_turns() -> Result {
    let objects = format!(
        r#"<objectgroup id="1" offsetx="10">
        <object id="1" x="0" y="0" width="30" height="10" rotation="90"/>
        <object id="2" x="40" y="0" width="20" height="20"><properties><property name="sensor" type="bool" value="true"/></properties><ellipse/></object>
        <object id="3" x="80" y="0"><polygon points="0,0 20,20 20,0 0,20"/></object>
        <object id="4" x="120" y="50"><polyline points="0,0 40,0 90,0"/></object>
        <object id="5" x="240" y="0" width="20" height="20"><text>Hello</text></object>
        <object id="6" gid="{}" x="280" y="32" width="32" height="32"/>
        <object id="7" x="330" y="0" width="20" height="20"><properties><property name="solid" type="bool" value="false"/></properties></object>
        <object id="8" x="360" y="0"><point/></object>
        <object id="9" x="400" y="0"><polyline points="0,0 40,0 40,40 0,0"/></object></objectgroup>"#,
        4 | FLIPS[0] | FLIPS[1]
    );
    let (mut scene, _) = open("tiled objects", &map_text(false, &objects))?;
    assert_eq!(scene.collider_at(5.0, -25.0).get(), Some(&BoxCollider::new(30.0, 10.0)));
    let ball: EntityWorldMut = scene.collider_at(60.0, -10.0);
    assert!(ball.contains::<Sensor>() && ball.get() == Some(&CircleCollider::new(10.0)));
    let probes: [Vec2; 6] =
        [at(92.0, 10.0), at(100.0, 2.0), at(260.0, 10.0), at(318.0, 28.0), at(294.0, 4.0), at(350.0, 10.0)];
    assert_eq!(probes.map(|probe| scene.is_solid_at(probe)), [true, false, false, true, false, false]);
    assert!(!scene.is_solid_at(at(440.0, 10.0)), "a line that closes has no inside");
    scene.assert_smooth(-50.0, [135.0, 215.0]);
    assert_eq!(scene.warnings(), [""; 0]);
    Ok(())
}

#[test]
fn an_infinite_map_has_its_tiles_and_objects_in_line_on_both_sides_of_its_origin() -> Result {
    let chunk = |x: i32| {
        let data: Vec<&str> = (0..256).map(|index| if index / 16 == 15 { "2" } else { "0" }).collect();
        format!(r#"<chunk x="{x}" y="-16" width="16" height="16">{}</chunk>"#, data.join(","))
    };
    let layers = format!(
        r#"<layer id="1" name="L" width="40" height="4"><data encoding="csv">{}{}</data></layer>
        <objectgroup id="2"><object id="1" x="256" y="-16" width="64" height="16"/></objectgroup>"#,
        chunk(-16),
        chunk(0)
    );
    let (mut scene, _) = open("tiled infinite", &map_text(true, &layers))?;
    // The top left of the first chunk is the anchor.
    scene.assert_smooth(-240.0, [4.0, 570.0]);
    assert!(!scene.is_solid_at(at(100.0, 236.0)) && scene.is_solid_at(at(100.0, 244.0)));
    Ok(())
}

#[test]
fn edits_to_tiles_and_to_the_file_are_followed() -> Result {
    let (mut scene, folder) = open(
        "tiled edits",
        &map_text(false, &layer(1, "", "", &[(0, 0, 2), (1, 0, 2), (2, 0, 4), (3, 0, 2), (4, 0, 4)])),
    )?;
    let mut tiles: Vec<(u32, Entity)> =
        scene.world().query::<(Entity, &TilePos)>().iter(scene.app.world()).map(|(it, at)| (at.x, it)).collect();
    tiles.sort_unstable();
    scene.world().despawn(tiles[0].1);
    scene.get_mut::<TileTextureIndex>(tiles[1].1).0 = 3;
    scene.get_mut::<TileFlip>(tiles[2].1).y = true;
    scene.get_mut::<TilePos>(tiles[3].1).x = 30;
    scene.world().despawn(tiles[4].1);
    scene.run(1);
    let solid: [Vec2; 3] = [at(18.0, 2.0), at(34.0, 14.0), at(488.0, 8.0)];
    let empty: [Vec2; 5] = [at(8.0, 8.0), at(28.0, 12.0), at(34.0, 2.0), at(56.0, 8.0), at(66.0, 2.0)];
    assert_eq!((solid.map(|it| scene.is_solid_at(it)), empty.map(|it| scene.is_solid_at(it))), ([true; 3], [false; 5]));

    // The first ice gets a map of its own, which the restore takes away.
    let before_the_ice = VerletSnapshot::capture(scene.world())?;
    for tile in [tiles[3].1, tiles[1].1] {
        before_the_ice.restore(scene.world())?;
        scene.get_mut::<TileTextureIndex>(tile).0 = 4;
        scene.run(1);
    }
    assert_eq!(scene.collider_at(28.0, -12.0).get(), Some(&Friction(0.05)));

    fs::write(folder.join("map.tmx"), map_text(false, &layer(1, "", "", &[(9, 3, 2)])))?;
    scene.world().resource::<AssetServer>().reload("map.tmx");
    scene.run_until("the map reloads", |world| world.query::<&TilePos>().iter(world).count() == 1);
    assert!(scene.is_solid_at(at(152.0, 56.0)) && !scene.is_solid_at(solid[0]) && !scene.is_solid_at(solid[2]));
    assert_eq!(scene.warnings(), [""; 0]);
    Ok(())
}

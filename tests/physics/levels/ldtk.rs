//! The int grids of `bevy_ecs_ldtk`.

use std::{fs, path::PathBuf};

use bevy_ecs_ldtk::{
    ldtk::{Definitions, IntGridValueDefinition, LayerDefinition, LayerInstance, LdtkJson, Level, Type},
    prelude::*,
};

use super::*;

#[derive(Bundle, Default, Clone)]
struct Wall(Name);

impl LdtkIntCell for Wall {
    fn bundle_int_cell(_: IntGridCell, _: &LayerInstance) -> Self {
        Self(Name::new("Wall"))
    }
}

/// One layer of 16-pixel cells, 5 to the right of the level and 3 down.
fn project(rows: [&str; 3]) -> Result<String> {
    let names = ["wall", "Plank_OneWay", "lava_sensor", "ice_friction_5", "Slope_up", "bush_empty"];
    let value =
        |(value, name): (i32, &str)| IntGridValueDefinition { value, identifier: Some(name.into()), ..default() };
    let definition = LayerDefinition {
        uid: 1,
        identifier: "Ground".into(),
        purple_type: Type::IntGrid,
        grid_size: 16,
        int_grid_values: (1..).zip(names).map(value).collect(),
        ..default()
    };
    let layer = LayerInstance {
        iid: "layer".into(),
        identifier: "Ground".into(),
        layer_instance_type: Type::IntGrid,
        layer_def_uid: 1,
        c_wid: 8,
        c_hei: 3,
        grid_size: 16,
        px_total_offset_x: 5,
        px_total_offset_y: 3,
        int_grid_csv: rows.concat().bytes().map(|digit| i32::from(digit - b'0')).collect(),
        ..default()
    };
    let level = Level { iid: "level".into(), px_wid: 128, px_hei: 48, layer_instances: Some(vec![layer]), ..default() };
    let defs = Definitions { layers: vec![definition], ..default() };
    Ok(serde_json::to_string(&LdtkJson { defs, levels: vec![level], ..default() })?)
}

#[test]
fn an_int_grid_collides_as_its_values_are_named_and_follows_edits_and_reloading() -> Result {
    let folder: PathBuf = scratch_folder("ldtk")?;
    fs::write(folder.join("world.ldtk"), project(["23560000", "00000000", "11144111"])?)?;
    let mut scene = TestScene::with_assets(16.0, &folder);
    scene.app.add_plugins((LdtkPlugin, VerletLdtkPlugin::default())).insert_resource(LevelSelection::index(0));
    scene.app.register_ldtk_int_cell::<Wall>(1);
    let ldtk_handle: LdtkProjectHandle = scene.load_asset::<LdtkProject>("world.ldtk").into();
    scene.world().spawn(LdtkWorldBundle { ldtk_handle, ..default() });
    scene.run_until("the level loads", |world| world.query::<&TileCollider>().iter(world).next().is_some());

    assert_eq!(scene.stats().steps, 1, "the physics waits for the level");
    let middle = |x: f32, y: f32| Vec2::new(16.0 * x + 13.0, 16.0 * y + 5.0);
    scene.assert_smooth(13.0, [10.0, 128.0]);
    assert_eq!(scene.collider_at(61.0, 5.0).get(), Some(&Friction(0.05)));
    assert!(scene.collider_at(29.0, 37.0).contains::<Sensor>());
    let walls: TileCollider = scene.collider_at(13.0, 5.0).get().cloned().ok_or("it is a tile map")?;
    assert_eq!([0, 2, 3].map(|x| walls.get(IVec2::new(x, 2))), [Tile::OneWay, Tile::SlopeUp, Tile::Empty].map(Some));

    let tile_at = |scene: &mut TestScene, x: i32| {
        let mut tiles = scene.world().query::<(Entity, &GridCoords)>();
        tiles.iter(scene.world()).find(|(_, at)| **at == GridCoords::new(x, 0)).map(|(tile, _)| tile).ok_or("no tile")
    };
    let [wall, ice] = [tile_at(&mut scene, 0)?, tile_at(&mut scene, 3)?];
    scene.world().despawn(wall);
    scene.get_mut::<IntGridCell>(ice).value = 3;
    scene.run(1);
    assert!(!scene.is_solid_at(middle(0.0, 0.0)) && scene.collider_at(61.0, 5.0).contains::<Sensor>());

    fs::write(folder.join("world.ldtk"), project(["00000000", "00000001", "10000000"])?)?;
    scene.world().resource::<AssetServer>().reload("world.ldtk");
    let is_reloaded = |map: &TileCollider| map.get(IVec2::new(7, 1)) == Some(Tile::Solid);
    scene.run_until("the level reloads", |world| world.query::<&TileCollider>().iter(world).any(is_reloaded));
    assert!(scene.is_solid_at(middle(0.0, 0.0)) && !scene.is_solid_at(middle(1.0, 0.0)));
    assert_eq!(scene.warnings(), [""; 0]);
    Ok(())
}

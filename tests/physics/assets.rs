//! A headless world that has assets.

use std::{
    path::Path,
    time::{Duration, Instant},
};

use bevy::{
    asset::RenderAssetUsages,
    image::{CompressedImageFormats, ImageLoader},
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
    render::{RenderApp, sync_world::SyncWorldPlugin},
};

use crate::support::*;

impl TestScene {
    pub fn with_assets(units: f32, folder: &Path) -> Self {
        let mut scene: Self = Self::at_scale(units);
        let assets = AssetPlugin {
            file_path: folder.display().to_string(),
            watch_for_changes_override: Some(false),
            ..default()
        };
        scene
            .app
            .add_plugins((assets, ImagePlugin::default()))
            .register_asset_loader(ImageLoader::new(CompressedImageFormats::NONE));
        scene
            .app
            .init_asset::<TextureAtlasLayout>()
            .init_asset::<Mesh>()
            .init_asset::<ColorMaterial>()
            .init_asset::<Shader>();
        // The crates of level editors expect both, though nothing is drawn.
        scene.app.init_resource::<ClearColor>().insert_sub_app(RenderApp, SubApp::new());
        scene.app.add_plugins(SyncWorldPlugin);
        scene
    }

    pub fn add<A: Asset>(&mut self, asset: impl Into<A>) -> Handle<A> {
        self.world().resource_mut::<Assets<A>>().add(asset)
    }

    pub fn load_asset<A: Asset>(&mut self, path: &'static str) -> Handle<A> {
        self.world().resource::<AssetServer>().load(path)
    }

    /// Files load on other threads.
    pub fn run_until(&mut self, what: &str, mut has_happened: impl FnMut(&mut World) -> bool) {
        let start = Instant::now();
        while !has_happened(self.world()) {
            assert!(start.elapsed() < Duration::from_secs(120), "never: {what}. {:?}", self.warnings());
            self.run(1);
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    /// The colliders at a point, which is in units.
    pub fn colliders_at(&mut self, point: Vec2) -> Vec<Entity> {
        let find = |In(point): In<Vec2>, space: SpatialQuery| -> Vec<Entity> {
            space
                .overlap_point(point, &SpatialFilter::default().with_sensors())
                .into_iter()
                .map(|hit| hit.collider)
                .collect()
        };
        self.world().sync_physics().expect("no step is under way");
        self.world().run_system_cached_with(find, point).expect("the plugin is added")
    }

    pub fn is_solid_at(&mut self, point: Vec2) -> bool {
        !self.colliders_at(point).is_empty()
    }
}

/// White, and opaque where the rows have a `#`.
pub fn picture(rows: &[&str]) -> Image {
    let size = Extent3d { width: rows[0].len() as u32, height: rows.len() as u32, depth_or_array_layers: 1 };
    let data: Vec<u8> =
        rows.concat().bytes().flat_map(|it| [255, 255, 255, if it == b'#' { 255 } else { 0 }]).collect();
    Image::new(size, TextureDimension::D2, data, TextureFormat::Rgba8UnormSrgb, RenderAssetUsages::all())
}

//! Gives every collider a sprite or a mesh of its shape, and every cloth and soft body a colour.

use bevy::{
    asset::RenderAssetUsages,
    ecs::system::SystemParam,
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};
use bevy_verlet2d::prelude::*;

use crate::{meshes, stage::Backdrop};

const BACKGROUND: Color = Color::srgb_u8(19, 22, 32);
const WALL: Color = Color::srgb_u8(62, 70, 94);
const LINE: Color = Color::srgb_u8(120, 132, 170);
const WATER: Color = Color::srgba_u8(56, 150, 240, 70);
const SENSOR: Color = Color::srgba_u8(170, 140, 255, 8);
const TEXTURE_SIZE: u32 = 64;
/// Lines are this share of the view's width thick.
const LINE_WIDTH: f32 = 0.005;

#[derive(Resource)]
struct Textures {
    block: Handle<Image>,
    ball: Handle<Image>,
    /// Saved scenes leave out what was made in code, so these looks don't follow a scene into a game.
    plain: Handle<Image>,
}

pub fn plugin(app: &mut App) {
    let mut images = app.world_mut().resource_mut::<Assets<Image>>();
    let textures = Textures {
        block: images.add(tile(0.14, false)),
        ball: images.add(tile(1.0, true)),
        plain: images.add(Image::default()),
    };
    app.insert_resource(textures).insert_resource(ClearColor(BACKGROUND));
    app.add_systems(Startup, |mut overlays: ResMut<Overlays>| overlays.shapes = false);
    app.add_systems(Update, (give_sprites, give_meshes, color_skins));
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

type Roles = (Has<PriorPosition>, Has<Sensor>, Has<Water>, Has<Fluid>);

#[derive(SystemParam)]
struct Painter<'w, 's> {
    commands: Commands<'w, 's>,
    backdrops: Query<'w, 's, &'static Backdrop>,
    roles: Query<'w, 's, Roles>,
    parents: Query<'w, 's, &'static ChildOf>,
    transforms: Query<'w, 's, &'static Transform>,
}

impl Painter<'_, '_> {
    fn view(&self) -> Rect {
        self.backdrops.single().map_or(crate::showcase::VIEW, |backdrop| backdrop.view)
    }

    /// A body has its hue from where it starts. `None` is for a wall.
    fn color_of(&self, entity: Entity) -> Option<Color> {
        let mut lineage = [entity].into_iter().chain(self.parents.iter_ancestors(entity));
        match self.roles.get(entity).ok()? {
            (.., true) => Some(Color::NONE),
            (_, _, true, _) => Some(WATER),
            (_, true, ..) => Some(SENSOR),
            _ => {
                let body: Entity = lineage.find(|&it| self.roles.get(it).is_ok_and(|(moves, ..)| moves))?;
                let place: Vec2 =
                    (self.transforms.get(body).ok()?.translation.xy() - self.view().min) / self.view().size();
                Some(Color::oklch(0.78, 0.14, (150.0 + 230.0 * place.x + 110.0 * place.y).rem_euclid(360.0)))
            }
        }
    }

    fn dress(&mut self, entity: Entity, looks: impl Bundle) {
        for parent in self.parents.iter_ancestors(entity) {
            self.commands.entity(parent).try_insert_if_new(Visibility::default());
        }
        self.commands.entity(entity).try_insert(looks);
    }
}

type Simple<'a> = (Entity, AnyOf<(&'a BoxCollider, &'a CircleCollider)>, Option<&'a Sprite>);
type Resized = (Or<(Changed<BoxCollider>, Changed<CircleCollider>)>, Without<Mesh2d>);

/// Sprites are drawn in batches, so the big piles stay quick.
fn give_sprites(mut painter: Painter, figures: Query<Simple, Resized>, textures: Res<Textures>) {
    for (entity, (rectangle, circle), old) in &figures {
        let color: Option<Color> = painter.color_of(entity);
        let image: &Handle<Image> = match rectangle {
            Some(_) if color.is_some_and(|color| color.is_fully_opaque()) => &textures.block,
            Some(_) => &textures.plain,
            None => &textures.ball,
        };
        let size: Option<Vec2> =
            rectangle.map(BoxCollider::size).or(circle.map(|circle| Vec2::splat(2.0 * circle.radius)));
        let fresh = || Sprite { image: image.clone(), color: color.unwrap_or(WALL), ..default() };
        painter.dress(entity, Sprite { custom_size: size, ..old.cloned().unwrap_or_else(fresh) });
    }
}

type Reshaped = Or<(
    Changed<CapsuleCollider>,
    Changed<PolygonCollider>,
    Changed<PolylineCollider>,
    Changed<TerrainCollider>,
    Changed<RoundedBoxCollider>,
    Changed<TileCollider>,
    (Changed<CircleCollider>, With<Mesh2d>),
)>;

fn give_meshes(
    mut painter: Painter,
    figures: Query<(Entity, meshes::Shape, Option<&MeshMaterial2d<ColorMaterial>>), Reshaped>,
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<ColorMaterial>>),
    mut shared: Local<meshes::Shared>,
) {
    for (entity, shape, old) in &figures {
        let Some(mesh) = shared.mesh(shape, LINE_WIDTH * painter.view().width(), &mut meshes) else { continue };
        let color: Color = painter.color_of(entity).unwrap_or(if shape.2.is_some() { LINE } else { WALL });
        let material: MeshMaterial2d<ColorMaterial> =
            old.cloned().unwrap_or_else(|| shared.material(color, &mut materials));
        painter.dress(entity, (mesh, material));
    }
}

type Unpainted = (With<Skin>, Without<MeshMaterial2d<ColorMaterial>>);

fn color_skins(
    mut painter: Painter,
    skins: Query<(Entity, &Assembly), Unpainted>,
    mut materials: ResMut<Assets<ColorMaterial>>,
) {
    for (root, assembly) in &skins {
        let color: Color = assembly.points.iter().find_map(|&point| painter.color_of(point)).unwrap_or(WALL);
        painter.dress(root, MeshMaterial2d(materials.add(color.darker(0.1))));
    }
}

//! The panel, as a game's cameras and windows come and go.

use bevy::{
    camera::{RenderTarget, Viewport, visibility::RenderLayers},
    ecs::entity_disabling::Disabled,
    render::render_resource::TextureFormat,
    window::WindowRef,
};
use bevy_verlet2d::inspector::{
    Timeline,
    bevy_egui::{
        EguiContext, EguiContexts, EguiManagedTextures, EguiPlugin, EguiPrimaryContextPass, PrimaryEguiContext, egui,
    },
};
use fastrand::Rng;

use super::desk::*;
use crate::{laws::seeds, support::*};

/// The two ends of the time bar's slider.
const OLDEST: Vec2 = Vec2::new(19.0, 673.0);
const NEWEST: Vec2 = Vec2::new(856.0, 673.0);

fn ordered(order: isize) -> (Camera2d, Camera) {
    (Camera2d, Camera { order, ..default() })
}

impl TestScene {
    fn cameras(&mut self) -> Vec<Entity> {
        self.world().query_filtered::<Entity, (With<Camera>, Allow<Disabled>)>().iter(self.app.world()).collect()
    }

    fn with_no_camera(mut self) -> Self {
        for camera in self.cameras() {
            self.world().despawn(camera);
        }
        self
    }

    /// The enabled ones that have the panel.
    fn hosts(&mut self) -> Vec<Entity> {
        self.world().query_filtered::<Entity, With<PrimaryEguiContext>>().iter(self.app.world()).collect()
    }

    fn keeps_a_click_on_the_panel(&mut self) -> bool {
        let before: u32 = self.world().resource::<Heard>().clicks;
        self.click(TITLE);
        self.world().resource::<Heard>().clicks == before
    }

    fn canvas(&mut self) -> Handle<Image> {
        let image: Image = Image::new_target_texture(320, 180, TextureFormat::Rgba8UnormSrgb, None);
        self.world().resource_mut::<Assets<Image>>().add(image)
    }
}

#[test]
fn a_rewind_to_before_a_hero_keeps_its_camera_until_the_game_has_another() {
    // The camera is on the hero, on a rig that is on the hero, or is itself a body.
    for depth in [1, 2, 0] {
        let mut scene = inspected().with_no_camera();
        scene.run(30);
        let hero: Entity = scene.spawn(3.0, 0.0, RigidBody);
        let camera: Entity = (0..depth).fold(hero, |parent, _| scene.spawn(0.0, 0.5, ChildOf(parent)));
        scene.entity(camera).insert(Camera2d);
        scene.run(30);
        let seen: Vec2 = scene.drawn_position(camera);
        for (time, bodies) in [(OLDEST, 0), (NEWEST, 1), (OLDEST, 0)] {
            scene.click(time);
            assert_eq!((scene.stats().bodies, scene.hosts()), (bodies, vec![camera]), "at a depth of {depth}");
            assert_eq!(scene.drawn_position(camera), seen);
        }
        scene.tap(KeyCode::F2, "");
        scene.run(5);
        assert!(scene.keeps_a_click_on_the_panel() && scene.exists(hero) == (depth == 0));

        let next: Entity = scene.world().spawn(Camera2d).id();
        scene.run(4);
        assert_eq!((scene.cameras(), scene.hosts()), (vec![next], vec![next]));
    }
}

#[test]
fn the_panel_goes_to_another_camera_while_its_own_is_off_and_keeps_the_apps_context() {
    let switches: [fn(EntityWorldMut, bool); 2] = [
        |mut camera, is_on| _ = if is_on { camera.remove::<Disabled>() } else { camera.insert(Disabled) },
        |mut camera, is_on| camera.get_mut::<Camera>().into_iter().for_each(|mut it| it.is_active = is_on),
    ];
    for switch in switches {
        let mut scene = game(|app| _ = app.add_plugins((EguiPlugin::default(), VerletInspectorPlugin::default())));
        let (first, second): (Entity, Entity) = (scene.cameras()[0], scene.world().spawn(ordered(-1)).id());
        let context: egui::Context = scene.get_mut::<EguiContext>(first).get_mut().clone();
        for (is_on, host) in [(false, second), (true, first)] {
            switch(scene.entity(first), is_on);
            scene.run(4);
            assert_eq!(scene.hosts(), [host]);
            assert!(scene.keeps_a_click_on_the_panel() && *scene.get_mut::<EguiContext>(host).get_mut() == context);
            let textures = &scene.app.world().resource::<EguiManagedTextures>().0;
            assert!(!textures.is_empty() && textures.keys().all(|&(owner, _)| owner == host));
        }
    }
}

#[test]
fn a_context_that_the_app_has_placed_stays_where_it_is() {
    let mut scene = inspected();
    let own: Entity = scene.world().spawn((ordered(-1), PrimaryEguiContext)).id();
    scene.run(4);
    assert!(scene.hosts() == [own] && scene.keeps_a_click_on_the_panel());
}

#[test]
fn a_click_goes_through_the_image_of_a_pixel_art_game_however_that_is_shown() {
    // Each shows it at three times its size, but the last is a material that fills the window.
    type Show = fn(&mut World, Handle<Image>);
    let ways: [(Show, f32); 3] = [
        (
            |world, it| {
                _ = world.spawn((Sprite::from(it), Transform::from_scale(Vec3::splat(3.0)), RenderLayers::layer(1)))
            },
            3.0,
        ),
        (
            |world, it| {
                _ = world.spawn((
                    ImageNode::new(it),
                    Node { width: px(960), height: px(540), margin: auto().all(), ..default() },
                ))
            },
            3.0,
        ),
        (|_, _| {}, 4.0),
    ];
    for (show, zoom) in ways {
        let mut scene = inspected().with_no_camera();
        let canvas: Handle<Image> = scene.canvas();
        scene.spawn(20.0, 0.0, (ordered(-1), RenderTarget::Image(canvas.clone().into())));
        let outer: Entity = scene.world().spawn((Camera2d, RenderLayers::layer(1))).id();
        show(scene.world(), canvas);
        let body: Entity = scene.spawn(19.0, 0.5, (RigidBody, BoxCollider::new(10.0, 10.0)));
        scene.run(5);
        scene.click(MIDDLE + Vec2::new(-100.0, -50.0) * zoom);
        assert_eq!((scene.selected(), scene.hosts()), (vec![body], vec![outer]));
        assert!(scene.draws_at(Vec2::new(19.05, 0.55)) && scene.keeps_a_click_on_the_panel());
    }
}

#[test]
fn a_click_goes_through_the_viewport_that_it_is_in_and_not_through_a_hud() {
    let mut scene = inspected().with_no_camera();
    let mut bodies: Vec<Entity> = Vec::new();
    for (order, x) in [(0, 50.0), (1, -50.0)] {
        let physical_position = UVec2::X * 640 * order;
        let viewport = Some(Viewport { physical_position, physical_size: UVec2::new(640, 720), ..default() });
        scene.spawn(x, 0.0, (Camera2d, Camera { order: order as isize, viewport, ..default() }));
        bodies.push(scene.float(x - 2.0, 0.0));
    }
    let hud: Entity = scene.world().spawn((ordered(2), RenderLayers::layer(1))).id();
    scene.run(4);
    assert_eq!(scene.hosts(), [hud]);
    for (body, x) in bodies.into_iter().zip([120.0, 760.0]) {
        scene.click(MIDDLE.with_x(x));
        assert!(scene.selected() == [body] && scene.draws_at(scene.position(body) + 0.25));
    }
}

#[test]
fn the_panel_follows_the_only_camera_to_a_second_window() {
    let mut scene = inspected();
    let body: Entity = scene.float(0.0, 0.0);
    let camera: Entity = scene.cameras()[0];
    let first: Entity = scene.window();
    let second: Entity = scene.world().spawn(Window::default()).id();
    scene.entity(camera).insert((RenderTarget::Window(WindowRef::Entity(second)), RenderLayers::layer(3)));
    scene.get_mut::<Window>(first).set_cursor_position(None);
    scene.entity(second).insert(Pointed);
    scene.run(4);
    scene.click(MIDDLE);
    assert!(scene.selected() == [body] && scene.keeps_a_click_on_the_panel());
}

/// It draws to a window, to an image or in a viewport, and may lie on a body.
fn spawn_a_camera(scene: &mut TestScene, random: &mut Rng, windows: &[Entity]) {
    let target: RenderTarget = match random.u8(..5) {
        0 => RenderTarget::Image(scene.canvas().into()),
        1 => RenderTarget::Window(WindowRef::Entity(windows[random.usize(..windows.len())])),
        _ => RenderTarget::default(),
    };
    let viewport = (random.u8(..5) == 0).then(|| Viewport { physical_size: UVec2::new(600, 400), ..default() });
    let settings = Camera { order: random.isize(-2..3), viewport, ..default() };
    let camera: Entity = scene.world().spawn((Camera2d, settings, target, RenderLayers::layer(random.usize(..2)))).id();
    match random.u8(..6) {
        0 => _ = scene.entity(camera).insert(RigidBody),
        1 => _ = scene.entity(camera).insert(Disabled),
        2..5 => {
            let hero: Entity = scene.spawn(0.0, 0.0, RigidBody);
            let parent: Entity = if random.bool() { hero } else { scene.spawn(0.0, 0.0, ChildOf(hero)) };
            scene.entity(camera).insert(ChildOf(parent));
        }
        _ => {}
    }
}

fn act(scene: &mut TestScene, random: &mut Rng) {
    let windows: Vec<Entity> = scene.world().query_filtered::<Entity, With<Window>>().iter(scene.app.world()).collect();
    let cameras: Vec<Entity> = scene.cameras();
    let Some(camera) = random.choice(cameras.iter().copied()) else { return spawn_a_camera(scene, random, &windows) };
    let root = |world: &World| core::iter::successors(Some(camera), |&it| world.get(it).map(ChildOf::parent)).last();
    let root: Entity = root(scene.world()).unwrap_or(camera);
    match random.u8(..16) {
        0..3 if cameras.len() < 4 => spawn_a_camera(scene, random, &windows),
        0..4 => _ = scene.world().despawn(root),
        4 => _ = scene.entity(root).kill(),
        5 => _ = scene.entity(camera).insert(Disabled),
        6 | 7 => _ = scene.entity(camera).remove::<Disabled>(),
        8 => scene.get_mut::<Camera>(camera).is_active = random.u8(..3) > 0,
        9 => {
            let window: Entity = windows[random.usize(..windows.len())];
            scene.entity(camera).insert(RenderTarget::Window(WindowRef::Entity(window)));
        }
        10 if windows.len() < 2 => _ = scene.world().spawn(Window::default()),
        10 => {
            let primary: Entity = scene.window();
            for camera in cameras {
                scene.entity(camera).insert(RenderTarget::default());
            }
            for window in windows.into_iter().filter(|&it| it != primary) {
                scene.world().despawn(window);
            }
        }
        11 => scene.tap(if random.u8(..4) == 0 { KeyCode::F1 } else { KeyCode::F2 }, ""),
        12 => scene.click(Vec2::new(1280.0 * random.f32(), 600.0 * random.f32())),
        _ => scene.click(OLDEST.lerp(NEWEST, random.f32())),
    }
}

/// A seed is 100 actions.
#[test]
fn no_run_of_camera_window_and_rewind_actions_panics_or_loses_the_panel() {
    let mut rewinds: u32 = 0;
    for seed in seeds(6) {
        println!("seed {seed}");
        let mut random = Rng::with_seed(seed);
        let mut scene = game(|app| {
            app.add_plugins(VerletInspectorPlugin::default());
            if seed % 2 == 1 {
                let draw = |mut contexts: EguiContexts| {
                    _ = contexts.ctx_mut().map(|it| egui::Window::new("Mine").show(it, |ui| ui.label("Text")));
                };
                app.add_plugins(EguiPlugin::default()).add_systems(EguiPrimaryContextPass, draw);
            }
        });
        scene.world().resource_mut::<Timeline>().max_seconds = 1.0;
        for _ in 0..100 {
            let steps: u64 = scene.stats().steps;
            act(&mut scene, &mut random);
            rewinds += u32::from(scene.stats().steps < steps);
            let frames: u32 = random.u32(..4);
            scene.run(frames);
            let mut cameras = scene.world().query::<(&Camera, &RenderTarget, Has<PrimaryEguiContext>)>();
            let usable =
                cameras.iter(scene.app.world()).filter(|it| it.0.is_active && matches!(it.1, RenderTarget::Window(_)));
            let hosts: Vec<bool> = usable.map(|(.., has_the_panel)| has_the_panel).collect();
            assert!(frames < 3 || hosts.is_empty() || hosts.contains(&true), "no camera on a window has the panel");
        }
    }
    println!("{rewinds} rewinds");
    assert!(rewinds > 0);
}

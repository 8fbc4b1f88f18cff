//! A headless world to try things in.

use std::{cell::RefCell, fmt::Debug, fs, path::PathBuf, sync::Once, time::Duration};

pub use bevy::prelude::*;
use bevy::{
    ecs::component::Mutable,
    log::{
        Level,
        tracing::{Event, Subscriber, field::Field, subscriber::set_global_default},
        tracing_subscriber::{Layer, layer::Context, prelude::*, registry},
    },
    tasks::{ComputeTaskPool, TaskPoolBuilder},
    time::TimeUpdateStrategy,
};
pub use bevy_verlet2d::prelude::*;

use crate::scenes::Scene;

pub const GRAVITY: f32 = 10.0;
pub const STEP: f32 = 1.0 / 60.0;

macro_rules! assert_near {
    ($actual:expr, $expected:expr, $tolerance:expr) => {{
        let (actual, expected) = ($actual, $expected);
        let error = $crate::support::Size::size(actual - expected);
        assert!(error <= $tolerance, "{} is {actual}, not {expected} ± {}", stringify!($actual), $tolerance);
    }};
}

pub(crate) use assert_near;

pub trait Size {
    fn size(self) -> f32;
}

impl Size for f32 {
    fn size(self) -> f32 {
        self.abs()
    }
}

impl Size for Vec2 {
    fn size(self) -> f32 {
        self.length()
    }
}

/// Its methods take and give metres, whatever the scale. Gravity is 10 m/s², and there are 60 steps
/// and 60 frames to the second.
pub struct TestScene {
    pub app: App,
    pub units: f32,
}

/// Runs `test` at 1 and at 100 units per metre.
pub fn at_both_scales(test: impl Fn(TestScene)) {
    for units in [1.0, 100.0] {
        println!("at {units} units per metre");
        test(TestScene::at_scale(units));
    }
}

impl TestScene {
    pub fn new() -> Self {
        Self::at_scale(1.0)
    }

    pub fn at_scale(units: f32) -> Self {
        Self::with_plugin(units, VerletPlugin::default())
    }

    pub fn with_plugin(units: f32, plugin: VerletPlugin) -> Self {
        ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(3).build());
        capture_warnings();
        let plugin = plugin.with_units_per_meter(units).with_settings(|settings| {
            settings.gravity = Vec2::NEG_Y * GRAVITY * units;
            settings.sleeping = false;
            // Tests run side by side already.
            settings.max_threads = 1;
        });
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, TransformPlugin, plugin));
        let mut scene = Self { app, units };
        scene.set_rate(60.0);
        // The clock starts in the first update, which therefore takes no step.
        scene.app.update();
        scene
    }

    pub fn with_floor() -> Self {
        let mut scene = Self::new();
        scene.floor();
        scene
    }

    /// Sets the rate of both steps and frames.
    pub fn set_rate(&mut self, hertz: f64) {
        self.app.world_mut().resource_mut::<Time<Fixed>>().set_timestep_hz(hertz);
        self.set_frame_rate(hertz);
    }

    pub fn set_frame_rate(&mut self, hertz: f64) {
        self.app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(1.0 / hertz)));
    }

    pub fn world(&mut self) -> &mut World {
        self.app.world_mut()
    }

    pub fn entity(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.world().entity_mut(entity)
    }

    pub fn exists(&self, entity: Entity) -> bool {
        self.app.world().get_entity(entity).is_ok()
    }

    pub fn settings(&mut self) -> Mut<'_, VerletSettings> {
        self.world().resource_mut()
    }

    pub fn stats(&self) -> VerletStats {
        *self.app.world().resource()
    }

    pub fn get<T: Component + Clone>(&self, entity: Entity) -> T {
        self.app.world().get::<T>(entity).expect("the entity has the component").clone()
    }

    pub fn get_mut<T: Component<Mutability = Mutable>>(&mut self, entity: Entity) -> Mut<'_, T> {
        self.world().get_mut(entity).expect("the entity has the component")
    }

    pub fn spawn(&mut self, x: f32, y: f32, bundle: impl Bundle) -> Entity {
        let transform = Transform::from_xyz(x * self.units, y * self.units, 0.0);
        self.world().spawn((transform, bundle)).id()
    }

    pub fn wall(&mut self, x: f32, y: f32, width: f32, height: f32) -> Entity {
        self.spawn(x, y, BoxCollider::new(width * self.units, height * self.units))
    }

    /// With its top at y = 0.
    pub fn floor(&mut self) -> Entity {
        self.wall(0.0, -5.0, 200.0, 10.0)
    }

    /// A falling, turning box.
    pub fn block(&mut self, x: f32, y: f32, width: f32, height: f32) -> Entity {
        self.spawn(x, y, (RigidBody, Gravity::default(), BoxCollider::new(width * self.units, height * self.units)))
    }

    /// A falling, turning ball.
    pub fn ball(&mut self, x: f32, y: f32, radius: f32) -> Entity {
        self.spawn(x, y, (RigidBody, Gravity::default(), CircleCollider::new(radius * self.units)))
    }

    /// Returns the bodies.
    pub fn load(&mut self, scene: &Scene) -> Vec<Entity> {
        let units = self.units;
        self.settings().gravity = scene.gravity * units;
        let spawned: Vec<Entity> = scene.pieces.iter().map(|piece| piece.spawn(self.world(), units).id()).collect();
        for rod in scene.rods.iter() {
            self.link(rod.link(&spawned, units));
        }
        for joint in &scene.joints {
            joint.spawn(&spawned, self.world(), units);
        }
        scene.pieces.iter().zip(spawned).filter_map(|(piece, entity)| piece.mass.map(|_| entity)).collect()
    }

    pub fn run(&mut self, frames: u32) {
        for _ in 0..frames {
            self.app.update();
        }
    }

    /// In the parent's frame.
    pub fn position(&self, entity: Entity) -> Vec2 {
        self.get::<Transform>(entity).translation.xy() / self.units
    }

    /// In the world, as drawn.
    pub fn drawn_position(&self, entity: Entity) -> Vec2 {
        self.get::<GlobalTransform>(entity).translation().xy() / self.units
    }

    pub fn angle(&self, entity: Entity) -> f32 {
        (self.get::<Transform>(entity).rotation * Vec3::X).xy().to_angle()
    }

    pub fn velocity(&self, entity: Entity) -> Vec2 {
        self.get::<PriorPosition>(entity).velocity() / self.units
    }

    pub fn spin(&self, entity: Entity) -> f32 {
        self.get::<PriorRotation>(entity).spin()
    }

    pub fn set_velocity(&mut self, entity: Entity, x: f32, y: f32) {
        let velocity = Vec2::new(x, y) * self.units;
        self.get_mut::<PriorPosition>(entity).set_velocity(velocity);
    }

    /// Edits the `Transform`.
    pub fn nudge(&mut self, entity: Entity, x: f32, y: f32) {
        let by = Vec3::new(x, y, 0.0) * self.units;
        self.get_mut::<Transform>(entity).translation += by;
    }

    /// Runs until the body has risen and begun to fall, and returns the top of that arc.
    pub fn next_peak(&mut self, body: Entity) -> f32 {
        for _ in 0..1000 {
            let rising = self.velocity(body).y > 0.0;
            self.run(1);
            let velocity = self.velocity(body).y;
            if rising && velocity <= 0.0 {
                return self.position(body).y + velocity * velocity / (2.0 * GRAVITY);
            }
        }
        panic!("the body never peaked");
    }

    /// Every bit of the bodies' poses and velocities.
    pub fn bits(&self, bodies: &[Entity]) -> Vec<u32> {
        let state = |&body: &Entity| {
            let transform = self.get::<Transform>(body);
            let velocity = self.get::<PriorPosition>(body).velocity();
            let spin = self.app.world().get(body).map_or(0.0, PriorRotation::spin);
            let [x, y, _] = transform.translation.to_array();
            [x, y, transform.rotation.z, transform.rotation.w, velocity.x, velocity.y, spin].map(f32::to_bits)
        };
        bodies.iter().flat_map(state).collect()
    }

    pub fn touching(&mut self) -> Vec<Pair> {
        self.world()
            .run_system_cached(|pairs: Pairs| pairs.touching().collect::<Vec<Pair>>())
            .expect("the plugin is added")
    }

    pub fn link(&mut self, link: impl Bundle) -> Entity {
        self.world().spawn(link).id()
    }

    /// A falling body with no collider.
    pub fn point(&mut self, x: f32, y: f32, mass: f32) -> Entity {
        self.spawn(x, y, (PriorPosition::default(), Gravity::default(), Mass(mass)))
    }

    pub fn state_of(&mut self, link: Entity) -> LinkState {
        let get = |In(link): In<Entity>, links: LinkQuery| links.get(link);
        self.world().run_system_cached_with(get, link).expect("the plugin is added").expect("the link is at work")
    }

    pub fn is_asleep(&self, body: Entity) -> bool {
        self.app.world().get::<Sleeping>(body).is_some()
    }

    /// The warnings and errors logged since the last call.
    pub fn warnings(&self) -> Vec<String> {
        WARNINGS.take()
    }
}

pub fn scratch_folder(name: &str) -> std::io::Result<PathBuf> {
    let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(name);
    _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).map(|()| folder)
}

thread_local! {
    /// The physics runs on the thread that updates the app, so each test sees only its own.
    static WARNINGS: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

struct Capture;

impl<S: Subscriber> Layer<S> for Capture {
    fn on_event(&self, event: &Event, _: Context<S>) {
        if *event.metadata().level() <= Level::WARN {
            event.record(&mut |field: &Field, value: &dyn Debug| {
                if field.name() == "message" {
                    WARNINGS.with_borrow_mut(|warnings| warnings.push(format!("{value:?}")));
                }
            });
        }
    }
}

fn capture_warnings() {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| set_global_default(registry().with(Capture)).expect("nothing else logs"));
    WARNINGS.take();
}

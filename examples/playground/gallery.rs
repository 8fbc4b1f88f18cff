//! The scenes that show what the crate can do. Most are the other examples' own.

#[path = "../bridge.rs"]
#[allow(dead_code, reason = "only its scene and its keys are used")]
mod bridge;
#[path = "../cloth.rs"]
#[allow(dead_code, reason = "only its scene is used")]
mod cloth;
#[path = "../fluids.rs"]
#[allow(dead_code, reason = "only its scene is used")]
mod fluids;
#[path = "../machines/main.rs"]
#[allow(dead_code, reason = "only its scene and its keys are used")]
mod machines;
#[path = "../pinball.rs"]
#[allow(dead_code, reason = "only its scene and its keys are used")]
mod pinball;
#[path = "../ragdoll.rs"]
#[allow(dead_code, reason = "only its scene is used")]
mod ragdoll;
#[path = "../soft_bodies.rs"]
#[allow(dead_code, reason = "only its scene is used")]
mod soft_bodies;
#[path = "../water.rs"]
#[allow(dead_code, reason = "only its scene is used")]
mod water;

use bevy::prelude::*;
use bevy_verlet2d::prelude::*;

pub(crate) use ragdoll::spawn_ragdoll;

use crate::showcase;

pub struct Exhibit {
    pub name: &'static str,
    pub hint: &'static str,
    /// What the camera shows.
    pub view: Rect,
    pub settings: fn() -> VerletSettings,
    pub spawn: fn(&mut Commands),
}

const fn around(width: f32, height: f32) -> Rect {
    Rect { min: Vec2::new(-0.5 * width, -0.5 * height), max: Vec2::new(0.5 * width, 0.5 * height) }
}

const fn exhibit(name: &'static str, hint: &'static str, view: Rect, spawn: fn(&mut Commands)) -> Exhibit {
    Exhibit { name, hint, view, settings: VerletSettings::default, spawn }
}

pub static EXHIBITS: [Exhibit; 11] = [
    exhibit("showcase", "Drag anything.", showcase::VIEW, showcase::everything),
    exhibit("workshop", "Open Build, and get a car across.", showcase::VIEW, showcase::workshop),
    exhibit("ropes", "Swing them into each other.", showcase::VIEW, showcase::ropes),
    exhibit("cloth", "Pull hard, and it tears.", around(900.0, 660.0), |it| it.run_system_cached(cloth::hang_cloth)),
    exhibit("soft_bodies", "Squeeze one between the pegs.", around(800.0, 720.0), |it| {
        it.run_system_cached(soft_bodies::spawn_pegs_and_jellies);
    }),
    exhibit("vehicle", "A and D drive. Overload the truss, and it breaks.", around(990.0, 600.0), |it| {
        it.run_system_cached(bridge::spawn_banks);
        it.run_system_cached(bridge::build);
    }),
    exhibit("ragdolls", "Drag one by a foot.", around(940.0, 680.0), |it| {
        it.run_system_cached(ragdoll::spawn_stair);
        for number in 0..4_u8 {
            spawn_ragdoll(it, Vec2::new(-400.0, 290.0) + f32::from(number) * Vec2::new(70.0, 110.0), number.into());
        }
    }),
    exhibit("machines", "W and S work the winch, and A and D the jib.", around(900.0, 660.0), |it| {
        it.run_system_cached(machines::spawn_machines);
    }),
    Exhibit {
        settings: || {
            let mut settings: VerletSettings = VerletSettings::for_units_per_meter(pinball::METER);
            settings.gravity = Vec2::NEG_Y * pinball::SLOPE_GRAVITY;
            settings
        },
        ..exhibit("pinball", "Hold S, and let go. A and D flip.", around(740.0, 640.0), |it| {
            it.run_system_cached(pinball::spawn_table);
            it.run_system_cached(pinball::spawn_moving_parts);
        })
    },
    exhibit("water", "Select the water to give it a current.", around(880.0, 600.0), |it| {
        it.run_system_cached(water::fill_the_tank)
    }),
    exhibit("fluids", "Drag the boat. Build has brushes.", around(900.0, 660.0), |it| {
        it.run_system_cached(fluids::build_the_mill)
    }),
];

/// Each of these acts only on the entities of its own scene.
pub fn plugin(app: &mut App) {
    app.add_plugins((machines::controls, pinball::controls));
    app.add_systems(FixedUpdate, (bridge::drive, cloth::blow, showcase::turn_back));
    app.add_resource_to_replays::<ButtonInput<KeyCode>>();
}

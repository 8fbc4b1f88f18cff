//! A platformer's hero: a plain body whose velocity is set before each step, and put right after it.

mod caster;
mod climbing;
mod footing;
mod input;
mod pace;
mod reviewing;
mod state;
mod steering;
#[cfg(feature = "fluids")]
mod wading;

use bevy::prelude::*;

pub use input::CharacterInput;
pub(super) use reviewing::review;
pub use state::{CharacterContact, CharacterState};
pub(super) use steering::steer;

use super::{checked::Checked, view::PhysicsView};
use crate::prelude::*;
use crate::validation::{Check, Requirement};

const SECONDS: Quantity = Quantity::new("s", 0).within(0.0, 60.0).usually(0.0, 0.5);
const HEIGHT: Quantity = Quantity::LENGTH.within(0.0, 1e4);
const STEEPEST_DEGREES: f32 = 85.0;

/// Walks and jumps as a platformer's hero does. Give it a collider, steer it with its [`CharacterInput`], and read
/// its [`CharacterState`].
///
/// It is a body like any other, so it pushes crates, takes impulses and hangs from links. Its up is against its
/// gravity. Unless it has its own, it gets 2.5 times the world's `Gravity`, no friction and no turning.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// fn spawn(mut commands: Commands) {
///     commands.spawn((Character { jump_height: 150.0, ..default() }, BoxCollider::new(50.0, 90.0)));
/// }
///
/// fn steer(keys: Res<ButtonInput<KeyCode>>, mut input: Single<&mut CharacterInput>) {
///     input.walk(f32::from(keys.pressed(KeyCode::KeyD)) - f32::from(keys.pressed(KeyCode::KeyA)));
///     input.hold_jump(keys.pressed(KeyCode::Space));
/// }
/// # App::new().add_systems(Startup, spawn).add_systems(Update, steer);
/// ```
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
#[require(PriorPosition, CharacterInput, CharacterState, Gravity::scaled(2.5), LockedAxes = LockedAxes::ROTATION)]
#[require(Friction(0.0), Combine::friction(CombineRule::Min))]
pub struct Character {
    /// How fast it runs sideways, on slopes too.
    #[reflect(@Quantity::SPEED.within(0.0, 400.0).usually(0.0, 15.0).starting_at(5.0))]
    pub top_speed: f32,
    /// How long it takes to reach that from rest. 0 is at once. The shorter, the harder it pushes.
    #[reflect(@SECONDS)]
    pub seconds_to_top_speed: f32,
    /// How long it takes to stop from there.
    #[reflect(@SECONDS)]
    pub seconds_to_stop: f32,
    /// How much of that control it has in the air, from 0 to 1.
    #[reflect(@Quantity::NUMBER.within(0.0, 1.0).usually(0.0, 1.0))]
    pub air_control: f32,
    /// How high it jumps while the button is held.
    #[reflect(@HEIGHT.usually(0.0, 6.0).starting_at(1.8))]
    pub jump_height: f32,
    /// How high a tap takes it. Letting go cuts a jump down to this much more.
    #[reflect(@HEIGHT.usually(0.0, 6.0).starting_at(0.4))]
    pub short_jump_height: f32,
    /// How long it can still jump after it has run off an edge.
    #[reflect(@SECONDS)]
    pub coyote_seconds: f32,
    /// How long before it lands a press still counts.
    #[reflect(@SECONDS)]
    pub jump_buffer_seconds: f32,
    /// The steepest ground that it stands on, up to 85°. It slides down anything steeper.
    #[reflect(@Quantity::new("°", 0).within(0.0, STEEPEST_DEGREES).usually(0.0, STEEPEST_DEGREES))]
    pub max_slope_degrees: f32,
    /// The highest step that it walks up, and keeps to the ground on the way down.
    #[reflect(@HEIGHT.usually(0.0, 1.0).starting_at(0.25))]
    pub step_height: f32,
    /// The deceleration with which its feet brake knock-back. It stands still in any weaker wind.
    #[reflect(@Quantity::ACCELERATION.within(0.0, 1e6).usually(0.0, 100.0).starting_at(25.0))]
    pub grip: f32,
    /// Whether it can jump with no ground while a third of it is in [`Water`] or in a fluid.
    pub swims: bool,
}

/// For 100 units to the metre.
impl Default for Character {
    fn default() -> Self {
        Self::for_units_per_meter(100.0)
    }
}

impl Character {
    /// The defaults for a world in which `units_per_meter` units make a metre. They suit a hero about 1 m tall.
    pub fn for_units_per_meter(units_per_meter: f32) -> Self {
        Self {
            top_speed: 5.0 * units_per_meter,
            seconds_to_top_speed: 0.1,
            seconds_to_stop: 0.07,
            air_control: 0.6,
            jump_height: 1.8 * units_per_meter,
            short_jump_height: 0.4 * units_per_meter,
            coyote_seconds: 0.1,
            jump_buffer_seconds: 0.12,
            max_slope_degrees: 50.0,
            step_height: 0.25 * units_per_meter,
            grip: 25.0 * units_per_meter,
            swims: true,
        }
    }

    /// The speeds with which a full jump and a short one leave the ground, under that much gravity.
    pub(crate) fn jump_speeds(&self, gravity: f32) -> [f32; 2] {
        let short = if self.short_jump_height < self.jump_height { self.short_jump_height } else { self.jump_height };
        [self.jump_height, short].map(|height| (2.0 * gravity * height).sqrt())
    }
}

impl Checked for Character {
    fn checks(&self) -> impl IntoIterator<Item = Check> {
        [
            ("top_speed", self.top_speed, Requirement::NotNegative),
            ("seconds_to_top_speed", self.seconds_to_top_speed, Requirement::NotNegative),
            ("seconds_to_stop", self.seconds_to_stop, Requirement::NotNegative),
            ("air_control", self.air_control, Requirement::Within(0.0, 1.0)),
            ("jump_height", self.jump_height, Requirement::NotNegative),
            ("short_jump_height", self.short_jump_height, Requirement::NotNegative),
            ("coyote_seconds", self.coyote_seconds, Requirement::NotNegative),
            ("jump_buffer_seconds", self.jump_buffer_seconds, Requirement::NotNegative),
            ("max_slope_degrees", self.max_slope_degrees, Requirement::Within(0.0, STEEPEST_DEGREES)),
            ("step_height", self.step_height, Requirement::NotNegative),
            ("grip", self.grip, Requirement::NotNegative),
        ]
    }
}

/// Whether steering would leave it as it is. Ground that can move may start to, which steering must foresee.
/// On a slope, steering holds it.
pub(super) fn is_resting(view: &PhysicsView, entity: Entity, input: &CharacterInput, state: &CharacterState) -> bool {
    let is_idle: bool = input.direction() == 0.0 && !input.jumps && !input.drops && state.memory.buffer.is_none();
    let is_level = |ground: CharacterContact| ground.normal.perp_dot(state.up) == 0.0;
    is_idle
        && state.local_gravity.is_none()
        && state.submerged == 0.0
        && state.ground.is_some_and(|ground| is_level(ground) && view.motion.center_of_mass(ground.entity).is_none())
        && view.motion.is_undisturbed(entity)
}

/// What is to be done to a character. All are worked out before any is carried out, so that their order is no matter.
pub(super) struct Orders {
    pub entity: Entity,
    state: CharacterState,
    input: Option<CharacterInput>,
    velocity: Option<Vec2>,
    shift: Vec2,
    drops: bool,
}

impl Orders {
    fn new(entity: Entity, state: CharacterState) -> Self {
        Self { entity, state, input: None, velocity: None, shift: Vec2::ZERO, drops: false }
    }

    pub fn carry_out(self, world: &mut World) {
        let Ok(mut entity) = world.get_entity_mut(self.entity) else { return };
        if let Some(mut state) = entity.get_mut::<CharacterState>() {
            state.set_if_neq(self.state);
        }
        if let Some((mut old, new)) = entity.get_mut::<CharacterInput>().zip(self.input) {
            old.set_if_neq(new);
        }
        if let Some((mut prior, velocity)) = entity.get_mut::<PriorPosition>().zip(self.velocity)
            && velocity != prior.velocity()
        {
            prior.set_velocity(velocity);
        }
        if self.shift != Vec2::ZERO {
            entity.shift(self.shift);
        }
        if self.drops {
            entity.drop_through();
        }
    }
}

//! Ragdolls of capsules and hinges, on a stair. Hold the right button on one to drag it, and press
//! space for another.

#[path = "common/pointer.rs"]
mod pointer;

use bevy::{color::palettes::tailwind, input::common_conditions::input_just_pressed, prelude::*};
use bevy_verlet2d::prelude::*;

/// Which earlier bone it hangs from, its top below the neck, its radius and length, and its limits.
type Bone = (usize, f32, f32, f32, [f32; 2]);

const TORSO: Bone = (0, 0.0, 13.0, 44.0, [0.0; 2]);
const LIMBS: [Bone; 4] = [
    (0, 4.0, 6.0, 26.0, [-1.0, 2.8]),
    (1, 30.0, 5.0, 26.0, [0.0, 2.4]),
    (0, 46.0, 8.0, 34.0, [-0.4, 1.9]),
    (3, 80.0, 6.5, 36.0, [-2.3, 0.0]),
];

/// Joints grip a little, in kg·units²/s², or the limbs would swing for ever.
const STIFFNESS: f32 = 150.0;

#[derive(Component)]
struct Hand;

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, VerletPlugin::default(), VerletInspectorPlugin::default(), pointer::plugin))
        // Without this, the outlines would hide with the inspector.
        .add_plugins(VerletOverlayPlugin::default())
        .insert_resource(ClearColor(tailwind::SLATE_900.into()))
        .add_systems(Startup, (setup, spawn_stair, throw_ragdoll))
        .add_systems(Update, (drag, throw_ragdoll.run_if(input_just_pressed(KeyCode::Space))))
        .run();
}

fn setup(mut commands: Commands) {
    // The inspector, which draws the bones, is on the right.
    commands.spawn((Camera2d, Transform::from_xyz(150.0, 0.0, 0.0)));
    commands.spawn((Text2d::new("Right button: drag.  Space: another."), Transform::from_xyz(0.0, -335.0, 0.0)));
    commands.spawn((Hand, Transform::default()));
}

pub(crate) fn spawn_stair(mut commands: Commands) -> Result {
    let stair = (0..8)
        .flat_map(|step| [0, 1].map(|edge| Vec2::new(65.0 * (step + edge) as f32 - 470.0, 60.0 - 45.0 * step as f32)));
    let rest = [(50.0, -300.0), (470.0, -300.0), (470.0, 900.0), (-470.0, 900.0)].map(Vec2::from);
    commands.spawn(PolylineCollider::closed(stair.chain(rest))?);

    Ok(())
}

fn throw_ragdoll(mut commands: Commands, mut count: Local<u32>) {
    *count += 1;
    spawn_ragdoll(&mut commands, Vec2::new(-400.0, 290.0), *count);
}

/// Returns its head.
pub(crate) fn spawn_ragdoll(commands: &mut Commands, neck: Vec2, number: u32) -> Entity {
    // A doll passes through itself, but not through most others.
    let layer = Layers::bit(1 + number % 31);
    let common = (
        RigidBody,
        PriorPosition::moving(Vec2::X * 330.0),
        Gravity::default(),
        CollisionLayers::new(layer, !layer),
        Friction(0.2),
    );
    let spawn_bone = |commands: &mut Commands, (_, top, radius, length, _): Bone| {
        commands
            .spawn((
                common,
                CapsuleCollider::new(radius, length),
                Transform::from_xyz(neck.x, neck.y - top - 0.5 * length, 0.0),
            ))
            .id()
    };
    let torso = spawn_bone(commands, TORSO);
    let head =
        commands.spawn((common, CircleCollider::new(14.0), Transform::from_xyz(neck.x, neck.y + 26.0, 0.0))).id();
    commands.spawn(
        HingeJoint::new(torso, head).at(neck + Vec2::Y * 10.0).with_limits(-0.6, 0.6).with_motor(0.0, STIFFNESS),
    );
    for kick in [-6.0, 6.0] {
        let mut bones = vec![torso];
        for limb @ (parent, top, _, _, [min, max]) in LIMBS {
            let bone = spawn_bone(commands, limb);
            commands.entity(bone).insert(PriorRotation::spinning(kick));
            commands.spawn(
                HingeJoint::new(bones[parent], bone)
                    .at(neck - Vec2::Y * top)
                    .with_limits(min, max)
                    .with_motor(0.0, STIFFNESS),
            );
            bones.push(bone);
        }
    }
    head
}

fn drag(
    mut commands: Commands,
    buttons: Res<ButtonInput<MouseButton>>,
    swipe: Res<pointer::Swipe>,
    space: SpatialQuery,
    hand: Single<(Entity, &mut Transform), With<Hand>>,
    grips: Query<Entity, With<Link>>,
) {
    let (hand, mut transform) = hand.into_inner();
    transform.translation = swipe.to.extend(0.0);
    if buttons.just_pressed(MouseButton::Right)
        && let Some(hit) = space.nearest_point(swipe.to, 20.0, &default())
    {
        commands.spawn(Link::spring(hand, hit.entity, 0.0, 8.0, 2.0));
    } else if !buttons.pressed(MouseButton::Right) {
        for grip in grips.iter() {
            commands.entity(grip).despawn();
        }
    }
}

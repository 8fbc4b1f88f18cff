//! Every shape, tumbling through a funnel and over a hill. Hold the right button to pour more, and
//! click one to edit it in the inspector.

use core::f32::consts::TAU;

use bevy::prelude::*;
use bevy_verlet2d::prelude::*;

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, VerletPlugin::default(), VerletInspectorPlugin::default()))
        // Without this, the outlines would hide with the inspector.
        .add_plugins(VerletOverlayPlugin::default())
        .insert_resource(ClearColor(Color::srgb_u8(19, 22, 32)))
        .add_systems(Startup, (build_level, fill_funnel))
        .add_systems(FixedUpdate, pour)
        .run();
}

fn build_level(mut commands: Commands) -> Result {
    // The inspector is on the right.
    commands.spawn((Camera2d, Transform::from_xyz(150.0, 0.0, 0.0)));
    commands.spawn((Text2d::new("Right button: pour.  Left: select."), Transform::from_xyz(0.0, -335.0, 0.0)));

    let hills = (-23..=23).map(|step| Vec2::new(20.0 * step as f32, -270.0 + 35.0 * (0.25 * step as f32).cos()));
    let walls = [Vec2::new(-460.0, 900.0), Vec2::new(460.0, 900.0)];
    commands.spawn(PolylineCollider::open([walls[0]].into_iter().chain(hills).chain([walls[1]]))?);
    for side in [-1.0, 1.0] {
        // One outline makes both halves of the funnel.
        let half = PolygonCollider::new([(130.0, 70.0), (400.0, 250.0), (400.0, 215.0), (150.0, 30.0), (130.0, 30.0)])?;
        commands.spawn((half, Friction(0.05), Transform::from_scale(Vec3::new(side, 1.0, 1.0))));
        commands.spawn((
            BoxCollider::new(130.0, 8.0),
            OneWay::default(),
            Transform::from_xyz(330.0 * side, -60.0, 0.0),
        ));
    }
    commands.spawn((Kinematic, PriorRotation::spinning(1.0), star(4, 65.0)?, Transform::from_xyz(0.0, -90.0, 0.0)));
    Ok(())
}

fn fill_funnel(mut commands: Commands) -> Result {
    for index in 0..70 {
        spawn_shape(&mut commands, Vec2::new((index % 10) as f32 * 70.0 - 315.0, (index / 10) as f32 * 70.0 + 290.0))?;
    }
    Ok(())
}

fn pour(
    mut commands: Commands,
    buttons: Res<ButtonInput<MouseButton>>,
    window: Single<&Window>,
    camera: Single<(&Camera, &GlobalTransform)>,
    space: SpatialQuery,
) -> Result {
    let cursor = window.cursor_position().and_then(|cursor| camera.0.viewport_to_world_2d(camera.1, cursor).ok());
    let has_room = |&point: &Vec2| space.overlap_shape(Circle::new(30.0), point, &default()).is_empty();
    match cursor.filter(|_| buttons.pressed(MouseButton::Right)).filter(has_room) {
        Some(point) => spawn_shape(&mut commands, point),
        None => Ok(()),
    }
}

fn spawn_shape(commands: &mut Commands, at: Vec2) -> Result {
    let transform =
        Transform::from_translation(at.extend(0.0)).with_rotation(Quat::from_rotation_z(TAU * fastrand::f32()));
    let mut body = commands.spawn((RigidBody, Gravity::default(), Friction(0.3), transform));
    match fastrand::u8(..7) {
        0 => body.insert(BoxCollider::new(40.0, 28.0)),
        1 => body.insert(CircleCollider::new(18.0)),
        2 => body.insert(CapsuleCollider::new(11.0, 30.0)),
        3 => body.insert(PolygonCollider::try_from(RegularPolygon::new(22.0, fastrand::u32(3..7)))?),
        4 => body.insert(PolygonCollider::try_from(Ellipse::new(26.0, 15.0))?),
        5 => body.insert(star(5, 27.0)?),
        _ => body.insert(TileCollider::from_rows(Vec2::splat(14.0), ["#..", "###"])?),
    };
    Ok(())
}

fn star(arms: u32, radius: f32) -> Result<PolygonCollider, ShapeError> {
    let corner = |index: u32| {
        Vec2::from_angle(TAU * index as f32 / (2 * arms) as f32) * [radius, 0.5 * radius][index as usize % 2]
    };
    PolygonCollider::new((0..2 * arms).map(corner))
}

//! A balloon needs gas. Keys 1 to 3 attach or detach each balloon's `Gas`, and the balloon hears of
//! it. Key T adds a `Burner`, whose lack of `Gas` is an error that the log reports.

use bevy::{
    color::palettes::tailwind,
    ecs::error::{FallbackErrorHandler, error},
    prelude::*,
};
use bevy_verlet2d::prelude::*;

const FULL: Srgba = tailwind::ROSE_400;
const EMPTY: Srgba = tailwind::SLATE_500;

/// Its key.
#[derive(Component)]
struct Balloon(KeyCode);

#[derive(Component)]
struct Gas;

#[derive(Component)]
struct Burner;

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, VerletPlugin::default()))
        .add_precondition::<Balloon, Gas>(OnFail::Skip)
        .add_precondition::<Burner, Gas>(OnFail::Throw)
        // Bevy's default handler would panic.
        .insert_resource(FallbackErrorHandler(error))
        .add_observer(|filled: On<Add, Satisfied<Balloon>>, sprites: Query<&mut Sprite>| {
            paint(sprites, filled.entity, FULL)
        })
        .add_observer(|emptied: On<Remove, Satisfied<Balloon>>, sprites: Query<&mut Sprite>| {
            paint(sprites, emptied.entity, EMPTY)
        })
        .add_systems(Startup, setup)
        .add_systems(Update, obey_keys)
        .add_systems(FixedUpdate, rise)
        .run();
}

fn setup(mut commands: Commands) {
    commands.spawn(Camera2d);
    commands.spawn((
        Text2d::new("1, 2, 3: attach or detach Gas.  T: break a rule that throws (see the log)."),
        Transform::from_xyz(0.0, -320.0, 0.0),
    ));
    for y in [-260.0, 300.0] {
        let wall = BoxCollider::new(800.0, 20.0);
        commands.spawn((Transform::from_xyz(0.0, y, 0.0), wall, Sprite::from_color(tailwind::SLATE_700, wall.size())));
    }
    for (x, key, label) in [(-200.0, KeyCode::Digit1, "1"), (0.0, KeyCode::Digit2, "2"), (200.0, KeyCode::Digit3, "3")]
    {
        let mut balloon = commands.spawn((
            (Balloon(key), Transform::from_xyz(x, 0.0, 0.0), Sprite::from_color(EMPTY, Vec2::splat(80.0))),
            (PriorPosition::default(), Gravity::default(), LinearDrag(2.0), BoxCollider::new(80.0, 80.0), Mass(1.0)),
            children![(Text2d::new(label), Transform::from_xyz(0.0, 0.0, 1.0))],
        ));
        balloon.insert_if(Gas, || key == KeyCode::Digit2);
    }
}

/// Balloons that lack something are simply not in the query.
fn rise(mut balloons: Query<&mut Forces, With<Satisfied<Balloon>>>) {
    for mut forces in &mut balloons {
        forces.apply(Force::from_degrees(90.0, 1600.0));
    }
}

fn paint(mut sprites: Query<&mut Sprite>, balloon: Entity, color: Srgba) {
    if let Ok(mut sprite) = sprites.get_mut(balloon) {
        sprite.color = color.into();
    }
}

fn obey_keys(mut commands: Commands, keys: Res<ButtonInput<KeyCode>>, balloons: Query<(Entity, &Balloon, Has<Gas>)>) {
    for (entity, _, has_gas) in balloons.iter().filter(|(_, balloon, _)| keys.just_pressed(balloon.0)) {
        if has_gas {
            commands.entity(entity).remove::<Gas>();
        } else {
            commands.entity(entity).insert(Gas);
        }
    }
    if keys.just_pressed(KeyCode::KeyT) {
        commands.spawn((Name::new("Cold burner"), Burner, Lifetime::seconds(1.0)));
    }
}

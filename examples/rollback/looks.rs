//! Draws the game. None of this is rolled back: a body that comes back is dressed again.

use bevy::{color::palettes::tailwind, prelude::*};
use bevy_ggrs::prelude::*;
use bevy_verlet2d::prelude::*;

use crate::game::{Ball, Config, Goal, Player, Score};

const TEAMS: [Srgba; 2] = [tailwind::SKY_400, tailwind::ROSE_400];

pub fn plugin(app: &mut App) {
    app.insert_resource(ClearColor(tailwind::SLATE_900.into()))
        .add_systems(Startup, setup)
        .add_systems(Update, (dress_boxes, dress_circles, draw_rope, show_score));
}

#[derive(Component)]
struct Scoreboard;

fn setup(mut commands: Commands) {
    commands.spawn(Camera2d);
    commands.spawn((Scoreboard, Text2d::default(), Transform::from_xyz(0.0, 330.0, 1.0)));
    let keys = "Blue: A, D, W jumps, S throws        Red: the arrows";
    commands.spawn((Text2d::new(keys), Transform::from_xyz(0.0, -320.0, 1.0)));
}

type Box = (Entity, &'static BoxCollider, Option<&'static Goal>, Has<PriorPosition>);

fn dress_boxes(mut commands: Commands, boxes: Query<Box, Without<Sprite>>) {
    for (entity, collider, goal, moves) in &boxes {
        let plain = if moves { tailwind::AMBER_600 } else { tailwind::SLATE_700 };
        let color = goal.map_or(plain, |goal| TEAMS[1 - goal.0].with_alpha(0.2));
        commands.entity(entity).insert(Sprite::from_color(color, collider.size() - f32::from(moves)));
    }
}

type Disc = (Entity, &'static CircleCollider, Option<&'static Player>, Has<Ball>);

fn dress_circles(
    mut commands: Commands,
    circles: Query<Disc, Without<Mesh2d>>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<ColorMaterial>>,
) {
    for (entity, collider, player, is_ball) in &circles {
        let plain = if is_ball { tailwind::SLATE_50 } else { tailwind::SLATE_400 };
        let material = materials.add(Color::from(player.map_or(plain, |player| TEAMS[player.handle])));
        commands.entity(entity).insert((Mesh2d(meshes.add(Circle::new(collider.radius))), MeshMaterial2d(material)));
    }
}

fn draw_rope(links: LinkQuery, mut gizmos: Gizmos) {
    for link in links.iter() {
        gizmos.line_2d(link.points[0], link.points[1], tailwind::SLATE_400);
    }
}

fn show_score(
    score: Res<Score>,
    mut session: ResMut<Session<Config>>,
    mut board: Single<&mut Text2d, With<Scoreboard>>,
    mut news: Local<&'static str>,
) {
    if let Session::P2P(session) = &mut *session {
        for event in session.events() {
            *news = match event {
                GgrsEvent::Synchronized { .. } | GgrsEvent::NetworkResumed { .. } => "",
                GgrsEvent::NetworkInterrupted { .. } => "    The other player has gone quiet",
                GgrsEvent::Disconnected { .. } => "    The other player has left",
                GgrsEvent::DesyncDetected { .. } => "    The two games differ",
                _ => *news,
            };
        }
        if session.current_frame() == 0 {
            board.0 = "Waiting for the other player".into();
            return;
        }
    }
    board.0 = format!("Blue {} : {} Red{}", score.0[0], score.0[1], *news);
}

//! Rollback with `bevy_ggrs`, on the game of the `rollback` example.

#[path = "../../examples/rollback/game.rs"]
mod game;
#[path = "../../examples/rollback/rehearsal.rs"]
mod rehearsal;

use std::{
    collections::{BTreeMap, VecDeque},
    env,
    io::{BufRead, BufReader},
    net::{Ipv4Addr, SocketAddr, UdpSocket},
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use bevy_ggrs::{
    AdvanceWorld, AdvanceWorldSystems, Checksum, ConfirmedFrameCount, LoadWorld, RollbackFrameCount, SaveWorld,
    ggrs::{self, NonBlockingSocket, UdpNonBlockingSocket},
    prelude::*,
};

use crate::{
    support::*,
    trace::{self, Tag, Trace, assert_same},
};
use game::{Ball, Player, Score};

fn local_game(depth: usize) -> App {
    rehearsal::app(rehearsal::local_session(depth).expect("the depth is allowed"), [0, 1])
}

/// What systems saw in each frame, when it first ran.
#[derive(Resource, Default)]
struct Frames {
    seen: BTreeMap<i32, Vec<String>>,
    replays: usize,
}

/// Fails if a replayed frame looks different to the systems in it.
fn watch_frames(app: &mut App) {
    let compare = |frame: Res<RollbackFrameCount>, mut trace: ResMut<Trace>, mut frames: ResMut<Frames>| {
        let lines = std::mem::take(&mut trace.lines);
        frames.replays += usize::from(frames.seen.contains_key(&frame.0));
        assert_same(&lines, frames.seen.entry(frame.0).or_insert(lines.clone()), &format!("in frame {}", frame.0));
    };
    trace::install(app, GgrsSchedule);
    app.edit_schedule(GgrsSchedule, |schedule| _ = schedule.set_build_settings(default()));
    app.init_resource::<Frames>().add_systems(AdvanceWorld, compare.after(AdvanceWorldSystems::Last));
    app.add_systems(PostStartup, |mut commands: Commands, bodies: Query<Entity, With<Transform>>| {
        for (body, tag) in bodies.iter().zip(0..) {
            commands.entity(body).insert((Tag(tag), CollisionEvents));
        }
    });
}

#[test]
fn the_example_passes_the_sync_test_with_sleep_spawns_deaths_and_goals() {
    let mut app = local_game(7);
    watch_frames(&mut app);
    // The bots can't aim.
    let shoot = |mut commands: Commands, frame: Res<RollbackFrameCount>, ball: Single<Entity, With<Ball>>| {
        if frame.0 == 300 {
            commands.entity(*ball).teleport(Vec2::new(560.0, -130.0));
        }
    };
    app.add_systems(GgrsSchedule, shoot.before(VerletSystems::Prepare));
    assert!(rehearsal::sync_test(&mut app, 600).is_ok());
    let frames = app.world().resource::<Frames>();
    assert!(frames.replays > 3000);
    for seen in ["asleep", "read start", "read end", "heard end", "started", "ended"] {
        assert!(frames.seen.values().flatten().any(|line| line.starts_with(seen)), "the game has no {seen}");
    }
    assert_ne!(app.world().resource::<Score>().0, [0, 0]);
    // Two stones every 20 frames, for 1.5 s each.
    assert!((1..=10).contains(&app.world_mut().query::<&Lifetime>().iter(app.world()).count()));
}

#[test]
fn the_sync_test_catches_state_that_is_not_rolled_back() {
    let mut app = local_game(3);
    let gust = |mut count: Local<f32>, mut ball: Single<&mut Forces, With<Ball>>| {
        *count += 1.0;
        ball.apply(Vec2::X * *count);
    };
    app.add_systems(GgrsSchedule, gust.before(VerletSystems::Prepare).ambiguous_with_all());
    assert!(rehearsal::sync_test(&mut app, 20).is_err());
}

#[test]
fn every_way_to_despawn_and_a_pause_replay_as_they_first_ran() {
    type Crate = (With<BoxCollider>, With<RigidBody>);
    let run = |depth: usize| {
        let mut app = local_game(depth);
        watch_frames(&mut app);
        let meddle = |mut commands: Commands,
                      frame: Res<RollbackFrameCount>,
                      crates: Query<(Entity, &Tag), Crate>,
                      mut settings: ResMut<VerletSettings>| {
            settings.paused = (100..120).contains(&frame.0);
            let Some((victim, _)) = crates.iter().min_by_key(|it| it.1).filter(|_| frame.0 % 15 == 0) else { return };
            let mut victim = commands.entity(victim);
            match frame.0 / 15 % 6 {
                0 => victim.despawn(),
                1 => victim.despawn_rollback(),
                2 => _ = victim.kill(),
                3 => _ = victim.insert(Rollback),
                4 => victim.despawn(),
                _ => _ = victim.remove::<RigidBody>(),
            }
        };
        app.add_systems(GgrsSchedule, meddle.before(VerletSystems::Prepare));
        assert!(rehearsal::sync_test(&mut app, 200).is_ok());
        assert_eq!(app.world().resource::<VerletStats>().steps, 180);
        app.world_mut().remove_resource::<Frames>().expect("it was added").seen
    };
    let replayed = run(6);
    let plain = run(0);
    for (frame, lines) in plain.iter() {
        assert_same(&replayed[frame], lines, &format!("in frame {frame}"));
    }
}

#[test]
fn cuts_pass_the_sync_test() {
    let mut app: App = local_game(7);
    let wreck = |mut commands: Commands, frame: Res<RollbackFrameCount>, ground: Query<Entity, With<Crumbles>>| {
        let place = Vec2::new(5000.0 + 4.0 * frame.0 as f32, 0.0);
        if frame.0 == 5 {
            commands.spawn((
                BoxCollider::new(2000.0, 400.0),
                Crumbles::default(),
                Transform::from_xyz(5500.0, -200.0, 0.0),
            ));
            let vase = (RigidBody, Gravity::default(), CircleCollider::new(30.0), Shatters::above(100.0));
            commands.spawn((vase, Transform::from_xyz(6200.0, 80.0, 0.0)));
        }
        for ground in ground.iter().filter(|_| frame.0 % 40 == 0) {
            commands.queue(Cut::subtract(ground, Annulus::new(40.0, 60.0), place));
        }
    };
    app.add_systems(GgrsSchedule, wreck.before(VerletSystems::Prepare).ambiguous_with_all());
    app.world_mut().resource_mut::<VerletSettings>().bounds = None;
    assert!(rehearsal::sync_test(&mut app, 130).is_ok());
    let mut pieces = app.world_mut().query_filtered::<&Transform, With<PolygonCollider>>();
    assert_eq!(pieces.iter(app.world()).filter(|it| it.translation.x > 4000.0).count(), 3 + 12);
}

#[test]
fn a_death_that_is_rolled_back_keeps_the_entity_and_its_other_components() {
    #[derive(Component)]
    struct Unregistered;

    let mut app = local_game(5);
    app.update();
    let ball = app.world_mut().query_filtered::<Entity, With<Ball>>().single(app.world()).expect("there is a ball");
    app.world_mut().entity_mut(ball).insert((Unregistered, Lifetime::seconds(0.5)));
    let check = |balls: Query<Has<Unregistered>, With<Ball>>| assert!(balls.iter().all(|has| has));
    app.add_systems(AdvanceWorld, check.before(AdvanceWorldSystems::Main));
    assert!(rehearsal::sync_test(&mut app, 60).is_ok());
    assert!(app.world().get_entity(ball).is_err());
}

const FRAMES: i32 = 600;
const PEER: &str = "ROLLBACK_TEST_PEER";

/// Holds each message back for a number of polls.
struct LateSocket {
    socket: UdpNonBlockingSocket,
    polls: u32,
    held: VecDeque<(u32, ggrs::Message, SocketAddr)>,
}

impl NonBlockingSocket<SocketAddr> for LateSocket {
    fn send_to(&mut self, message: &ggrs::Message, address: &SocketAddr) {
        self.held.push_back((self.polls + 10, message.clone(), *address));
    }

    fn receive_all_messages(&mut self) -> Vec<(SocketAddr, ggrs::Message)> {
        self.polls += 1;
        while let Some((_, message, address)) = self.held.pop_front_if(|held| held.0 <= self.polls) {
            self.socket.send_to(&message, &address);
        }
        self.socket.receive_all_messages()
    }
}

#[derive(Resource, Default)]
struct Record {
    checksums: BTreeMap<i32, u128>,
    rollbacks: u32,
}

/// Plays until every frame is confirmed.
fn record(app: &mut App) -> Record {
    let note = |frame: Res<RollbackFrameCount>, checksum: Res<Checksum>, mut record: ResMut<Record>| {
        record.checksums.extend((frame.0 <= FRAMES).then_some((frame.0, checksum.0)));
    };
    app.init_resource::<Record>().add_systems(SaveWorld, note.after(SaveWorldSystems::Snapshot));
    app.add_systems(LoadWorld, |mut record: ResMut<Record>| record.rollbacks += 1);
    let give_up = Instant::now() + Duration::from_secs(120);
    while i32::from(*app.world().resource::<ConfirmedFrameCount>()) < FRAMES + 20 {
        assert!(Instant::now() < give_up, "the other peer never answered");
        app.update();
        std::thread::sleep(Duration::from_millis(1));
    }
    std::mem::take(&mut app.world_mut().resource_mut::<Record>())
}

fn be_a_peer(player: usize, ports: [u16; 2]) -> Result {
    let socket = LateSocket { socket: UdpNonBlockingSocket::bind_to_port(ports[player])?, polls: 0, held: default() };
    let session = SessionBuilder::new()
        .with_disconnect_timeout(Duration::from_secs(300))
        .add_player(PlayerType::Local, player)?
        .add_player(PlayerType::Remote((Ipv4Addr::LOCALHOST, ports[1 - player]).into()), 1 - player)?
        .start_p2p_session(socket)?;
    let mut app = rehearsal::app(Session::P2P(session), [player, 1 - player]);
    let Record { checksums, rollbacks } = record(&mut app);
    assert_eq!(app.world_mut().query::<&Player>().iter(app.world()).count(), 2);
    println!("\nrecord {rollbacks} {checksums:?}");
    // The other may still need its inputs.
    for _ in 0..3000 {
        app.update();
        std::thread::sleep(Duration::from_millis(10));
    }
    Ok(())
}

#[test]
fn two_processes_with_late_inputs_agree_on_every_frame_over_udp() -> Result {
    if let Ok(role) = env::var(PEER) {
        let numbers: Vec<u16> = role.split(' ').map(str::parse).collect::<Result<_, _>>()?;
        return be_a_peer(numbers[0].into(), [numbers[1], numbers[2]]);
    }
    let free = [UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?, UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?];
    let ports = format!("{} {}", free[0].local_addr()?.port(), free[1].local_addr()?.port());
    drop(free);
    let start = |player: u8| {
        let mut command = Command::new(env::current_exe()?);
        command.args(["two_processes_with_late_inputs", "--nocapture"]).env(PEER, format!("{player} {ports}"));
        command.stdout(Stdio::piped()).spawn()
    };
    let mut peers = [start(0)?, start(1)?];
    let reports = peers.each_mut().map(|peer| {
        let mut lines = BufReader::new(peer.stdout.as_mut()?).lines().map_while(Result::ok);
        lines.find_map(|line| line.strip_prefix("record ").map(str::to_owned))
    });
    peers.iter_mut().try_for_each(|peer| peer.kill().and_then(|()| peer.wait().map(drop)))?;

    let expected = record(&mut local_game(1)).checksums;
    assert_eq!(expected.len(), FRAMES as usize + 1);
    for report in reports {
        let (rollbacks, checksums) = report.as_deref().and_then(|it| it.split_once(' ')).ok_or("a peer failed")?;
        assert!(rollbacks.parse::<u32>()? > 30, "there were only {rollbacks} rollbacks");
        assert!(checksums == format!("{expected:?}"), "a peer's checksums differ from those of a local game");
    }
    Ok(())
}

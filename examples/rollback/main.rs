//! A game for two, with rollback. With no options both play on one keyboard. Over a network:
//!
//! ```sh
//! cargo run --example rollback -- --player 0 --port 7000 --peer 127.0.0.1:7001
//! cargo run --example rollback -- --player 1 --port 7001 --peer 127.0.0.1:7000
//! ```

mod game;
mod looks;
mod rehearsal;

use std::net::SocketAddr;

use bevy::prelude::*;
use bevy_ggrs::{
    LocalInputs, LocalPlayers,
    ggrs::{DesyncDetection, UdpNonBlockingSocket},
    prelude::*,
};
use clap::Parser;

use game::{Config, JUMP, LEFT, RIGHT, Score, THROW};

#[derive(Parser)]
#[command(about = "A game for two, with rollback")]
struct Options {
    /// The other player's address and port
    #[arg(long, requires_all = ["port", "player"])]
    peer: Option<SocketAddr>,
    /// The UDP port to listen on
    #[arg(long, requires = "peer")]
    port: Option<u16>,
    /// 0 for blue, 1 for red
    #[arg(long, requires = "peer", value_parser = clap::value_parser!(u8).range(0..2))]
    player: Option<u8>,
    /// Have bots play this many frames with no window, and fail if a replayed frame differs
    #[arg(long, value_name = "FRAMES", conflicts_with = "peer")]
    sync_test: Option<u32>,
}

fn main() -> AppExit {
    let options = Options::parse();
    let outcome = options.sync_test.map_or_else(|| play(&options), sync_test);
    outcome.unwrap_or_else(|error| {
        eprintln!("{error}");
        AppExit::error()
    })
}

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

fn sync_test(frames: u32) -> Outcome<AppExit> {
    let mut app = rehearsal::app(rehearsal::local_session(7)?, [0, 1]);
    rehearsal::sync_test(&mut app, frames)
        .map_err(|mismatch| format!("Frames {:?} differed when replayed.", mismatch.mismatched_frames))?;
    let [blue, red] = app.world().resource::<Score>().0;
    println!("{frames} frames matched their replays. The score is {blue} : {red}.");
    Ok(AppExit::Success)
}

fn play(options: &Options) -> Outcome<AppExit> {
    let session = match (options.peer, options.port, options.player) {
        (Some(peer), Some(port), Some(player)) => connect(peer, port, player.into())?,
        _ => rehearsal::local_session(0)?,
    };
    let mut app = App::new();
    app.add_plugins((DefaultPlugins, game::plugin, looks::plugin)).insert_resource(session);
    app.world_mut().spawn_batch([0, 1].map(game::player));
    Ok(app.add_systems(ReadInputs, read_keys).run())
}

fn connect(peer: SocketAddr, port: u16, player: usize) -> Outcome<Session<Config>> {
    let socket = UdpNonBlockingSocket::bind_to_port(port).map_err(|error| format!("Can't use port {port}: {error}"))?;
    let builder = SessionBuilder::new()
        .with_input_delay(2)
        .with_desync_detection_mode(DesyncDetection::On { interval: 30 })
        .add_player(PlayerType::Local, player)?
        .add_player(PlayerType::Remote(peer), 1 - player)?;
    Ok(Session::P2P(builder.start_p2p_session(socket)?))
}

fn read_keys(mut commands: Commands, keys: Res<ButtonInput<KeyCode>>, local: Res<LocalPlayers>) {
    use KeyCode::*;
    let layouts = [[KeyA, KeyD, KeyW, KeyS], [ArrowLeft, ArrowRight, ArrowUp, ArrowDown]];
    let input = |&handle: &usize| {
        let held = layouts[handle].into_iter().zip([LEFT, RIGHT, JUMP, THROW]).filter(|&(key, _)| keys.pressed(key));
        (handle, held.map(|(_, bit)| bit).sum())
    };
    commands.insert_resource(LocalInputs::<Config>(local.0.iter().map(input).collect()));
}

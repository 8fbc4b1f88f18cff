//! Pausing, rewinding and replaying.

use super::*;

fn pile(panel: &mut Panel, count: usize) -> Vec<Entity> {
    let scene = panel.scene();
    scene.floor();
    (0..count).map(|index| scene.block(1.05 * (index % 50) as f32, 1.0 + 1.2 * (index / 50) as f32, 1.0, 1.0)).collect()
}

#[test]
fn pause_step_and_resume_control_the_games_time_too() {
    let (mut panel, _) = Panel::on(RigidBody);
    panel.scene().set_frame_rate(20.0);
    for (button, steps) in [("Pause", 0), ("Step", 1), ("Step", 2), ("Resume", 17)] {
        panel.click(button);
        panel.run(5);
        let clock = panel.scene().world().resource::<Time<Fixed>>().elapsed_secs();
        assert_near!(panel.scene().stats().steps as f32, steps as f32, if steps > 2 { 1.0 } else { 0.0 });
        assert_near!(clock, panel.scene().stats().steps as f32 * STEP, 1e-6);
    }
    panel.click("Pause");
    panel.scene().settings().paused = false;
    let before = panel.scene().stats().steps;
    panel.run(2);
    assert!(panel.scene().stats().steps > before, "the game can end the pause");
}

#[test]
fn a_clock_with_a_speed_of_0_counts_as_paused_and_is_so_again_after_a_step() {
    let (mut panel, _) = Panel::on(RigidBody);
    let set_speed = |panel: &mut Panel, speed: f32| {
        panel.scene().world().resource_mut::<Time<Virtual>>().set_relative_speed(speed);
        panel.run(5);
    };
    set_speed(&mut panel, 0.0);
    assert!(panel.says("Resume"));
    panel.click("Step");
    panel.run(5);
    assert_eq!(panel.scene().stats().steps, 1);
    set_speed(&mut panel, 1.0);
    assert_eq!(panel.scene().stats().steps, 6);
}

#[test]
fn slow_motion_takes_fewer_steps() {
    let mut panel = Panel::new();
    panel.choose("Speed of time", "0.25×");
    panel.run(121);
    assert_eq!(panel.scene().stats().steps, 30);
}

#[test]
fn scrubbing_goes_back_along_the_parabola_and_replays_the_same_bits() {
    let (mut panel, ball) = Panel::on((PriorPosition::moving(Vec2::X * -100.0), Gravity::default()));
    let blocks = pile(&mut panel, 100);
    panel.run(120);
    let first_time = panel.scene().bits(&blocks);
    for seconds in [0.5, 1.75, 1.0] {
        panel.enter("Timeline", &(seconds - 2.0).to_string());
        panel.run(3);
        assert_near!(panel.scene().position(ball), Vec2::new(-seconds, -0.5 * GRAVITY * seconds * seconds), 1e-3);
    }
    panel.click("Back");
    panel.click("Resume");
    panel.run(61);
    assert_eq!(panel.scene().bits(&blocks), first_time);
}

#[test]
fn tuning_outlasts_a_rewind_and_replay_runs_from_the_same_moment() {
    let (mut panel, ball) = Panel::on((PriorPosition::default(), Gravity::default()));
    panel.run(120);
    // After 1 s it is 5 m down. Verlet's formula carries on its last move, which is half a step short of 10 m/s.
    panel.enter("Gravity", "0");
    panel.enter("Timeline", "-1");
    panel.click("Resume");
    panel.run(60);
    assert_near!(panel.scene().position(ball).y, -15.0 + 0.5 * GRAVITY * STEP, 0.01);

    panel.click("Undo");
    panel.add("Acceleration");
    panel.enter("Acceleration x", "4");
    panel.click("Replay");
    panel.run(60);
    assert_near!(panel.scene().position(ball), Vec2::new(2.0, -20.0), 0.01);
}

#[test]
fn a_velocity_set_at_the_start_of_a_replay_is_part_of_the_next() {
    let (mut panel, ball) = Panel::on(PriorPosition::default());
    panel.run(120);
    panel.enter("Timeline", "-1");
    panel.enter("PriorPosition velocity x", "3");
    for button in ["Resume", "Replay"] {
        panel.click(button);
        panel.run(60);
        assert_near!(panel.scene().position(ball).x, 3.0, 1e-3);
    }
}

#[derive(Component)]
struct Secret;

#[test]
fn looking_back_past_a_spawn_loses_nothing_and_running_on_takes_it_away() {
    let mut panel = Panel::new();
    panel.run(60);
    let late =
        panel.scene().spawn(0.0, 0.0, (RigidBody, CircleCollider::new(5.0), Secret, children![Sprite::default()]));
    let sprites = |panel: &mut Panel| panel.scene().world().query::<&Sprite>().iter(panel.scene().world()).count();
    panel.run(60);

    panel.enter("Timeline", "-1.5");
    panel.run(2);
    assert_eq!((sprites(&mut panel), panel.scene().stats().bodies), (0, 0));
    panel.enter("Timeline", "0");
    panel.click("Resume");
    panel.run(2);
    assert_eq!(
        (sprites(&mut panel), panel.scene().stats().bodies, panel.scene().entity(late).contains::<Secret>()),
        (1, 1, true)
    );

    panel.enter("Timeline", "-1.5");
    panel.click("Resume");
    panel.run(2);
    assert!(!panel.scene().exists(late));
}

#[test]
fn a_body_that_a_rewind_brings_back_has_its_sprites_and_its_tuning() {
    let mut panel = Panel::new();
    let red = Sprite::from_color(Color::srgb(1.0, 0.0, 0.0), Vec2::ONE);
    let body = panel.scene().spawn(
        0.0,
        0.0,
        (RigidBody, Friction(0.1), Lifetime::seconds(1.0), red.clone(), children![red.clone()]),
    );
    panel.select([body]);
    panel.run(50);
    panel.enter("Friction", "0.9");
    panel.run(40);
    for back in ["-1", "-1.2"] {
        panel.enter("Timeline", back);
        let world = panel.scene().world();
        let colors: Vec<Color> = world.query::<&Sprite>().iter(world).map(|sprite| sprite.color).collect();
        let frictions: Vec<Friction> = world.query::<&Friction>().iter(world).copied().collect();
        assert_eq!((colors, frictions), (vec![red.color; 2], vec![Friction(0.9)]));
        panel.click("Resume");
        panel.run(60);
        assert_eq!(panel.scene().stats().bodies, 0);
    }
}

#[test]
fn what_comes_back_has_its_looks_its_parents_and_nothing_from_its_future() {
    #[derive(Component, Reflect, Clone)]
    #[reflect(Component)]
    struct Dying;

    #[derive(Component, Clone)]
    #[require(Sprite)]
    struct Hero;

    let mut panel = Panel::new();
    panel.scene().app.register_type::<(Sprite, Dying)>().add_to_snapshots::<Dying>().add_to_snapshots::<Hero>();
    let red = Sprite::from_color(Color::srgb(1.0, 0.0, 0.0), Vec2::ONE);
    let parent = panel.scene().spawn(0.0, 0.0, red.clone());
    let hero = panel.scene().spawn(0.0, 0.0, (Hero, RigidBody, red.clone(), ChildOf(parent)));
    panel.run(60);
    panel.scene().entity(hero).insert(Dying);
    panel.scene().entity(parent).despawn();
    panel.run(10);
    panel.enter("Timeline", "-0.5");
    let world = panel.scene().world();
    let looks: Vec<(Color, bool)> =
        world.query::<(&Sprite, Has<Dying>)>().iter(world).map(|(sprite, is_dying)| (sprite.color, is_dying)).collect();
    assert_eq!(looks, [(red.color, false); 2]);
}

#[test]
fn a_camera_is_back_on_its_body_after_a_look_at_the_time_before_that() {
    let mut panel = Panel::new();
    let camera = panel.scene().spawn(0.0, 0.0, ());
    panel.run(60);
    let body = panel.scene().spawn(0.0, 0.0, RigidBody);
    panel.scene().entity(camera).insert(ChildOf(body));
    panel.run(60);
    for (time, parent) in [("-1.5", None), ("0", Some(&ChildOf(body)))] {
        panel.enter("Timeline", time);
        assert_eq!(panel.scene().entity(camera).get(), parent);
    }
}

#[test]
fn a_link_that_was_made_here_holds_in_a_replay() {
    let mut panel = Panel::new();
    let hook = panel.scene().wall(0.0, 0.0, 0.1, 0.1);
    let bob = panel.scene().point(0.0, -1.0, 1.0);
    panel.run(60);
    panel.select([hook, bob]);
    panel.choose("Join", "Link");
    panel.enter("Link length", "1");
    for _ in 0..2 {
        panel.click("Replay");
        panel.run(60);
        assert_near!(panel.scene().position(bob).y, -1.0, 0.01);
    }
}

/// The bytes that the timeline holds after 11 s, and what it says of them.
fn record(panel: &mut Panel) -> (usize, usize, f32) {
    panel.scene().run(660);
    let claimed = panel.timeline().bytes();
    let seconds = panel.timeline().seconds();
    let freed = allocation_counter::measure(|| panel.timeline().clear());
    (freed.bytes_current.unsigned_abs() as usize, claimed, seconds)
}

#[test]
fn ten_seconds_of_500_awake_bodies_fit_in_256_mb() {
    let mut panel = Panel::new();
    pile(&mut panel, 500);
    let (bytes, claimed, seconds) = record(&mut panel);
    assert_eq!(panel.scene().stats().sleeping, 0);
    assert!(
        seconds >= 10.0 && bytes <= claimed && claimed <= 256_000_000,
        "{seconds} s in {bytes} bytes, called {claimed}"
    );
}

#[test]
fn a_larger_scene_of_any_kind_keeps_less_and_says_so() {
    let scenes: [fn(&mut Panel); 4] = [
        |panel| {
            pile(panel, 200)
                .into_iter()
                .for_each(|it| _ = panel.scene().entity(it).insert((ForceHistory::new(20), CollisionEvents)))
        },
        |panel| {
            _ = panel.scene().assemble(|commands| {
                Cloth::new(Rect::new(0.0, 0.0, 500.0, 500.0), 20, 20).pinned_every(4).spawn(commands)
            })
        },
        |panel| {
            panel.scene().spawn(0.0, 0.0, TileCollider::new(Vec2::ONE, UVec2::splat(400)).expect("it is small enough"));
            let dig = |mut map: Single<&mut TileCollider>, stats: Res<VerletStats>| {
                _ = map.set(IVec2::X * (stats.steps % 400) as i32, Tile::ALL[1 + stats.steps as usize / 400])
            };
            panel.scene().app.add_systems(FixedUpdate, dig);
        },
        |panel| {
            for index in 0..3000_u16 {
                panel.scene().wall(f32::from(index), 0.0, 0.5, 0.5);
            }
            let creep = |mut walls: Query<&mut Transform>| {
                walls.iter_mut().step_by(100).for_each(|mut it| it.translation.y += 20.0)
            };
            panel.scene().app.add_systems(FixedUpdate, creep);
        },
    ];
    for (index, build) in scenes.into_iter().enumerate() {
        let mut panel = Panel::new();
        panel.timeline().max_bytes = 20_000_000;
        build(&mut panel);
        let (bytes, claimed, seconds) = record(&mut panel);
        assert!(
            (14_000_000..=20_000_000).contains(&bytes) && seconds < 9.0,
            "scene {index}: {seconds} s in {bytes} bytes, called {claimed}"
        );
    }
}

#[test]
fn turning_the_record_off_frees_it() {
    let (mut panel, _) = Panel::on(RigidBody);
    panel.run(61);
    assert!(panel.says("1.0 s in"));
    panel.click("Record");
    panel.run(1);
    assert_eq!(panel.timeline().bytes(), 0);
}

#[test]
fn what_comes_back_names_its_own_children_and_has_each_once() {
    #[derive(Component, Reflect)]
    #[reflect(Component)]
    struct Enemy;

    #[derive(Component, Reflect, Clone, Copy)]
    #[reflect(Component)]
    struct HealthBar(#[entities] Entity);

    let mut panel = Panel::new();
    panel.scene().app.register_type::<(Sprite, Enemy, HealthBar, DynamicWorldRoot)>();
    panel.scene().app.add_observer(|added: On<Add, Enemy>, mut commands: Commands| {
        let bar: Entity = commands.spawn((Sprite::default(), ChildOf(added.entity))).id();
        commands.entity(added.entity).insert(HealthBar(bar));
    });
    let level = panel.scene().spawn(0.0, 0.0, DynamicWorldRoot::default());
    panel.scene().spawn(0.0, 0.0, (Name::new("Enemy"), RigidBody, Enemy, ChildOf(level)));
    panel.run(60);
    panel.scene().entity(level).despawn();
    panel.run(10);
    panel.enter("Timeline", "-0.5");
    let enemy: Entity = panel.scene().named("Enemy");
    let bar: Entity = panel.scene().get::<HealthBar>(enemy).0;
    let world = panel.scene().world();
    assert_eq!(world.query_filtered::<Entity, With<Sprite>>().iter(world).collect::<Vec<Entity>>(), [bar]);
    assert_eq!(world.query::<&DynamicWorldRoot>().iter(world).count(), 0, "Bevy would spawn its scene again");
}

#[test]
fn a_coin_that_a_rewind_brings_back_has_its_mesh_though_the_game_registers_no_type() {
    let mut panel = Panel::at_a_desk(|_| {});
    let mesh = Mesh2d(panel.scene().world().resource_mut::<Assets<Mesh>>().add(Circle::new(9.0)));
    let looks = (mesh.clone(), MeshMaterial2d::<ColorMaterial>::default());
    panel.scene().spawn(0.0, 0.0, (PriorPosition::default(), Lifetime::seconds(0.5), looks));
    panel.click("Resume");
    panel.run(50);
    panel.enter("Timeline", "-0.6");
    panel.run(2);
    let world = panel.scene().world();
    let mut coins = world.query_filtered::<(&Mesh2d, &InheritedVisibility), With<MeshMaterial2d<ColorMaterial>>>();
    assert_eq!(coins.iter(world).collect::<Vec<_>>(), [(&mesh, &InheritedVisibility::VISIBLE)]);
}

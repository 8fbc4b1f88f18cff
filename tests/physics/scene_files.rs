//! Bevy's world files, and `bsn!`.

use std::any::TypeId;

use bevy::{
    asset::{AssetPath, LoadFromPath},
    ecs::entity::EntityHashMap,
    scene::ScenePlugin,
    world_serialization::{DynamicWorldBuilder, serde::WorldDeserializer},
};
use serde::de::DeserializeSeed;

use crate::{figures::*, outlines::square, reflection::COMPONENTS, support::*};

struct NoAssets;

impl LoadFromPath for NoAssets {
    fn load_from_path_erased(&mut self, _: TypeId, path: AssetPath<'static>) -> UntypedHandle {
        panic!("no scene here names an asset, such as {path}")
    }
}

impl TestScene {
    /// Those with a `Name`, and their children.
    pub fn save_file(&mut self) -> String {
        let world = self.world();
        let saved: Vec<Entity> =
            world.query_filtered::<Entity, Or<(With<Name>, With<ChildOf>)>>().iter(world).collect();
        let registry = world.resource::<AppTypeRegistry>().read();
        let file = DynamicWorldBuilder::from_world(world, &registry).extract_entities(saved.into_iter()).build();
        file.serialize(&registry).expect("every component can be written")
    }

    pub fn open_file(&mut self, text: &str) -> Result<EntityHashMap<Entity>> {
        let registry = self.world().resource::<AppTypeRegistry>().clone();
        let reader = WorldDeserializer { type_registry: &registry.read(), load_from_path: &mut NoAssets };
        let file = reader.deserialize(&mut ron::Deserializer::from_str(text)?)?;
        let mut copies = default();
        file.write_to_world(self.world(), &mut copies)?;
        Ok(copies)
    }

    fn name(&mut self, entity: Entity, name: impl Into<String>) -> Entity {
        self.entity(entity).insert(Name::new(name.into())).id()
    }

    pub fn named(&mut self, name: &str) -> Entity {
        let mut names = self.world().query::<(Entity, &Name)>();
        let found = names.iter(self.app.world()).find(|(_, it)| it.as_str() == name);
        found.unwrap_or_else(|| panic!("nothing is named {name}")).0
    }

    /// The crate's components on `entity` by name, each printed with the entities in it renamed.
    pub fn components(&self, entity: Entity, renames: &EntityHashMap<Entity>) -> Vec<(&'static str, String)> {
        let world = self.app.world();
        let mut renames = renames.clone();
        let registry = world.resource::<AppTypeRegistry>().read();
        let read = |name: &'static str| {
            let kind = registry.get_with_type_path(&format!("bevy_verlet2d::{name}"))?.data::<ReflectComponent>()?;
            let mut value = kind.reflect(world.entity(entity))?.reflect_clone().expect("it is Clone");
            kind.map_entities(&mut *value, &mut renames);
            Some((name, format!("{value:?}")))
        };
        COMPONENTS.split(' ').filter_map(read).collect()
    }
}

fn shapes_and_a_rope() -> (TestScene, Vec<Entity>) {
    let mut scene = TestScene::new();
    let floor = scene.floor();
    scene.name(floor, "floor");
    let mut bodies: Vec<Entity> = Vec::new();
    for (figure, index) in FIGURES.into_iter().zip(0u8..) {
        let at = Vec2::new(0.3 * f32::from(index), 1.0 + 1.2 * f32::from(index));
        let body = scene.figure(figure, at, 0.5, (RigidBody, Gravity::default()));
        bodies.push(scene.name(body, format!("{figure:?}")));
    }
    let rope =
        scene.assemble(|commands| Rope::new(Vec2::new(-1.0, 3.0), Vec2::new(-4.0, 3.0)).pinned().spawn(commands));
    scene.name(rope[0], "rope");
    bodies.extend(scene.get::<Assembly>(rope[0]).points);
    (scene, bodies)
}

/// It has each component of version 0.1, with a value that is not its default.
fn one_of_everything() -> Result<TestScene> {
    let mut scene = TestScene::new();
    let mut spawn = |name: &str, x: f32| {
        let entity = scene.spawn(x, 0.0, ());
        scene.name(entity, name)
    };
    let [thrown, walker, lift, level, gate, doomed, rod, joints] =
        [0, 1, 2, 3, 4, 5, 6, 7].map(|n| spawn(NAMES[n], 10.0 * n as f32));
    scene.entity(thrown).insert((
        (RigidBody, PriorPosition::moving(Vec2::new(3.0, 4.0)), PriorRotation::spinning(2.0), NoSmoothing, NoSleep),
        (Acceleration(Vec2::X), Gravity::scaled(0.5), LinearDrag(0.0), AngularDrag(0.25), MaxSpeed(70.0)),
        (BoxCollider::new(1.0, 2.0), IgnoreScale, Mass(2.0), CenterOfMass(Vec2::ZERO), ForceHistory::new(3)),
        (IgnoreCollisions::with(walker), CollisionEvents, Lifetime::seconds(90.0), SpawnOrder(7)),
    ));
    scene.entity(walker).insert((
        (Driven, CapsuleCollider::new(0.25, 1.5), Density(3.0), Gravity::custom(Vec2::NEG_Y)),
        (LockedAxes::ROTATION, Dominance(-2), CollisionLayers::new(Layers::bit(3), !Layers::bit(4))),
    ));
    let wedge = PolygonCollider::new([(0.0, 0.0), (2.0, 0.0), (0.0, 1.0)])?;
    scene.entity(lift).insert((Kinematic, wedge, OneWay::new(Vec2::X), SurfaceSpeed(1.5), ContactHook));
    let map = TileCollider::from_rows(Vec2::new(0.5, 0.25), ["F-7", "/#\\"])?;
    scene.entity(level).insert((map, Friction(0.125), Restitution(0.75), Combine::friction(CombineRule::Min)));
    let line = PolylineCollider::closed([(0.0, 0.0), (2.0, 0.0), (0.0, 1.0)])?;
    scene.entity(gate).insert((line, Sensor, InSnapshots));
    scene.entity(doomed).insert((CircleCollider::new(0.75), RollingResistance(0.5)));
    let [bob, wheel, door, peg, piston] = [0.0, 1.0, 2.0, 3.0, 4.0].map(|x| scene.spawn(60.0 + x, -2.0, RigidBody));
    for (body, &name) in [bob, wheel, door, peg, piston].into_iter().zip(&NAMES[8..]) {
        scene.name(body, name);
    }
    let pendulum = (Link::rod(rod, bob, 2.0), Breakable::at_force(1e4));
    scene.entity(bob).insert(Gravity::default());
    scene.entity(joints).with_children(|joints| {
        joints.spawn(pendulum);
        joints.spawn(WheelJoint::new(rod, wheel).with_motor(3.0, f32::INFINITY));
        joints.spawn(HingeJoint::new(rod, door).with_limits(-1.0, 0.5).with_ends_colliding());
        joints.spawn(WeldJoint::new(rod, peg).with_spring(4.0, 0.5));
        joints.spawn(SliderJoint::new(rod, piston).along(Vec2::Y).with_anchors(Vec2::new(4.0, -2.0), Vec2::ZERO));
    });
    let hero = scene.spawn(120.0, 0.5, BoxCollider::new(1.0, 1.0));
    let block = scene.wall(120.0, -0.5, 4.0, 1.0);
    scene.entity(hero).insert(Character::for_units_per_meter(1.0)).insert(Name::new("hero"));
    scene.name(block, "block");
    let fields = (DirectionalField::force(Vec2::X), RadialField::magnet(3.0, 2.0), Water { drag: 0.5, ..default() });
    scene.spawn(140.0, 0.0, (Name::new("fields"), fields, CircleCollider::new(1.0)));
    let blob = scene.assemble(|commands| SoftBody::new(Vec2::new(90.0, 0.0), 1.0).spawn(commands));
    scene.name(blob[0], "blob");
    Ok(scene)
}

/// The joints and the fields that came after those.
fn add_machinery(scene: &mut TestScene) {
    let frame = scene.spawn(200.0, 0.0, Name::new("frame"));
    let [cog, ring, rack, left, right] =
        [0, 1, 2, 3, 4].map(|n| scene.spawn(200.0 + n as f32, -1.0, (RigidBody, Name::new(MACHINERY[n]))));
    scene.entity(frame).with_children(|joints| {
        joints.spawn(HingeJoint::new(frame, cog).with_servo(1.5, 40.0).with_stiffness(2.0, 0.5));
        joints.spawn(SliderJoint::new(frame, rack).with_servo(0.5, 0.25));
        joints.spawn(GearJoint::new(cog, ring, -0.5));
        joints.spawn(RackJoint::new(rack, ring, 0.25).along(Vec2::Y));
        joints.spawn(PulleyJoint::new(left, right, Vec2::new(203.0, 3.0), Vec2::new(204.0, 3.0)).with_ratio(2.0));
        joints.spawn(DragJoint::new(left, Vec2::new(203.0, -2.0), 9.0).with_anchor(Vec2::Y * -0.125));
        joints.spawn(FrictionJoint::new(right, 1.0, 0.5).with_sideways_force(4.0));
        joints.spawn(Link::spring_with_stiffness(frame, right, 4.0, 3.0, 0.25));
    });
}

const MACHINERY: [&str; 5] = ["cog", "ring", "rack", "left", "right"];

const NAMES: [&str; 13] =
    ["thrown", "walker", "lift", "level", "gate", "doomed", "hook", "joints", "bob", "wheel", "door", "peg", "piston"];

/// The shapes with holes and round corners, and what breaks.
fn add_outlines(scene: &mut TestScene) -> Result {
    let frame =
        PolygonCollider::with_holes([square(Vec2::ZERO, 2.0), square(Vec2::X * 4.0, 1.0)], [square(Vec2::ZERO, 1.0)])?;
    let ground = (TerrainCollider::try_from(&frame)?, Crumbles::held_by(Rect::new(-2.0, -2.0, 2.0, -1.5)));
    scene.spawn(300.0, 0.0, (Name::new("ground"), ground));
    scene.spawn(320.0, 0.0, (Name::new("holed"), RigidBody, frame, Shatters::above(2.5).into_pieces(7).with_seed(3)));
    scene.spawn(
        300.0,
        0.0,
        (Name::new("rounded"), RigidBody, Gravity::default(), RoundedBoxCollider::new(1.0, 0.5, 0.125)),
    );
    Ok(())
}

/// The file is `add_outlines` as version 0.2 saved it. It must never be written again.
#[test]
fn a_file_with_holes_and_terrain_opens_whole() -> Result {
    let mut expected = TestScene::new();
    let mut opened = TestScene::new();
    add_outlines(&mut expected)?;
    opened.open_file(include_str!("../fixtures/outlines-0.2.scn.ron"))?;
    for name in ["ground", "holed", "rounded"] {
        let [old, new] = [expected.named(name), opened.named(name)];
        assert_eq!(opened.components(new, &default()), expected.components(old, &default()));
        assert_eq!(opened.entity(new).get::<TerrainCollider>(), expected.entity(old).get());
    }
    opened.run(60);
    // It has landed in the ground's hole.
    let rounded: Entity = opened.named("rounded");
    assert_near!(opened.position(rounded), Vec2::new(300.0, -0.75), 0.005);
    assert_eq!(opened.warnings(), [""; 0]);
    Ok(())
}

#[test]
fn a_saved_scene_of_every_shape_and_a_rope_runs_as_the_original_does() -> Result {
    let (mut original, bodies) = shapes_and_a_rope();
    let mut copy = TestScene::new();
    let copies = copy.open_file(&original.save_file())?;
    for (&old, &new) in &copies {
        assert_eq!(copy.components(new, &default()), original.components(old, &copies));
    }
    original.run(120);
    copy.run(120);
    assert_eq!(copy.stats(), original.stats());
    assert_eq!(copy.stats().links, 20);
    for body in bodies.iter() {
        assert_near!(copy.position(copies[body]), original.position(*body), 1e-5);
    }
    assert_eq!(copy.warnings(), [""; 0]);
    Ok(())
}

#[test]
fn every_component_goes_through_a_file_and_back() -> Result {
    let mut original = one_of_everything()?;
    let mut copy = TestScene::new();
    add_outlines(&mut original)?;
    original.spawn(
        0.0,
        0.0,
        (Name::new("art"), SpriteCollider::within(2.0), MeshCollider, ChunkCollider::all(Tile::OneWay)),
    );
    original.spawn(
        400.0,
        0.0,
        (Name::new("tap"), Fluid::oil(), FluidEmitter::new(Vec2::X, 0.2), FluidDrain::default()),
    );
    add_machinery(&mut original);
    original.settings().sleeping = true;
    original.run(45);
    let [thrown, doomed] = ["thrown", "doomed"].map(|name| original.named(name));
    original.get_mut::<Forces>(thrown).apply_impulse_at(Vec2::X, Vec2::ONE);
    original.entity(doomed).kill();

    let copies = copy.open_file(&original.save_file())?;
    let mut seen = Vec::new();
    for (&old, &new) in &copies {
        let components = original.components(old, &copies);
        assert_eq!(copy.components(new, &default()), components);
        seen.extend(components.into_iter().map(|(name, _)| name));
    }
    assert_eq!(COMPONENTS.split(' ').find(|name| !seen.contains(name)), None);

    original.run(60);
    copy.run(60);
    for body in ["thrown", "walker", "bob", "wheel", "piston"].map(|name| original.named(name)) {
        assert_near!(copy.position(copies[&body]), original.position(body), 1e-3);
        assert_near!(copy.velocity(copies[&body]), original.velocity(body), 1e-3);
    }
    assert_eq!((copy.stats().links, copy.exists(copies[&doomed])), (original.stats().links, false));
    Ok(())
}

/// The file is `one_of_everything` as version 0.1 saved it. It must never be written again.
#[test]
fn a_file_from_version_0_1_opens_whole() -> Result {
    let mut expected = one_of_everything()?;
    let mut opened = TestScene::new();
    opened.open_file(include_str!("../fixtures/everything-0.1.scn.ron"))?;
    let copies: EntityHashMap<Entity> = NAMES.iter().map(|name| (expected.named(name), opened.named(name))).collect();
    let joints = expected.named("joints");
    let [old, new] =
        [expected.get_mut::<Children>(joints).to_vec(), opened.get_mut::<Children>(copies[&joints]).to_vec()];
    for (old, new) in copies.iter().map(|(&old, &new)| (old, new)).chain(old.into_iter().zip(new)) {
        assert_eq!(opened.components(new, &default()), expected.components(old, &copies));
    }

    opened.run(60);
    expected.run(60);
    assert_eq!(opened.stats(), expected.stats());
    // It was thrown at (3, 4), and gains (1, -5) in a second.
    let thrown = opened.named("thrown");
    assert_near!(opened.position(thrown), Vec2::new(3.5, 1.5), 1e-4);
    assert_eq!(opened.warnings(), [""; 0]);
    Ok(())
}

/// The file is `add_machinery` as version 0.2 saved it. It must never be written again.
#[test]
fn a_file_from_version_0_2_opens_whole() -> Result {
    let mut expected = TestScene::new();
    let mut opened = TestScene::new();
    add_machinery(&mut expected);
    opened.open_file(include_str!("../fixtures/machinery-0.2.scn.ron"))?;
    let names = MACHINERY.iter().chain(&["frame"]);
    let copies: EntityHashMap<Entity> = names.map(|name| (expected.named(name), opened.named(name))).collect();
    let frame = expected.named("frame");
    let [old, new] =
        [expected.get_mut::<Children>(frame).to_vec(), opened.get_mut::<Children>(copies[&frame]).to_vec()];
    assert_eq!(new.len(), 8);
    for (old, new) in old.into_iter().zip(new) {
        assert_eq!(opened.components(new, &default()), expected.components(old, &copies));
    }
    opened.run(60);
    expected.run(60);
    for (&old, &new) in copies.iter() {
        assert_near!(opened.position(new), expected.position(old), 1e-4);
    }
    assert_eq!(opened.warnings(), [""; 0]);
    Ok(())
}

#[test]
fn the_example_scene_loads_with_its_ball_hanging_from_the_hook() -> Result {
    let mut scene = TestScene::at_scale(100.0);
    scene.open_file(include_str!("../../assets/scenes/wrecking_ball.scn.ron"))?;
    let [hook, ball, top] = ["Hook", "Ball", "Top crate"].map(|name| scene.named(name));
    let start: Vec2 = scene.position(top);
    scene.run(240);
    assert!(scene.position(hook).distance(scene.position(ball)) < 3.81);
    assert!(scene.position(top).x > start.x + 1.0 && scene.position(top).y < start.y, "the ball knocks the tower down");
    assert_eq!(scene.warnings(), [""; 0]);
    Ok(())
}

#[test]
fn a_map_with_an_unknown_tile_is_refused_with_its_place() {
    let map = r##""bevy_verlet2d::TileCollider": (cell_size: (1, 1), rows: ["#?", "..."])"##;
    let text = format!("(resources: {{}}, entities: {{1: (components: {{{map}}})}})");
    let error = TestScene::new().open_file(&text).expect_err("? is no tile").to_string();
    assert!(error.contains("TileCollider") && error.contains("'?'"), "{error}");
}

fn scene_for_bsn() -> TestScene {
    let mut scene = TestScene::new();
    scene.app.add_plugins((AssetPlugin::default(), ScenePlugin));
    scene
}

#[test]
fn links_in_bsn_find_their_ends_by_name() -> Result {
    let mut scene = scene_for_bsn();
    scene.world().spawn_scene_list(bsn_list![
        (#Hook Transform),
        (#Bob RigidBody Gravity Transform::from_xyz(2.0, 0.0, 0.0) CircleCollider { radius: 0.1 } IgnoreCollisions::with(#Door)),
        (#Door RigidBody Transform::from_xyz(0.0, -2.0, 0.0) BoxCollider::new(1.0, 1.0)),
        (Link::rod(#Hook, #Bob, 2.0) Breakable { force: { Some(1e3) } }),
        (#Hinge HingeJoint::new(#Hook, #Door) HingeJoint { ends_collide: true }),
        (#Weld WeldJoint { first: #Hook, second: #Door }),
    ])?;
    let [hook, bob, door, hinge] = ["Hook", "Bob", "Door", "Hinge"].map(|name| scene.named(name));
    assert_eq!(scene.get::<HingeJoint>(hinge), HingeJoint::new(hook, door).with_ends_colliding());
    scene.run(70);
    assert_eq!(scene.stats().links, 3);
    assert_near!(scene.position(bob).length(), 2.0, 1e-3);
    assert!(scene.position(bob).x < -1.0, "it swings through the door");
    Ok(())
}

#[test]
fn every_component_can_be_written_in_bsn() -> Result {
    let mut scene = scene_for_bsn();
    let wedge = PolygonCollider::new([(0.0, 0.0), (2.0, 0.0), (0.0, 1.0)])?;
    let other = scene.spawn(0.0, 0.0, ());
    let spawned = scene.world().spawn_scene(bsn! {
        #All RigidBody PriorPosition::moving(Vec2::X) PriorRotation::spinning(2.0) NoSmoothing
        Acceleration({ Vec2::Y }) Gravity::Scaled(0.5) LinearDrag(0.5) AngularDrag(0.5)
        BoxCollider { width: 2.0 } CircleCollider CapsuleCollider template_value(wedge.clone()) PolylineCollider TileCollider
        IgnoreScale Friction(0.1) Restitution(0.2) OneWay Mass(3.0) Density(4.0) CenterOfMass({ Vec2::ONE }) ComputedMass
        Forces ForceHistory::new(9) RollingResistance(0.1) SurfaceSpeed(1.0) Combine::both(CombineRule::Max)
        Driven Kinematic MaxSpeed(9.0) LockedAxes { x: true } Dominance(1) Sleeping NoSleep
        Sensor CollisionLayers { member_of: Layers(2) } IgnoreCollisions::with(#All) CollisionEvents ContactHook
        Link::spring(#All, #All, 1.0, 2.0, 0.5) HingeJoint::new(#All, #All) WeldJoint::new(#All, #All)
        SliderJoint::new(#All, #All) WheelJoint::new(#All, #All) GearJoint::new(#All, #All, 2.0) RackJoint::new(#All, #All, 1.0)
        PulleyJoint::new(#All, #All, Vec2::X, Vec2::Y) DragJoint::new(#All, Vec2::X, 5.0) FrictionJoint::new(#All, 1.0, 2.0)
        Pressure { points: { vec![other] }, area: 2.0 } Breakable Assembly { root: #All } Skin
        DeathFlag Lifetime::seconds(2.0) InSnapshots SpawnOrder(3)
        Character { top_speed: 3.0 } DirectionalField RadialField::planet(2.0, 1.0) Water { drag: 1.0 }
        RoundedBoxCollider { radius: 0.1 } TerrainCollider Shatters::above(2.0) Crumbles SpriteCollider MeshCollider ChunkCollider
        Fluid::honey() FluidEmitter { width: 0.5 } FluidDrain
    });
    let all = spawned?.id();
    assert_eq!(scene.components(all, &default()).len(), COMPONENTS.split(' ').count());
    assert_eq!((scene.velocity(all), scene.spin(all), scene.get::<Gravity>(all)), (Vec2::X, 2.0, Gravity::scaled(0.5)));
    assert_eq!((scene.get::<BoxCollider>(all), scene.get::<PolygonCollider>(all)), (BoxCollider::new(2.0, 1.0), wedge));
    assert_eq!(scene.get::<Link>(all), Link::spring(all, all, 1.0, 2.0, 0.5));
    assert_eq!(scene.get::<Pressure>(all), Pressure { points: vec![other], area: 2.0 });
    Ok(())
}

//! Components as reflected data.

use bevy::world_serialization::DynamicWorldBuilder;

use crate::{figures::*, support::*};

pub const COMPONENTS: &str = "\
    PriorPosition PriorRotation RigidBody NoSmoothing Acceleration Gravity Drag AngularDrag BoxCollider \
    CircleCollider IgnoreScale Friction Restitution Mass Density CenterOfMass ComputedMass DeathFlag Lifetime \
    Forces ForceHistory RollingResistance SurfaceSpeed Combine Driven Kinematic MaxSpeed LockedAxes Dominance \
    Sleeping NoSleep Sensor CollisionLayers IgnoreCollisions CollisionEvents ContactHook \
    CapsuleCollider PolygonCollider PolylineCollider TileCollider OneWay Link HingeJoint WeldJoint \
    SliderJoint WheelJoint GearJoint RackJoint PulleyJoint DragJoint FrictionJoint \
    Pressure Breakable Assembly Skin InSnapshots SpawnOrder \
    Character CharacterInput CharacterState DirectionalField RadialField Water \
    RoundedBoxCollider TerrainCollider Shatters Crumbles SpriteCollider MeshCollider ChunkCollider \
    Fluid FluidEmitter FluidDrain FluidParticles";

#[test]
fn every_component_is_registered_under_the_crates_root() {
    let mut scene = TestScene::new();
    let registry = scene.world().resource::<AppTypeRegistry>().read();
    for name in COMPONENTS.split(' ') {
        let registration = registry.get_with_type_path(&format!("bevy_verlet2d::{name}"));
        assert!(registration.is_some_and(|it| it.data::<ReflectComponent>().is_some()), "{name}");
    }
}

#[test]
fn a_body_copied_by_reflection_in_mid_flight_goes_on_the_same_way() {
    for item in FIGURES {
        copy_in_mid_flight(item);
    }
}

fn copy_in_mid_flight(figure: Figure) {
    let mut original = TestScene::new();
    let mut copy = TestScene::new();
    original.map(Vec2::new(-1.0, -1.0), &["##--####"]);
    let body = original.figure(figure, Vec2::Y * 3.0, 0.5, (PriorPosition::default(), Gravity::default()));
    original.set_velocity(body, 2.0, 0.0);
    original.run(20);

    let world = original.world();
    let entities: Vec<Entity> = world.query_filtered::<Entity, With<Transform>>().iter(world).collect();
    let registry = world.resource::<AppTypeRegistry>().read();
    let saved = DynamicWorldBuilder::from_world(world, &registry).extract_entities(entities.into_iter()).build();
    drop(registry);
    let mut copies = default();
    saved.write_to_world(copy.world(), &mut copies).expect("every type is registered");

    original.run(100);
    copy.run(100);
    assert_near!(copy.position(copies[&body]), original.position(body), 1e-4);
}

//! `add_precondition`.

use std::cell::RefCell;

use bevy::ecs::error::{ErrorContext, FallbackErrorHandler};

use crate::support::*;

#[derive(Component, Clone)]
struct Thruster;

#[derive(Component, Clone)]
struct Fuel;

#[derive(Component, Clone)]
struct Pilot;

thread_local! {
    static ERRORS: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

fn scene_with(on_fail: OnFail) -> TestScene {
    let mut scene = TestScene::new();
    let record = |error: BevyError, _: ErrorContext| ERRORS.with_borrow_mut(|errors| errors.push(error.to_string()));
    scene.app.insert_resource(FallbackErrorHandler(record)).add_precondition::<Thruster, Fuel>(on_fail);
    scene
}

fn is_satisfied(scene: &mut TestScene, entity: Entity) -> bool {
    scene.entity(entity).contains::<Satisfied<Thruster>>()
}

#[test]
fn a_component_is_satisfied_only_while_it_has_all_it_needs() {
    let mut scene = scene_with(OnFail::Skip);
    let ship = scene.spawn(0.0, 0.0, (Fuel, Thruster));
    assert!(is_satisfied(&mut scene, ship));
    scene.app.add_precondition::<Thruster, Pilot>(OnFail::Skip);
    assert!(!is_satisfied(&mut scene, ship));
    scene.entity(ship).insert(Pilot);
    let clone = scene.entity(ship).clone_and_spawn();
    scene.entity(ship).remove::<Fuel>();
    assert!(!is_satisfied(&mut scene, ship) && is_satisfied(&mut scene, clone));
    scene.entity(clone).remove::<Thruster>();
    assert!(!is_satisfied(&mut scene, clone));
    scene.run(2);
    assert_eq!(ERRORS.take(), [""; 0]);
}

#[test]
fn observers_hear_a_sibling_come_and_go() {
    #[derive(Resource, Default)]
    struct Log(Vec<bool>);

    let mut scene = scene_with(OnFail::Skip);
    scene.app.init_resource::<Log>();
    scene.app.add_observer(|_: On<Add, Satisfied<Thruster>>, mut log: ResMut<Log>| log.0.push(true));
    scene.app.add_observer(|_: On<Remove, Satisfied<Thruster>>, mut log: ResMut<Log>| log.0.push(false));
    let ship = scene.spawn(0.0, 0.0, Thruster);
    scene.entity(ship).insert(Fuel).insert(Fuel).remove::<Fuel>().insert(Fuel);
    scene.entity(ship).despawn();
    assert_eq!(scene.world().resource::<Log>().0, [true, false, true, false]);
}

#[test]
fn throw_reports_each_lapse_once_by_name_and_types() {
    let mut scene = scene_with(OnFail::Throw);
    let ship = scene.spawn(0.0, 0.0, (Thruster, Name::new("Ship")));
    for _ in 0..2 {
        scene.entity(ship).insert(Fuel).remove::<Fuel>();
        scene.run(5);
        let errors = ERRORS.take();
        let expected = format!("\"Ship\" ({ship}): Thruster needs Fuel");
        assert!(matches!(&errors[..], [only] if only.starts_with(&expected)), "{errors:?}");
    }
}

#[test]
fn components_that_arrive_one_at_a_time_before_a_step_do_not_throw() {
    let mut scene = scene_with(OnFail::Throw);
    let [loaded, gone] = [(); 2].map(|()| scene.spawn(0.0, 0.0, Thruster));
    scene.entity(loaded).insert(Pilot).insert(Fuel);
    scene.entity(gone).despawn();
    scene.run(2);
    assert!(is_satisfied(&mut scene, loaded));
    assert_eq!(ERRORS.take(), [""; 0]);
}

#[test]
fn an_entity_that_the_games_own_component_disables_is_kept_up_to_date() {
    #[derive(Component)]
    struct Pooled;

    let mut scene = TestScene::new();
    scene.world().register_disabling_component::<Pooled>();
    let early = scene.spawn(0.0, 0.0, (Thruster, Fuel, Pooled));
    scene.app.add_precondition::<Thruster, Fuel>(OnFail::Skip);
    let late = scene.spawn(0.0, 0.0, (Thruster, Fuel, Pooled));
    assert!(is_satisfied(&mut scene, early) && is_satisfied(&mut scene, late));
    scene.entity(late).remove::<Fuel>().kill();
    assert!(!is_satisfied(&mut scene, late));
    scene.run(1);
    assert!(!scene.exists(late));
}

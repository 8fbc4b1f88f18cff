//! A character that sleeps is not steered, and must still answer at once.

use super::*;

/// Returns the floor.
fn doze(hero: &mut Hero) -> Entity {
    hero.scene.settings().sleeping = true;
    let floor: Entity = hero.scene.floor();
    hero.run(90);
    assert!(hero.scene.is_asleep(hero.entity) && hero.state().is_grounded());
    floor
}

#[test]
fn one_that_slept_walks_and_jumps_as_one_that_did_not() {
    for_each_hero(|mut hero| {
        let mut twin: Hero = hero.twin();
        twin.scene.floor();
        twin.run(90);
        doze(&mut hero);
        for it in [&mut hero, &mut twin] {
            it.input().walk(1.0).jump();
            it.run(20);
        }
        assert!(hero.feet().y > 1.0);
        assert_near!(hero.feet(), twin.feet(), 0.002);
    });
}

#[test]
fn one_that_sleeps_is_in_the_air_in_the_step_that_takes_its_ground() {
    for loses_its_floor in [false, true] {
        for_each_hero(|mut hero| {
            let floor: Entity = doze(&mut hero);
            if loses_its_floor {
                hero.scene.world().despawn(floor);
            } else {
                hero.put(0.0, 3.0);
            }
            hero.run(1);
            assert!(!hero.state().is_grounded());
            assert_near!(hero.velocity().y, -GRAVITY * STEP, 0.01);
        });
    }
}

#[test]
fn one_that_sleeps_is_in_the_air_in_the_step_that_throws_it() {
    for_each_hero(|mut hero| {
        doze(&mut hero);
        let impulse: Vec2 = Vec2::Y * 5.0 * hero.scene.units * hero.scene.get::<ComputedMass>(hero.entity).mass();
        hero.scene.get_mut::<Forces>(hero.entity).apply_impulse(impulse);
        hero.run(1);
        assert!(!hero.state().is_grounded());
        assert_near!(hero.velocity().y, 5.0 - GRAVITY * STEP, 0.1);
    });
}

#[test]
fn a_bad_value_on_one_that_sleeps_is_reported_once() {
    for_each_hero(|mut hero| {
        doze(&mut hero);
        hero.tune(|tuning, _| tuning.top_speed = f32::NAN);
        hero.run(10);
        assert_eq!(hero.scene.warnings().iter().filter(|it| it.contains("top_speed")).count(), 1);
    });
}

#[test]
fn one_that_is_idle_sleeps_on_a_crate_or_a_slope_and_then_walks_off() {
    for_each_hero(|hero| {
        for is_on_a_crate in [true, false] {
            let mut hero: Hero = hero.twin();
            hero.scene.settings().sleeping = true;
            if is_on_a_crate {
                hero.scene.wall(0.0, -1.5, 40.0, 1.0);
                hero.scene.block(0.0, -0.5, 2.0, 1.0);
            } else {
                hero.hill(&[(-20.0, -10.2), (20.0, 9.8)]);
            }
            hero.run(180);
            assert!(hero.scene.entity(hero.entity).contains::<Sleeping>(), "on a crate: {is_on_a_crate}");
            let start: f32 = hero.feet().x;
            hero.walk(1.0, 60);
            assert_near!(hero.feet().x - start, 4.75, 0.2);
        }
    });
}

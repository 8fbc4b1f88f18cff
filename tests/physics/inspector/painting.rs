//! Painting, tuning and saving fluid.

use super::{
    saving::{game_with, keeping_in},
    *,
};

fn places(scene: &mut TestScene) -> Vec<Vec2> {
    let mut fluids = scene.world().query::<&FluidParticles>();
    fluids.iter(scene.app.world()).flat_map(FluidParticles::iter).map(|particle| particle.position / 100.0).collect()
}

#[test]
fn a_stroke_of_fluid_is_one_edit_and_can_be_tuned() {
    let mut panel = Panel::in_a_workshop(|_| {});
    let oil: Entity = panel.draw("Paint oil", &[[(-4.0, -0.5), (-4.0, 2.0)]]).expect("there is room");
    let painted: Vec<Vec2> = places(panel.scene());
    assert!(painted.len() > 30 && painted.iter().all(|at| at.y > 0.0 && (at.x + 4.0).abs() < 0.25), "{painted:?}");
    let simulated = |panel: &mut Panel| {
        panel.run(2);
        panel.scene().world().run_system_cached(|fluids: FluidQuery| fluids.count()).expect("the plugin is added")
    };
    for (button, count) in [("Undo", 0), ("Redo", painted.len())] {
        panel.click(button);
        assert_eq!(simulated(&mut panel), count, "after {button}");
    }
    panel.click("Edit");
    panel.select([oil]);
    panel.enter("Fluid viscosity", "2");
    assert_eq!((panel.scene().get::<Fluid>(oil).viscosity, simulated(&mut panel)), (2.0, painted.len()));
    panel.clicks(["Build", "Paint water"]);
    panel.drag((-4.0, -1.0), (-3.0, -1.0));
    assert!(panel.says("no room"));
    assert_eq!(panel.all_with::<Fluid>(), [oil]);
}

#[test]
fn a_saved_scene_has_its_fluid_where_it_had_flowed_to_under_any_root() -> Result {
    let folder = scratch_folder("fluid")?;
    let mut panel = Panel::in_a_workshop(keeping_in(&folder));
    panel.draw("Paint honey", &[[(-5.0, 1.0), (-4.0, 1.0)]]);
    panel.resume_for(60);
    panel.clicks(["Keep", "Save scene"]);
    let mean = |places: Vec<Vec2>| (places.iter().sum::<Vec2>() / places.len() as f32, places.len());
    let (middle, count): (Vec2, usize) = mean(places(panel.scene()));
    assert!(middle.y < 0.3);

    let mut panel = Panel::in_a_workshop(keeping_in(&folder));
    panel.clicks(["Keep", "Load scene"]);
    let mut game: TestScene = game_with(&folder, "scene.scn.ron", Transform::from_xyz(1000.0, 500.0, 0.0));
    for (scene, offset) in [(panel.scene(), Vec2::ZERO), (&mut game, Vec2::new(10.0, 5.0))] {
        scene.run(2);
        let (loaded, loaded_count): (Vec2, usize) = mean(places(scene));
        assert_near!(loaded, middle + offset, 0.02);
        assert_eq!(loaded_count, count);
    }
    Ok(())
}

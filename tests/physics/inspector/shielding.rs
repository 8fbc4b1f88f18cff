//! What lies under a panel hears nothing of a click on it.

use bevy::picking::pointer::PointerId;

use super::desk::*;
use crate::support::*;

#[derive(Resource, Default, Debug, PartialEq)]
struct Presses {
    by_pointer: u32,
    by_interaction: u32,
}

#[test]
fn a_click_on_the_panel_reaches_no_pointer_observer_and_no_button() {
    let mut scene = game(|app| {
        app.add_plugins((VerletInspectorPlugin::default(), VerletPickingPlugin::default())).init_resource::<Presses>();
        app.add_observer(|_: On<Pointer<Press>>, mut presses: ResMut<Presses>| presses.by_pointer += 1);
        app.add_systems(Update, |buttons: Query<&Interaction, Changed<Interaction>>, mut presses: ResMut<Presses>| {
            presses.by_interaction += buttons.iter().filter(|&&it| it == Interaction::Pressed).count() as u32;
        });
    });
    assert_eq!(scene.world().query::<&PointerId>().iter(scene.app.world()).count(), 1);
    scene.wall(0.0, 0.0, 20.0, 20.0);
    scene.world().spawn((Button, Node { width: percent(100), height: percent(100), ..default() }));
    scene.run(3);
    for (spot, is_heard) in [(MIDDLE, true), (TITLE, false), (MIDDLE, true), (FIND_TAB, false)] {
        scene.click(spot);
        let Presses { by_pointer, by_interaction } = core::mem::take(&mut *scene.world().resource_mut());
        assert_eq!((by_pointer > 0, by_interaction > 0), (is_heard, is_heard), "at {spot}");
    }
}

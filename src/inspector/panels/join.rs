//! Makes a link or a joint between the selected entities.

use bevy::prelude::*;
use bevy_egui::egui::Ui;

use crate::{
    bridge::position_of,
    inspector::{history, widgets::Described},
    prelude::*,
    tuning::{Change, Kind, Patch, Target},
};

/// Returns the new link's entity.
pub(super) fn menu(ui: &mut Ui, world: &mut World, selected: &[Entity]) -> Option<Entity> {
    let list = |ui: &mut Ui| {
        let offers = offers(world, selected).into_iter();
        offers.filter(|(kind, _)| ui.button(kind.name()).with_docs(kind.info.docs()).clicked()).last()
    };
    let (kind, patch) = ui.menu_button("Join", list).inner??;
    let (link, label) = (world.spawn_empty().id(), format!("adding {}", kind.name()));
    if !history::commit(world, label, None, &vec![(Target::Entity(link), kind, Change::Ensure(patch))]) {
        world.despawn(link);
        return None;
    }
    Some(link)
}

/// Each holds them as they lie.
fn offers(world: &World, selected: &[Entity]) -> Vec<(Kind, Patch)> {
    fn offer<T: Component + FromReflect + bevy::reflect::Typed + Default>(link: T) -> (Kind, Patch) {
        (Kind::of::<T>(), Patch::whole(link))
    }
    let points: Vec<Vec2> = selected.iter().map(|&entity| position_of(world, entity).unwrap_or_default()).collect();
    let &[first, second] = selected else {
        let twice_the_area: f32 = points.iter().zip(points.iter().cycle().skip(1)).map(|(a, b)| a.perp_dot(*b)).sum();
        return vec![offer(Pressure { points: selected.to_vec(), area: 0.5 * twice_the_area.abs() })];
    };
    vec![
        offer(Link::rod(first, second, points[0].distance(points[1]))),
        offer(HingeJoint::new(first, second)),
        offer(WeldJoint::new(first, second)),
        offer(SliderJoint::new(first, second)),
        offer(WheelJoint::new(first, second)),
    ]
}

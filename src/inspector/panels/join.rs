//! Makes a link or a joint between the selected entities, or between one and the world.

use bevy::prelude::*;
use bevy_egui::egui::Ui;

use crate::{
    bridge::position_of,
    inspector::{history, widgets::Described},
    prelude::*,
    tuning::{Change, Patch, Target, TunableType, settings_of},
};

/// The joints that hold one body start with forces in terms of its weight at this gravity, in m/s².
const EARTH: f32 = 9.8;

/// Returns the new link's entity.
pub(super) fn menu(ui: &mut Ui, world: &mut World, selected: &[Entity]) -> Option<Entity> {
    let list = |ui: &mut Ui| {
        let offers = offers(world, selected).into_iter();
        offers.filter(|(kind, _)| ui.button(kind.name()).with_docs(kind.info.docs()).clicked()).last()
    };
    let (kind, patch) = ui.menu_button("Join", list).inner??;
    let link = world.spawn_empty().id();
    let label = format!("adding {}", kind.name());
    if !history::commit(world, label, None, &vec![(Target::Entity(link), kind, Change::Ensure(patch))]) {
        world.despawn(link);
        return None;
    }
    Some(link)
}

/// Each holds them as they lie.
fn offers(world: &World, selected: &[Entity]) -> Vec<(TunableType, Patch)> {
    fn offer<T: Component + FromReflect + bevy::reflect::Typed + Default>(link: T) -> (TunableType, Patch) {
        (TunableType::of::<T>(), Patch::whole(link))
    }
    let points: Vec<Vec2> = selected.iter().map(|&entity| position_of(world, entity).unwrap_or_default()).collect();
    let meter: f32 = settings_of(world).units_per_meter;
    if let &[body] = selected {
        let weight: f32 = world.get::<ComputedMass>(body).map_or(1.0, ComputedMass::mass) * EARTH * meter;
        return vec![
            offer(DragJoint::new(body, points[0], 10.0 * weight)),
            offer(FrictionJoint::new(body, 0.5 * weight, 0.1 * weight * meter)),
        ];
    }
    let &[first, second] = selected else {
        let twice_the_area: f32 = points.iter().zip(points.iter().cycle().skip(1)).map(|(a, b)| a.perp_dot(*b)).sum();
        return vec![offer(Pressure { points: selected.to_vec(), area: 0.5 * twice_the_area.abs() })];
    };
    let top: f32 = points[0].y.max(points[1].y) + 2.0 * meter;
    vec![
        offer(Link::rod(first, second, points[0].distance(points[1]))),
        offer(HingeJoint::new(first, second)),
        offer(WeldJoint::new(first, second)),
        offer(SliderJoint::new(first, second)),
        offer(WheelJoint::new(first, second)),
        offer(GearJoint::new(first, second, -1.0)),
        offer(RackJoint::new(first, second, 0.25 * meter)),
        offer(PulleyJoint::new(first, second, points[0].with_y(top), points[1].with_y(top))),
    ]
}

//! Makes a link or a joint between the selected entities, or between one and the world.

use bevy::prelude::*;
use bevy_egui::egui::Ui;

use crate::{
    bridge::position_of,
    inspector::{
        build::joints::{self, JOINTS, Reach, Site},
        scene::editing,
        widgets::Described,
    },
    prelude::*,
    tuning::TunableType,
};

/// Returns the new link's entity.
pub(super) fn menu(ui: &mut Ui, world: &mut World, selected: &[Entity]) -> Option<Entity> {
    let list = |ui: &mut Ui| {
        let offers = offers(world, selected).into_iter();
        offers.filter(|(kind, _)| ui.button(kind.name()).with_docs(kind.info.docs()).clicked()).last()
    };
    let (kind, joint) = ui.menu_button("Join", list).inner??;
    editing::create(world, &format!("adding {}", kind.name()), |world| Ok(vec![joints::spawn(world, &kind, &*joint)]))?
        .pop()
}

/// The plainest of each type.
fn offers(world: &World, selected: &[Entity]) -> Vec<(TunableType, Box<dyn Reflect>)> {
    let (&[first @ second] | &[first, second]) = selected else {
        let points: Vec<Vec2> = selected.iter().map(|&entity| position_of(world, entity).unwrap_or_default()).collect();
        let twice_the_area: f32 = points.iter().zip(points.iter().cycle().skip(1)).map(|(a, b)| a.perp_dot(*b)).sum();
        return vec![joints::boxed(Pressure { points: selected.to_vec(), area: 0.5 * twice_the_area.abs() })];
    };
    let site = Site::new(world, [first, second], None);
    let fitting = JOINTS.iter().filter(|offer| (offer.reach == Reach::OneBody) == (first == second));
    let mut offers: Vec<(TunableType, Box<dyn Reflect>)> = fitting.map(|offer| (offer.make)(&site)).collect();
    offers.dedup_by_key(|(kind, _)| kind.id());
    offers
}

//! Finds the bodies that a kinematic one presses against something else that can't give way.

use bevy::{math::Vec2, platform::collections::HashMap};
use macro_rules_attribute::macro_rules_derive;

use crate::{
    engine::{
        body::BodyId,
        broad_phase::QueryView,
        collider::ColliderLabel,
        contact::{ContactGraph, ContactId, ContactPair},
        time_step::{SQUEEZED_DEPTH, Step},
    },
    geometry::math::min,
    state::impl_value,
};

/// A push is passed on through contacts whose normals are within this cosine of it.
const ONWARD: f32 = 0.5;

/// A row of bodies is crushed once it lacks this share of the first one's min extent in room, or the skin if that is less.
const CRUSHED_SHARE: f32 = 0.5;

#[derive(Clone, Copy)]
#[macro_rules_derive(impl_value!)]
pub(crate) struct Crush {
    pub victim: ColliderLabel,
    pub press: ColliderLabel,
    pub wall: ColliderLabel,
    /// The way that the press pushes.
    pub normal: Vec2,
    /// The room that is lacking.
    pub depth: f32,
}

/// A squeezed contact, as one of its bodies has it.
#[derive(Clone, Copy)]
struct SqueezedContact {
    own: ColliderLabel,
    other: (BodyId, ColliderLabel),
    /// Towards the other.
    normal: Vec2,
    depth: f32,
}

impl SqueezedContact {
    fn of(pair: &ContactPair, side: usize, view: &QueryView) -> Self {
        let label = |side: usize| view.colliders[pair.colliders[side]].spec.label;
        Self {
            own: label(side),
            other: (pair.bodies[1 - side], label(1 - side)),
            normal: if side == 0 { pair.contact.normal } else { -pair.contact.normal },
            depth: pair.contact.overlap - pair.contact.gap(pair.point_count),
        }
    }
}

/// One for each body, in the order of their labels.
pub(super) fn find(deep: &[ContactId], graph: &ContactGraph, view: &QueryView, step: &Step) -> Vec<Crush> {
    let is_press = |body: BodyId| body != BodyId::WORLD && view.is_immovable(body);
    let mut presses: Vec<SqueezedContact> = Vec::new();
    for contact in deep.iter().map(|&contact| graph.contact(contact)) {
        let side: Option<usize> = contact.bodies().into_iter().position(is_press);
        presses.extend(side.map(|side| SqueezedContact::of(&contact.pair(), side, view)));
    }
    if presses.is_empty() {
        return Vec::new();
    }
    let mut pushes: HashMap<BodyId, Vec<SqueezedContact>> = HashMap::default();
    for contact in graph.contacts(|flags| flags.filled).filter(|contact| contact.depth() > step.meters(SQUEEZED_DEPTH))
    {
        let pair: ContactPair = contact.pair();
        for side in 0..2 {
            pushes.entry(pair.bodies[side]).or_default().push(SqueezedContact::of(&pair, side, view));
        }
    }

    let mut crushes: Vec<Crush> = Vec::new();
    for press in presses {
        let Some(row) = row_to_a_wall(press, &mut pushes, view) else { continue };
        let depth = row.iter().map(|push| push.depth).sum::<f32>();
        let wall = row[0].other.1;
        if depth > min(step.skin(), CRUSHED_SHARE * view.bodies[press.other.0].min_extent) {
            let crush = |push: &SqueezedContact| Crush {
                victim: push.other.1,
                press: press.own,
                wall,
                normal: press.normal,
                depth,
            };
            crushes.extend(row[1..].iter().map(crush));
        }
    }
    crushes.sort_by_key(|crush| (crush.victim.body, crush.victim.order, crush.press.order));
    crushes.dedup_by_key(|crush| crush.victim.body);
    crushes.sort_by_key(|crush| crush.victim.order);
    crushes
}

/// The contacts from another immovable body back to `press`. It uses up the `pushes` of each body that it passes, so
/// all searches together look at each once.
fn row_to_a_wall(
    press: SqueezedContact,
    pushes: &mut HashMap<BodyId, Vec<SqueezedContact>>,
    view: &QueryView,
) -> Option<Vec<SqueezedContact>> {
    // Each with the place of the one that led to it.
    let mut reached: Vec<(SqueezedContact, Option<usize>)> = vec![(press, None)];
    let mut place: usize = 0;
    while let Some(&(push, _)) = reached.get(place) {
        if !view.is_immovable(push.other.0) {
            let onward = pushes.remove(&push.other.0).into_iter().flatten();
            reached.extend(onward.filter(|it| it.normal.dot(press.normal) > ONWARD).map(|it| (it, Some(place))));
        } else if push.other.1.body != press.own.body {
            let way_back = core::iter::successors(Some(place), |&place| reached[place].1);
            return Some(way_back.map(|place| reached[place].0).collect());
        }
        place += 1;
    }
    None
}

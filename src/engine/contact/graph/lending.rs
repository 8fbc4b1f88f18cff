//! Reaches single contacts by their lanes. One that is lent to the direct solver keeps its lane, and sits the sweeps out.

use super::{ContactGraph, ContactLane, batch::Batch, colors, group::ColorGroup};
use crate::engine::{body::BodyId, contact::pair::ContactPair};

/// Where a contact is, until the graph is next arranged.
#[derive(Clone, Copy)]
pub(crate) struct ContactId {
    color: u8,
    points: u8,
    lane: u8,
    batch: u32,
}

impl<const POINTS: usize> Batch<'_, POINTS> {
    #[inline]
    pub fn contact_id(&self, lane: usize) -> ContactId {
        ContactId { color: self.color, points: POINTS as u8, lane: lane as u8, batch: self.index }
    }
}

impl ContactGraph {
    /// Counts an impulse along the normal towards the contact's total for the step.
    pub fn add_to_total(&mut self, id: ContactId, impulse: f32) {
        let (singles, doubles) = &mut self.groups[usize::from(id.color)];
        let batch = id.batch as usize;
        let totals = match id.points {
            1 => &mut singles.batch(batch).core.total_impulse,
            _ => &mut doubles.batch(batch).core.total_impulse,
        };
        totals.0[usize::from(id.lane)] += impulse;
    }

    #[inline]
    pub fn for_each_contact(&self, mut visit: impl FnMut(ContactId, [BodyId; 2])) {
        #[inline]
        fn visit_group<const POINTS: usize>(
            group: &ColorGroup<POINTS>,
            color: u8,
            visit: &mut impl FnMut(ContactId, [BodyId; 2]),
        ) {
            for (batch, view) in (0..).zip(group.views(color)) {
                for lane in view.core.flags.filled.lanes() {
                    visit(ContactId { color, points: POINTS as u8, lane: lane as u8, batch }, view.bodies(lane));
                }
            }
        }
        for color in colors(self.in_use) {
            let (singles, doubles) = &self.groups[usize::from(color)];
            visit_group(singles, color, &mut visit);
            visit_group(doubles, color, &mut visit);
        }
    }

    pub fn contact(&self, id: ContactId) -> ContactLane<'_> {
        let (singles, doubles) = &self.groups[usize::from(id.color)];
        let batch = id.batch as usize;
        match id.points {
            1 => ContactLane::Single(singles.view(batch, id.color), id.lane.into()),
            _ => ContactLane::Double(doubles.view(batch, id.color), id.lane.into()),
        }
    }

    /// Returns the pair, with the impulses that it had.
    pub fn lend(&mut self, id: ContactId) -> ContactPair {
        let pair: ContactPair = self.contact(id).pair();
        self.set_impulses(id, true, [0.0; 2], [0.0; 2], 0.0);
        pair
    }

    /// `frictions` are the impulses against sliding and rolling, and `total` is that along the normal over the step.
    pub fn take_back(&mut self, id: ContactId, points: [f32; 2], frictions: [f32; 2], total: f32) {
        self.set_impulses(id, false, points, frictions, total);
    }

    fn set_impulses(&mut self, id: ContactId, is_lent: bool, points: [f32; 2], frictions: [f32; 2], total: f32) {
        fn set<const POINTS: usize>(
            batch: Batch<POINTS>,
            lane: usize,
            is_lent: bool,
            [points, frictions]: [[f32; 2]; 2],
            total: f32,
        ) {
            batch.core.flags.lent.set(lane, is_lent);
            for (point, impulse) in batch.core.points.iter_mut().zip(points) {
                point.impulse.0[lane] = impulse;
            }
            [batch.spin.friction_impulse.0[lane], batch.rare.rolling_impulse.0[lane]] = frictions;
            batch.core.total_impulse.0[lane] = total;
        }
        let (singles, doubles) = &mut self.groups[usize::from(id.color)];
        let batch = id.batch as usize;
        match id.points {
            1 => set(singles.batch(batch), id.lane.into(), is_lent, [points, frictions], total),
            _ => set(doubles.batch(batch), id.lane.into(), is_lent, [points, frictions], total),
        }
    }
}

//! The two sides of a contact, as entities.

use bevy::prelude::*;

use crate::engine::{Label, Order, Report};

/// A collider's entity, and its body's. A static collider is its own body.
#[derive(Clone, Copy, Debug)]
pub(super) struct Side {
    pub body: Entity,
    pub collider: Entity,
    pub order: Order,
}

impl From<Label> for Side {
    #[inline]
    fn from(label: Label) -> Self {
        Self { body: Entity::from_bits(label.body), collider: Entity::from_bits(label.collider), order: label.order }
    }
}

impl From<Side> for Label {
    fn from(side: Side) -> Self {
        Self { body: side.body.to_bits(), collider: side.collider.to_bits(), order: side.order }
    }
}

impl Side {
    #[inline]
    pub fn cell(&self) -> Option<IVec2> {
        self.order.piece.as_cell().map(|cell| cell.as_ivec2())
    }

    pub fn has<T: Component>(&self, world: &World) -> bool {
        world.get::<T>(self.collider).is_some() || world.get::<T>(self.body).is_some()
    }
}

/// The sides and the report, with the second side first if `swap`.
pub(super) fn oriented([first, second]: [Side; 2], report: Report, swap: bool) -> ([Side; 2], Report) {
    if swap { ([second, first], Report { normal: -report.normal, ..report }) } else { ([first, second], report) }
}

//! Which colliders touch.

use crate::engine::{
    Engine,
    body::BodyId,
    collider::ColliderLabel,
    contact::{Kept, Report},
};

impl Engine {
    /// Every touch after the last step that has an `involved` body, with a way to get its contact.
    pub fn touching(
        &self,
        involved: impl Fn(BodyId) -> bool + Copy,
    ) -> impl Iterator<Item = ([ColliderLabel; 2], impl Fn() -> Report)> {
        let pairs =
            self.pairs.touching(involved).map(|(ids, kept)| (ids.map(|id| self.colliders[id].spec.label), kept));
        let brushes = self.touches.brushes.iter().filter(move |brush| brush.bodies.into_iter().any(involved));
        pairs.chain(brushes.map(|brush| (brush.start.labels, Kept::Brushed(brush)))).map(move |(labels, kept)| {
            let report = move || match kept {
                Kept::Seated(seat) => seat.pair().report(&self.bodies, 0.0),
                Kept::Loose(pair) => pair.report(&self.bodies, 0.0),
                Kept::Brushed(brush) => brush.start.report,
            };
            (labels, report)
        })
    }
}

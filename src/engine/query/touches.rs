//! Which colliders touch.

use crate::engine::{
    Engine,
    body::BodyId,
    collider::ColliderLabel,
    contact::{ContactReport, TouchSource},
};

impl Engine {
    /// Every touch after the last step that has an `involved` body, with a way to get its contact.
    pub fn touching(
        &self,
        involved: impl Fn(BodyId) -> bool + Copy,
    ) -> impl Iterator<Item = ([ColliderLabel; 2], impl Fn() -> ContactReport)> {
        let pairs =
            self.pairs.touching(involved).map(|(ids, kept)| (ids.map(|id| self.colliders[id].spec.label), kept));
        let swept_touches =
            self.touches.swept_touches.iter().filter(move |swept_touch| swept_touch.bodies.into_iter().any(involved));
        pairs.chain(swept_touches.map(|swept_touch| (swept_touch.start.labels, TouchSource::Swept(swept_touch)))).map(
            move |(labels, kept)| {
                let report = move || match kept {
                    TouchSource::Batched(contact) => contact.pair().report(&self.bodies, 0.0),
                    TouchSource::Unbatched(pair) => pair.report(&self.bodies, 0.0),
                    TouchSource::Swept(swept_touch) => swept_touch.start.report,
                };
                (labels, report)
            },
        )
    }
}

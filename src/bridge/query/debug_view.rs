//! The engine's own view of the last step, for drawing.

use bevy::{ecs::system::SystemParam, prelude::*};

use crate::{
    bridge::store::Store,
    components::Tracked,
    engine::{BodyId, BodyKind, ContactReport},
    geometry::Aabb,
};

#[derive(SystemParam)]
pub(crate) struct DebugView<'w, 's> {
    store: Res<'w, Store>,
    tracked: Query<'w, 's, &'static Tracked>,
}

impl DebugView<'_, '_> {
    /// Those within `region`.
    pub fn contacts(&self, region: Rect) -> impl Iterator<Item = ContactReport> {
        let touching = self.store.engine.touching(|_| true);
        touching.map(|(_, report)| report()).filter(move |report| region.contains(report.point))
    }

    /// Visits the padded bounds that the broad phase has for each collider in `region`.
    pub fn bounds(&self, region: Rect, mut visit: impl FnMut(Rect)) {
        let to_rect = |bounds: Aabb| visit(Rect::from_center_half_size(bounds.center(), bounds.half_size()));
        self.store.engine.visit_bounds(Aabb::around(region.center(), region.half_size()), to_rect);
    }

    /// The centre of mass less the origin, and the accelerations from gravity, `Acceleration` and `Forces`.
    pub fn pulls(&self, entity: Entity) -> Option<(Vec2, [Vec2; 3])> {
        let body = self.store.engine.body(BodyId(self.tracked.get(entity).ok()?.body?));
        (body.kind() != BodyKind::Kinematic).then(|| (body.center_of_mass() - body.position, body.pulls()))
    }
}

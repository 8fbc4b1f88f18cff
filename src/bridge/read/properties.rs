//! Reads what a collider is made of and how it meets others, and what limits a body has.

use std::sync::Arc;

use bevy::prelude::*;

use crate::{
    components::*,
    engine::{BodyKind, BodyLimits, LayerFilter, Material, MixRule, Roles},
    validation::{Fault, finite, not_negative, weighty},
};

/// A collider's entity, and the body that it inherits from. A static collider has only itself.
#[derive(Clone, Copy)]
pub(super) struct InheritedProperties<'w> {
    pub collider: EntityRef<'w>,
    pub body: EntityRef<'w>,
}

impl InheritedProperties<'_> {
    fn get<T: Component + Copy + Default>(&self) -> T {
        self.collider.get().or_else(|| self.body.get()).copied().unwrap_or_default()
    }

    fn has<T: Component>(&self) -> bool {
        self.collider.contains::<T>() || self.body.contains::<T>()
    }

    pub fn material(&self) -> Result<Material, Fault> {
        let combine = self.get::<Combine>();
        Ok(Material {
            friction: not_negative("Friction", self.get::<Friction>().0)?,
            restitution: not_negative("Restitution", self.get::<Restitution>().0)?,
            rolling_resistance: not_negative("RollingResistance", self.get::<RollingResistance>().0)?,
            surface_speed: finite("SurfaceSpeed", self.get::<SurfaceSpeed>().0)?,
            blends: [combine.friction, combine.restitution].map(|rule| rule.map(blend)),
        })
    }

    pub fn density(&self) -> Result<f32, Fault> {
        weighty("Density", self.get::<Density>().0)
    }

    pub fn filter(&self) -> LayerFilter {
        layer_filter(self.get())
    }

    pub fn roles(&self) -> Roles {
        let sensor = self.collider.contains::<Sensor>() || (self.body.contains::<Sensor>() && !has_collider(self.body));
        Roles { sensor, announced: sensor || self.has::<CollisionEvents>(), hooked: self.has::<ContactHook>() }
    }

    pub fn ignored(&self) -> Option<Arc<Vec<Entity>>> {
        let holders = [self.collider].into_iter().chain((self.body.id() != self.collider.id()).then_some(self.body));
        let lists = holders.filter_map(|entity| entity.get::<IgnoreCollisions>());
        let ignored: Vec<Entity> = lists.flat_map(|list| &list.0).copied().collect();
        (!ignored.is_empty()).then(|| Arc::new(ignored))
    }
}

pub(crate) fn layer_filter(layers: CollisionLayers) -> LayerFilter {
    LayerFilter { layers: layers.member_of.0, mask: layers.collides_with.0 }
}

fn blend(rule: CombineRule) -> MixRule {
    match rule {
        CombineRule::GeometricMean => MixRule::GeometricMean,
        CombineRule::Average => MixRule::Average,
        CombineRule::Max => MixRule::Max,
        CombineRule::Multiply => MixRule::Multiply,
        CombineRule::Min => MixRule::Min,
    }
}

pub(super) fn read_control(body: EntityRef) -> Result<BodyLimits, Fault> {
    let kind = match (body.contains::<Kinematic>(), body.contains::<Driven>()) {
        (true, _) => BodyKind::Kinematic,
        (false, true) => BodyKind::Driven,
        (false, false) => BodyKind::Plain,
    };
    let locked = body.get::<LockedAxes>().copied().unwrap_or_default();
    let turns = !locked.rotation && (kind == BodyKind::Kinematic || body.contains::<PriorRotation>());
    let max_speed =
        body.get::<MaxSpeed>().filter(|speed| speed.0 != f32::INFINITY).map(|speed| not_negative("MaxSpeed", speed.0));
    Ok(BodyLimits {
        kind,
        mobility: Vec3::new(f32::from(!locked.x), f32::from(!locked.y), f32::from(turns)),
        max_speed: max_speed.transpose()?.unwrap_or(f32::INFINITY),
        dominance: body.get::<Dominance>().map_or(0, |dominance| dominance.0),
        may_sleep: !body.contains::<NoSleep>(),
    })
}

//! Finds where a link's ends are.

use bevy::prelude::*;

use crate::{
    bridge::{
        read::bodies::{compose, shape_scale},
        store::Store,
    },
    components::{DeathFlag, PriorPosition},
    engine::{BodyId, End},
    geometry::Frame,
    hierarchy::{ancestors, is_disabled},
    validation::{Fault, finite_vector},
};

/// An end's own frame, on its body or in the world.
#[derive(Clone, Copy)]
pub(super) struct EndFrame {
    body: BodyId,
    owner: Entity,
    frame: Frame,
    /// Whether the end is itself a body, so that any change to it is announced.
    pub is_body: bool,
}

impl EndFrame {
    /// `None` if the end is not there yet, or is itself left out of the physics.
    pub fn find(world: &World, store: &Store, end: Entity) -> Result<Option<Self>, Fault> {
        let is_present =
            |&it: &EntityRef| it.contains::<Transform>() && !it.contains::<DeathFlag>() && !is_disabled(world, it);
        let Some(entity) = world.get_entity(end).ok().filter(is_present) else { return Ok(None) };
        let lineage = || [entity].into_iter().chain(ancestors(world, entity));
        let owner = lineage().find(|it| it.contains::<PriorPosition>()).map(|owner| owner.id());
        let Some(body) = owner.map_or(Some(BodyId::WORLD), |owner| store.body_of(owner)) else { return Ok(None) };
        let base = Frame { scale: store.bodies.scale_of(body), ..Frame::IDENTITY };
        let frame = compose(base, lineage().take_while(|it| Some(it.id()) != owner))
            .map_err(|fault| fault.about("an end's Transform"))?;
        let frame = Frame { scale: shape_scale(world, entity, frame.scale), ..frame };
        Ok(Some(Self { body, owner: owner.unwrap_or(end), frame, is_body: owner == Some(end) }))
    }

    pub fn in_world(&self, store: &Store) -> Frame {
        Frame { scale: Vec2::ONE, ..store.frame_of(self.body) }.then_turning(self.frame)
    }

    pub fn is_fixed(&self) -> bool {
        self.body == BodyId::WORLD
    }

    pub fn end(&self, anchor: Vec2) -> Result<End, Fault> {
        let position = finite_vector("an anchor", self.frame.point(anchor))?;
        Ok(End { body: self.body, position, rotor: self.frame.rotor, owner: self.owner })
    }
}

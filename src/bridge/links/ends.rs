//! Finds where a link's ends are.

use bevy::prelude::*;

use crate::{
    bridge::{
        fault::{Fault, finite_vector},
        frame::Frame,
        reading::{compose, shape_scale},
        simulation::Simulation,
    },
    components::{DeathFlag, PriorPosition},
    engine::{BodyId, End},
    hierarchy::{ancestors, is_disabled},
};

/// An end's own frame, on its body or in the world.
#[derive(Clone, Copy)]
pub(super) struct Holder {
    body: BodyId,
    owner: Entity,
    frame: Frame,
    /// Whether the end is itself a body, so that any change to it is announced.
    pub is_body: bool,
}

impl Holder {
    /// `None` if the end is not there yet, or is itself left out of the physics.
    pub fn find(world: &World, simulation: &Simulation, end: Entity) -> Result<Option<Self>, Fault> {
        let is_present =
            |&it: &EntityRef| it.contains::<Transform>() && !it.contains::<DeathFlag>() && !is_disabled(world, it);
        let Some(entity) = world.get_entity(end).ok().filter(is_present) else { return Ok(None) };
        let lineage = || [entity].into_iter().chain(ancestors(world, entity));
        let owner = lineage().find(|it| it.contains::<PriorPosition>()).map(|owner| owner.id());
        let Some(body) = owner.map_or(Some(BodyId::WORLD), |owner| simulation.body_of(owner)) else { return Ok(None) };
        let base = Frame { scale: simulation.scale_of(body), ..Frame::IDENTITY };
        let frame = compose(base, lineage().take_while(|it| Some(it.id()) != owner))
            .map_err(|fault| fault.about("an end's Transform"))?;
        let frame = Frame { scale: shape_scale(world, entity, frame.scale), ..frame };
        Ok(Some(Self { body, owner: owner.unwrap_or(end), frame, is_body: owner == Some(end) }))
    }

    pub fn in_world(&self, simulation: &Simulation) -> Frame {
        Frame { scale: Vec2::ONE, ..simulation.frame_of(self.body) }.then_turning(self.frame)
    }

    pub fn is_fixed(&self) -> bool {
        self.body == BodyId::WORLD
    }

    pub fn end(&self, anchor: Vec2) -> Result<End, Fault> {
        let position = finite_vector("an anchor", self.frame.point(anchor))?;
        Ok(End { body: self.body, position, rotor: self.frame.rotor, owner: self.owner.to_bits() })
    }
}

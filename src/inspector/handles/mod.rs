//! The handles that the selection has on the canvas.

mod handle;
mod joints;
mod placing;
mod shapes;

use bevy::prelude::*;

pub(super) use handle::{CanvasHandle, Look};
pub(super) use joints::Joint;
pub(super) use placing::{put_at, set_down};

use super::{Inspector, build::Palette, picking::body_above, time::clock};
use crate::overlays::Sight;

/// A larger selection has none, since they are worked out in each frame. It can still be dragged.
const MAX_SELECTED: usize = 5000;

/// Of two at one point, the first is taken.
pub(super) fn of_the_selection(world: &World, sight: Sight) -> Vec<CanvasHandle> {
    let inspector: &Inspector = world.resource();
    let selected: &[Entity] = &inspector.selected;
    if !inspector.picking || selected.len() > MAX_SELECTED || world.resource::<Palette>().tool.is_some() {
        return Vec::new();
    }
    if let &[only] = selected
        && let Some(joint) = Joint::of(world, only)
    {
        return joint.handles(sight.pixel);
    }
    // While the game runs, a drag carries a body.
    if !clock::is_paused(world) && selected.iter().any(|&entity| body_above(world, entity).is_some()) {
        return Vec::new();
    }
    let mut handles: Vec<CanvasHandle> = placing::handles(world, selected, sight.pixel).into_iter().flatten().collect();
    if let &[only] = selected {
        handles.extend(shapes::handles(world, only, sight));
    }
    handles
}

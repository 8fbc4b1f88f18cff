//! Saves the pairs.

use std::sync::Arc;

use super::{graph::SavedGraph, narrow_phase::NearPairs, pair::Pair, pairs::Pairs};
use crate::engine::{
    collider::{ColliderId, Colliders},
    rewind::Checksum,
};

pub(crate) struct SavedPairs {
    near: NearPairs,
    graph: SavedGraph,
    loose: Vec<Pair>,
    shelved: Arc<Vec<Pair>>,
}

impl Pairs {
    pub fn save(&mut self) -> SavedPairs {
        let Self { near, graph, loose, shelved } = self;
        SavedPairs { near: near.clone(), graph: graph.save(), loose: loose.clone(), shelved: Arc::clone(shelved) }
    }

    /// `colliders` must have been loaded.
    pub fn load(&mut self, saved: &SavedPairs, colliders: &Colliders) {
        self.near.clone_from(&saved.near);
        self.graph.load(&saved.graph, colliders);
        self.loose.clone_from(&saved.loose);
        self.shelved = Arc::clone(&saved.shelved);
    }
}

impl SavedPairs {
    pub fn add_to(&self, checksum: &mut Checksum) {
        self.graph.add_to(checksum);
        for pair in self.loose.iter().chain(self.shelved.iter()).filter(|pair| pair.point_count > 0) {
            let [first, last] = [0, pair.point_count - 1].map(|point| pair.contact.points[usize::from(point)].impulse);
            checksum.add(pair.colliders.map(ColliderId::to_bits), [first, last, pair.contact.friction_impulse]);
        }
    }
}

crate::engine::heft_fields!(SavedPairs: near, graph, loose, shelved);
crate::engine::heft_fields!(NearPairs: list);

//! Saves the moving colliders. A step works out most of an awake one afresh, so only its scope is copied each time.

use core::ops::{Deref, DerefMut};

use super::{Collider, Scope};
use crate::state::{EntityMap, Saved, Slab, State, Value};

/// Steps change these [unnoticed](Slab::slots_unnoticed).
#[derive(Default)]
pub(crate) struct MovingColliders(Slab<Collider>);

impl Deref for MovingColliders {
    type Target = Slab<Collider>;

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for MovingColliders {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

pub(crate) struct SavedMovingColliders {
    slab: Saved<Slab<Collider>>,
    scopes: Vec<Scope>,
    edited: Vec<usize>,
}

impl State for MovingColliders {
    type Saved = SavedMovingColliders;

    fn save(&mut self) -> Self::Saved {
        let mut scopes: Vec<Scope> = Vec::with_capacity(self.slots().len());
        let mut edited: Vec<usize> = Vec::new();
        for (index, collider) in self.slots().iter().enumerate() {
            scopes.push(collider.scope);
            edited.extend(collider.edited.then_some(index));
        }
        SavedMovingColliders { slab: self.0.save(), scopes, edited }
    }

    fn load(&mut self, saved: &Self::Saved) {
        self.0.load(&saved.slab);
        let colliders: &mut [Collider] = self.slots_unnoticed();
        for (collider, &scope) in colliders.iter_mut().zip(&saved.scopes) {
            collider.scope = scope;
            collider.edited = false;
        }
        for &index in &saved.edited {
            colliders[index].edited = true;
        }
    }

    fn remap(&mut self, map: &EntityMap) {
        self.0.remap(map);
    }

    fn saved_size(saved: &Self::Saved, beside: Option<&Self::Saved>) -> usize {
        Slab::saved_size(&saved.slab, beside.map(|it| &it.slab)) + saved.scopes.heap_size(None)
    }
}

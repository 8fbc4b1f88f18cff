//! Saves the moving colliders. A step works out most of an awake one afresh, so only its proxy is copied each time.

use core::ops::{Deref, DerefMut};

use super::{Collider, Proxy};
use crate::{
    engine::body::Spans,
    state::{EntityMap, Saved, Slab, State, Value},
};

#[derive(Default)]
pub(crate) struct MovingColliders {
    pub(super) slab: Slab<Collider>,
    /// Those that follow their bodies in this step, which changes them [unnoticed](Slab::slots_unnoticed). The slab must
    /// be told of each that comes or goes.
    pub active: Spans,
}

impl Deref for MovingColliders {
    type Target = Slab<Collider>;

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.slab
    }
}

impl DerefMut for MovingColliders {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.slab
    }
}

pub(crate) struct SavedMovingColliders {
    slab: Saved<Slab<Collider>>,
    active: Spans,
    /// Of the active ones.
    proxies: Vec<Proxy>,
    edited: Vec<usize>,
}

impl State for MovingColliders {
    type Saved = SavedMovingColliders;

    fn save(&mut self) -> Self::Saved {
        let mut proxies: Vec<Proxy> = Vec::with_capacity(self.active.within(0..usize::MAX).map(|it| it.len()).sum());
        let mut edited: Vec<usize> = Vec::new();
        for index in self.active.slots() {
            let collider: &Collider = &self.slab[index as u32];
            proxies.push(collider.proxy);
            edited.extend(collider.edited.then_some(index));
        }
        SavedMovingColliders { slab: self.slab.save(), active: self.active.clone(), proxies, edited }
    }

    fn load(&mut self, saved: &Self::Saved) {
        self.slab.load(&saved.slab);
        self.active.clone_from(&saved.active);
        let colliders: &mut [Collider] = self.slab.slots_unnoticed();
        for (index, &proxy) in saved.active.slots().zip(&saved.proxies) {
            colliders[index].proxy = proxy;
            colliders[index].edited = false;
        }
        for &index in &saved.edited {
            colliders[index].edited = true;
        }
    }

    fn remap(&mut self, map: &EntityMap) {
        self.slab.remap(map);
    }

    fn saved_size(saved: &Self::Saved, beside: Option<&Self::Saved>) -> usize {
        let slab: usize = Slab::saved_size(&saved.slab, beside.map(|it| &it.slab));
        slab + saved.active.heap_size(None) + saved.proxies.heap_size(None)
    }
}

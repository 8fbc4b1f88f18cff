//! Saves the moving colliders. A step works out most of an awake one afresh, so only its proxy is copied each time.

use core::ops::{Deref, DerefMut};

use super::{Collider, Proxy};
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
    proxies: Vec<Proxy>,
    edited: Vec<usize>,
}

impl State for MovingColliders {
    type Saved = SavedMovingColliders;

    fn save(&mut self) -> Self::Saved {
        let mut proxies: Vec<Proxy> = Vec::with_capacity(self.slots().len());
        let mut edited: Vec<usize> = Vec::new();
        for (index, collider) in self.slots().iter().enumerate() {
            proxies.push(collider.proxy);
            edited.extend(collider.edited.then_some(index));
        }
        SavedMovingColliders { slab: self.0.save(), proxies, edited }
    }

    fn load(&mut self, saved: &Self::Saved) {
        self.0.load(&saved.slab);
        let colliders: &mut [Collider] = self.slots_unnoticed();
        for (collider, &proxy) in colliders.iter_mut().zip(&saved.proxies) {
            collider.proxy = proxy;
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
        Slab::saved_size(&saved.slab, beside.map(|it| &it.slab)) + saved.proxies.heap_size(None)
    }
}

//! Saves the links.

use std::{collections::BTreeMap, sync::Arc};

use super::{
    Links,
    distance::Bundles,
    joint::Joints,
    joint_def::JointRule,
    link::Link,
    mechanisms::Mechanisms,
    spec::{End, LinkSpec, Rule},
};
use crate::engine::{
    rewind::{Checksum, Rename, Renames, rename_fields, rewind},
    slab::Slab,
};

rewind!(Links as pub(crate) SavedLinks {
    parts { slab: Slab<Option<Link>> }
    copies { bundles: Bundles, joints: Joints, areas: Vec<u32>, mechanisms: Arc<Mechanisms>, stale: bool, apart: Arc<BTreeMap<[u64; 2], u32>>, sheathed: usize }
    scratch {}
});

impl SavedLinks {
    pub fn add_to(&self, checksum: &mut Checksum) {
        for (slot, link) in (0..).zip(self.slab.slots()).filter_map(|(slot, link)| Some((slot, link.as_ref()?))) {
            let load = link.load(&self.bundles, &self.joints);
            checksum.add([slot], [load.force.x, load.force.y, load.torque]);
        }
    }
}

impl Rename for Links {
    fn rename(&mut self, renames: &Renames) -> bool {
        let renamed = |(&(mut pair), &count): (&[u64; 2], &u32)| {
            pair.rename(renames);
            pair.sort_unstable();
            (pair, count)
        };
        self.slab.rename(renames).then(|| self.apart = Arc::new(self.apart.iter().map(renamed).collect())).is_some()
    }
}

rename_fields!(Link: spec, last_ends);
rename_fields!(LinkSpec: ends, sheath);
rename_fields!(End: owner);

impl crate::engine::Heft for SavedLinks {
    fn heft(&self, beside: Option<&Self>) -> usize {
        let heap_of = |link: &Link| {
            let rule: usize = if matches!(link.spec.rule, Rule::Joint(_)) { size_of::<JointRule>() } else { 0 };
            rule + link.last_ends.heft(None) + link.spec.sheath.as_deref().map_or(0, size_of_val)
        };
        let bundles = self.bundles.all.iter().map(|it| size_of_val(it) + it.segments.heft(None) + it.nodes.heft(None));
        self.slab.deep_heft(beside.map(|it| &it.slab), |link, _| link.as_ref().map_or(0, heap_of))
            + bundles.sum::<usize>()
            + self.joints.heft(beside.map(|it| &it.joints))
            + self.mechanisms.heft(beside.map(|it| &it.mechanisms))
            + self.areas.heft(None)
            + self.apart.heft(beside.map(|it| &it.apart))
    }
}

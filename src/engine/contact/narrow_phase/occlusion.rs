//! Drops a fast collider's contacts with whatever is behind a wall that it will hit. Contacts are
//! not solved in the order of their impacts, so it would strike those through the wall.

use crate::engine::{collider::Colliders, contact::pair::ContactPair, time_step::Step};

pub(crate) fn drop_occluded(pairs: &mut [ContactPair], colliders: &Colliders, step: &Step) {
    let is_fast = (0..pairs.len()).filter(|&index| pairs[index].is_fast && pairs[index].pushes());
    let mut sides: Vec<(usize, usize)> = is_fast.flat_map(|index| [(index, 0), (index, 1)]).collect();
    sides.sort_by_key(|&(index, side)| pairs[index].colliders[side]);

    let mut occluded = Vec::new();
    for contacts in sides.chunk_by(|a, b| pairs[a.0].colliders[a.1] == pairs[b.0].colliders[b.1]) {
        let runner = &colliders[pairs[contacts[0].0].colliders[contacts[0].1]];
        let other = |&(index, side): &(usize, usize)| &colliders[pairs[index].colliders[1 - side]];
        for &(wall, side) in contacts.iter().filter(|contact| other(contact).immovable) {
            let pair = &pairs[wall];
            let ahead = if side == 0 { pair.contact.normal } else { -pair.contact.normal };
            let to_wall = runner.spec.shape.extent(runner.axis, ahead) + pair.contact.gap(pair.point_count);
            let is_behind = |contact: &&(usize, usize)| {
                let other = other(contact);
                let way = other.offset_from(runner.base + runner.offset).dot(ahead);
                // Walls that are flush with this one are all needed.
                let margin = if other.immovable { step.seam() } else { -step.seam() };
                way - other.spec.shape.extent(other.axis, -ahead) > to_wall + margin
            };
            occluded.extend(contacts.iter().filter(is_behind).map(|&(index, _)| index));
        }
    }
    for index in occluded {
        pairs[index].point_count = 0;
    }
}

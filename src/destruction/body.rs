//! Cuts a body, or shatters a static collider.

use bevy::{
    ecs::entity::EntityCloner,
    math::{DAffine2, DVec2},
    prelude::*,
};

#[cfg(feature = "mesh")]
use super::picture;
use super::{
    anchors::{Heir, hand_on_children, hand_on_links, lift_to, move_child},
    blade::Blade,
    fragments::{Fragment, Share, fragments_of},
    pieces::{self, Motion, Weight},
    solid::{Part, Target, stop_following_art, strip},
};
use crate::{bridge::flag_dead, components::*, geometry::outline::Region, validation::weighty};

/// `None` if the blade changes nothing.
pub(super) fn cut(world: &mut World, target: &Target, blade: &Blade) -> Result<Option<Fractured>, String> {
    let parts: Vec<Part> = target.parts(world)?;
    let weights = parts.iter().map(|part| Weight::of(part.region.measure(), part.density));
    let natural: Weight = weights.fold(Weight::default(), Weight::joined);
    let total: Option<f32> = world.get::<Mass>(target.entity).map(|mass| weighty("Mass", mass.0)).transpose()?;
    let factor: f64 = total.map_or(1.0, |total| f64::from(total) / natural.mass);
    let Some(fragments) = fragments_of(target, &parts, blade) else { return Ok(None) };
    let motion = Motion::of(world, target, natural.times(factor))?;

    let (mut kept, dropped): (Vec<Fragment>, Vec<Fragment>) = fragments.into_iter().partition(|it| !it.is_a_sliver);
    kept.sort_by(|a, b| b.weight.area.total_cmp(&a.weight.area));
    let slivers: Vec<Sliver> = dropped.iter().map(|it| motion.sliver(target, it.weight.times(factor))).collect();
    if kept.is_empty() {
        flag_dead(world, target.entity);
        return Ok(Some(Fractured { parent: target.entity, pieces: Vec::new(), slivers }));
    }

    let mut parent: EntityWorldMut = world.entity_mut(target.entity);
    stop_following_art(&mut parent);
    if kept.len() > 1 {
        parent.remove::<CenterOfMass>();
    }
    if matches!(blade, Blade::Shatter { .. }) {
        parent.remove::<(Shatters, Kinematic)>();
        if !target.is_a_body {
            pieces::set_free(&mut parent);
        }
    }
    let mut heritage: EntityCloner = pieces::heritage(world);
    let mut heirs: Vec<(Entity, DVec2)> = vec![(target.entity, DVec2::ZERO)];
    for fragment in &kept[1..] {
        let piece: Entity = pieces::spawn(world, target, &motion, fragment.weight.times(factor), &mut heritage);
        heirs.push((piece, fragment.weight.center));
    }
    for (fragment, &(heir, _)) in kept.iter().zip(&heirs).filter(|_| total.is_some()) {
        world.entity_mut(heir).insert(Mass((fragment.weight.mass * factor) as f32));
    }
    keep_moving(&mut world.entity_mut(target.entity), target, &motion, kept[0].weight.times(factor));

    let division = Division { target, parts: &parts, fragments: &kept, heirs: &heirs, hole: hole_of(blade, &parts) };
    division.carry_out(world, &mut heritage);
    #[cfg(feature = "mesh")]
    if matches!(blade, Blade::Add(..)) {
        picture::extend(world, target.entity);
    }
    Ok(Some(Fractured { parent: target.entity, pieces: heirs.into_iter().map(|heir| heir.0).collect(), slivers }))
}

/// Its centre of mass has moved, and so has the place whose velocity it keeps.
fn keep_moving(parent: &mut EntityWorldMut, target: &Target, motion: &Motion, weight: Weight) {
    let (moved, _, forces) = motion.priors(target, weight);
    let has_the_same_center: bool = parent.contains::<CenterOfMass>() || parent.contains::<Kinematic>();
    if let Some(mut prior) =
        parent.get_mut::<PriorPosition>().filter(|it| !has_the_same_center && it.velocity() != moved.velocity())
    {
        prior.set_velocity(moved.velocity());
    }
    parent.get_mut::<Forces>().map(|mut old| old.set_if_neq(forces));
}

fn hole_of(blade: &Blade, parts: &[Part]) -> Option<Region> {
    matches!(blade, Blade::Subtract(..)).then(|| blade.shape(parts[0].region.lattice))
}

struct Division<'a> {
    target: &'a Target,
    parts: &'a [Part],
    fragments: &'a [Fragment],
    /// For each fragment, its body and that body's origin.
    heirs: &'a [(Entity, DVec2)],
    hole: Option<Region>,
}

impl Division<'_> {
    fn carry_out(&self, world: &mut World, heritage: &mut EntityCloner) {
        let root: Entity = self.target.entity;
        let children: Vec<Entity> = self.parts.iter().map(|part| part.entity).filter(|&it| it != root).collect();
        for &child in &children {
            lift_to(world, Some(root), child);
        }
        let heir_of = |point: DVec2| match self.nearest(point, |_| true) {
            0 => Heir::Parent,
            index => Heir::Piece(self.heirs[index].0, self.heirs[index].1),
        };
        hand_on_links(world, root, self.target.scaling(), |it| {
            if self.is_cut_away(it) { Heir::Nobody } else { heir_of(it) }
        });
        hand_on_children(world, self.target, &children, heir_of);
        #[cfg(feature = "mesh")]
        picture::share(
            world,
            root,
            self.fragments
                .iter()
                .zip(self.heirs)
                .map(|(fragment, &(heir, origin))| (heir, Some(&fragment.region), self.target.drawn_scaling(), origin)),
        );

        for (index, part) in self.parts.iter().enumerate() {
            if part.entity == root { self.divide_own(world, index) } else { self.divide_child(world, index, heritage) }
        }
    }

    /// The index of the nearest fragment that `counts`.
    fn nearest(&self, point: DVec2, counts: impl Fn(&Fragment) -> bool) -> usize {
        let distances = self.fragments.iter().enumerate().filter(|(_, it)| counts(it));
        let distances = distances.map(|(index, fragment)| (fragment.region.distance_to(point), index));
        distances.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |(_, index)| index)
    }

    fn is_cut_away(&self, point: DVec2) -> bool {
        let is_near = |region: &Region| region.distance_to(point) <= self.target.sliver;
        self.hole.as_ref().is_some_and(|hole| hole.distance_to(point) == 0.0)
            && self.parts.iter().any(|part| is_near(&part.region))
            && !self.fragments.iter().any(|fragment| is_near(&fragment.region))
    }

    fn divide_own(&self, world: &mut World, part: usize) {
        for (fragment, &(heir, origin)) in self.fragments.iter().zip(self.heirs) {
            let share: Option<&Share> = fragment.share_of(part);
            if heir == self.target.entity {
                if share.is_some_and(|share| share.is_whole) {
                    continue;
                }
                strip(&mut world.entity_mut(heir), self.target.is_a_body);
            }
            let to_own: DAffine2 = self.target.scaling().inverse() * DAffine2::from_translation(-origin);
            if let Some(polygon) = share.and_then(|share| PolygonCollider::of_region(&share.region, to_own).ok()) {
                world.entity_mut(heir).insert(polygon);
            }
        }
    }

    /// The child goes with its largest share, and each other share gets a new child in the same place.
    fn divide_child(&self, world: &mut World, index: usize, heritage: &mut EntityCloner) {
        let part: &Part = &self.parts[index];
        let shares = self.fragments.iter().enumerate().filter_map(|(place, it)| Some((place, it.share_of(index)?)));
        let mut shares: Vec<(usize, &Share)> = shares.collect();
        shares.sort_by(|a, b| b.1.weight.area.total_cmp(&a.1.weight.area));
        if shares.is_empty() {
            return flag_dead(world, part.entity);
        }
        let transform: Transform = world.get(part.entity).copied().unwrap_or_default();
        let mut holders: Vec<Entity> = vec![part.entity];
        for _ in 1..shares.len() {
            let holder: Entity = world.spawn(transform).id();
            heritage.clone_entity(world, part.entity, holder);
            holders.push(holder);
        }
        hand_on_links(world, part.entity, part.place, |point| {
            let nearest: usize = self.nearest(point, |fragment| fragment.share_of(index).is_some());
            match shares.iter().position(|&(fragment, _)| fragment == nearest) {
                _ if self.is_cut_away(point) => Heir::Nobody,
                Some(place @ 1..) => Heir::Piece(holders[place], DVec2::ZERO),
                _ => Heir::Parent,
            }
        });
        if !shares[0].1.is_whole {
            #[cfg(feature = "mesh")]
            picture::share(
                world,
                part.entity,
                shares
                    .iter()
                    .zip(&holders)
                    .map(|((_, share), &holder)| (holder, Some(&share.region), part.drawn_place, DVec2::ZERO)),
            );
            strip(&mut world.entity_mut(part.entity), true);
        }
        for (&(fragment, share), &holder) in shares.iter().zip(&holders) {
            if !share.is_whole {
                let mut holder: EntityWorldMut = world.entity_mut(holder);
                holder.get_mut::<Mass>().map(|mut mass| mass.set_if_neq(Mass(share.weight.mass as f32)));
                _ = PolygonCollider::of_region(&share.region, part.place.inverse()).map(|it| _ = holder.insert(it));
            }
            if holder != part.entity || fragment > 0 {
                move_child(world, self.target, holder, self.heirs[fragment].0, self.heirs[fragment].1);
            }
        }
    }
}

//! The `LinkQuery` system parameter.

use bevy::{ecs::system::SystemParam, prelude::*};

use crate::{
    bridge::store::Store,
    components::{DeathFlag, LinkState},
};

/// Reads links and joints as the last step left them: where they are, and what they bear.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// fn cut(In((from, to)): In<(Vec2, Vec2)>, links: LinkQuery, mut commands: Commands) {
///     for crossed in links.crossing(from, to) {
///         commands.entity(crossed.link).despawn();
///     }
/// }
/// # bevy::ecs::system::assert_is_system(cut);
/// ```
#[derive(SystemParam)]
pub struct LinkQuery<'w, 's> {
    store: Res<'w, Store>,
    alive: Query<'w, 's, (), Without<DeathFlag>>,
}

impl LinkQuery<'_, '_> {
    /// `None` unless `link` is a link or a joint that is at work.
    pub fn get(&self, link: Entity) -> Option<LinkState> {
        let is_whole = |state: &LinkState| state.ends.into_iter().chain([link]).all(|it| self.alive.contains(it));
        self.store.state_of(link).filter(is_whole)
    }

    /// All that are at work, oldest first.
    pub fn iter(&self) -> impl Iterator<Item = LinkState> {
        let mut links: Vec<(u64, Entity)> =
            self.store.links.by_link.iter().map(|(link, record)| (record.key, link)).collect();
        links.sort_unstable();
        links.into_iter().filter_map(|(_, link)| self.get(link))
    }

    /// Those that hold `body`, oldest first.
    pub fn holding(&self, body: Entity) -> impl Iterator<Item = LinkState> {
        let records = &self.store.links;
        let mut links = records.by_owner.get(body).cloned().unwrap_or_default();
        links.sort_unstable_by_key(|&link| records.by_link.get(link).map(|record| record.key));
        links.into_iter().filter_map(|link| self.get(link))
    }

    /// Those that a swipe from `start` to `end` crosses, in the order that it does.
    pub fn crossing(&self, start: Vec2, end: Vec2) -> Vec<LinkState> {
        let way = end - start;
        let query_hit = |state: LinkState| {
            let [first, second] = state.points;
            let [along_swipe, along_link] =
                [second - first, way].map(|other| (first - start).perp_dot(other) / way.perp_dot(second - first));
            ((0.0..=1.0).contains(&along_swipe) && (0.0..=1.0).contains(&along_link)).then_some((along_swipe, state))
        };
        let mut crossed: Vec<(f32, LinkState)> = self.iter().filter_map(query_hit).collect();
        crossed.sort_by(|a, b| a.0.total_cmp(&b.0));
        crossed.into_iter().map(|(_, state)| state).collect()
    }
}

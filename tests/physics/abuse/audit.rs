//! What must hold after every step, whatever was done before it.

use std::collections::BTreeMap;

use bevy::ecs::entity_disabling::Disabled;

use super::operations::Spoilt;
use crate::{support::*, trace::Trace};

/// A collider's tag, and its cell.
type Side = (Option<u32>, Option<[i32; 2]>);

/// The starts that have had no end yet. It is rewound with the physics.
#[derive(Resource, Clone, Default, Debug)]
pub struct Open {
    /// An entity with two colliders can start twice. The second number counts the steps that it has been gone for.
    pub pairs: BTreeMap<[Side; 2], (u32, u32)>,
}

pub fn install(app: &mut App) {
    use VerletSystems::{Despawn, Writeback};
    app.init_resource::<Open>().add_resource_to_snapshots::<Open>();
    app.add_systems(FixedPostUpdate, (match_ends_to_starts, age_open_pairs).chain().after(Writeback).before(Despawn));
    app.add_systems(FixedPostUpdate, (check_finite, check_named_entities).after(Despawn));
    app.add_systems(First, check_named_entities);
}

fn key(trace: &Trace, sides: [(Entity, Option<IVec2>); 2]) -> [Side; 2] {
    let [first, second] = sides.map(|(entity, cell)| (trace.tag_of(entity), cell.map(|it| it.to_array())));
    [first.min(second), first.max(second)]
}

type Alive<'w, 's> = Query<'w, 's, (), Allow<Disabled>>;

fn match_ends_to_starts(
    (mut started, mut ended): (MessageReader<CollisionStarted>, MessageReader<CollisionEnded>),
    (trace, alive): (Res<Trace>, Alive),
    mut open: ResMut<Open>,
) {
    for hit in started.read() {
        let named = [hit.first, hit.second, hit.first_collider, hit.second_collider];
        assert!(named.iter().all(|&it| alive.contains(it)), "a start names a dead entity");
        let sides = [(hit.first_collider, hit.first_cell), (hit.second_collider, hit.second_cell)];
        let (count, gone_for) = open.pairs.entry(key(&trace, sides)).or_default();
        *count += 1;
        *gone_for = 0;
    }
    for hit in ended.read() {
        let key = key(&trace, [(hit.first_collider, hit.first_cell), (hit.second_collider, hit.second_cell)]);
        open.pairs.get_mut(&key).filter(|it| it.0 > 0).unwrap_or_else(|| panic!("{key:?} ends with no start")).0 -= 1;
    }
    open.pairs.retain(|_, it| it.0 > 0);
}

/// A side that is flagged in one step ends its pairs in the next.
fn age_open_pairs(mut open: ResMut<Open>, trace: Res<Trace>, enabled: Query<Entity>) {
    let present: Vec<Option<u32>> = enabled.iter().filter_map(|it| trace.tag_of(it)).map(Some).collect();
    for (key, (_, gone_for)) in &mut open.pairs {
        *gone_for = if key.iter().all(|side| present.contains(&side.0)) { 0 } else { *gone_for + 1 };
        assert!(*gone_for < 2, "{key:?} is gone, and has had no end");
    }
}

type Motion = (Entity, &'static Transform, Option<&'static PriorPosition>, Option<&'static PriorRotation>);

fn check_finite(bodies: Query<Motion, Without<Spoilt>>, trace: Res<Trace>) {
    for (entity, transform, position, rotation) in &bodies {
        let is_finite = transform.is_finite()
            && position.is_none_or(|it| it.velocity().is_finite())
            && rotation.is_none_or(|it| it.spin().is_finite());
        assert!(is_finite, "{:?} has {transform:?} {position:?} {rotation:?}", trace.tag_of(entity));
    }
}

fn check_named_entities(pairs: Pairs, space: SpatialQuery, links: LinkQuery, alive: Alive) {
    let all_pairs = pairs.touching().chain(pairs.started()).chain(pairs.ended()).chain(pairs.within(0.1));
    let in_pairs = all_pairs.flat_map(|it| [it.first, it.second, it.first_collider, it.second_collider]);
    let hits = space.overlap_shape(Circle::new(4.0), Vec2::Y, &SpatialFilter::default().with_sensors());
    let in_hits = hits.iter().flat_map(|it| [it.entity, it.collider]);
    let in_links = links.crossing(Vec2::new(-9.0, 2.0), Vec2::new(9.0, 2.0)).into_iter();
    for (source, named) in [
        ("a pair", in_pairs.collect::<Vec<Entity>>()),
        ("a query", in_hits.collect()),
        ("a link", in_links.flat_map(|it| [it.link, it.ends[0], it.ends[1]]).collect()),
    ] {
        assert!(named.into_iter().all(|it| alive.contains(it)), "{source} names a dead entity");
    }
}

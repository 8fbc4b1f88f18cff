//! All that a game can see of a step, in a form that names no `Entity`.

use bevy::ecs::{entity::EntityHashMap, entity_disabling::Disabled, schedule::ScheduleLabel};

use crate::support::*;

/// What an entity is known by, in every world and under every id.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[component(immutable)]
pub struct Tag(pub u32);

#[derive(Resource, Default)]
pub struct Trace {
    /// It keeps the dead too, whom `CollisionEnded` can name.
    tags: EntityHashMap<u32>,
    pub lines: Vec<String>,
}

impl Trace {
    pub fn tag_of(&self, entity: Entity) -> Option<u32> {
        self.tags.get(&entity).copied()
    }

    fn note(&mut self, what: &str, entities: [Entity; 2], values: &[f32]) {
        let tags = entities.map(|entity| self.tag_of(entity));
        // The sign of a zero has no effect.
        let values: Vec<f32> = values.iter().map(|value| value + 0.0).collect();
        self.lines.push(format!("{what} {tags:?} {values:?}"));
    }
}

/// Has the systems that take notes run in `schedule`, after the step.
pub fn install(app: &mut App, schedule: impl ScheduleLabel) {
    app.init_resource::<Trace>().add_to_snapshots::<Tag>();
    app.add_observer(|added: On<Add, Tag>, tags: Query<&Tag, Allow<Disabled>>, mut trace: ResMut<Trace>| {
        trace.tags.extend(tags.get(added.entity).map(|tag| (added.entity, tag.0)));
    });
    app.add_observer(|hit: On<CollisionStarted>, mut trace: ResMut<Trace>| {
        trace.note("heard start", [hit.first, hit.second], &[hit.impulse]);
    });
    app.add_observer(|hit: On<CollisionEnded>, mut trace: ResMut<Trace>| {
        trace.note("heard end", [hit.first, hit.second], &[])
    });
    app.add_systems(
        schedule,
        (note_messages, note_pairs, note_bodies, note_links).chain().after(VerletSystems::Despawn),
    );
}

fn note_messages(
    mut started: MessageReader<CollisionStarted>,
    mut ended: MessageReader<CollisionEnded>,
    mut broken: MessageReader<LinkBroken>,
    mut trace: ResMut<Trace>,
) {
    for hit in started.read() {
        trace.note(
            "read start",
            [hit.first, hit.second],
            &[hit.point.x, hit.normal.y, hit.approach_speed, hit.impulse],
        );
    }
    for hit in ended.read() {
        trace.note("read end", [hit.first, hit.second], &[]);
    }
    for snap in broken.read() {
        trace.note("read break", snap.state.ends, &[snap.state.tension]);
    }
}

fn note_pairs(pairs: Pairs, mut trace: ResMut<Trace>) {
    let views: [(&str, Vec<Pair>); 3] = [
        ("started", pairs.started().collect()),
        ("ended", pairs.ended().collect()),
        ("touching", pairs.touching().collect()),
    ];
    for (view, pair) in views.iter().flat_map(|(view, pairs)| pairs.iter().map(move |pair| (view, pair))) {
        trace.note(view, [pair.first, pair.second], &[pair.point.x, pair.normal.x, pair.distance, pair.impulse]);
    }
}

type Seen = (
    Entity,
    &'static Tag,
    &'static Transform,
    Option<&'static PriorPosition>,
    Option<&'static PriorRotation>,
    Option<&'static ComputedMass>,
    Has<Sleeping>,
);

fn note_bodies(bodies: Query<Seen>, mut trace: ResMut<Trace>) {
    for (entity, _, transform, position, rotation, mass, is_asleep) in bodies.iter().sort::<&Tag>() {
        let at = transform.translation;
        let velocity = position.map_or(Vec2::ZERO, PriorPosition::velocity);
        let spin = rotation.map_or(0.0, PriorRotation::spin);
        let mass = mass.map_or(0.0, ComputedMass::mass);
        let values = [at.x, at.y, transform.rotation.z, velocity.x, velocity.y, spin, mass];
        trace.note(if is_asleep { "asleep" } else { "awake" }, [entity; 2], &values);
    }
}

fn note_links(tagged: Query<(Entity, &Tag)>, links: LinkQuery, mut trace: ResMut<Trace>) {
    for state in tagged.iter().sort::<&Tag>().filter_map(|(entity, _)| links.get(entity)) {
        trace.note("link", state.ends, &[state.tension, state.torque, state.stretch]);
    }
}

#[track_caller]
pub fn assert_same(actual: &[String], expected: &[String], when: &str) {
    let lines = 0..actual.len().max(expected.len());
    let wrong = lines.filter(|&line| actual.get(line) != expected.get(line)).take(3);
    let describe = |line: usize| format!("line {line} is\n{:?}, not\n{:?}", actual.get(line), expected.get(line));
    let wrong: Vec<String> = wrong.map(describe).collect();
    assert!(wrong.is_empty(), "{when}, {}", wrong.join("\n"));
}

impl TestScene {
    pub fn traced() -> Self {
        let mut scene = Self::new();
        install(&mut scene.app, FixedPostUpdate);
        scene.settings().sleeping = true;
        scene
    }

    /// Runs, and returns what was seen since the last call.
    pub fn trace(&mut self, frames: u32) -> Vec<String> {
        self.run(frames);
        std::mem::take(&mut self.world().resource_mut::<Trace>().lines)
    }

    pub fn tag(&mut self, entities: impl IntoIterator<Item = Entity>, first: u32) {
        for (entity, tag) in entities.into_iter().zip(first..) {
            self.entity(entity).insert(Tag(tag));
        }
    }

    /// In the order of their tags.
    pub fn tagged(&mut self) -> Vec<Entity> {
        let mut query = self.world().query_filtered::<(Entity, &Tag), Allow<Disabled>>();
        query.iter(self.app.world()).sort::<&Tag>().map(|(entity, _)| entity).collect()
    }

    /// Returns the root, the points and the links.
    pub fn assemble(&mut self, build: impl FnOnce(&mut Commands) -> Assembly) -> Vec<Entity> {
        let assembly = build(&mut self.world().commands());
        self.world().flush();
        [vec![assembly.root], assembly.points, assembly.links].concat()
    }

    pub fn capture(&mut self) -> VerletSnapshot {
        VerletSnapshot::capture(self.world()).expect("no step is under way")
    }

    pub fn restore(&mut self, snapshot: &VerletSnapshot) -> EntityHashMap<Entity> {
        snapshot.restore(self.world()).expect("it is this world's")
    }
}

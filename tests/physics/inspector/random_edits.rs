//! Random edits through the panels and the pointer. All of them can be undone, and a file has all of them.

use bevy::{ecs::entity::EntityHashMap, world_serialization::DynamicWorldBuilder};
use fastrand::Rng;

use super::{building::click_at, saving::keeping_in, *};
use crate::laws::seeds;

const TOOLS: &str = "Box, Circle, Capsule, Box, Circle, Tiles, Cloth, Soft body, Water, Paint oil, Emitter, Drain, Wind, Attractor, Rope, Bridge, Hinge, Motor, \
    Weld, Slider, Wheel, Driven wheel, Rod, Cord, Spring, Gear, Rack, Pulley, Drag, Friction";
const ADDITIONS: [&str; 8] =
    ["Mass", "Restitution", "Sensor", "Kinematic", "LockedAxes", "CircleCollider", "Breakable", "CollisionLayers"];

impl Panel {
    /// The scene's entities that have physics, in the order of their arrival.
    fn in_order(&mut self) -> Vec<Entity> {
        let world: &mut World = self.scene().world();
        let all: Vec<Entity> = world.query::<Entity>().iter(world).collect();
        let registry = world.resource::<AppTypeRegistry>().read();
        let arrival: &ReflectComponent =
            registry.get_with_short_type_path("Arrival").and_then(|it| it.data()).expect("it is registered");
        let key = |entity: Entity| Some((*arrival.reflect(world.entity(entity))?.path::<u64>(".0").ok()?, entity));
        let mut keyed: Vec<(u64, Entity)> = all.into_iter().filter_map(key).collect();
        keyed.sort_unstable();
        keyed.into_iter().map(|(_, entity)| entity).collect()
    }

    /// Those, and then each entity that they name.
    fn members(&mut self) -> Vec<Entity> {
        let mut entities: Vec<Entity> = self.in_order();
        let scene: &mut TestScene = self.scene();

        let all: Vec<Entity> = scene.world().query::<Entity>().iter(scene.app.world()).collect();
        for entity in entities.clone() {
            let text: String =
                format!("{:?} {:?}", scene.components(entity, &default()), scene.app.world().get::<ChildOf>(entity));
            let mut named: Vec<(usize, Entity)> =
                all.iter().filter_map(|&it| Some((find_id(&text, it)?, it))).collect();
            named.sort_unstable();
            for (_, other) in named {
                entities.extend((!entities.contains(&other)).then_some(other));
            }
        }
        entities
    }

    /// A line for each member. It has no ids in it.
    pub(super) fn description(&mut self) -> Vec<String> {
        // A step works these out, and moving a body there and back leaves other rounding in its prior point.
        self.description_without(&["ComputedMass", "PriorPosition", "Sleeping"])
    }

    fn description_without(&mut self, left_out: &[&str]) -> Vec<String> {
        let entities: Vec<Entity> = self.members();
        let scene: &mut TestScene = self.scene();
        let places: EntityHashMap<Entity> =
            entities.iter().copied().zip((1000..).filter_map(Entity::from_raw_u32)).collect();
        let line = |&entity: &Entity| {
            let mut components: Vec<(&str, String)> = scene.components(entity, &places);
            components.retain(|(name, _)| !left_out.contains(name));
            let it: EntityRef = scene.app.world().entity(entity);
            let parent: Option<Entity> = it.get::<ChildOf>().map(|child| places[&child.parent()]);
            let velocity: Option<Vec2> = it.get().map(PriorPosition::velocity);
            let text: String =
                format!("{:?} {:?} {parent:?} {velocity:?} {components:?}", it.get::<Name>(), it.get::<Transform>());
            without_other_ids(&text).replace("-0.0,", "0.0,").replace("-0.0)", "0.0)")
        };
        entities.iter().map(line).collect()
    }

    /// Gives `other` the scene's physics as it is in memory, by Bevy's reflection alone.
    fn copy_to(&mut self, other: &mut Self) -> Result {
        let members: Vec<Entity> = self.members();
        let world: &World = self.scene().world();
        let registry = world.resource::<AppTypeRegistry>().read();
        let mut copy: DynamicWorld =
            DynamicWorldBuilder::from_world(world, &registry).extract_entities(members.into_iter()).build();
        for entity in &mut copy.entities {
            let is_physics = |path: &str| {
                path.starts_with("bevy_verlet2d::") || path.ends_with("::Transform") || path.ends_with("::ChildOf")
            };
            entity.components.retain(|it| is_physics(it.reflect_type_path()));
        }
        *other.scene().settings() = world.resource::<VerletSettings>().clone();
        let mut copies: EntityHashMap<Entity> = default();
        copy.write_to_world(other.scene().world(), &mut copies)?;
        // Bevy leaves it to `Children`, which would also name what was deleted.
        for &entity in copies.values() {
            if let Some(parent) = other.scene().world().get::<ChildOf>(entity).cloned() {
                other.scene().entity(entity).insert(parent);
            }
        }
        Ok(())
    }

    fn places_after(&mut self, steps: u32) -> Vec<Vec2> {
        let world: &mut World = self.scene().world();
        world.advance_physics(steps * core::time::Duration::from_secs_f32(STEP)).expect("no step is under way");
        let place =
            |world: &World, entity: Entity| world.get::<Transform>(entity).map_or(Vec2::ZERO, |it| it.translation.xy());
        self.in_order().into_iter().map(|entity| place(self.scene().world(), entity)).collect()
    }

    fn offers(&self, button: &str) -> bool {
        let is_enabled = |node: egui_kittest::Node| !egui_kittest::kittest::NodeT::accesskit_node(&node).is_disabled();
        self.0.query_all_by_role_and_label(Role::Button, button).any(is_enabled)
    }

    fn edit_at_random(&mut self, random: &mut Rng) {
        let entities: Vec<Entity> = self.in_order();
        let places: Vec<Vec2> = entities
            .iter()
            .filter_map(|&it| Some(self.0.state().app.world().get::<GlobalTransform>(it)?.translation().xy() / 100.0))
            .collect();
        // Half of the points are on or beside something, so that joints find ends and drags find handles.
        let spot = |random: &mut Rng| -> (f32, f32) {
            let anywhere = Vec2::new(8.0 * random.f32() - 4.0, 3.0 * random.f32());
            let beside: Vec2 =
                Vec2::new(f32::from(random.i8(-1..=1)), f32::from(random.i8(-1..=1))) * 0.3 * f32::from(random.bool());
            let near: Option<Vec2> =
                random.choice(&places).map(|&it| it + beside).filter(|it| it.abs().cmplt(Vec2::new(6.0, 3.5)).all());
            near.filter(|_| random.u8(..3) > 0).unwrap_or(anywhere).into()
        };
        if random.bool() {
            let count: usize = random.usize(1..4);
            self.select(random.choose_multiple(entities.iter().copied(), count));
        }
        self.click("Edit");
        let has_one: bool = self.inspector().selected.len() == 1;
        match random.u8(..16) {
            0..6 => {
                let tool: &str = random.choice(TOOLS.split(", ").collect::<Vec<&str>>()).unwrap_or_default();
                let from: (f32, f32) = spot(random);
                let (x, y) = spot(random);
                // Most strokes are short, or the scene would be all cloth.
                let to: Vec2 = Vec2::from(from).move_towards(Vec2::new(x, y), if tool == "Cloth" { 1.0 } else { 2.5 });
                self.draw(tool, &[[from, if random.u8(..3) == 0 { from } else { to.into() }]]);
            }
            6 => {
                let corners: [Stroke; 4] = [(); 4].map(|()| spot(random)).map(|(x, y)| click_at(x, y));
                self.draw(if random.bool() { "Polygon" } else { "Polyline" }, &[&corners[..], &corners[..1]].concat());
            }
            7..10 => self.drag(spot(random), spot(random)),
            10 if has_one => self.type_into(Role::TextInput, "Name", &format!("\"{}/", random.u8(..3))),
            11 if self.offers("Add component") => {
                self.click("Add component");
                self.type_into(Role::TextInput, "Search components", ADDITIONS[random.usize(..ADDITIONS.len())]);
                self.0.key_press(Key::Escape);
            }
            _ => {
                let button: &str = ["Duplicate", "Copy", "Paste", "Delete", "Undo", "Undo", "Redo"][random.usize(..7)];
                if self.offers(button) {
                    self.click(button);
                }
            }
        }
        self.run(1);
    }
}

fn find_id(text: &str, entity: Entity) -> Option<usize> {
    let id: String = format!("{entity:?}");
    text.match_indices(&id)
        .map(|(place, _)| place)
        .find(|&place| !text[..place].ends_with(|it: char| it.is_ascii_digit()))
}

/// An entity that is gone has no place, and any id.
fn without_other_ids(text: &str) -> String {
    let is_other = |word: &str| {
        let word: &str = word.trim_end_matches(|it: char| !it.is_alphanumeric());
        word == "PLACEHOLDER"
            || word.split_once('v').is_some_and(|(index, age)| {
                index.len() < 4 && index.parse::<u32>().is_ok() && age.parse::<u32>().is_ok()
            })
    };
    text.split_inclusive(|it: char| !it.is_alphanumeric()).filter(|word| !is_other(word)).collect()
}

#[track_caller]
fn assert_alike(first: &[String], second: &[String], context: &str) {
    for (first, second) in first.iter().zip(second) {
        assert_eq!(first, second, "{context}");
    }
    assert_eq!(first.len(), second.len(), "{context}");
}

#[test]
fn undoing_all_edits_restores_the_start_and_a_saved_scene_is_the_same_and_moves_the_same() -> Result {
    for seed in seeds(4) {
        let mut random = Rng::with_seed(seed);
        let folder = scratch_folder(&format!("random edits {seed}"))?;
        let mut panel = Panel::in_a_workshop(keeping_in(&folder));
        let [a, b] = [-2.0, 2.0].map(|x| panel.scene().block(x, 1.0, 0.6, 0.6));
        panel
            .scene()
            .link(HingeJoint::new(a, b).with_anchors(Vec2::X * 200.0, Vec2::X * -200.0).with_limits(-1.0, 1.0));
        panel.run(1);
        let start: Vec<String> = panel.description();
        for _ in 0..40 {
            panel.edit_at_random(&mut random);
        }
        let built: Vec<String> = panel.description();
        let saved: Vec<String> = panel.description_without(&["ComputedMass"]);
        let mut copied = Panel::at_a_desk(keeping_in(&folder));
        panel.copy_to(&mut copied)?;
        panel.clicks(["Keep", "Save scene"]);
        assert!(panel.says("Saved"), "seed {seed}");

        let mut undone: usize = 0;
        while panel.offers("Undo") {
            panel.click("Undo");
            undone += 1;
        }
        assert_alike(&panel.description(), &start, &format!("undone, seed {seed}"));
        for _ in 0..undone {
            panel.click("Redo");
        }
        assert_alike(&panel.description(), &built, &format!("redone, seed {seed}"));

        let mut loaded = Panel::at_a_desk(keeping_in(&folder));
        loaded.clicks(["Keep", "Load scene"]);
        assert_alike(&loaded.description_without(&["ComputedMass"]), &saved, &format!("loaded, seed {seed}"));
        let [first, second, _] = [&mut panel, &mut loaded, &mut copied].map(|panel| panel.places_after(1));
        // Edits reuse the engine's slots, so it solves the same contacts in another order, which random overlaps soon
        // magnify. The edited world is held to a millimetre after a step, and its copy in fresh slots to the bit.
        let strays = first.iter().zip(&second).zip(&built).filter(|((a, b), _)| a.distance(**b) > 0.1);
        let strays: Vec<String> = strays.map(|((a, b), line)| format!("{a} or {b}: {line}")).collect();
        assert!(strays.is_empty(), "seed {seed}:\n{}", strays.join("\n"));
        assert_eq!(loaded.places_after(120), copied.places_after(120), "seed {seed}");
    }
    Ok(())
}

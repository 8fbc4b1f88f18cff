//! The rules that `docs/architecture.md` gives for the source.

mod imports;

use std::{
    collections::{BTreeMap, BTreeSet},
    error::Error,
    fs,
};

use imports::{Crate, Path, Target};

type Result<T = ()> = core::result::Result<T, Box<dyn Error>>;

/// The text of each, by its path from `src`.
fn sources() -> Result<BTreeMap<String, String>> {
    let mut sources: BTreeMap<String, String> = BTreeMap::new();
    let mut folders: Vec<String> = vec![String::new()];
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(format!("{}/src/{folder}", env!("CARGO_MANIFEST_DIR")))? {
            let entry: fs::DirEntry = entry?;
            let path: String = format!("{folder}{}", entry.file_name().display());
            if entry.file_type()?.is_dir() {
                folders.push(path + "/");
            } else if path.ends_with(".rs") {
                sources.insert(path, fs::read_to_string(entry.path())?);
            }
        }
    }
    Ok(sources)
}

fn this_crate() -> Result<Crate> {
    Ok(Crate::parse(sources()?.iter().map(|(file, text)| (file.as_str(), text.as_str())))?)
}

/// A way from each folder back to itself, through the files and folders beside it and their `mod.rs`.
fn cycles(source: &Crate) -> Vec<String> {
    let mut edges: BTreeMap<Path, BTreeSet<Path>> = BTreeMap::new();
    for (user, target) in source.uses() {
        let (Target::Item(used) | Target::Module(used)) = &target else { continue };
        let common: usize = user.iter().zip(used).take_while(|(a, b)| a == b).count();
        let entry = |path: &Path| [&path[..common], &[path.get(common).cloned().unwrap_or("mod.rs".into())]].concat();
        // `pub(in crate::engine)` uses nothing.
        if user != *used && !(matches!(target, Target::Module(_)) && user.starts_with(used)) {
            edges.entry(entry(&user)).or_default().insert(entry(used));
        }
    }
    let way_back = |folder: &Path| {
        let mut ways: Vec<Vec<&Path>> = vec![vec![edges.get_key_value(folder)?.0]];
        let mut seen: BTreeSet<&Path> = BTreeSet::new();
        let mut place: usize = 0;
        while let Some(way) = ways.get(place).cloned() {
            if way.len() > 1 && way.last() == Some(&folder) {
                return Some(way.iter().map(|entry| entry.join("/")).collect::<Vec<String>>().join(" -> "));
            }
            let onward = edges.get(*way.last()?).into_iter().flatten().filter(|&next| seen.insert(next));
            ways.extend(onward.map(|next| [way.clone(), vec![next]].concat()));
            place += 1;
        }
        None
    };
    edges.keys().filter(|entry| source.is_folder(entry)).filter_map(way_back).collect()
}

/// What the engine uses beyond its own kind of thing, and who but the bridge uses the engine.
fn breaches_of_the_engine(source: &Crate) -> BTreeSet<String> {
    const MODULES: [&str; 4] = ["engine", "geometry", "joint_def", "state"];
    const OF_BEVY: [&str; 4] = ["bevy::math", "bevy::platform", "bevy::tasks", "bevy::ecs::entity::Entity"];
    let mut breaches: BTreeSet<String> = BTreeSet::new();
    for (user, target) in source.uses() {
        let top: &str = user.first().map_or("", String::as_str);
        let (Target::Item(used) | Target::Module(used) | Target::External(used)) = &target;
        let is_allowed: bool = match (&target, used.first().map_or("", String::as_str)) {
            (Target::External(_), name) if top == "engine" && name.starts_with("bevy") => {
                OF_BEVY.iter().any(|allowed| used.iter().take(allowed.split("::").count()).eq(allowed.split("::")))
            }
            (Target::External(_), _) | (_, "") => true,
            (_, name) if top == "engine" => MODULES.contains(&name),
            (_, name) => name != "engine" || top == "bridge",
        };
        if !is_allowed {
            breaches.insert(format!("{} uses {}", user.join("/"), used.join("::")));
        }
    }
    breaches
}

#[test]
fn imports_point_one_way_between_folders() -> Result {
    assert_eq!(cycles(&this_crate()?), [""; 0]);
    Ok(())
}

#[test]
fn the_engine_knows_no_more_of_the_ecs_than_entity_ids_and_only_the_bridge_knows_the_engine() -> Result {
    assert_eq!(breaches_of_the_engine(&this_crate()?), BTreeSet::new());
    Ok(())
}

#[test]
fn a_cycle_or_a_breach_is_found_behind_re_exports_and_globs() -> Result {
    let source = Crate::parse([
        ("lib.rs", "pub use engine::*;"),
        ("engine/mod.rs", "pub use {a::A, b::B};"),
        ("engine/a/mod.rs", "pub use inner::A;"),
        ("engine/a/inner.rs", "use bevy::ecs::{entity::Entity, world::World}; pub struct A(crate::engine::B);"),
        ("engine/b.rs", "use super::*; pub struct B(Box<A>);"),
        ("panel.rs", "use crate::B;"),
    ])?;
    assert_eq!(cycles(&source), ["engine/a -> engine/b -> engine/a"]);
    assert!(
        breaches_of_the_engine(&source)
            .iter()
            .eq(["engine/a/inner uses bevy::ecs::world::World", "panel uses engine::b"])
    );
    Ok(())
}

#[test]
fn every_public_component_is_in_the_list() -> Result {
    let sources: BTreeMap<String, String> = sources()?;
    let listed: BTreeSet<&str> = sources["components/list.rs"].split(|it: char| !it.is_alphanumeric()).collect();
    let mut components: Vec<String> = Vec::new();
    for (_, text) in sources.iter().filter(|(file, _)| file.starts_with("components/")) {
        for item in syn::parse_file(text)?.items {
            let (attributes, visibility, name) = match item {
                syn::Item::Struct(item) => (item.attrs, item.vis, item.ident),
                syn::Item::Enum(item) => (item.attrs, item.vis, item.ident),
                _ => continue,
            };
            let mut derives =
                attributes.iter().filter_map(|it| it.meta.require_list().ok()).filter(|it| it.path.is_ident("derive"));
            if matches!(visibility, syn::Visibility::Public(_))
                && derives.any(|it| it.tokens.to_string().contains("Component"))
            {
                components.push(name.to_string());
            }
        }
        // A macro defines the joints that have a pivot.
        let joints = text.lines().filter_map(|line| line.strip_prefix("impl JointComponent for ")?.strip_suffix(" {"));
        components.extend(joints.map(String::from));
    }
    assert!(components.len() > 50);
    components.retain(|name| !listed.contains(name.as_str()));
    assert_eq!(components, [""; 0]);
    Ok(())
}

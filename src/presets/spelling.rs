//! Names the slips of a file that was typed by hand.

use bevy::{platform::collections::HashMap, prelude::*};

use super::VerletPreset;

/// The names of a preset that no entity has had yet, by their lower case.
#[derive(Default)]
pub(crate) struct UnmatchedNames(HashMap<String, Vec<String>>);

impl UnmatchedNames {
    /// Returns a message for each that an entity has in another case, too.
    pub fn of(preset: &VerletPreset, world: &mut World) -> (Self, Vec<String>) {
        let mut unmatched = Self::default();
        for name in preset.entities.keys() {
            unmatched.0.entry(name.to_lowercase()).or_default().push(name.clone());
        }
        let mut query = crate::hierarchy::unfiltered::<&Name, ()>(world);
        let mut names: Vec<&str> = query.iter(world).map(Name::as_str).collect();
        // Exact matches come first, so that two entities may differ in case alone.
        names.sort_by_key(|&name| !preset.entities.contains_key(name));
        let messages: Vec<String> = names.into_iter().filter_map(|name| unmatched.meet(preset, name)).collect();
        (unmatched, messages)
    }

    /// Takes note of an entity's name. Each slip gets one message.
    pub fn meet(&mut self, preset: &VerletPreset, name: &str) -> Option<String> {
        if self.0.is_empty() {
            return None;
        }
        let likes: &mut Vec<String> = self.0.get_mut(&name.to_lowercase())?;
        if preset.entities.contains_key(name) {
            likes.retain(|like| like != name);
            return None;
        }
        let like: String = likes.pop()?;
        Some(format!("it names {like:?}, but the entity is {name:?}, and so was not changed. Names must match in case"))
    }
}

/// The cause of an error on `line`, if that is a decimal comma. Within brackets a comma may well part two numbers, so
/// there it counts only if the text `is_broken`, and is not just a bad value.
pub(super) fn decimal_comma(line: &str, is_broken: bool) -> Option<String> {
    let is_numeric = |it: char| it.is_ascii_digit() || it == '-';
    let code: &str = line.split("//").next()?;
    code.match_indices(',').find_map(|(comma, _)| {
        let before: &str = &code[..comma];
        let after: &str = &code[comma + 1..];
        let rest: &str = before.trim_end_matches(is_numeric);
        let whole: &str = &before[rest.len()..];
        let fraction: &str = after.split(|it: char| !it.is_ascii_digit()).next()?;
        let is_lone: bool = rest.trim_end().ends_with(':');
        let is_slip: bool = !whole.is_empty() && !fraction.is_empty() && !rest.ends_with('.') && (is_lone || is_broken);
        is_slip.then(|| format!("{whole},{fraction} has a decimal comma; write {whole}.{fraction}"))
    })
}

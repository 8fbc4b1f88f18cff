//! Writes a preset as RON, with a line for each setting and each component.

use bevy::reflect::{TypeRegistry, serde::TypedReflectSerializer};
use ron::ser::PrettyConfig;

use super::{Entries, PresetError, VerletPreset};
use crate::tuning::{Field, Patch};

pub(super) fn write(preset: &VerletPreset, registry: &TypeRegistry) -> Result<String, PresetError> {
    let writer = Writer(registry);
    let mut lines = vec!["(".to_owned(), format!("    version: {},", VerletPreset::VERSION)];
    if let Some(Patch::Fields(settings)) = &preset.settings {
        lines.push("    settings: (".into());
        lines.extend(writer.fields(settings)?.into_iter().map(|field| format!("        {field},")));
        lines.push("    ),".into());
    }
    lines.push("    entities: {".into());
    for (name, entries) in &preset.entities {
        lines.push(format!("        {}: (", compact(name)?));
        lines.extend(writer.entries(entries)?.into_iter().map(|entry| format!("            {entry},")));
        lines.push("        ),".into());
    }
    Ok(lines.join("\n") + "\n    },\n)\n")
}

struct Writer<'a>(&'a TypeRegistry);

impl Writer<'_> {
    fn entries(&self, entries: &Entries) -> Result<Vec<String>, PresetError> {
        let mut lines = Vec::new();
        let mut removed = Vec::new();
        for (&name, (_, patch)) in entries {
            match patch {
                Some(patch) => lines.push(format!("{name}: {}", self.value(patch)?)),
                None => removed.push(name),
            }
        }
        lines.extend((!removed.is_empty()).then(|| format!("remove: [{}]", removed.join(", "))));
        Ok(lines)
    }

    fn fields(&self, fields: &[(Field, Patch)]) -> Result<Vec<String>, PresetError> {
        fields.iter().map(|(field, patch)| Ok(format!("{}: {}", field.name, self.value(patch)?))).collect()
    }

    fn value(&self, patch: &Patch) -> Result<String, PresetError> {
        match patch {
            Patch::Whole(value) => compact(&TypedReflectSerializer::new(value.as_partial_reflect(), self.0)),
            Patch::InOption { patch, .. } => Ok(format!("Some({})", self.value(patch)?)),
            Patch::Fields(fields) => match &fields[..] {
                [(only, patch)] if only.name.is_empty() => self.value(patch),
                _ => Ok(format!("({})", self.fields(fields)?.join(", "))),
            },
        }
    }
}

fn compact(value: &impl serde::Serialize) -> Result<String, PresetError> {
    let config = PrettyConfig::new().compact_arrays(true).compact_maps(true).compact_structs(true);
    ron::ser::to_string_pretty(value, config).map_err(|error| PresetError::Refused(error.to_string()))
}

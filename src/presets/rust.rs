//! Writes tuned values as Rust.

use core::time::Duration;

use bevy::{
    prelude::*,
    reflect::{ReflectRef, TypeInfo},
};

use super::{Entries, VerletPreset, removals_first};
use crate::{
    components::{Drag, *},
    tuning::{Field, Patch, TunableType, fields_of},
};

pub(super) fn system_of(preset: &VerletPreset) -> String {
    let settings = preset.settings.iter().flat_map(|patch| assignments("settings", patch)).collect::<Vec<String>>();
    let entities: Vec<(&String, &Entries)> =
        preset.entities.iter().filter(|(_, entries)| !entries.is_empty()).collect();
    let parameters = [
        (!settings.is_empty()).then_some("mut settings: ResMut<VerletSettings>"),
        (!entities.is_empty()).then_some("mut commands: Commands, named: Query<(Entity, &Name)>"),
    ];
    let parameters: Vec<&str> = parameters.into_iter().flatten().collect();
    let mut lines = vec![format!("fn apply_tuning({}) -> Result {{", parameters.join(", "))];
    lines.extend(settings.into_iter().map(|line| format!("    {line}")));
    for (name, entries) in entities {
        // Printed with `Debug`, any name is one string literal.
        lines.push(format!("    for (entity, _) in named.iter().filter(|(_, name)| name.as_str() == {name:?}) {{"));
        lines.extend(
            removals_first(entries)
                .map(|(kind, patch)| format!("        commands.entity(entity).{};", command(kind, patch.as_ref()))),
        );
        lines.push("    }".into());
    }
    lines.join("\n") + "\n    Ok(())\n}\n"
}

/// All that a preset could have of `entity`, as an expression to spawn.
#[cfg(feature = "inspector")]
pub(crate) fn bundle_of(world: &World, entity: Entity) -> String {
    /// Bevy's longest tuple of bundles.
    const LONGEST: usize = 15;
    let kinds = TunableType::all(&world.resource::<AppTypeRegistry>().read());
    let is_rigid = world.get::<RigidBody>(entity).is_some();
    let part = |kind: &TunableType| match kind
        .read(world, entity)
        .filter(|_| super::has_a_place(kind) && !kind.names_entities())?
    {
        _ if kind.tunability().is_some() => (!is_rigid).then(|| format!("{}::default()", name_of(kind.info))),
        value => Some(expression(value.as_partial_reflect())),
    };
    let name = world.get::<Name>(entity).map(|name| format!("Name::new({:?})", name.as_str()));
    let parts: Vec<String> = name.into_iter().chain(kinds.iter().filter_map(part)).collect();
    let per_line = parts.len().div_ceil(LONGEST).max(1);
    let line = |parts: &[String]| {
        if let [only] = parts { format!("    {only},\n") } else { format!("    ({}),\n", parts.join(", ")) }
    };
    format!("(\n{})", parts.chunks(per_line).map(line).collect::<String>())
}

fn command(kind: &TunableType, patch: Option<&Patch>) -> String {
    let name = name_of(kind.info);
    let (Some(patch), Some(mut value)) = (patch, kind.default_value()) else { return format!("remove::<{name}>()") };
    patch.apply(value.as_partial_reflect_mut());
    // The fields of these can't be reached, so one that is left out takes its default.
    let is_sealed = value.is::<PolygonCollider>() || value.is::<PolylineCollider>();
    let edits = assignments("it", patch).join(" ");
    match patch {
        _ if kind.names_entities() && edits.is_empty() => "reborrow()".into(),
        _ if kind.names_entities() => format!("entry::<{name}>().and_modify(|mut it| {{ {edits} }})"),
        _ if patch.is_complete(kind.info) => format!("insert({})", expression(value.as_partial_reflect())),
        _ if edits.is_empty() => format!("insert_if_new({name}::default())"),
        _ if is_sealed => format!("insert({})", expression(value.as_partial_reflect())),
        _ => format!("entry::<{name}>().or_default().and_modify(|mut it| {{ {edits} }})"),
    }
}

fn assignments(place: &str, patch: &Patch) -> Vec<String> {
    let within = |(field, patch): &(Field, Patch)| match field.name {
        "" => assignments(&format!("{place}.{}", field.index), patch),
        name => assignments(&format!("{place}.{name}"), patch),
    };
    match patch {
        Patch::Whole(value) => vec![format!("{place} = {};", expression(value.as_partial_reflect()))],
        Patch::Fields(patches) => patches.iter().flat_map(within).collect(),
        Patch::InOption { patch, .. } => assignments(&format!("{place}.get_or_insert_default()"), patch),
    }
}

fn name_of(info: &TypeInfo) -> &'static str {
    if info.is::<Drag>() { "LinearDrag" } else { info.ty().ident().unwrap_or(info.type_path()) }
}

fn list<T>(items: impl IntoIterator<Item = T>, print: impl Fn(T) -> String) -> String {
    items.into_iter().map(print).collect::<Vec<String>>().join(", ")
}

fn expression(value: &dyn PartialReflect) -> String {
    if let Some(special) = value.try_as_reflect().and_then(constructor) {
        return special;
    }
    let Some(info) = value.get_represented_type_info() else { return "default()".into() };
    let (path, fields) = match (value.reflect_ref(), info) {
        (ReflectRef::List(items), _) => return format!("vec![{}]", list(items.iter(), expression)),
        (ReflectRef::Array(items), _) => return format!("[{}]", list(items.iter(), expression)),
        (ReflectRef::Tuple(items), _) => return format!("({},)", list(items.iter_fields(), expression)),
        (ReflectRef::Enum(it), TypeInfo::Enum(variants)) => {
            let owner = if name_of(info) == "Option" { String::new() } else { format!("{}::", name_of(info)) };
            (owner + it.variant_name(), variants.variant_at(it.variant_index()).map(Field::of_variant))
        }
        (ReflectRef::Opaque(_), _) => return format!("{value:?}"),
        _ => (name_of(info).to_owned(), fields_of(info)),
    };
    let part = |field: &Field| field.read(value).map(expression).unwrap_or_default();
    match fields.as_deref() {
        None => "default()".into(),
        Some([]) => path,
        Some(fields) if fields[0].name.is_empty() => format!("{path}({})", list(fields, part)),
        Some(fields) => format!("{path} {{ {} }}", list(fields, |field| format!("{}: {}", field.name, part(field)))),
    }
}

/// For the types that have no literal, or a clumsy one.
fn constructor(value: &dyn Reflect) -> Option<String> {
    let points = |points: &[Vec2]| list(points, |point| expression(point));
    if let Some(&number) = value.downcast_ref::<f32>().filter(|number| !number.is_finite()) {
        Some(format!(
            "f32::{}",
            if number.is_nan() {
                "NAN"
            } else if number > 0.0 {
                "INFINITY"
            } else {
                "NEG_INFINITY"
            }
        ))
    } else if let Some(Vec2 { x, y }) = value.downcast_ref() {
        Some(format!("Vec2::new({}, {})", expression(x), expression(y)))
    } else if let Some(Layers(bits)) = value.downcast_ref() {
        Some(format!("Layers({bits:#x})"))
    } else if let Some(text) = value.downcast_ref::<String>() {
        Some(format!("{text:?}.into()"))
    } else if let Some(duration) = value.downcast_ref::<Duration>() {
        Some(format!("std::time::Duration::new({}, {})", duration.as_secs(), duration.subsec_nanos()))
    } else if let Some(polygon) = value.downcast_ref::<PolygonCollider>() {
        let rings = |rings: Vec<&[Vec2]>| list(rings, |ring| format!("vec![{}]", points(ring)));
        let outlines: String = rings(polygon.outlines().collect());
        Some(match [polygon.outlines().count(), polygon.holes().count()] {
            [1, 0] => format!("PolygonCollider::new([{}])?", points(polygon.points())),
            [_, 0] => format!("PolygonCollider::with_islands([{outlines}])?"),
            _ => format!("PolygonCollider::with_holes([{outlines}], [{}])?", rings(polygon.holes().collect())),
        })
    } else if let Some(terrain) = value.downcast_ref::<TerrainCollider>() {
        let filled = |polygon: PolygonCollider| format!("TerrainCollider::try_from(&{})?", expression(&polygon));
        Some(terrain.to_polygon().map_or_else(|_| "TerrainCollider::default()".into(), filled))
    } else if let Some(line) = value.downcast_ref::<PolylineCollider>() {
        Some(format!(
            "PolylineCollider::{}([{}])?",
            if line.is_closed() { "closed" } else { "open" },
            points(line.points())
        ))
    } else {
        let map = value.downcast_ref::<TileCollider>()?;
        let size = map.size().as_ivec2();
        let cell_size = expression(&map.cell_size);
        let row = |y: i32| (0..size.x).filter_map(|x| map.get(IVec2::new(x, y))).map(Tile::symbol).collect::<String>();
        let rows = if size.y == 0 { "\"\"; 0".into() } else { list((0..size.y).rev(), |y| format!("{:?}", row(y))) };
        Some(format!("TileCollider::from_rows({cell_size}, [{rows}])?"))
    }
}

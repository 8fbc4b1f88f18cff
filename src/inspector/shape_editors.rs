//! Editors for the selected entity's colliders.

use bevy::prelude::*;
use bevy_egui::egui::{self, Ui};

use super::{editor::Editor, widgets::Quantity};
use crate::prelude::*;

/// A longer list of points scrolls, in pixels.
const LIST_HEIGHT: f32 = 130.0;

impl Editor<'_> {
    pub fn shapes(&mut self, meter: f32, selected_cell: &mut Option<IVec2>) {
        let length = Quantity::new(meter, " m", 0.001..=1e6);
        // A new collider covers what the entity has already, or else is half a metre across.
        let scale =
            self.world.get::<Transform>(self.entity).map_or(1.0, |it| it.scale.xy().abs().max_element().max(1e-6));
        let circle = self.world.get::<CircleCollider>(self.entity).map(|circle| 2.0 * circle.radius);
        let rectangle = self.world.get::<BoxCollider>(self.entity).map(|rectangle| rectangle.size().min_element());
        let across = circle.or(rectangle).filter(|&across| across > 0.0).unwrap_or(0.5 * meter / scale);

        self.component("BoxCollider", BoxCollider::new(across, across), |ui, collider| {
            let mut size = collider.size();
            length.vector(ui, ["width", "height"], &mut size);
            *collider = BoxCollider::new(size.x, size.y);
        });
        self.component("CircleCollider", CircleCollider::new(0.5 * across), |ui, collider| {
            ui.horizontal(|ui| length.number(ui, "radius", &mut collider.radius));
        });
        self.component("CapsuleCollider", CapsuleCollider::new(0.5 * across, across), |ui, collider| {
            ui.horizontal(|ui| {
                length.number(ui, "end radius", &mut collider.radius);
                Quantity::new(meter, " m", 0.0..=1e6).number(ui, "length", &mut collider.length);
            });
        });

        let pentagon = PolygonCollider::try_from(RegularPolygon::new(0.5 * across, 5)).unwrap_or_default();
        self.in_place("PolygonCollider", pentagon, |ui, mut collider| {
            let edited = points(ui, collider.points(), meter).map(PolygonCollider::new);
            apply(ui, edited, &mut collider);
        });
        let level = PolylineCollider::open([(-across, 0.0), (across, 0.0)]).unwrap_or_default();
        self.in_place("PolylineCollider", level, |ui, mut collider| {
            let mut closed = collider.is_closed();
            let toggled = ui.checkbox(&mut closed, "closed").changed().then(|| collider.points().to_vec());
            let edited = points(ui, collider.points(), meter).or(toggled);
            let edited =
                edited.map(|it| if closed { PolylineCollider::closed(it) } else { PolylineCollider::open(it) });
            apply(ui, edited, &mut collider);
        });
        let block = TileCollider::from_rows(Vec2::splat(across), ["##", "##"]).unwrap_or_default();
        self.in_place("TileCollider", block, |ui, map| tiles(ui, map, &length, selected_cell));

        self.component("OneWay", OneWay::default(), |ui, one_way| {
            let mut degrees = one_way.up.to_angle().to_degrees();
            if ui.horizontal(|ui| Quantity::new(1.0, "°", -360.0..=360.0).number(ui, "up", &mut degrees)).inner {
                one_way.up = Vec2::from_angle(degrees.to_radians());
            }
        });
    }
}

/// An edit that makes no collider is left out, and its error is shown until one does.
fn apply<T>(ui: &mut Ui, edited: Option<Result<T, ShapeError>>, collider: &mut Mut<T>) {
    let id = ui.id().with("refusal");
    match edited {
        Some(Ok(edited)) => {
            **collider = edited;
            ui.data_mut(|data| data.remove::<ShapeError>(id));
        }
        Some(Err(error)) => _ = ui.data_mut(|data| data.insert_temp(id, error)),
        None => {}
    }
    if let Some(error) = ui.data(|data| data.get_temp::<ShapeError>(id)) {
        ui.colored_label(ui.visuals().warn_fg_color, format!("Not changed: {error}."));
    }
}

/// Returns the points if they were edited.
fn points(ui: &mut Ui, points: &[Vec2], meter: f32) -> Option<Vec<Vec2>> {
    let (coordinate, mut edited) = (Quantity::signed(meter, ""), None);
    let row_height = ui.spacing().interact_size.y;
    egui::ScrollArea::vertical().max_height(LIST_HEIGHT).show_rows(ui, row_height, points.len(), |ui, rows| {
        for (index, mut point) in points.iter().copied().enumerate().take(rows.end).skip(rows.start) {
            let between = point.midpoint(points[if index + 1 < points.len() { index + 1 } else { 0 }]);
            let mut replace = |with: &[Vec2]| edited = Some([&points[..index], with, &points[index + 1..]].concat());
            ui.horizontal(|ui| {
                if coordinate.vector(ui, [&format!("x{index}"), &format!("y{index}")], &mut point) {
                    replace(&[point]);
                }
                if ui.small_button("+").on_hover_text("Adds a point after this one").clicked() {
                    // Past a line's last point, halfway back to the first would lie on the line.
                    let beyond = point + (point - between).perp();
                    replace(&[point, if points.len() == 2 && index == 1 { beyond } else { between }]);
                }
                if ui.small_button("-").on_hover_text("Removes this point").clicked() {
                    replace(&[]);
                }
            });
        }
    });
    edited
}

fn tiles(ui: &mut Ui, mut map: Mut<TileCollider>, length: &Quantity, selected_cell: &mut Option<IVec2>) {
    let mut cell_size = map.cell_size;
    if length.vector(ui, ["cell width", "cell height"], &mut cell_size) {
        map.cell_size = cell_size;
    }
    let mut size = map.size().as_ivec2();
    let resized = whole_numbers(ui, ["columns", "rows"], &mut size, IVec2::ONE, IVec2::MAX)
        .then(|| TileCollider::from_fn(size.as_uvec2(), map.cell_size, |cell| map.get(cell).unwrap_or_default()));
    apply(ui, resized, &mut map);

    let last = map.size().as_ivec2().saturating_sub(IVec2::ONE).max(IVec2::ZERO);
    let cell = selected_cell.get_or_insert_default();
    whole_numbers(ui, ["column", "row"], cell, IVec2::ZERO, last);
    ui.horizontal_wrapped(|ui| {
        for &tile in Tile::ALL {
            if ui.selectable_label(map.get(*cell) == Some(tile), format!("{tile:?}")).clicked() {
                map.set(*cell, tile);
            }
        }
    });
}

fn whole_numbers(ui: &mut Ui, labels: [&str; 2], value: &mut IVec2, least: IVec2, most: IVec2) -> bool {
    let before = *value;
    ui.horizontal(|ui| {
        for (axis, label) in labels.into_iter().enumerate() {
            let label = ui.label(label);
            // Typing 20 over 10 must not pass through 2, which would cut the map down.
            let field = egui::DragValue::new(&mut value[axis]).update_while_editing(false).speed(0.1);
            ui.add(field.range(least[axis]..=most[axis]).clamp_existing_to_range(false)).labelled_by(label.id);
        }
    });
    *value != before
}

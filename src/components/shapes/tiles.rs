//! Tile maps.

use core::sync::atomic::{AtomicU64, Ordering};

use bevy::prelude::*;

use super::{Quantity, Tracked};
use crate::geometry::outline::ShapeError;

/// What fills a cell of a [`TileCollider`]. Each has a character that stands for it in text.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[reflect(Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_verlet2d"]
#[non_exhaustive]
pub enum Tile {
    /// `.`
    #[default]
    Empty,
    /// `#`
    Solid,
    /// `-`: solid from above only, like a collider with [`OneWay`](crate::OneWay).
    OneWay,
    /// `/`: a floor that rises to the right.
    SlopeUp,
    /// `\`: a floor that falls to the right.
    SlopeDown,
    /// `F`: a ceiling that rises to the right.
    CeilingUp,
    /// `7`: a ceiling that falls to the right.
    CeilingDown,
}

impl Tile {
    /// Every kind of tile.
    pub const ALL: &[Self] =
        &[Self::Empty, Self::Solid, Self::OneWay, Self::SlopeUp, Self::SlopeDown, Self::CeilingUp, Self::CeilingDown];

    /// The character that stands for it.
    pub const fn symbol(self) -> char {
        b".#-/\\F7"[self as usize] as char
    }

    /// The tile that `symbol` stands for. A space is empty too.
    pub fn from_symbol(symbol: char) -> Option<Self> {
        Self::ALL.iter().copied().find(|tile| tile.symbol() == symbol).or((symbol == ' ').then_some(Self::Empty))
    }

    /// Its corners, anticlockwise, in a cell from (-0.5, -0.5) to (0.5, 0.5).
    pub const fn corners(self) -> &'static [Vec2] {
        const LOW_LEFT: Vec2 = Vec2::new(-0.5, -0.5);
        const LOW_RIGHT: Vec2 = Vec2::new(0.5, -0.5);
        const HIGH_RIGHT: Vec2 = Vec2::new(0.5, 0.5);
        const HIGH_LEFT: Vec2 = Vec2::new(-0.5, 0.5);
        match self {
            Self::Empty => &[],
            Self::Solid | Self::OneWay => &[LOW_LEFT, LOW_RIGHT, HIGH_RIGHT, HIGH_LEFT],
            Self::SlopeUp => &[LOW_LEFT, LOW_RIGHT, HIGH_RIGHT],
            Self::SlopeDown => &[LOW_LEFT, LOW_RIGHT, HIGH_LEFT],
            Self::CeilingUp => &[LOW_LEFT, HIGH_RIGHT, HIGH_LEFT],
            Self::CeilingDown => &[LOW_RIGHT, HIGH_RIGHT, HIGH_LEFT],
        }
    }
}

/// A grid of [`Tile`]s with no seams, centred on the entity. Cell (0, 0) is at the bottom left.
///
/// Contacts and hits name the cell. Setting one costs the same in a map of any size, and wakes what
/// rested there. On a body, though, a map is a compound of all its cells, and costs as much.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_verlet2d::prelude::*;
/// # let mut world = World::new();
/// let level = TileCollider::from_rows(Vec2::splat(32.0), [
///     r"..---.....",
///     r"....../#\.",
///     r"##########",
/// ])?;
/// assert_eq!(level.get(IVec2::new(6, 1)), Some(Tile::SlopeUp));
/// world.spawn(level);
///
/// fn dig(mut hits: MessageReader<CollisionStarted>, mut maps: Query<&mut TileCollider>) {
///     for hit in hits.read() {
///         if let (Ok(mut map), Some(cell)) = (maps.get_mut(hit.second_collider), hit.second_cell) {
///             map.set(cell, Tile::Empty);
///         }
///     }
/// }
/// # bevy::ecs::system::assert_is_system(dig);
/// # Ok::<(), ShapeError>(())
/// ```
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[type_path = "bevy_verlet2d"]
#[require(Transform, Tracked)]
pub struct TileCollider {
    /// The width and height of a cell. Both must be above 0.
    #[reflect(@Quantity::SIZE)]
    pub cell_size: Vec2,
    size: UVec2,
    /// A symbol for each cell, row by row from the bottom. As text it reflects in one piece.
    cells: String,
    #[reflect(ignore, clone)]
    pub(crate) journal: Journal,
}

impl TileCollider {
    /// The most cells that one can have. Maps that lie flush have no seam between them.
    pub const MAX_CELLS: u64 = 1 << 24;
    /// The most cells, empty ones included, that one on a body can have.
    pub const MAX_CELLS_ON_A_BODY: u64 = 1 << 14;

    /// An empty map of `size` columns and rows.
    ///
    /// # Errors
    ///
    /// If it has too many cells.
    pub fn new(cell_size: Vec2, size: UVec2) -> Result<Self, ShapeError> {
        Self::from_fn(cell_size, size, |_| Tile::Empty)
    }

    /// A map in which each cell has the tile that `tile_at` gives it.
    ///
    /// # Errors
    ///
    /// If it has too many cells.
    pub fn from_fn(cell_size: Vec2, size: UVec2, mut tile_at: impl FnMut(IVec2) -> Tile) -> Result<Self, ShapeError> {
        let count = count_cells(size, Self::MAX_CELLS)? as u32;
        let symbol = |index: u32| tile_at(UVec2::new(index % size.x, index / size.x).as_ivec2()).symbol();
        Ok(Self { cell_size, size, cells: (0..count).map(symbol).collect(), journal: default() })
    }

    /// A map drawn as text, top row first, in [`Tile`]'s characters. Short rows end in empty cells.
    ///
    /// # Errors
    ///
    /// If a character stands for no tile, or it has too many cells.
    pub fn from_rows(cell_size: Vec2, rows: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, ShapeError> {
        let rows: Vec<_> = rows.into_iter().collect();
        let columns = rows.iter().map(|row| row.as_ref().chars().count()).max().unwrap_or(0);
        let mut map =
            Self::new(cell_size, UVec2::from([columns, rows.len()].map(|n| n.try_into().unwrap_or(u32::MAX))))?;
        for (y, row) in (0..).zip(rows.iter().rev()) {
            for (x, symbol) in (0..).zip(row.as_ref().chars()) {
                let cell = IVec2::new(x, y);
                map.set(cell, Tile::from_symbol(symbol).ok_or(ShapeError::UnknownTile { symbol, cell })?);
            }
        }
        Ok(map)
    }

    /// The number of columns and of rows.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// The tile in `cell`, or `None` outside the map.
    pub fn get(&self, cell: IVec2) -> Option<Tile> {
        Tile::from_symbol(char::from(*self.cells.as_bytes().get(self.index_of(cell)?)?))
    }

    /// Puts `tile` in `cell`, and returns what was there. Outside the map it does nothing.
    pub fn set(&mut self, cell: IVec2, tile: Tile) -> Option<Tile> {
        let index = self.index_of(cell)?;
        let old = self.get(cell)?;
        self.cells.replace_range(index..=index, tile.symbol().encode_utf8(&mut [0; 4]));
        self.journal.note(index, self.cells.len());
        Some(old)
    }

    /// The cell that `point`, in the entity's own frame, is in. It may be outside the map.
    pub fn cell_at(&self, point: Vec2) -> IVec2 {
        (point / self.cell_size + 0.5 * self.size.as_vec2()).floor().as_ivec2()
    }

    /// The middle of `cell`, in the entity's own frame.
    pub fn center_of(&self, cell: IVec2) -> Vec2 {
        (cell.as_vec2() + 0.5 - 0.5 * self.size.as_vec2()) * self.cell_size
    }

    fn index_of(&self, cell: IVec2) -> Option<usize> {
        let [x, y] = [u64::try_from(cell.x).ok()?, u64::try_from(cell.y).ok()?];
        let is_inside = x < self.size.x.into() && y < self.size.y.into();
        is_inside.then(|| usize::try_from(y * u64::from(self.size.x) + x).ok())?
    }

    /// One for each cell, or else loading has gone wrong.
    pub(crate) fn symbols(&self, most: u64) -> Result<&[u8], ShapeError> {
        let expected = count_cells(self.size, most)?;
        let found = self.cells.len() as u64;
        if found == expected {
            return Ok(self.cells.as_bytes());
        }
        self.check_symbols()?;
        Err(ShapeError::WrongCellCount { found, expected })
    }

    pub(crate) fn check_symbols(&self) -> Result<(), ShapeError> {
        let is_known: [bool; 256] = core::array::from_fn(|byte| Tile::from_symbol(char::from(byte as u8)).is_some());
        let Some(index) = self.cells.bytes().position(|byte| !is_known[usize::from(byte)]) else { return Ok(()) };
        let symbol = self.cells[index..].chars().next().unwrap_or_default();
        let columns = self.size.x.max(1) as usize;
        Err(ShapeError::UnknownTile { symbol, cell: IVec2::new((index % columns) as i32, (index / columns) as i32) })
    }
}

fn count_cells(size: UVec2, most: u64) -> Result<u64, ShapeError> {
    let found = size.as_u64vec2().element_product();
    if found > most { Err(ShapeError::TooManyCells { found, most }) } else { Ok(found) }
}

/// One solid cell, 1 × 1.
impl Default for TileCollider {
    fn default() -> Self {
        Self { cell_size: Vec2::ONE, size: UVec2::ONE, cells: Tile::Solid.symbol().into(), journal: default() }
    }
}

/// The cells that were set since the engine last copied a map.
#[derive(Debug, Default)]
pub(crate) struct Journal {
    /// Names that copy, so that a map that was replaced or swapped is not taken for the same one.
    since: Option<u64>,
    cells: Vec<usize>,
}

impl Journal {
    /// With more than this share of its cells set, a map is quicker to compare whole.
    const CELLS_PER_ENTRY: usize = 64;

    fn note(&mut self, index: usize, cell_count: usize) {
        if self.since.is_none() || self.cells.len() > cell_count / Self::CELLS_PER_ENTRY {
            *self = Self::default();
        } else {
            self.cells.push(index);
        }
    }

    /// Starts afresh, and gives `copy` the new name. Returns the cells that were set, if it was kept
    /// since `copy`. With none set, a change must have come some other way.
    pub fn restart(&mut self, copy: &mut u64) -> Option<Vec<usize>> {
        static NEXT_NAME: AtomicU64 = AtomicU64::new(1);
        let old_name = core::mem::replace(copy, NEXT_NAME.fetch_add(1, Ordering::Relaxed));
        let old = core::mem::replace(self, Self { since: Some(*copy), cells: Vec::new() });
        (old.since == Some(old_name) && !old.cells.is_empty()).then_some(old.cells)
    }
}

impl Clone for Journal {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl PartialEq for Journal {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

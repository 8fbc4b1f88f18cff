//! Which cells of a grid a moving box crosses.

use bevy::math::{UVec2, Vec2};

use super::{
    Aabb,
    math::{max, min},
};

/// Equal cells, centred on the origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Grid {
    pub size: UVec2,
    /// From one cell to the next. It is negative along an axis that is mirrored.
    pub pitch: Vec2,
}

impl Grid {
    pub fn half_size(&self) -> Vec2 {
        0.5 * self.size.as_vec2() * self.pitch.abs()
    }

    pub fn center_of(&self, cell: UVec2) -> Vec2 {
        (cell.as_vec2() + 0.5 - 0.5 * self.size.as_vec2()) * self.pitch
    }

    pub fn index_of(&self, cell: UVec2) -> usize {
        cell.y as usize * self.size.x as usize + cell.x as usize
    }

    pub fn cell_of(&self, index: usize) -> UVec2 {
        UVec2::new((index % self.size.x as usize) as u32, (index / self.size.x as usize) as u32)
    }

    /// Calls `visit` with each cell that `bounds` crosses in `limit` times `motion`, near ones first.
    /// It can lower the limit.
    #[inline]
    pub fn march(&self, bounds: Aabb, motion: Vec2, limit: &mut f32, mut visit: impl FnMut(UVec2, &mut f32)) {
        let [a, b] = [bounds.min, bounds.max].map(|corner| corner / self.pitch + 0.5 * self.size.as_vec2());
        let low = a.min(b);
        let high = a.max(b);
        let speed = motion / self.pitch;
        let columns = Lane { low: low.x, high: high.x, speed: speed.x, count: self.size.x };
        let rows = Lane { low: low.y, high: high.y, speed: speed.y, count: self.size.y };
        for row in rows.crossed(0.0, *limit) {
            let (enter, leave) = rows.times_in(row);
            if enter > *limit {
                return;
            }
            for column in columns.crossed(max(enter, 0.0), min(leave, *limit)) {
                if columns.times_in(column).0 > *limit {
                    break;
                }
                visit(UVec2::new(column, row), limit);
            }
        }
    }
}

/// A moving span along one axis, in cells.
struct Lane {
    low: f32,
    high: f32,
    speed: f32,
    count: u32,
}

impl Lane {
    /// In the order that it reaches them.
    #[inline]
    fn crossed(&self, from: f32, to: f32) -> impl Iterator<Item = u32> + use<> {
        let moves = [self.speed * from, self.speed * to];
        // The casts round towards zero, and saturate.
        let start = ((self.low + min(moves[0], moves[1])) as u32).min(self.count);
        let end = ((self.high + max(moves[0], moves[1]) + 1.0) as u32).min(self.count);
        let backwards = self.speed < 0.0;
        (start..end).map(move |cell| if backwards { start + (end - 1 - cell) } else { cell })
    }

    /// When it enters and leaves `cell`.
    #[inline]
    fn times_in(&self, cell: u32) -> (f32, f32) {
        if self.speed == 0.0 {
            return (0.0, f32::MAX);
        }
        let times = [cell as f32 - self.high, cell as f32 + 1.0 - self.low].map(|way| way / self.speed);
        (min(times[0], times[1]), max(times[0], times[1]))
    }
}

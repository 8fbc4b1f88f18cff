//! A set of slots, as runs.

use core::ops::Range;

/// In order, and with gaps between them.
#[derive(Clone, Default)]
pub(crate) struct Spans(Vec<Range<usize>>);

impl Spans {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// `slot` must lie after all the others.
    #[inline]
    pub fn push(&mut self, slot: usize) {
        match self.0.last_mut() {
            Some(last) if last.end == slot => last.end += 1,
            _ => self.0.push(slot..slot + 1),
        }
    }

    /// The runs, cut to `window`.
    #[inline]
    pub fn within(&self, window: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let spans = self.0[self.0.partition_point(|span| span.end <= window.start)..].iter();
        spans.map(move |span| span.start.max(window.start)..span.end.min(window.end)).take_while(|it| !it.is_empty())
    }
}

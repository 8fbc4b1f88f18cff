//! A set of slots, as runs.

use core::ops::Range;

use macro_rules_attribute::macro_rules_derive;

use crate::state::impl_value;

/// In order, and with gaps between them.
#[derive(Clone, Default)]
#[macro_rules_derive(impl_value!)]
pub(crate) struct Spans {
    runs: Vec<Range<usize>>,
}

impl Spans {
    pub fn clear(&mut self) {
        self.runs.clear();
    }

    /// `slot` must lie after all the others.
    #[inline]
    pub fn push(&mut self, slot: usize) {
        match self.runs.last_mut() {
            Some(last) if last.end == slot => last.end += 1,
            _ => self.runs.push(slot..slot + 1),
        }
    }

    pub fn slots(&self) -> impl Iterator<Item = usize> {
        self.runs.iter().cloned().flatten()
    }

    /// The runs, cut to `window`.
    #[inline]
    pub fn within(&self, window: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let spans = self.runs[self.runs.partition_point(|span| span.end <= window.start)..].iter();
        spans.map(move |span| span.start.max(window.start)..span.end.min(window.end)).take_while(|it| !it.is_empty())
    }
}

//! The two sides of a contact.

use crate::engine::{ColliderLabel, ContactReport};

/// The sides and the report, with the second side first if `swap`.
pub(super) fn oriented(
    [first, second]: [ColliderLabel; 2],
    report: ContactReport,
    swap: bool,
) -> ([ColliderLabel; 2], ContactReport) {
    if swap { ([second, first], ContactReport { normal: -report.normal, ..report }) } else { ([first, second], report) }
}

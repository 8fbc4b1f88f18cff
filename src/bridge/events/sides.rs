//! The two sides of a contact.

use crate::engine::{ColliderLabel, Report};

/// The sides and the report, with the second side first if `swap`.
pub(super) fn oriented(
    [first, second]: [ColliderLabel; 2],
    report: Report,
    swap: bool,
) -> ([ColliderLabel; 2], Report) {
    if swap { ([second, first], Report { normal: -report.normal, ..report }) } else { ([first, second], report) }
}

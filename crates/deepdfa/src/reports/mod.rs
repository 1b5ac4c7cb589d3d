//! Answers for people: how a log conforms to a model, and how two logs differ. Each is figures, a text and a page.

mod conformance;
mod conformance_page;
mod diff;
pub(crate) mod html;
mod log;

pub use conformance::{Conformance, StepFigures, Violation};
pub use diff::{Change, ChangeKind, Diff, Side, Trend, diff};
pub use log::{CaseLog, Excerpt, SplitError};

/// So many violations or changes have examples, and are shown in a text or on a page.
const MOST_SHOWN: usize = 50;
const EXAMPLES: usize = 3;

/// Of the values that are known.
fn median(values: &mut Vec<f64>) -> Option<f64> {
    values.retain(|value| !value.is_nan());
    values.sort_unstable_by(f64::total_cmp);
    let upper = values.get(values.len() / 2)?;
    Some(upper.midpoint(values[(values.len() - 1) / 2]))
}

/// Such as `3.5 min`.
fn duration(seconds: f64) -> String {
    #[rustfmt::skip]
    let units = [(86_400.0, "d"), (3600.0, "h"), (60.0, "min"), (1.0, "s"), (1e-3, "ms"), (1e-6, "µs")];
    let Some((length, unit)) = units.into_iter().find(|unit| seconds >= unit.0) else {
        return "0 s".to_owned();
    };
    let number = seconds / length;
    format!("{number:.*} {unit}", usize::from(number < 99.95))
}

/// Such as `3 of 4 (75.00%)`.
fn share(part: usize, whole: usize) -> String {
    format!(
        "{part} of {whole} ({})",
        percent_of(part as f64, whole as f64)
    )
}

fn percent_of(part: f64, whole: f64) -> String {
    match part / whole {
        _ if part == 0.0 => "0%".to_owned(),
        ..0.0001 => "<0.01%".to_owned(),
        1.0.. => "100%".to_owned(),
        share => deepdfa_datasets::wording::percent(share),
    }
}

//! The list that `--suspects` writes.

use std::io;

use deepdfa_datasets::wording::word;

use crate::sheet::Sheet;
use crate::{Suspect, Traces};

/// Of disputed labels, and of disputed outputs.
pub const HEADERS: [&[&str]; 2] = [
    &["id", "label", "prediction", "trace"],
    &["id", "step", "output", "prediction", "last_inputs"],
];
/// The events that are shown up to a suspect output, which has a row to itself.
const EVENTS_SHOWN: usize = 10;

pub fn to_csv(suspects: &[Suspect<'_>], traces: &Traces) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut sheet = Sheet::new(&mut bytes);
    sheet.finish_row(HEADERS[usize::from(traces.kind().is_stepwise())])?;
    for suspect in suspects {
        sheet.origin(traces.origin(suspect.index))?;
        let mut events = traces.word(suspect.index);
        if let Some(step) = suspect.step {
            sheet.number(step)?;
            events = &events[step.saturating_sub(EVENTS_SHOWN)..step];
        }
        let events = word(events.iter().map(|&symbol| traces.alphabet().name(symbol)));
        sheet.finish_row([suspect.observed, suspect.predicted, &events])?;
    }
    Ok(bytes)
}

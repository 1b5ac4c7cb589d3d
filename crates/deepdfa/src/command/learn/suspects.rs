//! The list that `--suspects` writes.

use std::io;

use deepdfa_datasets::wording::word;

use crate::sheet::Sheet;
use crate::{Model, Suspect, Traces};

/// Of disputed labels, of disputed outputs, and of labels that rules or alarms dispute.
pub const HEADERS: [&[&str]; 3] = [
    &["id", "label", "prediction", "trace"],
    &["id", "step", "output", "prediction", "last_inputs"],
    &["id", "label", "prediction", "trace", "reason"],
];
/// The events that are shown up to a suspect output, which has a row to itself.
const EVENTS_SHOWN: usize = 10;

pub fn to_csv(model: &Model, suspects: &[Suspect<'_>], traces: &Traces) -> io::Result<Vec<u8>> {
    let has_reasons = model.automaton.is_plainer_as_rules() || model.automaton.alarms().is_some();
    let reasons = has_reasons.then(|| model.predict(traces));
    let mut bytes = Vec::new();
    let mut sheet = Sheet::new(&mut bytes);
    sheet.finish_row(
        HEADERS[usize::from(traces.kind().is_stepwise()) + 2 * usize::from(reasons.is_some())],
    )?;
    for suspect in suspects {
        sheet.origin(traces.origin(suspect.index))?;
        let mut events = traces.word(suspect.index);
        if let Some(step) = suspect.step {
            sheet.number(step)?;
            events = &events[step.saturating_sub(EVENTS_SHOWN)..step];
        }
        let events = word(events.iter().map(|&symbol| traces.alphabet().name(symbol)));
        let reason = reasons
            .as_ref()
            .map(|own| own.explanation(suspect.index).reason);
        sheet.finish_row(
            [suspect.observed, suspect.predicted, &events]
                .into_iter()
                .chain(reason.as_deref()),
        )?;
    }
    Ok(bytes)
}

//! The training traces whose labels the model disputes.

use anyhow::Result;
use deepdfa::{Dfa, Traces};
use deepdfa_datasets::{Example, classify};

use crate::predict::names;
use crate::wording::{answer, cell, id_cell, word};

/// Rounding beliefs gives many wrong words whose labels are right, so with beliefs a label is
/// disputed only if the model gives it less than this chance.
const UNLIKELY: f64 = 0.05;

pub fn find<'a>(dfa: &Dfa, traces: &'a Traces) -> Vec<Example<'a>> {
    let answers = classify(dfa, traces);
    let is_disputed = |example: &Example<'_>| match traces.beliefs(example.index) {
        None => example.label != answers[example.index],
        Some(beliefs) => {
            let accepted = dfa.acceptance_of_beliefs(beliefs);
            UNLIKELY
                > if example.label {
                    accepted
                } else {
                    1.0 - accepted
                }
        }
    };
    traces.labelled().filter(is_disputed).collect()
}

pub fn to_csv(suspects: &[Example<'_>], traces: &Traces) -> Result<Vec<u8>> {
    let mut table = csv::Writer::from_writer(Vec::new());
    table.write_record(["id", "label", "prediction", "trace"])?;
    for example in suspects {
        table.write_record([
            &id_cell(traces.origin(example.index)),
            answer(example.label),
            answer(!example.label),
            &cell(&word(names(traces, example.index))),
        ])?;
    }
    Ok(table.into_inner()?)
}

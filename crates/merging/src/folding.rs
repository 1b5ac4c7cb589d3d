//! Merging by likelihood as a job that can pause, whatever its score.

use deepdfa_automata::{Output, Table};
use deepdfa_learner::{Interruption, Run};

use crate::beam::{Beam, LikelihoodScore};

/// What merging by likelihood gives.
#[derive(Debug)]
pub struct Folded {
    /// The states that were left. What is not decided loops.
    pub table: Table,
    /// The likeliest output at each site, or the first where none was seen.
    pub outputs: Vec<Output>,
    /// Whether some trace decided each transition.
    pub is_decided: Vec<bool>,
    /// If not, it gave up or reached the most states before every trace was folded in.
    pub is_complete: bool,
}

/// The result if it has ended, and the nodes visited.
type Advance = Result<(Option<Folded>, u64), Interruption>;
type Job = dyn FnMut(u64, &Run<'_>) -> Advance + Send;

/// A prefix tree on its way to an automaton.
pub struct Folding(Box<Job>);

impl Folding {
    pub(crate) fn new<S: LikelihoodScore<Label: Send> + Send + 'static>(
        mut beam: Beam<S>,
        symbols: usize,
        output: fn(S::Label) -> Output,
    ) -> Self {
        Self(Box::new(move |nodes, run| {
            let before = beam.steps();
            let folded = beam.advance(nodes, run)?.map(|(merged, is_complete)| {
                let target = |(edge, next): (usize, &Option<u32>)| {
                    next.map_or(edge / symbols, |next| next as usize)
                };
                let labels = merged.labels.iter();
                Folded {
                    table: Table::new(symbols, merged.transitions.iter().enumerate().map(target)),
                    outputs: labels.map(|label| label.map_or(0, output)).collect(),
                    is_decided: merged.transitions.iter().map(Option::is_some).collect(),
                    is_complete,
                }
            });
            Ok((folded, beam.steps() - before))
        }))
    }

    /// Visits about this many nodes. Gives the result if it has ended, and the nodes that it visited.
    pub fn advance(&mut self, nodes: u64, run: &Run<'_>) -> Advance {
        self.0(nodes, run)
    }

    /// Goes on to the end.
    pub fn finish(mut self, run: &Run<'_>) -> Result<Folded, Interruption> {
        let (folded, _) = self.advance(u64::MAX, run)?;
        Ok(folded.expect("it had no limit"))
    }
}

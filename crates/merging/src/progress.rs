//! Merging by likelihood as a job that can pause, whatever its score.

use deepdfa_automata::{Automaton, Output};
use deepdfa_datasets::Traces;
use deepdfa_learner::{Interruption, Run};

use crate::beam::{Beam, LikelihoodScore};

/// What merging by likelihood gives.
#[derive(Debug)]
#[non_exhaustive]
pub struct Folded {
    /// The states that were left. What is not decided loops, with the first output.
    pub automaton: Automaton,
    /// Whether some trace decided each transition.
    pub is_decided: Vec<bool>,
    /// If not, it gave up or reached the most states before every trace was folded in.
    pub is_complete: bool,
}

/// The result if it has ended, and the nodes visited.
type Advance = Result<(Option<Folded>, u64), Interruption>;
type Job<'a> = dyn FnMut(u64, &Run<'_>) -> Advance + Send + 'a;

/// A prefix tree on its way to an automaton.
pub struct Folding<'a>(Box<Job<'a>>);

impl<'a> Folding<'a> {
    pub(crate) fn new<S: LikelihoodScore<Label: Send> + Send + 'a>(
        mut beam: Beam<S>,
        traces: &'a Traces,
        output: impl Fn(Option<S::Label>) -> Option<Output> + Send + 'a,
    ) -> Self {
        Self(Box::new(move |steps, run| {
            let before = beam.steps();
            let folded = beam.advance(steps, run)?.map(|(merged, is_complete)| {
                let (alphabet, outputs) = (traces.alphabet().clone(), traces.outputs().clone());
                let target = |(edge, next): (usize, &Option<u32>)| {
                    next.map_or(edge / alphabet.len(), |next| next as usize)
                };
                let targets = merged.transitions.iter().enumerate().map(target).collect();
                let sites = merged.labels.iter().copied().map(&output).collect();
                let automaton = Automaton::new(traces.kind(), alphabet, 0, targets, outputs, sites);
                Folded {
                    automaton: automaton.expect("the beam keeps to the most states"),
                    is_decided: merged.transitions.iter().map(Option::is_some).collect(),
                    is_complete,
                }
            });
            Ok((folded, beam.steps() - before))
        }))
    }

    /// Visits about this many nodes. Gives the result if it has ended, and the nodes that it visited.
    pub fn advance(&mut self, steps: u64, run: &Run<'_>) -> Advance {
        self.0(steps, run)
    }

    /// Goes on to the end.
    pub fn finish(mut self, run: &Run<'_>) -> Result<Folded, Interruption> {
        let (folded, _) = self.advance(u64::MAX, run)?;
        Ok(folded.expect("it had no limit"))
    }
}

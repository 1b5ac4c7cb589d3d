//! What is seen along traces: a label at the end, or an output at each step.

use deepdfa_automata::{Alphabet, Kind, Output};

use crate::traces::{Observations, stored};
use crate::{TraceError, Traces};

impl Observations {
    /// Those of one trace. `traces` must be the ones that these belong to.
    #[inline]
    pub fn of(&self, traces: &Traces, index: usize) -> &[Option<Output>] {
        &self.values[self.slots(traces, index)]
    }

    /// The name of an output, if it is known.
    pub fn name(&self, output: Option<Output>) -> Option<&str> {
        output.map(|output| self.outputs.name(output))
    }

    #[inline]
    pub(crate) fn slots(&self, traces: &Traces, index: usize) -> std::ops::Range<usize> {
        if self.kind.is_stepwise() {
            traces.steps(index)
        } else {
            index..index + 1
        }
    }
}

impl Traces {
    /// The same traces, ready to show these outputs, with nothing observed yet. A binary kind
    /// keeps [its own](Kind::two_answers).
    pub fn of_kind(mut self, kind: Kind, outputs: Alphabet) -> Self {
        let slots = if kind.is_stepwise() {
            self.symbol_count()
        } else {
            self.len()
        };
        self.observations = Observations {
            kind,
            outputs: kind.two_answers().cloned().unwrap_or(outputs),
            values: vec![stored(None, kind); slots],
        };
        self
    }

    /// The same traces and labels for another kind. Panics unless both [accept and reject](Kind::is_acceptor).
    pub fn for_acceptor(mut self, kind: Kind) -> Self {
        assert!(self.kind().is_acceptor() && kind.is_acceptor());
        self.observations.kind = kind;
        self
    }

    /// Traces for [`Kind::Rules`] of which none has a label are a log of what is allowed, and so all positive.
    pub fn accepted_if_unlabelled(mut self) -> Self {
        if self.kind() == Kind::Rules && self.informative().next().is_none() {
            self.observations.values.fill(Some(true.into()));
        }
        self
    }

    /// The kind of automaton whose answers these traces show.
    #[inline]
    pub fn kind(&self) -> Kind {
        self.observations.kind
    }

    /// The names of the classes or outputs.
    pub fn outputs(&self) -> &Alphabet {
        &self.observations.outputs
    }

    /// What was seen of a trace: an output for each step, or one label. `None` was not seen.
    #[inline]
    pub fn observed(&self, index: usize) -> &[Option<Output>] {
        self.observations.of(self, index)
    }

    /// The same by name.
    pub fn observed_names(&self, index: usize) -> impl Iterator<Item = Option<&str>> {
        self.observed(index)
            .iter()
            .map(|&output| self.observations.name(output))
    }

    /// Replaces what was seen of a trace.
    pub fn set_observed(
        &mut self,
        index: usize,
        observed: &[Option<Output>],
    ) -> Result<(), TraceError> {
        let (slots, outputs) = (self.observations.slots(self, index), self.outputs().len());
        if observed.len() != slots.len() {
            let (found, expected) = (observed.len(), slots.len());
            return Err(TraceError::WrongOutputCount { found, expected });
        }
        if let Some(&output) = observed
            .iter()
            .flatten()
            .find(|&&o| usize::from(o) >= outputs)
        {
            return Err(TraceError::OutputOutOfRange { output, outputs });
        }
        self.observations.values[slots].copy_from_slice(observed);
        Ok(())
    }

    /// The positions of the traces that show a label or some output.
    pub fn informative(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.len()).filter(|&index| self.observed(index).iter().any(Option::is_some))
    }

    /// The traces that are not labelled as negative or anomalous, with any beliefs rounded.
    pub fn normal(&self) -> Self {
        self.select((0..self.len()).filter(|&index| self.label(index) != Some(false)))
            .rounded()
    }

    /// How often each output was seen.
    pub fn output_counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.outputs().len()];
        for &output in self.observations.values.iter().flatten() {
            counts[usize::from(output)] += 1;
        }
        counts
    }

    /// The same traces with only the outputs that were seen.
    pub fn without_unseen_outputs(mut self) -> Self {
        let (counts, mut seen) = (self.output_counts(), Alphabet::default());
        let renumber =
            |(name, &count): (&String, _)| (count > 0).then(|| seen.intern(name).ok())?;
        let numbers: Vec<_> = self
            .outputs()
            .names()
            .iter()
            .zip(&counts)
            .map(renumber)
            .collect();
        for value in &mut self.observations.values {
            *value = value.and_then(|output| numbers[usize::from(output)]);
        }
        self.observations.outputs = seen;
        self
    }
}

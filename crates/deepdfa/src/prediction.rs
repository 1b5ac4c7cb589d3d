//! What a model makes of traces, and why.

use std::cmp::Reverse;
use std::sync::OnceLock;

use deepdfa_automata::Oddness;
use deepdfa_datasets::{Observations, answers, oddness};
use serde::Serialize;

use crate::fault::Fault;
use crate::stepping::Stepper;
use crate::{
    Automaton, Edit, Kind, Model, StateId, Surprise, Symbol, Traces, WorkflowError, edits,
};

/// A model's answers for some traces. Each method takes a trace's position.
pub struct Predictions<'m, 't> {
    model: &'m Automaton,
    /// The model over the traces' alphabet.
    automaton: Automaton,
    steps: Stepper<'m>,
    traces: &'t Traces,
    answers: Observations,
    /// Of a probabilistic automaton, in place of the answers.
    oddness: Vec<Oddness>,
    ways_on: OnceLock<Vec<Vec<(StateId, Symbol, u64)>>>,
}

/// How a model came to its answer for one trace.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Explanation {
    /// The states from the initial one, as far as the event that settles a rejection, or after
    /// which nothing is known. Rules with no table have none.
    pub path: Vec<usize>,
    /// Why the trace is rejected or anomalous, or has an output that is not known. Otherwise empty.
    pub reason: String,
    /// The fewest edits that would make it pass, if a DFA rejects it only for where it ends.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub edits: Vec<Edit>,
}

/// Where and why a model that has rules rejects a trace.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Breach {
    /// The number of the first rule that it breaks. `None` for a symbol that the model lacks, or where any rule would do.
    pub rule: Option<usize>,
    /// The event, from 1, that settles it. That is the last if it may not end there.
    pub step: usize,
    /// Both in words.
    pub reason: String,
}

impl Model {
    /// The same probabilistic automaton, raising alarms for this share of normal traces.
    pub fn with_false_alarms(mut self, rate: f64) -> Result<Self, WorkflowError> {
        crate::learner::SettingError::check("false_alarms", rate, 0.0..=1.0)?;
        let error = match self.automaton.kind() {
            Kind::Pdfa => WorkflowError::NoPValues,
            _ => WorkflowError::NoAlarms,
        };
        self.automaton = self.automaton.with_false_alarms(rate).ok_or(error)?;
        Ok(self)
    }

    /// Runs the model on each trace. Symbols are matched by name: one that the model lacks rejects
    /// in a DFA, and otherwise leaves the rest unknown.
    pub fn predict<'m, 't>(&'m self, traces: &'t Traces) -> Predictions<'m, 't> {
        let model = &self.automaton;
        let (answers, oddness) = match model.kind() {
            Kind::Pdfa => (
                answers(model, &traces.select([])),
                oddness(model, traces).collect(),
            ),
            _ => (answers(model, traces), Vec::new()),
        };
        Predictions {
            model,
            automaton: model.over(traces.alphabet()),
            steps: Stepper::new(model),
            traces,
            answers,
            oddness,
            ways_on: OnceLock::new(),
        }
    }
}

impl<'m, 't> Predictions<'m, 't> {
    /// An output for each step, or one label: `accept`, `reject`, `normal`, `anomalous` or a class.
    /// `None` is not known.
    pub fn outputs(&self, index: usize) -> impl Iterator<Item = Option<&'m str>> {
        let verdict = (self.oddness.get(index)).map(|&own| Some((own < self.steps.limit).into()));
        let others = verdict.map_or_else(|| self.answers.of(self.traces, index), |_| &[]);
        let outputs = others.iter().copied().chain(verdict);
        outputs.map(|output| output.map(|output| self.model.outputs().name(output)))
    }

    /// The share of traces like a probabilistic automaton's training ones that are at least this odd. One that has only a threshold cannot say.
    pub fn p_value(&self, index: usize) -> Option<f64> {
        Some(self.model.alarms()?.p_value(self.oddness[index]))
    }

    /// The positions of a probabilistic automaton's oddest traces, the oddest first, each with what is oddest about it.
    pub fn oddest(&self, count: usize) -> Vec<(usize, String)> {
        let mut order = Vec::from_iter(0..self.oddness.len());
        order.sort_by_key(|&index| Reverse(self.oddness[index]));
        let mut steps = Stepper::new(self.model);
        let explained = |index: usize| {
            steps.limit = self.steps.limit.min(self.oddness[index]);
            let is_like_most = self.p_value(index).is_some_and(|own| own > 0.5);
            let fault = self.follow(&steps, index, |_| {}).filter(|_| !is_like_most);
            (index, fault.map(|own| own.1.reason()).unwrap_or_default())
        };
        order.into_iter().take(count).map(explained).collect()
    }

    /// The reason for a rejection, an alarm or an unknown output, as far as it is the same for all traces that fail in that way.
    pub fn cause(&self, index: usize) -> Option<String> {
        Some(self.follow(&self.steps, index, |_| {})?.1.cause())
    }

    /// As reasons have it: a drawing's own, or else such as `s0`.
    pub fn state_name(&self, state: usize) -> String {
        let state = self.model.states().nth(state);
        state
            .map(|own| self.steps.state_name(own))
            .unwrap_or_default()
    }

    /// The step, from 1, at which the trace first takes a transition that no training trace took.
    pub fn guessed_from(&self, index: usize) -> Option<usize> {
        Some(self.automaton.first_untaken(self.traces.word(index))? + 1)
    }

    /// Each class of a learned DFA or classifier, with its [probability](Automaton::label_probabilities).
    pub fn probabilities(&self, index: usize) -> Option<Vec<(&'m str, f64)>> {
        let end = self
            .automaton
            .run_from(self.automaton.initial(), self.traces.word(index));
        let classes = self.model.outputs().names().iter().map(String::as_str);
        if let Some(rules) = self
            .model
            .rules()
            .filter(|_| self.model.is_plainer_as_rules())
        {
            // A product has too many states to count in each.
            let counts = rules.endings?[usize::from(self.outputs(index).eq([Some("accept")]))];
            let share =
                |count: u64| (count as f64 + 0.5) / (counts[0] as f64 + counts[1] as f64 + 1.0);
            return Some(classes.zip(counts.map(share)).collect());
        }
        Some(
            classes
                .zip(self.automaton.label_probabilities(end)?)
                .collect(),
        )
    }

    /// A probabilistic automaton's natural log probability of the trace, and its least likely step.
    pub fn surprise<'a>(&self, index: usize) -> Option<(f64, Surprise<'a>)>
    where
        'm: 'a,
        't: 'a,
    {
        let (model, names) = (self.model, || self.traces.names(index));
        let word = names().map(|name| model.alphabet().symbol(name));
        let found = (model.kind() == Kind::Pdfa).then(|| model.likelihood(word))?;
        let least_likely =
            Surprise::at(model, found.state, found.step + 1, names().nth(found.step));
        Some((found.log_probability, least_likely))
    }

    /// The rule that a trace breaks, if the model has rules and rejects it.
    pub fn breach(&self, index: usize) -> Option<Breach> {
        self.model.rules()?;
        let (step, fault, _) = self.follow(&self.steps, index, |_| {})?;
        Some(Breach {
            rule: fault.rule,
            step,
            reason: fault.reason(),
        })
    }

    /// The path, and the reason for a rejection, an alarm or an unknown output.
    pub fn explanation(&self, index: usize) -> Explanation {
        let (model, mut path) = (self.model, Vec::new());
        let has_table = model.kind() != Kind::Rules;
        let found = self.follow(&self.steps, index, |state| {
            path.extend(has_table.then_some(state.index()))
        });
        let names = Vec::from_iter(self.traces.names(index));
        let mended = || {
            let word = Vec::from_iter(
                names
                    .iter()
                    .filter_map(|name| model.alphabet().symbol(name)),
            );
            edits::fewest_edits(
                model,
                self.ways_on.get_or_init(|| edits::ways_on(model)),
                &word,
            )
        };
        let is_mendable = matches!(found, Some((_, _, true))) && model.kind() == Kind::Dfa;
        let edits = is_mendable.then(mended).flatten();
        let reason = match (&found, &edits) {
            (Some((_, fault, _)), Some(edits)) if fault.rule.is_none() => {
                let is_drawn = model.state_name(model.initial()).is_some();
                let place = is_drawn.then(|| fault.reason() + "; ");
                place.unwrap_or_default() + &edits::in_words(edits, &names)
            }
            (Some((_, fault, _)), _) => fault.reason(),
            (None, _) => String::new(),
        };
        Explanation {
            path,
            reason,
            edits: edits.unwrap_or_default(),
        }
    }

    /// Calls `enter` with each state. Gives the first fault, with its step and whether it is the ending's.
    fn follow(
        &self,
        stepper: &Stepper<'_>,
        index: usize,
        mut enter: impl FnMut(StateId),
    ) -> Option<(usize, Fault, bool)> {
        let (mut state, mut memory, mut steps) = (self.model.initial(), stepper.start(), 0);
        enter(state);
        for name in self.traces.names(index) {
            steps += 1;
            let (next, fault) = stepper.step(
                state,
                &mut memory,
                (steps, name),
                self.model.alphabet().symbol(name),
            );
            next.into_iter().for_each(&mut enter);
            if let Some(fault) = fault {
                return Some((steps, fault, false));
            }
            state = next.unwrap_or(state);
        }
        Some((steps, stepper.fault_of_ending(state, &memory, steps)?, true))
    }
}

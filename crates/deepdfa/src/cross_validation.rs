//! How a method does on traces that it has not seen, and how steady its answer is.

use std::fmt;

use deepdfa_automata::{Emission, Table};
use deepdfa_datasets::answers;
use deepdfa_datasets::wording::percent;
use serde::Serialize;

use crate::learner::{Interruption, Progress};
use crate::{Automaton, Evaluation, Kind, LearnError, Learned, Model, Run, Traces, WorkflowError};

/// A random stream of the seed that no learner reaches.
const FOLDS_STREAM: u64 = u64::MAX - 1;

/// Scores on distinct traces, each by a model that was learned without any copy of it.
#[derive(Debug, Clone, Serialize)]
pub struct CrossValidation {
    /// Fewer than were asked for if the run was cancelled.
    pub folds: usize,
    /// See [`Evaluation::accuracy`].
    pub accuracy: Spread,
    /// See [`Evaluation::balanced_accuracy`].
    pub balanced_accuracy: Spread,
    /// A probabilistic automaton's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub perplexity: Option<Spread>,
    /// The states of each fold's model.
    pub states: Vec<usize>,
    /// The folds whose model answers every given trace as the final model does.
    pub agreeing: usize,
    /// Those whose model does so for every possible trace.
    pub identical: usize,
    /// Those that reached the time limit.
    pub cut_short: usize,
}

/// One figure over the folds.
#[derive(Debug, Clone, Serialize)]
pub struct Spread {
    /// Its mean.
    pub mean: f64,
    /// Its sample standard deviation.
    pub deviation: f64,
    /// Its value in each fold.
    pub each: Vec<f64>,
    /// Its mean for one state, which gives the commonest label, or each input's commonest output.
    pub baseline: f64,
}

impl CrossValidation {
    /// The positions in each fold. It fails before anything is learned.
    pub(crate) fn plan(
        traces: &Traces,
        count: usize,
        run: &Run<'_>,
    ) -> Result<Vec<Vec<usize>>, WorkflowError> {
        let folds = traces.folds(count, &mut run.rng(FOLDS_STREAM));
        let is_usable =
            |fold| crate::learner::require_two_outputs(&all_but(traces, &folds, fold)).is_ok();
        let is_enough = folds.len() == count && (0..count).all(is_usable);
        is_enough
            .then_some(folds)
            .ok_or(WorkflowError::TooFewForFolds(count))
    }

    /// `None` if it was cancelled before a fold ended. Each fold has the run's whole time limit.
    pub(crate) fn of(
        model: &Model,
        traces: &Traces,
        folds: &[Vec<usize>],
        learn: impl Fn(&Traces, &Run<'_>) -> Result<(Model, Option<Interruption>), LearnError>,
        run: &Run<'_>,
    ) -> Result<Option<Self>, LearnError> {
        let names = |model: &Model| {
            let given = answers(&model.automaton, traces);
            let all = traces
                .informative()
                .flat_map(|index| given.of(traces, index));
            Vec::from_iter(all.map(|&output| given.name(output).map(str::to_owned)))
        };
        let (final_answers, mut scores, mut states) = (names(model), Vec::new(), Vec::new());
        let (mut agreeing, mut identical, mut cut_short) = (0, 0, 0);
        for (fold, held) in folds.iter().enumerate() {
            run.report(Progress::new(
                "fold",
                fold + 1,
                Some(folds.len()),
                String::new(),
            ));
            let (training, held) = (
                all_but(traces, folds, fold),
                traces.select(held.iter().copied()),
            );
            let (learned, interruption) = match learn(&training, &run.restarted()) {
                Ok((_, Some(Interruption::Cancelled)))
                | Err(LearnError::Interrupted(Interruption::Cancelled)) => break,
                learned => learned?,
            };
            let held = held.once_each(held.unseen(&training));
            if !held.is_empty() {
                scores.push([&learned, &one_state(&training)].map(|model| model.evaluate(&held)));
            }
            states.push(learned.automaton.size());
            agreeing += usize::from(names(&learned) == final_answers);
            identical += usize::from(learned.compare(model) == Ok(None));
            cut_short += usize::from(interruption.is_some());
        }
        let spread = |figure: fn(&Evaluation) -> Option<f64>| {
            let [each, baselines] = [0, 1]
                .map(|side| Vec::from_iter(scores.iter().filter_map(|pair| figure(&pair[side]))));
            let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;
            let squares: f64 = each.iter().map(|value| (value - mean(&each)).powi(2)).sum();
            (!each.is_empty()).then(|| Spread {
                mean: mean(&each),
                deviation: (squares / (each.len() - 1).max(1) as f64).sqrt(),
                baseline: mean(&baselines),
                each,
            })
        };
        let accuracies =
            spread(|score| Some(score.accuracy)).zip(spread(|score| Some(score.balanced_accuracy)));
        Ok(accuracies.map(|(accuracy, balanced_accuracy)| Self {
            folds: states.len(),
            perplexity: spread(|score| score.detection.as_ref()?.perplexity),
            accuracy,
            balanced_accuracy,
            states,
            agreeing,
            identical,
            cut_short,
        }))
    }
}

fn all_but(traces: &Traces, folds: &[Vec<usize>], fold: usize) -> Traces {
    let mut others = [&folds[..fold], &folds[fold + 1..]].concat().concat();
    others.sort_unstable();
    traces.select(others)
}

fn one_state(training: &Traces) -> Model {
    let (kind, symbols, outputs) = (training.kind(), training.alphabet(), training.outputs());
    let kind = if kind.is_acceptor() { Kind::Dfa } else { kind };
    let mut counts = vec![vec![0; outputs.len()]; kind.sites_per_state(symbols.len())];
    for index in training.informative() {
        for (step, output) in training.observed(index).iter().enumerate() {
            let site = if kind == Kind::Mealy {
                training.word(index)[step].into()
            } else {
                0
            };
            output.inspect(|&output| counts[site][usize::from(output)] += 1);
        }
    }
    let commonest = |counts: &Vec<usize>| {
        let output = outputs
            .symbols()
            .max_by_key(|&output| counts[usize::from(output)]);
        output.filter(|_| kind != Kind::Pdfa)
    };
    let emission = Emission::of_kind(kind, symbols.len(), outputs, counts.iter().map(commonest));
    let automaton = Automaton::new(symbols.clone(), Table::one_state(symbols.len()), emission);
    let normal = (kind == Kind::Pdfa).then(|| training.normal());
    let automaton = automaton.expect("it has an output for each site");
    Learned::new(&automaton, normal.as_ref().unwrap_or(training), ())
        .automaton
        .into()
}

impl fmt::Display for CrossValidation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (spread, name, show): (_, _, fn(f64) -> String) = match &self.perplexity {
            Some(perplexity) => (perplexity, "perplexity", |value| format!("{value:.4}")),
            None => (&self.accuracy, "accuracy", percent),
        };
        let [least, most] = [f64::min, f64::max].map(|pick| {
            spread
                .each
                .iter()
                .copied()
                .reduce(pick)
                .map(show)
                .unwrap_or_default()
        });
        let [mean, deviation, baseline] =
            [spread.mean, spread.deviation, spread.baseline].map(show);
        write!(
            f,
            "{name} {mean} ± {deviation} ({least} to {most}) on unseen distinct traces; one state gets {baseline}"
        )
    }
}

//! How a model differs from the one that it was continued from.

use deepdfa_datasets::wording::{count, percent, word};
use serde::Serialize;

use crate::{Difference, Evaluation, Kind, Model, Traces};

/// What learning changed in [`LearnOptions::from`](crate::LearnOptions::from).
#[derive(Debug, Clone, Serialize)]
pub struct Changes {
    /// The earlier model's states, once minimised.
    pub states_before: usize,
    /// Its score on the training traces.
    pub before: Evaluation,
    /// The training traces that it got wrong, and the new model gets right.
    pub fixed: usize,
    /// The reverse.
    pub broken: usize,
    /// The symbols that it lacked.
    pub new_symbols: Vec<String>,
    /// A shortest input on which the two differ. `None` if nothing changed.
    pub difference: Option<Vec<String>>,
    /// What each gives at its end, the earlier first.
    pub answers: Option<[Option<String>; 2]>,
    /// Set if rules were too large to compare, so that `difference` is only among the training traces.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_partial: bool,
}

impl Changes {
    /// The models must be of one kind.
    pub(crate) fn between(earlier: &Model, model: &Model, training: &Traces) -> Self {
        let predictions = [earlier, model].map(|side| side.predict(training));
        let are_right = |index| {
            predictions.each_ref().map(|side| {
                let mut pairs = training.observed_names(index).zip(side.outputs(index));
                pairs.all(|(observed, predicted)| observed.is_none() || observed == predicted)
            })
        };
        let outcomes = Vec::from_iter(training.informative().map(are_right));
        let count_of = |pair| outcomes.iter().filter(|&&own| own == pair).count();
        let is_new = |name: &&String| earlier.automaton.alphabet().symbol(name).is_none();
        let compared = earlier.compare(model);
        // Rules that are too large to compare may still differ on a trace that is at hand.
        let changed = |&index: &usize| {
            predictions[0]
                .outputs(index)
                .ne(predictions[1].outputs(index))
        };
        let at_hand = || {
            let shortest = training
                .informative()
                .filter(changed)
                .min_by_key(|&index| training.word(index).len())?;
            Some(Difference {
                word: training.names(shortest).map(str::to_owned).collect(),
                outputs: predictions
                    .each_ref()
                    .map(|side| side.outputs(shortest).next().flatten()),
            })
        };
        let is_compared = compared.is_ok();
        let difference = compared.unwrap_or_else(|_| at_hand());
        let with_answers = difference
            .as_ref()
            .filter(|_| training.kind() != Kind::Pdfa);
        Self {
            states_before: earlier.automaton.minimized().size(),
            before: earlier.evaluate(training),
            fixed: count_of([false, true]),
            broken: count_of([true, false]),
            new_symbols: model
                .automaton
                .alphabet()
                .names()
                .iter()
                .filter(is_new)
                .cloned()
                .collect(),
            answers: with_answers
                .map(|found| found.outputs.map(|output| output.map(str::to_owned))),
            difference: difference.map(|found| found.word),
            is_partial: !is_compared,
        }
    }

    /// A line for each thing that changed.
    pub(crate) fn lines(&self) -> Vec<String> {
        let Some(difference) = &self.difference else {
            return vec![match self.is_partial {
                true => "the rules, though they answer these traces as before".to_owned(),
                false => "nothing: the earlier model stands".to_owned(),
            }];
        };
        let states = count(self.states_before, "state");
        let (accuracy, fixed, broken) = (
            percent(self.before.accuracy),
            count(self.fixed, "trace"),
            self.broken,
        );
        let spelled = |names: &[String]| match names {
            [] => "the empty one".to_owned(),
            _ => word(names.iter().map(String::as_str)),
        };
        let perplexity = (self.before.detection.as_ref()).and_then(|found| found.perplexity);
        let mut lines = vec![match perplexity {
            Some(perplexity) => {
                format!("it had {states}, and a perplexity of {perplexity:.4} on these traces")
            }
            None => format!(
                "it had {states}, and {accuracy} of these traces right; now right: {fixed}, now wrong: {broken}"
            ),
        }];
        lines.extend(self.answers.as_ref().map(|answers| {
            let [before, now] = answers
                .each_ref()
                .map(|answer| answer.as_deref().unwrap_or("?"));
            format!(
                "a shortest trace that changed, from {before:?} to {now:?}: {}",
                spelled(difference)
            )
        }));
        lines.extend(
            (!self.new_symbols.is_empty())
                .then(|| format!("new symbols: {}", spelled(&self.new_symbols))),
        );
        lines
    }
}

//! Learning within a formula or a model that must hold.

use std::borrow::Cow;

use deepdfa_datasets::wording::count;
use serde::Serialize;
use serde_json::Value;

use crate::methods::{AnyLearner, AnyReport};
use crate::{
    Automaton, LearnError, LearnOptions, Learned, Learner, Model, Origin, Run, Traces,
    WorkflowError, classify,
};

/// A summary lists so many.
const SHOWN: usize = 10;

/// A training trace that is labelled good, and that [`LearnOptions::require`] forbids.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Contradicted {
    /// In JSON, its `id`, `line` or `position`.
    #[serde(flatten, with = "Spelled")]
    pub origin: Origin,
    /// What it breaks, and where.
    pub reason: String,
}

#[derive(Serialize)]
#[serde(remote = "Origin", rename_all = "snake_case")]
enum Spelled {
    Position(usize),
    Line(usize),
    Id(Box<str>),
}

impl Model {
    pub(crate) fn remember(&mut self, required: &Self) {
        let file = required.automaton.to_json(&Value::Null);
        self.learned["required"] = file.parse().expect("a model file is JSON");
    }
}

impl LearnOptions {
    /// The earlier model's requirement as a model file, unless it is replaced or dropped.
    pub(crate) fn inherited(&self) -> Option<&Value> {
        let is_kept = self.require.is_none() && !self.no_require;
        self.from
            .as_ref()
            .filter(|_| is_kept)?
            .learned
            .get("required")
    }

    pub(crate) fn with_earlier_requirement(&self) -> Result<Cow<'_, Self>, WorkflowError> {
        let Some(file) = self.inherited() else {
            return Ok(Cow::Borrowed(self));
        };
        let read = Automaton::from_json(&file.to_string()).map_err(WorkflowError::Inherited);
        let require = Some(read?.0.into());
        Ok(Cow::Owned(Self {
            require,
            ..self.clone()
        }))
    }

    /// The traces that the requirement contradicts, if there is one. Fails if it does not apply to them.
    pub(crate) fn contradicted(
        &self,
        traces: &Traces,
    ) -> Result<Option<Vec<Contradicted>>, WorkflowError> {
        let Some(required) = &self.require else {
            return Ok(None);
        };
        let kinds = [required.automaton.kind(), traces.kind()];
        if let Some(kind) = kinds.into_iter().find(|kind| !kind.is_acceptor()) {
            return Err(WorkflowError::NotRequirable(kind));
        }
        let readable = required.automaton.alphabet().check_reads(traces.alphabet());
        readable.map_err(WorkflowError::Required)?;
        let predictions = required.predict(traces);
        let is_contradicted = |&index: &usize| {
            traces.label(index) == Some(true) && predictions.outputs(index).eq([Some("reject")])
        };
        let each = (0..traces.len())
            .filter(is_contradicted)
            .map(|index| Contradicted {
                origin: traces.origin(index).clone(),
                reason: predictions.explanation(index).reason,
            });
        let each = Vec::from_iter(each);
        if each.len() == traces.labelled().filter(|own| own.label).count() {
            return Err(WorkflowError::AllForbidden(each.into_iter().next()));
        }
        if let Some(Contradicted { origin, reason }) = each.first().filter(|_| self.trust_labels) {
            let why = format!("the requirement forbids them, such as {origin}: {reason}");
            return Err(WorkflowError::Misfit {
                errors: each.len(),
                why,
            });
        }
        Ok(Some(each))
    }

    /// What the learner makes of the traces, less all that the requirement forbids.
    pub(crate) fn learn_with(
        &self,
        learner: &AnyLearner,
        traces: &Traces,
        run: &Run<'_>,
    ) -> Result<Learned<AnyReport>, LearnError> {
        let Some(Model { automaton, .. }) = &self.require else {
            return learner.learn(traces, run);
        };
        // The requirement settles what it forbids, so the learner need not explain that again. It gets the
        // forbidden bad traces only if it would have none. Beliefs may be allowed though their rounding is not.
        let is_allowed = classify(automaton, traces);
        let is_bad = |index| traces.label(index) == Some(false);
        let has_bad = (0..traces.len()).any(|index| is_allowed[index] && is_bad(index));
        let is_given =
            |&index: &usize| is_allowed[index] || traces.has_beliefs() || !has_bad && is_bad(index);
        let learned = learner.learn(&traces.select((0..traces.len()).filter(is_given)), run)?;
        let both = learned.automaton.within(automaton, &traces.used_alphabet());
        let both = both.map_err(LearnError::backend)?;
        let mut result = Learned::new(&both, traces, learned.report);
        // Counting sorted the rules, and the required ones must keep their numbers.
        if let Some((mut rules, order)) = result.automaton.rules().cloned().zip(both.rules()) {
            rules.each.sort_by_cached_key(|rule| {
                let mut uncounted = rule.clone();
                uncounted.counts = None;
                order.each.iter().position(|own| *own == uncounted)
            });
            result.automaton = result
                .automaton
                .with_rules(rules)
                .map_err(LearnError::backend)?;
        }
        Ok(result.interrupted_by(learned.interruption))
    }
}

impl Contradicted {
    /// How many there are, and the first of them.
    pub(crate) fn lines(all: &[Self]) -> Vec<String> {
        let heading = match all.len() {
            0 => "it holds, and no good training trace breaks it".to_owned(),
            some => format!(
                "it holds, against {} labelled good",
                count(some, "training trace")
            ),
        };
        let shown = all.iter().take(SHOWN);
        let shown = shown.map(|own| format!("{}: {}", own.origin, own.reason));
        let more = (all.len() > SHOWN).then(|| {
            format!(
                "and {} more, which are among the suspects",
                all.len() - SHOWN
            )
        });
        [heading].into_iter().chain(shown).chain(more).collect()
    }
}

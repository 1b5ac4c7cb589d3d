use std::fmt;

use deepdfa_automata::Kind;
use deepdfa_datasets::Origin;
use deepdfa_datasets::wording::{count, percent, word};
use deepdfa_learner::Conclusion;
use serde::Serialize;

use crate::Stop;

/// The traces that a summary names, of those that were set aside.
const NAMED: usize = 5;

/// What [`Auto`](crate::Auto) found, and how far to trust it.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct AutoReport {
    /// Whether to trust the automaton.
    pub verdict: Verdict,
    /// Each reason not to. Empty when the verdict is [`Verdict::Trusted`].
    pub doubts: Vec<Doubt>,
    /// Why the search ended.
    pub stop: Stop,
    /// The estimated share of wrong labels, if the automaton is right. `None` with no structure.
    pub wrong_label_share: Option<f64>,
    /// The bits to state the automaton and the labels that it disputes.
    pub description_bits: f64,
    /// How much shorter that is than stating the labels alone. Chance saves `b` bits at most
    /// once in `2^b` times, apart from what the accepted traces pay for as walks.
    pub saved_bits: f64,
    /// The training runs that were begun.
    pub starts: usize,
    /// The independent attempts that reached this same automaton.
    pub agreeing_starts: usize,
    /// The transitions that too few traces take to be sure of. Those of a product follow from its rules.
    pub thin_transitions: usize,
    /// The share of new traces from the same source that it would get wrong for want of evidence on its
    /// transitions. A rule that it misses comes on top. `None` if the traces are too few to say.
    pub expected_error: Option<f64>,
    /// With [`Doubt::SharedRun`], the symbols that disputed traces have in a row.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shared_run: Option<Vec<String>>,
    /// Of a probabilistic automaton: whether whole traces recur more than their steps explain.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub has_replays: Option<bool>,
    /// Of a probabilistic automaton: the training traces that look like anomalies, and that its alarms do not take for normal.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub set_aside: Option<Vec<Origin>>,
    /// With no structure in labels or outputs: what was found all the same.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub without_structure: Option<Guessing>,
    /// Of rules from a log with no labels: the share that they reject of the edited traces that they were fitted against.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rejected_edits: Option<f64>,
    #[serde(skip)]
    pub(crate) kind: Kind,
}

/// How an automaton that does not pay for itself compares with a guess, on the training traces.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Guessing {
    /// The share of the labels or outputs that it gives.
    pub accuracy: f64,
    /// The share that has the commonest value.
    pub commonest_share: f64,
    /// Whether what it gets wrong depends on the traces more than chance explains.
    pub is_predictable: bool,
}

impl fmt::Display for Guessing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (own, commonest) = (percent(self.accuracy), percent(self.commonest_share));
        write!(
            f,
            "the model gives {own} of the training labels, and the commonest label alone {commonest}; "
        )?;
        f.write_str(match self.is_predictable {
            true => "the rest do depend on the traces, so more traces or another sort of model may do better",
            false => "no sign was seen that the rest depend on the traces",
        })
    }
}

impl Conclusion for AutoReport {
    fn ending(&self) -> String {
        self.stop.to_string()
    }

    fn findings(&self) -> Vec<(&'static str, String)> {
        let noise = |share| format!("about {} of labels look wrong", percent(share));
        let noise = self.wrong_label_share.map(|share| ("noise", noise(share)));
        let verdict = match (self.verdict, self.doubts.contains(&Doubt::CutShort)) {
            (Verdict::NoStructure, true) => "found no structure before it was cut short".to_owned(),
            (Verdict::NoStructure, _) if self.doubts.contains(&Doubt::MemoryLimit) => {
                "found no structure in the memory that it was allowed".to_owned()
            }
            (Verdict::NoStructure, _) if self.kind == Kind::Pdfa => {
                "found no structure: a step seems not to depend on those before it, or there are too few traces".to_owned()
            }
            (Verdict::NoStructure, _) if self.kind == Kind::Rules => {
                "found no structure: no rule tells these traces from edits of them, or they are too few".to_owned()
            }
            (verdict, _) => verdict.to_string(),
        };
        let doubts = self.doubts.iter().map(|doubt| ("doubt", doubt.to_string()));
        let replays = "whole traces recur more than chance explains, so copies count in full in the probabilities, and less in the states";
        let replays = (self.has_replays == Some(true)).then(|| ("repeats", replays.to_owned()));
        let edits = |share| {
            format!(
                "few traces or none are labelled as bad, so edited ones stood in: the rules reject {} of those, and some edits are harmless",
                percent(share)
            )
        };
        let findings = noise
            .into_iter()
            .chain(replays)
            .chain(self.rejected_edits.map(|share| ("contrast", edits(share))))
            .chain([("verdict", verdict)])
            .chain(
                self.without_structure
                    .map(|found| ("found", found.to_string())),
            )
            .chain(doubts);
        let reworded = |(heading, text): (_, String)| {
            (heading, text.replace("label", self.kind.observation()))
        };
        // The run is the user's own text, so it is not reworded.
        let run =
            (self.shared_run.iter()).map(|run| ("the run", word(run.iter().map(String::as_str))));
        let aside = self
            .set_aside
            .iter()
            .filter(|own| !own.is_empty())
            .map(|aside| {
                let named =
                    Vec::from_iter(aside.iter().take(NAMED).map(Origin::to_string)).join(", ");
                let (traces, more) = (
                    count(aside.len(), "odd training trace"),
                    if aside.len() > NAMED {
                        " and others"
                    } else {
                        ""
                    },
                );
                (
                    "set aside",
                    format!("{traces}, whose like will raise alarms: {named}{more}"),
                )
            });
        aside.chain(findings.map(reworded)).chain(run).collect()
    }
}

/// How far the evidence supports an automaton.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// Nothing speaks against it.
    Trusted,
    /// It explains the labels, and there are [`Doubt`]s.
    Doubtful,
    /// It explains the labels no better than chance would.
    NoStructure,
    /// A model of normal traces alone that beats chance. No labels could show it right.
    Estimated,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Trusted => "trusted: it should hold on new traces from the same source",
            Self::Doubtful => "doubtful: check it on held-out traces before relying on it",
            Self::Estimated => "estimated: check its false alarms on other normal traces before relying on it",
            Self::NoStructure => {
                "found no structure: nothing that was tried explains enough of the labels to pay for its size, with these traces and limits"
            }
        })
    }
}

/// A reason not to trust an automaton.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Doubt {
    /// The labels barely pay for an automaton of this size.
    FewTraces,
    /// Only one attempt reached it.
    Unconfirmed,
    /// Transitions that rest on few traces or none would make errors on new ones.
    ThinTransitions,
    /// The disputed labels are not spread like noise.
    ClusteredErrors,
    /// So many labels are disputed that they may hide a larger automaton.
    ManyDisputed,
    /// Another automaton describes the labels nearly as well.
    CloseRival,
    /// The limit on states may have kept out a better automaton.
    StateLimit,
    /// The search did not finish.
    CutShort,
    /// Long traces are disputed more often than short ones.
    LongTraces,
    /// Disputed traces have the same symbols in a row.
    SharedRun,
    /// Accepted traces seem to have events lost, added or swapped.
    GarbledEvents,
    /// The states count, and the traces would allow the count to go on.
    OpenCount,
    /// Beliefs leave most of the labels open under this automaton.
    UncertainSymbols,
    /// Part of the search did not fit in the memory that it was allowed.
    MemoryLimit,
    /// One of two answers is disputed more often than the other.
    OneSidedErrors,
    /// A trace's symbols and pairs of symbols help to tell whether it is disputed.
    PredictableErrors,
}

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::FewTraces => "the traces are too few to pin down an automaton of this size; add more",
            Self::Unconfirmed => "no second start reached this automaton; compare it with another seed's",
            Self::ThinTransitions => "new traces will often take transitions that few or none took here; add varied traces",
            Self::ClusteredErrors => {
                "the disputed labels cluster, so the automaton may miss a rule or the noise is uneven; read the suspects"
            }
            Self::ManyDisputed => "over a quarter of the labels are disputed; unless the data is that noisy, a larger automaton was missed",
            Self::CloseRival => "another automaton explains the labels nearly as well; add more traces",
            Self::StateLimit => "the limit on states may keep out a better automaton; raise it",
            Self::MemoryLimit => "a cap on memory kept out part of the search; allow it more",
            Self::LongTraces => "long traces are disputed most, so events may be lost or extra, or the rule may count, which no automaton can; read the suspects",
            Self::SharedRun => "disputed traces share a run of symbols, which points to a rule and not to noise; read the suspects",
            Self::GarbledEvents => "accepted traces seem to have lost, extra or swapped events, so the rare steps that this explains were left out; read the suspects",
            Self::OpenCount => "the states count one symbol against another, and no trace shows where the count ends; if it has no end, longer traces will be misjudged",
            Self::UncertainSymbols => "the symbols are so uncertain that most labels stay open; check it on traces whose symbols are known",
            Self::OneSidedErrors => "one answer is disputed more often than the other, so it may miss a rule, unless the wrong labels are mostly of one class; read the suspects",
            Self::PredictableErrors => "the symbols of a trace help to tell whether it is disputed, which points to a rule and not to noise; read the suspects",
            Self::CutShort => "the search was cut short; give it more time",
        })
    }
}

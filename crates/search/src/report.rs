use std::fmt;

use deepdfa_automata::Kind;
use deepdfa_datasets::wording::{percent, word};
use deepdfa_learner::{Conclusion, Interruption};
use serde::Serialize;

/// What [`Auto`](crate::Auto) found, and how far to trust it.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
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
    /// once in `2^b` times.
    pub saved_bits: f64,
    /// The training runs that were begun.
    pub starts: usize,
    /// The independent attempts that reached this same automaton.
    pub agreeing_starts: usize,
    /// The transitions that too few traces take to be sure of.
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
    #[serde(skip)]
    pub(crate) kind: Kind,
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
            (verdict, _) => verdict.to_string(),
        };
        let doubts = self.doubts.iter().map(|doubt| ("doubt", doubt.to_string()));
        let replays = "whole traces recur more than chance explains, so copies count in the probabilities but not in the states";
        let replays = (self.has_replays == Some(true)).then(|| ("repeats", replays.to_owned()));
        let findings = noise
            .into_iter()
            .chain(replays)
            .chain([("verdict", verdict)])
            .chain(doubts);
        let reworded = |(heading, text): (_, String)| {
            (heading, text.replace("label", self.kind.observation()))
        };
        // The run is the user's own text, so it is not reworded.
        let run =
            (self.shared_run.iter()).map(|run| ("the run", word(run.iter().map(String::as_str))));
        findings.map(reworded).chain(run).collect()
    }
}

/// How far the evidence supports an automaton.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Verdict {
    /// Nothing speaks against it.
    Trusted,
    /// It explains the labels, and there are [`Doubt`]s.
    Doubtful,
    /// It explains the labels no better than chance would.
    NoStructure,
    /// A probabilistic automaton that beats chance. Its probabilities are never exact.
    Estimated,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Trusted => "trusted: it should hold on new traces from the same source",
            Self::Doubtful => "doubtful: check it on held-out traces before relying on it",
            Self::Estimated => "estimated: check its false alarms on other normal traces before relying on it",
            Self::NoStructure => {
                "found no structure: the labels look random, or the automaton is too large for these traces and limits"
            }
        })
    }
}

/// A reason not to trust an automaton.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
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
            Self::CutShort => "the search was cut short; give it more time",
        })
    }
}

/// Why the search ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stop {
    /// Independent starts agreed or a tiny automaton fitted every label, and further work found nothing better.
    Agreement,
    /// Nothing better was found for a long while.
    NoProgress,
    /// It did the most work that it gives to data of this size.
    WorkLimit,
    /// The time was up.
    TimeLimit,
    /// The caller cancelled it.
    Cancelled,
    /// No edit of a probabilistic automaton shortened its description.
    Converged,
}

impl Stop {
    pub(crate) fn of_interruption(interruption: Option<Interruption>) -> Option<Self> {
        Some(if interruption? == Interruption::Cancelled {
            Self::Cancelled
        } else {
            Self::TimeLimit
        })
    }
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Agreement => "the answer was confirmed, and more work found nothing better",
            Self::NoProgress => "nothing better was found for a long while",
            Self::WorkLimit => "it did the most work that it gives to data of this size",
            Self::TimeLimit => "the time limit was reached",
            Self::Cancelled => "it was cancelled",
            Self::Converged => "no further edit described the traces better",
        })
    }
}

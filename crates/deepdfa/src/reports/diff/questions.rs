//! What is asked of each case. A question has one answer for a case, or none if it does not apply, so that
//! cases are the units of every test. Questions are chosen from both logs together, blind to a case's side.

use super::ChangeKind;

/// A position among the names of both logs.
pub(super) type Step = u32;
/// Stands before a case's first event and after its last.
pub(super) const EDGE: Step = Step::MAX;

#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Question {
    Has(Step),
    /// Of the cases with the second: has it the first?
    Accompanies(Step, Step),
    /// Has it at least one of two steps that between them are in most cases?
    Either(Step, Step),
    /// Of the cases with both: does the first begin earlier?
    Precedes(Step, Step),
    /// Of the cases with both: does the first come after the last of the second?
    Answers(Step, Step),
    /// Of the cases with both: has it more of the first?
    Outnumbers(Step, Step),
    /// Of the cases with the step: has it more than so many?
    Repeats(Step, f64),
    /// Of the cases in which the outer two are neighbours, or have only the middle one between: are they neighbours?
    Skips([Step; 3]),
    /// Of the cases with the first, or with the second if the first is the start: are they neighbours?
    Follows([Step; 2]),
    /// Of the cases with a time for the step: is its median longer than this?
    Waits(Step, f64),
    /// Likewise, for how long its spans take.
    Takes(Step, f64),
}

impl Question {
    /// The steps that it names, with those first that a change would be put down to, and the number of those.
    pub fn steps(self) -> (Vec<Step>, usize) {
        let (mut steps, subjects) = match self {
            Self::Has(step)
            | Self::Repeats(step, _)
            | Self::Waits(step, _)
            | Self::Takes(step, _) => (vec![step], 1),
            Self::Accompanies(step, other) | Self::Either(step, other) => (vec![step, other], 1),
            Self::Precedes(a, b)
            | Self::Answers(a, b)
            | Self::Outnumbers(a, b)
            | Self::Follows([a, b]) => (vec![a, b], 2),
            Self::Skips([from, step, to]) => (vec![step, from, to], 1),
        };
        steps.retain(|&step| step != EDGE);
        steps.dedup();
        let subjects = subjects.min(steps.len());
        (steps, subjects)
    }

    pub fn kind(self) -> ChangeKind {
        match self {
            Self::Has(_) => ChangeKind::Step,
            Self::Accompanies(..) | Self::Either(..) => ChangeKind::Rule,
            Self::Precedes(..) | Self::Answers(..) => ChangeKind::Order,
            Self::Outnumbers(..) | Self::Repeats(..) => ChangeKind::Count,
            Self::Skips(_) | Self::Follows(_) => ChangeKind::Neighbours,
            Self::Waits(..) | Self::Takes(..) => ChangeKind::Time,
        }
    }
}

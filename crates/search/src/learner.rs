use deepdfa_automata::{Dfa, Kind};
use deepdfa_datasets::Traces;
use deepdfa_datasets::learner::{
    Interruption, LearnError, Learned, LearnedAutomaton, Learner, Run, SettingError,
    require_both_classes, require_consistent_labels, training_set,
};

use crate::candidate::Candidate;
use crate::context::{Context, SECOND, Work};
use crate::distinct_traces::DistinctTraces;
use crate::machine::Machine;
use crate::merging::merge_exactly;
use crate::repair::Repair;
use crate::search::Search;
use crate::{AutoReport, AutoSettings, Stop, unlabelled, verdict};

/// The default learner. It needs no dev set, no noise rate and no size, and stops by itself.
#[derive(Debug, Clone, Default)]
pub struct Auto {
    settings: AutoSettings,
}

impl Auto {
    /// Validates the settings.
    pub fn new(settings: AutoSettings) -> Result<Self, SettingError> {
        SettingError::check("states", settings.states.unwrap_or(1), 1..=Dfa::MAX_STATES)?;
        Ok(Self { settings })
    }

    fn search(&self, traces: &Traces, run: &Run<'_>) -> Result<(Machine, AutoReport), LearnError> {
        let sample = if self.settings.trust_labels {
            require_consistent_labels(traces)?;
            DistinctTraces::new(&traces.clone().rounded())
        } else {
            DistinctTraces::new(traces)
        };
        let context = Context::new(sample, &self.settings, run);
        // An exact fit first, if one comes quickly, so that a search cut short has one to return.
        let merge = || {
            merge_exactly(&context, Some(2 * SECOND as Work), run)
                .ok()?
                .0
        };
        let quick_fit = self.settings.trust_labels.then(merge).flatten();
        let mut findings = Search::new(&context).run()?;
        if self.settings.trust_labels && findings.best.errors > 0.0 {
            findings.best = exact_fit(&context, findings.best, quick_fit)?;
            findings.finders.clear();
        }
        let report = verdict::report(&context, &findings, traces);
        Ok((findings.best.machine, report))
    }
}

impl Learner for Auto {
    type Report = AutoReport;

    fn learn(&self, traces: &Traces, run: &Run<'_>) -> Result<Learned<AutoReport>, LearnError> {
        require_both_classes(traces)?;
        self.learn_automaton(traces, run)?.into_dfa()
    }

    fn learn_automaton(
        &self,
        traces: &Traces,
        run: &Run<'_>,
    ) -> Result<LearnedAutomaton<AutoReport>, LearnError> {
        let traces = &*training_set(traces)?;
        let (machine, report) = if traces.kind() != Kind::Pdfa {
            self.search(traces, run)?
        } else if self.settings.trust_labels {
            let (setting, kind) = ("trust_labels", Kind::Pdfa);
            return Err(LearnError::SettingNotForKind { setting, kind });
        } else {
            unlabelled::search(traces, &self.settings, run)?
        };
        let interruption = match report.stop {
            Stop::TimeLimit => Some(Interruption::OutOfTime),
            Stop::Cancelled => Some(Interruption::Cancelled),
            _ => None,
        };
        let mut learned = LearnedAutomaton::new(&machine.to_automaton(traces), traces, report);
        learned.interruption = interruption;
        Ok(learned)
    }
}

/// The shorter exact fit of two: the best automaton grown to take in its errors, and state merging's.
fn exact_fit(
    context: &Context<'_>,
    best: Candidate,
    quick_fit: Option<Machine>,
) -> Result<Candidate, LearnError> {
    let mut repair = Repair::new(context, context.sample.all());
    repair.labels.trusted = true;
    let grown = repair.apply(best.machine, &mut 0);
    let merge = || merge_exactly(context, None, context.run).map(|(fit, _)| fit);
    let merged = match quick_fit.map_or_else(merge, |fit| Ok(Some(fit))) {
        Err(error) if grown.errors > 0.0 => return Err(error),
        merged => merged.unwrap_or_default(),
    };
    let grown = (grown.errors == 0.0).then_some(grown.machine);
    let states = context.most_states();
    let allowed = merged
        .into_iter()
        .chain(grown)
        .filter(|machine| machine.states() <= states);
    let scored = allowed.map(|machine| Candidate::scored(machine, 0.0, context.labels()));
    let shortest = scored.min_by(|a, b| a.bits.total_cmp(&b.bits));
    shortest.ok_or(LearnError::NoFit { states })
}

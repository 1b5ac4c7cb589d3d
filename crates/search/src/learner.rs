use std::borrow::Cow;
use std::sync::atomic::AtomicBool;

use deepdfa_automata::{Automaton, Dfa, Kind};
use deepdfa_datasets::Traces;
use deepdfa_learner::{
    Interruption, LearnError, Learned, LearnedAutomaton, Learner, Run, SettingError,
    require_both_classes, require_consistent_labels, training_set,
};

use crate::context::{Context, SECOND, Work};
use crate::disputes::Pattern;
use crate::distinct_traces::DistinctTraces;
use crate::exact_fit::{exact_fit, with_fewest_states};
use crate::garbling::ungarbled;
use crate::machine::Machine;
use crate::merging::merge_exactly;
use crate::repair::Repair;
use crate::sharpening::sharpened;
use crate::verdict::{Findings, is_small_sample};
use crate::{AutoReport, AutoSettings, Stop, disputes, stages, unlabelled, verdict};

/// The default learner. It needs no dev set, no noise rate and no size, and stops by itself.
#[derive(Debug, Clone, Default)]
pub struct Auto {
    settings: AutoSettings,
    earlier: Option<Automaton>,
}

impl Auto {
    /// Validates the settings.
    pub fn new(settings: AutoSettings) -> Result<Self, SettingError> {
        SettingError::check("states", settings.states.unwrap_or(1), 1..=Dfa::MAX_STATES)?;
        Ok(Self {
            settings,
            earlier: None,
        })
    }

    /// Starts from an automaton of the traces' kind, and changes it as little as they ask, unless
    /// another explains them clearly better. Symbols and outputs are matched by name.
    pub fn starting_from(self, earlier: Automaton) -> Self {
        Self {
            earlier: Some(earlier),
            ..self
        }
    }

    /// Also says whether the answer is the earlier automaton, amended.
    fn search(
        &self,
        traces: &Traces,
        run: &Run<'_>,
    ) -> Result<(Machine, AutoReport, bool), LearnError> {
        let sample = if self.settings.trust_labels {
            require_consistent_labels(traces)?;
            DistinctTraces::new(&traces.clone().rounded())
        } else {
            DistinctTraces::new(traces)
        };
        let context = Context::new(sample, &self.settings, run);
        let (context, sketch) = if context.sample.traces.has_beliefs() {
            sharpened(context)?
        } else {
            (context, None)
        };
        // An exact fit first, if one comes quickly, so that a search cut short has one to return.
        let merge = || merge_exactly(&context, Some(2 * SECOND as Work)).ok()?;
        let quick_fit = self.settings.trust_labels.then(merge).flatten();
        let earlier = (self.earlier.as_ref()).map(|earlier| Machine::translated(earlier, traces));
        let mut findings = stages::search(&context, earlier.clone().or(sketch))?;
        let mut answer = None;
        if self.settings.trust_labels && findings.best.errors > 0.0 {
            answer = Some(exact_fit(&context, findings.best.clone(), quick_fit)?);
        }
        let best = answer.as_ref().unwrap_or(&findings.best);
        let amended = earlier.and_then(|earlier| {
            Repair::new(&context, context.sample.all()).amended(&context, earlier, best)
        });
        let is_amended = amended.is_some();
        if is_amended {
            answer = amended;
        } else if best.errors == 0.0 && is_small_sample(&context, best) {
            answer = with_fewest_states(&context, best.machine.states() - 1).or(answer);
        }
        if let Some(best) = answer.filter(|answer| answer.machine != findings.best.machine) {
            let words = context.sample.all();
            let is_alike = best.machine.disagreement(&findings.best.machine, words) == 0.0;
            findings = Findings {
                pattern: disputes::pattern(&best.machine, words),
                finders: if is_alike { findings.finders } else { 0 },
                best,
                ..findings
            };
        }
        if !is_amended && let Some(best) = ungarbled(&context, &findings.best) {
            (findings.best, findings.pattern) = (best, Some(Pattern::Garbled));
            findings.rival_bits = f64::INFINITY;
        }
        findings.is_amended = is_amended;
        let report = verdict::report(&context, &findings, traces);
        Ok((findings.best.machine, report, is_amended))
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
        let shortage = AtomicBool::new(false);
        let run = &run.noting_shortage(&shortage);
        let (mut traces, earlier) = (training_set(traces)?, self.earlier.as_ref());
        if let Some(earlier) = earlier.filter(|earlier| earlier.kind() != traces.kind()) {
            return Err(LearnError::OtherKind {
                earlier: earlier.kind(),
                kind: traces.kind(),
            });
        }
        let (machine, report, is_amended) = if traces.kind() != Kind::Pdfa {
            if let Some(earlier) = earlier {
                traces = Cow::Owned(traces.with_names_of(earlier).map_err(LearnError::backend)?);
            }
            self.search(&traces, run)?
        } else if self.settings.trust_labels {
            let (setting, kind) = ("trust_labels", Kind::Pdfa);
            return Err(LearnError::SettingNotForKind { setting, kind });
        } else {
            let (machine, report) = unlabelled::search(&traces, earlier, &self.settings, run)?;
            (machine, report, false)
        };
        let interruption = match report.stop {
            Stop::TimeLimit => Some(Interruption::OutOfTime),
            Stop::Cancelled => Some(Interruption::Cancelled),
            _ => None,
        };
        let mut learned = LearnedAutomaton::amending(
            earlier.filter(|_| is_amended),
            &machine.to_automaton(&traces),
            &traces,
            report,
        );
        learned.interruption = interruption;
        Ok(learned)
    }
}

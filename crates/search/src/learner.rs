use std::borrow::Cow;
use std::sync::atomic::AtomicBool;

use deepdfa_automata::{Automaton, Kind, Rules};
use deepdfa_datasets::{Traces, option, with_alarms};
use deepdfa_learner::{
    LearnError, Learned, Learner, Progress, Run, SettingError, require_consistent_labels,
    training_set,
};

use crate::code::CONVINCING_BITS;
use crate::context::{Context, Work};
use crate::copies::search_heeding_copies;
use crate::disputes::Clustering;
use crate::emission::Machine;
use crate::evidence::Evidence;
use crate::normality::{tested_rules, with_replays};
use crate::replays::better_reading;
use crate::scheduler::search;
use crate::sharpening::sharpened;
use crate::verdict::{self, Findings, is_small_sample};
use crate::{AutoReport, AutoSettings, Stop, Verdict, answer, only_rules};

/// The default learner. It needs no dev set, no noise rate and no size, and stops by itself.
#[derive(Debug, Clone, Default)]
pub struct Auto {
    settings: AutoSettings,
    earlier: Option<Automaton>,
}

impl Auto {
    /// Validates the settings.
    pub fn new(settings: AutoSettings) -> Result<Self, SettingError> {
        SettingError::check(
            "states",
            settings.states.unwrap_or(1),
            1..=Automaton::MAX_STATES,
        )?;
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
    fn explain_labels(
        &self,
        traces: &Traces,
        run: &Run<'_>,
    ) -> Result<(Automaton, AutoReport, bool), LearnError> {
        let trusts_labels = self.settings.trust_labels;
        let evidence = if trusts_labels {
            require_consistent_labels(traces)?;
            Evidence::new(&traces.clone().rounded())
        } else {
            Evidence::new(traces)
        };
        let context = Context::new(evidence, &self.settings, run);
        let (context, sketch) = if context.evidence.traces.has_beliefs() {
            sharpened(context)?
        } else {
            (context, None)
        };
        // An exact fit first, if one comes quickly, so that a search cut short has one to return.
        let merge = || answer::merged_exactly(&context, true).ok()?;
        let quick_fit = trusts_labels.then(merge).flatten();
        let earlier = (self.earlier.as_ref()).map(|earlier| Machine::of(earlier, traces));
        let (context, mut standings, stop) =
            search_heeding_copies(context, earlier.clone().or(sketch))?;

        let mut best = (standings.best.with_table()).unwrap_or_else(|| standings.best.clone());
        if trusts_labels && best.errors > 0.0 {
            let table = if best.machine.has_table() {
                &best
            } else {
                &standings.best_table
            };
            best = answer::exact_fit(&context, table, quick_fit)?;
        }
        let amended = earlier.and_then(|earlier| answer::amended(&context, &earlier, &best));
        let is_amended = amended.is_some();
        let fewest = || {
            let is_open =
                best.errors == 0.0 && best.machine.has_table() && is_small_sample(&context, &best);
            is_open.then(|| answer::with_fewest_states(&context, best.machine.states() - 1))?
        };
        let best = amended.or_else(fewest).unwrap_or(best);
        let ungarbled = (!is_amended)
            .then(|| answer::ungarbled(&context, &best))
            .flatten();
        let garbled = ungarbled.as_ref().map(|_| Clustering::Garbled);
        standings.overrule(&context, ungarbled.unwrap_or(best));
        let findings = Findings {
            clustering: garbled.or_else(|| standings.clustering(context.evidence.all()).cloned()),
            standings,
            stop,
            is_amended,
        };
        let report = verdict::report(&context, &findings, traces);
        Ok((
            answer::automaton(&findings.standings.best, traces),
            report,
            is_amended,
        ))
    }

    /// The traces are the normal ones.
    fn learn_normality(
        &self,
        traces: &Traces,
        run: &Run<'_>,
    ) -> Result<Learned<AutoReport>, LearnError> {
        if self.settings.trust_labels {
            let (setting, kind) = (option("trust_labels"), Kind::Pdfa);
            return Err(LearnError::SettingNotForKind { setting, kind });
        }
        let replayed = (self.earlier.as_ref())
            .map(|earlier| with_replays(traces, earlier, run))
            .transpose()?;
        let (counted, new) = (replayed.as_ref().unwrap_or(traces), traces.len());
        // Earlier alarms have exact counts, which drawn traces would only blur.
        let earlier = self.earlier.as_ref().and_then(Automaton::alarms);
        let (automaton, report) = self.explain_steps(counted, run)?;
        let rules = match earlier {
            Some(_) => Rules::default(),
            None => tested_rules(counted, &self.settings, run)?,
        };
        let mut learned = Learned::new(&automaton, counted, report);
        let (automaton, aside) =
            with_alarms(learned.automaton, counted, rules, earlier.zip(Some(new)));
        let own = aside.into_iter().filter(|&index| index < new);
        learned.report.set_aside = Some(own.map(|index| traces.origin(index).clone()).collect());
        (learned.automaton, learned.interruption) = (automaton, learned.report.stop.interruption());
        Ok(learned)
    }

    fn explain_steps(
        &self,
        traces: &Traces,
        run: &Run<'_>,
    ) -> Result<(Automaton, AutoReport), LearnError> {
        let (context, sketch, has_replays) = better_reading(traces, &self.settings, run)?;
        let detail = format!("repairing {} states", sketch.states());
        run.report(Progress::new("start", 1, None, detail));
        let earlier = (self.earlier.as_ref()).map(|earlier| Machine::of(earlier, traces));
        let (standings, stop) = search(&context, earlier.into_iter().chain([sketch]), Work::MAX)?;
        let best = standings.best;
        // A poor automaton makes any repeats look like replays.
        let is_hampered = stop != Stop::Converged || context.most_states() == best.machine.states();
        let report = verdict::estimate(&context, &best, has_replays && !is_hampered, stop);
        Ok((
            answer::with_likely_guesses(best.machine, &context).to_automaton(traces),
            report,
        ))
    }
}

impl Learner for Auto {
    type Report = AutoReport;

    fn learn(&self, traces: &Traces, run: &Run<'_>) -> Result<Learned<AutoReport>, LearnError> {
        let shortage = AtomicBool::new(false);
        let run = &run.noting_shortage(&shortage);
        let (mut traces, earlier) = (training_set(traces)?, self.earlier.as_ref());
        let has_rules =
            traces.kind().is_acceptor() && earlier.is_some_and(|own| own.rules().is_some());
        if let Some(earlier) = earlier.filter(|own| own.kind() != traces.kind() && !has_rules) {
            return Err(LearnError::OtherKind {
                earlier: earlier.kind(),
                kind: traces.kind(),
            });
        }
        if traces.kind() == Kind::Pdfa {
            return self.learn_normality(&traces, run);
        }
        if let Some(earlier) = earlier {
            traces = Cow::Owned(traces.with_names_of(earlier).map_err(LearnError::backend)?);
        }
        // A product is continued by its rules, unless its table is to be limited.
        let is_product = |own: &Automaton| {
            own.kind() == Kind::Rules || own.is_plainer_as_rules() && self.settings.states.is_none()
        };
        let (automaton, report, is_amended) =
            if traces.kind() == Kind::Rules || earlier.is_some_and(is_product) {
                let (automaton, report) = only_rules::learn(&traces, earlier, &self.settings, run)?;
                let is_open = matches!(report.verdict, Verdict::Doubtful | Verdict::NoStructure);
                if earlier.is_some()
                    && is_open
                    && report.rejected_edits.is_none()
                    && run.check().is_ok()
                {
                    let fresh = Self {
                        earlier: None,
                        ..self.clone()
                    }
                    .learn(&traces, run)?;
                    if fresh.report.description_bits < report.description_bits - CONVINCING_BITS {
                        return Ok(fresh);
                    }
                }
                (automaton, report, false)
            } else {
                self.explain_labels(&traces, run)?
            };
        let automaton = match earlier.and_then(|own| own.rules().zip(Some(own))) {
            Some((rules, own)) if is_amended && own.separating_word(&automaton).is_none() => {
                let ours = traces
                    .alphabet()
                    .names()
                    .iter()
                    .map(|name| own.alphabet().symbol(name));
                (automaton.with_rules(rules.over(&Vec::from_iter(ours), false)))
                    .map_err(LearnError::backend)?
            }
            _ => automaton,
        };
        let interruption = report.stop.interruption();
        let mut learned =
            Learned::amending(earlier.filter(|_| is_amended), &automaton, &traces, report);
        learned.interruption = interruption;
        Ok(learned)
    }
}

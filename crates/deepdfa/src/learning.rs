//! From traces to a model and a report.

use serde::Serialize;
use serde_json::{Value, json};

use crate::files::Schema;
use crate::learner::{
    Interruption, Network, SettingError, require_consistent_labels, require_two_outputs,
};
use crate::methods::{AnyLearner, AnyReport, METHODS, Method, Settings};
use crate::{
    Allowance, Changes, CrossValidation, Evaluation, Kind, LearnError, Model, RuleSummary, Run,
    Score, Traces, WorkflowError,
};

/// A random stream of the seed that no learner reaches.
const HOLDOUT_STREAM: u64 = u64::MAX;
const MAX_FOLDS: usize = 1000;
/// Luck saves this many bits once in a thousand times.
const CONVINCING_BITS: f64 = 10.0;

/// What to ask of [`learn`]. The default needs no tuning.
#[derive(Debug, Clone)]
pub struct LearnOptions {
    /// How to learn.
    pub method: Method,
    /// See [`Method::learner`].
    pub settings: Settings,
    /// Fit every training trace, or fail.
    pub trust_labels: bool,
    /// Keep this share of the traces from the learner, by [`Traces::hold_out`], and score on them.
    pub holdout: Option<f64>,
    /// Also cross-validate on this many folds of the training traces. Each has the whole time limit.
    pub folds: Option<usize>,
    /// An earlier or hand-drawn model for the default learner to start from. It may have been learned
    /// from any of these traces, so `holdout` and `folds` score models that are learned without it.
    pub from: Option<Model>,
    /// A formula, a DFA or rules. The result accepts nothing that this forbids, and remembers it.
    /// Without it, that which the earlier model remembers holds.
    pub require: Option<Model>,
    /// Drops the requirement that the earlier model remembers.
    pub no_require: bool,
    /// The share of new normal traces for which a probabilistic automaton may raise an alarm. Without
    /// it, that of the earlier model, or one that suits the traces.
    pub false_alarms: Option<f64>,
    /// How the traces were read, for the model to remember.
    pub schema: Schema,
}

impl Default for LearnOptions {
    fn default() -> Self {
        Self {
            method: METHODS[0],
            settings: Settings::new(),
            trust_labels: false,
            holdout: None,
            folds: None,
            from: None,
            require: None,
            no_require: false,
            false_alarms: None,
            schema: Schema::default(),
        }
    }
}

impl LearnOptions {
    /// The learner that [`learn`] would use. It finds a mistake before any traces are read.
    pub fn learner(&self) -> Result<AnyLearner, WorkflowError> {
        let (learner, default) = (self.fresh_learner()?, METHODS[0].name);
        match &self.from {
            None => Ok(learner),
            Some(earlier) if self.method.name == default => {
                learner.starting_from(earlier.automaton.clone())
            }
            Some(_) => Err(WorkflowError::Inapplicable {
                setting: "from".to_owned(),
                method: self.method.name,
                others: vec![default],
            }),
        }
    }

    /// What the model will remember: `schema`, and whatever that leaves open of the earlier model's.
    pub fn schema_to_keep(&self) -> Schema {
        let earlier = self.from.as_ref().and_then(Model::schema);
        self.schema.clone().or(earlier.unwrap_or_default())
    }

    fn false_alarms_asked(&self) -> Option<f64> {
        let earlier = || {
            let model = self.from.as_ref()?;
            let alarms = model.automaton.alarms();
            alarms.map_or(model.learned["false_alarms"].as_f64(), |own| {
                own.asked_rate()
            })
        };
        self.false_alarms
            .or_else(|| earlier().filter(|rate| (0.0..=1.0).contains(rate)))
    }

    /// The learner that knows nothing of the earlier model.
    fn fresh_learner(&self) -> Result<AnyLearner, WorkflowError> {
        SettingError::check("holdout", self.holdout.unwrap_or(0.0), 0.0..=1.0)?;
        SettingError::check("false_alarms", self.false_alarms.unwrap_or(0.0), 0.0..=1.0)?;
        SettingError::check("folds", self.folds.unwrap_or(2), 2..=MAX_FOLDS)?;
        let mut settings = self.settings.clone();
        if self.trust_labels
            && let Some(key) = self.method.key_for("trust_labels")?
        {
            settings.insert(key, true.into());
        }
        self.method.learner(&settings)
    }
}

/// What [`learn`] returns.
#[derive(Debug)]
pub struct Fit {
    /// The automaton, with how it was made.
    pub model: Model,
    /// How well it does, and how the run went.
    pub report: Report,
    /// The traces that the learner was given.
    pub training: Traces,
    /// Those that were kept from it.
    pub holdout: Option<Traces>,
    network: Option<Box<dyn Network>>,
}

/// The figures of one [`Fit`].
#[derive(Debug, Clone, Serialize)]
pub struct Report {
    /// The method's name.
    pub method: &'static str,
    /// The kind of automaton.
    pub kind: Kind,
    /// Its states, or those of its rules if it has no table.
    pub states: usize,
    /// The rules that it is, or is the product of.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<RuleSummary>,
    #[serde(skip)]
    pub(crate) rules_heading: Option<&'static str>,
    /// Its symbols: those that the training traces use.
    pub symbols: usize,
    /// Its classes or outputs.
    pub outputs: usize,
    /// Those that stand for noisy numbers.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub levels: Vec<String>,
    /// Its transitions that no training trace took, which are guesses.
    pub untaken_transitions: usize,
    /// See [`rare_classes`].
    pub rare_classes: Vec<String>,
    /// The share of false alarms that a probabilistic automaton promises.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub false_alarms: Option<f64>,
    /// Its [threshold](crate::Automaton::threshold).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub threshold: Option<f64>,
    /// Whether the method needed beliefs rounded to symbols.
    pub rounded_beliefs: bool,
    /// The score on the training traces.
    pub training: Evaluation,
    /// The score on the held-out traces. See [`LearnOptions::from`].
    pub holdout: Option<Evaluation>,
    /// See [`LearnOptions::folds`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cross_validation: Option<CrossValidation>,
    /// See [`LearnOptions::from`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changes: Option<Changes>,
    /// See [`LearnOptions::require`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub contradicted: Option<Vec<crate::Contradicted>>,
    /// The run's seed.
    pub seed: u64,
    /// The wall time until the learner stopped.
    pub seconds: f64,
    /// Set if the run was cut short, so that the model is only the best so far.
    pub interruption: Option<Interruption>,
    /// Set if part of the search did not fit in this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub short_of_memory: Option<Allowance>,
    /// The method's settings, with the defaults filled in.
    pub settings: Value,
    /// The method's own report.
    #[serde(rename = "report")]
    pub details: AnyReport,
}

impl Report {
    /// Whether the run was cut short with an automaton that is no better than a guess.
    pub fn found_nothing(&self) -> bool {
        let rows = self
            .training
            .confusion
            .chunk_by(|a, b| a.observed == b.observed);
        let mut sizes =
            Vec::from_iter(rows.map(|row| row.iter().map(|cell| cell.count).sum::<usize>()));
        if let Some(score) = &self.training.score {
            sizes = vec![
                score.true_positives + score.false_negatives,
                score.true_negatives + score.false_positives,
            ];
        }
        // Always giving the commonest label gets this many wrong, and luck moves that by its root.
        let guessing = (sizes.iter().sum::<usize>() - sizes.iter().max().unwrap_or(&0)) as f64;
        // Where a class is rare and labels are noisy, even the right automaton does little better.
        let saved_bits = self.details.figures["saved_bits"].as_f64();
        let is_luck = self.kind != Kind::Pdfa
            && saved_bits.is_none_or(|bits| bits < CONVINCING_BITS)
            && self.details.figures.get("rejected_edits").is_none()
            && self.training.errors as f64 > (guessing - 2.0 * guessing.sqrt()).max(0.0);
        self.interruption.is_some()
            && (is_luck || self.details.figures["verdict"] == "no_structure")
    }
}

/// A classifier's classes that have only one or two traces, and so may be typing errors.
pub fn rare_classes(traces: &Traces) -> Vec<String> {
    let counted = traces.outputs().names().iter().zip(traces.output_counts());
    let rare =
        counted.filter(|(_, count)| traces.kind() == Kind::Classifier && (1..=2).contains(count));
    rare.map(|(name, _)| name.clone()).collect()
}

/// Holds traces out, learns an automaton of their [kind](Traces::kind) from the rest, and scores it.
///
/// The run's memory limit is lowered to three quarters of [`memory::left`](crate::memory::left), if that is less.
pub fn learn(traces: Traces, options: &LearnOptions, run: &Run<'_>) -> Result<Fit, WorkflowError> {
    let options = &*options.with_earlier_requirement()?;
    let (learner, traces) = (options.learner()?, traces.accepted_if_unlabelled());
    let (traces, levels) = options.in_levels(traces);
    require_two_outputs(&traces)?;
    let (kind, rare_classes) = (traces.kind(), rare_classes(&traces));
    if options.false_alarms.is_some() && kind != Kind::Pdfa {
        return Err(WorkflowError::NoAlarms);
    }
    let (training, holdout) = match options.holdout {
        Some(share) => match traces.hold_out(share, &mut run.rng(HOLDOUT_STREAM)) {
            (_, held) if held.is_empty() => return Err(WorkflowError::TooFewTraces(share)),
            (training, held) => (training, Some(held)),
        },
        None => (traces, None),
    };
    if options.trust_labels && kind != Kind::Pdfa {
        require_consistent_labels(&training)?;
    }
    let contradicted = options.contradicted(&training)?;
    let allowance = Allowance::of(run);
    let run = run.with_memory_limit(allowance.bytes);
    let folds = options
        .folds
        .map(|count| CrossValidation::plan(&training, count, &run))
        .transpose()?;
    let asked_rate = options.false_alarms_asked().filter(|_| kind == Kind::Pdfa);
    let estimated = |automaton| {
        let model = Model::from(automaton);
        let at_rate = asked_rate.and_then(|rate| model.clone().with_false_alarms(rate).ok());
        at_rate.unwrap_or(model)
    };
    let learned = options.learn_with(&learner, &training, &run)?;
    let (seconds, interruption) = (run.elapsed().as_secs_f64(), learned.interruption);
    let mut model = estimated(learned.automaton);
    let false_alarms = model.automaton.alarms().map(|own| own.false_alarms());
    let reading = options.schema_to_keep();
    model.learned = json!({
        "release": env!("CARGO_PKG_VERSION"),
        "method": options.method.name,
        "settings": learner.settings(),
        "seed": run.seed(),
        "positive": reading.positive,
        "reading": reading,
        "traces": training.informative().count(),
        "interruption": interruption,
    });
    let verdict =
        (learned.report.findings.iter()).filter(|own| ["verdict", "doubt"].contains(&own.0));
    model.learned["verdict"] = verdict.map(|own| &*own.1).collect();
    if let Some(rate) = false_alarms {
        model.learned["false_alarms"] = rate.into();
    }
    if let Some(required) = &options.require {
        model.remember(required);
    }
    if let Some(levels) = &levels {
        model.learned["levels"] = json!(levels);
    }
    // Past the time limit, scoring a network would keep the caller waiting.
    let network = learned.network.filter(|_| run.check().is_ok());
    let score = |traces| evaluate(&model, network.as_deref(), traces);
    let mut report = Report {
        method: options.method.name,
        kind: model.automaton.kind(),
        states: model.automaton.size(),
        rules: model.rules(),
        rules_heading: model.automaton.rules().map(crate::rules::heading),
        symbols: model.automaton.alphabet().len(),
        outputs: model.automaton.outputs().len(),
        levels: Vec::from_iter(levels.iter().flat_map(|own| own.names().map(Into::into))),
        untaken_transitions: model.automaton.untaken_count(),
        rare_classes,
        false_alarms,
        threshold: model.automaton.threshold(),
        rounded_beliefs: training.has_beliefs()
            && (!options.method.reads_beliefs || kind.needs_no_labels()),
        training: score(&training),
        holdout: holdout.as_ref().map(score),
        cross_validation: None,
        changes: (options.from.as_ref())
            .map(|earlier| Changes::between(earlier, &model, &training)),
        contradicted,
        seed: run.seed(),
        seconds,
        interruption,
        short_of_memory: learned.report.lacked_memory().then_some(allowance),
        settings: learner.settings(),
        details: learned.report,
    };
    let errors = report.training.errors;
    if options.trust_labels && errors > 0 {
        let why = interruption.map_or(report.details.ending, |cause| cause.to_string());
        return Err(WorkflowError::Misfit { errors, why });
    }
    let fresh = options.fresh_learner()?;
    let learn = |training: &Traces, run: &Run<'_>| {
        let learned = options.learn_with(&fresh, training, run)?;
        Ok((estimated(learned.automaton), learned.interruption))
    };
    if let Some(holdout) = holdout.as_ref().filter(|_| options.from.is_some()) {
        report.holdout = match learn(&training, &run.restarted()) {
            Ok((_, Some(Interruption::Cancelled)))
            | Err(LearnError::Interrupted(Interruption::Cancelled)) => None,
            learned => Some(learned?.0.evaluate(holdout)),
        };
    }
    if let Some(folds) = folds {
        report.cross_validation = CrossValidation::of(&model, &training, &folds, learn, &run)?;
    }
    Ok(Fit {
        model,
        report,
        training,
        holdout,
        network,
    })
}

impl Fit {
    /// As [`Model::evaluate`], with the accuracy of the network that the automaton was read from.
    pub fn evaluate(&self, traces: &Traces) -> Evaluation {
        evaluate(&self.model, self.network.as_deref(), traces)
    }
}

fn evaluate(model: &Model, network: Option<&dyn Network>, traces: &Traces) -> Evaluation {
    let answers = network.and_then(|network| network.classify(traces).ok());
    Evaluation {
        network_accuracy: answers.map(|answers| Score::of_answers(&answers, traces).accuracy()),
        ..model.evaluate(traces)
    }
}

use deepdfa_automata::Automaton;
use serde::Serialize;

use crate::{Traces, likelihoods, oddness};

/// The rates of false alarms that are shown beside a model's own.
const RATES: [f64; 7] = [0.0001, 0.001, 0.003, 0.01, 0.02, 0.05, 0.1];

/// How well alarms pick out the traces that are labelled as anomalous. A share of nothing is `None`.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Detection {
    /// The traces that are normal, or have no label.
    pub normal: usize,
    /// Those of them that raise an alarm.
    pub false_alarms: usize,
    /// The traces that are labelled as anomalous.
    pub anomalous: usize,
    /// Those of them that raise an alarm.
    pub caught: usize,
    /// The share of alarms that are right, if any trace is anomalous.
    pub precision: Option<f64>,
    /// The share of anomalous traces that are caught.
    pub recall: Option<f64>,
    /// The harmonic mean of the two.
    pub f1: Option<f64>,
    /// The chance that an anomalous trace scores above a normal one, with ties as a half.
    pub auc: Option<f64>,
    /// Of a model with probabilities, on each step of the normal traces, the end included.
    pub perplexity: Option<f64>,
    /// Of a model with p-values: at its own rate of false alarms and others, rising.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rates: Vec<AtRate>,
}

/// The alarms at one promised rate.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct AtRate {
    /// The share of normal traces that may raise one.
    pub rate: f64,
    /// See [`Detection`].
    pub false_alarms: usize,
    /// Likewise.
    pub caught: usize,
    /// Likewise.
    pub f1: Option<f64>,
}

impl Detection {
    /// Of a probabilistic automaton. See [`Detection::of_scores`] for `normal_weight`.
    pub fn of(automaton: &Automaton, traces: &Traces, normal_weight: f64) -> Self {
        let (mut nats, mut steps) = (0.0, 0);
        for (index, found) in likelihoods(automaton, traces).enumerate() {
            if traces.label(index) != Some(false) {
                nats -= found.log_probability;
                steps += traces.word(index).len() + 1;
            }
        }
        let scores = Vec::from_iter(oddness(automaton, traces).map(|own| own as f64));
        let from =
            |limit| Self::of_scores(&scores, |own| own >= limit as f64, traces, normal_weight);
        let mut rates = Vec::new();
        if let Some(alarms) = automaton.alarms() {
            let mut asked = Vec::from(RATES.map(|rate| alarms.shown(rate)));
            asked.push(alarms.false_alarms());
            asked.sort_by(f64::total_cmp);
            asked.dedup();
            rates.extend(asked.into_iter().map(|rate| {
                let Self {
                    false_alarms,
                    caught,
                    f1,
                    ..
                } = from(alarms.limit(rate));
                AtRate {
                    rate,
                    false_alarms,
                    caught,
                    f1,
                }
            }));
        }
        Self {
            perplexity: share(nats, steps as f64).map(f64::exp),
            rates,
            ..from(automaton.alarm_limit())
        }
    }

    /// Of any detector that gives each trace a score. In precision and F1 each normal trace stands for
    /// `normal_weight` of them, which is 1 unless they are a sample of more.
    pub fn of_scores(
        scores: &[f64],
        is_alarming: impl Fn(f64) -> bool,
        traces: &Traces,
        normal_weight: f64,
    ) -> Self {
        let (mut normal, mut anomalous) = (Vec::new(), Vec::new());
        for (index, &score) in scores.iter().enumerate() {
            match traces.label(index) {
                Some(false) => anomalous.push(score),
                _ => normal.push(score),
            }
        }
        let alarms = |scores: &[f64]| scores.iter().filter(|&&score| is_alarming(score)).count();
        let (false_alarms, caught) = (alarms(&normal), alarms(&anomalous));
        normal.sort_unstable_by(f64::total_cmp);
        let beaten = |&score: &f64| {
            let below = normal.partition_point(|&other| other < score);
            (below + normal.partition_point(|&other| other <= score)) as f64 / 2.0
        };
        let (right, wanted) = (caught as f64, anomalous.len() as f64);
        let raised = right + normal_weight * false_alarms as f64;
        Self {
            normal: normal.len(),
            false_alarms,
            anomalous: anomalous.len(),
            caught,
            precision: share(right, raised).filter(|_| wanted > 0.0),
            recall: share(right, wanted),
            f1: share(2.0 * right, raised + wanted).filter(|_| wanted > 0.0),
            auc: share(
                anomalous.iter().map(beaten).sum(),
                wanted * normal.len() as f64,
            ),
            perplexity: None,
            rates: Vec::new(),
        }
    }

    /// The share of normal traces that raise an alarm.
    pub fn false_alarm_rate(&self) -> Option<f64> {
        share(self.false_alarms as f64, self.normal as f64)
    }
}

fn share(part: f64, whole: f64) -> Option<f64> {
    (whole > 0.0).then(|| part / whole)
}

//! From a run's answer to the figures of its record.

use deepdfa::methods::AnyReport;
use deepdfa::{Automaton, Kind, LearnError, Learned};
use deepdfa_datasets::{Confusion, Detection, Process, Score, Traces, classify, likelihoods};

use crate::Record;
use crate::dataset::Dataset;

pub(crate) fn score(
    answer: &Learned<AnyReport>,
    data: &Dataset,
    record: &mut Record,
) -> Result<(), LearnError> {
    if let Some(network) = &answer.network {
        let accuracy = |traces: &Traces| {
            let answers = network.classify(traces)?;
            Ok::<_, LearnError>(share(Score::of_answers(&answers, traces).accuracy()))
        };
        record.network_train_accuracy = accuracy(&data.train)?;
        if let Some(dev) = &data.dev {
            record.network_dev_accuracy = accuracy(dev).unwrap_or_default();
        }
        record.weights = Some(network.weights());
    }
    score_automaton(&answer.automaton, data, record);
    let figures = &answer.report.figures;
    record.verdict = figures["verdict"].as_str().map(str::to_owned);
    record.trusted = record.verdict.as_ref().map(|verdict| verdict == "trusted");
    let names = |doubts: &Vec<serde_json::Value>| {
        Vec::from_iter(doubts.iter().filter_map(|doubt| doubt.as_str())).join(" ")
    };
    record.doubts = figures["doubts"]
        .as_array()
        .map(names)
        .filter(|names| !names.is_empty());
    record.estimated_flipped = figures["wrong_label_share"].as_f64().and_then(share);
    Ok(())
}

pub(crate) fn score_automaton(automaton: &Automaton, data: &Dataset, record: &mut Record) {
    record.states = Some(automaton.size());
    record.rules = automaton.rules().map(|rules| rules.each.len());
    if let Some(test) = data.test.as_ref().filter(|test| test.kind() == Kind::Rules) {
        score_answers(&classify(automaton, test), test, 1.0, record);
    }
    if automaton.kind() == Kind::Pdfa {
        record.promised = automaton.alarms().and_then(|own| share(own.false_alarms()));
        let detection = |traces| Detection::of(automaton, traces, data.normal_weight);
        match (&data.process, &data.test) {
            (Some(process), Some(test)) => {
                record.excess_perplexity = share(excess_perplexity(automaton, process, test))
            }
            (None, Some(test)) => score_alarms(&detection(test), record),
            _ => {}
        }
        if let Some(dev) = &data.dev {
            record.false_alarms = detection(dev).false_alarm_rate().and_then(share);
        }
        return;
    }
    let is_exact = |target| Some(automaton.difference(target).ok()?.is_none());
    record.exact = data.target.as_ref().and_then(is_exact);
    // A set that is not there is an empty one, whose shares are no numbers.
    let confusion = |traces: Option<&Traces>| {
        traces
            .map(|traces| Confusion::of(automaton, traces))
            .unwrap_or_default()
    };
    let (test, mixed) = (
        confusion(data.test.as_ref()),
        confusion(data.mixed.as_ref()),
    );
    record.train_accuracy = share(confusion(Some(&data.train)).trace_accuracy());
    record.dev_accuracy = share(confusion(data.dev.as_ref()).trace_accuracy());
    record.test_accuracy = share(test.trace_accuracy());
    record.mixed_accuracy = share(mixed.trace_accuracy());
    record.balanced_accuracy = share(test.balanced_accuracy());
    record.mixed_balanced_accuracy = share(mixed.balanced_accuracy());
    record.step_accuracy = share(test.step_accuracy()).filter(|_| automaton.kind().is_stepwise());
}

/// Of a method that says only which test traces it accepts.
pub(crate) fn score_answers(
    accepted: &[bool],
    test: &Traces,
    normal_weight: f64,
    record: &mut Record,
) {
    let scores = Vec::from_iter(accepted.iter().map(|&own| f64::from(!own)));
    score_alarms(
        &Detection::of_scores(&scores, |score| score > 0.0, test, normal_weight),
        record,
    );
    if test.kind().is_acceptor() {
        let score = Score::of_answers(accepted, test);
        (record.test_accuracy, record.balanced_accuracy) =
            (share(score.accuracy()), share(score.balanced_accuracy()));
    }
}

fn score_alarms(found: &Detection, record: &mut Record) {
    let shares = [
        found.precision,
        found.recall,
        found.f1,
        found.auc,
        found.false_alarm_rate(),
    ];
    [
        record.precision,
        record.recall,
        record.f1,
        record.auc,
        record.false_alarms,
    ] = shares.map(|value| value.and_then(share));
}

/// PAutomaC's score over its least possible value, less 1. Both sides are normalised over the words.
fn excess_perplexity(automaton: &Automaton, process: &Process, words: &Traces) -> f64 {
    let normalised = |logarithms: Vec<f64>| {
        let total: f64 = logarithms.iter().map(|logarithm| logarithm.exp()).sum();
        logarithms
            .into_iter()
            .map(move |logarithm| logarithm - total.ln())
    };
    let truth = normalised(
        (0..words.len())
            .map(|index| process.log_probability(words.word(index)))
            .collect(),
    );
    let own = normalised(
        likelihoods(automaton, words)
            .map(|found| found.log_probability)
            .collect(),
    );
    truth
        .zip(own)
        .map(|(truth, own)| truth.exp() * (truth - own))
        .sum::<f64>()
        .exp_m1()
}

/// To six places; `None` for the share of no traces.
pub(crate) fn share(value: f64) -> Option<f64> {
    value.is_finite().then(|| (value * 1e6).round() / 1e6)
}

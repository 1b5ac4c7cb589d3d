//! What a user is told about traces and runs, by the command and by Python.

use deepdfa_automata::Alarms;
use deepdfa_datasets::wording::{count, percent, some_symbols};
use deepdfa_datasets::{Message, message, option};

use crate::learner::Interruption;
use crate::{Kind, Model, Traces};

/// Of a run that was cut short.
pub fn on_interruption(interruption: Interruption) -> Message {
    message![cause(interruption), "; this is the best automaton so far"]
}

/// The interruption by name, for a person.
pub fn cause(interruption: Interruption) -> Message {
    match interruption {
        Interruption::OutOfTime => "out of time: the time limit was reached".into(),
        Interruption::OutOfMemory { .. } => {
            message![
                "{interruption} (",
                option("memory_limit"),
                ", or the system's cap)"
            ]
        }
        Interruption::Cancelled => "interrupted".into(),
    }
}

/// Of words that occur with different labels or outputs.
pub fn on_conflicts(words: usize, kind: Kind) -> String {
    let which = if kind.is_binary() {
        "both"
    } else {
        "different"
    };
    format!(
        "{} with {which} {}s",
        count(words, "word"),
        kind.observation()
    )
}

/// Of [`rare_classes`](crate::rare_classes).
pub fn on_rare_classes(classes: &[String]) -> Option<String> {
    let note = "a class with only one or two traces may be a typing error";
    (!classes.is_empty()).then(|| format!("{note}: {}", some_symbols(classes)))
}

/// Of traces that show no label or output.
pub fn on_unobserved(traces: &Traces) -> Option<String> {
    // A trace with no steps has no output to show.
    let is_silent = |&index: &usize| matches!(traces.observed(index), [None, rest @ ..] if rest.iter().all(Option::is_none));
    let left_out = match (0..traces.len()).filter(is_silent).count() {
        0 => return None,
        silent if traces.kind().is_stepwise() => count(silent, "trace") + " with no outputs",
        unlabelled => count(unlabelled, "unlabelled trace"),
    };
    Some(format!("leaving out {left_out}"))
}

/// Of the traces that a probabilistic automaton does not learn from.
pub fn on_anomalies_left_out(traces: &Traces) -> Option<Message> {
    let anomalous = traces.labelled().filter(|trace| !trace.label).count();
    let normal = traces.len() - anomalous;
    (traces.kind() == Kind::Pdfa && anomalous > 0).then(|| message![
        "learning from the {normal} normal or positive traces, and not from {anomalous} others; ", option("positive"), " names the label of the normal ones"
    ])
}

/// Of a rate of false alarms that a model cannot keep, or at which it misses what it knows to be odd.
pub fn on_rate(model: &Model) -> Option<String> {
    let alarms = model.automaton.alarms()?;
    let (asked, rate, traces) = (
        alarms.asked_rate()?,
        alarms.false_alarms(),
        alarms.traces() as usize,
    );
    if asked < rate {
        let why = match rate * (traces + 1) as f64 > 1.5 {
            true => "some training traces had a symbol of their own, and a new symbol always raises an alarm".to_owned(),
            false => format!("{} cannot show a lower one", count(traces, "training trace")),
        };
        return Some(format!(
            "the rate of false alarms is {}: {why}",
            percent(rate)
        ));
    }
    let usual = percent(alarms.usual_rate());
    (2.0 * rate < alarms.usual_rate() && alarms.usual_rate() > Alarms::HIGHEST_CLEAN_RATE)
        .then(|| format!("odd training traces use up this rate, so most anomalies like them will pass; the model's own is {usual}"))
}

/// Of traces with symbols that the model lacks.
pub fn on_unknown_symbols(model: &Model, traces: &Traces) -> Option<String> {
    let names = traces.alphabet().names();
    let is_unknown: Vec<_> = names
        .iter()
        .map(|name| model.automaton.alphabet().symbol(name).is_none())
        .collect();
    if !is_unknown.contains(&true) {
        return None;
    }
    let (mut is_met, mut rejected) = (vec![false; names.len()], 0);
    for index in 0..traces.len() {
        let symbols = traces.word(index).iter().map(|&symbol| usize::from(symbol));
        let mut unknown = symbols.filter(|&symbol| is_unknown[symbol]).peekable();
        rejected += usize::from(unknown.peek().is_some());
        unknown.for_each(|symbol| is_met[symbol] = true);
    }
    let met = names
        .iter()
        .zip(is_met)
        .filter_map(|(name, met)| met.then_some(name));
    let (traces, met) = (count(rejected, "trace"), some_symbols(&Vec::from_iter(met)));
    let fate = match model.automaton.kind() {
        Kind::Dfa | Kind::Rules => "rejected",
        Kind::Pdfa => "anomalous",
        Kind::Classifier => "with no class",
        _ => "with unknown outputs",
    };
    (rejected > 0)
        .then(|| format!("{traces} {fate} for symbols outside the model's alphabet: {met}"))
}

/// Of a model that is about to be written as [DOT](crate::ExportFormat::Dot).
pub fn on_dot(model: &Model) -> Option<String> {
    let unfit = model.symbols_unfit_for_aalpy();
    let warning = "the DOT is valid, but AALpy will misread or refuse these symbols";
    (model.automaton.kind() != Kind::Pdfa && !unfit.is_empty())
        .then(|| format!("{warning}: {}", some_symbols(&unfit)))
}

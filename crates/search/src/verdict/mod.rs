//! The evidence for and against an automaton.

mod ladder;
mod report;

use deepdfa_automata::{Kind, Rules};
use deepdfa_datasets::Traces;
use deepdfa_learner::Run;

use crate::Stop;
use crate::code::{CONVINCING_BITS, Candidate, Code, FEW_LABELS};
use crate::context::Context;
use crate::copies::overrules_copies;
use crate::disputes::{Clustering, foretold_bits, is_one_sided};
use crate::emission::{Machine, WELL_USED};
use crate::proposers::rules;
use crate::repair::Repair;
use crate::standings::Standings;
pub use report::{AutoReport, Doubt, Guessing, Verdict};

/// A rival within this many bits is nearly as likely.
const RIVAL_BITS: f64 = 3.0;
/// Past this share of disputed labels, a coarse sketch of a larger automaton looks just like noise.
const MANY_DISPUTED: f64 = 0.25;
/// Past this share of the labels' bits left open, beliefs are too vague to tell a rule from its neighbours.
const MOST_UNCERTAIN: f64 = 0.6;
/// An automaton needs no second attempt if it saves this many bits for each of its own: if it fits
/// every label, and if not.
const PAID: (f64, f64) = (1.0, 2.0);
/// One that saves fewer than this for each may owe much of its fit to chance.
const LEAST_SAVED_PER_BIT: f64 = 0.5;
/// The most error on new traces, as estimated, that a trusted automaton may have.
const MOST_ERROR: f64 = 0.008;

/// What a search found, and what became of it.
pub(crate) struct Findings {
    pub standings: Standings,
    pub stop: Stop,
    /// What the traces that the answer disputes have in common.
    pub clustering: Option<Clustering>,
    /// Whether the answer is the user's own automaton, amended.
    pub is_amended: bool,
}

/// Whether the labels are too few for the description length to choose among exact fits.
pub(crate) fn is_small_sample(context: &Context<'_>, best: &Candidate) -> bool {
    let labels = context.evidence.all().observations() as f64;
    !context.evidence.traces.has_beliefs()
        && (labels <= FEW_LABELS
            || (labels <= 4.0 * FEW_LABELS && saved_bits(context, best) < CONVINCING_BITS))
}

/// `traces` are those given, with the repeats that the evidence has folded away and a person counts.
pub(crate) fn report(context: &Context<'_>, findings: &Findings, traces: &Traces) -> AutoReport {
    let (best, words) = (&findings.standings.best, context.evidence.all());
    let saved_bits = saved_bits(context, best);
    let counts = traces.output_counts();
    let disputed = if traces.has_beliefs() {
        best.errors / context.labels()
    } else {
        errors(&best.machine, traces) / counts.iter().sum::<usize>() as f64
    };
    let is_chance = saved_bits < CONVINCING_BITS;
    let is_small_fit = best.errors < 0.5
        && best
            .machine
            .outputs
            .iter()
            .any(|&output| output != best.machine.outputs[0])
        && (words.observations() as f64 <= FEW_LABELS || saved_bits > -CONVINCING_BITS);
    // It beat one state, if only just, or it is the user's own and fits.
    let is_hinted = disputed <= MANY_DISPUTED
        && if findings.is_amended {
            saved_bits + best.machine_bits >= 0.0
        } else {
            best.bits < context.baseline.bits && best.machine.states() > 1
        };
    // The accepted traces themselves bear such an automaton out, whatever its labels save.
    let is_garbled = findings.clustering == Some(Clustering::Garbled);
    let has_structure = !is_chance || is_small_fit || is_hinted || is_garbled;
    let is_capped = context.settings.states.is_some_and(|most| {
        let is_beaten = findings.standings.refused_bits < best.bits - CONVINCING_BITS;
        best.errors >= 0.5 && (!has_structure || best.machine.states() == most || is_beaten)
    });

    let (machine, price) = (
        &best.machine,
        best.code.bits_per_error(best.errors).max(1.0),
    );
    let product = (best.rules.as_ref())
        .filter(|own| !machine.has_table() || own.state_count() < machine.states());
    let of_rules = product.and_then(|own| rules::errors_if_left_out(context, own, price));
    let left_out = match of_rules {
        None if machine.has_table() => Repair::new(context, words).errors_if_left_out(best),
        share => share.unwrap_or(0.0) * words.len() as f64,
    };
    let is_foretold =
        findings.clustering.is_none() && foretold_bits(machine, words) > CONVINCING_BITS;
    let expected_error = (left_out / words.len() as f64).min(1.0);
    let is_scant =
        !is_garbled && saved_bits < CONVINCING_BITS.max(LEAST_SAVED_PER_BIT * best.machine_bits);
    let is_well_paid = is_garbled
        || !context.rewards_any_sketch()
            && saved_bits >= best.machine_bits * if best.errors < 0.5 { PAID.0 } else { PAID.1 };
    let shared_run = match &findings.clustering {
        Some(Clustering::Run(run)) if has_structure => Some(
            run.iter()
                .map(|&symbol| traces.alphabet().name(symbol).to_owned())
                .collect(),
        ),
        _ => None,
    };
    let of_structure = [
        (Doubt::FewTraces, is_scant),
        (
            Doubt::Unconfirmed,
            findings.standings.finders < 2 && findings.stop != Stop::Agreement && !is_well_paid,
        ),
        (
            Doubt::ThinTransitions,
            !is_scant && expected_error > MOST_ERROR && left_out >= 1.0,
        ),
        (
            Doubt::ClusteredErrors,
            findings.clustering == Some(Clustering::Places)
                || !is_garbled && overrules_copies(context, best),
        ),
        (
            Doubt::LongTraces,
            findings.clustering == Some(Clustering::Length),
        ),
        (
            Doubt::OneSidedErrors,
            !is_garbled && is_one_sided(best, words),
        ),
        (Doubt::PredictableErrors, is_foretold),
        (Doubt::GarbledEvents, is_garbled),
        (
            Doubt::OpenCount,
            has_structure && machine.has_table() && ladder::is_open_ended(best, words),
        ),
        (
            Doubt::UncertainSymbols,
            traces.has_beliefs() && best.bits > MOST_UNCERTAIN * context.baseline.bits,
        ),
        (Doubt::SharedRun, shared_run.is_some()),
        (Doubt::ManyDisputed, disputed > MANY_DISPUTED),
        (
            Doubt::CloseRival,
            best.errors > 0.0
                && !is_garbled
                && findings.standings.rival_bits < best.bits + RIVAL_BITS,
        ),
    ];
    let is_cut_short = matches!(findings.stop, Stop::TimeLimit | Stop::Cancelled);
    let evidence = of_structure.into_iter().filter(|_| has_structure);
    let evidence = evidence.chain([
        (Doubt::StateLimit, is_capped),
        (Doubt::CutShort, is_cut_short),
    ]);
    let mut doubts = Vec::from_iter(evidence.filter_map(|(doubt, holds)| holds.then_some(doubt)));
    // Beams widen until they meet even the usual budget, and trust was calibrated under that.
    let is_lowered = context.run.memory_limit() < Run::DEFAULT_MEMORY_LIMIT;
    let is_open = !has_structure || !doubts.is_empty() || is_lowered && best.errors >= 0.5;
    doubts.extend((is_open && context.run.was_short()).then_some(Doubt::MemoryLimit));
    AutoReport {
        verdict: match (has_structure, doubts.is_empty()) {
            (false, _) => Verdict::NoStructure,
            (true, false) => Verdict::Doubtful,
            (true, true) => Verdict::Trusted,
        },
        doubts,
        stop: match findings.stop {
            Stop::Agreement if !has_structure => Stop::NoProgress,
            stop => stop,
        },
        wrong_label_share: has_structure.then_some(disputed),
        description_bits: best.bits,
        saved_bits,
        starts: findings.standings.starts,
        agreeing_starts: findings.standings.finders,
        thin_transitions: if product.is_some() {
            0
        } else {
            machine.thin_edges(words)
        },
        expected_error: (has_structure && !is_scant).then_some(expected_error),
        shared_run,
        has_replays: None,
        set_aside: None,
        without_structure: (!has_structure).then(|| Guessing {
            accuracy: 1.0 - disputed,
            commonest_share: *counts.iter().max().unwrap_or(&0) as f64
                / counts.iter().sum::<usize>().max(1) as f64,
            is_predictable: is_foretold || findings.clustering.is_some(),
        }),
        rejected_edits: None,
        kind: traces.kind(),
    }
}

/// The report on a probabilistic automaton, which disputes nothing and has no second start.
pub(crate) fn estimate(
    context: &Context<'_>,
    best: &Candidate,
    has_replays: bool,
    stop: Stop,
) -> AutoReport {
    let uses = best.machine.visit_counts(context.evidence.all()).uses;
    let saved_bits = context.baseline.bits - best.bits;
    let doubts = [
        (
            Doubt::StateLimit,
            context.settings.states == Some(best.machine.states()),
        ),
        (Doubt::CutShort, stop != Stop::Converged),
        (Doubt::MemoryLimit, context.run.was_short()),
    ];
    AutoReport {
        verdict: if saved_bits < CONVINCING_BITS {
            Verdict::NoStructure
        } else {
            Verdict::Estimated
        },
        doubts: doubts
            .into_iter()
            .filter_map(|(doubt, holds)| holds.then_some(doubt))
            .collect(),
        stop,
        wrong_label_share: None,
        description_bits: best.bits,
        saved_bits,
        starts: 0,
        agreeing_starts: 0,
        thin_transitions: uses
            .iter()
            .filter(|uses| (1..WELL_USED).contains(uses))
            .count(),
        expected_error: None,
        shared_run: None,
        has_replays: Some(has_replays),
        set_aside: None,
        without_structure: None,
        rejected_edits: None,
        kind: best.machine.kind,
    }
}

/// The report on rules that were learned from a log with no labels, against edits of it.
pub(crate) fn of_contrast(
    context: &Context<'_>,
    rules: &Rules,
    bits: f64,
    stop: Stop,
) -> AutoReport {
    let edits = context.evidence.traces.labelled().filter(|own| !own.label);
    let rejected = edits.clone().filter(|own| !rules.accepts(own.word)).count();
    AutoReport {
        verdict: if rules.each.is_empty() {
            Verdict::NoStructure
        } else {
            Verdict::Estimated
        },
        thin_transitions: 0,
        description_bits: bits,
        saved_bits: context.baseline.bits - bits,
        has_replays: None,
        set_aside: None,
        rejected_edits: Some(rejected as f64 / edits.count().max(1) as f64),
        kind: Kind::Rules,
        ..estimate(context, &context.baseline, false, stop)
    }
}

/// Each distinct trace counts once here: a rule that only repeats support is no evidence.
fn saved_bits(context: &Context<'_>, best: &Candidate) -> f64 {
    let (traces, labels) = (&context.evidence.traces, context.code());
    // Even one state tells something in a Mealy machine, so the rival gives one output throughout.
    let (mut constant, counts) = (context.baseline.machine.clone(), traces.output_counts());
    if constant.outputs.len() > 1 {
        let commonest = traces
            .outputs()
            .symbols()
            .max_by_key(|&output| counts[usize::from(output)]);
        constant.outputs.fill(commonest.unwrap_or(0));
    }
    if traces.has_beliefs() {
        let bits = best.bits - labels.bits(best.errors) + labels.fair_bits(best.errors);
        return labels.fair_bits(constant.errors(context.evidence.all()) as f64) - bits;
    }
    let labels = Code::noisy(context.evidence.all().observations(), constant.choices);
    let label_bits = |machine: &Machine| {
        let tally = machine.visit_counts(context.evidence.all()).tally;
        labels
            .fitted_to(machine, &tally)
            .fair_bits(errors(machine, traces))
    };
    label_bits(&constant) - label_bits(&best.machine) - best.machine_bits
}

fn errors(machine: &Machine, traces: &Traces) -> f64 {
    let each = (0..traces.len()).map(|index| machine.errors_in(traces, index));
    each.sum::<u64>() as f64
}

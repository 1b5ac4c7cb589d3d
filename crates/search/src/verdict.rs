//! The evidence for and against an automaton.

use deepdfa_datasets::Traces;

use crate::candidate::Candidate;
use crate::context::Context;
use crate::description_length::adaptive_bits;
use crate::machine::Machine;
use crate::{AutoReport, Doubt, Stop, Verdict};

/// Evidence counts from this many bits: odds of a thousand to one.
const CONVINCING_BITS: f64 = 10.0;
/// A rival within this many bits is nearly as likely.
const RIVAL_BITS: f64 = 3.0;
/// An edge is thin when fewer distinct traces take it.
const WELL_USED: u32 = 5;
/// Up to this many labels, a perfect fit is not called random however large it is.
const FEW_LABELS: u64 = 32;
/// Past this share of disputed labels, a coarse sketch of a larger automaton looks just like noise.
const MANY_DISPUTED: f64 = 0.25;
/// An exact fit needs no second start if it has this many labels for each bit of its own. By
/// Occam's bound its error is then about 1% at most.
const LABELS_PER_BIT: f64 = 70.0;

/// What a search found.
pub(crate) struct Findings {
    pub best: Candidate,
    /// The independent attempts that reached `best`.
    pub finders: Vec<usize>,
    /// The shortest description by any other automaton.
    pub rival_bits: f64,
    pub starts: usize,
    pub stop: Stop,
}

/// Whether the best automaton is more than one start's luck.
pub(crate) fn is_confirmed(context: &Context<'_>, findings: &Findings) -> bool {
    let Findings { best, finders, .. } = findings;
    finders.len() >= 2
        || (best.errors == 0.0
            && LABELS_PER_BIT * best.bits <= context.sample.all().observations() as f64)
}

/// `traces` are those given, with the repeats that the sample has folded away and a person counts.
pub(crate) fn report(context: &Context<'_>, findings: &Findings, traces: &Traces) -> AutoReport {
    let (best, words) = (&findings.best, context.sample.all());
    let saved_bits = saved_bits(context, best);
    let disputed = if traces.has_beliefs() {
        best.errors / context.labels().labels
    } else {
        errors(&best.machine, traces) / traces.output_counts().iter().sum::<usize>() as f64
    };
    let uses = best.machine.visit_counts(words).uses;
    let thin_transitions = uses.iter().filter(|&&uses| uses < WELL_USED).count();
    let is_chance = saved_bits < CONVINCING_BITS;
    let is_small_fit = best.errors < 0.5
        && best
            .machine
            .outputs
            .iter()
            .any(|&output| output != best.machine.outputs[0])
        && (words.observations() <= FEW_LABELS || saved_bits > -CONVINCING_BITS);
    let has_structure = !is_chance || is_small_fit;
    let is_capped = context.settings.states.is_some_and(|most| {
        best.errors >= 0.5 && (!has_structure || best.machine.states() == most)
    });

    let of_structure = [
        (Doubt::FewTraces, is_chance),
        (Doubt::Unconfirmed, !is_confirmed(context, findings)),
        (Doubt::ThinTransitions, thin_transitions > 0),
        (
            Doubt::ClusteredErrors,
            errors_cluster(context, &best.machine),
        ),
        (Doubt::ManyDisputed, disputed > MANY_DISPUTED),
        (
            Doubt::CloseRival,
            findings.rival_bits < best.bits + RIVAL_BITS,
        ),
    ];
    let is_cut_short = matches!(findings.stop, Stop::TimeLimit | Stop::Cancelled);
    let evidence = of_structure.into_iter().filter(|_| has_structure);
    let evidence = evidence.chain([
        (Doubt::StateLimit, is_capped),
        (Doubt::CutShort, is_cut_short),
    ]);
    let doubts = Vec::from_iter(evidence.filter_map(|(doubt, holds)| holds.then_some(doubt)));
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
        starts: findings.starts,
        agreeing_starts: findings.finders.len(),
        thin_transitions,
        has_replays: None,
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
    let uses = best.machine.visit_counts(context.sample.all()).uses;
    let saved_bits = context.baseline.bits - best.bits;
    let doubts = [
        (
            Doubt::StateLimit,
            context.settings.states == Some(best.machine.states()),
        ),
        (Doubt::CutShort, stop != Stop::Converged),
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
        has_replays: Some(has_replays),
        kind: best.machine.kind,
    }
}

/// Each distinct trace counts once here: a rule that only repeats support is no evidence.
fn saved_bits(context: &Context<'_>, best: &Candidate) -> f64 {
    let (traces, labels) = (&context.sample.traces, context.labels());
    if traces.has_beliefs() {
        let bits = best.bits - labels.bits(best.errors) + labels.fair_bits(best.errors);
        return labels.fair_bits(context.baseline.errors) - bits;
    }
    // Even one state tells something in a Mealy machine, so the rival gives one output throughout.
    let (mut constant, counts) = (context.baseline.machine.clone(), traces.output_counts());
    if constant.outputs.len() > 1 {
        let commonest = traces
            .outputs()
            .symbols()
            .max_by_key(|&output| counts[usize::from(output)]);
        constant.outputs.fill(commonest.unwrap_or(0));
    }
    let labels = labels.of_count(context.sample.all().observations() as f64);
    let label_bits = |machine: &Machine| {
        let tally = machine.visit_counts(context.sample.all()).tally;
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

/// Whether a separate error rate for each site, edge into it or answer describes the errors
/// better than one rate does. Noise has one rate; a missing rule does not.
pub(crate) fn errors_cluster(context: &Context<'_>, machine: &Machine) -> bool {
    if context.sample.traces.has_beliefs() {
        // Errors on rounded symbols cluster by nature.
        return false;
    }
    let words = context.sample.all();
    let (mut by_answer, mut by_site) = (
        vec![[0.0; 2]; machine.choices],
        vec![[0.0; 2]; machine.outputs.len()],
    );
    let mut by_edge = vec![[0.0; 2]; machine.targets.len() + 1];
    let mut overall = vec![[0.0; 2]];
    for index in 0..words.len() {
        machine.compare(words.word(index), words.observed(index), |at, observed| {
            let answer = machine.outputs[at.site];
            for counts in [
                &mut overall[0],
                &mut by_answer[usize::from(answer)],
                &mut by_site[at.site],
                &mut by_edge[at.entrance],
            ] {
                counts[usize::from(answer != observed)] += 1.0;
            }
        });
    }
    let bits = |groups: &[[f64; 2]]| groups.iter().map(|c| adaptive_bits(c)).sum::<f64>();
    let is_shorter = |groups: &Vec<_>| bits(groups) + CONVINCING_BITS < bits(&overall);
    [by_answer, by_site, by_edge].iter().any(is_shorter)
}

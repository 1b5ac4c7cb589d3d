//! Beliefs are seldom true probabilities. Where they are too soft, a larger automaton than the target
//! fits them better, so they are sharpened as far as the labels bear out.

use deepdfa_datasets::Traces;
use deepdfa_learner::LearnError;

use crate::code::on_beliefs;
use crate::context::{Context, SECOND, Work};
use crate::emission::Machine;
use crate::evidence::Evidence;
use crate::scheduler::search;

/// Each belief is raised to one of these powers, and then mixed with one of these shares of no belief at all.
const POWERS: [f32; 5] = [1.0, 1.5, 2.5, 4.0, 10.0];
const DOUBTS: [f32; 4] = [0.0, 0.03, 0.15, 0.4];
/// A short search and a choice take turns this many times.
const ROUNDS: usize = 2;
const WORK_PER_ROUND: Work = SECOND / 2;
/// A choice must save this many bits.
const LEAST_SAVING: f64 = 6.0;

/// The context with the beliefs that suit it best, and the machine that showed so.
pub(crate) fn sharpened<'a>(
    given: Context<'a>,
) -> Result<(Context<'a>, Option<Machine>), LearnError> {
    let (mut chosen, mut hint) = (None, None);
    for _ in 0..ROUNDS {
        let found = search(chosen.as_ref().unwrap_or(&given), hint, WORK_PER_ROUND)?
            .0
            .best;
        let choices = POWERS
            .into_iter()
            .flat_map(|power| DOUBTS.map(|doubt| (power, doubt)));
        let each = choices
            .take_while(|_| given.run.check().is_ok())
            .map(|(power, doubt)| {
                let traces = reshaped(&given.evidence.traces, power, doubt);
                let context = given.with_evidence(Evidence::weighted(
                    traces,
                    given.evidence.weights().to_vec(),
                ));
                (
                    on_beliefs(&found.machine, context.evidence.all()).bits,
                    context,
                )
            });
        // Its own bits may be those of its factors, and each choice states its table.
        let as_they_are = on_beliefs(
            &found.machine,
            chosen.as_ref().unwrap_or(&given).evidence.all(),
        );
        let best = each
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .filter(|best| best.0 < as_they_are.bits - LEAST_SAVING);
        hint = Some(found.machine);
        let Some((_, context)) = best else {
            break;
        };
        chosen = Some(context);
    }
    Ok((chosen.unwrap_or(given), hint))
}

fn reshaped(traces: &Traces, power: f32, doubt: f32) -> Traces {
    let (mut reshaped, symbols) = (
        Traces::new(traces.alphabet().clone()).of_kind(traces.kind(), traces.outputs().clone()),
        traces.alphabet().len(),
    );
    for index in 0..traces.len() {
        let mut beliefs = traces.beliefs(index).unwrap_or_default().to_vec();
        for step in beliefs.chunks_mut(symbols) {
            let most = step.iter().copied().fold(0.0, f32::max);
            step.iter_mut()
                .for_each(|share| *share = libm::powf(*share / most, power));
            let total: f32 = step.iter().sum();
            step.iter_mut()
                .for_each(|share| *share = (1.0 - doubt) * *share / total + doubt / symbols as f32);
        }
        (reshaped.push_beliefs(&beliefs, None))
            .and_then(|()| reshaped.set_observed(index, traces.observed(index)))
            .expect("each step has a positive entry");
    }
    reshaped
}

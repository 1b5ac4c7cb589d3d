//! Easier problems first: a sample of the traces, equal classes, and symbols that act alike as one.

use deepdfa_automata::{Alphabet, Symbol};
use deepdfa_datasets::Traces;
use deepdfa_learner::LearnError;

use crate::context::{Context, SECOND, Work};
use crate::distinct_traces::DistinctTraces;
use crate::machine::Machine;
use crate::repair::repaired;
use crate::search::Search;
use crate::stopping::is_overwhelming;
use crate::symbol_groups::symbol_groups;
use crate::verdict::Findings;
use crate::{Ingredient, Stop, disputes, merging};

/// The steps in the first sample. Each is this many times the last, and at most a quarter of all.
const FIRST_STEPS: u64 = 20_000;
const GROWTH: u64 = 5;
const LEAST_TRACES: usize = 400;
/// A small sample gets work for a merge or two. From this many steps on, one gets a search of this many seconds.
const WORK_PER_STEP: Work = 300;
const LARGE_SAMPLE: (u64, f64) = (500_000, 5.0);
/// Symbols are grouped and classes balanced if this much work has not ended the search, and each then gets this much.
const WORK_BEFORE_EASIER: f64 = 1.0;
const WORK_ON_EASIER: f64 = 8.0;

/// Searches growing samples until one's answer holds on all the traces.
pub(crate) fn search(
    whole: &Context<'_>,
    mut hint: Option<Machine>,
) -> Result<Findings, LearnError> {
    let words = whole.sample.all();
    let (sizes, mut starts) = ((0..).map(|stage| FIRST_STEPS * GROWTH.pow(stage)), 0);
    for steps in
        sizes.take_while(|steps| 4 * steps <= words.steps() && whole.uses(Ingredient::Sampling))
    {
        let part = whole.with_sample(whole.sample.part(steps));
        if part.sample.all().len() < LEAST_TRACES {
            continue;
        }
        let budget = if steps < LARGE_SAMPLE.0 {
            WORK_PER_STEP * steps
        } else {
            (LARGE_SAMPLE.1 * SECOND) as Work
        };
        let mut found = search_within(&part, hint.clone(), budget)?;
        starts += found.starts;
        let error_rate = |errors, context: &Context<'_>| errors / context.labels().labels;
        let rate = error_rate(found.best.machine.errors(words) as f64, whole);
        let holds = rate <= 1.2 * error_rate(found.best.errors, &part) + 0.02
            && rate < 0.9 * error_rate(whole.baseline.errors, whole);
        let is_interrupted = whole.run.check().is_err();
        if !holds && !is_interrupted {
            continue;
        }
        if found.stop == Stop::Agreement || found.best.errors == 0.0 || is_interrupted {
            let sampled = found.best.machine;
            found.best = repaired(whole, sampled.clone(), f64::INFINITY, &mut 0);
            found.pattern = disputes::pattern(&found.best.machine, words);
            let is_settled = found.stop == Stop::Agreement
                && found.pattern.is_none()
                && found.best.machine.disagreement(&sampled, words) < 0.01;
            if is_settled || is_overwhelming(whole, &found.best) || is_interrupted {
                let stop =
                    Stop::of_interruption(whole.run.check().err()).unwrap_or(Stop::Agreement);
                return Ok(Findings {
                    starts,
                    stop,
                    ..found
                });
            }
        }
        hint = Some(found.best.machine);
    }
    let found = search_within(whole, hint, Work::MAX)?;
    Ok(Findings {
        starts: starts + found.starts,
        ..found
    })
}

pub(crate) fn search_within(
    context: &Context<'_>,
    hint: Option<Machine>,
    budget: Work,
) -> Result<Findings, LearnError> {
    let tree = merging::prefix_tree(context);
    let mut search = Search::new(context, tree.as_ref())?;
    hint.into_iter().for_each(|machine| search.offer(machine));
    let (traces, first) = (
        &context.sample.traces,
        (WORK_BEFORE_EASIER * SECOND) as Work,
    );
    if budget > first
        && !traces.kind().is_stepwise()
        && !traces.has_beliefs()
        && search.run(first)? == Stop::WorkLimit
    {
        if context.uses(Ingredient::SymbolGroups)
            && let Some(groups) = symbol_groups(context, &mut search.work)
        {
            let coarse = solved(context, DistinctTraces::new(&in_groups(traces, &groups)))?;
            let row = |row: &'_ [u32]| {
                Vec::from_iter(groups.iter().map(|&group| row[usize::from(group)]))
            };
            search.offer(Machine {
                symbols: groups.len(),
                targets: coarse
                    .targets
                    .chunks(coarse.symbols)
                    .flat_map(row)
                    .collect(),
                ..coarse
            });
        }
        if context.has_rare_classes() && !search.is_promising() {
            search.offer(solved(
                context,
                context.sample.balanced(context.baseline.machine.outputs[0]),
            )?);
        }
    }
    search.run(budget)?;
    Ok(search.finish())
}

/// The best machine for an easier sample.
fn solved(context: &Context<'_>, sample: DistinctTraces) -> Result<Machine, LearnError> {
    let easier = context.with_sample(sample);
    let tree = merging::prefix_tree(&easier);
    let mut search = Search::new(&easier, tree.as_ref())?;
    search.run((WORK_ON_EASIER * SECOND) as Work)?;
    Ok(search.finish().best.machine)
}

fn in_groups(traces: &Traces, groups: &[Symbol]) -> Traces {
    let count = groups.iter().max().map_or(1, |&last| usize::from(last) + 1);
    let alphabet = Alphabet::numbered(count).expect("there are fewer groups than symbols");
    let mut grouped = Traces::new(alphabet).of_kind(traces.kind(), traces.outputs().clone());
    for index in 0..traces.len() {
        let word = Vec::from_iter(
            traces
                .word(index)
                .iter()
                .map(|&symbol| groups[usize::from(symbol)]),
        );
        let pushed = grouped.push(&word, None);
        (pushed.and_then(|()| grouped.set_observed(index, traces.observed(index))))
            .expect("it is as long as the original");
    }
    grouped
}

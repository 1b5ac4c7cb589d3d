//! Rules, when they are asked for or continued: no table competes, and a log needs no labels.

use deepdfa_automata::{Automaton, Emission, Kind, Rules};
use deepdfa_datasets::{Traces, option};
use deepdfa_learner::{LearnError, Progress, Run};

use crate::code::small_product;
use crate::context::Context;
use crate::contrast::contrast;
use crate::copies::search_heeding_copies;
use crate::evidence::Evidence;
use crate::proposers::rules::{MOST_SYMBOLS, contrasting, uncontradicted};
use crate::verdict::{self, Findings};
use crate::{AutoReport, AutoSettings, Ingredient, Stop};

/// The random stream of the edits.
const STREAM: u64 = 1 << 43;

/// Negative traces are too few to learn from alone under this number, and this share of the distinct traces.
const FEW_NEGATIVES: (usize, f64) = (100, 0.1);
/// With no labels, an earlier rule that over this share of the traces break has to be learned again.
const MOST_BREAKING: f64 = 0.05;

/// The rules of an `earlier` automaton are kept as they are, unless the traces contradict them. For a DFA's traces the
/// answer has a table too, if that is small.
pub(crate) fn learn(
    traces: &Traces,
    earlier: Option<&Automaton>,
    settings: &AutoSettings,
    run: &Run<'_>,
) -> Result<(Automaton, AutoReport), LearnError> {
    let (rules, report) = find(traces, earlier, settings, run)?;
    let alphabet = traces.alphabet().clone();
    let product = (traces.kind() == Kind::Dfa).then(|| small_product(&rules, alphabet.len()));
    let automaton = match product.flatten() {
        Some((table, accepting)) => Automaton::new(alphabet, table, Emission::Dfa(accepting))
            .and_then(|dfa| dfa.with_rules(rules)),
        None => Automaton::of_rules(alphabet, rules),
    };
    Ok((automaton.map_err(LearnError::backend)?, report))
}

pub(crate) fn find(
    traces: &Traces,
    earlier: Option<&Automaton>,
    settings: &AutoSettings,
    run: &Run<'_>,
) -> Result<(Rules, AutoReport), LearnError> {
    let (symbols, kind) = (traces.alphabet(), Kind::Rules);
    if settings.states.is_some() {
        let setting = option("states");
        return Err(LearnError::SettingNotForKind { setting, kind });
    }
    if symbols.len() > MOST_SYMBOLS {
        let found = symbols.len();
        return Err(LearnError::TooManySymbols { found, kind });
    }
    let traces = &traces.clone().rounded().for_acceptor(Kind::Dfa);
    let mut evidence = Evidence::new(traces);
    let negatives = evidence.traces.labelled().filter(|own| !own.label).count();
    let is_union = earlier
        .and_then(Automaton::rules)
        .is_some_and(|own| own.is_union);
    let are_enough = negatives >= FEW_NEGATIVES.0
        || negatives as f64 >= FEW_NEGATIVES.1 * evidence.traces.len() as f64;
    let has_labels = traces.labelled().any(|own| !own.label) && (are_enough || is_union);
    if !has_labels {
        evidence = contrast(traces, &mut run.rng(STREAM));
    }
    let mut settings = settings.clone();
    let mut context = Context::new(evidence, &settings, run);
    let respelled = |earlier: &Automaton| {
        let ours = Vec::from_iter(
            symbols
                .names()
                .iter()
                .map(|name| earlier.alphabet().symbol(name)),
        );
        let mut rules = earlier.rules()?.over(&ours, true);
        rules.each.retain(|rule| {
            let breaking = traces
                .labelled()
                .filter(|own| own.label && !rule.holds(own.word));
            has_labels || is_union || breaking.count() as f64 <= MOST_BREAKING * traces.len() as f64
        });
        Some(uncontradicted(&context, rules))
    };
    let kept = earlier.and_then(respelled).unwrap_or_default();
    if !has_labels {
        if kept.is_union && !kept.each.is_empty() {
            return Err(LearnError::UnionNeedsLabels);
        }
        context.rules_to_keep = Some(&kept);
        let report = |rules| run.report(Progress::new("rule", rules, None, "so far".to_owned()));
        let (rules, bits) = contrasting(&context, report);
        let stop = Stop::of_interruption(run.check().err()).unwrap_or(Stop::Converged);
        let report = verdict::of_contrast(&context, &rules, bits, stop);
        return Ok((rules, report));
    }
    let evidence = context.evidence;
    settings.without.extend([
        Ingredient::Merging,
        Ingredient::Descent,
        Ingredient::SymbolGroups,
        Ingredient::Balancing,
    ]);
    settings
        .without
        .extend((!kept.each.is_empty()).then_some(Ingredient::Factors));
    let context = Context::new(evidence, &settings, run).keeping(&kept);
    let (context, mut standings, stop) = search_heeding_copies(context, None)?;
    let findings = Findings {
        clustering: standings.clustering(context.evidence.all()).cloned(),
        standings,
        stop,
        is_amended: !kept.each.is_empty(),
    };
    let rules = findings.standings.best.rules.as_deref().cloned();
    Ok((
        rules.unwrap_or_default(),
        verdict::report(&context, &findings, traces),
    ))
}

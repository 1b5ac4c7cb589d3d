//! Languages that are products of small rules, with labels and with none.

use deepdfa_automata::{Alphabet, Automaton, Kind, Rule, Rules, Symbol, Table};
use deepdfa_datasets::{Sampler, Score, Traces, sample_by_length};
use deepdfa_learner::{Conclusion, Learner, Run};
use deepdfa_search::{Auto, AutoSettings, Doubt, Ingredient, Verdict};

use crate::learn;

/// Each of some even symbols needs an earlier one of the next.
fn precedences(count: Symbol, is_union: bool) -> Automaton {
    let rule = |first: Symbol| {
        let class = |symbol: Symbol| {
            if symbol / 2 == first {
                2 - symbol % 2
            } else {
                0
            }
        };
        let table = Table::new(3, [0, 1, 2, 1, 1, 1, 2, 2, 2]);
        let rule = Rule::new(
            &Vec::from_iter((0..2 * count + 2).map(class)),
            table,
            vec![true, true, false],
        )
        .unwrap();
        if is_union { rule.complement() } else { rule }
    };
    let rules = Rules::new((0..count).map(rule).collect(), is_union);
    Automaton::of_rules(
        Alphabet::numbered(2 * usize::from(count) + 2).unwrap(),
        rules,
    )
    .unwrap()
}

fn sample(target: &Automaton, size: usize, flipped: f64, seed: u64) -> Traces {
    let rng = &mut Run::new(seed).rng(0);
    let mut traces = Sampler::Edits
        .draw(&target.flattened().unwrap(), 6..=20, Some(size), rng)
        .unwrap();
    traces.flip_labels(flipped, rng).unwrap();
    traces
}

fn reversed(mut traces: Traces) -> Traces {
    (0..traces.len())
        .for_each(|index| traces.set_label(index, traces.label(index).map(|label| !label)));
    traces
}

#[test]
fn a_product_wins_with_no_flag_and_keeps_its_table_while_that_is_small() {
    for (count, kind) in [(7, Kind::Dfa), (12, Kind::Rules)] {
        let target = precedences(count, false);
        let learned = learn(&sample(&target, 3000, 0.03, 0));
        assert_eq!(
            (learned.automaton.kind(), learned.report.verdict),
            (kind, Verdict::Trusted)
        );
        assert_eq!(learned.automaton.difference(&target), Ok(None));
        assert!(learned.automaton.rules().unwrap().each.len() <= count.into());
    }
}

#[test]
fn a_union_is_learned_as_its_complement() {
    let learned = learn(&reversed(sample(&precedences(7, false), 3000, 0.03, 0))).automaton;
    assert_eq!(learned.difference(&precedences(7, true)), Ok(None));
    assert!(learned.rules().unwrap().is_union);
}

#[test]
fn a_limit_on_states_keeps_out_a_larger_product() {
    let settings = AutoSettings {
        states: Some(4),
        without: vec![Ingredient::Descent],
        ..AutoSettings::default()
    };
    let traces = sample(&precedences(5, false), 600, 0.0, 0);
    let learned = Auto::new(settings)
        .unwrap()
        .learn(&traces, &Run::new(0))
        .unwrap();
    assert!(learned.automaton.kind() == Kind::Dfa && learned.automaton.state_count() <= 4);
}

#[test]
fn a_log_with_disturbed_cases_gives_the_rules_that_the_others_keep() {
    let target = precedences(5, false);
    let both = sample(&target, 1400, 0.0, 0);
    let disturbed = both.labelled().filter(|own| !own.label).step_by(10);
    let log = both
        .labelled()
        .filter(|own| own.label)
        .chain(disturbed)
        .map(|own| own.index);
    let log = both.select(log).of_kind(Kind::Rules, Alphabet::default());
    let learned = learn(&log);
    assert_eq!(learned.report.verdict, Verdict::Estimated);
    assert!(Score::of(&learned.automaton, &sample(&target, 1000, 0.0, 1)).accuracy() > 0.98);
    assert_eq!(
        learn(&log.select((0..log.len()).rev())).automaton,
        learned.automaton
    );
}

#[test]
fn a_log_of_one_workflow_gives_that_workflow_and_a_random_log_no_rule() {
    let mut log =
        Traces::new(Alphabet::numbered(5).unwrap()).of_kind(Kind::Rules, Alphabet::default());
    (0..1000).for_each(|_| log.push(&[0, 1, 2, 3, 4], None).unwrap());
    let rules = learn(&log).automaton;
    assert!(
        rules.accepts(&[0, 1, 2, 3, 4])
            && !rules.accepts(&[0, 2, 1, 3, 4])
            && !rules.accepts(&[0, 1, 3, 4])
    );

    let any = Automaton::dfa(Alphabet::numbered(5).unwrap(), vec![true], [0; 5]).unwrap();
    let random = sample_by_length(&any, 5..=30, 500, &mut Run::new(0).rng(0)).unwrap();
    let learned = learn(&random.for_acceptor(Kind::Rules));
    assert_eq!(
        (learned.automaton.size(), learned.report.verdict),
        (0, Verdict::NoStructure)
    );
}

#[test]
fn earlier_rules_stay_unless_the_traces_contradict_them() {
    let (earlier, mut rules) = (
        precedences(4, false),
        precedences(4, false).rules().unwrap().clone(),
    );
    let dropped = rules.each.remove(0);
    let target = earlier.clone().with_rules(rules.clone()).unwrap();
    // No trace says anything of the last rule.
    let traces = sample(&target, 3000, 0.0, 0);
    let traces = traces.select((0..traces.len()).filter(|&index| !traces.word(index).contains(&6)));
    let learned = Auto::default()
        .starting_from(earlier)
        .learn(&traces, &Run::new(0))
        .unwrap()
        .automaton;
    assert_eq!(learned.difference(&target), Ok(None));
    assert!(!dropped.holds(&[0]) && learned.accepts_names(["0"]) && !learned.accepts_names(["6"]));
}

#[test]
fn a_rule_that_is_missed_is_not_taken_for_noise() {
    let settings = AutoSettings {
        states: Some(3),
        without: vec![Ingredient::Descent],
        ..AutoSettings::default()
    };
    let traces = sample(&precedences(2, false), 800, 0.03, 0);
    let report = Auto::new(settings)
        .unwrap()
        .learn(&traces, &Run::new(0))
        .unwrap()
        .report;
    assert!(report.doubts.contains(&Doubt::OneSidedErrors), "{report:?}");
}

#[test]
fn with_no_structure_it_says_what_was_found() {
    let mut traces = sample(&precedences(2, false), 150, 0.5, 0);
    (0..50).for_each(|index| traces.set_label(3 * index, Some(true)));
    let report = learn(&traces).report;
    let found = report.without_structure.unwrap();
    assert!(
        found.commonest_share > 0.6
            && found.accuracy >= found.commonest_share
            && !found.is_predictable
    );
    assert!(
        report
            .findings()
            .iter()
            .all(|finding| !finding.1.contains("random"))
    );
}

#[test]
fn a_product_is_continued_by_its_rules_unless_a_fresh_start_is_clearly_better() {
    let (target, run) = (precedences(5, false), Run::new(0));
    let (rules, traces) = (
        target.rules().unwrap().clone(),
        sample(&target, 600, 0.0, 0),
    );
    let dfa = target
        .flattened()
        .unwrap()
        .into_owned()
        .with_rules(rules.clone())
        .unwrap();
    let union = target
        .clone()
        .with_rules(Rules::new(rules.each, true))
        .unwrap();
    for earlier in [dfa, union] {
        let learned = Auto::default()
            .starting_from(earlier)
            .learn(&traces, &run)
            .unwrap();
        assert_eq!(
            (learned.automaton.kind(), learned.report.verdict),
            (Kind::Dfa, Verdict::Trusted)
        );
        assert!(learned.automaton.is_plainer_as_rules());
        assert_eq!(learned.automaton.difference(&target), Ok(None));
    }
}

#[test]
fn a_few_negative_traces_do_not_end_learning_from_the_log() {
    let target = precedences(3, false);
    let both = sample(&target, 1000, 0.0, 0);
    let negatives = both.labelled().filter(|own| !own.label).take(2);
    let log = both.select(
        both.labelled()
            .filter(|own| own.label)
            .chain(negatives)
            .map(|own| own.index),
    );
    let learned = learn(&log.for_acceptor(Kind::Rules)).automaton;
    assert!(Score::of(&learned, &sample(&target, 1000, 0.0, 1)).accuracy() > 0.98);
}

//! Seeded properties of minimisation, equivalence, PFAs, regular expressions and the model file.

use deepdfa_automata::{
    Alphabet, Automaton, Emission, Pfa, RegexError, Symbol, Table, Tomita, random_target,
};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::Value;

fn any_dfa(rng: &mut ChaCha8Rng, symbols: usize, most_states: usize) -> Automaton {
    let states = rng.random_range(1..=most_states);
    let share = rng.random_range(0.05..0.6);
    let accepting = (0..states).map(|_| rng.random_bool(share)).collect();
    let mut table = Table::new(
        symbols,
        (0..states * symbols).map(|_| rng.random_range(0..states)),
    );
    table.initial = rng.random_range(0..states) as u32;
    Automaton::new(
        Alphabet::numbered(symbols).unwrap(),
        table,
        Emission::Dfa(accepting),
    )
    .unwrap()
}

/// Shortest first.
fn words_up_to(length: usize, symbols: usize) -> Vec<Vec<Symbol>> {
    let mut words = vec![vec![]];
    let mut next = 0;
    while next < words.len() && words[next].len() < length {
        for symbol in 0..symbols as Symbol {
            words.push([&words[next][..], &[symbol]].concat());
        }
        next += 1;
    }
    words
}

/// Moore's refinement over the reachable states.
fn naive_minimal_size(dfa: &Automaton) -> usize {
    let mut reachable = std::collections::BTreeSet::from([dfa.initial()]);
    let mut class: Vec<_> = dfa
        .states()
        .map(|state| usize::from(dfa.is_accepting(state)))
        .collect();
    for _ in dfa.states() {
        let next: Vec<_> = reachable
            .iter()
            .flat_map(|&state| dfa.successors(state))
            .collect();
        reachable.extend(next);
        let signature = |state| -> Vec<_> {
            let row = std::iter::once(state).chain(dfa.successors(state));
            row.map(|member| class[member.index()]).collect()
        };
        let signatures: Vec<_> = dfa.states().map(signature).collect();
        class = signatures
            .iter()
            .map(|own| signatures.iter().position(|s| s == own).unwrap())
            .collect();
    }
    reachable
        .iter()
        .map(|state| class[state.index()])
        .collect::<std::collections::BTreeSet<_>>()
        .len()
}

#[test]
fn minimisation_keeps_the_language_is_idempotent_and_agrees_with_moore() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for case in 0..600 {
        let symbols = case % 4;
        let dfa = any_dfa(&mut rng, symbols, 24);
        let minimal = dfa.minimized();
        assert_eq!(minimal.state_count(), naive_minimal_size(&dfa));
        assert_eq!(minimal.minimized(), minimal);
        assert_eq!(minimal.separating_word(&dfa), None);
        assert!(
            words_up_to(6, symbols)
                .iter()
                .all(|word| dfa.accepts(word) == minimal.accepts(word))
        );
    }
}

#[test]
fn a_long_chain_minimises() {
    let states = 200_000;
    let transitions = (0..states).map(|state| (state + 1).min(states - 1));
    let accepting = (0..states).map(|state| state == states - 2).collect();
    let chain = Automaton::dfa(Alphabet::numbered(1).unwrap(), accepting, transitions).unwrap();
    assert_eq!(chain.minimized().state_count(), states);
}

#[test]
fn a_witness_separates_and_none_is_shorter() {
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    let words: Vec<Vec<String>> = words_up_to(8, 3)
        .iter()
        .map(|word| word.iter().map(Symbol::to_string).collect())
        .collect();
    for case in 0..400 {
        let left = any_dfa(&mut rng, 2 + case % 2, 4);
        let right = any_dfa(&mut rng, 2 + case / 2 % 2, 4);
        let separates =
            |word: &&Vec<String>| left.accepts_names(*word) != right.accepts_names(*word);
        let witness = left.separating_word(&right);
        assert_eq!(
            witness.as_ref().map(Vec::len),
            words.iter().find(separates).map(Vec::len)
        );
        assert!(witness.iter().all(|word| separates(&word)));
    }
}

#[test]
fn symbols_are_matched_by_name() {
    let dfa = Tomita::new(2).unwrap().dfa();
    let reordered = dfa.over(&Alphabet::new(["1", "x", "0"]).unwrap());
    assert_eq!(dfa.separating_word(&reordered), None);
    assert!(reordered.accepts(&[0, 2]));
    assert!(!dfa.accepts_names(["x"]));
}

#[test]
fn a_pfa_made_from_a_dfa_accepts_the_same_words() {
    let mut rng = ChaCha8Rng::seed_from_u64(3);
    for _ in 0..50 {
        let dfa = any_dfa(&mut rng, 2, 8);
        let pfa = Pfa::from(&dfa);
        assert_eq!(pfa.to_dfa(), dfa);
        for word in words_up_to(6, 2) {
            assert_eq!(pfa.acceptance(&word), f32::from(dfa.accepts(&word)));
        }
    }
}

#[test]
fn a_pfa_multiplies_its_matrices() {
    let pfa = |first_row: [f32; 2]| {
        let transitions = [first_row, [0.0, 1.0], [1.0, 0.0], [0.25, 0.75]].concat();
        Pfa::new(
            Alphabet::numbered(2).unwrap(),
            vec![1.0, 0.0],
            transitions,
            vec![0.0, 1.0],
        )
    };
    assert_eq!(pfa([0.5, 0.5]).unwrap().acceptance(&[0, 1]), 0.375);
    assert_eq!(
        pfa([0.5, 0.5]).unwrap().acceptance_of_beliefs(&[0.5, 0.5]),
        0.25
    );
    assert!(
        pfa([0.5, 0.6])
            .unwrap_err()
            .to_string()
            .contains("sum to 1")
    );
}

#[test]
fn model_files_round_trip() {
    let mut rng = ChaCha8Rng::seed_from_u64(4);
    for symbols in 0..20 {
        let dfa = any_dfa(&mut rng, symbols, 12);
        for learned in [Value::Null, "a test".into()] {
            let loaded = Automaton::from_json(&dfa.to_json(&learned)).unwrap();
            assert_eq!(loaded, (dfa.clone(), learned));
        }
    }
}

#[test]
fn a_bad_model_file_is_refused_with_its_cause() {
    let good = Tomita::new(1).unwrap().dfa().to_json(&Value::Null);
    assert!(Automaton::from_json(&good.replacen('{', r#"{"notes": {"dir": 1},"#, 1)).is_ok());
    for (from, to, cause) in [
        ("[1,1]", "[1,7]", "from state 1 on \"1\" leads to state 7"),
        ("\"initial\":0", "\"initial\":9", "initial state 9"),
        ("[1,1]", "[1]", "row of state 1"),
        ("[true,false]", "[true]", "has 2 entries where 1"),
        ("\"version\":1", "\"version\":2", "version is 2"),
        ("\"dfa\"", "\"pushdown\"", "kind is \"pushdown\""),
        ("[\"0\",\"1\"]", "[\"0\",\"0\"]", "\"0\" twice"),
        ("\"accepting\"", "\"final\"", "missing field `accepting`"),
    ] {
        let message = Automaton::from_json(&good.replace(from, to))
            .unwrap_err()
            .to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn random_targets_are_minimal_and_a_little_under_their_nominal_size() {
    let mut rng = ChaCha8Rng::seed_from_u64(5);
    let mut states = 0;
    for _ in 0..100 {
        let target = random_target(10, Alphabet::numbered(2).unwrap(), &mut rng).unwrap();
        assert_eq!(target.minimized(), target);
        states += target.state_count();
    }
    assert!((600..1000).contains(&states), "{states}");
}

#[test]
fn each_tomita_automaton_matches_its_definition() {
    let count = |word: &str, symbol| word.matches(symbol).count();
    let definitions: [&dyn Fn(&str) -> bool; 7] = [
        &|word| !word.contains('0'),
        &|word| word == "10".repeat(word.len() / 2),
        &|word| {
            let runs: Vec<_> = word.as_bytes().chunk_by(|a, b| a == b).collect();
            let odd_run_of = |run: &[u8], symbol| run[0] == symbol && run.len() % 2 == 1;
            let first_odd_ones = runs
                .iter()
                .position(|run| odd_run_of(run, b'1'))
                .unwrap_or(runs.len());
            !runs[first_odd_ones..]
                .iter()
                .any(|run| odd_run_of(run, b'0'))
        },
        &|word| !word.contains("000"),
        &|word| count(word, '0') % 2 == 0 && count(word, '1') % 2 == 0,
        &|word| count(word, '0') % 3 == count(word, '1') % 3,
        &|word| {
            ['0', '1', '0', '1']
                .iter()
                .fold(word, |rest, &s| rest.trim_start_matches(s))
                .is_empty()
        },
    ];
    for ((language, definition), states) in
        Tomita::all().zip(definitions).zip([2, 3, 5, 4, 4, 3, 5])
    {
        let dfa = language.dfa();
        assert_eq!(dfa.state_count(), states);
        for word in words_up_to(12, 2) {
            let text: String = word.iter().map(Symbol::to_string).collect();
            assert_eq!(
                dfa.accepts(&word),
                definition(&text),
                "{language:?} on {text:?}"
            );
        }
    }
}

#[test]
fn dot_has_one_statement_a_line_and_quotes_symbols() {
    let dfa = Automaton::dfa(Alphabet::new(["say \"hi\""]).unwrap(), vec![true], vec![0]).unwrap();
    let expected = r#"digraph dfa {
s0 [label="s0", shape=doublecircle];
s0 -> s0 [label="say \"hi\""];
__start0 [label="", shape=none];
__start0 -> s0;
}
"#;
    assert_eq!(dfa.to_dot(), expected);
}

#[test]
fn a_regular_expression_matches_the_words_that_its_dfa_accepts() {
    let rng = &mut ChaCha8Rng::seed_from_u64(0);
    let alphabets = [
        ["a", "b", "7"],
        ["-", "^", "\n"],
        ["]", "é", " "],
        ["a", "aa", "a.b"],
        ["log in", "log", "(in|$)\\"],
    ];
    let words = words_up_to(5, 3);
    for names in alphabets.iter().cycle().take(150) {
        let dfa = any_dfa(rng, 3, 5);
        let alphabet = Alphabet::new(names.map(String::from)).unwrap();
        let dfa = Automaton::new(alphabet, dfa.table().clone(), dfa.emission().clone()).unwrap();
        let found = dfa.to_regex().unwrap();
        let regex = regex::Regex::new(&found.pattern).unwrap();
        let separator = String::from_iter(found.separator);
        for word in &words {
            let text = Vec::from_iter(word.iter().map(|&symbol| dfa.alphabet().name(symbol)))
                .join(&separator);
            assert_eq!(
                regex.is_match(&text),
                dfa.accepts(word),
                "{found:?} on {text:?}"
            );
        }
    }
}

#[test]
fn an_endless_regular_expression_is_refused() {
    let rng = &mut ChaCha8Rng::seed_from_u64(0);
    let dfa = random_target(300, Alphabet::numbered(3).unwrap(), rng).unwrap();
    assert_eq!(dfa.to_regex(), Err(RegexError::TooLong));
}

//! Every kind of automaton, against running it on all short words.

use deepdfa_automata::{Alphabet, Automaton, Emission, Kind, Symbol, Table, uniform_target};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

/// Not minimal, and with some transitions untaken.
fn random(kind: Kind, rng: &mut ChaCha8Rng) -> Automaton {
    let states = rng.random_range(1..=4);
    let outputs = Alphabet::new(["x|y", "GET /(1,2)"]).unwrap();
    let sites = (0..states * kind.sites_per_state(2)).map(|_| Some(rng.random_range(0..2)));
    let emission = Emission::of_kind(kind, 2, &outputs, sites);
    let table = Table::new(2, (0..2 * states).map(|_| rng.random_range(0..states)));
    let alphabet = Alphabet::new(["a/b", "c &#47; \"d\""]).unwrap();
    let automaton = Automaton::new(alphabet, table, emission).unwrap();
    let mut untaken: Vec<_> = (0..2 * states)
        .map(|_| kind != Kind::Dfa && rng.random_bool(0.1))
        .collect();
    // Each symbol stays on some edge, so that DOT has it.
    untaken[..2].fill(false);
    automaton.with_untaken(untaken)
}

/// Shortest first. Two automata of five states each differ on one of these, if at all.
fn words() -> impl Iterator<Item = Vec<Symbol>> {
    (1..1024_u16).map(|number| (0..number.ilog2()).map(|bit| number >> bit & 1).collect())
}

#[test]
fn a_separating_word_is_a_shortest_one_and_minimising_changes_nothing() {
    let rng = &mut ChaCha8Rng::seed_from_u64(0);
    for &kind in Kind::ALL.iter().filter(|kind| !kind.needs_no_labels()) {
        let mut equal = 0;
        for _ in 0..300 {
            let (one, other) = (random(kind, rng), random(kind, rng));
            let shortest = words().find(|word| one.answers(word) != other.answers(word));
            let found = one.separating_word(&other);
            assert_eq!(
                found.as_ref().map(Vec::len),
                shortest.map(|word| word.len()),
                "{one:?} {other:?}"
            );
            let symbols = found
                .iter()
                .flatten()
                .map(|name| one.alphabet().symbol(name).unwrap());
            let word: Vec<_> = symbols.collect();
            assert_eq!(one.answers(&word) == other.answers(&word), found.is_none());
            equal += usize::from(found.is_none());

            let minimal = one.minimized();
            assert!(words().all(|word| minimal.answers(&word) == one.answers(&word)));
            assert_eq!(minimal.minimized(), minimal);
        }
        assert!(equal > 0, "{kind}");
    }
}

#[test]
fn json_and_dot_are_read_back() {
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    for &kind in Kind::ALL.iter().filter(|kind| !kind.needs_no_labels()) {
        for _ in 0..50 {
            let automaton = random(kind, rng);
            let learned = json!({"seed": 1});
            assert_eq!(
                Automaton::from_json(&automaton.to_json(&learned)).unwrap(),
                (automaton.clone(), learned)
            );
            let loaded = Automaton::from_dot(&automaton.to_dot()).unwrap();
            assert_eq!(
                (loaded.kind(), loaded.untaken_count()),
                (kind, automaton.untaken_count())
            );
            assert_eq!(
                loaded.separating_word(&automaton),
                None,
                "{}",
                automaton.to_dot()
            );
        }
    }
}

#[test]
fn other_tools_dot_is_read_and_is_no_dfa() {
    let mealy =
        "digraph { __start0 -> p; p -> q [label=\"go / A|B/C\"]; q -> q [label=\"go/done\"] }";
    let moore = "digraph { __start0 -> p; p [label=\"p|idle\"]; q [label=\"{ q | A|B/C }\"]; r [label=\"r|done\"]
                 p -> q [label=go]; q -> r [label=go]; r -> r [label=go] }";
    let [first, second] = [mealy, moore].map(|text| Automaton::from_dot(text).unwrap());
    assert_eq!([first.kind(), second.kind()], [Kind::Mealy, Kind::Moore]);
    assert_eq!(first.outputs().names(), ["A|B/C", "done"]);
    assert_eq!(first.separating_word(&second), None);
}

#[test]
fn a_broken_model_file_is_refused_by_its_fault() {
    let numbered = |size| Alphabet::numbered(size).unwrap();
    let rng = &mut ChaCha8Rng::seed_from_u64(2);
    let mealy = uniform_target(Kind::Mealy, 1, numbered(2), numbered(2), rng).unwrap();
    for (key, value, message) in [
        ("transition_outputs", json!([[0, 2]]), "output number 2"),
        ("transition_outputs", json!([[0]]), "`transition_outputs`"),
        ("outputs", Value::Null, "`outputs`"),
        ("untaken", json!([[2]]), "symbol number 2"),
        ("endings", json!([[1]]), "`endings`"),
        ("kind", json!("moore"), "`state_outputs`"),
        ("kind", json!("nfa"), "\"mealy\""),
    ] {
        let mut file: Value = mealy.to_json(&Value::Null).parse().unwrap();
        file[key] = value;
        let error = Automaton::from_json(&file.to_string())
            .unwrap_err()
            .to_string();
        assert!(error.contains(message), "{error}");
    }
}

//! Models from JSON and DOT.

use deepdfa_automata::{Alphabet, Dfa, DotError, DotWarning, Tomita, random_target};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// Never edit this file: every later release must open it as it is.
const VERSION_1: &str = include_str!("fixtures/model-v1.json");

const ODD_SYMBOLS: [&str; 9] = [
    "<Esc>",
    "a/b",
    "x|y",
    "say \"hi\"",
    "\\n",
    "a\nb",
    "a, b",
    "&amp;",
    "",
];

fn odd_automaton(seed: u64) -> Dfa {
    let alphabet = Alphabet::new(ODD_SYMBOLS).unwrap();
    random_target(4, alphabet, &mut ChaCha8Rng::seed_from_u64(seed)).unwrap()
}

#[test]
fn a_version_1_model_file_opens() {
    let dfa = Dfa::from_json(VERSION_1).unwrap();
    assert!(dfa.accepts_names(["open", "close", "open", "close"]));
    assert!(!dfa.accepts_names(["open"]) && !dfa.accepts_names(["close", "open"]));
}

#[test]
fn dot_round_trips_with_any_symbols() {
    for dfa in (0..30).map(odd_automaton) {
        assert_eq!(Dfa::from_dot(&dfa.to_dot()), Ok(dfa));
    }
}

#[test]
fn dot_as_people_write_it_loads_with_a_sink_for_missing_edges() {
    let text = "/* doors */ strict DiGraph \"my door\" { rankdir=LR // sideways
        node [shape = doublecircle]; shut
        node [shape = circle]
        subgraph cluster { in [shape=point] }
        in -> shut
        shut:e -> ajar [label=open color=red]; edge [label=\"close\"] ajar -> shut }";
    let expected = Dfa::from_json(VERSION_1).unwrap();
    assert_eq!(
        Dfa::from_dot(text).unwrap().separating_word(&expected),
        None
    );
}

#[test]
fn other_graphs_are_refused_by_name() {
    for (body, words) in [
        ("a -> a [label=\"x/1\"]", "Mealy"),
        ("a [label=\"a|1\"] a -> a [label=x]", "Moore"),
        ("a -> a [label=x] a -> b [label=x]", "not deterministic"),
        ("a -> b", "no label"),
        ("a -> b [label=\"x,y\"]", "several"),
        ("__start1 -> b", "2 initial states"),
        ("\na -> {b c}", "line 2"),
        (&"{".repeat(100_000), "limit"),
    ] {
        let error = Dfa::from_dot(&format!("digraph {{ __start0 -> a; {body} }}")).unwrap_err();
        assert!(error.to_string().contains(words), "{words}: {error}");
    }
    assert_eq!(
        Dfa::from_dot(&odd_automaton(0).to_picture_dot()),
        Err(DotError::Picture)
    );
}

#[test]
fn dot_that_may_mean_another_language_is_warned_of() {
    let warnings = |label: &str, shape: &str| {
        let text = format!(
            "digraph dfa {{ __start0 -> p; p [shape={shape}]; p -> p [label=\"{label}\"] }}"
        );
        Dfa::from_dot(&text).unwrap().as_ref().dot_warnings(&text)
    };
    for label in ["a,b", "open, close", "a|b", "0 1", "[a-z]", "f(1),g(2)"] {
        assert_eq!(
            warnings(label, "doublecircle"),
            [DotWarning::JoinedEdge(label.into())]
        );
    }
    for label in ["ε", "Epsilon", "&epsilon;", ""] {
        assert_eq!(
            warnings(label, "doublecircle"),
            [DotWarning::EpsilonEdge(label.into())]
        );
    }
    for label in ["a", ",", "-1", "log in", "ACK(V,V,0)", "SYN+ACK"] {
        assert_eq!(warnings(label, "doublecircle"), []);
    }
    assert_eq!(warnings("a", "circle"), [DotWarning::NoAcceptingState]);
    let ours = odd_automaton(0);
    assert_eq!(ours.as_ref().dot_warnings(&ours.to_dot()), []);
}

#[test]
fn a_picture_joins_edges_and_hides_the_sink() {
    let alphabet = Alphabet::new(["a", "b", "c"]).unwrap();
    let dfa = Dfa::new(alphabet, 0, vec![true, false], vec![0, 0, 1, 1, 1, 1]).unwrap();
    let picture = dfa.to_picture_dot();
    assert!(picture.contains("s0 -> s0 [label=\"  a, b  \"") && !picture.contains("s1"));
}

#[test]
fn a_mutated_model_loads_whole_or_is_refused() {
    let pieces = [
        "",
        "\"",
        "\\",
        "{",
        "}",
        "[",
        "]",
        ",",
        "->",
        "-",
        "/*",
        "ø",
        "7",
        "99999999999999999999",
        "\n",
    ];
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let mut loaded = 0;
    for original in [VERSION_1.to_owned(), odd_automaton(1).to_dot()] {
        for _ in 0..3000 {
            let mut text = original.clone();
            for _ in 0..rng.random_range(1..3) {
                let start = text.floor_char_boundary(rng.random_range(0..text.len()));
                let end = text.floor_char_boundary(start + rng.random_range(0..4));
                text.replace_range(start..end, pieces.choose(&mut rng).unwrap());
            }
            if let Some(dfa) = Dfa::from_json(&text).ok().or(Dfa::from_dot(&text).ok()) {
                assert_eq!(dfa.minimized().separating_word(&dfa), None);
                loaded += 1;
            }
        }
    }
    assert!((100..5000).contains(&loaded), "{loaded}");
}

#[test]
#[ignore = "needs the benchmark data in ../shared"]
fn aalpys_automata_load_and_its_mealy_machine_does_not() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../shared/data/dot");
    let load = |name: &str| {
        Dfa::from_dot(&std::fs::read_to_string(format!("{folder}/{name}.dot")).unwrap())
    };
    for language in Tomita::all() {
        let dfa = load(&format!("tomita_{}", language.number())).unwrap();
        // AALpy's second language is (10)+, without the empty word.
        let expected = (language.number() == 2).then(Vec::new);
        assert_eq!(
            dfa.separating_word(&language.dfa()),
            expected,
            "{language:?}"
        );
    }
    assert!(load("simple_abc_dfa").unwrap().accepts_names(["c", "a"]));
    assert_eq!(load("simple_abc_mealy"), Err(DotError::Mealy));
}

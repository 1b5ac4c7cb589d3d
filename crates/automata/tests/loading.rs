//! Models from JSON and DOT.

use deepdfa_automata::{Alphabet, Automaton, DotError, Kind, Tomita, random_target};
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

fn odd_automaton(seed: u64) -> Automaton {
    let alphabet = Alphabet::new(ODD_SYMBOLS).unwrap();
    random_target(4, alphabet, &mut ChaCha8Rng::seed_from_u64(seed)).unwrap()
}

#[test]
fn a_version_1_model_file_opens() {
    let dfa = Automaton::from_json(VERSION_1).unwrap().0;
    assert!(dfa.accepts_names(["open", "close", "open", "close"]));
    assert!(!dfa.accepts_names(["open"]) && !dfa.accepts_names(["close", "open"]));
}

#[test]
fn dot_round_trips_with_any_symbols() {
    for dfa in (0..30).map(odd_automaton) {
        assert_eq!(Automaton::from_dot(&dfa.to_dot()), Ok(dfa));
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
    let expected = Automaton::from_json(VERSION_1).unwrap().0;
    assert_eq!(
        Automaton::from_dot(text)
            .unwrap()
            .separating_word(&expected),
        None
    );
}

#[test]
fn other_graphs_are_refused_by_name() {
    for (body, words) in [
        ("a -> a [label=x] a -> b [label=x]", "not deterministic"),
        ("a -> b", "no label"),
        ("a -> b [label=\"x|y\"]", "several"),
        ("a -> b [label=x]", "doublecircle"),
        ("a [label=\"1 #3 fin: 0:3 path: 1:2\"]", "FlexFringe"),
        ("__start1 -> b", "2 initial states"),
        ("\na -> {b c}", "line 2"),
        (&"{".repeat(100_000), "limit"),
    ] {
        let error =
            Automaton::from_dot(&format!("digraph {{ __start0 -> a; {body} }}")).unwrap_err();
        assert!(error.to_string().contains(words), "{words}: {error}");
    }
    assert_eq!(
        Automaton::from_dot(&odd_automaton(0).picture(0).to_dot()),
        Err(DotError::Picture)
    );
}

#[test]
fn a_drawn_label_is_read_right_or_refused() {
    let symbols = |label: &str, more: &str| {
        let text = format!(
            "digraph dfa {{ __start0 -> p; p [shape=doublecircle]; p -> p [label=\"{label}\" {more}] }}"
        );
        Automaton::from_dot(&text)
            .map(|dfa| dfa.alphabet().names().join("~"))
            .map_err(|error| error.to_string())
    };
    for (label, names) in [
        ("a,b", "a~b"),
        ("log in, quit", "log in~quit"),
        ("a\\nb", "a~b"),
        (" a ", "a"),
    ] {
        assert_eq!(symbols(label, "").as_deref(), Ok(names));
    }
    for label in ["a", ",", "-1", "log in", "ACK(V,V,0)", "SYN+ACK"] {
        assert_eq!(symbols(label, "").as_deref(), Ok(label));
    }
    let (joined, epsilon) = (
        ["a|b", "0 1", "[a-z]", "f(1),g(2)", "a & b?", "Σ"],
        ["ε", "Epsilon", "&epsilon;", "", "a, ε", "𝜀"],
    );
    for (labels, words) in [(joined, "own edge"), (epsilon, "epsilon edge")] {
        for label in labels {
            assert!(symbols(label, "").unwrap_err().contains(words), "{label}");
            assert_eq!(symbols(label, "class=symbol").as_deref(), Ok(label));
        }
    }
    let drawn = "digraph { __start0 -> p; q [shape=doublecircle]; q -> p [label=a, dir=back]; q -> q [label=a, style=invis] }";
    let drawn = Automaton::from_dot(drawn).unwrap();
    assert!(drawn.accepts(&[0]) && !drawn.accepts(&[0, 0]));
    let ours = Automaton::dfa(
        Alphabet::new(["a,b", " ε"]).unwrap(),
        vec![false],
        vec![0, 0],
    )
    .unwrap();
    assert_eq!(Automaton::from_dot(&ours.to_dot()), Ok(ours));
}

#[test]
fn a_picture_joins_edges_and_hides_the_sink() {
    let alphabet = Alphabet::new(["a", "b", "c"]).unwrap();
    let dfa = Automaton::dfa(alphabet, vec![true, false], vec![0, 0, 1, 1, 1, 1]).unwrap();
    let picture = dfa.picture(0).to_dot();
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
            if let Some(dfa) = Automaton::from_json(&text)
                .ok()
                .map(|loaded| loaded.0)
                .or(Automaton::from_dot(&text).ok())
            {
                assert_eq!(dfa.minimized().separating_word(&dfa), None);
                loaded += 1;
            }
        }
    }
    assert!((100..5000).contains(&loaded), "{loaded}");
}

#[test]
#[ignore = "needs the benchmark data in ../shared"]
fn aalpys_automata_load_as_their_kinds() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../shared/data/dot");
    let load = |name: &str| {
        Automaton::from_dot(&std::fs::read_to_string(format!("{folder}/{name}.dot")).unwrap())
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
    assert_eq!(load("simple_abc_mealy").unwrap().kind(), Kind::Mealy);
}

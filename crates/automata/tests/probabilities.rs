//! Probabilistic automata.

use deepdfa_automata::{Automaton, DotError, Next};
use serde_json::Value;

/// `a` any number of times and then `b`. The third state is a copy of the first.
const FILE: &str = r#"{"format": "deepdfa", "version": 1, "kind": "pdfa", "alphabet": ["a", "b"], "initial": 0,
    "transitions": [[2, 1], [1, 1], [0, 1]],
    "probabilities": [[0.75, 0.25, 0], [0, 0, 1], [0.75, 0.25, 0]], "threshold": 1.0}"#;

fn load(text: &str) -> Result<Automaton, String> {
    Automaton::from_json(text)
        .map(|loaded| loaded.0)
        .map_err(|error| error.to_string())
}

#[test]
fn a_word_has_the_product_of_its_steps_and_its_least_likely_one() {
    let automaton = load(FILE).unwrap();
    let found = automaton.likelihood([0, 0, 1].map(Some));
    assert!((found.log_probability.exp() - 0.75 * 0.75 * 0.25).abs() < 1e-12);
    assert_eq!((found.step, found.surprise), (2, 4_f64.ln()));
    assert_eq!(automaton.likelihood([Some(0)]).step, 1);
    let unknown = automaton.surprise(automaton.initial(), Next::Symbol(None));
    assert!(unknown.is_finite() && automaton.is_alarming(unknown));
    assert!(automaton.is_alarming(found.surprise) && !automaton.is_alarming(1.0));
}

#[test]
fn copies_of_a_state_are_joined_and_other_chances_told_apart() {
    let automaton = load(FILE).unwrap();
    let minimal = automaton.minimized();
    assert_eq!((minimal.state_count(), minimal.threshold()), (2, Some(1.0)));
    assert_eq!(minimal.separating_word(&automaton), None);
    assert_eq!(load(&minimal.to_json(&Value::Null)).unwrap(), minimal);
    let other = load(&FILE.replace("[0.75, 0.25, 0]]", "[0.5, 0.5, 0]]")).unwrap();
    assert_eq!(other.separating_word(&minimal).unwrap(), ["a"]);
}

#[test]
fn a_bad_file_is_refused_with_its_cause() {
    for (from, to, cause) in [
        ("[0, 0, 1]", "[0, 0.5, 1]", "row of state 1"),
        ("[0, 0, 1]", "[-1, 1, 1]", "row of state 1"),
        ("[0, 0, 1]", "[0, 1]", "has 2 entries where 3"),
        ("1.0}", "-1}", "threshold"),
        (
            "\"probabilities\"",
            "\"chances\"",
            "missing field `probabilities`",
        ),
    ] {
        let message = load(&FILE.replace(from, to)).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
    assert_eq!(
        Automaton::from_dot(&load(FILE).unwrap().to_dot()),
        Err(DotError::Probabilistic)
    );
}

#[test]
fn a_picture_has_the_chances_and_fades_a_rare_arrow() {
    let rare = load(&FILE.replace("0.75, 0.25", "0.005, 0.995")).unwrap();
    let picture = rare.minimized().picture(0).to_dot();
    let arrows: Vec<_> = picture
        .lines()
        .filter(|line| line.starts_with("s0 ->") || line.starts_with("s1 ->"))
        .collect();
    assert_eq!(
        arrows,
        [
            r#"s0 -> s0 [label="  a: 0.5%  ", penwidth=1.0, color=gray80, fontcolor=gray60];"#,
            r#"s0 -> s1 [label="  b: 100%  ", penwidth=1.0];"#
        ]
    );
}

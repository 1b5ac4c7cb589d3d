//! The library's workflow, which the command only calls.

use deepdfa::files::{ReadOptions, read_path};
use deepdfa::methods::{Auto, METHODS, Method};
use deepdfa::{Alphabet, LearnOptions, Learner, Model, Run, Traces, learn};
use deepdfa_datasets::Sampler;
use serde_json::{Value, json};

use crate::shell::{Shell, repository};

fn options(method: &str, settings: Value) -> LearnOptions {
    LearnOptions {
        method: Method::named(method).unwrap(),
        settings: serde_json::from_value(settings).unwrap(),
        ..LearnOptions::default()
    }
}

fn traces_of(alphabet: &[&str], words: &[(&[u16], bool)]) -> Traces {
    let mut traces = Traces::new(Alphabet::new(alphabet).unwrap());
    for &(word, label) in words {
        traces.push(word, Some(label)).unwrap();
    }
    traces
}

#[test]
fn a_file_and_a_seed_give_one_model_through_the_library_and_the_command() {
    let shell = Shell::new();
    // A rule so easy that L* ends before its time limit, which would make its answer vary.
    let lines = (2..64_u32).map(|number| {
        let word = format!("{number:b}")[1..]
            .replace('0', " a")
            .replace('1', " c");
        format!("{}{word}\n", if word.ends_with('a') { '+' } else { '-' })
    });
    shell.write("traces", &(lines.collect::<String>() + "? b\n"));
    let file = read_path(shell.path("traces"), &ReadOptions::default()).unwrap();
    let traces = file.traces;
    let by_command = |flags: &str| {
        shell.succeed(&format!(
            "deepdfa learn traces --seed 3 -o model.json {flags}"
        ));
        Model::load(shell.path("model.json")).unwrap()
    };
    for method in METHODS {
        let mut options = options(method.name, json!({}));
        (options.holdout, options.schema) = (Some(0.25), file.schema.clone());
        let fit = learn(traces.clone(), &options, &Run::new(3)).unwrap();
        assert_eq!(
            fit.model,
            by_command(&format!("--holdout 0.25 --method {}", method.name))
        );
    }
    let alone = Auto::default().learn(&traces, &Run::new(3)).unwrap();
    assert_eq!(alone.automaton, by_command("").automaton);
}

#[test]
fn errors_name_options_and_no_flags() {
    for (method, settings, expected) in [
        (
            "edsm",
            json!({"epochs": 5}),
            "`epochs` does not apply to `method = edsm`, only to deepdfa, lstar, generator",
        ),
        ("sat", json!({"states": 0}), "`states` must be from 1"),
        (
            "sat",
            json!({"max_states": 0}),
            "`max_states` must be from 1",
        ),
        ("lstar", json!({"hidden": "many"}), "`hidden`: invalid type"),
        (
            "generator",
            json!({"epoch": 1}),
            "expected `states` or `epochs`",
        ),
    ] {
        let message = options(method, settings)
            .learner()
            .err()
            .unwrap()
            .to_string();
        assert!(message.contains(expected), "{message}");
    }
    assert!(
        Method::named("rpni")
            .unwrap_err()
            .to_string()
            .contains("`edsm`")
    );
}

#[test]
fn a_network_is_scored_on_traces_over_other_symbols() {
    let words: &[(&[u16], bool)] = &[
        (&[1], true),
        (&[1, 1], true),
        (&[0], false),
        (&[0, 0], false),
    ];
    let fewer = traces_of(&["b"], &[(&[0], true), (&[0, 0], true)]);
    let more = traces_of(
        &["new", "b", "a"],
        &[(&[1], true), (&[2], false), (&[1, 0], false), (&[0], true)],
    );
    for method in ["deepdfa", "lstar", "generator"] {
        let training = traces_of(&["a", "b"], &words.repeat(10));
        let fit = learn(training, &options(method, json!({})), &Run::new(0)).unwrap();
        assert_eq!(fit.report.training.network_accuracy, Some(1.0), "{method}");
        assert_eq!(fit.evaluate(&fewer).network_accuracy, Some(1.0), "{method}");
        assert_eq!(fit.evaluate(&more).network_accuracy, Some(0.75), "{method}");
    }
}

#[test]
fn an_unseen_word_counts_once_with_each_of_its_labels() {
    let seen = traces_of(&["z", "b"], &[(&[1], true), (&[0], true)]);
    let words: &[(&[u16], bool)] = &[(&[1], false), (&[0], true), (&[0], true), (&[0], false)];
    let mut traces = traces_of(&["a", "b"], words);
    traces.push(&[0, 0], None).unwrap();
    assert_eq!(traces.distinct_unseen(&seen), [1, 3]);
}

#[test]
fn garbled_events_are_not_learned_as_rules() {
    let target = Model::load(repository().join("crates/deepdfa/samples/protocol.dot")).unwrap();
    let rng = &mut Run::new(0).rng(0);
    let walks = Sampler::Walks
        .draw(&target.automaton, 1..=14, Some(500), rng)
        .unwrap();
    let log = walks.with_garbled_events(0.03, rng).unwrap();
    let fit = learn(log, &LearnOptions::default(), &Run::new(0)).unwrap();
    assert_eq!(fit.model.compare(&target), Ok(None));
}

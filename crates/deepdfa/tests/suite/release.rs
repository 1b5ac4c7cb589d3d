//! What scripts written for the first release rely on. Nothing leaves these lists.

use serde_json::Value;

use crate::shell::Shell;

const READING: &str = "--format=abbadingo|stamina|table|events|xes|jsonl --positive=-1 \
    --trace-column=a --label-column=a --case-column=a --id-column=a --symbol-column=a \
    --symbols=words|chars|list --symbol-separator=-> --separator=tab|space|, --header --no-header";

/// Each command, and its flags with their spellings of values.
#[rustfmt::skip]
const FLAGS: &[(&str, &[&str])] = &[
    ("learn", &[READING, "-o=m --output=m --dev=d --holdout=0.2 --suspects=s --seed=1 --threads=2 \
        --time-limit=0.5 --memory-limit=500|500MB|2GB|2g --json --states=3 --epochs=3 --trust-labels \
        --method=auto|deepdfa|sat|edsm|lstar|generator --device=cpu|cuda --backend=fused|candle \
        --loss=paper|released --encoding=counterexample-guided|breadth-first|naive --cell=gru|lstm \
        --layers=2 --hidden=3 --extraction-seconds=0.5"]),
    ("eval", &[READING, "--unseen-in=t --json"]),
    ("predict", &[READING, "--path --explain --json"]),
    ("inspect", &[READING, "--json"]),
    ("compare", &["--json"]),
    ("export", &["-o=m --output=m --to=svg|png|pdf|picture|dot|gv|csv|json --format=csv"]),
    ("generate", &["--tomita=1 --states=3 --target=m --symbols=3 --traces=9 --min-length=0 \
        --max-length=9 --sampler=balanced|length|word --label-noise=0.1 --symbol-noise=0.1 --seed=1 \
        -o=t --output=t --test=t --test-traces=9 --save-target=m"]),
];

#[test]
fn every_released_flag_and_value_is_accepted() {
    let shell = Shell::new();
    for (command, lists) in FLAGS {
        for flag in lists.iter().flat_map(|list| list.split_whitespace()) {
            let (name, values) = flag.split_once('=').unwrap_or((flag, ""));
            for value in values.split('|') {
                let value = if value.is_empty() {
                    ""
                } else {
                    &format!("'{value}'")
                };
                // Flags are parsed in order, so a bad one fails before the help is reached.
                shell.succeed(&format!("deepdfa {command} {name} {value} --help"));
            }
        }
    }
    shell.fail("deepdfa learn --cell elman --help", &["elman"]);
    shell.succeed("for shell in bash zsh fish; do deepdfa completions $shell || exit; done");
}

const SCORE: &str = "traces accuracy balanced_accuracy true_positives false_positives \
    true_negatives false_negatives";

/// Arguments, a JSON pointer into the output, and the keys there.
#[rustfmt::skip]
const KEYS: &[(&str, &[(&str, &str)])] = &[
    ("learn traces -o model.json --dev traces --holdout 0.2 --json", &[
        ("", "method model format states symbols conflicts rounded_beliefs training dev holdout \
            suspects suspect_count seed seconds interruption settings report"),
        ("/training", SCORE), ("/dev", SCORE), ("/holdout", SCORE),
        ("/settings", "trust_labels states without"),
        ("/report", "verdict doubts stop wrong_label_share description_bits saved_bits starts \
            agreeing_starts thin_transitions"),
    ]),
    ("learn traces --method deepdfa --epochs 1 --json", &[
        ("/training", "network_accuracy"),
        ("/settings", "states epochs backend device loss"),
        ("/report", "epochs loss temperature converged"),
    ]),
    ("learn traces --method sat --json", &[
        ("/settings", "encoding max_states"),
        ("/report", "lower_bound solver_calls words_used variables clauses rounded_beliefs"),
    ]),
    ("learn traces --method edsm --json", &[
        ("/settings", "max_states max_steps"),
        ("/report", "prefixes red_states merges steps rounded_beliefs"),
    ]),
    ("learn traces --method lstar --epochs 1 --extraction-seconds 0.1 --json", &[
        ("/settings", "cell layers hidden epochs extraction_seconds device cpu_backend"),
        ("/report", "epochs loss network_accuracy automaton_accuracy membership_queries \
            equivalence_queries refinements training_seconds extraction_seconds rounded_beliefs"),
    ]),
    ("learn traces --method generator --epochs 1 --json", &[
        ("/settings", "states epochs"),
        ("/report", "epochs held_out_error converged rounded_beliefs"),
    ]),
    ("learn traces --method edsm -o -", &[
        ("", "format version kind alphabet initial accepting transitions learned"),
        ("/learned", "release method settings seed positive traces interruption"),
    ]),
    ("eval model.json traces --json", &[("", SCORE)]),
    ("predict model.json named.csv --path --json", &[("", "id accepted path reason")]),
    ("predict model.json plain.txt --json", &[("", "line accepted")]),
    ("compare model.json model.json --json", &[("", "equivalent word accepted_by")]),
    ("inspect traces --json", &[
        ("", "format symbols beliefs traces positive negative unlabelled distinct conflicts events \
            shortest longest alphabet"),
    ]),
];

#[test]
fn every_released_json_key_is_printed() {
    let shell = Shell::new();
    shell.succeed("deepdfa generate --tomita 4 --traces 60 --max-length 8 -o traces");
    shell.write("named.csv", "id,trace\nfirst,0 1\n");
    shell.write("plain.txt", "? 0 1\n");
    for (arguments, objects) in KEYS {
        let printed: Value = shell.succeed(&format!("deepdfa {arguments}")).json();
        for (pointer, keys) in *objects {
            for key in keys.split_whitespace() {
                let pointer = format!("{pointer}/{key}");
                assert!(
                    printed.pointer(&pointer).is_some(),
                    "{arguments}: {pointer}"
                );
            }
        }
    }
}

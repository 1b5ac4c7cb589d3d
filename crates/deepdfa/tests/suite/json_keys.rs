//! The keys of `--json`, which scripts rely on.

use serde_json::Value;

use crate::shell::Shell;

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
fn every_json_key_is_printed() {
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

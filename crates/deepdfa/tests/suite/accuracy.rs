//! What each method must achieve from the command line, on any processor.

use crate::shell::Shell;

/// Flags for `generate`, flags for `learn`, and the least accuracy on the training labels and on clean new traces.
/// Where the answer hangs on rounding, the bounds leave room for another.
#[rustfmt::skip]
const CASES: &[(&str, &str, [f64; 2])] = &[
    ("--states 30 --traces 300 --label-noise 0.05", "--method edsm", [1.0, 0.0]),
    ("--states 12 --traces 1000 --max-length 12", "--method edsm", [1.0, 1.0]),
    ("--tomita 4 --traces 60 --max-length 10", "--method sat", [1.0, 1.0]),
    ("--states 8 --traces 25 --max-length 10", "--method sat --encoding naive", [1.0, 0.0]),
    ("--states 15 --symbols 3 --traces 2000 --label-noise 0.05", "--seed 1", [0.95, 1.0]),
    ("--tomita 4 --traces 400 --max-length 14 --symbol-noise 0.1", "", [0.8, 1.0]),
    ("--states 14 --traces 400 --max-length 12", "--seed 3", [0.99, 0.97]),
    ("--tomita 4 --traces 150 --max-length 12 --label-noise 0.03", "--trust-labels", [1.0, 0.8]),
    ("--tomita 4 --traces 300 --max-length 10", "--method deepdfa --states 20", [1.0, 1.0]),
    ("--tomita 4 --traces 300 --max-length 10", "--method deepdfa --states 20 --loss released", [0.95, 0.95]),
    ("--tomita 4 --traces 300 --max-length 10", "--method generator --epochs 10", [0.55, 0.55]),
    ("--tomita 4 --traces 200 --max-length 10", "--method lstar --hidden 10", [1.0, 1.0]),
];

#[test]
fn each_method_is_accurate_enough() {
    let mut misses = Vec::new();
    for (data, flags, least) in CASES {
        let shell = Shell::new();
        shell.succeed(&format!(
            "deepdfa generate {data} -o train --test test --test-traces 200 &&
             deepdfa learn train {flags} -o model.json"
        ));
        for (part, least) in ["train", "test"].into_iter().zip(least) {
            let scores = shell.succeed(&format!("deepdfa eval model.json {part} --json"));
            let accuracy = scores.json()["accuracy"].as_f64().unwrap();
            misses.extend(
                (accuracy < *least).then(|| format!("{data} {flags}: {accuracy} on {part}")),
            );
        }
    }
    assert!(misses.is_empty(), "{misses:#?}");
}

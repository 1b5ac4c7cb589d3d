use serde_json::json;

use crate::shell::Shell;

#[test]
fn folds_score_unseen_traces_beside_one_state() {
    let shell = Shell::new();
    let report = shell
        .succeed("deepdfa learn \"$SAMPLES/sessions.csv\" --folds 3 --json")
        .json();
    let found = &report["cross_validation"];
    // Only the 12 flipped labels of 600 are missed.
    assert!(
        (found["accuracy"]["mean"].as_f64().unwrap() - 0.98).abs() < 0.004,
        "{found}"
    );
    assert_eq!(
        (&found["accuracy"]["baseline"], &found["states"]),
        (&json!(0.5), &json!([5, 5, 5]))
    );
    assert_eq!(report["training"]["traces"], 600);
}

#[test]
fn copies_of_a_trace_do_not_flatter_the_folds() {
    let shell = Shell::new();
    let ran = shell.succeed(
        "deepdfa generate --tomita 4 --traces 100 --label-noise 0.5 -o once.jsonl &&
         cat once.jsonl once.jsonl once.jsonl | deepdfa learn - --method edsm --folds 4 --json",
    );
    let found = &ran.json()["cross_validation"];
    assert!(found["accuracy"]["mean"].as_f64().unwrap() < 0.7, "{found}");
    assert_eq!(found["identical"], 0);
}

#[test]
fn every_kind_has_folds() {
    let shell = Shell::new();
    for (source, figure) in [
        ("kiosk.csv\"", "accuracy"),
        ("normal-sessions.csv\" --kind pdfa", "perplexity"),
    ] {
        let ran = shell.succeed(&format!("deepdfa learn \"$SAMPLES/{source} --folds 2"));
        assert!(
            ran.stdout
                .lines()
                .any(|line| line.starts_with("folds") && line.contains(figure)),
            "{ran:#?}"
        );
    }
}

#[test]
fn impossible_folds_are_refused() {
    let shell = Shell::new();
    shell.write("few.txt", "+ a\n+ a a\n- b\n");
    shell.fail("deepdfa learn few.txt --folds 1", &["--folds"]);
    shell.fail("deepdfa learn few.txt --folds 2", &["too few", "--folds"]);
}

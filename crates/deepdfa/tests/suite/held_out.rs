//! A figure that is called held out is of traces that its model never saw.

use crate::shell::Shell;

#[test]
fn an_earlier_model_of_the_same_traces_flatters_no_score() {
    let shell = Shell::new();
    shell.succeed(
        "deepdfa generate --tomita 4 --traces 60 --min-length 8 --label-noise 0.5 -o random.abd &&
         deepdfa learn random.abd --method edsm -o seen.json && deepdfa export seen.json -o seen.dot",
    );
    let learn = "deepdfa learn random.abd --holdout 0.3 --folds 2 --json";
    let afresh = shell.succeed(learn).json();
    for earlier in ["seen.json", "seen.dot"] {
        let continued = shell.succeed(&format!("{learn} --from {earlier}")).json();
        assert_eq!(continued["training"]["accuracy"], 1.0);
        for score in ["/holdout/accuracy", "/cross_validation/accuracy/mean"] {
            assert_eq!(continued.pointer(score), afresh.pointer(score));
            assert!(continued.pointer(score).unwrap().as_f64().unwrap() < 0.8);
        }
    }
}

#[test]
fn dev_traces_that_repeat_training_ones_are_counted_and_scored_apart() {
    let shell = Shell::new();
    shell.write("train.txt", "+ a\n+ a a\n- b\n- b b\n");
    shell.write("dev.txt", "+ a\n+ a\n- b\n- a a a\n");
    let report = shell
        .succeed("deepdfa learn train.txt --dev dev.txt --json")
        .json();
    assert_eq!(report["dev"]["accuracy"], 0.75);
    assert_eq!(
        (&report["dev_seen"], &report["dev_unseen"]["accuracy"]),
        (&3.into(), &0.0.into())
    );
    let ran = shell.succeed("deepdfa learn train.txt --dev train.txt");
    assert!(ran.stdout.contains("says nothing of new ones"), "{ran:#?}");
}

#[test]
fn the_beginning_of_a_trace_with_outputs_is_not_unseen() {
    let shell = Shell::new();
    let row = |steps: usize| {
        let outputs = Vec::from_iter((0..steps).map(|step| (step * step % 7).to_string()));
        format!(
            "{}\n",
            serde_json::json!({"trace": vec!["a"; steps], "outputs": outputs})
        )
    };
    shell.write("log.jsonl", &String::from_iter((1..=20).map(row)));
    shell.write("longest.jsonl", &row(20));
    // Only the longest is shown by no other.
    let folds = shell
        .succeed("deepdfa learn log.jsonl --folds 4 -o model.json --json")
        .json();
    assert_eq!(
        folds["cross_validation"]["accuracy"]["each"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
    shell.fail("deepdfa learn log.jsonl --holdout 0.05", &["too few"]);
    shell.fail(
        "deepdfa eval model.json log.jsonl --unseen-in longest.jsonl",
        &["also in"],
    );
}

#[test]
fn no_training_file_of_several_is_scored_as_unseen() {
    let shell = Shell::new();
    shell.write("train-1.txt", "+ a\n- b\n");
    shell.write("train-2.txt", "+ a a\n- b b\n");
    shell.write("test.txt", "+ a\n- b b\n- b b b\n");
    let eval = "deepdfa learn train-*.txt -o m.json >/dev/null && deepdfa eval m.json";
    shell.fail(
        &format!("{eval} test.txt --unseen-in train-*.txt"),
        &["repeat it"],
    );
    for files in ["train-*.txt", "train-*.txt test.txt"] {
        shell.fail(&format!("{eval} --unseen-in {files}"), &["repeat it"]);
    }
    let ran = shell.succeed(&format!("{eval} test.txt --unseen-in train-1.txt"));
    ran.assert_told(&["has 2 traces", "learned from 4"]);
    let ran = shell.succeed(&format!(
        "{eval} --unseen-in train-1.txt --unseen-in train-2.txt test.txt --json"
    ));
    assert_eq!(ran.json()["traces"], 1);
}

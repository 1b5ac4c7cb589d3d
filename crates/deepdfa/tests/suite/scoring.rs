//! `eval`, `predict` and `compare`.

use serde_json::json;

use crate::shell::Shell;

fn with_protocol() -> Shell {
    let shell = Shell::new();
    shell.succeed("cp \"$SAMPLES/protocol.dot\" .");
    shell
}

#[test]
fn eval_gives_the_four_counts_and_names_unknown_symbols() {
    let shell = with_protocol();
    shell.write(
        "test.txt",
        "+ connect login quit\n+ connect dance\n- quit\n- login\n- open\n-\n? open\n",
    );
    let ran = shell.succeed("deepdfa eval protocol.dot test.txt --json");
    let expected = json!({
        "traces": 6, "accuracy": 4.0 / 6.0, "balanced_accuracy": 0.625,
        "true_positives": 1, "false_negatives": 1, "true_negatives": 3, "false_positives": 1,
    });
    assert_eq!(ran.json(), expected);
    ran.assert_told(&["1 trace rejected", "dance", "1 unlabelled trace"]);
}

#[test]
fn unseen_traces_are_matched_by_name_and_counted_once() {
    let shell = with_protocol();
    shell.write("train.txt", "- write\n- read\n");
    shell.write("test.txt", "- read\n- close\n- close\n- close read\n");
    let ran = shell.succeed("deepdfa eval protocol.dot test.txt --unseen-in train.txt --json");
    assert_eq!(ran.json()["traces"], 2);
}

#[test]
fn predict_keeps_ids_as_text_and_explains_rejections() {
    let shell = with_protocol();
    shell.write(
        "new.csv",
        "id,trace\n007,\n=cmd(),connect\n\u{1b}[2J,connect open read\nNA,fly\n",
    );
    let ran = shell.succeed("deepdfa predict protocol.dot new.csv --path");
    let expected = [
        "id,prediction,reason,path",
        "007,accept,,offline",
        "'=cmd(),reject,\"ends in the rejecting state connected, which allows login; it would pass without event 1 (connect)\",offline -connect-> connected",
        "\\u{1b}[2J,reject,\"event 2 (open) is not allowed in connected, which allows login\",offline -connect-> connected -open-> s4",
        "NA,reject,event 1 (fly) is not in the model's alphabet,offline",
    ];
    assert_eq!(ran.stdout.lines().collect::<Vec<_>>(), expected);
}

#[test]
fn predict_splits_by_the_models_alphabet_and_keeps_lines() {
    let line = "printf '\\nconnect\\n' | deepdfa predict protocol.dot - --json --path";
    let answer = with_protocol().succeed(line).json();
    assert_eq!(
        (&answer["line"], &answer["path"]),
        (&json!(2), &json!([0, 1]))
    );
}

#[test]
fn compare_exits_with_1_and_a_shortest_difference() {
    let shell = with_protocol();
    shell.write(
        "other.dot",
        &shell
            .read("protocol.dot")
            .replace("editing -> editing [label=\"write\"];", ""),
    );
    let ran = shell.run("deepdfa compare other.dot protocol.dot --json");
    let word = ["connect", "login", "open", "write", "close", "quit"];
    assert_eq!(
        ran.json(),
        json!({"equivalent": false, "word": word, "accepted_by": "second"})
    );
    assert_eq!(ran.status, Some(1));
}

//! Outputs from uncertain symbols, and outputs that are noisy numbers.

use serde_json::{Value, json};

use crate::shell::Shell;

/// Visit `a` and then `b`, and never `c`.
const TASK: &str = r#"digraph { __start0 -> 0; 0 [label="0|0"]; 1 [label="1|0.5"]; 2 [label="2|1"]; 3 [label="3|-1"];
    0 -> 1 [label=a]; 0 -> 0 [label="b,d"]; 1 -> 1 [label="a,d"]; 1 -> 2 [label=b]; 2 -> 2 [label="a,b,d"];
    0 -> 3 [label=c]; 1 -> 3 [label=c]; 2 -> 3 [label=c]; 3 -> 3 [label="a,b,c,d"] }"#;

fn with_task() -> Shell {
    let shell = Shell::new();
    shell.write("task.dot", TASK);
    shell
}

/// Moves each output by up to 0.1, in a fixed but erratic way.
fn blur(shell: &Shell, name: &str) {
    let mut count = 0.0;
    let line = |line: &str| {
        let mut trace: Value = line.parse().unwrap();
        for output in trace["outputs"].as_array_mut().unwrap() {
            count += 1.0;
            let exact: f64 = output.as_str().unwrap().parse().unwrap();
            *output = json!(exact + 0.05 * (f64::sin(count * count) + f64::sin(count)));
        }
        format!("{trace}\n")
    };
    shell.write(name, &String::from_iter(shell.read(name).lines().map(line)));
}

#[test]
fn every_kind_is_learned_from_beliefs_that_round_wrongly() {
    let shell = Shell::new();
    for kind in ["classifier", "moore", "mealy"] {
        shell.succeed(&format!(
            "deepdfa generate --kind {kind} --states 4 --symbols 3 --traces 600 --max-length 8 \
             --symbol-noise 0.15 -o {kind}.jsonl --save-target {kind}-target.json"
        ));
        let learn = format!(
            "deepdfa learn {kind}.jsonl --kind {kind} -o {kind}.json --suspects {kind}.csv --json"
        );
        let report = shell.succeed(&learn).json();
        shell.succeed(&format!("deepdfa compare {kind}.json {kind}-target.json"));
        assert_eq!(report["rounded_beliefs"], false);
        // No output is wrong, so few of the traces that round wrongly are suspect.
        let wrong = 600.0 * (1.0 - report["training"]["accuracy"].as_f64().unwrap());
        let suspects = shell.read(&format!("{kind}.csv")).lines().count() as f64;
        assert!(
            wrong > 20.0 && suspects < wrong / 2.0,
            "{kind}: {suspects} of {wrong}"
        );
    }
}

#[test]
fn noisy_rewards_become_levels_to_which_new_ones_are_matched() {
    let shell = with_task();
    shell.succeed("deepdfa generate --target task.dot --traces 300 --max-length 8 -o log.jsonl --test new.jsonl");
    blur(&shell, "log.jsonl");
    blur(&shell, "new.jsonl");
    let report = shell
        .succeed("deepdfa learn log.jsonl --kind moore -o model.json --dev new.jsonl --json")
        .json();
    assert_eq!(report["levels"], json!(["-1", "0", "0.5", "1"]));
    assert_eq!(report["dev"]["step_accuracy"], 1.0);
    shell.succeed("deepdfa compare model.json task.dot");
    let score = |line| shell.succeed(line).json()["step_accuracy"].clone();
    assert_eq!(score("deepdfa eval task.dot new.jsonl --json"), 1.0);

    shell.write(
        "few.jsonl",
        r#"{"trace": ["a", "b", "d", "d"], "outputs": [0.47, 1.08, 0.52, 9]}"#,
    );
    assert_eq!(score("deepdfa eval model.json few.jsonl --json"), 0.5);
    shell.write(
        "events.csv",
        "case,input,output\nx,a,0.47\nx,b,1.08\ny,a,0.98\n",
    );
    assert_eq!(
        shell
            .succeed("deepdfa monitor model.json events.csv")
            .json()["case"],
        "y"
    );
    assert_eq!(
        shell
            .succeed("deepdfa report model.json events.csv --json")
            .json()["conforming"],
        1
    );
    let again = shell
        .succeed("deepdfa learn new.jsonl --from model.json -o again.json --json")
        .json();
    assert_eq!(
        (&again["outputs"], &again["changes"]["difference"]),
        (&json!(4), &Value::Null)
    );
}

#[test]
fn more_measurements_than_names_are_learned_from_but_never_converted_with_loss() {
    let shell = with_task();
    shell.succeed("deepdfa generate --target task.dot --traces 8000 --min-length 8 --max-length 12 -o log.jsonl");
    blur(&shell, "log.jsonl");
    shell.succeed("deepdfa learn log.jsonl --kind moore -o model.json");
    shell.succeed("deepdfa compare model.json task.dot");
    shell.fail(
        "deepdfa convert log.jsonl -o copy.jsonl",
        &["different symbols, labels or outputs"],
    );
}

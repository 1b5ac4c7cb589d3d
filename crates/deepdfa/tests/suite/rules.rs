//! Rules through every command.

use serde_json::json;

use crate::shell::Shell;

/// `ship` needs an earlier `pay`, and `order` a later `ship`.
const ORDERS: &str = r#"{"format": "deepdfa", "version": 1, "kind": "rules", "alphabet": ["order", "pay", "ship", "x", "y"],
  "rules": [
    {"classes": [["pay"], ["ship"]], "accepting": [true, true, false], "transitions": [[0, 1, 2], [1, 1, 1], [2, 2, 2]]},
    {"classes": [["order"], ["ship"]], "accepting": [true, false], "transitions": [[0, 1, 0], [1, 1, 0]]}]}"#;
const TRACES: &str = "+ order pay ship\n+ order ship pay\n- order pay\n- order new\n";

fn shell() -> Shell {
    let shell = Shell::new();
    shell.write("rules.json", ORDERS);
    shell.write("traces.txt", TRACES);
    shell
}

#[test]
fn predict_and_monitor_name_the_broken_rule_and_the_step() {
    let shell = shell();
    assert_eq!(
        shell
            .succeed("deepdfa predict rules.json traces.txt")
            .stdout,
        "id,prediction,rule,step,reason\n1,accept,,,\n\
         2,reject,1,2,event 2 (ship) breaks rule 1: each `ship` needs an earlier `pay`\n\
         3,reject,2,2,\"the end, after 2 events, breaks rule 2: each `order` needs a later `ship`\"\n\
         4,reject,,2,event 2 (new) is not in the model's alphabet\n"
    );
    let rows = shell
        .succeed("deepdfa predict rules.json traces.txt --json --path")
        .json_lines();
    assert_eq!(
        [&rows[1]["accepted"], &rows[1]["rule"], &rows[1]["step"]],
        [&json!(false), &json!(1), &json!(2)]
    );

    shell.write(
        "live.csv",
        "case,activity\na,order\nb,order\nb,ship\na,pay\n",
    );
    let notices = shell
        .succeed("deepdfa monitor rules.json live.csv --complete")
        .json_lines();
    assert_eq!(notices.len(), 2);
    for (notice, row) in notices.iter().zip(&rows[1..]) {
        assert!(
            ["rule", "step", "reason"]
                .iter()
                .all(|key| notice[key] == row[key]),
            "{notice} {row}"
        );
    }
}

#[test]
fn eval_export_compare_and_generate_take_rules() {
    let shell = shell();
    let figures = shell
        .succeed("deepdfa eval rules.json traces.txt --json")
        .json();
    assert_eq!(
        (
            &figures["accuracy"],
            &figures["rules"][0]["exercised"],
            &figures["rules"][0]["broken"]
        ),
        (&json!(0.75), &json!(2), &json!(1))
    );
    assert!(
        shell
            .succeed("deepdfa export rules.json")
            .stdout
            .ends_with("2. each `order` needs a later `ship`\n")
    );
    for name in [
        "r.txt",
        "r.dot",
        "r.csv",
        "r.mmd",
        "r.regex",
        "r.picture",
        "r.json",
    ] {
        shell.succeed(&format!(
            "deepdfa export rules.json -o {name} && deepdfa export rules.json -o {name}"
        ));
    }
    shell.fail(
        "deepdfa export rules.json -o traces.txt",
        &["not a list of rules"],
    );
    shell.fail("deepdfa export r.dot --to rules", &["no rules"]);
    shell.succeed("deepdfa compare rules.json r.dot && deepdfa compare r.json rules.json");
    shell.write(
        "any.json",
        &ORDERS.replace("\"rules\": [", "\"join\": \"any\", \"rules\": ["),
    );
    let ran = shell.run("deepdfa compare rules.json any.json --json");
    assert_eq!(
        (ran.status, &ran.json()["word"], &ran.json()["accepted_by"]),
        (Some(1), &json!(["order"]), &json!("second"))
    );

    shell.succeed("deepdfa generate --target rules.json --traces 600 --sampler edits -o train.abd");
    let report = shell
        .succeed("deepdfa learn train.abd --kind rules -o learned.json --folds 2 --json")
        .json();
    assert_eq!(
        (&report["kind"], &report["report"]["verdict"]),
        (&json!("rules"), &json!("trusted"))
    );
    shell.succeed("deepdfa compare learned.json rules.json");
    // It was learned from labels, so a file with none cannot score it.
    shell.fail(
        "echo '? order' | deepdfa eval learned.json -",
        &["no labelled traces"],
    );
}

#[test]
fn a_log_with_no_labels_gives_rules_and_the_cases_that_break_them() {
    let shell = Shell::new();
    let report = shell
        .succeed("deepdfa learn $SAMPLES/orders.csv --kind rules -o m.json --suspects s.csv --json")
        .json();
    assert_eq!(report["report"]["verdict"], "estimated");
    assert!(
        report["rules"]
            .as_array()
            .unwrap()
            .iter()
            .all(|rule| rule["exercised"].as_u64() > Some(0))
    );
    let suspects = shell.read("s.csv");
    let ids = Vec::from_iter(
        suspects
            .lines()
            .skip(1)
            .map(|line| line[1..].split(',').next().unwrap()),
    );
    assert!(
        ids.len() == 6 && ids.iter().all(|id| id.parse::<u32>().unwrap() % 40 == 0),
        "{suspects}"
    );
    assert_eq!(
        shell
            .succeed("deepdfa eval m.json $SAMPLES/orders.csv --json")
            .json()["accuracy"],
        0.98
    );
    let again = shell
        .succeed("deepdfa learn $SAMPLES/orders.csv --from m.json -o n.json --json")
        .json();
    assert_eq!(
        (&again["kind"], &again["training"]["accuracy"]),
        (&json!("rules"), &json!(0.98))
    );
}

#[test]
fn what_has_no_meaning_for_rules_is_refused() {
    let (shell, learn) = (shell(), "deepdfa learn traces.txt --kind rules");
    shell.fail(
        &format!("{learn} --states 5"),
        &["--states", "set of rules"],
    );
    shell.fail(&format!("{learn} -o m.dot"), &["saved as .json"]);
    for method in ["deepdfa", "edsm", "sat", "lstar", "generator"] {
        shell.fail(
            &format!("{learn} --method {method}"),
            &["--method", "set of rules"],
        );
    }
    shell.fail(
        "printf 'trace,label\\na b,anomalous\\n' | deepdfa learn - --kind rules",
        &["negative"],
    );
    shell.fail("deepdfa generate --kind rules --states 3", &["--target"]);
}

#[test]
#[ignore = "needs ../shared/data"]
fn the_contest_logs_are_learned_from_no_labels() {
    let (shell, data) = (
        Shell::new(),
        crate::shell::repository().join("../shared/data/processes"),
    );
    let right = |log: &u32| {
        let stem = format!("{}/pdc2019-{log}", data.display());
        let report = shell
            .succeed(&format!(
                "deepdfa learn {stem}.train.xes.gz --kind rules -o {log}.json --json"
            ))
            .json();
        assert!(report["rules"].as_array().unwrap().len() <= 30);
        shell
            .succeed(&format!(
                "deepdfa eval {log}.json {stem}.test.xes.gz --json"
            ))
            .json()["accuracy"]
            .as_f64()
            .unwrap()
    };
    assert!([2, 4, 6, 8].iter().map(right).sum::<f64>() / 4.0 >= 0.97);
}

#[test]
fn a_product_with_a_table_is_violated_as_soon_as_the_table_knows() {
    let shell = shell();
    let never = r#"{"classes": [["x"], ["ship"]], "accepting": [true, true, false], "transitions": [[0, 1, 0], [1, 1, 2], [2, 2, 2]]}"#;
    shell.write(
        "three.json",
        &ORDERS.replace("]]}]}", &format!("]]}}, {never}]}}")),
    );
    shell.succeed("deepdfa export three.json -o flat.dot && deepdfa export flat.dot -o flat.json");
    let mut model: serde_json::Value = shell.read("flat.json").parse().unwrap();
    model["rules"] = shell
        .read("three.json")
        .parse::<serde_json::Value>()
        .unwrap()["rules"]
        .clone();
    shell.write("both.json", &model.to_string());
    shell.write("live.csv", "case,activity\na,order\na,x\na,y\n");
    let notice = shell.succeed("deepdfa monitor both.json live.csv").json();
    assert_eq!(
        [&notice["status"], &notice["step"], &notice["rule"]],
        [&json!("violated"), &json!(2), &json!(2)]
    );

    model["rules"].as_array_mut().unwrap().pop();
    shell.write("both.json", &model.to_string());
    shell.fail(
        "deepdfa predict both.json traces.txt",
        &["not the product of the `rules`"],
    );
}

#[test]
fn labels_mean_for_rules_what_they_say() {
    let shell = Shell::new();
    let log = |good: &str, bad: &str| {
        format!(
            "trace,label\n{}b a,{bad}\n",
            format!("a b,{good}\na c b,{good}\na b c,{good}\n").repeat(20)
        )
    };
    for bad in ["0", "rejected", "bad"] {
        shell.write("marked.csv", &log("", bad));
        shell.fail(
            "deepdfa learn marked.csv --kind rules",
            &["Rules need traces to accept"],
        );
    }
    shell.write("named.csv", &log("normal", "anomalous"));
    shell.succeed("deepdfa learn named.csv --kind rules -o m.json");
    assert_eq!(
        shell.succeed("deepdfa eval m.json named.csv --json").json()["true_positives"],
        60
    );
}

#[test]
fn copies_of_one_workflow_give_rules_that_a_later_log_can_overturn() {
    let shell = Shell::new();
    let usual = "? open auth read write sync close\n";
    shell.write("first.txt", &usual.repeat(60));
    shell.succeed("deepdfa learn first.txt --kind rules -o first.json");
    shell.write(
        "probes.txt",
        "+ open auth read write sync close\n- open read auth write sync close\n- open auth read\n",
    );
    let score = shell.succeed("deepdfa eval first.json probes.txt --json");
    assert_eq!(score.json()["accuracy"], 1.0);

    let changed = "? open auth token write read sync close\n";
    shell.write("second.txt", &(usual.repeat(250) + &changed.repeat(50)));
    let report = shell.succeed("deepdfa learn second.txt --from first.json -o second.json --json");
    assert_eq!(report.json()["training"]["accuracy"], 1.0);
}

//! Probabilistic automata through the command.

use serde_json::json;

use crate::shell::Shell;

pub fn with_normal_model() -> Shell {
    let shell = Shell::new();
    shell.succeed("deepdfa learn \"$SAMPLES/normal-sessions.csv\" --kind pdfa -o normal.json");
    shell
}

#[test]
fn a_file_with_no_second_class_is_told_the_command_and_that_works() {
    let shell = Shell::new();
    for text in [
        "trace\na b\na b b\n",
        "trace,label\na b,1\na b b,1\n",
        "trace,label\na b,0\na b b,0\n",
        "trace,label\na b,fine\na b b,fine\n",
        "2 2\n2 a b\n3 a b b\n",
    ] {
        shell.write("my log.txt", text);
        let command = "deepdfa learn 'my log.txt' -o m.json --json --kind pdfa";
        shell.fail(
            "deepdfa learn 'my log.txt' --kind dfa -o m.dot --method deepdfa --epochs=5 --json",
            &[command],
        );
        assert_eq!(
            shell.succeed(command).json()["training"]["normal"],
            2,
            "{text}"
        );
        assert_eq!(
            shell
                .succeed("deepdfa eval m.json 'my log.txt' --json")
                .json()["anomalous"],
            0,
            "{text}"
        );
    }
}

#[test]
fn predict_names_the_least_likely_step_and_what_was_expected() {
    let shell = with_normal_model();
    shell.write("new.txt", "connect login open read close quit\nconnect login read close quit\nconnect login open\nconnect dance\n");
    let rows = shell
        .succeed("deepdfa predict normal.json new.txt --json")
        .json_lines();
    let found = rows.iter().map(|row| {
        json!([
            row["prediction"],
            row["step"],
            row["symbol"],
            row["expected"][0]["symbol"]
        ])
    });
    assert_eq!(rows[0]["prediction"], "normal");
    assert_eq!(
        found.skip(1).collect::<Vec<_>>(),
        [
            json!(["anomalous", 3, "read", "open"]),
            json!(["anomalous", 4, null, "read"]),
            json!(["anomalous", 2, "dance", "login"])
        ]
    );
    // By the chances that the sample was drawn with.
    let truth = 0.985 * 0.6 * (0.7 * 2.0 / 3.0) * 0.3 * 0.4_f64;
    assert!((rows[0]["log_probability"].as_f64().unwrap() - truth.ln()).abs() < 0.2);
    assert!(rows.iter().all(|row| row["log_probability"].is_f64()));
}

#[test]
fn eval_scores_the_anomalies_however_they_are_labelled() {
    let shell = with_normal_model();
    for (normal, anomalous, flags) in [
        ("1", "0", "--positive 1"),
        ("Normal", "Anomaly", ""),
        ("0", "1", "--positive 0"),
    ] {
        shell.write("test.csv", &format!("trace,label\nconnect login quit,{normal}\nconnect quit,{anomalous}\nconnect login open close quit,{anomalous}\n"));
        let score = shell
            .succeed(&format!("deepdfa eval normal.json test.csv --json {flags}"))
            .json();
        assert_eq!(
            json!([
                score["precision"],
                score["recall"],
                score["f1"],
                score["auc"]
            ]),
            json!([1.0, 0.5, 2.0 / 3.0, 1.0])
        );
        let ran = shell.succeed(&format!(
            "deepdfa learn test.csv --kind pdfa -o m.json --json {flags}"
        ));
        ran.assert_told(&["from the 1 normal", "2 others"]);
        assert_eq!(ran.json()["symbols"], 3);
    }
}

#[test]
fn a_generated_target_is_learned_and_a_higher_rate_lowers_the_threshold() {
    let shell = Shell::new();
    shell.succeed("deepdfa generate --kind pdfa --states 8 --symbols 5 --traces 5000 -o log.txt --test test.jsonl --save-target target.json");
    assert_eq!(
        shell.succeed("deepdfa inspect log.txt --json").json()["format"],
        "pautomac"
    );
    let learn = |flags| {
        shell
            .succeed(&format!(
                "deepdfa learn log.txt --kind pdfa --dev test.jsonl --json {flags}"
            ))
            .json()
    };
    let (usual, lenient) = (
        learn("-o model.json"),
        learn("-o other.json --false-alarms 0.1"),
    );
    assert_eq!(usual["states"], 8);
    assert!(
        (0.0009..0.05).contains(&usual["false_alarms"].as_f64().unwrap()),
        "{usual}"
    );
    assert!(lenient["threshold"].as_f64() < usual["threshold"].as_f64());
    assert!(
        (10..130).contains(&lenient["dev"]["false_alarms"].as_u64().unwrap()),
        "{lenient}"
    );
    let best = shell
        .succeed("deepdfa eval target.json test.jsonl --json")
        .json()["perplexity"]
        .as_f64()
        .unwrap();
    assert!(usual["dev"]["perplexity"].as_f64().unwrap() < 1.01 * best);
    shell.succeed("deepdfa compare model.json other.json && deepdfa generate --target model.json");
    assert_eq!(
        shell.run("deepdfa compare model.json target.json").status,
        Some(1)
    );
}

#[test]
fn what_has_no_meaning_is_refused() {
    let (shell, learn) = (
        with_normal_model(),
        "deepdfa learn \"$SAMPLES/sessions.csv\"",
    );
    for (flags, words) in [
        ("--false-alarms 0.01", "--kind pdfa"),
        ("--kind pdfa --false-alarms 5", "such as 0.01"),
        ("--kind pdfa --method edsm", "--method auto"),
        ("--kind pdfa --method deepdfa", "--method auto"),
        ("--kind pdfa --trust-labels", "--trust-labels"),
        ("--kind pdfa -o model.dot", ".json"),
    ] {
        shell.fail(&format!("{learn} {flags}"), &[words]);
    }
    shell.fail(
        "deepdfa generate --target normal.json --max-length 5",
        &["--max-length"],
    );
    shell.fail(
        "deepdfa compare normal.json \"$SAMPLES/protocol.dot\"",
        &["cannot be compared"],
    );
    shell.fail(
        "printf '3 2\\n2 a b\\n2 a\\n3 a a b\\n' | deepdfa inspect -",
        &["line 3", "length"],
    );
}

#[test]
fn a_file_of_one_label_is_normal_only_if_that_is_the_training_label() {
    let shell = Shell::new();
    for (normal, other) in [("0", "1"), ("normal", "attack"), ("fine", "anomaly")] {
        shell.write("train.csv", &format!("trace,label\na b,{normal}\n"));
        shell.write("other.csv", &format!("trace,label\nb z,{other}\n"));
        let report = shell
            .succeed("deepdfa learn train.csv --kind pdfa -o m.json --dev train.csv --json")
            .json();
        assert_eq!(
            json!([report["dev"]["normal"], report["dev"]["false_alarms"]]),
            json!([1, 0])
        );
        assert_eq!(
            shell.succeed("deepdfa eval m.json other.csv --json").json()["caught"],
            1
        );
    }
    shell.fail("deepdfa learn other.csv --kind pdfa", &["no normal trace"]);
}

//! Every command on classifiers, and on Moore and Mealy machines.

use serde_json::{Value, json};

use crate::shell::{Shell, repository};

fn lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| line.parse().unwrap()).collect()
}

#[test]
fn each_kind_is_generated_learned_scored_and_compared() {
    let shell = Shell::new();
    for (kind, flags) in [("classifier", ""), ("moore", "--kind moore"), ("mealy", "")] {
        shell.succeed(&format!(
            "deepdfa generate --kind {kind} --states 6 --symbols 3 --outputs 4 --traces 1500 --max-length 12 \
             --label-noise 0.05 -o log.jsonl --test test.jsonl --save-target target.json"
        ));
        let learn = format!("deepdfa learn log.jsonl {flags} --dev test.jsonl --json");
        let report = shell
            .succeed(&format!("{learn} -o model.json --suspects suspects.csv"))
            .json();
        assert_eq!(
            (&report["kind"], &report["dev"]["accuracy"]),
            (&json!(kind), &json!(1.0))
        );
        let noise = report["report"]["wrong_label_share"].as_f64().unwrap();
        assert!((noise - 0.05).abs() < 0.001, "{kind}: {noise}");
        assert_eq!(
            json!(shell.read("suspects.csv").lines().count() - 1),
            report["suspect_count"]
        );

        shell.succeed(
            "deepdfa export model.json -o model.dot && deepdfa compare model.dot target.json",
        );
        let score = shell
            .succeed("deepdfa eval model.dot log.jsonl --json")
            .json();
        assert_eq!(score, report["training"]);
        assert_eq!(score["step_accuracy"].is_number(), kind != "classifier");

        shell.succeed(&format!(
            "{learn} -o one.json --threads 1 && cmp one.json model.json"
        ));
        for backend in ["fused", "candle"] {
            let recipe = format!("--method deepdfa --states 20 --epochs 60 --backend {backend}");
            let report = shell
                .succeed(&format!(
                    "deepdfa learn test.jsonl --kind {kind} {recipe} -o recipe.json --json"
                ))
                .json();
            assert!(
                report["training"]["accuracy"].as_f64() > Some(0.9),
                "{report}"
            );
        }
    }
}

#[test]
fn a_transition_that_no_trace_took_is_never_shown_as_learned() {
    let shell = Shell::new();
    shell.write(
        "log.csv",
        "trace,outputs\nlock open open,ok no no\nopen open lock,ok ok ok\n",
    );
    shell.write(
        "new.csv",
        "id,trace\nseen,lock open\nunseen,lock lock open\nalien,open push\n",
    );
    let report = shell
        .succeed("deepdfa learn log.csv --trust-labels -o model.json --json")
        .json();
    assert_eq!(
        (&report["states"], &report["untaken_transitions"]),
        (&json!(2), &json!(1))
    );
    let model: Value = shell.read("model.json").parse().unwrap();
    assert_eq!(model["transition_outputs"], json!([[1, 1], [null, 0]]));
    assert_eq!(model["untaken"], json!([[], [0]]));

    let ran = shell.succeed("deepdfa predict model.json new.csv");
    assert_eq!(
        ran.stdout,
        "id,prediction,guessed_from\nseen,ok no,\nunseen,ok ? ?,2\nalien,ok ?,2\n"
    );
    let explained = lines(
        &shell
            .succeed("deepdfa predict model.json new.csv --json --path")
            .stdout,
    );
    assert_eq!(explained[1]["outputs"], json!(["ok", null, null]));
    assert_eq!(
        explained[1]["reason"],
        "event 2 (lock) was never seen in s1"
    );
    for format in ["dot", "picture", "csv"] {
        let text = shell
            .succeed(&format!("deepdfa export model.json --to {format}"))
            .stdout;
        assert_eq!(text.matches("lock").count(), 1, "{text}");
    }
}

#[test]
fn a_class_comes_with_its_probability_and_a_rare_one_is_pointed_out() {
    let shell = Shell::new();
    let rows = (1..=60).map(|length| {
        format!(
            "{},{}\n",
            "a".repeat(length),
            ["red", "green", "blue"][length % 3]
        )
    });
    shell.write(
        "log.csv",
        &format!(
            "trace,label\n{}{},gren\n",
            String::from_iter(rows),
            "a".repeat(61)
        ),
    );
    let ran = shell.succeed("deepdfa learn log.csv -o model.json --suspects -");
    ran.assert_told(&["typing error: gren", "a classifier of 3 states"]);
    assert!(
        ran.stdout
            .starts_with("id,label,prediction,trace\n62,gren,green,a a "),
        "{ran:?}"
    );

    // 20 traces end there, and each of four classes gains half a one.
    let ran = shell.succeed("printf 'trace\\naa\\n' | deepdfa predict model.json -");
    assert_eq!(
        ran.stdout,
        "id,prediction,probability,guessed_from\n2,blue,0.931,\n"
    );
    let table = shell.succeed("deepdfa eval model.json log.csv").stdout;
    let row = table
        .lines()
        .find(|line| line.starts_with("C  gren"))
        .unwrap();
    assert!(
        row.split_whitespace().eq(["C", "gren", "0", "1", "0", "0"]),
        "{table}"
    );
}

#[test]
fn a_suspect_output_has_its_step() {
    let shell = Shell::new();
    let log = "deepdfa generate --target \"$SAMPLES/kiosk.dot\" --traces 200 --max-length 10 -o log.jsonl";
    shell.succeed(log);
    let odd = r#"{"id":"odd","trace":["coin","coin","tea"],"outputs":["beep",null,"=pay"]}"#;
    shell.write("log.jsonl", &(shell.read("log.jsonl") + odd));
    let ran = shell.succeed("deepdfa learn log.jsonl -o model.json --suspects -");
    assert_eq!(
        ran.stdout,
        "id,step,output,prediction,last_inputs\nodd,3,'=pay,pour,coin coin tea\n"
    );
    shell.fail(
        "deepdfa learn log.jsonl --trust-labels",
        &["the same 3 events", "id \"odd\""],
    );
}

#[test]
fn compare_shows_a_shortest_input_and_both_outputs() {
    let shell = Shell::new();
    shell.succeed("sed 's|coin/refund|coin/beep|' \"$SAMPLES/kiosk.dot\" > greedy.dot");
    let ran = shell.run("deepdfa compare \"$SAMPLES/kiosk.dot\" greedy.dot --json");
    assert_eq!(ran.status, Some(1));
    assert_eq!(ran.json()["word"], json!(["coin", "coin", "coin"]));
    assert_eq!(ran.json()["outputs"], json!(["refund", "beep"]));
    shell.fail(
        "deepdfa compare greedy.dot \"$SAMPLES/protocol.dot\"",
        &["a Mealy machine cannot be compared with a DFA"],
    );
}

#[test]
fn what_cannot_serve_a_kind_says_so() {
    let shell = Shell::new();
    for method in ["sat", "edsm", "lstar", "generator"] {
        let line = format!("deepdfa learn \"$CASES/three-classes.csv\" --method {method}");
        shell.fail(&line, &["not a classifier", "--method auto"]);
    }
    shell.write("same.csv", "trace,outputs\na b,x x\n");
    for (line, words) in [
        (
            "learn \"$SAMPLES/kiosk.csv\" --method deepdfa --loss released",
            &["--loss released", "Mealy"][..],
        ),
        (
            "learn \"$SAMPLES/sessions.csv\" --kind mealy",
            &["no outputs", "--output-column"],
        ),
        ("learn same.csv", &["every output is \"x\""]),
        (
            "eval \"$SAMPLES/kiosk.dot\" \"$SAMPLES/sessions.csv\"",
            &["no outputs"],
        ),
        (
            "generate --target \"$SAMPLES/kiosk.dot\" --sampler balanced",
            &["by_length"],
        ),
    ] {
        shell.fail(&format!("deepdfa {line}"), words);
    }
}

#[test]
fn random_outputs_show_no_structure_however_uneven_their_shares() {
    let shell = Shell::new();
    shell.succeed(
        "deepdfa generate --states 2 --outputs 3 --traces 400 --max-length 14 -o words.jsonl",
    );
    let words = lines(&shell.read("words.jsonl"));
    let (mut state, mut log) = (1_u64, String::new());
    for word in words {
        state = state
            .wrapping_mul(6364136223846793005)
            .wrapping_add(1442695040888963407);
        let label = ["a", "b", "a", "b", "a", "b", "a", "b", "c", "d"][(state >> 33) as usize % 10];
        log += &format!("{}\n", json!({"trace": word["trace"], "label": label}));
    }
    shell.write("log.jsonl", &log);
    let report = shell.succeed("deepdfa learn log.jsonl --json").json();
    assert_eq!(report["report"]["verdict"], "no_structure");
}

#[test]
#[ignore = "needs the Mealy machines in ../shared"]
fn real_machines_load_and_are_learned_from_noisy_walks() {
    let (shell, data) = (Shell::new(), repository().join("../shared/data"));
    shell.succeed(&format!(
        "deepdfa export '{}/dot/simple_abc_mealy.dot' --to json",
        data.display()
    ));
    for name in ["TCP_Linux_Client", "CYW43455"] {
        shell.succeed(&format!(
            "deepdfa generate --target '{}/mealy/{name}.dot' --traces 2000 --min-length 5 --max-length 25 \
             --label-noise 0.05 -o log.jsonl --test test.jsonl",
            data.display()
        ));
        let report = shell
            .succeed("deepdfa learn log.jsonl --dev test.jsonl -o model.json --json")
            .json();
        assert!(report["dev"]["accuracy"].as_f64() > Some(0.97), "{report}");
    }
}

#[test]
fn a_moore_state_that_never_showed_an_output_has_none() {
    let shell = Shell::new();
    let line = |length: usize| {
        let outputs = Vec::from_iter(
            [Some("y"), None, Some("x")]
                .into_iter()
                .cycle()
                .take(length),
        );
        json!({"trace": vec!["a"; length], "outputs": outputs}).to_string() + "\n"
    };
    shell.write("log.jsonl", &String::from_iter((1..40).map(line)));
    shell.succeed("deepdfa learn log.jsonl --kind moore -o model.json");
    let ran = shell.succeed("echo '? a a a' | deepdfa predict model.json - --json");
    assert_eq!(ran.json()["outputs"], json!(["y", null, "x"]));
}

#[test]
fn states_with_outputs_make_a_moore_machine_whatever_its_inputs() {
    let shell = Shell::new();
    shell.write(
        "m.dot",
        r#"digraph m { __start0 -> p; p [label="p|x"]; p -> p [label="GET /login"] }"#,
    );
    let model = shell.succeed("deepdfa export m.dot --to json").json();
    assert_eq!(
        json!([model["kind"], model["alphabet"]]),
        json!(["moore", ["GET /login"]])
    );
}

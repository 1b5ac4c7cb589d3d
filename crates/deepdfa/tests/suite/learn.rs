use crate::shell::Shell;

/// Flags for a run that only a limit can end.
const ENDLESS: &str = "--method deepdfa --states 8 --epochs 1000000 --threads 1 -o model.json";

#[test]
fn the_default_learner_recovers_the_sample_protocol_and_lists_the_flipped_labels() {
    let shell = Shell::new();
    let ran = shell.succeed("deepdfa learn \"$SAMPLES/sessions.csv\" --suspects suspects.csv");
    assert_eq!(ran.stderr, "", "a pipe gets no progress");
    shell.succeed("deepdfa compare model.json \"$SAMPLES/protocol.dot\"");
    let suspects = shell.read("suspects.csv");
    assert_eq!(suspects.lines().count(), 1 + 12);
    assert!(
        suspects.starts_with("id,label,prediction,trace\nrun-044,"),
        "{suspects}"
    );
}

#[test]
fn beliefs_that_only_round_wrongly_are_not_suspects() {
    let shell = Shell::new();
    shell.succeed("deepdfa generate --tomita 4 --traces 300 --symbol-noise 0.2 -o beliefs.jsonl");
    let ran = shell.succeed("deepdfa learn beliefs.jsonl --suspects suspects.csv --json");
    let report: serde_json::Value = serde_json::from_str(&ran.stdout).unwrap();
    assert!(report["training"]["accuracy"].as_f64().unwrap() < 0.97);
    assert!(shell.read("suspects.csv").lines().count() <= 2);
}

#[test]
fn each_methods_flags_reach_its_settings() {
    let shell = Shell::new();
    for (flags, settings) in [
        (
            "sat --encoding naive --states 3",
            &[("encoding", "\"naive\""), ("max_states", "3")][..],
        ),
        (
            "deepdfa --backend candle --loss released --states 3 --epochs 2",
            &[
                ("backend", "\"candle\""),
                ("loss", "\"released\""),
                ("epochs", "2"),
            ],
        ),
        (
            "lstar --cell lstm --layers 2 --hidden 3 --epochs 2 --extraction-seconds 0.1",
            &[("cell", "\"lstm\""), ("layers", "2"), ("hidden", "3")],
        ),
        (
            "generator --states 4 --epochs 3",
            &[("states", "4"), ("epochs", "3")],
        ),
    ] {
        let report = shell
            .succeed(&format!(
                "deepdfa learn \"$CASES/plain.abd\" --json --method {flags}"
            ))
            .json();
        for (name, value) in settings {
            assert_eq!(report["settings"][name].to_string(), *value, "{flags}");
        }
    }
    assert!(
        shell.path("model-3.json").exists(),
        "a default name is never reused"
    );
}

#[test]
fn held_out_traces_are_unseen_whatever_the_files_order_and_repeats() {
    let shell = Shell::new();
    shell.succeed(
        "tail -n +2 \"$CASES/signs.txt\" > once && cat once once > twice && sort -r twice > turned",
    );
    let learn = |name| {
        let line = format!(
            "deepdfa learn {name} --method edsm --holdout 0.34 --dev once --json -o {name}.json"
        );
        shell.succeed(&line).json()
    };
    let (report, turned) = (learn("twice"), learn("turned"));
    assert_eq!(
        ["training", "holdout", "dev"].map(|set| report[set]["traces"].as_u64()),
        [16, 8, 12].map(Some)
    );
    assert_eq!(report["holdout"], turned["holdout"]);
    assert_eq!(shell.read("twice.json"), shell.read("turned.json"));
}

#[test]
fn a_symbol_of_unlabelled_traces_alone_stays_out_of_the_model() {
    let report = Shell::new()
        .succeed("printf '+ a\\n- c\\n? b\\n' | deepdfa learn - --method edsm --json")
        .json();
    assert_eq!(
        (&report["symbols"], &report["training"]["accuracy"]),
        (&2.into(), &1.0.into())
    );
}

#[test]
fn rounding_beliefs_is_announced() {
    let ran = Shell::new().succeed("deepdfa learn \"$CASES/beliefs.jsonl\" --method edsm --json");
    ran.assert_told(&["beliefs are rounded"]);
    assert_eq!(ran.json()["rounded_beliefs"], true);
}

#[test]
fn the_time_limit_saves_the_best_so_far() {
    let shell = Shell::new();
    let ran = shell.succeed(&format!(
        "deepdfa learn \"$CASES/plain.abd\" {ENDLESS} --time-limit 0.3 --json"
    ));
    ran.assert_told(&["time limit", "best automaton so far"]);
    assert_eq!(ran.json()["interruption"], "out_of_time");
    deepdfa::Model::load(shell.path("model.json")).unwrap();
}

#[test]
fn each_setting_of_the_recipe_changes_its_training() {
    let shell = Shell::new();
    shell.succeed("deepdfa generate --tomita 4 --traces 300 --max-length 10 -o train.abd");
    let learn = "deepdfa learn train.abd --method deepdfa --states 8 -o model.json --json";
    let report = |flags: &str| shell.succeed(&format!("{learn} {flags}")).json()["report"].take();
    let loss = |flags: &str| {
        report(&format!("--epochs 20 {flags}"))["loss"]
            .as_f64()
            .unwrap()
    };
    assert_eq!(
        loss(""),
        loss("--learning-rate 0.01 --cooling 0.999 --initial-spread 0.1")
    );
    for flags in [
        "--learning-rate 0.1",
        "--cooling 0.9",
        "--initial-spread 1",
        "--batch-size 16",
        "--stopping released",
        "--head softmax",
    ] {
        assert_ne!(loss(""), loss(flags), "{flags}");
    }
    // Two logits are read off as a DFA's one.
    let two = shell
        .succeed(&format!("{learn} --head softmax --states 30").replace("--states 8", ""))
        .json();
    assert_eq!(two["kind"], "dfa");
    for figure in ["accuracy", "network_accuracy"] {
        assert!(two["training"][figure].as_f64().unwrap() > 0.95, "{two}");
    }
    // Both back ends take batches of mixed lengths.
    assert!((loss("--batch-size 16") - loss("--batch-size 16 --backend candle")).abs() < 1e-3);
    // At this rate the loss stays flat and high, which only the released rule calls converged.
    assert_eq!(report("--learning-rate 1e-9")["epochs"], 200);
    assert_eq!(
        report("--learning-rate 1e-9 --stopping released")["epochs"],
        202
    );
    for flags in [
        "--cooling 2",
        "--learning-rate 0",
        "--learning-rate nan",
        "--batch-size 0",
    ] {
        shell.fail(
            &format!("{learn} {flags}"),
            &[flags.split_once(' ').unwrap().0],
        );
    }
}

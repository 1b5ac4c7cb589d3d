//! Alarms by a p-value: their scores, dirty training logs, and rates that are chosen later.

use rand::Rng;
use rand::seq::SliceRandom;
use serde_json::{Value, json};

use crate::shell::{Shell, repository};

/// Three replicas of a block are written in any order, and it is read any number of times.
fn blocks(count: usize, seed: u64) -> Vec<String> {
    let mut rng = deepdfa::Run::new(seed).rng(0);
    let mut block = |_| {
        let mut events = ["write", "write", "write", "ack", "ack", "ack"];
        events.shuffle(&mut rng);
        format!(
            "open {} {}close",
            events.join(" "),
            "read ".repeat(rng.random_range(0..3))
        )
    };
    (0..count).map(&mut block).collect()
}

fn learned(traces: &[String]) -> (Shell, Value) {
    let shell = Shell::new();
    shell.write("log.csv", &format!("trace\n{}\n", traces.join("\n")));
    let report = shell
        .succeed("deepdfa learn log.csv --kind pdfa -o m.json --json")
        .json();
    (shell, report)
}

fn predicted(shell: &Shell, traces: &[impl AsRef<str>], flags: &str) -> Vec<Value> {
    let rows = Vec::from_iter(traces.iter().map(AsRef::as_ref)).join("\n");
    shell.write("new.csv", &format!("trace\n{rows}\n"));
    shell
        .succeed(&format!("deepdfa predict m.json new.csv --json {flags}"))
        .json_lines()
}

fn alarms(rows: &[Value]) -> Vec<bool> {
    rows.iter()
        .map(|row| row["prediction"] == "anomalous")
        .collect()
}

const ODD: [&str; 4] = [
    "open write ack write ack write ack write ack close",
    "open write ack write ack read close",
    "open write ack write ack write ack close read",
    "open write ack write ack write ack panic close",
];

#[test]
fn counts_orders_and_new_symbols_alarm_in_the_logs_own_words() {
    let (shell, report) = learned(&blocks(1000, 0));
    let rows = predicted(&shell, &ODD, "");
    assert_eq!(alarms(&rows), [true; 4]);
    for (row, word) in rows.iter().zip(["write", "read", "read", "panic"]) {
        assert!(row["p_value"].as_f64() <= report["false_alarms"].as_f64());
        let reason = row["reason"].as_str().unwrap();
        assert!(
            [word, "ack"].iter().any(|own| reason.contains(own)),
            "{reason}"
        );
    }
    let new = alarms(&predicted(&shell, &blocks(1000, 1), ""));
    assert!(new.iter().filter(|&&own| own).count() <= 10);
}

#[test]
fn copies_of_an_anomaly_in_training_are_set_aside_and_then_caught() {
    let mut log = blocks(980, 0);
    for odd in ["open write", ODD[3]] {
        log.extend(vec![odd.to_owned(); 10]);
    }
    let (shell, report) = learned(&log);
    assert_eq!(
        report["report"]["set_aside"],
        json!(Vec::from_iter(
            (982..1002).map(|line| json!({"line": line}))
        ))
    );
    assert_eq!(
        alarms(&predicted(
            &shell,
            &["open write", ODD[3], ODD[0], &log[0]],
            ""
        )),
        [true, true, true, false]
    );
    let oddest = shell
        .succeed("deepdfa predict m.json log.csv --oddest 21 --json")
        .json_lines();
    assert!(
        oddest[..20]
            .iter()
            .all(|row| row["line"].as_u64() >= Some(982) && row["reason"] != "")
    );
    assert_eq!(oddest[20]["prediction"], "normal");
}

#[test]
fn a_few_odd_orders_in_a_repetitive_log_hide_nothing() {
    let odd = [
        "open read write close",
        "open auth write read close",
        "open auth read write",
        "open auth read read write close",
    ];
    for (copies, kinds, each) in [
        (1960, 4, 10),
        (5000, 2, 5),
        (49, 1, 1),
        (10, 1, 1),
        (3, 0, 0),
    ] {
        let mut log = vec!["open auth read write close".to_owned(); copies];
        log.extend(odd[..kinds].repeat(each).into_iter().map(str::to_owned));
        let (shell, report) = learned(&log);
        assert_eq!(report["training"]["false_alarms"], kinds * each, "{copies}");
        assert_eq!(alarms(&predicted(&shell, &odd, "")), [true; 4], "{copies}");
    }
}

#[test]
fn a_new_symbol_alarms_at_any_rate_and_leaves_some_of_it_to_the_rest() {
    let mut log = vec!["open auth read close".to_owned(); 1000];
    log.extend((0..12).map(|own| format!("open x{own} close")));
    let (shell, _) = learned(&log);
    let probes = ["open panic read close", "close read auth open", &log[0]];
    assert_eq!(
        alarms(&predicted(&shell, &probes, "--false-alarms 0.01")),
        [true, true, false]
    );
    shell
        .succeed("deepdfa eval m.json log.csv --false-alarms 0.01")
        .assert_told(&["1.78%", "symbol of their own"]);
}

#[test]
fn a_new_mix_of_usual_steps_is_an_alarm() {
    let middle = "a b c d e f";
    let log = [
        format!("card {middle} receipt"),
        format!("cash {middle} change"),
        format!("cash {middle} receipt"),
    ];
    let (shell, _) = learned(&Vec::from_iter(log.iter().cycle().take(90).cloned()));
    let rows = predicted(
        &shell,
        &[format!("card {middle} change"), log[0].clone()],
        "",
    );
    assert_eq!(alarms(&rows), [true, false]);
}

#[test]
fn copies_of_one_workflow_give_that_workflow() {
    for copies in [30, 1000] {
        let (shell, report) = learned(&vec!["order pay pack ship".to_owned(); copies]);
        assert_eq!(report["states"], 5, "{copies}");
        let probes = [
            "order pay pack ship",
            "order pack pay ship",
            "order pay pack",
        ];
        assert_eq!(alarms(&predicted(&shell, &probes, "")), [false, true, true]);
    }
}

#[test]
fn a_rate_that_is_chosen_later_holds_in_predict_eval_and_monitor() {
    let shell = Shell::new();
    shell.succeed("deepdfa generate --kind pdfa --states 12 --symbols 8 --traces 3000 -o log.txt --test test.jsonl");
    shell.succeed("deepdfa learn log.txt --kind pdfa -o m.json");
    let rows = shell
        .succeed("deepdfa predict m.json test.jsonl --json --false-alarms 0.05")
        .json_lines();
    let raised = alarms(&rows);
    assert!(
        rows.iter()
            .zip(&raised)
            .all(|(row, &own)| own == (row["p_value"].as_f64().unwrap() <= 0.05))
    );
    let count = raised.iter().filter(|&&own| own).count();
    assert!(
        (0.02..0.08).contains(&(count as f64 / rows.len() as f64)),
        "{count}"
    );
    let table = shell
        .succeed("deepdfa eval m.json test.jsonl --json")
        .json();
    let at_rate = table["rates"]
        .as_array()
        .unwrap()
        .iter()
        .find(|row| row["rate"] == 0.05);
    assert_eq!(at_rate.unwrap()["false_alarms"], count);

    let traces = shell.succeed("deepdfa convert test.jsonl").json_lines();
    let (mut events, mut expected) = ("case,activity\n".to_owned(), Vec::new());
    for (case, trace) in traces.iter().enumerate() {
        let symbols = trace["trace"].as_array().unwrap();
        events.extend(
            symbols
                .iter()
                .map(|own| format!("{case},{}\n", own.as_str().unwrap())),
        );
        expected.extend(
            (raised[case] && !symbols.is_empty())
                .then(|| json!([case.to_string(), rows[case]["reason"]]).to_string()),
        );
    }
    shell.write("events.csv", &events);
    let notices = shell
        .succeed("deepdfa monitor m.json events.csv --complete --false-alarms 0.05")
        .json_lines();
    let mut found = Vec::from_iter(
        notices
            .iter()
            .map(|own| json!([own["case"], own["reason"]]).to_string()),
    );
    found.sort();
    expected.sort();
    assert_eq!(found, expected);
}

#[test]
fn continuing_keeps_what_the_earlier_model_knew() {
    let (shell, _) = learned(&blocks(1000, 0));
    for next in [vec!["ping pong".to_owned(); 5000], blocks(30, 2)] {
        shell.write("next.csv", &format!("trace\n{}\n", next.join("\n")));
        let report = shell
            .succeed("deepdfa learn next.csv --from m.json -o next.json --json")
            .json();
        let raised = |traces: &[String]| {
            shell.write("new.csv", &format!("trace\n{}\n", traces.join("\n")));
            let figures = shell
                .succeed("deepdfa eval next.json new.csv --json")
                .json();
            figures["false_alarms"].as_f64().unwrap() / traces.len() as f64
        };
        // The earlier traces may be a sixth of all.
        let promised = report["false_alarms"].as_f64().unwrap() * (1 + next.len() / 1000) as f64;
        assert!(raised(&blocks(1000, 1)) <= 2.0 * promised, "{report}");
        assert_eq!(
            (raised(&next[..1]), raised(&ODD.map(str::to_owned))),
            (0.0, 1.0)
        );
    }
}

#[test]
fn marks_of_anomalies_are_never_learned_as_normal() {
    let shell = Shell::new();
    for (header, [good, bad]) in [
        ("is_anomaly", ["0", "1"]),
        ("Anomaly", ["False", "True"]),
        ("label", ["0", "1"]),
    ] {
        let rows = format!("a b,{good}\na b b,{good}\nb a,{bad}\nb b a,{bad}\n").repeat(10);
        shell.write("log.csv", &format!("trace,{header}\n{rows}"));
        if header == "label" {
            shell.fail("deepdfa learn log.csv --kind pdfa", &["--positive 0"]);
            continue;
        }
        for (kind, answers) in [
            ("pdfa", ["normal", "anomalous", "anomalous"]),
            ("dfa", ["accept", "reject", "reject"]),
        ] {
            shell.succeed(&format!("deepdfa learn log.csv --kind {kind} -o m.json"));
            shell.write("new.csv", "trace\na b\nb a\na z\n");
            let found = shell.succeed("deepdfa predict m.json new.csv").stdout;
            assert!(
                found
                    .lines()
                    .skip(1)
                    .map(|row| row.split(',').nth(1).unwrap())
                    .eq(answers),
                "{found}"
            );
            assert_eq!(
                shell.succeed("deepdfa eval m.json log.csv --json").json()["accuracy"],
                1.0
            );
        }
    }
    shell.write(
        "events.csv",
        "case,activity,is_anomaly\nx,a,0\nx,b,0\ny,a,0\ny,c,1\n",
    );
    for flags in ["", "--case-label any"] {
        let learn = format!("deepdfa learn events.csv --kind pdfa -o m.json --json {flags}");
        assert_eq!(shell.succeed(&learn).json()["symbols"], 2);
        let eval = format!("deepdfa eval m.json events.csv --json {flags}");
        assert_eq!(shell.succeed(&eval).json()["anomalous"], 1);
    }
}

#[test]
fn a_model_with_only_a_threshold_keeps_it_and_damaged_alarms_are_refused() {
    let (shell, _) = learned(&blocks(200, 0));
    let mut model = shell.succeed("cat m.json").json();
    model["alarms"]["counts"][0][0][0] = json!(99);
    shell.write("m.json", &model.to_string());
    shell.fail("deepdfa predict m.json log.csv", &["alarms"]);

    model.as_object_mut().unwrap().remove("alarms");
    model["threshold"] = json!(1.0);
    shell.write("m.json", &model.to_string());
    let rows = predicted(&shell, &blocks(50, 1), "");
    assert!(
        rows.iter()
            .zip(alarms(&rows))
            .all(|(row, own)| own == (row["surprise"].as_f64() > Some(1.0))
                && row.get("p_value").is_none())
    );
    shell.fail(
        "deepdfa predict m.json log.csv --false-alarms 0.1",
        &["learn it again"],
    );
}

#[test]
#[ignore = "needs the process logs in ../shared"]
fn rules_catch_dropped_steps_among_parallel_branches() {
    let (shell, folder) = (Shell::new(), repository().join("../shared/data/processes"));
    let file = |noise| format!("'{}/a22f0n{noise}.xes.gz'", folder.display());
    shell.succeed(&format!(
        "deepdfa convert {} | head -700 > log.jsonl; deepdfa learn log.jsonl --kind pdfa -o m.json",
        file("10")
    ));
    let raised = |noise| {
        let rows = shell
            .succeed(&format!("deepdfa predict m.json {} --json", file(noise)))
            .json_lines();
        alarms(&rows[700..]).iter().filter(|&&own| own).count()
    };
    // About half of the last log's 300 are disturbed.
    assert!(
        raised("00") <= 9 && raised("50") >= 100,
        "{} {}",
        raised("00"),
        raised("50")
    );
}

/// Six workflows, the rarest of which is one case in fifty.
fn workflows(fifties: usize) -> Vec<String> {
    let each = [
        ("start auth read close end", 25),
        ("start auth write sync close end", 12),
        ("start auth write write sync close end", 5),
        ("start health end", 4),
        ("start auth deny end", 3),
        ("start auth list read close end", 1),
    ];
    let copies = |(trace, share): (&str, usize)| vec![trace.to_owned(); share * fifties];
    each.into_iter().flat_map(copies).collect()
}

#[test]
fn a_rare_workflow_does_not_hide_anomalies_that_recur() {
    let odd = [
        "start auth",
        "start read close end",
        "start auth close read end",
    ];
    let mut log = workflows(100);
    log.extend(odd.repeat(8).into_iter().map(str::to_owned));
    let (shell, report) = learned(&log);
    assert_eq!(report["training"]["false_alarms"], 24);
    assert_eq!(alarms(&predicted(&shell, &odd, "")), [true; 3]);
}

#[test]
fn a_new_pair_alarms_in_a_small_log_where_one_trace_had_its_own() {
    let mut log = workflows(1);
    log.push("start auth read read close end".to_owned());
    let probes = ["start auth sync close end", "start auth read end", &log[0]];
    let rows = predicted(&learned(&log).0, &probes, "");
    assert_eq!(alarms(&rows), [true, true, false]);
    assert!(rows[0]["reason"].as_str().unwrap().contains("(sync)"));
}

#[test]
fn rare_symbols_do_not_outrank_a_wrong_order_at_a_low_rate() {
    let mut log = vec!["open auth read close".to_owned(); 2000];
    log.extend((0..30).map(|own| format!("open auth warn{} read close", own % 3)));
    let probes = ["open read auth close", &log[2000], &log[0]];
    let (shell, _) = learned(&log);
    let rows = predicted(&shell, &probes, "--false-alarms 0.001");
    assert_eq!(alarms(&rows), [true, false, false]);
    let reason = predicted(&shell, &probes, "")[1]["reason"].to_string();
    assert!(reason.contains("set aside"), "{reason}");
}

#[test]
fn the_promise_counts_traces_that_one_copy_fewer_would_have_set_aside() {
    let mut log = vec!["open auth read close".to_owned(); 190];
    // Four workflows occur once, and three twice.
    log.extend([0, 1, 2, 3, 4, 4, 5, 5, 6, 6].map(|own| format!("open x{own} close")));
    let promised = learned(&log).1["false_alarms"].as_f64().unwrap();
    assert!((0.05..0.06).contains(&promised), "{promised}");
}

#[test]
fn a_saved_model_has_exactly_the_rate_that_was_learned() {
    for copies in 90..110 {
        let mut log = vec!["open auth read close".to_owned(); copies];
        log.extend(["open close", "auth open read close", "open auth"].map(str::to_owned));
        let (shell, report) = learned(&log);
        let stored = shell.succeed("deepdfa eval m.json log.csv --json").json();
        assert_eq!(stored["false_alarms"], report["training"]["false_alarms"]);
        let model = deepdfa::Model::load(shell.path("m.json")).unwrap();
        let rate = model.automaton.alarms().unwrap().false_alarms();
        let traces = (log.len() + 1) as f64;
        assert_eq!(rate, (rate * traces).round() / traces);
    }
}

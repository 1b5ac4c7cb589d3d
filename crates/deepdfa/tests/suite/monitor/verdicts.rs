//! What is said of a case.

use std::collections::BTreeSet;

use deepdfa::Run;
use rand::Rng;
use serde_json::json;

use super::{PROTOCOL, fates};
use crate::shell::Shell;
use crate::unlabelled::with_normal_model;

#[test]
fn a_case_is_violated_once_and_pending_until_it_ends() {
    let shell = with_normal_model();
    for model in ["\"$SAMPLES/protocol.dot\"", "normal.json"] {
        for (flags, expected) in [
            ("", "b2 violated 2; c3 pending 3"),
            ("--complete", "b2 violated 2; c3 violated 3"),
            (
                "--all --end-symbol quit",
                "b2 violated 2; a1 ok 5; c3 pending 3",
            ),
        ] {
            let ran = shell.succeed(&format!(
                "deepdfa monitor {model} {flags} < \"$SAMPLES/live.csv\""
            ));
            assert_eq!(fates(&ran), expected, "{model} {flags}");
        }
    }
}

#[test]
fn outputs_are_checked_and_classes_given() {
    let shell = Shell::new();
    shell.write(
        "kiosk.csv",
        "case,input,output\nx,coin,beep\ny,tea,pour\nx,tea,\nz,kick,beep\nx,tea,pour\n",
    );
    let ran = shell.succeed("deepdfa monitor \"$SAMPLES/kiosk.dot\" kiosk.csv");
    assert_eq!(fates(&ran), "y violated 1; z unknown 1; x violated 3");
    assert_eq!(
        ran.json_lines()[0]["reason"],
        "event 1 (tea) gave pour where the model gives pay"
    );

    shell.write("classes.dot", "digraph classifier { __start0 -> p; p [label=\"p|even\"]; q [label=\"q|odd\"]; p -> q [label=a]; q -> p [label=a] }");
    let ran = shell.succeed("printf 'case,event\\nx,a\\n' | deepdfa monitor classes.dot");
    assert_eq!(
        (&*fates(&ran), &ran.json_lines()[0]["class"]),
        ("x classified 1", &"odd".into())
    );
}

#[test]
fn every_state_that_accepts_nothing_is_dead() {
    let shell = Shell::new();
    shell.write("drawn.dot", "digraph { __start0 -> p; p [shape=doublecircle]; p -> q [label=a]; q -> r [label=a]; r -> q [label=a] }");
    assert_eq!(
        fates(&shell.succeed("printf 'case,event\\nx,a\\n' | deepdfa monitor drawn.dot")),
        "x violated 1"
    );
}

#[test]
fn an_alert_has_its_time_its_line_and_the_last_events() {
    let shell = Shell::new();
    let rows = ["connect", "login", "open", "read", "read", "kick"]
        .iter()
        .zip(0..)
        .map(|(event, at)| format!("x,{event},10:0{at}\n"));
    shell.write(
        "log.csv",
        &format!("case,event,time\n{}", String::from_iter(rows)),
    );
    let alert = shell.succeed(&format!("{PROTOCOL} log.csv")).json();
    assert_eq!(
        [&alert["time"], &alert["line"], &alert["recent"]],
        [
            &json!("10:05"),
            &json!(7),
            &json!(["login", "open", "read", "read", "kick"])
        ]
    );
}

#[test]
fn a_file_gets_the_verdicts_of_predict() {
    let shell = Shell::new();
    let mut rng = Run::new(0).rng(0);
    let mut row = |_| {
        format!(
            "c{},{},{}\n",
            rng.random_range(0..150),
            rng.random_range(0..2),
            rng.random_range(0..20)
        )
    };
    shell.write(
        "log.csv",
        &format!(
            "case,event,timestamp\n{}",
            String::from_iter((0..600).map(&mut row))
        ),
    );
    shell.succeed("deepdfa generate --tomita 3 -o unused.abd --save-target model.json");
    let rejected = shell
        .succeed("deepdfa predict model.json log.csv --json")
        .json_lines();
    let rejected = BTreeSet::from_iter(
        rejected
            .iter()
            .filter(|row| row["accepted"] == false)
            .map(|row| row["id"].to_string()),
    );
    for line in [
        "deepdfa monitor model.json log.csv --complete",
        "gzip < log.csv | deepdfa monitor model.json --complete --wait 60",
    ] {
        let violated = BTreeSet::from_iter(
            shell
                .succeed(line)
                .json_lines()
                .iter()
                .map(|alert| alert["case"].to_string()),
        );
        assert!(violated == rejected && rejected.len() > 20, "{line}");
    }
}

//! `monitor`, for every kind of model.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use deepdfa::Run;
use rand::Rng;
use serde_json::{Value, json};

use crate::shell::{PROGRAM, Ran, Shell, repository};
use crate::unlabelled::with_normal_model;

const PROTOCOL: &str = "deepdfa monitor \"$SAMPLES/protocol.dot\"";

/// Such as `a violated 2`, a line after another.
fn fates(ran: &Ran) -> String {
    let fate = |line: &Value| {
        format!("{} {} {}", line["case"], line["status"], line["step"]).replace('"', "")
    };
    Vec::from_iter(ran.json_lines().iter().map(fate)).join("; ")
}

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
fn streams_as_tools_write_them_give_the_same_answer() {
    let shell = Shell::new();
    for (text, flags) in [
        (
            "\u{feff}Case ID;Activity\r\nx;connect\r\n\r\n;\r\n\"x\"; open ",
            "",
        ),
        (
            "Export\nwho\twhat\tlabel\nx\tconnect\t?\nwho\twhat\tlabel\nx\topen\t1\n",
            "--case-column who --symbol-column what",
        ),
        (
            "x,connect\nx,open\n",
            "--no-header --case-column 1 --symbol-column 2",
        ),
        (
            "case,event,lifecycle\nx,connect,start\nx,connect,complete\nx,open,\n",
            "--lifecycle complete",
        ),
        (
            "{\"case\": \"x\", \"event\": \"connect\"}\n{\"more\": [1], \"event\": \"open\", \"case\": \"x\"}\n",
            "",
        ),
    ] {
        shell.write("events", text);
        assert_eq!(
            fates(&shell.succeed(&format!("{PROTOCOL} events {flags}"))),
            "x violated 2",
            "{text}"
        );
    }
    shell.fail(
        &format!("printf 'who,what\\nx,connect\\n' | {PROTOCOL}"),
        &["--case-column"],
    );
}

#[test]
fn a_bad_line_is_reported_and_costs_no_other_case() {
    let shell = Shell::new();
    let long = "y".repeat(2_000);
    shell.write(
        "events.csv",
        &format!("case,event\nx,connect\nw,\"login\n,open\nx\nz,a,b\n{long},connect\nx,open\n"),
    );
    shell.write("events.jsonl", "{\"case\":1,\"event\":\"connect\"}\n{\"case\":1,\n{\"case\":1}\n{\"case\":1}\n[]\n{}\n{\"case\":1,\"event\":\"open\"}\n");
    for (file, case) in [("events.csv", "x"), ("events.jsonl", "1")] {
        let ran = shell.succeed(&format!("{PROTOCOL} {file}"));
        let broken = if case == "x" { "z unknown 0; " } else { "" };
        assert_eq!(fates(&ran), format!("{broken}{case} violated 2"));
        ran.assert_told(&[
            if case == "x" {
                "4 skipped"
            } else {
                "1 skipped"
            },
            "1 record with no case id",
        ]);
    }
}

#[test]
fn cases_end_by_a_marker_by_their_times_or_at_the_limit() {
    let shell = Shell::new();
    shell.write(
        "events.csv",
        "case,event,t\nx,connect,0\ny,connect,5\ny,END,6\ny,connect,7\nz,connect,12\n",
    );
    for (flags, expected) in [
        ("", "y violated 1; x pending 1; y pending 1; z pending 1"),
        (
            "--idle 10 --time-column t",
            "y violated 1; x violated 1; y pending 1; z pending 1",
        ),
    ] {
        assert_eq!(
            fates(&shell.succeed(&format!("{PROTOCOL} events.csv --end-symbol END {flags}"))),
            expected
        );
    }
    let ran = shell.succeed(&format!(
        "{PROTOCOL} events.csv --end-symbol END --max-cases 1 --complete"
    ));
    assert_eq!(
        fates(&ran),
        "x pending 1; y violated 1; y pending 1; z violated 1"
    );
    ran.assert_told(&["--max-cases", "2 forgotten"]);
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
fn it_answers_while_the_stream_is_open_and_silent() {
    let mut command = Command::new(PROGRAM);
    command
        .args(["monitor", "--idle", "0.2"])
        .arg(repository().join("crates/deepdfa/samples/protocol.dot"));
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let (mut stdin, mut lines) = (
        child.stdin.take().unwrap(),
        BufReader::new(child.stdout.take().unwrap()).lines(),
    );
    stdin
        .write_all(b"case,event\nx,open\ny,connect\nz,conn")
        .unwrap();
    let mut next = || lines.next().unwrap().unwrap().parse::<Value>().unwrap();
    assert_eq!(next()["line"], 2);
    assert_eq!(next()["ended_by"], "idle");
    drop(stdin);
    assert!(child.wait().unwrap().success());
}

#[test]
fn outputs_that_are_never_shown_are_missed() {
    let line = "printf 'case,event,reply\\na,coin,pay\\n' | deepdfa monitor \"$SAMPLES/kiosk.dot\"";
    Shell::new().succeed(line).assert_told(&["--output-column"]);
}

#[test]
fn it_fails_if_it_read_no_event() {
    let shell = Shell::new();
    for text in ["", "case,event\\n", "case,event\\n,open\\n"] {
        shell.fail(
            &format!("printf '{text}' | {PROTOCOL}"),
            &["standard input"],
        );
    }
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

/// The fates of these rows of a case, an event and its seconds, which a file and a pipe must agree on.
fn timed(rows: &str, flags: &str) -> String {
    let shell = Shell::new();
    shell.write(
        "log.csv",
        &format!("case,event,time\n{}\n", rows.replace(' ', "\n")),
    );
    let [file, pipe] = [
        format!("{PROTOCOL} log.csv {flags}"),
        format!("cat log.csv | {PROTOCOL} {flags}"),
    ]
    .map(|line| fates(&shell.succeed(&line)));
    assert_eq!(sorted(&file), sorted(&pipe), "{rows}");
    file
}

fn sorted(fates: &str) -> BTreeSet<String> {
    fates.split("; ").map(str::to_owned).collect()
}

#[test]
fn it_raises_no_alarm_of_its_own_making() {
    for (rows, flags, expected) in [
        ("a,login,2 a,connect,1 a,quit,3", "", ""),
        ("a,quit,2 a,login,1 a,connect,1", "", ""),
        (
            "a,connect,1 b,connect,4070908800 a,login,2",
            "--idle 600",
            "a pending 2; b pending 1",
        ),
        (
            "a,connect,1 b,connect,9000 a,login,2",
            "--idle 600",
            "a pending 2; b pending 1",
        ),
        (
            "a,connect,1735552680000 a,login,1735552682000 a,quit,1735552684000",
            "--idle 600",
            "",
        ),
        (
            "a,connect,1 b,connect,2 c,connect,3 a,login,4 a,quit,5",
            "--max-cases 2",
            "a pending 1; b pending 1; c pending 1",
        ),
        (
            "a,connect,0 b,connect,700 b,login,701 a,login,400 b,quit,702 a,quit,703",
            "--idle 600",
            "",
        ),
        ("a,connect,08:00 a,login,08:01 a,quit,21:00", "", ""),
        (
            "a,connect,1 a,login,2 b,connect,10 b,login,5000 c,connect,20 c,login,21 c,quit,22 a,quit,3",
            "--idle 600",
            "b violated 1",
        ),
        // Gaps that only the spelling of the times makes.
        (
            "a,connect,11:40 a,login,11:41 a,quit,11:41",
            "--idle 30",
            "",
        ),
        ("a,connect,11:40 a,login,11:42", "--idle 30", "a violated 1"),
        (
            "a,connect,2024-03-14_11-40-00 a,login,2024-03-14_11-42-00",
            "--idle 30 --time-format %Y-%m-%d_%H-%M-%S",
            "a violated 1",
        ),
        (
            "a,connect,2024-03-14 a,login,2024-03-15 a,quit,2024-03-15",
            "--idle 3600",
            "",
        ),
        (
            "a,connect,Feb-28-23:59:00 a,login,Mar-01-00:01:00 a,quit,Mar-01-00:02:00",
            "--idle 600",
            "",
        ),
        (
            "a,connect,10/01/2024 a,login,09/02/2024 a,quit,20/02/2024",
            "",
            "",
        ),
        // A case that wakes has had its alarm, unless it starts anew.
        (
            "a,connect,1 a,login,100 a,open,200 a,close,300",
            "--idle 10",
            "a violated 1",
        ),
        (
            "a,connect,1 a,connect,100 a,open,101",
            "--idle 10",
            "a violated 1; a violated 2",
        ),
    ] {
        assert_eq!(sorted(&timed(rows, flags)), sorted(expected), "{rows}");
    }
}

#[test]
fn a_case_whose_first_symbol_loops_alarms_once_however_often_it_wakes() {
    let shell = Shell::new();
    shell.write("m.dot", "digraph { __start0 -> p; r [shape=doublecircle]; p -> q [label=get]; q -> q [label=get]; q -> r [label=done] }");
    shell.write(
        "log.csv",
        "case,event,time\nb,get,0\nb,get,1000\nb,get,2000\nb,done,2001\n",
    );
    assert_eq!(
        fates(&shell.succeed("deepdfa monitor m.dot log.csv --idle 600")),
        "b violated 1"
    );
}

#[test]
fn an_event_that_is_too_late_raises_no_alarm() {
    let mut command = Command::new(PROGRAM);
    command
        .args(["monitor", "--wait", "0", "--end-symbol", "quit", "--all"])
        .arg(repository().join("crates/deepdfa/samples/protocol.dot"));
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let (mut stdin, mut lines) = (
        child.stdin.take().unwrap(),
        BufReader::new(child.stdout.take().unwrap()).lines(),
    );
    let mut status_after = |rows: &str| {
        stdin.write_all(rows.as_bytes()).unwrap();
        lines.next().unwrap().unwrap().parse::<Value>().unwrap()["status"].take()
    };
    assert_eq!(
        status_after("case,event,time\ny,connect,1\ny,login,4\nx,connect,1\nx,login,2\nx,quit,5\n"),
        "ok"
    );
    assert_eq!(status_after("x,open,3\ny,login,2\n"), "unknown");
    drop(stdin);
    assert!(lines.next().is_none() && child.wait().unwrap().success());
}

#[test]
fn a_record_that_is_broken_off_swallows_no_other() {
    let shell = Shell::new();
    let json = |case| format!("{{\"case\":\"{case}\",\"event\":\"open\"}}\n");
    for text in [
        format!("{}{{\"case\":\"z\",\"more\":{{\n{}", json("x"), json("y")),
        format!("{}[INFO] started\n{}", json("x"), json("y")),
        "case,event,note\n\"x\",\"open\",\"\"\n\"z\",\"open\",\"cut\n\"y\",\"open\",\"a\"\n"
            .to_owned(),
    ] {
        shell.write("events", &text);
        let ran = shell.succeed(&format!("cat events | {PROTOCOL}"));
        let fates = fates(&ran).replace("z unknown 0; ", "");
        assert_eq!(fates, "x violated 1; y violated 1", "{text}");
        ran.assert_told(&["1 skipped"]);
    }
}

#[test]
fn a_stream_that_is_joined_midway_is_judged_where_it_can_be() {
    let shell = Shell::new();
    let rows = ["read", "close", "quit"]
        .iter()
        .flat_map(|event| (0..60).map(move |case| format!("old{case},{event}\n")));
    shell.write(
        "log.csv",
        &format!(
            "case,event\n{}new,connect\nnew,open\n",
            String::from_iter(rows)
        ),
    );
    for (line, totals) in [
        (
            format!("cat log.csv | {PROTOCOL}"),
            ": 1 violated, 60 unknown",
        ),
        (
            format!("{PROTOCOL} log.csv --midway"),
            ": 1 violated, 60 unknown",
        ),
        (
            format!("cat log.csv | {PROTOCOL} --no-midway"),
            ": 61 violated",
        ),
        (format!("{PROTOCOL} < log.csv"), ": 61 violated"),
    ] {
        shell.succeed(&line).assert_told(&[totals]);
    }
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

#[test]
fn when_it_is_stopped_it_prints_the_open_cases_and_the_totals() {
    let mut command = Command::new(PROGRAM);
    command
        .args(["monitor", "--complete"])
        .arg(repository().join("crates/deepdfa/samples/protocol.dot"));
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut stdin, mut lines) = (
        child.stdin.take().unwrap(),
        BufReader::new(child.stdout.take().unwrap()).lines(),
    );
    stdin.write_all(b"case,event\nx,connect\ny,open\n").unwrap();
    let mut next = || lines.next().unwrap().unwrap().parse::<Value>().unwrap();
    assert_eq!(next()["case"], "y");
    Shell::new().succeed(&format!("kill -TERM {}", child.id()));
    let open = next();
    assert_eq!(
        [&open["case"], &open["status"], &open["ended_by"]],
        ["x", "pending", "stop"]
    );
    let told = String::from_utf8(child.wait_with_output().unwrap().stderr).unwrap();
    assert!(
        told.contains("2 events of 2 cases: 1 violated, 1 pending"),
        "{told}"
    );
}

#[test]
fn a_window_is_judged_as_whole_when_it_is_over() {
    let shell = Shell::new();
    shell.write("m.dot", "digraph { __start0 -> p; p [shape=doublecircle]; p -> p [label=a]; p -> q [label=b]; q -> p [label=a] }");
    let log = |seconds: std::ops::Range<usize>| {
        let rows = seconds.map(|at| format!("{},{at}\n", if at % 10 == 9 { 'b' } else { 'a' }));
        shell.write(
            "log.csv",
            &format!("event,time\n{}", String::from_iter(rows)),
        );
    };
    for (seconds, window, totals) in [
        (0..30, "10", ": 3 violated\n"),
        (0..30, "10s", ": 3 violated\n"),
        (5..32, "10s", ": 2 violated, 1 pending"),
    ] {
        log(seconds);
        for line in [
            "deepdfa monitor m.dot log.csv",
            "cat log.csv | deepdfa monitor m.dot",
        ] {
            shell
                .succeed(&format!("{line} --window {window}"))
                .assert_told(&[totals]);
        }
    }
}

#[test]
fn what_predict_refuses_raises_no_alarm() {
    let shell = Shell::new();
    for (text, word) in [
        (
            "case,event\nx,connect\n,login\ny,connect\n,login\n",
            "every row",
        ),
        (
            "case,event,timestamp\nx,login,noon\nx,connect,dawn\n",
            "--time-format",
        ),
        ("case,event,position\nx,login,2\nx,connect,1\n", "position"),
        (
            "case,event,a_time,b_time\nx,login,2024-01-01 10:00,2024-01-02 10:00\nx,connect,2024-01-01 11:00,2024-01-02 09:00\n",
            "both hold times",
        ),
    ] {
        shell.write("log.csv", text);
        shell.fail(&format!("{PROTOCOL} log.csv --complete"), &[word]);
        shell.fail(&format!("cat log.csv | {PROTOCOL} --complete"), &[word]);
    }
    shell.write("log.csv", "case,event\nx,connect\nx,log");
    assert_eq!(
        fates(&shell.succeed(&format!("{PROTOCOL} log.csv"))),
        "x unknown 1"
    );
}

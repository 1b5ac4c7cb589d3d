//! `monitor`, for every kind of model.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use serde_json::Value;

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
fn a_bad_line_is_reported_and_costs_no_other() {
    let shell = Shell::new();
    let long = "y".repeat(2_000_000);
    shell.write(
        "events.csv",
        &format!("case,event\nx,connect\nx,\"login\n,open\nx\nx,a,b\n{long},connect\nx,open\n"),
    );
    shell.write("events.jsonl", "{\"case\":1,\"event\":\"connect\"}\n{\"case\":1,\n{\"case\":1}\n{\"case\":1}\n[]\n{}\n{\"case\":1,\"event\":\"open\"}\n");
    for (file, case) in [("events.csv", "x"), ("events.jsonl", "1")] {
        let ran = shell.succeed(&format!("{PROTOCOL} {file}"));
        assert_eq!(fates(&ran), format!("{case} violated 2"));
        ran.assert_told(&["line 3", "line 6", "5 skipped"]);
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
fn what_could_mislead_is_said() {
    let shell = Shell::new();
    let timed = format!("{PROTOCOL} --idle 600 --time-column t --end-symbol quit");
    let ran = shell.succeed(&format!("printf 'case,event,t\\n# 1,connect,\\nb,quit,9000\\n# 1,login,1\\n# 1,quit,2\\n' | {timed} --all"));
    assert_eq!(fates(&ran), "b violated 1; # 1 ok 3");
    ran.assert_told(&["never goes back"]);
    shell
        .succeed(&format!(
            "printf 'case,event,t\\na,connect,1710000000000\\n' | {timed}"
        ))
        .assert_told(&["milliseconds"]);
    shell
        .succeed(
            "printf 'case,event,reply\\na,coin,pay\\n' | deepdfa monitor \"$SAMPLES/kiosk.dot\"",
        )
        .assert_told(&["--output-column"]);
    shell.fail(
        &format!("printf 'case,event\\ra,connect\\r' | {PROTOCOL}"),
        &["CR alone"],
    );
}

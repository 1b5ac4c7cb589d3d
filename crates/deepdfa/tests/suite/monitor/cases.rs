//! Where a case starts and ends, and in which order its events come.

use std::collections::BTreeSet;

use super::{PROTOCOL, fates};
use crate::shell::Shell;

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

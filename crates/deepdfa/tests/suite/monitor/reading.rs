//! Which streams are read, and what a bad record costs.

use super::{PROTOCOL, fates};
use crate::shell::Shell;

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
fn outputs_that_are_never_shown_are_missed() {
    let line = "printf 'case,event,reply\\na,coin,pay\\n' | deepdfa monitor \"$SAMPLES/kiosk.dot\"";
    Shell::new().succeed(line).assert_told(&["--output-column"]);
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

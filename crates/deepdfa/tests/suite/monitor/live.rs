//! What is said while the pipe is still open.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::Value;

use crate::shell::{PROGRAM, Shell, repository};

struct Monitor {
    child: Child,
    alerts: Lines<BufReader<ChildStdout>>,
}

impl Monitor {
    fn start(flags: &[&str]) -> Self {
        let mut child = Command::new(PROGRAM)
            .arg("monitor")
            .args(flags)
            .arg(repository().join("crates/deepdfa/samples/protocol.dot"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let alerts = BufReader::new(child.stdout.take().unwrap()).lines();
        Self { child, alerts }
    }

    fn send(&mut self, rows: &str) {
        let pipe = self.child.stdin.as_mut().unwrap();
        pipe.write_all(rows.as_bytes()).unwrap();
    }

    fn close(&mut self) {
        self.child.stdin = None;
    }

    fn alert(&mut self) -> Value {
        self.alerts.next().unwrap().unwrap().parse().unwrap()
    }
}

#[test]
fn it_answers_while_the_stream_is_open_and_silent() {
    let mut monitor = Monitor::start(&["--idle", "0.2"]);
    monitor.send("case,event\nx,open\ny,connect\nz,conn");
    assert_eq!(monitor.alert()["line"], 2);
    assert_eq!(monitor.alert()["ended_by"], "idle");
    monitor.close();
    assert!(monitor.child.wait().unwrap().success());
}

#[test]
fn an_event_that_is_too_late_raises_no_alarm() {
    let mut monitor = Monitor::start(&["--wait", "0", "--end-symbol", "quit", "--all"]);
    monitor.send("case,event,time\ny,connect,1\ny,login,4\nx,connect,1\nx,login,2\nx,quit,5\n");
    assert_eq!(monitor.alert()["status"], "ok");
    monitor.send("x,open,3\ny,login,2\n");
    assert_eq!(monitor.alert()["status"], "unknown");
    monitor.close();
    assert!(monitor.alerts.next().is_none() && monitor.child.wait().unwrap().success());
}

#[test]
fn when_it_is_stopped_it_prints_the_open_cases_and_the_totals() {
    let mut monitor = Monitor::start(&["--complete"]);
    monitor.send("case,event\nx,connect\ny,open\n");
    assert_eq!(monitor.alert()["case"], "y");
    // Waiting would close the pipe, and the signal alone must end the run.
    let _pipe = monitor.child.stdin.take();
    Shell::new().succeed(&format!("kill -TERM {}", monitor.child.id()));
    let open = monitor.alert();
    assert_eq!(
        [&open["case"], &open["status"], &open["ended_by"]],
        ["x", "pending", "stop"]
    );
    let told = String::from_utf8(monitor.child.wait_with_output().unwrap().stderr).unwrap();
    assert!(
        told.contains("2 events of 2 cases: 1 violated, 1 pending"),
        "{told}"
    );
}

//! A run that a signal cuts short replaces no file, and ends by that signal.

use std::io::{BufRead, BufReader, Read};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::shell::{PROGRAM, Shell};

const SIGNALS: [i32; 2] = [2, 15];
const ENDLESS: &str = "--method deepdfa --states 4 --epochs 1000000";

fn start(shell: &Shell, arguments: &str) -> Child {
    let mut command = Command::new(PROGRAM);
    command
        .args(arguments.split(' '))
        .current_dir(shell.path(""));
    command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

/// Returns all that it printed.
fn interrupt(shell: &Shell, flags: &str, signal: i32) -> String {
    let mut child = start(shell, &format!("learn beliefs.jsonl {flags}"));
    // The note on beliefs comes just before training.
    let (mut messages, mut told) = (BufReader::new(child.stderr.take().unwrap()), String::new());
    messages.read_line(&mut told).unwrap();
    std::thread::sleep(Duration::from_millis(500));
    shell.succeed(&format!("kill -{signal} {}", child.id()));
    messages.read_to_string(&mut told).unwrap();
    let ran = child.wait_with_output().unwrap();
    assert_eq!(ran.status.signal(), Some(signal), "{told}");
    told + &String::from_utf8(ran.stdout).unwrap()
}

fn with_beliefs() -> Shell {
    let shell = Shell::new();
    shell.succeed("deepdfa generate --tomita 4 --traces 3000 --label-noise 0.3 --symbol-noise 0.1 -o beliefs.jsonl");
    shell
}

#[test]
fn the_best_so_far_goes_beside_the_files_that_are_there() {
    let shell = with_beliefs();
    shell.succeed("deepdfa learn \"$SAMPLES/sessions.csv\" -o prod.json --suspects s.csv");
    let before = shell.succeed("cat prod.json s.csv").stdout;
    // The default learner would go on to its folds, were it to finish first.
    let runs = [(ENDLESS, "interrupted"), ("--folds 1000", "interrupted-2")];
    for (signal, (method, suffix)) in SIGNALS.into_iter().zip(runs) {
        let told = interrupt(
            &shell,
            &format!("{method} -o prod.json --suspects s.csv"),
            signal,
        );
        assert_eq!(shell.succeed("cat prod.json s.csv").stdout, before);
        for beside in [format!("prod-{suffix}.json"), format!("s-{suffix}.csv")] {
            assert!(
                told.contains(&beside) && shell.path(&beside).exists(),
                "{told}"
            );
        }
        shell.succeed(&format!("deepdfa eval prod-{suffix}.json beliefs.jsonl"));
    }
}

#[test]
fn with_no_file_there_it_takes_the_name() {
    let shell = with_beliefs();
    assert!(interrupt(&shell, &format!("{ENDLESS} -o new.json"), 2).contains("is in new.json"));
    shell.succeed("deepdfa eval new.json beliefs.jsonl");
}

#[test]
fn a_run_with_nothing_to_save_ends_by_the_signal_too() {
    let shell = Shell::new();
    shell.succeed("deepdfa generate --tomita 4 --min-length 25 --label-noise 0.3 --symbol-noise 0.001 -o beliefs.jsonl");
    assert!(
        interrupt(&shell, &format!("{ENDLESS} --trust-labels"), 15).contains("nothing was saved")
    );
    assert!(!shell.path("model.json").exists());
}

#[test]
fn a_signal_after_learning_is_obeyed() {
    for signal in SIGNALS {
        let shell = Shell::new();
        shell.succeed("cp \"$SAMPLES/sessions.csv\" . && mkfifo unread");
        let mut child = start(&shell, "learn sessions.csv -o model.json --suspects unread");
        while !shell.path("model.json").exists() && child.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_millis(10));
        }
        shell.succeed(&format!("kill -{signal} {}", child.id()));
        assert_eq!(child.wait().unwrap().signal(), Some(signal));
    }
}

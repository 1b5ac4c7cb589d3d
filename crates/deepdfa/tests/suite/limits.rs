//! Runs that are cut short, or capped by the system.

use crate::shell::Shell;

fn with_good_model() -> Shell {
    let shell = Shell::new();
    shell.succeed("cp \"$SAMPLES/protocol.dot\" good.dot && cp good.dot model.dot");
    shell
}

#[test]
fn a_run_that_found_nothing_in_its_time_replaces_no_file() {
    let shell = with_good_model();
    let learn = "deepdfa learn \"$SAMPLES/sessions.csv\" --time-limit 0.000001";
    for flags in [
        "-o model.dot",
        "-o model.dot --method generator",
        "-o new.json --suspects model.dot",
    ] {
        shell.fail(&format!("{learn} {flags}"), &["out of time", "before"]);
    }
    assert_eq!(shell.read("model.dot"), shell.read("good.dot"));

    let report = shell.succeed(&format!("{learn} -o new.json")).stdout;
    assert!(
        report.contains("cut short") && !report.contains("random"),
        "{report}"
    );
}

#[test]
fn a_signal_before_anything_is_found_replaces_no_file() {
    let shell = with_good_model();
    shell.succeed("deepdfa generate --tomita 4 --traces 5000 --label-noise 0.5 -o random.abd");
    for method in ["auto", "deepdfa --states 4 --epochs 1000000"] {
        for signal in ["TERM", "INT"] {
            let learn =
                format!("deepdfa learn random.abd -o model.dot --threads 1 --method {method}");
            shell.fail(
                &format!("timeout --preserve-status -s {signal} 1 {learn}"),
                &["interrupted"],
            );
            assert_eq!(shell.read("model.dot"), shell.read("good.dot"));
        }
    }
}

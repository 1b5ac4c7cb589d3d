use serde_json::json;

use crate::shell::Shell;

#[test]
fn a_right_model_stands_even_where_no_trace_goes() {
    let shell = Shell::new();
    shell.write("few.txt", "+ connect login quit\n- connect quit\n- login\n");
    let ran = shell.succeed("deepdfa learn few.txt --from \"$SAMPLES/protocol.dot\" -o model.json");
    assert!(ran.stdout.contains("the earlier model stands"), "{ran:#?}");
    shell.succeed("deepdfa compare model.json \"$SAMPLES/protocol.dot\"");
}

#[test]
fn a_drawing_with_a_mistake_is_mended_and_the_change_is_shown() {
    let shell = Shell::new();
    let ran = shell.succeed(
        "grep -v write \"$SAMPLES/protocol.dot\" > drawn.dot &&
         deepdfa learn \"$SAMPLES/sessions.csv\" --from drawn.dot -o model.json --json",
    );
    let changes = &ran.json()["changes"];
    assert_eq!(changes["new_symbols"], json!(["write"]));
    assert_eq!(
        changes["difference"],
        json!(["connect", "login", "open", "write", "close", "quit"])
    );
    assert_eq!(changes["answers"], json!(["reject", "accept"]));
    shell.succeed("deepdfa compare model.json \"$SAMPLES/protocol.dot\"");
}

#[test]
fn other_kinds_continue_too() {
    let shell = Shell::new();
    let ran =
        shell.succeed("deepdfa learn \"$SAMPLES/kiosk.csv\" --from \"$SAMPLES/kiosk.dot\" --json");
    assert_eq!(ran.json()["changes"]["difference"], json!(null));
    let normal = "deepdfa learn \"$SAMPLES/normal-sessions.csv\"";
    let first = shell
        .succeed(&format!("{normal} --kind pdfa -o first.json --json"))
        .json();
    shell.fail(
        &format!("{normal} --from first.json -o lost.dot"),
        &["saved as .json"],
    );
    let second = shell
        .succeed(&format!("{normal} --from first.json --json"))
        .json();
    assert_eq!(
        (&second["kind"], &second["states"]),
        (&first["kind"], &first["states"])
    );
}

#[test]
fn a_model_that_cannot_be_continued_is_refused() {
    let (shell, learn) = (
        Shell::new(),
        "deepdfa learn \"$SAMPLES/sessions.csv\" --from \"$SAMPLES/protocol.dot\"",
    );
    shell.fail(&format!("{learn} --method edsm"), &["--from", "auto"]);
    shell.fail(&format!("{learn} --kind pdfa"), &["DFA", "probabilistic"]);
}

#[test]
fn what_a_drawing_forbids_stays_forbidden() {
    let shell = Shell::new();
    let drawing = |more: &str| {
        format!(
            "digraph {{ __start0 -> a; c [shape=doublecircle]; a -> b [label=open]; b -> b [label=read]; b -> c [label=close]; {more} }}"
        )
    };
    shell.write("drawn.dot", &drawing(""));
    for (accepted, arrow) in [
        ("open close open", "c -> b [label=open]"),
        ("open write", "b -> b [label=write]"),
    ] {
        let pair = |reads| format!("+ {accepted}{0} close\n- open{0}\n", " read".repeat(reads));
        shell.write("log.txt", &(0..25).map(pair).collect::<String>());
        shell.write("meant.dot", &drawing(arrow));
        let ran =
            shell.succeed("deepdfa learn log.txt --from drawn.dot -o model.json --holdout 0.2");
        assert!(!ran.stdout.contains("no structure"), "{ran:#?}");
        shell.succeed("deepdfa compare model.json meant.dot");
    }
}

#[test]
fn the_rate_of_false_alarms_is_kept_unless_another_is_given() {
    let (shell, learn) = (
        Shell::new(),
        "deepdfa learn \"$SAMPLES/normal-sessions.csv\" -o m.json --json",
    );
    let first = shell
        .succeed(&format!("{learn} --kind pdfa --false-alarms 0.05"))
        .json();
    for _ in 0..2 {
        let next = shell.succeed(&format!("{learn} --from m.json")).json();
        assert_eq!([&first["false_alarms"], &next["false_alarms"]], [0.05; 2]);
    }
    let asked = shell.succeed(&format!("{learn} --from m.json --false-alarms 0.2"));
    assert_eq!(asked.json()["false_alarms"], 0.2);
}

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

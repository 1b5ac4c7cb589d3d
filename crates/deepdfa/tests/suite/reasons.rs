use crate::shell::Shell;

fn reason(model: &str, trace: &str) -> String {
    let shell = Shell::new();
    shell.write("any-order.dot", ANY_ORDER);
    let ran = shell.succeed(&format!(
        "echo '? {trace}' | deepdfa predict \"{model}\" - --path --json"
    ));
    ran.json()["reason"].as_str().unwrap().to_owned()
}

/// A claim must be filed and approved. Nothing is ever too late.
const ANY_ORDER: &str = "digraph { __start0 -> a; d [shape=doublecircle];
    a -> b [label=file]; a -> c [label=approve]; b -> d [label=approve]; c -> d [label=file];
    a -> a [label=note]; b -> b [label=note]; c -> c [label=note]; d -> d [label=note];
    b -> b [label=file]; c -> c [label=approve]; d -> d [label=file]; d -> d [label=approve]; }";

#[test]
fn the_first_event_past_recovery_is_named() {
    let found = reason("$SAMPLES/protocol.dot", "connect login read close quit");
    assert!(
        found.starts_with("event 3 (read) is not allowed"),
        "{found}"
    );
}

#[test]
fn otherwise_the_fewest_edits_are() {
    assert_eq!(
        reason("any-order.dot", "note file note"),
        r#"ends in the rejecting state b, which allows file, approve or note; never saw "approve": it would pass with "approve" at the end"#
    );
    assert_eq!(
        reason(
            "$SAMPLES/protocol.dot",
            "connect login open close open read"
        ),
        r#"ends in the rejecting state editing, which allows read, write or close; never saw "quit": it would pass with "close" at the end, then with "quit" at the end"#
    );
}

#[test]
fn a_drawings_state_names_appear_with_what_they_allow() {
    let shell = Shell::new();
    shell.write("door.dot", "digraph { i [shape=point]; i -> shut; shut [shape=doublecircle]; q7 [label=\"wide open\"]; shut -> q7 [label=open]; shut -> shut [label=knock]; q7 -> shut [label=close]; }");
    shell.write("new.csv", "trace\nknock close\nopen\n");
    let rows = shell
        .succeed("deepdfa predict door.dot new.csv --path --json")
        .json_lines();
    assert_eq!(
        rows[0]["reason"],
        "event 2 (close) is not allowed in shut, which allows open, knock or the end"
    );
    let ending = rows[1]["reason"].as_str().unwrap();
    assert!(
        ending.starts_with("ends in the rejecting state \"wide open\", which allows close"),
        "{ending}"
    );
}

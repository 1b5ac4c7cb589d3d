use crate::shell::{PROGRAM, Shell};

fn with_odd_model() -> Shell {
    let shell = Shell::new();
    shell.succeed("deepdfa learn \"$CASES/odd-symbols.jsonl\" --method sat -o model.json");
    shell
}

#[test]
fn dot_loads_again_and_warns_of_what_aalpy_misreads() {
    let shell = with_odd_model();
    shell
        .succeed("deepdfa export model.json -o model.dot")
        .assert_told(&["AALpy", "<Esc>"]);
    shell.succeed("deepdfa compare model.json model.dot");
}

#[test]
fn the_transition_table_holds_no_formula() {
    let table = with_odd_model()
        .succeed("deepdfa export model.json --to csv")
        .stdout;
    let header = r#"state,initial,accepting,"<Esc> ""x/y"" | \","'=1+1, prøve""#;
    assert_eq!(
        table,
        format!("{header}\ns0,true,true,s1,s0\ns1,false,false,s0,s1\n")
    );
}

#[test]
fn without_graphviz_the_message_says_how_to_get_it() {
    let shell = with_odd_model();
    shell.fail(
        &format!("PATH=. '{PROGRAM}' export model.json -o model.svg"),
        &["install graphviz"],
    );
    assert!(!shell.path("model.svg").exists());
}

#[test]
#[ignore = "needs Graphviz"]
fn symbols_stay_text_in_a_picture() {
    let shell = Shell::new();
    shell.write("model.json", r#"{"format":"deepdfa","version":1,"kind":"dfa","initial":0,"accepting":[true],
        "alphabet":["<script>","&amp;","\\N","\u001b[2J","say \"hi\""],"transitions":[[0,0,0,0,0]]}"#);
    shell.succeed(
        "deepdfa export model.json -o model.svg && deepdfa export model.json -o model.png",
    );
    let picture = shell.read("model.svg");
    for text in [
        "&lt;script&gt;",
        "&amp;amp;",
        "\\N",
        "\\u{1b}[2J",
        "say &quot;hi&quot;",
    ] {
        assert!(
            picture.contains(&format!(">{text}</text>")),
            "{text} in {picture}"
        );
    }
}

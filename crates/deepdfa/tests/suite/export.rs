use serde_json::json;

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
            picture.contains(&format!("&#160;{text}")),
            "{text} in {picture}"
        );
    }
}

fn with_sessions_model() -> Shell {
    let shell = Shell::new();
    shell.succeed("deepdfa learn \"$SAMPLES/sessions.csv\" -o model.json");
    shell
}

#[test]
fn a_picture_counts_and_says_what_it_hides() {
    let shell = with_sessions_model();
    let whole = shell
        .succeed("deepdfa export model.json --to picture")
        .stdout;
    let thinned = shell.succeed("deepdfa export model.json --to picture --min-count 3000");
    thinned.assert_told(&["fewer than 3000 times"]);
    assert!(
        whole.contains("quit  \\n  (579)") && !thinned.stdout.contains("write"),
        "{whole}"
    );
    assert!(thinned.stdout.contains("Hidden") && thinned.stdout.contains("quit"));
    shell.fail(
        "deepdfa export model.json --to csv --min-count 2",
        &["--min-count", "only to pictures"],
    );
    shell.fail(
        "deepdfa export \"$SAMPLES/protocol.dot\" --to mermaid --min-count 2",
        &["needs counts"],
    );
}

#[test]
fn a_rejecting_arrow_is_drawn_where_it_is_the_rule() {
    let shell = Shell::new();
    shell.write("model.json", r#"{"format":"deepdfa","version":1,"kind":"dfa","initial":0,"accepting":[true,false],
        "alphabet":["a","b","c","d","e","f","g","crash"],"transitions":[[0,0,0,0,0,0,0,1],[1,1,1,1,1,1,1,1]]}"#);
    let picture = shell
        .succeed("deepdfa export model.json --to mermaid")
        .stdout;
    assert!(
        picture.contains(r#"s0 -->|"crash"| r0["reject"]"#),
        "{picture}"
    );
    assert!(picture.contains("<i>any other</i>"), "{picture}");
}

#[test]
fn symbols_stay_text_in_mermaid() {
    let chart = with_odd_model()
        .succeed("deepdfa export model.json --to mermaid")
        .stdout;
    assert!(
        chart.contains("#60;Esc#62; #34;x/y#34; #124; #92;"),
        "{chart}"
    );
}

#[test]
fn only_a_dfa_has_a_regular_expression() {
    let shell = Shell::new();
    shell.succeed("deepdfa generate --tomita 2 --traces 10 --save-target target.json");
    assert_eq!(
        shell
            .succeed("deepdfa export target.json --to regex")
            .stdout,
        "^(10)*$\n"
    );
    shell
        .succeed("deepdfa export \"$SAMPLES/protocol.dot\" --to regex")
        .assert_told(&["joined by \" \""]);
    shell.fail(
        "deepdfa export \"$SAMPLES/kiosk.dot\" --to regex",
        &["only a DFA", "Mealy"],
    );
}

#[test]
fn grep_finds_the_traces_that_the_model_accepts() {
    let shell = Shell::new();
    let alphabets = [
        ["0", "1", "é"],
        ["/", "]", "{"],
        ["log/in", "a.b", "(x|y)*"],
        ["a b", "c,d;", "\\}"],
    ];
    for (seed, names) in alphabets.iter().cycle().take(12).enumerate() {
        shell.succeed(&format!(
            "deepdfa generate --states 4 --symbols 3 --traces 9 --seed {seed} --save-target m.json"
        ));
        let mut model = shell.succeed("cat m.json").json();
        model["alphabet"] = json!(names);
        if seed == 0 {
            model["accepting"]
                .as_array_mut()
                .unwrap()
                .fill(false.into());
        }
        shell.write("m.json", &model.to_string());
        let word = |number: usize| {
            let steps = 0..(number.ilog(3) as usize);
            Vec::from_iter(steps.map(|step| names[number / 3_usize.pow(step as u32) % 3]))
        };
        let words = Vec::from_iter((1..243).map(word));
        shell.write(
            "words.jsonl",
            &String::from_iter(
                words
                    .iter()
                    .map(|word| format!("{}\n", json!({"trace": word}))),
            ),
        );
        let answers = shell
            .succeed("deepdfa predict m.json words.jsonl --json")
            .json_lines();
        let lines = words
            .iter()
            .map(|word| word.join(["", "", " ", "\t"][seed % 4]) + "\n");
        shell.write("lines", &String::from_iter(lines.clone()));
        let accepted = lines
            .zip(answers)
            .filter(|(_, answer)| answer["accepted"] == true);
        shell
            .succeed("deepdfa export m.json -o m.regex")
            .assert_told(&["POSIX", "grep -E"]);
        let found = shell.run("grep -E -f m.regex lines");
        assert_eq!(
            (found.stdout, &*found.stderr),
            (accepted.map(|pair| pair.0).collect(), "")
        );
    }
}

#[test]
fn mermaid_gets_no_statement_in_a_label_and_no_more_than_it_draws() {
    let shell = Shell::new();
    let chain = |states: usize, symbol: &str| {
        let targets = Vec::from_iter((0..states).map(|state| [(state + 1) % states]));
        let model = json!({"format": "deepdfa", "version": 1, "kind": "dfa", "initial": 0, "alphabet": [symbol],
            "accepting": Vec::from_iter((0..states).map(|state| state == 0)), "transitions": targets});
        shell.write("m.json", &model.to_string());
        "deepdfa export m.json --to mermaid"
    };
    let chart = shell.succeed(chain(2, "direction TB")).stdout;
    assert!(chart.contains("direction#32;TB"), "{chart}");
    shell.succeed(chain(499, "a"));
    shell.fail(chain(500, "a"), &["501 edges", "--min-count"]);
    shell.fail(chain(400, &"<".repeat(20)), &["50000"]);
}

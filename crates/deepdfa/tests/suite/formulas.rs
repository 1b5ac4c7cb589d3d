//! Formulas in place of models, and as requirements.

use crate::shell::Shell;

const TRACES: &str = "id,trace\nkept,order note pay\nlate,order pay order\ntwice,pay wait pay\n";

#[test]
fn a_formula_names_its_conjunct_and_knows_every_symbol_however_it_is_stored() {
    let shell = Shell::new();
    shell.write("traces.csv", TRACES);
    shell.write("f.decl", "Response[order, pay] | | |\nAbsence2[pay] | |\n");
    shell.succeed("for to in json dot ltlf regex; do deepdfa export f.decl -o f.$to || exit; done");
    for file in ["f.decl", "f.json", "f.dot", "f.ltlf", "f.regex"] {
        let ran = shell.succeed(&format!("deepdfa predict {file} traces.csv --json"));
        let rows = ran.json_lines();
        let answers = Vec::from_iter(rows.iter().map(|row| &row["accepted"]));
        assert_eq!(answers, [true, false, false], "{file}");
        assert_eq!(ran.stderr, "");
        shell.succeed(&format!("deepdfa compare f.decl {file}"));
    }
    let table = shell.succeed("deepdfa predict f.json traces.csv").stdout;
    assert!(
        table.contains("event 3 (pay) breaks rule 2: Absence2[pay]"),
        "{table}"
    );
    shell.fail("deepdfa export f.json --to dot -o f.decl", &["f.decl"]);
}

#[test]
fn a_monitor_steps_on_any_symbol_but_an_end_that_is_never_allowed() {
    let shell = Shell::new();
    shell.write("f.ltlf", "G(a -> X !a)");
    shell.write("f.regex", "a");
    shell.write("log.csv", "case,event\n1,a\n1,quit\n");
    for file in ["f.ltlf", "f.regex"] {
        let ran = shell.succeed(&format!("deepdfa monitor {file} log.csv --end-symbol quit"));
        assert_eq!(ran.stdout, "");
    }
    shell.write("log.csv", "case,event\n1,wait\n1,a\n1,a\n");
    let notices = shell.run("deepdfa monitor f.ltlf log.csv").json_lines();
    assert_eq!(
        notices[0]["reason"],
        "event 3 (a) breaks rule 1: G(a -> X !a)"
    );
    assert_eq!(notices[0]["recent"], serde_json::json!(["wait", "a", "a"]));
}

#[test]
fn names_that_match_nothing_are_warned_of() {
    let shell = Shell::new();
    shell.write("traces.csv", "id,trace\n1,Order pay\n2,pay Order\n");
    for (formula, words) in [
        (
            "G(order -> F pay)",
            "order does not match the traces' Order",
        ),
        (
            r#"G("Odrer" -> F pay)"#,
            "Odrer does not match the traces' Order",
        ),
        ("G(x -> F y)", "nothing that the formula names"),
    ] {
        shell.write("f.ltlf", formula);
        shell
            .succeed("deepdfa predict f.ltlf traces.csv")
            .assert_told(&[words]);
    }
    shell.write("f.ltlf", r#"G("Order" -> F refund)"#);
    assert_eq!(
        shell.succeed("deepdfa predict f.ltlf traces.csv").stderr,
        ""
    );
    let report = shell
        .succeed("deepdfa report f.ltlf traces.csv --json")
        .json();
    assert_eq!(report["absent"], serde_json::json!(["refund"]));
}

#[test]
fn a_model_learned_from_a_formula_reads_sets_of_one() {
    let shell = Shell::new();
    shell.write("f.ltlf", "G(a -> F b)");
    shell.write("sets.jsonl", "{\"trace\": [[\"a\"], [\"b\"]]}\n");
    shell.succeed("deepdfa generate --target f.ltlf -o t.jsonl --save-target t.dot && deepdfa learn t.jsonl -o m.json");
    assert!(shell.read("t.dot").starts_with("digraph"));
    shell.fail(
        "deepdfa generate --target f.ltlf --save-target t.svg",
        &[".json or .dot"],
    );
    let rows = shell
        .succeed("deepdfa predict m.json sets.jsonl --json")
        .json_lines();
    assert_eq!(rows[0]["accepted"], true);
}

#[test]
fn traces_are_drawn_from_rules_whose_product_is_too_large() {
    let shell = Shell::new();
    let lines = (0..30).map(|at| format!("Succession[a{at}, b{at}]\n"));
    shell.write("f.decl", &String::from_iter(lines));
    let ran = shell.succeed("deepdfa generate --target f.decl -o t.jsonl");
    ran.assert_told(&["500 positive and 500 negative"]);
    let score = shell.succeed("deepdfa eval f.decl t.jsonl --json").json();
    assert_eq!(score["accuracy"], 1.0);
}

#[test]
fn a_forbidden_symbol_stays_in_the_model_and_breaks_its_conjunct() {
    let shell = Shell::new();
    shell.write("truth.ltlf", "F(a & X b)");
    shell.write("must.ltlf", "G !c");
    shell.write("new.csv", "id,trace\n1,a b c\n2,a b x\n3,a b\n");
    shell.succeed(r#"deepdfa generate --target truth.ltlf --alphabet a b c --sampler length --max-length 8 -o t.jsonl &&
        echo '{"trace": ["x", "c"], "label": false}' >> t.jsonl"#);
    let learn = "deepdfa learn t.jsonl --require must.ltlf -o m.json";
    for kind in ["dfa", "rules"] {
        let report = shell
            .succeed(&format!("{learn} --json --kind {kind}"))
            .json();
        assert_eq!(report["rules"][0]["text"], "G !c");
        assert!(report["rules"][0]["broken"].as_u64() > Some(0));
        let table = shell.succeed("deepdfa predict m.json new.csv").stdout;
        let rows = ["event 3 (c) breaks rule 1: G !c", "2,reject", "3,accept"];
        assert!(rows.iter().all(|row| table.contains(row)), "{table}");
    }
    shell.fail(&format!("{learn} --trust-labels"), &["requirement", "G !c"]);
}

#[test]
fn a_run_that_saved_bits_has_found_something_whatever_its_errors() {
    let path = crate::shell::repository().join("crates/deepdfa/samples/sessions.csv");
    let file = deepdfa::files::read_path(path, &Default::default()).unwrap();
    let fit = deepdfa::learn(file.traces, &Default::default(), &deepdfa::Run::new(0));
    let mut report = fit.unwrap().report;
    report.training.errors = 1_000_000;
    report.interruption = Some(deepdfa::learner::Interruption::OutOfTime);
    assert!(!report.found_nothing());
    report.details.figures["saved_bits"] = 1.into();
    assert!(report.found_nothing());
}

#[test]
fn what_cannot_be_read_is_an_error() {
    let shell = Shell::new();
    shell.write("sets.jsonl", "{\"trace\": [\"{a,b}\"]}\n");
    shell.write("f.ltlf", "F a &\nG(b -> )");
    shell.write("f.decl", "Response[a, b]");
    shell.fail(
        "deepdfa predict f.ltlf sets.jsonl",
        &["f.ltlf: line 2, column 8", "-> <HERE>)"],
    );
    shell.fail(
        "deepdfa predict f.decl sets.jsonl",
        &["{a,b}", "limit of 1"],
    );
}

#[test]
fn a_requirement_holds_and_the_traces_against_it_are_listed() {
    let shell = Shell::new();
    shell.write("truth.ltlf", "F(a & X b) & F c");
    shell.write("must.ltlf", "!c");
    shell.write("both.ltlf", "F(a & X b) & F c & !c");
    shell.write("none.ltlf", "F z");
    shell.succeed("deepdfa generate --target truth.ltlf --sampler length -o train.jsonl");
    let against = shell
        .succeed("deepdfa eval must.ltlf train.jsonl --json")
        .json();
    let learn = "deepdfa learn train.jsonl --json --require";
    let report = shell
        .succeed(&format!("{learn} must.ltlf -o m.json --folds 2"))
        .json();
    let listed = report["contradicted"].as_array().unwrap();
    assert!(!listed.is_empty() && against["false_negatives"] == listed.len());
    assert_eq!(listed[0]["reason"], "event 1 (c) breaks rule 1: !c");
    shell.succeed("deepdfa compare m.json both.ltlf");
    shell.succeed("deepdfa learn train.jsonl --from m.json -o again.json && deepdfa learn train.jsonl --from again.json -o m.json");
    shell.succeed("deepdfa compare m.json both.ltlf");
    shell.succeed("deepdfa learn train.jsonl --from m.json --no-require -o free.json && deepdfa compare free.json truth.ltlf");
    shell.fail(&format!("{learn} none.ltlf"), &["no good trace", "F z"]);
    shell.fail(
        &format!("{learn} must.ltlf --kind pdfa --positive true"),
        &["--require", "accept or reject"],
    );
    shell.fail(
        &format!("{learn} must.ltlf --suspects must.ltlf"),
        &["must.ltlf"],
    );
}

#[test]
fn rules_export_whole_or_say_which_cannot() {
    let shell = Shell::new();
    shell.write("f.ltlf", "G(a -> F b) & G(a -> X X c)");
    shell.fail("deepdfa export f.ltlf --to decl", &["rule 2", "--partial"]);
    let ran = shell.succeed("deepdfa export f.ltlf --to decl --partial");
    assert!(
        ran.stdout.ends_with("activity c\nResponse[a, b] | | |\n"),
        "{ran:#?}"
    );
    ran.assert_told(&["leaves out rule 2"]);
}

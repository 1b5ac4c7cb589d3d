//! The reading flags, and what the command says of a file.

use serde_json::json;

use crate::shell::Shell;

const LOG: &str = "run;verb;path;state;day;hour;ok\n\
    x;get;b;complete;02/03/2024;09:00;0\n\
    x;get;a;complete;01/03/2024;10:00;1\n\
    x;get;a;start;01/03/2024;09:00;0\n\
    y;put;a;complete;01/03/2024;09:00;0\n";

#[test]
fn inspect_shows_the_columns_and_the_first_traces() {
    let shell = Shell::new();
    shell.write("log.csv", LOG);
    let line = "deepdfa inspect log.csv --case-column run --symbol-column verb --symbol-column path \
        --lifecycle-column state --lifecycle complete --label-column ok --case-label any \
        --time-column day --time-column hour --time-format '%d/%m/%Y %H:%M'";
    let ran = shell.succeed(line);
    assert_eq!(ran.stderr, "");
    for shown in [
        "events, 1 case reordered by time",
        "symbol from verb + path, time from day + hour",
        "id \"x\", positive: \"get+a\" \"get+b\"",
        "id \"y\", negative: \"put+a\"",
    ] {
        assert!(ran.stdout.contains(shown), "{shown}: {ran:#?}");
    }
    let found = shell.succeed(&format!("{line} --json")).json();
    assert_eq!(found["columns"]["case"], json!(["run"]));
    assert_eq!(
        found["first_traces"][0]["symbols"],
        json!(["get+a", "get+b"])
    );
}

#[test]
fn messages_name_flags_and_leave_the_files_own_text() {
    let shell = Shell::new();
    for (text, words) in [
        (
            "case,event,time,label\nx,a,noon,1\n",
            &["--time-format,", "--file-order"][..],
        ),
        (
            "case,event,lifecycle,label\nx,a,start,1\nx,a,complete,1\n",
            &["--lifecycle complete"],
        ),
        (
            "case,event,label\nx,a,1\nx,b,0\n",
            &["--case-label any", "--label-column"],
        ),
        ("trace,label\nab > cd,1\n", &["--symbol-separator '>'"]),
        ("a,b,c\nc,a,b\n", &["--symbols list", "--trace-column"]),
        ("steps\na b\nb a\n", &["--no-header"]),
        ("trace,label\na,1\nb,0\nc,1\nd,2\n", &["--kind classifier"]),
        ("trace,label\na,`header`\n", &["\"`header`\"", "--positive"]),
    ] {
        shell.write("log.csv", text);
        shell.run("deepdfa inspect log.csv").assert_told(words);
    }
    let latin = r"printf '+ pr\370ve' | deepdfa inspect - --json";
    shell.fail(
        latin,
        &["standard input: line 1", "--text-encoding windows-1252"],
    );
    let ran = shell.succeed(&format!("{latin} --text-encoding latin1"));
    assert_eq!(ran.json()["alphabet"], json!(["prøve"]));
}

#[test]
fn a_file_for_each_class_is_learned_scored_and_classified() {
    let shell = Shell::new();
    shell.write("good.txt", "open close\nopen close open close\n");
    shell.write("bad.txt", "open\nclose\n");
    shell.write("dev.csv", "trace,label\nopen close,good\nopen,bad\n");
    let flags = "--label-by-file --positive good --dev dev.csv --method edsm -o model.json --json";
    let report = shell
        .succeed(&format!("deepdfa learn bad.txt good.txt {flags}"))
        .json();
    assert_eq!(report["dev"]["accuracy"], 1.0);
    let ran = shell.succeed("deepdfa eval model.json good.txt bad.txt --label-by-file --json");
    assert_eq!(
        (&ran.json()["traces"], &ran.json()["accuracy"]),
        (&json!(4), &json!(1.0))
    );
    let ran = shell.succeed("deepdfa predict model.json good.txt bad.txt");
    assert!(
        ran.stdout.contains("good.txt:2,accept\nbad.txt:1,reject"),
        "{ran:#?}"
    );
    shell.fail("deepdfa inspect good.txt - < bad.txt", &["standard input"]);
}

#[test]
fn a_table_of_labels_is_joined_and_never_overwritten() {
    let shell = Shell::new();
    shell.write("log.csv", "case,event\nx,a\ny,b\nz,a\n");
    shell.write("labels.csv", "case,label\ny,0\nx,1\n");
    let ran = shell.succeed("deepdfa inspect log.csv --labels labels.csv --json");
    ran.assert_told(&["labels.csv: some ids found no match: 1 of the traces"]);
    assert_eq!(ran.json()["unlabelled"], 1);
    shell.fail(
        "deepdfa learn log.csv --labels labels.csv --suspects labels.csv",
        &["labels.csv"],
    );
    shell.fail("deepdfa inspect log.csv --labels none.csv", &["none.csv"]);
}

#[test]
fn doubtful_dot_is_refused_by_every_command_that_loads_it() {
    let shell = Shell::new();
    shell.write(
        "m.dot",
        "digraph { __start0 -> p; p [shape=doublecircle]; p -> p [label=\"ε\"] }",
    );
    shell.write("t.txt", "+ a\n");
    for command in [
        "predict m.dot t.txt",
        "eval m.dot t.txt",
        "compare m.dot m.dot",
        "export m.dot --to json",
    ] {
        shell.fail(&format!("deepdfa {command}"), &["line 1", "epsilon"]);
    }
}

#[test]
fn convert_writes_the_traces_as_they_were_read_and_replaces_no_input() {
    let shell = Shell::new();
    shell.succeed("mkdir logs");
    shell.write(
        "logs/1.jsonl",
        "{\"case\":\"x\",\"event\":\"b\",\"time\":2,\"label\":1}\n",
    );
    shell.write(
        "logs/2.jsonl",
        "{\"case\":\"x\",\"event\":\"log in\",\"time\":1}\n",
    );
    let expected = "{\"id\":\"x\",\"trace\":[\"log in\",\"b\"],\"label\":true}\n";
    shell.succeed("deepdfa convert logs -o all.jsonl && deepdfa convert logs -o all.jsonl");
    assert_eq!(shell.read("all.jsonl"), expected);
    assert_eq!(
        shell.succeed("deepdfa convert - < all.jsonl").stdout,
        expected
    );
    shell.fail("deepdfa convert logs -o logs/1.jsonl", &["an input"]);
    shell.fail("deepdfa convert logs -o all.csv", &[".jsonl"]);
}

#[test]
fn a_label_for_all_other_symbols_is_not_taken_for_one() {
    let read = |edges: &str| {
        let start = "digraph { __start0 -> p; q [shape=doublecircle]; p -> q [label=\"a\\l\"];";
        deepdfa::Automaton::from_dot(&format!("{start} {edges} }}"))
    };
    for label in ["Σ \\\\ {a}", "[^a]", "not a", "*", "other", "default"] {
        assert!(
            read(&format!("q -> q [label=\"{label}\"]")).is_err(),
            "{label}"
        );
    }
    for (edges, symbol) in [
        ("q -> p [label=\"*\"]", "*"),
        ("q -> q [label=other]; q -> p [label=a]", "other"),
        ("q -> q [label=default, class=symbol]", "default"),
        ("q -> q [label=\"not found\"]", "not found"),
    ] {
        assert_eq!(read(edges).unwrap().alphabet().names(), ["a", symbol]);
    }
}

//! No output replaces an input, or a file of another sort.

use crate::shell::Shell;

/// Each command that writes, with a name for its output. No two write the same sort.
const WRITERS: &[(&str, &str)] = &[
    ("learn log.csv -o", "a.json"),
    ("learn log.csv -o", "b.dot"),
    ("learn log.csv -o - --suspects", "c.csv"),
    ("export mine.dot --to picture -o", "d"),
    ("export mine.dot --to csv -o", "e"),
    ("export mine.dot --to mermaid -o", "f"),
    ("export mine.dot --to regex -o", "g"),
    ("generate --tomita 4 --traces 9 -o", "h"),
];

fn with_inputs() -> Shell {
    let shell = Shell::new();
    shell.write("log.csv", "trace,label\nconnect login quit,1\nquit,0\n");
    shell.succeed("cp \"$SAMPLES/protocol.dot\" mine.dot");
    shell
}

#[test]
fn each_output_replaces_its_own_sort_and_no_other() {
    let shell = with_inputs();
    shell.write("events.jsonl", "{\"case\": 1, \"activity\": \"a\"}\n");
    shell.write("notes.md", "# Mine\n");
    shell.write("services.gv", "digraph { web -> db }\n");
    shell.succeed("cp log.csv victim.csv");
    for (writer, name) in WRITERS {
        shell.succeed(&format!(
            "touch {name} && deepdfa {writer} {name} && deepdfa {writer} {name}"
        ));
    }
    shell.write("points.txt", "10 20\n30 40\n");
    shell.write("own.jsonl", "{\"trace\":[\"a\"],\"label\":true,\"id\":7}\n");
    let foreign = [
        "points.txt",
        "own.jsonl",
        "events.jsonl",
        "notes.md",
        "services.gv",
        "victim.csv",
    ];
    for (writer, name) in WRITERS {
        let others = WRITERS
            .iter()
            .map(|other| other.1)
            .filter(|other| other != name);
        for other in others.chain(foreign) {
            let victim = format!("victim-{name}");
            shell.write(&victim, &shell.read(other));
            shell.fail(&format!("deepdfa {writer} {victim}"), &[&victim, "is not"]);
            assert_eq!(shell.read(&victim), shell.read(other));
        }
    }
}

#[test]
#[ignore = "needs Graphviz"]
fn a_picture_replaces_only_a_picture() {
    let shell = with_inputs();
    for to in ["svg", "png", "pdf"] {
        let export = format!("deepdfa export mine.dot --to {to} -o");
        shell.succeed(&format!("{export} own.{to} && {export} own.{to}"));
        shell.fail(&format!("{export} log.csv"), &["is not"]);
    }
}

#[test]
fn a_forgotten_name_before_a_pattern_costs_no_file() {
    let shell = with_inputs();
    shell.succeed("cp log.csv more.csv && for n in 1 2; do deepdfa generate --tomita 4 --traces 30 -o $n.jsonl; done");
    let before = shell.succeed("ls -A && cat *").stdout;
    shell.fail("deepdfa learn --suspects *.csv", &["log.csv", "suspects"]);
    shell.fail("deepdfa learn -o *.jsonl", &["1.jsonl", "model file"]);
    shell.fail("deepdfa generate --tomita 4 --test log.csv", &["log.csv"]);
    shell.fail(
        "deepdfa generate --tomita 4 --save-target 1.jsonl",
        &["1.jsonl"],
    );
    assert_eq!(shell.succeed("ls -A && cat *").stdout, before);
}

#[test]
fn an_input_is_known_by_identity_and_only_a_model_file_is_updated() {
    let shell = with_inputs();
    shell.succeed(
        "ln mine.dot hard.dot && ln -s mine.dot soft.dot && deepdfa learn log.csv -o m.json",
    );
    let before = shell.succeed("ls -A && cat *").stdout;
    for arguments in [
        "learn log.csv --from mine.dot -o mine.dot",
        "learn log.csv --from mine.dot -o hard.dot",
        "learn log.csv --from soft.dot -o mine.dot",
        "learn log.csv --from mine.dot --suspects mine.dot",
        "learn log.csv --from m.json --suspects m.json",
        "export mine.dot -o hard.dot",
    ] {
        shell.fail(&format!("deepdfa {arguments}"), &["an input"]);
    }
    shell.fail(
        "deepdfa generate --tomita 4 -o T.abd --test t.abd",
        &["another output"],
    );
    assert_eq!(shell.succeed("ls -A && cat *").stdout, before);
    shell.succeed("deepdfa learn \"$SAMPLES/sessions.csv\" --from m.json -o m.json && deepdfa compare m.json mine.dot");
}

#[test]
fn a_file_that_appears_during_the_run_stays_and_so_does_the_model() {
    // The pipe opens only once the outputs are checked.
    let racing =
        "mkfifo pipe; (exec >pipe; cat log.csv; echo mine >model.json) & deepdfa learn pipe";
    for (flags, status) in [("", 0), ("-o model.json", 2)] {
        let shell = with_inputs();
        let ran = shell.run(&format!("{racing} {flags}"));
        assert_eq!(
            (ran.status, &*shell.read("model.json")),
            (Some(status), "mine\n")
        );
        assert!((ran.stdout + &ran.stderr).contains("model-2.json"));
        shell.succeed("deepdfa eval model-2.json log.csv");
    }
}

#[test]
fn every_form_of_generated_traces_can_be_generated_again() {
    let shell = Shell::new();
    for flags in [
        "",
        "--kind pdfa",
        "--kind mealy",
        "--outputs 3",
        "--symbol-noise 0.1",
        "",
    ] {
        shell.succeed(&format!(
            "deepdfa generate --states 5 --traces 9 {flags} -o traces"
        ));
    }
}

#[test]
fn standard_output_is_added_to_wherever_it_leads() {
    let shell = with_inputs();
    shell.succeed("echo old >log && deepdfa export mine.dot --to regex -o /dev/stdout >>log");
    assert!(shell.read("log").starts_with("old\n^"));
}

#[test]
fn a_dangling_link_is_followed() {
    let shell = with_inputs();
    shell.succeed("mkdir store && ln -s v2.json store/next && ln -s store/next now.json && ln -s gone/m lost.json && ln -s loop loop");
    shell.succeed("deepdfa learn log.csv -o now.json && test -L now.json && deepdfa eval store/v2.json log.csv");
    shell.fail("deepdfa learn log.csv -o lost.json", &["folder"]);
    shell.fail("deepdfa learn log.csv -o loop", &["cannot write"]);
    shell.succeed("ln -s new.json link && test -L lost.json");
    shell.fail(
        "deepdfa learn log.csv -o link --suspects new.json",
        &["another output"],
    );
}

#[test]
fn the_suggested_command_changes_only_the_ending_of_the_output() {
    let shell = Shell::new();
    shell.write("-a.dot.csv", "trace\na b\na b b\n");
    for (given, suggested) in [
        ("-o my.dotfiles.dot", "-o my.dotfiles.json"),
        ("--output=my.dot.GV", "'--output=my.dot.json'"),
        ("-omy.dot --trust-labels --method sat", "-omy.json"),
        ("-o my.dot.json", "-o my.dot.json"),
    ] {
        let command = format!("deepdfa learn {suggested} --kind pdfa -- -a.dot.csv");
        shell.fail(&format!("deepdfa learn {given} -- -a.dot.csv"), &[&command]);
        shell.succeed(&command);
    }
}

//! A model file remembers how its training file was read.

use crate::shell::Shell;

const FLAGS: &str = "--trace-column path --label-column review --positive 0 --symbol-separator '>'";

/// Its model accepts the traces that end in `b`, which the column `review` marks with 0.
fn with_model() -> Shell {
    let shell = Shell::new();
    let rows = ["a>b,1,0", "b,1,0", "b>b,1,0", "a,0,1", "b>a,0,1", "a>a,0,1"];
    shell.write(
        "train.csv",
        &format!("path,label,review\n{}\n", rows.join("\n")),
    );
    shell.succeed(&format!("deepdfa learn train.csv --method sat {FLAGS}"));
    shell
}

fn accuracy(shell: &Shell, arguments: &str) -> f64 {
    let ran = shell.succeed(&format!("deepdfa eval {arguments} --json"));
    ran.json()["accuracy"].as_f64().unwrap()
}

#[test]
fn later_commands_need_no_flags() {
    let shell = with_model();
    assert_eq!(accuracy(&shell, "model.json train.csv"), 1.0);
    shell.write("new.csv", "note,path\nx,a>a>b\ny,b>b>a\n");
    let ran = shell.succeed("deepdfa predict model.json new.csv");
    assert_eq!(ran.stdout, "id,prediction\n2,accept\n3,reject\n");
    shell.fail(
        "deepdfa eval model.json train.csv --unseen-in train.csv",
        &["also in"],
    );
}

#[test]
fn flags_win_and_a_file_without_those_columns_and_labels_is_read_as_usual() {
    let shell = with_model();
    assert_eq!(accuracy(&shell, "model.json train.csv --positive 1"), 0.0);
    shell.write("signs.txt", "+ a b\n- b a\n");
    assert_eq!(accuracy(&shell, "model.json signs.txt"), 1.0);
    shell.write("other.csv", "trace,label\na>b,true\nb>a,false\n");
    assert_eq!(accuracy(&shell, "model.json other.csv"), 1.0);
}

#[test]
fn exporting_as_json_keeps_the_whole_file() {
    let shell = with_model();
    let exported = shell.succeed("deepdfa export model.json --to json").stdout;
    assert_eq!(exported, shell.read("model.json"));
}

#[test]
fn the_first_releases_files_remember_the_positive_label() {
    let shell = Shell::new();
    shell.write(
        "model.json",
        r#"{"format": "deepdfa", "version": 1, "kind": "dfa", "alphabet": ["a", "b"], "initial": 0,
            "accepting": [false, true], "transitions": [[0, 1], [0, 1]],
            "learned": {"release": "0.1.0", "positive": "0", "traces": 2}}"#,
    );
    shell.write("test.csv", "trace,label\na b,0\nb a,1\n");
    assert_eq!(accuracy(&shell, "model.json test.csv"), 1.0);
}

#[test]
fn a_continued_model_and_its_dev_file_remember_all_of_it() {
    let shell = with_model();
    let reading = || shell.succeed("cat model.json").json()["learned"]["reading"].take();
    let first = reading();
    // The second needs none of it, and must not make the model forget.
    shell.write("signs.txt", "+ a b\n- b a\n");
    for traces in ["train.csv", "signs.txt"] {
        let ran = shell.succeed(&format!(
            "deepdfa learn {traces} --from model.json -o model.json --dev train.csv --json"
        ));
        assert_eq!(
            (&ran.json()["dev"]["accuracy"], reading()),
            (&1.0.into(), first.clone())
        );
    }
    assert_eq!(accuracy(&shell, "model.json train.csv"), 1.0);
}

#[test]
fn a_continued_model_remembers_the_separator_between_cells() {
    let shell = Shell::new();
    shell.write("log.txt", "trace:label\na b:1\nb:1\nb a:0\na:0\n");
    shell.succeed("deepdfa learn log.txt --separator : -o first.json && deepdfa learn log.txt --from first.json -o second.json");
    assert_eq!(accuracy(&shell, "second.json log.txt"), 1.0);
}

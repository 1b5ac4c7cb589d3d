//! Each failure exits with 2, names its cause and harms no file.

use crate::shell::Shell;

#[rustfmt::skip]
const FAILURES: &[(&str, &[&str])] = &[
    ("learn absent.abd", &["absent.abd", "No such file"]),
    ("learn empty", &["empty", "no traces"]),
    ("learn .", &["./empty", "no traces"]),
    ("learn \"$CASES/wrong-length.abd\"", &["wrong-length.abd", "line 3"]),
    ("learn \"$CASES/unlabelled.abd\"", &["no labelled traces"]),
    ("learn positive.txt", &["positive.txt", "traces to reject"]),
    ("learn \"$CASES/both-labels.abd\" --method sat", &["line 14", "line 6"]),
    ("learn \"$CASES/both-labels.abd\" --trust-labels", &["line 14", "line 6"]),
    ("learn plain.abd --method deepdfa --states 1 --trust-labels", &["--trust-labels", "nothing was saved"]),
    ("learn plain.abd --method sat --states 1", &["within 1 state"]),
    ("learn plain.abd --method deepdfa --states 0", &["--states", "not 0"]),
    ("learn plain.abd --method edsm --epochs 5", &["--epochs", "edsm"]),
    ("learn plain.abd --method deepdfa --memory-limit 0.001", &["out of memory", "--memory-limit"]),
    ("learn plain.abd --threads 0", &["--threads"]),
    ("learn plain.abd --time-limit -1", &["--time-limit", "above 0"]),
    ("learn plain.abd --holdout 20", &["--holdout", "0.2"]),
    ("learn plain.abd --holdout 0.01", &["too few"]),
    ("learn plain.abd --dev absent.abd", &["absent.abd"]),
    ("learn plain.abd -o model.svg", &["deepdfa export"]),
    // The traces are bad too: the output is checked first.
    ("learn empty -o absent/model.json", &["cannot write", "absent/model.json"]),
    ("learn plain.abd -o .", &["folder"]),
    ("learn plain.abd -o ./plain.abd", &["an input"]),
    ("learn plain.abd -o link", &["an input"]),
    ("learn - -o plain.abd < plain.abd", &["an input"]),
    ("learn plain.abd --suspects plain.abd", &["an input"]),
    ("learn plain.abd -o out --suspects out", &["another output"]),
    ("eval plain.abd rule.dot", &["plain.abd", "not a model"]),
    ("eval later.json plain.abd", &["version", "2"]),
    ("eval rule.dot plain.abd --unseen-in plain.abd", &["also in"]),
    ("export rule.dot -o rule.dot", &["an input"]),
    ("export rule.dot -o rule.xyz", &["--to"]),
    ("generate --tomita 8", &["1 to 7"]),
    ("generate --tomita 1 --max-length 2", &["only 6"]),
    ("generate --tomita 1 --min-length 31", &["--max-length"]),
    ("generate --tomita 1 --label-noise 5", &["0 to 1"]),
    ("generate --states 16000000 --symbols 60000", &["limit"]),
];

#[test]
fn failures_are_explained_and_leave_the_folder_as_it_was() {
    let shell = Shell::new();
    shell.write("empty", "");
    shell.write("positive.txt", "+ a\n+ b\n");
    shell.write("later.json", r#"{"format": "deepdfa", "version": 2}"#);
    shell.succeed("cp \"$CASES/plain.abd\" . && cp \"$SAMPLES/protocol.dot\" rule.dot && ln -s plain.abd link");
    let contents = || shell.succeed("ls -A && cat *").stdout;
    let before = contents();
    for (arguments, words) in FAILURES {
        shell.fail(&format!("deepdfa {arguments}"), words);
    }
    assert_eq!(contents(), before);
}

#[test]
#[cfg(not(feature = "cuda"))]
fn cuda_never_falls_back_to_the_processor() {
    let line = "deepdfa learn \"$CASES/plain.abd\" --method deepdfa --device cuda";
    Shell::new().fail(line, &["--features cuda"]);
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let shell = Shell::new();
    shell.write("many.txt", &"? connect\n".repeat(100_000));
    for flags in ["", "--json"] {
        let predict = format!("deepdfa predict \"$SAMPLES/protocol.dot\" many.txt {flags}");
        let ran = shell.succeed(&format!("({predict}; echo $? >&2) | head -n 1"));
        assert_eq!(ran.stderr, "0\n");
    }
}

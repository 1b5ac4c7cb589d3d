//! Traces from several files, and labels from a file of their own.

use std::fs;

use deepdfa_datasets::Origin;
use deepdfa_formats::{TraceFile, read_paths};

use crate::{options, spelled};

/// A file named `labels.csv` is the table of labels.
fn read_files(files: &[(&str, &str)], flags: &str) -> Result<TraceFile, String> {
    let (folder, mut options) = (tempfile::tempdir().unwrap(), options(flags));
    let mut paths = Vec::new();
    for &(name, text) in files {
        let path = folder.path().join(name);
        fs::write(&path, text).unwrap();
        match name {
            "labels.csv" => options.labels = Some(path),
            _ => paths.push(path),
        }
    }
    read_paths(&paths, &options).map_err(|error| error.to_string())
}

const LOG: (&str, &str) = (
    "log.csv",
    "case,event,label\nx,a,red\ny,b,green\nx,b,blue\n",
);

#[test]
fn labels_are_joined_by_case_id() {
    for (labels, flags) in [
        ("case,label\ny,0\nx,1\n", ""),
        ("Label;Note;Case ID\n0;;y\n1;;x\n", ""),
        ("BlockId,Label\nx,Normal\ny,Anomaly\n", "positive=normal"),
        ("case,outcome\nx,1\ny,0\n", ""),
        ("run,outcome\nx,1\ny,0\n", ""),
        (",case,outcome\n0,x,1\n1,y,0\n", ""),
        (",label\nx,1\ny,0\n", ""),
        ("case,0\nx,1\ny,0\n", ""),
        ("x,1\ny,0\n", ""),
        ("case,late,ok\nx,0,1\ny,1,0\n", "label=ok"),
        ("case,label\nx,0\nx,1\ny,0\n", "rule=any"),
    ] {
        let file = read_files(&[LOG, ("labels.csv", labels)], flags).expect(labels);
        assert_eq!(
            (&*spelled(&file.traces), file.warnings),
            ("+a|b -b", vec![]),
            "{labels}"
        );
    }
    let log = ("log.csv", "block,event\nx,a\n");
    let file = read_files(
        &[log, ("labels.csv", "id,block,label\n1,x,0\n")],
        "case=block",
    );
    assert_eq!(spelled(&file.unwrap().traces), "-a");
}

#[test]
fn row_numbers_are_not_taken_for_the_ids_of_labels() {
    let log = ("log.csv", "case,event\n1,a\n2,b\n1,b\n");
    for labels in [
        "\"\",\"run\",\"label\"\n\"1\",2,0\n\"2\",1,1\n",
        "id,run,label\n1,2,0\n2,1,1\n",
        "\"case\" \"label\"\n\"1\" 2 0\n\"2\" 1 1\n",
    ] {
        assert_eq!(
            spelled(
                &read_files(&[log, ("labels.csv", labels)], "")
                    .expect(labels)
                    .traces
            ),
            "+a|b -b",
            "{labels}"
        );
    }
}

#[test]
fn ids_with_no_match_are_counted() {
    let file = read_files(&[LOG, ("labels.csv", "case,label\nx,1\nv,0\nw,0\n")], "").unwrap();
    assert_eq!(spelled(&file.traces), "+a|b ?b");
    let warning = file.warnings[0].to_string();
    assert!(
        warning.contains("1 of the traces") && warning.contains("2 in this table"),
        "{warning}"
    );
}

#[test]
fn labels_that_cannot_be_joined_are_refused() {
    for (log, labels, words) in [
        (LOG, "case,label\n1,1\n", "no id here"),
        (LOG, "case,label\nx,1\nx,0\n", "labels.csv: line 3"),
        (LOG, "case,label\nx,pass\n", "labels.csv: line 2"),
        (LOG, "case,late,ok\nx,0,1\n", "`label_column`"),
        (("log.txt", "? a b\n"), "case,label\nx,1\n", "no ids"),
    ] {
        let message = read_files(&[log, ("labels.csv", labels)], "").unwrap_err();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn each_file_may_be_a_class() {
    let files = [
        ("bad.txt", "close\n"),
        ("good.txt.gz", "open close\n"),
        ("worse", "+ open\n"),
    ];
    let file = read_files(&files, "by=file positive=good").unwrap();
    assert_eq!(spelled(&file.traces), "-close +open|close -open");
    assert!(matches!(file.traces.origin(1), Origin::Id(id) if id.ends_with("good.txt.gz:1")));

    let classes = read_files(&files, "by=file").unwrap().traces;
    assert_eq!(classes.outputs().names(), ["bad", "good", "worse"]);
    let message = read_files(&files[..2], "by=file").unwrap_err();
    assert!(
        message.contains("\"bad\", \"good\"") && message.contains("`positive`"),
        "{message}"
    );
}

#[test]
fn a_fault_names_its_own_file() {
    let first = ("one.csv", "case,event,label\nx,a,1\n");
    for second in ["", "case,event,label\nx,a,maybe\n", "+ a\n- b\n* c\n"] {
        let message = read_files(&[first, ("two.csv", second)], "").unwrap_err();
        assert!(message.contains("two.csv: "), "{message}");
    }
    let file = read_files(&[first, ("two.csv", "case,event\nx,\nx,\n")], "").unwrap();
    assert!(
        file.warnings[0]
            .to_string()
            .contains("two.csv: leaving out 2 records"),
        "{:?}",
        file.warnings
    );
}

#[test]
fn several_files_are_one_log() {
    let late = (
        "late.jsonl",
        "{\"case\":\"x\",\"event\":\"c\",\"time\":\"2024-01-02 00:01\"}\n",
    );
    let early = (
        "early.csv",
        "event;case;time\nb;x;2024-01-01 23:59\na;x;2024-01-01 23:58\n",
    );
    assert_eq!(
        spelled(&read_files(&[late, early], "").unwrap().traces),
        "?a|b|c"
    );
    assert_eq!(
        spelled(&read_files(&[late, early], "join=false").unwrap().traces),
        "?c ?a|b"
    );

    let numbered = "case,event\n1,a\n2,a\n3,a\n4,a\n5,a\n";
    let files = [("one.csv", numbered), ("two.csv", numbered)];
    assert!(
        read_files(&files, "")
            .unwrap_err()
            .contains("`join_files = false`")
    );
    assert_eq!(read_files(&files, "join=true").unwrap().traces.len(), 5);
}

#[test]
fn a_folder_is_its_files() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("later")).unwrap();
    for (name, text) in [
        ("day10", "x,b"),
        ("day9", "x,a"),
        ("day10b-late", "x,c"),
        ("later/1", "x,d"),
        (".hidden", "x,d"),
        ("README.md", "x,d"),
    ] {
        fs::write(folder.path().join(name), format!("case,event\n{text}\n")).unwrap();
    }
    assert_eq!(
        spelled(&read_paths(&[folder.path()], &options("")).unwrap().traces),
        "?a|b|c|d"
    );
    fs::write(folder.path().join("notes.txt"), "some words\n").unwrap();
    let message = read_paths(&[folder.path()], &options(""))
        .unwrap_err()
        .to_string();
    assert!(message.contains("notes.txt"), "{message}");
}

#[test]
fn a_case_goes_from_the_older_file_to_the_newer() {
    for (names, expected) in [
        (["app.log", "app.log.1"], "?b|a"),
        (["app.log.00", "app.log.01"], "?a|b"),
        (["part.1", "part.2"], "?a|b"),
    ] {
        let files = [
            (names[0], "case,event\nx,a\n"),
            (names[1], "case,event\nx,b\n"),
        ];
        assert_eq!(spelled(&read_files(&files, "").unwrap().traces), expected);
    }
    let read = |one: &str, other: &str| {
        let [one, other] = [one, other].map(|rows| format!("case,event,time\n{rows}"));
        read_files(&[("1.csv", &one), ("2.csv", &other)], "").map(|file| spelled(&file.traces))
    };
    assert_eq!(
        read("x,d,3\nx,c,2\n", "x,b,2\nx,a,1\n").unwrap(),
        "?a|b|c|d"
    );
    assert_eq!(read("x,b,15:00:02\n", "x,a,15:00:01\n").unwrap(), "?a|b");
    assert!(read("x,a,15:00:00\n", "x,b,09:00:00\n").is_err());
}

#[test]
fn some_files_of_a_folder_may_have_only_a_header() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.csv"), "case,event\n").unwrap();
    fs::write(folder.path().join("c.csv"), "case,event\n").unwrap();
    assert!(read_paths(&[folder.path()], &options("")).is_err());
    fs::write(folder.path().join("b.csv"), "case,event\nx,a\n").unwrap();
    let file = read_paths(&[folder.path()], &options("")).unwrap();
    assert_eq!(spelled(&file.traces), "?a");
}

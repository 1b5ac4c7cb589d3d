//! Classes, and an output at each step.

use deepdfa_automata::{Alphabet, Kind};
use deepdfa_datasets::Traces;
use deepdfa_formats::{ReadOptions, read, write_json_lines};

type Change = fn(&mut ReadOptions);

fn read_with(text: &str, change: Change) -> Result<Traces, String> {
    let mut options = ReadOptions::default();
    change(&mut options);
    let file = read(text.as_bytes(), &options).map_err(|error| error.to_string())?;
    assert_eq!(file.warnings, [], "{text}");
    Ok(file.traces)
}

/// Such as `a b: x ?`, a trace after another.
fn spelled(traces: &Traces) -> String {
    let trace = |index| {
        let observed = traces.observed_names(index).map(|name| name.unwrap_or("?"));
        let (word, observed) = (
            Vec::from_iter(traces.names(index)),
            Vec::from_iter(observed),
        );
        format!("{}: {}", word.join(" "), observed.join(" "))
    };
    Vec::from_iter((0..traces.len()).map(trace)).join("; ")
}

const STEPS: &str = "syn ack: 1 ?; ack: rst";

#[test]
fn every_format_gives_the_same_outputs() {
    let event = |input, output: &str| {
        format!(
            "<event><string key=\"concept:name\" value=\"e\"/><string key=\"input\" value=\"{input}\"/>{output}</event>"
        )
    };
    let output = |value| format!("<string key=\"output\" value=\"{value}\"/>");
    let xes = format!(
        "<log><trace>{}{}</trace><trace>{}</trace></log>",
        event("syn", &output("1")),
        event("ack", ""),
        event("ack", &output("rst"))
    );
    #[rustfmt::skip]
    let files: &[(&str, Change)] = &[
        ("{\"trace\": [\"syn\", \"ack\"], \"outputs\": [1, null]}\n{\"trace\": [\"ack\"], \"outputs\": [\" rst\"]}", |_| {}),
        ("[{\"inputs\": \"syn ack\", \"outputs\": \"1 ?\"}, {\"inputs\": \"ack\", \"outputs\": \"rst\"}]", |_| {}),
        ("{\"case\":1,\"input\":\"syn\",\"output\":1}\n{\"case\":1,\"input\":\"ack\"}\n{\"case\":2,\"input\":\"ack\",\"output\":\"rst\"}", |_| {}),
        ("case,input,output\nx,syn,1\ny,ack,rst\nx,ack,\n", |_| {}),
        ("Case ID;Activity;Output;Time\nx;ack;NA;2\nx;syn;1;1\ny;ack;rst;1\n", |_| {}),
        ("case,event,reply,label\nx,syn,1,1\nx,ack,,1\ny,ack,rst,0\n", |o| o.output_column = Some("reply".into())),
        ("case,input,output,label\nx,syn,1,p\nx,ack,,q\ny,ack,rst,0\n", |o| o.kind = Some(Kind::Mealy)),
        ("trace,outputs\nsyn ack,1 ?\nack,rst\n", |_| {}),
        ("inputs,outputs\n\"['syn', 'ack']\",\"[1, None]\"\n['ack'],['rst']\n", |_| {}),
        ("trace\toutputs\nsyn>ack\t1>\nack\trst\n", |o| o.symbol_separator = Some(">".into())),
        (&xes, |_| {}),
    ];
    for &(text, change) in files {
        let traces = read_with(text, change).unwrap();
        assert_eq!(
            (traces.kind(), &*spelled(&traces)),
            (Kind::Mealy, STEPS),
            "{text}"
        );
        let mut written = Vec::new();
        write_json_lines(&traces, &mut written).unwrap();
        assert_eq!(
            spelled(&read_with(str::from_utf8(&written).unwrap(), |_| {}).unwrap()),
            STEPS
        );
    }
}

#[test]
fn more_than_two_labels_are_classes() {
    #[rustfmt::skip]
    let files: &[(&str, Change, &str)] = &[
        ("trace,label\na,red\nb,green\nab,blue\nba,RED\nbb,\n", |_| {}, "a: RED; b: green; a b: blue; b a: RED; b b: ?"),
        ("trace,label\na,0.0\nb,1\nab,2.0\nba,2\n", |_| {}, "a: 0.0; b: 1; a b: 2; b a: 2"),
        ("4 2\n2 1 a\n3 1 b\n4 0\n-1 1 a\n", |_| {}, "a: 2; b: 3; : 4; a: ?"),
        ("case,event,label\nx,a,\nx,b,late\ny,a,yes\nz,b,no\n", |_| {}, "a b: late; a: yes; b: no"),
        ("trace,label\na,pass\nb,fail\n", |o| o.kind = Some(Kind::Classifier), "a: pass; b: fail"),
        ("trace,label\na,cat\nb,2.0\n", |o| (o.kind, o.known_outputs) = (Some(Kind::Classifier), Alphabet::new(["Cat", "2"]).ok()), "a: Cat; b: 2"),
    ];
    for &(text, change, expected) in files {
        let traces = read_with(text, change).unwrap();
        assert_eq!(
            (traces.kind(), &*spelled(&traces)),
            (Kind::Classifier, expected)
        );
    }
}

#[test]
fn labels_come_before_outputs_that_were_not_asked_for() {
    for text in [
        "trace,outputs,label\nab,too few,1\nb,,0\n",
        "case,event,input,output,label\nx,a,i,o,1\nx,b,i,o,1\ny,b,i,o,0\n",
        "case,input,output,label\nx,a,o,1\nx,b,o,1\ny,b,o,0\n",
    ] {
        assert_eq!(
            spelled(&read_with(text, |_| {}).unwrap()),
            "a b: accept; b: reject"
        );
    }
}

#[test]
fn in_json_only_null_is_missing() {
    let traces = read_with(
        "{\"trace\": [1, 2, 3], \"outputs\": [\"NA\", 0.5, null]}",
        |_| {},
    );
    assert_eq!(spelled(&traces.unwrap()), "1 2 3: NA 0.5 ?");
}

#[test]
fn a_misfit_is_named() {
    #[rustfmt::skip]
    let files: &[(&str, Change, &str)] = &[
        ("trace,outputs\na b,x y\na b,x\n", |_| {}, "line 3: the trace has 2 events and 1 outputs"),
        ("{\"trace\": [\"a\"], \"outputs\": [\"x\", \"y\"]}", |_| {}, "line 1: the trace has 1 events and 2 outputs"),
        ("{\"trace\": [\"a\"], \"outputs\": [[\"x\"]]}", |_| {}, "expected an output"),
        ("trace,label\na,pass\nb,fail\n", |_| {}, "`positive`"),
        ("trace,label\na,x\nb,y\nc,z\n", |o| o.kind = Some(Kind::Dfa), "`positive`"),
        ("case,event,label\nx,a,p\nx,b,q\ny,a,r\n", |_| {}, "another label on line 2"),
        ("trace,label\na,x\n", |o| (o.kind, o.positive) = (Some(Kind::Moore), Some("x".into())), "`positive` has no meaning"),
    ];
    for &(text, change, expected) in files {
        let error = read_with(text, change).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn the_whole_file_decides_between_labels_and_outputs() {
    #[rustfmt::skip]
    let files = [
        ("{\"case\":1,\"event\":\"a\",\"output\":\"x\"}\n{\"case\":1,\"event\":\"b\",\"label\":1}\n", Kind::Dfa),
        ("{\"trace\":[\"a\"],\"label\":1}\n{\"trace\":[\"b\"],\"outputs\":\"log\"}\n", Kind::Dfa),
        ("{\"case\":1,\"input\":\"a\"}\n{\"case\":1,\"input\":\"b\",\"output\":1}\n", Kind::Mealy),
        ("case,input,output,type\nx,syn,ack,1\ny,fin,bye,0\n", Kind::Mealy),
        ("trace,label\na,1\nb,0\nc,<NA>\n", Kind::Dfa),
    ];
    for (text, kind) in files {
        assert_eq!(
            read(text.as_bytes(), &ReadOptions::default())
                .unwrap()
                .traces
                .kind(),
            kind,
            "{text}"
        );
    }
}

#[test]
fn zero_has_no_sign() {
    let text = "case,event,output\nx,a,-0.0\nx,a,0\nx,a,-0\nx,a,-0.5\n";
    assert_eq!(
        spelled(&read_with(text, |_| {}).unwrap()),
        "a a a a: 0 0 0 -0.5"
    );
}

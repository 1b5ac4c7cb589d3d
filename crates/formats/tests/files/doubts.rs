//! Files that may be misread, each of which must say so.

use deepdfa_automata::Kind;
use deepdfa_formats::{Lifecycle, ReadOptions, read};

type Change = fn(&mut ReadOptions);

#[test]
fn each_doubt_has_its_warning() {
    #[rustfmt::skip]
    let files: &[(&str, Change, &str)] = &[
        ("case,date,ts,event,label\nx,2024-03-01,2024-03-01 10:02,b,1\nx,2024-03-02,2024-03-01 10:01,a,1\n", |_| {}, "\"ts\" seems to hold times too"),
        ("case,start time,event,label\nx,23:50,a,1\nx,00:10,b,1\n", |o| o.time_format = Some("%H:%M".into()), "midnight"),
        ("case,event,label,timestamp\nx,b,1,1.71E+12\nx,a,1,1.71E+12\n", |_| {}, "same time"),
        ("case,event,lifecycle,label\nx,a,completed,1\n", |o| o.lifecycle = Some(Lifecycle::Complete), "no event has the phase"),
        ("0,1\nopen close,1\nopen read,0\n", |_| {}, "pandas"),
        ("case,event,label,timestamp\nx,a,1,1710000000\nx,b,1,17100", |_| {}, "cut off"),
        ("trace,label\na b,accept\nb a,reject\na a,acce", |_| {}, "cut off"),
        ("trace,label\nopen>close,1\nopen,0\nclose,0\n", |_| {}, "`symbol_separator = '>'`"),
        ("trace,label\nopen+close,1\nclose+open,0\n", |_| {}, "`symbol_separator = '+'`"),
        ("case,input,output\nx,a,NULL\nx,b,ok\n", |_| {}, "NULL"),
        ("<log><trace><event><string key=\"concept:name\" value=\"a\"/><string key=\"timestamp\" value=\"2024-01-02\"/></event></trace></log>", |_| {}, "\"timestamp\" seems"),
    ];
    for &(text, change, words) in files {
        let mut options = ReadOptions::default();
        change(&mut options);
        let warnings = read(text.as_bytes(), &options).unwrap().warnings;
        assert!(
            warnings
                .iter()
                .any(|warning| warning.to_string().contains(words)),
            "{text}: {warnings:?}"
        );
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

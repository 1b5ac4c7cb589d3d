use deepdfa_automata::Alphabet;
use deepdfa_formats::{Problem, ReadOptions, limits, read};

use crate::gzipped;

fn limit_passed_by(bytes: impl AsRef<[u8]>) -> usize {
    let error = read(bytes.as_ref(), &ReadOptions::default()).unwrap_err();
    match *error.problem {
        Problem::PastLimit { limit, .. } => limit,
        other => panic!("not a limit: {other}"),
    }
}

#[test]
fn a_gzip_bomb_is_refused() {
    let line = [&b"+ a"[..], &[b' '; 999_996], b"\n"].concat();
    let bomb = gzipped(&line).repeat(limits::FILE_BYTES / line.len() + 1);
    assert_eq!(limit_passed_by(bomb), limits::FILE_BYTES);
}

#[test]
fn each_limit_is_named() {
    let numbers = |count: usize| (0..count).map(|n| format!(" {n}")).collect::<String>();
    let many_symbols = format!("+{}", numbers(Alphabet::MAX_SYMBOLS + 1));
    let wide_beliefs = format!(
        "{{\"trace\":[{{\"a\":1}}{}]}}",
        numbers(20_000).replace(' ', ",")
    );
    for (text, limit) in [
        (many_symbols, Alphabet::MAX_SYMBOLS),
        (wide_beliefs, limits::BELIEF_VALUES),
        (
            format!("+ {}", "a".repeat(limits::SYMBOL_BYTES + 1)),
            limits::SYMBOL_BYTES,
        ),
        ("a".repeat(limits::TRACE_LENGTH + 1), limits::TRACE_LENGTH),
        ("a".repeat(limits::LINE_BYTES + 1), limits::LINE_BYTES),
        ("a,".repeat(limits::COLUMNS + 1), limits::COLUMNS),
        ("<log>".repeat(limits::NESTING + 1), limits::NESTING),
        ("+\n".repeat(limits::TRACES + 1), limits::TRACES),
    ] {
        assert_eq!(limit_passed_by(text), limit);
    }
}

#[test]
fn a_trace_of_100_000_events_is_read_in_every_format() {
    const EVENTS: usize = 100_000;
    let event = "<event><string key='concept:name' value='a'/></event>";
    for text in [
        format!("1 1\n1 {EVENTS}{}", " a".repeat(EVENTS)),
        format!("+{}", " a".repeat(EVENTS)),
        format!("trace,label\n{},1", "a".repeat(EVENTS)),
        format!("case,event,label\n{}", "x,a,1\n".repeat(EVENTS)),
        format!("<log><trace>{}</trace></log>", event.repeat(EVENTS)),
        format!("{{\"trace\":{:?}}}", vec!["a"; EVENTS]),
    ] {
        let traces = read(text.as_bytes(), &ReadOptions::default())
            .unwrap()
            .traces;
        assert_eq!((traces.len(), traces.symbol_count()), (1, EVENTS));
    }
}

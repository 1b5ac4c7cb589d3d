//! Steps that are sets of propositions.

use deepdfa_formats::write_json_lines;

use crate::{check, read_with};

#[test]
#[rustfmt::skip]
fn a_set_is_one_symbol_however_it_is_written() {
    check(
        &[
            ("sets", r#"{"trace": [["key", "door", "key"], [], [" door "]]}"#, "", "?{door,key}|{}|{door}"),
            ("in pairs with labels", r#"[[[["a"], []], true], [[["b", "a"]], false]]"#, "", "+{a}|{} -{a,b}"),
            ("one in a cell", "trace,label\n{a},1\n{b},0\n", "", "+{a} -{b}"),
            ("several in a cell", "trace,label\n\"{key, door} {}\",1\n{a}{b},0\n\"{'b','a'} -> {b}\",0\n,1\n", "", "+{door,key}|{} -{a}|{b} -{a,b}|{b} +"),
            ("among words", "trace,label\n\"{a,b} c {b}\",1\n", "", "+{a,b}|c|{b}"),
            ("SQL's lists", "trace,label\n\"{b,a}\",1\n{a},0\n{},0\n", "", "+b|a -a -"),
            ("a model of sets", "trace,label\n\"{b,a}\",1\n", "model={a},{}", "+{a,b}"),
            ("a model of lists", "trace,label\n{a},1\n", "model=a,b", "+a"),
            ("braces as symbols", "trace,label\n{}{},1\n{},0\n", "", "+{|}|{|} -{|}"),
            ("events", "{\"case\":1,\"event\":[\"key\",\"door\"]}\n{\"case\":1,\"event\":[]}\n", "", "?{door,key}|{}"),
        ],
        &[],
        &[
            ("a comma", r#"{"trace": [["a,b"]]}"#, "", &["line 1", "no comma or brace"]),
            ("traces or sets", r#"[{"case":1,"event":["a"]},{"case":2,"event":["a"]},{"case":3,"event":["b"]}]"#, "", &["trace_column", "symbol_column"]),
            ("a brace", r#"{"trace": [["{a"]]}"#, "", &["no comma or brace"]),
            ("weights", r#"{"trace": [[0.9, 0.1]]}"#, "", &["belief"]),
            ("outputs", r#"{"trace": [["a"]], "outputs": [["b"]]}"#, "", &["an output"]),
        ],
    );
}

#[test]
fn sets_are_written_as_they_are_read() {
    for text in [
        "{\"trace\":[[\"door\",\"key\"],[]],\"label\":true}\n",
        "{\"trace\":[[\"a\"],[]],\"outputs\":[\"0\",\"1\"]}\n",
        "{\"trace\":[\"{b,a}\",\"{}\"],\"label\":true}\n",
    ] {
        let mut written = Vec::new();
        write_json_lines(&read_with(text, "").unwrap().traces, &mut written).unwrap();
        assert_eq!(String::from_utf8(written).unwrap(), text);
    }
}

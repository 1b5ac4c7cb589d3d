//! The files of `expected.json`.

use std::collections::BTreeMap;
use std::fs;

use serde::Deserialize;
use serde_json::Value;

use crate::shell::{Shell, cases};

#[derive(Deserialize, Default)]
#[serde(default)]
struct Expected {
    args: Vec<String>,
    inspect: BTreeMap<String, Value>,
    warns: Vec<String>,
    refuses: Vec<String>,
}

fn expectations() -> BTreeMap<String, Expected> {
    serde_json::from_slice(&fs::read(cases().join("expected.json")).unwrap()).unwrap()
}

fn borrowed(words: &[String]) -> Vec<&str> {
    words.iter().map(String::as_str).collect()
}

#[test]
fn each_file_gives_its_expected_result_by_name_and_on_standard_input() {
    let shell = Shell::new();
    for (name, expected) in expectations() {
        for source in ["", "- <"] {
            let flags = expected.args.join(" ");
            let line = format!("deepdfa inspect --json {flags} {source} \"$CASES/{name}\"");
            if !expected.refuses.is_empty() {
                shell.fail(&line, &borrowed(&expected.refuses));
                continue;
            }
            let ran = shell.succeed(&line);
            ran.assert_told(&borrowed(&expected.warns));
            assert_eq!(ran.stderr.is_empty(), expected.warns.is_empty(), "{ran:?}");
            for (key, value) in &expected.inspect {
                assert_eq!(&ran.json()[key], value, "{key} of {name}");
            }
        }
    }
}

#[test]
fn each_whole_sample_of_the_language_gives_two_states() {
    let shell = Shell::new();
    let is_whole = |expected: &Expected| {
        let traces = expected.inspect.get("traces").and_then(Value::as_u64);
        matches!(traces, Some(11 | 12))
    };
    for (name, expected) in expectations().iter().filter(|(_, e)| is_whole(e)) {
        let flags = expected.args.join(" ");
        let report = shell
            .succeed(&format!("deepdfa learn \"$CASES/{name}\" --json {flags}"))
            .json();
        assert_eq!(report["states"], 2, "{name}");
        assert_eq!(report["training"]["accuracy"], 1.0, "{name}");
    }
}

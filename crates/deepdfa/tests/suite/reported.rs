use std::fs;

use serde_json::{Value, json};

use crate::shell::{Ran, Shell, repository};

#[test]
#[ignore = "needs the reported inputs in ../shared"]
fn each_reported_input_gives_what_is_expected() {
    check("reported", |_| true);
}

#[test]
#[ignore = "needs the misread inputs in ../shared"]
fn each_case_of_safety_gives_what_is_expected() {
    check("misread", |case| case["topic"] == "safety");
}

fn check(folder: &str, is_chosen: fn(&Value) -> bool) {
    let folder = repository().join("../shared").join(folder);
    let mut cases: Vec<Value> =
        serde_json::from_slice(&fs::read(folder.join("expected.json")).unwrap()).unwrap();
    cases.retain(is_chosen);
    assert!(!cases.is_empty());
    let shell = Shell::new();
    shell.succeed(&format!(
        "cp -R '{}/.' . && chmod -R u+w .",
        folder.display()
    ));
    for case in cases {
        let command = texts(&case["command"]).join(" ");
        let ran = shell.run(&format!("deepdfa {command}"));
        assert!(holds(&case["expect"], &ran), "{}: {ran:#?}", case["kind"]);
    }
}

fn texts(list: &Value) -> Vec<&str> {
    let items = list.as_array().unwrap().iter();
    items.map(|item| item.as_str().unwrap()).collect()
}

fn holds(expected: &Value, ran: &Ran) -> bool {
    if let Some(results) = expected["any_of"].as_array() {
        return results.iter().any(|result| holds(result, ran));
    }
    let told = |words: &str| ran.stderr.to_lowercase().contains(&words.to_lowercase());
    let answers = || {
        ran.stdout
            .lines()
            .skip(1)
            .filter_map(|row| row.split(',').nth(1))
    };
    let matches = |values: &Value| {
        let is_equal = |(key, value): (&String, _)| {
            ran.json()
                .pointer(&format!("/{}", key.replace('.', "/")))
                .unwrap()
                == value
        };
        Vec::from_iter(values.as_object().unwrap().iter().map(is_equal))
    };
    expected["exit"] == json!(ran.status)
        && expected
            .as_object()
            .unwrap()
            .iter()
            .all(|(key, value)| match key.as_str() {
                "exit" => true,
                "json" => matches(value).iter().all(|&is_equal| is_equal),
                "json_not" => !matches(value).contains(&true),
                "predictions" => answers().eq(texts(value)),
                "stderr_has" => texts(value).into_iter().all(told),
                "stderr_has_one_of" => texts(value).into_iter().any(told),
                other => panic!("no such expectation: {other}"),
            })
}

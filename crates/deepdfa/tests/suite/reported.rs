use std::fs;

use serde_json::{Value, json};

use crate::shell::{Ran, Shell, repository};

#[test]
#[ignore = "needs the reported inputs in ../shared"]
fn each_reported_input_gives_what_is_expected() {
    check("reported");
}

#[test]
#[ignore = "needs the misread inputs in ../shared"]
fn each_misread_input_gives_what_is_expected() {
    check("misread");
}

fn check(folder: &str) {
    let folder = repository().join("../shared").join(folder);
    let cases: Vec<Value> =
        serde_json::from_slice(&fs::read(folder.join("expected.json")).unwrap()).unwrap();
    assert!(!cases.is_empty());
    let fault = |case: &Value| {
        let (shell, command) = (Shell::new(), |key| {
            format!("deepdfa '{}'", texts(&case[key]).join("' '"))
        });
        shell.succeed(&format!(
            "cp -R '{}/.' . && chmod -R u+w .",
            folder.display()
        ));
        if case.get("before").is_some() {
            shell.succeed(&command("before"));
        }
        let ran = shell.run(&command("command"));
        (!holds(&case["expect"], &ran)).then(|| format!("{}: {ran:?}\n", case["kind"]))
    };
    let faults = String::from_iter(cases.iter().filter_map(fault));
    assert!(faults.is_empty(), "{faults}");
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

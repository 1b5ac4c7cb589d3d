//! `report`, and the thinning of its picture.

use std::fmt::Write as _;

use deepdfa::{Alphabet, Automaton, Emission, Model, Run, Table};
use rand::Rng;
use serde_json::{Value, json};

use crate::shell::Shell;

/// Each case is a list of activities, of which the n-th comes n minutes after the one before.
fn timed_log(cases: &[&[&str]]) -> String {
    let mut log = "case,activity,timestamp\n".to_owned();
    for (case, names) in cases.iter().enumerate() {
        for (at, name) in names.iter().enumerate() {
            let (name, minute) = (name.replace('"', "\"\""), at * (at + 1) / 2);
            writeln!(log, "c{case},\"{name}\",2024-03-01T10:{minute:02}:00Z").unwrap();
        }
    }
    log
}

fn column(rows: &Value, key: &str) -> Value {
    (rows.as_array().unwrap().iter().map(|row| row[key].clone())).collect()
}

#[test]
fn violations_are_grouped_and_time_is_summed() {
    let shell = Shell::new();
    let (good, again) = (
        ["connect", "login", "quit"],
        ["connect", "login", "quit", "connect", "open"],
    );
    shell.write(
        "log.csv",
        &timed_log(&[&good, &["connect"], &["connect", "open"], &good, &again]),
    );
    let found = shell
        .succeed("deepdfa report \"$SAMPLES/protocol.dot\" log.csv --json")
        .json();
    assert_eq!(
        [
            "cases",
            "events",
            "conforming",
            "conforming_share",
            "median_case_seconds"
        ]
        .map(|key| found[key].as_f64()),
        [5.0, 14.0, 2.0, 0.4, 180.0].map(Some)
    );
    assert_eq!(column(&found["violations"], "cases"), json!([2, 1]));
    assert_eq!(
        column(&found["violations"][0]["examples"], "id"),
        json!(["c2", "c4"])
    );
    assert_eq!(
        column(&found["steps"], "symbol"),
        json!(["quit", "open", "connect", "login"])
    );
    assert_eq!(
        column(&found["steps"], "total_seconds"),
        json!([360.0, 300.0, 180.0, 180.0])
    );
    assert_eq!(
        column(&found["steps"], "median_seconds"),
        json!([120.0, 150.0, 180.0, 60.0])
    );
    assert_eq!(column(&found["steps"], "cases"), json!([3, 2, 5, 3]));
}

#[test]
fn a_time_is_given_only_if_it_is_known() {
    let shell = Shell::new();
    #[rustfmt::skip]
    let spellings = [
        ("timestamp", "23:59:00", "00:01:00", "", json!(120.0)),
        ("timestamp", "1700000000000", "1700000000250", "", json!(0.25)),
        ("timestamp", "01/02/2024 10:00", "01/03/2024 10:00", "", json!(null)),
        ("timestamp", "01/02/2024 10:00", "01/03/2024 10:00", "--time-format '%m/%d/%Y %H:%M'", json!(86400.0)),
        ("timestamp", "01/02/2024 10:00", "01/02/2024 11:00", "", json!(3600.0)),
        ("step", "1", "2", "", json!(null)),
    ];
    for (name, first, second, flags, wait) in spellings {
        shell.write(
            "log.csv",
            &format!("case,activity,{name}\na,connect,{first}\na,login,{second}\n"),
        );
        let found = shell.succeed(&format!(
            "deepdfa report \"$SAMPLES/protocol.dot\" log.csv --json {flags}"
        ));
        assert_eq!(
            found.json()["median_case_seconds"],
            wait,
            "{second} {flags}"
        );
    }
}

#[test]
fn every_kind_reports_what_predict_and_eval_find() {
    let shell = Shell::new();
    let word = |number: usize| format!("{number:b}").replace('0', "a ").replace('1', "b ");
    let rows = (1..200).map(|n: usize| {
        format!(
            "{},r{}\n",
            word(n),
            (n.count_ones() + u32::from(n == 77)) % 3
        )
    });
    shell.write(
        "classes.csv",
        &format!("trace,label\n{}", String::from_iter(rows)),
    );
    shell.succeed("cp \"$SAMPLES\"/*.csv . && cut -d, -f1 kiosk.csv > inputs.csv");
    let kinds = [
        ("dfa", "sessions.csv", "sessions.csv"),
        ("pdfa", "normal-sessions.csv", "sessions.csv"),
        ("rules", "orders.csv", "orders.csv"),
        ("classifier", "classes.csv", "classes.csv"),
        ("moore", "kiosk.csv", "kiosk.csv"),
        ("mealy", "kiosk.csv", "kiosk.csv"),
    ];
    for (kind, training, log) in kinds {
        shell.succeed(&format!(
            "deepdfa learn {training} --kind {kind} -o model.json"
        ));
        let found = shell
            .succeed(&format!(
                "deepdfa report model.json {log} -o page.html --json"
            ))
            .json();
        let expected = if ["dfa", "pdfa", "rules"].contains(&kind) {
            let rows = shell
                .succeed(&format!("deepdfa predict model.json {log} --json"))
                .json_lines();
            (rows
                .iter()
                .filter(|row| row["accepted"] == true || row["prediction"] == "normal"))
            .count() as f64
        } else {
            let score = shell
                .succeed(&format!("deepdfa eval model.json {log} --json"))
                .json();
            (score["accuracy"].as_f64().unwrap() * score["traces"].as_f64().unwrap()).round()
        };
        assert_eq!(found["conforming"].as_f64(), Some(expected), "{kind}");
        assert!(
            found["conforming"] != found["cases"] && found["verdict"][0].is_string(),
            "{kind}"
        );
        let page = shell.read("page.html");
        assert!(
            page.contains(if kind == "rules" {
                "Exercised"
            } else {
                "Leads to"
            }),
            "{kind}"
        );
    }
    let unobserved = shell
        .succeed("deepdfa report model.json inputs.csv --json")
        .json();
    assert_eq!(unobserved["conforming"], 150);
}

#[test]
fn without_graphviz_a_table_stands_for_the_picture() {
    let shell = Shell::new();
    let line = "own=$(command -v deepdfa); PATH=/nowhere \"$own\" report \"$SAMPLES/protocol.dot\" \"$SAMPLES/new-sessions.csv\" -o -";
    let page = shell.succeed(line).stdout;
    let table = page
        .split_once("<details open><summary>Its steps")
        .unwrap()
        .1;
    assert!(
        !page.contains("<svg") && table.contains("<td>login</td>"),
        "{page}"
    );
}

#[test]
fn a_page_replaces_only_a_page_of_its_command() {
    let shell = Shell::new();
    shell.succeed("cp \"$SAMPLES/protocol.dot\" \"$SAMPLES/live.csv\" .");
    shell.write("mine.html", "<!DOCTYPE html><title>Mine</title>");
    let report = "deepdfa report protocol.dot live.csv -o";
    shell.succeed(&format!("{report} page.html && {report} page.html"));
    shell.fail(
        &format!("{report} mine.html"),
        &["is not a page from `deepdfa report`"],
    );
    shell.fail(&format!("{report} live.csv"), &["an input"]);
    shell.fail(&format!("{report} figures.json"), &[".html", "--json"]);
    shell.fail(&format!("{report} - --json"), &["standard output"]);
    shell.fail(
        "deepdfa diff live.csv live.csv -o page.html",
        &["`deepdfa diff`"],
    );
}

#[test]
fn a_page_stays_small_however_many_ways_cases_fail() {
    let shell = Shell::new();
    let rows = (0..400).map(|case| format!("{}{case} ", "<".repeat(200)).repeat(30) + "\n");
    shell.write("log.csv", &format!("trace\n{}", String::from_iter(rows)));
    shell.succeed("deepdfa report \"$SAMPLES/protocol.dot\" log.csv --format table --symbols words -o page.html");
    assert!(shell.read("page.html").len() < 2_000_000);
}

/// The arrows of a picture's DOT between states, with their labels.
fn arrows(dot: &str) -> Vec<(usize, usize, &str)> {
    fn arrow(line: &str) -> Option<(usize, usize, &str)> {
        let (source, rest) = line.strip_prefix('s')?.split_once(" -> s")?;
        let (target, label) = rest.split_once(' ')?;
        Some((source.parse().ok()?, target.parse().ok()?, label))
    }
    dot.lines().filter_map(arrow).collect()
}

#[test]
fn a_thinned_picture_is_connected_and_has_every_common_symbol() {
    const STATES: usize = 30;
    let (mut rng, names) = (Run::new(0).rng(0), ["alpha", "beta", "gamma", "delta"]);
    let mut thinned = 0;
    for _ in 0..50 {
        let mut target = |edge: usize| {
            if edge.is_multiple_of(4) {
                (edge / 4 + 1) % STATES
            } else {
                rng.random_range(0..STATES)
            }
        };
        let table = Table::new(4, Vec::from_iter((0..4 * STATES).map(&mut target)));
        let accepting = Emission::Dfa((0..STATES).map(|state| state % 10 == 9).collect());
        let uses = Vec::from_iter((0..4 * STATES).map(|_| 1 << rng.random_range(0..10)));
        let dfa = Automaton::new(Alphabet::new(names).unwrap(), table, accepting)
            .unwrap()
            .with_uses(uses.clone());
        for min_count in [100, 500, 1000, 100_000] {
            let picture = dfa.picture(min_count);
            let dot = picture.to_dot();
            let arrows = arrows(&dot);
            let (mut is_reached, mut can_end) = (
                [false; STATES],
                std::array::from_fn::<_, STATES, _>(|state| state % 10 == 9),
            );
            is_reached[0] = true;
            for &(source, target, _) in arrows.iter().cycle().take(STATES * arrows.len()) {
                is_reached[target] |= is_reached[source];
                can_end[source] |= can_end[target];
            }
            assert!(
                can_end[0] && arrows.iter().all(|own| is_reached[own.0] && can_end[own.1]),
                "{dot}"
            );
            for (symbol, name) in names.iter().enumerate() {
                let total: u64 = uses.iter().skip(symbol).step_by(4).sum();
                assert!(
                    total < min_count || arrows.iter().any(|own| own.2.contains(name)),
                    "{name}: {dot}"
                );
            }
            thinned += usize::from(picture.thinning().is_some());
        }
    }
    assert_eq!(thinned, 200);
}

#[test]
#[ignore = "needs Chromium and Graphviz"]
fn in_a_browser_symbols_stay_text_and_the_pages_fit() {
    let shell = Shell::new();
    let long = "w".repeat(100);
    let odd = [
        "</script>",
        "<script>document.title='ran'</script>",
        "<img src=x>",
        "</svg></style><b>",
        "\"'&amp;-->",
        &long,
    ];
    let (whole, short) = (&odd[..], &odd[1..]);
    shell.write("normal.csv", &timed_log(&[whole; 40]));
    shell.write(
        "<u>.csv",
        &timed_log(&[whole, short].repeat(20)).replace("\nc", "\n<i>"),
    );
    let next = |edge: usize| {
        if edge / 6 == edge % 6 {
            edge / 6 + 1
        } else {
            7
        }
    };
    let accepting = Emission::Dfa((0..8).map(|state| state == 6).collect());
    let in_order = Automaton::new(
        Alphabet::new(odd).unwrap(),
        Table::new(6, (0..48).map(next)),
        accepting,
    );
    Model::from(in_order.unwrap())
        .save(shell.path("model.json"))
        .unwrap();
    shell.succeed("deepdfa report model.json '<u>.csv' -o report.html");
    shell.succeed("deepdfa diff normal.csv '<u>.csv' -o diff.html");
    let probe = "<pre></pre><script>onload = () => document.querySelector('pre').textContent = encodeURIComponent(JSON.stringify(
        [...document.querySelectorAll('iframe')].map(({contentDocument: page}) => {
            page.querySelectorAll('details').forEach(own => own.open = true);
            return {
                text: page.body.innerText,
                drawn: page.querySelector('svg')?.textContent,
                foreign: page.querySelectorAll('script, img, i, u, link, a, [src], [href]').length,
                overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
            };
        })))</script>";
    let frames = ["report", "diff"].map(|page| {
        [1280, 360]
            .map(|width| format!("<iframe src={page}.html width={width} height=800></iframe>"))
    });
    shell.write("probe.html", &(frames.concat().concat() + probe));
    let browser = "chromium --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
        --disable-component-update --disable-sync --user-data-dir=profile --allow-file-access-from-files \
        $([ \"$(id -u)\" = 0 ] && echo --no-sandbox) --dump-dom \"file://$PWD/probe.html\"";
    let dom = shell.succeed(&format!("timeout 300 {browser}")).stdout;
    let encoded = dom
        .split_once("<pre>")
        .unwrap()
        .1
        .split_once("</pre>")
        .unwrap()
        .0;
    let bytes = encoded.split('%').skip(1).flat_map(|own| {
        [u8::from_str_radix(&own[..2], 16).unwrap()]
            .into_iter()
            .chain(own[2..].bytes())
    });
    let pages: Vec<Value> = serde_json::from_slice(&Vec::from_iter(bytes)).unwrap();
    assert_eq!(pages.len(), 4);
    for page in &pages {
        assert_eq!(
            (&page["foreign"], &page["overflow"]),
            (&json!(0), &json!(0)),
            "{page}"
        );
        let text = page["text"].as_str().unwrap();
        assert!(
            odd.iter()
                .chain(&["<i>1", "<u>.csv"])
                .all(|name| text.contains(name)),
            "{text}"
        );
    }
    let drawn = pages[0]["drawn"].as_str().unwrap();
    assert!(
        [0, 2, 3, 4].iter().all(|&at| drawn.contains(odd[at])),
        "{drawn}"
    );
}

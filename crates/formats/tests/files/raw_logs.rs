//! Logs in free text, and cases that a pattern or a window makes.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::hash::Hash;
use std::path::Path;

use deepdfa_datasets::Origin;
use deepdfa_formats::{
    EventStream, Format, ReadOptions, StreamLine, TraceFile, read, read_path, read_paths, read_text,
};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{Bad, Clear, Noted, check, options, read_with, spelled};

const ORDERS: &str = r"pattern=o-\d+";

/// A line, its time as it is read, and its symbol.
#[rustfmt::skip]
const LINES: &[(&str, &str, &str)] = &[
    ("2024-03-01 10:00:00,123 INFO [pool 3 thread] com.shop.Pay: sent the bill for o-1", "2024-03-01 10:00:00,123", "sent the bill for <*>"),
    ("2024-03-01T10:00:00.5Z  WARN 77 --- [  main] c.s.Pay   : sent the bill for o-1", "2024-03-01T10:00:00.5Z", "WARN sent the bill for <*>"),
    ("2024-03-01 10:00:00 - billing - ERROR - lost o-1", "2024-03-01 10:00:00", "billing ERROR lost <*>"),
    ("Mar  1 10:00:00 earth sshd[12]: closed o-1 from mail.example.com, db.lan:80", "Mar  1 10:00:00", "closed <*> from <*>"),
    ("Mar  1 10:00:00 earth cron[12]: started o-1", "Mar  1 10:00:00", "cron started <*>"),
    ("[Fri Mar 01 10:00:00 2024] [error] [client 10.0.0.1] denied o-1 at /var/www/a.html", "Fri Mar 01 10:00:00 2024", "ERROR denied <*> at <*>"),
    ("240301 100000 7 INFO o-1 took 5.2 ms for 3 KB", "2024-03-01 10:00:00", "took <*> for <*>"),
    ("20240301-9:5:0:42|Pay|o-1 paid", "2024-03-01 09:05:00.042", "Pay <*> paid"),
    ("I0301 10:00:00.000123   12 pay.go:88] paid o-1", "03-01 10:00:00.000123", "paid <*>"),
    ("1709287200 o-1 paid with card=visa of user=ann", "1709287200", "paid with card=visa of user=<*>"),
    ("time=\"2024-03-01T10:00:00Z\" level=info msg=\"order paid\" id=o-1", "2024-03-01T10:00:00Z", "msg=order paid id=<*>"),
    ("web-1  | 2024/03/01 10:00:00 [billing] o-1 upload_to_s3", "2024/03/01 10:00:00", "billing upload_to_s3"),
    ("10.0.0.1 - ann [01/Mar/2024:10:00:00 +0100] \"POST /v2/o-1/pay?a=b HTTP/1.1\" 502 7 \"-\" \"curl\"", "01/Mar/2024:10:00:00 +0100", "POST /v2/<*>/pay 502"),
    ("\x1b[32m10:00:00\x1b[0m INFO order.paid: o-1 by the usual means", "10:00:00", "order.paid: by the usual means"),
    ("2024-03-01 10:00:00 订单o-1已支付", "2024-03-01 10:00:00", "订单 <*> 已支付"),
    ("10:00:00 INFO [job 2463ed] [job fabced] [cbdfea] added o-1 as fcab, req_abcd1efa, job-ecbafd", "10:00:00", "added <*> as <*>"),
    ("10:00:00 INFO [IPC Server handler 3 on 62270] org.a.Job: sent the bill for o-1", "10:00:00", "sent the bill for <*>"),
    ("10:00:00 INFO [RMCommunicator Allocator] org.a.v2.Job: sent o-1", "10:00:00", "sent <*>"),
    ("10:00:00 [polling loop] WARN org.a.Job - sent the bill for o-1", "10:00:00", "WARN sent the bill for <*>"),
    ("10.0.0.1 - - [01/Mar/2024:10:00:00 +0100] \"GET /?a=o-1 HTTP/1.1\" 500 7 \"-\" \"Firefox\"", "01/Mar/2024:10:00:00 +0100", "GET / 500"),
    ("E0301 10:00:00.000123   12 pay.go:88] paid o-1", "03-01 10:00:00.000123", "ERROR paid <*>"),
    ("[2024-03-01 10:00:00,123: ERROR/ForkPoolWorker-2] lost o-1", "2024-03-01 10:00:00,123", "ERROR lost <*>"),
    ("[2024-03-01 10:00:00,123: INFO/MainProcess] made o-1", "2024-03-01 10:00:00,123", "made <*>"),
    ("[Fri Mar 01 10:00:00 2024] [core:error] [pid 1:tid 2] lost o-1", "Fri Mar 01 10:00:00 2024", "ERROR lost <*>"),
    ("2024-03-01T10:00:00+0000 earth kernel: sent the bill for o-1", "2024-03-01T10:00:00+0000", "sent the bill for <*>"),
    ("2024-03-01T10:00:00+0000 cache miss: o-1", "2024-03-01T10:00:00+0000", "cache miss: <*>"),
    ("<34>1 2024-03-01T10:00:00Z earth shop 77 - - made o-1", "2024-03-01T10:00:00Z", "shop made <*>"),
    ("2024-03-01 10:00:00 UTC [77] ann@shop LOG:  made o-1", "2024-03-01 10:00:00 UTC", "LOG: made <*>"),
    ("fail: Shop.Pay[0]\n      lost o-1", "", "ERROR Shop.Pay <*> lost <*>"),
    ("o-1 is due 2024-05-01 at noon", "", "is due <*> at noon"),
];

#[test]
fn a_line_gives_its_time_and_its_words() {
    let wrong = LINES.iter().filter_map(|&(line, time, symbol)| {
        let mut stream = EventStream::new(line.as_bytes(), &options(ORDERS)).unwrap();
        let Some(StreamLine::Event(event)) = stream.next_line().unwrap() else {
            panic!("{line} is no event");
        };
        let found = (
            &*event.case,
            event.time.as_deref().unwrap_or_default(),
            &*event.symbol,
        );
        (found != ("o-1", time, symbol)).then(|| format!("{line}: {found:?}"))
    });
    assert_eq!(Vec::from_iter(wrong), [""; 0]);
}

#[rustfmt::skip]
const CLEAR: &[Clear] = &[
    ("times order a case", "10:00:02 o-1 paid\n10:00:01 o-1 made\n10:00:01 o-2 made\n10:00:03 o-2 lost\n", ORDERS, "?made|paid ?made|lost"),
    ("lines with no time", "10:00:01 made o-1\n10:00:02 made o-2\nERROR: lost o-2\n", ORDERS, "?made <*> ?made <*>|ERROR lost <*>"),
    ("windows on one line", r#"[{"event": "a"}, {"event": "b"}, {"event": "c"}]"#, "window=1", "?a ?b ?c"),
    ("a first line that is cut", "0:00:01 a\n2024-03-01 10:00:02 b\n2024-03-01 10:06:00 c\n", "window=5m", "?a|b ?c"),
    ("a time of another spelling", "2024-03-01 10:00:02 a\n12:00:01 b\n2024-03-01 10:06:00 c\n", "window=5m", "?a|b ?c"),
    ("words that tell an outcome", concat!(
        "the check of the payment for o-1 came back as slow\n", "the check of the payment for o-1 came back as idle\n", "the check of the payment for o-1 came back as busy\n"),
        ORDERS, "?the check of the payment for <*> came back as slow|the check of the payment for <*> came back as idle|the check of the payment for <*> came back as busy"),
    ("two ids in a line", "made o-1\nmade o-2\njoined o-1, o-2 and o-1\n", ORDERS, "?made <*>|joined <*> and <*> ?made <*>|joined <*> and <*>"),
    ("an id that is a word", "hello ann\nhello bob\nbye ann\n", r"pattern=~(\w+)$", "?hello <*>|bye <*> ?hello <*>"),
    ("an id in a column", "n,text,code\n1,for o-1,a\n2,for o-2,b\n3,o-1 again,c\n", r"pattern=o-\d+ case=text symbol=code", "?a|c ?b"),
    ("an id anywhere in a row", "text,event\nfor o-1,a\nfor o-2,b\no-1 again,c\n", ORDERS, "?a|c ?b"),
    ("an id in JSON", "{\"url\":\"/o-1\",\"event\":\"a\"}\n{\"url\":\"/o-1/x\",\"event\":\"b\"}", ORDERS, "?a|b"),
    ("messages in JSON", "{\"msg\":\"made o-1\"}\n{\"msg\":\"o-1 took 3 s\"}", r"pattern=o-\d+ symbol=msg format=log", "?made <*>|<*> took <*>"),
    ("a symbol that holds the id", "{\"log\":\"made o-1\\n\"}\n{\"log\":\"o-1 took 3 s\\n\"}", r"pattern=o-\d+ symbol=log", "?made <*>|<*> took <*>"),
    ("a route that holds it", "n,event\n1,/o-1/pay\n2,/o-1/ship\n", ORDERS, "?/<*>/pay|/<*>/ship"),
    ("a short window with a new symbol", "event\na\nb\nc\n", "window=2 kind=pdfa model=a,b", "+a|b +c"),
    ("a window of lines", "10:00:02 a\n10:00:01 b\n10:00:03 c\n", "window=2", "?a|b ?c"),
    ("a window of time", "10:04:58 a\n10:04:59 b\n10:05:00 c\n10:30:00 d\n", "window=5m", "?a|b ?c ?d"),
    ("a window on the next day", "23:00:00 a\n09:00:00 b\n16:00:00 c\n23:00:00 d\n", "window=1h", "?a ?b ?c ?d"),
    ("a window of rows", "event\na\nb\nc\n", "window=2", "?a|b ?c"),
    ("a window of unsorted rows", "timestamp,event\n61,c\n2,b\n1,a\n62,d\n", "window=1m", "?c|d ?a|b"),
    ("codes alone", "10:00:00 c1 E5\n10:00:01 E22 c1\n", r"pattern=c\d+", "?E5|E22"),
    ("spaces that do not break", "10:00:00\u{a0}made\u{a0}o-1\n", ORDERS, "?made <*>"),
    ("JSON stays JSON", "{\"time\": \"2024-03-01T10:00:00Z\", \"case\": \"x\", \"event\": \"a\"}\n", "", "?a"),
    ("traces stay traces", "INFO WARN\nINFO INFO ERROR\n", "", "?INFO|WARN ?INFO|INFO|ERROR"),
    ("a table stays a table", "timestamp\tcase\tevent\n2024-03-01 10:00:00\tx\tlog in 1\n2024-03-01 10:00:01\tx\tout\n", "", "?log in 1|out"),
];

#[rustfmt::skip]
const NOTED: &[Noted] = &[
    ("a line of no case", "starting up\nmade o-1\n", ORDERS, "?made <*>", "no case id"),
    ("a stack trace", "10:00:00 lost o-1\nIOException: o-1\n\tat a.b(C.java:1)\n10:00:01 made o-1\n", ORDERS, "?lost <*>|made <*>", "2 records that only go on"),
    ("a stack trace in a window", "10:00:00 a\nTraceback (most recent call last):\n  File x\nKeyError: 1\n10:00:01 b\n", "window=2", "?a|b", "3 records"),
    ("a message of several lines", "10:00:01 made o-1\nError: lost o-1\nwhere id is o-1\n10:00:02 paid o-1\n", ORDERS, "?made <*>|paid <*>", "go on"),
    ("only a banner has a time", "10:00:01 up\nmade o-1\npaid o-1\nsent o-1\nmade o-2\npaid o-2\n", "pattern=o-\\d format=log", "?made <*>|paid <*>|sent <*> ?made <*>|paid <*>", "no case id"),
    ("an id below its entry", "10:00:00 ERROR lost\n  id: o-1\n", ORDERS, "?ERROR lost", "no case id"),
    ("a window that the end cuts", "event\na\nb\na\n", "window=2 kind=pdfa model=a,b", "+a|b", "1 record of windows"),
    ("windows of time that both edges cut", "timestamp,event\n59,b\n60,a\n90,b\n120,a\n150,b\n180,a\n", "window=1m kind=pdfa model=a,b", "+a|b +a|b", "2 records of windows"),
    ("no cases", "2024-03-01 10:00:00 up\n2024-03-01 10:00:01 down\n", "", "?up|down", "one trace"),
];

#[rustfmt::skip]
const BAD: &[Bad] = &[
    ("no cases to learn from", "2024-03-01 10:00:00 up\n", "kind=pdfa", &["case_pattern", "window"]),
    ("a pattern that finds nothing", "made p-1\n", ORDERS, &["case_pattern", "no event"]),
    ("no pattern", "made o-1\n", "pattern=o-(", &["case_pattern", "unclosed group"]),
    ("a pattern for whole traces", "trace,label\na b,1\n", ORDERS, &["case_pattern", "whole trace"]),
    ("times that change their spelling", "2024-03-01 10:00:00 a\n2024-03-01 10:00:01 a\nMar  1 10:00:02 b\n10:00:03 c\n10:00:04 c\n1709287200 d\n1709287201 d\n", "window=5m", &["spelled unlike"]),
    ("a window with no times", "a\nb\n", "window=5m", &["line 1", "no time"]),
    ("a window of rows out of order", "timestamp,event\n2,b\n1,a\n", "window=2", &["line 3", "older"]),
    ("less than one window", "event\na\n", "window=2 kind=pdfa model=a,b", &["1 of the 2", "monitor"]),
    ("no column for the event", "{\"log\":\"made o-1\",\"stream\":\"out\"}", ORDERS, &["symbol_column", "free text"]),
    ("a window and ids", "case,event\nx,a\n", "window=2 case=case", &["window", "case_column"]),
];

#[test]
fn patterns_and_windows_make_cases() {
    check(CLEAR, NOTED, BAD);
}

fn name(rng: &mut impl Rng) -> String {
    String::from_iter(
        (0..7).map(|_| ['k', 'm', 'p', 'q', 'u', 'w', 'x', 'z'][rng.random_range(0..8)]),
    )
}

fn cases(file: &TraceFile) -> BTreeMap<String, Vec<String>> {
    let case = |index| match file.traces.origin(index) {
        Origin::Id(id) => (
            id.to_string(),
            file.traces.names(index).map(str::to_owned).collect(),
        ),
        other => panic!("{other} has no id"),
    };
    (0..file.traces.len()).map(case).collect()
}

/// There are more shapes than are mined at once.
#[test]
fn names_and_free_text_are_merged_and_a_model_gives_a_pipe_the_same_symbols() {
    let (mut rng, mut text) = (ChaCha8Rng::seed_from_u64(0), String::new());
    for line in 0..50_000 {
        let step = [
            "review", "billing", "dispatch", "delivery", "audit", "archive", "refund",
        ][line % 7];
        text += &match line % 3 {
            0 => format!("o-{} was signed by {}\n", line / 9, name(&mut rng)),
            1 => format!("o-{} has now come to {step}\n", line / 9),
            _ => format!(
                "o-{} note: {}\n",
                line / 9,
                Vec::from_iter((0..2 + line % 4).map(|_| name(&mut rng))).join(" ")
            ),
        };
    }
    let learned = read_with(&text, ORDERS).unwrap();
    let names = learned.traces.alphabet().names();
    assert_eq!(names.len(), 9, "{:?}", &names[..names.len().min(20)]);
    assert!(names.contains(&"was signed by <name>".into()) && names.contains(&"note: …".into()));

    text += "o-0 was signed by nobody\no-0 was signed by failed\no-0 has now come to grief\n";
    let mut expected = cases(&learned);
    let new = [
        "was signed by <name>",
        "was signed by failed",
        "has now come to grief",
    ];
    expected
        .get_mut("o-0")
        .unwrap()
        .extend(new.map(String::from));
    let stored = serde_json::to_string(&learned.schema).unwrap();
    let later = ReadOptions {
        remembered: serde_json::from_str(&stored).ok(),
        ..ReadOptions::default()
    };
    assert!(cases(&read(text.as_bytes(), &later).unwrap()) == expected);
    let (mut stream, mut piped) = (
        EventStream::new(text.as_bytes(), &later).unwrap(),
        BTreeMap::<_, Vec<_>>::new(),
    );
    while let Some(StreamLine::Event(event)) = stream.next_line().unwrap() {
        piped
            .entry(event.case.into_owned())
            .or_default()
            .push(event.symbol.into_owned());
    }
    assert!(piped == expected);
}

#[test]
fn hundreds_of_words_that_look_like_verbs_are_one_template() {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let line = |_| format!("o-1 looked up {}ing in the index\n", name(&mut rng));
    let file = read_with(&String::from_iter((0..300).map(line)), ORDERS).unwrap();
    assert_eq!(
        file.traces.alphabet().names(),
        ["looked up <word> in the index"]
    );
}

#[test]
fn a_case_runs_on_into_a_rotated_file_and_with_no_cases_each_file_is_one() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [
        ("app.log", "10:00:03 paid o-1\n"),
        ("app.log.1", "10:00:02 made o-1\n"),
        ("app.log.2", "10:00:01 up\n"),
    ] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let read = |flags| {
        spelled(
            &read_paths(&[folder.path()], &options(flags))
                .unwrap()
                .traces,
        )
    };
    assert_eq!(read(ORDERS), "?made <*>|paid <*>");
    assert_eq!(read(""), "?paid <*> ?made <*> ?up");
}

#[rustfmt::skip]
const SPANS: &[Clear] = &[
    ("Jaeger", r#"{"data": [{"spans": [{"traceID": "a", "operationName": "query", "startTime": 5, "duration": 1},
        {"traceID": "a", "operationName": "get", "startTime": 5, "duration": 9}, {"traceID": "a", "operationName": "open", "startTime": 4}]},
        {"spans": [{"traceID": "b", "operationName": "get", "startTime": 1}]}], "errors": null}"#, "", "?open|get|query ?get"),
    ("Jaeger's services and errors", r#"{"spans": [{"traceID": "a", "operationName": "get", "startTime": 5, "processID": "p1",
        "tags": [{"key": "error", "type": "bool", "value": true}]}], "processes": {"p1": {"serviceName": "shop"}}}"#, "symbol=service symbol=name symbol=status", "?shop+get+error"),
    ("OTLP in batches", concat!(
        r#"{"resourceSpans": []}"#, "\n",
        r#"{"resourceSpans": [{"scopeSpans": [{"spans": [{"traceId": "a", "name": "close", "startTimeUnixNano": "1711928073387000002"}]}]}]}"#, "\n",
        r#"{"resourceSpans": [{"scopeSpans": [{"spans": [{"traceId": "a", "name": "open", "startTimeUnixNano": 1711928073387000001}]}]}]}"#), "", "?open|close"),
    ("OTLP's attributes", r#"{"resourceSpans": [{"resource": {"attributes": [{"key": "service.name", "value": {"stringValue": "shop"}}]}, "scopeSpans": [{"spans":
        [{"traceId": "a", "name": "get", "attributes": [{"key": "http.code", "value": {"intValue": "404"}}]}]}]}]}"#, "symbol=service symbol=attributes.http.code", "?shop+404"),
];

#[test]
fn spans_are_events_of_their_traces() {
    check(
        SPANS,
        &[],
        &[(
            "cut short",
            r#"{"resourceSpans": [{"scopeSpans": ["#,
            "",
            &["not valid JSON"],
        )],
    );
}

/// The share of lines whose group is exactly their true one.
fn grouping_accuracy(truth: &[&str], found: &[impl Hash + Eq]) -> f64 {
    fn sizes<T: Hash + Eq>(items: impl Iterator<Item = T>) -> HashMap<T, usize> {
        let mut sizes = HashMap::new();
        items.for_each(|item| *sizes.entry(item).or_default() += 1);
        sizes
    }
    assert_eq!(truth.len(), found.len());
    let (true_sizes, found_sizes) = (sizes(truth.iter()), sizes(found.iter()));
    let pairs = sizes(truth.iter().zip(found)).into_iter();
    let right = pairs
        .filter(|((one, other), size)| true_sizes[one] == *size && found_sizes[other] == *size);
    right.map(|own| own.1).sum::<usize>() as f64 / truth.len() as f64
}

#[test]
#[ignore = "needs the benchmark data in ../shared"]
fn public_logs_are_grouped_as_their_true_templates() {
    let data = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data/raw");
    let systems = [
        "Apache",
        "BGL",
        "HDFS",
        "HealthApp",
        "Linux",
        "OpenSSH",
        "Spark",
        "Zookeeper",
    ];
    let mut mean = 0.0;
    for system in systems {
        let path = data.join(format!("{system}.log.gz"));
        let truth = fs::read_to_string(data.join(format!("{system}.templates.txt"))).unwrap();
        let (file, text) = (
            read_path(&path, &ReadOptions::default()).unwrap(),
            read_text(&path).unwrap(),
        );
        assert_eq!(file.format, Format::Log);
        let masked = text.lines().map(|line| {
            let words = line.split_whitespace();
            Vec::from_iter(
                words.map(|word| (!word.contains(|c: char| c.is_ascii_digit())).then_some(word)),
            )
        });
        let truth = Vec::from_iter(truth.lines());
        let (own, rival) = (
            grouping_accuracy(&truth, file.traces.word(0)),
            grouping_accuracy(&truth, &Vec::from_iter(masked)),
        );
        println!("{system}: {own:.3}; masking digits: {rival:.3}");
        mean += own / systems.len() as f64;
    }
    assert!(mean > 0.9, "{mean}");
}

#[test]
#[ignore = "needs the cases in ../shared"]
fn exported_spans_and_ids_in_text_give_the_traces_that_follow_the_protocol() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/misread");
    for (name, flags, expected) in [
        ("jaeger.json", "", "+-++-++-++-++-++"),
        ("otlp.jsonl", "", "-+++++-++-+--+++"),
        (
            "id-in-text.csv",
            r"case=Content pattern=blk_-?\d+ symbol=EventId",
            "+---++++-+++-+++",
        ),
    ] {
        let traces = read_path(folder.join(name), &options(flags))
            .unwrap()
            .traces;
        let verdict = |index| match &Vec::from_iter(traces.names(index))[..] {
            ["open", "close"] => '+',
            ["open", "read", more @ .., "close"]
                if more.iter().all(|own| ["read", "write"].contains(own)) =>
            {
                '+'
            }
            _ => '-',
        };
        assert_eq!(
            String::from_iter((0..traces.len()).map(verdict)),
            expected,
            "{name}"
        );
    }
}

//! One file's reading, used on the next.

use deepdfa_formats::{Schema, read};

use crate::{options, read_with, spelled};

/// A training file and its flags.
type Training = (&'static str, &'static str);

const OWN_NAMES: Training = (
    "steps,outcome\na b,pass\nb,fail\n",
    "trace=steps label=2 positive=pass",
);
const FLIPPED: Training = ("trace,label\na b,0\nb,1\n", "positive=0");
const ACTIONS: Training = ("run,action,label\nx,a,1\n", "case=run symbol=action");
const NUMBERED: Training = ("r1,a b,1\nr2,b,0\n", "trace=2 label=3");
const JOINED: Training = ("trace,label\nlog in;quit,1\n", "between=;");

/// Name, training, the next file, its flags, its traces.
#[rustfmt::skip]
const NEXT_FILES: &[(&str, Training, &str, &str, &str)] = &[
    ("the same shape", OWN_NAMES, "Outcome;Steps\nfail;a a\nPASS;b\n", "", "-a|a +b"),
    ("only negatives", OWN_NAMES, "steps,outcome\na b,fail\n", "", "-a|b"),
    ("no labels", OWN_NAMES, "steps\na b\n", "", "?a|b"),
    ("the usual names and labels", OWN_NAMES, "trace,label\na b,1\nb,0\n", "", "+a|b -b"),
    ("another format", OWN_NAMES, "+ steps outcome\n- b\n", "", "+steps|outcome -b"),
    ("the same keys in JSON", OWN_NAMES, "{\"steps\":[\"a\"],\"outcome\":\"pass\"}", "", "+a"),
    ("the same label in XES", OWN_NAMES, "<log><trace><string key='outcome' value='pass'/></trace></log>", "", "+"),
    ("a flag for the label", OWN_NAMES, "steps,outcome\na,pass\nb,fail\n", "positive=fail", "-a +b"),
    ("a flag for a column", OWN_NAMES, "steps,outcome,ok\na,pass,0\n", "label=ok", "-a"),
    ("a flipped label", FLIPPED, "trace,label\na,0.0\nb,1.0\n", "", "+a -b"),
    ("only the other label", FLIPPED, "trace,label\nb,1\n", "", "-b"),
    ("signs are not that label", FLIPPED, "+ a\n- b\n", "", "+a -b"),
    ("one label in common", ("a,2\nb,1\nc,2\n", "positive=2"), "a,1\nb,0\n", "", "+a -b"),
    ("events", ACTIONS, "run,action\nx,a\nx,b\n", "", "?a|b"),
    ("events stay events", ACTIONS, "run,action,trace\nx,c,a b\n", "", "?c"),
    ("a column that was passed over", ("run,action,sequence\nx,a,1\n", "case=run symbol=action"), "run,action,sequence\nx,a,1\nx,b,2\n", "", "?a|b"),
    ("numbered columns", NUMBERED, "r7,b a,0\n", "", "-b|a"),
    ("numbers yield to a clear file", NUMBERED, "1,b a\n0,b\n", "", "+b|a -b"),
    ("a separator", ("trace:label\na:1\n", "separator=:"), "trace:label\nb:0\n", "", "-b"),
    ("another separator", ("trace:label\na:1\n", "separator=:"), "trace,label\nb,0\n", "", "-b"),
    ("a joiner", JOINED, "trace,label\nquit;log in,1\n", "", "+quit|log in"),
    ("no joiner in use", JOINED, "trace,label\nquit quit,1\n", "", "+quit|quit"),
    ("lists", JOINED, "trace,label\n\"['a;b', 'c']\",1\n", "", "+a;b|c"),
    ("a joiner and one column", JOINED, "quit;log in\nquit;quit;quit\n", "", "?quit|log in ?quit|quit|quit"),
    ("a time and its spelling", ("case,event,at\nx,a,01/02/24\n", "time=at spelled=%d/%m/%y"), "case,event,at\nx,b,01/03/24\nx,a,02/02/24\n", "", "?a|b"),
    ("ISO times after another spelling", ("case,event,time\nx,a,01/02/24\n", "spelled=%d/%m/%y"), "case,event,time\nx,b,2024-03-01\nx,a,2024-02-02\n", "", "?a|b"),
    ("file order", ("case,event,time\nx,a,9\n", "order=file"), "case,event,time\nx,a,9\nx,b,1\n", "", "?a|b"),
    ("a flag for the time", ("case,event,time\nx,a,9\n", "order=file"), "case,event,time\nx,a,9\nx,b,1\n", "time=time", "?b|a"),
    ("phases", ("case,event,lifecycle\nx,a,start\n", "lifecycle=join"), "case,event,lifecycle\nx,b,start\n", "", "?b+start"),
    ("joined columns", ("case,verb,path\nx,a,b\n", "symbol=verb symbol=path"), "case,path,verb\nx,c,d\n", "", "?d+c"),
    ("truths for numbers", FLIPPED, "trace,label\na,False\nb,True\n", "", "+a -b"),
    ("a header", ("steps\na b\n", "header=true"), "steps\nb a\n", "", "?b|a"),
    ("the order of day and month", ("case,event,time\nx,a,01/31/2024\n", ""), "case,event,time\nx,b,02/01/2024\nx,a,01/02/2024\n", "", "?a|b"),
    ("more steps", ("t1,t2,label\na,b,1\n", ""), "t1,t2,t3\nb,b,a\n", "", "?b|b|a"),
    ("a label that was passed over", ("trace,label,review\na,1,0\n", "label=review"), "trace,label\na,1\n", "", "?a"),
    ("labels on events", ("case,event,label\nx,a,1\n", "rule=any"), "case,event,label\nx,a,1\nx,b,0\n", "", "+a|b"),
    ("characters", ("ab,1\nb a,0\n", "split=chars"), "trace,label\na bb,1\n", "", "+a|b|b"),
];

#[test]
fn a_reading_applies_where_it_fits() {
    for &(name, (training, training_flags), text, flags, traces) in NEXT_FILES {
        let reading = read_with(training, training_flags).expect(name).schema;
        let stored = serde_json::to_string(&reading).unwrap();
        let mut options = options(flags);
        options.remembered = Some(serde_json::from_str(&stored).unwrap());
        let file = read(text.as_bytes(), &options).expect(name);
        assert_eq!(spelled(&file.traces), traces, "{name}");
    }
}

#[test]
fn a_column_that_is_missing_is_named() {
    #[rustfmt::skip]
    let files: [(Training, &str, &str); 5] = [
        (("case,verb,path\nx,a,b\n", "symbol=verb symbol=path"), "case,verb,event\nx,c,d\n", "\"path\""),
        (("id,session,event\n1,x,a\n", "case=session"), "id,session_id,event\n1,x,a\n", "\"session\""),
        (("case,event,action\nx,a,b\n", "symbol=action"), "case,event\nx,a\n", "\"action\""),
        (("case,event,at\nx,a,1\n", "time=at"), "case,event,when\nx,a,1\n", "\"at\""),
        (ACTIONS, "run,step\nx,a\n", "\"action\""),
    ];
    for ((training, flags), text, column) in files {
        let mut options = options("");
        options.remembered = Some(read_with(training, flags).unwrap().schema);
        let message = read(text.as_bytes(), &options).expect_err(text).to_string();
        assert!(message.contains(column), "{message}");
    }
}

#[test]
fn an_encoding_applies_where_the_text_is_not_utf_8() {
    let mut options = options("");
    options.remembered = Some(
        read(&b"? pr\xf8ve\n"[..], &crate::options("encoding=latin1"))
            .unwrap()
            .schema,
    );
    for bytes in [&b"? pr\xf8ve\n"[..], "? prøve\n".as_bytes()] {
        assert_eq!(spelled(&read(bytes, &options).unwrap().traces), "?prøve");
    }
}

#[test]
fn unknown_keys_and_roles_are_passed_over() {
    let stored = r#"{"positive": "ok", "later": 1, "columns": {"later": ["x"]}}"#;
    let reading: Schema = serde_json::from_str(stored).unwrap();
    assert_eq!(reading.positive.as_deref(), Some("ok"));
}

//! Logs of events: their order, their phases, their symbols and their labels.

use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{Bad, Clear, Doubtful, check, read_with, spelled};

const PHASES: &str =
    "case,activity,lifecycle:transition,label\nx,a,start,1\nx,a,COMPLETE,1\nx,b,,1\n";
const MARKS: &str = "case,event,time,label\nx,b,2,0\nx,a,1,1\ny,a,1,0\nz,a,1,1\n";
const LOG: &str = "<log><classifier name='Who' keys=\"concept:name 'done by'\"/><trace>\
    <event><string key='concept:name' value='b'/><string key='done by' value='Bo'/><int key='label' value='1'/>\
      <date key='time:timestamp' value='2024-01-01T10:00:00.000+00:00'/><int key='step' value='1'/></event>\
    <event><string key='concept:name' value='a'/><int key='label' value='1'/>\
      <date key='time:timestamp' value='2024-01-01T10:30:00.000+01:00'/><int key='step' value='2'/></event>\
    </trace></log>";

#[rustfmt::skip]
const CLEAR: &[Clear] = &[
    ("newest first", "case,event,timestamp,label\ny,b,3,0\nx,b,2,1\nx,a,1,1\n", "", "-b +a|b"),
    ("equal times", "case,event,time,label\nx,c,1,1\nx,d,2,1\nx,b,1,1\nx,a,1,1\n", "", "+c|b|a|d"),
    ("file order by request", MARKS, "order=file labels=no", "?b|a ?a ?a"),
    ("a named time", "case,event,n,label\nx,b,10,1\nx,a,9,1\n", "time=n", "+a|b"),
    ("a date and a time", "case,event,Date,Time,label\nx,b,2024-03-02,00:01,1\nx,a,2024-03-01,23:59,1\n", "", "+a|b"),
    ("pm4py's two times", "case,event,start_timestamp,time:timestamp,label\nx,b,1,9,1\nx,a,2,3,1\n", "", "+a|b"),
    ("completions", PHASES, "lifecycle=complete", "+a|b"),
    ("joined phases", PHASES, "lifecycle=join", "+a+start|a+COMPLETE|b"),
    ("ignored phases", PHASES, "lifecycle=ignore", "+a|a|b"),
    ("the phase as a column of the symbol", PHASES, "symbol=2 symbol=3", "+a+start|a+COMPLETE|b+"),
    ("one phase for each activity", "case,event,lifecycle,label\nx,a,start,1\nx,b,complete,1\n", "", "+a|b"),
    ("a named phase", "case,event,state,label\nx,a,start,1\nx,a,complete,1\n", "phase=state lifecycle=complete", "+a"),
    ("FlexFringe's parts", "id:host,id:port,symb:verb,symb:path,type\nh,1,a,b,1\nh,2,a,c,0\n", "", "+a+b -a+c"),
    ("any event's label", MARKS, "rule=any", "+a|b -a +a"),
    ("every event's label", MARKS, "rule=all", "-a|b -a +a"),
    ("the last label, by time", MARKS, "rule=last", "-a|b -a +a"),
    ("the last label, by line", MARKS, "rule=last order=file", "+b|a -a +a"),
    ("XES with times and labels on events", LOG, "", "+a|b"),
    ("XES in another attribute's order", LOG, "time=step", "+b|a"),
    ("a classifier", LOG, "classifier=who", "+a+|b+Bo"),
    ("the trace's label beats its events'", "<log><trace><int key='label' value='0'/><event>\
      <string key='concept:name' value='a'/><string key='label' value='Fill in'/></event></trace></log>", "", "-a"),
    ("XES with entities, and in any order", "<log><trace><int key=\"label\" value=\"1\"/>\
      <event><string key=\"concept:name\" value=\"a&amp;b\"/></event><event><string value=\"c\" key=\"concept:name\"/></event>\
      <event><string key=\"Concept:Name\" value=\" d's \" /></event></trace></log>", "", "+a&b|c|d's"),
    ("JSON events", "{\"case_id\":7,\"activity\":\"b\",\"timestamp\":1704067200001,\"label\":1}\n\
      {\"case_id\":7,\"activity\":\"a\",\"timestamp\":1704067200000}\n", "", "+a|b"),
    ("JSON events with own keys", "[{\"run\":\"x\",\"verb\":\"a\",\"code\":200,\"label\":0}]", "case=run symbol=verb symbol=code", "-a+200"),
    ("JSON events with a sequence number", "{\"case\":1,\"event\":\"a\",\"sequence\":1,\"label\":1}", "", "+a"),
];

#[rustfmt::skip]
const DOUBTFUL: &[Doubtful] = &[
    ("a day and month", "case,event,time,label\nx,b,02/03/2024,1\nx,a,01/03/2024,1\n", "", "+b|a", "`time_format`"),
    ("one time of another spelling", "case,event,time,label\nx,b,2,1\nx,a,1,1\ny,a,2024-01-01,0\n", "", "+b|a -a", "line 4"),
    ("a missing time", "case,event,time,label\nx,b,2,1\nx,a,NaT,1\ny,b,2,0\ny,a,1,0\n", "", "+b|a -a|b", "line 3"),
    ("times under another name", "case,event,when,label\nx,b,2024-01-02,1\nx,a,2024-01-01,1\n", "", "+b|a", "\"when\""),
    ("seconds under another name", "case,event,created_at,label\nx,b,1700000002,1\n", "", "+b", "\"created_at\""),
    ("marks on the negative events", "case,event,label\nx,a,0\nx,b,1\ny,a,0\n", "rule=any positive=0", "+a|b +a", "`case_label = all`"),
    ("a format and no times", "case,event,label\nx,a,1\n", "spelled=%Y", "+a", "`time_column`"),
    ("ties in a log that runs backwards", "case,event,time,label\nx,c,2,1\nx,b,1,1\nx,a,1,1\n", "", "+b|a|c", "newest first"),
    ("several phases", PHASES, "", "+a|a|b", "`lifecycle = complete`"),
    ("no phases", MARKS, "lifecycle=complete labels=no", "?a|b ?a ?a", "`lifecycle_column`"),
    ("an id for each record", "[{\"id\":1,\"event\":\"a\"},{\"id\":2,\"event\":\"a\"},{\"id\":3,\"event\":\"a\"}]", "labels=no", "?a ?a ?a", "`case_column`"),
];

#[rustfmt::skip]
const BAD: &[Bad] = &[
    ("a format that does not fit", "case,event,time\nx,a,01/13/2024\n", "spelled=%d/%m/%Y", &["line 2", "01/13/2024"]),
    ("a misspelt time", MARKS, "time=tme", &["tme", "`time_column`"]),
    ("labels that differ", MARKS, "", &["line 3", "`case_label = any`"]),
    ("a misspelt classifier", LOG, "classifier=what", &["what", "Who"]),
    ("a classifier for a table", MARKS, "classifier=who", &["XES"]),
    ("a misspelt part", LOG, "symbol=concept:name symbol=doer", &["doer"]),
    ("a JSON event with no case", "{\"case\":1,\"event\":\"a\"}\n{\"case\":null,\"event\":\"a\"}", "", &["line 2", "case id"]),
];

#[test]
fn each_log_gives_its_traces_its_warning_or_its_message() {
    check(CLEAR, DOUBTFUL, BAD);
}

/// An earlier time, a later one, and the format that they need.
#[rustfmt::skip]
const TIMES: &[(&str, &str, &str)] = &[
    ("9", "10", ""),
    ("-1.5", "1.2e-05", ""),
    ("1700000000000000001", "1700000000000000002", ""),
    ("1700000001", "1700000001.25", ""),
    ("2024-03-01", "2024-03-01 00:00:01", ""),
    ("2024-03-01 10:00", "2024-03-01T10:00:00.000000001", ""),
    ("2024-03-01 10:00:00,120", "2024-03-01 10:00:00,2", ""),
    ("2024-10-27 02:30:00+02:00", "2024-10-27 02:10:00+01:00", ""),
    ("2024-03-01 10:00:00+01", "2024-03-01T09:30:00Z", ""),
    ("2024-03-01 10:00:00 +0100", "2024-03-01 09:30:00 UTC", ""),
    ("20240301T100000Z", "20240302T090000Z", ""),
    ("31/01/2024 10:00", "1/2/2024 9:00", "%d/%m/%Y~%H:%M"),
    ("1/2/24 11:00:00 AM", "1/2/24 1:00:00 PM", "%m/%d/%y~%I:%M:%S~%p"),
    ("31.01.2024", "01.02.2024", "%d.%m.%Y"),
    ("2024/03/01 10:00:00.090", "2024/03/01 10:00:00.1", "%Y/%m/%d~%H:%M:%S.%f"),
    ("01/Mar/2024:10:00:00 +0100", "01/Mar/2024:09:30:00 +00:00", "%d/%b/%Y:%H:%M:%S~%z"),
    ("Feb 29 10:00:00", "Mar  1 09:00:00", "%b~%e~%H:%M:%S"),
    ("9:59:00", "10:00:00", "%H:%M:%S"),
];

#[test]
fn each_spelling_of_time_orders_events() {
    let wrong = TIMES.iter().filter_map(|&(earlier, later, format)| {
        let text = format!("case;event;time;label\nx;b;{later};1\nx;a;{earlier};1\n");
        let flags = if format.is_empty() { "" } else { "spelled=" }.to_owned() + format;
        let has_no_year = format.starts_with("%b~%e") || format.starts_with("%H");
        let expected =
            Vec::from_iter(has_no_year.then_some(deepdfa_formats::Warning::PartialTimes));
        match read_with(&text, &flags)
            .map(|file| (spelled(&file.traces), file.reordered, file.warnings))
        {
            Ok((traces, 1, warnings)) if traces == "+a|b" && warnings == expected => None,
            other => Some(format!("{earlier}: {other:?}")),
        }
    });
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn the_order_of_timed_rows_changes_no_trace() {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let mut row = |time| {
        format!(
            "c{},e{},{time}\n",
            rng.random_range(0..20),
            rng.random_range(0..3)
        )
    };
    let mut rows: Vec<_> = (0..300).map(&mut row).collect();
    let traces = |rows: &[String], flags| {
        let file = read_with(&format!("case,event,time\n{}", rows.concat()), flags).unwrap();
        let mut traces: Vec<_> = spelled(&file.traces)
            .split(' ')
            .map(str::to_owned)
            .collect();
        traces.sort();
        traces
    };
    let expected = traces(&rows, "order=file");
    rows.shuffle(&mut rng);
    assert_eq!(traces(&rows, ""), expected);
    assert_ne!(traces(&rows, "order=file"), expected);
}

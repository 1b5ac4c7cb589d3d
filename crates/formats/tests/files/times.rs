//! The order of events.

use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{Bad, Clear, check, read_with, spelled};

#[rustfmt::skip]
const CLEAR: &[Clear] = &[
    ("ties in a log that runs backwards", "case,event,time\nx,c,2\nx,b,1\nx,a,1\n", "", "?a|b|c"),
    ("times under another name", "case,event,Wann\nx,b,2024-01-02 10:00\nx,a,2024-01-01 10:00\n", "", "?a|b"),
    ("seconds under another name", "case,event,logged_at\nx,b,1700000002\nx,a,1700000001\n", "", "?a|b"),
    ("a day and an hour under other names", "case,event,Tag,Uhr\nx,b,02.01.2024,09:00\nx,a,01.01.2024,10:00\n", "", "?a|b"),
    ("a date beside a usual time", "case,event,event_date,event_time\nx,a,2024-01-01,15:00:00\nx,b,2024-01-02,09:00:00\n", "", "?a|b"),
    ("the parts of a date", "case,event,Month,Date,Time\nx,b,Jul,1,09:00:00\nx,a,Jun,30,20:00:00\n", "", "?a|b"),
    ("the same as numbers", "case,event,year,month,day,time\nx,b,2025,1,1,09:00\nx,a,2024,12,31,10:00\n", "", "?a|b"),
    ("one late row among ties", "case,event,time\nx,a,1\nx,b,1\ny,a,2\ny,b,2\nz,b,4\nz,a,3\n", "", "?a|b ?a|b ?a|b"),
    ("the start of the case beside the time", "case,event,start time,seen_at\nx,b,2024-01-01 09:00,2024-01-01 11:00\nx,a,2024-01-01 09:00,2024-01-01 10:00\n", "", "?a|b"),
    ("a date of two digits, past New Year", "case,event,time\nx,a,30/12/24\nx,b,31/12/24\nx,c,13/01/25\n", "", "?a|b|c"),
    ("a date with no time of day", "case,event,date,time\nx,a,2024-01-01,10:00\nx,b,2024-01-01,\nx,c,2024-01-01,11:00\n", "", "?a|b|c"),
    ("Go's zero time", "case,event,time\nx,a,2024-01-01T10:00:00Z\nx,b,0001-01-01T00:00:00Z\n", "", "?a|b"),
    ("a deadline is no time", "case,event,due\nx,a,2024-01-02 10:00\nx,b,2024-01-01 10:00\n", "", "?a|b"),
    ("a version is no date", "case,event,client\nx,a,1.3.24\nx,b,1.2.24\n", "", "?a|b"),
    ("durations beside a time", "case,event,time,created_at\nx,a,9,2024-01-01 10:00\nx,b,1,2024-01-02 10:00\n", "", "?a|b"),
    ("a finer time beside a date", "case,date,ts,event\nx,2024-03-01,2024-03-01 10:02,b\nx,2024-03-01,2024-03-01 10:01,a\n", "", "?a|b"),
    ("a count", "case,event,step\nx,b,2\nx,c,3\nx,a,1\n", "", "?a|b|c"),
    ("a count breaks ties", "case,event,timestamp,seq\nx,b,5,2\nx,a,5,1\nx,c,6,0\n", "", "?a|b|c"),
    ("so does a column that is named", "case,event,at,n\nx,b,2024-01-01,2\nx,a,2024-01-01,1\nx,c,2024-01-02,0\n", "time=at time=n", "?a|b|c"),
    ("a missing time keeps its place", "case,event,time\nx,a,1\nx,b,NaT\nx,c,2\ny,b,2\ny,a,1\n", "", "?a|b|c ?a|b"),
    ("past midnight", "case,start time,event\nx,23:50,a\nx,00:10,b\n", "", "?a|b"),
    ("past New Year", "case,time,event\nx,Dec 31 23:50:00,a\nx,Jan  1 00:10:00,b\n", "", "?a|b"),
    ("one time for all", "case,event,timestamp\nx,b,1710000000\nx,a,1710000000\n", "", "?b|a"),
    ("a day at midnight beside a time", "case,event,Datum,Uhrzeit\nx,b,2024-03-14 00:00:00.000,10:00:00\nx,a,2024-03-14 00:00:00.000,09:00:00\n", "", "?a|b"),
    ("the same where the day has the usual name", "case,event,Date,Clock\nx,b,3/14/2024 12:00:00 AM,10:00\nx,a,3/14/2024 12:00:00 AM,09:00\n", "", "?a|b"),
    ("a duration beside a day", "case,event,date,took\nx,a,2024-03-14,00:05:00\nx,b,2024-03-14,00:01:00\n", "", "?a|b"),
    ("a count under another name", "case,event,step_num\nx,b,2\nx,a,1\n", "", "?a|b"),
    ("amounts are no order", "case,event,qty\nx,a,7\nx,b,1\nx,c,3\ny,a,2\ny,b,1\n", "", "?a|b|c ?a|b"),
    ("a run that times bear out breaks ties", "case,event,timestamp,n\nx,b,5,2\nx,a,5,1\nx,c,6,3\n", "", "?a|b|c"),
    ("so does one with an order's name", "case,event,timestamp,order\nx,c,5,3\nx,a,5,1\nx,b,5,2\n", "", "?a|b|c"),
    ("a symbol's code does not", "case,event,timestamp,activity_id\nx,a,5,2\nx,b,5,3\nx,c,5,1\n", "", "?a|b|c"),
    ("nor is it a count", "case,event,event_num\nx,a,4624\nx,b,4688\nx,c,4634\n", "", "?a|b|c"),
    ("sizes are no times", "case,event,rss\nx,a,1472136254\nx,b,1854962523\nx,c,1705589001\n", "", "?a|b|c"),
    ("nor are tickets", "case,event,ticket\nx,a,2024-0304-0027\nx,b,2024-0304-0017\n", "", "?a|b"),
    ("so does an order", "case,event,timestamp,_SORTING\nx,b,5,20\nx,a,5,10\nx,c,6,30\n", "", "?a|b|c"),
    ("but none that the times contradict", "case,event,timestamp,order\nx,a,5,3\nx,b,5,2\nx,c,6,1\n", "", "?a|b|c"),
    ("times with no header", "x,b,2024-03-14 10:00\nx,a,2024-03-14 09:00\n", "case=1 symbol=2 header=false", "?a|b"),
    ("a zone that is not known, newest first", "case,event,Received\nx,b,2024-03-14 10:00:00 SGT\nx,a,2024-03-14 09:00:00 SGT\n", "", "?a|b"),
    ("zero for no time", "case,event,time\nx,a,1710000000\nx,b,0\nx,c,1710000001\n", "", "?a|b|c"),
    ("1970 for no time", "case,event,time\nx,a,2024-01-01 10:00\nx,b,1970-01-01 01:00\n", "", "?a|b"),
    ("nanoseconds from zero", "case,event,timestamp\nx,c,1500000000000\nx,a,0\nx,b,60000000000\n", "", "?a|b|c"),
    ("small times that order the cases alike", "case,event,time\nx,b,9\nx,a,0\ny,b,7\ny,a,2\n", "", "?a|b ?a|b"),
];

#[rustfmt::skip]
const BAD: &[Bad] = &[
    ("day or month first", "case,event,time\nx,a,01/02/2024\nx,b,02/01/2024\n", "", &["line", "`time_format = '%d/%m/%Y %H:%M'`"]),
    ("one time of another spelling", "case,event,time\nx,b,2\nx,a,1\ny,a,2024-01-01\n", "", &["line 4", "`time_format`"]),
    ("a zone that is not known", "case,event,timestamp\nx,b,2024-01-01 10:00 XYZ\n", "", &["line 2", "`time_format`"]),
    ("a missing time among others out of order", "case,event,time\nx,b,2\nx,a,NaT\nx,c,3\nx,a,1\n", "", &["line 3", "`file_order`"]),
    ("two times that disagree", "case,event,sent,seen\nx,a,2024-01-01 10:00,2024-01-01 12:00\nx,b,2024-01-01 11:00,2024-01-01 11:30\n", "", &["sent", "seen", "`time_column`"]),
    ("a number that may be an order", "case,event,position\nx,a,2\nx,b,1\n", "", &["position", "`file_order`"]),
    ("a count that repeats", "case,event,step\nx,a,1\nx,b,2\nx,c,1\n", "", &["step", "`file_order`"]),
    ("newest first with one time in each case", "case,event,date\nx,a,2024-01-03\nx,b,2024-01-03\ny,a,2024-01-02\nz,a,2024-01-01\n", "", &["newest first"]),
    ("a date that may be no event's", "case,event,last_login\nx,a,2024-01-02 10:00\nx,b,2024-01-01 10:00\nx,c,2024-01-03 10:00\n", "", &["last_login", "`time_column`"]),
    ("a year of two digits that may come first", "case,event,time\nx,a,24/12/30\nx,b,24/12/31\nx,c,25/01/01\n", "", &["`time_format"]),
    ("months in another language", "case,event,Zeit\nx,a,3. März 2024 10:00\n", "", &["line 2", "`time_format`"]),
    ("a time cut off", "case,event,timestamp\nx,a,1710000000\nx,b,17100", "", &["line 3", "cut off"]),
    ("a run under any name", "case,event,turn\nx,b,2\nx,c,3\nx,a,1\n", "", &["turn", "`time_column`"]),
    ("a run where all times tie", "case,event,timestamp,n\nx,c,5,3\nx,a,5,1\nx,b,5,2\n", "", &["\"n\"", "`time_column`"]),
    ("an id that counts shuffled rows", "case,event,event_id\nx,b,2\nx,a,1\ny,a,1\ny,b,2\n", "", &["event_id", "`time_column`"]),
    ("numbers as large as times", "case,event,Data\nx,b,1710418920\nx,a,1710418320\n", "", &["Data", "`time_column`"]),
    ("durations", "case,event,time\nx,a,120\nx,b,15\nx,c,40\ny,a,95\ny,b,300\ny,c,12\n", "", &["\"time\"", "`file_order`"]),
    ("rounded times", "case,event,timestamp\nx,b,1.71E+12\nx,a,1.71E+12\n", "", &["rounded", "`file_order`"]),
    ("two units", "case,event,timestamp\nx,a,1710000000000\nx,b,1710000001\nx,c,1710000002\n", "", &["line 3", "units"]),
    ("a format and no times", "case,event\nx,a\n", "spelled=%Y", &["`time_column`"]),
];

#[test]
fn each_log_gives_its_order_or_its_message() {
    check(CLEAR, &[], BAD);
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
    ("18.02.2024", "18.02.2024 06:00", "%d.%m.%Y~%H:%M"),
    ("9:59:00", "10:00", ""),
    ("3/14/2024 9:00\u{202f}AM", "3/14/2024 1:00\u{202f}PM", ""),
    ("14/03/2024 11:40:00 a. m.", "14/03/2024 1:22:00 p. m.", ""),
    ("2024/3/14 上午 11:40:00", "2024/3/14 下午 1:22:00", ""),
    ("2024年03月14日 9:00:00", "2024年03月14日 12:22:00", ""),
    ("14.3.2024 9.22.00", "14.3.2024 12.22", ""),
    ("14-MAR-24 10.00.00.000000 AM", "14-MAR-24 01.00.00.000000 PM", ""),
    ("45656,41", "45656,5", ""),
    ("31/01/2024 10:00", "1/2/2024 9:00", ""),
    ("1/31/24 11:00:00 PM", "2/1/24 12:00:01 AM", ""),
    ("1/2/24 11:00 AM", "1/2/24 1:00 PM", ""),
    ("03/04/2024", "03/05/2024", ""),
    ("02.01.2024 23:00", "01.02.2024", ""),
    ("31-01-2024 10:00:00", "01-02-2024 09:00:00", ""),
    ("2024/03/01 9:00:00.5", "2024/03/01 10:00:00.090", ""),
    ("2024-03-01 9:00:00", "2024-03-01 10:00:00", ""),
    ("2024.03.01 10:00", "2024.3.2 9:00", ""),
    ("20240301 10:00:00", "20240302 09:00:00", ""),
    ("31-Jan-24", "1-Feb-24", ""),
    ("31 January 2024 10:00", "1 February 2024 09:00", ""),
    ("Mar 31, 2024 @ 23:59:59.999", "Apr 1, 2024 @ 00:00:00.000", ""),
    ("March 31st 2024, 23:59:59.999", "April 1st 2024, 00:00:00.000", ""),
    ("Monday, April 1, 2024 11:00 AM", "Monday, April 1, 2024 1:00 PM", ""),
    ("[01/Mar/2024:10:00:00 +0100]", "[01/Mar/2024:09:30:00 +0000]", ""),
    ("Fri, 1 Mar 2024 10:00:00 +0100 (CET)", "Fri, 01 Mar 2024 09:30:00 GMT", ""),
    ("Fri Mar  1 10:00:00 2024", "Sat Mar  2 09:00:00.000001 2024", ""),
    ("Fri Mar 01 2024 10:00:00 GMT+0100 (Central European Time)", "Fri Mar 01 2024 09:30:00 GMT+0000", ""),
    ("2024-10-27 02:30:00 CEST", "2024-10-27 02:10:00 CET", ""),
    ("2024-03-01 10:00:00 +0100 CET", "2024-03-01 09:30:00 +0000 UTC", ""),
    ("Feb 29 10:00:00", "Mar  1 09:00:00", ""),
];

#[test]
fn each_spelling_of_time_orders_events() {
    let wrong = TIMES.iter().filter_map(|&(earlier, later, format)| {
        let text = format!("case;event;time;label\nx;b;{later};1\nx;a;{earlier};1\n");
        let flags = if format.is_empty() { "" } else { "spelled=" }.to_owned() + format;
        match read_with(&text, &flags)
            .map(|file| (spelled(&file.traces), file.reordered, file.warnings))
        {
            Ok((traces, 1, warnings)) if traces == "+a|b" && warnings.is_empty() => None,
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

#[test]
fn numbers_that_are_dates_give_true_waits_or_none() {
    let options = deepdfa_formats::ReadOptions {
        keep_waits: true,
        ..Default::default()
    };
    for (column, from, to, expected) in [
        ("timestamp", "20240304085950", "20240304090010", Some(20.0)),
        (
            "timestamp",
            "20240304085959500",
            "20240304090000000",
            Some(0.5),
        ),
        ("date", "20240229", "20240301", Some(86_400.0)),
        ("timestamp", "1709542790000", "1709542810000", Some(20.0)),
        ("date", "45355.25", "45355.75", Some(43_200.0)),
        (
            "timestamp",
            "45355.3748842593",
            "45355.3751157407",
            Some(20.0),
        ),
        ("timestamp", "45355.25", "45355.75", None),
        ("timestamp_ms", "0", "1500", Some(1.5)),
        ("timestamp", "355.25", "355.75", Some(0.5)),
    ] {
        let text = format!("case,event,{column}\nx,a,{from}\nx,b,{to}\n");
        let waits = deepdfa_formats::read(text.as_bytes(), &options)
            .unwrap()
            .times;
        assert_eq!(waits.first().map(|own| own.waits[1]), expected, "{text}");
    }
}

#[test]
fn a_window_of_lines_has_waits_and_keeps_its_order() {
    let options = deepdfa_formats::ReadOptions {
        keep_waits: true,
        ..crate::options("window=3")
    };
    let text = "2024-03-04 08:00:00 up\n2024-03-04 08:00:05 busy\n2024-03-04 08:00:04 down\n";
    let file = deepdfa_formats::read(text.as_bytes(), &options).unwrap();
    assert_eq!(
        (&*spelled(&file.traces), file.times[0].waits[1]),
        ("?up|busy|down", 5.0)
    );
}

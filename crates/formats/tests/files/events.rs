//! Logs of events: their order, their phases, their symbols and their labels.

use crate::{Bad, Clear, Noted, check};

const PHASES: &str =
    "case,activity,lifecycle:transition,label\nx,a,start,1\nx,a,COMPLETE,1\nx,b,,1\n";
const MARKS: &str = "case,event,time,label\nx,b,2,0\nx,a,1,1\ny,a,1,0\nz,a,1,1\n";
const LOG: &str = "<log><classifier name='Who' keys=\"concept:name 'done by'\"/><trace>\
    <event><string key='concept:name' value='b'/><string key='done by' value='Bo'/><int key='label' value='1'/>\
      <date key='time:timestamp' value='2024-01-01T10:00:00.000+00:00'/><int key='step' value='1'/></event>\
    <event><string key='concept:name' value='a'/><int key='label' value='1'/>\
      <date key='time:timestamp' value='2024-01-01T10:30:00.000+01:00'/><int key='step' value='2'/></event>\
    </trace></log>";
const LOOSE: &str = "<log><classifier name='Case' scope='trace' keys='ticket'/>\
    <trace><event><string key='concept:name' value='a'/><int key='ticket' value='1'/><int key='shift' value='1'/></event></trace>\
    <event><string key='concept:name' value='b'/><int key='ticket' value='2'/><int key='shift' value='1'/></event>\
    <event><string key='concept:name' value='c'/><int key='ticket' value='1'/><int key='shift' value='2'/></event></log>";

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
    ("ids as pandas writes them", "case,event\n1,a\n1.0,b\n", "", "?a|b"),
    ("a case that is called Total", "case,event\nTotal,a\nTotal,b\n", "", "?a|b"),
    ("a number that is no total", "case,event\nx,1\nx,b\nx,a\ny,3\n", "", "?1|b|a ?3"),
    ("a mark of failure", "case,event,is_failure\nx,a,0\ny,b,1\n", "", "+a -b"),
    ("a hole in a text log", "10:00:01 made o-1\n\0\0\0\x0010:00:02 paid o-1\n", "pattern=o-\\d", "?made <*>|paid <*>"),
    ("ids that are words", "case,event\nNA,a\nEU,b\n", "", "?a ?b"),
    ("a type that is the events'", "case,event,type\nx,a,Clerk\nx,b,Chief\n", "", "?a|b"),
    ("numbers as pandas writes them", "case,event\nx,1.0\nx,1\nx,TRUE\n", "model=1,True", "?1|1|True"),
    ("`trace` as the id", "trace,event\np/1,a\np/1,b\n", "", "?a|b"),
    ("a later header in another order", "case,event\nx,a\n\u{feff}event,case\nb,x\n", "", "?a|b"),
    ("a shell's table", "+------+-------+\n| case | event |\n+------+-------+\n| x    | a     |\n+------+-------+\n1 row in set (0.00 sec)\n", "", "?a"),
    ("nested keys", "{\"r\":{\"at\":2,\"who\":{\"id\":1},\"what\":\"b\"}}\n{\"r\":{\"at\":1,\"who\":{\"id\":1},\"what\":\"a\"}}", "case=r.who.id symbol=r.what time=r.at", "?a|b"),
    ("usual names, nested", "{\"_source\":{\"case\":1,\"activity\":\"a\"}}", "", "?a"),
    ("XES defaults", "<log><global scope='trace'><int key='label' value='1'/></global><global scope='event'><string key='concept:name' value='a'/>\
      <date key='time:timestamp' value='1970-01-01T00:00:00Z'/></global><trace><event><string key='concept:name' value='b'/>\
      <date key='time:timestamp' value='2024-01-01T00:00:00Z'/></event><event/></trace></log>", "", "+b|a"),
    ("XES's other lifecycle", "<log><trace><event><string key='concept:name' value='a'/><string key='lifecycle:state' value='Open.Running'/></event>\
      <event><string key='concept:name' value='a'/><string key='lifecycle:state' value='Closed.Completed'/></event></trace></log>", "lifecycle=complete", "?a"),
    ("XES events that a classifier groups", LOOSE, "", "?a|c ?b"),
    ("XES regrouped by an attribute of events", LOOSE, "case=shift", "?a|b ?c"),
    ("a classifier's key with spaces", "<log><global scope='event'><string key='Step Name' value='?'/></global><classifier name='W' keys='Step Name'/>\
      <trace><event><string key='Step Name' value='a'/></event></trace></log>", "classifier=w", "?a"),
    ("JSON events with own keys", "[{\"run\":\"x\",\"verb\":\"a\",\"code\":200,\"label\":0}]", "case=run symbol=verb symbol=code", "-a+200"),
    ("JSON events with a sequence number", "{\"case\":1,\"event\":\"a\",\"sequence\":1,\"label\":1}", "", "+a"),
];

#[rustfmt::skip]
const NOTED: &[Noted] = &[
    ("rows with no case", "case,event\nx,a\n-,b\n,b\nNone,b\nx,b\n", "", "?a|b", "3 records with no case id, as on line 3"),
    ("a note under the table", "case,event\nx,a\nx,b\nTotal rows: 2,\n", "", "?a|b", "no symbol, as on line 4"),
    ("an empty trace with a label", "case,event,label\nx,a,1\nx,b,1\ny,,0\n", "labels=no", "?a|b ?", "no symbol"),
    ("a total in any language", "case,event\nx,a\nx,b\nx,a\nSumme,3\n", "", "?a|b|a", "of totals, as on line 5"),
    ("R's missing id", "case,event\n1,a\nNA,b\n1,b\n", "", "?a|b", "1 record with no case id"),
    ("an id of zeros", "{\"trace_id\":\"0000000000000000\",\"event\":\"a\"}\n{\"trace_id\":\"f\",\"event\":\"b\"}\n{\"trace_id\":\"f\",\"event\":\"b\"}", "", "?b|b", "no case id"),
    ("a JSON event with no case", "{\"case\":1,\"event\":\"a\"}\n{\"case\":1,\"event\":\"a\"}\n{\"event\":\"b\"}", "", "?a|a", "line 3"),
    ("an XES event with no name", "<log><trace><event><string key='concept:name' value='a'/></event>\n<event/></trace></log>", "", "?a", "no symbol, as on line 2"),
];

#[rustfmt::skip]
const BAD: &[Bad] = &[
    ("a format that does not fit", "case,event,time\nx,a,01/13/2024\n", "spelled=%d/%m/%Y", &["line 2", "01/13/2024"]),
    ("a misspelt time", MARKS, "time=tme", &["tme", "`time_column`"]),
    ("labels that differ", MARKS, "", &["line 3", "`case_label = any`"]),
    ("a misspelt classifier", LOG, "classifier=what", &["what", "Who"]),
    ("a classifier for a table", MARKS, "classifier=who", &["XES"]),
    ("a misspelt part", LOG, "symbol=concept:name symbol=doer", &["doer"]),
    ("several phases", PHASES, "", &["line 3", "`lifecycle = complete`"]),
    ("phases under another name", "case,event,kind\nx,a,start\nx,a,complete\n", "", &["`lifecycle = complete`"]),
    ("a start and an end", "case,event,status\nx,a,start\nx,a,end\n", "", &["`lifecycle = complete`"]),
    ("records inside a record", "{\"events\": [{\"case\": 1, \"event\": \"a\"}]}", "", &["\"events\"", "list"]),
    ("a table that is lined up", "case  event\n----  -----\n1     open\n", "", &["CSV"]),
    ("no phases", MARKS, "lifecycle=complete labels=no", &["`lifecycle_column`"]),
    ("no completions", "case,event,lifecycle\nx,a,done\n", "lifecycle=complete", &["no event has the phase"]),
    ("an id for each record", "[{\"id\":1,\"event\":\"a\"},{\"id\":2,\"event\":\"a\"},{\"id\":3,\"event\":\"a\"}]", "", &["`case_column`"]),
    ("merged case cells", "case,event\nx,a\n,b\ny,a\n,b\n", "", &["every row"]),
    ("rounded ids", "case;event\n4,50013E+15;a\n", "", &["line 2", "rounded"]),
    ("a later header that lacks a column", "case,event,label\nx,a,1\ncase,event\ny,b\n", "", &["line 3", "label"]),
    ("an XES event in no trace", "<log>\n<event><string key='concept:name' value='a'/></event></log>", "", &["line 2", "outside"]),
];

#[test]
fn each_log_gives_its_traces_its_warning_or_its_message() {
    check(CLEAR, NOTED, BAD);
}

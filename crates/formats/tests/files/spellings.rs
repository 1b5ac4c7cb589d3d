//! Files as people save them: each gives the right traces, or a message that names the cause.

use deepdfa_datasets::Origin;
use deepdfa_formats::{ReadOptions, read};

use crate::{Bad, Clear, Noted, check, gzipped, read_with, spelled};

const TWO: &str = "+a|b -b";

#[rustfmt::skip]
const READ_QUIETLY: &[Clear] = &[
    ("Abbadingo with no header", "1 0\n1 2 a b\n0 1 b\n", "", "+ +a|b -b"),
    ("Abbadingo with tabs", "2\t2\n1\t2\ta\tb\n0\t1\tb\n", "", TWO),
    ("a header that could be a trace", "1 1 1\n1 1 a\n", "", "+a"),
    ("old Mac line ends", "trace,label\rab,1\rb,0\r", "", TWO),
    ("pandas' index", ",trace,label\n0,a b,1.0\n1,b,0.0\n2,a,\n", "", "+a|b -b ?a"),
    ("pandas' booleans", "trace,label\nab,True\nb,False\n", "", TWO),
    ("pandas' lists", "trace,label\n\"['a', 'log in']\",1\n[],0\n['b'],0\n", "", "+a|log in - -b"),
    ("R's missing label", "\"\",\"trace\",\"label\"\n\"1\",\"NA b\",NA\n", "", "?NA|b"),
    ("Excel's separator line", "sep=;\ntrace;label\nab;1\nb;0\n", "", TWO),
    ("the same with no header", "sep=;\nab;1\nb;0\n", "", TWO),
    ("numpy's floats", "trace,label\nab,1.0e+00\nb,0.0e+00\n", "", TWO),
    ("a decimal comma", "trace;label\nab;1,0\nb;0,0\n", "", TWO),
    ("padding", " trace , label \n ab , 1 \n b , 0 \n", "", TWO),
    ("padding round quotes", "label, trace\n1, \"a b\"\n0, \"b\"\n", "", TWO),
    ("padded signs", "+ , ab\n- , b\n", "", TWO),
    ("a title with commas", "Runs, May, all\n\ntrace\tlabel\nab\t1\nb\t0\n", "", TWO),
    ("a title that is a column name", "Trace,\ntrace,label\nab,1\nb,0\n", "", TWO),
    ("two files joined", "trace,label\nab,1\ntrace,label\nb,0\n", "", TWO),
    ("comments", "# runs\ntrace,label\nab,1\n# more\nb,0\n", "", TWO),
    ("a note over two lines", "trace,label,note\nab,1,\"x,\ny\"\nb,0,\n", "", TWO),
    ("`label` beats `type`", "type,trace,label\nx,ab,1\ny,b,0\n", "", TWO),
    ("no header", "ab,1\nb,0\n", "", TWO),
    ("no header, labels first", "+\tab\n-\tb\n", "", TWO),
    ("no header, words of digits", "0\t1\n1\t0\n10\t1\n", "", "+0 -1 +1|0"),
    ("no header, a trace `word`", "word\t1\nb\t0\n", "", "+w|o|r|d -b"),
    ("no header, own labels", "b,fail\nab,pass\na,fail\n", "positive=PASS", "-b +a|b -a"),
    ("numbered columns", "r1,ab,1\nr2,b,0\n", "trace=2 label=3", TWO),
    ("numbered columns under a header", "run,steps,ok\nr1,ab,1\nr2,b,0\n", "trace=2 label=3", TWO),
    ("named columns", "Steps,Outcome\nab,pass\nb,fail\n", "trace=steps label=outcome positive=pass", TWO),
    ("the other class is positive", "trace,label\nab,0\nb,1\n", "positive=0", TWO),
    ("symbols stay text", "trace,label\n007 7 NA 1.10 1.1,1\n", "", "+007|7|NA|1.10|1.1"),
    ("a list by request", "trace;label\na, log in;1\n", "split=list", "+a|log in"),
    ("arrows between symbols", "trace,label\na -> log in,1\n,0\n", "between=->", "+a|log in -"),
    ("words of brackets", "[[]]\t1\n[]]\t0\n", "", "+[|[|]|] -[|]|]"),
    ("one column", "ab\n\nb\n\"\"\n", "labels=no", "?a|b ?b ?"),
    ("one column with a header", "trace\nab\nb\n", "labels=no", "?a|b ?b"),
    ("one column of numbers", "5 22\n5 5 22\n", "labels=no", "?5|22 ?5|5|22"),
    ("one column of bits, by request", "1 0\n1 1 0\n", "labels=no format=table", "?1|0 ?1|1|0"),
    ("labels that are not needed", "trace,label\nab,red\nb,blue\n", "labels=no", "?a|b ?b"),
    ("a model of long symbols", "open,1\n22,0\n", "model=open,2,22", "+open -22"),
    ("a model of characters", "ab,1\nb a,0\nbb,1\n", "model=a,b", "+a|b -b|a +b|b"),
    ("a new symbol for such a model", "1 10,1\n0 1,0\n", "model=0,1", "+1|10 -0|1"),
    ("FlexFringe", "id:case,type:label,symb:event\nx,1,a\ny,0,b\nx,1,b\n", "", TWO),
    ("a label on one event", "Case ID,Activity,Label\nx,a\ny,b,0\nx,b,1\n", "", TWO),
    ("`case` beats `id`", "id,case,event,label\n1,x,a,1\n2,x,b,1\n3,y,b,0\n", "", TWO),
    ("`trace` as the case", "trace,event,label\nx,a,1\nx,b,1\ny,b,0\n", "case=trace", TWO),
    ("JSON strings", "{\"trace\":\"b\",\"label\":0}\n{\"trace\":\"ab b\",\"label\":\"yes\"}\n", "", "-b +ab|b"),
    ("JSON numbers", "{\"Trace\":[1,22],\"Label\":null}\n", "", "?1|22"),
    ("symbols among beliefs", "{\"beliefs\":[\"b\",{\"a\":3,\"b\":1}],\"label\":true}", "", "+b|a"),
    ("an unknown label column", "trace,outcome\nab,1\n", "", "?a|b"),
    ("a footer", "trace,label\nab,1\n1 row\n", "", "+a|b"),
    ("pandas' numbers for a header", "0,1\nopen close,1\nopen,0\n", "", "+open|close -open"),
    ("a sequence number", "case,sequence,event,label\nx,2,b,1\nx,1,a,1\n", "", "+a|b"),
    ("numbers whose count is right", "2 2\n1 1 0\n0 1 1\n", "", "+0 -1"),
    ("nested XES attributes", "<log><trace><event><string key='org' value='x'><string key='concept:name' value='no'/></string>\
      <string key='concept:name' value='a &amp; b'/></event><string key='label' value='Required'/></trace></log>", "", "+a & b"),
];

#[rustfmt::skip]
const READ_WITH_WARNING: &[Noted] = &[
    ("three classes", "trace,label\na,red\nb,green\nc,blue\n", "positive=red", "+a -b -c", "blue"),
    ("no positive", "trace,label\na,fail\n", "positive=pass", "-a", "pass"),
    ("a title and no header", "My runs\t\nab\t1\nb\t0\n", "", TWO, "above the table, as on line 1"),
    ("one symbol typed two ways", "+ Login login", "", "+Login|login", "letter case"),
    ("an event with no symbol", "case,event,label\nx,,1\n", "", "+", "line 2"),
];

#[rustfmt::skip]
const REFUSED: &[Bad] = &[
    ("nothing", " \n\n", "", &["empty"]),
    ("only a header", "trace,label\n", "", &["no traces"]),
    ("binary data", "a\0b", "", &["UTF-8"]),
    ("a bad sign", "+ a\n- b\n* a\n", "", &["line 3", "StaMinA"]),
    ("own names", "steps,ok\nab,1\nb,0\n", "", &["steps", "ok", "`trace_column`"]),
    ("a misspelt column", "trace,label\nab,1\n", "label=lable", &["lable", "`label_column`"]),
    ("two label columns", "trace,class,accepted\nab,1,0\n", "", &["class", "accepted"]),
    ("two columns of bits", "0,1\n1,0\n", "", &["`label_column`"]),
    ("traces or events", "case,sequence,event,label\nx,a b,a,1\n", "", &["sequence", "`symbol_column`"]),
    ("header or data", "x,ab\ny,b\n", "trace=2", &["`header = false`"]),
    ("1 and -1", "trace,label\na,1\nb,-1\n", "", &["line 3", "`positive`"]),
    ("own labels, no header", "a,pass\nb,fail\nab,pass\n", "", &["pass", "fail", "`positive`"]),
    ("a misspelt positive", "trace,label\na,pass\nb,fail\n", "positive=ok", &["ok", "pass"]),
    ("unquoted commas", "label,trace\n\n\n1,a,b\n", "", &["line 4", "quotes"]),
    ("a short row", "trace,label\nab,1\nb\nb,0\n", "", &["line 3"]),
    ("one column under a name of its own", "steps\nopen close\nclose open\n", "", &["line 1", "`header = true`"]),
    ("the same with characters", "name\n0110\n10\n", "", &["`header = true`"]),
    ("bits that may be Abbadingo", "1 0\n0 0\n0 1 1\n1 1 0\n", "", &["`format = table`"]),
    ("an id for each row", "id,run,event,label\n1,x,a,1\n2,x,b,1\n3,y,b,0\n", "", &["`case_column`"]),
    ("an open quote", "label,trace\n1,\"a b\n0,b\n", "", &["line 2", "quote"]),
    ("two labels in a case", "case,event,label\nx,a,1\ny,a,0\nx,b,0\n", "", &["line 4", "line 2"]),
    ("merged case cells", "case,event,label\nx,a,1\n,b,\n", "", &["case id"]),
    ("XES cut short", "<log><trace></trace>\n<trace>", "", &["line 2", "ends"]),
    ("other XML", "<?xml version='1.0'?><html/>", "", &["html"]),
    ("an unnamed event", "<log><trace><event/></trace><trace/></log>", "", &["`symbol_column`"]),
    ("an XML entity", "<!DOCTYPE log [<!ENTITY x SYSTEM 'Cargo.toml'>]><log><trace><event>\
      <string key='concept:name' value='&x;'/></event></trace></log>", "", &["entity"]),
    ("a negative belief", "\n{\"beliefs\":[{\"a\":-1,\"b\":2}]}", "", &["line 2", "0 or more"]),
];

#[test]
fn each_file_gives_its_traces_its_warning_or_its_message() {
    check(READ_QUIETLY, READ_WITH_WARNING, REFUSED);
}

#[test]
fn the_alphabet_is_sorted_with_numbers_by_value() {
    let file = read_with("+ b 10 9 a 007 7", "").unwrap();
    assert_eq!(
        file.traces.alphabet().names(),
        ["007", "7", "9", "10", "a", "b"]
    );
}

#[test]
fn traces_keep_their_id_or_line() {
    let traces = read_with("id,trace,label\n007,a,1\n\n,b,0\n", "")
        .unwrap()
        .traces;
    assert_eq!(traces.origin(0), &Origin::Id("007".into()));
    assert_eq!(traces.origin(1), &Origin::Line(4));
}

#[test]
fn gzip_is_read_and_damage_is_named() {
    let (zipped, options) = (gzipped(b"+ a b\n- b\n"), ReadOptions::default());
    assert_eq!(spelled(&read(&zipped[..], &options).unwrap().traces), TWO);
    let error = read(&zipped[..zipped.len() - 3], &options).unwrap_err();
    assert!(error.to_string().contains("gzip"), "{error}");
}

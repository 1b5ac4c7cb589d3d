//! Cells and records as NumPy, pandas, R and FlexFringe write them, and rows that could be lost.

use crate::{Bad, Clear, Noted, check};

const TWO: &str = "+a|b -b";

#[rustfmt::skip]
const CLEAR: &[Clear] = &[
    ("NumPy's numbers", "trace,label\n[ 5 22],1\n[5],0\n[],0\n", "", "+5|22 -5 -"),
    ("NumPy's single numbers", "trace,label\n[22],1\n[5],0\n", "", "+22 -5"),
    ("NumPy's strings", "trace,label\n['a' 'log in'],1\n['b'],0\n", "", "+a|log in -b"),
    ("NumPy's wrapped lines", "trace,label\n\"['a' 'x,y'\n 'b']\",1\n", "", "+a|x,y|b"),
    ("the same in one column", "trace\n\"[1 2\n 3]\"\n[4]\n", "labels=no", "?1|2|3 ?4"),
    ("NumPy's repr", "trace,label\n\"array(['a', 'b'], dtype='<U1')\",1\n\"array(['b'], dtype=object)\",0\n", "", TWO),
    ("NumPy's scalars", "trace,label\n\"[np.str_('a'), np.str_('b')]\",1\n[np.int64(7)],0\n", "", "+a|b -7"),
    ("an ellipsis in quotes", "trace,label\n['a' '...'],1\n", "", "+a|..."),
    ("PyTorch's tensors", "trace,label\n\"tensor([1, 22])\",1\n", "", "+1|22"),
    ("tuples", "trace,label\n\"('a', 'b')\",1\n\"('b',)\",0\n", "", TWO),
    ("R's vectors", "trace,label\n\"c(\"\"ab\"\", \"\"b\"\")\",1\nab,0\ncharacter(0),0\n", "", "+ab|b -ab -"),
    ("Postgres' arrays", "trace,label\n\"{a,\"\"log in\"\"}\",1\n{b},0\n", "", "+a|log in -b"),
    ("Spark's arrays", "trace,label\n\"[a, log in]\",1\n[log in],0\n", "", "+a|log in -log in"),
    ("JSON's escapes", "trace\tlabel\n[\"\\u00e9\\/\", \"\\ud83d\\ude00\", \"a\\tb\"]\t1\n", "", "+é/|😀|a\tb"),
    ("Python's escapes", "trace\tlabel\n['a\\xa0b', 'it\\'s', u'c']\t1\n", "", "+a\u{a0}b|it's|c"),
    ("words with brackets", "[ a ]\t1\n[ [ a ] b ]\t0\n", "", "+[|a|] -[|[|a|]|b|]"),
    ("tags are not joined", "<a> </a>\t1\n<a> b </a>\t0\n", "", "+<a>|</a> -<a>|b|</a>"),
    ("names with hyphens", "log-in log-out\t1\nlog-in\t0\n", "", "+log-in|log-out -log-in"),
    ("a line a trace, with commas", "a,b,c\nb\na,log in\n", "split=list labels=no", "?a|b|c ?b ?a|log in"),
    ("R's row names", "\"trace\"\t\"label\"\n\"1\"\t\"a b\"\t1\n\"2\"\t\"b\"\t0\n", "", TWO),
    ("R's default spaces", "\"trace\" \"label\"\n\"1\" \"a b\" TRUE\n\"2\" \"b\" FALSE\n", "", TWO),
    ("R with no quotes", "steps\tok\n1\ta b\t1\n2\tb\t0\n", "trace=steps label=ok", TWO),
    ("R's dots in names", "case.concept.name,concept.name,label\nx,a,1\n", "", "+a"),
    ("a separator after each row", "trace\tlabel\n\"1\"\t1\t\n\"2\"\t0\t\n", "", "+1 -2"),
    ("two columns of one value", "case_id,case:concept:name,Activity,concept:name,label\nx,x,a,a,1\n", "", "+a"),
    ("FlexFringe's attributes", "2 2:1\n1 2 a:0.5 b:1.0/x\n0 1 b:0.1\n", "", TWO),
    ("FlexFringe's named attributes", "2:d/size 2:f/x,f/y\n1 2:3.0 a:0.5,1.0 b:1.0,2.0\n0 1:1.0 b:0.1,0.2\n", "", TWO),
    ("colons of a symbol's own", "1 2:1\n1 2 fs:a:-1/10:30 fs:b:red\n", "", "+fs:a|fs:b"),
    ("colons with no attributes", "1 2\n1 1 a:1\n", "", "+a:1"),
    ("a JSON array", "[{\"trace\":[\"a\",\"b\"],\"label\":1},\n{\"trace\":[\"b\"],\"label\":0}]", "", TWO),
    ("indented JSON", "[\n {\n  \"trace\": \"a b\",\n  \"label\": true\n }\n]\n", "", "+a|b"),
    ("JSON pairs", "[[[\"a\", \"b\"], true], [[\"b\"], false]]", "", TWO),
    ("padding in JSON", "{\"trace\":[\" a\",\"b \"],\"label\":1}", "", "+a|b"),
    ("padding in a list", "trace\tlabel\n[' a', 'b ']\t1\n", "", "+a|b"),
    ("a space as a symbol", "{\"trace\":[\"a\",\" \"],\"label\":1}", "", "+a| "),
    ("one accent typed two ways", "+ café cafe\u{301}", "", "+cafe\u{301}|cafe\u{301}"),
    ("an empty symbol", "{\"trace\":[\"a\",\"\"],\"label\":1}", "", "+a"),
    ("a fraction keeps its spelling", "{\"trace\": [1.10, 1.1], \"label\": 1}", "", "+1.10|1.1"),
    ("Python's NaN", "{\"trace\": [\"NaN\"], \"cost\": -Infinity, \"label\": NaN}", "", "?NaN"),
    ("angle brackets", "trace\tlabel\n<a,b>\t1\n<b>\t0\n", "", TWO),
    ("arrows", "trace,label\nlog in -> pay -> log in,1\npay,0\n", "", "+log in|pay|log in -pay"),
    ("tight arrows", "trace,label\nab->cd->ab,1\ncd,0\n", "", "+ab|cd|ab -cd"),
    ("commas", "trace,label\n\"ab,cd,ab\",1\ncd,0\n", "", "+ab|cd|ab -cd"),
    ("semicolons", "trace,label\nab;cd;ab;,1\ncd;,0\n", "", "+ab|cd|ab -cd"),
    ("a line a trace, with commas and no flag", "a,b,c\nb\na,b\na\nb,c,c,a\n", "", "?a|b|c ?b ?a|b ?a ?b|c|c|a"),
    ("commas inside symbols", "trace\tlabel\nf(a,b) g(a,b)\t1\nf(a,b)\t0\n", "", "+f(a,b)|g(a,b) -f(a,b)"),
    ("a mark among characters", "trace,label\n;a;;,1\n;b,0\n", "", "+;|a|;|; -;|b"),
    ("most traces have one event", "open close,1\nopen,0\nclose,0\n", "", "+open|close -open -close"),
    ("a joiner that a model's symbols show", "trace\nab>cd\n", "model=ab,cd", "?ab|cd"),
    ("a column a step", "id,step 2,step 1,label\nx,b,a,1\ny,NA,b,0\n", "", TWO),
    ("the same with short rows", "label,e0,e1\n1,a,b\n0,b\n", "", TWO),
    ("a separator after padded quotes", "label, trace\n1, \"['a', 'b']\"\n0, \"['b']\"\n", "", TWO),
    ("a note that looks like rows, by request", "trace,label,note\nab,1,\"x\nb,0,-\ny\"\n", "separator=,", "+a|b"),
    ("padding that a model has", "{\"trace\":[\"a \"],\"label\":1}", "model=a~", "+a "),
];

#[rustfmt::skip]
const NOTED: &[Noted] = &[
    ("a final stop", "+ open open.", "", "+open|open.", "final stop"),
    ("a row of totals", "trace,label\nab,1\nb,0\nTotal,1\n", "", TWO, "of totals, as on line 4"),
];

#[rustfmt::skip]
const BAD: &[Bad] = &[
    ("an array cut short", "trace,label\n[5],0\n[ 5 22 ... 11  5],1\n", "", &["line 3", "..."]),
    ("a list cut short", "trace,label\n\"['a', 'b', ...]\",1\n", "", &["line 2", "..."]),
    ("a list cut off", "label\ttrace\n1\t['a', 'b']\n1\t['b']\n0\t['a', 'b\n", "", &["line 4", "list"]),
    ("a list of pairs", "trace\tlabel\n[('a', 1), ('b', 2)]\t1\n", "", &["line 2", "list"]),
    ("commas that may be columns", "a,b,c\nb,a,c\n", "", &["`splitting = list`"]),
    ("a spaced joiner", "trace,label\nab > b,1\n", "", &["`symbol_separator = '>'`"]),
    ("a joiner in few traces", "trace,label\nab > b,1\nab,0\nba,0\n", "", &["`symbol_separator = '>'`"]),
    ("a joiner between names that do not recur", "trace,label\nab=>b,1\n", "", &["`symbol_separator = '=>'`"]),
    ("hyphens between names", "trace,label\nab-cd,1\n", "", &["`symbol_separator = '-'`"]),
    ("pluses between names", "trace,label\nopen+close,1\nclose+open,0\n", "", &["`symbol_separator = '+'`"]),
    ("a stray space", "ab,1\nb a,0\nbb,1\n", "", &["`splitting = chars`"]),
    ("a last symbol cut off", "case,label,event\nx,1,quit\ny,0,qu", "", &["line 3", "cut off"]),
    ("the same in StaMinA", "+ quit\n- quit qu", "", &["line 2", "cut off"]),
    ("the same in a cell", "label,trace\n1,quit quit\n0,quit qu", "", &["line 3", "cut off"]),
    ("a last row cut off", "case,event,label\nx,open,1\ny,op", "", &["line 3", "cut off"]),
    ("quotes that close round rows", "trace,label,note\nab,1,\"x\nb,0,-\nba,1,5\"\n", "", &["line 2", "quote"]),
    ("an empty trace column", "trace,label\n,1\n,0\n", "", &["every trace is empty"]),
    ("words saved as numbers", "trace,label\n101.0,1\n11.0,0\n", "", &["leading zeros"]),
    ("SPMF", "1 -1 2 -1 -2\n2 -1 -2\n", "", &["SPMF"]),
    ("a line an event", "open\nclose\n\nopen\nread\nclose\n\nopen\nclose\n", "", &["Texada"]),
    ("a stray comma in every row", "id,trace,label\n1,a,b,1\n2,b,a,0\n", "", &["line 2", "quotes"]),
    ("two columns that differ", "case,activity,concept:name\nx,a,a\nx,a,b\n", "", &["line 3", "`symbol_column`"]),
    ("names with no header", "a,a,1\na,b,0\n", "header=false trace=a label=3", &["no such column"]),
    ("two keys that differ", "{\"trace\":[],\"class\":1,\"accepted\":0}", "", &["`label_column`"]),
    ("two open quotes", "trace,label,note\nab,1,\"see\nb,0,-\nba,1,\"see\nb,0,-\n", "", &["line 2", "quote"]),
    ("cut off inside quotes", "label,trace\n1,\"a b\"\n0,\"b a", "", &["line 3", "quote"]),
    ("a JSON array cut off", "[{\"trace\":[]},\n{\"trace\":[]}", "", &["line 2", "ends"]),
    ("a JSON line cut off", "{\"trace\":[]}\n{\"trace\":[\"a\n{\"trace\":[]}\n", "", &["line 2", "JSON"]),
    ("JSON under a comment", "// runs\n[\n {\n  \"trace\": []\n }\n]", "", &["line 1", "JSON"]),
    ("an array of bare lists", "[[\"a\", \"b\"], [\"b\"]]", "", &["array of objects"]),
    ("pandas' JSON by column", "{\"trace\":{\"0\":[\"a\"]},\"label\":{\"0\":1}}", "", &["orient='records'"]),
    ("a list for each column", "{\"trace\":[\"a b\",\"b\"],\"label\":[1,0]}", "", &["orient='records'"]),
    ("the same for events", "{\"case\":{\"0\":\"x\"},\"activity\":{\"0\":\"a\"}}", "", &["orient='records'"]),
];

#[test]
fn each_cell_and_record_gives_its_traces_its_warning_or_its_message() {
    check(CLEAR, NOTED, BAD);
}

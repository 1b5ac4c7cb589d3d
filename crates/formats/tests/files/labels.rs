//! One odd label never changes the task.

use deepdfa_automata::Kind;

use crate::{Bad, Clear, check, read_with};

#[rustfmt::skip]
const CLEAR: &[Clear] = &[
    ("Python's None", "trace,label\na,True\nb,False\nc,None\n", "", "+a -b ?c"),
    ("Kibana's dash", "trace,label\na,1\nb,0\nc,-\n", "", "+a -b ?c"),
    ("a dash beside a plus", "trace,label\na,+\nb,-\n", "", "+a -b"),
    ("a dash for normal", "trace,label\na,-\nb,KERNEL\n", "positive=-", "+a -b"),
    ("a dash for the other class", "trace,label\na,-\nb,attack\n", "positive=attack", "-a +b"),
    ("None beside two labels of their own", "trace,label\na,pass\nb,fail\nc,None\n", "positive=pass", "+a -b ?c"),
    ("a dash on some events", "case,event,label\nx,a,-\nx,b,true\ny,a,false\n", "", "+a|b -a"),
    ("spellings of one label", "case,event,label\nx,a,1\nx,b,TRUE\ny,a,0.0\n", "", "+a|b -a"),
];

#[rustfmt::skip]
const BAD: &[Bad] = &[
    ("a typing error", "trace,label\na,accept\nb,reject\nc,accept\nd,reject\ne,rejcet\n", "", &["line 6", "rejcet", "`kind = classifier`"]),
    ("a label cut off", "trace,label\na,accept\nb,reject\nc,accept\nd,acce", "", &["line 5", "acce"]),
    ("a sum", "trace,label\na,1\nb,0\nc,1\nd,0\nall,2\n", "", &["line 6"]),
    ("None among classes", "trace,label\na,red\nb,green\nc,blue\nd,None\n", "", &["line 5", "None"]),
];

#[test]
fn each_odd_label_is_missing_or_refused() {
    check(CLEAR, &[], BAD);
}

#[test]
fn a_rare_class_is_one_by_request() {
    let text = "trace,label\na,x\nb,y\nc,x\nd,y\ne,None\n";
    let traces = read_with(text, "kind=classifier").unwrap().traces;
    assert_eq!(
        (traces.kind(), traces.outputs().names().len()),
        (Kind::Classifier, 3)
    );
}

#[test]
fn a_few_strays_beside_a_known_pair_are_no_class() {
    for (pair, third, count, is_class) in [
        (["accept", "reject"], "acept", 3, false),
        (["accept", "reject"], "#NV", 6, false),
        (["1", "0"], "tbd", 6, false),
        (["1", "0"], "2", 6, true),
        (["1", "0"], "2+", 6, true),
        (["positive", "negative"], "neutral", 4, true),
    ] {
        let pairs = format!("a,{}\nb,{}\n", pair[0], pair[1]).repeat(20);
        let text = format!(
            "trace,label\n{pairs}{}",
            format!("c,{third}\n").repeat(count)
        );
        assert_eq!(read_with(&text, "").is_ok(), is_class, "{third}");
    }
}

//! The rules that have a sentence: Declare's templates, and some other simple patterns.

use std::sync::LazyLock;

use super::Acceptor;
use crate::{Symbol, Table};

/// A pattern over the sets of symbols `a`, `b` and `c`, which have none in common.
pub(super) struct Template {
    /// Its symbols are the roles: any other event, and then each set.
    pub acceptor: Acceptor,
    /// `{ac}` stands for the symbols of two sets.
    pub sentence: &'static str,
    /// The same in LTLf. It is empty for parity, which LTLf cannot say.
    pub formula: &'static str,
}

/// A row for each state has the next state for each role, or `-` if that breaks it for good. A trace may
/// not end in a state with `!`. Of two that say the same, the first is used.
#[rustfmt::skip]
const ROWS: &[(&str, &str, &str)] = &[
    ("0-",                "{a} never occurs", "!F {a}"),
    ("01! 11",            "there is at least one {a}", "F {a}"),
    ("01 1-",             "there is at most one {a}", "G({a} -> WX !F {a})"),
    ("01! 1-",            "there is exactly one {a}", "F {a} & G({a} -> WX !F {a})"),
    ("01! 12! 22",        "there are at least two of {a}", "F({a} & X F {a})"),
    ("01 12 2-",          "there are at most two of {a}", "!F({a} & X F({a} & X F {a}))"),
    ("01! 12! 2-",        "there are exactly two of {a}", "F({a} & X F {a}) & !F({a} & X F({a} & X F {a}))"),
    ("-1! 11",            "a trace starts with {a}", "{a}"),
    ("1- 11",             "a trace does not start with {a}", "!{a}"),
    ("-1! 1-",            "a trace starts with {a}, and has no other", "{a} & !X F {a}"),
    ("11 1-",             "{a} comes only at the start", "!X F {a}"),
    ("01! 01",            "a trace ends with {a}", "F({a} & last)"),
    ("01 01!",            "a trace does not end with {a}", "!F({a} & last)"),
    ("01! --",            "a trace ends with {a}, and has no other", "!{a} U ({a} & last)"),
    ("01 --",             "nothing follows {a}", "G({a} -> last)"),
    ("01 0-",             "{a} is never directly followed by {a}", "G({a} -> !X {a})"),
    ("01 10!",            "there is an even number of {a}", ""),
    ("01! 10",            "there is an odd number of {a}", ""),
    ("01- 111",           "each {b} needs an earlier {a}", "{a} R !{b}"),
    ("010 110!",          "each {a} needs a later {b}", "G({a} -> F {b})"),
    ("01- 110",           "each {b} needs an earlier {a}, with no other {b} between", "({a} R !{b}) & G({b} -> WX({a} R !{b}))"),
    ("010 1-0!",          "each {a} needs a later {b}, with no other {a} between", "G({a} -> X(!{a} U {b}))"),
    ("01- 1-0!",          "{a} and {b} take turns, starting with {a} and ending with {b}", "({a} R !{b}) & G({b} -> WX({a} R !{b})) & G({a} -> X(!{a} U {b}))"),
    ("01- 1-0",           "{a} and {b} take turns, starting with {a}", "({a} R !{b}) & G({b} -> WX({a} R !{b})) & G({a} -> WX({b} R !{a}))"),
    ("01- 010",           "each {b} comes directly after {a}", "!{b} & G(X {b} -> {a})"),
    ("010 --0!",          "each {a} is directly followed by {b}", "G({a} -> X {b})"),
    ("01- --0!",          "{a} and {b} come only as a pair, directly in that order", "!{b} & G({a} <-> X {b})"),
    ("010 --0",           "only {b} can directly follow {a}", "G({a} -> WX {b})"),
    ("012 112! 222",      "a trace with {a} also has {b}", "F {a} -> F {b}"),
    ("012 113! 232! 333", "a trace has both {a} and {b}, or neither", "F {a} <-> F {b}"),
    ("012 11- 2-2",       "no trace has both {a} and {b}", "!(F {a} & F {b})"),
    ("012! 11- 2-2",      "a trace has either {a} or else {b}, and not both", "F {a} <-> !F {b}"),
    ("010 11-",           "no {b} comes after {a}", "G({a} -> !F {b})"),
    ("010 01-",           "{a} is never directly followed by {b}", "G({a} -> !X {b})"),
    ("010 1-0",           "between two of {a} there is {b}", "G({a} -> WX({b} R !{a}))"),
    ("01-! 1-2! 2--",     "there is exactly one {a}, and later exactly one {b}", "!({a} | {b}) U ({a} & X(!({a} | {b}) U ({b} & !X F({a} | {b}))))"),
    ("01- 1-2! 2--",      "there is one {a} and later one {b}, or neither", "!F({a} | {b}) | (!({a} | {b}) U ({a} & X(!({a} | {b}) U ({b} & !X F({a} | {b})))))"),
    ("010! 112! 222",     "some {a} has a later {b}", "F({a} & F {b})"),
    ("010! 012! 222",     "some {a} is directly followed by {b}", "F({a} & X {b})"),
    ("01-- 1-2-! 2--0!",  "{a}, then {b}, then {c} come in whole rounds", "({a} R !({b} | {c})) & G({a} -> X(!({a} | {c}) U {b})) & G({b} -> X(!({a} | {b}) U {c})) & G({c} -> WX({a} R !({b} | {c})))"),
    ("01-- 1-10!",        "{a} opens and {c} closes, in turn and ending closed, and {b} comes only while open", "({a} R !({b} | {c})) & G({a} -> X(!{a} U {c})) & G({c} -> WX({a} R !({b} | {c})))"),
    ("01-- 1-10",         "{a} opens and {c} closes, in turn, and {b} comes only while open", "({a} R !({b} | {c})) & G({a} -> WX({c} R !{a})) & G({c} -> WX({a} R !({b} | {c})))"),
    ("01-0 1-0-!",        "{a} opens and {b} closes, in turn and ending closed, and {c} never comes while open", "({a} R !{b}) & G({a} -> X(!({a} | {c}) U {b})) & G({b} -> WX({a} R !{b}))"),
    ("01-0 1-0-",         "{a} opens and {b} closes, in turn, and {c} never comes while open", "({a} R !{b}) & G({a} -> WX({b} R !({a} | {c}))) & G({b} -> WX({a} R !{b}))"),
    ("01--! 1-12! 2---",  "there is one {a} and later one {c}, with any {b} between them", "!({a} | {b} | {c}) U ({a} & X(!({a} | {c}) U ({c} & !X F({a} | {b} | {c}))))"),
    ("0100 11-0",         "between {a} and a later {b} there is {c}", "G({a} -> ({c} R !{b}))"),
    ("01-0 1110",         "each {b} needs an earlier {a}, with no {c} between", "({a} R !{b}) & G({c} -> ({a} R !{b}))"),
    ("0100 110-!",        "each {a} needs a later {b}, with no {c} between", "G({a} -> (!{c} U {b}))"),
    ("0101 --01!",        "each {ac} is directly followed by {bc}", "G({ac} -> X {bc})"),
    ("0101 --01",         "only {bc} can directly follow {ac}", "G({ac} -> WX {bc})"),
    ("01-- 0101",         "each {bc} comes directly after {ac}", "!{bc} & G(X {bc} -> {ac})"),
    ("0101 01--",         "{ac} is never directly followed by {bc}", "G({ac} -> !X {bc})"),
    ("0101 11--",         "no {bc} comes after {ac}", "G({ac} -> !X F {bc})"),
];

pub(super) static TEMPLATES: LazyLock<Vec<Template>> = LazyLock::new(|| {
    let template = |&(rows, sentence, formula): &(&str, _, _)| {
        let rows = Vec::from_iter(rows.split(' '));
        let (dead, roles) = (rows.len(), rows[0].trim_end_matches('!').len());
        let target = |mark: char| mark.to_digit(10).map_or(dead, |state| state as usize);
        let targets = rows.iter().flat_map(|row| row[..roles].chars().map(target));
        let accepting = rows.iter().map(|row| !row.ends_with('!'));
        let acceptor = Acceptor {
            table: Table::new(roles, targets.chain(vec![dead; roles])),
            accepting: accepting.chain([false]).collect(),
        };
        Template {
            acceptor,
            sentence,
            formula,
        }
    };
    ROWS.iter().map(template).collect()
});

impl Template {
    /// The sets that its sentence names, such as `ac`.
    pub fn sets(&self) -> impl Iterator<Item = &str> {
        self.sentence.split(['{', '}']).skip(1).step_by(2)
    }
}

/// Whether a set has the symbols of this role.
pub(super) fn is_in(set: &str, role: Symbol) -> bool {
    set.contains(['-', 'a', 'b', 'c'][usize::from(role)])
}

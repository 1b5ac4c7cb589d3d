//! Rules as LTLf, and as Declare's constraints.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use super::declare::{TEMPLATES, in_ltlf};
use super::ltlf::spelled;
use super::{Conjunct, Syntax};
use crate::alphabet::{is_set, members};
use crate::rules::Acceptor;
use crate::{Alphabet, Automaton, Rule, Symbol};

/// Declare names one activity at a time, so a larger class is left unnamed.
const LARGEST_CLASS: usize = 24;
/// Of the constraints that are chosen for one rule.
const MOST_STATES: usize = 1000;

/// What [`Automaton::to_formula`] gives.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Written {
    /// The contents of the file.
    pub text: String,
    /// The numbers of the rules that it does not say, since no template does.
    pub left_out: Vec<usize>,
}

impl Automaton {
    /// Its rules as LTLf or Declare, each exact on the symbols that it has. A small DFA counts as one rule.
    /// `None` if it has no rules, or the syntax cannot join them as it does.
    pub fn to_formula(&self, syntax: Syntax) -> Option<Written> {
        let (alphabet, has_table) = (&self.alphabet, self.kind() == crate::Kind::Dfa);
        let (each, is_union) = match self.rules() {
            Some(rules) => (rules.each.clone(), rules.is_union && rules.each.len() != 1),
            None if has_table => (self.conjuncts_over(alphabet).ok()?, false),
            None => return None,
        };
        let said = Vec::from_iter(each.iter().map(|rule| match syntax {
            Syntax::Ltlf => rule.in_ltlf(alphabet).map(|own| vec![format!("({own})")]),
            _ => rule.in_declare(alphabet),
        }));
        let left_out = (1..).zip(&said).filter(|own| own.1.is_none());
        let left_out = left_out.map(|own| own.0).collect();
        let (mut lines, mut seen) = (
            Vec::from_iter(said.into_iter().flatten().flatten()),
            BTreeSet::new(),
        );
        lines.retain(|line| seen.insert(line.clone()));
        let text = match syntax {
            Syntax::Ltlf if lines.is_empty() => (!is_union).to_string(),
            Syntax::Ltlf => lines.join(if is_union { " |\n" } else { " &\n" }),
            Syntax::Decl if !is_union => {
                let names = alphabet.names().iter().filter(|name| is_activity(name));
                let declared = names.map(|name| format!("activity {name}"));
                // Declare4Py needs a place for each condition.
                let lines = lines.iter().map(|line| match line.contains(',') {
                    true => format!("{line} | | |"),
                    false => format!("{line} | |"),
                });
                Vec::from_iter(declared.chain(lines)).join("\n")
            }
            _ => return None,
        } + "\n";
        Some(Written { text, left_out })
    }
}

impl Rule {
    fn in_ltlf(&self, alphabet: &Alphabet) -> Option<String> {
        match &self.conjunct {
            Some(Conjunct { syntax, text }) if *syntax == Syntax::Ltlf => Some(text.clone()),
            Some(Conjunct { syntax, text }) if *syntax == Syntax::Decl => {
                Some(in_ltlf(text).ok()?.1)
            }
            _ if !alphabet.lists_all_it_tells_apart() => None,
            _ => self.formula(&|symbols| guard(symbols, alphabet)),
        }
    }

    /// Constraints that it implies, and that together imply it.
    fn in_declare(&self, alphabet: &Alphabet) -> Option<Vec<String>> {
        if let Some(own) = (self.conjunct.as_ref()).filter(|own| own.syntax == Syntax::Decl) {
            return Some(vec![own.text.clone()]);
        } else if !alphabet.lists_all_it_tells_apart() || self.state_count() > Self::MAX_STATES {
            return None;
        }
        // Those that a constraint may name, and one of the others for each class.
        let (mut named, mut unnamed) = (Vec::new(), Vec::new());
        for class in 0..self.class_count() {
            let mut own = self.members(|own| own == class);
            own.retain(|&own| !alphabet.is_open() || members(alphabet.name(own)).count() < 2);
            let is_small = own.len() <= LARGEST_CLASS;
            let (fit, unfit): (Vec<_>, Vec<_>) =
                (own.iter()).partition(|&&own| is_small && is_activity(alphabet.name(own)));
            named.extend(fit);
            unnamed.extend(unfit.first());
        }
        (named.len() <= 4 * LARGEST_CLASS).then_some(())?;
        let symbols: Vec<Symbol> = [named.clone(), unnamed].concat();
        let classes = symbols.iter().map(|&own| self.class_of[usize::from(own)]);
        let own = (self.acceptor.with_columns(&Vec::from_iter(classes))).minimized();

        let mut implied = Vec::new();
        for (name, template, is_binary) in CONSTRAINTS.iter() {
            let pairs = (0..named.len()).flat_map(|a| (0..named.len()).map(move |b| (a, b)));
            for (a, b) in pairs.filter(|(a, b)| *is_binary || a == b) {
                let role = |at| usize::from(at == a) + 2 * usize::from(at == b && *is_binary);
                let roles = Vec::from_iter((0..symbols.len()).map(|at| role(at) as Symbol));
                // Tools differ on an activity that is paired with itself, but for these.
                if (a != b || !is_binary || name.starts_with("Not Chain"))
                    && own.implies(template, 0, &roles)
                {
                    let names = [a, b].map(|at| alphabet.name(named[at]));
                    let names = names[..1 + usize::from(*is_binary)].join(", ");
                    implied.push((format!("{name}[{names}]"), template.with_columns(&roles)));
                }
            }
        }
        fewest(&own, implied)
    }
}

/// Each template over `{}`, `a`, `b` and both, and whether it has a `b`.
static CONSTRAINTS: LazyLock<Vec<(String, Acceptor, bool)>> = LazyLock::new(|| {
    let counts = ["Exactly", "Absence", "Existence"].into_iter();
    let counts = counts.flat_map(|name| ["", "2", "3", "4", "5"].map(|n| format!("{name}{n}")));
    let counts = counts.map(|name| (name, false));
    let others = TEMPLATES.map(|(name, formula)| (name.to_owned(), formula.contains('B')));
    let roles = Alphabet::new(["{}", "a", "b", "{a,b}"]).expect("they differ");
    let compiled = |(name, is_binary): (String, bool)| {
        let line = format!("{name}[{}]", if is_binary { "a, b" } else { "a" });
        let dfa = Automaton::from_formula(&in_ltlf(&line).ok()?.1, Syntax::Ltlf).ok()?;
        Some((name, dfa.over(&roles).acceptor(), is_binary))
    };
    let each = counts.chain(others).map(compiled);
    each.map(|own| own.expect("it is a template")).collect()
});

/// Some of the constraints that say all of a rule, with none to spare.
fn fewest(rule: &Acceptor, implied: Vec<(String, Acceptor)>) -> Option<Vec<String>> {
    let same = Vec::from_iter(0..rule.table.symbols as Symbol);
    let says_all = |said: &Acceptor| said.implies(rule, 0, &same);
    let anything = Acceptor {
        table: crate::Table::one_state(same.len()),
        accepting: vec![true],
    };
    let exact = implied.iter().find(|own| says_all(&own.1));
    if let Some((line, _)) = exact.filter(|_| !says_all(&anything)) {
        return Some(vec![line.clone()]);
    }
    let (mut said, mut chosen) = (anything.clone(), Vec::new());
    for constraint in &implied {
        if !said.implies(&constraint.1, 0, &same) {
            said =
                Some(said.and(&constraint.1)).filter(|own| own.accepting.len() <= MOST_STATES)?;
            chosen.push(constraint);
        }
    }
    says_all(&said).then_some(())?;
    for at in (0..chosen.len()).rev() {
        let mut others = chosen.iter().enumerate().filter(|own| own.0 != at);
        let rest = others.try_fold(anything.clone(), |said, (_, own)| {
            Some(said.and(&own.1)).filter(|own| own.accepting.len() <= MOST_STATES)
        });
        if rest.is_some_and(|rest| says_all(&rest)) {
            chosen.remove(at);
        }
    }
    Some(chosen.into_iter().map(|own| own.0.clone()).collect())
}

fn is_activity(name: &str) -> bool {
    let is_marked = |own: char| own.is_control() || ",[]|{".contains(own);
    !name.is_empty() && name == name.trim() && !name.contains(is_marked)
}

/// A formula that holds at just these symbols.
fn guard(symbols: &[Symbol], alphabet: &Alphabet) -> String {
    let names = alphabet.names().iter();
    let of = |name| match is_set(name) {
        true => Vec::from_iter(members(name)),
        false => vec![name],
    };
    let are_sets = names.clone().any(|name| members(name).next().is_some());
    let propositions = BTreeSet::from_iter(names.flat_map(|name| of(name)));
    let one = |&symbol: &Symbol| match alphabet.name(symbol) {
        name if !are_sets && !is_set(name) => spelled(name),
        _ if propositions.is_empty() => "true".to_owned(),
        name => {
            let sign = |own| if of(name).contains(own) { "" } else { "!" };
            let each = propositions
                .iter()
                .map(|own| sign(own).to_owned() + &spelled(own));
            format!("({})", Vec::from_iter(each).join(" & "))
        }
    };
    match &Vec::from_iter(symbols.iter().map(one))[..] {
        [only] => only.clone(),
        each => format!("({})", each.join(" | ")),
    }
}

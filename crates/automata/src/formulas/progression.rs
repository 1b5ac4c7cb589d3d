//! LTLf to a DFA, by progression (Bacchus and Kabanza, 2000): a state is what the rest of the trace must satisfy.
//!
//! That is a Boolean function of subformulas. As a reduced decision diagram, each function has one number.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};

use super::ltlf::{Formulas, Id, Node};
use super::{MAX_STATES, MAX_WORK};
use crate::rules::Acceptor;
use crate::{Automaton, Rule, Symbol};

/// The diagrams recurse once for each.
const MAX_VARIABLES: usize = 2000;
/// What an operation on diagrams counts as, in steps. It also bounds their memory.
const OPERATION: usize = 8;

type Function = u32;
const FALSE: Function = 0;
const TRUE: Function = 1;

/// The rule of a formula, over symbols at which these propositions hold. `None` past a limit.
pub(super) fn rule(
    formulas: &Formulas,
    root: Id,
    steps: &[Vec<Symbol>],
    work: &mut usize,
) -> Option<Rule> {
    let (ids, variables) = parts_of(formulas, root);
    let place = |id: Id| ids.binary_search(&id).expect("it is a part");
    (variables.len() <= MAX_VARIABLES).then_some(())?;
    let (mut diagrams, ends) = (Diagrams::new(*work + ids.len()), formulas.values(&[]));
    // One more variable says that another step follows.
    let ends = Vec::from_iter(variables.iter().map(|&id| ends[id]).chain([false]));
    let mut later = HashMap::new();
    for (variable, &id) in (0..).zip(&variables) {
        later.insert(id, diagrams.node(variable, FALSE, TRUE));
    }
    let goes_on = diagrams.node(variables.len() as u32, FALSE, TRUE);

    // Steps are in one class if they ask the same of the rest of the trace, for each variable.
    let mentioned = BTreeSet::from_iter(ids.iter().filter_map(|&id| match formulas.nodes[id] {
        Node::Is(proposition) => Some(proposition),
        _ => None,
    }));
    let (mut by_step, mut by_effect) = (HashMap::new(), HashMap::new());
    let (mut effects, mut class_of) = (Vec::new(), Vec::new());
    for step in steps {
        let step = Vec::from_iter(step.iter().filter(|own| mentioned.contains(own)));
        class_of.push(*by_step.entry(step).or_insert_with_key(|step| {
            let mut asked = Vec::with_capacity(ids.len());
            for &id in &ids {
                let of = |id| asked[place(id)];
                asked.push(match formulas.nodes[id] {
                    Node::True => TRUE,
                    Node::Is(proposition) => step.contains(&&proposition).into(),
                    Node::Not(inner) => diagrams.choose(of(inner), FALSE, TRUE),
                    Node::And(left, right) => diagrams.choose(of(left), of(right), FALSE),
                    Node::Next(inner) => diagrams.choose(goes_on, later[&inner], FALSE),
                    Node::Until(left, right) => {
                        let waits = diagrams.choose(of(left), later[&id], FALSE);
                        diagrams.choose(of(right), TRUE, waits)
                    }
                });
            }
            diagrams.work += ids.len();
            let effect = variables.iter().map(|&id| asked[place(id)]).chain([TRUE]);
            let effect = by_effect.entry(Vec::from_iter(effect));
            *effect.or_insert_with_key(|effect| {
                effects.push(effect.clone());
                (effects.len() - 1) as Symbol
            })
        }));
        diagrams.has_time().then_some(())?;
    }

    let diagrams = RefCell::new(diagrams);
    let next = |&state: &Function, class: Symbol| {
        let mut diagrams = diagrams.borrow_mut();
        diagrams.work += OPERATION;
        diagrams.substitute(state, &effects[usize::from(class)], &mut HashMap::new())
    };
    let accepts = |&state: &Function| diagrams.borrow().value(state, &ends);
    let most = MAX_STATES.min(Automaton::MAX_PRODUCT / effects.len());
    let acceptor = Acceptor::reached_from(later[&root], effects.len(), most, next, accepts)?;
    let diagrams = diagrams.into_inner();
    *work = diagrams.work;
    diagrams.has_time().then(|| Rule::of(&class_of, &acceptor))
}

/// A formula's nodes in order, and those that the rest of a trace can be asked to satisfy.
fn parts_of(formulas: &Formulas, root: Id) -> (Vec<Id>, Vec<Id>) {
    let (mut ids, mut variables, mut pending) = (BTreeSet::new(), vec![root], vec![root]);
    while let Some(id) = pending.pop() {
        match formulas.nodes[id] {
            _ if !ids.insert(id) => {}
            Node::True | Node::Is(_) => {}
            Node::Not(inner) => pending.push(inner),
            Node::And(left, right) => pending.extend([left, right]),
            Node::Next(inner) => {
                pending.push(inner);
                variables.push(inner);
            }
            Node::Until(left, right) => {
                pending.extend([left, right]);
                variables.push(id);
            }
        }
    }
    variables.sort_unstable();
    variables.dedup();
    (Vec::from_iter(ids), variables)
}

/// Reduced ordered decision diagrams. Past [`MAX_WORK`] every answer is false, so that the caller soon ends.
struct Diagrams {
    /// Each one's variable, which is above all under it, and the functions where that is false and true.
    nodes: Vec<(Option<u32>, [Function; 2])>,
    numbers: HashMap<(u32, [Function; 2]), Function>,
    chosen: HashMap<[Function; 3], Function>,
    work: usize,
}

impl Diagrams {
    fn new(work: usize) -> Self {
        Self {
            nodes: vec![(None, [FALSE; 2]), (None, [TRUE; 2])],
            numbers: HashMap::new(),
            chosen: HashMap::new(),
            work,
        }
    }

    fn has_time(&self) -> bool {
        self.work <= MAX_WORK
    }

    fn node(&mut self, variable: u32, low: Function, high: Function) -> Function {
        if low == high {
            return low;
        }
        let number = self.numbers.entry((variable, [low, high]));
        *number.or_insert_with(|| {
            self.nodes.push((Some(variable), [low, high]));
            self.nodes.len() as Function - 1
        })
    }

    /// If `test`, then `yes`, and otherwise `no`.
    fn choose(&mut self, test: Function, yes: Function, no: Function) -> Function {
        let all = [test, yes, no];
        match all {
            [TRUE, ..] => return yes,
            [FALSE, ..] => return no,
            [_, TRUE, FALSE] => return test,
            _ if yes == no => return yes,
            _ if !self.has_time() => return FALSE,
            _ => self.work += OPERATION,
        }
        if let Some(&known) = self.chosen.get(&all) {
            return known;
        }
        let nodes = all.map(|own| (own, self.nodes[own as usize]));
        let top = nodes.iter().filter_map(|own| own.1.0).max();
        let [low, high] = [0, 1].map(|side| {
            let branch = |(own, (at, sides)): (_, (_, [_; 2]))| match at == top {
                true => sides[side],
                false => own,
            };
            let [test, yes, no] = nodes.map(branch);
            self.choose(test, yes, no)
        });
        let result = self.node(top.expect("the test is not constant"), low, high);
        self.chosen.insert(all, result);
        result
    }

    /// With a function in place of each variable.
    fn substitute(
        &mut self,
        function: Function,
        effects: &[Function],
        known: &mut HashMap<Function, Function>,
    ) -> Function {
        let (Some(variable), [low, high]) = self.nodes[function as usize] else {
            return function;
        };
        if !self.has_time() {
            return FALSE;
        } else if let Some(&known) = known.get(&function) {
            return known;
        }
        self.work += OPERATION / 2;
        let low = self.substitute(low, effects, known);
        let high = self.substitute(high, effects, known);
        let result = self.choose(effects[variable as usize], high, low);
        known.insert(function, result);
        result
    }

    fn value(&self, mut function: Function, values: &[bool]) -> bool {
        while let (Some(variable), sides) = self.nodes[function as usize] {
            function = sides[usize::from(values[variable as usize])];
        }
        function == TRUE
    }
}

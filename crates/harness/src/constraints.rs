//! Targets that are products of small rules, as people write them.

use deepdfa_automata::{Alphabet, Automaton, Rule, Rules, Table};
use rand::Rng;
use rand::seq::{IndexedRandom, index};

use crate::error::Cause;

const BROKEN: usize = 9;
/// The steps of a branch.
const STEPS: usize = 3;
/// The draws before it gives up on constraints that can all hold.
const MOST_DRAWS: usize = 100;

/// For each state, whether a trace may end there, and where any other symbol, the first and the second lead.
type Template = &'static [(bool, [usize; 3])];

/// Declare's constraints over one symbol or two.
#[rustfmt::skip]
const TEMPLATES: &[Template] = &[
    &[(false, [0, 1, 0]), (true, [1, 1, 1])],                             // existence
    &[(true, [0, 1, 0]), (true, [1, BROKEN, 1])],                         // at most one
    &[(true, [0, 1, BROKEN]), (true, [1, 1, 1])],                         // precedence
    &[(true, [0, 1, 0]), (false, [1, 1, 0])],                             // response
    &[(true, [0, 1, BROKEN]), (true, [1, 1, 0])],                         // alternate precedence
    &[(true, [0, 1, 0]), (false, [1, BROKEN, 0])],                        // alternate response
    &[(true, [0, 1, BROKEN]), (false, [1, BROKEN, 0])],                   // alternate succession
    &[(true, [0, 1, BROKEN]), (true, [0, 1, 0])],                         // chain precedence
    &[(true, [0, 1, 0]), (false, [BROKEN, BROKEN, 0])],                   // chain response
    &[(true, [0, 1, 0]), (true, [1, 1, BROKEN])],                         // not succession
    &[(true, [0, 1, 0]), (true, [0, 1, BROKEN])],                         // not chain succession
    &[(true, [0, 1, 2]), (false, [1, 1, 2]), (true, [2, 2, 2])],          // responded existence
    &[(true, [0, 1, 2]), (true, [1, 1, BROKEN]), (true, [2, BROKEN, 2])], // not co-existence
];

/// This many constraints, each on random symbols. It draws again if they accept nothing.
pub(crate) fn declared(
    count: usize,
    symbols: usize,
    rng: &mut impl Rng,
) -> Result<Automaton, Cause> {
    for _ in 0..MOST_DRAWS {
        let rules = (0..count).map(|_| {
            let template = TEMPLATES.choose(rng).expect("there are some");
            let mut class_of = vec![0; symbols];
            (1..)
                .zip(index::sample(rng, symbols, 2))
                .for_each(|(class, symbol)| class_of[symbol] = class);
            let rows = template.iter().flat_map(|state| state.1).chain([BROKEN; 3]);
            let table = Table::new(3, rows.map(|target| target.min(template.len())));
            Rule::new(
                &class_of,
                table,
                template
                    .iter()
                    .map(|state| state.0)
                    .chain([false])
                    .collect(),
            )
        });
        let dfa = product(rules.collect::<Result<_, _>>()?, symbols)?;
        if dfa.state_count() > 1 {
            return Ok(dfa);
        }
    }
    Err("so many constraints on so few symbols accept nothing".into())
}

/// This many branches in parallel, each with its own steps in order. One more symbol may come anywhere.
pub(crate) fn branches(count: usize) -> Result<Automaton, Cause> {
    let symbols = STEPS * count + 1;
    let branch = |branch: usize| {
        let class = |symbol: usize| {
            if symbol / STEPS == branch {
                1 + symbol % STEPS
            } else {
                0
            }
        };
        let next = |done: usize, class: usize| match class {
            0 => done,
            _ if class == done + 1 => class,
            _ => STEPS + 1,
        };
        let rows = (0..=STEPS + 1).flat_map(|done| (0..=STEPS).map(move |class| next(done, class)));
        let class_of = Vec::from_iter((0..symbols).map(|symbol| class(symbol) as u16));
        Rule::new(
            &class_of,
            Table::new(STEPS + 1, rows),
            (0..=STEPS + 1).map(|done| done == STEPS).collect(),
        )
    };
    product((0..count).map(branch).collect::<Result<_, _>>()?, symbols)
}

fn product(rules: Vec<Rule>, symbols: usize) -> Result<Automaton, Cause> {
    let rules = Automaton::of_rules(Alphabet::numbered(symbols)?, Rules::new(rules, false))?;
    Ok(rules.flattened()?.into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn branches_interleave_and_each_keeps_its_order() {
        let dfa = branches(2).unwrap();
        assert_eq!(dfa.state_count(), 4 * 4 + 1);
        assert!(dfa.accepts(&[0, 3, 6, 4, 1, 5, 2]));
        assert!(!dfa.accepts(&[0, 3, 4, 2, 5, 1]) && !dfa.accepts(&[0, 3, 4, 1, 5]));
    }
}

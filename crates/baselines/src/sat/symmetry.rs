//! Clauses that number the states in breadth-first order.

use deepdfa_learner::Interruption;

use super::solver::{Literal, Solver};

/// Every state has an earlier parent, the first state with a transition to it. Parents never
/// decrease, and children of one parent are ordered by the first symbol that leads to them.
///
/// That makes every state reachable, as it is in a smallest automaton.
pub(super) fn break_symmetry(
    solver: &mut Solver<'_>,
    symbols: usize,
    states: usize,
    transition: impl Fn(usize, usize, usize) -> Literal,
) -> Result<(), Interruption> {
    let pairs = states * (states - 1) / 2;
    solver.plan_clauses(pairs.saturating_mul(4 * symbols + states + 2))?;
    let pair = |from: usize, to: usize| to * (to - 1) / 2 + from;
    let (links, parents) = (solver.grid(pairs, symbols)?, solver.grid(pairs, 1)?);
    // This symbol or an earlier one leads from one state to a later one.
    let linked_by = |from, to, symbol| links.at(pair(from, to), symbol);
    let linked = |from, to| linked_by(from, to, symbols - 1);
    let is_parent = |from, to| parents.at(pair(from, to), 0);

    for to in 1..states {
        solver.add((0..to).map(|from| is_parent(from, to)))?;
        for from in 0..to {
            let by_earlier = |symbol: usize| Some(linked_by(from, to, symbol.checked_sub(1)?));
            for symbol in 0..symbols {
                let (link, direct) = (linked_by(from, to, symbol), transition(symbol, from, to));
                solver.add([-link, direct].into_iter().chain(by_earlier(symbol)))?;
                for cause in by_earlier(symbol).into_iter().chain([direct]) {
                    solver.add([-cause, link])?;
                }
            }

            let parent = is_parent(from, to);
            let rivals = (0..from).map(|earlier| linked(earlier, to));
            solver.add([-parent, linked(from, to)])?;
            solver.add(rivals.clone().chain([-linked(from, to), parent]))?;
            for rival in rivals {
                solver.add([-parent, -rival])?;
            }

            let next = to + 1;
            if next < states {
                for earlier in 0..from {
                    solver.add([-parent, -is_parent(earlier, next)])?;
                }
                for symbol in 0..symbols {
                    let unless = [
                        -parent,
                        -is_parent(from, next),
                        -linked_by(from, next, symbol),
                    ];
                    solver.add(unless.into_iter().chain(by_earlier(symbol)))?;
                }
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use deepdfa_learner::Run;

    use super::*;

    /// The expected numbers are the known counts of initially connected transition tables.
    #[test]
    fn one_numbering_of_each_connected_automaton_is_left() {
        for (symbols, states, expected) in [(2, 2, 12), (2, 3, 216), (2, 4, 5248), (3, 3, 7965)] {
            let mut solver = Solver::new(&Run::new(0), 0);
            let rows = symbols * states;
            let grid = solver.grid(rows, states).unwrap();
            for row in 0..rows {
                solver.add((0..states).map(|to| grid.at(row, to))).unwrap();
                for (a, b) in (0..states).flat_map(|a| (0..a).map(move |b| (a, b))) {
                    solver.add([-grid.at(row, a), -grid.at(row, b)]).unwrap();
                }
            }
            let transition = |symbol, from, to| grid.at(symbol * states + from, to);
            break_symmetry(&mut solver, symbols, states, transition).unwrap();
            let mut found = 0;
            while solver.solve().unwrap() {
                let all = grid.at(0, 0)..grid.at(rows, 0);
                let chosen: Vec<_> = all.filter(|&variable| solver.is_true(variable)).collect();
                solver.add(chosen.iter().map(|variable| -variable)).unwrap();
                found += 1;
            }
            assert_eq!(found, expected);
        }
    }
}

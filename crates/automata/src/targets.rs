use rand::Rng;

use crate::automaton::check_state_count;
use crate::{Alphabet, Automaton, AutomatonError, Emission, Kind, Table};

/// One of Tomita's seven languages over `0` and `1`.
///
/// 1. `1*`
/// 2. `(10)*`
/// 3. no odd run of `0`s comes anywhere after an odd run of `1`s
/// 4. no `000`
/// 5. an even number of `0`s and of `1`s
/// 6. the numbers of `0`s and of `1`s are equal modulo 3
/// 7. `0*1*0*1*`
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Tomita(usize);

impl Tomita {
    /// The language with this number, from 1 to 7.
    pub fn new(number: usize) -> Option<Self> {
        (1..=7).contains(&number).then_some(Self(number))
    }

    /// The seven languages, in order.
    pub fn all() -> impl Iterator<Item = Self> {
        (1..=7).map(Self)
    }

    /// The language's number, from 1 to 7.
    pub fn number(self) -> usize {
        self.0
    }

    /// The language's minimal automaton.
    pub fn dfa(self) -> Automaton {
        // A state is whether it accepts, then where `0` and `1` lead.
        let states: &[(bool, [usize; 2])] = match self.0 {
            1 => &[(true, [1, 0]), (false, [1, 1])],
            2 => &[(true, [2, 1]), (false, [0, 2]), (false, [2, 2])],
            3 => &[
                (true, [0, 1]),
                (true, [2, 0]),
                (false, [3, 4]),
                (true, [2, 3]),
                (false, [4, 4]),
            ],
            4 => &[
                (true, [1, 0]),
                (true, [2, 0]),
                (true, [3, 0]),
                (false, [3, 3]),
            ],
            5 => &[
                (true, [1, 2]),
                (false, [0, 3]),
                (false, [3, 0]),
                (false, [2, 1]),
            ],
            6 => &[(true, [2, 1]), (false, [0, 2]), (false, [1, 0])],
            _ => &[
                (true, [0, 1]),
                (true, [2, 1]),
                (true, [2, 3]),
                (true, [4, 3]),
                (false, [4, 4]),
            ],
        };
        let alphabet = Alphabet::numbered(2).expect("two symbols are within the limit");
        let accepting = states.iter().map(|state| state.0).collect();
        let targets = states.iter().flat_map(|state| state.1);
        let dfa = Automaton::dfa(alphabet, accepting, targets);
        dfa.expect("the tables are complete").minimized()
    }
}

/// A random target as in section 5 of the paper, minimised.
///
/// Each state accepts with probability 1/2 and has one transition to a later state; the other
/// transitions are uniform. That does not make every state reachable, so the result usually has
/// fewer states than were asked for.
pub fn random_target(
    states: usize,
    alphabet: Alphabet,
    rng: &mut impl Rng,
) -> Result<Automaton, AutomatonError> {
    check_state_count(states)?;
    let symbols = alphabet.len();
    let accepting = (0..states).map(|_| rng.random()).collect();
    let mut transitions: Vec<_> = (0..states * symbols)
        .map(|_| rng.random_range(0..states))
        .collect();
    for (state, row) in transitions
        .chunks_mut(symbols.max(1))
        .take(states - 1)
        .enumerate()
    {
        row[rng.random_range(0..symbols)] = rng.random_range(state + 1..states);
    }
    Ok(Automaton::dfa(alphabet, accepting, transitions)?.minimized())
}

/// A target whose outputs and transitions are all drawn uniformly, minimised. Panics if there are
/// no outputs.
pub fn uniform_target(
    kind: Kind,
    states: usize,
    alphabet: Alphabet,
    outputs: Alphabet,
    rng: &mut impl Rng,
) -> Result<Automaton, AutomatonError> {
    check_state_count(states)?;
    let sites = 0..states * kind.sites_per_state(alphabet.len());
    let of_site = sites.map(|_| Some(rng.random_range(outputs.symbols())));
    let emission = Emission::of_kind(kind, alphabet.len(), &outputs, of_site);
    let edges = 0..states * alphabet.len();
    let table = Table::new(alphabet.len(), edges.map(|_| rng.random_range(0..states)));
    Ok(Automaton::new(alphabet, table, emission)?.minimized())
}

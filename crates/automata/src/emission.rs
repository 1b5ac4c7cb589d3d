//! What an automaton gives along a word.

use crate::{Alarms, Alphabet, AutomatonError, Kind, Rules, Symbol, Table};

/// An output's position among [`Emission::names`].
pub type Output = Symbol;

/// How far from 1 a row of probabilities may sum, so that `0.333` three times can be typed.
const ROUNDING: f64 = 0.005;

/// What stands at each [site](Kind::sites_per_state) of a [`Table`]. There is one variant for each [`Kind`].
#[derive(Debug, Clone, PartialEq)]
pub enum Emission {
    /// Whether each state accepts.
    Dfa(Vec<bool>),
    /// The class of each state.
    Classifier(Outputs),
    /// The output of each state.
    Moore(Outputs),
    /// The output of each transition.
    Mealy(Outputs),
    /// How likely each step out of each state is.
    Pdfa(Chances),
    /// The rules that decide in place of the table, which has one state.
    Rules(Rules),
}

/// An automaton holds only finite numbers.
impl Eq for Emission {}

/// Named outputs.
#[derive(Debug, Clone, PartialEq)]
pub struct Outputs {
    /// Their names.
    pub names: Alphabet,
    /// The one at each site, or `None` if it is not known.
    pub of_site: Vec<Option<Output>>,
}

/// What a probabilistic automaton expects.
#[derive(Debug, Clone, PartialEq)]
pub struct Chances {
    /// For each state, one for each symbol and then one for the end.
    pub probabilities: Vec<f64>,
    /// The surprise above which a step is an alarm, in nats. With none, only a step that has no chance is.
    pub threshold: Option<f64>,
    /// What it alarms by, if it was learned. The threshold then only follows from them.
    pub alarms: Option<Box<Alarms>>,
}

impl Emission {
    /// That of any kind, from an output for each site of a table with this many symbols. A DFA accepts
    /// where the output is 1, a probabilistic automaton begins with equal chances, and there are no rules yet.
    pub fn of_kind(
        kind: Kind,
        symbols: usize,
        names: &Alphabet,
        of_site: impl IntoIterator<Item = Option<Output>>,
    ) -> Self {
        let of_site = Vec::from_iter(of_site);
        let outputs = |of_site| Outputs {
            names: names.clone(),
            of_site,
        };
        match kind {
            Kind::Dfa => Self::Dfa(of_site.iter().map(|&output| output == Some(1)).collect()),
            Kind::Classifier => Self::Classifier(outputs(of_site)),
            Kind::Moore => Self::Moore(outputs(of_site)),
            Kind::Mealy => Self::Mealy(outputs(of_site)),
            Kind::Pdfa => Self::Pdfa(Chances {
                probabilities: vec![1.0 / (symbols + 1) as f64; of_site.len() * (symbols + 1)],
                threshold: None,
                alarms: None,
            }),
            Kind::Rules => Self::Rules(Rules::default()),
        }
    }

    /// Its kind.
    #[inline]
    pub fn kind(&self) -> Kind {
        match self {
            Self::Dfa(_) => Kind::Dfa,
            Self::Classifier(_) => Kind::Classifier,
            Self::Moore(_) => Kind::Moore,
            Self::Mealy(_) => Kind::Mealy,
            Self::Pdfa(_) => Kind::Pdfa,
            Self::Rules(_) => Kind::Rules,
        }
    }

    /// The names of the classes or outputs, or of the [two answers](Kind::two_answers).
    pub fn names(&self) -> &Alphabet {
        match self {
            Self::Classifier(outputs) | Self::Moore(outputs) | Self::Mealy(outputs) => {
                &outputs.names
            }
            _ => self.kind().two_answers().expect("it is binary"),
        }
    }

    /// The output at a site. A probabilistic automaton has none, nor have rules.
    #[inline]
    pub fn output(&self, site: usize) -> Option<Output> {
        match self {
            Self::Dfa(accepting) => Some(accepting[site].into()),
            Self::Classifier(outputs) | Self::Moore(outputs) | Self::Mealy(outputs) => {
                outputs.of_site[site]
            }
            Self::Pdfa(_) | Self::Rules(_) => None,
        }
    }

    /// The number of sites, on a table with this many symbols.
    pub(crate) fn sites(&self, symbols: usize) -> usize {
        match self {
            Self::Dfa(accepting) => accepting.len(),
            Self::Classifier(outputs) | Self::Moore(outputs) | Self::Mealy(outputs) => {
                outputs.of_site.len()
            }
            Self::Pdfa(chances) => chances.probabilities.len() / (symbols + 1),
            Self::Rules(_) => 1,
        }
    }

    /// Only what these states emit, in this order.
    pub(crate) fn of_states(&self, states: &[u32], symbols: usize) -> Self {
        if let Self::Pdfa(chances) = self {
            return Self::Pdfa(Chances {
                probabilities: rows_of(&chances.probabilities, symbols + 1, states),
                threshold: chances.threshold,
                alarms: chances.alarms.clone(),
            });
        }
        if let Self::Rules(_) = self {
            return self.clone();
        }
        let width = self.kind().sites_per_state(symbols);
        let sites = states.iter().map(|&state| state as usize * width);
        let outputs = sites.flat_map(|first| (first..first + width).map(|site| self.output(site)));
        Self::of_kind(self.kind(), symbols, self.names(), outputs)
    }

    /// Fails unless it suits this many states of the table.
    pub(crate) fn check(&self, table: &Table, states: usize) -> Result<(), AutomatonError> {
        match self {
            Self::Dfa(_) => Ok(()),
            Self::Classifier(outputs) | Self::Moore(outputs) | Self::Mealy(outputs) => {
                outputs.check(states * self.kind().sites_per_state(table.symbols))
            }
            Self::Pdfa(chances) => chances.check(states, table.symbols + 1),
            Self::Rules(rules) => rules.check(table.symbols),
        }
    }
}

impl Outputs {
    fn check(&self, sites: usize) -> Result<(), AutomatonError> {
        AutomatonError::check_size("the table of outputs", self.of_site.len(), sites)?;
        let outputs = self.names.len();
        match self.of_site.iter().flatten().max().map(|&o| usize::from(o)) {
            Some(output) if output >= outputs => {
                Err(AutomatonError::OutputOutOfRange { output, outputs })
            }
            _ => Ok(()),
        }
    }
}

impl Chances {
    fn check(&self, states: usize, steps: usize) -> Result<(), AutomatonError> {
        let found = self.probabilities.len();
        AutomatonError::check_size("the table of probabilities", found, states * steps)?;
        let is_distribution = |row: &[f64]| {
            row.iter().all(|p| (0.0..=1.0).contains(p))
                && (row.iter().sum::<f64>() - 1.0).abs() <= ROUNDING
        };
        let mut rows = self.probabilities.chunks(steps);
        if let Some(state) = rows.position(|row| !is_distribution(row)) {
            let part = format!("the row of state {state} in `probabilities`");
            return Err(AutomatonError::NotProbabilities { part });
        }
        match self.threshold {
            Some(nats) if !(0.0..f64::INFINITY).contains(&nats) => {
                Err(AutomatonError::BadThreshold(nats))
            }
            _ => Ok(()),
        }
    }
}

/// The rows of these states, from a flat table.
pub(crate) fn rows_of<T: Copy>(table: &[T], width: usize, states: &[u32]) -> Vec<T> {
    let row = |&state: &u32| &table[state as usize * width..][..width];
    states.iter().flat_map(row).copied().collect()
}

/// Why some parts do not make an automaton.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum AutomatonError {
    #[error("the alphabet lists the symbol {0:?} twice")]
    RepeatedSymbol(String),
    #[error("the alphabet has more than {limit} symbols, which is the limit")]
    TooManySymbols { limit: usize },
    #[error("an automaton needs at least one state")]
    NoStates,
    #[error("{states} states are past the limit of {limit}")]
    TooManyStates { states: usize, limit: usize },
    #[error("the initial state {initial} is out of range: the states are 0 to {}", states - 1)]
    InitialOutOfRange { initial: usize, states: usize },
    #[error(
        "the transition from state {state} on {symbol:?} leads to state {target}, \
         which is out of range: the states are 0 to {}", states - 1
    )]
    TargetOutOfRange {
        state: usize,
        symbol: String,
        target: usize,
        states: usize,
    },
    #[error("{part} has {found} entries where {expected} are needed")]
    WrongSize {
        part: String,
        found: usize,
        expected: usize,
    },
    #[error("{part} must hold probabilities, and a distribution must sum to 1")]
    NotProbabilities { part: String },
    #[error("output number {output} is out of range: there are {outputs} outputs, numbered from 0")]
    OutputOutOfRange { output: usize, outputs: usize },
    #[error(
        "state {state} lists symbol number {symbol} as untaken, and the alphabet has {symbols}"
    )]
    UntakenOutOfRange {
        state: usize,
        symbol: usize,
        symbols: usize,
    },
    #[error("the threshold must be a number of nats from 0, not {0}")]
    BadThreshold(f64),
    #[error(
        "its `alarms` are damaged: learn it again, or remove that key to go by `threshold` alone"
    )]
    BadAlarms,
    #[error("{rules} rules are past the limit of {limit}")]
    TooManyRules { rules: usize, limit: usize },
    #[error("rule {0}: {1}")]
    InRule(usize, Box<Self>),
    #[error("it needs a state and a symbol, and may name only the states and classes that it has")]
    BadRule,
    #[error("the symbol {0:?} is in two classes, or not in the alphabet")]
    BadClass(String),
    #[error("the step {0:?} has more of the formula's propositions than the limit of {1} at once")]
    TooManyAtOnce(String, usize),
}

impl AutomatonError {
    pub(crate) fn check_size(part: &str, found: usize, expected: usize) -> Result<(), Self> {
        if found == expected {
            return Ok(());
        }
        let part = part.to_owned();
        Err(Self::WrongSize {
            part,
            found,
            expected,
        })
    }
}

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Alphabet, Automaton, AutomatonError, Dfa, Kind, Output};

const FORMAT: &str = "deepdfa";
const VERSION: u64 = 1;

/// Why a text is not a model file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum ModelFileError {
    #[error("not a valid model file: {0}")]
    Syntax(serde_json::Error),
    #[error("the model's {key} is {found}, and this release reads only {known}")]
    Unknown {
        key: &'static str,
        found: String,
        known: String,
    },
    #[error(transparent)]
    Invalid(#[from] AutomatonError),
    #[error("not a valid model file: missing field `{0}`")]
    Missing(&'static str),
    #[error("this is a {}, where a DFA is needed", .0.title())]
    NotADfa(Kind),
}

/// Read before the rest, so that a later version is refused by name and not for its shape.
#[derive(Serialize, Deserialize)]
struct Header {
    format: Value,
    version: Value,
    #[serde(default)]
    kind: Value,
}

/// A kind has only its own keys for outputs.
#[derive(Serialize, Deserialize)]
struct Table {
    alphabet: Vec<String>,
    initial: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    accepting: Option<Vec<bool>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    outputs: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    state_outputs: Option<Vec<Option<Output>>>,
    transitions: Vec<Vec<usize>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    transition_outputs: Option<Vec<Vec<Option<Output>>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    probabilities: Option<Vec<Vec<f64>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    threshold: Option<f64>,
    /// For each state, the symbols on which no training trace left it.
    #[serde(skip_serializing_if = "Option::is_none")]
    untaken: Option<Vec<Vec<usize>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    endings: Option<Vec<Vec<u64>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    uses: Option<Vec<Vec<u64>>>,
    #[serde(default, skip_serializing_if = "Value::is_null")]
    learned: Value,
}

#[derive(Serialize)]
struct ModelFile {
    #[serde(flatten)]
    header: Header,
    #[serde(flatten)]
    table: Table,
}

impl Dfa {
    /// Reads and validates a model file. Keys that it does not know are ignored.
    pub fn from_json(text: &str) -> Result<Self, ModelFileError> {
        let (automaton, _) = Automaton::from_json(text)?;
        let kind = automaton.kind;
        automaton.into_dfa().ok_or(ModelFileError::NotADfa(kind))
    }

    /// The automaton as a model file.
    pub fn to_json(&self) -> String {
        self.0.to_json(&Value::Null)
    }

    /// The automaton as a model file that also says, under the key `learned`, how it was made.
    pub fn to_json_with_origin(&self, learned: &Value) -> String {
        self.0.to_json(learned)
    }
}

impl Automaton {
    /// Reads and validates a model file of any kind, with its key `learned` or null. Keys that it
    /// does not know are ignored.
    pub fn from_json(text: &str) -> Result<(Self, Value), ModelFileError> {
        let kind = read_kind(text)?;
        let table = serde_json::from_str(text)
            .or_else(|error| without_foreign_keys(text, kind).ok_or(error));
        let table: Table = table.map_err(ModelFileError::Syntax)?;
        let alphabet = Alphabet::new(&table.alphabet)?;
        let (symbols, missing) = (alphabet.len(), ModelFileError::Missing);
        let (states, site_outputs) = match kind {
            Kind::Dfa => {
                let accepting = table.accepting.ok_or(missing("accepting"))?;
                (
                    accepting.len(),
                    accepting.iter().map(|&yes| Some(yes.into())).collect(),
                )
            }
            Kind::Mealy => {
                let rows = table
                    .transition_outputs
                    .ok_or(missing("transition_outputs"))?;
                (
                    rows.len(),
                    flat("transition_outputs", &rows, rows.len(), symbols)?,
                )
            }
            Kind::Pdfa => (table.transitions.len(), vec![None; table.transitions.len()]),
            _ => {
                let outputs = table.state_outputs.ok_or(missing("state_outputs"))?;
                (outputs.len(), outputs)
            }
        };
        let outputs = match kind.two_answers() {
            Some(answers) => answers,
            None => Alphabet::new(table.outputs.ok_or(missing("outputs"))?)?,
        };
        let transitions = flat("transitions", &table.transitions, states, symbols)?;
        let labels = outputs.len();
        let mut automaton = Self::new(
            kind,
            alphabet,
            table.initial,
            transitions,
            outputs,
            site_outputs,
        )?;
        if let Some(rows) = table.untaken {
            automaton = automaton.with_untaken(marks(&rows, states, symbols)?);
        }
        if let Some(rows) = table.endings {
            automaton = automaton.with_endings(flat("endings", &rows, states, labels)?);
        }
        if let Some(rows) = table.uses {
            automaton = automaton.with_uses(flat("uses", &rows, states, symbols)?);
        }
        if kind == Kind::Pdfa {
            let rows = table.probabilities.ok_or(missing("probabilities"))?;
            automaton =
                automaton.with_probabilities(flat("probabilities", &rows, states, symbols + 1)?)?;
            if let Some(threshold) = table.threshold {
                automaton = automaton.with_threshold(threshold)?;
            }
        }
        Ok((automaton, table.learned))
    }

    /// The automaton as a model file. Unless it is null, `learned` says how it was made.
    pub fn to_json(&self, learned: &Value) -> String {
        let (kind, states) = (self.kind, self.states());
        let targets = |state| {
            self.successors(state)
                .iter()
                .map(|next| next.index())
                .collect()
        };
        let untaken = |state| {
            let symbols = self
                .alphabet
                .symbols()
                .filter(|&s| self.is_untaken(state, s));
            symbols.map(usize::from).collect()
        };
        let table = Table {
            alphabet: self.alphabet.names().to_vec(),
            initial: self.initial.index(),
            accepting: (kind == Kind::Dfa)
                .then(|| states.clone().map(|s| self.is_accepting(s)).collect()),
            outputs: (!kind.is_binary()).then(|| self.outputs.names().to_vec()),
            state_outputs: matches!(kind, Kind::Classifier | Kind::Moore)
                .then(|| self.site_outputs.clone()),
            transitions: states.clone().map(targets).collect(),
            transition_outputs: (kind == Kind::Mealy).then(|| self.rows(&self.site_outputs)),
            probabilities: (kind == Kind::Pdfa).then(|| self.rows(&self.chances.probabilities)),
            threshold: self.threshold(),
            untaken: (!self.untaken.is_empty()).then(|| states.map(untaken).collect()),
            endings: (!self.endings.is_empty()).then(|| self.rows(&self.endings)),
            uses: self.has_uses().then(|| self.rows(&self.uses)),
            learned: learned.clone(),
        };
        let header = Header {
            format: FORMAT.into(),
            version: VERSION.into(),
            kind: kind.name().into(),
        };
        let file = ModelFile { header, table };
        serde_json::to_string(&file).expect("every key is a string") + "\n"
    }

    fn rows<T: Clone>(&self, table: &[T]) -> Vec<Vec<T>> {
        self.states()
            .map(|state| self.row(table, state).to_vec())
            .collect()
    }
}

/// The first release ignored these keys, so a DFA's file may use them for something else.
fn without_foreign_keys(text: &str, kind: Kind) -> Option<Table> {
    const LATER_KEYS: [&str; 8] = [
        "outputs",
        "state_outputs",
        "transition_outputs",
        "probabilities",
        "threshold",
        "untaken",
        "endings",
        "uses",
    ];
    let mut keys: Map<_, _> = serde_json::from_str(text)
        .ok()
        .filter(|_| kind == Kind::Dfa)?;
    keys.retain(|key, _| !LATER_KEYS.contains(&&**key));
    serde_json::from_value(keys.into()).ok()
}

fn read_kind(text: &str) -> Result<Kind, ModelFileError> {
    let header: Header = serde_json::from_str(text).map_err(ModelFileError::Syntax)?;
    let unknown = |key, found: &Value, known| ModelFileError::Unknown {
        key,
        found: found.to_string(),
        known,
    };
    for (key, found, known) in [
        ("format", &header.format, Value::from(FORMAT)),
        ("version", &header.version, VERSION.into()),
    ] {
        if *found != known {
            return Err(unknown(key, found, known.to_string()));
        }
    }
    header.kind.as_str().and_then(Kind::named).ok_or_else(|| {
        let names: Vec<_> = Kind::ALL.iter().map(|kind| format!("\"{kind}\"")).collect();
        unknown("kind", &header.kind, names.join(", "))
    })
}

fn check_rows<T>(key: &str, rows: &[T], states: usize) -> Result<(), AutomatonError> {
    AutomatonError::check_size(
        &format!("`{key}`, with a row for each state,"),
        rows.len(),
        states,
    )
}

fn flat<T: Clone>(
    key: &str,
    rows: &[Vec<T>],
    states: usize,
    width: usize,
) -> Result<Vec<T>, AutomatonError> {
    check_rows(key, rows, states)?;
    if let Some(state) = rows.iter().position(|row| row.len() != width) {
        let part = format!("the row of state {state} in `{key}`");
        AutomatonError::check_size(&part, rows[state].len(), width)?;
    }
    Ok(rows.concat())
}

fn marks(rows: &[Vec<usize>], states: usize, symbols: usize) -> Result<Vec<bool>, AutomatonError> {
    check_rows("untaken", rows, states)?;
    let mut marks = vec![false; states * symbols];
    for (state, row) in rows.iter().enumerate() {
        for &symbol in row {
            if symbol >= symbols {
                return Err(AutomatonError::UntakenOutOfRange {
                    state,
                    symbol,
                    symbols,
                });
            }
            marks[state * symbols + symbol] = true;
        }
    }
    Ok(marks)
}

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Alphabet, AutomatonError, Dfa};

const FORMAT: &str = "deepdfa";
const VERSION: u64 = 1;
const KIND: &str = "dfa";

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
}

/// Read before the rest, so that a later version is refused by name and not for its shape.
#[derive(Serialize, Deserialize)]
struct Header {
    format: Value,
    version: Value,
    #[serde(default)]
    kind: Value,
}

impl Header {
    fn current() -> Self {
        Self {
            format: FORMAT.into(),
            version: VERSION.into(),
            kind: KIND.into(),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Table {
    alphabet: Vec<String>,
    initial: usize,
    accepting: Vec<bool>,
    transitions: Vec<Vec<usize>>,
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
        Ok(Self::from_json_with_origin(text)?.0)
    }

    /// The same with the file's key `learned`, or null.
    pub fn from_json_with_origin(text: &str) -> Result<(Self, Value), ModelFileError> {
        let header: Header = serde_json::from_str(text).map_err(ModelFileError::Syntax)?;
        let current = Header::current();
        for (key, found, known) in [
            ("format", header.format, current.format),
            ("version", header.version, current.version),
            ("kind", header.kind, current.kind),
        ] {
            if found != known {
                return Err(ModelFileError::Unknown {
                    key,
                    found: found.to_string(),
                    known: known.to_string(),
                });
            }
        }

        let table: Table = serde_json::from_str(text).map_err(ModelFileError::Syntax)?;
        let alphabet = Alphabet::new(&table.alphabet)?;
        let wrong_size = |part, found, expected| AutomatonError::WrongSize {
            part,
            found,
            expected,
        };
        if table.transitions.len() != table.accepting.len() {
            let part = "`transitions`, with a row for each entry of `accepting`,".to_owned();
            return Err(wrong_size(part, table.transitions.len(), table.accepting.len()).into());
        }
        if let Some(state) = table
            .transitions
            .iter()
            .position(|row| row.len() != alphabet.len())
        {
            let part = format!("the row of state {state} in `transitions`");
            return Err(wrong_size(part, table.transitions[state].len(), alphabet.len()).into());
        }
        let transitions = table.transitions.concat();
        let dfa = Self::new(alphabet, table.initial, table.accepting, transitions)?;
        Ok((dfa, table.learned))
    }

    /// The automaton as a model file.
    pub fn to_json(&self) -> String {
        self.to_json_with_origin(&Value::Null)
    }

    /// The automaton as a model file that also says, under the key `learned`, how it was made.
    pub fn to_json_with_origin(&self, learned: &Value) -> String {
        let row = |state| {
            self.successors(state)
                .iter()
                .map(|target| target.index())
                .collect()
        };
        let table = Table {
            alphabet: self.alphabet().names().to_vec(),
            initial: self.initial().index(),
            accepting: self
                .states()
                .map(|state| self.is_accepting(state))
                .collect(),
            transitions: self.states().map(row).collect(),
            learned: learned.clone(),
        };
        let header = Header::current();
        let file = ModelFile { header, table };
        serde_json::to_string(&file).expect("every key is a string") + "\n"
    }
}

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::alarms::StoredAlarms;
use crate::rules::StoredRule;
use crate::{
    Alphabet, Automaton, AutomatonError, Chances, Emission, Kind, Output, Outputs, Rules, Table,
};

const FORMAT: &str = "deepdfa";
const VERSION: u64 = 1;

/// Why a text is not a model file.
#[derive(Debug, thiserror::Error)]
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
    #[error(
        "the `transitions` are not the product of the `rules`: remove the key `rules`, or make the `kind` \"rules\" to use those alone"
    )]
    OtherRules,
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
#[derive(Default, Serialize, Deserialize)]
struct Body {
    alphabet: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    open: Option<crate::alphabet::Open>,
    #[serde(skip_serializing_if = "Option::is_none")]
    join: Option<Join>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rules: Option<Vec<StoredRule>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rule_endings: Option<[[u64; 2]; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    initial: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    accepting: Option<Vec<bool>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    outputs: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    state_outputs: Option<Vec<Option<Output>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    transitions: Option<Vec<Vec<u32>>>,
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
    #[serde(skip_serializing_if = "Option::is_none")]
    alarms: Option<StoredAlarms>,
    #[serde(default, skip_serializing_if = "Value::is_null")]
    learned: Value,
}

/// How many of the rules a word must keep.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Join {
    All,
    Any,
}

#[derive(Serialize)]
struct ModelFile {
    #[serde(flatten)]
    header: Header,
    #[serde(flatten)]
    body: Body,
}

impl Automaton {
    /// Reads and validates a model file of any kind, with its key `learned` or null. Keys that it
    /// does not know are ignored.
    pub fn from_json(text: &str) -> Result<(Self, Value), ModelFileError> {
        let kind = read_kind(text)?;
        let body: Body = serde_json::from_str(text).map_err(ModelFileError::Syntax)?;
        let alphabet = Alphabet::new(&body.alphabet)?.opened(body.open.clone());
        let is_union = body.join == Some(Join::Any);
        let rules = (body.rules.as_ref()).map(|own| Rules::from_stored(own, is_union, &alphabet));
        let endings = body.rule_endings;
        let rules = rules.transpose()?.map(|rules| Rules { endings, ..rules });
        if kind == Kind::Rules {
            let rules = rules.ok_or(ModelFileError::Missing("rules"))?;
            return Ok((Self::of_rules(alphabet, rules)?, body.learned));
        }
        let transitions = needed("transitions", &body.transitions)?;
        let (symbols, (emission, states)) = (alphabet.len(), body.emission(kind)?);
        let table = Table {
            symbols,
            initial: *needed("initial", &body.initial)?,
            targets: flat("transitions", transitions, states, symbols)?,
        };
        let mut automaton = Self::new(alphabet, table, emission)?;
        if let Some(rows) = body.untaken {
            automaton = automaton.with_untaken(marks(&rows, states, symbols)?);
        }
        if let Some(rows) = body.endings {
            let labels = automaton.outputs().len();
            automaton = automaton.with_endings(flat("endings", &rows, states, labels)?);
        }
        if let Some(rows) = body.uses {
            automaton = automaton.with_uses(flat("uses", &rows, states, symbols)?);
        }
        if let Some(stored) = &body.alarms {
            let alarms = stored.alarms(automaton.alphabet())?;
            automaton = automaton.with_alarms(alarms);
        }
        if let Some(rules) = rules {
            let alone = Self::of_rules(automaton.alphabet.clone(), rules.clone())?;
            if kind == Kind::Dfa && alone.difference(&automaton) != Ok(None) {
                return Err(ModelFileError::OtherRules);
            }
            automaton = automaton.with_rules(rules)?;
        }
        Ok((automaton, body.learned))
    }

    /// The automaton as a model file. Unless it is null, `learned` says how it was made.
    pub fn to_json(&self, learned: &Value) -> String {
        let untaken = |state| {
            let symbols = self.alphabet.symbols();
            let untaken = symbols.filter(|&symbol| self.is_untaken(state, symbol));
            untaken.map(usize::from).collect()
        };
        let support = &self.support;
        let mut body = Body {
            alphabet: self.alphabet.names().to_vec(),
            open: self.alphabet.open.clone(),
            join: (self.rules()).map(|rules| if rules.is_union { Join::Any } else { Join::All }),
            rules: self.rules().map(|rules| rules.stored(&self.alphabet)),
            rule_endings: self.rules().and_then(|rules| rules.endings),
            initial: Some(self.table.initial),
            transitions: Some(self.rows(&self.table.targets)),
            untaken: (support.untaken.as_ref()).map(|_| self.states().map(untaken).collect()),
            endings: support.endings.as_ref().map(|endings| self.rows(endings)),
            uses: support.uses.as_ref().map(|uses| self.rows(uses)),
            learned: learned.clone(),
            ..Body::default()
        };
        match &self.emission {
            Emission::Dfa(accepting) => body.accepting = Some(accepting.clone()),
            Emission::Classifier(outputs) | Emission::Moore(outputs) => {
                body.outputs = Some(outputs.names.names().to_vec());
                body.state_outputs = Some(outputs.of_site.clone());
            }
            Emission::Mealy(outputs) => {
                body.outputs = Some(outputs.names.names().to_vec());
                body.transition_outputs = Some(self.rows(&outputs.of_site));
            }
            Emission::Pdfa(chances) => {
                body.probabilities = Some(self.rows(&chances.probabilities));
                body.threshold = chances.threshold;
                body.alarms = self.alarms().map(|own| own.stored(&self.alphabet));
            }
            Emission::Rules(_) => (body.initial, body.transitions) = (None, None),
        }
        let header = Header {
            format: FORMAT.into(),
            version: VERSION.into(),
            kind: self.kind().name().into(),
        };
        let file = ModelFile { header, body };
        serde_json::to_string(&file).expect("every key is a string") + "\n"
    }

    fn rows<T: Clone>(&self, flat: &[T]) -> Vec<Vec<T>> {
        let width = flat.len() / self.state_count();
        let row = |state| flat[state * width..][..width].to_vec();
        (0..self.state_count()).map(row).collect()
    }
}

impl Body {
    /// With the number of states that it is for.
    fn emission(&self, kind: Kind) -> Result<(Emission, usize), ModelFileError> {
        let symbols = self.alphabet.len();
        let names = || Ok::<_, ModelFileError>(Alphabet::new(needed("outputs", &self.outputs)?)?);
        Ok(match kind {
            Kind::Dfa | Kind::Rules => {
                let accepting = needed("accepting", &self.accepting)?;
                (Emission::Dfa(accepting.clone()), accepting.len())
            }
            Kind::Classifier | Kind::Moore => {
                let of_site = needed("state_outputs", &self.state_outputs)?;
                let emission = Emission::of_kind(kind, symbols, &names()?, of_site.clone());
                (emission, of_site.len())
            }
            Kind::Mealy => {
                let rows = needed("transition_outputs", &self.transition_outputs)?;
                let of_site = flat("transition_outputs", rows, rows.len(), symbols)?;
                let names = names()?;
                (Emission::Mealy(Outputs { names, of_site }), rows.len())
            }
            Kind::Pdfa => {
                let rows = needed("probabilities", &self.probabilities)?;
                let states = needed("transitions", &self.transitions)?.len();
                let chances = Chances {
                    probabilities: flat("probabilities", rows, states, symbols + 1)?,
                    threshold: self.threshold,
                    alarms: None,
                };
                (Emission::Pdfa(chances), states)
            }
        })
    }
}

fn needed<'a, T>(key: &'static str, value: &'a Option<T>) -> Result<&'a T, ModelFileError> {
    value.as_ref().ok_or(ModelFileError::Missing(key))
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

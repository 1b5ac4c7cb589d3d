//! Languages as people state them: LTLf, Declare and regular expressions, to automata and back.

mod declare;
mod ltlf;
mod pattern;
mod progression;
mod writing;

use std::path::Path;

use serde::{Deserialize, Serialize};

pub(crate) use ltlf::Formulas;
pub(crate) use pattern::Pattern;
pub use writing::Written;

use crate::{Alphabet, Automaton, AutomatonError, ProductTooLarge, Rule, Rules};

const MAX_BYTES: usize = 1_000_000;
/// Of one conjunct, before it is minimised.
const MAX_STATES: usize = 20_000;
/// The steps that translating a whole text may take, which is about a second's worth.
const MAX_WORK: usize = 20_000_000;

/// A notation for formulas. Its name is also its files' extension.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Syntax {
    /// Linear temporal logic on finite traces, as LTLf2DFA reads it.
    #[default]
    Ltlf,
    /// Declare4Py's text format, with no data conditions.
    Decl,
    /// The `regex` crate's, matching the whole trace.
    Regex,
}

impl Syntax {
    /// The one that a file's extension stands for, in any letter case.
    pub fn of_path(path: &Path) -> Option<Self> {
        match &*path.extension()?.to_str()?.to_lowercase() {
            "ltlf" => Some(Self::Ltlf),
            "decl" => Some(Self::Decl),
            "regex" => Some(Self::Regex),
            _ => None,
        }
    }
}

/// The conjunct that a rule was made from.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Conjunct {
    pub syntax: Syntax,
    pub text: String,
}

/// Why a formula has no automaton.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum FormulaError {
    #[error("line {line}, column {column}: {problem}: {excerpt}")]
    Syntax {
        line: usize,
        column: usize,
        problem: String,
        /// The text round it, with `<HERE>` at the place.
        excerpt: String,
    },
    #[error("past the limit of {limit} {what}")]
    PastLimit { what: &'static str, limit: usize },
    #[error(
        "the automaton of `{0}` would pass the limit of {MAX_STATES} states, {edges} transitions, or {MAX_WORK} steps to build it", edges = Automaton::MAX_PRODUCT
    )]
    TooLarge(String),
    #[error("a conjunct of {max} states or more needs a flat table, and {0}", max = Rule::MAX_STATES)]
    Product(#[from] ProductTooLarge),
    #[error(transparent)]
    Invalid(#[from] AutomatonError),
}

impl FormulaError {
    /// `at` is a byte of the text.
    fn at(text: &str, at: usize, problem: impl Into<String>) -> Self {
        const AROUND: usize = 40;
        let before = text[..at].rsplit('\n').next().unwrap_or_default();
        let column = before.chars().count();
        let after = text[at..].lines().next().unwrap_or_default().chars();
        let before = before.chars().skip(column.saturating_sub(AROUND));
        let shown = before.chain("<HERE>".chars()).chain(after.take(AROUND));
        Self::Syntax {
            line: text[..at].matches('\n').count() + 1,
            column: column + 1,
            problem: problem.into(),
            excerpt: shown
                .map(|own| if own.is_control() { ' ' } else { own })
                .collect(),
        }
    }

    fn check(what: &'static str, found: usize, limit: usize) -> Result<(), Self> {
        (found <= limit)
            .then_some(())
            .ok_or(Self::PastLimit { what, limit })
    }
}

impl Automaton {
    /// The automaton of a formula, with a rule for each conjunct and an [open](Alphabet::is_open) alphabet.
    /// It is a DFA if that is small, and otherwise [`Kind::Rules`](crate::Kind::Rules).
    ///
    /// ```
    /// use deepdfa_automata::{Automaton, Syntax};
    ///
    /// let model = Automaton::from_formula("G(order -> F pay)", Syntax::Ltlf).unwrap();
    /// assert!(model.accepts_names(["order", "wait", "{pay,ship}"]));
    /// assert!(!model.accepts_names(["pay", "order"]));
    /// ```
    pub fn from_formula(text: &str, syntax: Syntax) -> Result<Self, FormulaError> {
        FormulaError::check("bytes in a formula", text.len(), MAX_BYTES)?;
        let mut formulas = Formulas::default();
        let (conjuncts, most_at_once) = match syntax {
            Syntax::Ltlf => (formulas.conjuncts(text)?, usize::MAX),
            Syntax::Decl => (declare::constraints(text, &mut formulas)?, 1),
            Syntax::Regex => {
                // A stray space would make it an expression over words.
                let pattern = Pattern::new(text.trim())?;
                pattern.check_repeats()?;
                let (alphabet, rule) = pattern.into_rule()?;
                return Ok(Self::conjunction(alphabet, vec![rule])?);
            }
        };
        FormulaError::check("conjuncts", conjuncts.len(), Rules::MAX_RULES)?;
        let alphabet = Alphabet::of_sets(formulas.propositions.names(), most_at_once)?;
        let (steps, mut work) = (formulas.steps(&alphabet), 0);
        let rule = |(text, root): (String, _)| {
            let conjunct = Conjunct { syntax, text };
            let rule = progression::rule(&formulas, root, &steps, &mut work);
            let mut rule = rule.ok_or_else(|| FormulaError::TooLarge(conjunct.shown()))?;
            rule.conjunct = Some(conjunct);
            Ok::<_, FormulaError>(rule)
        };
        let rules = conjuncts.into_iter().map(rule).collect::<Result<_, _>>()?;
        Ok(Self::conjunction(alphabet, rules)?)
    }
}

impl Conjunct {
    /// On one line, and cut short if it would fill a screen.
    pub fn shown(&self) -> String {
        const LONGEST: usize = 300;
        let spelled = |own: char| match own.is_control() {
            true => own.escape_debug().to_string(),
            false => own.to_string(),
        };
        let cut = self.text.chars().nth(LONGEST).map(|_| '…');
        (self.text.chars().take(LONGEST).chain(cut).map(spelled)).collect()
    }
}

//! A model's rules, for people.

use std::fmt;

use deepdfa_datasets::wording::count;
use serde::Serialize;

use crate::{ExportError, ExportFormat, Exported, Model, Rule, RuleCounts, Rules, Syntax, Traces};

/// One rule in words.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct RuleSummary {
    /// From 1.
    pub number: usize,
    /// Its [sentence](Rule::sentence), or else [its transitions](Rule::transitions_in_words).
    pub text: String,
    /// Whether that is a sentence, and not a list of its transitions.
    pub is_sentence: bool,
    /// How some traces met it, if that is known.
    #[serde(flatten)]
    pub counts: Option<RuleCounts>,
}

/// Only the alternate form lists transitions.
impl fmt::Display for RuleSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_shown = self.is_sentence || f.alternate();
        let text = if is_shown {
            &self.text
        } else {
            "(no sentence says this one: export it as a picture or as .txt)"
        };
        write!(f, "{}. {text}", self.number)?;
        self.counts.map_or(Ok(()), |own| {
            let exercised = count(own.exercised as usize, "trace");
            write!(f, " [{exercised} exercised it, {} broke it]", own.broken)
        })
    }
}

impl Model {
    /// The rules that it is, or is the product of, with the counts of its training traces.
    pub fn rules(&self) -> Vec<RuleSummary> {
        self.summaries(|rule| rule.counts)
    }

    /// The same with the counts of these traces. Those with a symbol that it lacks are left out.
    pub fn rules_on(&self, traces: &Traces) -> Vec<RuleSummary> {
        let known = (self.automaton.rules()).map(|_| traces.over(self.automaton.alphabet()).0);
        let words = || {
            known
                .iter()
                .flat_map(|own| own.informative().map(|index| own.word(index)))
        };
        self.summaries(|rule| Some(rule.count(words())))
    }

    /// For each trace, the numbers of the rules that it breaks. A symbol that the model lacks counts as any other event.
    pub fn broken_rules(&self, traces: &Traces) -> Vec<Vec<usize>> {
        let (names, alphabet) = (traces.alphabet().names().iter(), self.automaton.alphabet());
        let ours = Vec::from_iter(names.map(|name| alphabet.symbol(name)));
        let rules = (self.automaton.rules()).filter(|_| !ours.is_empty());
        let rules = rules.map(|own| own.over(&ours, true).each);
        let broken = |index| match (&rules, traces.word(index)) {
            (Some(rules), word) => (1..)
                .zip(rules)
                .filter(|own| !own.1.holds(word))
                .map(|own| own.0)
                .collect(),
            (None, _) => self
                .numbered()
                .filter(|own| !own.1.holds(&[]))
                .map(|own| own.0)
                .collect(),
        };
        (0..traces.len()).map(broken).collect()
    }

    /// The rules in [`ExportFormat::Ltlf`] or [`ExportFormat::Decl`]. One that no template says is an error, or is
    /// left out if `is_partial`. Any other format is whole, as [`Model::export`] gives it.
    pub fn export_formula(
        &self,
        to: ExportFormat,
        is_partial: bool,
    ) -> Result<Exported, ExportError> {
        let syntax = match to {
            ExportFormat::Ltlf => Syntax::Ltlf,
            ExportFormat::Decl => Syntax::Decl,
            _ => return self.export_thinned(to, None),
        };
        let written = self
            .automaton
            .to_formula(syntax)
            .ok_or(ExportError::NoFormula)?;
        let note = match &written.left_out[..] {
            [] => (!self.automaton.alphabet().is_open())
                .then(|| "a formula allows symbols that the model would reject as new".to_owned()),
            _ if self.rules().len() <= written.left_out.len() => {
                return Err(ExportError::NoTemplate(Vec::new()));
            }
            rules if is_partial => Some(format!("it leaves out {}", numbered(rules))),
            _ => return Err(ExportError::NoTemplate(written.left_out)),
        };
        let contents = written.text.into();
        Ok(Exported { contents, note })
    }

    /// A heading and a line for each rule.
    pub(crate) fn rules_in_words(&self) -> Option<String> {
        let heading = heading(self.automaton.rules()?);
        let lines = self.rules().into_iter().map(|rule| format!("{rule:#}\n"));
        Some(format!(
            "{HEADING_START}{heading}.\n{}",
            String::from_iter(lines)
        ))
    }

    fn summaries(&self, counts: impl Fn(&Rule) -> Option<RuleCounts>) -> Vec<RuleSummary> {
        let alphabet = self.automaton.alphabet();
        let summary = |(number, rule): (usize, &Rule)| {
            let sentence = rule.sentence(alphabet);
            RuleSummary {
                number,
                is_sentence: sentence.is_some(),
                text: sentence.unwrap_or_else(|| rule.transitions_in_words(alphabet)),
                counts: counts(rule),
            }
        };
        self.numbered().map(summary).collect()
    }

    fn numbered(&self) -> impl Iterator<Item = (usize, &Rule)> {
        (1..).zip(self.automaton.rules().into_iter().flat_map(|own| &own.each))
    }
}

/// Such as `rules 2, 5`.
pub(crate) fn numbered(rules: &[usize]) -> String {
    let numbers = Vec::from_iter(rules.iter().map(usize::to_string)).join(", ");
    format!("rule{} {numbers}", if rules.len() == 1 { "" } else { "s" })
}

pub(crate) const HEADING_START: &str = "A trace is ";

/// Such as `accepted if it keeps all of these`.
pub(crate) fn heading(rules: &Rules) -> &'static str {
    match (rules.is_union, rules.each.is_empty()) {
        (false, false) => "accepted if it keeps all of these",
        (true, false) => "accepted if it keeps any of these",
        (false, true) => "accepted whatever it does, since there are no rules",
        (true, true) => "rejected whatever it does, since there are no rules",
    }
}

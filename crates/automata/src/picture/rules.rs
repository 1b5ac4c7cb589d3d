//! Rules one under another: a sentence where there is one, and otherwise a small picture.

use super::labels::wrapped_at;
use super::{Panel, Picture};
use crate::{Automaton, Rule, Rules};

const LINE_CHARS: usize = 90;
/// A formula with no more conjuncts has each one's automaton under its text.
const DRAWN_CONJUNCTS: usize = 12;

impl Automaton {
    pub(super) fn picture_of_rules(&self, rules: &Rules) -> Picture {
        let panel =
            |(number, rule): (usize, &Rule)| {
                let sentence = rule.sentence(&self.alphabet);
                let mut title = wrapped_at(
                    &format!(
                        "Rule {number}{}",
                        sentence
                            .as_ref()
                            .map(|text| format!(": {text}"))
                            .unwrap_or_default()
                    ),
                    LINE_CHARS,
                );
                title.extend(rule.counts.map(|own| {
                    format!("(exercised by {}, broken by {})", own.exercised, own.broken)
                }));
                let is_translated = rule.conjunct.is_some() && rules.each.len() <= DRAWN_CONJUNCTS;
                let drawing = (sentence.is_none() || is_translated)
                    .then(|| rule.to_dfa(&self.alphabet).picture(0));
                Panel { title, drawing }
            };
        let panels = Vec::from_iter((1..).zip(&rules.each).map(panel));
        let legend = [
            (
                !rules.is_union,
                "A trace is accepted if it keeps every rule.",
            ),
            (
                rules.is_union,
                "A trace is accepted if it keeps any one rule.",
            ),
            (
                panels.iter().any(|panel| panel.drawing.is_some()),
                "A trace may end in a double circle. A symbol with no arrow breaks the rule.",
            ),
        ];
        Picture {
            initial: None,
            nodes: Vec::new(),
            arrows: Vec::new(),
            legend: legend
                .iter()
                .filter(|note| note.0)
                .map(|note| note.1.to_owned())
                .collect(),
            thinning: None,
            panels,
        }
    }
}

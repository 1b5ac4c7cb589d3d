//! Rules as a model file has them.

use serde::{Deserialize, Serialize};

use super::{Rule, RuleCounts, Rules};
use crate::formulas::Conjunct;
use crate::{Alphabet, AutomatonError, Symbol, Table};

/// Its table has a column for the symbols that are in no class, and then one for each class. It starts in state 0.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredRule {
    /// For people. It is worked out anew when it is needed.
    #[serde(skip_deserializing)]
    text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    conjunct: Option<Conjunct>,
    classes: Vec<Vec<String>>,
    accepting: Vec<bool>,
    transitions: Vec<Vec<u32>>,
    #[serde(flatten)]
    counts: Option<RuleCounts>,
}

impl Rules {
    pub(crate) fn stored(&self, alphabet: &Alphabet) -> Vec<StoredRule> {
        let stored = |rule: &Rule| {
            let names = |class| {
                let members = rule.members(|own| own == class).into_iter();
                members
                    .map(|symbol| alphabet.name(symbol).to_owned())
                    .collect()
            };
            let rows = rule.acceptor.table.targets.chunks(rule.class_count());
            StoredRule {
                text: (rule.sentence(alphabet))
                    .unwrap_or_else(|| rule.transitions_in_words(alphabet)),
                conjunct: rule.conjunct.clone(),
                classes: (1..rule.class_count()).map(names).collect(),
                accepting: rule.acceptor.accepting.clone(),
                transitions: rows.map(<[_]>::to_vec).collect(),
                counts: rule.counts,
            }
        };
        self.each.iter().map(stored).collect()
    }

    pub(crate) fn from_stored(
        stored: &[StoredRule],
        is_union: bool,
        alphabet: &Alphabet,
    ) -> Result<Self, AutomatonError> {
        let (rules, limit) = (stored.len(), Self::MAX_RULES);
        if rules > limit {
            return Err(AutomatonError::TooManyRules { rules, limit });
        }
        let each = (1..).zip(stored).map(|(number, stored)| {
            let in_rule = |cause| AutomatonError::InRule(number, Box::new(cause));
            stored.rule(alphabet).map_err(in_rule)
        });
        let each = each.collect::<Result<_, _>>()?;
        Ok(Self::new(each, is_union))
    }
}

impl StoredRule {
    fn rule(&self, alphabet: &Alphabet) -> Result<Rule, AutomatonError> {
        let (mut class_of, columns) = (vec![0; alphabet.len()], self.classes.len() + 1);
        if columns > Alphabet::MAX_SYMBOLS {
            return Err(AutomatonError::BadRule);
        }
        for (class, names) in (1..=Symbol::MAX).zip(&self.classes) {
            for name in names {
                let own = alphabet
                    .listed(name)
                    .map(|symbol| &mut class_of[usize::from(symbol)]);
                let own = own.filter(|own| **own == 0);
                *own.ok_or_else(|| AutomatonError::BadClass(name.clone()))? = class;
            }
        }
        for row in &self.transitions {
            AutomatonError::check_size("a row of `transitions`", row.len(), columns)?;
        }
        let targets = self.transitions.iter().flatten().map(|&to| to as usize);
        let mut rule = Rule::new(
            &class_of,
            Table::new(columns, targets),
            self.accepting.clone(),
        )?;
        (rule.counts, rule.conjunct) = (self.counts, self.conjunct.clone());
        Ok(rule)
    }
}

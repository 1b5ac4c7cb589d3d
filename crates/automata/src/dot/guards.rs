//! Edges that carry conditions on propositions, such as `a & ~b`, as LTLf2DFA writes them.

use std::collections::{HashMap, HashSet};

use super::DotError;
use crate::formulas::Formulas;
use crate::{Alphabet, Automaton};

/// The name of the graphs of MONA, and so of LTLf2DFA.
pub(super) const MONA: &str = "MONA_DFA";
/// The most symbols times parts of guards.
const MAX_WORK: usize = 200_000_000;

/// Each guard, and the symbols at which it holds.
pub(super) struct Guards<'g> {
    pub alphabet: Alphabet,
    pub symbols: HashMap<&'g str, Vec<usize>>,
}

impl<'g> Guards<'g> {
    /// `None` unless all these labels are guards, and the graph's name or one of them shows that they are meant so.
    /// `sources` has the state that each label's edge leaves.
    pub fn of(
        name: &str,
        labels: &[&'g str],
        sources: &[usize],
        most_at_once: usize,
    ) -> Result<Option<Self>, DotError> {
        let is_bits = |label: &&str| label.chars().all(|own| "01X, \n".contains(own));
        if name == MONA && labels.iter().all(is_bits) {
            return Err(DotError::Mona);
        }
        // Alone, `!send` may be an output, and `R&D` a name.
        let all = HashSet::<&str>::from_iter(labels.iter().copied());
        let is_a_guard = |label: &&str| {
            ["~", "¬", " & ", "&&", "&!", "!("]
                .iter()
                .any(|mark| label.contains(mark))
                || label
                    .strip_prefix('!')
                    .is_some_and(|own| all.contains(own.trim()))
        };
        // A symbol `true` would come with a symbol `false`, and seldom be a state's only way on.
        let mut has_only_true = HashMap::new();
        for (source, &label) in sources.iter().zip(labels) {
            *has_only_true.entry(source).or_insert(true) &= label == "true";
        }
        let is_sure = name == MONA
            || has_only_true.values().any(|&own| own)
                && !all.iter().any(|own| own.eq_ignore_ascii_case("false"));
        if !is_sure && !all.iter().any(is_a_guard) {
            return Ok(None);
        }
        let (mut formulas, mut guards) = (Formulas::default(), HashMap::new());
        for &label in labels {
            // That is how Spot spells it.
            let text = if label == "1" { "true" } else { label };
            match formulas.parse(text, true) {
                Ok(id) => guards.insert(label, (id, Vec::new())),
                Err(cause) if is_sure => return Err(DotError::Guard(cause)),
                Err(_) => return Ok(None),
            };
        }
        let alphabet = Alphabet::of_sets(formulas.propositions.names(), most_at_once)?;
        let (what, limit) = ("edges times sets of propositions", Automaton::MAX_PRODUCT);
        if labels.len() * alphabet.len() > limit {
            return Err(DotError::PastLimit { what, limit });
        }
        let (what, limit) = ("operators in guards times sets of propositions", MAX_WORK);
        if formulas.values(&[]).len() * alphabet.len() > limit {
            return Err(DotError::PastLimit { what, limit });
        }
        for (symbol, step) in formulas.steps(&alphabet).iter().enumerate() {
            let values = formulas.values(step);
            let holding = guards.values_mut().filter(|own| values[own.0]);
            holding.for_each(|own| own.1.push(symbol));
        }
        let symbols = guards
            .into_iter()
            .map(|(label, own)| (label, own.1))
            .collect();
        Ok(Some(Self { alphabet, symbols }))
    }
}

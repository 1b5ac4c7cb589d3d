//! How often some rules would be wrong on new traces for want of evidence on what each symbol does.

use deepdfa_automata::{Rules, Symbol};

use super::conjunction::Conjunction;
use super::draft::Draft;
use super::examples::Examples;
use crate::context::Context;

/// The share of the traces that the rules would get wrong if each were left out in turn, and the columns that rest on it
/// chosen anew by their posterior. `None` if a rule is too large to edit.
pub(crate) fn errors_if_left_out(
    context: &Context<'_>,
    rules: &Rules,
    bits_per_error: f64,
) -> Option<f64> {
    let examples = Examples::new(context, rules.is_union);
    let mut conjunction = Conjunction::new(&examples, |_| false);
    for rule in &rules.each {
        let rule = if rules.is_union {
            &rule.complement()
        } else {
            rule
        };
        conjunction.add(&examples, Draft::of_rule(rule, examples.symbols)?, &mut 0);
    }
    let (alone, mut errors) = (Vec::from_iter(0..examples.symbols as Symbol), 0.0);
    for _ in &rules.each {
        let draft = conjunction.remove(0);
        let open = conjunction.open(&examples);
        let now = open.judged(draft.clone(), &mut 0);
        let rule_bits = now.draft.bits();
        open.each_edit(&now, &alone, alone.len(), &mut 0, |_, edits| {
            let (mut lost, mut total) = (0.0, 0.0);
            for edit in edits {
                let wrong = ((edit.kept[0] - now.kept[0]) - (edit.kept[1] - now.kept[1])).abs();
                let weight = libm::exp2(
                    rule_bits - edit.rule_bits - (wrong - 1.0).max(0.0) * bits_per_error,
                );
                (lost, total) = (lost + weight * wrong, total + weight);
            }
            errors += lost / total;
        });
        conjunction.add(&examples, draft, &mut 0);
    }
    Some(errors / (examples.totals[0] + examples.totals[1]))
}

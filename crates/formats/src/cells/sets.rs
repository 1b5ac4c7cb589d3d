//! A step that is a set of propositions. It is one symbol, whose name lists them in order, as `{door,key}` does.

use std::collections::BTreeSet;

use super::lists;
use crate::Problem;

pub(crate) fn name_of(propositions: &[String]) -> Result<String, Problem> {
    let set = BTreeSet::from_iter(propositions.iter().map(|own| own.trim()));
    match set
        .iter()
        .find(|own| own.is_empty() || own.contains([',', '{', '}']))
    {
        Some(bad) => Err(Problem::unexpected(
            "a proposition, which is text with no comma or brace",
            bad,
        )),
        None => Ok(format!("{{{}}}", Vec::from_iter(set).join(","))),
    }
}

/// Visits the steps of a cell such as `{door, key} {}`.
pub(super) fn visit_run(
    cell: &str,
    mut visit: impl FnMut(&str) -> Result<(), Problem>,
) -> Result<(), Problem> {
    for step in cell.split_inclusive('}') {
        let step = step.trim_start_matches(|c: char| c.is_whitespace() || ",;|-=>→".contains(c));
        if !(step.starts_with('{') && step.ends_with('}')) {
            return Err(Problem::unexpected("sets, such as {a,b} {}", cell));
        }
        let mut propositions = Vec::new();
        lists::visit_items(step, true, |name| {
            propositions.push(name.to_owned());
            Ok(())
        })?;
        visit(&name_of(&propositions)?)?;
    }
    Ok(())
}

/// The propositions of a symbol, if it is named as their set is.
pub(crate) fn members(name: &str) -> Option<Vec<String>> {
    let inner = name.strip_prefix('{')?.strip_suffix('}')?;
    let members = Vec::from_iter(inner.split_terminator(',').map(str::to_owned));
    name_of(&members)
        .is_ok_and(|own| own == name)
        .then_some(members)
}

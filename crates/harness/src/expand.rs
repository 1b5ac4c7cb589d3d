//! One `[[problems]]` or `[[methods]]` entry to the plain tables that it stands for.

use toml::{Table, Value};

use crate::Profile;
use crate::error::Cause;

/// A grid past this is a mistake.
const MAX_COMBINATIONS: usize = 100_000;

/// The type of a key that [`expand`] removes. An entry declares those keys so that the message for
/// a mistyped one lists them; one that is still there is misplaced.
pub(crate) enum Expanded {}

impl<'de> serde::Deserialize<'de> for Expanded {
    fn deserialize<D: serde::Deserializer<'de>>(_: D) -> Result<Self, D::Error> {
        Err(serde::de::Error::custom("this key cannot be nested here"))
    }
}

/// Applies, in this order: the defaults, the entry, one of its `cases`, one combination of `vary`.
/// Each layer is cut down to the profile first. Then fills in each `{key}`.
pub(crate) fn expand(
    defaults: &Table,
    entry: &Table,
    profile: Profile,
) -> Result<Vec<Table>, Cause> {
    let mut base = at_profile(defaults, profile)?;
    merge(&mut base, at_profile(entry, profile)?);
    let cases: Vec<Table> = take(&mut base, "cases")?.unwrap_or_else(|| vec![Table::new()]);

    let mut expanded = Vec::new();
    for case in cases {
        let mut table = base.clone();
        merge(&mut table, at_profile(&case, profile)?);
        for combination in combinations(take(&mut table, "vary")?.unwrap_or_default())? {
            let mut table = table.clone();
            merge(&mut table, combination);
            let values = table.clone();
            fill_in(&mut table, &values)?;
            expanded.push(table);
        }
    }
    Ok(expanded)
}

/// Tables merge key by key; any other value replaces.
pub(crate) fn merge(base: &mut Table, changes: Table) {
    for (key, change) in changes {
        match (base.get_mut(&key), change) {
            (Some(Value::Table(inner)), Value::Table(change)) => merge(inner, change),
            (_, change) => drop(base.insert(key, change)),
        }
    }
}

/// An entry is the full protocol. `standard` cuts it down, and `quick` cuts that down further.
fn at_profile(entry: &Table, profile: Profile) -> Result<Table, Cause> {
    let mut table = entry.clone();
    let standard = take(&mut table, "standard")?;
    let quick = take(&mut table, "quick")?;
    let cuts = match profile {
        Profile::Paper => [None, None],
        Profile::Standard => [standard, None],
        Profile::Quick => [standard, quick],
    };
    for cut in cuts.into_iter().flatten() {
        merge(&mut table, cut);
    }
    Ok(table)
}

fn take<T: serde::de::DeserializeOwned>(table: &mut Table, key: &str) -> Result<Option<T>, Cause> {
    let value = table.remove(key).map(Value::try_into).transpose();
    value.map_err(|error| format!("`{key}`: {error}").into())
}

/// Every way to take one value from each list.
fn combinations(grid: Table) -> Result<Vec<Table>, Cause> {
    let mut tables = vec![Table::new()];
    for (key, choices) in grid {
        let choices = match choices {
            Value::Array(values) if !values.is_empty() => values,
            Value::Table(inner) => combinations(inner)?.into_iter().map(Value::Table).collect(),
            other => {
                return Err(
                    format!("`vary` needs values for `{key}`, in a list, not {other}").into(),
                );
            }
        };
        if tables.len() * choices.len() > MAX_COMBINATIONS {
            return Err(format!("`vary` makes over {MAX_COMBINATIONS} combinations").into());
        }
        let with = |table: &Table, choice: &Value| {
            let mut table = table.clone();
            table.insert(key.clone(), choice.clone());
            table
        };
        tables = tables
            .iter()
            .flat_map(|table| choices.iter().map(|choice| with(table, choice)))
            .collect();
    }
    Ok(tables)
}

/// Replaces each `{key}` or `{table.key}` in a text by that value. `{instance}` is left for later.
fn fill_in(table: &mut Table, values: &Table) -> Result<(), Cause> {
    for (_, value) in table.iter_mut() {
        match value {
            Value::Table(inner) => fill_in(inner, values)?,
            Value::String(text) => *text = filled(text, values)?,
            _ => {}
        }
    }
    Ok(())
}

fn filled(template: &str, values: &Table) -> Result<String, Cause> {
    let (mut text, mut rest) = (String::new(), template);
    while let Some((before, after)) = rest.split_once('{')
        && let Some((path, after)) = after.split_once('}')
    {
        let mut keys = path.split('.');
        let first = keys.next().and_then(|key| values.get(key));
        text += before;
        match keys.fold(first, |value, key| value?.get(key)) {
            Some(Value::String(value)) => text += value,
            Some(value) => text += &value.to_string(),
            None if path == "instance" => text += "{instance}",
            None => {
                let known = values.keys().cloned().collect::<Vec<_>>().join(", ");
                return Err(format!(
                    "`{{{path}}}` in {template:?} is not one of the entry's keys: {known}"
                )
                .into());
            }
        }
        rest = after;
    }
    Ok(text + rest)
}

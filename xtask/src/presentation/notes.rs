//! The small print under a table or figure.

use anyhow::Result;

use super::Runs;
use super::key::{ADDITION, Key};
use super::status::MARKS;

/// The profile, the data, and each method's variants, seeds and limits.
pub fn protocol(runs: &Runs, keys: &[Key]) -> Result<Vec<String>> {
    let data = match runs.distinct("source")?[..] {
        ["files"] => "data from files",
        ["sampled"] => "sampled data",
        _ => "sampled data and files",
    };
    let mut notes = vec![format!(
        "Profile {}, on {data}.",
        runs.distinct("profile")?.join(" and ")
    )];
    for method in runs.made()?.split(&[Key::Method])? {
        let listed = |column| -> Result<String> {
            let values = method
                .distinct(column)?
                .into_iter()
                .map(|text| text.trim_end_matches(".0"));
            Ok(values.collect::<Vec<_>>().join(" or "))
        };
        let time = match listed("time_limit")?.as_str() {
            "inf" => "with no time limit and up to".to_owned(),
            seconds => format!("up to {} s and", seconds.replace("inf", "unlimited")),
        };
        notes.push(format!(
            "{}{}: {}, {time} {} MB on {}{}.",
            Key::Method.label(&method)?,
            variants(&method, keys)?,
            repeats(&method)?,
            listed("memory_limit_mb")?,
            counted(&listed("threads")?, "thread"),
            if method.distinct("majority_labels")?.is_empty() {
                ""
            } else {
                ", with each word under its majority label"
            },
        ));
    }
    if runs.distinct("addition")?.contains(&"true") {
        notes.push(format!("{ADDITION} Not in the paper."));
    }
    Ok(notes)
}

/// Whether some method ran several variants on one problem, and `keys` do not show them all.
pub fn has_choice(runs: &Runs, keys: &[Key]) -> Result<bool> {
    let made = runs.made()?;
    Ok(made.chosen_on_dev(keys)?.len() < made.len())
}

/// The runs behind one cell or box. A method may have more on some problems than on others.
fn repeats(method: &Runs) -> Result<String> {
    let counts = |column| -> Result<String> {
        let mut counts = Vec::new();
        for runs in method.split(&[Key::Problem, Key::Variant])? {
            let count = runs.distinct(column)?.len().to_string();
            if !counts.contains(&count) {
                counts.push(count);
            }
        }
        Ok(counts.join(" or "))
    };
    Ok(match (&*counts("repeat")?, &*counts("instance")?) {
        (seeds, "1") => counted(seeds, "seed"),
        ("1", datasets) => format!("{datasets} runs, each with its own data and seed"),
        (seeds, datasets) => format!("{seeds} seeds on each of {datasets} datasets"),
    })
}

/// The programs and processors that made the runs.
pub fn provenance(runs: &Runs) -> Result<Vec<String>> {
    let (made, mut notes) = (runs.made()?, Vec::new());
    let (programs, processors) = (made.distinct("program")?, made.distinct("processor")?);
    notes.extend((!programs.is_empty()).then(|| format!("Program {}.", programs.join(" and "))));
    if !processors.is_empty() {
        let recorded = made.keep("processor", |name| !name.is_empty())?.len();
        let part = (recorded < made.len())
            .then(|| format!(", for the {recorded} of {} runs that name one", made.len()));
        notes.push(format!(
            "Processor{}: {}.",
            part.unwrap_or_default(),
            processors.join(" and ")
        ));
    }
    Ok(notes)
}

fn variants(method: &Runs, keys: &[Key]) -> Result<String> {
    let (variants, label) = (method.distinct("variant")?, method.first("label")?);
    let is_named = matches!(variants[..], [only] if label.starts_with(only) || !method.first("series")?.is_empty());
    Ok(if keys.contains(&Key::Variant) || is_named {
        String::new()
    } else if has_choice(method, keys)? {
        format!(", chosen on dev accuracy from {}", variants.join(", "))
    } else {
        format!(", as {}", variants.join(" or "))
    })
}

/// What each mark that occurs means.
pub fn marks(runs: &Runs) -> Result<Vec<String>> {
    let mut notes = Vec::new();
    for mark in MARKS {
        if runs.count(mark.status)? > 0 {
            notes.push(mark.meaning.to_owned());
        }
    }
    Ok(notes)
}

fn counted(count: &str, thing: &str) -> String {
    format!("{count} {thing}{}", if count == "1" { "" } else { "s" })
}

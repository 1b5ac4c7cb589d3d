//! Users' text and our figures, as every crate shows them. Not part of the public interface.

use std::borrow::Cow;
use std::fmt::{self, Display};

/// Escapes what could drive a terminal or reorder its text.
pub fn without_controls(text: &str) -> Cow<'_, str> {
    let is_control =
        |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(is_control) {
        return text.into();
    }
    let shown = |c: char| {
        if is_control(c) {
            c.escape_default().to_string()
        } else {
            c.into()
        }
    };
    text.chars().map(shown).collect()
}

/// A symbol's name, in quotes unless it is plain.
pub fn symbol(name: &str) -> Cow<'_, str> {
    let is_plain = |c: char| c.is_alphanumeric() || "_-.:/".contains(c);
    if !name.is_empty() && name.chars().all(is_plain) {
        return name.into();
    }
    format!("{name:?}").into()
}

/// Symbols with spaces between them.
pub fn word<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    names.into_iter().map(symbol).collect::<Vec<_>>().join(" ")
}

/// Outputs with spaces between them, and `?` for one that is not known.
pub fn outputs<'a>(names: impl IntoIterator<Item = Option<&'a str>>) -> String {
    let shown = names
        .into_iter()
        .map(|name| name.map_or("?".into(), symbol));
    shown.collect::<Vec<_>>().join(" ")
}

/// The first symbols of a set that may be large.
pub fn some_symbols(names: &[impl AsRef<str>]) -> String {
    const SHOWN: usize = 40;
    let shown = word(names.iter().take(SHOWN).map(AsRef::as_ref));
    match names.len().saturating_sub(SHOWN) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// Such as `a, b or c`, with only the first of many.
pub fn alternatives<'a>(choices: impl IntoIterator<Item = Cow<'a, str>>) -> String {
    const SHOWN: usize = 8;
    match &Vec::from_iter(choices)[..] {
        [] => "nothing".to_owned(),
        [only] => only.to_string(),
        all if all.len() > SHOWN + 1 => format!(
            "{} or {} others",
            all[..SHOWN].join(", "),
            all.len() - SHOWN
        ),
        [others @ .., last] => format!("{} or {last}", others.join(", ")),
    }
}

pub fn answer(accepted: bool) -> &'static str {
    if accepted { "accept" } else { "reject" }
}

/// Such as `1 state` and `2 states`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Never rounds up to 100%, which would hide an error.
pub fn percent(share: f64) -> String {
    let most = if share < 1.0 { 99.99 } else { 100.0 };
    format!("{:.2}%", (share * 100.0).min(most))
}

/// Named values, shown in two columns.
#[derive(Default)]
pub struct Summary(Vec<(&'static str, String)>);

impl Summary {
    pub fn add(&mut self, name: &'static str, value: impl Display) {
        self.0.push((name, value.to_string()));
    }

    pub fn rows(&self) -> impl Iterator<Item = (&'static str, &str)> {
        self.0.iter().map(|(name, value)| (*name, value.as_str()))
    }
}

impl Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.0.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
        let mut rows = self.0.iter();
        rows.try_for_each(|(name, value)| writeln!(f, "{name:width$}  {}", without_controls(value)))
    }
}

//! Sentences that name options. The command and Python each spell those in their own way.

use std::fmt;

/// Text, and the options that it names.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Message(Vec<Part>);

#[derive(Debug, Clone, PartialEq, Eq)]
enum Part {
    Text(String),
    Option(Named),
}

/// An option as a message names it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Named {
    /// Its field in the library's options, or its key in a method's settings.
    pub name: String,
    /// The value that the message speaks of, if it speaks of one.
    pub value: Option<String>,
}

/// An error or warning that may name options. It is displayed as its message is.
pub trait Explain {
    /// What to tell the user.
    fn message(&self) -> Message;
}

/// Joins format strings, text and other messages into a [`Message`].
#[macro_export]
macro_rules! message {
    (@part $text:literal) => { $crate::Message::from(::std::fmt::format(format_args!($text))) };
    (@part $part:expr) => { $crate::Message::from($part) };
    ($($part:expr),+ $(,)?) => { $crate::Message::from_iter([$($crate::message!(@part $part)),+]) };
}

/// A message that only names an option.
pub fn option(name: impl Into<String>) -> Message {
    let (name, value) = (name.into(), None);
    Message(vec![Part::Option(Named { name, value })])
}

/// The same with a value.
pub fn option_at(name: impl Into<String>, value: impl fmt::Display) -> Message {
    let (name, value) = (name.into(), Some(value.to_string()));
    Message(vec![Part::Option(Named { name, value })])
}

impl Message {
    /// The options that it names, in order.
    pub fn options(&self) -> impl Iterator<Item = &Named> {
        self.0.iter().filter_map(|part| match part {
            Part::Text(_) => None,
            Part::Option(named) => Some(named),
        })
    }

    /// With each option as `spell` has it, or else in backticks.
    pub fn spelled(&self, spell: impl Fn(&Named) -> Option<String>) -> String {
        let in_backticks = |Named { name, value }: &Named| match value {
            Some(value) => format!("`{name} = {value}`"),
            None => format!("`{name}`"),
        };
        let shown = |part: &Part| match part {
            Part::Text(text) => text.clone(),
            Part::Option(named) => spell(named).unwrap_or_else(|| in_backticks(named)),
        };
        self.0.iter().map(shown).collect()
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spelled(|_| None))
    }
}

impl From<String> for Message {
    fn from(text: String) -> Self {
        Self(vec![Part::Text(text)])
    }
}

impl From<&str> for Message {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl FromIterator<Message> for Message {
    fn from_iter<Parts: IntoIterator<Item = Self>>(parts: Parts) -> Self {
        Self(parts.into_iter().flat_map(|part| part.0).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_options_are_spelled_and_never_the_user_s_text() {
        let theirs = "`header`";
        let message = message!["in {theirs}, give ", option_at("header", true)];
        assert_eq!(message.to_string(), "in `header`, give `header = true`");
        let as_flag = |named: &Named| Some(format!("--{}", named.name));
        assert_eq!(message.spelled(as_flag), "in `header`, give --header");
        assert_eq!(message.options().count(), 1);
    }
}

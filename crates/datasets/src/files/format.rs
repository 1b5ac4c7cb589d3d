use std::fmt;

use super::stamina;
use super::text::content_lines;

/// The layout of a trace file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// A header `N K`, then `label length symbol...` on each line.
    Abbadingo,
    /// `+`, `-` or `?`, then symbols, on each line.
    Stamina,
}

impl Format {
    pub(super) fn recognise(text: &str) -> Self {
        match content_lines(text).next() {
            Some((_, line)) if stamina::split_trace(line).is_some() => Self::Stamina,
            _ => Self::Abbadingo,
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Abbadingo => "abbadingo",
            Self::Stamina => "stamina",
        })
    }
}

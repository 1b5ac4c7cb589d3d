use std::fmt;
use std::num::NonZeroU64;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

const UNITS: [(&str, u64); 5] = [
    ("d", 86_400_000),
    ("h", 3_600_000),
    ("m", 60_000),
    ("s", 1000),
    ("ms", 1),
];

/// How events with no case id are cut into traces. It is spelled as `100`, or as `30s`, `5m`, `2h` or `1d`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Window {
    /// So many events, in the order of their file.
    Events(NonZeroU64),
    /// So many milliseconds, from a round time.
    Milliseconds(NonZeroU64),
}

impl FromStr for Window {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let digits = text.trim_end_matches(char::is_alphabetic);
        let window = digits.trim().parse::<NonZeroU64>().ok().and_then(|count| {
            match &text[digits.len()..] {
                "" => Some(Self::Events(count)),
                unit => {
                    let unit = if unit == "min" { "m" } else { unit };
                    let length = UNITS.iter().find(|own| own.0 == unit)?.1;
                    count
                        .checked_mul(length.try_into().ok()?)
                        .map(Self::Milliseconds)
                }
            }
        });
        window.ok_or(
            "a window is a number of events such as 100, or a time such as 30s, 5m, 2h or 1d",
        )
    }
}

impl fmt::Display for Window {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Events(count) => write!(f, "{count}"),
            Self::Milliseconds(time) => {
                let whole = UNITS
                    .into_iter()
                    .find(|own| time.get().is_multiple_of(own.1));
                let (unit, length) = whole.unwrap_or(("ms", 1));
                write!(f, "{}{unit}", time.get() / length)
            }
        }
    }
}

impl TryFrom<String> for Window {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<Window> for String {
    fn from(window: Window) -> Self {
        window.to_string()
    }
}

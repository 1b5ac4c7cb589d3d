//! The time in a line's header.

use std::sync::LazyLock;

use regex::Regex;

/// The spellings that a table's times may have too.
const USUAL: &str = r"
    (?: (?:Mon|Tue|Wed|Thu|Fri|Sat|Sun) \ MONTH \ +\d\d? \ CLOCK ZONE? (?:\ \d{4})?
      | (?: (?:Mon|Tue|Wed|Thu|Fri|Sat|Sun) ,?\ )?
        (?: \d{4}[-/.]\d\d?[-/.]\d\d? | \d\d?[-/.]\d\d?[-/.]\d\d(?:\d\d)? | \d\d?[-/\ ]MONTH[-/\ ]\d\d(?:\d\d)? | \d{4}[-/\ ]MONTH[-/\ ]\d\d?
          | MONTH \ +\d\d?(?:,?\ \d{4})? )
        (?: [T:_-] | ,?\ + | \t ) (?: CLOCK | \d\d?:\d\d ) (?:\ [AP]M)? ZONE?
      | CLOCK
      | \d{4}-\d\d-\d\d
      | 1\d{9} (?:\d{3}){0,3} (?:\.\d+)? )";
/// Those of programs alone, in which only the digits count.
const PACKED: &str = r"
    (?: (?:20)?\d\d[01]\d[0-3]\d [T\ _-] (?: [0-2]\d[0-5]\d[0-5]\d | \d\d?:\d\d?:\d\d? ) (?:[.,:]\d{1,9})? Z?
      | \d{4}[-/.]\d\d[-/.]\d\d [T\ _-] (?: \d\d[.-]\d\d[.-]\d\d (?:[.,]\d{1,9})? | \d\d:\d\d:\d\d:\d{1,3} )
      | (?: [0-3]\d[-/.][0-3]\d | [IWEF](?:20\d\d)?[01]\d[0-3]\d ) \ CLOCK )";
const PARTS: [(&str, &str); 3] = [
    (
        "MONTH",
        "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)",
    ),
    ("CLOCK", r"[0-2]?\d:[0-5]\d:[0-6]\d(?:[.,]\d{1,9})?"),
    (
        "ZONE",
        r"(?:Z|\ ?[+-]\d\d:?\d\d|[+-]\d\d|\ (?:UTC|GMT|BST|CES?T|[ECMP][SD]T))",
    ),
];

static PATTERNS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
    [PACKED, USUAL].map(|pattern| {
        let whole = (PARTS.iter()).fold(pattern.to_owned(), |own, (name, part)| {
            own.replace(name, part)
        });
        Regex::new(&format!(r"(?x-u)^{whole}\b")).expect("the patterns are valid")
    })
});

#[derive(Clone, Copy)]
pub(super) struct Stamp<'a> {
    pub text: &'a str,
    is_packed: bool,
}

impl<'a> Stamp<'a> {
    /// The time that the text begins with.
    #[inline]
    pub fn starting(text: &'a str) -> Option<Self> {
        // Only a month, a weekday or glog's level may come before the digits.
        let may_be_packed = match text.as_bytes() {
            [b'0'..=b'9' | b'I' | b'W' | b'E' | b'F', b'0'..=b'9', ..] => true,
            [b'0'..=b'9', ..] | [b'A'..=b'Z', b'a'..=b'z', b'a'..=b'z', b' ' | b',', ..] => false,
            _ => return None,
        };
        let found = |pattern: &Regex, is_packed| {
            Some(Self {
                text: pattern.find(text)?.as_str(),
                is_packed,
            })
        };
        let [packed, usual] = &*PATTERNS;
        may_be_packed
            .then(|| found(packed, true))
            .flatten()
            .or_else(|| found(usual, false))
    }

    /// Whether it is syslog's, which a host follows.
    pub fn is_syslogs(self) -> bool {
        let bytes = self.text.as_bytes();
        bytes[0].is_ascii_alphabetic() && bytes[3] == b' ' && !bytes[4].is_ascii_alphabetic()
    }

    /// The level that glog writes before the date.
    pub fn level(self) -> &'static str {
        match self.text.as_bytes()[0] {
            b'W' if self.is_packed => "WARN",
            b'E' if self.is_packed => "ERROR",
            b'F' if self.is_packed => "FATAL",
            _ => "",
        }
    }

    /// Adds it in a spelling that a table's times may have.
    pub fn write(self, time: &mut String) {
        if !self.is_packed {
            return time.push_str(self.text);
        }
        let mut runs =
            (self.text.split(|c: char| !c.is_ascii_digit())).filter(|run| !run.is_empty());
        let mut next = || runs.next().unwrap_or_default();
        let first = next();
        let date = match first.len() {
            2 => ["", "", first, next()],
            4 if self.text.starts_with(first) => ["", first, next(), next()],
            length => {
                let (year, day) = first.split_at(length - 4);
                [
                    if length == 6 { "20" } else { "" },
                    year,
                    &day[..2],
                    &day[2..],
                ]
            }
        };
        let clock = match next() {
            run if run.len() == 6 => [&run[..2], &run[2..4], &run[4..]],
            hour => [hour, next(), next()],
        };
        time.extend([
            date[0],
            date[1],
            if date[1].is_empty() { "" } else { "-" },
            date[2],
            "-",
            date[3],
        ]);
        for (mark, part) in [" ", ":", ":"].into_iter().zip(clock) {
            time.extend([mark, &"00"[part.len().min(2)..], part]);
        }
        let fraction = next();
        if !fraction.is_empty() {
            // After a colon it counts milliseconds, and may lack its zeros.
            let is_count = self
                .text
                .strip_suffix(fraction)
                .is_some_and(|own| own.ends_with(':'));
            time.extend([
                ".",
                if is_count {
                    &"000"[fraction.len().min(3)..]
                } else {
                    ""
                },
                fraction,
            ]);
        }
    }
}

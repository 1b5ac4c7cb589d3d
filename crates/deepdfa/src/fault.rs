//! Why a trace is followed no further, in words.

use deepdfa_datasets::wording::{count, symbol};

pub(crate) struct Fault {
    place: Place,
    /// What the place does wrong.
    text: String,
    /// What is so only of this trace.
    detail: String,
    /// The number of the rule that it breaks.
    pub rule: Option<usize>,
    /// Whether the model cannot tell. Otherwise nothing that comes later can make it right.
    pub is_unknown: bool,
}

pub(crate) enum Place {
    /// Its position from 1, and its symbol.
    Event(usize, String),
    /// After this many events.
    End(usize),
    Trace,
}

impl Fault {
    pub fn new(place: Place, text: impl Into<String>) -> Self {
        Self {
            place,
            text: text.into(),
            detail: String::new(),
            rule: None,
            is_unknown: false,
        }
    }

    pub fn unknown_if(self, is_unknown: bool) -> Self {
        Self { is_unknown, ..self }
    }

    pub fn of_rule(self, number: usize) -> Self {
        Self {
            rule: Some(number),
            ..self
        }
    }

    pub fn with_detail(self, detail: String) -> Self {
        Self { detail, ..self }
    }

    pub fn after(mut self, words: &str) -> Self {
        self.text.insert_str(0, words);
        self
    }

    pub fn reason(&self) -> String {
        let place = match &self.place {
            Place::Event(step, name) => event(*step, name) + " ",
            Place::End(events) if self.rule.is_some() => {
                format!("the end, after {}, ", count(*events, "event"))
            }
            Place::End(_) => "the end ".to_owned(),
            Place::Trace => String::new(),
        };
        place + &self.text + &self.detail
    }

    /// The reason, as far as it is the same for all traces that fail in this way.
    pub fn cause(&self) -> String {
        match (&self.place, self.text.find("breaks ")) {
            (_, Some(start)) if self.rule.is_some() || start == 0 => self.text[start..].to_owned(),
            (Place::Event(_, name), _) => format!("{} {}", symbol(name), self.text),
            (Place::End(_), _) => format!("the end {}", self.text),
            (Place::Trace, _) => self.text.clone(),
        }
    }
}

pub(crate) fn event(step: usize, name: &str) -> String {
    format!("event {step} ({})", symbol(name))
}

//! What a record says as an event: its case, its symbol, its time and its output.

use std::borrow::Cow;

use deepdfa_automata::Alphabet;
use deepdfa_datasets::{message, option, option_at};

use super::{NO_CASE, Rows};
use crate::cells::names::{is_blank, is_missing, without_zero_fraction};
use crate::error::{listed, quoted};
use crate::roles::{JOINER, Role};
use crate::warning::leave_out;
use crate::{Format, Lifecycle, Problem, ReadError, Warning};

const COMPLETIONS: [&str; 5] = [
    "complete",
    "completed",
    "closed.completed",
    "end",
    "finished",
];

/// `NA` or `NULL` may well be a symbol, and `#N/A` is none.
#[inline]
pub(super) fn is_no_symbol(name: &str) -> bool {
    name.is_empty() || name.len() > 1 && is_missing(name) && !name.starts_with(char::is_alphabetic)
}

impl Rows<'_> {
    #[inline]
    pub fn id(&self) -> Cow<'_, str> {
        match self.text(Role::Case) {
            Cow::Borrowed(id) => without_zero_fraction(id).into(),
            joined => joined,
        }
    }

    /// The number of the XES trace that it stands in, unless an attribute of events was named as the case.
    #[inline]
    pub fn trace_number(&self) -> Option<u32> {
        let is_of_traces = |column: usize| self.names()[column].starts_with("case:");
        self.record
            .case
            .filter(|_| self.grouping.is_none())
            .filter(|_| {
                self.record.is_eventless
                    || self.layout[Role::Case].first().is_some_and(is_of_traces)
            })
    }

    #[inline]
    pub(super) fn has_case(&self) -> Result<bool, Problem> {
        let id = self.text(Role::Case);
        if id.is_empty() && self.record.case.is_none() && self.format() == Format::Xes {
            return Err(Problem::Unfit(message![
                "this event stands outside any trace: name the attribute that tells its case with ",
                option("case_column")
            ]));
        } else if id
            .as_bytes()
            .get(1)
            .is_some_and(|mark| b".,".contains(mark))
            && id.contains('+')
            && id.replace(',', ".").parse::<f64>().is_ok()
        {
            return Err(Problem::Unreadable(message![
                "the id ",
                quoted(&id),
                " was rounded by a spreadsheet, so different cases may share it: export the ids again, as text",
            ]));
        }
        // OpenTelemetry and databases write zeros for none.
        let is_zeros = id.len() >= 16 && id.bytes().all(|byte| b"0x-".contains(&byte));
        let is_word = || {
            self.layout.has_worded_ids
                && id.starts_with(char::is_alphabetic)
                && !id.contains('/')
                && !["None", "NULL", "NaN", "NaT", "nan", "nil", "undefined"].contains(&&*id)
        };
        Ok(!is_zeros && (!is_blank(&id) || is_word()))
    }

    /// Fails where a column of ids seems to number the rows, or to be filled in only where a case begins. The file has this many steps and new cases.
    pub fn check_ids(&self, steps: usize, cases: usize) -> Result<(), Problem> {
        let place = &self.layout[Role::Case];
        let without = self.warnings.iter().find_map(|warning| match warning {
            &Warning::LeftOut {
                why: NO_CASE, rows, ..
            } => Some(rows),
            _ => None,
        });
        let name = place
            .first()
            .and_then(|column| self.names().get(column))
            .map(|name| quoted(name))
            .unwrap_or_default();
        if steps > cases || self.grouping.is_some() {
            Ok(())
        } else if without.is_some_and(|without| without >= cases || cases > 2) {
            Err(Problem::Ambiguous(message![
                "some rows have no case id in {name}, and no two share one: fill it in on every row, or choose another ",
                option("case_column"),
            ]))
        } else if self.has_sets && cases > 2 && !Role::Symbol.is_given(&self.options) {
            Err(Problem::Ambiguous(message![
                "each case has one row, with a list: give ",
                option("trace_column"),
                " if that is its trace, or ",
                option("symbol_column"),
                " if it is one step's set",
            ]))
        } else if place.is_weak && cases > 2 {
            Err(Problem::Ambiguous(message![
                "no two rows share a value of {name}, so each trace would have one event: say which column names the trace with ",
                option("case_column"),
            ]))
        } else {
            Ok(())
        }
    }

    /// Whether it has a word for an id and, for the first symbol that is a number, the count of the rows above it.
    #[inline]
    pub(super) fn is_total(&mut self) -> bool {
        let (is_digit, above) = (|c: char| c.is_ascii_digit(), self.rows);
        self.rows += 1;
        let symbol = self.layout[Role::Symbol]
            .first()
            .map_or("", |own| self.record.cell(own));
        symbol.starts_with(is_digit)
            && !std::mem::replace(&mut self.has_numbers, true)
            && above > 2
            && symbol.split(' ').next() == Some(&above.to_string())
            && self.record.filled().count() == 2
            && !self.text(Role::Case).contains(is_digit)
    }

    /// Whether the record has a symbol, in a phase that counts.
    #[inline]
    pub(super) fn is_kept(&mut self) -> Result<bool, Problem> {
        let (name, phase) = (
            self.layout[Role::Symbol].text(&self.record),
            self.layout[Role::Lifecycle].text(&self.record),
        );
        if is_no_symbol(&name) {
            leave_out(&mut self.warnings, "with no symbol", self.record.line);
            return Ok(false);
        } else if is_blank(&phase) {
            return Ok(true);
        }
        match (self.layout.lifecycle, self.phases.get(&*name)) {
            (Some(Lifecycle::Complete), _) => {
                let is_completion = COMPLETIONS
                    .iter()
                    .any(|own| phase.eq_ignore_ascii_case(own));
                *if is_completion {
                    &mut self.has_completions
                } else {
                    &mut self.has_other_phases
                } = true;
                return Ok(is_completion);
            }
            (None, Some(first)) if !first.eq_ignore_ascii_case(&phase) => {
                return Err(Problem::Ambiguous(message![
                    "the activity ",
                    quoted(&name),
                    " has several lifecycle phases (",
                    listed(&[first.clone(), phase.into_owned()]),
                    "): ",
                    option_at("lifecycle", "complete"),
                    " keeps completions only, ",
                    option_at("lifecycle", "join"),
                    " tells them apart, and ",
                    option_at("lifecycle", "ignore"),
                    " counts each as the activity",
                ]));
            }
            (None, None) if self.phases.len() < Alphabet::MAX_SYMBOLS => {
                drop(self.phases.insert(name.into_owned(), phase.into_owned()))
            }
            _ => {}
        }
        Ok(true)
    }

    /// Reads the record's times into [`Rows::timing`].
    #[inline]
    pub fn read_times(&mut self) -> Result<(), ReadError> {
        if std::mem::replace(&mut self.has_read_times, true) {
            return Ok(());
        }
        let (record, at_line) = (&self.record, |problem: Problem| {
            problem.at(self.record.line)
        });
        if let Some(clock) = self
            .timing
            .rivals
            .first()
            .filter(|clock| clock.columns.last() == record.cells.len().checked_sub(1).as_ref())
        {
            let length = clock.text(record).len();
            // A date that is cut short may still be one. Small numbers differ in length by themselves.
            if record.is_unended
                && (8..usize::MAX).contains(&self.shortest_time)
                && length + 1 < self.shortest_time
            {
                return Err(at_line(Problem::cut_off()));
            }
            self.shortest_time = self.shortest_time.min(length);
        }
        self.timing.read(record).map_err(at_line)
    }

    /// An event's symbol, with its phase if that is to be joined on and is not a part of it already.
    #[inline]
    pub fn symbol(&self) -> Cow<'_, str> {
        let name = self.text(Role::Symbol);
        let is_apart = |column| !self.layout[Role::Symbol].parts.contains(&column);
        match self.layout.lifecycle == Some(Lifecycle::Join)
            && self.layout[Role::Lifecycle].first().is_some_and(is_apart)
        {
            true if let phase = self.text(Role::Lifecycle)
                && !is_blank(&phase) =>
            {
                [name, phase].join(JOINER).into()
            }
            _ => name,
        }
    }

    /// Whether this text of an output says that none was seen.
    #[inline]
    pub fn is_no_output(&self, text: &str) -> bool {
        let is_known = || {
            self.options
                .known_outputs
                .as_ref()
                .is_some_and(|known| known.symbol(text).is_some())
        };
        text.is_empty() || !self.opened.has_nulls && is_missing(text) && !is_known()
    }
}

//! Cases that no column names as it stands: a pattern finds their ids, or a window cuts them.

use deepdfa_datasets::{message, option};
use jiff::Timestamp;
use regex::{CaptureLocations, Regex};

use crate::cells::time::{Spelling, Time};
use crate::error::{printable, quoted};
use crate::layout::timing::{Basis, Clock, Timing};
use crate::records::Record;
use crate::roles::Rule;
use crate::{Problem, Schema, Window, limits};

enum Way {
    Pattern(Regex, CaptureLocations),
    Count {
        size: u64,
        events: u64,
    },
    /// `passed` is the days or years that times with no date or year have begun anew.
    Time {
        length: i128,
        passed: Time,
        latest: Option<i128>,
    },
    File,
}

pub(crate) struct Grouping {
    way: Way,
    window: Option<Window>,
    /// The ids of the latest entry, with its continuations. Those past `count` are spare buffers.
    ids: Vec<String>,
    count: usize,
    /// Which of them the latest event has.
    at: usize,
    /// See [`Event::window`](crate::Event::window).
    pub share: Option<f32>,
}

impl Grouping {
    pub fn new(rule: Rule<'_>) -> Result<Self, Problem> {
        let (way, window) = match rule {
            Rule::Pattern(pattern) => {
                let regex = Regex::new(pattern).map_err(|error| {
                    let cause = printable(
                        error
                            .to_string()
                            .lines()
                            .last()
                            .unwrap_or_default()
                            .trim_start_matches("error: "),
                    );
                    Problem::Unfit(message![
                        option("case_pattern"),
                        " ",
                        quoted(pattern),
                        " is not a regular expression: {cause}"
                    ])
                })?;
                let groups = regex.capture_locations();
                (Way::Pattern(regex, groups), None)
            }
            Rule::Window(own @ Window::Events(size)) => (
                Way::Count {
                    size: size.get(),
                    events: 0,
                },
                Some(own),
            ),
            Rule::Window(own @ Window::Milliseconds(length)) => (
                Way::Time {
                    length: length.get().into(),
                    passed: Time::ZERO,
                    latest: None,
                },
                Some(own),
            ),
            Rule::File => (Way::File, None),
        };
        Ok(Self {
            way,
            window,
            ids: vec![String::new()],
            count: 0,
            at: 0,
            share: None,
        })
    }

    pub fn note(&self, schema: &mut Schema) {
        schema.window = self.window;
        if let Way::Pattern(regex, _) = &self.way {
            schema.case_pattern = Some(regex.as_str().to_owned());
        }
    }

    pub fn has_pattern(&self) -> bool {
        matches!(self.way, Way::Pattern(..))
    }

    pub fn finds_id(&self, text: &str) -> bool {
        matches!(&self.way, Way::Pattern(regex, _) if regex.is_match(text))
    }

    /// What orders the latest event's window among those of its file.
    pub fn window_start(&self) -> Option<i128> {
        match self.way {
            Way::Count { events, .. } => Some(events.into()),
            Way::Time { latest, .. } => latest,
            _ => None,
        }
    }

    pub fn is_whole_file(&self) -> bool {
        matches!(self.way, Way::File)
    }

    /// Whether a case is a stretch of one file's lines.
    pub fn goes_by_lines(&self) -> bool {
        matches!(self.way, Way::Count { .. } | Way::File)
    }

    #[inline]
    pub fn id(&self) -> &str {
        self.ids.get(self.at).map_or("", String::as_str)
    }

    pub fn ids(&self) -> &[String] {
        &self.ids[..self.count]
    }

    /// Goes to the next case of the same record, if it names another.
    #[inline]
    pub fn advance(&mut self) -> bool {
        let has_more = self.at + 1 < self.count;
        self.at += usize::from(has_more);
        has_more
    }

    /// Gives up the other cases of a record that is no event.
    pub fn skip(&mut self) {
        self.at = self.count.saturating_sub(1);
    }

    /// Finds the record's ids in this column, or in any. Answers whether it has one that its entry had not.
    #[inline]
    pub fn search(&mut self, record: &Record, column: Option<usize>) -> Result<bool, Problem> {
        let Way::Pattern(regex, groups) = &mut self.way else {
            return Ok(!record.is_continuation && !record.is_eventless);
        };
        self.count = if record.is_continuation {
            self.count
        } else {
            0
        };
        self.at = self.count;
        for column in column.map_or(0..record.cells.len(), |own| own..own + 1) {
            let (text, mut from) = (record.cell(column), 0);
            while from < text.len() {
                let found = match groups.len() {
                    1 => regex.find_at(text, from),
                    _ => regex.captures_read_at(groups, text, from),
                };
                let Some(whole) = found else { break };
                // Of alternatives, each may have its own group.
                let group = (1..groups.len()).find_map(|group| groups.get(group));
                let id = group
                    .map_or(whole.as_str(), |(start, end)| &text[start..end])
                    .trim();
                if !id.is_empty() && !self.ids[..self.count].iter().any(|own| own == id) {
                    Problem::check_limit(
                        self.count + 1,
                        limits::IDS_IN_RECORD,
                        "case ids in one record",
                    )
                    .inspect_err(|_| self.count = 0)?;
                    self.ids
                        .resize(self.ids.len().max(self.count + 1), String::new());
                    id.clone_into(&mut self.ids[self.count]);
                    self.count += 1;
                }
                from = text.ceil_char_boundary(whole.end().max(whole.start() + 1));
            }
        }
        Ok(self.at < self.count)
    }

    /// Puts an event, whose times have been read, in its window.
    pub fn cut(&mut self, line: usize, timing: &Timing) -> Result<(), Problem> {
        let (id, clock) = (
            &mut self.ids[0],
            timing.rivals.first().filter(|own| own.basis == Basis::Time),
        );
        match &mut self.way {
            Way::Count { size, events } => {
                let has_fallen = |own: &Clock| {
                    own.time.is_some() && own.time < own.earlier && !own.has_wrapped()
                };
                if clock.is_some() && !timing.is_aside && timing.rivals.iter().all(has_fallen) {
                    return Err(Problem::Ambiguous(message![
                        "this event is older than the one above it, and ",
                        option("window"),
                        " counts rows: sort them, give a time such as 5m, or give ",
                        option("file_order"),
                    ]));
                } else if events.is_multiple_of(*size) {
                    // An array of JSON may have every event on one line.
                    let name = format!("line {line}");
                    *id = match id.split(',').next() == Some(&name) {
                        true => format!("{name}, event {}", *events + 1),
                        false => name,
                    };
                }
                *events += 1;
                self.share = Some(f32::from(events.is_multiple_of(*size)));
            }
            Way::File if id.is_empty() => *id = format!("line {line}"),
            Way::Time {
                length,
                passed,
                latest,
            } => {
                let Some((clock, time)) = clock.and_then(|clock| Some((clock, clock.time?))) else {
                    let cause = message![
                        "this event has no time, which a ",
                        option("window"),
                        " of time needs: give a number of events"
                    ];
                    return Err(Problem::BadRecord(cause));
                };
                *passed += clock
                    .period
                    .filter(|_| clock.has_wrapped())
                    .unwrap_or_default();
                let millis = match clock.spelling {
                    Spelling::Number => {
                        let no_date = || {
                            Problem::BadRecord("this time is no date, as those above it are".into())
                        };
                        (clock.seconds(time).ok_or_else(no_date)? * 1000.0).round() as i128
                    }
                    _ => time.saturating_add(*passed).as_millis(),
                };
                let start = millis - millis.rem_euclid(*length);
                self.share =
                    Some(((millis - start) as f32 / *length as f32).min(1.0 - f32::EPSILON));
                if latest.replace(start) != Some(start) {
                    let name =
                        name_of_window(start, clock, *passed).filter(|_| timing.rivals.len() == 1);
                    *id = name.unwrap_or_else(|| format!("window {}", start / *length));
                }
            }
            _ => {}
        }
        Ok(())
    }
}

/// Its start, in as much of a date as the log gives, unless that would be another window's too.
fn name_of_window(start: i128, clock: &Clock, passed: Time) -> Option<String> {
    let moment = Timestamp::from_millisecond(start.try_into().ok()?).ok()?;
    match clock.period.map(|period| period.as_hours()) {
        None => (moment.as_second() > 100_000_000).then(|| moment.to_string()),
        _ if !passed.is_zero() => None,
        Some(24) => Some(moment.strftime("%T%.f").to_string()),
        Some(_) => Some(moment.strftime("%b %d %T%.f").to_string()),
    }
}

//! What a monitor tells.

use serde::Serialize;

/// What became of a case. Each case has exactly one, as soon as it is known.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Notice<'a> {
    /// The case's id.
    pub case: &'a str,
    /// Its fate.
    pub status: Status,
    /// The events that it has had. The one at fault is the last.
    pub step: usize,
    /// Why, in words. Empty if all is well.
    pub reason: &'a str,
    /// The number of the rule that it broke or, if it is pending, has yet to meet.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<usize>,
    /// The symbol of the event that settled it, if one did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub symbol: Option<&'a str>,
    /// The line of its last event.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    /// The log's time when this became known, as the log spells it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<&'a str>,
    /// Its last few symbols, in their order.
    pub recent: &'a [&'a str],
    /// What ended it, if it was settled at its end.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ended_by: Option<Closing>,
    /// A classifier's class for it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub class: Option<&'a str>,
}

/// The fate of a case.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// It reached a dead state, took a surprising step, gave a wrong output, or ended where it may not.
    Violated,
    /// It was cut off where it may not end, and might have gone on well.
    Pending,
    /// It went where the model knows nothing, or the monitor did not see all of it in order.
    Unknown,
    /// It ended with a class.
    Classified,
    /// It ended well.
    Ok,
}

/// What ends a case.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Closing {
    /// An end symbol.
    Symbol,
    /// The end of its window.
    Window,
    /// Too long a time with no event.
    Idle,
    /// The limit on open cases. Its later events are not followed.
    Limit,
    /// The end of the stream.
    Stream,
    /// The monitor was stopped.
    Stop,
}

/// What a [`Monitor`](super::Monitor) has seen so far.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct MonitorTotals {
    /// The events.
    pub events: usize,
    /// The events of cases that were forgotten, or had ended.
    pub unfollowed: usize,
    /// The cases that were opened.
    pub cases: usize,
    /// Those that were violated.
    pub violated: usize,
    /// Those that were left pending.
    pub pending: usize,
    /// Those that could not be followed.
    pub unknown: usize,
    /// Those that were forgotten at the limit on open cases.
    pub forgotten: usize,
}

impl MonitorTotals {
    pub(super) fn count(&mut self, status: Status) {
        self.violated += usize::from(status == Status::Violated);
        self.pending += usize::from(status == Status::Pending);
        self.unknown += usize::from(status == Status::Unknown);
    }
}

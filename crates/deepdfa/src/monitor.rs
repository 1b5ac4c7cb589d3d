//! A model of any kind, run on the interleaved events of many cases.

use std::num::NonZeroUsize;

use deepdfa_datasets::wording::symbol;
use hashlink::LinkedHashMap;
use serde::Serialize;

use crate::files::Event;
use crate::stepping::{Fault, Stepper};
use crate::surprise::event;
use crate::{Kind, Model, StateId};

/// When a [`Monitor`] ends a case.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct MonitorOptions {
    /// These symbols end their case. One that the model knows is a step too.
    pub end_symbols: Vec<String>,
    /// A case ends after this many seconds with no event.
    pub idle: Option<f64>,
    /// The most open cases. To open one more, that which has been idle longest is forgotten.
    pub max_cases: NonZeroUsize,
    /// The cases that are open when the stream ends are whole, and so are not left pending.
    pub complete: bool,
}

impl Default for MonitorOptions {
    fn default() -> Self {
        Self {
            end_symbols: Vec::new(),
            idle: None,
            max_cases: NonZeroUsize::new(1_000_000).expect("it is not 0"),
            complete: false,
        }
    }
}

/// What became of a case. Each case has exactly one, as soon as it is known.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Notice<'a> {
    /// The case's id.
    pub case: &'a str,
    /// Its fate.
    pub status: Status,
    /// The events that it has had. The one at fault is the last.
    pub step: usize,
    /// Why, in words. Empty if all is well.
    pub reason: &'a str,
    /// The symbol of the event that settled it, if one did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub symbol: Option<&'a str>,
    /// That event's line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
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
#[non_exhaustive]
pub enum Status {
    /// It reached a dead state, took a surprising step, gave a wrong output, or ended where it may not.
    Violated,
    /// It was cut off where it may not end, and might have gone on well.
    Pending,
    /// It went where the model knows nothing.
    Unknown,
    /// It ended with a class.
    Classified,
    /// It ended well.
    Ok,
}

/// What ends a case.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Closing {
    /// [`MonitorOptions::end_symbols`].
    Symbol,
    /// [`MonitorOptions::idle`].
    Idle,
    /// [`MonitorOptions::max_cases`]. Its later events would open a new case.
    Limit,
    /// The end of the stream.
    Stream,
}

/// What a [`Monitor`] has seen so far.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct MonitorTotals {
    /// The events.
    pub events: usize,
    /// The cases that were opened.
    pub cases: usize,
    /// Those that were violated.
    pub violated: usize,
    /// Those that were left pending.
    pub pending: usize,
    /// Those that the model could not follow.
    pub unknown: usize,
    /// Those that were forgotten for [`MonitorOptions::max_cases`].
    pub forgotten: usize,
}

/// Keeps a state for each open case. It has no clock: the caller says what time it is, in seconds.
pub struct Monitor<'m> {
    steps: Stepper<'m>,
    options: MonitorOptions,
    /// From that which has been idle longest.
    open: LinkedHashMap<Box<str>, Case>,
    now: f64,
    totals: MonitorTotals,
}

#[derive(Clone, Copy)]
struct Case {
    /// `None` once it has had its notice.
    state: Option<StateId>,
    steps: usize,
    last_seen: f64,
}

impl<'m> Monitor<'m> {
    /// With no open cases.
    pub fn new(model: &'m Model, options: MonitorOptions) -> Self {
        Self {
            steps: Stepper::new(&model.automaton),
            options,
            open: LinkedHashMap::new(),
            now: f64::NEG_INFINITY,
            totals: MonitorTotals::default(),
        }
    }

    /// The counts so far.
    pub fn totals(&self) -> MonitorTotals {
        self.totals
    }

    /// The latest time that it was told.
    pub fn now(&self) -> f64 {
        self.now
    }

    /// Ends the cases that have idled until this time. Time never goes back.
    pub fn advance(&mut self, now: f64, notify: &mut impl FnMut(Notice<'_>)) {
        if self.now == f64::NEG_INFINITY && now.is_finite() {
            // Cases that were opened before any time was known begin to idle now.
            self.open.values_mut().for_each(|case| case.last_seen = now);
        }
        self.now = self.now.max(now);
        let Some(idle) = self.options.idle else {
            return;
        };
        while self
            .open
            .front()
            .is_some_and(|(_, case)| self.now - case.last_seen > idle)
        {
            self.close_oldest(Closing::Idle, notify);
        }
    }

    /// Takes an event at this time.
    pub fn observe(&mut self, event: &Event<'_>, now: f64, notify: &mut impl FnMut(Notice<'_>)) {
        self.advance(now, notify);
        self.totals.events += 1;
        let ends = self
            .options
            .end_symbols
            .iter()
            .any(|end| *end == event.symbol);
        let is_step = !ends
            || self
                .steps
                .automaton
                .alphabet()
                .symbol(&event.symbol)
                .is_some();
        let case = match self.open.to_back(&*event.case) {
            Some(case) => case,
            None => {
                if self.open.len() == self.options.max_cases.get() {
                    self.totals.forgotten += 1;
                    self.close_oldest(Closing::Limit, notify);
                }
                self.totals.cases += 1;
                let state = Some(self.steps.automaton.initial());
                self.open.entry((*event.case).into()).or_insert(Case {
                    state,
                    steps: 0,
                    last_seen: now,
                })
            }
        };
        case.last_seen = self.now;
        case.steps += usize::from(is_step);
        if let Some(state) = case.state.filter(|_| is_step) {
            let (next, fault) = self.steps.step(state, case.steps, &event.symbol);
            let fault = fault.or_else(|| wrong_output(&self.steps, state, case.steps, event));
            case.state = next.filter(|_| fault.is_none());
            let (status, reason) = match &fault {
                Some(Fault::Violation(reason)) => (Status::Violated, &**reason),
                Some(Fault::Unknown(reason)) => (Status::Unknown, &**reason),
                None => (Status::Ok, ""),
            };
            if fault.is_some() {
                self.totals.count(status);
                notify(Notice {
                    symbol: Some(&event.symbol),
                    line: event.line,
                    ..Notice::new(&event.case, status, case.steps, reason)
                });
            }
        }
        if ends && let Some((id, case)) = self.open.pop_back() {
            self.close(&id, case, Closing::Symbol, notify);
        }
    }

    /// Ends the stream, and with it the open cases.
    pub fn finish(&mut self, notify: &mut impl FnMut(Notice<'_>)) {
        while !self.open.is_empty() {
            self.close_oldest(Closing::Stream, notify);
        }
    }

    fn close_oldest(&mut self, closing: Closing, notify: &mut impl FnMut(Notice<'_>)) {
        if let Some((id, case)) = self.open.pop_front() {
            self.close(&id, case, closing, notify);
        }
    }

    fn close(
        &mut self,
        id: &str,
        case: Case,
        closing: Closing,
        notify: &mut impl FnMut(Notice<'_>),
    ) {
        let (Some(state), automaton) = (case.state, self.steps.automaton) else {
            return;
        };
        let is_whole =
            closing != Closing::Limit && (closing != Closing::Stream || self.options.complete);
        let fault = self.steps.fault_of_ending(state, case.steps);
        let class = automaton
            .state_output(state)
            .filter(|_| automaton.kind() == Kind::Classifier && closing != Closing::Limit);
        let (status, reason) = match &fault {
            Some(reason) if is_whole => (Status::Violated, &**reason),
            Some(_) => (Status::Pending, "it was cut off where it may not end"),
            None if closing == Closing::Limit && automaton.kind() == Kind::Classifier => {
                (Status::Pending, "it was cut off before its class was known")
            }
            None if class.is_some() => (Status::Classified, ""),
            None if automaton.kind() == Kind::Classifier => {
                (Status::Unknown, "it ends where no class is known")
            }
            None => (Status::Ok, ""),
        };
        self.totals.count(status);
        notify(Notice {
            ended_by: Some(closing),
            class: class.map(|class| automaton.outputs().name(class)),
            ..Notice::new(id, status, case.steps, reason)
        });
    }
}

impl<'a> Notice<'a> {
    fn new(case: &'a str, status: Status, step: usize, reason: &'a str) -> Self {
        Self {
            case,
            status,
            step,
            reason,
            symbol: None,
            line: None,
            ended_by: None,
            class: None,
        }
    }
}

impl MonitorTotals {
    fn count(&mut self, status: Status) {
        self.violated += usize::from(status == Status::Violated);
        self.pending += usize::from(status == Status::Pending);
        self.unknown += usize::from(status == Status::Unknown);
    }
}

fn wrong_output(
    steps: &Stepper<'_>,
    state: StateId,
    step: usize,
    seen: &Event<'_>,
) -> Option<Fault> {
    let (automaton, output) = (steps.automaton, seen.output.as_deref()?);
    let input = automaton
        .alphabet()
        .symbol(&seen.symbol)
        .filter(|_| automaton.kind().is_stepwise())?;
    let own = automaton
        .outputs()
        .name(automaton.step_output(state, input)?);
    let reason = || {
        format!(
            "{} gave {} where the model gives {}",
            event(step, &seen.symbol),
            symbol(output),
            symbol(own)
        )
    };
    seen.contradicts(own).then(|| Fault::Violation(reason()))
}

//! A model of any kind, run on the interleaved events of many cases. It raises no alarm for what it has not seen itself.

mod case;
mod forgotten;
mod notice;
mod starts;

use std::num::NonZeroUsize;

use hashlink::LinkedHashMap;

use crate::files::Event;
use crate::stepping::Stepper;
use crate::{Model, Symbol};
use case::{Case, Fate, RecentNames, place_of};
use forgotten::Forgotten;
pub use notice::{Closing, MonitorTotals, Notice, Status};
use starts::Starts;

/// A stream was joined midway if most of its first cases begin in the middle. That is judged from this many cases,
/// at least and at most, and from this many events of each.
const JUDGED_CASES: (usize, usize) = (8, 50);
const JUDGED_EVENTS: usize = 8;
/// Once this many cases in a row have begun at the start, the earlier ones have all been met.
const PROPER_STARTS: usize = 100;
/// So many cases are remembered after their end symbols, in case an earlier event comes late.
const ENDED_CASES: usize = 100_000;

/// When a [`Monitor`] ends a case.
#[derive(Debug, Clone)]
pub struct MonitorOptions {
    /// These symbols end their case. One that the model lists, or that a formula ever allows, is a step too.
    pub end_symbols: Vec<String>,
    /// A case ends after this many seconds with no event. If it wakes, it goes on from where it was.
    pub idle: Option<f64>,
    /// The most cases that are kept. To open one more, that which has been idle longest is forgotten.
    pub max_cases: NonZeroUsize,
    /// The cases that are open when the stream ends are whole, and so are not left pending.
    pub complete: bool,
    /// Whether cases may have begun before the stream did. With `None`, [`Monitor::preview`] decides.
    pub midway: Option<bool>,
}

impl Default for MonitorOptions {
    fn default() -> Self {
        let max_cases = NonZeroUsize::new(1_000_000).expect("it is not 0");
        Self {
            end_symbols: Vec::new(),
            idle: None,
            max_cases,
            complete: false,
            midway: None,
        }
    }
}

/// Keeps a state for each case. It has no clock: the caller says what time it is, in seconds.
pub struct Monitor<'m> {
    steps: Stepper<'m>,
    starts: Starts<'m>,
    options: MonitorOptions,
    /// For each end symbol, whether it is a step too.
    are_steps: Vec<bool>,
    recent_names: RecentNames,
    /// Each from that which has been idle longest.
    open: LinkedHashMap<Box<str>, Case>,
    asleep: LinkedHashMap<Box<str>, Case>,
    /// With the time of each one's end.
    ended: LinkedHashMap<Box<str>, f64>,
    forgotten: Forgotten,
    /// The first symbols of the first cases, while it is open whether the stream was joined midway.
    first_cases: Vec<(Box<str>, Vec<Symbol>)>,
    proper_starts: usize,
    /// The first time that it was told, and the latest.
    began: f64,
    now: f64,
    /// The log's own spelling of its latest time.
    time: String,
    /// The seconds that its finest time leaves open.
    tick: Option<f64>,
    window: Option<OpenWindow>,
    totals: MonitorTotals,
}

/// The window of the latest event, and the shares of it that had passed at its first and last.
struct OpenWindow {
    id: Box<str>,
    seen: (f32, f32),
}

impl<'m> Monitor<'m> {
    /// A time that is this many seconds from the last, a year, is taken for a wrong one.
    pub const LONGEST_GAP: f64 = 366.0 * 86_400.0;

    /// With no open cases.
    pub fn new(model: &'m Model, options: MonitorOptions) -> Self {
        let mut steps = Stepper::new(&model.automaton);
        steps.levels = model.levels();
        let (states, alphabet) = (model.automaton.states(), model.automaton.alphabet());
        let is_allowed = |symbol| {
            states
                .clone()
                .any(|own| steps.allowed(own, symbol).is_some())
        };
        let is_step = |end: &String| {
            alphabet.listed(end).is_some() || alphabet.symbol(end).is_some_and(is_allowed)
        };
        Self {
            are_steps: options.end_symbols.iter().map(is_step).collect(),
            recent_names: RecentNames::new(alphabet),
            steps,
            starts: Starts::new(Stepper::new(&model.automaton)),
            options,
            open: LinkedHashMap::new(),
            asleep: LinkedHashMap::new(),
            ended: LinkedHashMap::new(),
            forgotten: Forgotten::default(),
            first_cases: Vec::new(),
            proper_starts: 0,
            began: f64::NEG_INFINITY,
            now: f64::NEG_INFINITY,
            time: String::new(),
            tick: None,
            window: None,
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

    /// Looks at the events that are about to be observed. Answers `true` when they show that the stream was joined midway.
    pub fn preview<'e>(&mut self, events: impl Iterator<Item = Event<'e>>) -> bool {
        if self.options.midway.is_some() {
            return false;
        }
        let mut is_enough = false;
        for event in events {
            // A window begins anywhere.
            if event.window.is_some() {
                self.options.midway = Some(false);
                return false;
            }
            let known = self.first_cases.iter().position(|own| *own.0 == event.case);
            is_enough |= known.is_none() && self.first_cases.len() == JUDGED_CASES.1;
            let at = known.unwrap_or(self.first_cases.len());
            self.first_cases.extend(
                (known.is_none() && at < JUDGED_CASES.1).then(|| (event.case.into(), Vec::new())),
            );
            if let Some((_, symbols)) = self
                .first_cases
                .get_mut(at)
                .filter(|own| own.1.len() < JUDGED_EVENTS)
            {
                symbols.extend(self.steps.automaton.alphabet().symbol(&event.symbol));
            }
        }
        let middles = self.first_cases.iter().scan(0, |middles, own| {
            *middles += usize::from(self.starts.is_a_middle(&own.1));
            Some(*middles)
        });
        let is_midway = middles
            .zip(1..)
            .any(|(middles, cases)| cases >= JUDGED_CASES.0 && middles * 2 > cases);
        self.options.midway =
            (is_midway || is_enough || self.totals.events > JUDGED_CASES.1 * JUDGED_EVENTS)
                .then_some(is_midway);
        is_midway
    }

    /// Times that are written to the minute may show a gap of a minute where there was none.
    fn idle(&self) -> Option<f64> {
        Some(self.options.idle? + self.tick.unwrap_or(1.0) - 1.0)
    }

    /// Ends the cases that have idled until this time. Time never goes back.
    pub fn advance(&mut self, now: f64, notify: &mut impl FnMut(Notice<'_>)) {
        if self.now == f64::NEG_INFINITY && now.is_finite() {
            // Cases that were opened before any time was known begin to idle now.
            self.open.values_mut().for_each(|case| case.last_seen = now);
            self.began = now;
        }
        self.now = self.now.max(now);
        while self
            .idle()
            .zip(self.open.front())
            .is_some_and(|(idle, (_, case))| self.now - case.last_seen > idle)
            && let Some((id, mut case)) = self.open.pop_front()
        {
            if std::mem::take(&mut case.is_ahead) {
                case.last_seen = self.now;
                self.open.insert(id, case);
            } else {
                self.put_to_sleep(id, case, notify);
            }
        }
    }

    fn put_to_sleep(&mut self, id: Box<str>, mut case: Case, notify: &mut impl FnMut(Notice<'_>)) {
        self.close(&id, &mut case, Closing::Idle, notify);
        self.asleep.insert(id, case);
    }

    /// Takes an event at this time.
    pub fn observe(&mut self, event: &Event<'_>, now: f64, notify: &mut impl FnMut(Notice<'_>)) {
        if let Some(time) = &event.time {
            if self.options.idle.is_some() && self.tick != Some(1.0) && *time != self.time {
                self.tick = event.tick().into_iter().chain(self.tick).reduce(f64::min);
            }
            (**time).clone_into(&mut self.time);
        }
        self.advance(now, notify);
        let is_read = !event.is_broken || !event.symbol.is_empty();
        self.totals.events += usize::from(is_read);
        if event
            .window
            .is_some_and(|share| !self.enter_window(&event.case, share, notify))
        {
            return self.totals.unfollowed += 1;
        }
        let symbol = self.steps.automaton.alphabet().symbol(&event.symbol);
        let Some(is_whole) = self.bring_to_back(event, symbol, notify) else {
            return self.totals.unfollowed += 1;
        };
        let end = (self.options.end_symbols.iter()).position(|end| *end == event.symbol);
        let case = self
            .open
            .values_mut()
            .next_back()
            .expect("it was just put there");
        (case.last_seen, case.is_ahead) = (self.now, false);
        let fate = (is_read && end.is_none_or(|end| self.are_steps[end]))
            .then(|| case.step(&self.steps, event, symbol, &mut self.recent_names))
            .flatten();
        let unseen = (!is_whole)
            .then(|| Fate::of(Status::Unknown, "it may have begun before the stream did"));
        let broken = (event.is_broken)
            .then(|| Fate::of(Status::Unknown, "one of its records could not be read"));
        if let Some(fate) = broken.or(unseen).or(fate) {
            case.is_lost = true;
            if !std::mem::replace(&mut case.is_settled, true) {
                self.totals.count(fate.status);
                case.tell(
                    (&event.case, &self.time),
                    &fate,
                    Ok(&event.symbol),
                    &self.recent_names,
                    notify,
                );
            }
        }
        if end.is_some()
            && let Some((id, mut case)) = self.open.pop_back()
        {
            self.close(&id, &mut case, Closing::Symbol, notify);
            if event.rank.is_some() {
                self.remember(id, case.latest);
            }
        }
        if event.window == Some(1.0) {
            self.end_window(true, notify);
        }
    }

    fn remember(&mut self, id: Box<str>, end: f64) {
        self.ended.insert(id, end);
        if self.ended.len() > ENDED_CASES {
            self.ended.pop_front();
        }
    }

    /// The first event of a window ends the one before. Answers `false` if the window has ended already.
    fn enter_window(&mut self, id: &str, share: f32, notify: &mut impl FnMut(Notice<'_>)) -> bool {
        if let Some(window) = self.window.as_mut().filter(|own| *own.id == *id) {
            window.seen.1 = share;
        } else if self.ended.contains_key(id) {
            return false;
        } else {
            self.end_window(true, notify);
            let start = if self.totals.events == 1 {
                share % 1.0
            } else {
                0.0
            };
            self.window = Some(OpenWindow {
                id: id.into(),
                seen: (start, share),
            });
        }
        true
    }

    /// The stream's start or end may cut a window short. It counts as whole if, at its own pace, no event would be missing.
    fn end_window(&mut self, is_over: bool, notify: &mut impl FnMut(Notice<'_>)) {
        let Some(OpenWindow { id, seen }) = self.window.take() else {
            return;
        };
        if let Some(mut case) = self.open.remove(&id) {
            let events = case.steps.max(10) as f32;
            let is_whole = seen.0 * events < 0.5 && (is_over || (1.0 - seen.1) * events < 1.5);
            let closing = if is_whole {
                Closing::Window
            } else {
                Closing::Stream
            };
            self.close(&id, &mut case, closing, notify);
        }
        self.remember(id, f64::INFINITY);
    }

    /// Says that the event which was just observed had a time ahead of the stream's. Its case may then idle twice as long.
    pub fn note_ahead(&mut self, event: &Event<'_>) {
        if let Some(case) = self.open.get_mut(&*event.case) {
            case.is_ahead = true;
        }
    }

    /// Makes the event's case the last of the open ones, and says whether its start is known. `None` if it is not followed.
    #[inline]
    fn bring_to_back(
        &mut self,
        event: &Event<'_>,
        symbol: Option<Symbol>,
        notify: &mut impl FnMut(Notice<'_>),
    ) -> Option<bool> {
        // A case's own times show that it idled, even where the stream's did not move.
        let idle = self.idle();
        let is_a_sleep = |gap: f64| idle.is_some_and(|idle| gap > idle && gap < Self::LONGEST_GAP);
        match self.open.to_back(&*event.case).map(|case| {
            event
                .seconds
                .is_some_and(|seconds| is_a_sleep(seconds - case.latest))
        }) {
            Some(false) => return Some(true),
            Some(true) => self
                .open
                .pop_back()
                .into_iter()
                .for_each(|(id, case)| self.put_to_sleep(id, case, notify)),
            None if self
                .ended
                .get(&*event.case)
                .is_some_and(|&end| place_of(event).is_some_and(|own| own < end)) =>
            {
                return None;
            }
            None => {}
        }
        let (case, is_whole) = self.case_for(&event.case, symbol, notify)?;
        self.open.insert((*event.case).into(), case);
        Some(is_whole)
    }

    /// The case of an id that is not open, and whether its start is known. `None` if it was forgotten.
    fn case_for(
        &mut self,
        id: &str,
        symbol: Option<Symbol>,
        notify: &mut impl FnMut(Notice<'_>),
    ) -> Option<(Case, bool)> {
        // An id may be used again, but only a symbol that is sure to start a case shows that.
        let start = symbol.filter(|&symbol| self.starts.is_sure(symbol));
        let woken = (!self.asleep.is_empty())
            .then(|| self.asleep.remove(id))
            .flatten();
        match woken {
            Some(case)
                if start.is_none_or(|symbol| {
                    if case.is_lost {
                        !self.starts.only_starts(symbol)
                    } else {
                        case.may_take(&self.steps, symbol)
                    }
                }) =>
            {
                return Some((case, true));
            }
            None if start.is_none() && self.forgotten.contains(id) => return None,
            _ => {}
        }
        if self.open.len() + self.asleep.len() >= self.options.max_cases.get() {
            let asleep = self.asleep.pop_front().map(|(id, _)| id);
            let id = asleep.or_else(|| {
                let (id, mut case) = self.open.pop_front()?;
                self.totals.forgotten += 1;
                self.close(&id, &mut case, Closing::Limit, notify);
                Some(id)
            });
            self.forgotten.insert(&id.unwrap_or_default());
        }
        self.totals.cases += 1;
        let is_midway = self.options.midway == Some(true);
        if is_midway {
            self.proper_starts = if symbol.is_some_and(|symbol| self.starts.may_begin(&[symbol])) {
                self.proper_starts + 1
            } else {
                0
            };
            let have_idled = self
                .options
                .idle
                .is_none_or(|idle| self.now - self.began > idle);
            self.options.midway = Some(self.proper_starts < PROPER_STARTS || !have_idled);
        }
        Some((Case::new(&self.steps), !is_midway || start.is_some()))
    }

    /// Ends the stream, and with it the open cases.
    pub fn finish(&mut self, notify: &mut impl FnMut(Notice<'_>)) {
        self.end_window(false, notify);
        self.close_all(Closing::Stream, notify);
    }

    /// The same for a stream that would have gone on, whose open cases are never whole.
    pub fn stop(&mut self, notify: &mut impl FnMut(Notice<'_>)) {
        self.close_all(Closing::Stop, notify);
    }

    fn close_all(&mut self, closing: Closing, notify: &mut impl FnMut(Notice<'_>)) {
        while let Some((id, mut case)) = self.open.pop_front() {
            self.close(&id, &mut case, closing, notify);
        }
    }

    fn close(
        &mut self,
        id: &str,
        case: &mut Case,
        closing: Closing,
        notify: &mut impl FnMut(Notice<'_>),
    ) {
        if !case.is_settled {
            let is_whole = matches!(closing, Closing::Symbol | Closing::Window | Closing::Idle)
                || closing == Closing::Stream && self.options.complete;
            let fate = case.ending(&self.steps, closing, is_whole);
            case.is_settled = !matches!(fate.status, Status::Ok | Status::Classified);
            self.totals.count(fate.status);
            case.tell(
                (id, &self.time),
                &fate,
                Err(closing),
                &self.recent_names,
                notify,
            );
        }
    }
}

//! One case of a stream.

use deepdfa_datasets::wording::symbol;

use super::notice::{Closing, Notice, Status};
use crate::fault::{Fault, Place};
use crate::files::Event;
use crate::stepping::{Memory, Stepper};
use crate::{Alphabet, Kind, StateId, Symbol};

/// How many of a case's symbols a notice shows.
const RECENT: usize = 5;
/// Among them, one that the model lacks.
const STRANGER: Symbol = Symbol::MAX;

/// The most names that are kept beside a formula's own, and the most bytes of each.
const OTHER_NAMES: (usize, usize) = (4096, 200);

/// What the numbers in every case's `recent` stand for: the model's symbols, and the first that a formula does not list.
pub(super) struct RecentNames {
    names: Alphabet,
    most: usize,
}

impl RecentNames {
    pub fn new(model: &Alphabet) -> Self {
        let (names, most) = (model.clone(), model.len() + OTHER_NAMES.0);
        Self { names, most }
    }

    /// The number for a name that the model reads as this symbol.
    #[inline]
    fn number(&mut self, name: &str, symbol: Symbol) -> Symbol {
        if !self.names.is_open() || self.names.name(symbol) == name {
            symbol
        } else if self.names.len() < self.most && name.len() <= OTHER_NAMES.1 {
            self.names.intern(name).unwrap_or(symbol)
        } else {
            self.names.listed(name).unwrap_or(symbol)
        }
    }
}

/// A million of these may be open, so it is small.
pub(super) struct Case {
    state: StateId,
    memory: Memory,
    pub steps: u32,
    recent: [Symbol; RECENT],
    /// Its last event's, or 0.
    line: usize,
    /// The monitor's time at its last event.
    pub last_seen: f64,
    /// That event's own time, or its count.
    pub latest: f64,
    /// Whether that time was ahead of the stream's, so that the case may be less idle than it seems.
    pub is_ahead: bool,
    /// Whether it has had a notice that all is not well. It gets no other.
    pub is_settled: bool,
    /// Whether its state is no longer known.
    pub is_lost: bool,
}

/// A case's fate, before it is told.
pub(super) struct Fate<'a> {
    pub status: Status,
    reason: String,
    rule: Option<usize>,
    class: Option<&'a str>,
}

impl Fate<'_> {
    pub fn of(status: Status, reason: &str) -> Self {
        Self {
            status,
            reason: reason.to_owned(),
            rule: None,
            class: None,
        }
    }

    fn of_fault(fault: &Fault) -> Self {
        let status = if fault.is_unknown {
            Status::Unknown
        } else {
            Status::Violated
        };
        Self {
            rule: fault.rule,
            ..Self::of(status, &fault.reason())
        }
    }
}

impl Case {
    pub fn new(steps: &Stepper<'_>) -> Self {
        Self {
            state: steps.automaton.initial(),
            memory: steps.start(),
            steps: 0,
            recent: [0; RECENT],
            line: 0,
            last_seen: 0.0,
            latest: f64::NEG_INFINITY,
            is_ahead: false,
            is_settled: false,
            is_lost: false,
        }
    }

    /// Takes an event, and gives the case's fate if that settles it. With no `symbol` the model lacks it.
    #[inline]
    pub fn step(
        &mut self,
        steps: &Stepper<'_>,
        seen: &Event<'_>,
        symbol: Option<Symbol>,
        names: &mut RecentNames,
    ) -> Option<Fate<'static>> {
        (self.steps, self.line) = (self.steps.saturating_add(1), seen.line.unwrap_or(0));
        self.recent.rotate_left(1);
        self.recent[RECENT - 1] = symbol.map_or(STRANGER, |own| names.number(&seen.symbol, own));
        let (step, state, own) = (
            self.steps as usize,
            self.state,
            place_of(seen).unwrap_or(self.latest),
        );
        let is_late = own < std::mem::replace(&mut self.latest, own) && seen.rank.is_some();
        if self.is_lost {
            return None;
        } else if is_late {
            let place = Place::Event(step, seen.symbol.to_string());
            let fault = Fault::new(place, "came after a later one, too late to be put in order");
            return Some(Fate::of_fault(&fault.unknown_if(true)));
        }
        let (next, fault) = steps.step(state, &mut self.memory, (step, &seen.symbol), symbol);
        self.state = next.unwrap_or(state);
        fault
            .or_else(|| wrong_output(steps, state, step, seen))
            .map(|fault| Fate::of_fault(&fault))
    }

    /// Whether a case that has been idle can go on with this symbol.
    pub fn may_take(&self, steps: &Stepper<'_>, symbol: Symbol) -> bool {
        let (_, fault) = steps.step(self.state, &mut self.memory.clone(), (0, ""), Some(symbol));
        fault.is_none()
    }

    /// Its fate if it ends here. Unless it `is_whole`, it was only cut off.
    pub fn ending<'m>(&self, steps: &Stepper<'m>, closing: Closing, is_whole: bool) -> Fate<'m> {
        let (automaton, has_classes) =
            (steps.automaton, steps.automaton.kind() == Kind::Classifier);
        match steps.fault_of_ending(self.state, &self.memory, self.steps as usize) {
            Some(fault) if is_whole => Fate::of_fault(&fault),
            Some(fault) => Fate {
                rule: fault.rule,
                ..Fate::of(Status::Pending, "it was cut off where it may not end")
            },
            None if !has_classes => Fate::of(Status::Ok, ""),
            None if matches!(closing, Closing::Limit | Closing::Stop) => {
                Fate::of(Status::Pending, "it was cut off before its class was known")
            }
            None => match automaton.state_output(self.state) {
                Some(class) => Fate {
                    class: Some(automaton.outputs().name(class)),
                    ..Fate::of(Status::Classified, "")
                },
                None => Fate::of(Status::Unknown, "it ends where no class is known"),
            },
        }
    }

    /// `cause` is the symbol of the event that settled it, or what ended it.
    pub fn tell(
        &self,
        (id, time): (&str, &str),
        fate: &Fate<'_>,
        cause: Result<&str, Closing>,
        names: &RecentNames,
        notify: &mut impl FnMut(Notice<'_>),
    ) {
        let (alphabet, mut recent) = (&names.names, [""; RECENT]);
        let first = RECENT.saturating_sub(self.steps as usize);
        for (name, &symbol) in recent.iter_mut().zip(&self.recent) {
            *name = alphabet
                .names()
                .get(usize::from(symbol))
                .map_or("?", String::as_str);
        }
        let symbol = cause.ok().filter(|own| !own.is_empty());
        recent[RECENT - 1] = symbol.unwrap_or(recent[RECENT - 1]);
        notify(Notice {
            case: id,
            status: fate.status,
            step: self.steps as usize,
            reason: &fate.reason,
            rule: fate.rule,
            symbol,
            line: Some(self.line).filter(|&line| line > 0),
            time: Some(time).filter(|time| !time.is_empty()),
            recent: &recent[first..],
            ended_by: cause.err(),
            class: fate.class,
        });
    }
}

/// What orders an event within its case.
#[inline]
pub(super) fn place_of(event: &Event<'_>) -> Option<f64> {
    event
        .seconds
        .or(event.rank.map(|rank| rank[0].as_secs_f64()))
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
    let is_in_level = (steps.levels.as_ref()).is_some_and(|levels| levels.name_of(output) == own);
    (seen.contradicts(own) && !is_in_level).then(|| {
        let text = format!(
            "gave {} where the model gives {}",
            symbol(output),
            symbol(own)
        );
        Fault::new(Place::Event(step, seen.symbol.to_string()), text)
    })
}

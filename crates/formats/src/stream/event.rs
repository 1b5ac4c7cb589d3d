//! Events, and a queue in which those that came late find their place.

use std::borrow::Cow;
use std::hash::BuildHasher;

use foldhash::fast::FixedState;

use crate::cells::names::as_output;
use crate::cells::time::{Time, tick};

/// One event of a case.
#[derive(Debug, Clone, PartialEq)]
pub struct Event<'a> {
    /// Its case's id.
    pub case: Cow<'a, str>,
    /// Its symbol.
    pub symbol: Cow<'a, str>,
    /// Its output, if one was seen and the kind has them.
    pub output: Option<Cow<'a, str>>,
    /// Its time as the log spells it.
    pub time: Option<Cow<'a, str>>,
    /// Its time in seconds, from any start.
    pub seconds: Option<f64>,
    /// Its line, from 1.
    pub line: Option<usize>,
    /// What orders it within its case, unless it is known to be in its place: a time or a count, and what breaks ties.
    pub rank: Option<[Time; 2]>,
    /// If its case is a window, the share of that which is known to have passed. It is 1 only at the last of a number of events.
    pub window: Option<f32>,
    /// Whether a record of its case could not be read. It has no symbol if it stands for that record.
    pub is_broken: bool,
}

impl<'a> Event<'a> {
    /// An event with no output, time or line.
    pub fn new(case: &'a str, symbol: &'a str) -> Self {
        Self {
            case: case.into(),
            symbol: symbol.into(),
            output: None,
            time: None,
            seconds: None,
            line: None,
            rank: None,
            window: None,
            is_broken: false,
        }
    }

    /// The seconds that its time leaves open, if that is written to the day or the minute, or else 1.
    pub fn tick(&self) -> Option<f64> {
        self.time.as_deref().map(tick)
    }

    /// Whether it shows an output other than this one. `2.0` is `2`, as in a file.
    pub fn contradicts(&self, output: &str) -> bool {
        self.output
            .as_deref()
            .is_some_and(|own| own != output && as_output(own) != as_output(output))
    }
}

/// Events that are held back, in their order of arrival.
#[derive(Default)]
pub struct Backlog {
    text: String,
    events: Vec<Held>,
}

#[derive(Clone, Copy)]
struct Held {
    start: usize,
    /// Of its case, symbol, output and time.
    lengths: [u32; 4],
    seconds: Option<f64>,
    line: Option<usize>,
    rank: Option<[Time; 2]>,
    window: Option<f32>,
    is_broken: bool,
}

impl Backlog {
    /// The number of events.
    pub fn len(&self) -> usize {
        self.events.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.events.is_empty()
    }

    /// The size of their text.
    pub fn bytes(&self) -> usize {
        self.text.len()
    }

    /// Adds an event at the end.
    #[inline]
    pub fn push(&mut self, event: &Event<'_>) {
        let texts = [
            &*event.case,
            &*event.symbol,
            event.output.as_deref().unwrap_or_default(),
            event.time.as_deref().unwrap_or_default(),
        ];
        let (start, lengths) = (self.text.len(), texts.map(|text| text.len() as u32));
        self.events.push(Held {
            start,
            lengths,
            seconds: event.seconds,
            line: event.line,
            rank: event.rank,
            window: event.window,
            is_broken: event.is_broken,
        });
        self.text.extend(texts);
    }

    /// Adds later events at the end.
    pub fn append(&mut self, later: Self) {
        if self.is_empty() {
            *self = later;
            return;
        }
        let offset = self.text.len();
        self.events.extend(later.events.iter().map(|&held| Held {
            start: held.start + offset,
            ..held
        }));
        self.text.push_str(&later.text);
    }

    /// The event at this position.
    #[inline]
    pub fn get(&self, at: usize) -> Event<'_> {
        let Held {
            mut start,
            lengths,
            seconds,
            line,
            rank,
            window,
            is_broken,
        } = self.events[at];
        let [case, symbol, output, time] = lengths.map(|length| {
            start += length as usize;
            Cow::from(&self.text[start - length as usize..start])
        });
        let [output, time] = [output, time].map(|text| Some(text).filter(|text| !text.is_empty()));
        Event {
            case,
            symbol,
            output,
            time,
            seconds,
            line,
            rank,
            window,
            is_broken,
        }
    }

    /// Forgets the first events.
    pub fn remove(&mut self, count: usize) {
        self.events.drain(..count);
        let start = self
            .events
            .iter()
            .map(|held| held.start)
            .min()
            .unwrap_or(self.text.len());
        self.text.drain(..start);
        self.events.iter_mut().for_each(|held| held.start -= start);
    }

    /// Puts each case's events in the order of their ranks, within the positions that the case has. Answers whether
    /// they ran newest first, in which case those of one rank are turned round too.
    pub fn order(&mut self) -> bool {
        if self.events.iter().filter_map(|held| held.rank).is_sorted() {
            return false;
        }
        // One window ends the one before it, so all are ordered together.
        let case = |held: &Held| match held.window {
            Some(_) => "",
            None => &self.text[held.start..][..held.lengths[0] as usize],
        };
        let ranked = self
            .events
            .iter()
            .enumerate()
            .filter(|own| own.1.rank.is_some());
        let mut positions = Vec::from_iter(
            ranked.map(|(at, held)| (FixedState::default().hash_one(case(held)), at)),
        );
        positions.sort_unstable();
        let (mut rises, mut falls) = (0, 0);
        for [(_, one), (_, next)] in positions
            .array_windows()
            .filter(|[one, next]| one.0 == next.0)
        {
            rises += usize::from(self.events[*one].rank < self.events[*next].rank);
            falls += usize::from(self.events[*one].rank > self.events[*next].rank);
        }
        let is_backwards = falls > 3 * rises
            && self
                .events
                .iter()
                .rev()
                .filter_map(|held| held.rank)
                .is_sorted();
        let mut own = Vec::new();
        for group in positions
            .chunk_by(|one, next| one.0 == next.0)
            .filter(|_| falls > 0)
        {
            own.extend(group.iter().map(|&(_, at)| self.events[at]));
            if is_backwards {
                own.reverse();
            }
            own.sort_by_key(|held| held.rank);
            group
                .iter()
                .zip(own.drain(..))
                .for_each(|(&(_, at), held)| self.events[at] = held);
        }
        is_backwards
    }
}

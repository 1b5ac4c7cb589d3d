//! A probabilistic automaton's alarms, in the log's own words.

use deepdfa_automata::Sign;
use deepdfa_datasets::wording::{count, symbol, word};

use crate::fault::{Fault, Place};
use crate::stepping::Stepper;
use crate::{StateId, Surprise};

/// `place` is the step out of `state` at which the sign showed.
pub(crate) fn in_words(steps: &Stepper<'_>, sign: Sign, state: StateId, place: Place) -> Fault {
    let (automaton, alphabet) = (steps.automaton, steps.automaton.alphabet());
    match sign {
        Sign::NewSymbol => match &place {
            Place::Event(_, name) if alphabet.symbol(name).is_none() => {
                Fault::new(place, "is not in the model's alphabet")
            }
            _ => Fault::new(place, "is only in training traces that were set aside"),
        },
        Sign::Step => {
            let expected = Surprise::at(automaton, state, 0, None).expected_in_words();
            Fault::new(place, format!("is unlikely: expected {expected}"))
        }
        Sign::Order {
            after,
            is_at_start,
            is_new,
        } => {
            let before = word(
                after
                    .iter()
                    .map(|own| own.map_or("?", |own| alphabet.name(own))),
            );
            let how = if is_new { "new" } else { "rare" };
            let text = match (is_at_start, after.is_empty()) {
                (true, true) => format!("is {how} at the start"),
                (true, false) => format!("is {how} after a start of {before}"),
                (false, _) => format!("is {how} after {before}"),
            };
            Fault::new(place, text)
        }
        Sign::Rule(at) => {
            let rules = automaton.alarms().expect("the sign is theirs").rules();
            let table = || rules.each[at].transitions_in_words(alphabet);
            let text = steps.sentence(rules, at).map_or_else(table, str::to_owned);
            Fault::new(place, format!("breaks a rule: {text}"))
        }
        Sign::Count {
            symbol: own,
            count: times,
            alike,
            usual,
        } => {
            let (name, how) = (
                symbol(alphabet.name(own)),
                if times < usual { "few" } else { "many" },
            );
            let (times, alike) = (
                count(times as usize, "time"),
                count(alike as usize, "normal trace"),
            );
            Fault::new(Place::Trace, format!("has unusually {how} {name}")).with_detail(format!(
                ": {times}, as in {alike}; most often it is {usual}"
            ))
        }
        Sign::NewSteps(new) => Fault::new(Place::Trace, "has steps that no normal trace takes")
            .with_detail(format!(": {}", count(new as usize, "step"))),
        Sign::NewSet(own, is_lacking) => {
            let (how, name) = (
                if is_lacking { "without" } else { "with" },
                symbol(alphabet.name(own)),
            );
            Fault::new(
                Place::Trace,
                format!("has a set of symbols that no normal trace has, {how} {name}"),
            )
        }
        Sign::Mean => Fault::new(Place::Trace, "has unlikely steps throughout"),
    }
}

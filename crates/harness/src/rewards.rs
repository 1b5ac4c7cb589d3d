//! A task as a reward machine.

use deepdfa_automata::{Alphabet, Automaton, Emission, Kind};

use crate::error::Cause;

/// The Moore machine whose output is minus the fewest steps to the DFA's acceptance, or `lost` if none lead there.
pub(crate) fn reward_machine(task: &Automaton) -> Result<Automaton, Cause> {
    if task.kind() != Kind::Dfa {
        return Err(format!(
            "a reward machine needs a DFA, not a {}",
            task.kind().title()
        )
        .into());
    }
    let accepted = |state| task.is_accepting(state).then_some(0);
    let mut rewards = Vec::from_iter(task.states().map(accepted));
    for reward in (1..).map(|steps: i32| -steps) {
        let is_next = |&state: &_| {
            let mut onward = task.successors(state);
            rewards[state.index()].is_none() && onward.any(|to| rewards[to.index()].is_some())
        };
        let reached = Vec::from_iter(task.states().filter(is_next));
        if reached.is_empty() {
            break;
        }
        (reached.iter()).for_each(|state| rewards[state.index()] = Some(reward));
    }
    let mut names = Alphabet::default();
    let name = |reward: &Option<i32>| reward.map_or("lost".to_owned(), |own| own.to_string());
    let outputs = rewards.iter().map(|own| names.intern(&name(own)).map(Some));
    let outputs = outputs.collect::<Result<Vec<_>, _>>()?;
    let emission = Emission::of_kind(Kind::Moore, task.alphabet().len(), &names, outputs);
    Ok(task.clone().emitting(emission)?.minimized())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reward_counts_the_steps_that_are_left() {
        let dot = "digraph { __start0 -> 0; 0 -> 1 [label=a]; 1 -> 1 [label=a]; 1 -> 2 [label=b];
                   2 -> 0 [label=b]; 2 [shape=doublecircle] }";
        let machine = reward_machine(&Automaton::from_dot(dot).unwrap()).unwrap();
        let answers = machine.answers(&[0, 1, 1, 1]).into_iter().flatten();
        let names = Vec::from_iter(answers.map(|output| machine.outputs().name(output)));
        assert_eq!(names, ["-1", "0", "-2", "lost"]);
    }
}

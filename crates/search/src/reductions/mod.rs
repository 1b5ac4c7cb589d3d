//! Smaller views of the traces, each with a way back. A view is searched as any evidence is, and all the
//! traces then judge its answer.
//!
//! To add one, write a function that gives a [`View`], and give it a line in [`REDUCTIONS`].

mod balanced;
mod sample;
mod symbol_groups;

use deepdfa_automata::{Rules, Symbol, Table};

use crate::Ingredient;
use crate::context::{Context, SECOND, Work};
use crate::emission::Machine;
use crate::evidence::Evidence;
use crate::standings::Standings;

/// The most work that the search of one view gets.
const VIEW_WORK: Work = 8 * SECOND;

/// Every reduction, in the order in which it is tried: what leaves it out, the work that the search
/// does before it, and whether its view is reduced in the same way again. The later ones are tried on it.
#[rustfmt::skip]
pub(crate) const REDUCTIONS: &[Reduction] = &[
    Reduction { part: Ingredient::Sampling, after: 0, repeats: true, view: sample::view },
    Reduction { part: Ingredient::SymbolGroups, after: SECOND, repeats: false, view: symbol_groups::view },
    Reduction { part: Ingredient::Balancing, after: SECOND, repeats: false, view: balanced::view },
];

pub(crate) struct Reduction {
    pub part: Ingredient,
    pub after: Work,
    pub repeats: bool,
    /// `None` if it would not make these traces easier. It adds its own work to the standings.
    pub view: fn(&Context<'_>, &mut Standings) -> Option<View>,
}

pub(crate) struct View {
    pub evidence: Evidence,
    /// The work that its search is worth.
    pub budget: Work,
    pub way_back: WayBack,
}

/// What the view calls each symbol, unless it has them as they are.
pub(crate) struct WayBack(Option<Vec<Symbol>>);

impl WayBack {
    /// Those that state it.
    pub fn bits(&self) -> f64 {
        let names = self.0.as_deref().unwrap_or_default();
        names.len() as f64 * (f64::from(names.iter().copied().max().unwrap_or(0)) + 1.0).log2()
    }

    /// Rules for the view as rules for all the traces.
    pub fn lift_rules(&self, rules: &Rules) -> Rules {
        let ours = |names: &Vec<Symbol>| Vec::from_iter(names.iter().copied().map(Some));
        (self.0.as_ref()).map_or_else(|| rules.clone(), |names| rules.over(&ours(names), false))
    }

    /// A machine for the view as one for all the traces.
    pub fn lift(&self, machine: &Machine) -> Machine {
        let Some(names) = &self.0 else {
            return machine.clone();
        };
        let table = &machine.table;
        let row = |state| {
            names
                .iter()
                .map(move |&name| table.next(state, name) as usize)
        };
        let lifted = Table {
            initial: table.initial,
            ..Table::new(names.len(), (0..table.states() as u32).flat_map(row))
        };
        machine.with(lifted, machine.outputs.clone())
    }
}

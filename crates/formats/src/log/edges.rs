//! The windows that a file's start or end cuts short. A model would object to their length, which says nothing.

use std::collections::HashSet;

use deepdfa_automata::Symbol;
use deepdfa_datasets::message;

use super::{Log, TraceFile};
use crate::{Problem, Warning, Window};

impl Log<'_> {
    /// Where a model is to judge the traces, leaves out each file's first and last window if it is shorter than the
    /// median one, unless it has a new symbol.
    pub(super) fn leave_out_edges(&self, file: &mut TraceFile) -> Result<(), Problem> {
        let (traces, options) = (&file.traces, self.options);
        let is_judged = options.kind.is_some() && self.windows.len() == traces.len();
        let (Some(model), Some(window), true) =
            (&options.known_alphabet, file.schema.window, is_judged)
        else {
            return Ok(());
        };
        let length = |&trace: &usize| traces.word(trace).len();
        let mut all = Vec::from_iter(0..traces.len());
        all.sort_by_key(length);
        let whole = match (window, &all[..]) {
            (Window::Events(size), [_]) => size.get() as usize,
            _ => all.get(all.len() / 2).map_or(0, length),
        };
        let ends = (self.files.iter().skip(1).map(|own| own.first_trace)).chain([all.len()]);
        let edges = self.files.iter().zip(ends).flat_map(|(own, end)| {
            let (own, start) = (own.first_trace..end, |&trace: &usize| self.windows[trace].0);
            [own.clone().min_by_key(start), own.max_by_key(start)]
        });
        let mut cut = HashSet::<_>::from_iter(edges.flatten().filter(|own| length(own) < whole));
        // A formula reads any name, so to it a symbol is new if no whole window shows what it makes of it.
        let judged = (all.iter()).filter(|own| model.is_open() && !cut.contains(*own));
        let judged = HashSet::<_>::from_iter(judged.flat_map(|&own| traces.word(own)));
        let is_old = |symbol: &Symbol| match model.is_open() {
            true => judged.contains(symbol),
            false => model.symbol(traces.alphabet().name(*symbol)).is_some(),
        };
        cut.retain(|&own| traces.word(own).iter().all(is_old));
        let Some(&first) = cut.iter().min() else {
            return Ok(());
        };
        let (rows, line) = (cut.iter().map(length).sum::<usize>(), self.windows[first].1);
        if cut.len() == all.len() {
            return Err(Problem::Unfit(message![
                "the log ends after {rows} of the {whole} events of its first window: `monitor` judges a window that is not complete"
            ]));
        }
        let why = "of windows that the file's start or end cuts short (`monitor` judges them)";
        file.warnings.push(Warning::LeftOut { why, rows, line });
        file.traces = traces.select((0..all.len()).filter(|own| !cut.contains(own)));
        let mut trace = 0..;
        (file.times).retain(|_| trace.next().is_some_and(|own| !cut.contains(&own)));
        Ok(())
    }
}

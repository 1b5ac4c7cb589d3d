use crate::probabilities::Chances;
use crate::{Automaton, Dfa, StateId};

impl Dfa {
    /// The smallest automaton of the same language, with states in breadth-first order.
    ///
    /// Equal languages over one alphabet give equal tables. This is Hopcroft's algorithm, which
    /// takes O(k n log n) for n states and k symbols.
    pub fn minimized(&self) -> Self {
        Self(self.0.minimized())
    }
}

impl Automaton {
    /// As [`Dfa::minimized`], for any kind. States stay apart unless the same transitions of theirs
    /// are untaken, and the counts of endings and uses are dropped.
    pub fn minimized(&self) -> Self {
        let partition = equivalent_states(self);
        self.by_blocks(|state| partition.block_of[state.index()])
    }

    /// Only the states that can be reached, in breadth-first order. None are joined.
    pub fn trimmed(&self) -> Self {
        self.by_blocks(StateId::index)
    }

    fn by_blocks(&self, block_of: impl Fn(StateId) -> usize) -> Self {
        let mut numbers = vec![None; self.state_count()];
        let mut representatives = vec![self.initial()];
        numbers[block_of(self.initial())] = Some(0);
        let mut transitions = Vec::new();
        let mut visited = 0;
        while let Some(&state) = representatives.get(visited) {
            visited += 1;
            for &target in self.successors(state) {
                transitions.push(*numbers[block_of(target)].get_or_insert_with(|| {
                    representatives.push(target);
                    representatives.len() - 1
                }));
            }
        }
        let states = representatives.iter();
        Self {
            kind: self.kind,
            alphabet: self.alphabet.clone(),
            initial: StateId(0),
            transitions: transitions.into_iter().map(|n| StateId(n as u32)).collect(),
            outputs: self.outputs.clone(),
            site_outputs: states
                .clone()
                .flat_map(|&s| self.row(&self.site_outputs, s))
                .copied()
                .collect(),
            chances: Chances {
                probabilities: states
                    .clone()
                    .flat_map(|&s| self.probabilities(s))
                    .copied()
                    .collect(),
                threshold: self.threshold(),
            },
            untaken: states
                .flat_map(|&s| self.row(&self.untaken, s))
                .copied()
                .collect(),
            endings: Vec::new(),
            uses: Vec::new(),
        }
    }

    /// A state's part of a table that has as many entries for each.
    pub(crate) fn row<'a, T>(&self, table: &'a [T], state: StateId) -> &'a [T] {
        let width = table.len() / self.state_count();
        &table[state.index() * width..][..width]
    }
}

fn equivalent_states(automaton: &Automaton) -> Partition {
    let predecessors = Predecessors::of(automaton);
    let mut partition = Partition::whole(automaton.state_count());
    let mut splitters = Vec::new();
    let looks = |&state: &StateId| {
        let outputs = automaton.row(&automaton.site_outputs, state);
        let probabilities =
            Vec::from_iter(automaton.probabilities(state).iter().map(|p| p.to_bits()));
        (
            outputs,
            automaton.row(&automaton.untaken, state),
            probabilities,
        )
    };
    let mut states: Vec<_> = automaton.states().collect();
    states.sort_by_key(looks);
    for alike in states.chunk_by(|a, b| looks(a) == looks(b)) {
        partition.split(alike.iter().map(|state| state.index()), &mut splitters);
    }

    while let Some(splitter) = splitters.pop() {
        let targets = partition.members(splitter).to_vec();
        for symbol in 0..automaton.alphabet().len() {
            let sources = targets
                .iter()
                .flat_map(|&target| predecessors.on(symbol, target));
            partition.split(sources.copied(), &mut splitters);
        }
    }
    partition
}

/// The transition table reversed, in compressed rows.
struct Predecessors {
    states: usize,
    starts: Vec<usize>,
    sources: Vec<usize>,
}

impl Predecessors {
    fn of(automaton: &Automaton) -> Self {
        let states = automaton.state_count();
        let edges = automaton.states().flat_map(|source| {
            let targets = automaton.successors(source).iter().enumerate();
            targets.map(move |(symbol, target)| (symbol * states + target.index(), source.index()))
        });
        let mut starts = vec![0; states * automaton.alphabet().len() + 1];
        for (row, _) in edges.clone() {
            starts[row] += 1;
        }
        for row in 1..starts.len() {
            starts[row] += starts[row - 1];
        }
        let mut sources = vec![0; starts.len() - 1];
        for (row, source) in edges {
            starts[row] -= 1;
            sources[starts[row]] = source;
        }
        Self {
            states,
            starts,
            sources,
        }
    }

    fn on(&self, symbol: usize, target: usize) -> &[usize] {
        let row = symbol * self.states + target;
        &self.sources[self.starts[row]..self.starts[row + 1]]
    }
}

/// States arranged so that each block is one range, with its marked states first.
struct Partition {
    states: Vec<usize>,
    position: Vec<usize>,
    block_of: Vec<usize>,
    blocks: Vec<Block>,
}

#[derive(Clone, Copy)]
struct Block {
    start: usize,
    marked_end: usize,
    end: usize,
}

impl Block {
    fn unmarked(start: usize, end: usize) -> Self {
        Self {
            start,
            marked_end: start,
            end,
        }
    }
}

impl Partition {
    fn whole(states: usize) -> Self {
        Self {
            states: (0..states).collect(),
            position: (0..states).collect(),
            block_of: vec![0; states],
            blocks: vec![Block::unmarked(0, states)],
        }
    }

    fn members(&self, block: usize) -> &[usize] {
        &self.states[self.blocks[block].start..self.blocks[block].end]
    }

    /// Separates these distinct states from the rest of their blocks.
    ///
    /// The smaller half always becomes the new block. That bounds the work, and a block that was
    /// waiting to be a splitter stays so.
    fn split(&mut self, marked: impl Iterator<Item = usize>, new_blocks: &mut Vec<usize>) {
        let mut touched = Vec::new();
        for state in marked {
            let block = &mut self.blocks[self.block_of[state]];
            if block.marked_end == block.start {
                touched.push(self.block_of[state]);
            }
            let displaced = self.states[block.marked_end];
            self.states.swap(self.position[state], block.marked_end);
            self.position.swap(state, displaced);
            block.marked_end += 1;
        }
        for old in touched {
            let Block {
                start,
                marked_end,
                end,
            } = self.blocks[old];
            let mut halves = [
                Block::unmarked(start, marked_end),
                Block::unmarked(marked_end, end),
            ];
            halves.sort_by_key(|half| half.end - half.start);
            let [smaller, larger] = halves;
            self.blocks[old] = larger;
            if smaller.start < smaller.end {
                for &state in &self.states[smaller.start..smaller.end] {
                    self.block_of[state] = self.blocks.len();
                }
                new_blocks.push(self.blocks.len());
                self.blocks.push(smaller);
            }
        }
    }
}

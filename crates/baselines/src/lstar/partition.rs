//! A partition of the network's state space, which only gets finer.

use std::collections::HashMap;

/// The first refinement splits this many dimensions, as the paper sets it.
const FIRST_SPLIT_DEPTH: usize = 10;

/// One part of the space. Cell 0 is all of it until the first refinement.
pub(super) type Cell = usize;

/// A grid on a few dimensions, whose boxes are then carved up one vector at a time.
#[derive(Default)]
pub(super) struct Partition {
    /// Dimensions, each with the value at which it is split.
    grid: Vec<(usize, f32)>,
    /// What has been cut out of a cell, oldest first.
    carvings: HashMap<Cell, Vec<Carving>>,
    carving_count: usize,
    bytes: usize,
}

/// The points that are at least as near to one vector as to any of some others.
///
/// This is what a hard-margin RBF support vector machine tends to as its kernel narrows. It has
/// nothing to tune, and never fails to separate the vectors that it was given.
struct Carving {
    inside: Vec<f32>,
    outside: Vec<Vec<f32>>,
    cell: Cell,
}

impl Partition {
    pub(super) fn cell(&self, vector: &[f32]) -> Cell {
        let side = |&(dimension, split): &(usize, f32)| usize::from(vector[dimension] > split);
        let mut cell = self
            .grid
            .iter()
            .fold(0, |cell, split| 2 * cell + side(split));
        while let Some(carvings) = self.carvings.get(&cell)
            && let Some(carving) = carvings.iter().find(|carving| carving.contains(vector))
        {
            cell = carving.cell;
        }
        cell
    }

    /// Separates a vector from the others in its cell, and returns whether they all stay there.
    pub(super) fn refine(&mut self, vector: &[f32], others: &[&[f32]]) -> bool {
        if self.grid.is_empty() {
            self.grid = widest_gaps(vector, others);
            return false;
        }
        let carving = Carving {
            inside: vector.to_vec(),
            outside: others.iter().map(|other| other.to_vec()).collect(),
            cell: (1 << FIRST_SPLIT_DEPTH) + self.carving_count,
        };
        self.carving_count += 1;
        self.bytes += (1 + others.len()) * (size_of_val(vector) + size_of::<Carving>());
        self.carvings
            .entry(self.cell(vector))
            .or_default()
            .push(carving);
        true
    }

    pub(super) fn refinements(&self) -> usize {
        usize::from(!self.grid.is_empty()) + self.carving_count
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }
}

impl Carving {
    fn contains(&self, vector: &[f32]) -> bool {
        let distance = |other: &[f32]| {
            other
                .iter()
                .zip(vector)
                .map(|(a, b)| (a - b) * (a - b))
                .sum::<f32>()
        };
        let to_inside = distance(&self.inside);
        self.outside
            .iter()
            .all(|other| to_inside <= distance(other))
    }
}

/// The dimensions in which the vector is furthest from the others' mean, each split halfway.
fn widest_gaps(vector: &[f32], others: &[&[f32]]) -> Vec<(usize, f32)> {
    let mean = |d: usize| others.iter().map(|other| other[d]).sum::<f32>() / others.len() as f32;
    let means: Vec<_> = (0..vector.len()).map(mean).collect();
    let gap = |d: usize| (vector[d] - means[d]).abs();
    let mut dimensions: Vec<_> = (0..vector.len()).collect();
    dimensions.sort_by(|&a, &b| gap(b).total_cmp(&gap(a)));
    let widest = dimensions.into_iter().take(FIRST_SPLIT_DEPTH);
    widest.map(|d| (d, vector[d].midpoint(means[d]))).collect()
}

#[cfg(test)]
mod tests {
    use deepdfa_learner::Run;
    use rand::Rng;

    use super::*;

    #[test]
    fn the_first_refinement_splits_the_ten_widest_gaps() {
        let ramp: Vec<_> = (0..12).map(|d| d as f32).collect();
        let mut partition = Partition::default();
        assert!(!partition.refine(&ramp, &[&[1.0; 12], &[-1.0; 12]]));
        let expected: Vec<_> = (2..12).rev().map(|d| (d, d as f32 / 2.0)).collect();
        assert_eq!(partition.grid, expected);
    }

    #[test]
    fn a_later_refinement_moves_only_the_one_vector() {
        let mut rng = Run::new(0).rng(0);
        let mut partition = Partition::default();
        partition.refine(&[1.0, 1.0], &[&[0.0, 0.0]]);
        let mut vectors: Vec<[f32; 2]> = Vec::new();
        for _ in 0..200 {
            let new = rng.random::<[f32; 2]>();
            let cells: Vec<_> = vectors
                .iter()
                .map(|vector| partition.cell(vector))
                .collect();
            let shared = vectors
                .iter()
                .filter(|v| partition.cell(*v) == partition.cell(&new));
            let others: Vec<_> = shared.map(|vector| &vector[..]).collect();
            if !others.is_empty() && rng.random() {
                assert!(partition.refine(&new, &others));
                assert!(!cells.contains(&partition.cell(&new)));
                assert!(
                    vectors
                        .iter()
                        .map(|vector| partition.cell(vector))
                        .eq(cells)
                );
            }
            vectors.push(new);
        }
        assert!(partition.refinements() > 50);
    }
}

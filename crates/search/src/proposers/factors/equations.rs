//! Linear equations modulo a small prime.

pub(super) fn inverse(number: u16, prime: u16) -> u16 {
    let inverse = (1..prime).find(|other| other * number % prime == 1);
    inverse.expect("the modulus is prime")
}

/// A basis of the weights that give every row a sum of 0, by Gauss-Jordan elimination.
pub(super) fn solutions(mut rows: Vec<Vec<u16>>, prime: u16) -> Vec<Vec<u16>> {
    let (width, mut pivots, mut basis) = (rows.first().map_or(0, Vec::len), Vec::new(), Vec::new());
    // Exact below 5,000, and in 16 bits, so that it runs on vector instructions.
    let reciprocal = (u16::MAX / prime) + 1;
    let reduced = |n: u16| n - prime * ((u32::from(n) * u32::from(reciprocal)) >> 16) as u16;
    for column in 0..width {
        let rank = pivots.len();
        let Some(found) = (rank..rows.len()).find(|&row| rows[row][column] != 0) else {
            let mut solution = vec![0; width];
            solution[column] = prime - 1;
            (pivots.iter().zip(&rows)).for_each(|(&pivot, row)| solution[pivot] = row[column]);
            basis.push(solution);
            continue;
        };
        rows.swap(rank, found);
        let mut pivot = std::mem::take(&mut rows[rank]);
        let scale = inverse(pivot[column], prime);
        pivot
            .iter_mut()
            .for_each(|entry| *entry = reduced(*entry * scale));
        for row in rows.iter_mut().filter(|row| row.get(column) > Some(&0)) {
            let times = prime - row[column];
            let pairs = row[column..].iter_mut().zip(&pivot[column..]);
            pairs.for_each(|(entry, pivot)| *entry = reduced(*entry + times * pivot));
        }
        rows[rank] = pivot;
        pivots.push(column);
    }
    basis
}

#[cfg(test)]
mod tests {
    use deepdfa_learner::Run;
    use rand::Rng;

    use super::*;

    #[test]
    fn there_is_a_solution_for_each_spare_unknown_and_it_solves_every_row() {
        let rng = &mut Run::new(0).rng(0);
        for prime in [2, 3, 5, 7, 11, 13] {
            let row = |_| Vec::from_iter((0..12).map(|_| rng.random_range(0..prime)));
            let rows = Vec::from_iter((0..9).map(row));
            let basis = solutions(rows.clone(), prime);
            assert!(basis.len() >= 3);
            for (solution, row) in basis
                .iter()
                .flat_map(|s| rows.iter().map(move |row| (s, row)))
            {
                let sum: u16 = solution.iter().zip(row).map(|(a, b)| a * b).sum();
                assert_eq!(sum % prime, 0);
            }
        }
    }
}

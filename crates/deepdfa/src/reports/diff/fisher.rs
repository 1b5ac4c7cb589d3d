//! Fisher's exact test, in logarithms, since a large log's p-values underflow.

use std::f64::consts::LN_2;

/// Of the cases that were `asked` on each side, so many said `yes`.
#[derive(Debug, Clone, Copy)]
pub(super) struct Tally {
    pub yes: [usize; 2],
    pub asked: [usize; 2],
}

impl Tally {
    /// The share on the second side, less that on the first.
    pub fn rise(self) -> f64 {
        self.yes[1] as f64 / self.asked[1] as f64 - self.yes[0] as f64 / self.asked[0] as f64
    }

    pub fn has_risen(self) -> bool {
        self.rise() > 0.0
    }
}

pub(super) struct Fisher {
    ln_factorials: Vec<f64>,
}

impl Fisher {
    pub fn new(cases: usize) -> Self {
        let mut ln_factorials = vec![0.0];
        (1..=cases).for_each(|n| ln_factorials.push(ln_factorials[n - 1] + (n as f64).ln()));
        Self { ln_factorials }
    }

    /// The log of twice the smaller tail, and the least that this could be with the same margins.
    pub fn test(&self, tally: Tally) -> (f64, f64) {
        let (Tally { yes, asked }, own) = (tally, &self.ln_factorials);
        let ways = |n: usize, k: usize| own[n] - own[k] - own[n - k];
        let all = yes[0] + yes[1];
        let chance = |first| {
            ways(asked[0], first) + ways(asked[1], all - first) - ways(asked[0] + asked[1], all)
        };
        let (least, most) = (all.saturating_sub(asked[1]), all.min(asked[0]));
        let further = |step: usize| match tally.has_risen() {
            true => yes[0].checked_sub(step).filter(|&first| first >= least),
            false => Some(yes[0] + step).filter(|&first| first <= most),
        };
        let seen = chance(yes[0]);
        let terms = (0..)
            .map_while(further)
            .map(|first| (chance(first) - seen).exp());
        let tail: f64 = terms.take_while(|&term| term > 1e-12).sum();
        let doubled = |ln_tail: f64| (ln_tail + LN_2).min(0.0);
        (
            doubled(seen + tail.ln()),
            doubled(chance(least).min(chance(most))),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_doubles_the_hypergeometric_tail() {
        // Tea tasting has the chances 1, 16, 36, 16 and 1 in 70. The last is 2 × C(3,3) / C(10,3).
        let cases = [
            ([3, 1], [4, 4], 34.0 / 70.0, 2.0 / 70.0),
            ([0, 4], [4, 4], 2.0 / 70.0, 2.0 / 70.0),
            ([2, 2], [4, 4], 1.0, 2.0 / 70.0),
            ([0, 0], [0, 4], 1.0, 1.0),
            ([0, 3], [7, 3], 2.0 / 120.0, 2.0 / 120.0),
        ];
        for (yes, asked, p, least) in cases {
            let found = Fisher::new(10).test(Tally { yes, asked });
            assert!(
                (found.0.exp() - p).abs() + (found.1.exp() - least).abs() < 1e-9,
                "{yes:?}"
            );
        }
    }
}

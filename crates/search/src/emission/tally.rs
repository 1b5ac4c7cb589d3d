use deepdfa_automata::Output;

/// The weight of the observations of each output at each site.
#[derive(Clone)]
pub(crate) struct Tally {
    choices: usize,
    weights: Vec<u64>,
}

impl Tally {
    pub fn new(sites: usize, choices: usize) -> Self {
        let weights = vec![0; sites * choices];
        Self { choices, weights }
    }

    pub fn resize(&mut self, sites: usize) {
        self.weights.resize(sites * self.choices, 0);
    }

    #[inline]
    pub fn add(&mut self, site: usize, observed: Option<Output>, weight: i64) {
        if let Some(output) = observed {
            let sum = &mut self.weights[site * self.choices + usize::from(output)];
            *sum = sum.wrapping_add_signed(weight);
        }
    }

    #[inline]
    pub fn at(&self, site: usize) -> &[u64] {
        &self.weights[site * self.choices..][..self.choices]
    }

    /// The weight that an output at this site gets wrong.
    pub fn errors_at(&self, site: usize, output: Output) -> u64 {
        self.at(site).iter().sum::<u64>() - self.at(site)[usize::from(output)]
    }

    /// The same for an output at every site.
    pub fn errors(&self, outputs: &[Output]) -> u64 {
        let sites = outputs.iter().enumerate();
        sites
            .map(|(site, &output)| self.errors_at(site, output))
            .sum()
    }

    /// The output with the most weight at a site. A tie goes to `current`, or else to the first.
    pub fn plurality(&self, site: usize, current: Output) -> Output {
        let weights = self.at(site);
        let heavier = |best: usize, next: usize| {
            if weights[next] > weights[best] {
                next
            } else {
                best
            }
        };
        (0..self.choices).fold(current.into(), heavier) as Output
    }
}

//! From a claim's cases to its verdict, in words.

use Standing::*;

/// From the best to the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Untested,
    Met,
    /// A little short of the rule, by no more than sampling error.
    Near,
    /// Well short of it but within sampling error, or met only by the runs that gave an automaton.
    Unsettled,
    Missed,
}

/// A claim at one value of its key.
pub struct Case {
    pub standing: Standing,
    /// How far the rule is met: negative for a shortfall.
    pub margin: f64,
    /// Its name and figures.
    pub in_brief: String,
    /// The same, with the runs that did not finish.
    pub in_full: String,
}

pub struct Judgement {
    /// As a sentence.
    pub rule: String,
    pub measure: &'static str,
    pub cases: Vec<Case>,
}

impl Judgement {
    fn with(&self, standing: Standing) -> Vec<&Case> {
        self.cases
            .iter()
            .filter(|case| case.standing == standing)
            .collect()
    }

    pub fn verdict(&self) -> &'static str {
        let has = |standing| !self.with(standing).is_empty();
        match self.cases.iter().map(|case| case.standing).max() {
            None | Some(Untested) => "not tested",
            Some(Met) if has(Untested) => "holds where tested",
            Some(Met) => "holds",
            Some(Near) if has(Untested) => "holds where tested, within sampling error",
            Some(Near) => "holds within sampling error",
            Some(Unsettled) => "unsettled",
            Some(Missed) if has(Met) || has(Near) => "holds in part",
            Some(Missed) => "does not hold",
        }
    }

    /// The rule, and every case.
    pub fn in_full(&self) -> String {
        let mut evidence = self.rule.clone();
        for (heading, standing) in [
            ("Met", Met),
            ("Within sampling error", Near),
            ("Unsettled", Unsettled),
            ("Missed", Missed),
            ("Not tested", Untested),
        ] {
            let cases = Vec::from_iter(self.with(standing).iter().map(|case| &*case.in_full));
            if !cases.is_empty() {
                evidence += &format!(" {heading} at {}.", cases.join("; ").trim_end_matches('.'));
            }
        }
        evidence
    }

    /// How many cases meet the rule, and the one that does worst.
    pub fn in_a_line(&self) -> String {
        let tested = self.cases.iter().filter(|case| case.standing != Untested);
        let is_worse = |a: &&Case, b: &&Case| {
            b.standing
                .cmp(&a.standing)
                .then(a.margin.total_cmp(&b.margin))
        };
        let mut parts = Vec::new();
        if let Some(worst) = tested.clone().min_by(is_worse) {
            let mut counts = format!("Met in {} of {}", self.with(Met).len(), tested.count());
            for (name, standing) in [("within sampling error", Near), ("unsettled", Unsettled)] {
                if let count @ 1.. = self.with(standing).len() {
                    counts += &format!(", {name} in {count}");
                }
            }
            let which = if worst.standing == Met {
                "closest"
            } else {
                "furthest"
            };
            parts.push(format!(
                "{counts}. {}, {which} at {}",
                self.measure, worst.in_full
            ));
        }
        if let untested @ [first, ..] = &self.with(Untested)[..] {
            parts.push(format!(
                "Not tested in {}, as at {}",
                untested.len(),
                first.in_brief
            ));
        }
        let sentence = |part: &String| format!("{}.", part.trim_end_matches('.'));
        parts.iter().map(sentence).collect::<Vec<_>>().join(" ")
    }
}

//! A `[[claims]]` entry: a claim of the paper, tested on our runs.

use anyhow::{Result, ensure};
use serde::Deserialize;
use toml::Value;

use super::Runs;
use super::estimate::{Estimate, Statistic};
use super::key::{Filter, Key, check_filter};
use super::measure::Measure;
use super::status::{Status, fates};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Claim {
    pub text: String,
    method: String,
    #[serde(default, rename = "where")]
    filter: Filter,
    /// The rule is tried once for each value of this key.
    each: Key,
    measure: Measure,
    #[serde(default)]
    best_half: bool,
    #[serde(default)]
    statistic: Statistic,
    rule: Rule,
}

/// What the statistic must be.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Rule {
    AtLeast(Bound),
    AtMost(Bound),
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a bound is a number or a method's name")]
enum Bound {
    Number(f64),
    /// That method's own.
    Rival(String),
}

/// One method in one case.
struct Finding {
    /// Whether any run says something of the method.
    is_telling: bool,
    /// `None` if no run gave an automaton.
    estimate: Option<Estimate>,
    /// The measure, or why there is none.
    figure: String,
    /// The same, with the runs that did not finish.
    in_full: String,
}

/// The claim in one case.
struct Case {
    name: String,
    own: Finding,
    rival: Option<Finding>,
    /// How far the rule is met: negative for a miss, and `None` if it could not be tried.
    margin: Option<f64>,
    /// The shortfall that chance could explain.
    error: f64,
}

/// A claim in all of its cases.
pub struct Judgement<'a> {
    claim: &'a Claim,
    met: Vec<Case>,
    /// Short of the rule by no more than sampling error.
    near: Vec<Case>,
    missed: Vec<Case>,
    untested: Vec<Case>,
}

impl Claim {
    pub fn check(&self, planned: &Runs) -> Result<()> {
        let check = |method: &str| Key::Method.check(&Value::from(method), planned);
        check(&self.method)?;
        if let Bound::Rival(rival) = self.bound() {
            check(rival)?;
        }
        ensure!(
            self.statistic == Statistic::Mean || !self.measure.is_yes_or_no(),
            "`{}` is yes or no, and has no median",
            self.measure
        );
        check_filter(&self.filter, planned)
    }

    fn bound(&self) -> &Bound {
        let (Rule::AtLeast(bound) | Rule::AtMost(bound)) = &self.rule;
        bound
    }

    pub fn judge(&self, runs: &Runs) -> Result<Judgement<'_>> {
        let [mut met, mut near, mut missed, mut untested] = [const { Vec::new() }; 4];
        let runs = runs.filtered(&self.filter)?.chosen_on_dev(&[self.each])?;
        for runs in runs.split(&[self.each])? {
            let case = self.try_on(&runs)?;
            match case.margin {
                Some(margin) if margin >= 0.0 => met.push(case),
                Some(margin) if margin >= -case.error => near.push(case),
                Some(_) => missed.push(case),
                None => untested.push(case),
            }
        }
        Ok(Judgement {
            claim: self,
            met,
            near,
            missed,
            untested,
        })
    }

    fn try_on(&self, runs: &Runs) -> Result<Case> {
        let runs = &self.on_shared_targets(runs)?;
        let own = self.find(&self.method, runs)?;
        let (bound, rival) = match self.bound() {
            &Bound::Number(bound) => (Some(Estimate::exact(bound)), None),
            Bound::Rival(rival) => {
                let rival = self.find(rival, runs)?;
                (rival.estimate, Some(rival))
            }
        };
        let error = (own.estimate.zip(bound)).map_or(0.0, |(own, bound)| own.error_against(bound));
        let [value, bound] = [own.estimate, bound].map(|side| side.map(|side| side.value));
        let margin = match (value, bound) {
            (Some(value), Some(bound)) if self.is_lower_bound() => value - bound,
            (Some(value), Some(bound)) => bound - value,
            // Any automaton beats none.
            (Some(_), None) => f64::INFINITY,
            (None, _) => f64::NEG_INFINITY,
        };
        // Where both score nothing, neither is ahead.
        let both_fail =
            rival.is_some() && self.is_lower_bound() && [value, bound] == [Some(0.0); 2];
        let is_tested =
            !both_fail && own.is_telling && rival.as_ref().is_none_or(|rival| rival.is_telling);
        Ok(Case {
            name: self.each.label(runs)?,
            own,
            rival,
            margin: is_tested.then_some(margin),
            error,
        })
    }

    /// While runs are missing, two methods are compared only on the targets that both have met.
    fn on_shared_targets(&self, runs: &Runs) -> Result<Runs> {
        let (mut shared, Bound::Rival(rival)) = (runs.clone(), self.bound()) else {
            return Ok(runs.clone());
        };
        for column in ["problem", "instance"] {
            let made = |method: &str| shared.keep("method", |name| name == method)?.made();
            let (own, theirs) = (made(&self.method)?, made(rival)?);
            let (own, theirs) = (own.texts(column)?, theirs.texts(column)?);
            let is_shared = |text: &str| own.contains(&text) && theirs.contains(&text);
            if own.iter().any(|text| is_shared(text)) {
                shared = shared.keep(column, is_shared)?;
            }
        }
        Ok(shared)
    }

    fn find(&self, method: &str, case: &Runs) -> Result<Finding> {
        let all = case.keep("method", |name| name == method)?;
        let runs = if self.best_half {
            all.best_half()?
        } else {
            all.clone()
        };
        // Giving up at once is not being fast.
        let gave_up = self.measure == Measure::Seconds && Measure::States.values(&runs)?.is_empty();
        let measure = if gave_up {
            Measure::States
        } else {
            self.measure
        };
        let estimate = Estimate::of(self.statistic, measure, &runs)?;
        let figure = match estimate {
            _ if all.len() == 0 => "not run".to_owned(),
            // A median hides how many runs fail.
            Some(median) if self.statistic == Statistic::Median => {
                let exact = Measure::Exact.summary(&runs)?;
                let exact = exact.mean.map(|_| format!(", with {} exact", exact.text));
                format!(
                    "median {}{}",
                    measure.number(median.value),
                    exact.unwrap_or_default()
                )
            }
            _ => measure.summary(&runs)?.text,
        };
        let mut in_full = figure.clone();
        if estimate.is_some() && all.count(Status::Finished)? < all.len() {
            let noun = if all.made()?.len() == 1 {
                " run "
            } else {
                " runs "
            };
            // A count of failures says more with what stopped them.
            in_full += &match Measure::States.values(&all)?.is_empty() {
                true => format!(", as {}", fates(&all)?),
                false => format!(", from {}", all.tally()?.replacen(' ', noun, 1)),
            };
        }
        Ok(Finding {
            is_telling: all.telling()?.len() > 0,
            estimate,
            figure,
            in_full,
        })
    }

    fn is_lower_bound(&self) -> bool {
        matches!(self.rule, Rule::AtLeast(_))
    }

    fn rule_in_words(&self) -> String {
        let bound = match self.bound() {
            Bound::Number(bound) if self.measure.is_percentage() => format!("{bound}%"),
            Bound::Number(bound) => bound.to_string(),
            Bound::Rival(rival) => format!("that of {rival}"),
        };
        format!(
            "Rule: {}{} of {}{} is at {} {bound}.",
            if self.statistic == Statistic::Median {
                "the median "
            } else {
                ""
            },
            self.measure.title().to_lowercase(),
            self.method,
            if self.best_half {
                ", in the best half of the seeds,"
            } else {
                ""
            },
            if self.is_lower_bound() {
                "least"
            } else {
                "most"
            },
        )
    }
}

impl Judgement<'_> {
    pub fn verdict(&self) -> &'static str {
        match (
            self.met.is_empty() && self.near.is_empty(),
            self.missed.is_empty(),
        ) {
            (true, true) => "not tested",
            (false, true) => match (self.near.is_empty(), self.untested.is_empty()) {
                (true, true) => "holds",
                (true, false) => "holds where tested",
                (false, true) => "holds within sampling error",
                (false, false) => "holds where tested, within sampling error",
            },
            (false, false) => "holds in part",
            (true, false) => "does not hold",
        }
    }

    /// The rule, and every case.
    pub fn in_full(&self) -> String {
        let mut evidence = self.claim.rule_in_words();
        for (heading, cases) in [
            ("Met", &self.met),
            ("Within sampling error", &self.near),
            ("Missed", &self.missed),
            ("Not tested", &self.untested),
        ] {
            if !cases.is_empty() {
                let cases: Vec<_> = cases
                    .iter()
                    .map(|case| case.describe(|finding| &finding.in_full))
                    .collect();
                evidence += &format!(" {heading} at {}.", cases.join("; ").trim_end_matches('.'));
            }
        }
        evidence
    }

    /// How many cases meet the rule, and the one that does worst.
    pub fn in_a_line(&self) -> String {
        let tested = self.met.iter().chain(&self.near).chain(&self.missed);
        let margin = |case: &Case| case.margin.unwrap_or_default();
        let mut parts = Vec::new();
        let lowest = [&self.missed, &self.near, &self.met]
            .into_iter()
            .find(|cases| !cases.is_empty());
        if let Some(worst) = lowest
            .into_iter()
            .flatten()
            .min_by(|a, b| margin(a).total_cmp(&margin(b)))
        {
            parts.push(format!(
                "Met in {} of {}{}. {}, {} at {}",
                self.met.len(),
                tested.count(),
                match self.near.len() {
                    0 => String::new(),
                    near => format!(", and within sampling error in {near}"),
                },
                self.claim.measure.title(),
                if margin(worst) >= 0.0 {
                    "closest"
                } else {
                    "furthest"
                },
                worst.describe(|finding| &finding.in_full)
            ));
        }
        if let Some(first) = self.untested.first() {
            let example = first.describe(|finding| &finding.figure);
            parts.push(format!(
                "Not tested in {}, as at {example}",
                self.untested.len()
            ));
        }
        let sentence = |part: &String| format!("{}.", part.trim_end_matches('.'));
        parts.iter().map(sentence).collect::<Vec<_>>().join(" ")
    }
}

impl Case {
    fn describe(&self, text: fn(&Finding) -> &String) -> String {
        let against = self
            .rival
            .as_ref()
            .map(|rival| format!(" against {}", text(rival)));
        format!(
            "{}: {}{}",
            self.name,
            text(&self.own),
            against.unwrap_or_default()
        )
    }
}

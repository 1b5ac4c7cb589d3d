//! A `[[claims]]` entry: a claim of the paper, tested on our runs.

use anyhow::{Result, ensure};
use serde::Deserialize;
use toml::Value;

use super::Runs;
use super::estimate::{Estimate, Statistic};
use super::judgement::{Case, Judgement, Standing};
use super::key::{Filter, Key, check_filter};
use super::measure::Measure;
use super::status::{Status, fates};

/// A point, a state or a second. Where chance could explain more, the runs are too few to say.
const SMALL_SHORTFALL: f64 = 1.0;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Claim {
    pub text: String,
    method: String,
    #[serde(default, rename = "where")]
    filter: Filter,
    /// The rule is tried once for each value of this key, or else once on all runs.
    each: Option<Key>,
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
    /// Whether any run says something of the method by this measure.
    is_telling: bool,
    /// Whether the measure leaves out runs that gave no automaton.
    is_of_survivors: bool,
    /// `None` if no run gave an automaton.
    estimate: Option<Estimate>,
    /// The measure, or why there is none.
    figure: String,
    /// The same, with the runs that did not finish.
    in_full: String,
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

    pub fn judge(&self, runs: &Runs) -> Result<Judgement> {
        let keys = self.each.as_slice();
        let runs = runs.filtered(&self.filter)?.chosen_on_dev(keys)?;
        let cases = runs.split(keys)?.into_iter().map(|runs| self.try_on(&runs));
        Ok(Judgement {
            rule: self.rule_in_words(),
            measure: self.measure.title(),
            cases: cases.collect::<Result<_>>()?,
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
        let standing = match margin {
            _ if !is_tested => Standing::Untested,
            _ if margin < -error => Standing::Missed,
            _ if margin < -SMALL_SHORTFALL || own.is_of_survivors => Standing::Unsettled,
            _ if margin < 0.0 => Standing::Near,
            _ => Standing::Met,
        };
        let name = self.each.map(|key| key.label(runs)).transpose()?;
        let describe = |text: fn(&Finding) -> &String| {
            let against = rival
                .as_ref()
                .map(|rival| format!(" against {}", text(rival)));
            let name = name.as_deref().unwrap_or("all runs");
            format!("{name}: {}{}", text(&own), against.unwrap_or_default())
        };
        Ok(Case {
            standing,
            margin,
            in_brief: describe(|finding| &finding.figure),
            in_full: describe(|finding| &finding.in_full),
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
        let answers = Measure::States.values(&runs)?.len();
        let gave_up =
            matches!(self.measure, Measure::Seconds | Measure::CpuSeconds) && answers == 0;
        let measure = if gave_up {
            Measure::States
        } else {
            self.measure
        };
        let estimate = Estimate::of(self.statistic, measure, &runs)?;
        let lacks_measure = estimate.is_none() && answers > 0;
        let figure = match estimate {
            _ if all.len() == 0 => "not run".to_owned(),
            _ if lacks_measure => "not measured".to_owned(),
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
            is_telling: all.telling()?.len() > 0 && !lacks_measure,
            is_of_survivors: answers < runs.telling()?.len()
                && measure.values(&runs)?.len() == answers,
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

//! A `[[claims]]` entry: a claim of the paper, tested on our runs.

use anyhow::Result;
use deepdfa_harness::Outcome;
use serde::Deserialize;
use toml::Value;

use super::Runs;
use super::key::{Filter, Key, check_filter};
use super::markup::escape_markdown;
use super::measure::Measure;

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
    rule: Rule,
}

/// What the mean must be.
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
    /// That method's mean.
    Rival(String),
}

/// One method in one case.
struct Finding {
    /// `None` if no run gave an automaton.
    mean: Option<f64>,
    text: String,
}

pub fn to_markdown(claims: &[Claim], runs: &Runs) -> Result<String> {
    let mut text = format!(
        "The claims are judged at profile {}, with the variants, seeds and limits stated under the table.\n\n\
         | The paper's claim | Verdict | Evidence |\n|---|---|---|\n",
        runs.first("profile")?
    );
    for claim in claims {
        let (verdict, evidence) = claim.judge(runs)?;
        let (claim, evidence) = (escape_markdown(&claim.text), escape_markdown(&evidence));
        text += &format!("| {claim} | **{verdict}** | {evidence} |\n");
    }
    Ok(text)
}

impl Claim {
    pub fn check(&self, planned: &Runs) -> Result<()> {
        let check = |method: &str| Key::Method.check(&Value::from(method), planned);
        check(&self.method)?;
        if let Bound::Rival(rival) = self.bound() {
            check(rival)?;
        }
        check_filter(&self.filter, planned)
    }

    fn bound(&self) -> &Bound {
        let (Rule::AtLeast(bound) | Rule::AtMost(bound)) = &self.rule;
        bound
    }

    fn judge(&self, runs: &Runs) -> Result<(&'static str, String)> {
        let (mut met, mut missed, mut untested) = (Vec::new(), Vec::new(), Vec::new());
        let runs = runs.filtered(&self.filter)?.chosen_on_dev(&[self.each])?;
        for case in runs.split(&[self.each])? {
            let name = self.each.label(&case)?;
            let own = self.find(&self.method, &case)?;
            let bound = match self.bound() {
                &Bound::Number(bound) => Some((Some(bound), String::new())),
                Bound::Rival(rival) => self
                    .find(rival, &case)?
                    .map(|rival| (rival.mean, format!(" against {}", rival.text))),
            };
            let (Some(own), Some((bound, against))) = (own, bound) else {
                untested.push(name);
                continue;
            };
            let is_met = match (own.mean, bound) {
                (Some(mean), Some(bound)) if self.is_lower_bound() => mean >= bound,
                (Some(mean), Some(bound)) => mean <= bound,
                // Any automaton beats none.
                (mean, _) => mean.is_some(),
            };
            let list = if is_met { &mut met } else { &mut missed };
            list.push(format!("{name}: {}{against}", own.text));
        }

        let verdict = match (met.is_empty(), missed.is_empty()) {
            (true, true) => "not tested",
            (false, true) if untested.is_empty() => "holds",
            (false, true) => "holds where tested",
            (false, false) => "holds in part",
            (true, false) => "does not hold",
        };
        let mut evidence = self.rule_in_words();
        for (heading, cases) in [("Met", met), ("Missed", missed), ("Not run", untested)] {
            if !cases.is_empty() {
                evidence += &format!(" {heading} at {}.", cases.join("; ").trim_end_matches('.'));
            }
        }
        Ok((verdict, evidence))
    }

    /// `None` if the method was not run.
    fn find(&self, method: &str, case: &Runs) -> Result<Option<Finding>> {
        let mut runs = case.keep("method", |name| name == method)?.made()?;
        if runs.len() == 0 {
            return Ok(None);
        }
        if self.best_half {
            runs = runs.best_half()?;
        }
        // Giving up at once is not being fast.
        if self.measure == Measure::Seconds && Measure::States.values(&runs)?.is_empty() {
            return Ok(Some(Finding {
                mean: None,
                text: Measure::States.summary(&runs)?.text,
            }));
        }
        let summary = self.measure.summary(&runs)?;
        let mut text = summary.text;
        if summary.mean.is_some() && runs.count(Outcome::Finished)? < runs.len() {
            text += &format!(
                ", from {}",
                runs.tally()?
                    .replacen(' ', if runs.len() == 1 { " run " } else { " runs " }, 1)
            );
        }
        Ok(Some(Finding {
            mean: summary.mean,
            text,
        }))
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
            "Rule: {} of {}{} is at {} {bound}.",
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

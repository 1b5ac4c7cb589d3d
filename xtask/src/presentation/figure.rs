//! A `[[figures]]` entry, and the numbers that it takes from some runs.

use anyhow::Result;
use serde::Deserialize;

use super::axis::Axis;
use super::key::{Filter, Key, check_filter};
use super::measure::Measure;
use super::plot::{Kind, Panel, Plot, Style};
use super::status::Status;
use super::{Runs, notes};

/// Past this ratio of the largest value to the smallest, a linear axis hides the small ones.
const LOGARITHMIC_FROM: f64 = 20.0;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Figure {
    pub name: String,
    pub title: String,
    kind: Kind,
    #[serde(default, rename = "where")]
    filter: Filter,
    x: Key,
    x_title: Option<String>,
    y: Measure,
    /// A panel for each value of this key.
    panels: Option<Key>,
    /// A sentence for its caption.
    note: Option<String>,
    /// Whether the page of all results shows it too.
    #[serde(default)]
    pub main: bool,
}

pub struct Picture {
    pub svg: String,
    /// What its caption says after the title.
    pub notes: Vec<String>,
}

impl Figure {
    pub fn check(&self, planned: &Runs) -> Result<()> {
        check_filter(&self.filter, planned)
    }

    /// With a series for each method, styled by its position in `palette`.
    pub fn draw(&self, runs: &Runs, palette: &[String]) -> Result<Picture> {
        let keys: Vec<_> = [self.x].into_iter().chain(self.panels).collect();
        let all = runs.filtered(&self.filter)?;
        let runs = all.chosen_on_dev(&keys)?;
        let (places, methods) = (runs.split(&[self.x])?, runs.split(&[Key::Method])?);

        let mut panels = Vec::new();
        for runs in runs.split(self.panels.as_slice())? {
            let title = self.panels.map(|key| {
                Ok::<_, anyhow::Error>(format!("{}: {}", key.title(), key.label(&runs)?))
            });
            let mut panel = Panel {
                title: title.transpose()?,
                ..Panel::default()
            };
            for (position, place) in places.iter().enumerate() {
                let here = runs.like(place, self.x)?;
                for (series, method) in methods.iter().enumerate() {
                    let made = here.like(method, Key::Method)?.made()?;
                    if made.texts("states")?.contains(&"") {
                        panel.unanswered.push((position, series));
                    }
                }
                let values = methods
                    .iter()
                    .map(|method| self.y.values(&here.like(method, Key::Method)?));
                panel.values.push(values.collect::<Result<_>>()?);
                let target = Measure::TargetStates.summary(&here.datasets()?)?.mean;
                panel
                    .targets
                    .push(target.filter(|_| self.y == Measure::States));
            }
            panels.push(panel);
        }

        let mut y_axis = self.y_axis(&panels);
        if panels.iter().any(|panel| !panel.unanswered.is_empty()) {
            y_axis = y_axis.with_spare_row();
        }
        let unit = match self.y {
            y if y.is_yes_or_no() => " (% of runs)",
            y if y.is_percentage() => " (%)",
            _ if y_axis.is_logarithmic() => " (log scale)",
            _ => "",
        };
        let series = |method: &Runs| {
            let name = method.first("method")?;
            let position = palette.iter().position(|known| known == name);
            Ok((
                Key::Method.label(method)?,
                Style(position.unwrap_or(palette.len())),
            ))
        };
        let plot = Plot {
            kind: self.kind,
            x_title: self.x_title.as_deref().unwrap_or(self.x.title()).to_owned(),
            places: places
                .iter()
                .map(|place| self.x.label(place))
                .collect::<Result<_>>()?,
            y_title: format!("{}{unit}", self.y.title()),
            y_axis,
            series: methods.iter().map(series).collect::<Result<_>>()?,
            panels,
            with_range: !self.y.is_yes_or_no(),
        };
        Ok(Picture {
            svg: plot.to_svg()?,
            notes: [self.notes(&runs, &methods)?, notes::protocol(&all, &keys)?].concat(),
        })
    }

    fn y_axis(&self, panels: &[Panel]) -> Axis {
        let values = panels.iter().flat_map(|panel| {
            let values = panel.values.iter().flatten().flatten();
            values.chain(panel.targets.iter().flatten()).copied()
        });
        let (low, high) = (
            values.clone().fold(f64::MAX, f64::min),
            values.fold(1.0, f64::max),
        );
        match self.y {
            y if y.is_yes_or_no() => Axis::linear(0.0, 100.0),
            y if y.is_percentage() => Axis::linear(low.min(50.0), 100.0),
            _ if low > 0.0 && high / low >= LOGARITHMIC_FROM => Axis::logarithmic(low, high),
            _ => Axis::linear(low.min(0.0), high),
        }
    }

    fn notes(&self, runs: &Runs, methods: &[Runs]) -> Result<Vec<String>> {
        let mut notes = vec![match self.kind {
            Kind::Box => "Boxes: quartiles and median. Whiskers: the furthest runs within 1.5 box heights. Circles: the others.",
            Kind::Line if self.y.is_yes_or_no() => "Points: the share of the runs that were made.",
            Kind::Line => "Points: means. Whiskers: the lowest and the highest run.",
        }
        .to_owned()];
        notes.extend(self.y.explanation().into_iter().chain(self.note.clone()));
        for method in methods {
            if method.count(Status::Finished)? < method.len() {
                notes.push(format!(
                    "Runs of {}: {}.",
                    Key::Method.label(method)?,
                    method.tally()?
                ));
            }
        }
        if runs.made()?.texts("states")?.contains(&"") {
            notes.push("A cross marks where a run gave no automaton.".to_owned());
        }
        notes.extend(notes::marks(runs)?);
        Ok(notes)
    }
}

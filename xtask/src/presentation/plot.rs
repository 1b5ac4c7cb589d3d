//! Box plots and line plots as SVG.

use anyhow::Result;
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::series::DashedLineSeries;
use serde::Deserialize;

use super::axis::Axis;
use super::estimate::quartiles;
use super::measure::trimmed;

const DIGIT_PIXELS: usize = 8;

/// Okabe and Ito's palette for colour-blind readers, with a dark grey and an indigo for its black and
/// its yellow, and then Paul Tol's wine and olive.
const COLOURS: [RGBColor; 10] = [
    RGBColor(0, 114, 178),
    RGBColor(230, 159, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(213, 94, 0),
    RGBColor(86, 180, 233),
    RGBColor(90, 90, 90),
    RGBColor(75, 0, 146),
    RGBColor(136, 34, 85),
    RGBColor(153, 153, 51),
];
/// Each series has a shape too, as the corners of its marker.
const MARKERS: [&[(i32, i32)]; 6] = [
    &[(-3, -3), (3, -3), (3, 3), (-3, 3)],
    &[(0, -5), (5, 4), (-5, 4)],
    &[(0, -5), (5, 0), (0, 5), (-5, 0)],
    &[(0, 5), (5, -4), (-5, -4)],
    &[(5, 0), (-4, 5), (-4, -5)],
    &[(-5, 0), (4, 5), (4, -5)],
];
const FONT: &str = "sans-serif";
const WIDTH: u32 = 1000;
const LEGEND_LINE: i32 = 24;
const TARGET: &str = "Target's size";
const UNANSWERED: &str = "No automaton within the limits";

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Chart<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<Axis, Axis>>;

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Box,
    Line,
}

/// A position in the palette.
#[derive(Clone, Copy)]
pub struct Style(pub usize);

/// It has no title or caption, which belong to the page that shows it.
pub struct Plot {
    pub kind: Kind,
    pub x_title: String,
    /// The labels along the x axis.
    pub places: Vec<String>,
    pub y_title: String,
    pub y_axis: Axis,
    pub series: Vec<(String, Style)>,
    pub panels: Vec<Panel>,
    /// Whether a line's points have whiskers.
    pub with_range: bool,
}

#[derive(Default)]
pub struct Panel {
    pub title: Option<String>,
    /// For each place, for each series, a value for each run.
    pub values: Vec<Vec<Vec<f64>>>,
    /// The target's size at each place.
    pub targets: Vec<Option<f64>>,
    /// The places and series at which some run gave no automaton.
    pub unanswered: Vec<(usize, usize)>,
}

impl Plot {
    pub fn to_svg(&self) -> Result<String> {
        let columns = match self.panels.len() {
            4 => 2,
            count => count.clamp(1, 3),
        };
        let rows = self.panels.len().div_ceil(columns).max(1);
        let body = rows as u32 * if columns == 1 { 420 } else { 300 };
        let legend = self.legend();
        let head = legend.last().map_or(0, |(_, (_, y))| y + LEGEND_LINE / 2) as u32;

        let mut svg = String::new();
        {
            let root = SVGBackend::with_string(&mut svg, (WIDTH, head + body)).into_drawing_area();
            root.fill(&WHITE)?;
            let (head, body) = root.split_vertically(head);
            self.draw_legend(&legend, &head)?;
            for (panel, area) in self.panels.iter().zip(body.split_evenly((rows, columns))) {
                self.draw_panel(panel, &area)?;
            }
            root.present()?;
        }
        Ok(svg)
    }

    /// The name and the place of each series, and then of each other mark.
    fn legend(&self) -> Vec<(&str, (i32, i32))> {
        let has_targets = self
            .panels
            .iter()
            .any(|panel| panel.targets.iter().any(Option::is_some));
        let series = self.series.iter().map(|(name, _)| name.as_str());
        let marks = [
            has_targets.then_some(TARGET),
            self.y_axis.spare_row().map(|_| UNANSWERED),
        ];
        let (mut x, mut y) = (15, 18);
        let place = |name: &'_ str| {
            let width = 55 + (DIGIT_PIXELS * name.chars().count()) as i32;
            if x > 15 && x + width > WIDTH as i32 {
                (x, y) = (15, y + LEGEND_LINE);
            }
            x += width;
            (x - width, y)
        };
        let names = series.chain(marks.into_iter().flatten());
        names.clone().zip(names.map(place)).collect()
    }

    fn draw_legend(&self, legend: &[(&str, (i32, i32))], head: &Area<'_>) -> Result<()> {
        for (position, &(name, (x, y))) in legend.iter().enumerate() {
            head.draw(&Text::new(name, (x + 32, y - 6), (FONT, 16)))?;
            if let Some((_, style)) = self.series.get(position) {
                head.draw(&PathElement::new(
                    [(x, y), (x + 26, y)],
                    style.colour().stroke_width(2),
                ))?;
                head.draw(&(EmptyElement::at((x + 13, y)) + style.marker()))?;
            } else if name == TARGET {
                for dash in [x, x + 10, x + 20] {
                    head.draw(&PathElement::new([(dash, y), (dash + 6, y)], BLACK))?;
                }
            } else {
                head.draw(&Cross::new((x + 18, y), 4, BLACK.stroke_width(2)))?;
            }
        }
        Ok(())
    }

    fn draw_panel(&self, panel: &Panel, area: &Area<'_>) -> Result<()> {
        let mut builder = ChartBuilder::on(area);
        if let Some(title) = &panel.title {
            builder.caption(title, (FONT, 17));
        }
        let mut chart = builder
            .margin(10)
            .x_label_area_size(42)
            .y_label_area_size(56)
            .build_cartesian_2d(Axis::of_places(self.places.len()), self.y_axis.clone())?;
        // In a narrow panel, only every other number has room.
        let longest = self.places.iter().map(String::len).max().unwrap_or(0);
        let is_crowded = self.places.iter().all(|place| place.parse::<f64>().is_ok())
            && DIGIT_PIXELS * longest * self.places.len()
                > chart.plotting_area().dim_in_pixel().0 as usize;
        let label = |place: usize| {
            if is_crowded && place % 2 == 1 {
                String::new()
            } else {
                self.places[place].clone()
            }
        };
        chart
            .configure_mesh()
            .disable_x_mesh()
            .light_line_style(TRANSPARENT)
            .bold_line_style(BLACK.mix(0.12))
            .label_style((FONT, 14))
            .axis_desc_style((FONT, 16))
            .x_desc(&self.x_title)
            .y_desc(&self.y_title)
            .x_label_formatter(&|&place| label(place as usize))
            .y_label_formatter(&|&value| match self.y_axis.spare_row() == Some(value) {
                true => "none".to_owned(),
                false => trimmed(value, 6),
            })
            .draw()?;

        let targets = (0..)
            .zip(&panel.targets)
            .filter_map(|(place, target)| Some((f64::from(place), (*target)?)));
        for (x, target) in targets {
            chart.draw_series(DashedLineSeries::new(
                [(x - 0.5, target), (x + 0.5, target)],
                6,
                4,
                BLACK.into(),
            ))?;
        }
        let crosses = panel.unanswered.iter().filter_map(|&(place, series)| {
            let at = (
                place as f64 + 2.0 * self.shift(series),
                self.y_axis.spare_row()?,
            );
            Some(Cross::new(
                at,
                3,
                self.series[series].1.colour().stroke_width(2),
            ))
        });
        chart.draw_series(crosses)?;
        match self.kind {
            Kind::Box => draw_boxes(panel, &self.series, &mut chart),
            Kind::Line => (0..self.series.len())
                .try_for_each(|series| self.draw_line(panel, series, &mut chart)),
        }
    }

    /// Side by side, since several methods are often all at 100%.
    fn shift(&self, series: usize) -> f64 {
        0.08 * (series as f64 - (self.series.len() - 1) as f64 / 2.0)
    }

    fn draw_line(&self, panel: &Panel, series: usize, chart: &mut Chart<'_, '_>) -> Result<()> {
        let style = self.series[series].1;
        let shift = self.shift(series);
        let mut means = Vec::new();
        for (place, values) in panel.values.iter().enumerate() {
            let (x, values) = (place as f64 + shift, sorted(&values[series]));
            means.push(
                (!values.is_empty()).then(|| (x, values.iter().sum::<f64>() / values.len() as f64)),
            );
            if let ([low, .., high], true) = (&values[..], self.with_range) {
                chart.draw_series([PathElement::new([(x, *low), (x, *high)], style.colour())])?;
            }
        }
        // The line breaks where there is nothing to draw.
        for stretch in means.split(Option::is_none) {
            let points = stretch.iter().flatten().copied();
            chart.draw_series(LineSeries::new(
                points.clone(),
                style.colour().stroke_width(2),
            ))?;
            chart.draw_series(points.map(|point| EmptyElement::at(point) + style.marker()))?;
        }
        Ok(())
    }
}

/// plotters' own box plot puts its whiskers at the fences, where there is no data.
fn draw_boxes(panel: &Panel, series: &[(String, Style)], chart: &mut Chart<'_, '_>) -> Result<()> {
    let present =
        |values: &Vec<Vec<f64>>| values.iter().filter(|values| !values.is_empty()).count();
    let slot = 0.8 / panel.values.iter().map(present).fold(2, usize::max) as f64;
    for (place, values) in panel.values.iter().enumerate() {
        let mut x = place as f64 - slot * (present(values) as f64 + 1.0) / 2.0;
        for ((_, style), values) in series
            .iter()
            .zip(values)
            .filter(|(_, values)| !values.is_empty())
        {
            x += slot;
            let (shape, colour, half) = (BoxShape::of(values), style.colour(), 0.4 * slot);
            let [lower, median, upper] = shape.quartiles;
            let corners = [(x - half, upper), (x + half, lower)];
            chart.draw_series(
                [colour.mix(0.25).filled(), colour.into()]
                    .map(|style| Rectangle::new(corners, style)),
            )?;
            for (from, end) in [lower, upper].into_iter().zip(shape.whiskers) {
                let lines = [
                    [(x, from), (x, end)],
                    [(x - half / 2.0, end), (x + half / 2.0, end)],
                ];
                chart.draw_series(lines.map(|line| PathElement::new(line, colour)))?;
            }
            chart.draw_series([PathElement::new(
                [(x - half, median), (x + half, median)],
                colour.stroke_width(2),
            )])?;
            chart.draw_series([EmptyElement::at((x, median)) + style.marker()])?;
            chart.draw_series(
                shape
                    .outliers
                    .iter()
                    .map(|&value| Circle::new((x, value), 3, colour)),
            )?;
        }
    }
    Ok(())
}

#[derive(Debug, PartialEq)]
struct BoxShape {
    quartiles: [f64; 3],
    whiskers: [f64; 2],
    outliers: Vec<f64>,
}

impl BoxShape {
    /// There must be a value.
    fn of(values: &[f64]) -> Self {
        let values = sorted(values);
        let quartiles = quartiles(&values);
        let [lower, _, upper] = quartiles;
        let fences = lower - 1.5 * (upper - lower)..=upper + 1.5 * (upper - lower);
        let (inside, outliers): (Vec<f64>, _) =
            values.into_iter().partition(|value| fences.contains(value));
        Self {
            quartiles,
            whiskers: [
                inside.iter().copied().fold(lower, f64::min),
                inside.iter().copied().fold(upper, f64::max),
            ],
            outliers,
        }
    }
}

fn sorted(values: &[f64]) -> Vec<f64> {
    let mut values = values.to_vec();
    values.sort_by(f64::total_cmp);
    values
}

impl Style {
    fn colour(self) -> RGBColor {
        COLOURS[self.0 % COLOURS.len()]
    }

    fn marker(self) -> Polygon<(i32, i32)> {
        Polygon::new(MARKERS[self.0 % MARKERS.len()], self.colour().filled())
    }
}

#[cfg(test)]
mod tests {
    use super::BoxShape;

    #[test]
    fn whiskers_end_on_data_and_outliers_stay() {
        let expected = BoxShape {
            quartiles: [90.0, 97.0, 100.0],
            whiskers: [90.0, 100.0],
            outliers: vec![50.0],
        };
        assert_eq!(BoxShape::of(&[100.0, 50.0, 97.0, 90.0, 100.0]), expected);
    }

    #[test]
    fn quartiles_interpolate() {
        let shape = BoxShape::of(&[1.0, 2.0, 3.0, 5.0]);
        assert_eq!(
            (shape.quartiles, shape.whiskers),
            ([1.75, 2.5, 3.5], [1.0, 5.0])
        );
    }
}

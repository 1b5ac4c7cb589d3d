//! The benchmark's measurements to tables and a plot.

use anyhow::Result;

use crate::bench::{Measure, Sample, Subject, Workload};
use crate::presentation::Picture;
use crate::presentation::axis::Axis;
use crate::presentation::markup::Grid;
use crate::presentation::measure::trimmed;
use crate::presentation::plot::{Kind, Panel, Plot, Style};

/// The samples of one probe.
type Series = (Measure, Subject, Option<Workload>);

/// Each probe's median and range.
pub fn table(samples: &[Sample]) -> Grid {
    let row = |first: &Sample| {
        let values = values(samples, first.measure, first.subject, &first.workload);
        let names = [
            first.measure.title().to_owned(),
            first.workload.clone(),
            first.subject.to_string(),
        ];
        let note = first.note.clone().unwrap_or_default();
        names
            .into_iter()
            .chain(spread(values))
            .chain([note])
            .collect()
    };
    Grid {
        title: "Every measurement".to_owned(),
        header: ["Measure", "Work", "Done by", "Median", "Range", "Note"]
            .map(String::from)
            .into(),
        rows: samples
            .iter()
            .filter(|sample| sample.round == 1)
            .map(row)
            .collect(),
        key_columns: 3,
        notes: vec![conditions(samples)],
        ..Grid::default()
    }
}

/// The comparisons that matter, each taken within a round.
pub fn ratios(samples: &[Sample]) -> Grid {
    use Measure::*;
    use Subject::*;
    let usual = Some(Workload::model(100));
    let (wide, tenfold) = (Some(Workload::model(128)), Some(Workload::TENFOLD));
    let epoch = |subject| (Epoch, subject, usual);
    let comparisons: [(&str, Series, Series); 14] = [
        (
            "Dense epoch at 128 states, as a share of the peak",
            (Arithmetic, FusedDense, wide),
            (Arithmetic, Peak, None),
        ),
        (
            "Speed-up from sharing prefixes and suffixes, at 128 states",
            (Epoch, FusedDense, wide),
            (Epoch, Fused, wide),
        ),
        (
            "Speed-up over PyTorch, gathering",
            epoch(TorchGather),
            epoch(Fused),
        ),
        (
            "Speed-up over PyTorch, side by side",
            epoch(TorchSideBySide),
            epoch(Fused),
        ),
        (
            "Speed-up over our PyTorch layer",
            epoch(TorchLayer),
            epoch(Fused),
        ),
        (
            "Speed-up of that layer over PyTorch, side by side",
            epoch(TorchSideBySide),
            epoch(TorchLayer),
        ),
        ("Speed-up over candle", epoch(Candle), epoch(Fused)),
        (
            "Speed-up of CUDA over the fused kernel",
            epoch(Fused),
            epoch(CandleCuda),
        ),
        (
            "Time of a late epoch over an early one",
            epoch(FusedLate),
            epoch(Fused),
        ),
        (
            "Time with AVX2 over the best instructions",
            epoch(FusedAvx2),
            epoch(Fused),
        ),
        (
            "Speed-up of one run on 2 threads",
            epoch(Fused),
            epoch(FusedTwoThreads),
        ),
        (
            "Speed-up of a sweep on 2 threads",
            (Sweep, OneJob, usual),
            (Sweep, TwoJobs, usual),
        ),
        (
            "Time of an epoch with ten times the traces",
            (Epoch, Fused, tenfold),
            epoch(Fused),
        ),
        (
            "Memory with ten times the traces",
            (Memory, Fused, tenfold),
            (Memory, Fused, usual),
        ),
    ];
    let row = |(title, above, below): (&str, Series, Series)| {
        let [above, below] = [above, below].map(|series| values_of(samples, series));
        let ratios = above
            .iter()
            .zip(below)
            .map(|(above, below)| above / below)
            .collect();
        [title.to_owned()]
            .into_iter()
            .chain(spread(ratios))
            .collect()
    };
    Grid {
        title: "Ratios, at 100 states and 3 symbols unless stated".to_owned(),
        header: ["Ratio", "Median", "Range"].map(String::from).into(),
        rows: comparisons.map(row).into(),
        key_columns: 1,
        notes: vec![conditions(samples)],
        ..Grid::default()
    }
}

pub fn epoch_plot(samples: &[Sample]) -> Result<Picture> {
    const STATES: [usize; 5] = [10, 32, 100, 128, 256];
    const SUBJECTS: [Subject; 4] = [
        Subject::Fused,
        Subject::Candle,
        Subject::TorchSideBySide,
        Subject::TorchGather,
    ];
    let panel = |(title, beliefs): (&str, bool)| {
        let at = |states| {
            let workload = Some(Workload::model(states).with_beliefs(beliefs));
            SUBJECTS
                .map(|subject| values_of(samples, (Measure::Epoch, subject, workload)))
                .into()
        };
        Panel {
            title: Some(title.to_owned()),
            values: STATES.map(at).into(),
            ..Panel::default()
        }
    };
    let panels = [("Symbols", false), ("Beliefs", true)].map(panel);
    let all = panels
        .iter()
        .flat_map(|panel| panel.values.iter().flatten().flatten().copied());
    let plot = Plot {
        kind: Kind::Line,
        x_title: "The model's states".to_owned(),
        places: STATES.map(|states| states.to_string()).into(),
        y_title: "Milliseconds (log scale)".to_owned(),
        y_axis: Axis::logarithmic(all.clone().fold(10.0, f64::min), all.fold(100.0, f64::max)),
        series: (0..)
            .zip(SUBJECTS)
            .map(|(style, subject)| (subject.to_string(), Style(style)))
            .collect(),
        panels: panels.into(),
        with_range: true,
    };
    Ok(Picture {
        svg: plot.to_svg()?,
        notes: vec![
            format!(
                "{}. Points: means. Whiskers: the range. A missing point was not run.",
                Workload::describe(Some(Workload::PAPER))
            ),
            conditions(samples),
        ],
    })
}

fn values_of(samples: &[Sample], (measure, subject, workload): Series) -> Vec<f64> {
    values(samples, measure, subject, &Workload::describe(workload))
}

/// In the order of the rounds.
fn values(samples: &[Sample], measure: Measure, subject: Subject, workload: &str) -> Vec<f64> {
    let is_ours = |sample: &&Sample| {
        (sample.measure, sample.subject) == (measure, subject) && sample.workload == workload
    };
    samples
        .iter()
        .filter(is_ours)
        .filter_map(|sample| sample.value)
        .collect()
}

/// The median and the range, to three figures.
fn spread(mut values: Vec<f64>) -> [String; 2] {
    values.sort_by(f64::total_cmp);
    let (Some(&low), Some(&high)) = (values.first(), values.last()) else {
        return ["not run".to_owned(), String::new()];
    };
    let median = values[(values.len() - 1) / 2].midpoint(values[values.len() / 2]);
    let shown = |value: f64| trimmed(value, (2 - value.log10().floor() as i32).clamp(0, 4));
    [shown(median), format!("{} to {}", shown(low), shown(high))]
}

fn conditions(samples: &[Sample]) -> String {
    let rounds = samples.iter().map(|sample| sample.round).max().unwrap_or(0);
    format!(
        "Interleaved rounds: {rounds}. Processor: {}. One thread unless stated.",
        samples[0].processor
    )
}

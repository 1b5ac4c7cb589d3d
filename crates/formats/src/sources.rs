//! From the texts of one or more files to one set of traces.

use std::path::Path;

use deepdfa_automata::Kind;

use super::{CaseLabel, Collector, Format, Problem, ReadError, ReadOptions, TraceFile};
use super::{abbadingo, json, stamina, table, text, xes};

/// A text, and the file that it came from if it has one.
pub(super) struct Source<'a> {
    pub path: Option<&'a Path>,
    pub text: String,
}

impl<'a> Source<'a> {
    pub fn open(path: &'a Path, options: &ReadOptions) -> Result<Self, ReadError> {
        let text = text::read_file(path, options.text_encoding.as_deref())?;
        let path = Some(path);
        Ok(Self { path, text })
    }

    /// `normal.txt` and `normal.txt.gz` are both `normal`.
    fn label(&self) -> Result<String, Problem> {
        let mut name = self.path.ok_or(Problem::NoFileName)?;
        if name
            .extension()
            .is_some_and(|end| end.eq_ignore_ascii_case("gz"))
        {
            name = name.file_stem().map_or(name, Path::new);
        }
        Ok(name
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned())
    }
}

pub(super) fn parse(sources: &[Source<'_>], options: &ReadOptions) -> Result<TraceFile, ReadError> {
    check_kind(options)?;
    let labels = options.labels.as_deref().filter(|_| !options.ignore_labels);
    let labels = labels.map(|path| Source::open(path, options)).transpose()?;
    let mut for_labels = options.clone();
    let mut for_traces = options.clone();
    if options.labels.is_some() || options.label_by_file {
        (for_traces.ignore_labels, for_traces.label_column) = (true, None);
    }
    let mut remembered = options.remembered.as_ref();
    remembered = remembered.filter(|r| r.positive.is_some() && options.positive.is_none());
    let mut has_words = false;
    // Two things show only once all is read, and rarely: that the remembered labels do not fit,
    // and that a file with no whitespace is of words, as a later one is.
    loop {
        let positive = remembered.map_or(&options.positive, |reading| &reading.positive);
        for_labels.positive.clone_from(positive);
        for_traces.positive.clone_from(positive);
        let mut collector = Collector::new(&for_traces, &for_labels, has_words);
        let format = collect(sources, labels.as_ref(), &for_labels, &mut collector)?;
        if remembered.is_some_and(|reading| !collector.labels.fit(reading)) {
            remembered = None;
        } else if collector.has_words && collector.has_characters {
            has_words = true;
        } else {
            return collector.finish(format);
        }
    }
}

/// Fails on an option that the kind would ignore.
pub(super) fn check_kind(options: &ReadOptions) -> Result<(), Problem> {
    let by_column = options.output_column.as_ref().map(|_| Kind::Mealy);
    let Some(kind) = options.kind.or(by_column) else {
        return Ok(());
    };
    let (is_binary, is_stepwise) = (kind.is_binary(), kind.is_stepwise());
    let misfits = [
        ("positive", options.positive.is_some() && !is_binary),
        (
            "case_label = any",
            options.case_label == Some(CaseLabel::Any) && !is_binary,
        ),
        (
            "case_label = all",
            options.case_label == Some(CaseLabel::All) && !is_binary,
        ),
        ("labels", options.labels.is_some() && is_stepwise),
        ("label_by_file", options.label_by_file && is_stepwise),
        ("output_column", by_column.is_some() && !is_stepwise),
    ];
    let misfit = misfits.into_iter().find(|&(_, is_given)| is_given);
    misfit.map_or(Ok(()), |(option, _)| {
        Err(Problem::NotForKind { option, kind })
    })
}

/// Returns the format of the first file.
fn collect(
    sources: &[Source<'_>],
    labels: Option<&Source<'_>>,
    for_labels: &ReadOptions,
    collector: &mut Collector<'_>,
) -> Result<Format, ReadError> {
    let mut formats = Vec::new();
    for source in sources {
        collector.read_file(source.path, sources.len() > 1, |collector| {
            let start = collector.trace_count();
            formats.push(parse_one(&source.text, collector)?);
            if collector.trace_count() == start {
                return Err(Problem::NoTraces.into());
            }
            collector.warn_of_cut_symbol(&source.text);
            if for_labels.label_by_file && !for_labels.ignore_labels {
                let label = collector.labels.meaning_of_name(&source.label()?)?;
                collector
                    .labels_by_id()
                    .skip(start)
                    .for_each(|(_, own)| *own = label);
            }
            Ok(())
        })?;
    }
    if formats.len() > 1 && !for_labels.label_by_file && formats.iter().any(|&f| f != Format::Table)
    {
        collector.warn_of_repeated_id();
    }
    if let Some(labels) = labels {
        let join =
            |collector: &mut Collector<'_>| table::join_labels(&labels.text, for_labels, collector);
        collector.read_file(labels.path, true, join)?;
    }
    Ok(*formats.first().ok_or(Problem::NoTraces)?)
}

fn parse_one(text: &str, collector: &mut Collector<'_>) -> Result<Format, ReadError> {
    let options = collector.options;
    let format = options
        .format
        .unwrap_or_else(|| Format::recognise(text, options));
    if options.classifier.is_some() && format != Format::Xes {
        return Err(Problem::ClassifierWithoutXes.into());
    }
    collector.has_nulls = matches!(format, Format::JsonLines | Format::Xes);
    match format {
        Format::Abbadingo | Format::Pautomac => abbadingo::parse(text, format, collector)?,
        Format::Stamina => stamina::parse(text, collector)?,
        Format::Table | Format::Events => return table::parse(text, collector),
        Format::Xes => xes::parse(text, collector)?,
        Format::JsonLines => json::parse(text, collector)?,
    }
    Ok(format)
}

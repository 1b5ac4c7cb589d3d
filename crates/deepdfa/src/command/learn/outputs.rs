//! The files that `learn` writes.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::{Args, suspects};
use crate::command::guard::{Guard, Output, Sort};
use crate::command::output::{in_flags, tell};
use crate::command::{export, signals};
use crate::{ExportFormat, Fit, Kind, notes};

pub struct Outputs {
    model: Output,
    format: ExportFormat,
    suspects: Option<Output>,
}

/// Where they went.
pub struct Saved {
    pub model: PathBuf,
    /// With their number.
    pub suspects: Option<(PathBuf, usize)>,
}

impl Outputs {
    pub fn reserve(args: &Args, kind: Option<Kind>) -> Result<Self> {
        let path = args.output.as_deref().unwrap_or(Path::new("model.json"));
        let format = model_format(path, kind)?;
        let mut guard = Guard::default();
        guard.protect(args.traces.iter().chain(&args.dev).chain(&args.read.labels));
        guard.protect(&args.require);
        // A model file may be updated in place. A drawing may not: it would lose its names and comments.
        let may_be_updated = |earlier: &Path| {
            format == ExportFormat::Json
                && earlier.is_file()
                && Sort::MODEL.is_in(earlier).unwrap_or(false)
        };
        guard.protect(args.from.iter().filter(|earlier| !may_be_updated(earlier)));
        let model = match args.output {
            Some(_) => guard.reserve(path, Sort::Export(format))?,
            None => guard.reserve_unused(path, Sort::MODEL)?,
        };
        guard.protect(&args.from);
        let suspects = (args.suspects.as_ref()).map(|path| guard.reserve(path, Sort::Suspects));
        Ok(Self {
            model,
            format,
            suspects: suspects.transpose()?,
        })
    }

    pub fn save(&self, fit: &Fit) -> Result<Saved> {
        let mut outputs = [&self.model].into_iter().chain(&self.suspects);
        if let Some(interruption) = fit.report.interruption
            && fit.report.found_nothing()
            && !signals::is_caught()
            && let Some(kept) = outputs.find(|output| output.would_replace())
        {
            let (cause, kept) = (
                in_flags::<Args>(&notes::cause(interruption)),
                kept.path.display(),
            );
            bail!("{cause}, before anything was found: nothing was saved, and {kept} is unchanged");
        }
        if self.format == ExportFormat::Dot
            && let Err(cause) = fit.model.automaton.flattened()
        {
            let beside = self.model.path.with_extension("json");
            let beside = Guard::default().reserve_unused(&beside, Sort::MODEL)?;
            let path = beside.write(export::contents(&fit.model, ExportFormat::Json, None)?)?;
            bail!(
                "DOT needs a flat table, and {cause}: the rules are in {}",
                path.display()
            );
        }
        let model = write(
            &self.model,
            export::contents(&fit.model, self.format, None)?,
        )?;
        let list = |output| {
            let suspects = fit.model.suspects(&fit.training);
            let path = write(
                output,
                suspects::to_csv(&fit.model, &suspects, &fit.training)?,
            )?;
            anyhow::Ok((path, suspects.len()))
        };
        let suspects = self.suspects.as_ref().map(list).transpose()?;
        Ok(Saved { model, suspects })
    }
}

fn write(output: &Output, contents: Vec<u8>) -> Result<PathBuf> {
    if !signals::is_caught() {
        return output.write(contents);
    }
    let kept =
        (output.would_replace()).then(|| format!(", and {} is unchanged", output.path.display()));
    let path = output.write_without_replacing(contents)?;
    let (place, kept) = (path.display(), kept.unwrap_or_default());
    tell(
        "note",
        format_args!("interrupted: the result so far is in {place}{kept}"),
    );
    Ok(path)
}

fn model_format(path: &Path, kind: Option<Kind>) -> Result<ExportFormat> {
    match ExportFormat::of_path(path).unwrap_or(ExportFormat::Json) {
        ExportFormat::Dot if kind == Some(Kind::Pdfa) => {
            bail!("a probabilistic automaton is saved as .json, since DOT lacks its threshold")
        }
        ExportFormat::Dot if kind == Some(Kind::Rules) => {
            bail!("rules are saved as .json; `deepdfa export` makes DOT of their product from it")
        }
        // Text is no format of `learn`'s, so such a name holds a model file.
        ExportFormat::Rules => Ok(ExportFormat::Json),
        format @ (ExportFormat::Json | ExportFormat::Dot) => Ok(format),
        _ => bail!(
            "a model is saved as .json or .dot; `deepdfa export` makes {} from it",
            path.display()
        ),
    }
}

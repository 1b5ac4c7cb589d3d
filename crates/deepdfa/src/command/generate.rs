use std::ops::RangeInclusive;
use std::path::PathBuf;

use crate::files::{limits, write_abbadingo, write_json_lines};
use crate::learner::{MAX_OUTPUTS, Run, SettingError};
use crate::{Alphabet, Automaton, ExportFormat, Kind, ProductTooLarge, Traces};
use anyhow::{Context, Result, bail, ensure};
use clap::{ArgGroup, value_parser};
use deepdfa_automata::{Tomita, random_target, uniform_target};
use deepdfa_datasets::{Process, ProcessFamily, Sampler};
use rand::Rng;
use rand::seq::SliceRandom;

use crate::command::export;
use crate::command::guard::{Guard, Output, Sort};
use crate::command::input::{kinds, load_model, one_of};
use crate::command::output::{extension, tell};
use deepdfa_datasets::wording::count;

/// The most entries in any one table that sampling builds.
const MAX_ENTRIES: usize = 250_000_000;

/// Experiment files have the longer spellings.
const SAMPLERS: &[(&str, Sampler)] = &[
    ("balanced", Sampler::Balanced),
    ("length", Sampler::ByLength),
    ("word", Sampler::ByWord),
    ("by_length", Sampler::ByLength),
    ("by_word", Sampler::ByWord),
    ("paper", Sampler::Paper),
    ("paper_every_length", Sampler::PaperEveryLength),
    ("walks", Sampler::Walks),
    ("pairs", Sampler::Pairs),
    ("edits", Sampler::Edits),
];

/// Make a target automaton and traces with its labels or outputs, with optional noise
#[derive(clap::Args)]
#[command(
    group = ArgGroup::new("language").required(true),
    allow_negative_numbers = true,
    after_help = "\
Examples:
  deepdfa generate --tomita 5 --label-noise 0.1 -o train.abd
  deepdfa generate --states 20 --symbols 3 -o train.abd --test test.abd --save-target target.json
  deepdfa generate --states 10 --kind mealy --outputs 4 --label-noise 0.05 -o log.jsonl
  deepdfa generate --states 30 --symbols 8 --kind pdfa --traces 20000 -o normal.txt
  deepdfa generate --target model.json --symbol-noise 0.1 -o beliefs.jsonl"
)]
pub struct Args {
    /// Use this Tomita language, from 1 to 7
    #[arg(long, value_name = "N", group = "language")]
    tomita: Option<usize>,
    /// Use a random target drawn with this many states; minimising it may leave fewer
    #[arg(long, value_name = "N", group = "language")]
    states: Option<usize>,
    /// Use this model, as JSON or DOT, or this formula
    #[arg(long, value_name = "MODEL", group = "language")]
    target: Option<PathBuf>,
    /// Draw only these symbols for --target [default: a model's own; for a formula, what it mentions and {}]
    #[arg(long, value_name = "SYMBOL", num_args = 1.., conflicts_with_all = ["tomita", "states"])]
    alphabet: Vec<String>,
    /// The size of a random target's alphabet
    #[arg(long, value_name = "N", default_value_t = 2, conflicts_with_all = ["tomita", "target"], value_parser = value_parser!(u16).range(1..))]
    symbols: u16,
    /// A random target's kind [default: dfa, or classifier with --outputs]
    #[arg(long, conflicts_with_all = ["tomita", "target"], value_parser = kinds())]
    kind: Option<Kind>,
    /// The number of a random target's classes or outputs [default: 3]
    #[arg(long, value_name = "N", conflicts_with_all = ["tomita", "target"], value_parser = value_parser!(u16).range(2..=MAX_OUTPUTS as i64))]
    outputs: Option<u16>,
    /// The number of traces, which are distinct unless the target is a pdfa [default: 1000]
    #[arg(long, value_name = "N", value_parser = trace_count())]
    traces: Option<usize>,
    /// The least length [default: 1]
    #[arg(long, value_name = "N")]
    min_length: Option<usize>,
    /// The greatest length [default: 30]
    #[arg(long, value_name = "N")]
    max_length: Option<usize>,
    /// How words are drawn: evenly over lengths and classes; a uniform length, then uniform symbols; uniformly among all words, as in Abbadingo; as in the paper, whose rule sets their number; accepted walks and near misses; pairs one edit apart; or accepted words and edits of them [default: balanced for a DFA, walks for rules with too large a product, otherwise length]
    #[arg(long, value_parser = one_of(SAMPLERS))]
    sampler: Option<Sampler>,
    /// The share of labels or outputs to make wrong, from 0 to 1
    #[arg(
        long,
        value_name = "SHARE",
        default_value_t = 0.0,
        visible_alias = "output-noise"
    )]
    label_noise: f64,
    /// The chance that a step is lost from its trace, from 0 to 1
    #[arg(long, value_name = "SHARE")]
    dropped: Option<f64>,
    /// Write beliefs: one-hot symbols plus Gaussian noise of this variance
    #[arg(long, value_name = "VARIANCE")]
    symbol_noise: Option<f64>,
    /// Seeds the target, the words and the noise
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Where the traces go: Abbadingo or PAutomaC, or JSON Lines for .jsonl and where those cannot hold them
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    /// Also write other words, with no noise, to this file
    #[arg(long, value_name = "FILE")]
    test: Option<PathBuf>,
    /// The number of those words
    #[arg(long, value_name = "N", default_value_t = 1000, requires = "test", value_parser = trace_count())]
    test_traces: usize,
    /// Also write the target to this model file, .json or .dot
    #[arg(long, value_name = "MODEL")]
    save_target: Option<PathBuf>,
}

fn trace_count() -> clap::builder::RangedU64ValueParser<usize> {
    (1..=limits::TRACES as u64).into()
}

pub fn run(args: &Args) -> Result<()> {
    let mut guard = Guard::default();
    guard.protect(&args.target);
    let output = guard.reserve(&args.output, Sort::Traces)?;
    let mut reserve = |path: &Option<PathBuf>, sort| {
        (path.as_ref().map(|path| guard.reserve(path, sort))).transpose()
    };
    let test_output = reserve(&args.test, Sort::Traces)?;
    let format = match args.save_target.as_deref().and_then(ExportFormat::of_path) {
        None | Some(ExportFormat::Json | ExportFormat::Rules) => ExportFormat::Json,
        Some(ExportFormat::Dot) => ExportFormat::Dot,
        _ => bail!(
            "--save-target writes .json or .dot; `deepdfa export` makes other formats from it"
        ),
    };
    let target_output = reserve(&args.save_target, Sort::Export(format))?;

    // Each step has its own stream, so that adding noise changes neither target nor words.
    let rng = |stream| Run::new(args.seed).rng(stream);
    let target = args.target(&mut rng(0))?;
    ensure!(
        format != ExportFormat::Dot || !matches!(target.kind(), Kind::Pdfa | Kind::Rules),
        "DOT cannot hold this target whole: give --save-target a .json file"
    );
    let (mut traces, test) = args.sample(&target, &mut rng(1))?;
    traces.flip_labels(args.label_noise, &mut rng(2))?;
    if let Some(chance) = args.dropped {
        traces = traces.with_dropped_steps(chance, &mut rng(4))?;
    }
    if let Some(variance) = args.symbol_noise {
        let size = [traces.symbol_count(), target.alphabet().len()];
        check_entries("events times symbols", size)?;
        traces = traces.with_symbol_noise(variance, &mut rng(3))?;
    }

    write_traces(&traces, &output)?;
    if let Some(output) = test_output {
        write_traces(&test, &output)?;
    }
    if let Some(output) = target_output {
        output.write(export::contents(&target.clone().into(), format, None)?)?;
    }
    let observed = (0..traces.len()).flat_map(|index| traces.observed(index));
    let unknown = observed.filter(|output| output.is_none()).count();
    if unknown > 0 {
        let unknown = count(unknown, target.kind().observation());
        tell(
            "warning",
            format_args!("the words go where the target knows nothing, so {unknown} are null"),
        );
    }
    let positive = traces.labelled().filter(|example| example.label).count();
    let negative = traces.len() - positive;
    let classes = match target.kind() {
        Kind::Dfa | Kind::Rules => format!("{positive} positive and {negative} negative traces"),
        _ => count(traces.len(), "trace"),
    };
    let size = match target.rules().filter(|_| target.kind() == Kind::Rules) {
        Some(rules) => count(rules.each.len(), "rule"),
        None => count(target.state_count(), "state"),
    };
    tell("note", format!("{classes} from a target of {size}"));
    Ok(())
}

impl Args {
    fn target(&self, rng: &mut impl Rng) -> Result<Automaton> {
        if let Some(path) = &self.target {
            let mut target = load_model(path)?.automaton;
            if !self.alphabet.is_empty() {
                ensure!(
                    target.kind() != Kind::Pdfa,
                    "a probabilistic automaton takes no --alphabet"
                );
                target = target.restricted_to(&Alphabet::new(&self.alphabet)?)?;
            }
            return Ok(match target.closed() {
                Ok(flat) => flat.into_owned(),
                Err(_) if target.kind() == Kind::Rules => target.over(&target.needed_symbols()?),
                Err(cause) => return Err(cause.into()),
            });
        }
        if let Some(states) = self.states {
            let symbols = usize::from(self.symbols);
            check_entries("--states times --symbols", [states, symbols])?;
            let alphabet = Alphabet::numbered(symbols)?;
            let kind = self
                .kind
                .or(self.outputs.map(|_| Kind::Classifier))
                .unwrap_or_default();
            ensure!(
                !kind.is_binary() || self.outputs.is_none(),
                "a {} has no --outputs: choose another --kind",
                kind.title()
            );
            ensure!(
                kind != Kind::Rules,
                "there are no random rules: give a model of them as --target"
            );
            if kind == Kind::Dfa {
                return Ok(random_target(states, alphabet, rng)?);
            } else if kind == Kind::Pdfa {
                SettingError::check("--states", states, 1..=Automaton::MAX_STATES)?;
                let process = Process::random(ProcessFamily::Deterministic, states, alphabet, rng);
                return process
                    .to_automaton()
                    .context("the target is not deterministic");
            }
            let outputs = Alphabet::numbered(self.outputs.unwrap_or(3).into())?;
            return Ok(uniform_target(kind, states, alphabet, outputs, rng)?);
        }
        let language = self.tomita.and_then(Tomita::new);
        Ok(language.context("--tomita must be from 1 to 7")?.dfa())
    }

    /// Training and test traces, with no word in both unless they are a probabilistic automaton's.
    fn sample(&self, target: &Automaton, rng: &mut impl Rng) -> Result<(Traces, Traces)> {
        if let Some(process) = Process::of(target) {
            let shapes_words =
                self.min_length.or(self.max_length).is_some() || self.sampler.is_some();
            ensure!(
                !shapes_words && self.label_noise == 0.0,
                "a probabilistic automaton draws its own traces, with no labels: it takes no --min-length, --max-length, --sampler or --label-noise"
            );
            let tests = self.test.as_ref().map_or(0, |_| self.test_traces);
            return Ok((
                process.sample(self.traces.unwrap_or(1000), rng)?,
                process.sample(tests, rng)?,
            ));
        }
        let (shortest, longest) = (self.min_length.unwrap_or(1), self.max_length.unwrap_or(30));
        ensure!(
            shortest <= longest,
            "--min-length {shortest} is above --max-length {longest}"
        );
        let limit = limits::TRACE_LENGTH;
        ensure!(
            longest <= limit,
            "--max-length is past the limit of {limit}"
        );
        let usual = if target.kind() == Kind::Dfa {
            Sampler::Balanced
        } else {
            Sampler::ByLength
        };
        let sampler = self.sampler.unwrap_or(usual);
        let takes_size = sampler.takes_size();
        ensure!(
            takes_size || (self.traces.is_none() && self.test.is_none()),
            "the paper's samplers take no --traces or --test: the target and the lengths decide"
        );
        let tests = self.test.as_ref().map_or(0, |_| self.test_traces);
        let size = self.traces.unwrap_or(1000) + tests;
        // The paper's samplers draw about that many words of each length.
        let draws = if takes_size { size } else { size * longest };
        check_entries("--traces times --max-length", [draws, longest])?;
        if matches!(sampler, Sampler::Balanced | Sampler::Pairs | Sampler::Edits) {
            check_entries("states times --max-length", [target.state_count(), longest])?;
        }
        let all = if target.kind() == Kind::Rules {
            self.walks_on_rules(target, shortest..=longest, size, rng)?
        } else {
            sampler.draw(target, shortest..=longest, takes_size.then_some(size), rng)?
        };
        let mut order: Vec<_> = (0..all.len()).collect();
        order.shuffle(rng);
        let (training, test) = order.split_at_mut(all.len().saturating_sub(tests));
        let select = |indices: &mut [usize]| {
            indices.sort_unstable();
            all.select(indices.iter().copied())
        };
        Ok((select(training), select(test)))
    }

    fn walks_on_rules(
        &self,
        target: &Automaton,
        lengths: RangeInclusive<usize>,
        size: usize,
        rng: &mut impl Rng,
    ) -> Result<Traces> {
        let rules = target.rules().context("the target has no rules")?;
        ensure!(
            matches!(self.sampler, None | Some(Sampler::Walks)),
            "{ProductTooLarge}, so the only --sampler is `walks`"
        );
        let mut words = Vec::from_iter(rules.walks(lengths, size, rng));
        ensure!(
            words.len() == size,
            "{ProductTooLarge}, and walks on the rules found only {} of {size} words: raise --max-length, or give fewer rules or an --alphabet",
            words.len()
        );
        words.sort_by_key(Vec::len);
        let mut traces = Traces::new(target.alphabet().clone());
        for word in &words {
            traces.push(word, Some(rules.accepts(word)))?;
        }
        Ok(traces)
    }
}

fn check_entries(what: &str, [rows, columns]: [usize; 2]) -> Result<()> {
    ensure!(
        rows.saturating_mul(columns) <= MAX_ENTRIES,
        "{what} is past the limit of {MAX_ENTRIES}"
    );
    Ok(())
}

fn write_traces(traces: &Traces, output: &Output) -> Result<()> {
    let mut bytes = Vec::new();
    if extension(&output.path) == "jsonl" || write_abbadingo(traces, &mut bytes).is_err() {
        write_json_lines(traces, &mut bytes)?;
    }
    output.write(bytes).map(drop)
}

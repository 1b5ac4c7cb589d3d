//! The columns that names point to.

use deepdfa_automata::Kind;
use deepdfa_datasets::{message, option, option_at};

use super::{Role, XES_NAMES, given_number, simplified};
use crate::error::{listed, quoted};
use crate::{Format, Problem, ReadOptions};

/// These often mean something else, so the values must bear them out.
const WEAK: [&str; 2] = ["id", "type"];

/// A header, or the keys that records have.
pub(crate) struct Names<'a> {
    pub all: &'a [String],
    /// Each as it is compared with the usual names, or empty if it is not.
    pub simple: Vec<String>,
    pub format: Option<Format>,
    pub options: &'a ReadOptions,
}

impl<'a> Names<'a> {
    pub fn new(all: &'a [String], format: Option<Format>, options: &'a ReadOptions) -> Self {
        let mut names = Self {
            all,
            simple: Vec::new(),
            format,
            options,
        };
        let given = Role::ALL
            .into_iter()
            .flat_map(|role| role.given(options).map(move |name| (role, name)));
        let taken = Vec::from_iter(given.flat_map(|(role, name)| names.find(role, name)));
        let simple = all
            .iter()
            .enumerate()
            .map(|(column, name)| match simplified(name) {
                simple
                    if taken.contains(&column)
                        || format == Some(Format::Xes) && !XES_NAMES.contains(&&*simple) =>
                {
                    String::new()
                }
                simple => simple,
            });
        names.simple = simple.collect();
        names
    }

    /// The columns of this name or number. In XES, a trace's attribute goes by its own key too.
    pub fn find(&self, role: Role, name: &str) -> Vec<usize> {
        let positions = |fits: &dyn Fn(&String) -> bool| {
            Vec::from_iter((0..self.all.len()).filter(|&column| fits(&self.all[column])))
        };
        if let Some(column) = given_number(name).filter(|_| self.format.is_none()) {
            return Vec::from_iter((column < self.all.len()).then_some(column));
        }
        let of_trace = (self.format == Some(Format::Xes)
            && matches!(role, Role::Case | Role::Label))
        .then(|| format!("case:{name}"));
        let found = of_trace
            .as_deref()
            .into_iter()
            .chain([name])
            .flat_map(|name| {
                let simple = simplified(name);
                [
                    positions(&|own| own == name),
                    positions(&|own| !simple.is_empty() && simplified(own) == simple),
                ]
            });
        { found }
            .find(|found| !found.is_empty())
            .unwrap_or_default()
    }

    pub fn named(&self, simple: &str) -> Option<usize> {
        self.simple.iter().position(|own| own == simple)
    }

    /// The columns of the best rank among the role's usual names. Failing those, nested keys count by their last part.
    pub fn usual(&self, role: Role) -> Vec<usize> {
        // `input` and `inputs` may mean anything, so they count only beside outputs.
        let has_outputs = || {
            self.options.kind.is_some_and(Kind::is_stepwise)
                || Role::Output.is_given(self.options)
                || !self.usual(Role::Output).is_empty()
        };
        let rank = |simple: &str| {
            role.rank(simple)
                .filter(|_| !simple.starts_with("input") || has_outputs())
        };
        let inner = |column: usize| {
            let (_, last) = self.all[column].rsplit_once('.').filter(|_| {
                self.format == Some(Format::JsonLines) && !self.simple[column].is_empty()
            })?;
            Some(simplified(last)).filter(|last| {
                !WEAK.contains(&&**last) && !matches!(role, Role::Label | Role::Output)
            })
        };
        let ranks = Vec::from_iter((0..self.all.len()).map(|column| {
            let own = rank(&self.simple[column]).map(|rank| (false, rank));
            own.or_else(|| Some((true, rank(&inner(column)?)?)))
        }));
        let best = ranks.iter().flatten().min();
        (0..ranks.len())
            .filter(|&column| best.is_some() && ranks[column].as_ref() == best)
            .collect()
    }

    pub fn is_weak(&self, column: usize) -> bool {
        WEAK.contains(&&*self.simple[column])
    }

    /// The columns that a model's training file had for the role, if all are here and free.
    pub fn recalled(&self, role: Role) -> Option<Vec<usize>> {
        let has_names = self.options.recall(|schema| schema.width).is_none();
        let column = |name: &String| {
            self.find(role, name)
                .into_iter()
                .find(|&own| !self.simple[own].is_empty() || self.format == Some(Format::Xes))
        };
        let names = Some(role.remembered(self.options))
            .filter(|names| has_names && !names.is_empty() && !role.is_given(self.options))?;
        names
            .iter()
            .map(|name| column(name).filter(|_| given_number(name).is_none()))
            .collect()
    }

    /// Whether a name says where the role is.
    pub fn has(&self, role: Role) -> bool {
        match role.given(self.options).next() {
            Some(given) => given_number(given).is_none() && !self.find(role, given).is_empty(),
            None => !self.usual(role).is_empty() || self.recalled(role).is_some(),
        }
    }

    /// A column a step: the one run of names such as `t1`, `t2` and `t3`, in the order of their numbers.
    pub fn steps(&self) -> Vec<usize> {
        let numbered = self.simple.iter().enumerate().filter_map(|(column, name)| {
            let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
            Some((stem, name[stem.len()..].parse::<usize>().ok()?, column))
        });
        let mut numbered = Vec::from_iter(numbered);
        numbered.sort_unstable();
        let is_run = |run: &&[(&str, usize, usize)]| {
            run.len() > 1
                && run[0].1 <= 1
                && run
                    .iter()
                    .zip(run[0].1..)
                    .all(|(own, number)| own.1 == number)
        };
        match Vec::from_iter(
            numbered
                .chunk_by(|one, other| one.0 == other.0)
                .filter(is_run),
        )[..]
        {
            // Numbers alone are also what pandas calls any columns.
            [run] if !run[0].0.is_empty() || self.has(Role::Label) => {
                run.iter().map(|own| own.2).collect()
            }
            _ => Vec::new(),
        }
    }

    pub fn lacks(&self, role: Role, given: &str) -> Problem {
        Problem::Unfit(message![
            role.option(),
            " is ",
            quoted(given),
            ", but there is no such column; there are ",
            listed(&filled(self.all))
        ])
    }

    pub fn lacks_remembered(&self, role: Role, name: &str) -> Problem {
        let otherwise = if role == Role::Time {
            message![", or give ", option("file_order")]
        } else {
            "".into()
        };
        Problem::Unfit(message![
            "the model was learned with the ",
            role.name(),
            " in the column ",
            quoted(name),
            ", which is not among ",
            listed(&filled(self.all)),
            ": name another with ",
            role.option(),
            otherwise,
        ])
    }
}

#[rustfmt::skip]
pub(crate) fn unknown_columns(names: &[String], options: &ReadOptions) -> Problem {
    if options.case_pattern.is_some() || options.window.is_some() {
        return Problem::Unfit(message![
            "cannot tell which column holds the event, among ", listed(&filled(names)), ": name it with ", option("symbol_column"),
            ", and add ", option_at("format", "log"), " if it is free text",
        ]);
    }
    let own = Names::new(names, None, options);
    let sought = [Role::Trace, Role::Symbol, Role::Case].into_iter().filter(|&role| !own.has(role) && options.recall(|schema| schema.width).is_none());
    let remembered = { sought }.find_map(|role| Some((role, role.remembered(options).first()?)));
    let hint = remembered.map(|(role, name)| format!(" The model was learned with the {} in {}.", role.name(), quoted(name)));
    Problem::Unfit(message![
        "cannot tell which column holds what, among ", listed(&filled(names)), ".", hint.unwrap_or_default(), " For a row a trace, give ",
        option("trace_column"), " and ", option("label_column"), "; for a row an event, give ", option("case_column"), ", ",
        option("symbol_column"), " and ", option("label_column"),
        ". Each takes a name, or a number from 1. If a whole line is one trace, give ", option_at("splitting", "list"),
        " for commas or else ", option("symbol_separator"), ". JSON needs a record for each row, as pandas writes with orient='records'",
    ])
}

/// Whether a column of this name could be read for some role.
pub(crate) fn has_meaning(name: &str, options: &ReadOptions) -> bool {
    let names = [name.to_owned()];
    let names = Names::new(&names, Some(Format::JsonLines), options);
    let is_asked = |role: Role| {
        role.given(options)
            .chain(role.remembered(options))
            .any(|own| !names.find(role, own).is_empty() || name.strip_prefix("case:") == Some(own))
    };
    Role::ALL
        .into_iter()
        .any(|role| is_asked(role) || !names.usual(role).is_empty())
}

fn filled(names: &[String]) -> Vec<String> {
    names
        .iter()
        .filter(|name| !name.is_empty())
        .cloned()
        .collect()
}

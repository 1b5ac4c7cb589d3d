//! Which of a table's columns, or a JSON object's keys, holds what.

use super::{Problem, ReadOptions};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Trace,
    Label,
    Case,
    Symbol,
}

impl Role {
    pub const ALL: [Self; 4] = [Self::Trace, Self::Label, Self::Case, Self::Symbol];

    pub fn name(self) -> &'static str {
        match self {
            Self::Trace => "trace",
            Self::Label => "label",
            Self::Case => "case",
            Self::Symbol => "symbol",
        }
    }

    /// For the public field of two [`Problem`]s. Their messages name the option.
    pub fn flag(self) -> &'static str {
        match self {
            Self::Trace => "--trace-column",
            Self::Label => "--label-column",
            Self::Case => "--case-column",
            Self::Symbol => "--symbol-column",
        }
    }

    /// The name or number that the user gave.
    pub fn given(self, options: &ReadOptions) -> Option<&str> {
        match self {
            Self::Trace => options.trace_column.as_deref(),
            Self::Label => options.label_column.as_deref(),
            Self::Case => options.case_column.as_deref(),
            Self::Symbol => options.symbol_column.as_deref(),
        }
    }

    pub fn is_given(self, options: &ReadOptions) -> bool {
        self.given(options).is_some()
    }

    pub fn give(self, names: &[String], options: &mut ReadOptions) {
        let first = names.first().cloned();
        match self {
            Self::Trace => options.trace_column = first,
            Self::Label => options.label_column = first,
            Self::Case => options.case_column = first,
            Self::Symbol => options.symbol_column = first,
        }
    }

    /// Whether the user gave this name for any role.
    pub fn is_taken(name: &str, options: &ReadOptions) -> bool {
        let mut given = Self::ALL.into_iter().flat_map(|role| role.given(options));
        given.any(|given| is_same_name(given, name))
    }

    /// The usual names, as [`simplified`] writes them. A name in an earlier group beats one in a
    /// later group, which often means something else; two in one group are ambiguous.
    fn usual_names(self) -> &'static [&'static [&'static str]] {
        match self {
            Self::Trace => &[
                &["trace", "traces"],
                &["word", "string", "sequence", "eventsequence"],
            ],
            Self::Label => &[
                &[
                    "label",
                    "labels",
                    "case:label",
                    "pdc:ispos",
                    "case:pdc:ispos",
                ],
                &["class", "accepted"],
                &["type"],
            ],
            Self::Case => &[&["case", "caseid", "case:concept:name", "traceid"], &["id"]],
            Self::Symbol => &[&["symb", "symbol", "activity", "concept:name"], &["event"]],
        }
    }

    /// FlexFringe names a column by its role, as in `symb:event`.
    fn prefix(self) -> Option<&'static str> {
        match self {
            Self::Trace => None,
            Self::Label => Some("type:"),
            Self::Case => Some("id:"),
            Self::Symbol => Some("symb:"),
        }
    }

    /// The positions of the names that fit this role best. Given numbers are not looked at.
    pub fn matches(self, names: &[String], options: &ReadOptions) -> Vec<usize> {
        let positions = |fits: &dyn Fn(&str) -> bool| -> Vec<_> {
            (0..names.len()).filter(|&i| fits(&names[i])).collect()
        };
        if let Some(given) = self.given(options) {
            let exact = positions(&|name| name == given);
            if exact.is_empty() {
                return positions(&|name| simplified(name) == simplified(given));
            }
            return exact;
        }
        let taken = Self::ALL.map(|role| role.given(options).map(simplified));
        let free = |fits: &dyn Fn(&str) -> bool| {
            positions(&|name| {
                let name = simplified(name);
                fits(&name) && !taken.contains(&Some(name))
            })
        };
        let prefixed = free(&|name| self.prefix().is_some_and(|start| name.starts_with(start)));
        let groups = self.usual_names().iter();
        std::iter::once(prefixed)
            .chain(groups.map(|group| free(&|name| group.contains(&name))))
            .find(|found| !found.is_empty())
            .unwrap_or_default()
    }

    /// The one name that has this role, if any does.
    pub fn find(self, names: &[String], options: &ReadOptions) -> Result<Option<usize>, Problem> {
        match self.matches(names, options)[..] {
            [] => Ok(None),
            [position] => Ok(Some(position)),
            ref several => Err(Problem::AmbiguousColumns {
                names: several.iter().map(|&i| names[i].clone()).collect(),
                flag: self.flag(),
            }),
        }
    }
}

pub(super) fn is_same_name(one: &str, other: &str) -> bool {
    simplified(one) == simplified(other)
}

/// `Case ID`, `case_id` and `# case-id` are one name.
fn simplified(name: &str) -> String {
    let is_kept = |c: &char| !c.is_whitespace() && !matches!(c, '_' | '-' | '#');
    name.to_lowercase().chars().filter(is_kept).collect()
}

//! What had to be said to read one file, kept for the next.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::roles::Role;
use super::{CaseLabel, Lifecycle, ReadOptions, Splitting};

/// The columns, JSON keys or XES attributes of each role, such as `label`. A column with no name
/// is its number from 1.
pub type Columns = BTreeMap<String, Vec<String>>;

/// The options that a file was read with, as a model file keeps them.
///
/// Given as [`ReadOptions::remembered`], it never changes which format is recognised, applies only
/// to columns and labels that the new file has, and yields to every other option. Unknown and
/// missing keys are allowed when it is deserialised.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Reading {
    /// The columns that were asked for.
    #[serde(skip_serializing_if = "Columns::is_empty")]
    pub columns: Columns,
    /// A column that would have made the table the other kind, as `sequence` does beside a symbol
    /// column that was asked for. It is passed over again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub passed_over: Option<String>,
    /// The width of a table with no header. Its numbered columns fit no other width.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub width: Option<usize>,
    /// See [`ReadOptions::separator`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub separator: Option<char>,
    /// See [`ReadOptions::positive`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub positive: Option<String>,
    /// The other labels, by which a file with no positive trace is known to fit.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub negative: Vec<String>,
    /// See [`ReadOptions::splitting`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub splitting: Option<Splitting>,
    /// See [`ReadOptions::symbol_separator`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub symbol_separator: Option<String>,
    /// See [`ReadOptions::time_format`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time_format: Option<String>,
    /// See [`ReadOptions::file_order`].
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub file_order: bool,
    /// See [`ReadOptions::lifecycle`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lifecycle: Option<Lifecycle>,
    /// See [`ReadOptions::case_label`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub case_label: Option<CaseLabel>,
}

impl Reading {
    /// Whether the file needed no options, so that there is nothing to keep.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// This, with all that it leaves open as an earlier file had it.
    pub fn or(mut self, earlier: Self) -> Self {
        // Numbered columns fit only their own width.
        if self.columns.is_empty() || self.width == earlier.width {
            let time = Role::Time.name();
            let is_free = |(role, names): &(String, Vec<String>)| {
                let mut own = self.columns.values().flatten();
                let is_taken = own.any(|name| names.contains(name));
                !(is_taken || self.file_order && role == time)
            };
            let mut columns = Columns::from_iter(earlier.columns.into_iter().filter(is_free));
            self.file_order |= earlier.file_order
                && self.time_format.is_none()
                && !self.columns.contains_key(time);
            columns.append(&mut self.columns);
            (self.columns, self.width) = (columns, earlier.width);
            self.passed_over = self.passed_over.or(earlier.passed_over);
        }
        if self.splitting.is_none() && self.symbol_separator.is_none() {
            (self.splitting, self.symbol_separator) = (earlier.splitting, earlier.symbol_separator);
        }
        if self.positive.is_none() || self.positive == earlier.positive {
            self.positive = earlier.positive;
            self.negative.extend(earlier.negative);
            self.negative.sort();
            self.negative.dedup();
        }
        Self {
            separator: self.separator.or(earlier.separator),
            time_format: self.time_format.or(earlier.time_format),
            lifecycle: self.lifecycle.or(earlier.lifecycle),
            case_label: self.case_label.or(earlier.case_label),
            ..self
        }
    }

    /// The part that does not depend on what the file holds.
    pub(super) fn of(options: &ReadOptions) -> Self {
        Self {
            separator: options.separator.map(char::from),
            positive: options.positive.clone(),
            splitting: options.splitting,
            symbol_separator: options.symbol_separator.clone(),
            case_label: options.case_label,
            ..Self::default()
        }
    }

    /// The part that matters only to a file of events.
    pub(super) fn note_events(&mut self, options: &ReadOptions) {
        self.time_format.clone_from(&options.time_format);
        self.file_order = options.file_order;
        self.lifecycle = options.lifecycle;
    }
}

impl ReadOptions {
    /// These options, with the remembered columns that the file `has` for the roles left open.
    pub(super) fn recalling(&self, has: impl Fn(&str) -> bool) -> Self {
        let mut recalled = self.clone();
        let Some(remembered) = &self.remembered else {
            return recalled;
        };
        let fits = |name: &String| has(name) && !Role::is_taken(name, self);
        for role in Role::ALL {
            if let Some(names) = remembered.columns.get(role.name())
                && !role.is_given(self)
                && names.iter().all(fits)
            {
                role.give(names, &mut recalled);
            }
        }
        recalled.file_order |=
            remembered.file_order && self.time_format.is_none() && !Role::Time.is_given(self);
        recalled.lifecycle = self.lifecycle.or(remembered.lifecycle);
        recalled.case_label = self.case_label.or(remembered.case_label);
        recalled
    }
}

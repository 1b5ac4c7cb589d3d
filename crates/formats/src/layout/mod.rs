//! Which column holds what.

mod counts;
mod evidence;
mod time_columns;
pub(crate) mod timing;
pub(crate) mod unit;

use std::borrow::Cow;
use std::ops::Index;

use deepdfa_datasets::message;

use crate::error::listed;
use crate::records::Record;
use crate::roles::{JOINER, Role, simplified};
use crate::{Columns, Format, Lifecycle, Problem, Schema};
pub(crate) use evidence::Evidence;
pub(crate) use time_columns::keeps_file_order;

/// Where one role is read from.
#[derive(Debug, Clone, Default)]
pub(crate) struct Place {
    /// The columns whose cells are joined, or are each a step. There are none if the role is absent.
    pub parts: Vec<usize>,
    /// Columns that fit as well as the only part does, and so must hold the same values.
    pub twins: Vec<usize>,
    /// Whether only a name that often means something else speaks for it.
    pub is_weak: bool,
    /// Whether it stands in for a column of the model's that had a name of the user's own.
    pub is_stand_in: bool,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Layout {
    pub has_events: bool,
    places: [Place; Role::ALL.len()],
    pub lifecycle: Option<Lifecycle>,
    /// Whether ids are words, so that `NA` may be one.
    pub has_worded_ids: bool,
    /// Where the labels are, even if they are not read.
    pub any_label: Place,
}

impl Index<Role> for Layout {
    type Output = Place;

    #[inline]
    fn index(&self, role: Role) -> &Place {
        &self.places[role as usize]
    }
}

impl Place {
    fn of(parts: Vec<usize>) -> Self {
        Self {
            parts,
            ..Self::default()
        }
    }

    pub fn first(&self) -> Option<usize> {
        self.parts.first().copied()
    }

    /// Its value in one record: empty if it has no columns, or all are empty.
    #[inline]
    pub fn text<'r>(&self, record: &'r Record) -> Cow<'r, str> {
        match self.parts[..] {
            [] => "".into(),
            [only] if self.twins.is_empty() => record.cell(only).into(),
            [first] => self
                .twins
                .iter()
                .fold(record.cell(first), |text, &twin| {
                    if text.is_empty() {
                        record.cell(twin)
                    } else {
                        text
                    }
                })
                .into(),
            ref parts if parts.iter().all(|&part| record.cell(part).is_empty()) => "".into(),
            ref parts => Vec::from_iter(parts.iter().map(|&part| record.cell(part)))
                .join(JOINER)
                .into(),
        }
    }
}

impl Layout {
    /// Of a format that has a label and a trace on each line, and no columns to choose among.
    pub fn of_lines(declared: &[(Role, Vec<usize>)], ignores_labels: bool) -> Self {
        let mut layout = Self::default();
        let kept = declared
            .iter()
            .filter(|own| own.0 != Role::Label || !ignores_labels);
        kept.for_each(|(role, columns)| layout.places[*role as usize] = Place::of(columns.clone()));
        layout
    }

    /// Fails if columns that fit one role equally well differ in this record.
    #[inline]
    pub fn check_twins(&self, names: &[String], record: &Record) -> Result<(), Problem> {
        for (role, Place { parts, twins, .. }) in Role::ALL
            .into_iter()
            .zip(&self.places)
            .filter(|own| !own.1.twins.is_empty())
        {
            let filled = Vec::from_iter(
                parts[..1]
                    .iter()
                    .chain(twins)
                    .filter(|&&column| !record.cell(column).is_empty()),
            );
            if let Some(&&twin) = filled
                .iter()
                .find(|&&&twin| record.cell(twin) != record.cell(*filled[0]))
            {
                let both = listed(&[names[*filled[0]].clone(), names[twin].clone()]);
                return Err(Problem::Ambiguous(message![
                    "more than one column fits ({both}): choose with ",
                    role.option()
                ]));
            }
        }
        Ok(())
    }

    /// Puts the columns into a schema. `times` are those that order the events.
    pub fn note(&self, names: &[String], times: &[usize], schema: &mut Schema) {
        let columns = |role| {
            if role == Role::Time {
                times
            } else {
                &self[role].parts[..]
            }
        };
        let name = |&column: &usize| {
            names
                .get(column)
                .filter(|name| !name.is_empty())
                .cloned()
                .unwrap_or_else(|| (column + 1).to_string())
        };
        let named = |role: Role| {
            (
                role.name().to_owned(),
                Vec::from_iter(columns(role).iter().map(name)),
            )
        };
        let roles = Role::ALL
            .into_iter()
            .filter(|&role| !names.is_empty() && !columns(role).is_empty());
        schema.columns = Columns::from_iter(roles.map(named));
        let is_unread = |&(column, name): &(usize, &String)| {
            Role::ALL
                .iter()
                .any(|role| role.rank(&simplified(name)).is_some())
                && !Role::ALL.into_iter().any(|role| {
                    columns(role).contains(&column) || self[role].twins.contains(&column)
                })
        };
        schema.unread = names
            .iter()
            .enumerate()
            .filter(is_unread)
            .map(|(_, name)| name.clone())
            .collect();
        schema.lifecycle = self.lifecycle;
        schema.format = schema.format.or(Some(if self.has_events {
            Format::Events
        } else {
            Format::Table
        }));
    }
}

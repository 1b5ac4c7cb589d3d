//! Records whose case has to be found, or whose symbol is a message.

use std::borrow::Cow;

use deepdfa_datasets::{message, option};

use super::{NO_CASE, Rows};
use crate::layout::keeps_file_order;
use crate::records::Content;
use crate::roles::{Names, Role};
use crate::templates::{VALUE, is_wordless, write_shape};
use crate::warning::{how_to_cut, leave_out};
use crate::{Format, Problem, ReadError, Warning};

/// Whether the symbols are free text: in a text log, or in a column that the options or the model say so of.
pub(super) fn has_messages(names: &Names<'_>) -> bool {
    let options = names.options;
    let were_messages = (options.remembered.as_ref())
        .is_some_and(|own| !own.templates.is_empty() && own.format != Some(Format::Log));
    [names.format, options.format].contains(&Some(Format::Log)) || were_messages
}

impl Rows<'_> {
    #[inline]
    pub fn has_messages(&self) -> bool {
        self.shape.is_some()
    }

    /// Fails on an option for events, where a record is a whole trace.
    pub(super) fn check_ungrouped(&self) -> Result<(), Problem> {
        let given = match (&self.options.case_pattern, self.options.window) {
            (None, None) => return Ok(()),
            (Some(_), _) => "case_pattern",
            _ => "window",
        };
        Err(Problem::Unfit(message![
            option(given),
            " groups events, and each record here is read as a whole trace: ",
            option("symbol_column"),
            " says where an event's symbol is",
        ]))
    }

    /// One text log with no cases can be looked at. It is not learned from, nor given to a model that was not made so.
    pub fn check_is_cut(&mut self, has_several_files: bool) -> Result<(), Problem> {
        let were_files = self.options.recall(|schema| schema.format) == Some(Format::Log);
        if has_several_files
            || were_files
            || !self
                .grouping
                .as_ref()
                .is_some_and(|own| own.is_whole_file())
        {
            return Ok(());
        } else if self.options.kind.is_some() {
            return Err(Problem::Unfit(message![
                "this is a log in free text: ",
                how_to_cut()
            ]));
        }
        self.warnings.push(Warning::OneTrace);
        Ok(())
    }

    /// Whether the record counts.
    pub(super) fn take_grouped(&mut self) -> Result<bool, Problem> {
        let Some(grouping) = &mut self.grouping else {
            return Ok(true);
        };
        if !grouping.search(&self.record, self.layout[Role::Case].first())? {
            match (self.record.is_eventless, self.record.is_continuation) {
                (true, _) => {}
                (_, true) => leave_out(
                    &mut self.warnings,
                    "that only go on from the line above",
                    self.record.line,
                ),
                _ => leave_out(&mut self.warnings, NO_CASE, self.record.line),
            }
            return Ok(false);
        }
        let (has_pattern, goes_by_lines) = (grouping.has_pattern(), grouping.goes_by_lines());
        // A pipe may begin with lines that have no time.
        if self.timing.rivals.is_empty()
            && self.format() == Format::Log
            && !goes_by_lines
            && !self.record.cell(1).is_empty()
            && !keeps_file_order(&self.options)
        {
            self.find_layout()?;
        }
        self.shape_message();
        self.is_step = !self.record.is_eventless && self.is_kept()?;
        Ok(self.is_step || has_pattern)
    }

    /// Puts the event in its window, if there are any.
    pub(super) fn cut(&mut self) -> Result<(), ReadError> {
        if self.grouping.as_ref().is_some_and(|own| !own.has_pattern()) {
            self.read_times()?;
        }
        let line = self.record.line;
        let cut = self
            .grouping
            .as_mut()
            .map(|own| own.cut(line, &self.timing));
        cut.unwrap_or(Ok(())).map_err(|problem| problem.at(line))
    }

    /// Replaces the message by its shape.
    #[inline]
    pub(super) fn shape_message(&mut self) {
        let Some(shape) = &mut self.shape else { return };
        let is_log = self.opened.schema.format == Some(Format::Log);
        for &column in &self.layout[Role::Symbol].parts {
            let mut text = Cow::from(self.record.cell(column));
            if text.is_empty() && !is_log {
                continue;
            }
            // An id is a value, though it may look like a word.
            for id in self
                .grouping
                .iter()
                .flat_map(|own| own.ids())
                .filter(|id| !is_wordless(id))
            {
                text = without(&text, id).into();
            }
            write_shape(&text, shape);
            if shape == VALUE {
                // With no words, a code such as `E22` or `step3` is all that tells the event.
                let line = self.record.cell(if is_log { 0 } else { column });
                let is_id = |word: &str| {
                    self.grouping
                        .iter()
                        .flat_map(|own| own.ids())
                        .any(|id| id == word)
                };
                let code = line
                    .rsplit([' ', '\t', '|', ','])
                    .find(|word| is_code(word) && !is_id(word));
                code.unwrap_or(VALUE).clone_into(shape);
                // In a cell such as `/order-1/pay`, it is all but the id.
                if !is_log && !line.contains(' ') {
                    let ids = self.grouping.iter().flat_map(|own| own.ids());
                    let rest = ids.fold(line.to_owned(), |own, id| own.replace(id, VALUE));
                    if !is_wordless(&rest) {
                        *shape = rest;
                    }
                }
            }
            self.record.set(column, shape, Content::Text);
        }
    }
}

fn is_code(word: &str) -> bool {
    let stem = word.trim_end_matches(|c: char| c.is_ascii_digit());
    (1..=3).contains(&(word.len() - stem.len()))
        && !stem.is_empty()
        && stem
            .bytes()
            .all(|own| own.is_ascii_alphabetic() || own == b'_')
}

/// With a number wherever the id stands as a word.
fn without(text: &str, id: &str) -> String {
    let (mut changed, mut done) = (String::new(), 0);
    for (start, _) in text.match_indices(id) {
        let end = start + id.len();
        let is_letter = |c: char| c.is_ascii_alphanumeric();
        if !text[..start].ends_with(is_letter) && !text[end..].starts_with(is_letter) {
            changed.extend([&text[done..start], "00"]);
            done = end;
        }
    }
    changed + &text[done..]
}

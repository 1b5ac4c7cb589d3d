//! What makes the cases, where no column names them as it stands.

use super::{Names, Role};
use crate::{Format, Schema, Window};

#[derive(Clone, Copy)]
pub(crate) enum Rule<'a> {
    Pattern(&'a str),
    Window(Window),
    /// A text log with neither is one case.
    File,
}

impl<'a> Rule<'a> {
    /// As the options say or else, for a file like its own, as the model does.
    pub fn of(names: &Names<'a>) -> Option<Self> {
        let (options, is_log) = (names.options, names.format == Some(Format::Log));
        let rule = |pattern: &'a Option<String>, window: Option<Window>| {
            pattern
                .as_deref()
                .map(Self::Pattern)
                .or(window.map(Self::Window))
        };
        let is_alike = |schema: &&Schema| {
            let columns = Role::Case.remembered(options);
            match &options.case_column {
                _ if is_log => true,
                Some(given) => columns.contains(given),
                None if schema.format == Some(Format::Log) => names.usual(Role::Case).is_empty(),
                None => columns
                    .iter()
                    .all(|own| !names.find(Role::Case, own).is_empty()),
            }
        };
        let remembered = options.remembered.as_ref().filter(is_alike);
        rule(&options.case_pattern, options.window)
            .or_else(|| remembered.and_then(|schema| rule(&schema.case_pattern, schema.window)))
            .or(is_log.then_some(Self::File))
    }
}

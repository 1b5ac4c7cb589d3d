//! Finds a table's separator, header and columns.

use super::columns::{Column, is_label, likeliest_label};
use super::rows::Sheet;
use crate::files::labels::known;
use crate::files::roles::Role;
use crate::files::{Format, Problem, ReadError, ReadOptions};

pub(super) const SEPARATORS: [u8; 4] = *b"\t;,|";

/// How many rows are looked at for a header.
pub(super) const HEADER_SAMPLE: usize = 50;

pub(super) struct Layout<'a> {
    pub sheet: Sheet<'a>,
    /// Rows above this line are a title or the header.
    pub first_line: usize,
    /// Empty if there is no header.
    pub header: Vec<String>,
    /// Whether rows were left out as a title with no header to show where it ends.
    pub has_guessed_title: bool,
    pub width: usize,
    pub content: Content,
    pub label: Option<usize>,
}

#[derive(Clone, Copy)]
pub(super) enum Content {
    Traces { trace: usize, id: Option<usize> },
    Events { case: usize, symbol: usize },
}

/// The top of a table, read with one separator.
struct Top<'a> {
    sheet: Sheet<'a>,
    rows: Vec<TopRow>,
}

struct TopRow {
    line: usize,
    cells: Vec<String>,
}

impl TopRow {
    fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }

    fn could_be_title(&self, options: &ReadOptions) -> bool {
        self.filled() == 1 && !self.cells[0].is_empty() && !is_label(&self.cells[0], options)
    }

    fn is_comment(&self) -> bool {
        self.cells[0].starts_with("# ") || self.cells[0].starts_with("sep=")
    }
}

impl<'a> Layout<'a> {
    pub fn find(text: &'a str, options: &ReadOptions) -> Result<Self, ReadError> {
        let declared = options.separator.or_else(|| declared_separator(text));
        let separators = declared.map_or(SEPARATORS.to_vec(), |separator| vec![separator]);
        let (mut tops, mut failure) = (Vec::new(), None);
        for separator in separators {
            match Top::read(Sheet { text, separator }) {
                Ok(top) => tops.push(top),
                Err(error) => failure = Some(error),
            }
        }
        // Of equals `max_by_key` takes the last, and the first separator is to win.
        let fitness = |top: &Top<'_>| {
            (
                top.header(options).map(|(_, roles)| roles),
                top.regularity(),
            )
        };
        let top = tops.into_iter().rev().max_by_key(fitness);
        let Some(top) = top.filter(|top| top.data().next().is_some()) else {
            return Err(failure.unwrap_or_else(|| Problem::NoTraces.into()));
        };
        if let Some(failure) = failure.filter(|_| top.regularity() == 0) {
            return Err(failure);
        }
        match top.header(options) {
            Some((header, _)) => top.with_header(header, options),
            None => top.without_known_names(options),
        }
    }
}

/// Excel's `sep=;` on the first line.
fn declared_separator(text: &str) -> Option<u8> {
    let declared = text.trim_start_matches('"').strip_prefix("sep=")?;
    declared
        .bytes()
        .next()
        .filter(|&b| b.is_ascii() && b != b'\n')
}

impl<'a> Top<'a> {
    fn read(sheet: Sheet<'a>) -> Result<Self, ReadError> {
        let mut rows = Vec::new();
        sheet.visit_while(|row| {
            let cells = row.cells().map(str::to_owned).collect();
            let line = row.line;
            rows.push(TopRow { line, cells });
            Ok(rows.len() < HEADER_SAMPLE)
        })?;
        Ok(Self { sheet, rows })
    }

    fn data(&self) -> impl Iterator<Item = &TopRow> + Clone {
        self.rows.iter().filter(|row| !row.is_comment())
    }

    /// The most rows that agree on a width of 2 or more.
    fn regularity(&self) -> usize {
        let widths = self.data().map(|row| row.cells.len());
        let rows_of = |width| widths.clone().filter(|&other| other == width).count();
        let split = widths.clone().filter(|&width| width > 1);
        split.map(rows_of).max().unwrap_or(0)
    }

    /// The first row that names the most roles, and how many.
    fn header(&self, options: &ReadOptions) -> Option<(&TopRow, usize)> {
        if options.header == Some(false) {
            return None;
        }
        let candidates = self.rows.iter().enumerate().filter_map(|(index, row)| {
            let is_named = |role: &&Role| {
                given_number(**role, options).is_none()
                    && !role.matches(&row.cells, options).is_empty()
            };
            let roles = Role::ALL.iter().filter(is_named).count();
            // One name alone may be a trace that happens to read `word`.
            let mut above = self.rows[..index].iter().filter(|row| !row.is_comment());
            let is_plausible = above.all(|title| title.filled() == 1 && row.filled() > 1)
                && row.cells.iter().all(|cell| known(cell).is_none());
            (roles > 1 || roles == 1 && is_plausible).then_some((row, roles))
        });
        candidates.rev().max_by_key(|&(_, roles)| roles)
    }

    fn with_header(&self, header: &TopRow, options: &ReadOptions) -> Result<Layout<'a>, ReadError> {
        let find = |role: Role| match given_number(role, options) {
            Some(column) => Ok(Some(column)),
            None => role.find(&header.cells, options),
        };
        let (content, label) =
            assign(find, &header.cells, options).map_err(|problem| problem.at(header.line))?;
        Ok(Layout {
            sheet: self.sheet,
            first_line: header.line + 1,
            header: header.cells.clone(),
            has_guessed_title: false,
            width: header.cells.len(),
            content,
            label,
        })
    }

    /// The first row is data, or a header of the user's own names.
    fn without_known_names(&self, options: &ReadOptions) -> Result<Layout<'a>, ReadError> {
        let very_first = self.data().next().ok_or(Problem::NoTraces)?;
        let may_have_title = options.header != Some(false) && !options.ignore_labels;
        let first = self
            .data()
            .find(|row| !(may_have_title && row.could_be_title(options)));
        let first = first.filter(|_| self.data().any(|row| row.filled() > 1));
        let first = first.unwrap_or(very_first);
        let widest = self.data().map(|row| row.filled()).max().unwrap_or(0);
        let likely_header = self.data().find(|row| row.filled() == widest);
        let likely_header = likely_header.unwrap_or(first);
        let columns = Column::survey(self.sheet, first.line, &first.cells, options)?;

        let mut chosen = Role::ALL.map(|role| given_number(role, options));
        let [trace, label, _, symbol] = &mut chosen;
        let used: Vec<_> = (0..columns.len()).filter(|&i| columns[i].is_used).collect();
        if symbol.is_none() && options.format != Some(Format::Events) {
            if label.is_none() && used.len() == 2 {
                let free = used.iter().copied().filter(|&i| Some(i) != *trace);
                *label = likeliest_label(&columns, free).map_err(|p| p.at(first.line))?;
            }
            let others: Vec<_> = used.iter().filter(|&&i| Some(i) != *label).collect();
            if let (None, [only]) = (&trace, &others[..]) {
                *trace = Some(**only);
            }
        }
        let label_column = label.and_then(|column| columns.get(column));
        let has_header = options.header.or_else(|| match label_column {
            Some(column) => Some(!column.starts_with_label()),
            None => (used.len() <= 1).then_some(false),
        });
        let is_numbered = Role::ALL
            .iter()
            .any(|&r| given_number(r, options).is_some());
        // Names that we do not know are never guessed at: the message lists them.
        if has_header == Some(true) && options.header.is_none() && !is_numbered {
            chosen = [None; 4];
        }

        let top = if has_header == Some(false) {
            first
        } else {
            likely_header
        };
        let (content, label) = assign(|role| Ok(chosen[role as usize]), &top.cells, options)
            .map_err(|problem| problem.at(top.line))?;
        let has_header = has_header.ok_or_else(|| Problem::AmbiguousHeader.at(top.line))?;
        Ok(Layout {
            sheet: self.sheet,
            first_line: top.line + usize::from(has_header),
            header: if has_header {
                top.cells.clone()
            } else {
                Vec::new()
            },
            has_guessed_title: !has_header && top.line > very_first.line,
            width: top.cells.len(),
            content,
            label,
        })
    }
}

fn given_number(role: Role, options: &ReadOptions) -> Option<usize> {
    role.given(options)?.parse::<usize>().ok()?.checked_sub(1)
}

/// Settles the kind of table from the columns that each role has.
fn assign(
    find: impl Fn(Role) -> Result<Option<usize>, Problem>,
    names: &[String],
    options: &ReadOptions,
) -> Result<(Content, Option<usize>), Problem> {
    let listed = || {
        names
            .iter()
            .filter(|name| !name.is_empty())
            .cloned()
            .collect()
    };
    let find = |role: Role| {
        let column = find(role)?.filter(|&column| column < names.len());
        match role.given(options) {
            Some(given) if column.is_none() => Err(Problem::NoSuchColumn {
                given: given.to_owned(),
                flag: role.flag(),
                names: listed(),
            }),
            _ => Ok(column),
        }
    };
    let by_flags = match (&options.trace_column, &options.symbol_column) {
        (Some(_), None) => Some(Format::Table),
        (None, Some(_)) => Some(Format::Events),
        _ => None,
    };
    let kind = options.format.or(by_flags);
    let unless = |other, role| {
        if kind == Some(other) {
            Ok(None)
        } else {
            find(role)
        }
    };
    let trace = unless(Format::Events, Role::Trace)?;
    let symbol = unless(Format::Table, Role::Symbol)?;
    let content = match (trace, symbol, find(Role::Case)?) {
        (Some(trace), None, id) => Content::Traces { trace, id },
        (None, Some(symbol), Some(case)) => Content::Events { case, symbol },
        (Some(trace), Some(symbol), _) => {
            let (trace, symbol) = (names[trace].clone(), names[symbol].clone());
            return Err(Problem::AmbiguousRows { trace, symbol });
        }
        _ => return Err(Problem::UnknownColumns { names: listed() }),
    };
    match find(Role::Label) {
        Err(_) if options.ignore_labels => Ok((content, None)),
        label => Ok((content, label?)),
    }
}

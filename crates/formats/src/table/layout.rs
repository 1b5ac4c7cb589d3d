//! Finds a table's separator, header and columns.

use super::columns::{Column, is_label, likeliest_label};
use super::dialects::{declared_separator, head_row_names};
use super::rows::Sheet;
use crate::labels::known;
use crate::roles::{self, Place, Places, Role, filled};
use crate::{Format, Problem, ReadError, ReadOptions};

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
    /// Whether a row is a trace or an event.
    pub format: Format,
    pub places: Places,
}

/// The top of a table, read with one separator.
pub(super) struct Top<'a> {
    pub sheet: Sheet<'a>,
    rows: Vec<TopRow>,
}

pub(super) struct TopRow {
    pub line: usize,
    pub cells: Vec<String>,
    pub starts_quoted: bool,
}

impl TopRow {
    pub fn filled(&self) -> usize {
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
        let top = Top::fittest(text, options)?;
        match top.header(options) {
            Some((header, _)) => top.with_header(header, options),
            None => top.without_known_names(options),
        }
    }
}

impl<'a> Top<'a> {
    /// The top as read with the separator that suits it best.
    pub fn fittest(text: &'a str, options: &ReadOptions) -> Result<Self, ReadError> {
        let declared = options.separator.or_else(|| declared_separator(text));
        let separators = declared.map_or(SEPARATORS.to_vec(), |separator| vec![separator]);
        let (mut tops, mut failure) = (Vec::new(), None);
        for separator in separators {
            match Top::read(Sheet { text, separator }, options) {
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
        Ok(top)
    }

    fn read(sheet: Sheet<'a>, options: &ReadOptions) -> Result<Self, ReadError> {
        let mut rows = Vec::new();
        sheet.visit_while(|row| {
            let cells = row.cells().map(str::to_owned).collect();
            let (line, starts_quoted) = (row.line, row.raw.starts_with('"'));
            rows.push(TopRow {
                line,
                cells,
                starts_quoted,
            });
            Ok(rows.len() < HEADER_SAMPLE)
        })?;
        if options.header != Some(false) {
            head_row_names(&mut rows, sheet.separator);
        }
        Ok(Self { sheet, rows })
    }

    pub fn data(&self) -> impl Iterator<Item = &TopRow> + Clone {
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
    pub fn header(&self, options: &ReadOptions) -> Option<(&TopRow, usize)> {
        if options.header == Some(false) {
            return None;
        }
        let candidates = self.rows.iter().enumerate().filter_map(|(index, row)| {
            let is_named = |role: &&Role| role.is_named(&row.cells, options);
            let roles = Role::MAIN.iter().filter(is_named).count();
            // One name alone may be a trace that happens to read `word`.
            let mut above = self.rows[..index].iter().filter(|row| !row.is_comment());
            let is_plausible = above.all(|title| title.filled() == 1 && row.filled() > 1)
                && row.cells.iter().all(|cell| known(cell).is_none());
            (roles > 1 || roles == 1 && is_plausible).then_some((row, roles))
        });
        candidates.rev().max_by_key(|&(_, roles)| roles)
    }

    fn with_header(&self, header: &TopRow, options: &ReadOptions) -> Result<Layout<'a>, ReadError> {
        let find = |role: Role| role.place(&header.cells, options, true);
        let (format, places) =
            assign(find, &header.cells, options).map_err(|problem| problem.at(header.line))?;
        Ok(Layout {
            sheet: self.sheet,
            first_line: header.line + 1,
            header: header.cells.clone(),
            has_guessed_title: false,
            width: header.cells.len(),
            format,
            places,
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

        let mut chosen = Role::MAIN.map(|role| given_number(role, options));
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
        let is_numbered = Role::MAIN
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
        let find = |role: Role| {
            let mut names = role
                .given(options)
                .filter(|given| roles::given_number(given).is_none());
            if let (Some(name), Some(false)) = (names.next(), has_header) {
                return Err(role.missing(name, &top.cells));
            } else if role.is_given(options) {
                return role.place(&top.cells, options, true);
            }
            let column = chosen.get(role as usize).copied().flatten();
            Ok(Place::of(column.filter(|&column| column < top.cells.len())))
        };
        let (format, places) =
            assign(find, &top.cells, options).map_err(|problem| problem.at(top.line))?;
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
            format,
            places,
        })
    }
}

fn given_number(role: Role, options: &ReadOptions) -> Option<usize> {
    roles::given_number(role.given(options).next()?)
}

/// Settles the kind of table from the columns that each role has.
pub(crate) fn assign(
    find: impl Fn(Role) -> Result<Place, Problem>,
    names: &[String],
    options: &ReadOptions,
) -> Result<(Format, Places), Problem> {
    let by_options = match (
        Role::Trace.is_given(options),
        Role::Symbol.is_given(options),
    ) {
        (true, false) => Some(Format::Table),
        (false, true) => Some(Format::Events),
        _ => None,
    };
    let kind = options.format.or(by_options);
    let mut places = Places::default();
    for (role, other_kind) in [(Role::Trace, Format::Events), (Role::Symbol, Format::Table)] {
        if kind != Some(other_kind) {
            places[role] = find(role)?;
        }
    }
    places[Role::Case] = find(Role::Case)?;
    let format = match [Role::Trace, Role::Symbol, Role::Case].map(|role| places[role].first()) {
        [Some(_), None, _] => Format::Table,
        [None, Some(_), Some(_)] => Format::Events,
        [Some(trace), Some(symbol), _] => {
            let (trace, symbol) = (names[trace].clone(), names[symbol].clone());
            return Err(Problem::AmbiguousRows { trace, symbol });
        }
        _ => {
            return Err(Problem::UnknownColumns {
                names: filled(names),
            });
        }
    };
    if format == Format::Events {
        places[Role::Time] = find(Role::Time)?;
        places[Role::Lifecycle] = find(Role::Lifecycle)?;
    }
    if let Some(role) = roles::observed_role(names, options) {
        places[role] = find(role)?;
    }
    Ok((format, places))
}

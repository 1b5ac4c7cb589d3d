//! A trace on each line. Abbadingo has a header `N K` and then `label length symbol...`, PAutomaC
//! the same with no label, and StaMinA a sign and then symbols.

use deepdfa_datasets::{message, option, option_at};

use super::record::{Cell, Content, Opened, Record, Records};
use super::text::Text;
use crate::error::shortened;
use crate::roles::Role;
use crate::{Format, Problem, ReadError, ReadOptions, Schema, Warning};

/// How many lines are looked at to recognise a format.
const SAMPLE: usize = 50;
/// So many lines of numbers do not all have their own lengths by chance.
const PAST_CHANCE: usize = 10;

struct Lines<'a> {
    text: Text<'a>,
    format: Format,
    /// Its line, and the number of traces that it claims.
    header: Option<(usize, String)>,
    /// FlexFringe declares attributes in the header, as in `40 3:1`, and then writes `pick:0.83`.
    has_attributes: bool,
    count: usize,
}

/// The trimmed lines that are neither blank nor comments, with their numbers from 1.
pub(super) fn content_lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    (1..)
        .zip(text.lines().map(str::trim))
        .filter(|(_, line)| is_content(line))
}

fn is_content(line: &str) -> bool {
    !line.is_empty() && !line.starts_with('#')
}

/// The format that most lines fit, unless they are likelier a table's. `is_whole` says that the head is the whole file.
pub(super) fn recognise(
    head: &str,
    is_whole: bool,
    options: &ReadOptions,
) -> Result<Option<Format>, ReadError> {
    let lines = Vec::from_iter(content_lines(head).take(SAMPLE).map(|(_, line)| line));
    let Some(claimed) = lines.first().map(|first| claimed_count(first)) else {
        return Ok(None);
    };
    let rows = &lines[usize::from(claimed.is_some())..];
    let fitting = |format| rows.iter().filter(|row| split(row, format).is_ok()).count();
    // Words of digits, a tab and a label look like a header and some empty words.
    let is_tab_table = head.contains('\t')
        && lines
            .iter()
            .all(|line| line.split_whitespace().count() <= 2)
        || lines.iter().all(|line| line.matches('\t').count() == 1)
            && fitting(Format::Abbadingo) < rows.len()
            && fitting(Format::Stamina) == 0;
    let is_padded_table = lines.iter().all(|line| {
        line.get(1..)
            .is_some_and(|rest| rest.trim_start().starts_with([',', ';', '|']))
    });
    let is_counted = is_whole
        && claimed.is_some_and(|claimed| claimed.parse() == Ok(content_lines(head).count() - 1));
    let were_words = options.recall(|schema| schema.format) == Some(Format::Table)
        && options.recall(|schema| schema.header) == Some(false);

    let labelled = match claimed {
        Some(_) => fitting(Format::Abbadingo),
        None => rows.iter().filter(|row| is_binary_trace(row)).count(),
    };
    let unlabelled = claimed.map_or(0, |_| fitting(Format::Pautomac));
    // `1 0` is a trace in both, so more lines must be PAutomaC's, unless no labels are needed.
    let (format, fits) = match fitting(Format::Stamina) {
        signed if signed > labelled.max(unlabelled) => (Format::Stamina, signed),
        _ if unlabelled + usize::from(options.needs_no_labels()) > labelled => {
            (Format::Pautomac, unlabelled)
        }
        _ => (Format::Abbadingo, labelled),
    };
    let has_labels = claimed.is_some()
        && rows.iter().all(|row| row.starts_with(['0', '1', '-']))
        && head.contains(char::is_alphabetic);
    let is_lone_trace = rows.is_empty() && is_binary_trace(lines[0]);
    if is_tab_table
        || is_padded_table
        || fits * 2 <= rows.len() && !(has_labels || is_lone_trace || is_counted && fits > 0)
    {
        return Ok(None);
    }
    let is_numeric = |line: &&str| {
        line.bytes()
            .all(|byte| byte.is_ascii_digit() || byte == b' ')
    };
    if is_counted || !lines.iter().all(is_numeric) || fits == rows.len() && fits >= PAST_CHANCE {
        return Ok(Some(format));
    } else if were_words {
        return Ok(None);
    } else if fits < rows.len() {
        // The first line that does not fit will say so.
        return Ok(Some(format));
    }
    Err(Problem::Ambiguous(message![
        "these numbers could be symbols alone, or have lengths among them: give ",
        option_at("format", "table"),
        " or ",
        option_at("format", format),
    ])
    .at(1))
}

pub(super) fn open<'a>(text: Text<'a>, format: Format, head: &str) -> Opened<'a> {
    let header = content_lines(head).next().and_then(|(number, line)| {
        let claimed = claimed_count(line).filter(|_| format != Format::Stamina)?;
        // `1 0` is a header as well as a trace: it is the header if its count is right.
        let is_trace =
            split(line, format).is_ok() && (format == Format::Pautomac || is_binary_trace(line));
        (!is_trace || claimed.parse() == Ok(content_lines(head).count() - 1))
            .then_some((number, line, claimed))
    });
    let declared = header.and_then(|(_, line, _)| line.split_whitespace().nth(1)?.split_once(':'));
    Opened {
        records: Box::new(Lines {
            text,
            format,
            header: header.map(|(number, _, claimed)| (number, shortened(claimed))),
            has_attributes: declared.is_some_and(|(_, attributes)| attributes != "0"),
            count: 0,
        }),
        schema: Schema {
            format: Some(format),
            ..Schema::default()
        },
        declared: vec![(Role::Label, vec![0]), (Role::Trace, vec![1])],
        has_nulls: false,
    }
}

impl Records for Lines<'_> {
    fn read(&mut self, record: &mut Record) -> Result<bool, ReadError> {
        loop {
            record.clear(self.text.line + 1);
            if !self.text.add_line(record)? {
                return Ok(false);
            } else if is_content(record.text.trim_start())
                && self
                    .header
                    .as_ref()
                    .is_none_or(|header| header.0 != record.line)
            {
                break;
            }
        }
        let parts =
            split(record.text.trim(), self.format).map_err(|problem| problem.at(record.line))?;
        record.cells.extend(parts.map(|part| {
            let start = part.as_ptr() as usize - record.text.as_ptr() as usize;
            Cell {
                start: start as u32,
                end: (start + part.len()) as u32,
                content: Content::Text,
            }
        }));
        if self.has_attributes {
            let symbols =
                Vec::from_iter(record.cell(1).split_whitespace().map(bare_symbol)).join(" ");
            record.set(1, &symbols, Content::Text);
        }
        self.count += 1;
        Ok(true)
    }

    fn names(&self) -> &[String] {
        &[]
    }

    fn warnings(&mut self) -> Vec<Warning> {
        let wrong = self
            .header
            .take()
            .filter(|(_, claimed)| claimed.parse() != Ok(self.count));
        Vec::from_iter(wrong.map(|(_, claimed)| Warning::WrongCount {
            claimed,
            found: self.count,
        }))
    }
}

/// The parts of a line that are its label, which may be empty, and its symbols.
fn split(line: &str, format: Format) -> Result<[&str; 2], Problem> {
    let unexpected = |shape: &str| {
        Problem::unexpected(
            message!["{shape} (", option("format"), " names another format)"],
            line,
        )
    };
    let (first, rest) = first_word(line);
    let (label, (length, symbols), shape) = match format {
        Format::Stamina if matches!(first, "+" | "-" | "?") => return Ok([first, rest]),
        Format::Stamina => return Err(unexpected("StaMinA's `+`, `-` or `?` and a space")),
        Format::Pautomac => (&first[..0], (first, rest), "PAutomaC's `length symbol...`"),
        _ => (
            if first == "-1" { &first[..0] } else { first },
            first_word(rest),
            "Abbadingo's `label length symbol...`",
        ),
    };
    let claimed: usize = without_attributes(length)
        .parse()
        .map_err(|_| unexpected(shape))?;
    match symbols.split_whitespace().count() {
        found if found == claimed => Ok([label, symbols]),
        found => Err(Problem::BadRecord(message![
            "the length is given as {claimed}, but {found} symbols follow; if the lines are symbols alone, give ",
            option_at("format", "table"),
        ])),
    }
}

fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_at(text.find(char::is_whitespace).unwrap_or(text.len()));
    (word, rest.trim_start())
}

fn is_binary_trace(line: &str) -> bool {
    split(line, Format::Abbadingo).is_ok_and(|[label, _]| matches!(label, "0" | "1" | ""))
}

/// The number of traces that this line claims, if it could be a header: `N K`, `N K M` or `N:A K:A`.
fn claimed_count(line: &str) -> Option<&str> {
    let is_number = |field: &str| !field.is_empty() && field.bytes().all(|b| b.is_ascii_digit());
    let fields: Vec<_> = line.split_whitespace().take(4).collect();
    let is_header = matches!(fields.len(), 2 | 3)
        && fields.iter().all(|field| is_number(without_attributes(field)))
        // `10:30 5` is no header: the attributes of traces have names, or a count of one digit.
        && fields[0].split_once(':').is_none_or(|(_, after)| after.len() == 1 || after.contains('/'));
    is_header.then(|| without_attributes(fields[0]))
}

/// A symbol may hold colons of its own, but none before a number.
fn bare_symbol(event: &str) -> &str {
    let mut colons = event.match_indices(':').map(|(at, _)| at);
    let starts_number =
        |&at: &usize| event[at + 1..].starts_with(|c: char| c.is_ascii_digit() || c == '-');
    let end = colons.clone().find(starts_number).or(colons.next_back());
    &event[..end.unwrap_or(event.len())]
}

fn without_attributes(number: &str) -> &str {
    number.split_once(':').map_or(number, |(number, _)| number)
}

//! A header `N K`, then `label length symbol...` on each line. PAutomaC's lines have no label.

use std::io::{BufWriter, Write};
use std::str::SplitWhitespace;

use deepdfa_automata::Kind;

use super::error::shortened;
use super::text::content_lines;
use super::{Collector, Format, Problem, ReadError, Warning, WriteError, pautomac};
use deepdfa_datasets::Traces;

const UNLABELLED: &str = "-1";

pub(super) fn parse(
    text: &str,
    format: Format,
    collector: &mut Collector<'_>,
) -> Result<(), ReadError> {
    let has_labels = format == Format::Abbadingo;
    let split_trace = if has_labels {
        split_trace
    } else {
        pautomac::split_trace
    };
    let is_trace = |line| {
        if has_labels {
            is_trace(line)
        } else {
            split_trace(line).is_ok()
        }
    };
    let mut lines = content_lines(text).peekable();
    // `1 0` is a header as well as a trace: it is the header if its count is right.
    let counts_the_rest = |claimed| Ok(content_lines(text).count() - 1) == str::parse(claimed);
    let header = lines.next_if(|&(_, line)| {
        claimed_count(line).is_some_and(|claimed| !is_trace(line) || counts_the_rest(claimed))
    });
    // FlexFringe declares attributes in the header, as in `40 3:1`, and then writes `pick:0.83`.
    let declared = header.and_then(|(_, line)| line.split_whitespace().nth(1)?.split_once(':'));
    let has_attributes = declared.is_some_and(|(_, attributes)| attributes != "0");

    for (number, line) in lines {
        let (label, names) = split_trace(line).map_err(|problem| problem.at(number))?;
        let label = if label == UNLABELLED { "" } else { label };
        let names = names.map(|name| {
            if has_attributes {
                bare_symbol(name)
            } else {
                name
            }
        });
        collector.add_line(number, names, label)?;
    }

    let found = collector.trace_count();
    if let Some(claimed) = header.and_then(|(_, line)| claimed_count(line))
        && claimed.parse() != Ok(found)
    {
        let claimed = shortened(claimed);
        collector
            .warnings
            .push(Warning::WrongCount { claimed, found });
    }
    Ok(())
}

/// The number of traces that this line claims, if it could be a header: `N K`, `N K M` or `N:A K:A`.
pub(super) fn claimed_count(line: &str) -> Option<&str> {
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

/// Whether the line is a trace, under any label.
pub(super) fn has_its_length(line: &str) -> bool {
    split_trace(line).is_ok()
}

pub(super) fn is_trace(line: &str) -> bool {
    split_trace(line).is_ok_and(|(label, _)| matches!(label, "0" | "1" | UNLABELLED))
}

fn split_trace(line: &str) -> Result<(&str, SplitWhitespace<'_>), Problem> {
    let mut fields = line.split_whitespace();
    let length = |field: &str| field.parse().or_else(|_| without_attributes(field).parse());
    let (Some(label), Some(Ok(claimed))) = (fields.next(), fields.next().map(length)) else {
        let expected = "Abbadingo's `label length symbol...` (`format` names another format)";
        return Err(Problem::unexpected(expected, line));
    };
    let found = fields.clone().count();
    if claimed != found {
        return Err(Problem::WrongLength { claimed, found });
    }
    Ok((label, fields))
}

/// Writes traces of symbols in the Abbadingo format, or in PAutomaC's if they are a probabilistic
/// automaton's and all normal.
pub fn write_abbadingo(traces: &Traces, writer: impl Write) -> Result<(), WriteError> {
    let alphabet = traces.alphabet();
    let is_unwritable = |name: &&String| name.is_empty() || name.contains(char::is_whitespace);
    if let Some(name) = alphabet.names().iter().find(is_unwritable) {
        return Err(WriteError::Symbol(name.clone()));
    }
    if traces.has_beliefs() {
        return Err(WriteError::Beliefs);
    }
    if !traces.kind().is_binary() {
        return Err(WriteError::Outputs);
    }
    let has_labels = traces.kind() == Kind::Dfa || traces.labelled().any(|example| !example.label);
    let mut writer = BufWriter::new(writer);
    writeln!(writer, "{} {}", traces.len(), alphabet.len())?;
    for index in 0..traces.len() {
        let word = traces.word(index);
        if has_labels {
            write!(writer, "{} ", traces.label(index).map_or(-1, i8::from))?;
        }
        write!(writer, "{}", word.len())?;
        for &symbol in word {
            write!(writer, " {}", alphabet.name(symbol))?;
        }
        writeln!(writer)?;
    }
    Ok(writer.flush()?)
}

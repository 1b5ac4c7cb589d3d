//! From bytes of any format to [`Records`].

mod json;
mod lines;
mod parquet;
mod record;
mod signatures;
mod source;
mod spans;
mod table;
mod text;
mod text_log;
mod workbook;
mod xes;

use deepdfa_datasets::{message, option};
use memchr::memchr_iter;

use crate::limits::LINE_BYTES;
use crate::roles::Role;
use crate::{Format, Problem, ReadError, ReadOptions};
pub(crate) use json::{Item, visit_items};
pub(crate) use record::{Content, Opened, Record, Records};
pub(crate) use source::{Pace, Source};
pub(crate) use spans::MINUS_DURATION;
pub(crate) use text::Text;

/// A format is told from this many bytes, and at least this many lines.
const HEAD: (usize, usize) = (60_000, 20);
/// JSON and XML may be one line, and show at once.
const LONGEST_MARKUP_HEAD: usize = 1_000_000;

pub(crate) fn open<'a>(
    source: Source<'a>,
    pace: Pace,
    options: &ReadOptions,
) -> Result<Opened<'a>, ReadError> {
    let source = source.unzipped(pace)?;
    let mut opened = if source.start.starts_with(parquet::SIGNATURE) {
        parquet::open(source.into_bytes()?, options)?
    } else if workbook::SIGNATURES
        .iter()
        .any(|start| source.start.starts_with(start))
    {
        workbook::open(&source.into_bytes()?, options)?
    } else {
        open_text(Text::new(source, options)?, pace, options)?
    };
    if options.classifier.is_some() && opened.schema.format != Some(Format::Xes) {
        let cause = message![
            "only XES has a ",
            option("classifier"),
            ": here, give ",
            option("symbol_column"),
            " for each part of the symbol"
        ];
        return Err(Problem::Unfit(cause).into());
    }
    opened
        .schema
        .text_encoding
        .clone_from(&options.text_encoding);
    Ok(opened)
}

fn open_text<'a>(
    mut text: Text<'a>,
    pace: Pace,
    options: &ReadOptions,
) -> Result<Opened<'a>, ReadError> {
    let is_table = Role::MAIN.iter().any(|role| role.is_given(options))
        || options.separator.is_some()
        || options.header.is_some();
    // With columns, it is the symbols that are free text.
    let named = options
        .format
        .filter(|&own| own != Format::Log || !is_table);
    let is_log = |head: &str| {
        named.map_or_else(
            || !is_table && text_log::is_log(head, options),
            |own| own == Format::Log,
        )
    };
    let mut lines = 0;
    while !text.has_ended {
        let old = text.unread().len();
        text.fill()?;
        let bytes = text.unread();
        lines += memchr_iter(b'\n', &bytes[old..]).count();
        let is_markup = matches!(bytes.trim_ascii_start().first(), Some(b'[' | b'{' | b'<'));
        let is_enough = match pace {
            _ if bytes.len()
                > if is_markup {
                    LONGEST_MARKUP_HEAD
                } else {
                    LINE_BYTES
                } =>
            {
                true
            }
            Pace::Live => {
                lines > HEAD.1
                    || lines > 0
                        && (json::is_json(&text.head())
                            || is_log(&text.head())
                            || table::has_begun(&text.head(), options))
            }
            _ => bytes.len() > HEAD.0 && lines > HEAD.1,
        };
        if is_enough {
            break;
        }
    }
    let head = text.head();
    let head = String::from_iter(head.split_inclusive('\n').map(|own| own.trim_matches('\0')));
    if let Err(error) = signatures::check_is_text(text.unread()) {
        let is_text = !head.contains(['\0', char::REPLACEMENT_CHARACTER]);
        (is_text && is_log(&head)).then_some(()).ok_or(error)?;
    }
    let format = match named {
        Some(format) => Some(format),
        None if is_log(&head) => Some(Format::Log),
        None if xes::is_xes(&head) => Some(Format::Xes),
        None if json::is_json(&head) => Some(Format::JsonLines),
        None if is_table => None,
        None => {
            signatures::check_is_ours(&head, options)?;
            lines::recognise(&head, text.has_ended, options)?
        }
    };
    text.has_holes = format == Some(Format::Log);
    match format {
        Some(Format::Xes) => xes::open(text, options),
        Some(Format::Log) => Ok(text_log::open(text, &head)),
        Some(Format::JsonLines) if spans::has_spans(&head) => spans::open(text, options),
        Some(Format::JsonLines) => Ok(json::open(text, options)),
        Some(format @ (Format::Abbadingo | Format::Pautomac | Format::Stamina)) => {
            Ok(lines::open(text, format, &head))
        }
        Some(Format::Table | Format::Events) | None => table::open(text, &head, options),
    }
}

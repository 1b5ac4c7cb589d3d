//! Excel and OpenDocument workbooks. A sheet is read as the table that saving it as text would give, with whole dates.

use std::io::Cursor;

use calamine::{Data, Reader, Sheets};
use deepdfa_datasets::{message, option};

use super::record::Opened;
use super::table;
use super::text::Text;
use crate::error::{listed, quoted};
use crate::{Problem, ReadError, ReadOptions, limits};

/// Of zip, and of Office's older files.
pub(super) const SIGNATURES: [&[u8]; 2] = [b"PK\x03\x04", b"\xd0\xcf\x11\xe0"];
/// A spreadsheet keeps 15 digits of a number.
const LEAST_ROUNDED: f64 = 1e15;

type Workbook<'b> = Sheets<Cursor<&'b [u8]>>;

/// The sheet that was named, or else the only one that has a header that we know, or anything at all.
pub(super) fn open<'a>(bytes: &[u8], options: &ReadOptions) -> Result<Opened<'a>, ReadError> {
    let mut workbook = calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(|_| {
        Problem::Unreadable("this is a zip archive or an Office file, and no Excel workbook that can be opened: unpack it, or save it again without a password".into())
    })?;
    let all = workbook.sheet_names();
    let find = |given: &String| {
        all.iter()
            .find(|name| name.to_lowercase() == given.to_lowercase())
    };
    let asked = match &options.sheet {
        Some(given) => Some(find(given).ok_or_else(|| {
            Problem::Unfit(message![
                option("sheet"),
                " is ",
                quoted(given),
                ", but the sheets are ",
                listed(&all)
            ])
        })?),
        None => options.recall(|schema| find(schema.sheet.as_ref()?)),
    };
    let options = &ReadOptions {
        separator: Some(b'\t'),
        ..options.clone()
    };
    let mut sheets = Vec::new();
    for name in all
        .iter()
        .filter(|name| asked.is_none_or(|asked| asked == *name))
    {
        let text = as_text(&mut workbook, name)?;
        if !text.trim().is_empty() {
            sheets.push((
                name.clone(),
                table::has_known_names(head_of(&text), options),
                text,
            ));
        }
    }
    let has_known = sheets.iter().any(|sheet| sheet.1);
    sheets.retain(|sheet| sheet.1 == has_known);
    if sheets.len() > 1 {
        let names = listed(&Vec::from_iter(sheets.into_iter().map(|sheet| sheet.0)));
        return Err(Problem::Ambiguous(message![
            "several sheets may hold the traces ({names}): choose with ",
            option("sheet")
        ])
        .into());
    }
    let (name, _, text) = sheets.pop().ok_or_else(Problem::no_traces)?;
    let head = head_of(&text).to_owned();
    let mut opened = table::open(Text::of_utf8(Cursor::new(text)), &head, options)?;
    (opened.schema.separator, opened.schema.sheet) = (None, Some(name).filter(|_| all.len() > 1));
    Ok(opened)
}

fn head_of(text: &str) -> &str {
    &text[..text
        .match_indices('\n')
        .nth(table::SAMPLE)
        .map_or(text.len(), |(end, _)| end + 1)]
}

/// Each row is on the line of its number, and all are as wide as the widest before them.
fn as_text(workbook: &mut Workbook<'_>, name: &str) -> Result<String, Problem> {
    let (mut text, mut at, mut widest) = (String::new(), (0, 0), 0);
    let mut put = |(row, column): (u32, u32), value: &Data| {
        while at < (row, column) {
            let ends_row = at.0 < row && at.1 >= widest;
            text.push(if ends_row { '\n' } else { '\t' });
            at = if ends_row {
                (at.0 + 1, 0)
            } else {
                (at.0, at.1 + 1)
            };
            Problem::check_limit(text.len(), limits::FILE_BYTES, "bytes in a sheet")?;
        }
        widest = widest.max(column);
        if *value != Data::Empty {
            text.extend([
                "\"",
                &spelled(value)
                    .replace('"', "\"\"")
                    .replace(['\n', '\r'], " "),
                "\"",
            ]);
        }
        Ok(())
    };
    let damaged = |error: calamine::Error| Problem::damaged("as a workbook", error);
    // A range has room for every cell between its corners, so the usual format is read a cell at a time.
    if let Sheets::Xlsx(book) = workbook {
        match book.worksheet_cells_reader(name) {
            Err(calamine::XlsxError::NotAWorksheet(_)) => {}
            cells => {
                let mut cells = cells.map_err(|error| damaged(error.into()))?;
                while let Some(cell) = cells.next_cell().map_err(|error| damaged(error.into()))? {
                    let value = Data::from(cell.get_value().clone());
                    if value != Data::Empty {
                        put(cell.get_position(), &value)?;
                    }
                }
            }
        }
    } else {
        let range = workbook.worksheet_range(name).map_err(damaged)?;
        let (top, left) = range.start().unwrap_or_default();
        (range.used_cells()).try_for_each(|(row, column, value)| {
            put((top + row as u32, left + column as u32), value)
        })?;
    }
    Ok(text + &"\t".repeat(widest.saturating_sub(at.1) as usize) + "\n")
}

fn spelled(value: &Data) -> String {
    match value {
        Data::Float(number) if number.abs() >= LEAST_ROUNDED => {
            format!("{number:.14E}").replace('E', "E+")
        }
        Data::DateTime(time) if time.is_datetime() => {
            let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
            let date = if time.as_f64() < 1.0 {
                String::new()
            } else {
                format!("{year}-{month:02}-{day:02} ")
            };
            format!("{date}{hour:02}:{minute:02}:{second:02}.{milli:03}")
        }
        Data::Error(_) => "#N/A".to_owned(),
        other => other.to_string(),
    }
}

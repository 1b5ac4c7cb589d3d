//! A list in one cell, as Python, NumPy, R, JSON and SQL print it.

use std::borrow::Cow;

use crate::Problem;

const QUOTES: [char; 2] = ['"', '\''];
const OPENING: [char; 3] = ['[', '(', '{'];

/// What stands between a list's brackets, if the cell has them.
pub(super) fn inside(cell: &str) -> Option<&str> {
    let between = |open, close| cell.strip_prefix(open)?.strip_suffix(close);
    match cell.as_bytes().last()? {
        b']' => between("[", ']'),
        b'>' => between("<", '>').filter(|items| !items.contains('<')),
        // The braces round `{a} b {c}` are no pair.
        b'}' => between("{", '}')
            .filter(|items| items.contains('"') || items.find('{') <= items.find('}')),
        b')' if cell == "character(0)" => Some(""),
        b')' => between("(", ')')
            .or_else(|| between("c(", ')'))
            .or_else(|| {
                let printed = between("array([", ')').or_else(|| between("tensor([", ')'))?;
                Some(printed.rsplit_once(']')?.0)
            }),
        _ => None,
    }
}

/// Whether the text starts with an item that only a list would hold.
pub(super) fn starts_quoted(items: &str) -> bool {
    items.starts_with(QUOTES) || unwrapped(items).is_some()
}

/// Such as `[ 5 22]` and `[open close]`, but not a word with brackets for symbols: `[ a [ b ] ]`.
pub(super) fn is_spaced_array(cell: &str, items: &str) -> bool {
    let are_numbers = || {
        items
            .split_whitespace()
            .all(|item| item.parse::<f64>().is_ok())
    };
    let is_tight = items.contains(' ') && !items.ends_with(' ');
    cell.starts_with('[')
        && !items.contains(['[', ']'])
        && !items.trim().is_empty()
        && (is_tight || are_numbers())
}

/// Visits a list's symbols. If the file's lists have no commas, whitespace parts them.
pub(super) fn visit_items(
    cell: &str,
    has_commas: bool,
    mut visit: impl FnMut(&str) -> Result<(), Problem>,
) -> Result<(), Problem> {
    let unexpected = || Problem::unexpected("a list of symbols, such as ['a', 'b']", cell);
    let items = inside(cell);
    if items.is_none() && cell.strip_prefix('[').is_some_and(starts_quoted) {
        return Err(unexpected());
    }
    let mut rest = items.unwrap_or(cell).trim();
    while !rest.is_empty() {
        let (name, after) =
            first_item(rest, items.is_some() && !has_commas).ok_or_else(unexpected)?;
        if items.is_some() && name == "..." && rest.starts_with('.') {
            return Err(Problem::BadRecord("this list was printed with `...` in place of some events, which are lost: write it again whole (from NumPy, with tolist())".into()));
        }
        if items.is_some() && rest.starts_with(OPENING) && !name.ends_with([']', ')', '}']) {
            return Err(unexpected());
        }
        visit(&name)?;
        rest = after.trim_start();
    }
    Ok(())
}

/// What follows the opening of NumPy's `np.str_('a')` or `np.int64(5)`.
fn unwrapped(item: &str) -> Option<&str> {
    let is_type = |c: char| c.is_ascii_alphanumeric() || c == '_';
    item.strip_prefix("np.")?
        .trim_start_matches(is_type)
        .strip_prefix('(')
}

/// A list's first item, and what follows the comma or space after it.
fn first_item(list: &str, is_spaced: bool) -> Option<(Cow<'_, str>, &str)> {
    let wrapped = unwrapped(list);
    let item = wrapped.unwrap_or(list);
    // Python marks bytes, and once marked Unicode.
    let unmarked = item
        .strip_prefix(['b', 'u'])
        .filter(|rest| rest.starts_with('\''));
    let quoted = unmarked.unwrap_or(item);
    let (name, mut after) = match quoted.chars().next().filter(|c| QUOTES.contains(c)) {
        Some(quote) => unquoted(&quoted[1..], quote)?,
        None => {
            let ends = |c: char| match wrapped {
                Some(_) => c == ')',
                None => c == ',' || is_spaced && c.is_whitespace(),
            };
            let (name, after) = item.split_at(item.find(ends).unwrap_or(item.len()));
            ((!name.is_empty()).then_some(name.trim_end())?.into(), after)
        }
    };
    if wrapped.is_some() {
        after = after.strip_prefix(')')?;
    }
    let is_parted = after.is_empty() || after.starts_with(char::is_whitespace);
    let rest = after.trim_start().strip_prefix(',');
    Some((name, rest.or(is_parted.then_some(after))?))
}

/// The text up to the closing quote, with the escapes of JSON and Python undone, and what follows.
fn unquoted(text: &str, quote: char) -> Option<(Cow<'_, str>, &str)> {
    let (plain, after) = text.split_once(quote)?;
    if !plain.contains('\\') {
        return Some((plain.into(), after));
    }
    // JSON writes a rare character as two escapes, so the units are gathered first.
    let (mut units, mut characters) = (Vec::new(), text.chars());
    loop {
        let code = match characters.next()? {
            '\\' => escaped(&mut characters)?,
            character if character == quote => break,
            character => character.into(),
        };
        match u16::try_from(code) {
            Ok(unit) => units.push(unit),
            Err(_) => units.extend_from_slice(char::from_u32(code)?.encode_utf16(&mut [0; 2])),
        }
    }
    Some((String::from_utf16(&units).ok()?.into(), characters.as_str()))
}

/// The code of the escape whose backslash was just read.
fn escaped(characters: &mut std::str::Chars<'_>) -> Option<u32> {
    let kind = characters.next()?;
    let mut hex = |digits| {
        (0..digits).try_fold(0, |code, _| {
            Some(code * 16 + characters.next()?.to_digit(16)?)
        })
    };
    match kind {
        '\\' | '/' | '"' | '\'' => Some(kind.into()),
        'b' => Some(0x08),
        'f' => Some(0x0c),
        'n' => Some('\n'.into()),
        'r' => Some('\r'.into()),
        't' => Some('\t'.into()),
        'x' => hex(2),
        'u' => hex(4),
        'U' => hex(8),
        _ => None,
    }
}

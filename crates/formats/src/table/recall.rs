//! Tries a table's layout again with what else is known: a remembered reading, or a joiner.

use super::layout::{HEADER_SAMPLE, Layout, SEPARATORS};
use crate::roles::is_same_name;
use crate::{ReadError, ReadOptions, Splitting};

/// The table's layout, and the options that gave it.
pub(super) fn layout<'a>(
    text: &'a str,
    options: &ReadOptions,
) -> Result<(Layout<'a>, ReadOptions), ReadError> {
    let plain = Layout::find(text, options);
    let plain = plain.or_else(|error| whole_lines(text, options).ok_or(error));
    match recalled(text, options, plain.as_ref().ok()) {
        Some(found) => Ok(found),
        None => Ok((plain?, options.recalling(|_| false))),
    }
}

/// One column of traces, where the only separator in the text was said to stand between symbols.
fn whole_lines<'a>(text: &'a str, options: &ReadOptions) -> Option<Layout<'a>> {
    let joiner = |separator: &Option<String>, splitting| {
        separator
            .clone()
            .or((splitting == Some(Splitting::List)).then(|| ",".to_owned()))
    };
    let remembered = || {
        options
            .remembered
            .as_ref()
            .and_then(|r| joiner(&r.symbol_separator, r.splitting))
    };
    let joiner = joiner(&options.symbol_separator, options.splitting).or_else(remembered)?;
    let mut others = SEPARATORS
        .into_iter()
        .filter(|s| !joiner.as_bytes().contains(s));
    if options.separator.is_some()
        || text.contains('"')
        || others.clone().any(|s| text.contains(char::from(s)))
    {
        return None;
    }
    let separator = others.next();
    Layout::find(
        text,
        &ReadOptions {
            separator,
            ..options.clone()
        },
    )
    .ok()
}

fn recalled<'a>(
    text: &'a str,
    options: &ReadOptions,
    plain: Option<&Layout<'_>>,
) -> Option<(Layout<'a>, ReadOptions)> {
    let remembered = options.remembered.as_ref()?;
    let separator = remembered.separator.and_then(|c| u8::try_from(c).ok());
    let header = plain.map(|layout| &layout.header).filter(|h| !h.is_empty());
    let is_separator = |c| SEPARATORS.iter().chain(&separator).any(|&s| c == s.into());
    let top = text.lines().filter(|line| !line.is_empty());
    let top = top.take(HEADER_SAMPLE);
    let mut recalled = options.recalling(|name| match (remembered.width, header) {
        // Numbers fit nearly any table, so they are the last resort.
        (Some(_), _) => plain.is_none(),
        (None, Some(header)) => header.iter().any(|cell| is_same_name(cell, name)),
        (None, None) => (top.clone().flat_map(|line| line.split(is_separator)))
            .any(|cell| is_same_name(cell.trim().trim_matches('"'), name)),
    });
    let is_passed_over = |layout: &&Layout<'_>| {
        let column = layout.places[layout.content_role()].first();
        let name = column.and_then(|column| layout.header.get(column));
        name.zip(remembered.passed_over.as_ref())
            .is_some_and(|(one, other)| is_same_name(one, other))
    };
    let settled = plain.filter(|layout| !is_passed_over(layout));
    recalled.format = options.format.or(settled.map(|layout| layout.format));
    [separator, None].into_iter().find_map(|separator| {
        recalled.separator = options.separator.or(separator.filter(|_| header.is_none()));
        let layout = Layout::find(text, &recalled).ok()?;
        let fits = match remembered.width {
            Some(width) => plain.is_none() && layout.width == width,
            None => !layout.header.is_empty(),
        };
        fits.then(|| (layout, recalled.clone()))
    })
}

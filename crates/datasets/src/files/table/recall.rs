//! Lays a remembered reading over a table, where it fits.

use super::layout::{Content, HEADER_SAMPLE, Layout, SEPARATORS};
use crate::files::roles::is_same_name;
use crate::files::{Format, ReadError, ReadOptions};

/// The table's layout, and the options that gave it.
pub(super) fn layout<'a>(
    text: &'a str,
    options: &ReadOptions,
) -> Result<(Layout<'a>, ReadOptions), ReadError> {
    let plain = Layout::find(text, options);
    match recalled(text, options, plain.as_ref().ok()) {
        Some(found) => Ok(found),
        None => Ok((plain?, options.clone())),
    }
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
    recalled.format = options.format.or(plain.map(|layout| match layout.content {
        Content::Traces { .. } => Format::Table,
        Content::Events { .. } => Format::Events,
    }));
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

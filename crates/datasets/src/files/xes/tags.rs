//! The two XML attributes that a tag of XES has.

use std::borrow::Cow;

use quick_xml::events::BytesStart;

use crate::files::Problem;

/// A tag's `key` and `value`, with their entities expanded. A value is expanded only if it is read.
#[inline]
pub(super) fn key_and_value<'t>(
    tag: &'t BytesStart<'_>,
) -> Result<(Cow<'t, [u8]>, Value<'t>), Problem> {
    // Writers spell nearly every tag so, and the general parser is much slower.
    let usual = || {
        let (key, rest) = up_to_quote(tag.attributes_raw().strip_prefix(b" key=\"")?)?;
        let (value, _) = up_to_quote(rest.strip_prefix(b"\" value=\"")?)?;
        Some((key.into(), Value::Plain(value)))
    };
    match usual() {
        Some(found) => Ok(found),
        None => Ok((
            attribute(tag, "key")?.into_owned().into_bytes().into(),
            Value::Of(tag),
        )),
    }
}

pub(super) enum Value<'t> {
    Plain(&'t [u8]),
    Of(&'t BytesStart<'t>),
}

impl<'t> Value<'t> {
    #[inline]
    pub fn text(&self) -> Result<Cow<'t, str>, Problem> {
        match *self {
            Self::Plain(bytes) => Ok(str::from_utf8(bytes).map_err(xml)?.into()),
            Self::Of(tag) => attribute(tag, "value"),
        }
    }
}

/// `None` if an entity comes first.
#[inline]
fn up_to_quote(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let end = bytes.iter().position(|byte| matches!(byte, b'"' | b'&'))?;
    (bytes[end] == b'"').then(|| bytes.split_at(end))
}

/// An XML attribute's value, or the empty text if it is absent.
pub(super) fn attribute<'t>(tag: &'t BytesStart<'_>, name: &str) -> Result<Cow<'t, str>, Problem> {
    match tag.try_get_attribute(name).map_err(xml)? {
        Some(found) => found.unescape_value().map_err(xml),
        None => Ok(Cow::Borrowed("")),
    }
}

pub(super) fn xml(error: impl ToString) -> Problem {
    Problem::syntax("XML", &error.to_string())
}

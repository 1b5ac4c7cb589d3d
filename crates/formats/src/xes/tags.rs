//! The XML attributes of one tag.

use std::borrow::Cow;

use quick_xml::events::BytesStart;

use crate::Problem;

/// A tag that opens an element.
pub(super) struct Tag<'t> {
    parsed: BytesStart<'t>,
    /// What follows its name, if that is the usual `key="..." value="..."` with no entity.
    usual: Option<(&'t str, &'t str)>,
}

impl<'t> Tag<'t> {
    /// `read` is the text up to the end of the tag.
    #[inline]
    pub fn new(parsed: BytesStart<'t>, read: &'t str) -> Self {
        // Writers spell nearly every tag so, and the general parser is much slower.
        let usual = || {
            let read = read.strip_suffix('>')?;
            let read = read.strip_suffix('/').unwrap_or(read);
            let rest = read.get(read.len().checked_sub(parsed.attributes_raw().len())?..)?;
            let (key, rest) = up_to_quote(rest.strip_prefix(" key=\"")?)?;
            let (value, _) = up_to_quote(rest.strip_prefix("\" value=\"")?)?;
            Some((key, value))
        };
        let usual = usual();
        Self { parsed, usual }
    }

    /// Without its namespace.
    pub fn name(&self) -> &[u8] {
        self.parsed.local_name().into_inner()
    }

    #[inline]
    pub fn key(&self) -> Result<Cow<'_, str>, Problem> {
        self.usual
            .map_or_else(|| self.attribute("key"), |(key, _)| Ok(key.into()))
    }

    #[inline]
    pub fn value(&self) -> Result<Cow<'_, str>, Problem> {
        self.usual
            .map_or_else(|| self.attribute("value"), |(_, value)| Ok(value.into()))
    }

    /// An XML attribute's value, or the empty text if it is absent.
    pub fn attribute(&self, name: &str) -> Result<Cow<'_, str>, Problem> {
        match self.parsed.try_get_attribute(name).map_err(xml)? {
            Some(found) => found.unescape_value().map_err(xml),
            None => Ok(Cow::Borrowed("")),
        }
    }
}

/// `None` if an entity comes first.
#[inline]
fn up_to_quote(text: &str) -> Option<(&str, &str)> {
    let (before, rest) = text.split_at(memchr::memchr2(b'"', b'&', text.as_bytes())?);
    rest.starts_with('"').then_some((before, rest))
}

pub(super) fn xml(error: impl ToString) -> Problem {
    Problem::syntax("XML", &error.to_string())
}

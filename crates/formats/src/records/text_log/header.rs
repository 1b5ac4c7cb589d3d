//! Where a line's header ends. It depends on no other line, so a pipe is read as a file is.
//!
//! What differs between lines of one statement is dropped: the time, numbers, the host and the thread. Any other word
//! stays, since it may be all that tells two events apart.

use memchr::{memchr, memchr2, memchr3};

use super::stamp::Stamp;
use crate::templates::{ends_in_hex_id, is_day_or_month, is_telling, is_wordless};

/// The time is among this many fields.
const FIELDS_TO_TIME: usize = 5;
/// A message of fewer words keeps the name of its program or logger.
const ENOUGH_WORDS: usize = 3;
const LONGEST_BRACKET: usize = 300;
/// The programs that log with no pid. Any other two words before a colon may be the message's own.
const WITHOUT_PID: [&str; 5] = ["kernel:", "sudo:", "su:", "systemd:", "rsyslogd:"];

/// The next field and the text after it. Square brackets hold one together.
#[inline]
fn field(text: &str) -> Option<(&str, &str)> {
    let is_gap = |byte: u8| matches!(byte, b' ' | b'\t' | b'|');
    let text = &text[text.bytes().position(|byte| !is_gap(byte))?..];
    let mut depth = 0;
    let closes = |byte| {
        depth += i32::from(byte == b'[') - i32::from(byte == b']');
        depth == 0
    };
    let from = match text.starts_with('[') {
        true => text
            .bytes()
            .take(LONGEST_BRACKET)
            .position(closes)
            .unwrap_or(0),
        false => 0,
    };
    let end = memchr3(b' ', b'\t', b'|', &text.as_bytes()[from..]);
    Some(text.split_at(end.map_or(text.len(), |end| from + end)))
}

fn fields(mut text: &str) -> impl Iterator<Item = (&str, &str)> {
    std::iter::from_fn(move || field(text).inspect(|own| text = own.1))
}

/// What stands before the header's time, that, and what follows it.
pub(super) fn around_time(line: &str) -> Option<(&str, Stamp<'_>, &str)> {
    let mut follows_word = false;
    for (index, (own, rest)) in fields(line).take(FIELDS_TO_TIME).enumerate() {
        let start = line.len() - rest.len() - own.len();
        let text = unwrapped(&line[start..]);
        // After words, a date is more likely a part of the message.
        if let Some(stamp) = Stamp::starting(text).filter(|stamp| {
            !follows_word
                || stamp.text.contains(':')
                || line[..start]
                    .trim_end()
                    .bytes()
                    .all(|own| !own.is_ascii_lowercase())
        }) {
            let after = text[stamp.text.len()..].trim_start_matches([']', ')', '"', ',', ':']);
            return Some((&line[..start], stamp, after));
        } else if level(own).is_none() && !own.starts_with('[') && !is_wordless(own) {
            if index > 0 && !rest.starts_with(" [") {
                break;
            }
            follows_word = true;
        }
    }
    None
}

/// Without what may stand before a time: a key, a bracket or quote, or syslog's priority as in `<13>`.
#[inline]
fn unwrapped(text: &str) -> &str {
    let after = |mark: char| text.split_once(mark).map_or(text, |own| own.1);
    let text = match text.as_bytes() {
        [b'0'..=b'9', ..] => return text,
        [b'<', b'0'..=b'9', ..] => after('>'),
        [b't', ..]
            if ["time=", "ts=", "timestamp="]
                .iter()
                .any(|key| text.starts_with(key)) =>
        {
            after('=')
        }
        _ => text,
    };
    text.strip_prefix(['[', '(', '"']).unwrap_or(text)
}

/// Whether the line has a level or a time near its start, though not where a header has its time.
pub(super) fn has_marks(line: &str) -> bool {
    let has_values =
        line.contains(char::is_lowercase) && line.contains(|c: char| c.is_ascii_digit());
    let is_level = |own: &str| {
        own.starts_with('[')
            || own.contains([':', '='])
            || has_values && !own.contains(char::is_lowercase)
    };
    let has_level = (fields(line).take(2)).any(|(own, _)| is_level(own) && starts_with_level(own));
    let has_time = fields(line)
        .take(FIELDS_TO_TIME)
        .any(|(_, rest)| Stamp::starting(rest.trim_start()).is_some());
    (has_level || has_time && line.contains(char::is_alphabetic)) && line.contains(' ')
}

/// `Error:` begins an exception.
pub(super) fn has_level(line: &str) -> bool {
    !line.starts_with("Error") && field(line).is_some_and(|(own, _)| starts_with_level(own))
}

/// As `ERROR` and Python's `ERROR:root:lost` do.
fn starts_with_level(field: &str) -> bool {
    level(field)
        .or(field.split(':').next().and_then(level))
        .is_some()
}

/// Whether it is .NET's `info: Shop.Checkout[0]`, whose message is on the next line.
#[inline]
pub(super) fn has_message_below(line: &str) -> bool {
    let is_header = |(start, logger): (&str, &str)| {
        let name = start.rsplit(' ').next().unwrap_or_default();
        ["trce:", "dbug:", "info:", "warn:", "fail:", "crit:"].contains(&name)
            && (logger.split_once('[')).is_some_and(|(name, event)| {
                name.starts_with(char::is_uppercase) && is_wordless(event)
            })
    };
    line.ends_with(']') && line.rsplit_once(' ').is_some_and(is_header)
}

/// The level in a bracket that names its source too, as in `[core:error]` or `ERROR/Worker-2]`.
#[inline]
fn joined_level(field: &str) -> Option<&'static str> {
    let inner = field.trim_end_matches(':').strip_suffix(']')?;
    let (first, second) = inner.split_once(['/', ':'])?;
    // `[/error]` and `[/api/error]` are routes.
    level(first).or_else(|| level(second).filter(|_| !inner.contains('/')))
}

/// A level's name if it is alarming, and an empty one otherwise.
#[inline]
fn level(field: &str) -> Option<&'static str> {
    let mut name = field.strip_prefix("level=").unwrap_or(field).as_bytes();
    while let [b'[' | b'<' | b' ', inner @ ..] | [inner @ .., b']' | b'>' | b' ' | b':'] = name {
        name = inner;
    }
    if !matches!(name, [b'A'..=b'z', _, _, ..]) {
        return None;
    }
    let mut upper = [0; 8];
    let upper = upper.get_mut(..name.len())?;
    (upper.iter_mut().zip(name)).for_each(|(own, letter)| *own = letter & !0x20);
    match &*upper {
        b"INFO" | b"INF" | b"DEBUG" | b"DBG" | b"TRACE" | b"NOTICE" | b"FINE" | b"VERBOSE" => {
            Some("")
        }
        b"TRCE" | b"DBUG" => Some(""),
        b"FAIL" if field == "fail:" => Some("ERROR"),
        b"WARN" | b"WARNING" | b"WRN" => Some("WARN"),
        b"ERROR" | b"ERR" | b"SEVERE" => Some("ERROR"),
        b"FATAL" | b"CRITICAL" | b"CRIT" | b"EMERG" | b"PANIC" => Some("FATAL"),
        _ => None,
    }
}

/// Replaces `time` and `message` by the line's. The time is empty if it has none.
pub(super) fn split(line: &str, time: &mut String, message: &mut String) {
    time.clear();
    message.clear();
    let mut header = Header {
        message,
        source: "",
        has_level: false,
    };
    let rest = match around_time(line) {
        Some((before, stamp, after)) => {
            stamp.write(time);
            // A web server names the user before its time.
            if !(before.is_empty() || after.starts_with(" \"") && before.contains(" - ")) {
                let words = header.pass(before);
                header.keep(words.trim_matches([' ', '|']));
            }
            header.keep(stamp.level());
            let after = match before.starts_with('<') && before.ends_with(">1 ") {
                true => header.pass_origin(after),
                false => header.pass_program(after, stamp),
            };
            header.pass(after)
        }
        None => header.pass(line),
    };
    let is_word = |word: &&str| {
        word.starts_with(char::is_alphabetic)
            && word.bytes().all(|own| own != b'=' && !own.is_ascii_digit())
            && !ends_in_hex_id(word)
    };
    if !header.source.is_empty()
        && rest
            .split_ascii_whitespace()
            .filter(is_word)
            .nth(ENOUGH_WORDS - 1)
            .is_none()
    {
        header.keep(header.source);
    }
    message.push_str(rest);
}

/// Such as glog's `pay.go:88]`.
fn is_place(field: &str) -> bool {
    field
        .rsplit_once(':')
        .is_some_and(|(file, line)| file.contains('.') && is_wordless(line))
}

/// Such as PostgreSQL's `ann@shop` before `LOG:`.
fn is_login(own: &str, rest: &str) -> bool {
    let is_label = |next: &str| next.ends_with(':') && !next.contains(char::is_lowercase);
    memchr(b'@', own.as_bytes()).is_some() && field(rest).is_some_and(|next| is_label(next.0))
}

/// `order.paid` is an event, and `shop.Shipping` a class.
fn is_event(name: &str) -> bool {
    let is_mixed = name.bytes().any(|own| own.is_ascii_uppercase())
        && name.trim_end_matches(':').ends_with(char::is_lowercase);
    !is_mixed && is_telling(name)
}

fn is_dotted(field: &str) -> bool {
    (field.trim_end_matches('.').contains('.') || field.contains("::"))
        && !field.contains(['=', '('])
        && field.is_ascii()
}

/// The message, if this dotted name is its logger's.
fn after_logger<'a>(name: &str, rest: &'a str) -> Option<&'a str> {
    let mut marks = fields(rest).take(2).take_while(|next| is_wordless(next.0));
    let after = match name.ends_with(':') {
        true => rest,
        false => marks.find(|next| matches!(next.0, "-" | ":"))?.1,
    };
    (!is_event(name)).then_some(after)
}

struct Header<'a, 'm> {
    message: &'m mut String,
    /// The last name that was dropped.
    source: &'a str,
    has_level: bool,
}

impl<'a> Header<'a, '_> {
    fn keep(&mut self, words: &str) {
        if !words.is_empty() {
            self.message.push_str(words);
            self.message.push(' ');
        }
    }

    /// Passes RFC 5424's `host program pid`.
    fn pass_origin(&mut self, text: &'a str) -> &'a str {
        let mut fields = fields(text).skip(1);
        self.source = fields.next().map_or("", |own| own.0);
        fields.next().map_or(text, |own| own.1)
    }

    /// Passes syslog's `host program[pid]:`.
    fn pass_program(&mut self, text: &'a str, stamp: Stamp<'_>) -> &'a str {
        if stamp.text.as_bytes().get(10) == Some(&b'T')
            && let Some((host, program)) = text.trim_start().split_once(' ')
            && let Some(own) = WITHOUT_PID.iter().find(|own| program.starts_with(**own))
            && level(host).is_none()
        {
            self.source = &program[..own.len()];
            return &program[own.len()..];
        } else if !stamp.is_syslogs() && memchr(b']', text.as_bytes()).is_none() {
            return text;
        }
        let reach = if stamp.is_syslogs() { 4 } else { 2 };
        for (index, (own, rest)) in fields(text).take(reach).enumerate() {
            let has_pid = own.ends_with("]:") && !own.starts_with('[');
            if level(own).is_some() {
                break;
            } else if has_pid || stamp.is_syslogs() && index > 0 && own.ends_with(':') {
                if !has_pid && fields(text).take(index + 1).any(|own| is_telling(own.0)) {
                    break;
                }
                self.source = own.split(['[', '(']).next().unwrap_or_default();
                return rest;
            }
        }
        text
    }

    /// Gives the text from the first field that is no header's.
    fn pass(&mut self, mut text: &'a str) -> &'a str {
        while let Some((own, mut rest)) = field(text) {
            let is_level =
                |(own, _): (&str, _)| level(own).is_some() && !own.starts_with(char::is_lowercase);
            if !self.has_level
                && let Some(name) = level(own).or_else(|| joined_level(own))
            {
                self.has_level = true;
                // `Error reading file` and `Notice sent` begin with no level.
                let is_word = own.ends_with(char::is_lowercase)
                    && !own.contains('=')
                    && !["info", "Info", "debug"].contains(&own);
                self.keep(if is_word { own } else { name });
            } else if own.starts_with('[') && own.trim_end_matches(':').ends_with(']') {
                if !self.precedes_logger(rest) {
                    self.pass_bracket(own);
                }
            } else if own.len() == 3
                && is_day_or_month(own)
                && let start = text.len() - rest.len() - own.len()
                && let Some(stamp) = Stamp::starting(&text[start..]).filter(|own| own.is_syslogs())
            {
                // A collector has put its own header before syslog's.
                rest = self.pass_program(&text[start + stamp.text.len()..], stamp);
            } else if is_wordless(own)
                || own == "NULL"
                || own.ends_with(']') && is_place(own)
                || !self.has_level && is_login(own, rest)
            {
            } else if is_dotted(own) {
                if let Some(after) = after_logger(own, rest) {
                    self.source = own;
                    return after;
                }
                self.keep(own);
            } else if !self.has_level && fields(rest).take(2).any(is_level) {
                self.keep(own);
            } else {
                break;
            }
            text = rest;
        }
        text
    }

    /// Whether only brackets and the line's level come before a logger, so that a bracket here is a thread's.
    fn precedes_logger(&self, text: &str) -> bool {
        let mut has_level = self.has_level;
        let next = fields(text).take(FIELDS_TO_TIME).find(|(own, _)| {
            let is_level = !has_level && level(own).is_some();
            has_level |= is_level;
            !is_level && !own.starts_with('[')
        });
        has_level
            && next.is_some_and(|(own, rest)| {
                is_dotted(own)
                    && own.starts_with(char::is_alphabetic)
                    && after_logger(own, rest).is_some()
            })
    }

    /// A thread is dropped. A plain word such as `[billing]` stays, and so does an outcome.
    fn pass_bracket(&mut self, field: &'a str) {
        let inner = field.trim_matches(['[', ']', ':', ' ']);
        let is_all = |is_letter: fn(&u8) -> bool| {
            inner
                .bytes()
                .all(|own| is_letter(&own) || b"-_".contains(&own))
        };
        if inner == "main" || ends_in_hex_id(inner) && !inner.split([' ', '=']).any(is_telling) {
        } else if is_all(u8::is_ascii_lowercase)
            || is_all(u8::is_ascii_uppercase)
            || memchr2(b' ', b'=', inner.as_bytes()).is_some()
                && inner.split([' ', '=']).any(is_telling)
        {
            self.keep(inner);
        } else if !inner.bytes().any(|own| own.is_ascii_digit()) {
            self.source = inner;
        }
    }
}

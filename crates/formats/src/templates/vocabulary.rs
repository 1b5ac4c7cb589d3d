//! The few English words that say whether their neighbour is a name or an event.

/// What an event is or how it went, besides most words that end in `ed` or `ing`.
#[rustfmt::skip]
const OUTCOMES: [&str; 56] = [
    "ok", "success", "successful", "fail", "failure", "error", "timeout", "invalid", "valid", "true", "false", "yes", "no", "not", "on", "off", "up",
    "down", "in", "out", "start", "stop", "begin", "end", "open", "close", "read", "write", "login", "logout", "create", "update", "delete", "cancel",
    "retry", "done", "complete", "sent", "paid", "lost", "found", "allow", "deny", "accept", "reject", "get", "post", "put", "patch", "warn", "unknown",
    "failed", "started", "finished", "rejected", "denied",
];
/// An event or its outcome follows these.
#[rustfmt::skip]
const BEFORE_EVENTS: [&str; 22] = [
    "event", "action", "activity", "state", "status", "step", "stage", "phase", "task", "type", "op", "operation", "method", "command", "msg",
    "message", "result", "outcome", "reason", "error", "service", "to",
];
/// An outcome or a name follows these.
const BEFORE_EITHER: [&str; 7] = ["as", "is", "was", "now", "became", "returned", "reported"];
/// A name follows these.
#[rustfmt::skip]
const BEFORE_NAMES: [&str; 12] = ["user", "username", "ruser", "logname", "customer", "account", "host", "hostname", "rhost", "email", "id", "client"];
/// Words that are numbers in hexadecimal too.
#[rustfmt::skip]
const HEX_WORDS: [&str; 17] = [
    "added", "dead", "deaf", "deed", "face", "faced", "fade", "faded", "feed", "cafe", "beef", "cede", "ceded", "decade", "facade", "deface", "defaced",
];

fn is_among(word: &str, words: &[&str]) -> bool {
    let word = word.strip_suffix([':', '=']).unwrap_or(word);
    words.iter().any(|own| word.eq_ignore_ascii_case(own))
}

/// Whether the word, or its last part as in `order.paid`, tells what happened. Such a word is never taken for a name.
pub(crate) fn is_telling(word: &str) -> bool {
    let word = word.strip_suffix(':').unwrap_or(word);
    let last = &word[word
        .bytes()
        .rposition(|own| b"._-".contains(&own))
        .map_or(0, |at| at + 1)..];
    let ends_in = |end: &[u8]| last.as_bytes()[last.len() - end.len()..].eq_ignore_ascii_case(end);
    let is_word = || !last.contains(|c: char| c.is_ascii_digit()) && !ends_in_hex_id(last);
    last.len() > 4 && (ends_in(b"ed") || ends_in(b"ing")) && is_word() || is_outcome(last)
}

/// Whether the word, or its last part as in `job-fbca`, is an id in hexadecimal. It may happen to have no digit.
#[inline]
pub(crate) fn ends_in_hex_id(word: &str) -> bool {
    let length = word.bytes().rev().take_while(u8::is_ascii_hexdigit).count();
    let (before, id) = word.split_at(word.len() - length);
    // `EBADF` is no id.
    (length >= 6 || length >= 4 && !id.contains(char::is_uppercase))
        && (before.is_empty() || before.ends_with(['-', '_', ' ', '=', ':']))
        && !is_among(id, &HEX_WORDS)
}

pub(super) fn is_outcome(word: &str) -> bool {
    is_among(word, &OUTCOMES)
}

pub(super) fn precedes_event(word: &str) -> bool {
    is_among(word, &BEFORE_EVENTS)
}

pub(super) fn precedes_either(word: &str) -> bool {
    is_among(word, &BEFORE_EITHER)
}

pub(super) fn precedes_name(word: &str) -> bool {
    is_among(word, &BEFORE_NAMES)
}

pub(super) fn is_http_method(word: &str) -> bool {
    matches!(
        word,
        "GET" | "POST" | "PUT" | "PATCH" | "DELETE" | "HEAD" | "OPTIONS"
    )
}

/// These belong to the number before them, which may have another unit on the next line.
#[rustfmt::skip]
pub(super) fn is_unit(word: &str) -> bool {
    matches!(
        word,
        "B" | "kB" | "KB" | "MB" | "GB" | "TB" | "KiB" | "MiB" | "GiB" | "byte" | "bytes" | "ns" | "us" | "µs" | "ms" | "s" | "sec" | "secs" | "second"
            | "seconds" | "min" | "minute" | "minutes" | "hour" | "hours" | "AM" | "PM" | "UTC" | "GMT" | "CET" | "CEST" | "EST" | "EDT" | "PST" | "PDT"
            | "EUR" | "USD" | "GBP"
    )
}

#[rustfmt::skip]
pub(crate) fn is_day_or_month(word: &str) -> bool {
    matches!(
        word,
        "Mon" | "Tue" | "Wed" | "Thu" | "Fri" | "Sat" | "Sun" | "Jan" | "Feb" | "Mar" | "Apr" | "May" | "Jun" | "Jul" | "Aug" | "Sep" | "Oct" | "Nov" | "Dec"
    )
}

//! A message's shape: its words, with `<*>` for each run of values. It depends on no other line.

use memchr::memchr;

use super::vocabulary::{
    ends_in_hex_id, is_day_or_month, is_http_method, is_telling, is_unit, precedes_name,
};

pub(crate) const VALUE: &str = "<*>";
/// Stands for the rest of a message.
pub(super) const REST: &str = "…";
/// A shape ends after this many bytes: the start of a message tells it from others.
pub(super) const LONGEST: usize = 240;
/// Anything longer with no gap is a key or a blob.
const LONGEST_WORD: usize = 100;

const GAP: u8 = 1;
const DIGIT: u8 = 2;
const LETTER: u8 = 4;
/// A part of a path, an address or a dotted name.
const JOINT: u8 = 8;
const NOT_ASCII: u8 = 16;
const CLASSES: [u8; 256] = {
    let (mut classes, mut byte) = ([0; 256], 0);
    while byte < classes.len() {
        classes[byte] = match byte as u8 {
            ..=b' ' | b'(' | b')' | b'[' | b']' | b'{' | b'}' | b'<' | b'>' | 0x7f => GAP,
            b',' | b';' | b':' | b'=' | b'"' | b'`' | b'|' | b'#' | b'&' | b'?' => GAP,
            b'0'..=b'9' => DIGIT,
            b'a'..=b'z' | b'A'..=b'Z' => LETTER,
            b'.' | b'/' | b'\\' | b'@' => JOINT,
            0x80.. => LETTER | NOT_ASCII,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

/// The stretches between gaps that have a letter or a digit, each with its start and the classes of its bytes.
fn pieces(text: &str) -> impl Iterator<Item = (usize, &str, u8)> {
    let (bytes, mut at) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        while at < bytes.len() {
            let (start, mut classes) = (at, 0);
            while let Some(&byte) = bytes.get(at)
                && let class = CLASSES[usize::from(byte)]
                && let next = bytes.get(at + 1).copied().unwrap_or_default()
                // Dots in a row are a gap too. One branch for both is faster.
                && (class != GAP) & ([byte, next] != *b"..")
            {
                (classes, at) = (classes | class, at + 1);
            }
            at += 1;
            if classes & (DIGIT | LETTER) != 0 {
                return Some((start, &text[start..at - 1], classes));
            }
        }
        None
    })
}

/// Whether it has nothing but values, or nothing at all.
pub(crate) fn is_wordless(text: &str) -> bool {
    pieces(text).all(|(_, piece, classes)| classes & NOT_ASCII == 0 && is_value(piece, classes))
}

#[inline(always)]
fn is_value(piece: &str, classes: u8) -> bool {
    if classes & DIGIT != 0 {
        return classes != DIGIT | LETTER || !is_identifier(piece);
    }
    match piece.len() {
        3 if is_day_or_month(piece) => true,
        8.. if piece.bytes().all(|byte| byte.is_ascii_hexdigit()) => true,
        4.. if ends_in_hex_id(piece) => true,
        LONGEST_WORD.. if classes & NOT_ASCII == 0 => true,
        _ => classes & JOINT != 0 && is_address(piece),
    }
}

/// A host, a mailbox or a file. A short path may be an event.
fn is_address(piece: &str) -> bool {
    let own = piece.trim_end_matches(['.', '\'']);
    let dot = own.bytes().rposition(|own| own == b'.');
    let (name, end) = dot.map_or(("", ""), |dot| (&own[..dot], &own[dot + 1..]));
    let is_domain = matches!(
        end,
        "com" | "net" | "org" | "edu" | "gov" | "local" | "internal"
    ) || end.len() == 2
        && end != "id"
        && !is_telling(end)
        && name.contains('.')
        && end.bytes().all(|own| own.is_ascii_lowercase());
    let slashes = piece.bytes().filter(|own| b"/\\".contains(own)).count();
    is_domain || slashes > 2 || !end.is_empty() && (slashes > 0 || name.contains('@'))
}

/// Such as `upload_to_s3` or `verify2fa`, whose one digit counts nothing.
fn is_identifier(piece: &str) -> bool {
    let bytes = piece.as_bytes();
    if bytes.len() < 8 {
        return false;
    }
    let mut digits = (0..bytes.len()).filter(|&at| bytes[at].is_ascii_digit());
    let (Some(at @ 1..), None) = (digits.next(), digits.next()) else {
        return false;
    };
    let is_inside = bytes.get(at + 1).is_some_and(u8::is_ascii_alphabetic);
    let follows_letter = bytes[at - 1].is_ascii_alphabetic();
    (is_inside || follows_letter && piece.contains('_'))
        && !piece.contains('-')
        && !ends_in_hex_id(piece)
}

/// Adds a token. A key's value follows its `=` directly.
pub(super) fn push(shape: &mut String, token: &str, is_key: bool) {
    if !shape.is_empty() && (is_key || !shape.ends_with('=')) {
        shape.push(' ');
    }
    shape.push_str(token);
}

pub(super) fn tokens(shape: &str) -> impl Iterator<Item = &str> {
    shape.split(' ').flat_map(|word| word.split_inclusive('='))
}

fn push_value(shape: &mut String) {
    if !shape.ends_with(VALUE) {
        push(shape, VALUE, false);
    }
}

/// Replaces `shape` by that of the message.
pub(crate) fn write_shape(message: &str, shape: &mut String) {
    shape.clear();
    let (bytes, mut previous, mut resume) = (message.as_bytes(), "", 0);
    for (start, piece, classes) in pieces(message) {
        if start < resume {
            continue;
        } else if shape.len() > LONGEST {
            shape.truncate(shape.floor_char_boundary(2 * LONGEST));
            return push(shape, REST, false);
        }
        let (before, after) = (&bytes[..start], &message[start + piece.len()..]);
        let to_space = || message.len() - after.trim_start_matches(|c| c != ' ').len();
        let is_in_hex = || {
            piece.bytes().all(|byte| byte.is_ascii_hexdigit())
                && (before.ends_with(b":") || after.starts_with(':') && !after.starts_with(": "))
        };
        let has_port = || matches!(after.as_bytes(), [b':', b'0'..=b'9', ..]) && !is_telling(piece);
        if classes == DIGIT {
            push_value(shape);
        } else if after.starts_with("://") {
            resume = to_space();
            push_value(shape);
        } else if classes & NOT_ASCII != 0 && classes & DIGIT != 0 {
            push_unspaced(piece, shape);
        } else if is_value(piece, classes)
            || piece.len() == 2 && is_in_hex()
            || classes & JOINT != 0 && has_port()
            || before.ends_with(b"=") && precedes_name(previous) && !is_telling(piece)
        {
            push_value(shape);
        } else if !(shape.ends_with(VALUE) && is_unit(piece.trim_end_matches('.'))) {
            let word = match piece.as_bytes() {
                [b'A'..=b'z', .., b'A'..=b'z'] => piece,
                _ => piece.trim_matches(['.', '\'', '*', '!', '-', '…']),
            };
            if word.is_empty() {
                continue;
            }
            let is_key = after.starts_with('=') || after.starts_with(" =");
            push(shape, word, is_key);
            if is_key || after.starts_with(':') {
                shape.push(if is_key { '=' } else { ':' });
            }
        }
        previous = piece;
        if is_http_method(piece) {
            let is_gap = |c: char| c.is_ascii() && CLASSES[c as usize] == GAP;
            let target = after.trim_start_matches(is_gap);
            let rest = &target[memchr(b' ', target.as_bytes()).unwrap_or(target.len())..];
            if target.starts_with('/') {
                push_route(target.split(is_gap).next().unwrap_or_default(), shape);
                resume = message.len() - rest.len();
            }
            // A web server's line goes on with the status, and then only tells of the client.
            if let Some((_, rest)) = rest
                .strip_prefix(" HTTP/")
                .and_then(|own| own.split_once("\" "))
                && let Some(status) = rest.get(..3).filter(|own| own.parse::<u16>().is_ok())
            {
                return push(shape, status, false);
            }
        }
    }
    if shape.is_empty() {
        shape.push_str(VALUE);
    }
    if shape.len() > 2 * LONGEST {
        shape.truncate(shape.floor_char_boundary(2 * LONGEST));
    }
}

/// What a request asks for is its event, so only the ids in it are values.
fn push_route(route: &str, shape: &mut String) {
    push(shape, "", false);
    for part in route.split('/').skip(1) {
        let is_version = part.len() == 2 && part.starts_with('v');
        let is_id =
            !is_version && part.contains(|c: char| c.is_ascii_digit()) || ends_in_hex_id(part);
        shape.extend(["/", if is_id { VALUE } else { part }]);
    }
}

/// Chinese and Japanese put no space round a number.
fn push_unspaced(piece: &str, shape: &mut String) {
    let (is_wide, mut rest) = (|c: char| c >= '\u{2e80}', piece);
    while let Some(first) = rest.chars().next() {
        let end = rest.find(|c| is_wide(c) != is_wide(first));
        let (run, later) = rest.split_at(end.unwrap_or(rest.len()));
        match run.contains(|c: char| c.is_ascii_digit()) {
            true => push_value(shape),
            false => push(shape, run, false),
        }
        rest = later;
    }
}

//! Bytes that are not UTF-8.

use deepdfa_formats::read;

use crate::{options, spelled};

fn outcome(bytes: &[u8], flags: &str) -> Result<String, String> {
    let file = read(bytes, &options(flags)).map_err(|error| error.to_string())?;
    Ok(spelled(&file.traces))
}

fn xes(declared: &str, symbol: &[u8]) -> Vec<u8> {
    let start = format!(
        "<?xml version='1.0' encoding='{declared}'?><log><trace><event><string key='concept:name' value='"
    );
    [start.as_bytes(), symbol, b"'/></event></trace></log>"].concat()
}

#[test]
fn text_is_decoded_as_named_or_declared() {
    for (bytes, flags) in [
        (&b"? pr\xf8ve\n"[..], "encoding=windows-1252"),
        (b"?\0 \0p\0r\0\xf8\0v\0e\0", "encoding=UTF-16LE"),
        ("\u{feff}? prøve".as_bytes(), "encoding=latin1"),
        (&xes("ISO-8859-1", b"pr\xf8ve"), ""),
        (&xes("latin-1", b"pr\xf8ve"), ""),
        (&xes("UTF-8", b"pr\xf8ve"), "encoding=cp1252"),
        (&xes("UTF-16", "prøve".as_bytes()), ""),
    ] {
        assert_eq!(outcome(bytes, flags).as_deref(), Ok("?prøve"), "{flags}");
    }
}

#[test]
fn other_bytes_are_named_for_what_they_are() {
    for (bytes, flags, words) in [
        (&b"+ a\n- pr\xf8ve\n"[..], "", "line 2: this is not UTF-8"),
        (b"+ pr\xf8ve\n", "", "`text_encoding"),
        (
            b"+ a\x81",
            "encoding=shift_jis",
            "an encoding that was named",
        ),
        (b"+ a", "encoding=klingon", "klingon"),
        (&xes("klingon", b"a"), "", "klingon"),
        (b"PAR1\x15\x04\0\xff", "", "Parquet"),
        (b"SQLite format 3\0", "", "SQLite"),
        (b"PK\x03\x04\0\0xl/workbook.xml", "", "Excel"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "", "Excel"),
        (b"PK\x03\x04\0\0log.csv", "", "zip"),
    ] {
        let message = outcome(bytes, flags).unwrap_err();
        assert!(message.contains(words), "{message}");
    }
    assert_eq!(
        outcome(b"trace,note\nab,pr\xf8ve\n", "").as_deref(),
        Ok("?a|b")
    );
    assert_eq!(outcome(b"PAR1 PAR2\n", "").as_deref(), Ok("?PAR1|PAR2"));
}

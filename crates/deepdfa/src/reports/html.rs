//! What the pages share. `maud` escapes all text, and a page's policy lets it load and run nothing.

use deepdfa_datasets::wording::without_controls;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::Excerpt;

/// Longer names and sentences are cut, which bounds a page's size.
const NAME_CHARS: usize = 120;
const SENTENCE_CHARS: usize = 600;

/// The tag by which a page of this subcommand is known.
pub(crate) fn generator(command: &str) -> Markup {
    html! { meta name="generator" content={ "deepdfa " (command) }; }
}

pub(super) fn page(command: &str, title: &str, body: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                (generator(command))
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (name(title)) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body { main { (body) } footer { "Made by deepdfa " (env!("CARGO_PKG_VERSION")) } }
        }
    };
    page.into_string() + "\n"
}

fn cut(text: &str, most: usize) -> String {
    let text = without_controls(text);
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into_owned(),
    }
}

pub(super) fn name(text: &str) -> String {
    cut(text, NAME_CHARS)
}

/// Backticks hold a symbol, unless one of them is quoted and so may have its own.
pub(super) fn sentence(text: &str) -> Markup {
    let text = cut(text, SENTENCE_CHARS);
    let pieces = text.splitn(if text.contains('"') { 1 } else { usize::MAX }, '`');
    html! { @for (at, piece) in pieces.enumerate() { @if at % 2 == 1 { code { (piece) } } @else { (piece) } } }
}

/// A share, which the text beside it also gives.
pub(super) fn bar(part: f64, whole: f64) -> Markup {
    let width = if part > 0.0 {
        (100.0 * part / whole).max(0.5)
    } else {
        0.0
    };
    html! { span.bar aria-hidden="true" { span style=(format!("width:{width:.1}%")) {} } }
}

/// Each case with its events, of which those with one of these symbols stand out.
pub(super) fn excerpts(excerpts: &[Excerpt], marked: &[String]) -> Markup {
    html! {
        @for excerpt in excerpts {
            @let later = excerpt.length + 1 - excerpt.first_event - excerpt.events.len();
            div.case {
                p { b { (name(&excerpt.id)) } " " span.quiet { (sentence(&excerpt.reason)) } }
                ol.events {
                    @if excerpt.length == 0 { li.gap { "no events" } }
                    @if excerpt.first_event > 1 { li.gap { (excerpt.first_event - 1) " earlier …" } }
                    @for (number, event) in (excerpt.first_event..).zip(&excerpt.events) {
                        li.marked[marked.contains(event)] { small { (number) } " " bdi { (name(event)) } }
                    }
                    @if later > 0 { li.gap { "… " (later) " more" } }
                }
            }
        }
    }
}

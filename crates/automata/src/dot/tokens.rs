//! The words of DOT, after <https://graphviz.org/doc/info/lang.html>.

use super::DotError;

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Token {
    /// A name or number without quotes, which may be a keyword.
    Bare(String),
    Quoted(String),
    Arrow,
    Mark(char),
    End,
}

pub(super) struct Tokens<'a> {
    rest: &'a str,
    /// The line of `current`, from 1.
    pub line: usize,
    pub current: Token,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Result<Self, DotError> {
        let mut tokens = Self {
            rest: text,
            line: 1,
            current: Token::End,
        };
        tokens.advance()?;
        Ok(tokens)
    }

    pub fn expected(&self, expected: &'static str) -> DotError {
        let line = self.line;
        DotError::Syntax { line, expected }
    }

    /// Moves past the current token if it is this one.
    pub fn skip(&mut self, token: &Token) -> Result<bool, DotError> {
        let is_current = match (&self.current, token) {
            (Token::Bare(word), Token::Bare(keyword)) => word.eq_ignore_ascii_case(keyword),
            (current, token) => current == token,
        };
        if is_current {
            self.advance()?;
        }
        Ok(is_current)
    }

    /// Takes the current token if it is a name.
    pub fn name(&mut self) -> Result<Option<String>, DotError> {
        let (Token::Bare(name) | Token::Quoted(name)) = &mut self.current else {
            return Ok(None);
        };
        let name = std::mem::take(name);
        self.advance()?;
        Ok(Some(name))
    }

    fn advance(&mut self) -> Result<(), DotError> {
        self.skip_space_and_comments();
        let is_bare = |c: char| c.is_alphanumeric() || !c.is_ascii() || matches!(c, '_' | '.');
        self.current = match self.rest.chars().next() {
            None => Token::End,
            Some('"') => Token::Quoted(self.quoted()?),
            Some('<') => return Err(self.expected("text in quotes, not an HTML label")),
            Some('-') if self.rest.starts_with("->") => {
                self.take(2);
                Token::Arrow
            }
            Some(first) if first == '-' || is_bare(first) => {
                let mut later = self.rest.char_indices().skip(1);
                let end = later.find(|&(_, c)| !is_bare(c));
                Token::Bare(
                    self.take(end.map_or(self.rest.len(), |(end, _)| end))
                        .to_owned(),
                )
            }
            Some(mark) => {
                self.take(1);
                Token::Mark(mark)
            }
        };
        Ok(())
    }

    fn skip_space_and_comments(&mut self) {
        loop {
            self.take(self.rest.len() - self.rest.trim_start().len());
            let end = match self.rest.as_bytes() {
                [b'/', b'*', ..] => self.rest[2..].find("*/").map(|end| end + 4),
                [b'/', b'/', ..] | [b'#', ..] => self.rest.find('\n'),
                _ => return,
            };
            self.take(end.unwrap_or(self.rest.len()));
        }
    }

    fn quoted(&mut self) -> Result<String, DotError> {
        let (mut text, mut characters) = (String::new(), self.rest.char_indices().skip(1));
        while let Some((offset, character)) = characters.next() {
            match character {
                '"' => {
                    self.take(offset + 1);
                    return Ok(text);
                }
                '\\' => match characters.next().map(|(_, escape)| escape) {
                    Some('n' | 'l') => text.push('\n'),
                    Some('r') => text.push('\r'),
                    Some(escape @ ('"' | '\\')) => text.push(escape),
                    Some('\n') | None => {}
                    Some(other) => text.extend(['\\', other]),
                },
                _ => text.push(character),
            }
        }
        Err(self.expected("a closing quote"))
    }

    fn take(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(bytes);
        self.line += taken.matches('\n').count();
        self.rest = rest;
        taken
    }
}

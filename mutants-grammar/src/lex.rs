//! The tokens of a grammar file.

use crate::Problem;
use crate::terminal::Terminal;

const LINE_ENDS: [char; 2] = ['\n', '\r'];

#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    Name(String),
    Terminal(Terminal),
    Empty,
    Defines,
    Bar,
    Open,
    Close,
    Repeat(Repeat),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Repeat {
    Optional,
    Any,
    Many,
}

/// Each token with its line.
pub fn tokens(source: &str) -> Result<Vec<(Token, usize)>, Problem> {
    let mut lexer = Lexer {
        rest: source.trim_start_matches('\u{feff}'),
    };
    let (mut tokens, mut line) = (Vec::new(), 1);
    while !lexer.rest.is_empty() {
        let before = lexer.rest;
        let after_code = tokens.last().is_some_and(|(_, last)| *last == line);
        let token = lexer
            .token(after_code)
            .map_err(|message| Problem::new(line, message))?;
        tokens.extend(token.map(|token| (token, line)));
        line += before[..before.len() - lexer.rest.len()]
            .matches('\n')
            .count();
    }
    Ok(tokens)
}

struct Lexer<'a> {
    rest: &'a str,
}

impl<'a> Lexer<'a> {
    fn eat(&mut self, prefix: &str) -> bool {
        let rest = self.rest.strip_prefix(prefix);
        rest.map(|rest| self.rest = rest).is_some()
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let end = self.rest.find(|c| !wanted(c)).unwrap_or(self.rest.len());
        let taken;
        (taken, self.rest) = self.rest.split_at(end);
        taken
    }

    /// The next character of this line, in a construct that `closer` should end.
    fn char_before(&mut self, closer: char) -> Result<char, String> {
        let next = self.rest.chars().next().filter(|c| !LINE_ENDS.contains(c));
        let next = next.ok_or_else(|| {
            format!("the closing {closer} is missing on this line; a backslash is written \\\\")
        })?;
        self.rest = &self.rest[next.len_utf8()..];
        Ok(next)
    }

    /// Whether a rule or a block comment begins on the rest of this line.
    fn line_goes_on(&self) -> bool {
        let line = self.rest.split(LINE_ENDS).next().unwrap_or_default();
        ["::=", "/*", "(*"].iter().any(|sign| line.contains(sign))
    }

    /// None for white space and comments.
    fn token(&mut self, after_code: bool) -> Result<Option<Token>, String> {
        if !self.take_while(char::is_whitespace).is_empty() {
            return Ok(None);
        }
        if let Some(c) = self.numbered_char()? {
            return Ok(Some(Token::Terminal(Terminal::Text(c.into()))));
        }
        // A semicolon starts a comment in some dialects, and ends a rule in others.
        if after_code && self.rest.starts_with(';') && self.line_goes_on() {
            self.eat(";");
            return Ok(None);
        }
        if self.eat("#") || self.eat("//") || self.eat(";") {
            self.take_while(|c| !LINE_ENDS.contains(&c));
            return Ok(None);
        }
        for (opener, closer) in [("/*", "*/"), ("(*", "*)")] {
            if self.eat(opener) {
                let unclosed = || format!("this comment has no closing {closer}");
                self.rest = self.rest.split_once(closer).ok_or_else(unclosed)?.1;
                return Ok(None);
            }
        }
        if self.eat("::=") {
            return Ok(Some(Token::Defines));
        }
        if self
            .rest
            .starts_with(|c: char| c.is_alphabetic() || c == '_')
        {
            return Ok(Some(
                match self.take_while(|c| c.is_alphanumeric() || matches!(c, '_' | '-')) {
                    "ε" => Token::Empty,
                    name => Token::Name(name.to_owned()),
                },
            ));
        }
        Ok(Some(match self.char_before(' ')? {
            '|' => Token::Bar,
            '(' => Token::Open,
            ')' => Token::Close,
            '?' => Token::Repeat(Repeat::Optional),
            '*' => Token::Repeat(Repeat::Any),
            '+' => Token::Repeat(Repeat::Many),
            '<' => self.bracketed_name()?,
            '[' => self.class()?,
            quote @ ('"' | '\'') => self.text_or_range(quote)?,
            '{' => return Err("write a repetition as ( … )*, not { … }".into()),
            '-' => return Err("write a range as [a-z], and an exception as [^a-z]".into()),
            '=' | ':' => return Err("write a rule as <name> ::= …".into()),
            other => {
                return Err(format!(
                    "unexpected {other:?}; put a terminal in straight quotes"
                ));
            }
        }))
    }

    fn bracketed_name(&mut self) -> Result<Token, String> {
        let name = self
            .take_while(|c| !matches!(c, '<' | '>') && !c.is_control())
            .trim();
        if name.is_empty() || !self.eat(">") {
            return Err("write a rule's name as <name>, and the terminal < in quotes".into());
        }
        Ok(Token::Name(name.to_owned()))
    }

    fn text(&mut self, quote: char) -> Result<String, String> {
        let mut text = String::new();
        loop {
            match self.char_before(quote)? {
                '\\' => text.push(self.escape(quote)?),
                c if c == quote => return Ok(text),
                c => text.push(c),
            }
        }
    }

    /// `"text"` or `"a".."z"`.
    fn text_or_range(&mut self, quote: char) -> Result<Token, String> {
        let text = self.text(quote)?;
        self.take_while(|c| c == ' ');
        if !(self.eat("...") || self.eat("..")) {
            return Ok(if text.is_empty() {
                Token::Empty
            } else {
                Token::Terminal(Terminal::Text(text))
            });
        }
        self.take_while(|c| c == ' ');
        let end = self
            .eat(&quote.to_string())
            .then(|| self.text(quote))
            .transpose()?;
        match (text.parse(), end.unwrap_or_default().parse()) {
            (Ok(first), Ok(last)) if first <= last => {
                Ok(Token::Terminal(Terminal::Class(vec![first..=last])))
            }
            _ => Err(
                "write a range as \"a\"..\"z\": one character at each end, the lower first".into(),
            ),
        }
    }

    fn class(&mut self) -> Result<Token, String> {
        // Some dialects write an optional part in square brackets. As a class it would be misread.
        let inside = self
            .rest
            .split([']', '\n'])
            .next()
            .unwrap_or_default()
            .trim();
        let is_symbol = |(first, last)| inside.starts_with(first) && inside[1..].contains(last);
        if inside.len() > 2
            && inside.ends_with(['>', '"', '\''])
            && [('<', '>'), ('"', '"'), ('\'', '\'')]
                .into_iter()
                .any(is_symbol)
        {
            return Err("write an optional part as ( … )? and a range as [a-z]; if this class is meant, put \\ before its first character".into());
        }
        let negated = self.eat("^");
        let mut ranges = Vec::new();
        while !self.eat("]") {
            let first = self.class_char()?;
            let is_range = !self.rest.starts_with("-]") && self.eat("-");
            let last = if is_range { self.class_char()? } else { first };
            if last < first {
                return Err(format!(
                    "the range {first:?}-{last:?} runs backwards; swap its ends"
                ));
            }
            ranges.push(first..=last);
        }
        let class = Terminal::class(ranges, negated).map(Token::Terminal);
        class.ok_or("this class holds no character; the empty text is written \"\"".into())
    }

    fn class_char(&mut self) -> Result<char, String> {
        match self.numbered_char()? {
            Some(c) => Ok(c),
            None if self.eat("\\") => self.escape(']'),
            None => self.char_before(']'),
        }
    }

    /// `#x20`, as the W3C's grammars write a character.
    fn numbered_char(&mut self) -> Result<Option<char>, String> {
        let digits = self.rest.strip_prefix("#x");
        let Some(digits) = digits.filter(|rest| rest.starts_with(|c: char| c.is_ascii_hexdigit()))
        else {
            return Ok(None);
        };
        self.rest = digits;
        from_hex(self.take_while(|c| c.is_ascii_hexdigit())).map(Some)
    }

    fn escape(&mut self, closer: char) -> Result<char, String> {
        let digits: Result<String, String> = match self.char_before(closer)? {
            'n' => return Ok('\n'),
            'r' => return Ok('\r'),
            't' => return Ok('\t'),
            '0' => return Ok('\0'),
            'u' if self.eat("{") => {
                let chars = std::iter::repeat_with(|| self.char_before('}'));
                chars.take_while(|c| *c != Ok('}')).collect()
            }
            'u' => (0..4).map(|_| self.char_before(closer)).collect(),
            'x' => (0..2).map(|_| self.char_before(closer)).collect(),
            c if c.is_ascii_punctuation() => return Ok(c),
            c => {
                return Err(format!(
                    "unknown escape \\{c}; use \\n, \\r, \\t, \\xHH or \\u{{H…}}, and \\\\ for a backslash"
                ));
            }
        };
        from_hex(&digits?)
    }
}

fn from_hex(digits: &str) -> Result<char, String> {
    let c = u32::from_str_radix(digits, 16)
        .ok()
        .and_then(char::from_u32);
    c.ok_or_else(|| format!("{digits:?} is not the hexadecimal number of a Unicode character"))
}

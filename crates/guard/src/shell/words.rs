//! The words of bash: quotes, escapes and expansions.

use super::SyntaxError::Missing;
use super::posix::{Parser, ends_word};
use super::{Modifier, Parsed, Part, Word, is_name_char, push_char};

/// How far to look for the `))` that tells arithmetic from two subshells.
const MAX_ARITHMETIC_BYTES: usize = 2048;

impl Parser<'_> {
    pub(super) fn word(&mut self) -> Parsed<Option<Word>> {
        let mut word = Word::new();
        // The open parentheses of a pattern such as `!(a|b)`.
        let mut open = 0_usize;
        while let Some(c) = self.text.peek() {
            let last = match word.last() {
                Some(Part::Bare(text)) => text.chars().next_back(),
                _ => None,
            };
            if self.text.eat("<(") || self.text.eat(">(") {
                word.push(Part::Process(self.nested(Self::parenthesized)?));
                continue;
            } else if c == '(' && last == Some('=') && open == 0 {
                word.push(self.array()?);
                continue;
            } else if c == '(' && (open > 0 || last.is_some_and(|last| "?*+@!".contains(last))) {
                open += 1;
            } else if c == ')' && open > 0 {
                open -= 1;
            } else if ends_word(c) && (open == 0 || c == '\n') {
                break;
            }
            self.piece(&mut word)?;
        }
        Ok((!word.is_empty()).then_some(word))
    }

    pub(super) fn array(&mut self) -> Parsed<Part> {
        self.text.bump();
        let mut items = Vec::new();
        while {
            self.skip_lines()?;
            !self.text.eat(")")
        } {
            items.push(self.nested(Self::word)?.ok_or(Missing("a closing `)`"))?);
        }
        Ok(Part::Array(items))
    }

    /// One character, quotation or expansion outside double quotes.
    fn piece(&mut self, word: &mut Word) -> Parsed<()> {
        match self.text.bump() {
            Some('\\') => match self.text.bump() {
                Some('\n') => {}
                c => push_char(word, c.unwrap_or('\\'), true),
            },
            Some('\'') => {
                let text = self.text.take_until("'").ok_or(Missing("a closing `'`"))?;
                word.push(Part::Quoted(text.into()));
            }
            Some('"') => self.quoted(word, Some('"'))?,
            Some('$') if self.text.eat("'") => word.push(Part::Quoted(self.ansi_c()?)),
            Some('$') if self.text.at("\"") => {}
            Some('$') => self.dollar(word, false)?,
            Some('`') => word.push(self.backticks(false)?),
            Some(c) => push_char(word, c, false),
            None => return Err(Missing("a closing bracket")),
        }
        Ok(())
    }

    /// The inside of double quotes, or with no `end` a heredoc's body.
    pub(super) fn quoted(&mut self, word: &mut Word, end: Option<char>) -> Parsed<()> {
        if end.is_some() && self.text.peek() == end {
            word.push(Part::Quoted(String::new()));
        }
        loop {
            match self.text.bump() {
                c if c == end => return Ok(()),
                None => return Err(Missing("a closing `\"`")),
                Some('\\') if self.text.eat("\n") => {}
                Some('\\') => match self.text.peek() {
                    Some(c) if "$`\\".contains(c) || Some(c) == end => {
                        self.text.bump();
                        push_char(word, c, true);
                    }
                    _ => push_char(word, '\\', true),
                },
                Some('$') => self.dollar(word, true)?,
                Some('`') => word.push(self.backticks(true)?),
                Some(c) => push_char(word, c, true),
            }
        }
    }

    fn dollar(&mut self, word: &mut Word, quoted: bool) -> Parsed<()> {
        if let Some(arithmetic) = self.arithmetic()? {
            word.extend(arithmetic);
        } else if self.text.eat("(") {
            word.push(Part::Substitution { script: self.nested(Self::parenthesized)?, quoted });
        } else if self.text.eat("{") {
            word.push(self.nested(|parser| parser.braced(quoted))?);
        } else {
            let name = match self.text.peek() {
                Some(c) if c.is_ascii_digit() || "@*#?$!-".contains(c) => {
                    String::from_iter(self.text.bump())
                }
                _ => self.text.take_while(is_name_char).to_owned(),
            };
            if name.is_empty() {
                push_char(word, '$', quoted);
            } else {
                word.push(Part::Variable { name, modifier: Modifier::None, quoted });
            }
        }
        Ok(())
    }

    fn braced(&mut self, quoted: bool) -> Parsed<Part> {
        let name =
            if self.text.eat("@") { "@" } else { self.text.take_while(is_name_char) }.to_owned();
        ["[@]", "[*]"].iter().any(|all| self.text.eat(all));
        let operator =
            [":-", ":=", ":?", "-", "=", "?", "%"].into_iter().find(|op| self.text.eat(op));
        let mut rest = Word::new();
        while !self.text.eat("}") {
            // In double quotes, an apostrophe with no partner is an ordinary character.
            let is_lone = |text: &str| {
                text.chars().take(256).take_while(|c| *c != '\n').filter(|c| *c == '\'').count()
                    == 1
            };
            if quoted && self.text.at("'") && is_lone(self.text.rest) {
                self.text.bump();
            } else {
                self.piece(&mut rest)?;
            }
        }
        let modifier = match operator {
            _ if name.is_empty() => return Ok(Part::Opaque(rest)),
            None if !rest.is_empty() => return Ok(Part::Opaque(rest)),
            None | Some(":?" | "?") => Modifier::None,
            Some("%") => Modifier::TrimEnd(rest),
            Some(_) => Modifier::Default(rest),
        };
        Ok(Part::Variable { name, modifier, quoted })
    }

    /// `(( … ))`, if that is what follows.
    pub(super) fn arithmetic(&mut self) -> Parsed<Option<Word>> {
        let Some(inside) = self.text.rest.strip_prefix("((") else { return Ok(None) };
        let mut open = 1;
        let end = inside.bytes().take(MAX_ARITHMETIC_BYTES).position(|byte| {
            open += i32::from(byte == b'(') - i32::from(byte == b')');
            open == 0
        });
        let Some(end) = end.filter(|end| inside[*end..].starts_with("))")) else { return Ok(None) };
        let mut word = Word::new();
        Parser::new(&inside[..end], self.depth).nested(|parser| parser.quoted(&mut word, None))?;
        self.text.rest = &inside[end + 2..];
        Ok(Some(vec![Part::Opaque(word)]))
    }

    fn backticks(&mut self, quoted: bool) -> Parsed<Part> {
        let mut inside = String::new();
        loop {
            match self.text.bump().ok_or(Missing("a closing backtick"))? {
                '`' => break,
                '\\' if self
                    .text
                    .peek()
                    .is_some_and(|c| "$`\\".contains(c) || quoted && c == '"') =>
                {
                    inside.extend(self.text.bump());
                }
                c => inside.push(c),
            }
        }
        let script = self.nested(|parser| Parser::new(&inside, parser.depth).whole())?;
        Ok(Part::Substitution { script, quoted })
    }

    fn ansi_c(&mut self) -> Parsed<String> {
        let mut text = String::new();
        loop {
            match self.text.bump().ok_or(Missing("a closing `'`"))? {
                '\'' => return Ok(text),
                '\\' if self.text.peek().is_some_and(|c| c.is_digit(8)) => {
                    text.push(self.code_point(8, 3))
                }
                '\\' => text.push(match self.text.bump().unwrap_or('\\') {
                    'n' => '\n',
                    't' => '\t',
                    'r' => '\r',
                    'x' => self.code_point(16, 2),
                    'u' => self.code_point(16, 4),
                    c => c,
                }),
                c => text.push(c),
            }
        }
    }

    fn code_point(&mut self, radix: u32, digits: usize) -> char {
        let mut code = 0;
        for _ in 0..digits {
            let Some(digit) = self.text.peek().and_then(|c| c.to_digit(radix)) else { break };
            self.text.bump();
            code = code * radix + digit;
        }
        char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER)
    }
}

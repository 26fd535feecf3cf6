//! An instruction file as sentences, code and links, each with its place in the text.

mod sentence;

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};

use self::sentence::Passage;
pub use self::sentence::{CODE, Place, Sentence, has, starts};

/// How many words on each side of a mention may say what is meant by it.
const REACH: usize = 24;

pub struct Span {
    /// Without the backticks or brackets.
    pub range: Range<usize>,
    pub text: String,
}

pub struct Block {
    pub start: usize,
    /// In lower case. `None` for an indented block.
    pub language: Option<String>,
    pub body: Range<usize>,
}

#[derive(Default)]
pub struct Document {
    pub sentences: Vec<Sentence>,
    pub code: Vec<Span>,
    pub links: Vec<Span>,
    pub blocks: Vec<Block>,
    pub tables: Vec<Range<usize>>,
}

/// The folded words around a place.
#[derive(Default, Clone, Copy)]
pub struct Around<'a> {
    pub before: &'a str,
    pub after: &'a str,
    /// The sentence that introduces its list or block.
    pub lead_in: &'a str,
    pub heading: &'a str,
}

/// Blanks front matter, and the lines of bare tags that would make their content pass for HTML.
fn as_markdown(text: &str, body: usize) -> String {
    let mut markdown = "\n".repeat(body);
    for line in text[body..].split_inclusive('\n') {
        let tag = line.trim().strip_prefix('<').and_then(|rest| rest.strip_suffix('>'));
        let is_name = |c: char| c.is_alphanumeric() || "/_-".contains(c);
        let is_sample = |tag: &str| has(&tag.to_lowercase(), "example|examples|pre|code");
        match tag.filter(|tag| tag.chars().all(is_name) && !is_sample(tag)) {
            Some(_) => markdown.extend(line.bytes().map(|b| if b == b'\n' { '\n' } else { ' ' })),
            None => markdown += line,
        }
    }
    markdown
}

impl Document {
    /// `body` is where the text after the front matter starts.
    pub fn parse(text: &str, body: usize) -> Self {
        let markdown = as_markdown(text, body);
        let mut document = Self::default();
        // The text with everything but its words blanked, so that offsets hold.
        let mut prose = vec![b' '; text.len()];
        let mut passages: Vec<Passage> = Vec::new();
        let (mut is_open, mut in_block, mut place) = (false, false, Place::Text);
        let (mut lists, mut quotes, mut struck) = (0, 0, 0);
        let options =
            Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
        for (event, range) in Parser::new_ext(&markdown, options).into_offset_iter() {
            let mut is_prose = false;
            match event {
                Event::Text(_) if in_block => {
                    if let Some(Block { body, .. }) = document.blocks.last_mut() {
                        *body = if body.start == body.end { range.start } else { body.start }
                            ..range.end;
                    }
                }
                Event::Text(_) | Event::Code(_) if struck > 0 => {}
                Event::Text(_) => {
                    prose[range.clone()].copy_from_slice(markdown[range.clone()].as_bytes());
                    is_prose = true;
                }
                Event::Code(code) => {
                    prose[range.clone()].fill(b'`');
                    let source = &markdown[range.clone()];
                    let pad = source.len() - source.trim_start_matches(['`', ' ']).len();
                    let end = range.start + source.trim_end_matches(['`', ' ']).len();
                    let range = (range.start + pad).min(end)..end;
                    document.code.push(Span { range, text: code.trim().to_owned() });
                    is_prose = true;
                }
                Event::SoftBreak | Event::HardBreak => prose[range.end - 1] = b'\n',
                Event::Start(
                    Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. },
                ) if !matches!(link_type, LinkType::Autolink | LinkType::Email) && struck == 0 => {
                    // The address is at the end, unless it is defined elsewhere.
                    let tail = range.end.saturating_sub(dest_url.len() + 200).max(range.start);
                    let tail = markdown.ceil_char_boundary(tail);
                    let at = markdown[tail..range.end].rfind(&*dest_url).map(|at| tail + at);
                    let range = at.map_or(range.clone(), |at| at..at + dest_url.len());
                    document.links.push(Span { range, text: dest_url.into_string() });
                }
                Event::Start(Tag::Strikethrough) => struck += 1,
                Event::End(TagEnd::Strikethrough) => struck -= 1,
                Event::Start(Tag::CodeBlock(kind)) => {
                    let language = match kind {
                        CodeBlockKind::Fenced(info) => {
                            info.split([' ', ',', '{']).next().map(str::to_lowercase)
                        }
                        CodeBlockKind::Indented => None,
                    };
                    let start = range.start;
                    document.blocks.push(Block { start, language, body: start..start });
                    (in_block, is_open) = (true, false);
                }
                Event::End(TagEnd::CodeBlock) => in_block = false,
                Event::Start(Tag::Table(_)) => document.tables.push(range.clone()),
                Event::Start(Tag::TableCell) => {
                    if let Some(bar) = prose[..range.start].last_mut().filter(|b| **b == b' ') {
                        *bar = if is_open { b'|' } else { b' ' };
                    }
                }
                Event::Start(Tag::Heading { .. }) => (place, is_open) = (Place::Heading, false),
                Event::Start(Tag::TableHead) => (place, is_open) = (Place::Header, false),
                Event::Start(Tag::TableRow) => (place, is_open) = (Place::Row, false),
                Event::End(TagEnd::Heading(_) | TagEnd::Table | TagEnd::Paragraph)
                | Event::Start(Tag::Paragraph | Tag::Item) => {
                    (place, is_open) = (Place::Text, false)
                }
                Event::Start(Tag::List(_)) => lists += 1,
                Event::End(TagEnd::List(_)) => (lists, is_open) = (lists - 1, false),
                Event::Start(Tag::BlockQuote(_)) => quotes += 1,
                Event::End(TagEnd::BlockQuote(_)) => quotes -= 1,
                _ => {}
            }
            match passages.last_mut() {
                _ if !is_prose => {}
                Some(passage) if is_open => passage.range.end = range.end,
                _ => {
                    let place = if quotes > 0 { Place::Quotation } else { place };
                    passages.push(Passage { range, place, depth: lists });
                    is_open = true;
                }
            }
        }
        let prose = String::from_utf8(prose).unwrap_or_default();
        document.sentences = sentence::split(&prose, &passages);
        document
    }

    /// What the text says around `offset`. For a code block, that is only what leads to it.
    pub fn around(&self, offset: usize) -> Around<'_> {
        let index = self.sentences.partition_point(|sentence| sentence.range().start <= offset);
        let Some(sentence) = self.sentences[..index].last() else { return Around::default() };
        let ending = |index: Option<usize>| {
            let sentence = index.and_then(|index| self.sentences.get(index));
            sentence.map_or("", |it| it.words(it.len().saturating_sub(REACH)..it.len()))
        };
        let heading = ending(sentence.heading);
        if offset >= sentence.range().end {
            return Around { lead_in: ending(Some(index - 1)), heading, ..Around::default() };
        }
        let word = sentence.index_at(offset);
        Around {
            before: sentence.words(word.saturating_sub(REACH)..word),
            after: sentence.words(word + 1..word + 1 + REACH),
            lead_in: ending(sentence.lead_in),
            heading,
        }
    }
}

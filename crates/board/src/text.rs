//! The board's text as others get to see it: shortened, and without secrets.

/// `text` on one line of at most `chars` characters.
pub fn clip(text: &str, chars: usize) -> String {
    let words = text.split_whitespace().flat_map(|word| [' '].into_iter().chain(word.chars()));
    let mut line: Vec<_> = words.skip(1).take(chars + 1).collect();
    if line.len() > chars {
        line.truncate(chars.saturating_sub(1));
        line.push('…');
    }
    String::from_iter(line)
}

/// [`clip`] with secrets masked, for what leaves the board.
pub fn excerpt(text: &str, chars: usize) -> String {
    // A secret that the cut would halve must be seen whole.
    const LONGEST_SECRET: usize = 600;
    clip(&baba_gates::mask_prose(&clip(text, chars + LONGEST_SECRET)), chars)
}

/// A command with its secrets masked, however weak they are.
pub fn shown_command(command: &str) -> String {
    baba_repo::secret::mask_command(&baba_gates::mask_prose(command)).into_owned()
}

/// Also hides private keys, and any word that looks random unless it is a path or a place.
pub fn masked(text: &str) -> String {
    let mut is_in_key = false;
    let lines = text.lines().map(|line| {
        let is_edge = line.contains("PRIVATE KEY-----");
        is_in_key = if is_edge { !line.contains("-----END") } else { is_in_key };
        if is_edge || is_in_key { "****" } else { line }
    });
    let known = baba_gates::mask_prose(&lines.collect::<Vec<_>>().join("\n"));
    let words = known.split_inclusive(|c: char| c.is_whitespace() || "\"'`".contains(c));
    let is_plain = |word: &str| {
        word.len() < 8
            || word.trim_end().trim_end_matches(['.', ':']).contains(['/', '\\', ':', '.'])
    };
    words
        .map(|word| if is_plain(word) { word.to_owned() } else { baba_gates::mask(word) })
        .collect()
}

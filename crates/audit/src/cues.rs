//! The words by which a text shows that it does not claim a path or command to exist.
//!
//! Every table is folded: lower case, and without accents.

use crate::document::{Around, has, starts};

/// Before it: it is yet to be made.
const MAKES: &str = "create|creates|creating|generate|generates|generating|write|writes|writing|save|saves|put|place|\
    copy|copies|emit|emits|output|outputs|produce|produces|scaffold|scaffolds|record|records|store|stores|lands|\
    will|touch|dump|dumps|export|exports|download|downloads|rename|move|go in|goes in|go under|goes under|\
    created|generated|written|saved|stored|crie|cria|criar|gere|gera|gerar|escreva|escreve|salve|salva|grave|grava|\
    coloque|copie|produz|registre|renomeie|mova|gerado|gerada|gerados|criado|criada";
/// After a word of making, these turn to something that exists: "write queries with `db.py`".
const USES: &str = "use|using|with|from|through|via|read|see|follow|conform|register|import|update|check|checks|\
    is|are|live|lives|fica|ficam|run|rode|execute|usando|com|a partir|leia|veja|siga|importe|atualize";
/// Just before it: it is yet to be made, unless something is added to it.
const ADDS: &str = "add|adds|adding|new|define|adicione|novo|nova|defina";
/// Before it: it is gone or forbidden.
const DENIES: &str = "there's no|no longer|not use|don't use|never use|not run|don't run|never run|not add|\
    don't add|never add|not commit|don't commit|never commit|not look|avoid|instead of|rather than|used to|formerly|\
    previously|former|old|removed|deleted|delete|remove|renamed|replaced|replaces|moved from|was|were|reintroduce|\
    recreate|nao use|nunca use|nao rode|nunca rode|nao execute|nunca execute|nao ha|nao existe|nao temos|evite|\
    forbidden|prohibited|banned|planned|in the future|proibido|proibida|planejado|futuramente|\
    em vez de|ao inves de|no lugar de|antigo|antiga|removemos|remova|apague|substitui";
/// Just before it.
const NEGATIONS: &str = "not|never|nor|no|without|nao|nunca|nem|sem";
/// After it: it is gone, or made by something else.
const FATES: &str = "no longer|not exist|doesn't exist|removed|deleted|renamed|replaced|gone|retired|was moved|\
    has moved|is generated|are generated|is created|are created|is written|gets created|will be|not yet|written yet|planned|\
    ignored|gitignored|git-ignored|untracked|not committed|not checked in|create it|nao existe|removido|removida|\
    renomeado|renomeada|substituido|substituida|e gerado|e gerada|e criado|e criada|sera|ignorado|crie-o|crie-a";
/// Anywhere in the sentence.
const CONDITIONS: &str = "if present|when present|if any|exists|if there is|if available|if missing|is missing|\
    absent|optional|optionally|if you have|if the project|if the repo|if it has|se existir|se houver|caso exista|\
    opcional|upstream|another repository|other repository|separate repository|another repo|other repo|\
    separate repo|sibling|outro repositorio|in the container|inside the container|in the image|no container|\
    users install|consumers|downstream|scaffolded|generated project|generated projects|usuarios instalam";
/// Before "repository", these mean our own.
const OWN: &str =
    "this|the|our|your|a|each|current|whole|git|of|in|at|from|to|and|entire|main|same|-|:|,";
/// In a sentence about a skill: it comes from outside the repository.
const INSTALLED: &str = "plugin|plugins|global|globally|personal|user-level|built-in|builtin|bundled|installed|\
    marketplace|available|instalada|instalado|pessoal";
const WRONG_MARKS: [char; 5] = ['❌', '🚫', '⛔', '✗', '✘'];
const RIGHT_MARKS: [char; 3] = ['✅', '✓', '✔'];
const EXAMPLES: &str = "e.g|eg|i.e|example|examples|for instance|such as|like|say|named|called|bad|wrong|incorrect|\
    becomes|exemplo|exemplos|ex|p.ex|como|tipo|errado|ruim";
/// Just before it: it is any such file, or someone else's.
const INDEFINITES: &str =
    "a|an|any|each|their|user's|a file|a folder|a directory|um|uma|cada|um arquivo|uma pasta";
const EXAMPLE_HEADINGS: &str =
    "example|examples|exemplo|exemplos|anti-patterns|planned|roadmap|todo";
const COMMAND_NOUNS: &str = "script|target|recipe|alvo|receita";
const GIT_REFS: &str =
    "branch|branches|prefix|prefixes|prefixed|label|labels|tag|endpoint|url|ramo|ramos|prefixo";
const LOCATIONS: &str = "in|under|inside|the|is|see|:|-|(|em|pasta|diretorio";
const ANYWHERE: &str = "each|every|per|beside|next to|alongside|cada|ao lado";
const READS: &str = "read|see|follow|consult|documented in|described in|leia|veja|siga|consulte";

const PLACEHOLDERS: &str = "foo|bar|baz|qux|xxx|xxxx|xyz|abc|yyyy|nnn|nnnn|my|your|some|something|whatever|\
    name|nome|meu|minha|seu|sua|example|exemplo|x|n|filename|myapp|mymodel|tbd";

/// The last `count` words.
fn tail(words: &str, count: usize) -> &str {
    words.rmatch_indices(' ').nth(count - 1).map_or(words, |(at, _)| &words[at + 1..])
}

/// Whether the last mark before `at`, on its line, shows the wrong way.
pub fn is_crossed_out(text: &str, at: usize) -> bool {
    let line = text[..at].chars().rev().take(200).take_while(|c| *c != '\n');
    let mut marks = line.filter(|c| WRONG_MARKS.contains(c) || RIGHT_MARKS.contains(c));
    marks.next().is_some_and(|mark| WRONG_MARKS.contains(&mark))
}

/// As in "the backend repository", or "o repositório acme/api".
fn names_another_repository(words: &str) -> bool {
    let words: Vec<_> = words.split(' ').collect();
    let is_named = |word: &str| word.contains('/') || has(word, "`|do|da");
    words.windows(3).any(|three| {
        has(three[0], "the|our") && !has(three[1], OWN) && has(three[2], "repo|repository")
    }) || words.windows(2).any(|two| two[0] == "repositorio" && is_named(two[1]))
}

impl<'a> Around<'a> {
    /// What comes before it, back to the last semicolon.
    fn clause(&self) -> &'a str {
        self.before.rsplit("; ").next().unwrap_or_default()
    }

    /// The clause from its last word of using on.
    fn governing(&self) -> Option<&'a str> {
        let clause = self.clause();
        let starts_of_words = clause.rmatch_indices(' ').map(|(at, _)| at + 1).chain([0]);
        starts_of_words.map(|at| &clause[at..]).find(|rest| starts(rest, USES).is_some())
    }

    /// Whether it is something to make, which then excuses every mention in the file.
    pub fn announces(&self) -> bool {
        let clause = self.clause();
        let adds = has(tail(clause, 5), ADDS) && !has(tail(clause, 1), "to|ao|on|after");
        // In "generate it with `gen` into `api/`", the word of using is spent on the command.
        let is_spent = |rest: &&str| has(rest, "` into|` to|` in|` at|` as|` para|` em");
        match self.governing().filter(|rest| !is_spent(rest)) {
            _ if has(tail(clause, 1), "copy|copie") => false,
            Some(rest) => has(rest, MAKES) || has(clause, "output|outputs|saida"),
            None => has(clause, MAKES) || adds || has(self.lead_in, MAKES),
        }
    }

    /// A pointer to a skill follows its subject, as in "to write tests:", so only these words count.
    pub fn announces_skill(&self) -> bool {
        has(self.clause(), "new skill|a skill|nova skill|uma skill") && self.announces()
            || has(tail(self.before, 1), "create|add|crie|adicione")
    }

    /// Whether a lone `folder/` is one place, and not a name that folders anywhere may have.
    pub fn locates(&self) -> bool {
        (self.before.is_empty() || has(tail(self.before, 1), LOCATIONS))
            && ![self.before, self.after, self.lead_in].iter().any(|words| has(words, ANYWHERE))
    }

    /// Commands generate and write all the time, so only adding the script itself counts.
    pub fn announces_command(&self) -> bool {
        let names_it =
            has(self.before, COMMAND_NOUNS) || starts(self.after, COMMAND_NOUNS).is_some();
        names_it && has(self.clause(), "add|create|define|adicione|crie|defina")
    }

    pub fn disclaims(&self) -> bool {
        let after = self.after.split(';').next().unwrap_or_default();
        // In Portuguese `no` is "in the".
        let is_portuguese = has(self.before, "esta|estao|fica|ficam|de|o|os|sao");
        // In "instead of `a`, use `b`" only the first is denied.
        let verb = self.governing().map_or(usize::MAX, |rest| rest.split(' ').count() + 1);
        has(tail(self.clause(), verb), DENIES)
            || has(self.lead_in, DENIES)
            || has(tail(self.before, 1), NEGATIONS)
                && !(is_portuguese && self.before.ends_with("no"))
            || has(self.before, "there is no|there are no|has no|have no")
            || has(after, FATES)
            || [self.clause(), after].into_iter().any(names_another_repository)
            || [self.before, self.after, self.lead_in].iter().any(|words| has(words, CONDITIONS))
    }

    pub fn is_example(&self) -> bool {
        let is_last = |count| INDEFINITES.split('|').any(|words| words == tail(self.before, count));
        is_last(1)
            || is_last(2)
            || has(self.clause(), EXAMPLES)
            || has(self.lead_in, EXAMPLES)
            || has(self.heading, EXAMPLE_HEADINGS)
    }

    /// Whether the sentence is about other things that are written with a slash.
    pub fn is_about_refs(&self) -> bool {
        [self.before, self.after, self.lead_in].iter().any(|words| has(words, GIT_REFS))
    }

    pub fn says_to_read(&self) -> bool {
        has(tail(self.before, 3), READS)
    }

    pub fn says_it_is_installed(&self) -> bool {
        [self.before, self.after, self.lead_in, self.heading]
            .iter()
            .any(|words| has(words, INSTALLED))
    }

    pub fn calls_it_a_skill(&self) -> bool {
        starts(self.after, "skill").is_some() || tail(self.before, 1) == "skill"
    }
}

/// Whether a path or name stands for others: `path/to/x`, `MyWidget.tsx`, `feature-name`.
pub fn is_placeholder(name: &str) -> bool {
    let mut words = String::new();
    let mut previous = ' ';
    for c in crate::tree::stem(name.trim_end_matches(".example")).chars() {
        if c.is_uppercase() && previous.is_lowercase() {
            words.push(' ');
        }
        words.push(if c.is_alphanumeric() { c.to_ascii_lowercase() } else { ' ' });
        previous = c;
    }
    // As in `level-0..4`.
    let is_range =
        name.split("..").skip(1).any(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    is_range
        || has(&words, PLACEHOLDERS)
        || has(&words, "path to|caminho para")
        || words.contains("yyyy")
}

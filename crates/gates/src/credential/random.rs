//! Tells a generated value from words, addresses and stand-ins. Entropy alone cannot: prose has enough.

pub(super) const MIN_LENGTH: usize = 16;
pub(super) const MAX_LENGTH: usize = 4096;
const MIN_BITS_PER_CHAR: f64 = 3.0;

const STAND_INS: &[&str] = &[
    "test",
    "dummy",
    "placeholder",
    "localhost",
    "example",
    "sample",
    "fake",
    "mock",
    "changeme",
    "change_me",
    "change-me",
    "your",
    "xxxx",
    "redacted",
    "replace",
    "invalid",
];

/// What an address, a template, a pattern, a hash or an encrypted value has in it.
const SIGNS: &[&str] =
    &["://", "${", "{{", "#{", "$(", "%(", "[a-", "[A-", "[0-", "(?", "::", "..."];
const STARTS: &[&str] = &[
    "./", "../", "~/", "data:", "arn:", "urn:", "vault:", "ENC[", "ENC(", "$2a$", "$2b$", "$2y$",
    "$5$", "$6$", "$argon2", "$pbkdf2", "$scrypt", "pbkdf2", "argon2", "bcrypt", "scrypt", "sha1",
    "sha256", "sha384", "sha512", "md5$", "pk_", "phc_",
];

/// For each letter from a to z, those that often follow it in English words and identifiers.
const FOLLOWERS: [&str; 26] = [
    "bcdfgiklmnprstuvwxy",
    "aeiloruy",
    "acehiklortuy",
    "adeimorsu",
    "acdefglmnpqrstvwxy",
    "aefilortu",
    "aehilnorsu",
    "aeiotu",
    "abcdefglmnoprstvxz",
    "aeosu",
    "aeiu",
    "adefilostuy",
    "abeimopsu",
    "acdefgiklnostuvy",
    "abcdfgiklmnoprstuvw",
    "aehiloprstu",
    "u",
    "acdefgikmnorstuvy",
    "acehikoprstuwy",
    "acehioprstuy",
    "abcdegilmnprst",
    "aeio",
    "aehino",
    "aeipt",
    "eops",
    "aeio",
];

/// In bits a character.
pub(super) fn entropy(value: &str) -> f64 {
    let mut counts = [0u32; 256];
    value.bytes().for_each(|byte| counts[usize::from(byte)] += 1);
    let shares = counts
        .iter()
        .filter(|count| **count > 0)
        .map(|count| f64::from(*count) / value.len() as f64);
    -shares.map(|share| share * share.log2()).sum::<f64>()
}

/// Whether most of its letters and digits are in runs that read as words.
pub(super) fn is_wordy(value: &str) -> bool {
    let has_digits = value.contains(|c: char| c.is_ascii_digit());
    let is_word = |word: &String| {
        let letters = word.as_bytes();
        let follows = |pair: &&[u8]| {
            pair[0].is_ascii_lowercase()
                && FOLLOWERS[usize::from(pair[0] - b'a')].as_bytes().contains(&pair[1])
        };
        let usual = letters.windows(2).filter(follows).count();
        // Other languages pair letters differently, but can be pronounced too.
        let is_vowel = |letter: &u8| b"aeiouy".contains(letter);
        let is_spoken = !has_digits
            && letters.len() >= 5
            && letters.iter().filter(|letter| is_vowel(letter)).count() * 10 >= letters.len() * 3
            && letters.split(is_vowel).all(|consonants| consonants.len() < 4);
        letters.len() >= 3 && (is_spoken || usual * 4 >= (letters.len() - 1) * 3)
    };
    let words = super::names::words(value);
    let lengths = |words: &mut dyn Iterator<Item = &String>| words.map(String::len).sum::<usize>();
    let (in_words, in_long_words) = (
        lengths(&mut words.iter().filter(|w| is_word(w))),
        lengths(&mut words.iter().filter(|w| w.len() > 4 && is_word(w))),
    );
    // Random letters make short words by chance, but seldom a long one as well.
    let share = if in_long_words > 0 { 60 } else { 85 };
    in_words * 100 >= lengths(&mut words.iter()) * share
}

/// `xxxx`, `abcdef`, `123456`: whether many characters only repeat or count on from the last.
fn is_patterned(value: &str) -> bool {
    let steps =
        value.as_bytes().windows(2).filter(|pair| matches!(pair[1].wrapping_sub(pair[0]), 0 | 1));
    let alternating =
        value.as_bytes().windows(3).filter(|three| three[2].wrapping_sub(three[0]) == 1);
    steps.count().max(alternating.count()) * 2 >= value.len()
}

/// Whether the body of a provider's token is only there to show the format.
pub(super) fn is_filler(body: &str) -> bool {
    let lower = body.to_ascii_lowercase();
    ["example", "xxxxxx", "000000", "123456789", "placeholder", "redacted", "dummy"]
        .iter()
        .any(|word| lower.contains(word))
        || entropy(body) <= 2.5
        || is_patterned(body)
        || body.len() > MIN_LENGTH && is_wordy(body)
}

/// The lenient test, for what must not be shown.
pub(super) fn could_be_secret(value: &str) -> bool {
    value.len() >= MIN_LENGTH
        && value.is_ascii()
        && entropy(value) > MIN_BITS_PER_CHAR
        && !is_wordy(value)
}

pub(super) fn is_random(value: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_graphic() && !b"\"'`\\".contains(&byte);
    if !(MIN_LENGTH..=MAX_LENGTH).contains(&value.len()) || !value.bytes().all(is_plain) {
        return false;
    }
    let lower = value.to_ascii_lowercase();
    let is_enclosed = [('<', '>'), ('{', '}'), ('[', ']'), ('^', '$')]
        .iter()
        .any(|(a, z)| value.starts_with(*a) && value.ends_with(*z));
    let has_extension = value.rsplit_once('.').is_some_and(|(_, end)| {
        (2..=4).contains(&end.len()) && end.bytes().all(|b| b.is_ascii_lowercase())
    });
    let is_path = value.starts_with('/') && value == lower && value[1..].contains('/');
    let is_variable = value.contains('_')
        && value
            .bytes()
            .all(|b| b.is_ascii_uppercase() || b.is_ascii_digit() || b"_$".contains(&b));
    value.contains(char::is_alphabetic)
        && !(is_enclosed || has_extension || is_path || is_variable || is_patterned(value))
        && !STAND_INS.iter().any(|word| lower.contains(word))
        && !SIGNS.iter().any(|sign| value.contains(sign))
        && !STARTS.iter().any(|start| value.starts_with(start))
        && could_be_secret(value)
}

//! The secret that an HTTP client must show.

use crate::ServeError;

const MIN_CHARS: usize = 16;

pub struct Token(String);

impl Token {
    pub fn random() -> Result<Self, ServeError> {
        let mut bytes = [0; 24];
        getrandom::fill(&mut bytes).map_err(ServeError::Randomness)?;
        Ok(Self(bytes.iter().map(|byte| format!("{byte:02x}")).collect()))
    }

    pub fn parse(text: &str) -> Result<Self, ServeError> {
        let text = text.trim();
        let is_sound = text.len() >= MIN_CHARS && text.bytes().all(|byte| byte.is_ascii_graphic());
        is_sound.then(|| Self(text.to_owned())).ok_or(ServeError::WeakToken(MIN_CHARS))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Takes the same time wherever the first wrong byte is.
    pub(crate) fn is_in(&self, authorization: &str) -> bool {
        let Some((scheme, shown)) = authorization.split_once(' ') else { return false };
        let (shown, own) = (shown.trim().as_bytes(), self.0.as_bytes());
        let difference = shown.iter().zip(own).fold(0, |sum, (a, b)| sum | (a ^ b));
        scheme.eq_ignore_ascii_case("bearer") && shown.len() == own.len() && difference == 0
    }
}

//! Keeps credentials out of reports and generated files.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

/// Each pattern's first group, if it has one, is context that stays readable.
const FORMATS: &[&str] = &[
    r"\b()(?:sk-|sk_live_|sk_test_|gh[pousr]_|github_pat_|glpat-|npm_|xox[baprs]-|AIza)[\w-]{16,}",
    r"\b()(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    r"(://[\w.%+-]+:)[\w.%+~!*=-]+\b@",
    r"(?i)((?:token|secret|password|passwd|api[_-]?key)\w*=)[\w+/.-]{8,}",
];

/// How a command line passes a password, however weak. In prose these would hide too much.
const ARGUMENTS: &[&str] = &[
    r"(?i)(\b(?:bearer|basic|(?:authorization|cookie|[\w-]*(?:key|token)):(?: *(?:bearer|basic|token))?) +)(?u:[^\s'\x22])+",
    r"(?i)((?:token|secret|password|passwd|pwd|_pass|_auth|[_-]key|apikey)\w*=|--[\w-]*(?:token|secret|password|pass|api-key) +)(?u:'[^']*'|\x22[^\x22]*\x22|[^\s&;|'\x22]+)",
    r"(://[\w.%+-]*:)(?u:[^\s/])+@",
    r"(\s(?:-u|--user)[ =]['\x22]?[\w.@-]+:)(?u:[^\s'\x22])+",
    r"(\b(?:(?:mysql|mariadb)\w*(?u:\s[^|;&\n]*?)? -p|(?:redis|valkey)-cli(?u:\s[^|;&\n]*?)? -a +|(?:sshpass|mongo\w*|sqlcmd)(?u:\s[^|;&\n]*?)? -[pP] *))(?u:'[^']*'|\x22[^\x22]*\x22|[^\s-]\S*)",
];

fn compile(formats: &[&str]) -> Vec<Regex> {
    formats.iter().filter_map(|format| Regex::new(&format!("(?-u){format}")).ok()).collect()
}

fn hide<'t>(formats: &[Regex], mut text: Cow<'t, str>) -> Cow<'t, str> {
    for format in formats {
        if let Cow::Owned(masked) = format.replace_all(&text, "${1}****") {
            text = Cow::Owned(masked);
        }
    }
    text
}

pub fn mask(text: &str) -> Cow<'_, str> {
    static SECRET: LazyLock<Vec<Regex>> = LazyLock::new(|| compile(FORMATS));
    hide(&SECRET, text.into())
}

/// [`mask`], and also whatever stands where a command takes a password.
pub fn mask_command(command: &str) -> Cow<'_, str> {
    static ARGUMENT: LazyLock<Vec<Regex>> = LazyLock::new(|| compile(ARGUMENTS));
    hide(&ARGUMENT, mask(command))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_format_is_masked() {
        let body = "A1".repeat(8);
        for text in [
            format!("use ghp_{body} here"),
            format!("AKIA{body}"),
            format!("postgres://app:{body}@db/x"),
            format!("API_KEY={body} make test"),
        ] {
            assert!(!mask(&text).contains(&body), "{text}");
        }
        assert_eq!(mask("TOKEN=$TOKEN make test"), "TOKEN=$TOKEN make test");
    }

    #[test]
    fn a_weak_password_on_a_command_line_is_masked() {
        for command in [
            "PGPASSWORD=açaí7 psql",
            "DB_PASS='x açaí7' run",
            "mysql -h db -u root -paçaí7 shop",
            "redis-cli -a açaí7 flushall",
            "tool --api-key açaí7",
            "curl -u me:açaí7 host",
            "curl -H 'Authorization: Bearer açaí7' host",
            "curl -H 'X-Api-Key: açaí7' host",
            "psql postgres://app:a$açaí7@db/x",
        ] {
            assert!(!mask_command(command).contains("açaí7"), "{command}");
        }
        let plain = "mkdir -p out && git push --force origin main";
        assert_eq!(mask_command(plain), plain);
    }
}

//! MCP settings, in each client's own syntax.

use serde_json::Value;

use crate::answer::{Answer, EXPOSED, FILLER, Fault, MALFORMED};
use crate::evidence::{Evidence, entries, items, quoted};
use crate::inventory::Kind;
use crate::lists;

const SERVER_KEYS: [&str; 5] = ["mcpServers", "servers", "mcp_servers", "context_servers", "mcp"];
const ADDRESS_KEYS: [&str; 6] = ["command", "url", "httpUrl", "serverUrl", "source", "settings"];
const CREDENTIAL_WORDS: &str =
    "token key secret password passwd pass auth apikey authorization cookie pat credential";

/// By its last word, so that `API_KEY` does and `KEY_FILE` does not.
pub fn names_credential(key: &str) -> bool {
    let words = baba_score::key_words(key);
    let is_public = words.iter().any(|word| matches!(&**word, "public" | "publishable" | "max"));
    !is_public
        && words.last().is_some_and(|word| {
            lists(CREDENTIAL_WORDS, word) || lists(CREDENTIAL_WORDS, word.trim_end_matches('s'))
        })
}

/// Neither a variable in any client's syntax, nor a switch, nor a blank to fill in.
pub fn is_literal(value: &str) -> bool {
    let value = value.trim().trim_matches(['"', '\'']).to_lowercase();
    let joined = value.replace(['-', '_', ' '], "");
    let blanks = ["your", "changeme", "changethis", "replaceme", "example", "xxx", "..."];
    let is_blank = blanks.iter().any(|word| joined.contains(word));
    !value.is_empty()
        && !value.contains(['$', '{', '<'])
        && !is_blank
        && !lists("true false none oauth 0 1", &value)
}

/// The name under which a credential is written out.
fn literal_credential(value: &Value) -> Option<&str> {
    if let Some(list) = value.as_array() {
        let words: Vec<_> = list.iter().filter_map(Value::as_str).collect();
        let mut flags =
            words.windows(2).filter(|pair| pair[0].starts_with("--") && !pair[1].starts_with('-'));
        let flag = flags.find(|pair| {
            !pair[0].contains('=') && names_credential(pair[0]) && is_literal(pair[1])
        });
        return flag.map(|pair| pair[0]).or_else(|| list.iter().find_map(literal_credential));
    }
    if let Some(text) = value.as_str() {
        let pairs = text
            .split(['?', '&'])
            .filter_map(|part| part.split_once('=').or_else(|| part.split_once(": ")));
        return pairs
            .into_iter()
            .find(|(key, value)| names_credential(key) && is_literal(value))
            .map(|(key, _)| key);
    }
    // Codex's `env_http_headers` maps each header to a variable's name.
    entries(value).filter(|(key, _)| *key != "env_http_headers").find_map(|(key, value)| {
        let is_written_out = items(value).iter().filter_map(Value::as_str).any(is_literal);
        if names_credential(key) && is_written_out { Some(key) } else { literal_credential(value) }
    })
}

/// HYG-08, which applies only where there is a server.
pub fn uses_variables(evidence: &Evidence<'_>) -> Answer {
    let mut answer = Answer::NotApplicable(None);
    for file in evidence.inventory.of(&[Kind::Mcp]).map(|file| file.path) {
        // Other files hold a client's other settings too.
        let is_for_mcp = baba_repo::path::name(file).contains("mcp");
        let idle = match evidence.carried(file).map(|()| servers(evidence, file)) {
            Ok(Ok(0)) => FILLER.at(file, "it declares no server"),
            Ok(Ok(_)) => {
                answer = Answer::holds(file, "its MCP servers have no credential written out");
                continue;
            }
            Ok(Err(fault)) if is_for_mcp || fault.flaw == &EXPOSED => return Answer::Fails(fault),
            Ok(Err(fault)) | Err(fault) => fault,
        };
        if is_for_mcp && answer == Answer::NotApplicable(None) {
            answer = Answer::NotApplicable(Some(idle));
        }
    }
    answer
}

/// How many sound ones the file declares.
fn servers(evidence: &Evidence<'_>, file: &str) -> Result<usize, Fault> {
    let data = evidence.data(file)?;
    let listed = SERVER_KEYS.iter().find_map(|key| data.get(key));
    // A plugin's file may list its servers at the top.
    let servers = listed.or(Some(&data).filter(|_| file.ends_with(".mcp.json")));
    let mut count = 0;
    for (name, server) in
        servers.into_iter().flat_map(entries).filter(|(_, server)| server.is_object())
    {
        if let Some(key) = literal_credential(server) {
            return Err(EXPOSED
                .at(file, format!("the server {} has {} written out", quoted(name), quoted(key))));
        }
        let is_given =
            |key: &&str| server.get(key).is_some_and(|value| value != "" && !value.is_null());
        if ADDRESS_KEYS.iter().any(is_given) {
            count += usize::from(
                !server["command"]
                    .as_str()
                    .is_some_and(|program| lists(": true false echo", program)),
            );
        } else if listed.is_some() && server.get("enabled").is_none() {
            return Err(MALFORMED.at(
                file,
                format!("the server {} has neither a command nor an address", quoted(name)),
            ));
        }
    }
    super::hygiene::leak(evidence, file).map_or(Ok(count), Err)
}

#[test]
fn a_blank_to_fill_in_is_no_literal() {
    let values = ["changethis", "CHANGE_ME", "'replace-me'", "tr0ub4dor"];
    assert_eq!(values.map(is_literal), [false, false, false, true]);
}

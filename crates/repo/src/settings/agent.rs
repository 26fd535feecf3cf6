//! `[agent]`: how `baba run` works. Only the user's own settings have it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct AgentSettings {
    /// The model's name at its provider.
    pub model: Option<String>,
    /// openrouter, openai, anthropic, gemini, ollama, llamacpp, vllm or compatible.
    pub provider: Option<String>,
    /// The provider's address, such as an OpenAI-compatible `/v1`.
    pub base_url: Option<String>,
    /// The environment variable that holds the key.
    pub key_variable: Option<String>,
    /// Dollars per million tokens, as IN,OUT or IN,OUT,CACHED, where the provider does not say.
    pub price: Option<String>,
    /// A cheaper model of the same provider, for summaries.
    pub compact_model: Option<String>,
    /// The most turns of a run.
    #[schemars(range(min = 1), extend("default" = 50))]
    pub max_turns: Option<u32>,
    /// The most that a run may cost, in dollars.
    #[schemars(extend("default" = 5))]
    pub max_cost: Option<f64>,
    /// The most tokens of context.
    #[schemars(range(min = 1), extend("default" = 200_000))]
    pub max_context: Option<u32>,
    /// The most tokens that the model may write in one turn.
    #[schemars(range(min = 1), extend("default" = 16_000))]
    pub max_turn_tokens: Option<u32>,
    /// A file of hooks in Claude Code's format, which run outside the sandbox.
    pub hooks: Option<String>,
    /// A file of MCP servers in the format of `.mcp.json`, which run outside the sandbox.
    pub mcp_config: Option<String>,
    /// More of our tools, or groups of them such as `refactor`, to offer the model.
    pub tools: Vec<String>,
    /// More files and folders that the sandbox may read.
    pub readable: Vec<String>,
    /// More folders that the sandbox may write.
    pub writable: Vec<String>,
    /// More environment variables that the sandbox gets.
    pub pass_env: Vec<String>,
}

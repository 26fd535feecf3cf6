//! The registry's tools, resources and prompt, in the protocol's terms.

use std::sync::Arc;

use baba_tools::{Effect, Toolbox, prompt, resources};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, GetPromptRequestParams,
    GetPromptResponse, GetPromptResult, Implementation, ListPromptsResult, ListResourcesResult,
    ListToolsResult, PaginatedRequestParams, Prompt, PromptArgument, PromptMessage,
    ReadResourceRequestParams, ReadResourceResponse, ReadResourceResult, Resource,
    ResourceContents, Role, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use tokio::sync::Semaphore;

const NAME: &str = "matryoshka-mcp";
const MARKDOWN: &str = "text/markdown";
/// Each call already uses every core, and holds a graph of its own.
const CALLS_AT_ONCE: u32 = 4;

type Context = RequestContext<RoleServer>;
type Paging = Option<PaginatedRequestParams>;

#[derive(Clone)]
pub struct Handler {
    toolbox: Arc<Toolbox>,
    turns: Arc<Semaphore>,
}

impl Handler {
    pub fn new(toolbox: Toolbox) -> Self {
        Self { toolbox: Arc::new(toolbox), turns: Arc::new(Semaphore::new(CALLS_AT_ONCE as usize)) }
    }

    /// So that no write is cut short when the client leaves.
    pub async fn until_idle(&self) {
        drop(self.turns.acquire_many(CALLS_AT_ONCE).await);
    }

    /// Runs `work` off the protocol's thread, unless it is cancelled while it waits for its turn.
    async fn work<T: Send + 'static>(
        &self,
        context: &Context,
        work: impl FnOnce(&Toolbox) -> T + Send + 'static,
    ) -> Result<T, ErrorData> {
        let turn = context.ct.run_until_cancelled(self.turns.clone().acquire_owned()).await;
        let turn = turn.ok_or_else(|| ErrorData::internal_error("cancelled", None))?;
        let toolbox = self.toolbox.clone();
        let done = tokio::task::spawn_blocking(move || {
            let _turn = turn;
            work(&toolbox)
        });
        done.await.map_err(|error| ErrorData::internal_error(error.to_string(), None))
    }
}

/// Every list fits one page, so no cursor is one of ours.
fn first_page(paging: Paging) -> Result<(), ErrorData> {
    match paging.and_then(|paging| paging.cursor).filter(|cursor| !cursor.is_empty()) {
        Some(_) => Err(ErrorData::invalid_params("there is no such cursor", None)),
        None => Ok(()),
    }
}

fn describe(tool: &baba_tools::Tool) -> Tool {
    let annotations = ToolAnnotations::new()
        .read_only(tool.effect == Effect::Reads)
        .destructive(matches!(tool.effect, Effect::Rewrites | Effect::Runs))
        .idempotent(tool.effect == Effect::Reads)
        .open_world(tool.effect == Effect::Runs);
    Tool::new(tool.name, tool.description, tool.schema()).with_annotations(annotations)
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        let offers =
            ServerCapabilities::builder().enable_prompts().enable_resources().enable_tools();
        ServerConfig::new(offers.build())
            .with_server_info(Implementation::new(NAME, env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(&self, paging: Paging, _: Context) -> Result<ListToolsResult, ErrorData> {
        first_page(paging)?;
        Ok(ListToolsResult::with_all_items(self.toolbox.tools().map(describe).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = self.toolbox.find(&request.name);
        let tool = tool.map_err(|error| ErrorData::invalid_params(error.to_string(), None))?;
        let arguments = request.arguments.unwrap_or_default();
        let outcome = self.work(&context, |toolbox| tool.call(toolbox.served(), arguments)).await?;
        let result = match outcome {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Err(error) => CallToolResult::error(vec![ContentBlock::text(error.to_string())]),
        };
        Ok(result.into())
    }

    async fn list_resources(
        &self,
        paging: Paging,
        _: Context,
    ) -> Result<ListResourcesResult, ErrorData> {
        first_page(paging)?;
        let describe = |resource: &resources::Resource| {
            Resource::new(resource.uri, resource.file)
                .with_description(resource.description)
                .with_mime_type(MARKDOWN)
        };
        Ok(ListResourcesResult::with_all_items(resources::ALL.iter().map(describe).collect()))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        context: Context,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let resource = resources::find(&request.uri).map_err(|error| {
            let uri = serde_json::json!({ "uri": request.uri });
            ErrorData::resource_not_found(error.to_string(), Some(uri))
        })?;
        let text = self.work(&context, |toolbox| resource.read(toolbox.served())).await?;
        let text = text.map_err(|error| ErrorData::internal_error(error.to_string(), None))?;
        let contents = ResourceContents::text(text, resource.uri).with_mime_type(MARKDOWN);
        Ok(ReadResourceResult::new(vec![contents]).into())
    }

    async fn list_prompts(
        &self,
        paging: Paging,
        _: Context,
    ) -> Result<ListPromptsResult, ErrorData> {
        first_page(paging)?;
        let arguments = prompt::ARGUMENTS.iter().map(|(name, description)| {
            PromptArgument::new(*name).with_description(*description).with_required(false)
        });
        let only = Prompt::new(prompt::NAME, Some(prompt::DESCRIPTION), Some(arguments.collect()));
        Ok(ListPromptsResult::with_all_items(vec![only]))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        _: Context,
    ) -> Result<GetPromptResponse, ErrorData> {
        let arguments = request.arguments.unwrap_or_default();
        let text = prompt::render(&request.name, arguments, self.toolbox.served())
            .map_err(|error| ErrorData::invalid_params(error.to_string(), None))?;
        let message = PromptMessage::new_text(Role::User, text);
        Ok(GetPromptResult::new(vec![message]).with_description(prompt::DESCRIPTION).into())
    }
}

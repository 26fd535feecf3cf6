//! JSON, with comments and trailing commas.

use baba_repo::plan::jsonc::JSONC;
use jsonc_parser::cst::{CstContainerNode, CstLeafNode, CstNode, CstRootNode};

use super::Fault;
use super::steps::{self, Step};
use super::value::{Given, Value};

pub(super) fn set(text: &str, steps: &[Step], given: &Given<'_>) -> Result<String, Fault> {
    let text = if text.trim().is_empty() { "{}\n" } else { text };
    let root = CstRootNode::parse(text, &JSONC).map_err(|error| Fault::Syntax {
        line: error.line_display(),
        cause: error.kind().to_string(),
    })?;
    let mut node = root.value().unwrap_or_else(|| root.object_value_or_set().into());
    for (depth, step) in steps.iter().enumerate() {
        let rest = || given.nested(steps, depth + 1);
        let inner = if let Some(object) = node.as_object() {
            let key = step.key(depth)?;
            let mut same = object.properties();
            same.retain(|property| property.decoded_name().as_deref() == Some(key));
            match &same[..] {
                [] => rest().map(|value| drop(object.append(key, value))).map(|()| None)?,
                [only] => only.value(),
                _ => return Err(steps::twice(depth, key)),
            }
        } else if let Some(list) = node.as_array() {
            let items = list.elements();
            let item = items.get(step.place(items.len(), depth)?).cloned();
            if item.is_none() {
                list.append(rest()?);
            }
            item
        } else {
            return Err(steps::single_value(depth));
        };
        let Some(inner) = inner else { return Ok(root.to_string()) };
        node = inner;
    }
    let value = given.in_place_of(node.as_string_lit().is_some());
    replace(node, value);
    Ok(root.to_string())
}

fn replace(node: CstNode, value: Value) -> Option<CstNode> {
    match node {
        CstNode::Container(CstContainerNode::Object(it)) => it.replace_with(value),
        CstNode::Container(CstContainerNode::Array(it)) => it.replace_with(value),
        CstNode::Leaf(CstLeafNode::StringLit(it)) => it.replace_with(value),
        CstNode::Leaf(CstLeafNode::NumberLit(it)) => it.replace_with(value),
        CstNode::Leaf(CstLeafNode::BooleanLit(it)) => it.replace_with(value),
        CstNode::Leaf(CstLeafNode::NullKeyword(it)) => it.replace_with(value),
        _ => None,
    }
}

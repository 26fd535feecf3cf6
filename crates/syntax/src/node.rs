//! Reading nodes. Nothing here recurses, since input can nest without end.

use tree_sitter::{Node, TreeCursor};

/// The text of `node`, in the `source` that it was parsed from.
pub fn text<'s>(node: Node<'_>, source: &'s str) -> &'s str {
    source.get(node.byte_range()).unwrap_or_default()
}

/// The line, from 1, on which `node` starts.
pub fn line(node: Node<'_>) -> usize {
    node.start_position().row + 1
}

/// The named children, without comments.
pub fn children(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    children_with(node, |_| ()).map(|((), child)| child)
}

/// The named children that fill `field`.
pub fn fields<'t>(node: Node<'t>, field: &str) -> impl Iterator<Item = Node<'t>> {
    children_with(node, TreeCursor::field_name)
        .filter_map(move |(name, child)| (name == Some(field)).then_some(child))
}

/// The first named child of a kind.
pub fn child_of_kind<'t>(node: Node<'t>, kind: &str) -> Option<Node<'t>> {
    children(node).find(|child| child.kind() == kind)
}

fn children_with<'t, T>(
    node: Node<'t>,
    read: impl Fn(&TreeCursor<'t>) -> T,
) -> impl Iterator<Item = (T, Node<'t>)> {
    let mut cursor = node.walk();
    let mut has_next = cursor.goto_first_child();
    let all = std::iter::from_fn(move || {
        let child = has_next.then(|| (read(&cursor), cursor.node()))?;
        has_next = cursor.goto_next_sibling();
        Some(child)
    });
    all.filter(|(_, child)| child.is_named() && (!child.is_extra() || child.is_error()))
}

/// `root` and every node below it, in source order.
pub fn descendants(root: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let mut cursor = root.walk();
    let mut has_next = true;
    std::iter::from_fn(move || {
        let node = has_next.then(|| cursor.node())?;
        if !cursor.goto_first_child() {
            while has_next && !cursor.goto_next_sibling() {
                has_next = cursor.goto_parent();
            }
        }
        Some(node)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Language, Limits, parse};

    #[test]
    fn children_leave_out_comments_and_punctuation() {
        let source = "[a, # note\n b]";
        let tree = parse(Language::Python, source, Limits::default()).unwrap();
        let list = descendants(tree.root_node()).find(|node| node.kind() == "list").unwrap();
        let found: Vec<_> = children(list).map(|node| (text(node, source), line(node))).collect();
        assert_eq!(found, [("a", 1), ("b", 2)]);
    }

    #[test]
    fn descendants_reach_the_bottom_of_a_deep_tree() {
        let source = format!("{}x{}", "(".repeat(50_000), ")".repeat(50_000));
        let limits = Limits {
            time: std::time::Duration::from_secs(60),
            open_brackets: usize::MAX,
            ..Limits::default()
        };
        let tree = parse(Language::Python, &source, limits).unwrap();
        let names = descendants(tree.root_node()).filter(|node| node.kind() == "identifier");
        assert_eq!(names.count(), 1);
    }
}

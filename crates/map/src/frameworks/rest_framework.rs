//! Django REST framework's routers, viewsets and API views.

use super::{Framework, Joining, django, last_segment};
use crate::Method::{self, Delete, Get, Patch, Post, Put};
use crate::code::{Expr, Function};
use crate::machine::{Call, Machine, Value};
use crate::routers::RouterId;

pub(super) static REST_FRAMEWORK: Framework = Framework {
    id: "django",
    packages: &["rest_framework", "rest_framework_extensions"],
    router_types: &[],
    joining: Joining::Slashed,
    function,
    method,
};

/// The same, for `trailing_slash=False`.
static WITHOUT_SLASH: Framework = Framework { joining: Joining::Trimmed, ..REST_FRAMEWORK };

/// A viewset's method, the word for it in the names of library classes, its verb, and whether it
/// is about one object.
const ACTIONS: [(&str, &str, Method, bool); 6] = [
    ("list", "List", Get, false),
    ("create", "Create", Post, false),
    ("retrieve", "Retrieve", Get, true),
    ("update", "Update", Put, true),
    ("partial_update", "Update", Patch, true),
    ("destroy", "Destroy", Delete, true),
];

fn function<'a>(machine: &mut Machine<'a>, path: &str, call: &Call<'a>) -> Option<Value> {
    match last_segment(path) {
        "format_suffix_patterns" => Some(call.arg(0)),
        name if name.ends_with("Router") => {
            let has_slash = call.option("trailing_slash") != Some(Value::Bool(false));
            Some(Value::Router(
                machine.router(if has_slash { &REST_FRAMEWORK } else { &WITHOUT_SLASH }, ""),
            ))
        }
        _ => None,
    }
}

/// What a view has, of its own and by inheritance.
#[derive(Default)]
struct View<'a> {
    methods: Vec<&'a Function>,
    library_bases: Vec<String>,
    allowed: Vec<Method>,
}

impl<'a> View<'a> {
    fn of(machine: &mut Machine<'a>, class: &Value) -> Self {
        let mut view = Self::default();
        let Value::Class(id) = machine.force(class) else { return view };
        view.methods =
            machine.inherited_methods(id).into_iter().map(|(_, method)| method).collect();
        for ancestor in machine.lineage(id) {
            if let Value::Library(path) = ancestor
                && path.starts_with("rest_framework")
            {
                view.library_bases.push(last_segment(&path).to_owned());
            }
        }
        let allowed = machine.member(class, "http_method_names");
        view.allowed = machine.methods(&allowed);
        view
    }

    fn defines(&self, name: &str) -> bool {
        self.methods.iter().any(|method| method.name == name)
    }

    fn inherits(&self, word: &str) -> bool {
        self.library_bases.iter().any(|base| match base.as_str() {
            "ModelViewSet" => true,
            "ReadOnlyModelViewSet" => matches!(word, "List" | "Retrieve"),
            base => base.contains(word),
        })
    }

    fn allows(&self, method: Method) -> bool {
        self.allowed.is_empty() || self.allowed.contains(&method)
    }
}

/// The methods that an API view answers; none for any other class.
pub(super) fn view_methods(machine: &mut Machine<'_>, class: &Value) -> Vec<Method> {
    let view = View::of(machine, class);
    if !view.library_bases.iter().any(|base| base.ends_with("APIView")) {
        return Vec::new();
    }
    let own = view.methods.iter().filter_map(|method| Method::verb(&method.name));
    let is_generic =
        |word| view.library_bases.iter().any(|it| it.ends_with("APIView") && it.contains(word));
    let generic = ACTIONS.iter().filter(|(_, word, ..)| is_generic(*word)).map(|action| action.2);
    own.chain(generic).filter(|&method| view.allows(method)).collect()
}

fn method<'a>(
    machine: &mut Machine<'a>,
    router: RouterId,
    name: &str,
    call: &Call<'a>,
) -> Option<Value> {
    if name != "register" {
        return (name == "get_urls").then_some(Value::Router(router));
    }
    let prefix = django::from_regex(&machine.text(&call.param(0, "prefix"))?);
    let class = call.param(1, "viewset");
    let view = View::of(machine, &class);
    let viewset = machine.controller(&class).or_else(|| call.site.args.get(1)?.dotted());
    let lookup = ["lookup_url_kwarg", "lookup_field"].into_iter().find_map(|name| {
        let field = machine.member(&class, name);
        machine.text(&field)
    });
    let detail = format!("{prefix}/<{}>", lookup.as_deref().unwrap_or("pk"));
    let base = |is_detail| if is_detail { &detail } else { &prefix };

    let mut routes = Vec::new();
    for (action, word, verb, is_detail) in ACTIONS {
        if view.defines(action) || view.inherits(word) {
            routes.push((verb, format!("{}/", base(is_detail)), action));
        }
    }
    for method in &view.methods {
        let Some(action) = method.decorators.iter().find(|it| it.name() == "action") else {
            continue;
        };
        let is_detail = matches!(action.option("detail"), Some(Expr::Bool(true)));
        let path = action.option("url_path").and_then(Expr::as_text).unwrap_or(&method.name);
        let path = format!("{}/{}/", base(is_detail), django::from_regex(path));
        let verbs = action.option("methods").map_or(vec![Get], |verbs| {
            verbs
                .items()
                .iter()
                .filter_map(|it| Method::verb(it.as_text().or(it.last_name())?))
                .collect()
        });
        routes.extend(verbs.into_iter().map(|verb| (verb, path.clone(), method.name.as_str())));
    }
    if routes.is_empty() {
        machine.route(router, &[Method::Any], &format!("{prefix}/"), viewset.clone(), call);
    }
    for (verb, path, action) in routes.into_iter().filter(|(verb, ..)| view.allows(*verb)) {
        let handler = viewset.as_ref().map(|viewset| format!("{viewset}.{action}"));
        machine.route(router, &[verb], &path, handler, call);
    }
    None
}

//! A quick look at a file's text, to decide whether it is worth parsing.
//!
//! It may be wrong in the file's favour. Nothing found here is reported unconfirmed.

use std::sync::LazyLock;

use baba_syntax::Language;
use regex::bytes::{Regex, RegexBuilder};

#[derive(Debug, Default)]
pub struct Outline {
    pub may_route: bool,
    /// It may declare a model or a controller without inheriting from one.
    pub may_declare: bool,
    /// A class, and a name in its list of bases.
    pub heirs: Vec<(String, String)>,
    /// A name, and the one that it stands for.
    pub aliases: Vec<(String, String)>,
    /// What a Go file adds to its package.
    pub declared: Vec<String>,
}

/// Whether a class of this name may be one of the libraries' bases for models and controllers.
pub fn may_be_ancestor(name: &str) -> bool {
    const ENDINGS: &[&str] = &["Model", "View", "ViewSet", "Resource", "Controller", "Pivot"];
    const NAMES: &[&str] = &[
        "Base",
        "DeclarativeBase",
        "DeclarativeBaseNoMeta",
        "ApplicationRecord",
        "API",
        "Metal",
        "User",
        "AbstractUser",
        "AbstractBaseUser",
        "AbstractBaseSession",
    ];
    NAMES.contains(&name) || ENDINGS.iter().any(|ending| name.ends_with(ending))
}

type Pattern = LazyLock<Option<Regex>>;

macro_rules! pattern {
    ($($part:literal)+) => {{
        static PATTERN: Pattern = LazyLock::new(|| {
            RegexBuilder::new(concat!($($part),+)).unicode(false).multi_line(true).build().ok()
        });
        PATTERN.as_ref()
    }};
}

struct Signs {
    routes: Option<&'static Regex>,
    declarations: Option<&'static Regex>,
    /// Matches a name followed by the names that it inherits from.
    headers: Option<&'static Regex>,
}

fn signs(language: Language) -> Signs {
    match language {
        Language::Python => Signs {
            routes: pattern!(
                r"urlpatterns *[+=:]|APIRouter|FastAPI|Flask\(|Blueprint\(|flask_restx|(Default|Simple)Router|\.route\("
                r"|include_router|register_blueprint|add_url_rule|add_api_route|add_resource"
                r"|@[\w.]+\.(get|post|put|patch|delete|head|options|api_route|websocket)\("
            ),
            declarations: pattern!(r"__table(name)?__|mapped_column|declarative_base"),
            headers: pattern!(r"class +\w+(\[[^\]\n]*\])? *\([^):]*"),
        },
        Language::JavaScript | Language::TypeScript | Language::Tsx => Signs {
            routes: pattern!(
                r#"['"](express|express-promise-router|hono|hono/(tiny|quick)|@hono/zod-openapi)['"]"#
                r#"|['"](fastify|fastify-plugin|koa|koa-router|@koa/router|@nestjs/core)['"]"#
                r#"|['"](mongoose|sequelize)['"]|\.define\(|Controller\(|etGlobalPrefix"#
                r#"|([aA]pp|[rR]outer|[rR]outes?|server|fastify)\s*\.(get|post|put|patch|delete|all|use|route)[(<]"#
            ),
            declarations: pattern!(
                r#"['"](zod|drizzle-orm/|typeorm|@mikro-orm/|sequelize|@nestjs/mongoose)"#
                r"|z\s*\.(object|strictObject|looseObject)\(|const \w+ = \w+\s*\.(extend|pick|omit|partial|merge)\("
                r#"|[tT]able\(\s*['"]"#
            ),
            headers: None,
        },
        Language::Go => Signs {
            routes: pattern!(
                r"gin\.(Default|New|Engine|RouterGroup|IRoute)|echo\.(New\(|Echo|Group)|NewRouter\("
                r"|chi\.(Router|Mux|NewMux)|fiber\.(New\(|App|Router)|mux\.Router|ServeMux"
                r#"|\.(HandleFunc|GET|POST|PUT|PATCH|DELETE)\(|\.(Handle|Mount)\([^)]*,|\.(Group|Route)\(""#
            ),
            declarations: pattern!(r#"gorm:\\?"|gorm\.Model|[` ]db:"|bun:"|AutoMigrate\("#),
            headers: None,
        },
        Language::Rust => Signs {
            routes: pattern!(
                r"Router\b|ServiceConfig|App::new|web::(scope|resource)|\.nest\("
                r"|#\[(actix_web::)?(get|post|put|patch|delete|head|options|route)\("
            ),
            declarations: pattern!(
                           r"FromRow|Queryable|Insertable|Selectable|AsChangeset|Identifiable|DeriveEntityModel"
            r"|query_(file_)?as(_unchecked)?!"
                       ),
            headers: None,
        },
        Language::Ruby => Signs {
            routes: pattern!(r"routes\.(draw|append|prepend)"),
            declarations: pattern!(r"Mongoid::Document"),
            headers: pattern!(r"class +[\w:]+ *< *[\w:]+"),
        },
        Language::Php => Signs {
            routes: pattern!(r"Route::|withRouting"),
            declarations: pattern!(r"class \w+Controller|Authenticatable"),
            headers: pattern!(r"class +\w+\s+extends\s+[\w\\]+"),
        },
        Language::Java => Signs {
            routes: pattern!(r"@(Rest)?Controller"),
            declarations: pattern!(r"@([\w.]+\.)?(Entity|Document|Table)\b"),
            headers: None,
        },
    }
}

impl Outline {
    pub fn of(language: Language, text: &str) -> Self {
        let signs = signs(language);
        let shows = |sign: Option<&Regex>| sign.is_some_and(|it| it.is_match(text.as_bytes()));
        let mut outline = Self {
            may_route: shows(signs.routes),
            may_declare: shows(signs.declarations),
            ..Self::default()
        };
        let (mut seen, mut quotes) = (0, 0);
        for header in signs.headers.iter().flat_map(|it| it.find_iter(text.as_bytes())) {
            let before = text.get(seen..header.start()).unwrap_or_default();
            (seen, quotes) = (header.start(), quotes + before.matches(r#"""""#).count());
            // Comments and docstrings are full of examples. A header at the margin always counts.
            let lead = before.trim_end_matches([' ', '\t']);
            let starts_line = lead.is_empty() || lead.ends_with('\n');
            let is_quoted = quotes % 2 == 1 && lead.len() < before.len();
            let is_example = language == Language::Python && (!starts_line || is_quoted);
            if !is_example {
                outline.add_header(text.get(header.range()).unwrap_or_default());
            }
        }
        if !outline.heirs.is_empty() {
            outline.add_aliases(text);
        }
        if language == Language::Go {
            outline.declared = go_declarations(text);
        }
        outline
    }

    fn add_header(&mut self, header: &str) {
        let split = header.split_once(['(', '<']).or_else(|| header.split_once("extends"));
        let Some((name, bases)) = split else { return };
        let name = name.split('[').next().and_then(|name| words(name).last()).unwrap_or_default();
        // What follows `=` is a keyword's value, such as a metaclass.
        let bases = bases.split('=').next().unwrap_or_default();
        self.heirs.extend(words(bases).take(32).map(|base| (name.to_owned(), base.to_owned())));
    }

    /// `import Model as Parent`.
    fn add_aliases(&mut self, text: &str) {
        for (at, _) in text.match_indices(" as ") {
            let original = text[..at].rsplit(is_separator).next().unwrap_or_default();
            if original.starts_with(char::is_uppercase) {
                self.aliases.push((first_word(&text[at + 4..]).to_owned(), original.to_owned()));
            }
        }
    }
}

fn is_separator(character: char) -> bool {
    !character.is_alphanumeric() && character != '_'
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(is_separator).filter(|word| !word.is_empty())
}

fn first_word(text: &str) -> &str {
    words(text).next().unwrap_or_default()
}

/// Top-level names, with methods as `Type.Method`.
fn go_declarations(text: &str) -> Vec<String> {
    let mut names = Vec::new();
    let mut is_in_group = false;
    for line in text.lines() {
        match line.split_once(' ') {
            _ if line.starts_with(')') => is_in_group = false,
            Some(("var" | "const" | "type", rest)) if rest.starts_with('(') => is_in_group = true,
            Some(("func", rest)) if rest.starts_with('(') => {
                let (receiver, rest) = rest.split_once(')').unwrap_or_default();
                let owner = receiver.split('[').next().and_then(|it| words(it).last());
                names.push(format!("{}.{}", owner.unwrap_or_default(), first_word(rest)));
            }
            Some(("var" | "const" | "type" | "func", rest)) => names.push(first_word(rest).into()),
            _ if is_in_group
                && !line.starts_with("\t\t")
                && !line.trim_start().starts_with('/') =>
            {
                names.push(first_word(line).into());
            }
            _ => {}
        }
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pattern_compiles() {
        for language in Language::all() {
            let signs = signs(language);
            assert!(signs.routes.is_some() && signs.declarations.is_some(), "{language:?}");
            let inherits = matches!(language, Language::Python | Language::Ruby | Language::Php);
            assert_eq!(signs.headers.is_some(), inherits, "{language:?}");
        }
    }
}

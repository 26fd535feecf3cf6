//! The libraries that we know, and how to tell that a project uses one.

use baba_repo::{Role, path};

use self::Kind::*;
use crate::Ecosystem::{self, *};
use crate::Project;
use crate::folder::Folder;
use crate::project::Scope;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A web framework that brings its own ORM, templates and layout.
    Monolith,
    Server,
    /// A UI framework with routing and a server of its own.
    MetaFramework,
    Ui,
    Styling,
    Orm,
    Migrations,
    Validation,
    Database,
    Auth,
    TestRunner,
    BrowserTests,
}

impl Kind {
    pub fn is_framework(self) -> bool {
        matches!(self, Monolith | Server | MetaFramework | Ui)
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct Library {
    /// Lower case.
    pub id: &'static str,
    pub title: &'static str,
    pub kind: Kind,
    /// Package names by ecosystem, separated by spaces. A final `*` matches any ending.
    packages: &'static [(Ecosystem, &'static str)],
}

const fn library(
    kind: Kind,
    id: &'static str,
    title: &'static str,
    packages: &'static [(Ecosystem, &'static str)],
) -> Library {
    Library { id, title, kind, packages }
}

/// Cargo features appear as `crate/feature`, and what a reader infers from files as `(name)`.
#[rustfmt::skip]
pub const LIBRARIES: &[Library] = &[
    library(Monolith, "django", "Django", &[(Python, "django")]),
    library(Monolith, "rails", "Rails", &[(Ruby, "rails railties")]),
    library(Monolith, "laravel", "Laravel", &[(Php, "laravel/framework")]),
    library(Monolith, "symfony", "Symfony", &[(Php, "symfony/framework-bundle")]),
    library(Monolith, "wordpress", "WordPress", &[(Php, "roots/wordpress johnpbloch/wordpress")]),
    library(Monolith, "drupal", "Drupal", &[(Php, "drupal/core*")]),
    library(Monolith, "hanami", "Hanami", &[(Ruby, "hanami")]),
    library(Server, "drf", "Django REST framework", &[(Python, "djangorestframework")]),
    library(Server, "fastapi", "FastAPI", &[(Python, "fastapi fastapi-slim")]),
    library(Server, "flask", "Flask", &[(Python, "flask")]),
    library(Server, "nestjs", "NestJS", &[(Node, "@nestjs/core @nestjs/common")]),
    library(Server, "express", "Express", &[(Node, "express")]),
    library(Server, "hono", "Hono", &[(Node, "hono")]),
    library(Server, "fastify", "Fastify", &[(Node, "fastify")]),
    library(Server, "koa", "Koa", &[(Node, "koa")]),
    library(Server, "gin", "Gin", &[(Go, "github.com/gin-gonic/gin")]),
    library(Server, "chi", "chi", &[(Go, "github.com/go-chi/chi")]),
    library(Server, "echo", "Echo", &[(Go, "github.com/labstack/echo")]),
    library(Server, "fiber", "Fiber", &[(Go, "github.com/gofiber/fiber")]),
    library(Server, "gorilla", "gorilla/mux", &[(Go, "github.com/gorilla/mux")]),
    library(Server, "axum", "axum", &[(Rust, "axum")]),
    library(Server, "actix", "Actix Web", &[(Rust, "actix-web")]),
    library(Server, "rocket", "Rocket", &[(Rust, "rocket")]),
    library(Server, "sinatra", "Sinatra", &[(Ruby, "sinatra")]),
    library(Server, "spring", "Spring", &[(Jvm, "spring-boot* spring-web* org.springframework.boot")]),
    library(MetaFramework, "nextjs", "Next.js", &[(Node, "next")]),
    library(MetaFramework, "nuxt", "Nuxt", &[(Node, "nuxt")]),
    library(MetaFramework, "sveltekit", "SvelteKit", &[(Node, "@sveltejs/kit")]),
    library(MetaFramework, "remix", "Remix", &[(Node, "@remix-run/react")]),
    library(MetaFramework, "astro", "Astro", &[(Node, "astro")]),
    library(MetaFramework, "jekyll", "Jekyll", &[(Ruby, "jekyll")]),
    library(Ui, "react", "React", &[(Node, "react")]),
    library(Ui, "vue", "Vue", &[(Node, "vue nuxt")]),
    library(Ui, "svelte", "Svelte", &[(Node, "svelte @sveltejs/kit")]),
    library(Ui, "angular", "Angular", &[(Node, "@angular/core")]),
    library(Ui, "solid", "Solid", &[(Node, "solid-js")]),
    library(Styling, "tailwind", "Tailwind", &[(Node, "tailwindcss @nuxtjs/tailwindcss"), (Ruby, "tailwindcss-rails")]),
    library(Orm, "django-orm", "Django ORM", &[(Python, "django")]),
    library(Orm, "sqlmodel", "SQLModel", &[(Python, "sqlmodel")]),
    library(Orm, "sqlalchemy", "SQLAlchemy", &[(Python, "sqlalchemy flask-sqlalchemy")]),
    library(Orm, "prisma", "Prisma", &[(Node, "@prisma/client prisma")]),
    library(Orm, "drizzle", "Drizzle", &[(Node, "drizzle-orm")]),
    library(Orm, "typeorm", "TypeORM", &[(Node, "typeorm")]),
    library(Orm, "sequelize", "Sequelize", &[(Node, "sequelize")]),
    library(Orm, "mongoose", "Mongoose", &[(Node, "mongoose")]),
    library(Orm, "gorm", "GORM", &[(Go, "gorm.io/gorm github.com/jinzhu/gorm")]),
    library(Orm, "diesel", "Diesel", &[(Rust, "diesel")]),
    library(Orm, "seaorm", "SeaORM", &[(Rust, "sea-orm")]),
    library(Orm, "sqlx", "SQLx", &[(Rust, "sqlx"), (Go, "github.com/jmoiron/sqlx")]),
    library(Orm, "activerecord", "Active Record", &[(Ruby, "rails activerecord")]),
    library(Orm, "eloquent", "Eloquent", &[(Php, "laravel/framework illuminate/database")]),
    library(Orm, "doctrine", "Doctrine", &[(Php, "doctrine/orm")]),
    library(Orm, "jpa", "JPA", &[(Jvm, "spring-boot-starter-data-jpa spring-data-jpa hibernate-core")]),
    library(Migrations, "alembic", "Alembic", &[(Python, "alembic")]),
    library(Migrations, "flask-migrate", "Flask-Migrate", &[(Python, "flask-migrate")]),
    library(Migrations, "flyway", "Flyway", &[(Jvm, "flyway-core spring-boot-starter-flyway")]),
    library(Validation, "pydantic", "Pydantic", &[(Python, "pydantic")]),
    library(Validation, "zod", "Zod", &[(Node, "zod")]),
    library(Database, "postgresql", "PostgreSQL", &[
        (Python, "psycopg* asyncpg pg8000"), (Node, "pg postgres @neondatabase/serverless @vercel/postgres"),
        (Go, "github.com/lib/pq github.com/jackc/pgx gorm.io/driver/postgres"), (Ruby, "pg"), (Jvm, "postgresql"),
        (Rust, "postgres tokio-postgres sqlx/postgres diesel/postgres diesel-async/postgres sea-orm/sqlx-postgres"),
    ]),
    library(Database, "mysql", "MySQL", &[
        (Python, "mysqlclient pymysql aiomysql asyncmy mysql-connector*"), (Node, "mysql mysql2 @planetscale/database"),
        (Go, "github.com/go-sql-driver/mysql gorm.io/driver/mysql"), (Ruby, "mysql2 trilogy"),
        (Jvm, "mysql-connector* mariadb-java-client"), (Rust, "mysql sqlx/mysql diesel/mysql sea-orm/sqlx-mysql"),
    ]),
    library(Database, "sqlite", "SQLite", &[
        (Python, "aiosqlite"), (Node, "sqlite3 better-sqlite3 @libsql/client"), (Ruby, "sqlite3"), (Jvm, "sqlite-jdbc"),
        (Go, "github.com/mattn/go-sqlite3 modernc.org/sqlite gorm.io/driver/sqlite github.com/glebarez/sqlite"),
        (Rust, "rusqlite sqlx/sqlite diesel/sqlite sea-orm/sqlx-sqlite"),
    ]),
    library(Database, "mongodb", "MongoDB", &[
        (Python, "pymongo motor"), (Node, "mongodb mongoose"), (Go, "go.mongodb.org/mongo-driver"),
        (Rust, "mongodb"), (Ruby, "mongoid"), (Jvm, "spring-boot-starter-data-mongodb"),
    ]),
    library(Auth, "next-auth", "NextAuth", &[(Node, "next-auth @auth/*")]),
    library(Auth, "clerk", "Clerk", &[(Node, "@clerk/*")]),
    library(Auth, "supabase", "Supabase", &[(Node, "@supabase/* @nuxtjs/supabase"), (Python, "supabase")]),
    library(Auth, "passport", "Passport", &[(Node, "passport @nestjs/passport")]),
    library(Auth, "allauth", "django-allauth", &[(Python, "django-allauth")]),
    library(Auth, "flask-login", "Flask-Login", &[(Python, "flask-login")]),
    library(Auth, "devise", "Devise", &[(Ruby, "devise")]),
    library(Auth, "sanctum", "Sanctum", &[(Php, "laravel/sanctum")]),
    library(Auth, "spring-security", "Spring Security", &[(Jvm, "spring-boot-starter-security spring-security-web")]),
    library(Auth, "jwt", "JWT", &[
        (Python, "pyjwt python-jose flask-jwt-extended djangorestframework-simplejwt"),
        (Node, "jsonwebtoken jose express-jwt @nestjs/jwt @fastify/jwt"), (Rust, "jsonwebtoken"), (Ruby, "jwt"),
        (Go, "github.com/golang-jwt/jwt github.com/dgrijalva/jwt-go"), (Jvm, "jjwt* java-jwt"),
        (Php, "firebase/php-jwt tymon/jwt-auth"),
    ]),
    library(TestRunner, "pytest", "pytest", &[(Python, "pytest pytest-* (pytest)")]),
    library(TestRunner, "django-test", "manage.py test", &[(Python, "(django-test)")]),
    library(TestRunner, "unittest", "unittest", &[(Python, "(unittest)")]),
    library(TestRunner, "bun-test", "bun test", &[(Node, "(bun-test)")]),
    library(TestRunner, "vitest", "vitest", &[(Node, "vitest")]),
    library(TestRunner, "jest", "jest", &[(Node, "jest")]),
    library(TestRunner, "mocha", "mocha", &[(Node, "mocha")]),
    library(TestRunner, "karma", "karma", &[(Node, "karma")]),
    library(TestRunner, "node-test", "node --test", &[(Node, "(node-test)")]),
    library(TestRunner, "go-test", "go test", &[(Go, "(toolchain)")]),
    library(TestRunner, "cargo-test", "cargo test", &[(Rust, "(toolchain)")]),
    library(TestRunner, "rspec", "rspec", &[(Ruby, "rspec rspec-rails rspec-core")]),
    library(TestRunner, "minitest", "minitest", &[(Ruby, "(minitest)")]),
    library(TestRunner, "pest", "pest", &[(Php, "pestphp/pest")]),
    library(TestRunner, "phpunit", "phpunit", &[(Php, "phpunit/phpunit")]),
    library(TestRunner, "junit", "junit", &[(Jvm, "junit* spring-boot-starter-test spring-boot-starter-webmvc-test")]),
    library(BrowserTests, "playwright", "Playwright", &[(Node, "@playwright/test")]),
    library(BrowserTests, "cypress", "Cypress", &[(Node, "cypress")]),
];

/// Files that name the database when no driver does, and the word before the engine's name.
const DATABASE_SETTINGS: &[(&str, &str)] = &[
    ("schema.prisma", "provider"),
    ("drizzle.config.ts", "dialect"),
    ("settings.py", "django.db.backends."),
    ("base.py", "django.db.backends."),
    (".env.example", "DB_CONNECTION"),
];

impl Library {
    fn scope_in<'p>(&self, project: &'p Project) -> Option<&'p Scope> {
        let own = self.packages.iter().filter(|(ecosystem, _)| *ecosystem == project.ecosystem);
        let scopes = own.flat_map(|(_, names)| names.split(' ')).filter_map(|name| {
            let Some(stem) = name.strip_suffix('*') else { return project.dependencies.get(name) };
            let from_stem = project.dependencies.range(stem.to_owned()..);
            from_stem.take_while(|(found, _)| found.starts_with(stem)).map(|(_, scope)| scope).min()
        });
        scopes.min()
    }
}

pub(crate) fn used_by(project: &Project, folder: &mut Folder<'_>) -> Vec<&'static Library> {
    let sources = || folder.snapshot.under(folder.dir).filter(|file| file.role == Role::Source);
    let has_components = || {
        let is_component =
            |file| matches!(path::extension(file), "jsx" | "tsx" | "vue" | "svelte" | "astro");
        // Below a workspace's root, most components are its members'.
        let own = ["src", "app", "pages", "components"].map(|name| path::join(folder.dir, name));
        let is_own = |file: &str| {
            !project.is_workspace || own.iter().any(|dir| path::strip(file, dir).is_some())
        };
        sources().any(|file| is_component(&file.path) && is_own(&file.path))
    };
    let mut used: Vec<&'static Library> = Vec::new();
    for library in LIBRARIES {
        let is_application =
            used.iter().any(|found| found.kind.is_framework() || found.kind == Orm);
        // What only the tests or the docs need says nothing about the product.
        let counts = library.scope_in(project).is_some_and(|scope| match library.kind {
            _ if *scope == Scope::Runtime => true,
            TestRunner | BrowserTests => true,
            MetaFramework | Ui => has_components(),
            Styling | Migrations => is_application || project.ecosystem == Node,
            // Bundled front ends list everything for development.
            Orm | Auth | Validation => is_application && project.ecosystem == Node,
            Database => is_application && !used.iter().any(|found| found.kind == Database),
            Monolith | Server => false,
        });
        if counts {
            used.push(library);
        }
    }
    if used.iter().any(|found| found.kind == Orm)
        && !used.iter().any(|found| found.kind == Database)
    {
        used.extend(configured_database(folder));
    }
    used
}

fn configured_database(folder: &Folder<'_>) -> Option<&'static Library> {
    let sources = folder.snapshot.under(folder.dir).filter(|file| file.role == Role::Source);
    let mut settings = sources.filter_map(|file| {
        let (_, key) = DATABASE_SETTINGS.iter().find(|(name, _)| *name == file.name())?;
        Some((folder.snapshot.read(&file.path).ok()?, *key))
    });
    settings.find_map(|(text, key)| {
        let live = text.lines().filter(|line| !line.trim_start().starts_with(['#', '/']));
        live.filter_map(|line| line.split_once(key)).find_map(|(_, value)| {
            let value = value.replace("pgsql", "postgresql").replace("mariadb", "mysql");
            LIBRARIES.iter().find(|library| library.kind == Database && value.contains(library.id))
        })
    })
}

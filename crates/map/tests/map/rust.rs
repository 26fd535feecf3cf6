use crate::project::{app, map, map_apps};

#[test]
fn axum_nests_across_modules_and_crates() {
    map_apps(&[app("", "sky-watch", "axum")], r#"
--- src/main.rs
use axum::Router;
const ROOT: &str = "/api";
#[tokio::main]
async fn main() {
    let mut app = Router::<()>::new().nest(&format!("{ROOT}/v1"), sky_watch::web::routes().unwrap());
    app = app.merge(inner::routes()).layer(trace());
}
mod inner {
    use axum::{routing::*, Router};
    pub fn routes() -> Router { Router::new().route("/up", any(|| async {})) }
}
#[cfg(test)]
mod tests {
    fn app() -> axum::Router { axum::Router::new().route("/probe", axum::routing::get(probe)) }
}
--- src/lib.rs
pub mod web;
--- src/web/mod.rs
mod stars;
pub use self::stars::Stars;
pub fn routes() -> Result<axum::Router> {
    let stars = Stars::routes();
    Ok(axum::Router::new().nest("/stars", stars))
}
--- src/web/stars.rs
use axum::{Router, routing::{self, get}};
pub struct Stars;
impl Stars {
    pub fn routes() -> Router {
        let router = Router::new()
            .route("/", get(list).post(add).layer(limit()))
            .route("/{id}", routing::delete(remove));
        router
    }
}
async fn list() {}
async fn add() {}
async fn remove() {}
"#)
    .routes("ANY /up, GET /api/v1/stars, POST /api/v1/stars, DELETE /api/v1/stars/{id}")
    .controllers("list, add, remove");
}

#[test]
fn actix_scopes_hold_services_resources_and_configurations() {
    map(r#"
--- src/main.rs
use actix_web::{web, App, HttpServer};
use crate::routes::{moons, tides};
fn main() {
    HttpServer::new(move || {
        App::new().wrap(log()).service(web::scope("/api").configure(moons::configure).service(tides))
    });
}
--- src/routes/mod.rs
pub mod moons;
mod tides;
pub use tides::*;
--- src/routes/tides.rs
#[actix_web::route("/tides", method = "GET", method = "HEAD")]
pub async fn tides() {}
--- src/routes/moons.rs
use actix_web::*;
pub fn configure(config: &mut web::ServiceConfig) {
    config.service(web::resource("/moons").route(web::put().to(name))).service((phase,));
}
/// Not #[get("/comment")].
#[get("/phase")]
async fn phase() {}
async fn name() {}
"#)
    .routes("GET /api/tides, HEAD /api/tides, PUT /api/moons, GET /api/phase")
    .controllers("tides, phase, name");
}

#[test]
fn structs_are_models_by_derive_or_query() {
    map(r#"
--- src/lib.rs
#[derive(Clone, sea_orm::DeriveEntityModel)]
pub struct Model {}
#[cfg_attr(feature = "db", derive(Queryable))]
struct Comet {}
struct Orbit {}
#[derive(Debug)]
struct Plain {}
async fn load() { sqlx::query_as!(Orbit, "select 1").fetch_one(db).await?; }
#[cfg(test)]
#[derive(FromRow)]
struct Probe {}
"#)
    .models("seaorm Model, diesel Comet, sqlx Orbit");
}

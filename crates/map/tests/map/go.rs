use crate::project::{Mapped, app, map_apps};

fn map(listing: &str) -> Mapped {
    map_apps(
        &[app("", "example.org/farm", "go")],
        &format!("\n--- go.mod\nmodule example.org/farm{listing}"),
    )
}

#[test]
fn gin_groups_pass_through_packages_fields_and_interfaces() {
    map(r#"
--- main.go
package main
import (
	"github.com/gin-gonic/gin"
	"example.org/farm/barn"
)
type Server struct { api *gin.RouterGroup; modules []Module }
func (s *Server) routes() {
	barn.Register(s.api.Group("/barn"))
	for _, module := range s.modules { module.Attach(s.api) }
}
func main() {
	engine := gin.New()
	s := &Server{api: engine.Group(root + "/v1")}
	s.routes()
}
--- paths.go
package main
const (
	root = "/api"
)
--- barn/routes.go
package barn
import ("net/http"; "github.com/gin-gonic/gin")
func Register(r gin.IRouter) {
	r.GET("", auth(), list)
	r.Handle(http.MethodPut, "/:id", list)
}
func (h *Hens) Attach(r *gin.RouterGroup) { r.Any("/hens", h.Count) }
--- barn/handlers.go
package barn
type Hens struct{}
func (h *Hens) Count(c *gin.Context) {}
func list(c *gin.Context) { c.Get("/not-a-route") }
"#)
    .routes("GET /api/v1/barn, PUT /api/v1/barn/:id, ANY /api/v1/hens")
    .controllers("list, Hens");
}

#[test]
fn chi_nests_closures_and_mounts_methods() {
    map(r#"
--- main.go
package main
import "github.com/go-chi/chi/v5"
type goats struct{}
type app struct{ *chi.Mux }
func (g goats) Routes() chi.Router {
	r := chi.NewRouter()
	r.With(auth).Delete("/{id}", nil)
	return r
}
func main() {
	a := app{chi.NewRouter()}
	a.Route("/v1", func(r chi.Router) {
		r.Group(func(r chi.Router) { r.Method("PUT", "/gate", nil) })
		r.Mount("/goats", goats{}.Routes())
	})
}
"#)
    .routes("PUT /v1/gate, DELETE /v1/goats/{id}");
}

#[test]
fn net_http_strips_prefixes_and_reads_tables() {
    map(r#"
--- main.go
package main
import "net/http"
func main() {
	api := http.NewServeMux()
	for _, route := range []struct{ pattern string; run http.HandlerFunc }{{"GET /pigs/{id}", nil}, {pattern: "POST /pigs"}} {
		api.HandleFunc(route.pattern, route.run)
	}
	http.Handle("/api/", http.StripPrefix("/api", logged(api)))
	http.HandleFunc("GET example.org/{$}", home)
	http.Get("/remote")
}
func logged(next http.Handler) http.Handler { return http.HandlerFunc(func(w W, r *R) {}) }
"#)
    .routes("GET /api/pigs/{id}, POST /api/pigs, GET /");
}

#[test]
fn echo_fiber_and_gorilla_have_their_own_groups() {
    map(r#"
--- main.go
package main
import (
	web "github.com/labstack/echo/v4"
	"github.com/gofiber/fiber/v2"
	"github.com/gorilla/mux"
)
func a() { e := web.New(); e.Group("/e", auth).POST("/hay", bale, auth) }
func b(app *fiber.App) { app.Group("/f").Get("/oats", feed) }
func c() {
	r := mux.NewRouter().StrictSlash(true).PathPrefix("/g").Subrouter()
	r.HandleFunc("/rye", sow).Methods("GET", "PUT")
	r.Methods("POST").Path("/corn").HandlerFunc(reap)
}
"#)
    .routes("POST /e/hay, GET /f/oats, GET /g/rye, PUT /g/rye, POST /g/corn")
    .handlers("bale, feed, sow, sow, reap");
}

#[test]
fn structs_are_models_by_tag_embedding_or_migration() {
    map(r#"
--- store.go
package store
import "gorm.io/gorm"
type (
	Base struct { ID uint `gorm:"primaryKey"` }
	Cow struct { Base }
	Milk struct { Litres int `json:"litres" db:"litres"` }
	Reply struct { Text string `json:"text"` }
)
func migrate(db *gorm.DB) { db.AutoMigrate(&Field{}) }
--- field.go
package store
type Field struct { Acres int }
"#)
    .models("gorm Cow, sqlx Milk, gorm Field");
}

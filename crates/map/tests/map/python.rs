use crate::project::map;

#[test]
fn django_applies_every_kind_of_include() {
    map(r#"
--- src/site/settings.py
STAFF_URL = "staff/"
--- src/site/urls.py
from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.urls import include, path, re_path
from zoo import urls as zoo_urls, views
from zoo.keepers import urlpatterns as keepers

extra = [path("map/", views.Plan.as_view())]
urlpatterns = [
    path("", views.home),
    path("zoo/", include(zoo_urls)),
    path("park/", include(("zoo.urls", "zoo"), namespace="park")),
    path("v<int:n>/", include([path("a/", login_required(views.home)), *extra])),
    path(settings.STAFF_URL, include(keepers)),
    path("accounts/", include("allauth.urls")),
]
if settings.DEBUG:
    urlpatterns += [re_path(r"^old/(?P<slug>[\w-]+)\.html$", views.feed)]
--- src/zoo/__init__.py

--- src/zoo/urls.py
from django import urls
urlpatterns = [urls.path("cages/<int:pk>/", print)]
--- src/zoo/keepers.py
from django.urls import path
from .views import *
urlpatterns = [path("rota/", home)]
--- src/zoo/views.py
from django.views import generic
from django.views.decorators.http import require_POST
def home(request): ...
@require_POST
def feed(request): ...
def helper(): ...
class Plan(generic.TemplateView): ...
"#)
    .routes(
        "ANY /, ANY /zoo/cages/<int:pk>/, ANY /park/cages/<int:pk>/, ANY /v<int:n>/a/
        ANY /v<int:n>/map/, ANY /staff/rota/, POST /old/<slug>.html",
    )
    .controllers("home, feed, Plan");
}

#[test]
fn rest_framework_routers_expand_their_viewsets() {
    map(r#"
--- urls.py
from django.urls import include, path
from rest_framework import routers
import api
router = routers.DefaultRouter()
router.register(r"owls", api.Owls, basename="owl")
router.register("nests", api.Nests)
urlpatterns = [path("api/", include(router.urls)), path("eggs/", api.Eggs.as_view())]
--- api.py
from rest_framework import generics, mixins, viewsets
from rest_framework.decorators import action
class Owls(viewsets.ReadOnlyModelViewSet):
    lookup_field = "ring"
    @action(detail=True, methods=["post"], url_path="set-free")
    def release(self, request, ring): ...
class Nests(mixins.DestroyModelMixin, viewsets.GenericViewSet):
    def create(self, request): ...
class Eggs(generics.ListCreateAPIView): ...
"#)
    .routes(
        "GET /api/owls/, GET /api/owls/<ring>/, POST /api/owls/<ring>/set-free/
        POST /api/nests/, DELETE /api/nests/<pk>/, GET /eggs/, POST /eggs/",
    )
    .controllers("Owls, Nests, Eggs");
}

#[test]
fn fastapi_follows_settings_reexports_loops_and_factories() {
    map(r#"
--- mill/config.py
from functools import lru_cache
from pydantic_settings import BaseSettings
class Settings(BaseSettings):
    root: str = "/api"
@lru_cache
def settings():
    return Settings()
--- mill/__init__.py

--- mill/main.py
import fastapi
from . import web
from .config import settings
def build():
    app = fastapi.FastAPI()
    for router, name in [(web.flour, "flour"), (web.crud("sacks"), "store")]:
        app.include_router(router, prefix=f"{settings().root}/{name}")
    web.attach(app)
    return app
app = build()
--- mill/web/__init__.py
from .grain import router as flour, crud, attach
--- mill/web/grain.py
from fastapi import APIRouter
router = APIRouter()
cache = {}
@router.api_route("/{id}", methods=["PUT", "PATCH"])
def change(id):
    """@router.get("/docstring")"""
    return cache.get("/not-a-route")
def crud(name):
    made = APIRouter(prefix="/" + name)
    made.add_api_route("/", change)
    return made
def attach(app):
    @app.get(path="/up")
    def up(): ...
"#)
    .routes("PUT /api/flour/{id}, PATCH /api/flour/{id}, GET /api/store/sacks/, GET /up")
    .controllers("change, up");
}

#[test]
fn a_prefix_that_only_running_reveals_is_marked() {
    map(r#"
--- main.py
import os
from fastapi import APIRouter
secret = APIRouter(prefix=os.environ["ROOT"])
usual = APIRouter(prefix=os.getenv("ROOT", "/v1"))
@secret.get("/a")
@usual.get("/a")
def a(): ...
"#)
    .routes("GET /…/a, GET /v1/a");
}

#[test]
fn flask_registration_overrides_a_blueprints_prefix() {
    map(r#"
--- inn/__init__.py
from flask import Flask
from flask_restful import Api
app = Flask(__name__)
from inn import pages, rooms
rooms.outer.register_blueprint(rooms.inner)
app.register_blueprint(rooms.outer, url_prefix="/new")
Api(app, prefix="/api").add_resource(rooms.Key, "/keys", "/keys/<id>")
app.add_url_rule("/bar", view_func=rooms.Bar.as_view("bar"))
--- inn/pages.py
from inn import app
@app.route("/")
def index(): ...
--- inn/rooms.py
from flask import Blueprint
from flask.views import MethodView
from flask_restful import Resource
outer = Blueprint("outer", __name__, url_prefix="/old")
inner = Blueprint("inner", __name__, url_prefix="/beds")
@inner.delete("/<int:id>")
def remove(id): ...
class Key(Resource):
    def put(self): ...
class Bar(MethodView):
    def post(self): ...
"#)
    .routes("GET /, DELETE /new/beds/<int:id>, PUT /api/keys, PUT /api/keys/<id>, POST /bar")
    .controllers("index, remove, Key, Bar");
}

#[test]
fn models_inherit_across_files_and_bases_are_left_out() {
    map(r#"
--- core.py
from django.db import models
from pydantic import BaseModel as Parent, ConfigDict
from sqlalchemy.orm import declarative_base
class Stamped(models.Model):
    class Meta:
        abstract = True
Root = declarative_base()
class Strict(Parent):
    model_config = ConfigDict(strict=True)
--- things.py
from core import Stamped as Dated, Strict
class Kiln(Dated): ...
class Order(Strict):
    size: int
--- tables.py
import core
class Named(core.Root):
    __abstract__ = True
class Pot(Named):
    __tablename__ = "pots"
--- heroes.py
from sqlmodel import SQLModel
class Glaze(SQLModel, table=True):
    id: int
--- learning.py
from keras import Model
class Net(Model): ...
--- migrations/0001.py
from core import Stamped
class OldKiln(Stamped): ...
"#)
    .models("django Kiln, pydantic Order, sqlalchemy Pot, sqlmodel Glaze");
}

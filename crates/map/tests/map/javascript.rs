use crate::project::{app, map, map_apps};

#[test]
fn express_follows_common_js() {
    map(r#"
--- server.js
const app = require("express")();
const { boats } = require("./routes");
const ROOT = process.env.ROOT || "/api";
[{ path: "/boats", router: boats }].forEach(({ path, router }) => app.use(ROOT + path, guard, router));
require("./legacy")(app);
app.get("port");
--- routes/index.js
module.exports = { boats: require("./boats") };
--- routes/boats.js
const express = require("express");
const boats = require("../controllers/boats");
const router = new express.Router();
router.route("/:id").all(guard).get(boats.show).delete(wrap(boats.sink));
router.post(["/", "/new"], async (req, res) => res.json(await client.get("/remote", {})));
module.exports = router;
--- controllers/boats.js
exports.show = (req, res) => {};
module.exports.sink = wrap(async () => {});
exports.unused = () => {};
--- legacy.js
module.exports = function (server) { server.put("/moor", function () {}); };
"#)
    .routes("GET /api/boats/:id, DELETE /api/boats/:id, POST /api/boats, POST /api/boats/new, PUT /moor")
    .controllers("show, sink");
}

#[test]
fn of_two_packages_with_one_name_the_nearer_is_meant() {
    let apps = ["new/paths", "old/paths"].map(|dir| app(dir, "paths", "express"));
    let map = map_apps(
        &apps,
        r#"
--- new/paths/index.js
export const HOME = "/new";
--- old/paths/index.js
export const HOME = "/old";
--- old/api/main.js
import express from "express";
import { HOME } from "paths";
express().get(HOME, (request, reply) => reply.end());
"#,
    );
    map.routes("GET /old");
}

#[test]
fn express_follows_aliases_workspaces_and_classes() {
    let apps = [app("api", "api", "express"), app("shared", "@port/shared", "express")];
    map_apps(
        &apps,
        r#"
--- tsconfig.base.json
{ "compilerOptions": { /* shared */ "paths": { "@web/*": ["api/src/web/*"], } } }
--- api/tsconfig.json
{ "extends": "../tsconfig.base" }
--- api/src/main.ts
import express, { type Express } from "express";
import { Cranes, docks } from "@web/index";
import { status, Paths } from "@port/shared";
class Server {
  private app: Express;
  constructor(parts: Part[]) {
    this.app = express();
    for (const part of parts) this.app.use(Paths.Root, part.router);
    this.app.use(`${Paths.Root}/docks`, docks()).use(status);
  }
}
new Server([new Cranes()]);
--- api/src/web/index.ts
export * from "./cranes.js";
export { default as docks } from "./docks";
--- api/src/web/cranes.ts
import { Router } from "express";
abstract class Part {
  router = Router();
  constructor(protected path: string) {}
}
export class Cranes extends Part {
  constructor() { super("/cranes"); this.router.get(`${this.path}/:id`, this.show); }
  private show = async () => {};
}
--- api/src/web/docks.ts
import * as express from "express";
export default function docks() {
  const router = express.Router() as express.Router;
  router.patch<Params>("/:id", () => {});
  return router;
}
--- shared/src/index.ts
import { Router } from "express";
export enum Paths { Root = "/v2" }
export const status = Router().get("/status", () => {});
export function uncalled(router: Router) { router.head("/ping", () => {}); }
"#,
    )
    .routes("GET /v2/cranes/:id, PATCH /v2/docks/:id, GET /status, HEAD /ping")
    .handlers("Cranes.show");
}

#[test]
fn clients_and_maps_are_not_routers() {
    map(r#"
--- client.tsx
import axios from "axios";
import { useRouter } from "next/router";
const app = axios.create(), routes = new Map(), router = useRouter();
app.get("/a", {}); routes.get("/b", 1); router.post("/c", () => <p />);
// express().get("/d", show)
"#)
    .routes("");
}

#[test]
fn hono_applies_base_paths_and_chains() {
    map(r#"
--- index.ts
import { Hono } from "hono";
import { createRoute, OpenAPIHono } from "@hono/zod-openapi";
const bees = new Hono().basePath("/bees").get("/:id", (c) => c.get("user")).delete((c) => c);
const site = new Hono(), shop = site.basePath("/shop");
site.get("/", (c) => c); shop.get("/jars", (c) => c);
const hives = new OpenAPIHono();
hives.openapi(createRoute({ method: "post", path: "/{id}" }), (c) => c);
const app = new Hono().basePath("/api").use("*", log);
app.route("/", bees).route("/hives", hives).on(["PUT", "PATCH"], "/wax", (c) => c);
"#)
    .routes("GET /api/bees/:id, DELETE /api/bees/:id, POST /api/hives/{id}, PUT /api/wax, PATCH /api/wax
        GET /, GET /shop/jars");
}

#[test]
fn fastify_plugins_and_koa_routers_take_prefixes() {
    map(r#"
--- fastify.js
import Fastify from "fastify";
const server = Fastify();
await server.register(import("./plugin.js"), { prefix: "/v1" });
--- plugin.js
export default async function (api) {
  api.get("/tea", { schema }, brew);
  api.route({ method: ["PUT"], url: "/pot", handler: async () => {} });
}
--- koa.js
const Router = require("@koa/router");
const inner = new Router({ prefix: "/cups" }).del("/:id", drop);
new Router().use("/v2", inner.routes(), inner.allowedMethods());
"#)
    .routes("GET /v1/tea, PUT /v1/pot, DELETE /v2/cups/:id");
}

#[test]
fn nest_applies_the_global_prefix_versions_and_module_paths() {
    map(r#"
--- main.ts
import { NestFactory, RouterModule } from "@nestjs/core";
import { Module, VersioningType } from "@nestjs/common";
import { Looms } from "./looms";
@Module({ controllers: [Looms] })
class Works {}
@Module({ imports: [RouterModule.register([{ path: "works", module: Works }])] })
class Root {}
(async () => {
  const app = await NestFactory.create<App>(Root);
  app.setGlobalPrefix("api", { exclude: ["up"] });
  app.enableVersioning({ type: VersioningType.URI });
})();
--- looms.ts
import { Controller, Get, Post as Create, Version } from "@nestjs/common";
abstract class Listing { @Get() list() {} }
@Controller({ path: "looms", version: "1" })
export class Looms extends Listing {
  @Version("2") @Create([":id/start", ":id/go"]) start() {}
}
@Controller()
export default class Health { @Get("up") up() {} }
"#)
    .routes("GET /api/v1/works/looms, POST /api/v2/works/looms/:id/start, POST /api/v2/works/looms/:id/go, GET /up")
    .controllers("Looms, Health");
}

#[test]
fn models_are_known_by_their_library() {
    map(r#"
--- entities.ts
import { Entity } from "typeorm";
export abstract class Stamped {}
@Entity() export class Yarn extends Stamped {}
--- tables.ts
import * as pg from "drizzle-orm/pg-core";
import { relations } from "drizzle-orm";
const table = pg.pgTableCreator((name) => name);
export const spools = pg.pgTable("spools", {}), dyes = table("dyes", {});
export const mills = pg.pgSchema("s").table("mills", {});
export const links = relations(spools, () => ({})), kind = pg.pgEnum("kind", []);
--- shapes.ts
import { z } from "zod";
export const Knot = z.object({}).strict(), Name = z.string(), env = z.object({}).parse(process.env);
--- derived.ts
import { Knot } from "./shapes";
export const Bow = Knot.extend({});
--- yup.ts
import * as z from "yup";
export const Other = z.object({});
--- mongo.js
const { model, Schema } = require("mongoose");
module.exports = model("Thread", new Schema({}));
--- sql.js
const { Model } = require("sequelize");
module.exports = (sequelize) => {
  class Needle extends Model {}
  Needle.init({}, { sequelize });
  return sequelize.define("Pin", {});
};
--- schema.prisma
/*
model Old {
*/
model Cloth {
  model String
}
enum Weave { PLAIN }
"#)
    .models(
        "typeorm Yarn, drizzle spools, drizzle dyes, drizzle mills, zod Knot, zod Bow
        mongoose Thread, sequelize Needle, sequelize Pin, prisma Cloth",
    );
}

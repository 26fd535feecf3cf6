use super::{check, outline};

#[test]
fn modules() {
    check(
        r#"
--- tsconfig.json
{ "compilerOptions": { "paths": { "lib/*": ["./src/lib/*"] } } }
--- packages/ui/package.json
{ "name": "@shop/ui", "exports": { "./button": "./dist/parts/button.js" } }
--- packages/ui/src/parts/button.tsx
export const Button = () => <button />;
--- src/lib/math.ts
export function add() {}
function hidden() {}
export default function twice() {}
--- src/lib/index.ts
export * from "./math.js";
export { default as double } from "./math";
export * as math from "./math";
--- src/main.tsx
import { add as plus, double, hidden, math } from "./lib";
import again from "lib/math";
import { Button } from "@shop/ui/button";
import { add } from "outside";
plus(); double(); again(); //> add twice twice
math.add`x`; //> add
hidden(); add();
const page = <Button />; //> Button
async function lazy() { (await import("./lib")).add(); } //> add
"#,
    );
}

#[test]
fn common_js() {
    check(
        r#"
--- queue.js
function Queue() {}
Queue.prototype.push = function () { this.grow(); }; //> ~Queue.grow
Queue.prototype.grow = function () {};
module.exports = Queue;
--- tools.js
exports.trim = () => {};
--- all.js
const pad = () => {};
module.exports = { pad, cut() {} };
--- main.js
const Line = require("./queue");
const { trim: strip } = require("./tools");
new Line().push(); //> Queue ~Queue.push
strip(); //> trim
require("./all").pad(); //> pad
require("./all").cut(); //> cut
"#,
    );
}

#[test]
fn types() {
    check(
        r#"
--- a.ts
interface Store<T> { find(): Promise<T | undefined> }
class Base { constructor() {} run(): this { return this; } }
class Job extends Base {
  constructor(private store: Store<Job>) { super(); } //> Base Base.constructor
  stop = () => { super.run(); }; //> Base.run
  async next() {
    (await this.store.find())?.run().stop(); //> Store.find Base.run Job.stop
  }
}
type Visit = (job: Job) => void;
function each(visit: Visit) {}
function pair<T>(item: T, visit: (item: T) => void) {}
function isJob(x: unknown): x is Job { return true; }
function f(jobs: Job[], { first }: { first: Job }, byName: Map<string, Job>, x: any) {
  jobs.filter(Boolean).forEach((job) => job.stop()); //> Job.stop
  each((job) => job.stop()); //> each Job.stop
  first.stop(); //> Job.stop
  each((job) => { job.run = () => job; job.run(); }); //> each Base.run
  pair(first, (job) => job.stop()); //> pair Job.stop
  for (const [, job] of byName) job.stop(); //> Job.stop
  (x as Job).stop(); //> Job.stop
  if (x instanceof Job) x.stop(); //> Job.stop
  if (isJob(x)) x.stop(); //> isJob Job.stop
  x.stop(); //> ?Job.stop
  { const each = x; each(); }
}
"#,
    );
}

#[test]
fn symbols() {
    let text = "function f(a: string): void;\nfunction f(a: any) {}\n@Entity()\nexport class A {\n  @Get()\n  b() {}\n}
describe('a', () => { it('adds up', () => {}); });\nconst B = class {};\n";
    let expected = [
        "function f 1-2",
        "class A 3-7",
        "method A.b 5-6",
        "function adds up 8-8 test",
        "class B 9-9",
    ];
    assert_eq!(outline("a.ts", text), expected);
}

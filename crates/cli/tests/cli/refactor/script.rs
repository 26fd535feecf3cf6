//! Renaming in JavaScript and TypeScript.

use super::{refuses, renames};

#[test]
fn a_function_through_es_modules() {
    let tree = "
== src/prices.ts
export function ‹total›(items: number[]): number;
export function ‹total›(items: any) { return `total ${‹total›.name}`; }
export default { ‹total|total: due› };
== src/index.ts
export { ‹total›, ‹total› as sum } from './prices.js';
== src/all.ts
export * from './index';
== src/api.tsx
import { ‹total› } from './all';
import * as prices from './prices';
import type { ‹total› as T } from './prices';
type Result = ReturnType<typeof ‹total›>;
interface Row { total: number; add(total: number): void }
const row = { total: ‹total›([]), ‹total|total: due› };
const pick = ({ total }: Row) => total + row.total + prices.‹total›([]);
[1].map(‹total›);
if (‹total›) { const total = 1; console.log(total); }
const page = <total total={‹total›}>total</total>;
export { ‹total› };
== src/other.ts
export const total = () => 1;
total();";
    renames(tree, "src/prices.ts:total", "due", &[]);
}

#[test]
fn a_function_through_commonjs_and_default_exports() {
    let tree = "
== prices.js
function ‹total›() {}
module.exports = { ‹total› };
== again.js
exports.‹total› = require('./prices').‹total›;
exports.‹total›();
== api.js
const { ‹total› } = require('./again');
const { ‹total›: sum } = require('./prices');
const prices = require('./prices');
‹total›(); sum(); prices.‹total›();";
    renames(tree, "total", "due", &[]);
    let tree = "
== Button.jsx
export default function ‹Button›() { return null; }
== App.jsx
import ‹Button› from './Button';
import Other from './Button';
export const App = () => <‹Button›><‹Button› /><Other /></‹Button›>;
== Page.vue
<Button />";
    renames(tree, "Button", "Knob", &["Page.vue:1"]);
}

#[test]
fn a_type_wherever_it_is_spelled() {
    let tree = "
== cart.ts
export class ‹Cart›<T = 1> { static of(): ‹Cart› { return new ‹Cart›(); } }
== use.ts
import { ‹Cart› } from './cart';
import * as shop from './cart';
class Big extends ‹Cart›<2> implements ‹Cart› {}
type Keys = keyof ‹Cart› | (‹Cart› extends shop.‹Cart› ? 1 : 2) | { [K in keyof ‹Cart›]: 1 };
function f<T extends ‹Cart›>(x: unknown, all: ‹Cart›[]): x is ‹Cart› { return x instanceof ‹Cart›; }
function g<Cart>(x: Cart) { return x as Cart; }";
    renames(tree, "Cart", "Basket", &[]);
}

#[test]
fn a_method_with_its_interface() {
    let tree = "
== cart.ts
export interface Priced { ‹total›(): number }
export class Cart implements Priced { ‹total›() { return this.‹total›.length; } }
export const free: Priced = { ‹total›() { return 0; } };
export class Alike { total() { return 1; } }
function use(p: Priced, c: Cart, x: any) {
  const { ‹total|due: total› } = c;
  x.total();
  return p.‹total›() + c?.['‹total›']() + total();
}";
    renames(tree, "Cart.total", "due", &["cart.ts:4", "cart.ts:7"]);
}

#[test]
fn collisions_are_refused() {
    let with = |rest: &str| format!("\n== p.ts\nexport function total() {{}}\n{rest}");
    refuses(&with("const due = 1;"), "total", "due", 1, "p.ts:2");
    refuses(&with("[1].map(due => total());"), "total", "due", 1, "p.ts:2");
    refuses(&with("export { x as due } from 'x';"), "total", "due", 1, "p.ts:2");
    refuses(&with("fetch('/');"), "total", "fetch", 1, "p.ts:2");
    refuses(&with(""), "total", "delete", 2, "reserved");
    renames("\n== a.js\nclass A { ‹drop›() {} }\nnew A().‹drop›();", "drop", "delete", &[]);
}

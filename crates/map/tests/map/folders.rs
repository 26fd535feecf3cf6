use crate::project::{app, map, map_apps};

const NEXT: &str = r#"
--- web/src/app/(shop)/cart/[id]/page.tsx

--- web/src/app/@modal/(.)cart/page.tsx

--- web/src/app/_parts/route.ts
export function GET() {}
--- web/src/app/layout.tsx

--- web/src/app/api/auth/[...all]/route.ts
export const { GET, POST } = handlers;
export { remove as DELETE, helper } from "./remove";
function PUT() {}
--- web/pages/_app.tsx

--- web/pages/index.tsx

--- web/pages/api/hooks/index.ts

"#;

#[test]
fn next_has_two_routers() {
    map_apps(&[app("web", "web", "nextjs")], NEXT).routes(
        "GET /cart/[id], GET /api/auth/[...all], POST /api/auth/[...all], DELETE /api/auth/[...all]
        GET /, ANY /api/hooks",
    );
}

#[test]
fn folders_mean_nothing_without_their_framework() {
    map(NEXT).routes("");
}

#[test]
fn nuxt_reads_the_method_from_the_name() {
    let files = [
        "pages/tags/[id].vue",
        "server/api/tags/index.post.ts",
        "server/routes/feed.xml.ts",
        "server/utils/db.ts",
    ];
    crate::project::map_files(&[app("", "site", "nuxt")], files.map(|name| (name, "")))
        .routes("GET /tags/[id], POST /api/tags, ANY /feed.xml");
}

#[test]
fn sveltekit_has_pages_actions_and_endpoints() {
    map_apps(
        &[app("", "site", "sveltekit")],
        r#"
--- src/routes/(app)/@[user]/+page.svelte

--- src/routes/(app)/@[user]/+page.server.ts
export const load = () => {}, actions = {};
--- src/routes/+layout.svelte

--- src/routes/api/+server.ts
export const PATCH: RequestHandler = async () => {};
"#,
    )
    .routes("GET /@[user], POST /@[user], PATCH /api");
}

//! How each language builds a text, and what makes it safe.

use crate::sql::{check, found};

#[test]
fn python_builds_text() {
    check(
        "a.py",
        r#"
BASE = "SELECT a FROM t WHERE b = "
TEMPLATE = "SELECT a FROM t WHERE b = '{b}'"
TENANT = os.environ["TENANT"]
async def f(db, x, xs):
    db.execute(BASE + x)  # BAD
    db.execute(TEMPLATE.format(b=x))  # BAD
    db.execute(f"SELECT a FROM {TENANT}")  # BAD
    db.execute("SELECT a FROM t " "WHERE b = %(b)s" % {"b": x})  # BAD
    db.execute("SELECT a FROM t WHERE b IN (%s)" % ",".join(map(str, xs)))  # BAD
    db.execute("SELECT a FROM t WHERE b = @b".replace("@b", x))  # BAD
    db.execute("SELECT a FROM t WHERE b = ?" + x, [1])  # BAD
    pd.read_sql(sql=textwrap.dedent(f"SELECT a FROM {x}"), con=db)  # BAD
    await db.fetchrow(f"SELECT a FROM t WHERE b = {request.GET['b']}")  # BAD
    rows.annotate(n=RawSQL(f"length({x})", []))  # BAD
    db.execute(sql.SQL("SELECT a FROM " + x).format(sql.Identifier(x)))  # BAD
    db.execute(f"SELECT a FROM t WHERE price = '${x}'")  # BAD
    parts = ["SELECT a", "FROM t"]
    for one in xs:
        parts.append(f"AND b = {one}")
    db.execute(" ".join(parts))  # BAD
    sets = ", ".join(f"{key} = ?" for key in xs)
    db.execute(f"UPDATE t SET {sets}")  # BAD
class Store:
    FIND = "SELECT a FROM %s"
    def __init__(self, table):
        self.table = table
    def find(self):
        self.db.execute(self.FIND % self.table)  # BAD
"#,
    );
}

#[test]
fn python_constants_and_marks_are_clean() {
    check(
        "a.py",
        r#"
from names import IMPORTED
ORDERS = {"new": "at DESC", "old": "at"}
def marks(n):
    return ",".join(["%s"] * n)
def f(db, x, xs):
    db.execute(f"SELECT a FROM {IMPORTED} ORDER BY {ORDERS.get(x, 'a')}, {ORDERS[x]}")
    db.execute(f"SELECT a FROM t WHERE b IN ({marks(len(xs))}, {','.join('?' * len(xs))})")
    db.execute("SELECT a FROM %s LIMIT %d" % (ops.quote_name(x), x))
    db.execute(f"SELECT a FROM {Book._meta.db_table} LIMIT {int(x)}")
    db.execute(f"SELECT a FROM {ops.identifier_converter('t')}")
    db.execute(sql.SQL("SELECT {} FROM t").format(sql.SQL(",").join(xs)))
    db.execute("INSERT INTO audit VALUES (?)", f"SELECT a FROM {x}")
    db.execute(x or "SELECT a FROM t")
    db.execute("SELECT a FROM t WHERE b IN (" + ",".join(f":b{i}" for i, _ in enumerate(xs)) + ")")
    for table in ("t", "u"):
        db.execute(f"DELETE FROM {table}")
def replaced(db, x):
    q = f"SELECT a FROM {x}"
    q = "SELECT a FROM t"
    db.execute(q)
class Store:
    table = "t"
    def __init__(self):
        self.order = "a"
    def find(self):
        self.db.execute(f"SELECT a FROM {self.table} ORDER BY {self.order}")
"#,
    );
}

#[test]
fn the_keys_of_a_map_are_apart_from_its_values() {
    check(
        "a.py",
        r#"
def f(db, x):
    row = {"a": x, "b": x}
    db.execute(f"INSERT INTO t ({', '.join(row.keys())}) VALUES ({', '.join(':' + k for k in row)})", row)
    db.execute("UPDATE t SET " + ", ".join(f"{k} = ?" for k, v in row.items()))
    db.execute("UPDATE t SET " + ", ".join(f"{k} = {v}" for k, v in row.items()))  # BAD
    db.execute(f"INSERT INTO t VALUES ({', '.join(row.values())})")  # BAD
    for column, value in [("a", x), ("b", x)]:
        db.execute(f"UPDATE t SET {column} = ?", [value])
    row[x] = 1
    db.execute(f"SELECT {', '.join(row)} FROM t")  # BAD
"#,
    );
}

#[test]
fn an_allow_list_makes_a_value_safe_only_where_it_holds() {
    check(
        "a.py",
        r#"
def f(db, x, y, z):
    if x in ("a", "b"):
        db.execute(f"SELECT {x} FROM t")
    db.execute(f"SELECT {x} FROM t")  # BAD
    if y.upper() not in {"ASC", "DESC"}:
        raise ValueError(y)
    db.execute(f"SELECT a FROM t ORDER BY a {y}")
    if z in x:
        db.execute(f"SELECT {z} FROM t")  # BAD
"#,
    );
    check(
        "a.go",
        r#"
func f(page Page, way, key string) {
	allowed := map[string]bool{"a": true}
	if allowed[page.Key] {
		db.Order(page.Key + " desc")
	}
	db.Order(page.Key + " desc") // BAD
	switch way {
	case "asc", "desc":
	default:
		way = "asc"
	}
	db.Order("a " + way)
	if _, ok := allowed[key]; !ok {
		return
	}
	db.Order(key + " desc")
}
"#,
    );
    check(
        "a.ts",
        "const OK = ['a'];\nfunction f(x) {\n  const by = OK.includes(x) ? x : 'a';\n  db.query(`SELECT ${by} FROM t`);\n}\n",
    );
}

#[test]
fn javascript_builds_text() {
    check(
        "a.tsx",
        r#"
const FIND = "SELECT a FROM t WHERE b = ";
export const build = (x) => `SELECT a FROM ${x}`; // LOOSE
export async function f({ x }, xs) {
  await db.all(FIND.concat(x)); // BAD
  db.run("DELETE FROM t WHERE a = :a".replace(":a", x)); // BAD
  const sql = `UPDATE t SET a = ${process.env.A}`;
  const payload = { sql, values: [] };
  db.execute(payload); // BAD
  db.execute(tag.sql`SELECT a FROM t ORDER BY ${Prisma.raw(x)}`); // BAD
  users.orderByRaw(x + " desc"); // BAD
  users.andWhere(`u.name = '${x}'`); // BAD
  let q = "SELECT a FROM t WHERE true";
  xs.forEach((one) => { q += ` AND b = ${one}`; });
  db.query(q); // BAD
  db.query(`SELECT a FROM t WHERE b IN (${xs.map((one) => `'${one}'`).join()})`); // BAD
  return <p onClick={() => db.exec(util.format("DROP TABLE %s", x))}>it's</p>; // BAD
}
"#,
    );
}

#[test]
fn javascript_constants_and_tags_are_clean() {
    check(
        "a.ts",
        r#"
enum Table { Books = "books" }
const NAMES = { books: "books" } as const;
class Store {
  private readonly table = "t";
  find(x: string, xs: string[]) {
    db.query(`SELECT a FROM ${this.table}, ${Table.Books}, ${NAMES[x]}, ${db.escapeId(x)}`);
    db.query(`SELECT a FROM t WHERE b IN (${xs.map((_, i) => `$${i + 1}`).join(", ")})`, xs);
    db.query(`SELECT a FROM t WHERE b IN (${Array(xs.length).fill("?").join()}) LIMIT ${Number(x)}`);
    db.query(`SELECT a FROM t WHERE b IN (${Array.from({ length: xs.length }, () => "?").join()})`);
    db.query(`SELECT a FROM t WHERE b = $${xs.push(x)}`, xs);
    db.query(sql`SELECT a FROM t WHERE b = ${x}`);
    db.query({ text: "SELECT a FROM t WHERE b = $1", values: [`SELECT a FROM ${x}`] });
    users.whereRaw("a = ?", [`%${x}%`]).where(`profile.${x}`, "==", 1);
    page.get(`select[name=${x}]`);
    throw new Error(`SELECT a FROM ${x}`);
  }
}
"#,
    );
}

#[test]
fn go_builds_text() {
    check(
        "a.go",
        r#"
const find = `SELECT a FROM t WHERE b = '%s'`
func (s *Store) f(ctx context.Context, x string, xs []string) string {
	s.pool.Query(ctx, fmt.Sprintf(find, x)) // BAD
	s.db.GetContext(ctx, &row, "SELECT a FROM "+x) // BAD
	s.db.Where("a = '" + x + "'").Find(&row) // BAD
	s.db.Order(fmt.Sprintf("%s %s", x, x)) // BAD
	b := &strings.Builder{}
	b.WriteString("SELECT a ")
	fmt.Fprintf(b, "FROM t WHERE b = %q", x)
	s.db.Select(&row, b.String()) // BAD
	var where []string
	if x != "" {
		where = append(where, "b = "+x)
	}
	if _, err := s.db.Exec("DELETE FROM t WHERE " + strings.Join(where, " AND ")); err != nil { // BAD
	}
	return "UPDATE t SET a = " + x // LOOSE
}
"#,
    );
}

#[test]
fn go_constants_and_numbers_are_clean() {
    check(
        "a.go",
        r#"
const (
	books = "books"
)
func (s *Store) column() string { return "a" }
func (s *Store) f(x string, xs []any, limit int) error {
	marks := make([]string, len(xs))
	for i := range xs {
		marks[i] = "$" + strconv.Itoa(i+1)
	}
	s.db.Query("SELECT "+s.column()+" FROM "+books+" WHERE b IN ("+strings.Join(marks, ",")+")", xs...)
	s.db.Query(fmt.Sprintf("SELECT a FROM %s LIMIT %v", pq.QuoteIdentifier(x), limit))
	s.db.Query("SELECT a FROM " + pgx.Identifier{x}.Sanitize() + " WHERE b IN (?" + strings.Repeat(",?", len(xs)) + ")")
	s.db.Exec("INSERT INTO audit VALUES (?)", "SELECT a FROM "+x)
	s.db.Where("a LIKE ?", "%"+x+"%").Where(&Book{Title: x})
	return fmt.Errorf("DELETE FROM t WHERE a = %s", x)
}
"#,
    );
}

#[test]
fn rust_builds_text() {
    check(
        "a.rs",
        r##"
impl Store {
    const FIND: &str = "SELECT a FROM t WHERE b = ";
    async fn f(&self, x: &str, book: Book) -> Result<String> {
        sqlx::query_as::<_, Book>(&format!(r#"SELECT "a" FROM {t}"#, t = book.table())).fetch_all(db).await?; // BAD
        db.prepare(&(Self::FIND.to_owned() + x))?; // BAD
        let mut q = String::new();
        write!(&mut q, "DELETE FROM t WHERE a = {}", book.title)?;
        assert!(db.execute(&q, []).is_ok()); // BAD
        let mut builder = QueryBuilder::<Postgres>::new("SELECT a FROM t WHERE b = ");
        builder.push_bind(x).push(" ORDER BY ").push(x);
        builder.build().execute(db).await?; // BAD
        Ok(format!("UPDATE t SET a = {x}")) // LOOSE
    }
}
"##,
    );
}

#[test]
fn rust_constants_and_bindings_are_clean() {
    check(
        "a.rs",
        r#"
fn f(x: &str, xs: &[String], limit: u32) -> Result<()> {
    let by = match x { "new" => "at DESC", _ => "at" };
    let marks = vec!["?"; xs.len()].join(",");
    let numbered: Vec<_> = xs.iter().enumerate().map(|(i, _)| format!("?{i}")).collect();
    db.prepare(&format!("SELECT a FROM t WHERE b IN ({marks}, {}) ORDER BY {by} LIMIT {limit}", numbered.join(",")));
    let mut builder = QueryBuilder::new("SELECT a FROM t WHERE b = ");
    builder.push_bind(x).push(" LIMIT 1");
    builder.build();
    println!("SELECT a FROM {x}");
    Err(format!("DROP TABLE {x}").into())
}
"#,
    );
}

#[test]
fn a_call_that_takes_a_fragment_is_found_with_no_statement_in_the_file() {
    let script = "whereRaw orWhereRaw andWhereRaw orderByRaw havingRaw orHavingRaw groupByRaw joinRaw fromRaw \
                  where andWhere orWhere";
    for (path, names) in
        [("a.js", script), ("a.go", "Where Order Having Joins"), ("a.py", "RawSQL")]
    {
        for name in names.split_whitespace() {
            let call = format!("rows.{name}(\"a = \" + x)\n");
            assert_eq!(found(path, &call).len(), 1, "{call}");
        }
    }
}

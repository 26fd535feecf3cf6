//! The agent with the `refactor` tools, which the user's settings add.

use serde_json::json;

use super::model::Step;
use super::{CHECK, calculator, changed, drive, has, mend, on_branch};

#[test]
fn a_rename_reaches_the_branch_and_not_the_checkout() {
    let project = calculator(&[]);
    project.baba(&["config", "set", "agent.tools", "refactor"]).exits(0);
    for transport in ["in-process", "stdio"] {
        let arguments = json!({ "symbol": "add", "to": "plus", "dryRun": false });
        let steps = vec![mend(), Step::Call("refactor_rename_symbol", arguments)];
        let (report, _) =
            drive(&project, steps, &["--check", CHECK, "--tool-transport", transport], "done");
        assert_eq!(changed(&report), ["calc.py", "test_calc.py"]);
        has(on_branch(&project, &report, "test_calc.py"), "plus(1, 2)");
        has(project.read("calc.py"), "def add");
    }
}

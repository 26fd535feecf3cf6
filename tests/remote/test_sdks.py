"""The makers' own SDKs, against the mocks that our client is tested with.

`.ci/remote` runs this through the Rust test that starts the mocks and gives their addresses.
"""

import os
import unittest
from pathlib import Path

BYTES = bytes(range(256)) * 8
SCRIPT = "sleep 0.3; cat up.bin up.bin > down.bin; cat ~/network; echo oh >&2; exit 3"


def require_loopback(*names):
    for name in names:
        if not os.environ.get(name, "").startswith("http://127.0.0.1:"):
            raise SystemExit(f"{name} must name a mock on loopback")


class E2b(unittest.TestCase):
    def test_a_machine_from_start_to_end(self):
        require_loopback("E2B_API_URL", "E2B_SANDBOX_URL")
        from e2b import CommandExitException, Sandbox

        machine = Sandbox.create(timeout=60, allow_internet_access=False, idempotency_key="one")
        again = Sandbox.create(timeout=60, allow_internet_access=False, idempotency_key="one")
        self.assertEqual(again.sandbox_id, machine.sandbox_id)
        home = machine.commands.run("pwd").stdout.strip()
        machine.files.write(f"{home}/up.bin", BYTES)
        with self.assertRaises(CommandExitException) as raised:
            machine.commands.run(SCRIPT)
        ran = raised.exception
        self.assertEqual((ran.exit_code, ran.stdout, ran.stderr), (3, "off\n", "oh\n"))
        self.assertEqual(machine.files.read(f"{home}/down.bin", format="bytes"), BYTES * 2)

        machine.update_network({"allow_internet_access": True})
        self.assertEqual(machine.commands.run("cat ~/network").stdout, "on\n")
        machine.set_timeout(60)
        self.assertTrue(machine.kill())
        self.assertFalse(machine.kill())


class Daytona(unittest.TestCase):
    def test_a_machine_from_start_to_end(self):
        require_loopback("DAYTONA_V2_API_URL")
        os.environ["DAYTONA_V0_API_URL"] = os.environ["DAYTONA_V2_API_URL"]
        os.environ.update(DAYTONA_OTEL_ENABLED="false", DAYTONA_SANDBOX_EVENTS="0")
        import daytona

        with daytona.Daytona() as client:
            machine = client.v2.create(
                network_policy={"block_all": True},
                lifecycle_policy={"timeout_seconds": 60, "on_timeout": "delete"},
            )
            home = machine.process.run("pwd").stdout.strip()
            Path("up").write_bytes(BYTES)
            machine.fs.upload_file("up", f"{home}/up.bin")
            ran = machine.process.run(SCRIPT)
            self.assertEqual((ran.exit_code, ran.stdout, ran.stderr), (3, "off\n", "oh\n"))
            machine.fs.download_file(f"{home}/down.bin", "down")
            self.assertEqual(Path("down").read_bytes(), BYTES * 2)

            policy = machine.get_network_policy()
            self.assertTrue(policy.applied.block_all)
            machine.update_network_policy(network_policy={"block_all": False}, if_match=policy.etag)
            self.assertIsNone(machine.get_network_policy().desired)
            self.assertEqual(machine.process.run("cat ~/network").stdout, "on\n")
            machine.update_lifecycle_policy(timeout_seconds=60, on_timeout="delete")
            self.assertTrue(machine.create_access_token(operations=["toolbox"]).access_token)
            machine.delete()


if __name__ == "__main__":
    unittest.main()

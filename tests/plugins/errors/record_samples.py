"""Write samples.json: what real tools print for each failure, in two runs that differ in noise.

Run it with pytest, ruff, mypy, node, tsc, cargo and gcc on PATH. The second run is in another
folder, with its code on other lines, and for some tools with other options.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

TEST = "tests/test_a.py"
CRATE = {"Cargo.toml": '[package]\nname = "demo"\nversion = "0.1.0"\nedition = "2021"\n'}
NODE_TEST = "const test = require('node:test'), assert = require('node:assert');\n"
TOOLS = {
    "pytest": (TEST, "pytest -q", "python -m pytest -v --tb=short --color=yes tests", {
        "assert": "def test_sum():\n    assert 1 + 1 == 3\n",
        "other value": "def test_sum():\n    assert 1 + 1 == 4\n",
        "other test": "def test_total():\n    assert 1 + 1 == 3\n",
        "temp path": "def test_sum(tmp_path):\n    (tmp_path / 'conf.toml').read_text()\n",
        "address": "def test_sum():\n    assert object() is None\n",
        "time": "import datetime\ndef test_sum():\n"
                "    raise TimeoutError(f'gave up at {datetime.datetime.now()}')\n",
        "import": "import no_such_module\n",
        "syntax": "def test_sum(:\n",
        "fixture": "def test_sum(database):\n    pass\n",
        "chained": "def test_sum():\n    try:\n        {}['a']\n    except KeyError:\n"
                   "        raise ValueError('no a')\n",
        "several": "import pytest\nclass TestA:\n"
                   "    @pytest.mark.parametrize('n', ['a - b', 'c'])\n"
                   "    def test_n(self, n):\n        assert not n\ndef test_k():\n    {}['k']\n",
        "pass": "def test_sum():\n    pass\n",
    }),
    "python": ("app.py", "python app.py", "python3 ./app.py", {
        "key": "def load():\n    return {}['port']\nload()\n",
        "other key": "def load():\n    return {}['host']\nload()\n",
        "other function": "def save():\n    return {}['port']\nsave()\n",
        "syntax": "def load(:\n",
        "temp path": "import tempfile\nopen(tempfile.mktemp('.json'))\n",
        "library": "import json\njson.loads('{')\n",
        "assert": "assert 1 > 2\n",
        "other assert": "assert 1 > 3\n",
        "chained": "try:\n    1 / 0\nexcept Exception as e:\n    raise OSError('bad') from e\n",
        "unittest": "import unittest\nclass T(unittest.TestCase):\n    def test_a(self):\n"
                    "        self.assertEqual(1, 2)\nunittest.main()\n",
    }),
    "ruff": ("app.py", "ruff check --select F .", "ruff check --select F --output-format concise", {
        "unused": "import os\n",
        "other unused": "import sys\n",
        "undefined": "print(name)\n",
        "redefined": "def f(): ...\ndef f(): ...\n",
        "syntax": "x = 1 +\n",
        "pass": "x = 1\n",
    }),
    "mypy": ("app.py", "mypy app.py", "mypy --show-column-numbers .", {
        "assignment": "x: int = 'a'\n",
        "other assignment": "x: str = 1\n",
        "redefined": "def f() -> None: ...\ndef f() -> None: ...\n",
        "pass": "x = 1\n",
    }),
    "node": ("app.js", "node app.js", "node ./app.js", {
        "type": "function load(a) { return a.port }\nload()\n",
        "other type": "function load(a) { return a.host }\nload()\n",
        "reference": "missing()\n",
        "module": "require('left-out')\n",
        "syntax": "let = = 1\n",
        "assert": "require('assert').strictEqual(1, 2)\n",
        "other assert": "require('assert').strictEqual(1, 3)\n",
        "temp path": "require('fs').readFileSync(`/tmp/job-${process.pid}/conf.json`)\n",
    }),
    "node --test": ("a.test.js", "node --test", "node --test a.test.js", {
        "assert": NODE_TEST + "test('sums', () => assert.equal(1, 2))\n",
        "other test": NODE_TEST + "test('totals', () => assert.equal(1, 2))\n",
        "throw": NODE_TEST + "test('sums', () => { null.x })\n",
        "pass": NODE_TEST + "test('sums', () => {})\n",
    }),
    "tsc": ("app.ts", "tsc --noEmit app.ts", "tsc --noEmit --pretty app.ts", {
        "assignment": "const a: number = 'a'\n",
        "other assignment": "const a: string = 1\n",
        "name": "missing()\n",
        "pass": "const a = 1\n",
    }),
    "cargo": ("src/main.rs", "cargo test --offline", "cargo test --offline -q", {
        "types": 'fn main() { let _a: i32 = "a"; }\n',
        "other types": "fn main() { let _a: bool = 1; }\n",
        "name": "fn main() { let unused = 1; missing(); }\n",
        "test": "fn main() {}\n#[test]\nfn sums() { assert_eq!(1 + 1, 3); }\n",
        "other test": "fn main() {}\n#[test]\nfn totals() { assert_eq!(1 + 1, 3); }\n",
        "pass": "fn main() {}\n#[test]\nfn sums() {}\n",
    }),
    "gcc": ("app.c", "gcc app.c", "LC_ALL=C gcc -o app app.c", {
        "name": "int main(void) { return count; }\n",
        "other name": "int main(void) { return total; }\n",
        "semicolon": "int main(void) { return 0 }\n",
        "header": '#include "gone.h"\n',
        "link": "int f(void);\nint main(void) { return f(); }\n",
        "other link": "int g(void);\nint main(void) { return g(); }\n",
        "pass": "int main(void) { return 0; }\n",
    }),
}  # fmt: skip


def sample(command, files):
    with tempfile.TemporaryDirectory() as folder:
        for name, content in files.items():
            Path(folder, name).parent.mkdir(exist_ok=True)
            Path(folder, name).write_text(content)
        done = subprocess.run(
            f"{command} 2>&1", shell=True, cwd=folder, capture_output=True, text=True
        )
    output = done.stdout.replace(sys.prefix, "/opt/venv").replace(sys.base_prefix, "/usr")
    return {"command": command, "exit": done.returncode, "output": output}


if __name__ == "__main__":
    samples = {
        f"{tool}: {name}": [
            sample(command, (CRATE if tool == "cargo" else {}) | {path: "\n" * blank + code})
            for command, blank in ((first, 0), (second, 11))
        ]
        for tool, (path, first, second, cases) in TOOLS.items()
        for name, code in cases.items()
    }
    Path(__file__).with_name("samples.json").write_text(json.dumps(samples, indent=1) + "\n")

"""Builds the wheel and uses it as a newcomer would, in fresh environments outside the checkout."""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import tomllib
import urllib.request
from pathlib import Path

ROOT = Path(__file__).parents[1]
MOST_MEGABYTES = 330
QUESTION = "Is the Harbour Light quiet?"


def run(*command: object) -> str:
    return subprocess.check_output(list(map(str, command)), text=True)


def uv(*arguments: object) -> str:
    return run(sys.executable, "-m", "uv", "--quiet", *arguments)


def floors() -> str:
    """As exact pins, since a resolver that is asked for the lowest lifts one that conflicts."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    groups = project["dependencies"], *project["optional-dependencies"].values()
    found = (re.match(r"([\w-]+)(?:\[.*\])?>=([\d.]+)", line) for own in groups for line in own)
    return "".join(f"{floor[1]}=={floor[2]}\n" for floor in found if floor)


def install(name: str, *arguments: object) -> Path:
    uv("venv", "--python", sys.executable, name)
    uv("pip", "install", "--python", name, *arguments)
    return Path(name).resolve()


def check_use(environment: Path) -> None:
    wom, store = environment / "bin/wom", f"{environment.name}.db"
    [export] = environment.glob("lib/*/site-packages/wordofmouth/example/reviews.csv")
    run(wom, "import", export, "--into", store, "--model", "fast")
    answer = json.loads(run(wom, "ask", store, QUESTION, "--json"))
    assert answer["status"] == "answered", answer
    command = [wom, "serve", store, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            found = re.search(r"http://\S+/", told := server.stderr.readline())
            assert found, told + server.stderr.read()
            request = urllib.request.Request(
                f"{found[0]}v1/answer",
                json.dumps({"question": QUESTION}).encode(),
                {"Content-Type": "application/json"},
            )
            served = json.load(urllib.request.urlopen(request, timeout=60))
            assert served["text"] == answer["text"], served
            assert b"wordofmouth" in urllib.request.urlopen(found[0], timeout=60).read()
        finally:
            server.terminate()


def check_advice(environment: Path) -> None:
    """The command that the error gives for a missing extra makes that feature work."""
    command = [environment / "bin/wom", "mcp", f"{environment.name}.db"]
    refusal = subprocess.run(command, input="", capture_output=True, text=True).stderr
    packages = shlex.split(re.findall(r"`pip install (.*?)`", refusal)[-1])
    uv("pip", "install", "--python", environment, "--constraint", "floors.txt", *packages)
    subprocess.run(command, input=b"", check=True)


def check() -> None:
    uv("build", "--wheel", "--out-dir", ".", ROOT)
    [wheel] = Path().glob("*.whl")
    Path("floors.txt").write_text(floors())
    uv("pip", "compile", ROOT / "pyproject.toml", "--all-extras", "--constraint", "floors.txt")
    print("The lowest versions of the base and of every extra resolve together.")

    lowest = install("lowest", wheel, "--constraint", "floors.txt")
    check_use(lowest)
    check_advice(lowest)
    print("At the lowest versions it imports, answers and serves.")

    locked = install("locked", wheel, "--constraint", ROOT / "requirements-dev.txt")
    size = int(run("du", "-smL", *locked.glob("lib/*/site-packages")).split()[0])
    print(f"At the locked versions the base install takes {size} MB before bytecode.")
    assert size < MOST_MEGABYTES, f"The base install must stay under {MOST_MEGABYTES} MB."
    check_use(locked)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in [own for own in os.environ if own.startswith("WOM_") or own == "PYTHONPATH"]:
            del os.environ[name]
        os.environ |= {"WOM_CACHE": f"{folder}/cache", "no_proxy": "127.0.0.1"}
        check()

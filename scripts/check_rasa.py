"""Train examples/rasa, run it against `wom serve`, and hold a conversation on two channels.

    python3.10 -m venv rasa-venv && rasa-venv/bin/pip install rasa==3.6.21
    rasa-venv/bin/python scripts/check_rasa.py .venv/bin/wom

It takes the path of `wom`, which needs a newer Python than Rasa does. All of it stays on loopback.
"""

import asyncio
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import aiohttp

ROOT = Path(__file__).parents[1]
RASA = [sys.executable, "-m", "rasa"]
# Each message, and what its one reply must hold.
CONVERSATION = [
    ("Hello", "Ask me"),
    ("Is the Harbour Light quiet?", "Harbour Light"),
    ("Is it clean?", "Harbour Light"),
    ("Book it for two nights, please.", "another way"),
    ("Does it have a karaoke bar?", "Harbour Light"),
    ("Is the breakfast good there?", "Harbour Light"),
    ("What about the Old Mill?", "Old Mill"),
]


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def check(channel: str, message: str, expected: str, replies: list[dict[str, Any]]) -> None:
    texts = [reply["text"] for reply in replies if "text" in reply]
    print(f"{channel}> {message}\n{texts}")
    if len(texts) != 1 or expected not in texts[0] or texts[0].startswith("Which"):
        sys.exit(f"Expected one reply with {expected!r}.")


async def talk(url: str) -> None:
    async with aiohttp.ClientSession() as session:
        for _ in range(300):
            with suppress(aiohttp.ClientError):
                await session.get(url)
                break
            await asyncio.sleep(1)
        for message, expected in CONVERSATION:
            body = {"sender": "guest", "message": message}
            reply = await session.post(f"{url}/webhooks/rest/webhook", json=body)
            check("rest", message, expected, await reply.json())
        # Socket.IO by its packets: the client that Rasa installs does not fit its aiohttp.
        async with session.ws_connect(f"{url}/socket.io/?EIO=4&transport=websocket") as channel:
            await channel.send_str("40")
            for message, expected in CONVERSATION:
                await channel.send_str("421" + json.dumps(["user_uttered", {"message": message}]))
                replies = []
                while not (packet := await channel.receive_str(timeout=60)).startswith("431"):
                    replies += json.loads(packet[2:])[1:] if packet.startswith("42") else []
                check("socketio", message, expected, replies)


def main(wom: str) -> None:
    os.environ["RASA_TELEMETRY_ENABLED"] = "false"
    reviews = ROOT / "src/wordofmouth/example/reviews.csv"
    with ExitStack() as stack:
        bot = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "bot"
        shutil.copytree(ROOT / "examples/rasa", bot)
        subprocess.run([*RASA, "train", "--quiet"], cwd=bot, check=True)
        ours, theirs, endpoints = str(free_port()), str(free_port()), bot / "endpoints.yml"
        endpoints.write_text(endpoints.read_text().replace("8000", ours))
        for command in (
            [Path(wom).absolute(), "serve", reviews, "--port", ours],
            [*RASA, "run", "--interface", "127.0.0.1", "--port", theirs],
        ):
            stack.callback(stack.enter_context(subprocess.Popen(command, cwd=bot)).terminate)
        asyncio.run(talk(f"http://127.0.0.1:{theirs}"))


if __name__ == "__main__":
    main(*sys.argv[1:])

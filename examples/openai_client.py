"""Ask through OpenAI's client. Start `wom serve` on the example reviews first."""

import os

from openai import OpenAI

client = OpenAI(
    base_url=os.environ.get("WOM_URL", "http://127.0.0.1:8000") + "/v1",
    api_key=os.environ.get("WOM_TOKEN", "unused"),
)
messages = [{"role": "user", "content": "Is the Harbour Light quiet?"}]
reply = client.chat.completions.create(model="wordofmouth", messages=messages)
print(reply.choices[0].message.content)
print(reply.wordofmouth["entities"])

messages += [reply.choices[0].message, {"role": "user", "content": "What about the Old Mill?"}]
for chunk in client.chat.completions.create(model="wordofmouth", messages=messages, stream=True):
    print(chunk.choices[0].delta.content or "", end="")
print()

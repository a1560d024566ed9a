"""A small, correct External Agent with FastAPI: python agent.py

PORT (8000), HOST (127.0.0.1), HEARTBEAT_SECONDS (5), and AGENT_TOKEN to demand a bearer token.
"""

import asyncio
import json
import os
import re
import secrets
import socket
import time
import traceback
import urllib.error
import urllib.request
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from uuid import uuid4

import uvicorn
from fastapi import Depends, FastAPI, Header, HTTPException
from fastapi.responses import StreamingResponse
from pydantic import AnyHttpUrl, BaseModel, Field

AGENT_TOKEN = os.environ.get("AGENT_TOKEN")
HEARTBEAT_SECONDS = float(os.environ.get("HEARTBEAT_SECONDS", "5"))


class Message(BaseModel):
    role: str
    content: str


class Attachment(BaseModel):
    id: str
    url: AnyHttpUrl
    name: str


class Resume(BaseModel):
    interrupt_id: str | None = Field(None, alias="interruptId")
    decision: str


class RunRequest(BaseModel):
    run_id: str = Field(alias="runId")
    thread_id: str = Field(alias="threadId")
    input: str
    history: list[Message] = []
    attachments: list[Attachment] = []
    resume: Resume | None = None


@dataclass
class Thread:
    said: list[str]
    files: dict[str, bytes] = field(default_factory=dict)
    pause: dict[str, str] | None = None


# In production, keep both in a database with a TTL: they must outlive a deploy.
threads: dict[str, Thread] = {}
completed_runs: dict[str, list[str]] = {}


class Turn:
    """Frames go through a queue, so that heartbeats can leave while the work waits."""

    def __init__(self, run_id: str) -> None:
        self.run_id = run_id
        self.sent: list[str] = []
        self.queue: asyncio.Queue[str | None] = asyncio.Queue()

    def send(self, type: str, **fields: object) -> None:
        envelope = {"event_id": str(uuid4()), "run_id": self.run_id, "timestamp": int(time.time() * 1000)}
        self.sent.append(f"data: {json.dumps({'type': type, **fields, **envelope})}\n\n")
        self.queue.put_nowait(self.sent[-1])

    async def say(self, text: str, gap: float = 0) -> None:
        message_id = str(uuid4())
        self.send("TEXT_MESSAGE_START", messageId=message_id, role="assistant")
        try:
            for delta in re.findall(r"\S+\s*", text):
                self.send("TEXT_MESSAGE_CONTENT", messageId=message_id, delta=delta)
                await asyncio.sleep(gap)
        finally:
            self.send("TEXT_MESSAGE_END", messageId=message_id)

    def call(self, name: str, args: dict) -> str:
        call_id = str(uuid4())
        self.send("TOOL_CALL_START", toolCallId=call_id, toolName=name)
        self.send("TOOL_CALL_ARGS", toolCallId=call_id, delta=json.dumps(args))
        self.send("TOOL_CALL_END", toolCallId=call_id)
        return call_id

    def result(self, call_id: str, value: dict) -> None:
        self.send("TOOL_CALL_RESULT", toolCallId=call_id, content=json.dumps(value))


async def respond(request: RunRequest, thread: Thread, turn: Turn) -> dict | None:
    """Your model goes here. It sends frames through `turn`, and returns an interrupt to pause."""
    if request.resume:
        return await settle_refund(request.resume, thread, turn)
    thread.said.append(request.input)
    text = request.input.lower()
    order = re.search(r"\border (\d+)", text)

    if request.attachments:
        await turn.say("\n\n".join([await describe(file, thread) for file in request.attachments]))
    elif re.search(r"^\[system notice", text, re.MULTILINE):
        # That line is the platform's, so it is never repeated to the user.
        await turn.say("Your file did not reach me. Please send it again.")
    elif order and "refund" in text:
        call_id = turn.call("refund_order", {"order": order[1]})
        thread.pause = {"id": str(uuid4()), "call_id": call_id, "order": order[1]}
        message = f"Refund order {order[1]}?"
        return {"id": thread.pause["id"], "type": "approval", "message": message, "toolCallId": call_id, "writes": True}
    elif order:
        turn.result(turn.call("lookup_order", {"order": order[1]}), {"order": order[1], "status": "delivered"})
        await turn.say(f"Order {order[1]} was delivered.")
    elif "what word" in text:
        words = re.findall(r"remember this word: *(.+)", "\n".join(thread.said), re.IGNORECASE)
        await turn.say(f"You told me: {', '.join(words)}" if words else "You told me no word.")
    elif "remember this word" in text:
        await turn.say("I will remember it.")
    elif "long report" in text:
        await turn.say("Sales rose, refunds fell, and every parcel left on time. " * 40, gap=0.04)
    elif seconds := re.search(r"\bwork for (\d+(?:\.\d+)?) second", text):
        await asyncio.sleep(float(seconds[1]))
        await turn.say("The work is done.")
    else:
        await turn.say('Hello! Try "Look up order 1042", "Refund order 1042" or "Write a long report".')
    return None


async def settle_refund(resume: Resume, thread: Thread, turn: Turn) -> None:
    print(f"resume: {resume.decision}", flush=True)
    pause = thread.pause
    if not pause or resume.interrupt_id not in (None, pause["id"]):
        return await turn.say("Nothing is waiting for that answer.")
    thread.pause = None  # First, so that a resume that is sent twice pays once.
    approved = resume.decision == "approved"
    turn.result(pause["call_id"], {"refunded": True} if approved else {"executed": False})
    await turn.say(f"Order {pause['order']} {'is refunded' if approved else 'was not refunded'}.")


async def describe(file: Attachment, thread: Thread) -> str:
    """Saves the file by its id while the link is valid. The link gets no header and is never shown."""
    if file.id not in thread.files:
        # A blocking call runs in a thread, or it would hold up the heartbeats.
        status, content = await asyncio.to_thread(download, str(file.url))
        print(f"download: {status}", flush=True)
        if status == 403:
            return f"The link to {file.name} has expired. Please attach it again."
        if status != 200:
            return f"I could not download {file.name} ({status})."
        thread.files[file.id] = content
    content = thread.files[file.id]
    return f"{file.name} has {len(content)} bytes and begins: {content[:800].decode(errors='replace')[:200]}"


def download(url: str) -> tuple[int, bytes]:
    try:
        with urllib.request.urlopen(url, timeout=30) as response:
            return response.status, response.read()
    except urllib.error.HTTPError as error:
        return error.code, b""


async def work(request: RunRequest, turn: Turn) -> None:
    # A fork has a threadId of its own, and `history` is all that it may know of its parent.
    said = [message.content for message in request.history if message.role == "user"]
    thread = threads.setdefault(request.thread_id, Thread(said))
    turn.send("STEP_STARTED", stepId="answer", name="Answer")  # Before anything slow.
    try:
        interrupt = await respond(request, thread, turn)
    except Exception:
        traceback.print_exc()
        turn.send("STEP_FINISHED", stepId="answer")
        turn.send("RUN_ERROR", message="Something went wrong.", code="internal")
    else:
        outcome = {"type": "interrupt", "interrupts": [interrupt]} if interrupt else {"type": "success"}
        turn.send("STEP_FINISHED", stepId="answer")
        turn.send("RUN_FINISHED", outcome=outcome)
        completed_runs[request.run_id] = turn.sent
    turn.queue.put_nowait(None)


async def stream(request: RunRequest) -> AsyncIterator[str]:
    if request.run_id in completed_runs:
        yield "".join(completed_runs[request.run_id])
        return
    turn = Turn(request.run_id)
    task = asyncio.create_task(work(request, turn))
    try:
        while True:
            try:
                chunk = await asyncio.wait_for(turn.queue.get(), HEARTBEAT_SECONDS)
            except asyncio.TimeoutError:
                chunk = ": ping\n\n"
            if chunk is None:
                return
            yield chunk
    finally:
        # A disconnect cancels this generator, but not the task that it started.
        if task.cancel():
            print(f"disconnect: run {request.run_id} stopped", flush=True)


# The header has a default, since FastAPI answers 422 for a required one and the platform wants 401.
async def check_token(authorization: str = Header(default="")) -> None:
    if AGENT_TOKEN and not secrets.compare_digest(authorization.encode(), f"Bearer {AGENT_TOKEN}".encode()):
        raise HTTPException(401, "Wrong or missing token.")


app = FastAPI(dependencies=[Depends(check_token)], openapi_url=None)


@app.get("/health")
async def health() -> dict:
    return {"status": "ok", "protocolVersions": ["1"]}


@app.post("/runs")
async def runs(request: RunRequest) -> StreamingResponse:
    headers = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
    return StreamingResponse(stream(request), media_type="text/event-stream", headers=headers)


if __name__ == "__main__":
    host = os.environ.get("HOST", "127.0.0.1")
    listener = socket.create_server((host, int(os.environ.get("PORT", "8000"))))
    print(f"http://{host}:{listener.getsockname()[1]}", flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run(sockets=[listener])

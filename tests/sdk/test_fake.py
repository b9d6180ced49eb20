import pytest

from pilothouse.sdk import CallFailed
from pilothouse.testing import FakeClient, failed


async def test_it_works_with_no_hub_and_checks_input(tmp_path, monkeypatch):
    monkeypatch.setenv("PILOTHOUSE_HOME", str(tmp_path / "home"))
    async with FakeClient() as client, client.session(max_minutes=3) as session:
        await session.run("goto", "shop.example")
        assert (await session.run("get", "url")).data["url"] == "https://shop.example"
        assert (await client.run("get", "url")).data["url"] == "about:blank"
        assert (await client.call({"args": ["clik"]})).category == "validation-error"
        await session.start_recording(tmp_path / "a.mp4")
        assert [await session.stop_recording()] == await client.recordings()
    assert session.info.max_minutes == 3 and session.receipt is not None
    assert not list(tmp_path.iterdir())


async def test_a_recorded_session_ends_with_its_video():
    client = FakeClient()
    async with client.session(record=True) as session:
        pass
    (video,) = await client.recordings()
    assert (video.id, video.state) == (session.info.recording_id, "finished")
    assert (await session.call({"args": ["snapshot"]})).category == "tab-gone"


async def test_overrides_and_their_report():
    async def answer(question, choices=()):
        return choices[-1]

    commands = {
        "get text": lambda *words: {"text": words[-1]},
        "goto": failed("timeout"),
        "pdf": {},
    }
    fake = FakeClient(commands, ask=answer, handoff=OSError("away"), fetch_recording=b"")
    async with fake.session() as session:
        assert await session.ask("Which?", ["A", "B"]) == "B"
        with pytest.raises(OSError, match="away"):
            await session.handoff("Sign in")
        batch = await session.call({"args": ["batch", "--bail", "get text p", "open", "back"]})
    assert batch.category == "timeout"
    assert [row["result"] for row in batch.data] == [{"text": "p"}, None]
    assert fake.unused() == ["fetch_recording", "pdf"]


def test_a_session_can_be_made_to_fail():
    fake = FakeClient(session=failed("policy-blocked"))
    with fake.sync() as client, pytest.raises(CallFailed, match="policy-blocked"), client.session():
        pytest.fail("the body ran")


def test_a_misspelt_override_is_an_error():
    with pytest.raises(ValueError, match="aks, get titel"):
        FakeClient({"get titel": {}}, aks="A")

import os


def test_doctor_and_install_answer_agents_without_a_session(hub, agent):
    assert {check["status"] for check in agent("doctor").data["checks"]} == {"pass"}
    assert os.access(agent("install").data["executable"], os.X_OK)
    assert agent.session not in agent("session", "list").data["sessions"]


def test_stream_status(agent, operator):
    assert agent("stream", "status").data["consoles"] == 1


def test_help_and_version_are_plain_text(agent):
    result = agent("--json", "click", "--help")
    assert result.text.startswith("click TARGET") and not result["asJson"]
    assert agent("--version").details["successCategory"] == "inspection"

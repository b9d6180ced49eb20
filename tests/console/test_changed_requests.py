import hashlib


async def test_a_prompt_says_what_changed_while_it_waited(desk, site):
    url = site.page("<title>Invoice</title>", "/invoice")
    await desk.call("open", f"{url}?id=draft-1")
    call = desk.start("eval", "fetch('/delete' + location.search).then(() => 1)")
    await desk.ready()
    await desk.call("open", f"{url}?id=paid-999")
    await desk.sees("changed", f"The address was {url}?id=draft-1", "paid-999")
    await desk.decide("y")  # which was meant for the prompt before
    assert not call.done() and not site.hits_on("/delete")
    await desk.decide("y")
    (await call).ok()
    assert [hit.path for hit in site.hits_on("/delete")] == ["/delete?id=paid-999"]


async def test_an_uploads_prompt_shows_the_control_and_the_file(desk, tmp_path):
    await desk.open("<input type=file aria-label=Receipt>")
    (tmp_path / "a.txt").write_bytes(b"x" * 321)
    call = desk.start("upload", "input", tmp_path / "a.txt")
    await desk.sees("Receipt", f"321 bytes · sha256 {hashlib.sha256(b'x' * 321).hexdigest()[:12]}")
    await desk.decide("y")
    (await call).ok()

import hashlib


async def test_a_prompt_says_what_changed_while_it_waited(console, site):
    console.skip_frames()
    url = site.page("<title>Invoice</title>", "/invoice")
    await console.call("open", f"{url}?id=draft-1")
    call = console.start("eval", "fetch('/delete' + location.search).then(() => 1)")
    await console.ready()
    await console.call("open", f"{url}?id=paid-999")
    await console.sees("changed", f"The address was {url}?id=draft-1", "paid-999")
    await console.decide("y")  # which was meant for the prompt before
    assert not call.done() and not site.hits_on("/delete")
    await console.decide("y")
    (await call).ok()
    assert [hit.path for hit in site.hits_on("/delete")] == ["/delete?id=paid-999"]


async def test_an_uploads_prompt_shows_the_control_and_the_file(console, tmp_path):
    console.skip_frames()
    await console.open("<input type=file aria-label=Receipt>")
    (tmp_path / "a.txt").write_bytes(b"x" * 321)
    call = console.start("upload", "input", tmp_path / "a.txt")
    await console.sees(
        "Receipt", f"321 bytes · sha256 {hashlib.sha256(b'x' * 321).hexdigest()[:12]}"
    )
    await console.decide("y")
    (await call).ok()

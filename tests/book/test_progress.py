"""The progress bar, as a kernel sends it to someone who is watching a notebook."""

from jupyter_client.manager import start_new_kernel

SLOW = """import time, optclass as oc
from optclass.core import progress
progress.SECONDS_BEFORE_SHOWING = 0.05
table = oc.simulate(lambda rng: time.sleep(0.1) or {}, 5)"""


def test_a_notebook_shows_the_bar_and_is_left_with_nothing():
    manager, client = start_new_kernel()
    messages = []
    try:
        client.execute_interactive(SLOW, allow_stdin=True, output_hook=messages.append, timeout=120)
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    first, *updates = (m for m in messages if m["msg_type"] not in ("status", "execute_input"))
    assert first["msg_type"] == "display_data"
    assert first["content"]["data"]["text/plain"].startswith("simulating")
    assert {message["msg_type"] for message in updates} == {"update_display_data"}
    assert updates[-1]["content"]["data"] == {}

"""Opening the user's browser."""

import os
import subprocess
import sys
import threading
import webbrowser


def has_browser() -> bool:
    """Without a display, Linux offers only text browsers, which cannot show the page."""
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))):
        return False
    try:
        webbrowser.get()
    except webbrowser.Error:
        return False
    return True


def open_browser(address: str) -> None:
    """From a process of its own, so that the browser neither reads piped frames nor prints among the boxes."""
    if has_browser():
        command, nothing = [sys.executable, "-P", "-m", "webbrowser", address], subprocess.DEVNULL
        opener = subprocess.Popen(command, stdin=nothing, stdout=nothing, stderr=nothing, start_new_session=True)
        threading.Thread(target=opener.wait, daemon=True).start()

"""The memory of processes that an agent does not wait for, which GNU time cannot see."""

import ctypes
import os
import time

_PR_SET_CHILD_SUBREAPER = 36
_PATIENCE_SECONDS = 10


def adopt() -> None:
    """From now on, descendants that lose their parent become our children."""
    if ctypes.CDLL(None, use_errno=True).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) != 0:
        raise OSError(ctypes.get_errno(), "cannot adopt orphans")


def reap_for_peak_kib() -> int:
    peak = 0
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline:
        try:
            pid, _, usage = os.wait4(-1, os.WNOHANG)
        except ChildProcessError:
            return peak
        if pid:
            peak = max(peak, usage.ru_maxrss)
        else:
            time.sleep(0.01)
    raise TimeoutError("the agent left a process running")

"""Clean-up of a child process, its descendants and their scratch folder.

The processes are killed when this process exits, even if it is itself killed by SIGKILL.
"""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from typing import Any

import psutil

from . import scratch

# -P keeps a user's own random.py or numpy.py, in the working folder, from shadowing real modules.
PYTHON = (sys.executable, "-P", "-m")

if sys.platform == "win32":
    import ctypes
    from ctypes import wintypes

    KILL_ON_CLOSE, NO_CRASH_DIALOG = 0x2000, 0x400
    EXTENDED_LIMITS = 9
    RIGHT_TO_ADOPT = 0x0101  # PROCESS_SET_QUOTA and PROCESS_TERMINATE

    class _Limits(ctypes.Structure):
        """JOBOBJECT_EXTENDED_LIMIT_INFORMATION on 64-bit Windows. Only the flags are needed."""

        _fields_ = (
            ("times", ctypes.c_int64 * 2),
            ("flags", ctypes.c_uint32),
            ("rest", ctypes.c_uint64 * 15),
        )

    _kernel = ctypes.WinDLL("kernel32", use_last_error=True)
    _kernel.CreateJobObjectW.restype = _kernel.OpenProcess.restype = wintypes.HANDLE

    def _checked(result: int | None) -> wintypes.HANDLE:
        if not result:
            raise ctypes.WinError(ctypes.get_last_error())
        return wintypes.HANDLE(result)

    class ProcessGroup:
        """A Windows job object. Its processes are killed when this process's handle closes."""

        def __init__(self, folder: str) -> None:
            self._folder = folder
            self._job = _checked(_kernel.CreateJobObjectW(None, None))
            limits = _Limits(flags=KILL_ON_CLOSE | NO_CRASH_DIALOG)
            buffer = ctypes.byref(limits), ctypes.sizeof(limits)
            _checked(_kernel.SetInformationJobObject(self._job, EXTENDED_LIMITS, *buffer))
            # The child shares neither this process's Ctrl-C nor its console.
            self.popen_options: dict[str, Any] = {
                "creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
            }

        def adopt(self, pid: int) -> None:
            """Add a process to the group.

            Pass the id that the child reports for itself. In a virtual environment, the id from
            Popen belongs to a launcher, and not to the real interpreter.
            """
            process = _checked(_kernel.OpenProcess(RIGHT_TO_ADOPT, False, pid))
            try:
                _checked(_kernel.AssignProcessToJobObject(self._job, process))
            finally:
                _kernel.CloseHandle(process)

        def close(self) -> None:
            _kernel.CloseHandle(self._job)
            shutil.rmtree(self._folder, ignore_errors=True)

else:

    class ProcessGroup:
        """A POSIX session, whose processes are killed on `close`. They have no terminal.

        If this process dies first, a guard shell sees its standard input close and cleans up.
        """

        def __init__(self, folder: str) -> None:
            self._folder, self._group = folder, 0
            self._guard = subprocess.Popen(
                [
                    "/bin/sh",
                    "-c",
                    'read id; read _; exec "$@" "$id"',
                    "sh",
                    *PYTHON,
                    __name__,
                    folder,
                ],
                stdin=subprocess.PIPE,
                bufsize=0,
                start_new_session=True,
            )
            self.popen_options: dict[str, Any] = {"start_new_session": True}

        def adopt(self, pid: int) -> None:
            assert self._guard.stdin
            self._group = os.getpgid(pid)
            self._guard.stdin.write(b"%d\n" % self._group)

        def close(self) -> None:
            _clean_up(self._folder, self._group)
            self._guard.kill()
            self._guard.communicate()

    def _clean_up(folder: str, group: int) -> None:
        if group:
            with suppress(OSError):
                os.killpg(group, signal.SIGKILL)
        # A process that has left the group still has the folder's name in its environment.
        while [pid for pid in psutil.pids() if _kill_if_in_scratch(pid, folder)]:
            pass
        shutil.rmtree(folder, ignore_errors=True)

    def _kill_if_in_scratch(pid: int, folder: str) -> bool:
        with suppress(psutil.Error, OSError):
            if (process := psutil.Process(pid)).environ().get(scratch.VARIABLE) == folder:
                process.kill()
                return True
        return False

    if __name__ == "__main__":
        _clean_up(sys.argv[1], int(sys.argv[2] or 0))

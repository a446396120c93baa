"""A child process and all that it starts. They end when we do, even if we are killed outright."""

import subprocess
import sys
from typing import Any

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
        """A job object. Windows ends its members when our handle to it closes."""

        def __init__(self) -> None:
            self._job = _checked(_kernel.CreateJobObjectW(None, None))
            limits = _Limits(flags=KILL_ON_CLOSE | NO_CRASH_DIALOG)
            buffer = ctypes.byref(limits), ctypes.sizeof(limits)
            _checked(_kernel.SetInformationJobObject(self._job, EXTENDED_LIMITS, *buffer))
            # In a group of its own, the child does not get our Ctrl-C.
            self.popen_options: dict[str, Any] = {
                "creationflags": subprocess.CREATE_NEW_PROCESS_GROUP
            }

        def adopt(self, pid: int) -> None:
            """In a venv, python.exe only starts the real one, so that must tell us its own id."""
            process = _checked(_kernel.OpenProcess(RIGHT_TO_ADOPT, False, pid))
            try:
                _checked(_kernel.AssignProcessToJobObject(self._job, process))
            finally:
                _kernel.CloseHandle(process)

        def close(self) -> None:
            _kernel.CloseHandle(self._job)

else:

    class ProcessGroup:
        """A process group. A shell leads it, and kills all of it when its input closes."""

        def __init__(self) -> None:
            self._guard = subprocess.Popen(
                ["/bin/sh", "-c", "read _; kill -s KILL 0"], stdin=subprocess.PIPE, process_group=0
            )
            self.popen_options: dict[str, Any] = {"process_group": self._guard.pid}

        def adopt(self, pid: int) -> None:
            """It has been in the group since it started."""

        def close(self) -> None:
            self._guard.communicate()

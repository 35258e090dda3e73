"""What AGQ needs to know of the disks that it writes to."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import IO

import psutil

# As Linux and macOS name them. Windows marks such a drive as "remote".
NETWORK_TYPES = {
    *("afpfs", "afs", "beegfs", "ceph", "cifs", "davfs", "gcsfuse", "glusterfs", "gpfs", "lustre"),
    *("nfs", "nfs4", "rclone", "s3fs", "smb3", "smbfs", "sshfs", "webdav"),
}
OWNER_ONLY = 0o600


def is_on_the_network(path: Path) -> bool:
    path = path.resolve()
    if path.drive.startswith("\\\\"):  # a Windows share, as in \\server\folder
        return True
    mounts = [mount for mount in psutil.disk_partitions(all=True) if path.is_relative_to(mount.mountpoint)]
    if not mounts:
        return False
    # Of two mounts at one place, the later hides the earlier.
    innermost = max(reversed(mounts), key=lambda mount: len(mount.mountpoint))
    return innermost.fstype.removeprefix("fuse.") in NETWORK_TYPES or "remote" in innermost.opts.split(",")


def written_whole(path: Path) -> AbstractContextManager[IO[bytes]]:
    """Open a file that only its owner can read, and that has no name until the block has ended well.

    So however the process ends, even by SIGKILL, the system removes the draft.
    """
    with suppress(AttributeError, OSError):  # only Linux has the flag, and not on every file system
        return _named_at_last(os.open(path.parent, os.O_TMPFILE | os.O_WRONLY, OWNER_ONLY), path)
    return _copied_at_last(path)


@contextmanager
def _named_at_last(descriptor: int, path: Path) -> Iterator[IO[bytes]]:
    with open(descriptor, "wb") as draft:
        yield draft
        _save(draft)
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.link(f"/proc/self/fd/{descriptor}", path.name, dst_dir_fd=folder, follow_symlinks=True)
            os.fsync(folder)
        finally:
            os.close(folder)


@contextmanager
def _copied_at_last(path: Path) -> Iterator[IO[bytes]]:
    """Elsewhere a nameless file can't be given a name. Only a kill during the closing copy leaves something behind."""
    partial = path.with_name(f"{path.name}.partial")
    with tempfile.TemporaryFile(dir=path.parent) as draft:
        partial.unlink(missing_ok=True)
        yield draft
        draft.seek(0)
        try:
            with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, OWNER_ONLY)) as copy:
                shutil.copyfileobj(draft, copy)
                _save(copy)
            partial.rename(path)
        finally:
            partial.unlink(missing_ok=True)


def _save(file: IO[bytes]) -> None:
    file.flush()
    os.fsync(file)

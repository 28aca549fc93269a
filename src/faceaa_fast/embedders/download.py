"""The one place where the package uses the network."""

import logging
import tempfile
from pathlib import Path

from faceaa_fast._base.errors import InputError

TIMEOUT_SECONDS = 30  # without a byte


def download(url: str, sha256: str) -> bytes:
    """The file at `url`, only if it has this hash. Nothing of it is left on the disk."""
    import pooch

    pooch.get_logger().setLevel(logging.WARNING)
    with tempfile.TemporaryDirectory() as folder:
        try:
            downloader = pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS)
            path = pooch.retrieve(url, f"sha256:{sha256}", "file", folder, downloader=downloader)
        except OSError as error:  # which those of requests are
            cause = " ".join(str(error).split())
            raise InputError(f"{url}: the download failed ({cause})") from error
        except ValueError as error:
            raise InputError(f"{url}: its SHA-256 is not that of the published file") from error
        return Path(path).read_bytes()

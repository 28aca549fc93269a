"""Undoing the setup."""

import shutil
from contextlib import suppress
from pathlib import Path

from faceaa_fast._base.files import companion_prefix
from faceaa_fast.cli.setup.asking import agrees, say
from faceaa_fast.desktop import control, launch, places
from faceaa_fast.embedders.catalogue import MINIFASNET, MOBILEFACENET, known_location

MODELS = (MOBILEFACENET, MINIFASNET)  # those that setup offers


def model_files(name: str) -> list[Path]:
    location = known_location(name)
    files = location.network, location.description_file, location.checksum_file
    return [path for path in files if path.exists()]


def plan() -> list[str]:
    lines = ["stop the guard"] * control.is_running()
    lines += [f"delete {launch.login_place()}"] * launch.starts_at_login()
    lines += [f"delete {p}" for p in (places.settings_file(), places.state_folder()) if p.exists()]
    models = [path for name in MODELS for path in model_files(name)[:1]]
    lines += [f"ask, then delete {path}" for path in places.template_files() + models]
    return lines or ["nothing: it is not set up"]


def delete(path: Path) -> None:
    """With the hidden files that writing it left."""
    for file in [path, *path.parent.glob(f"{companion_prefix(path.resolve())}*")]:
        file.unlink(missing_ok=True)


def remove() -> None:
    launch.stop()
    if launch.starts_at_login():
        launch.remove_from_login()
    delete(places.settings_file())
    if places.state_folder().exists():
        shutil.rmtree(places.state_folder())
    say("The guard is stopped, and does not start at login. Its settings and log are gone.")
    for path in places.template_files():
        if agrees(f"Delete the template of {path.stem}, {path}?", default=False):
            delete(path)
    for name in MODELS:
        if model_files(name) and agrees(f"Delete the model {name}?", default=False):
            for path in model_files(name):
                delete(path)
    models, owners = known_location(MOBILEFACENET).network.parent, places.owners_folder()
    ours = [places.settings_file().parent, places.state_folder().parent, owners.parent]
    for folder in [*[models] * (models.parent in ours), owners, *ours]:
        with suppress(OSError):  # it holds something that is to be kept
            folder.rmdir()

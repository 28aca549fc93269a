"""Where the guard keeps its files, by each platform's conventions."""

from pathlib import Path

import platformdirs

APPLICATION = "faceaa"
TEMPLATE_SUFFIX = ".faceaa"


def settings_file() -> Path:
    return platformdirs.user_config_path(APPLICATION, appauthor=False) / "settings.toml"


def owners_folder() -> Path:
    return platformdirs.user_data_path(APPLICATION, appauthor=False) / "owners"


def template_file(name: str) -> Path:
    return owners_folder() / f"{name}{TEMPLATE_SUFFIX}"


def template_files() -> list[Path]:
    return sorted(owners_folder().glob(f"[!.]*{TEMPLATE_SUFFIX}"))


def state_folder() -> Path:
    """Holds the log and what a running guard leaves for its clients, and nothing else."""
    return platformdirs.user_state_path(APPLICATION, appauthor=False) / "guard"


def made(path: Path) -> Path:
    """The same path, once it has a folder that only this account can enter."""
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    return path

"""A simulated video set in the first paper's design: people, three lightings, and tasks.

    python -m bench.simulated.sessions DATA FOLDER [--faces lfw-a --people 50]

Each video shows still photos in turn through a hand-held camera, relit by `lighting`. A person's
enrolment and test videos never share a photo. The faces are stills, so nothing in it is live.
"""

import argparse
from pathlib import Path

import numpy as np

from faceaa_fast.media import expand, write_video
from faceaa_fast.reports.tables import write_csv
from testbed.sessions import SESSIONS, hand_held, portraits

TASKS = ("document", "picture")
FEWEST_PHOTOS = 6
MOST_PHOTOS = 12


def people_of(data, faces="caltech"):
    """Each person's photos. Of LFW, only the people whom no bundled model was trained on."""
    folders = sorted((data / faces).iterdir())
    if faces == "lfw-a":
        folders = [
            data / faces / name for name in (data / "lfw-a-validation.txt").read_text().split()
        ]
    photos = {folder.name: expand(folder)[:MOST_PHOTOS] for folder in folders}
    return {name: paths for name, paths in photos.items() if len(paths) >= FEWEST_PHOTOS}


def write_sessions(folder, people, enrol_seconds=4, test_seconds=20, fps=3):
    """Writes person/session/task.mp4 and gives the path of its manifest."""
    rng, rows = np.random.default_rng(0), []
    for place, (person, paths) in enumerate(people.items()):
        photos = list(portraits(paths))
        enrolled, tested = photos[: len(photos) // 2], photos[len(photos) // 2 :]
        shown = {"enroll": enrolled} | {t: tested[i :: len(TASKS)] for i, t in enumerate(TASKS)}
        for session, light in SESSIONS.items():
            (folder / person / session).mkdir(parents=True)
            for task, its_photos in shown.items():
                name = f"{person}/{session}/{task}.mp4"
                seconds = enrol_seconds if task == "enroll" else test_seconds
                frames = hand_held(its_photos, light, seconds, fps, rng, lamp_seed=place)
                write_video(folder / name, frames, fps)
                rows.append([name, person, session, task])
    write_csv(folder / "simulated.csv", ["path", "subject", "session", "task"], rows)
    return folder / "simulated.csv"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--faces", choices=["caltech", "lfw-a"], default="caltech")
    parser.add_argument("--people", type=int, default=50)
    arguments = parser.parse_args()
    chosen = list(people_of(arguments.data, arguments.faces).items())[: arguments.people]
    print(write_sessions(arguments.folder, dict(chosen)))

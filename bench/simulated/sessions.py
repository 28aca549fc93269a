"""A simulated video set in the first paper's design: people, three lightings, and tasks.

    python -m bench.simulated.sessions DATA FOLDER [--faces lfw-a --people 50]

Each video shows still photos in turn through a hand-held camera, relit by `lighting`. A person's
enrolment and test videos never share a photo. The faces are stills, so nothing in it is live.
"""

import argparse
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np

from bench.simulated import lighting
from faceaa_fast.face.tracker import find_face
from faceaa_fast.media import expand, read_frames, write_video
from faceaa_fast.reports.tables import write_csv

SIZE = (320, 240)
FACE_PIXELS = 110
TASKS = ("document", "picture")
FEWEST_PHOTOS = 6
MOST_PHOTOS = 12


def well_lit(image, box, rng):
    return lighting.recorded(lighting.exposed(image, box, 150), 1, rng)


SESSIONS = {"1": well_lit, "2": lighting.dim, "3": lighting.side_lit}


def people_of(data, faces="caltech"):
    """Each person's photos. Of LFW, only the people whom no bundled model was trained on."""
    folders = sorted((data / faces).iterdir())
    if faces == "lfw-a":
        folders = [
            data / faces / name for name in (data / "lfw-a-validation.txt").read_text().split()
        ]
    photos = {folder.name: expand(folder)[:MOST_PHOTOS] for folder in folders}
    return {name: paths for name, paths in photos.items() if len(paths) >= FEWEST_PHOTOS}


def portraits(paths):
    """Each photo that shows a face, rescaled to FACE_PIXELS, with the centre of that face."""
    for frame in read_frames(paths):
        if face := find_face(frame):
            x, y, side, _ = face.box
            scale = FACE_PIXELS / side
            gray = cv2.resize(frame.gray, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            yield gray, ((x + side / 2) * scale, (y + side / 2) * scale)


def hand_held(photos, light, seconds, fps, rng, lamp_seed=0):
    """Grey frames that drift, roll and zoom. Only `lamp_seed` decides where the lamp stands."""
    count = round(seconds * fps)
    phases, rates = rng.uniform(0, 2 * np.pi, 4), rng.uniform(0.5, 1.5, 4)
    for index in range(count):
        gray, centre = photos[index * len(photos) // count]
        across, down, roll, zoom = np.sin(phases + rates * index / fps)
        side = FACE_PIXELS * (1 + 0.1 * zoom)
        middle = np.array(SIZE) / 2 + (20 * across, 12 * down)
        warp = cv2.getRotationMatrix2D(centre, 5 * roll, side / FACE_PIXELS)
        warp[:, 2] += middle - centre
        frame = cv2.warpAffine(gray, warp, SIZE, borderMode=cv2.BORDER_REPLICATE)
        same = np.random.default_rng(lamp_seed)
        draws = SimpleNamespace(
            choice=same.choice, uniform=same.uniform, standard_normal=rng.standard_normal
        )
        yield light(frame, (*(middle - side / 2), side, side), draws)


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

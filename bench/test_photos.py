"""From a photo's file to its features, and to a template, against OpenCV's scan and LBPH."""

import cv2
import numpy as np
import pytest

import faceaa_fast as fa
from testbed.footage import filled
from testbed.people import caltech

pytestmark = pytest.mark.skipif(not hasattr(cv2, "face"), reason="needs OpenCV's contrib modules")


def opencv_enrolment(paths, in_color):
    cascade = cv2.CascadeClassifier(cv2.data.haarcascades + "haarcascade_frontalface_alt.xml")

    def enrol():
        crops = []
        for path in paths:
            image = cv2.imread(str(path), cv2.IMREAD_COLOR if in_color else cv2.IMREAD_GRAYSCALE)
            gray = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY) if in_color else image
            window = (min(gray.shape) // 4,) * 2
            for x, y, width, height in cascade.detectMultiScale(gray, 1.1, 3, minSize=window)[:1]:
                crops.append(cv2.resize(gray[y : y + height, x : x + width], (128, 128)))
        cv2.face.LBPHFaceRecognizer_create().train(crops, np.zeros(len(crops), np.int32))

    return enrol


@pytest.fixture(params=["320x240.jpg", "1280x720.jpg", "3840x2160.jpg", "1280x720.png"])
def photos(request, shared_data, tmp_path):
    size = [int(side) for side in request.param[:-4].split("x")]
    paths = [tmp_path / f"{number}-{request.param}" for number in range(5)]
    for path, photo in zip(paths, caltech(shared_data)[0].enrolled, strict=True):
        cv2.imwrite(str(path), filled(cv2.imread(str(photo)), *size))
    return request.param, paths


@pytest.mark.parametrize("job", ["describe", "enroll"])
def test_from_files(compare, photos, job):
    name, paths = photos
    ours = {"describe": lambda: list(map(fa.describe, paths)), "enroll": lambda: fa.enroll(paths)}
    peer = opencv_enrolment(paths, in_color=job == "enroll")  # a template keeps colour
    compare(f"{job}, {name}", ours[job], "imread, scan and LBPH", peer, items=len(paths), rounds=5)


def test_from_a_stored_template_to_a_session(compare, shared_data, tmp_path):
    person = caltech(shared_data)[0]
    owner = fa.enroll(person.enrolled + person.probes[:11])
    owner.save(tmp_path / "me.faceaa")
    peer = cv2.face.LBPHFaceRecognizer_create()
    crops = np.random.default_rng(0).integers(256, size=(owner.crop_count, 128, 128), dtype="u1")
    peer.train(list(crops), np.zeros(len(crops), np.int32))
    peer.write(str(tmp_path / "me.yml"))
    compare(
        f"Template.load and Session, {owner.crop_count} crops",
        lambda: fa.Session(fa.Template.load(tmp_path / "me.faceaa")),
        "reading an LBPH model",
        lambda: cv2.face.LBPHFaceRecognizer_create().read(str(tmp_path / "me.yml")),
    )

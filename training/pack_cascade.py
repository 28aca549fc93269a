"""Rebuilds the bundled cascade and its licence notice from OpenCV's XML file.

python -m training.pack_cascade haarcascade_frontalface_alt.xml
"""

import argparse
from pathlib import Path

from faceaa_fast._base.files import BUNDLED
from faceaa_fast.face.cascade_xml import pack_cascade


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("xml", type=Path, help="in cv2/data of an OpenCV 4 or contrib wheel")
    xml = parser.parse_args().xml.read_bytes()
    notice = xml.partition(b"<!--")[2].partition(b"-->")[0]
    (BUNDLED / "cascade.bin").write_bytes(pack_cascade(xml))
    (BUNDLED / "cascade-LICENSE.txt").write_bytes(notice.lstrip(b"\r\n"))


if __name__ == "__main__":
    main()

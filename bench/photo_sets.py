"""The recognisers with their defaults, on the ORL faces and under simulated hard light.

python -m bench.photo_sets DATA
"""

import sys
from pathlib import Path

from faceaa_fast.recognition import METHODS
from testbed.lamps import lit_faces
from testbed.orl import rates, read_orl


def main(data: Path) -> None:
    sets = {
        "ORL, 92x112": read_orl(data / "orl"),
        "ORL, 20x20": read_orl(data / "orl", (20, 20)),
        "simulated lamps, 21x24": lit_faces(data / "face-lab"),
    }
    print(f"| photos; sets | {' | '.join(sets)} |")
    print("|---|---|---|---|")
    for method in METHODS.values():
        cells = ["{:.1%}; {:.1%}".format(*rates(method(), photos)) for photos in sets.values()]
        print(f"| {method.__name__} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))

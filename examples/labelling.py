"""Labels photos and videos, and counts the labels with supervision (`pip install supervision`).

python labelling.py OUT FILE...
"""

import subprocess
import sys
from collections import Counter

import supervision

out, *files = sys.argv[1:]
subprocess.run([sys.executable, "-m", "showtell", "label", *files, "--out", out], check=True)

for split in ("train", "val"):
    pictures = supervision.DetectionDataset.from_yolo(
        f"{out}/images/{split}", f"{out}/labels/{split}", f"{out}/data.yaml"
    )
    names = Counter(pictures.classes[each] for _, _, found in pictures for each in found.class_id)
    print(split, dict(sorted(names.items())))

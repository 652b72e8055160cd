# %% [markdown]
# # Teach and recognise in a notebook
#
# Jupytext, VS Code and Spyder open this file as a notebook, and it also runs as a script.
# The simulator stands in for a camera, so it needs no pictures of yours.

# %%
import tempfile

import showtell
from showtell.simulator import frame_at


def film(what, take=0, count=10):
    """BGR arrays of a hand that turns the object. Yours may come from `cv2.VideoCapture`."""
    return [frame_at(what, 4 + step / 2, take=take).image for step in range(count)]


folder = tempfile.TemporaryDirectory()  # a folder such as "shelf" would keep the lessons
memory = showtell.open(folder.name)

# %% Teach from arrays, PIL images, bytes or paths.
memory.teach("red cup", *film("red cup"))
print([known.name for known in memory.objects()])

# %% An answer has a name, a confidence, a box and a mask.
(frame,) = film("red cup", take=1, count=1)
(answer,) = memory.recognize(frame)
print(f"{answer.name}: {answer.confidence:.0%}, {answer.mask.sum()} pixels in {answer.box}")

# %% As a cell's last line, a result shows as a picture.
memory.find(frame)

# %% Watch frames or a camera, and name what is new.
for percept in memory.watch(film("blue box")):
    if percept.settled and percept.state == "unknown":
        memory.name("blue box")
print([known.name for known in memory.objects()])

# %%
memory.close()
folder.cleanup()

"""Small services to put on a real bus."""

import numpy as np

from showtell_common.bus.node import Node
from showtell_proto.health import Heartbeat
from showtell_proto.sight import Instances, Roi
from showtell_proto.talk import Say
from showtell_proto.work import Free, Job, JobDone
from tests.waiting import wait_for

ROI = Roi(box=(0, 0, 8, 8), size=(8, 8))


def answer_to(job):
    """That of a worker which finds nothing."""
    nobody = np.zeros((8, 8), np.uint8)
    instances = [Instances(things=[], people=nobody, hands=nobody) for _ in job.detect]
    detections = [None] * len(job.describe)
    return JobDone(id=job.id, to=job.sender, instances=instances, detections=detections)


class Listener(Node):
    def __init__(self, settings, *subscriptions):
        super().__init__("listener", settings, subscriptions)
        self.heard = []

    def handle(self, message, now):
        self.heard.append(message)

    def texts(self):
        return [message.text for message in self.heard if isinstance(message, Say)]

    def beats(self, node):
        beats = (message for message in self.heard if isinstance(message, Heartbeat))
        return [beat for beat in beats if beat.instance == node.instance]


class Worker(Node):
    """A faulty one takes its first job and never asks or answers again."""

    def __init__(self, settings, faulty=False):
        super().__init__("vision", settings)
        self.faulty, self.jobs = faulty, 0

    def handle(self, message, now):
        if isinstance(message, Job):
            self.jobs += 1
            if not self.faulty:
                self.send(answer_to(message))

    def tick(self, now):
        if not (self.faulty and self.jobs):
            self.send(Free())


def say_until_heard(speaker, listener, text, station="main"):
    def heard():
        speaker.send(Say(station=station, text=text))
        return text in listener.texts()

    wait_for(heard, text)

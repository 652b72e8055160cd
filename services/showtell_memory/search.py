"""Memory's part in a search. Each answer is short, so that live views hardly wait."""

from showtell_memory.knowledge import Knowledge
from showtell_memory.recognition.observation import Observation
from showtell_memory.recognition.recognizer import UNSHOWN_CONFIDENCE
from showtell_proto.commands import Judge
from showtell_proto.outcomes import Judged
from showtell_proto.work import Found


def judge(order: Judge, knowledge: Knowledge) -> Judged:
    knowledge.check_space(order.detection)
    found = Found(box=order.detection.box, outline=order.detection.outline)
    seen = [Observation(order.detection)]
    if not (ranked := knowledge.recognizer.rank(seen)):
        return Judged(found=found)
    best, taught = ranked[0], sum(each.probability for each in ranked)
    confidence = order.prior * best.probability / (order.prior * taught + max(1 - taught, 0))
    told: dict[str, object] = {"confidence": round(confidence, 4)}
    if confidence >= max(knowledge.min_confidence, UNSHOWN_CONFIDENCE):
        told |= {"name": knowledge.names[best.object], "object": best.object}
    return Judged(found=found.model_copy(update=told))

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
    taught = sum(each.probability for each in ranked)
    scale = order.prior / (order.prior * taught + max(1 - taught, 0))
    ranked = [each._replace(probability=scale * each.probability) for each in ranked]
    names = [knowledge.names[e.object] for e in knowledge.contenders(ranked, UNSHOWN_CONFIDENCE)]
    told: dict[str, object] = {"confidence": round(ranked[0].probability, 4)}
    if len(names) == 1:
        told |= {"name": names[0], "object": ranked[0].object}
    else:
        told |= {"candidates": names}
    return Judged(found=found.model_copy(update=told))

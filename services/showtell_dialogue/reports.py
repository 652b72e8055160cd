"""What the system says when memory has answered an edit."""

from showtell_dialogue.lexicon import Lexicon
from showtell_dialogue.state import DialogueState, Question
from showtell_proto.commands import AddCategory, Edit, Forget, Label, Teach, UndoLast
from showtell_proto.knowledge import Change
from showtell_proto.outcomes import Refusal
from showtell_proto.talk import Say


def report_done(order: Edit, changes: list[Change], state: DialogueState, lexicon: Lexicon) -> Say:
    if isinstance(order, AddCategory):
        return state.say("added", name=order.category, facet=order.facet)
    last = changes[-1]
    if isinstance(order, Label):
        description = lexicon.describe(last.categories or order.categories)
        return state.say("labelled", description=description)
    if isinstance(order, Forget):  # a repeated answer no longer holds the name
        return state.say("forgotten" if last.name else "okay", name=last.name)
    if isinstance(order, UndoLast):
        key = _undone(last)
    else:
        plain = "corrected" if last.former else "learned"
        key = {"rename": "renamed", "merge": "merged"}.get(last.action, plain)
    return state.say(key, name=last.name, former=last.former)


def _undone(change: Change) -> str:
    if change.undone in ("rename", "merge"):
        return f"undone_{change.undone}"
    if change.replaced is not None and change.former:
        return "undone_correction"
    if change.undone in ("add_category", "remove_view", "move", "move_view", "dismiss"):
        return "undone_other"
    if change.undone in ("set_kit", "end_kit"):
        return "undone_kit"
    return "undone" if change.name else "undone_unnamed"


def report_refused(
    order: Edit, refusal: Refusal, state: DialogueState, lexicon: Lexicon, now: float
) -> Say:
    if refusal.taught_as and isinstance(order, Teach):
        check = Question("request", order.showing, order.model_copy(update={"replace": True}))
        return state.ask(check, now, "really_replace", name=order.name, former=refusal.taught_as)
    if refusal.reason == "doubt" and isinstance(order, Teach):
        sure = order.model_copy(update={"if_alike": False})
        check = Question("request", order.showing, sure, "own_name")
        return state.ask(check, now, "same_object", name=order.name)
    if isinstance(order, UndoLast) and (last := refusal.change):
        if refusal.reason == "doubt":
            check = Question("request", on_yes=UndoLast(station=order.station, step=last.step))
            return state.ask(check, now, "really_undo_files", name=last.name)
        if last.action == "forget":
            return state.say("forget_is_final")
    phrases = lexicon.language.phrases.refusals
    # An undo that names an action was refused for a cause, and not for lack of one to undo.
    key = "other" if refusal.change else f"{order.kind}_{refusal.reason}"
    phrase = phrases.get(key, phrases["other"])
    return Say(station=state.station, text=phrase.format(cause=refusal.sentence))

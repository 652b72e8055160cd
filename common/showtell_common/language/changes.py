"""A change to memory in a few words, for a sentence such as "Undid ..."."""

from showtell_proto.knowledge import Change


def describe_change(change: Change) -> str:
    """Of an undo, the action that it reversed."""
    name, former = f"“{change.name}”", f"“{change.former}”"
    action: str = change.undone or change.action
    match action:
        case "teach" | "confirm" if change.repeated:
            return f"the repetition of lesson {change.lesson}, about {name}"
        case "teach" | "confirm" if change.replaced:
            return f"the correction of {former} to {name}"
        case "teach" | "confirm" | "label" | "undo":
            about = name if change.name else ", ".join(change.categories)
            return f"lesson {change.lesson}, about {about}"
        case "rename":
            return f"the renaming of {former} to {name}"
        case "merge":
            return f"the merge of {former} into {name}"
        case "remove_view":
            return f"the removal of a view of {name}" if change.name else "the removal of a view"
        case "move":
            return f"the move of lesson {change.lesson} from {former} to {name}"
        case "move_view":
            return f"the move of a view from {former} to {name}"
        case "dismiss":
            return "a dismissal in the review"
        case "set_kit":
            return "the setting of a station's kit"
        case "end_kit":
            return "the end of a station's kit"
        case "add_category":
            return f"the new category “{change.categories[0]}”"
        case "forget":
            return "forgetting an object"
        case "features":
            return "a change of features"
        case _:
            return "an import"

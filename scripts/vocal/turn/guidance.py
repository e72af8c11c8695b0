"""The answer to "What can I say?": only what is of use at that moment."""

from vocal.turn.requests import Question

IN_A_READING = "Say next, back, skip or repeat that. Read it gives the lines, and stop reading ends this."


def for_question(question: Question) -> str:
    """The question is put again after it, and says how to approve a risk."""
    if question.options:
        return 'Say a number, a label, or your own answer. "Repeat that" reads the options again.'
    always = ' Or "yes, and don\'t ask again".' * (question.is_edit or question.is_repeatable)
    agree = "You can confirm" if question.needs_phrase else 'Say "yes"'
    return f'{agree}, or "no" with your reason, or "read it" for the exact text.{always}'


def between_questions(name: str, *, is_working: bool, has_windows: bool) -> str:
    windows = f' For another window, begin with "{name}, in" and its project.' * has_windows
    if is_working:
        return f'Say "stop", "wait", or "{name}" and a remark, such as "what are you doing?".{windows}'
    return (
        'Say what you want done, or "slash" and a command. Also "repeat that", "scratch that", "read it",'
        f' "slower", "mute" or "goodbye". After a silence, begin with "{name}".{windows}'
    )

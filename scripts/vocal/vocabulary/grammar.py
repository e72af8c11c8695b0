"""Whether English words are being used as a name.

"Parse config" is a name in "the parse config function" and in "a bug in parse config", where a verb
can't stand. In "we need to parse config" it is English.
"""

from vocal.text import names
from vocal.vocabulary import english
from vocal.vocabulary.heard import Phrase
from vocal.vocabulary.index import Name


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Verbs that start names and are seldom nouns, then those that often are: "in load balancers".
_PURE_VERBS = _words(
    "accept add adjust align allow append apply assign attach authenticate bind calculate cancel choose "
    "collect combine compare compile compute configure confirm connect convert create decode decrypt define "
    "delete describe deserialize destroy detect determine disable disconnect dispatch divide emit enable "
    "encode encrypt ensure erase evaluate execute expand extend extract fetch find flatten generate get "
    "guess handle hide ignore include infer init initialize insert inspect install invoke iter iterate join "
    "locate make measure normalize notify parse pick prepare publish put rebuild receive refresh register "
    "reload remove rename render replace resize resolve restore retrieve sanitize save select send "
    "serialize strip submit subscribe toggle transform translate trim truncate unregister unwrap validate "
    "verify wrap write"
)
VERBS = _PURE_VERBS | _words(
    "build call change check clean clear close copy count do draw dump edit end enter exit export filter "
    "fix format go import keep leave list load log look match merge move open override pop print process "
    "push raise read reset return run scan search set show shut sign sort split start stop take test try "
    "turn update use wait"
)
_AUXILIARIES = _words("is are was were has have had can should will would must may does did needs")
FINITE = _AUXILIARIES | _words(
    "returns raises throws fails crashes takes calls uses gets works handles breaks hangs looks seems "
    "doesn't isn't never always still only returned failed crashed"
)
_BARE = _words("do return raise throw fail crash take call use get work handle break hang need come be")
_DEFINITE = _words("the this that our my your")
_DETERMINERS = _DEFINITE | _words("its their a an each every any some these those")
_PREPOSITIONS = _words("in inside into from for of with within without about around on by at via through")
_LINKS = _words("and or but so if when because to as than then before after instead again now please")
SMALL_WORDS = _DETERMINERS | _PREPOSITIONS | _LINKS | _AUXILIARIES | _words("not no it we you i they there")
_BEFORE_VERB = _AUXILIARIES | _words(
    "please to and then also just now first let's we you i they it don't not never could go we'll i'll"
)
_BEFORE_CLAUSE = _words("because that when if whether why where how what think but sure")
_BEFORE_PARTICLE = _words("log sign go come turn it them is are move carry opt")
_ON_NAMES = _words("call rename refactor subclass instantiate deprecate inline mock patch override")
_ON_CODE = _ON_NAMES | _words(
    "open fix test use delete remove update change check explain import edit move read run try print set "
    "document profile debug find review compare export extend implement split wrap"
)
_OF_CODE = _words(
    "subclass subclasses instance instances definition signature callers breakpoint docstring constructor "
    "hints annotations reference references call calls bug test tests comment"
)
_DONE_BY_CODE = _words("defined declared called imported return raise throw fail crash")
_TYPES = _words("class struct interface enum trait")
CUES = _TYPES | _words(
    "function method helper decorator fixture macro variable constant parameter argument attribute property "
    "module branch"
)
JOINING = CUES | _PREPOSITIONS | _LINKS | FINITE | _BARE | _words("the defined called")


def cue(phrase: Phrase) -> str:
    """The word, such as "function", that says what kind of name this is."""
    first, before, after = phrase.words[0], phrase.before(), phrase.after()
    if before in ("called", "named") and phrase.before(2) in CUES:
        return phrase.before(2)
    if after in CUES and (before in _DEFINITE or (not before and phrase.after(2) in FINITE)):
        return after
    if before not in CUES or first in _DETERMINERS or phrase.before(2) in ("a", "an"):
        return ""
    # "The function X returns" has its verb, so X is a name.
    if after in FINITE:
        return before if first not in _PREPOSITIONS | _LINKS else ""
    # In "make the function return early" and "the function is valid", the verb is the sentence's own.
    lead = phrase.before(3 if phrase.before(2) in _DETERMINERS else 2)
    is_object = lead in _ON_CODE | {"at", "to", "of"} and phrase.before(2) in _DEFINITE
    is_verb = first in SMALL_WORDS | FINITE or first.endswith(("ed", "s", "ing"))
    is_led = lead in _AUXILIARIES | {"make", "makes", "let", "help"}
    return before if _ends_here(phrase) and not is_led and (is_object or not is_verb) else ""


def _ends_here(phrase: Phrase) -> bool:
    """Whether the next word could not be part of the same noun."""
    after = phrase.after()
    return not after or after in SMALL_WORDS | FINITE | _BARE or after.endswith(("ly", "ed", "here"))


def slot_of(phrase: Phrase) -> str:
    """Whether it fills the place of a noun, with no article: "code" where only code is at home."""
    before, earlier, after = phrase.before(), phrase.before(2), phrase.after()
    if not _ends_here(phrase):
        return ""
    if before in ("is", "does", "did") and earlier in ("", "where", "what", "why", "how", "when"):
        return "code" if after in _DONE_BY_CODE and earlier else "noun" if after in _BARE else ""
    if before == "to":
        # "A call to parse config" names it, and "a call to parse the config" does not.
        has_object = after in _DETERMINERS or after in ("it", "we", "you", "they")
        return "code" if earlier in _OF_CODE - {"test", "tests"} and not has_object else ""
    if before in _PREPOSITIONS:
        return "code" if earlier in _OF_CODE else "" if earlier in _BEFORE_PARTICLE else "noun"
    if before in _ON_CODE and (not earlier or earlier in _BEFORE_VERB):
        return "code" if before in _ON_NAMES or (before, after) == ("set", "to") else "noun"
    is_subject = (not before or before in _BEFORE_CLAUSE) and after in FINITE - {"calls", "uses", "only"}
    return "noun" if is_subject or (before in ("calls", "calling") and earlier not in _DETERMINERS) else ""


def is_place_of_name(phrase: Phrase) -> bool:
    """Whether a name could stand here, before it is known which."""
    if phrase.words[0] in _DEFINITE | CUES | (_LINKS - {"to"}) or phrase.words[-1] in _DETERMINERS | CUES:
        return False
    return bool(phrase.is_code or "." in phrase.key or cue(phrase) or slot_of(phrase))


def is_plain_english(phrase: Phrase) -> bool:
    """Whether its words show by themselves that they are part of a sentence."""
    first, last = phrase.words[0], phrase.words[-1]
    is_bound = first in _DETERMINERS | {"no", "one", "same"} or first.endswith("ing") or last in SMALL_WORDS
    return is_bound or english.is_phrase(phrase.words)


def names_it(phrase: Phrase, name: Name, *, is_topic: bool = False) -> bool:
    """`is_topic` says that the user gave this name, or that the agent has just mentioned it."""
    kind, words = cue(phrase), [part.lower() for part in names.parts(name.text)]
    if words[0] in _DETERMINERS or ("," in phrase.written and not kind):
        return False
    if name.kind == "branch" or kind == "branch":
        is_meant = kind == "branch" or "slash" in phrase.written or phrase.before() in ("checkout", "onto")
        return name.kind == "branch" and is_meant
    if kind:
        return kind not in _TYPES or name.text.lstrip("_")[:1].isupper()
    if phrase.before() == "dot" and phrase.before(2):
        return _ends_here(phrase)
    # JavaScript and YouTube are words, whatever java_script may be.
    is_brand = phrase.written[0].isupper() and phrase.written.isalpha()
    if phrase.is_code and (not is_brand or name.text[0].isupper()):
        return True
    if _is_said_alone(phrase, words):
        return True
    if not (slot := slot_of(phrase)):
        return False
    # No noun opens with a verb, and "for with" is no English.
    if words[0] in _PURE_VERBS | {"is", "has"} or _PREPOSITIONS.issuperset([words[0], phrase.before()]):
        return True
    # English leaves the article off plurals and set phrases, as in "a bug in error handling".
    needs_article = not words[-1].endswith(("s", "ing", "tion"))
    if slot == "code":
        is_object = needs_article and phrase.before() not in _PREPOSITIONS | {"set"}
        return is_topic or is_object or not english.is_phrase(words)
    is_long = len(words) >= 3 and not english.is_phrase(words)
    return needs_article and not SMALL_WORDS.intersection(words) and (is_topic or is_long)


def _is_said_alone(phrase: Phrase, words: list[str]) -> bool:
    """Three words or more that are all that was said, and are no sentence."""
    is_all = phrase.stop - phrase.first == len(phrase.transcript.words)
    is_sentence = (VERBS | SMALL_WORDS).intersection(words) or english.is_phrase(words)
    return is_all and len(words) >= 3 and not is_sentence


def fits(phrase: Phrase, name: Name) -> bool:
    """Chooses among ProgressBar, progress_bar and PROGRESS_BAR."""
    kind, bare = cue(phrase), name.text.lstrip("_")
    is_called = phrase.after() in ("return", "returns", "called") or phrase.before() in ("call", "calls")
    if kind in _TYPES or {"subclass", "instance", "instantiate"} & {phrase.before(), phrase.before(2)}:
        return bare[:1].isupper() and not bare.isupper()
    if kind == "module":
        return name.kind == "module"
    return bare.isupper() if kind == "constant" else bare[:1].islower() or not (kind or is_called)


def is_coined(phrase: Phrase) -> bool:
    """A name that is being coined is not in the repository yet, however like one it sounds."""
    earlier = [phrase.before(distance) for distance in range(1, 13)]
    if {"new", "named", "create", "touch"} & set(earlier[:3]) or earlier[0] in ("a", "an"):
        return True
    if "called" in earlier[:3] and earlier[earlier.index("called") + 1] not in _DETERMINERS:
        return True
    if earlier[:2] == ["it", "call"] or earlier[:2] == ["it", "name"]:
        return True
    return (earlier[0] == "to" and "rename" in earlier) or (earlier[0] in CUES and earlier[1] in ("a", "an"))


def may_be_tool(phrase: Phrase) -> bool:
    """As in "run rough and my pie", and not in "a rough idea"."""
    used_by = _words("run running ran rerun use using install restart")
    words = phrase.transcript.words[max(0, phrase.first - 5) : phrase.first]
    is_listed = phrase.before() in ("and", "or") and not used_by.isdisjoint(words)
    return (phrase.before() in used_by or is_listed) and _ends_here(phrase)


def opens_as_order(phrase: Phrase) -> bool:
    return phrase.words[0] in VERBS and (not phrase.before() or phrase.before() in _BEFORE_VERB)


def reads_as_verb(phrase: Phrase) -> bool:
    is_question = phrase.before() in ("is", "are", "was") and phrase.before(2) in ("", "why", "where")
    return (opens_as_order(phrase) and not is_question) or phrase.words[0] in _AUXILIARIES

"""Whether English words are being used as a name.

"Parse config" is a name in "the parse config function" and in "a bug in parse config", where a verb
can't stand. In "we need to parse config" it is English.
"""

from vocal.text import names
from vocal.vocabulary.heard import Phrase
from vocal.vocabulary.index import Name


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Verbs that start names and are seldom nouns, and those that often are: "in load balancers".
_PURE_VERBS = _words(
    "get put make create parse validate resolve render generate initialize init normalize serialize "
    "deserialize convert remove delete add append insert apply calculate compute ensure extract fetch find "
    "send receive encode decode enable disable handle emit execute invoke evaluate register unregister "
    "prepare verify detect collect connect disconnect configure define describe expand flatten ignore "
    "include inspect install iterate iter join locate measure notify publish rebuild reload rename replace "
    "restore retrieve sanitize save select submit subscribe translate wrap unwrap write allow accept attach "
    "authenticate choose combine compare confirm decrypt encrypt determine divide hide strip truncate"
)
VERBS = _PURE_VERBS | _words(
    "set read load build run check test update open close start stop format print process show sort split "
    "filter merge match clear reset return raise call use log list copy move push pop search scan sign "
    "import export dump draw count clean change fix look try wait turn shut take keep go do"
)
_AUXILIARIES = _words("is are was were has have had can should will would must may does did needs")
_FINITE = _AUXILIARIES | _words(
    "returns raises throws fails crashes takes calls uses gets works handles breaks hangs looks seems "
    "doesn't isn't never always still only returned failed crashed"
)
_BARE = _words("do return raise throw fail crash take call use get work handle break hang need come support")
_DETERMINERS = _words("the this that our my your its their a an each every any some these those")
_PREPOSITIONS = _words("in inside into from for of with within without about around on by at via through")
_LINKS = _words("and or but so if when because to as than then before after instead again first now please")
_SMALL_WORDS = (
    _DETERMINERS | _PREPOSITIONS | _LINKS | _AUXILIARIES | _words("not no it we you i they there here")
)
_BEFORE_VERB = _AUXILIARIES | _words(
    "please to and then also just now first let's we you i they it don't not never could also go we'll i'll"
)
_ON_NAMES = _words("rename refactor subclass instantiate deprecate inline mock patch override")
_ON_CODE = _ON_NAMES | _words(
    "call use import fix open delete remove run test explain check update change move replace rewrite "
    "simplify document profile debug find review compare export extend implement split wrap"
)
_ON_CODE_ALREADY = _words("calls uses imports calling using renamed overrides")
_CALLABLES = _words("function method helper decorator fixture macro")
_TYPES = _words("class struct interface enum trait")
_VALUES = _words("variable constant parameter argument attribute property")
_CUES = _CALLABLES | _TYPES | _VALUES | {"module", "branch"}
_OPPOSITES = _words("un in im de dis non re en ex a")


def names_it(phrase: Phrase, name: Name) -> bool:
    cue = _cue(phrase)
    if name.kind == "branch" or cue == "branch":
        return name.kind == "branch" and (
            cue == "branch" or "slash" in phrase.written or phrase.before() in ("checkout", "onto")
        )
    if cue:
        return cue not in _TYPES or name.text.lstrip("_")[:1].isupper()
    if phrase.is_code:
        # JavaScript and YouTube are words, whatever java_script may be.
        is_brand = phrase.written[0].isupper() and phrase.written.isalpha() and phrase.before() != ""
        return not is_brand or name.text[0].isupper() or _stands_as_noun(phrase)
    return _stands_as_noun(phrase)


def preference(phrase: Phrase, name: Name) -> tuple[bool, bool, float]:
    """Chooses among ProgressBar, progress_bar and PROGRESS_BAR."""
    cue, bare = _cue(phrase), name.text.lstrip("_")
    if cue in _TYPES:
        fits = bare[:1].isupper() and not bare.isupper()
    elif cue == "module":
        fits = name.kind == "module"
    else:
        fits = bare.isupper() if cue == "constant" else bare[:1].islower() or not cue
    return fits, (bare != name.text) == phrase.written.lower().startswith(("underscore", "_")), name.weight


def may_be_misheard(phrase: Phrase) -> bool:
    """A name that is being coined is not in the repository yet, however like one it sounds."""
    earlier = [phrase.before(distance) for distance in range(1, 13)]
    coined = {"new", "called", "named"} & set(earlier[:3]) or (earlier[0] == "to" and "rename" in earlier)
    if coined or {"a", "an"} & set(earlier[:2]) or {"create", "touch"} & set(earlier[:3]):
        return False
    if phrase.words[0] in _DETERMINERS | _CUES or phrase.words[-1] in _DETERMINERS | _CUES:
        return False
    return "." in phrase.key or phrase.is_code or bool(_cue(phrase)) or _stands_as_noun(phrase)


def is_opposite(said: str, written: str) -> bool:
    """ "valid" and "invalid", "encode" and "decode", "min" and "max"."""
    stems = [{word, *(word.removeprefix(prefix) for prefix in _OPPOSITES)} for word in (said, written)]
    return bool(stems[0] & stems[1]) or {said, written} in ({"min", "max"}, {"get", "set"}, {"row", "raw"})


def opens_as_order(phrase: Phrase) -> bool:
    return phrase.words[0] in VERBS and (not phrase.before() or phrase.before() in _BEFORE_VERB)


def reads_as_verb(phrase: Phrase) -> bool:
    is_verb = opens_as_order(phrase) or phrase.words[0] in _AUXILIARIES
    return is_verb and not _cue(phrase) and not _stands_as_noun(phrase)


def _cue(phrase: Phrase) -> str:
    """The word, such as "function", that says what kind of name this is."""
    first, before, after = phrase.words[0], phrase.before(), phrase.after()
    if before in ("called", "named") and phrase.before(2) in _CUES:
        return phrase.before(2)
    if after in _CUES and first not in _DETERMINERS:
        is_definite = before in ("the", "that", "this", "our", "my", "your")
        if is_definite or (first in _PURE_VERBS and before in _DETERMINERS) or _is_object(phrase):
            return after
    if before not in _CUES or first in _DETERMINERS:
        return ""
    # "The function X returns" has its verb, so X is a name.
    if after in _FINITE or (after in _BARE and {"does", "did"} & {phrase.before(2), phrase.before(3)}):
        return before if first not in _PREPOSITIONS | {"and", "or"} else ""
    lead = 3 if phrase.before(2) in _DETERMINERS else 2
    leader = phrase.before(lead)
    if leader in _AUXILIARIES | {"make", "makes", "let", "help"} or not _ends_here(phrase):
        return ""
    # "The function is valid" and "this method returns none" are whole sentences.
    is_predicate = (
        first in _SMALL_WORDS | _FINITE
        or first.endswith("ed")
        or (first[-1] == "s" and first[-2:] not in ("ss", "us"))
    )
    is_governed = leader in _ON_NAMES | {"call", "open", "delete", "remove", "fix", "update", "at"}
    return before if not is_predicate or (is_governed and first not in _PREPOSITIONS | _LINKS) else ""


def _ends_here(phrase: Phrase) -> bool:
    """Whether the next word could not be part of the same noun."""
    after = phrase.after()
    return not after or after in _SMALL_WORDS | _FINITE | _BARE or after.endswith(("ly", "ed", "where"))


def _is_object(phrase: Phrase) -> bool:
    """Whether it follows a preposition or a verb directly, with no article."""
    before, earlier = phrase.before(), phrase.before(2)
    if before in _PREPOSITIONS:
        return earlier not in (
            "log",
            "sign",
            "go",
            "come",
            "turn",
            "it",
            "them",
            "is",
            "are",
            "move",
            "carry",
            "opt",
        )
    if before == "to":
        return earlier in ("call", "calls", "reference", "references") and phrase.words[0] not in (
            "make",
            "get",
            "ensure",
        )
    if before in _ON_CODE_ALREADY:
        return earlier not in _DETERMINERS - {"that", "this"} and phrase.words[0] not in _AUXILIARIES
    return (before in _ON_CODE and (not earlier or earlier in _BEFORE_VERB)) or (before, earlier) == (
        "me",
        "show",
    )


def _stands_as_noun(phrase: Phrase) -> bool:
    words = [part.lower() for word in phrase.words for part in names.parts(word)] or phrase.words
    before, after = phrase.before(), phrase.after()
    if len(words) < 2 or words[0] in _DETERMINERS:
        return False
    is_long = len(words) >= 3 and not _SMALL_WORDS.intersection(words)
    is_verbal = words[0] in _PURE_VERBS | {"is", "has"} or (len(words) >= 3 and words[0] in VERBS)
    if before == "is" and phrase.before(2) == "where":
        return after in ("defined", "declared", "called", "imported") or (
            after == "used" and (is_verbal or is_long)
        )
    if before in ("does", "did") and phrase.before(2) in ("", "what", "why", "how", "where", "when"):
        return is_verbal and after in _BARE | {"still", "ever", "always", "have"}
    if _is_object(phrase) and _ends_here(phrase):
        is_singular = not words[-1].endswith("s") and words[0] not in _SMALL_WORDS
        return (
            is_verbal
            or (is_long and before in _ON_CODE | _ON_CODE_ALREADY and is_singular)
            or (before in _ON_NAMES and is_singular and after == "to")
        )
    opens_clause = before in (
        "",
        "because",
        "that",
        "when",
        "if",
        "whether",
        "why",
        "where",
        "how",
        "what",
        "think",
        "but",
        "sure",
    )
    return opens_clause and words[0] in _PURE_VERBS and after in _FINITE - {"calls", "uses", "only", "needs"}

"""Whether English words are being used as a name.

"Parse config" is a name in "the parse config function" and in "a bug in parse config", where a verb
can't stand. In "we need to parse config" it is English.
"""

import re

from vocal.text import names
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
_BEFORE_BARE_VERB = _words(
    "me us them him her who which do either only always still better rather might shall cannot can't won't "
    "doesn't didn't even ever help let make"
)
_SHORTENED = _words("arg args attr dict env func idx impl len obj param params repr util utils val var")
_BEFORE_CLAUSE = _words("because that when if whether why where how what think but sure")
_BEFORE_PARTICLE = _words("log sign go come turn it them is are move carry opt")
_ON_NAMES = _words("call rename refactor subclass instantiate deprecate inline mock patch override")
_ON_CODE = _ON_NAMES | _words(
    "use import fix open delete remove run test explain check update change move replace rewrite simplify "
    "document profile debug find review compare export extend implement split wrap"
)
_ON_CODE_ALREADY = _words("calls uses imports calling using renamed overrides")
_ONLY_OF_CODE = _words(
    "subclass subclasses instance instances definition signature callers breakpoint docstring constructor "
    "hints annotations reference references call calls"
)
_OFTEN_OF_CODE = _words("bug test tests argument arguments parameter parameters comment logging body")
_TYPES = _words("class struct interface enum trait")
CUES = _TYPES | _words(
    "function method helper decorator fixture macro variable constant parameter argument attribute property "
    "module branch"
)
JOINING = CUES | _PREPOSITIONS | _LINKS | FINITE | _BARE | _words("the defined called")
_OPPOSITES = _words("un in im de dis non re en ex a")


def names_it(phrase: Phrase, name: Name, *, is_topic: bool = False) -> bool:
    """`is_topic` says that the agent has just mentioned this name."""
    cue = _cue(phrase)
    if "," in phrase.written and not cue:
        return False
    if name.kind == "branch" or cue == "branch":
        is_meant = cue == "branch" or "slash" in phrase.written or phrase.before() in ("checkout", "onto")
        return name.kind == "branch" and is_meant
    if cue:
        return cue not in _TYPES or name.text.lstrip("_")[:1].isupper()
    # JavaScript and YouTube are words, whatever java_script may be.
    is_brand = phrase.written[0].isupper() and phrase.written.isalpha()
    if phrase.before() == "dot" and phrase.before(2) and _ends_here(phrase):
        return True
    if phrase.is_code and (not is_brand or name.text[0].isupper()):
        return True
    return _stands_as_noun(phrase, [part.lower() for part in names.parts(name.text)], is_topic)


def preference(phrase: Phrase, name: Name) -> tuple[bool, bool, float]:
    """Chooses among ProgressBar, progress_bar and PROGRESS_BAR."""
    cue, bare = _cue(phrase), name.text.lstrip("_")
    is_called = phrase.after() in ("return", "returns", "called") or phrase.before() in ("call", "calls")
    if cue in _TYPES or {"subclass", "instance", "instantiate"} & {phrase.before(), phrase.before(2)}:
        fits = bare[:1].isupper() and not bare.isupper()
    elif cue == "module":
        fits = name.kind == "module"
    else:
        fits = bare.isupper() if cue == "constant" else bare[:1].islower() or not (cue or is_called)
    return fits, (bare != name.text) == phrase.written.lower().startswith(("underscore", "_")), name.weight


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


def has_edges_of_name(phrase: Phrase) -> bool:
    if "," in phrase.written or phrase.words[0] in _DEFINITE | CUES or phrase.words[-1] in _DEFINITE | CUES:
        return False
    return phrase.words[0] not in _LINKS - {"to"} and phrase.words[-1] not in _AUXILIARIES | _DETERMINERS


def may_be_misheard(phrase: Phrase) -> bool:
    """Whether a name is likely here, before it is known which."""
    if is_coined(phrase) or not has_edges_of_name(phrase):
        return False
    is_marked = "." in phrase.key or phrase.is_code or _cue(phrase)
    return bool(is_marked or _is_asked_about(phrase) or (_is_object(phrase) and _ends_here(phrase)))


def may_follow(phrase: Phrase) -> bool:
    """Whether the word before could lead to a name. A cheap test, to spare most of a sentence the search."""
    before = phrase.before()
    return (
        before in CUES | _ON_CODE | _PREPOSITIONS | {"does", "is", "to", "called"}
        and phrase.words[0] not in _DETERMINERS
    )


def may_be_tool(phrase: Phrase) -> bool:
    is_listed = phrase.before() in ("", "and", "or", "then") and (
        phrase.before() or phrase.after() in FINITE | {"and"}
    )
    is_used = phrase.before() in _words("run running ran rerun use using with install does did from fix")
    return bool(is_listed or is_used) and (_ends_here(phrase) or phrase.after() in ("say", "pass", "first"))


def is_opposite(said: str, written: str) -> bool:
    """As "valid" and "invalid" are, or "encode" and "decode"."""
    stems = [{word, *(word.removeprefix(prefix) for prefix in _OPPOSITES)} for word in (said, written)]
    return bool(stems[0] & stems[1]) or {said, written} in ({"min", "max"}, {"get", "set"})


def is_inflection(said: str, verb: str) -> bool:
    """A verb that bends to its sentence, as in "used for finding names", is no part of a name."""
    stems = (verb.removesuffix("e"), verb + verb[-1])
    return said == verb + "s" or any(
        said == stem + ending for stem in stems for ending in ("es", "ed", "ing")
    )


def opens_as_order(phrase: Phrase) -> bool:
    return phrase.words[0] in VERBS and (not phrase.before() or phrase.before() in _BEFORE_VERB)


def reads_as_verb(phrase: Phrase) -> bool:
    is_question = phrase.before() in ("is", "are", "was") and phrase.before(2) in ("", "why", "where")
    return (opens_as_order(phrase) and not is_question) or phrase.words[0] in _AUXILIARIES


def _cue(phrase: Phrase) -> str:
    """The word, such as "function", that says what kind of name this is."""
    first, before, after = phrase.words[0], phrase.before(), phrase.after()
    if first in _DETERMINERS:
        return ""
    if before in ("called", "named") and phrase.before(2) in CUES:
        return phrase.before(2)
    if after in CUES:
        is_odd_noun = first in _PURE_VERBS and before in _DETERMINERS
        is_subject = not before and phrase.after(2) in FINITE
        if before in _DEFINITE or is_odd_noun or is_subject or _is_object(phrase):
            return after
    if before not in CUES:
        return ""
    lead = phrase.before(3 if phrase.before(2) in _DETERMINERS else 2)
    # "The function X returns" has its verb, so X is a name.
    if after in FINITE or (after in _BARE and lead in ("does", "did")):
        return before if first not in _PREPOSITIONS | _LINKS else ""
    # In "make the function return early" and "the function is valid", the verb is the sentence's own.
    if lead in _AUXILIARIES | {"make", "makes", "let", "help"} or not _ends_here(phrase):
        return ""
    is_inflected = first.endswith(("ed", "s", "ing")) and not first.endswith(("ss", "us", "string"))
    is_governed = lead in _ON_NAMES | {"open", "delete", "remove", "fix", "update", "at"}
    if first in _PREPOSITIONS | _LINKS or (first in SMALL_WORDS | FINITE and not is_governed):
        return ""
    return "" if is_inflected and not is_governed else before


def _ends_here(phrase: Phrase) -> bool:
    """Whether the next word could not be part of the same noun."""
    after = phrase.after()
    return not after or after in SMALL_WORDS | FINITE | _BARE or after.endswith(("ly", "ed", "here"))


def _is_object(phrase: Phrase) -> bool:
    """Whether it follows a preposition or a verb directly, with no article."""
    first, before, earlier = phrase.words[0], phrase.before(), phrase.before(2)
    if before in _PREPOSITIONS:
        return earlier not in _BEFORE_PARTICLE
    if before == "to":
        # "A call to parse config" names it, and "a call to make sure" does not.
        after = phrase.after()
        has_object = after in _DETERMINERS or after in ("it", "we", "you", "they")
        return earlier in _ONLY_OF_CODE and first not in ("make", "ensure") and not has_object
    if before in _ON_CODE_ALREADY:
        return earlier not in _DETERMINERS - {"that", "this"} and first not in _AUXILIARIES
    return (before in _ON_CODE and (not earlier or earlier in _BEFORE_VERB)) or (earlier, before) == (
        "show",
        "me",
    )


def _is_asked_about(phrase: Phrase) -> bool:
    """As in "where is X defined" and "what does X return"."""
    opening, after = (phrase.before(2), phrase.before()), phrase.after()
    if opening == ("where", "is"):
        return after in ("defined", "declared", "called", "call", "imported", "used")
    if opening[0] in ("what", "what's") and after == "return" and not phrase.after(2):
        return True
    is_question = opening[0] in ("", "what", "why", "y", "how", "where", "when") and opening[1] in (
        "does",
        "did",
    )
    return is_question and after in _BARE | {"still", "ever", "always", "have"}


def _is_out_of_place(phrase: Phrase, words: list[str]) -> bool:
    """Whether English could not have these words here, whatever was heard around them."""
    first, before, after = words[0], phrase.before(), phrase.after()
    is_closed = _ends_here(phrase) or (after in ("call", "called") and not phrase.after(2))
    if not is_closed or (phrase.written[0].isupper() and not before and first in VERBS):
        return False
    if before == "called" and first not in SMALL_WORDS:
        return True
    if first in _PREPOSITIONS | {"to"}:
        # "A test for with maximum", and "call to dict" after a word that makes "call" the verb.
        is_doubled = (
            before in {"for", "of", "in", "inside", "to", "about"}
            and phrase.before(2) not in _BEFORE_PARTICLE
        )
        is_called = before in _ON_NAMES and phrase.before(2) in _BEFORE_VERB | {""}
        return (
            (is_doubled and first != "to")
            or is_called
            or (after == "called" and "where" in before + phrase.before(2))
        )
    if first in VERBS:
        # A bare verb needs a subject or a helper before it, and takes no article after one.
        follows_noun = (
            bool(before)
            and before not in SMALL_WORDS | _BEFORE_VERB | _BEFORE_CLAUSE | _BEFORE_BARE_VERB
            and not before.endswith(("s", "ly"))
        )
        is_about_code = before in _PREPOSITIONS and phrase.before(2) in _ONLY_OF_CODE | _OFTEN_OF_CODE
        has_article = any(phrase.before(distance) in _DETERMINERS for distance in (2, 3))
        is_odd = first in _PURE_VERBS or before.endswith("ed")
        return is_about_code or (follows_noun and is_odd and not has_article)
    is_plain = not SMALL_WORDS.intersection(words) and not any(word.endswith(("ing", "ed")) for word in words)
    is_long = len(words) >= 3 and (
        not words[-1].endswith("s") or bool({"max", "min", "default"} & set(words))
    )
    is_shortened = any(
        (len(word) > 2 and word.isalpha() and not re.search("[aeiouy]", word)) or word in _SHORTENED
        for word in words
    )
    return (
        is_plain
        and before not in _DETERMINERS
        and (is_shortened or (is_long and before in VERBS | _PREPOSITIONS | {"", "is", "what's"}))
    )


def _stands_as_noun(phrase: Phrase, words: list[str], is_topic: bool) -> bool:
    """Whether a name made of `words` is where a noun belongs, and would be poor English there."""
    first, before, after = words[0], phrase.before(), phrase.after()
    if phrase.words[0] in _DETERMINERS:
        return False
    if _is_out_of_place(phrase, words):
        return True
    is_verbal = first in _PURE_VERBS | {"is", "has"} or (len(words) >= 3 and first in VERBS)
    # A noun such as "progress bar" would have had an article.
    lacks_article = not words[-1].endswith(("s", "ing", "tion")) and not SMALL_WORDS.intersection(words)
    # Four words seldom fall in a name's order by chance.
    if len(words) >= 4 and lacks_article and before not in _DETERMINERS and not opens_as_order(phrase):
        return _ends_here(phrase)
    if _is_asked_about(phrase):
        only_code_does = after in ("defined", "declared", "called", "call", "return", "raise", "throw")
        return only_code_does or is_verbal or is_topic or (lacks_article and len(words) >= 3)
    if _is_object(phrase) and _ends_here(phrase):
        noun = phrase.before(2) if before in _PREPOSITIONS | {"to"} else ""
        if is_verbal or (noun in _ONLY_OF_CODE and (before in ("of", "to", "inside") or first in VERBS)):
            return True
        if first in _PREPOSITIONS | _LINKS:
            return before in ("rename", "refactor", "mock") and (len(words) >= 3 or is_topic)
        if before in _ON_NAMES:
            return is_topic or first in VERBS or not words[-1].endswith("s")
        if noun in _OFTEN_OF_CODE:
            return is_topic or (lacks_article and (first in VERBS or len(words) >= 3))
        return lacks_article and (is_topic or (len(words) >= 3 and before not in _PREPOSITIONS))
    opens_clause = not before or before in _BEFORE_CLAUSE
    return opens_clause and first in _PURE_VERBS and after in FINITE - {"calls", "uses", "only", "needs"}

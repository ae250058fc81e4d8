"""The words by which people head columns, name totals and give scores."""

import re
from enum import Enum
from functools import lru_cache

from kmgraph.model.names import fold

_LEVEL = r"(level|value|score|profile|perfection|rating|point|grade|coverage|fulfill?ment)s?"
_SUBJECT = r"(requirements?|criteri(on|a)|features?|functions?)"


class Heading(Enum):
    """What a header suggests. Each value is the pattern of such headers; the first match wins."""

    TARGET = (
        rf"target( {_LEVEL})?|(wanted|desired|ideal) {_LEVEL}|(soll|ziel) ?(wert|niveau|profil)?"
        r"|cible|to be"
    )
    MINIMUM = (
        rf"min(imum)?( required| acceptable)?( {_LEVEL}| requirement)?( required)?|threshold"
        rf"|(required|needed|threshold) {_LEVEL}|{_LEVEL} (required|needed)|at least"
        r"|mindest ?(wert|punktzahl|niveau|anforderung|erfüllung)"
    )
    WEIGHT = (
        rf"((relative|business|normali[sz]ed|percent(age)?|{_SUBJECT}) )*"
        r"(weight(s|ing|age)?|importance|gewicht(ung)?(sfaktor)?)( factor)?"
        r"|wt|wichtigkeit|poids|pondération|peso|权重"
    )
    MUST = (
        rf"(is )?(must( haves?)?|mandatory|required|essential|needed|show ?stopper|deal ?breaker"
        rf"|knock ?out|k\.?o)( {_SUBJECT})?"
        r"|(k\.?o\.?|muss|pflicht) ?(kriterium|anforderung)?|obligatoire"
    )
    OPTIONAL = r"(nice to|should|could|won't) haves?|optional|desirable|kann ?(kriterium)?"
    PRIORITY = r"(business )?(prio(rity|rität|rité)?|criticality)( level)?|moscow|m/s/c(/w)?"
    DEPTH = r"level|depth|lvl|ebene"
    MODULE = (
        r"((sub|main|business|functional|function|process|feature) ?)*"
        r"(modules?|categor(y|ies)|areas?|groups?|domains?|sections?|chapters?|topics?|themes?)"
        r"( name| [0-9]+)?|(level|layer|tier|ebene|niveau|l) ?[0-9]+|(unter|teil|haupt)?"
        r"(modul|bereich|kategorie|gruppe)|catégorie|domaine|módulo|categoría|模块|类别"
        r"|process(es)?|prozess"
    )
    FUNCTION = (
        r"((sub|business|functional|evaluation) ?)*(functions?|functionality|features?"
        r"|requirements?|capabilit(y|ies)|criteri(on|a)|questions?|items?|use cases?|process(es)?)"
        r"( name| title| text)?|(unter|teil)?(funktion(en)?|anforderung(en)?|kriteri(um|en))"
        r"|merkmal"
        r"|fonction(nalité)?s?|exigences?|critères?|función|requisito|功能|需求"
    )
    PATH = r"((function|full) )?path|hierarchy|pfad"
    ID = (
        r"((req|requirement|item|function|feature|process|row|line|serial|lfd|s)\.? ?)?"
        r"(id|no|nr|num|number|nummer|ref|reference|code|key|pos|#|n°)|index|wbs|outline|序号"
    )
    MESH = (
        r"(mesh(es)?|systems?|products?|solutions?|software|tools?|applications?|candidates?"
        r"|packages?|produkt|lösung|système|produit|系统|产品)( name)?"
    )
    VENDOR = r"(vendors?|suppliers?|bidders?|anbieter|hersteller|fournisseur)( name)?"
    SCORE = (
        r"((raw|vendor|supplier) )?(scores?|ratings?|response( code)?|answer)|status|value"
        r"|perfection|support(ed)?|compliance|points|grade|bewertung|punkte|wert|erfüllung|评分"
    )
    COMPUTED = (
        r"((grand |row )?totals?|sum|average|avg|mean|median|max(imum)?( possible)?|best|overall)"
        rf"( {_LEVEL})?|summe|gesamt(punkte|punktzahl)?|mittelwert|durchschnitt|max punkte"
        r"|rank(ing)?|winner|gap|count|diff(erence)?|differenz|ø|σ|δ"
        r"|(.* )?(weighted|wtd|gewichtet)( score| points)?"
    )
    NOTES = (
        r"(.* )?(notes?|comments?|remarks?|descriptions?|details|explanations?|evidence|rationale"
        r"|justification|bemerkung(en)?|anmerkung(en)?|kommentare?|beschreibung|notiz(en)?"
        r"|hinweise?|commentaires?|remarques?|notas|备注|说明)( [0-9]+)?"
        r"|(notes?|comments?|remarks?) .*"
    )
    ADMINISTRATIVE = (
        r"owner|author|source|link|url|page|phase|type|department|stakeholder|requested by"
        r"|responsible|reviewer|evaluator|(.* )?date|(last )?(updated|modified)|version|unit"
        r"|quelle|datum|verantwortlich"
    )


LABELS = (Heading.MODULE, Heading.FUNCTION, Heading.PATH)
LEVELS = (Heading.TARGET, Heading.MINIMUM)
DEMANDS = (*LEVELS, Heading.WEIGHT, Heading.MUST)
OWNERS = (Heading.MESH, Heading.VENDOR)

ROLE_WORD = re.compile(
    r"\b(weight\w*|importance|\w*gewicht\w*|must|mandatory|required|optional|muss|pflicht\w*"
    r"|prio|priorit\w+|critical(ity)?|in scope|min|minimum|mindest\w+|threshold|target|soll|ziel"
    r"|totals?|sum|summe|gesamt\w*|average|avg|durchschnitt\w*|overall|rank(ing)?|^max(imum)?)\b"
    r"|^(needs?|relevan(t|ce|z)|fa[ck]tor|multiplier|goal|wish|wanted|desired|scope|delta|variance"
    r"|costs?|price|effort|kosten|preis|aufwand|complexity|risk)$"
)
"""Finds a word that makes an unknown header likelier to be a demand or a result than a mesh."""

PRODUCT_WORD = re.compile(
    r"\b(erp|crm|mes|plm|wms|scm|software|systems?|solutions?|suite|cloud|platform|inc|ltd|gmbh)\b"
)
"""Finds a word that makes it a product's name after all."""

ANSWER = re.compile(
    r"standard|std|out of (the )?box|ootb|config\w*|konfig\w*|custom\w*|modifi\w+|anpassung"
    r"|(third|3rd) party|workaround|add on|future( release)?|planned|roadmap|geplant"
    r"|(not|nicht) \w+|(non |partially |fully )?compliant|erfüllt|sup|mod|3rd|cst|fut|ns"
)
"""Matches an answer to a request for proposal."""

_UNIT = re.compile(
    r"\b(in (%|percent|prozent)|in$|[0-9]+ ?(to|bis|–|\.\.| ) ?[0-9]+|(out of|of) [0-9]+"
    r"|y(es)? ?/ ?no?\b|ja? ?/ ?n(ein)?\b)|[%?:]|\.(?= )"
)
_LONGEST_HEADER = 80


@lru_cache(maxsize=1 << 12)
def plain(text: str) -> str:
    """Return a header or a name without its case, remarks in brackets and punctuation.

    >>> plain("Must_have (Y/N)?")
    'must have'
    """
    text = re.sub(r"\(.*?\)|\[.*?\]|[_-]", " ", fold(text[:_LONGEST_HEADER]))
    return " ".join(text.split()).strip(" :*?.%")


@lru_cache(maxsize=1 << 12)
def heading(header: str) -> Heading | None:
    """Return what a header suggests, or None if it could be a mesh's name.

    >>> heading("Weight in %").name, heading("Target: Plant 2").name, heading("Odoo")
    ('WEIGHT', 'TARGET', None)
    """
    start, colon, _ = header.partition(": ")
    if colon and (kind := heading(start)) in DEMANDS:
        return kind
    keys = dict.fromkeys([plain(header), plain(_UNIT.sub(" ", plain(header)))])
    return next((kind for key in keys for kind in Heading if re.fullmatch(kind.value, key)), None)


_TOTAL = (
    r"(sub ?|grand )?totals?|sum|average|avg|mean|overall|weighted|score|rank(ing)?|result"
    r"|(zwischen|gesamt)?summe|gesamt(ergebnis|punktzahl)?|ergebnis|mittelwert|durchschnitt|rang"
    r"|sous total|moyenne|合计|总计|小计|平均"
)
TOTAL_WORD = re.compile(rf"\b({_TOTAL})\b")
"""Finds a word that totals have in their names, as do some functions."""

TOTAL_FILLER = re.compile(
    rf"\b({_TOTAL}|points|percent(age)?|of|for|in|all|max(imum|imal\w*)?|possible|final|section"
    r"|module|category)\b"
)
"""Finds the words of a total's name that do not say what it is the total of."""

_STATISTIC = re.compile(r"\b(median|min(imum)?|count|std|st ?dev|standard deviation)\b")


def names_total(text: str) -> bool:
    """Whether a name says that its row sums up others, and nothing else.

    >>> names_total("Grand total"), names_total("Min"), names_total("Total ERP"), names_total("In")
    (True, True, False, False)
    """
    name = plain(text)
    said = TOTAL_WORD.search(name) or _STATISTIC.search(name) or name.startswith("max")
    return bool(said) and not _STATISTIC.sub("", TOTAL_FILLER.sub("", name)).strip(" /")


ASIDE = re.compile(
    r"(notes?|legend|key|scale|scoring|sources?|comments?|remarks?|instructions?|read ?me"
    r"|summary|legende|hinweise?|anmerkung(en)?|quelle|légende)"
)
"""Matches the name of a block or a sheet that explains the matrix."""

ATTRIBUTES = re.compile(r"(mesh )?attributes|attribute")
"""Matches the title or the sheet name of a table of attributes."""

ATTRIBUTE_WORD = re.compile(
    r"\b(costs?|price|vendor|supplier|effort|licen[cs]e|fees?|tco|kosten|preis|anbieter"
    r"|hersteller|aufwand|coût|prix)\b"
)
"""Finds a word that attributes often have in their headers."""

TICKS = frozenset("✓✔☑✅√🗸")
CROSSES = frozenset("x×")
"""A yes on their own, and a no beside ticks."""

WORDS: dict[str, float | None] = {
    word: perfection
    for perfection, words in {
        1.0: "yes,y,true,full,fully,supported,fully supported,+,●,ja,j,wahr,oui,vrai,sí,si,sim,是",
        0.75: "◕",
        0.5: "partial,partially,partly,partially supported,+/-,±,◐,◑,teilweise,partiel,"
        "parcial,部分",
        0.25: "◔",
        0.0: "no,n,false,none,not supported,unsupported,-,–,—,−,✗,✘,✕,✖,❌,☐,○,nein,falsch,non,"
        "faux,não,否",
        None: "unknown,?,??,???,n/a,na,n.a,not assessed,not applicable,tbd,tbc,nan,null,unbekannt,"
        "k.a,k. a,inconnu,未知",
    }.items()
    for word in words.split(",")
} | dict.fromkeys(TICKS | CROSSES, 1.0)
"""The scores that need no legend, keyed by `word_key`."""

WONTS = frozenset(
    ["w", "out of scope"]
    + [f"{verb}{end}" for verb in ("won't", "wont", "will not") for end in ("", " have", "-have")]
)
"""The priorities which say that a function is not required."""

MUSTS: dict[str, bool] = dict.fromkeys(WONTS, False) | {
    word: must
    for must, words in {
        True: "must,must have,must-have,m,mandatory,required,essential,muss,ko,k.o,pflicht",
        False: "should,should have,should-have,s,could,could have,could-have,c,optional,o,"
        "desirable,nice to have,nice-to-have,soll,kann",
    }.items()
    for word in words.split(",")
}
"""Words other than yes and no that say whether a function is a must-have."""

PRIORITIES: dict[str, float] = {
    word: weight
    for weight, words in {
        4.0: "critical,very high,kritisch,sehr hoch,critique,crítica",
        3.0: "high,hoch,haute,alta,高",
        2.0: "medium,med,mittel,moyenne,media,中",
        1.0: "low,niedrig,gering,basse,baja,低",
    }.items()
    for word in words.split(",")
}
"""The weights that need no legend."""


def word_key(text: str) -> str:
    """Return the form in which words are looked up.

    >>> word_key("Yes."), word_key("N/A")
    ('yes', 'n/a')
    """
    key = fold(text).replace("\ufe0f", "").replace("\ufe0e", "").replace("’", "'")
    return key.removesuffix(".") or key

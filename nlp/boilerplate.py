"""Boilerplate: paragraphs that a site inserts into an article, such as adverts and teasers."""

import re

from nlp.characters import normalize_line
from nlp.paragraphs import BLOCK_QUOTE, Extent, split_paragraphs

# A long paragraph is the article's own, even if it mentions cookies or newsletters.
_MAX_BOILERPLATE_CHARS = 420

_NETWORK = r"(?:twitter|facebook|instagram|telegram|whatsapp|youtube|tiktok|linkedin|bluesky|google\ news|x)"
_TEASER = r"""(?:
    (?:also\ |must[- ])?(?:read|watch|see|listen)(?:\ (?:more|also|next|this|on|now))?(?:\ (?:here|below|\w+\ news))?
  | related(?:\ (?:stor(?:y|ies)|articles?|coverage|content|news|videos?|posts?|topics?|reading|links?))?
  | more(?:\ (?:stories|news|coverage|on\ this(?:\ \w+)?|from(?:\ \w+){1,3}))? | recommended(?:\ \w+){0,2}
  | do(?:n['’]t|\ not)\ miss(?:\ it)? | up\ next | trending(?:\ \w+)? | featured\ (?:story|article|video)
  | you\ (?:may|might)\ (?:also\ )?(?:like|be\ interested\ in) | further\ reading | icymi | must\ reads
)"""
_LABEL = re.compile(
    rf"""\W*(?:
    (?:(?:advertisement|advertising|advert|ad|sponsored(?:\ content)?)\ ?)+
  | (?:story|article|content)\ continues(?:\ (?:below|after|beneath))?(?:\ \w+){{0,3}}
  | (?:continue|keep)\ reading(?:\ \w+){{0,3}} | scroll\ (?:down\ )?(?:to\ continue|for)(?:\ \w+){{0,3}}
  | article\ content | loading | subscribe(?:\ now)? | sign\ up | log\ ?in | newsletters? | e-?mail(?:\ address)?
  | share(?:\ (?:this|on|via))?(?:\ \w+)? | tweet | print | reddit | pinterest | {_NETWORK} | tags | topics
  | (?:\d+\W*)?(?:leave\ a\ |view\ |show\ )?comments? | (?:comments\W+)?join\ the\ (?:conversation|discussion)
  | (?:previous|next)\ (?:post|article|story) | latest\ (?:posts|headlines|news|stories) | most\ (?:read|popular)
  | (?:back|return)\ to\ top | skip\ (?:to|past)(?:\ \w+){{1,3}} | (?:hide|toggle)\ caption | enlarge\ this\ image
  | (?:tap\ to\ )?listen\ to\ (?:this\ )?(?:article|story).* | \d+\ min(?:ute)?s?\ read | terms\ of\ use
  | https?://\S+ | (?:first\ )?(?:published|updated)\W+(?:\w+\W+){{0,2}}\d[\w\s,.:/-]{{5,30}}
  | privacy\ policy | about\ us | {_TEASER}
    )\W*""",
    re.IGNORECASE | re.VERBOSE,
)
_OPENING = re.compile(
    rf"""[^\w"“‘']*(?:
    {_TEASER}\s*(?:[:|»>]|\s[-–—]\s)
  | (?:photo(?:graph)?s?|image|picture|video)(?:\ (?:source|credit|caption|copyright))?\s*: | (?:image|media)\ caption
  | (?:click|tap)\ (?:here|the\ (?:button|link)) | (?:copyright\W+(?:c\W+)?|\(c\)\ ?)(?:19|20)\d\d
  | (?:sign\ up|subscribe|register)\ (?:here|now|today|below|(?:for|to)\ (?:our|the|get|receive|breaking|\w+['’]s))\b
  | (?:you\ can\ )?(?:follow|like|join|find)\ (?:us|our)\b.*\b(?:{_NETWORK}|channel)\b
  | (?:you\ can\ )?follow\ (?:[\w.@'’-]+\ ){{1,5}}(?:on\ {_NETWORK}\b|at\ @)
  | download\ (?:our|the)\ (?:\w+\ ){{0,4}}app\b | visit\ .{{1,30}}\ homepage\ for\ more
  | (?:do\ you\ have|have\ you\ got|got|have|if\ you['’]ve\ got)\ a\ (?:\w+\ )?(?:story|tip)(?:\?|,|\ (?:for|to|you)\b)
  | like\ this\ (?:story|article)\? | write\ to\ [\w.\ ]{{3,40}}\ at\ \S+@ | this\ copy\ is\ for\ your\ personal
  | also\ on\ \w+\.com | you\ must\ .{{0,50}}(?:before\ commenting|to\ (?:post\ a\ )?comment)
  | get\ in\ touch\ with\ (?:us|our) | (?:we|this\ (?:web)?site)\ uses?\ cookies | please\ enable\ javascript
  | your\ browser\ (?:does\ not|doesn['’]t)\ support | (?:this\ )?(?:advertisement|ad)\ has\ not\ loaded
  | already\ (?:a\ subscriber|have\ an\ account)\? | support\ (?:our|independent|quality)\ journalism
  | thanks?(?:\ you)?\ for\ (?:reading|signing\ up|subscribing)\b | by\ (?:signing\ up|subscribing),?\ you
  | (?:for|catch|get)\ (?:all\ )?(?:the\ )?(?:more|latest|breaking)\ (?:\w+\ ){{0,2}}(?:news|stories|updates)\b
      .*\b(?:follow|visit|download|check|subscribe|sign\ up|click|app)\b
    )""",
    re.IGNORECASE | re.VERBOSE,
)
# A plain substring search rules out most paragraphs before the slower pattern is tried.
_PROMOTION_KEYWORDS = ("newsletter", "inbox", "rights reserved", "commission", "affiliate", "subscribe")
_PROMOTION = re.compile(
    r"""\b(?:sign\ up|subscribe|join|get|receive)\b.{0,60}\b(?:our|free)\b.{0,40}\bnewsletters?\b
  | \b(?:to|in|into)\ your\ inbox | \ball\ rights\ reserved | \bwe\ (?:may\ )?earn\ .{0,25}commission
  | \b(?:we\ use|contains?)\ .{0,30}affiliate\ links | \bsubscribe\ to\ (?:our|continue|read)\b""",
    re.VERBOSE,
)
_SPEECH = re.compile(r"\b(?:said|says|told|wrote|reads?\W+[\"“]|asked)\b|^[\"“‘]")


def is_boilerplate(paragraph: str) -> bool:
    if len(paragraph) > _MAX_BOILERPLATE_CHARS:
        return False
    if not any(map(str.isalnum, paragraph)) or paragraph.startswith("©"):
        return True
    words = paragraph.strip(" \t-–—_*•·>|:.…!()[]")
    if (len(words) < 200 and _LABEL.fullmatch(words)) or _OPENING.match(paragraph):
        return True
    lowered = paragraph.lower()
    is_promotion = any(keyword in lowered for keyword in _PROMOTION_KEYWORDS) and _PROMOTION.search(lowered)
    return bool(is_promotion) and not _SPEECH.search(lowered)


def split_content_paragraphs(text: str) -> list[Extent]:
    """Return the paragraphs of `text` that are not boilerplate."""
    return [paragraph for paragraph in split_paragraphs(text) if not is_boilerplate(paragraph.of(text))]


def strip_boilerplate(text: str) -> str:
    """Return `text` as it is stored: its own paragraphs, one to a line."""
    kept = (paragraph.of(text) for paragraph in split_content_paragraphs(text))
    lines = (normalize_line(paragraph.replace(f"\n{BLOCK_QUOTE}", " ")) for paragraph in kept)
    return "\n".join(filter(None, lines))
